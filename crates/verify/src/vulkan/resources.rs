//! What a variable can hold in each storage class, and how resources are bound.

use spirelet_grammar::{Capability, Decoration as D, Opcode as Op, StorageClass as Class, Version};
use spirelet_words::{Id, Type};

use crate::buffers::is_explicit;
use crate::context::Context;
use crate::context::traits::{
    DESCRIPTOR_TYPES, HAS_BLOCK, HAS_LAYOUT, HAS_RUNTIME_ARRAY, is_block,
};
use crate::entry_point::{EntryPoint, GlobalUse};
use crate::report::{Report, Verdict, ensure, fail};
use crate::site::{RESULT, Site, Slot};

pub(super) const DESCRIPTORS: &[Class] =
    &[Class::Uniform, Class::StorageBuffer, Class::UniformConstant, Class::TileAttachmentQCOM];

/// Checks a variable that holds `ty`, and that may have an initializer in the given slot.
pub(crate) fn variable(site: &Site<'_>, class: Class, ty: Id, initializer: Slot) -> Verdict {
    // One level of array makes an array of descriptors.
    let resource = match site.ty(ty) {
        Type::Array { element, .. } | Type::RuntimeArray { element }
            if DESCRIPTORS.contains(&class) =>
        {
            element
        }
        _ => ty,
    };
    let expect = |holds: bool, wanted: &str| {
        ensure!(holds, "in Vulkan, {class} storage holds {wanted}, not {}", site.show_type(ty));
        Ok(())
    };
    let is_plain_block = || site.has_decoration(resource, D::Block);
    match class {
        Class::CrossWorkgroup | Class::AtomicCounter => fail!("Vulkan has no {class} storage"),
        Class::UniformConstant if site.is_built_in(site.at(RESULT)) => {}
        Class::UniformConstant => expect(
            DESCRIPTOR_TYPES.contains(&site.opcode_of(resource)),
            "images, samplers and acceleration structures",
        )?,
        Class::Uniform => {
            expect(is_block(site, resource), "a Block or BufferBlock struct, or an array of them")?
        }
        Class::StorageBuffer => expect(is_plain_block(), "a Block struct, or an array of them")?,
        Class::PushConstant => expect(is_plain_block(), "a Block struct")?,
        _ => {}
    }
    if site.traits.any(resource, HAS_RUNTIME_ARRAY) {
        let is_buffer =
            class == Class::StorageBuffer || site.has_decoration(resource, D::BufferBlock);
        ensure!(is_buffer, "in Vulkan, only a storage buffer can hold a runtime array");
    }
    let refuses_layout = match class {
        Class::Function | Class::Private => site.version > Version::V1_4,
        Class::Workgroup => !is_explicit(site, class),
        _ => false,
    };
    if refuses_layout {
        expect(
            !site.traits.any(ty, HAS_LAYOUT | HAS_BLOCK),
            "types without offsets, strides or Block",
        )?;
    }
    if DESCRIPTORS.contains(&class) && !site.is_built_in(site.at(RESULT)) {
        for needed in [D::DescriptorSet, D::Binding] {
            ensure!(
                site.has_decoration(site.at(RESULT), needed),
                "in Vulkan, a variable in {class} storage needs a {needed}"
            );
        }
    }
    match class {
        _ if !site.has(initializer) => Ok(()),
        Class::Function | Class::Private | Class::Output => Ok(()),
        Class::Workgroup => site.expect_defined_by(initializer, &[Op::ConstantNull]),
        _ => fail!("in Vulkan, a variable in {class} storage cannot have an initializer"),
    }
}

pub(super) fn in_use(
    cx: &Context<'_>,
    entry: &EntryPoint<'_>,
    uses: &[GlobalUse<'_>],
    report: &mut Report,
) {
    let mut single = Vec::new();
    for &(variable, inst) in uses {
        let class = cx.class_of(variable);
        if single.contains(&class) {
            report.add(
                inst.offset(),
                format!("{entry} can use only one variable in {class} storage"),
            );
        } else if is_single(cx, class) {
            single.push(class);
        }
    }
}

/// Whether an entry point can have only one variable in a storage class.
fn is_single(cx: &Context<'_>, class: Class) -> bool {
    match class {
        Class::PushConstant => !cx.capabilities.contains(Capability::PushConstantBanksNV),
        Class::IncomingRayPayloadKHR | Class::HitAttributeKHR | Class::IncomingCallableDataKHR => {
            true
        }
        _ => false,
    }
}
