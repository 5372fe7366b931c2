//! Comparisons, logical and bitwise operations, and selection.

use spirelet_grammar::{Opcode as Op, Version};
use spirelet_words::Type;

use super::{Row, row};
use crate::pattern::Pattern::{Either, Same};
use crate::pattern::*;
use crate::report::Verdict;
use crate::site::{RESULT, Site};

const FLOAT_TESTS: &[Op] = &[
    Op::IsNan,
    Op::IsInf,
    Op::IsFinite,
    Op::IsNormal,
    Op::SignBitSet,
    Op::LessOrGreater,
    Op::Ordered,
    Op::Unordered,
    Op::FOrdEqual,
    Op::FUnordEqual,
    Op::FOrdNotEqual,
    Op::FUnordNotEqual,
    Op::FOrdLessThan,
    Op::FUnordLessThan,
    Op::FOrdGreaterThan,
    Op::FUnordGreaterThan,
    Op::FOrdLessThanEqual,
    Op::FUnordLessThanEqual,
    Op::FOrdGreaterThanEqual,
    Op::FUnordGreaterThanEqual,
];
const INTEGER_TESTS: &[Op] = &[
    Op::IEqual,
    Op::INotEqual,
    Op::UGreaterThan,
    Op::SGreaterThan,
    Op::UGreaterThanEqual,
    Op::SGreaterThanEqual,
    Op::ULessThan,
    Op::SLessThan,
    Op::ULessThanEqual,
    Op::SLessThanEqual,
];
const LOGICAL: &[Op] =
    &[Op::LogicalEqual, Op::LogicalNotEqual, Op::LogicalOr, Op::LogicalAnd, Op::LogicalNot];
const SHIFTS: &[Op] = &[Op::ShiftRightLogical, Op::ShiftRightArithmetic, Op::ShiftLeftLogical];
const BITS: Pattern = INTS.shape_of(RESULT);

pub(super) const ROWS: &[Row] = &[
    row(&[Op::Any, Op::All], &[BOOL, BOOLS.vector()]),
    row(FLOAT_TESTS, &[BOOLS, FLOATS.count_of(RESULT), Same(1)]),
    row(INTEGER_TESTS, &[BOOLS, INTS.count_of(RESULT), INTS.shape_of(1)]),
    row(LOGICAL, &[BOOLS, SAME, SAME]),
    row(&[Op::Select], &[ANY, BOOLS, SAME, SAME]).and(select),
    row(SHIFTS, &[INTS, BITS, INTS.count_of(RESULT)]),
    row(&[Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseAnd, Op::Not], &[INTS, BITS, BITS]),
    row(&[Op::BitFieldInsert], &[INTS, SAME, SAME, INT, INT]).and(bit_base),
    row(&[Op::BitFieldSExtract, Op::BitFieldUExtract, Op::BitReverse], &[INTS, SAME, INT, INT])
        .and(bit_base),
    row(&[Op::BitCount], &[INTS, INTS.count_of(RESULT)]).and(bit_base),
    row(&[Op::AssumeTrueKHR], &[ANY, BOOL]),
    row(&[Op::ExpectKHR], &[Either(&[INTS, BOOLS]), SAME, SAME]),
];

fn select(site: &Site<'_>) -> Verdict {
    if site.version < Version::V1_4 {
        let is_plain = match site.ty(site.type_at(RESULT)) {
            Type::Pointer { .. } => true,
            Type::Image(_) | Type::Sampler | Type::SampledImage { .. } => {
                site.has_bindless_handles()
            }
            _ => PLAIN_VALUES.accepts(site, RESULT),
        };
        site.require(RESULT, is_plain, "a scalar, a vector or a pointer before SPIR-V 1.4")?;
    }
    site.require(RESULT, !VOID.accepts(site, RESULT), "a value")?;
    if site.version >= Version::V1_4 && BOOL.accepts(site, 1) {
        return Ok(());
    }
    site.expect(1, &BOOLS.count_of(RESULT))
}

fn bit_base(site: &Site<'_>) -> Verdict {
    let is_allowed = !site.is_vulkan() || site.numeric(site.type_at(1)).width == 32;
    site.require(1, is_allowed, "32 bits wide in Vulkan")
}
