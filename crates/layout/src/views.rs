//! The types that code sees memory as when no variable says so: through a physical pointer, or
//! through an untyped one.

use hashbrown::HashSet;
use spirelet_grammar::{Decoration, Opcode, StorageClass};
use spirelet_words::{Id, Inst, Module, Type};

use crate::rule::LayoutRule;

/// A struct or an array that needs a layout because of how a pointer is used.
pub struct MemoryView {
    /// The word offset of the physical pointer's type, or of the first use of the untyped pointer.
    pub offset: usize,
    /// The type. For an array of blocks, which is an array of descriptors, it is the block.
    pub ty: Id,
    /// Where the memory is.
    pub class: StorageClass,
    /// The rule for that memory on a device with no optional feature.
    pub(crate) rule: LayoutRule,
}

/// Each view once. Unless `strict`, those that Khronos's validator overlooks are left out: a
/// pointer type that no value has, and a buffer that comes straight from a descriptor heap.
pub fn memory_views(module: &Module<'_>, strict: bool) -> Vec<MemoryView> {
    let is_physical = |inst: Inst<'_>| {
        inst.opcode() == Opcode::TypePointer
            && inst.word(2) == StorageClass::PhysicalStorageBuffer.0
    };
    let is_untyped = |inst: Inst<'_>| inst.opcode() == Opcode::TypeUntypedPointerKHR;
    if !module.declarations().any(|inst| is_physical(inst) || is_untyped(inst)) {
        return Vec::new();
    }
    let (mut views, mut seen) = (Vec::new(), HashSet::new());
    for inst in module.insts() {
        let pointer_type = match inst.result_type() {
            Some(ty) => module.def(ty),
            None => strict.then_some(inst),
        };
        let physical = pointer_type.filter(|&it| is_physical(it));
        let physical = physical.map(|it| (it.offset(), it.word(1), it.word(3)));
        let untyped = seen_through(module, inst).and_then(|(pointer, ty)| {
            let is_judged = strict || module.opcode_of(pointer) != Opcode::BufferPointerEXT;
            let pointer_type = module.type_of(pointer);
            let applies = is_judged && module.def(pointer_type).is_some_and(is_untyped);
            applies.then_some((inst.offset(), pointer_type, ty))
        });
        for (offset, pointer_type, ty) in physical.into_iter().chain(untyped) {
            if seen.insert((pointer_type, ty)) {
                views.extend(view(module, offset, pointer_type, ty));
            }
        }
    }
    views
}

/// The pointer that `inst` goes through, and the type that it takes the memory there for.
fn seen_through(module: &Module<'_>, inst: Inst<'_>) -> Option<(Id, Id)> {
    match inst.opcode() {
        Opcode::UntypedAccessChainKHR
        | Opcode::UntypedInBoundsAccessChainKHR
        | Opcode::UntypedPtrAccessChainKHR
        | Opcode::UntypedInBoundsPtrAccessChainKHR
        | Opcode::UntypedArrayLengthKHR => Some((inst.word(4), inst.word(3))),
        Opcode::Load => Some((inst.word(3), inst.word(1))),
        Opcode::Store => Some((inst.word(1), module.type_of(inst.word(2)))),
        _ => None,
    }
}

fn view(module: &Module<'_>, offset: usize, pointer_type: Id, ty: Id) -> Option<MemoryView> {
    let (class, inner) = (module.storage_class(pointer_type)?, module.without_arrays(ty));
    let has = |decoration| module.has_decoration(inner, decoration);
    let rule = match class {
        // Whatever an untyped pointer sees in workgroup memory is part of a block.
        StorageClass::Workgroup => LayoutRule::Std430,
        _ => LayoutRule::for_memory(class, has)?,
    };
    let ty = if has(Decoration::Block) || has(Decoration::BufferBlock) { inner } else { ty };
    let has_parts = matches!(
        module.ty(ty),
        Type::Struct { .. } | Type::Array { .. } | Type::RuntimeArray { .. }
    );
    has_parts.then_some(MemoryView { offset, ty, class, rule })
}
