//! Loads, stores and copies.

use spirelet_grammar::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, MemoryAccess as Access,
    Opcode as Op, StorageClass as Class, Version,
};
use spirelet_words::{Id, Type};

use super::Reads;
use super::access_chain::root;
use super::memory_operands::operands;
use super::{RuleRow, checked, row, scope};
use crate::context::traits::{HAS_DESCRIPTOR, HAS_RUNTIME_ARRAY};
use crate::entry_point::{StageEntry, Stages};
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site, Slot};
use crate::type_match::match_in_layout;
use crate::vulkan;
use spirelet_typing::TypePattern::Pointer;
use spirelet_typing::pattern::*;

pub(super) const ROWS: &[RuleRow] = &[
    checked(&[Op::Load], load)
        .reading(Reads::Types)
        .unless(|site| site.declares(Capability::DescriptorHeapEXT))
        .naming_from(3)
        .per_entry_if(
            |site| is_in(site, Class::Output) || has_scope(site, 2),
            |site, entry| mesh_output(site, entry).and(scope::exists_in_stage(site, entry)),
        ),
    checked(&[Op::Store], store)
        .reading(Reads::Types)
        // Whether a store to a buffer is allowed depends on the variable behind the pointer.
        .unless(|site| is_in(site, Class::Uniform))
        .naming_from(4)
        .per_entry_if(
            |site| is_in(site, Class::HitAttributeKHR) || has_scope(site, 3),
            |site, entry| hit_attribute(site, entry).and(scope::exists_in_stage(site, entry)),
        ),
    checked(&[Op::CopyMemory], copy).naming_from(4).per_entry(scope::exists_in_stage),
    row(&[Op::CopyMemorySized], &[ANY, ANY, ANY, INT])
        .and(copy_sized)
        .naming_from(5)
        .per_entry(scope::exists_in_stage),
    row(&[Op::LifetimeStart, Op::LifetimeStop], &[ANY, Pointer(&[Class::Function], &ANY)]).and(
        |site| {
            ensure!(
                site.at(2) == 0 || site.declares(Capability::Addresses),
                "a size other than 0 needs the Addresses capability"
            );
            Ok(())
        },
    ),
    row(&[Op::GenericPtrMemSemantics], &[I32, Pointer(&[Class::Generic], &ANY)]).strict(),
    row(&[Op::SizeOf], &[I32]).strict().naming(1),
    row(&[Op::UntypedVariableLengthArrayINTEL], &[]).naming(1),
    // Memory operands can name lists of alias scopes, which are no values.
    row(&[Op::SubgroupBlockPrefetchINTEL], &[]).naming_from(4),
    row(&[Op::PredicatedLoadINTEL, Op::PredicatedStoreINTEL], &[]).naming_from(5),
    row(&[Op::UntypedGroupAsyncCopyKHR], &[]).naming_from(9),
];

fn load(site: &Site<'_>) -> Verdict {
    let (class, pointee) = site.pointer_at(1)?;
    let ty = site.type_at(RESULT);
    site.expect_type(RESULT, pointee.unwrap_or(ty), "what the pointer points to")?;
    ensure!(
        !site.traits.any(ty, HAS_RUNTIME_ARRAY) || site.allow.before_hlsl_legalization,
        "cannot load a runtime array; load its elements"
    );
    is_defined(site)?;
    operands(site, 2, class, Access::MakePointerAvailable)?;
    is_aligned_enough(site, 2, class, ty)?;
    if !site.is_vulkan() {
        return Ok(());
    }
    if site.declares(Capability::DescriptorHeapEXT) {
        descriptor_source(site)?;
    }
    if pointee.is_none() { vulkan::without_layout(site, site.type_at(1), ty) } else { Ok(()) }
}

fn mesh_output(site: &Site<'_>, entry: &StageEntry<'_>) -> Verdict {
    let is_write_only =
        entry.model == ExecutionModel::MeshEXT && site.pointer_at(1)?.0 == Class::Output;
    ensure!(!is_write_only, "MeshEXT-07107" => "{entry} cannot read its outputs");
    Ok(())
}

fn store(site: &Site<'_>) -> Verdict {
    let (class, pointee) = writable(site, 1)?;
    let ty = site.type_at(2);
    if !(site.allow.struct_store && match_in_layout(site, pointee.unwrap_or(ty), ty)) {
        site.expect_type(2, pointee.unwrap_or(ty), "what the pointer points to")?;
    }
    site.require(2, site.opcode_of(ty) != Op::TypeVoid, "a value")?;
    ensure!(
        !site.is_vulkan() || !site.traits.any(ty, HAS_DESCRIPTOR) || site.allow.before_hlsl_legalization,
        "OpTypeImage-06924" => "Vulkan cannot store images or samplers"
    );
    is_defined(site)?;
    operands(site, 3, class, Access::MakePointerVisible)?;
    is_aligned_enough(site, 3, class, ty)?;
    if site.is_vulkan() && pointee.is_none() {
        vulkan::without_layout(site, site.type_at(1), ty)
    } else {
        Ok(())
    }
}

fn is_in(site: &Site<'_>, class: Class) -> bool {
    site.storage_class(site.type_at(1)) == Some(class)
}

/// Whether the memory operands in a slot name a scope.
fn has_scope(site: &Site<'_>, slot: Slot) -> bool {
    site.at(slot) & (Access::MakePointerAvailable | Access::MakePointerVisible).0 != 0
}

fn hit_attribute(site: &Site<'_>, entry: &StageEntry<'_>) -> Verdict {
    let is_read_only = entry.is_in(Stages::ANY_HIT.and(Stages::CLOSEST_HIT))
        && is_in(site, Class::HitAttributeKHR);
    ensure!(!is_read_only, "HitAttributeKHR-04703" => "{entry} cannot write hit attributes");
    Ok(())
}

/// Under Logical addressing, each pointer that is followed leads back to a variable.
fn is_defined(site: &Site<'_>) -> Verdict {
    let is_logical = site.addressing == AddressingModel::Logical && site.restricts_pointers();
    ensure!(
        !is_logical || site.opcode_of(site.at(1)) != Op::Undef,
        "cannot go through an undefined logical pointer"
    );
    Ok(())
}

/// Checks the alignment of an access to `ty` in `class`, whose memory operands start at `slot`.
fn is_aligned_enough(site: &Site<'_>, slot: Slot, class: Class, ty: Id) -> Verdict {
    let (alignment, widest) = (site.at(slot + 1), site.traits.widest_scalar(ty));
    ensure!(
        class != Class::PhysicalStorageBuffer || alignment >= widest,
        "PhysicalStorageBuffer64-06314" => "an alignment of {alignment} is too small for scalars of {widest} bytes"
    );
    Ok(())
}

/// A descriptor comes from a bound variable, or from the heap of its kind.
fn descriptor_source(site: &Site<'_>) -> Verdict {
    let (heap, vuid) = match site.opcode_of(site.type_at(RESULT)) {
        Op::TypeSampler => (BuiltIn::SamplerHeapEXT, "Result-11336"),
        Op::TypeImage => (BuiltIn::ResourceHeapEXT, "Result-11337"),
        Op::TypeAccelerationStructureKHR => (BuiltIn::ResourceHeapEXT, "Result-11339"),
        _ => return Ok(()),
    };
    let variable = root(site, site.at(1));
    let found = site.decoration(variable, Decoration::BuiltIn).map(BuiltIn);
    let fits =
        found.is_none_or(|it| it == heap) || site.has_decoration(variable, Decoration::Binding);
    ensure!(fits, vuid => "this kind of descriptor is in {heap}, not in the other heap");
    Ok(())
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
            "Uniform-06925" => "cannot write through {}: a uniform block is read-only",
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
    if let Some(size) = site.constant_at(3).filter(|_| site.is_shader()) {
        let unit = smallest_unit(site, site.pointer_at(1)?.0)
            .max(smallest_unit(site, site.pointer_at(2)?.0));
        ensure!(
            size % unit == 0,
            "RuntimeSpirv-Size-11165" => "the size must be a multiple of {unit} bytes, as no capability allows less in this storage"
        );
    }
    copy_operands(site, 4)
}

/// The fewest bytes that a shader can access in a storage class.
fn smallest_unit(site: &Site<'_>, class: Class) -> u64 {
    use Capability as C;
    let (bytes, halves): (&[C], &[C]) = match class {
        Class::StorageBuffer => (&[C::StorageBuffer8BitAccess], &[C::StorageBuffer16BitAccess]),
        Class::Uniform => {
            (&[C::UniformAndStorageBuffer8BitAccess], &[C::UniformAndStorageBuffer16BitAccess])
        }
        Class::PushConstant => (&[C::StoragePushConstant8], &[C::StoragePushConstant16]),
        Class::Workgroup => (
            &[C::WorkgroupMemoryExplicitLayout8BitAccessKHR],
            &[C::WorkgroupMemoryExplicitLayout16BitAccessKHR],
        ),
        Class::Input | Class::Output => (&[], &[C::StorageInputOutput16]),
        _ => (&[], &[]),
    };
    let has =
        |arithmetic, storage| site.declares(arithmetic) || site.capabilities.contains_any(storage);
    if has(C::Int8, bytes) {
        1
    } else if has(C::Int16, halves) {
        2
    } else {
        4
    }
}

/// A copy has one set of memory operands for both sides, or one for each.
fn copy_operands(site: &Site<'_>, first: Slot) -> Verdict {
    let ((target, written), (source, read)) = (site.pointer_at(1)?, site.pointer_at(2)?);
    let second = operands(site, first, target, Access::None)?;
    is_aligned_enough(site, first, target, written.unwrap_or(0))?;
    if !site.has(second) {
        operands(site, first, source, Access::None)?;
        return is_aligned_enough(site, first, source, read.unwrap_or(0));
    }
    ensure!(site.version >= Version::V1_4, "a second set of memory operands needs SPIR-V 1.4");
    operands(site, first, target, Access::MakePointerVisible)?;
    operands(site, second, source, Access::MakePointerAvailable)?;
    is_aligned_enough(site, second, source, read.unwrap_or(0))
}
