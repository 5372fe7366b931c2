//! Questions about a type.

use spirelet_grammar::{Opcode, StorageClass};
use spirelet_ir::{Attr, ImageType, Ir, Length, SpirvType, Type, TypeData, Value};

/// Whether `ty` is a boolean, an integer or a float of at most 64 bits.
#[inline]
pub fn is_scalar(ir: &Ir, ty: Type) -> bool {
    matches!(ir.type_data(ty), TypeData::Int { width: 1..=64, .. } | TypeData::Float(_))
}

/// Whether SPIR-V has values of this type.
#[inline]
pub fn is_spirv(ir: &Ir, ty: Type) -> bool {
    let scalar = ir.as_vector_type(ty).map_or(ty, |(_, element)| element);
    is_scalar(ir, scalar) || ir.as_spirv_type(ty).is_some()
}

/// Whether `ty` has members or elements that an index selects.
pub fn is_composite(ir: &Ir, ty: Type) -> bool {
    ir.struct_body(ty).is_some() || member_type(ir, ty, 0).is_some()
}

/// How many members a composite has, if its type says so in a number.
#[inline]
pub fn member_count(ir: &Ir, ty: Type) -> Option<u32> {
    match ir.as_spirv_type(ty) {
        None => Some(ir.as_vector_type(ty)?.0),
        Some(&SpirvType::Array { length, .. }) => match length {
            Length::Literal(length) => Some(length),
            Length::Typed(length) => ir.scalar_bits(length)?.try_into().ok(),
            Length::Symbol(_) => None,
        },
        Some(&SpirvType::Matrix { columns, .. }) => Some(columns),
        Some(_) => Some(ir.struct_body(ty)?.members.len() as u32),
    }
}

/// The type of a composite's member. Only a struct looks at the index.
#[inline]
pub fn member_type(ir: &Ir, ty: Type, index: u32) -> Option<Type> {
    match ir.as_spirv_type(ty) {
        None => Some(ir.as_vector_type(ty)?.1),
        Some(
            SpirvType::Array { element, .. }
            | SpirvType::RuntimeArray { element, .. }
            | SpirvType::Matrix { column: element, .. },
        ) => Some(*element),
        Some(SpirvType::Other { opcode, params, .. }) if HAVE_ELEMENTS.contains(opcode) => {
            ir.as_type(*params.first()?)
        }
        Some(_) => Some(ir.struct_body(ty)?.members.get(index as usize)?.ty),
    }
}

/// What one index of an access chain selects in `ty`. In a struct, it must be a constant.
pub fn indexed_type(ir: &Ir, ty: Type, index: Value) -> Option<Type> {
    let constant = || ir.as_int(ir.constant_of(index)?)?.try_into().ok();
    member_type(ir, ty, if ir.struct_body(ty).is_some() { constant()? } else { 0 })
}

/// The remaining composites, whose first operand is their element.
const HAVE_ELEMENTS: [Opcode; 6] = [
    Opcode::TypeCooperativeMatrixKHR,
    Opcode::TypeCooperativeMatrixNV,
    Opcode::TypeNodePayloadArrayAMDX,
    Opcode::TypeTensorARM,
    Opcode::TypeVector,
    Opcode::TypeVectorIdEXT,
];

/// The scalar in a vector, a matrix of any kind or a tensor, and any other type itself.
pub fn component(ir: &Ir, ty: Type) -> Type {
    match ir.as_spirv_type(ty) {
        None => ir.element_type(ty),
        Some(&SpirvType::Matrix { column, .. }) => ir.element_type(column),
        Some(SpirvType::Other { .. }) => member_type(ir, ty, 0).unwrap_or(ty),
        Some(_) => ty,
    }
}

/// The operands of an image, or of the image in a sampled image.
pub fn as_image(ir: &Ir, ty: Type) -> Option<ImageType> {
    match *ir.as_spirv_type(ty)? {
        SpirvType::Image(image) => Some(image),
        SpirvType::SampledImage(image) => as_image(ir, image),
        _ => None,
    }
}

/// The storage class of a pointer, typed or not.
#[inline]
pub fn storage_class(ir: &Ir, ty: Type) -> Option<StorageClass> {
    match *ir.as_spirv_type(ty)? {
        SpirvType::Pointer { class, .. } | SpirvType::UntypedPointer { class, .. } => Some(class),
        _ => None,
    }
}

#[inline]
pub(crate) fn pointee(ir: &Ir, ty: Type) -> Option<Type> {
    Some(ir.as_pointer_type(ty)?.0)
}

/// The operands of a type that `wanted` declares.
pub(crate) fn as_other(ir: &Ir, ty: Type, wanted: Opcode) -> Option<&[Attr]> {
    match ir.as_spirv_type(ty)? {
        SpirvType::Other { opcode, params, .. } if *opcode == wanted => Some(params),
        _ => None,
    }
}

/// The element and the extents of an `!spirv.arm.tensor` whose shape is known.
pub fn as_tensor(ir: &Ir, ty: Type) -> Option<(Type, &[Attr])> {
    let &[element, _, shape] = as_other(ir, ty, Opcode::TypeTensorARM)? else { return None };
    Some((ir.as_type(element)?, ir.as_array(shape)?))
}

/// The operands of `OpTypeCooperativeMatrixKHR`. Each attribute is an integer, or the symbol of
/// a specialization constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are the instruction's operands")]
pub struct CooperativeMatrix {
    pub element: Type,
    pub scope: Attr,
    pub rows: Attr,
    pub columns: Attr,
    pub usage: Attr,
}

/// The operands of a KHR cooperative matrix.
pub fn as_cooperative_matrix(ir: &Ir, ty: Type) -> Option<CooperativeMatrix> {
    let params = as_other(ir, ty, Opcode::TypeCooperativeMatrixKHR)?;
    let [element, scope, rows, columns, usage] = params.try_into().ok()?;
    Some(CooperativeMatrix { element: ir.as_type(element)?, scope, rows, columns, usage })
}
