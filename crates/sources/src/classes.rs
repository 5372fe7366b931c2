//! The sets of types that slots accept.

use spirelet_form::{SlotType, TypePart, classes};
use spirelet_ir::{Ir, Signedness, Type, TypeData};

use crate::shapes;

/// What a vector, tensor, memref, complex number or matrix is made of.
const ELEMENT: TypePart = TypePart { text: "element", of: |ir, ty| Some(shapes::element(ir, ty)) };

/// The element of the named slot's type.
pub(crate) const fn element_of(slot: &'static str) -> SlotType {
    SlotType::PartOf(&ELEMENT, slot)
}

pub(crate) const INDEX: SlotType = SlotType::Is(Type::INDEX);
pub(crate) const BOOL: SlotType = SlotType::Is(Type::I1);
pub(crate) const I32: SlotType = SlotType::Is(Type::I32);

classes! {
    INT_OR_INDEX "a signless integer or an index" is_int_or_index,
    NUMBER "an integer or a float" is_number,
    FLOATS "a float, or a vector or tensor of floats" |ir, ty| is_float(ir, lane(ir, ty)),
    INTS "a signless integer, or a vector or tensor of them"
        |ir, ty| is_signless(ir, lane(ir, ty)),
    INTS_OR_INDICES "a signless integer or an index, or a vector or tensor of them"
        |ir, ty| is_int_or_index(ir, lane(ir, ty)),
    VECTOR "a vector" is_vector,
    MEMREF "a memref of known rank"
        |ir, ty| matches!(ir.type_data(ty), TypeData::MemRef { shape: Some(_), .. }),
    ANY_MEMREF "a memref" is_memref,
    TENSOR "a tensor of known rank"
        |ir, ty| matches!(ir.type_data(ty), TypeData::Tensor { shape: Some(_), .. }),
    ANY_TENSOR "a tensor" |ir, ty| matches!(ir.type_data(ty), TypeData::Tensor { .. }),
}

/// The element of a vector or tensor, and any other type itself.
pub(crate) fn lane(ir: &Ir, ty: Type) -> Type {
    if is_memref(ir, ty) { ty } else { ir.element_type(ty) }
}

pub(crate) fn is_float(ir: &Ir, ty: Type) -> bool {
    ir.as_float_type(ty).is_some()
}

pub(crate) fn is_signless(ir: &Ir, ty: Type) -> bool {
    matches!(ir.as_int_type(ty), Some((_, Signedness::Signless)))
}

pub(crate) fn is_int_or_index(ir: &Ir, ty: Type) -> bool {
    ty == Type::INDEX || is_signless(ir, ty)
}

pub(crate) fn is_number(ir: &Ir, ty: Type) -> bool {
    is_float(ir, ty) || ir.as_int_type(ty).is_some()
}

pub(crate) fn is_vector(ir: &Ir, ty: Type) -> bool {
    matches!(ir.type_data(ty), TypeData::Vector { .. })
}

pub(crate) fn is_memref(ir: &Ir, ty: Type) -> bool {
    matches!(ir.type_data(ty), TypeData::MemRef { .. })
}
