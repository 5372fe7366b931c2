//! Sharing a large module among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::limits;

/// Past this many, another thread costs more than it saves.
const MOST_THREADS: usize = 8;

/// Into how many shares of at least `least` to cut `amount`.
pub fn share_count(amount: usize, least: usize) -> usize {
    match amount / least {
        0 | 1 => 1,
        most => thread::available_parallelism().map_or(1, usize::from).min(most).min(MOST_THREADS),
    }
}

/// Work on another thread, which may be given up.
pub(crate) struct Share<'scope, T>(Option<ScopedJoinHandle<'scope, Option<T>>>);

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

/// Batches that threads prepare side by side, and then add to one output in their order.
pub struct Relay<B, T> {
    batches: Vec<B>,
    next: AtomicUsize,
    /// The output and the batch whose turn it is, or `None` once any thread has given up.
    baton: Mutex<Option<(T, usize)>>,
    passed: Condvar,
}

/// The right to add one batch to the output of a [`Relay`].
pub struct Turn(usize);

impl<B: Sync, T: Send> Relay<B, T> {
    /// Runs `work` once for each of `workers`, the first on this thread. Gives the output, unless
    /// any of them gave up.
    pub fn run<W: Send>(
        batches: Vec<B>,
        output: T,
        workers: impl IntoIterator<Item = W>,
        work: impl Fn(W, &Self) -> Option<()> + Sync,
    ) -> Option<T> {
        let baton = Mutex::new(Some((output, 0)));
        let relay = Self { batches, next: AtomicUsize::new(0), baton, passed: Condvar::new() };
        let run = &|worker| {
            let running = Running(&relay);
            work(worker, &relay).map(|()| std::mem::forget(running))
        };
        thread::scope(|scope| {
            let mut workers = workers.into_iter();
            let own = workers.next();
            // A thread that cannot start leaves its batches to the others.
            workers.for_each(|worker| _ = Share::start(scope, move || run(worker)));
            own.and_then(run)
        })?;
        Some(relay.baton.into_inner().ok()??.0)
    }

    /// The next batch that no thread has taken.
    pub fn take(&self) -> Option<(&B, Turn)> {
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        Some((self.batches.get(number)?, Turn(number)))
    }

    /// Waits until all earlier batches are in the output, and lets `add` add this one.
    pub fn add(&self, Turn(number): Turn, add: impl FnOnce(&mut T) -> Option<()>) -> Option<()> {
        let is_early =
            |baton: &mut Option<(T, usize)>| baton.as_ref().is_some_and(|it| it.1 < number);
        let mut baton = self.passed.wait_while(self.baton.lock().ok()?, is_early).ok()?;
        let (output, turn) = baton.as_mut()?;
        add(output)?;
        *turn += 1;
        drop(baton);
        self.passed.notify_all();
        Some(())
    }
}

/// Ends the relay when it is dropped, so that no thread waits for one that gave up or panicked.
struct Running<'a, B, T>(&'a Relay<B, T>);

impl<B, T> Drop for Running<'_, B, T> {
    fn drop(&mut self) {
        *self.0.baton.lock().unwrap_or_else(PoisonError::into_inner) = None;
        self.0.passed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect(failing: Option<u32>) -> Option<Vec<u32>> {
        Relay::run(Vec::from_iter(0..500), Vec::new(), 0..4, |_, relay| {
            while let Some((&batch, turn)) = relay.take() {
                (Some(batch) != failing).then_some(())?;
                relay.add(turn, |all| {
                    all.push(batch);
                    Some(())
                })?;
            }
            Some(())
        })
    }

    #[test]
    fn batches_arrive_in_order() {
        assert_eq!(collect(None), Some(Vec::from_iter(0..500)));
    }

    #[test]
    fn one_failure_stops_every_thread() {
        assert_eq!(collect(Some(250)), None);
    }
}
