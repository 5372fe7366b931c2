//! Recursion that fits on any thread.
//!
//! Regions may nest over a thousand deep, which would overflow the 2 MiB stack of an ordinary
//! thread. So each recursive walk takes its step through [`deeper`].

/// What one step may use, with any shallow recursion that it does by itself.
const STEP_BYTES: usize = 512 << 10;
const SEGMENT_BYTES: usize = 4 << 20;

/// Runs one step of a recursion, on a new stack segment if the current one is nearly full.
#[inline]
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STEP_BYTES, SEGMENT_BYTES, step)
}
