//! Counts the bits of integers of up to 64 bits, with the instructions that Vulkan has for words.

use spirelet_dialect::op::{self, gl};
use spirelet_ir::Type;

use crate::emit::Term;

/// The low word, and the high one of an integer that has two. Vulkan counts bits only in words.
fn words(bits: Term<'_>) -> (Term<'_>, Option<Term<'_>>) {
    (bits.resized(Type::I32), (bits.width() > 32).then(|| (bits >> 32).resized(Type::I32)))
}

/// How many bits are set, as an `i32`.
pub(super) fn ones(bits: Term<'_>) -> Term<'_> {
    let (low, high) = words(bits);
    high.into_iter().fold(low.unary(op::BitCount), |count, high| count + ones(high))
}

/// The position just above the highest set bit, as an `i32`.
pub(super) fn bit_length(bits: Term<'_>) -> Term<'_> {
    let (low, high) = words(bits);
    let short = low.unary(gl::FindUMsb) + 1;
    high.map_or(short, |high| short.unless(high.differs(0), bit_length(high) + 32))
}
