//! Chooses a version, capabilities and extensions that meet a module's needs on a target.

use spirelet_environment::{Requirement, Target, Vce};
use spirelet_grammar::{Capability, CapabilitySet, Extension, MemoryModel, Opcode, Version};
use spirelet_words::{Error, Module};

use crate::scan::declarations::extension_floor;
use crate::scan::{Need, Strength, scan};

/// Which to take where a version and an extension would both do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefer {
    /// The version, if the target allows it.
    Core,
    /// The extension, so that the module runs on the oldest drivers.
    Extensions,
}

/// The least that `module` has to declare, whatever it declares now. The capabilities leave out
/// those that are only implied. With a target its version is preferred, and with none, extensions.
pub fn deduce(module: &Module<'_>, target: Option<&Target>) -> Result<Vce, Vec<Error>> {
    let needs = required(module);
    if let Some(fault) = memory_model_fault(module, &needs) {
        return Err(vec![fault]);
    }
    let prefer = if target.is_some() { Prefer::Core } else { Prefer::Extensions };
    let located = |(offset, message)| module.error_at(offset, message);
    let chosen = choose(&needs, target, prefer)
        .map_err(|all| Vec::from_iter(all.into_iter().map(located)))?;
    Ok(without_needless(chosen, &needs))
}

/// All that the declarations of `module` must meet, whatever they are now.
pub fn required(module: &Module<'_>) -> Vec<Need> {
    let mut needs = scan(module, &Vce::new(Version::V1_0, [], []));
    needs.retain(|need| need.strength > Strength::Possible);
    needs
}

/// A triple that meets `needs` on `target`, or the offset and the refusal of each that none can.
pub fn choose(
    needs: &[Need],
    target: Option<&Target>,
    prefer: Prefer,
) -> Result<Vce, Vec<(usize, String)>> {
    // A need with one answer goes first: that answer may also settle a need with several.
    let mut needs = Vec::from_iter(needs);
    needs.sort_by_key(|need| match need.requirement {
        Requirement::Until(_) => 0,
        Requirement::Capability(any) => any.len(),
        Requirement::Since(_, any) => usize::MAX - usize::from(any.is_empty()),
    });
    let anything = Vce::new(Version::LATEST, Capability::all(), Extension::all());
    let mut chooser = Chooser {
        allowed: *target.map_or(&anything, Target::allowed),
        chosen: Vce::new(Version::V1_0, [], []),
        prefers_core: prefer == Prefer::Core,
    };
    let mut refusals = Vec::new();
    for need in needs {
        if let Err(unmet) = chooser.meet(need.requirement) {
            refusals.push((need.offset, refusal(need, unmet, target, chooser.allowed.version)));
        }
    }
    refusals.sort_by_key(|it| it.0);
    refusals.dedup_by_key(|it| it.0);
    if refusals.is_empty() { Ok(chooser.chosen) } else { Err(refusals) }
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

fn refusal(need: &Need, unmet: Requirement, target: Option<&Target>, newest: Version) -> String {
    let reason = match target {
        Some(target) if target.allowed().version == newest || !target.allowed().allows(unmet) => {
            format!("which the target {target} does not have")
        }
        _ => format!("but another part of the module was removed after SPIR-V {newest}"),
    };
    format!("{} needs {unmet}, {reason}", need.cause)
}

struct Chooser {
    allowed: Vce,
    chosen: Vce,
    prefers_core: bool,
}

impl Chooser {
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
}

/// Drops the capabilities that are only implied, and the extensions that the version made needless.
fn without_needless(chosen: Vce, needs: &[Need]) -> Vce {
    let Vce { version, capabilities: all, extensions } = chosen;
    let mut capabilities = all;
    for &implied in all.iter().flat_map(Capability::implies) {
        let is_used = needs.iter().any(
            |need| matches!(need.requirement, Requirement::Capability(&[only]) if only == implied),
        );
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

/// 0 for a name with no tag, then KHR, EXT and vendors.
fn vendor_rank(name: &str, has_tag: fn(&str, &'static str) -> bool) -> usize {
    let tags = ["KHR", "EXT", "NV", "AMD", "INTEL", "ALTERA", "ARM", "QCOM", "GOOGLE"];
    tags.iter().position(|tag| has_tag(name, tag)).map_or(0, |index| index + 1)
}
