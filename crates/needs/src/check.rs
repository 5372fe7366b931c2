//! Checks what a module uses against what it declares, and that against a target.

use spirelet_environment::{Requirement, Target, Vce, declarations};
use spirelet_words::{Error, Module};

use crate::scan::declarations::own_needs;
use crate::scan::{Need, Strength, scan, unmet};

use crate::item::{Needed, NeedsEntry};
use crate::needs::Needs;

/// What makes `module` invalid: uses that it does not declare, and declarations beyond `target`.
pub fn check_requirements(module: &Module<'_>, target: Option<&Target>) -> Vec<Error> {
    let declared = Vce::declared(module);
    let needs: Vec<Need> = own_needs(module).chain(scan(module, &declared)).collect();
    let is_vulkan = target.is_some_and(Target::is_vulkan);
    let weakest = if is_vulkan { Strength::CheckedInVulkan } else { Strength::Checked };
    let undeclared = unmet(&needs, &declared, weakest).into_iter().map(|need| {
        let Need { requirement, cause, .. } = need;
        let found = match requirement {
            Requirement::Capability(_) | Requirement::Since(None, _) => {
                "which the module does not declare".to_owned()
            }
            _ => format!("but the module is SPIR-V {}", declared.version),
        };
        module.error_at(need.offset, format!("{cause} needs {requirement}, {found}"))
    });
    let beyond = target.into_iter().flat_map(|target| beyond_target(module, target, &declared));
    beyond.chain(undeclared).collect()
}

/// Whether `item` is an extension, or a capability that comes with a declared one.
fn is_from_extension(item: &Needed, declared: &Vce) -> bool {
    match item {
        Needed::Extension(_) | Needed::UnknownExtension(_) => true,
        Needed::Capability(capability) => capability.enumerant().is_some_and(|it| {
            it.availability.extensions.iter().any(|&own| declared.extensions.contains(own))
        }),
        _ => false,
    }
}

fn beyond_target(module: &Module<'_>, target: &Target, declared: &Vce) -> Vec<Error> {
    // The registry lags behind drivers, so that it lacks part of an extension is no proof of a fault.
    let is_fault = |item: &Needed| {
        let is_unlisted =
            target.is_vulkan() && item.vulkan().is_empty() && is_from_extension(item, declared);
        !item.is_allowed_by(target) && !is_unlisted
    };
    let mut items =
        declarations(module).map(Needed::declared_by).chain([Needed::Version(declared.version)]);
    // Only a device has limits, and can lack a feature for good.
    if target.device().is_none() && !items.any(|item| is_fault(&item)) {
        return Vec::new();
    }
    // The full analysis finds the first use of each, which tells more than the declaration does.
    let Needs { entries, limits, .. } = Needs::of(module);
    let faults = entries.into_iter().chain(limits).filter(|it| match it.item {
        // The checks of layout and of declarations say these more exactly.
        Needed::Feature(feature) if feature.to_string().ends_with("Layout") => false,
        Needed::RelaxedLayout | Needed::Undeclared(_) => false,
        Needed::Feature(_) if target.device().is_none() => false,
        _ => is_fault(&it.item),
    });
    let error = |entry: NeedsEntry| {
        let mut message = entry.refusal(target);
        if target.is_vulkan() {
            message +=
                &format!(" [VUID-VkShaderModuleCreateInfo-pCode-{:05}]", vuid_number(&entry.item));
        }
        module.error_at(entry.place(), message)
    };
    faults.map(error).collect()
}

/// The rule of `vkCreateShaderModule` that a module breaks if the device lacks `item`.
fn vuid_number(item: &Needed) -> u32 {
    match (item, item.vulkan().is_empty()) {
        (Needed::Capability(_), true) => 8739,
        (Needed::Capability(_), false) => 8740,
        (Needed::Extension(_) | Needed::UnknownExtension(_), true) => 8741,
        (Needed::Extension(_), false) => 8742,
        _ => 8737,
    }
}
