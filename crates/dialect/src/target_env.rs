//! Asks the nearest `spirv.target_env` what it allows.

use spirelet_environment::{Requirement, Vce};
use spirelet_grammar::{Capability, Extension, Version};
use spirelet_ir::{Ir, Op};

use crate::attrs::{self, ResourceLimits, VceTriple};

/// A `#spirv.target_env` in the form that answers questions.
#[derive(Clone, Debug)]
pub struct Allowance {
    /// What it allows, with implied capabilities and the extensions that its version absorbed.
    pub vce: Vce,
    /// The device's limits.
    pub limits: ResourceLimits,
}

impl Allowance {
    /// The environment that allows `vce`, with the default limits.
    pub fn new(vce: Vce) -> Self {
        Self { vce: vce.with_absorbed_extensions(), limits: ResourceLimits::default() }
    }

    /// The environment on `op` or on the nearest op around it.
    pub fn lookup(ir: &Ir, op: Op) -> Option<Self> {
        let attr = attrs::TargetEnv::around(ir, op)?;
        Some(Self { limits: attr.limits, ..Self::new(vce_of(ir, &attr.vce)) })
    }

    /// As [`Self::lookup`], or else SPIR-V 1.0 with just `Shader`.
    pub fn lookup_or_default(ir: &Ir, op: Op) -> Self {
        let default = || Self::new(Vce::new(Version::V1_0, [Capability::Shader], []));
        Self::lookup(ir, op).unwrap_or_else(default)
    }

    /// Whether it lists or implies `capability`.
    pub fn has_capability(&self, capability: Capability) -> bool {
        self.vce.capabilities.contains(capability)
    }

    /// The first of `requirements` that it does not meet.
    pub fn first_unmet(&self, requirements: &[Requirement]) -> Option<Requirement> {
        requirements.iter().copied().find(|&requirement| !self.vce.allows(requirement))
    }
}

/// A `#spirv.vce` as sets, less any extension that the tables do not know.
pub fn vce_of(ir: &Ir, triple: &VceTriple) -> Vce {
    let extensions =
        triple.extensions.iter().filter_map(|&name| Extension::from_name(&ir.text(name)));
    Vce::new(triple.version, triple.capabilities.iter().copied(), extensions)
}
