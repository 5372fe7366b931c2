//! Keeps the indices of access chains in bounds.
//!
//! Robust buffer access covers the inside of a buffer. It covers neither workgroup, private and
//! push-constant memory nor the choice of a descriptor from an array, and there a software driver
//! adds the index to an address in this process. An index out of bounds has no defined result, so
//! it is replaced by 0.

use spirelet_dispatch::Result;
use spirelet_flat::{Arg, GlobalId};
use spirelet_grammar::{Decoration, Opcode, StorageClass};

use super::Before;

pub(super) fn confine(
    code: &mut Before<'_>,
    descriptor_count: &dyn Fn(u32, u32) -> usize,
) -> Result<()> {
    let (globals, anchor) = (code.globals, code.anchor);
    let class_of = |ty| globals.storage_class(ty).unwrap_or(StorageClass::Generic);
    let base = code.body.arg(anchor, 0);
    let pointer_type = match code.body.opcode(anchor) {
        Opcode::AccessChain | Opcode::InBoundsAccessChain => code.type_of(base),
        Opcode::PtrAccessChain
        | Opcode::InBoundsPtrAccessChain
        | Opcode::UntypedAccessChainKHR
        | Opcode::UntypedInBoundsAccessChainKHR
        | Opcode::UntypedPtrAccessChainKHR
        | Opcode::UntypedInBoundsPtrAccessChainKHR
            if !is_buffer(class_of(code.body.ty(anchor))) =>
        {
            return Err(code.refusal());
        }
        Opcode::CooperativeMatrixLoadKHR | Opcode::CooperativeMatrixStoreKHR
            if class_of(code.type_of(base)) != StorageClass::StorageBuffer =>
        {
            return Err(code.refusal());
        }
        _ => return Ok(()),
    };
    let class = class_of(pointer_type);
    let mut ty = globals.pointee(pointer_type).unwrap_or_default();
    for position in 1..code.body.args(anchor).len() {
        let (index, element) = (code.body.arg(anchor, position), globals.part_type(ty, 0));
        let is_descriptors = globals.opcode(ty) != Opcode::TypeStruct
            && element
                .is_some_and(|it| class == StorageClass::UniformConstant || is_block(code, it));
        if is_buffer(class) && !is_descriptors {
            break;
        }
        let length = match globals.opcode(ty) {
            Opcode::TypeStruct | Opcode::TypeCooperativeMatrixKHR => None,
            Opcode::TypeRuntimeArray => {
                let decorations = globals[base.global()].tags.decorations;
                let value = |it| Some(globals.decoration(decorations, it)?.first()?.literal());
                let place = value(Decoration::DescriptorSet).zip(value(Decoration::Binding));
                let (set, binding) = place.ok_or_else(|| code.refusal())?;
                Some(descriptor_count(set, binding) as u32)
            }
            _ => Some(globals.part_count(ty).ok_or_else(|| code.refusal())?),
        };
        if let Some(length) = length {
            let index = below(code, index, length);
            code.body.set_arg(anchor, position, index);
        }
        ty = globals.part_type(ty, globals.bits(index).unwrap_or(0) as u32).unwrap_or_default();
    }
    Ok(())
}

fn is_buffer(class: StorageClass) -> bool {
    use StorageClass as S;
    matches!(class, S::StorageBuffer | S::Uniform | S::PhysicalStorageBuffer)
}

fn is_block(code: &Before<'_>, ty: GlobalId) -> bool {
    let has = |it| code.globals.has_decoration(code.globals[ty].tags.decorations, it);
    has(Decoration::Block) || has(Decoration::BufferBlock)
}

/// `index` if it is below `length`, and else 0.
fn below(code: &mut Before<'_>, index: Arg, length: u32) -> Arg {
    let (globals, ty) = (code.globals, code.type_of(index));
    // An index counts as signed, so no length admits one with its top bit set.
    let length = u64::from(length).min(1 << (globals.width(ty).unwrap_or(32).clamp(1, 64) - 1));
    let zero = globals.zero(ty).into();
    if let Some(known) = globals.bits(index) {
        return if known < length { index } else { zero };
    }
    let length = globals.scalar(ty, length).into();
    let is_inside = code.add(Opcode::ULessThan, globals.bool_type(), &[index, length]);
    code.add(Opcode::Select, ty, &[is_inside, index, zero])
}
