//! The threads on which all work runs. A child of `fork` has none of its parent's, and rayon's global
//! pool can't be started twice, so each process gets a pool of its own.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::exception;

/// It is locked only under the GIL, and so never while Python forks.
static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);

fn pool(_: Python<'_>) -> PyResult<&'static ThreadPool> {
    let (mut known, process) = (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = known.filter(|&(owner, _)| owner == process) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().build();
    let pool =
        pool.map_err(|error| PyRuntimeError::new_err(format!("the threads can't be started: {error}")))?;
    Ok(known.insert((process, Box::leak(Box::new(pool)))).1)
}

/// Runs `work` on this process's threads, without the GIL.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> scenetext::Result<T> + Send,
) -> PyResult<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(work)).map_err(exception)
}
