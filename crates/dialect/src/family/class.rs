//! The classes of types that operands and results belong to.

use spirelet_grammar::Opcode;
use spirelet_ir::{Attr, FloatKind, Ir, Signedness, SpirvType, Type};

use crate::types::{self, as_cooperative_matrix, as_matrix, is_scalar};

pub(crate) struct Class {
    /// The class in a message.
    pub wanted: &'static str,
    pub holds: fn(&Ir, Type) -> bool,
}

macro_rules! classes {
    ($($name:ident $wanted:literal $holds:expr;)*) => {
        $(pub(crate) const $name: &Class = &Class { wanted: $wanted, holds: $holds };)*
    };
}

classes! {
    ANY "of any type" |_, _| true;
    VALUE "of a SPIR-V type" |ir, ty| types::is_spirv(ir, ty) || ty == Type::NONE;
    SCALAR "a scalar" is_scalar;
    SCALARS "a scalar or a vector" |ir, ty| is_scalar(ir, lane(ir, ty));
    VECTOR "a vector" |ir, ty| lanes(ir, ty) > 1 && is_scalar(ir, lane(ir, ty));
    COMPOSITE "a composite" |ir, ty| types::is_spirv(ir, ty) && types::is_composite(ir, ty);
    NUMBER "an integer or a float" |ir, ty| is_number(ir, ty);
    NUMBERS "a number or a vector of numbers" |ir, ty| is_number(ir, lane(ir, ty));
    TEXEL "a vector of 4 numbers" |ir, ty| lanes(ir, ty) == 4 && is_number(ir, lane(ir, ty));
    BITS "a scalar, a vector or a pointer" |ir, ty| {
        is_scalar(ir, lane(ir, ty)) || ir.as_pointer_type(ty).is_some()
    };

    BOOL "a boolean" |_, ty| ty == Type::I1;
    BOOLS "a boolean or a vector of booleans" |ir, ty| lane(ir, ty) == Type::I1;

    INT "an integer" is_int;
    INT32 "a 32-bit integer" |ir, ty| is_int_of(ir, ty, 32);
    INTS "an integer or a vector of integers" |ir, ty| is_int(ir, lane(ir, ty));
    INTS16 "a 16-bit integer or a vector of them" |ir, ty| is_int_of(ir, lane(ir, ty), 16);
    INTS32 "a 32-bit integer or a vector of them" |ir, ty| is_int_of(ir, lane(ir, ty), 32);
    INT_DATA "an integer, or a vector or cooperative matrix of integers" |ir, ty| {
        is_int(ir, cell(ir, ty))
    };
    UNSIGNED "an integer that is not signed" is_unsigned;
    UNSIGNED32 "a 32-bit integer that is not signed" |ir, ty| {
        is_unsigned(ir, ty) && is_int_of(ir, ty, 32)
    };
    BALLOT "a vector of 4 integers that are not signed" |ir, ty| {
        lanes(ir, ty) == 4 && is_unsigned(ir, lane(ir, ty))
    };
    INT32_QUAD "a vector of 4 32-bit integers" |ir, ty| {
        lanes(ir, ty) == 4 && is_int_of(ir, lane(ir, ty), 32)
    };

    FLOAT "a float" is_float;
    FLOAT32 "`f32`" |_, ty| ty == Type::F32;
    FLOAT32_PAIR "`vector<2xf32>`" |ir, ty| ir.as_vector_type(ty) == Some((2, Type::F32));
    FLOAT32_QUAD "`vector<4xf32>`" |ir, ty| ir.as_vector_type(ty) == Some((4, Type::F32));
    FLOATS "a float of 16, 32 or 64 bits or a vector of them" |ir, ty| is_ieee(lane(ir, ty));
    FLOATS32 "`f32` or a vector of `f32`" |ir, ty| lane(ir, ty) == Type::F32;
    SHORT_FLOATS "a float of 16 or 32 bits or a vector of them" |ir, ty| {
        matches!(lane(ir, ty), Type::F16 | Type::F32)
    };
    FLOAT_VECTOR "a vector of floats" |ir, ty| lanes(ir, ty) > 1 && is_float(ir, lane(ir, ty));
    FLOAT_DATA "a float of 16, 32 or 64 bits, or a vector or cooperative matrix of them" |ir, ty| {
        is_ieee(cell(ir, ty))
    };
    ANY_FLOAT_DATA "a float, or a vector or cooperative matrix of floats" |ir, ty| {
        is_float(ir, cell(ir, ty))
    };

    POINTER "a pointer" |ir, ty| ir.as_pointer_type(ty).is_some();
    STRUCT "a struct" |ir, ty| ir.struct_body(ty).is_some();
    MATRIX "a matrix" |ir, ty| as_matrix(ir, ty).is_some();
    COOPERATIVE "a cooperative matrix" |ir, ty| as_cooperative_matrix(ir, ty).is_some();
    ANY_MATRIX "a matrix or a cooperative matrix" |ir, ty| {
        as_matrix(ir, ty).is_some() || as_cooperative_matrix(ir, ty).is_some()
    };
    IMAGE "an image" |ir, ty| matches!(ir.as_spirv_type(ty), Some(SpirvType::Image(_)));
    SAMPLED_IMAGE "a sampled image" |ir, ty| {
        matches!(ir.as_spirv_type(ty), Some(SpirvType::SampledImage(_)))
    };
    TENSOR "an `!spirv.arm.tensor`" |ir, ty| types::as_other(ir, ty, Opcode::TypeTensorARM).is_some();
}

/// The element of a vector whose length SPIR-V allows, and any other type itself.
#[inline]
pub(crate) fn lane(ir: &Ir, ty: Type) -> Type {
    match ir.as_vector_type(ty) {
        Some((2..=4 | 8 | 16, element)) => element,
        _ => ty,
    }
}

/// The length of a vector, and 1 for any other type.
#[inline]
pub(crate) fn lanes(ir: &Ir, ty: Type) -> u32 {
    ir.as_vector_type(ty).map_or(1, |(lanes, _)| lanes)
}

/// The same as [`lane`], and also the element of a cooperative matrix.
#[inline]
fn cell(ir: &Ir, ty: Type) -> Type {
    as_cooperative_matrix(ir, ty).map_or_else(|| lane(ir, ty), |matrix| matrix.element)
}

/// Whether both are scalars, vectors of one length, or cooperative matrices of one size.
pub(crate) fn same_shape(ir: &Ir, a: Type, b: Type) -> bool {
    match (as_cooperative_matrix(ir, a), as_cooperative_matrix(ir, b)) {
        (None, None) => lanes(ir, a) == lanes(ir, b),
        (Some(a), Some(b)) => may_equal(ir, a.rows, b.rows) && may_equal(ir, a.columns, b.columns),
        _ => false,
    }
}

/// Whether two operands of a type are equal, or could be once they are specialized.
pub(crate) fn may_equal(ir: &Ir, a: Attr, b: Attr) -> bool {
    ir.as_int(a).zip(ir.as_int(b)).is_none_or(|(a, b)| a == b)
}

#[inline]
pub(crate) fn is_int(ir: &Ir, ty: Type) -> bool {
    matches!(ir.as_int_type(ty), Some((2..=64, _)))
}

fn is_int_of(ir: &Ir, ty: Type, wanted: u32) -> bool {
    ir.as_int_type(ty).is_some_and(|(width, _)| width == wanted)
}

fn is_unsigned(ir: &Ir, ty: Type) -> bool {
    matches!(ir.as_int_type(ty), Some((2..=64, Signedness::Signless | Signedness::Unsigned)))
}

#[inline]
fn is_ieee(ty: Type) -> bool {
    matches!(ty, Type::F16 | Type::F32 | Type::F64)
}

pub(crate) fn is_float(ir: &Ir, ty: Type) -> bool {
    use FloatKind::{BF16, F8E4M3FN, F8E5M2};
    is_ieee(ty) || matches!(ir.as_float_type(ty), Some(BF16 | F8E4M3FN | F8E5M2))
}

fn is_number(ir: &Ir, ty: Type) -> bool {
    is_int(ir, ty) || is_float(ir, ty)
}
