//! The classes of types that operands and results belong to, for ops that no type rule covers.

use spirelet_form::{TypePart, classes};
use spirelet_grammar::Opcode;
use spirelet_ir::{Attr, Ir, Signedness, Type};

use crate::types::{self, as_cooperative_matrix};

classes! {
    VALUE "of a SPIR-V type" |ir, ty| types::is_spirv(ir, ty) || ty == Type::NONE,
    VECTOR "a vector" |ir, ty| ir.as_vector_type(ty).is_some() && lane(ir, ty) != ty,
    COMPOSITE "a composite" |ir, ty| types::is_spirv(ir, ty) && types::is_composite(ir, ty),
    NUMBER "an integer or a float" is_number,
    NUMBERS "a number or a vector of numbers" |ir, ty| is_number(ir, lane(ir, ty)),
    INT "an integer" is_int,
    INTS "an integer or a vector of integers" |ir, ty| is_int(ir, lane(ir, ty)),
    INT32 "a 32-bit integer" |ir, ty| matches!(ir.as_int_type(ty), Some((32, _))),
    UNSIGNED32 "a 32-bit integer that is not signed"
        |ir, ty| matches!(ir.as_int_type(ty), Some((32, sign)) if sign != Signedness::Signed),
    FLOATS "a float or a vector of floats" |ir, ty| is_float(ir, lane(ir, ty)),
    POINTER "a pointer" |ir, ty| ir.as_pointer_type(ty).is_some(),
    COOPERATIVE "a cooperative matrix" |ir, ty| as_cooperative_matrix(ir, ty).is_some(),
    TENSOR "an `!spirv.arm.tensor`" is_tensor,
}

pub(super) const POINTEE: &TypePart = &TypePart { text: "pointee", of: types::pointee };
pub(super) const COMPONENT: &TypePart =
    &TypePart { text: "component", of: |ir, ty| Some(types::component(ir, ty)) };

/// Whether `ty` is no vector, or one whose length needs no extension.
#[inline]
pub(super) fn has_usual_length(ir: &Ir, ty: Type) -> bool {
    matches!(ir.as_vector_type(ty), None | Some((2..=4 | 8 | 16, _)))
}

/// The element of a vector of a usual length, and any other type itself.
#[inline]
pub(super) fn lane(ir: &Ir, ty: Type) -> Type {
    ir.as_vector_type(ty).filter(|_| has_usual_length(ir, ty)).map_or(ty, |(_, element)| element)
}

/// The length of a vector, and 1 for any other type.
#[inline]
pub(super) fn lanes(ir: &Ir, ty: Type) -> u32 {
    ir.as_vector_type(ty).map_or(1, |(lanes, _)| lanes)
}

/// Whether two operands of a type are equal, or could be once they are specialized.
pub(super) fn may_equal(ir: &Ir, a: Attr, b: Attr) -> bool {
    ir.as_int(a).zip(ir.as_int(b)).is_none_or(|(a, b)| a == b)
}

#[inline]
pub(super) fn is_int(ir: &Ir, ty: Type) -> bool {
    matches!(ir.as_int_type(ty), Some((2.., _)))
}

pub(super) fn is_float(ir: &Ir, ty: Type) -> bool {
    ir.as_float_type(ty).is_some()
}

pub(super) fn is_number(ir: &Ir, ty: Type) -> bool {
    is_int(ir, ty) || is_float(ir, ty)
}

pub(super) fn is_tensor(ir: &Ir, ty: Type) -> bool {
    types::as_other(ir, ty, Opcode::TypeTensorARM).is_some()
}
