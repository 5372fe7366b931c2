//! Living in Python's process: its exceptions, its lock, and its forks.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pyo3::create_exception!(
    spirelet,
    Error,
    pyo3::exceptions::PyException,
    "What went wrong and where, as the command line reports it."
);

pub fn raised(error: spirelet::Error) -> PyErr {
    Error::new_err(format!("{error:#}"))
}

/// Does work that needs nothing of Python's, and lets its other threads run meanwhile.
pub fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> spirelet::Result<T> + Send,
) -> PyResult<T> {
    let pool = pool_after_fork().map_err(raised)?;
    let outcome = py.detach(|| match pool {
        Some(pool) => pool.install(work),
        None => work(),
    });
    outcome.map_err(raised)
}

/// A forked process, such as a worker of `multiprocessing`, inherits rayon's global pool without its
/// threads, and would wait for those forever. So it gets a pool of its own.
fn pool_after_fork() -> spirelet::Result<Option<Arc<ThreadPool>>> {
    static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
    static POOLS: Mutex<Vec<(u32, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let process = std::process::id();
    if *FIRST_PROCESS.get_or_init(|| process) == process {
        return Ok(None);
    }
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if pools.last().is_none_or(|it| it.0 != process) {
        let failed = |cause| spirelet::Error::new(format!("cannot start threads: {cause}"));
        pools.push((process, Arc::new(ThreadPoolBuilder::new().build().map_err(failed)?)));
    }
    Ok(pools.last().map(|it| it.1.clone()))
}
