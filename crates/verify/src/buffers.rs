//! Finds the offset or stride that a buffer lacks. `spirelet_layout` judges those that it has.

use spirelet_grammar::{Capability, Decoration, Opcode, StorageClass as Class};
use spirelet_layout::{MemoryView, memory_views};
use spirelet_words::{Id, Type};

use crate::context::ModuleFacts;
use crate::context::traits::{LACKS_LAYOUT, is_block, missing_layout};
use crate::report::{Report, Verdict, ensure, fail};
use crate::site::Site;

/// Whether what is in a storage class has explicit offsets and strides.
pub(crate) fn is_explicit(site: &Site<'_>, class: Class) -> bool {
    class.has_explicit_layout()
        || class == Class::Workgroup && site.declares(Capability::WorkgroupMemoryExplicitLayoutKHR)
}

/// Checks `ty`, when it is a block or an array of them in a class that needs a layout.
pub(crate) fn is_laid_out(site: &Site<'_>, class: Class, ty: Id) -> Verdict {
    let ty = site.without_arrays(ty);
    if !is_explicit(site, class) || !site.traits.any(ty, LACKS_LAYOUT) || !is_block(site, ty) {
        return Ok(());
    }
    // BufferBlock means something only in Uniform storage.
    if class != Class::Uniform && !site.is_strict && !site.has_decoration(ty, Decoration::Block) {
        return Ok(());
    }
    has_whole_layout(site, class, ty)
}

/// Checks the structs and arrays that pointers show, with no variable behind them.
pub(crate) fn check_views(cx: &ModuleFacts<'_>, report: &mut Report) {
    if cx.skips_layout {
        return;
    }
    for MemoryView { offset, ty, class, .. } in memory_views(cx, cx.is_strict) {
        if cx.is_vulkan() || class == Class::PhysicalStorageBuffer {
            report.note_at(offset, has_whole_layout(cx, class, ty));
        }
        if cx.is_vulkan() {
            report.note_at(offset, ends_its_block(cx, ty));
        }
    }
}

/// Checks that every part of `ty`, which is in `class`, has its offset and its stride.
fn has_whole_layout(cx: &ModuleFacts<'_>, class: Class, mut ty: Id) -> Verdict {
    if !cx.traits.any(ty, LACKS_LAYOUT) {
        return Ok(());
    }
    // A type has the trait from a part defined before it, so this descent ends.
    let lacks = |part: Id, whole: Id| {
        cx.traits.any(part, LACKS_LAYOUT) && cx.def_offset(part) < cx.def_offset(whole)
    };
    loop {
        match cx.ty(ty) {
            Type::Struct { members } => {
                for (index, &member) in (0..).zip(members) {
                    if let Some(missing) = missing_layout(cx, ty, index, member) {
                        fail!(
                            "None-10684" => "{} needs the {missing} decoration to be in {class} storage",
                            cx.show_member(ty, index)
                        );
                    }
                }
                ty = members.iter().copied().find(|&member| lacks(member, ty)).unwrap_or(0);
            }
            Type::Array { element, .. } | Type::RuntimeArray { element } if lacks(element, ty) => {
                ty = element
            }
            Type::None => return Ok(()),
            _ => {
                fail!("None-10684" => "{} needs an ArrayStride to be in {class} storage", cx.show_type(ty))
            }
        }
    }
}

/// Checks that no member lies behind the runtime array that a struct may have.
pub(crate) fn ends_its_block(cx: &ModuleFacts<'_>, ty: Id) -> Verdict {
    let Type::Struct { members: members @ [.., last] } = cx.ty(ty) else { return Ok(()) };
    let mut offsets =
        (0..members.len() as u32).map(|it| cx.member_decoration(ty, it, Decoration::Offset));
    ensure!(
        cx.opcode_of(*last) != Opcode::TypeRuntimeArray || cx.skips_layout || offsets.clone().max() == offsets.next_back(),
        "OpTypeRuntimeArray-04680" => "the runtime array of {} must have its greatest offset", cx.show_type(ty)
    );
    Ok(())
}
