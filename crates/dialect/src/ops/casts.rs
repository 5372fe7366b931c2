//! Conversions between numbers, bits and pointers.

use spirelet_grammar::{AddressingModel, StorageClass};

use super::modules::addressing_model;
use super::vocabulary::*;
use crate::types::{component, pointee, storage_class};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    CAST.of(&[op::ConvertFToS, op::ConvertFToU])
        .takes(&[one("operand", ANY_FLOAT_DATA)])
        .gives(INT_DATA, Shaped(0)),
    CAST.of(&[op::ConvertSToF, op::ConvertUToF])
        .takes(&[one("operand", INT_DATA)])
        .gives(ANY_FLOAT_DATA, Shaped(0)),
    CAST.of(&[op::FConvert])
        .takes(&[one("operand", ANY_FLOAT_DATA)])
        .gives(ANY_FLOAT_DATA, Shaped(0))
        .rule(|it| {
            let holds = component(it.ir, it.ty(0)) != component(it.ir, it.result());
            it.needs(holds, "a result of another float type than its operand", it.result())
        }),
    CAST.of(&[op::SConvert, op::UConvert])
        .takes(&[one("operand", INT_DATA)])
        .gives(INT_DATA, Shaped(0))
        .rule(check_width_changes),
    CAST.of(&[op::ConvertBF16ToFINTEL]).takes(&[one("operand", INTS16)]).gives(FLOATS32, Shaped(0)),
    CAST.of(&[op::ConvertFToBF16INTEL]).takes(&[one("operand", FLOATS32)]).gives(INTS16, Shaped(0)),
    CAST.of(&[op::RoundFToTF32INTEL]).takes(&[one("operand", FLOATS32)]).gives(FLOATS32, Shaped(0)),
    CAST.of(&[op::Bitcast]).takes(&[one("operand", BITS)]).gives(BITS, Free).rule(check_bitcast),
    CAST.of(&[op::ConvertPtrToU])
        .takes(&[one("operand", POINTER)])
        .gives(UNSIGNED, Free)
        .rule(|it| check_address(it, it.ty(0))),
    CAST.of(&[op::ConvertUToPtr])
        .takes(&[one("operand", INT)])
        .gives(POINTER, Free)
        .rule(|it| check_address(it, it.result())),
    CAST.of(&[op::PtrCastToGeneric])
        .takes(&[one("operand", POINTER)])
        .gives(POINTER, Free)
        .rule(|it| check_generic(it, it.ty(0), it.result())),
    CAST.of(&[op::GenericCastToPtr, op::GenericCastToPtrExplicit])
        .takes(&[one("operand", POINTER)])
        .gives(POINTER, Free)
        .rule(|it| check_generic(it, it.result(), it.ty(0))),
];

const CAST: Family =
    family(&[]).written(&[SPACE, Operand(0), Dict, COLON, TypeOf(0), Text(" to "), ResultType]);

const PHYSICAL: &str = "a physical pointer";

fn check_width_changes(it: Subject<'_>) -> Result<()> {
    let width = |ty| it.ir.bit_width(component(it.ir, ty));
    it.needs(width(it.ty(0)) != width(it.result()), "a result of another width", it.result())
        .map_err(|error| error.with_help("`spirv.Bitcast` changes signedness alone"))
}

fn check_bitcast(it: Subject<'_>) -> Result<()> {
    let (ir, from, to) = (it.ir, it.ty(0), it.result());
    // The specification forbids this, but `spirv-val` lets it pass, and so real modules have it.
    let is_tolerated = || ir.enclosing(it.op, op::mlir::Module).is_some();
    it.needs(from != to || is_tolerated(), "a result of another type than its operand", to)?;
    let bits = |ty| Some(u64::from(ir.bit_width(lane(ir, ty))?) * u64::from(lanes(ir, ty)));
    match (bits(from), bits(to)) {
        (Some(from), Some(bits)) => {
            it.needs(from == bits, format_args!("a result of {from} bits"), to)
        }
        (None, None) => Ok(()),
        (None, Some(_)) => it.needs(is_physical(it, from), PHYSICAL, from),
        (Some(_), None) => it.needs(is_physical(it, to), PHYSICAL, to),
    }
}

/// Whether a pointer is an address, and so has bits.
fn is_physical(it: Subject<'_>, pointer: Type) -> bool {
    match addressing_model(it.ir, it.op) {
        Some(AddressingModel::Physical32 | AddressingModel::Physical64) => true,
        Some(AddressingModel::Logical) => false,
        _ => storage_class(it.ir, pointer) == Some(StorageClass::PhysicalStorageBuffer),
    }
}

fn check_address(it: Subject<'_>, pointer: Type) -> Result<()> {
    let holds = addressing_model(it.ir, it.op).is_none() || is_physical(it, pointer);
    it.needs(holds, PHYSICAL, pointer).map_err(|error| {
        error.with_help("the module's addressing model decides which pointers are physical")
    })
}

fn check_generic(it: Subject<'_>, specific: Type, generic: Type) -> Result<()> {
    use StorageClass as Class;
    let class = |ty| storage_class(it.ir, ty);
    let holds = matches!(
        class(specific),
        Some(Class::Workgroup | Class::CrossWorkgroup | Class::Function | Class::CodeSectionINTEL)
    );
    it.needs(holds, "a `Workgroup`, `CrossWorkgroup` or `Function` pointer", specific)?;
    it.needs(class(generic) == Some(Class::Generic), "a `Generic` pointer", generic)?;
    let holds = pointee(it.ir, specific) == pointee(it.ir, generic);
    it.needs(holds, "a result that points to the same type as its operand", it.result())
}
