//! Sharing a large module among threads.

use std::thread::{self, Scope, ScopedJoinHandle};

use crate::limits;

/// Past this many, joining the shares costs more than another thread saves.
const MOST_THREADS: usize = 8;

/// Into how many shares of at least `least` to cut `amount`.
pub fn share_count(amount: usize, least: usize) -> usize {
    match amount / least {
        0 | 1 => 1,
        most => thread::available_parallelism().map_or(1, usize::from).min(most).min(MOST_THREADS),
    }
}

/// A share being worked on. Any share may be given up, and is then redone by the main thread.
pub struct Share<'scope, T>(Option<ScopedJoinHandle<'scope, Option<T>>>);

impl<'scope, T: Send + 'scope> Share<'scope, T> {
    /// Starts `work` on a thread of its own.
    pub fn start(
        scope: &'scope Scope<'scope, '_>,
        work: impl FnOnce() -> Option<T> + Send + 'scope,
    ) -> Self {
        Self(thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, work).ok())
    }

    /// Waits for the work, and returns its result unless it was given up.
    pub fn finish(self) -> Option<T> {
        self.0?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
