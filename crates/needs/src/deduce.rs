//! Chooses a version, capabilities and extensions that meet a module's needs on a target.

use spirelet_environment::{Requirement, Target, Vce};
use spirelet_grammar::{Capability, CapabilitySet, Extension, MemoryModel, Opcode, Version};
use spirelet_words::{Error, Module};

use crate::scan::declarations::extension_floor;
use crate::scan::{Need, Strength, scan};

/// The least that `module` has to declare, whatever it declares now. The capabilities leave out
/// those that are only implied.
///
/// Where a version and an extension would both do, a target's version is used if it is new enough.
/// With no target the extension is, so that the module runs on the oldest drivers.
pub fn deduce(module: &Module<'_>, target: Option<&Target>) -> Result<Vce, Vec<Error>> {
    let nothing = Vce::new(Version::V1_0, [], []);
    let anything = Vce::new(Version::LATEST, Capability::all(), Extension::all());
    let mut needs = scan(module, &nothing);
    needs.retain(|need| need.strength > Strength::Possible);
    // A need with one answer goes first: that answer may also settle a need with several.
    needs.sort_by_key(|need| match need.requirement {
        Requirement::Until(_) => 0,
        Requirement::Capability(any) => any.len(),
        Requirement::Since(_, any) => usize::MAX - usize::from(any.is_empty()),
    });
    let mut choice = Choice {
        allowed: *target.map_or(&anything, Target::allowed),
        chosen: nothing,
        prefers_core: target.is_some(),
    };
    let mut errors = Vec::from_iter(memory_model_fault(module, &needs));
    for need in &needs {
        if let Err(unmet) = choice.meet(need.requirement) {
            errors.push(refusal(module, need, unmet, target, choice.allowed.version));
        }
    }
    errors.sort_by_key(|error| error.offset);
    errors.dedup_by_key(|error| error.offset);
    if errors.is_empty() { Ok(choice.finish(&needs)) } else { Err(errors) }
}

/// The capability for Vulkan's memory model may be declared only together with that model.
fn memory_model_fault(module: &Module<'_>, needs: &[Need]) -> Option<Error> {
    let model = module.globals().find(|inst| inst.opcode() == Opcode::MemoryModel)?;
    let model = Some(MemoryModel(model.word(2))).filter(|&it| it != MemoryModel::Vulkan)?;
    let wanted = Requirement::Capability(&[Capability::VulkanMemoryModel]);
    let need = needs.iter().find(|need| need.requirement == wanted)?;
    Some(module.error_at(
        need.offset,
        format!("{} needs the memory model Vulkan, but the module has {model}", need.cause),
    ))
}

fn refusal(
    module: &Module<'_>,
    need: &Need,
    unmet: Requirement,
    target: Option<&Target>,
    newest: Version,
) -> Error {
    let reason = match target {
        Some(target) if target.allowed().version == newest || !target.allowed().allows(unmet) => {
            format!("which the target {target} does not have")
        }
        _ => format!("but another part of the module was removed after SPIR-V {newest}"),
    };
    module.error_at(need.offset, format!("{} needs {unmet}, {reason}", need.cause))
}

struct Choice {
    allowed: Vce,
    chosen: Vce,
    prefers_core: bool,
}

impl Choice {
    /// Fails with the requirement that cannot be met, which may be that of a capability.
    fn meet(&mut self, requirement: Requirement) -> Result<(), Requirement> {
        match requirement {
            Requirement::Until(max) => self.allowed.version = self.allowed.version.min(max),
            _ if self.chosen.meets(requirement) => {}
            Requirement::Capability(any) => {
                let capability = self.best_capability(any).ok_or(requirement)?;
                let all = CapabilitySet::from_iter([capability]).with_implied();
                all.iter()
                    .filter_map(Requirement::to_declare)
                    .try_for_each(|own| self.meet(own))?;
                self.chosen.capabilities.extend(all.iter());
            }
            Requirement::Since(min, any) => {
                let core = min.filter(|&min| min <= self.allowed.version);
                match (core, self.best_extension(any)) {
                    (Some(min), None) => self.chosen.version = min,
                    (Some(min), _) if self.prefers_core => self.chosen.version = min,
                    (_, Some(extension)) => {
                        if let Some((floor, _)) = extension_floor(extension) {
                            self.meet(Requirement::version(floor))?;
                        }
                        self.chosen.extensions.insert(extension);
                    }
                    (None, None) => return Err(requirement),
                }
            }
        }
        Ok(())
    }

    /// Avoids turning a shader into a kernel or the reverse, then raising the version where an
    /// extension is preferred, and then a vendor's capability.
    fn best_capability(&self, any: &[Capability]) -> Option<Capability> {
        let cost = |&capability: &Capability| {
            let implied = CapabilitySet::from_iter([capability]).with_implied();
            let adds = |other| implied.contains(other) && !self.chosen.capabilities.contains(other);
            let is_foreign = |own, other| self.chosen.capabilities.contains(own) && adds(other);
            let own = Requirement::to_declare(capability);
            (
                own.is_some_and(|own| !self.allowed.allows(own)),
                is_foreign(Capability::Shader, Capability::Kernel)
                    || is_foreign(Capability::Shader, Capability::Addresses)
                    || is_foreign(Capability::Kernel, Capability::Shader),
                !self.prefers_core
                    && matches!(own, Some(own @ Requirement::Since(_, [])) if !self.chosen.meets(own)),
                vendor_rank(capability.name().unwrap_or_default(), str::ends_with),
            )
        };
        any.iter().copied().filter(|&c| self.allowed.capabilities.contains(c)).min_by_key(cost)
    }

    fn best_extension(&self, any: &[Extension]) -> Option<Extension> {
        let allowed = any.iter().copied().filter(|&e| self.allowed.extensions.contains(e));
        allowed.min_by_key(|extension| {
            vendor_rank(&extension.name()["SPV_".len()..], str::starts_with)
        })
    }

    /// Drops the capabilities that are only implied, and the extensions that the version made needless.
    fn finish(self, needs: &[Need]) -> Vce {
        let Vce { version, capabilities: all, extensions } = self.chosen;
        let mut capabilities = all;
        for &implied in all.iter().flat_map(Capability::implies) {
            let is_used = needs.iter().any(|need| matches!(need.requirement, Requirement::Capability(&[only]) if only == implied));
            // `Shader` implies `Matrix`, and no compiler spells that out.
            if !is_used || implied == Capability::Matrix {
                capabilities.remove(implied);
            }
        }
        let requirements = needs.iter().map(|need| need.requirement);
        let requirements: Vec<_> =
            requirements.chain(all.iter().filter_map(Requirement::to_declare)).collect();
        let is_needed = |extension: &Extension| {
            requirements.iter().any(|requirement| {
                matches!(requirement, Requirement::Since(min, any)
                    if any.contains(extension) && min.is_none_or(|min| min > version))
            })
        };
        Vce { version, capabilities, extensions: extensions.iter().filter(is_needed).collect() }
    }
}

/// 0 for a name with no tag, then KHR, EXT and vendors.
fn vendor_rank(name: &str, has_tag: fn(&str, &'static str) -> bool) -> usize {
    let tags = ["KHR", "EXT", "NV", "AMD", "INTEL", "ALTERA", "ARM", "QCOM", "GOOGLE"];
    tags.iter().position(|tag| has_tag(name, tag)).map_or(0, |index| index + 1)
}
