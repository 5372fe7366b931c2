//! Variables: where they are declared, what they hold and how they start.

use spirelet_grammar::{Capability, Dim, Opcode as Op, StorageClass as Class};
use spirelet_words::{Id, Type};

use super::{RuleRow, checked};
use crate::context::traits::{
    HAS_BOOL, HAS_COOPERATIVE_MATRIX, HAS_ID_VECTOR, HAS_LOGICAL_POINTER, HAS_STUCK_POINTER,
};
use crate::report::{Verdict, each, ensure};
use crate::site::{RESULT, Site, Slot};
use crate::{buffers, vulkan};

pub(super) const ROWS: &[RuleRow] =
    &[checked(&[Op::Variable], variable), checked(&[Op::UntypedVariableKHR], variable).naming(2)];

/// The storage classes that the outside cannot see, and so can hold a boolean.
const UNSEEN: &[Class] = &[
    Class::Function,
    Class::Private,
    Class::Workgroup,
    Class::CrossWorkgroup,
    Class::UniformConstant,
    Class::RayPayloadKHR,
    Class::IncomingRayPayloadKHR,
    Class::HitAttributeKHR,
    Class::CallableDataKHR,
    Class::IncomingCallableDataKHR,
    Class::TaskPayloadWorkgroupEXT,
    Class::HitObjectAttributeNV,
    Class::HitObjectAttributeEXT,
    Class::NodePayloadAMDX,
];

/// The storage classes whose contents come from elsewhere.
const UNINITIALIZED: &[Class] = &[
    Class::Input,
    Class::TaskPayloadWorkgroupEXT,
    Class::HitObjectAttributeNV,
    Class::HitObjectAttributeEXT,
];

/// More of those, which Khronos's validator knows of only in Vulkan.
const STRICTLY_UNINITIALIZED: &[Class] = &[
    Class::PushConstant,
    Class::RayPayloadKHR,
    Class::IncomingRayPayloadKHR,
    Class::HitAttributeKHR,
    Class::CallableDataKHR,
    Class::IncomingCallableDataKHR,
];

fn variable(site: &Site<'_>) -> Verdict {
    let (class, (pointer_class, pointee)) = (Class(site.at(1)), site.pointer_at(RESULT)?);
    // Where the class itself is wrong, only Vulkan's rules for that class have more to say.
    let placed = place(site, class, pointer_class);
    if placed.is_err() && !site.is_vulkan() {
        placed
    } else {
        each([placed, declaration(site, class, pointee)])
    }
}

fn place(site: &Site<'_>, class: Class, pointer_class: Class) -> Verdict {
    site.require(
        RESULT,
        class == pointer_class,
        format_args!("a pointer in {class}, the variable's storage class"),
    )?;
    ensure!(
        site.function == 0 || class == Class::Function,
        "a variable in a function must be in Function storage, not {class}"
    );
    ensure!(
        site.function != 0 || class != Class::Function,
        "a global variable cannot be in Function storage; use Private"
    );
    ensure!(
        !matches!(class, Class::Generic | Class::PhysicalStorageBuffer),
        "a variable cannot be in {class} storage"
    );
    Ok(())
}

fn declaration(site: &Site<'_>, class: Class, pointee: Option<Id>) -> Verdict {
    let is_untyped = site.opcode == Op::UntypedVariableKHR;
    site.require(
        RESULT,
        pointee.is_none() == is_untyped,
        if is_untyped { "an untyped pointer" } else { "a typed pointer" },
    )?;
    let ty = match pointee {
        Some(ty) => ty,
        None if site.has(2) => site.data_type_at(2)?,
        None => {
            ensure!(
                !matches!(class, Class::Function | Class::Private | Class::Workgroup),
                "a variable in {class} storage needs a data type"
            );
            0
        }
    };
    let initializer = 2 + usize::from(is_untyped);
    each([
        if site.has(initializer) { initial_value(site, initializer, class, ty) } else { Ok(()) },
        contents(site, class, ty),
        if class == Class::TileAttachmentQCOM { tile_attachment(site, ty) } else { Ok(()) },
        if site.function == 0 { linkage(site, site.has(initializer)) } else { Ok(()) },
        if site.is_vulkan() { vulkan::variable(site, class, ty, initializer) } else { Ok(()) },
        buffers::is_laid_out(site, class, ty),
    ])
}

fn tile_attachment(site: &Site<'_>, ty: Id) -> Verdict {
    if let Type::Image(image) = site.ty(site.without_arrays(ty)) {
        ensure!(image.dim == Dim::Dim2D, "OpTypeImage-10693" => "a tile attachment must be a 2D image");
        ensure!(image.sampled != 0, "OpTypeImage-10694" => "a tile attachment must say whether it is used with a sampler");
    }
    // Vulkan asks this of every descriptor.
    if site.is_vulkan() { Ok(()) } else { vulkan::is_bound(site, Class::TileAttachmentQCOM) }
}

fn initial_value(site: &Site<'_>, slot: Slot, class: Class, ty: Id) -> Verdict {
    let value = site.at(slot);
    let is_global =
        site.is_variable(value) && site.storage_class(site.type_of(value)) != Some(Class::Function);
    ensure!(
        site.is_constant(value) || is_global,
        "expected {} to be a constant or a global variable",
        site.show_slot(slot)
    );
    let is_refused =
        UNINITIALIZED.contains(&class) || site.is_strict && STRICTLY_UNINITIALIZED.contains(&class);
    ensure!(
        !is_refused,
        "OpVariable-04651" => "a variable in {class} storage cannot have an initializer"
    );
    site.expect_type(slot, ty, "what the variable holds")
}

fn contents(site: &Site<'_>, class: Class, ty: Id) -> Verdict {
    if site.traits.any(ty, HAS_BOOL) && !UNSEEN.contains(&class) {
        let is_built_in =
            matches!(class, Class::Input | Class::Output) && site.is_built_in(site.at(RESULT));
        let vuid = if matches!(class, Class::Input | Class::Output) {
            "Input-07290"
        } else {
            "None-10684"
        };
        ensure!(is_built_in, vuid => "a variable in {class} storage cannot hold a boolean, which has no size; use an integer");
    }
    let is_local = matches!(class, Class::Function | Class::Private);
    ensure!(
        is_local || !site.traits.any(ty, HAS_COOPERATIVE_MATRIX),
        "only Function and Private storage can hold a cooperative matrix"
    );
    let is_judged =
        (site.is_vulkan() || site.is_strict) && !site.declares(Capability::LongVectorEXT);
    ensure!(
        is_local || !is_judged || !site.traits.any(ty, HAS_ID_VECTOR),
        "only Function and Private storage can hold a cooperative vector"
    );
    if site.restricts_pointers() && site.traits.any(ty, HAS_LOGICAL_POINTER) {
        if let Type::Pointer { class: held, .. } = site.ty(site.without_arrays(ty)) {
            super::pointer::may_vary(site, held, "a variable cannot hold")?;
        }
        ensure!(
            !site.traits.any(ty, HAS_STUCK_POINTER),
            "a variable can hold logical pointers only to StorageBuffer and Workgroup storage"
        );
        let has_capability = site.declares(Capability::VariablePointersStorageBuffer);
        ensure!(
            has_capability,
            "a variable cannot hold a logical pointer without a variable pointers capability"
        );
        ensure!(is_local, "only Function and Private storage can hold a logical pointer");
    }
    Ok(())
}

fn linkage(site: &Site<'_>, is_initialized: bool) -> Verdict {
    ensure!(
        !is_initialized || !site.is_imported(site.at(RESULT)),
        "an imported variable cannot have an initializer"
    );
    Ok(())
}
