//! What a type needs, which depends on the storage class that holds it.

use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};
use spirelet_grammar::{
    Capability, Decoration, Dim, FPEncoding, Instruction, Opcode, OperandKind, StorageClass,
};
use spirelet_ir::{AttrData, FloatKind, ImageType, Ir, SpirvType, Type, TypeData};
use spirelet_needs::types::{self, AnyOf, ImageShape, NumberType};

use super::{Requirement, Requirements};

/// The number type that `ty` is. A boolean is none.
pub(super) fn scalar(ir: &Ir, ty: Type) -> Option<NumberType> {
    Some(match *ir.type_data(ty) {
        TypeData::Int { width, .. } if width > 1 => NumberType::Int(width),
        TypeData::Float(FloatKind::BF16) => NumberType::Encoded(16, FPEncoding::BFloat16KHR),
        TypeData::Float(FloatKind::F8E4M3FN) => NumberType::Encoded(8, FPEncoding::Float8E4M3EXT),
        TypeData::Float(FloatKind::F8E5M2) => NumberType::Encoded(8, FPEncoding::Float8E5M2EXT),
        TypeData::Float(kind) => NumberType::Float(kind.width()),
        _ => return None,
    })
}

fn image(ty: &ImageType) -> ImageShape {
    let (arrayed, multisampled) = (ty.arrayed != 0, ty.multisampled != 0);
    ImageShape { dim: Dim(ty.dim), arrayed, multisampled, storage: ty.sampled == 2 }
}

/// A capability, with the version or extension that declaring it takes.
fn add_capability(found: &mut Requirements, any: AnyOf) {
    found.push(Requirement::Capability(any));
    if let &[only] = any {
        found.extend(Requirement::to_declare(only));
    }
}

fn add_opcode(found: &mut Requirements, opcode: Opcode) {
    for requirement in Instruction::core(opcode).into_iter().flat_map(Requirements::of_instruction)
    {
        match requirement {
            Requirement::Capability(any) => add_capability(found, any),
            _ => found.push(requirement),
        }
    }
}

/// A type's class or opcode counts after its parts, which is the order that MLIR lists them in.
enum TypeStep {
    Type(Type, Option<StorageClass>),
    Class(StorageClass),
    Opcode(Opcode),
}

/// What `ty` needs in a storage class, or as a value when there is none.
pub fn of_type(ir: &Ir, ty: Type, class: Option<StorageClass>) -> Requirements {
    let mut found = Requirements::default();
    let mut steps: SmallVec<[TypeStep; 8]> = smallvec![TypeStep::Type(ty, class)];
    let mut structs = HashSet::new();
    while let Some(step) = steps.pop() {
        match step {
            TypeStep::Opcode(opcode) => add_opcode(&mut found, opcode),
            TypeStep::Class(class) => {
                found.extend(Requirements::of_enumerant(StorageClass::KIND, class.0))
            }
            TypeStep::Type(ty, class)
                if ir.struct_body(ty).is_some() && !structs.insert((ty, class)) => {}
            TypeStep::Type(ty, class) => {
                add_own(ir, ty, class, &mut found);
                push_parts(ir, ty, class, &mut steps);
            }
        }
    }
    found
}

fn add_own(ir: &Ir, ty: Type, class: Option<StorageClass>, found: &mut Requirements) {
    if let Some(scalar) = scalar(ir, ty) {
        scalar.for_storage(class).for_each(|any| add_capability(found, any));
    }
    let vector = ir.as_vector_type(ty).and_then(|(count, _)| types::for_vector(count));
    found.extend(vector.map(Requirement::Capability));
    match ir.as_spirv_type(ty) {
        Some(SpirvType::RuntimeArray { .. }) => add_opcode(found, Opcode::TypeRuntimeArray),
        Some(SpirvType::Matrix { .. }) => add_opcode(found, Opcode::TypeMatrix),
        Some(SpirvType::UntypedPointer { .. }) => add_opcode(found, Opcode::TypeUntypedPointerKHR),
        Some(SpirvType::Image(ty)) => add_image(ir, ty, found),
        Some(SpirvType::Other { opcode, params, .. }) => {
            let element = params.first().and_then(|&it| scalar(ir, ir.as_type(it)?));
            let for_matrix = element.filter(|_| *opcode == Opcode::TypeCooperativeMatrixKHR);
            found.extend(
                for_matrix
                    .and_then(NumberType::for_cooperative_matrix)
                    .map(Requirement::Capability),
            );
            for &param in params {
                if let AttrData::SpirvEnum { kind, value } = *ir.attr_data(param) {
                    found.extend(Requirements::of_enumerant(kind, value));
                }
            }
        }
        _ => {}
    }
}

fn add_image(ir: &Ir, ty: &ImageType, found: &mut Requirements) {
    use Capability as C;
    let image = image(ty);
    // An image that does not say how it is used may take the storage capability or the sampled one.
    let for_dim: Option<AnyOf> = match image.dim {
        _ if ty.sampled != 0 => None,
        Dim::Dim1D => Some(&[C::Image1D, C::Sampled1D]),
        Dim::Rect => Some(&[C::ImageRect, C::SampledRect]),
        Dim::Buffer => Some(&[C::ImageBuffer, C::SampledBuffer]),
        _ => None,
    };
    match image.for_shape().or(for_dim) {
        Some(any) => found.push(Requirement::Capability(any)),
        None => found.extend(Requirements::of_enumerant(OperandKind::Dim, ty.dim)),
    }
    found.extend(Requirements::of_enumerant(OperandKind::ImageFormat, ty.format));
    found.extend(image.for_samples().map(Requirement::Capability));
    if scalar(ir, ty.sampled_type) == Some(NumberType::Int(64)) {
        add_capability(found, &[C::Int64ImageEXT]);
    }
}

fn push_parts(ir: &Ir, ty: Type, class: Option<StorageClass>, steps: &mut SmallVec<[TypeStep; 8]>) {
    let held = |part| TypeStep::Type(part, class);
    let value = |part| TypeStep::Type(part, None);
    match ir.type_data(ty) {
        &TypeData::Vector { element: part, .. }
        | &TypeData::Spirv(
            SpirvType::Array { element: part, .. }
            | SpirvType::RuntimeArray { element: part, .. }
            | SpirvType::Matrix { column: part, .. },
        ) => steps.push(held(part)),
        &TypeData::Spirv(
            SpirvType::Image(ImageType { sampled_type: part, .. }) | SpirvType::SampledImage(part),
        ) => {
            steps.push(value(part));
        }
        &TypeData::Spirv(SpirvType::Pointer { pointee, class, .. }) => {
            let is_old_buffer = crate::layout::is_marked(
                ir,
                crate::layout::without_arrays(ir, pointee),
                Decoration::BufferBlock,
            );
            let memory = if is_old_buffer { StorageClass::StorageBuffer } else { class };
            steps.extend([TypeStep::Class(class), TypeStep::Type(pointee, Some(memory))]);
        }
        &TypeData::Spirv(SpirvType::UntypedPointer { class, .. }) => {
            steps.push(TypeStep::Class(class))
        }
        TypeData::Spirv(SpirvType::Other { opcode, params, .. }) => {
            steps.push(TypeStep::Opcode(*opcode));
            steps.extend(params.iter().rev().filter_map(|&param| ir.as_type(param)).map(value));
        }
        TypeData::Function { inputs, results } => {
            steps.extend(inputs.iter().chain(results).rev().copied().map(value));
        }
        _ => {
            let members = ir.struct_body(ty).into_iter().flat_map(|body| body.members.iter().rev());
            steps.extend(members.map(|member| held(member.ty)));
        }
    }
}
