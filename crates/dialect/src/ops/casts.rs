//! Conversions between numbers, bits and pointers.

use spirelet_grammar::{AddressingModel, StorageClass};

use super::modules::addressing_model;
use super::vocabulary::*;
use crate::types::storage_class;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[
        op::ConvertFToS, op::ConvertFToU, op::ConvertSToF, op::ConvertUToF, op::FConvert,
        op::SConvert, op::UConvert, op::Bitcast, op::PtrCastToGeneric, op::GenericCastToPtr,
        op::GenericCastToPtrExplicit, op::ConvertBF16ToFINTEL, op::ConvertFToBF16INTEL,
        op::RoundFToTF32INTEL,
    ], CAST),
    family(&[op::ConvertPtrToU], Form { rule: rule!(|it| check_address(it, it.ty(0))), ..CAST }),
    family(&[op::ConvertUToPtr], Form { rule: rule!(|it| check_address(it, it.result())), ..CAST }),
];

const CAST: Form = Form { text: Template(" $operand# : &operand to &result"), ..UNARY_ARROW };

/// Checks that a pointer, or each in a vector of them, is an address and so has bits.
fn check_address(it: CheckedOp<'_>, pointer: Type) -> Result<()> {
    let class = storage_class(it.ir, it.ir.element_type(pointer));
    let holds = match addressing_model(it.ir, it.op) {
        None | Some(AddressingModel::Physical32 | AddressingModel::Physical64) => class.is_some(),
        Some(AddressingModel::Logical) => false,
        Some(_) => class == Some(StorageClass::PhysicalStorageBuffer),
    };
    it.needs(holds, "a physical pointer", pointer).map_err(|error| {
        error.with_help("the module's addressing model decides which pointers are physical")
    })
}
