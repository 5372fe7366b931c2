//! Variables: where they are declared, what they hold and how they start.

use spirelet_grammar::{Capability, Decoration, Opcode as Op, StorageClass as Class};
use spirelet_words::{Id, Type};

use super::{RuleRow, checked};
use crate::context::traits::{
    HAS_BOOL, HAS_COOPERATIVE_MATRIX, HAS_ID_VECTOR, HAS_LOGICAL_POINTER, HAS_STUCK_POINTER,
};
use crate::report::{Verdict, ensure};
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
    Class::PushConstant,
    Class::TaskPayloadWorkgroupEXT,
    Class::RayPayloadKHR,
    Class::IncomingRayPayloadKHR,
    Class::HitAttributeKHR,
    Class::CallableDataKHR,
    Class::IncomingCallableDataKHR,
    Class::HitObjectAttributeNV,
    Class::HitObjectAttributeEXT,
];

fn variable(site: &Site<'_>) -> Verdict {
    let (class, (pointer_class, pointee)) = (Class(site.at(1)), site.pointer_at(RESULT)?);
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
            return if site.is_vulkan() { vulkan::variable(site, class, 0, 3) } else { Ok(()) };
        }
    };
    ensure!(
        !(is_untyped && class == Class::Workgroup && site.is_shader())
            || site.has_decoration(ty, Decoration::Block),
        "in a shader, an untyped variable in Workgroup storage must hold a Block"
    );
    let initializer = 2 + usize::from(is_untyped);
    if site.has(initializer) {
        initial_value(site, initializer, class, ty)?;
    }
    contents(site, class, ty)?;
    if site.function == 0 {
        linkage(site, site.has(initializer))?;
    }
    if site.is_vulkan() {
        vulkan::variable(site, class, ty, initializer)?;
    }
    buffers::is_laid_out(site, class, ty)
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
    ensure!(
        !UNINITIALIZED.contains(&class),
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
    ensure!(
        is_local || !site.traits.any(ty, HAS_ID_VECTOR) || site.declares(Capability::LongVectorEXT),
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
