//! The table of the SPIR-V dialect's folds and canonicalizations.
//!
//! No row touches float arithmetic, whose results depend on the device and on execution modes.
//! No row folds what SPIR-V leaves undefined, such as a division by zero.

pub(crate) mod composite;
mod integer;
pub(crate) mod lanes;
mod logical;
mod pointer;

use spirelet_dialect::op;
use spirelet_ir::{Attr, AttrData, DialectId, Ir, OpKind, OpState, Type};

use self::integer::{
    constant_if_right_is, left_if_right_is, left_if_same, right_if_it_is, undo, zero_if_same,
};
use self::lanes::{binary, compare, unary};
use crate::{Fold, Rules};

const ALL_ONES: i8 = -1;

#[rustfmt::skip]
pub(crate) static RULES: Rules = Rules {
    folds: FOLDS,
    patterns: &[
        (op::AccessChain, pointer::join_access_chains),
        (op::IAddCarry, integer::add_carry),
        (op::SMulExtended, integer::multiply_extended),
        (op::UMulExtended, integer::multiply_extended),
        (op::UMod, integer::skip_inner_modulus),
        (op::LogicalNot, logical::invert_comparison),
        (op::mlir::Selection, logical::select_stored_value),
    ],
    constants: &[(DialectId::Spirv, constant)],
};

#[rustfmt::skip]
const FOLDS: &[(OpKind, Fold)] = &[
    (op::IAdd, left_if_right_is::<0>),
    (op::IAdd, |ir, op| binary(ir, op, |a, b| Some(a.u() + b.u()))),
    (op::ISub, zero_if_same),
    (op::ISub, |ir, op| binary(ir, op, |a, b| Some(a.u() - b.u()))),
    (op::IMul, right_if_it_is::<0>),
    (op::IMul, left_if_right_is::<1>),
    (op::IMul, |ir, op| binary(ir, op, |a, b| Some(a.s() * b.s()))),
    (op::SDiv, left_if_right_is::<1>),
    (op::SDiv, |ir, op| binary(ir, op, |a, b| Some(a.s() / a.signed_divisor(b)?))),
    (op::SRem, constant_if_right_is::<1, 0>),
    (op::SRem, |ir, op| binary(ir, op, |a, b| Some(a.s() % a.signed_divisor(b)?))),
    (op::SMod, constant_if_right_is::<1, 0>),
    (op::SMod, |ir, op| binary(ir, op, |a, b| Some((a.s() % a.signed_divisor(b)? + b.s()) % b.s()))),
    (op::UDiv, left_if_right_is::<1>),
    (op::UDiv, |ir, op| binary(ir, op, |a, b| a.u().checked_div(b.u()))),
    (op::UMod, constant_if_right_is::<1, 0>),
    (op::UMod, |ir, op| binary(ir, op, |a, b| a.u().checked_rem(b.u()))),
    (op::SNegate, undo),
    (op::SNegate, |ir, op| unary(ir, op, |a| -a.u())),

    (op::Not, undo),
    (op::Not, |ir, op| unary(ir, op, |a| !a.u())),
    (op::BitwiseAnd, left_if_same),
    (op::BitwiseAnd, right_if_it_is::<0>),
    (op::BitwiseAnd, left_if_right_is::<ALL_ONES>),
    (op::BitwiseAnd, integer::mask_of_widened),
    (op::BitwiseAnd, |ir, op| binary(ir, op, |a, b| Some(a.u() & b.u()))),
    (op::BitwiseOr, left_if_same),
    (op::BitwiseOr, left_if_right_is::<0>),
    (op::BitwiseOr, right_if_it_is::<ALL_ONES>),
    (op::BitwiseOr, |ir, op| binary(ir, op, |a, b| Some(a.u() | b.u()))),
    (op::BitwiseXor, left_if_right_is::<0>),
    (op::BitwiseXor, zero_if_same),
    (op::BitwiseXor, |ir, op| binary(ir, op, |a, b| Some(a.u() ^ b.u()))),
    (op::ShiftLeftLogical, left_if_right_is::<0>),
    (op::ShiftLeftLogical, |ir, op| binary(ir, op, |a, b| Some(a.u() << a.shift(b)?))),
    (op::ShiftRightLogical, left_if_right_is::<0>),
    (op::ShiftRightLogical, |ir, op| binary(ir, op, |a, b| Some(a.u() >> a.shift(b)?))),
    (op::ShiftRightArithmetic, left_if_right_is::<0>),
    (op::ShiftRightArithmetic, |ir, op| binary(ir, op, |a, b| Some(a.s() >> a.shift(b)?))),

    (op::IEqual, |ir, op| compare(ir, op, |a, b| a.u() == b.u())),
    (op::INotEqual, |ir, op| compare(ir, op, |a, b| a.u() != b.u())),
    (op::SGreaterThan, |ir, op| compare(ir, op, |a, b| a.s() > b.s())),
    (op::SGreaterThanEqual, |ir, op| compare(ir, op, |a, b| a.s() >= b.s())),
    (op::SLessThan, |ir, op| compare(ir, op, |a, b| a.s() < b.s())),
    (op::SLessThanEqual, |ir, op| compare(ir, op, |a, b| a.s() <= b.s())),
    (op::UGreaterThan, |ir, op| compare(ir, op, |a, b| a.u() > b.u())),
    (op::UGreaterThanEqual, |ir, op| compare(ir, op, |a, b| a.u() >= b.u())),
    (op::ULessThan, |ir, op| compare(ir, op, |a, b| a.u() < b.u())),
    (op::ULessThanEqual, |ir, op| compare(ir, op, |a, b| a.u() <= b.u())),

    (op::LogicalAnd, left_if_right_is::<1>),
    (op::LogicalAnd, constant_if_right_is::<0, 0>),
    (op::LogicalOr, left_if_right_is::<0>),
    (op::LogicalOr, constant_if_right_is::<1, 1>),
    (op::LogicalEqual, |ir, op| compare(ir, op, |a, b| a.u() == b.u())),
    (op::LogicalNotEqual, left_if_right_is::<0>),
    (op::LogicalNotEqual, |ir, op| compare(ir, op, |a, b| a.u() != b.u())),
    (op::LogicalNot, undo),
    (op::LogicalNot, |ir, op| unary(ir, op, |a| !a.u())),
    (op::Select, logical::select),

    (op::Bitcast, pointer::bitcast),
    (op::CompositeExtract, composite::extract_known_member),
    (op::CompositeExtract, composite::extract_constant),
];

fn constant(ir: &Ir, value: Attr, ty: Type) -> Option<OpState> {
    let fits = match ir.attr_data(value) {
        AttrData::Array(_) => ir.as_spirv_type(ty).is_some(),
        _ => ir.attr_type(value) == Some(ty) && lanes::scalar_of(ir, ty).is_some(),
    };
    fits.then(|| OpState::new(op::Constant).attr("value", value))
}
