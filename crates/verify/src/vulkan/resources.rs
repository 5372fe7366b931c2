//! What a variable can hold in each storage class, and how resources are bound.

use spirelet_grammar::{
    BuiltIn, Capability, Decoration as D, Opcode as Op, StorageClass as Class, Version,
};
use spirelet_words::Id;

use super::{built_in_table, built_ins};
use crate::buffers::{ends_its_block, is_explicit};
use crate::context::ModuleFacts;
use crate::context::traits::*;
use crate::entry_point::{GlobalUse, StageEntry};
use crate::report::{Cite, Report, Verdict, each, ensure, fail};
use crate::site::{RESULT, Site, Slot};

pub(super) const DESCRIPTORS: &[Class] =
    &[Class::Uniform, Class::StorageBuffer, Class::UniformConstant, Class::TileAttachmentQCOM];

/// Checks a pointer type, which is untyped if it has no `pointee`.
pub(crate) fn pointer_type(site: &Site<'_>, class: Class, pointee: Option<Id>) -> Verdict {
    let is_foreign = matches!(
        class,
        Class::CrossWorkgroup
            | Class::Generic
            | Class::AtomicCounter
            | Class::CodeSectionINTEL
            | Class::DeviceOnlyALTERA
            | Class::HostOnlyALTERA
    );
    ensure!(!is_foreign || pointee.is_none(), "None-04643" => "Vulkan has no {class} storage");
    match pointee {
        None if matches!(class, Class::UniformConstant | Class::Image)
            && site.declares(Capability::DescriptorHeapEXT) =>
        {
            Ok(())
        }
        None if !is_explicit(site, class) => {
            fail!("OpTypeUntypedPointerKHR-11417" => "in Vulkan, an untyped pointer needs storage with an explicit layout, not {class}")
        }
        _ => Ok(()),
    }
}

/// Checks a variable that holds `ty`, and that may have an initializer in the given slot.
pub(crate) fn variable(site: &Site<'_>, class: Class, ty: Id, initializer: Slot) -> Verdict {
    let id = site.at(RESULT);
    let built_in = site.decoration(id, D::BuiltIn).map(BuiltIn);
    let heap =
        built_in.filter(|&it| matches!(it, BuiltIn::ResourceHeapEXT | BuiltIn::SamplerHeapEXT));
    if ty == 0 {
        ensure!(class == Class::UniformConstant, "OpUntypedVariableKHR-11167" => "in Vulkan, a variable in {class} storage needs a data type");
        ensure!(heap.is_some(), "OpUntypedVariableKHR-11347" => "in Vulkan, only a descriptor heap can do without a data type");
    }
    if let Some(heap) = heap {
        let number = if heap == BuiltIn::SamplerHeapEXT { 11239 } else { 11241 };
        ensure!(class == Class::UniformConstant, built_in_table::vuid(heap, number) => "{heap} belongs in UniformConstant storage, not {class}");
    }
    if ty == 0 {
        return Ok(());
    }
    // One level of array makes an array of descriptors.
    let resource = site.element_of(ty).filter(|_| DESCRIPTORS.contains(&class)).unwrap_or(ty);
    each([
        resource_type(site, class, resource)
            .and_then(|()| runtime_arrays(site, class, ty, resource))
            .and_then(|()| is_marked_as_block(site, class, resource))
            .and_then(|()| without_layout(site, site.type_at(RESULT), ty)),
        may_be_initialized(site, class, initializer),
        contents(site, class, ty),
        if DESCRIPTORS.contains(&class) && (heap.is_none() || site.opcode == Op::Variable) {
            is_bound(site, class).cite("UniformConstant-06677")
        } else {
            Ok(())
        },
        if class == Class::Function { Ok(()) } else { built_ins::storage(site.cx, id, class) },
    ])
}

fn may_be_initialized(site: &Site<'_>, class: Class, initializer: Slot) -> Verdict {
    match class {
        _ if !site.has(initializer) => Ok(()),
        Class::Function | Class::Private | Class::Output => Ok(()),
        Class::Workgroup => {
            site.expect_defined_by(initializer, &[Op::ConstantNull]).cite("OpVariable-04734")
        }
        _ => {
            fail!("OpVariable-04651" => "a variable in {class} storage cannot have an initializer")
        }
    }
}

/// Checks that a variable has its place in a descriptor set.
pub(crate) fn is_bound(site: &Site<'_>, class: Class) -> Verdict {
    for needed in [D::DescriptorSet, D::Binding] {
        ensure!(
            site.has_decoration(site.at(RESULT), needed),
            "a variable in {class} storage needs a {needed}"
        );
    }
    Ok(())
}

fn resource_type(site: &Site<'_>, class: Class, resource: Id) -> Verdict {
    let is_struct = site.opcode_of(resource) == Op::TypeStruct;
    let (holds, wanted, vuid) = match class {
        Class::UniformConstant => (
            DESCRIPTOR_TYPES.contains(&site.opcode_of(resource))
                && site.opcode_of(resource) != Op::TypeBufferEXT,
            "images, samplers and acceleration structures",
            "UniformConstant-04655",
        ),
        Class::Uniform | Class::StorageBuffer => {
            (is_struct, "a struct, or an array of them", "Uniform-06807")
        }
        Class::PushConstant => (is_struct, "a struct", "PushConstant-06808"),
        _ => return Ok(()),
    };
    ensure!(holds, vuid => "in Vulkan, {class} storage holds {wanted}, not {}", site.show_type(resource));
    Ok(())
}

fn is_marked_as_block(site: &Site<'_>, class: Class, resource: Id) -> Verdict {
    let (holds, wanted, vuid) = match class {
        Class::Uniform => (is_block(site, resource), "Block or BufferBlock", "Uniform-06676"),
        Class::StorageBuffer | Class::PushConstant => {
            (site.has_decoration(resource, D::Block), "Block", "PushConstant-06675")
        }
        _ => return Ok(()),
    };
    let vuid = if site.traits.any(resource, HAS_RUNTIME_ARRAY) { RUNTIME_ARRAY } else { vuid };
    ensure!(holds, vuid => "in Vulkan, {class} storage holds a {wanted} struct, not {}", site.show_type(resource));
    Ok(())
}

const RUNTIME_ARRAY: &str = "OpTypeRuntimeArray-04680";

fn runtime_arrays(site: &Site<'_>, class: Class, ty: Id, resource: Id) -> Verdict {
    ensure!(
        site.opcode_of(ty) != Op::TypeRuntimeArray || site.declares(Capability::RuntimeDescriptorArray),
        RUNTIME_ARRAY => "in Vulkan, a variable can be a runtime array only with the RuntimeDescriptorArray capability"
    );
    if !site.traits.any(resource, HAS_RUNTIME_ARRAY) {
        return Ok(());
    }
    ensure!(
        matches!(class, Class::StorageBuffer | Class::Uniform),
        RUNTIME_ARRAY => "in Vulkan, only a buffer can hold a runtime array"
    );
    ends_its_block(site, resource)
}

/// Checks the parts of what a variable holds, at any depth.
fn contents(site: &Site<'_>, class: Class, ty: Id) -> Verdict {
    let refuse = |traits, vuid, what| {
        ensure!(!site.traits.any(ty, traits), vuid => "in Vulkan, {class} storage cannot hold {what}");
        Ok(())
    };
    if matches!(class, Class::Input | Class::Output) {
        refuse(HAS_PHYSICAL_POINTER, "Input-09557", "a pointer; convert it to an integer")?;
        refuse(HAS_BFLOAT16, "OpTypeFloat-10370", "bfloat16")?;
        refuse(HAS_TINY_FLOAT, "OpTypeFloat-10823", "8-bit floats")?;
    } else {
        let is_invariant =
            site.all_member_decorations(ty).iter().any(|it| it.decoration == D::Invariant);
        ensure!(!is_invariant, "Invariant-04677" => "an Invariant member needs Input or Output storage, not {class}");
    }
    let is_laid_out = match class {
        Class::Function | Class::Private => false,
        Class::Workgroup => is_block(site, ty),
        Class::Uniform
        | Class::StorageBuffer
        | Class::PushConstant
        | Class::ShaderRecordBufferKHR => true,
        _ => return refuse(HAS_LONG_VECTOR, "Type-12297", "a vector of more than 4 components"),
    };
    if is_laid_out {
        refuse(
            HAS_SPECIALIZED_VECTOR,
            "Function-12294",
            "a vector whose length can be specialized",
        )?;
    }
    Ok(())
}

/// Checks that `ty`, as a pointer of type `pointer` sees it, has no layout where storage has none.
pub(crate) fn without_layout(site: &Site<'_>, pointer: Id, ty: Id) -> Verdict {
    let Some(class) = site.storage_class(pointer) else { return Ok(()) };
    let refuses_layout = match class {
        Class::Function | Class::Private => site.version > Version::V1_4,
        Class::Workgroup => !is_explicit(site, class),
        Class::UniformConstant => !site.declares(Capability::DescriptorHeapEXT),
        _ => false,
    };
    let has_layout = || {
        site.traits.any(ty, HAS_LAYOUT | HAS_BLOCK) || site.has_decoration(pointer, D::ArrayStride)
    };
    ensure!(
        !refuses_layout || !has_layout(),
        "None-10684" => "in Vulkan, {class} storage holds types without offsets, strides or Block, not {}", site.show_type(ty)
    );
    // A pointer that such storage holds is looked through, once.
    match site.pointee(ty).filter(|&it| refuses_layout && site.pointee(it).is_none()) {
        Some(pointee) => without_layout(site, ty, pointee),
        None => Ok(()),
    }
}

pub(super) fn in_use(
    cx: &ModuleFacts<'_>,
    entry: &StageEntry<'_>,
    listed: &[Id],
    uses: &[GlobalUse<'_>],
    report: &mut Report,
) {
    let has_banks = cx.declares(Capability::PushConstantBanksNV);
    let second = |class| listed.iter().filter(|&&it| cx.class_of(it) == class).nth(1);
    for (class, vuid) in [
        (Class::PushConstant, "OpVariable-06673"),
        (Class::IncomingRayPayloadKHR, "IncomingRayPayloadKHR-04700"),
        (Class::HitAttributeKHR, "HitAttributeKHR-04702"),
        (Class::IncomingCallableDataKHR, "IncomingCallableDataKHR-04706"),
    ] {
        report.run(entry.inst, || {
            let is_single = second(class).is_none() || class == Class::PushConstant && has_banks;
            ensure!(is_single, vuid => "{entry} can list only one variable in {class} storage");
            Ok(())
        });
    }
    let pushed = uses.iter().filter(|it| !has_banks && cx.class_of(it.0) == Class::PushConstant);
    for &(_, inst) in pushed.skip(1) {
        report.run(inst, || fail!("OpEntryPoint-06674" => "{entry} can use only one variable in PushConstant storage"));
    }
}
