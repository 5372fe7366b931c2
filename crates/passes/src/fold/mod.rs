//! The table of the SPIR-V dialect's folds and canonicalizations.
//!
//! No row touches float arithmetic, whose results depend on the device and on execution modes.
//! No row folds what SPIR-V leaves undefined, such as a division by zero.

pub(crate) mod composite;
mod integer;
pub mod lanes;
mod logical;
mod pointer;

use spirelet_dialect::op;
use spirelet_ir::{Attr, AttrData, DialectId, Ir, OpKind, OpState, Type};

use self::integer::{
    constant_if_right_is, left_if_right_is, left_if_same, right_if_it_is, undo, zero_if_same,
};
use self::lanes::{arithmetic, compare};
use crate::{Fold, Rules};

const ALL_ONES: i64 = -1;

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
    (op::IAdd, arithmetic),
    (op::ISub, zero_if_same),
    (op::ISub, arithmetic),
    (op::IMul, right_if_it_is::<0>),
    (op::IMul, left_if_right_is::<1>),
    (op::IMul, arithmetic),
    (op::SDiv, left_if_right_is::<1>),
    (op::SDiv, arithmetic),
    (op::SRem, constant_if_right_is::<1, 0>),
    (op::SRem, arithmetic),
    (op::SMod, constant_if_right_is::<1, 0>),
    (op::SMod, arithmetic),
    (op::UDiv, left_if_right_is::<1>),
    (op::UDiv, arithmetic),
    (op::UMod, constant_if_right_is::<1, 0>),
    (op::UMod, arithmetic),
    (op::SNegate, undo),
    (op::SNegate, arithmetic),

    (op::Not, undo),
    (op::Not, arithmetic),
    (op::BitwiseAnd, left_if_same),
    (op::BitwiseAnd, right_if_it_is::<0>),
    (op::BitwiseAnd, left_if_right_is::<ALL_ONES>),
    (op::BitwiseAnd, integer::mask_of_widened),
    (op::BitwiseAnd, arithmetic),
    (op::BitwiseOr, left_if_same),
    (op::BitwiseOr, left_if_right_is::<0>),
    (op::BitwiseOr, right_if_it_is::<ALL_ONES>),
    (op::BitwiseOr, arithmetic),
    (op::BitwiseXor, left_if_right_is::<0>),
    (op::BitwiseXor, zero_if_same),
    (op::BitwiseXor, arithmetic),
    (op::ShiftLeftLogical, left_if_right_is::<0>),
    (op::ShiftLeftLogical, arithmetic),
    (op::ShiftRightLogical, left_if_right_is::<0>),
    (op::ShiftRightLogical, arithmetic),
    (op::ShiftRightArithmetic, left_if_right_is::<0>),
    (op::ShiftRightArithmetic, arithmetic),

    (op::IEqual, compare),
    (op::INotEqual, compare),
    (op::SGreaterThan, compare),
    (op::SGreaterThanEqual, compare),
    (op::SLessThan, compare),
    (op::SLessThanEqual, compare),
    (op::UGreaterThan, compare),
    (op::UGreaterThanEqual, compare),
    (op::ULessThan, compare),
    (op::ULessThanEqual, compare),

    (op::LogicalAnd, left_if_right_is::<1>),
    (op::LogicalAnd, constant_if_right_is::<0, 0>),
    (op::LogicalOr, left_if_right_is::<0>),
    (op::LogicalOr, constant_if_right_is::<1, 1>),
    (op::LogicalEqual, compare),
    (op::LogicalNotEqual, left_if_right_is::<0>),
    (op::LogicalNotEqual, compare),
    (op::LogicalNot, undo),
    (op::LogicalNot, arithmetic),
    (op::Select, logical::select),
    (op::Select, lanes::on_constants),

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
