//! Loads, stores and copies, with their memory operands.

use spirelet_grammar::{
    Decoration, ExecutionModel, MemoryAccess as Access, Opcode as Op, StorageClass as Class,
    Version,
};
use spirelet_words::{Id, Type};

use super::Reads;
use super::access_chain::root;
use super::{Row, checked, row, scope};
use crate::context::traits::{HAS_OPAQUE, HAS_RUNTIME_ARRAY};
use crate::entry_point::EntryPoint;
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site, Slot};
use spirelet_typing::TypePattern::Pointer;
use spirelet_typing::pattern::*;

pub(super) const ROWS: &[Row] = &[
    checked(&[Op::Load], load).reading(Reads::Types).naming_from(3).per_entry(mesh_output),
    checked(&[Op::Store], store).reading(Reads::Types).unless(stores_to_uniform).naming_from(4),
    checked(&[Op::CopyMemory], copy).naming_from(4),
    row(&[Op::CopyMemorySized], &[ANY, ANY, ANY, INT]).and(copy_sized).naming_from(5),
    row(&[Op::LifetimeStart, Op::LifetimeStop], &[ANY, Pointer(&[Class::Function], &ANY)]),
    row(&[Op::GenericPtrMemSemantics], &[I32, Pointer(&[Class::Generic], &ANY)]).strict(),
    row(&[Op::SizeOf], &[I32]).strict().naming(1),
];

/// The storage classes that other invocations can see.
const SHARED: &[Class] = &[
    Class::Uniform,
    Class::Workgroup,
    Class::CrossWorkgroup,
    Class::Generic,
    Class::Image,
    Class::StorageBuffer,
    Class::PhysicalStorageBuffer,
    Class::TaskPayloadWorkgroupEXT,
];

fn load(site: &Site<'_>) -> Verdict {
    let (class, pointee) = site.pointer_at(1)?;
    let ty = site.type_at(RESULT);
    site.expect_type(RESULT, pointee.unwrap_or(ty), "what the pointer points to")?;
    ensure!(
        !site.traits.any(ty, HAS_RUNTIME_ARRAY),
        "cannot load a runtime array; load its elements"
    );
    operands(site, 2, class, Access::MakePointerAvailable).map(drop)
}

fn mesh_output(site: &Site<'_>, entry: &EntryPoint<'_>) -> Verdict {
    let is_write_only =
        entry.model == ExecutionModel::MeshEXT && site.pointer_at(1)?.0 == Class::Output;
    ensure!(!is_write_only, "{entry} cannot read its outputs");
    Ok(())
}

fn store(site: &Site<'_>) -> Verdict {
    let (class, pointee) = writable(site, 1)?;
    let ty = site.type_at(2);
    site.expect_type(2, pointee.unwrap_or(ty), "what the pointer points to")?;
    site.require(2, site.opcode_of(ty) != Op::TypeVoid, "a value")?;
    ensure!(
        !site.is_vulkan() || !site.traits.any(ty, HAS_OPAQUE) || site.has_bindless_handles(),
        "Vulkan cannot store images or samplers"
    );
    operands(site, 3, class, Access::MakePointerVisible).map(drop)
}

/// Whether that is allowed depends on the variable behind the pointer.
fn stores_to_uniform(site: &Site<'_>) -> bool {
    site.storage_class(site.type_at(1)) == Some(Class::Uniform)
}

#[inline]
fn writable(site: &Site<'_>, slot: Slot) -> Verdict<(Class, Option<Id>)> {
    let (class, pointee) = site.pointer_at(slot)?;
    let is_read_only = matches!(
        class,
        Class::UniformConstant | Class::Input | Class::PushConstant | Class::ShaderRecordBufferKHR
    );
    ensure!(
        !is_read_only,
        "cannot write through {}: {class} storage is read-only",
        site.show_slot(slot)
    );
    if class == Class::Uniform && site.is_vulkan() {
        let block =
            site.pointee(site.type_of(root(site, site.at(slot)))).map(|ty| site.without_arrays(ty));
        let is_uniform = block.is_some_and(|block| site.has_decoration(block, Decoration::Block));
        ensure!(
            !is_uniform,
            "cannot write through {}: a uniform block is read-only",
            site.show_slot(slot)
        );
    }
    Ok((class, pointee))
}

fn copy(site: &Site<'_>) -> Verdict {
    match (site.pointer_at(1)?.1, site.pointer_at(2)?.1) {
        (None, None) => return Err(site.mismatch(2, "a typed pointer, since the target is not")),
        (Some(target), Some(source)) => {
            site.require(2, target == source, "a pointer to the target's type")?
        }
        _ => {}
    }
    for slot in [1, 2] {
        site.require(
            slot,
            site.pointer_at(slot)?.1.is_none_or(|ty| site.ty(ty) != Type::Void),
            "a pointer to data",
        )?;
    }
    copy_operands(site, 3)
}

fn copy_sized(site: &Site<'_>) -> Verdict {
    ensure!(
        site.constant_at(3) != Some(0) && !site.is_negative(site.at(3)),
        "the size must be above 0"
    );
    copy_operands(site, 4)
}

/// A copy has one set of memory operands for both sides, or one for each.
fn copy_operands(site: &Site<'_>, first: Slot) -> Verdict {
    let (target, source) = (site.pointer_at(1)?.0, site.pointer_at(2)?.0);
    let second = operands(site, first, target, Access::None)?;
    if !site.has(second) {
        return operands(site, first, source, Access::None).map(drop);
    }
    ensure!(site.version >= Version::V1_4, "a second set of memory operands needs SPIR-V 1.4");
    operands(site, first, target, Access::MakePointerVisible)?;
    operands(site, second, source, Access::MakePointerAvailable).map(drop)
}

/// Checks the optional memory operands that start at `slot`, and gives the slot after them.
#[inline]
pub(super) fn operands(
    site: &Site<'_>,
    slot: Slot,
    class: Class,
    forbidden: Access,
) -> Verdict<Slot> {
    let mask = Access(site.at(slot));
    let is_aligned = mask.contains(Access::Aligned);
    ensure!(
        is_aligned || class != Class::PhysicalStorageBuffer,
        "an access to {class} storage must be Aligned"
    );
    let mut next = slot + 1;
    if mask == Access::None {
        return Ok(next);
    }
    ensure!(mask.0 & forbidden.0 == 0, "{forbidden} does not apply to this access");
    if is_aligned {
        ensure!(
            site.at(next).is_power_of_two(),
            "expected an alignment that is a power of two, found {}",
            site.at(next)
        );
        next += 1;
    }
    let is_shared = mask.contains(Access::NonPrivatePointer);
    for bit in [Access::MakePointerAvailable, Access::MakePointerVisible]
        .into_iter()
        .filter(|&bit| mask.contains(bit))
    {
        ensure!(is_shared, "{bit} needs NonPrivatePointer too");
        scope::memory(site, next)?;
        next += 1;
    }
    ensure!(
        !is_shared || SHARED.contains(&class),
        "NonPrivatePointer does not apply to {class} storage"
    );
    Ok(next
        + (mask.0 & (Access::AliasScopeINTELMask | Access::NoAliasINTELMask).0).count_ones()
            as usize)
}
