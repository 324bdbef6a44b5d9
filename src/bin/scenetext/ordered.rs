//! Work in parallel whose results come in order.

use std::sync::{Arc, mpsc};

/// Runs `work` on each of `jobs` on rayon's global pool, with at most `limit` started and not yet
/// taken from the result. A result is there as soon as it is done, even while `jobs` is waiting
/// for its next item, so the command can sit in a pipe.
pub fn map<J: Send + 'static, T: Send + 'static>(
    jobs: impl Iterator<Item = J> + Send + 'static,
    limit: usize,
    work: impl Fn(J) -> T + Send + Sync + 'static,
) -> impl Iterator<Item = T> {
    let work = Arc::new(work);
    // The reader holds one job's receiver while it waits, and the channel the rest.
    let (queue, pending) = mpsc::sync_channel(limit - 1);
    std::thread::spawn(move || {
        for job in jobs {
            let (done, result) = mpsc::channel();
            if queue.send(result).is_err() {
                break;
            }
            let work = Arc::clone(&work);
            rayon::spawn(move || drop(done.send(work(job))));
        }
    });
    pending.into_iter().flatten()
}
