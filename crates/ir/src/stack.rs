//! Recursion that fits on any thread.
//!
//! Regions may nest over a thousand deep, which would overflow the 2 MiB stack of an ordinary
//! thread. So each recursive walk takes its step through [`deeper`].

use std::cell::Cell;

/// So few steps fit on any stack. Finding out how much of it is left takes longer than they do.
const UNCHECKED_STEPS: usize = 24;
/// What one step may use, with any shallow recursion that it does by itself.
const STEP_BYTES: usize = 512 << 10;
const SEGMENT_BYTES: usize = 4 << 20;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Runs one step of a recursion, on a new stack segment if the current one is nearly full.
#[inline]
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let outcome = match depth {
        ..UNCHECKED_STEPS => step(),
        _ => stacker::maybe_grow(STEP_BYTES, SEGMENT_BYTES, step),
    };
    DEPTH.set(depth);
    outcome
}
