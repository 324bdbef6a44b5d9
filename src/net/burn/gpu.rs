//! Feeds the GPU from many threads.
//!
//! One thread owns the model. The others decode, resize and post-process, and what they hand in
//! while it is busy goes to the GPU together.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};

use super::model::{Input, Model};
use crate::net::{Feed, Graph, Network, Outputs};
use crate::{Error, Image, Result};

/// The most bytes in one tensor of a batch: the buffer size that every adapter must offer.
const TENSOR_BYTES: f64 = (128 << 20) as f64;

struct Job {
    input: Input,
    reply: Sender<Result<Outputs>>,
}

pub(super) struct Queue {
    graph: Graph,
    jobs: Sender<Vec<Job>>,
}

impl Queue {
    /// The model's thread ends when the queue is dropped.
    pub(super) fn start(model: Model) -> Result<Self> {
        let (graph, (jobs, waiting)) = (model.graph.clone(), channel::<Vec<Job>>());
        std::thread::Builder::new().name("scenetext-gpu".into()).spawn(move || {
            while let Ok(first) = waiting.recv() {
                let jobs = [first].into_iter().chain(waiting.try_iter()).flatten().collect();
                // burn panics where a device runs out of memory or is lost. That drops the jobs,
                // which tells their threads.
                let _ = catch_unwind(AssertUnwindSafe(|| serve(&model, jobs)));
            }
        })?;
        Ok(Self { graph, jobs })
    }

    fn ask<'a>(&self, feeds: impl Iterator<Item = Feed<'a>>) -> Result<Vec<Outputs>> {
        let job = |feed| {
            let (reply, answer) = channel();
            (Job { input: Input::new(&self.graph, feed), reply }, answer)
        };
        let (jobs, answers): (Vec<_>, Vec<_>) = feeds.map(job).unzip();
        // If they can't be sent they are dropped, and no answer comes.
        drop(self.jobs.send(jobs));
        let failed = |_| Error::Network("the GPU failed, perhaps for lack of memory".into());
        answers.into_iter().map(|answer| answer.recv().map_err(failed)?).collect()
    }
}

fn inputs(batch: &[Job]) -> Vec<&Input> {
    batch.iter().map(|job| &job.input).collect()
}

fn serve(model: &Model, jobs: Vec<Job>) {
    let mut by_size = BTreeMap::<_, Vec<Job>>::new();
    jobs.into_iter().for_each(|job| by_size.entry(model.graph.padded(job.input.size)).or_default().push(job));
    let values = model.graph.layers.iter().map(|layer| layer.channels as f64 / layer.stride.pow(2) as f64);
    let pixels = TENSOR_BYTES / size_of::<f32>() as f64 / values.fold(0.0, f64::max);
    let batches = by_size
        .iter()
        .flat_map(|([height, width], jobs)| jobs.chunks((pixels as usize / (height * width)).max(1)));
    // All are started before any is waited for, so that the GPU is not idle in between.
    let started: Vec<_> = batches.map(|batch| (batch, model.start(&inputs(batch)))).collect();
    for (batch, outputs) in started {
        let replies: Vec<_> = match model.finish(&inputs(batch), outputs) {
            Ok(maps) => maps.into_iter().map(Ok).collect(),
            Err(error) => batch.iter().map(|_| Err(Error::Other(error.to_string().into()))).collect(),
        };
        // Only a thread that has panicked no longer waits.
        batch.iter().zip(replies).for_each(|(job, maps)| drop(job.reply.send(maps)));
    }
}

impl Network for Queue {
    fn feed(&self, feed: Feed<'_>) -> Result<Outputs> {
        Ok(self.ask([feed].into_iter())?.remove(0))
    }

    fn run_all(&self, images: &[Image<'_>]) -> Result<Vec<Outputs>> {
        self.ask(images.iter().map(Feed::Image))
    }
}
