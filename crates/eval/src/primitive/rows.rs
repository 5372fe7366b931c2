//! The loops that primitives are compiled into.

use multiversion::multiversion;

use super::{Application, Modifiers};
use crate::{Lane, LaneType};

/// An operation on lanes of up to 32 bits, compiled for its types. It ignores the operands that its
/// primitive does not take.
#[derive(Clone, Copy, Debug)]
pub struct RowLoop {
    /// Fills a row from the same positions of three rows that are as long.
    pub rows: RowFunction,
    /// The same for one lane.
    pub one: fn(u32, u32, u32) -> u32,
}

type RowFunction = fn(&mut [u32], &[u32], &[u32], &[u32]);

/// A loop, and the types of operands and result that it was compiled for.
pub(crate) struct TypedLoop {
    pub types: (&'static [LaneType], LaneType),
    pub run: RowLoop,
}

/// A primitive with its types. A closure would do, but its call could not be forced inline.
pub(super) trait OneLane {
    fn one(a: u32, b: u32, c: u32) -> u32;
}

impl Application {
    #[inline(always)]
    pub(super) fn of_words((inputs, out): (&[LaneType], LaneType), words: [u32; 3]) -> Self {
        let lane =
            |at: usize| Lane { bits: words[at].into(), ty: inputs[at.min(inputs.len() - 1)] };
        Self { a: lane(0), b: lane(1), c: lane(2), out, modifiers: Modifiers::default() }
    }
}

/// Wider vectors change no result, since Rust never fuses or reorders float arithmetic.
#[multiversion(targets("x86_64+avx2+fma"))]
pub(super) fn each_lane<T: OneLane>(results: &mut [u32], a: &[u32], b: &[u32], c: &[u32]) {
    let count = results.len();
    let (a, b, c) = (&a[..count], &b[..count], &c[..count]);
    for at in 0..count {
        results[at] = T::one(a[at], b[at], c[at]);
    }
}
