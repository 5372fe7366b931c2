//! How many threads a command uses. Every crate takes its threads from rayon's pool, and only this
//! file sets that up. A command that never calls it gets rayon's default, one for each core.

use std::num::NonZero;
use std::sync::OnceLock;

use spirelet_ir::limits::STACK_BYTES;

use crate::{Error, Result};

/// Each thread reserves a deep stack and a heap of its own, and all must fit under a 2 GB cap.
const MOST_THREADS: usize = 12;

/// Starts at most `wanted` threads. Only the first call counts.
pub fn start(wanted: usize) -> Result<()> {
    static STARTED: OnceLock<Result<()>> = OnceLock::new();
    let start = || {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(wanted.min(cores).min(MOST_THREADS));
        let started = pool.stack_size(STACK_BYTES).build_global();
        started.map_err(|cause| Error::new(format!("cannot start threads: {cause}")))
    };
    STARTED.get_or_init(start).clone()
}
