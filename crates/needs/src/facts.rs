//! Reads from a binary the plain facts that the rules in [`crate::types`] take.

use spirelet_grammar::{Class, Decoration, FPEncoding, Opcode, StorageClass};
use spirelet_reflect::DescriptorKind;
use spirelet_words::{Id, ImageDeclaration, Inst, Module, Type};

use crate::types::{ImageShape, NumberType};

pub(crate) fn scalar(module: &Module<'_>, ty: Id) -> Option<NumberType> {
    match module.ty(ty) {
        Type::Int { width, .. } => Some(NumberType::Int(width)),
        Type::Float { width, encoding: None } => Some(NumberType::Float(width)),
        Type::Float { width, encoding: Some(encoding) } => {
            Some(NumberType::Encoded(width, FPEncoding(encoding)))
        }
        _ => None,
    }
}

pub(crate) fn describe(scalar: NumberType) -> &'static str {
    match scalar {
        NumberType::Int(8) => "an 8-bit integer",
        NumberType::Int(16) => "a 16-bit integer",
        NumberType::Int(64) => "a 64-bit integer",
        NumberType::Int(_) => "an integer of this width",
        NumberType::Encoded(8, _) => "an 8-bit float",
        NumberType::Float(16) | NumberType::Encoded(16, _) => "a 16-bit float",
        NumberType::Float(64) => "a 64-bit float",
        NumberType::Float(_) | NumberType::Encoded(..) => "a float",
    }
}

pub(crate) fn image(
    &ImageDeclaration { dim, arrayed, multisampled, sampled, .. }: &ImageDeclaration,
) -> ImageShape {
    ImageShape { dim, arrayed, multisampled, storage: sampled == 2 }
}

/// The pointer that an atomic instruction works on, and the type of its value.
pub(crate) fn atomic_operands(module: &Module<'_>, inst: Inst<'_>) -> (Id, Id) {
    match inst.result_type() {
        Some(ty) => (inst.word(3), ty),
        None => (inst.word(1), module.type_of(inst.word(4))),
    }
}

/// The kind of descriptor that an access chain picks from an array, if its index is not constant.
pub(crate) fn descriptor_indexed(module: &Module<'_>, chain: Inst<'_>) -> Option<DescriptorKind> {
    let pointer = module.type_of(chain.word(3));
    let (class, array) = (module.storage_class(pointer)?, module.pointee(pointer)?);
    let element = Some(module.without_arrays(array)).filter(|&element| element != array)?;
    let is = |decoration| module.has_decoration(element, decoration);
    let is_descriptor = class == StorageClass::UniformConstant
        || is(Decoration::Block)
        || is(Decoration::BufferBlock);
    let is_constant = module.def(chain.get(4)?)?.grammar()?.class() == Class::ConstantCreation;
    DescriptorKind::of(module, class, array).filter(|_| is_descriptor && !is_constant)
}

/// Whether a pointer of this type has no bits, so that only a capability lets it vary.
fn is_logical_pointer(module: &Module<'_>, ty: Id) -> bool {
    module.storage_class(ty).is_some_and(|class| class != StorageClass::PhysicalStorageBuffer)
}

/// Whether anything is done with a logical pointer but to index it, to use it, and to pass a whole
/// variable outside buffers and workgroup memory to a function.
pub(crate) fn may_vary_pointers(module: &Module<'_>) -> bool {
    let is_pointer = |&ty: &Id| is_logical_pointer(module, ty);
    let is_plain_argument = |id: Id| {
        let class = module.storage_class(module.type_of(id));
        matches!(module.opcode_of(id), Opcode::Variable | Opcode::FunctionParameter)
            && matches!(
                class,
                Some(
                    StorageClass::Function | StorageClass::Private | StorageClass::UniformConstant
                )
            )
    };
    module.insts().any(|inst| match inst.opcode() {
        Opcode::Variable
        | Opcode::AccessChain
        | Opcode::InBoundsAccessChain
        | Opcode::ImageTexelPointer
        | Opcode::CopyObject => false,
        Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff => true,
        Opcode::TypePointer => is_pointer(&inst.word(3)),
        Opcode::TypeArray | Opcode::TypeRuntimeArray | Opcode::TypeFunction => {
            is_pointer(&inst.word(2))
        }
        Opcode::TypeStruct => inst.words_from(2).iter().any(is_pointer),
        Opcode::FunctionParameter => is_pointer(&inst.word(1)) && !is_plain_argument(inst.word(2)),
        Opcode::FunctionCall => inst
            .words_from(4)
            .iter()
            .any(|&id| is_pointer(&module.type_of(id)) && !is_plain_argument(id)),
        _ => inst.result_type().as_ref().is_some_and(is_pointer),
    })
}
