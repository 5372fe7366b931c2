//! `--spirv-update-vce`: writes the `requires` clause that a module's contents call for.
//!
//! The first sweep makes MLIR's choices, in MLIR's order. The second adds what that answer lacks
//! to be valid: the needs of decorations and built-ins, and of the chosen capabilities themselves.

use hashbrown::HashSet;
use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::requirements::{self, Requirement};
use spirelet_dialect::target_env::TargetEnv;
use spirelet_environment::{Target, Vce};
use spirelet_grammar::{Capability, Extension, Version};
use spirelet_ir::{Ir, Op, Result};

use crate::Pass;

pub(crate) const PASS: Pass = Pass {
    anchor: Some("spirv.module"),
    ..Pass::simple(
        "spirv-update-vce",
        "Deduce the version, capabilities and extensions that a module needs",
        |ir, module, _| update_vce(ir, module),
    )
};

/// Versions that MLIR writes for these capabilities, where the target is new enough.
const CUSTOMARY: &[(Capability, Version)] = &[
    (Capability::MeshShadingEXT, Version::V1_4),
    (Capability::VulkanMemoryModel, Version::V1_5),
    (Capability::CooperativeMatrixKHR, Version::V1_6),
];

fn update_vce(ir: &mut Ir, module: Op) -> Result<()> {
    let env = TargetEnv::lookup(ir, module).ok_or_else(|| {
        let error = ir.error(module, "has no `spirv.target_env` attribute to choose from");
        error.with_help("add one here or to a module around it, or let `export` deduce the clause")
    })?;
    let mut choice = Choice::new(*Target::from_vce(env.vce).allowed());
    let ops = innermost_first(ir, module);
    let mut types = HashSet::new();
    for &op in &ops {
        let new_types = requirements::types_of(ir, op).filter(|&ty| types.insert(ty));
        let of_types = new_types.flat_map(|ty| requirements::of_type(ir, ty, None));
        for requirement in requirements::of_instruction(ir, op).into_iter().chain(of_types) {
            choice.choose(ir, op, requirement)?;
        }
    }
    let mut decorated = HashSet::new();
    for &op in &ops {
        let new = decorated.insert((ir.kind(op), ir.attrs(op))).then_some(op);
        let decorations = new.into_iter().flat_map(|op| requirements::of_decorations(ir, op));
        for requirement in decorations.chain(requirements::in_module(ir, op, module)) {
            choice.meet(ir, op, requirement)?;
        }
    }
    let triple = choice.finish(ir, module)?.to_attr(ir);
    ir.set_attr(module, "vce_triple", triple);
    Ok(())
}

/// The ops in the order of the text, but each after those inside it.
fn innermost_first(ir: &Ir, root: Op) -> Vec<Op> {
    let (mut done, mut open) = (Vec::new(), Vec::new());
    for op in ir.walk(root) {
        while let Some(closed) = open.pop_if(|last| Some(*last) != ir.parent_op(op)) {
            done.push(closed);
        }
        open.push(op);
    }
    done.extend(open.into_iter().rev());
    done
}

struct Choice {
    allowed: Vce,
    chosen: Vce,
    capabilities: Vec<Capability>,
    extensions: Vec<Extension>,
    /// The op that was removed earliest, and the last version that has it.
    removed: Option<(Version, Op)>,
}

impl Choice {
    fn new(allowed: Vce) -> Self {
        let chosen = Vce::new(Version::V1_0, [], []);
        Self { allowed, chosen, capabilities: Vec::new(), extensions: Vec::new(), removed: None }
    }

    fn meet(&mut self, ir: &Ir, op: Op, requirement: Requirement) -> Result<()> {
        if self.chosen.meets(requirement) { Ok(()) } else { self.choose(ir, op, requirement) }
    }

    /// Takes the allowed alternative whose name comes first, and an extension before a version.
    fn choose(&mut self, ir: &Ir, op: Op, requirement: Requirement) -> Result<()> {
        let unmet = || {
            ir.error(
                op,
                format_args!("needs {requirement}, which `spirv.target_env` does not have"),
            )
        };
        match requirement {
            Requirement::Capability(any) => {
                let allowed = any.iter().filter(|&&it| self.allowed.capabilities.contains(it));
                self.add_capability(*allowed.min_by_key(|it| it.name()).ok_or_else(unmet)?);
            }
            Requirement::Since(min, any) => {
                match any.iter().copied().filter(|&it| self.allowed.extensions.contains(it)).min() {
                    Some(extension) if self.chosen.extensions.insert(extension) => {
                        self.extensions.push(extension)
                    }
                    Some(_) => {}
                    None => self
                        .raise(min.filter(|&min| min <= self.allowed.version).ok_or_else(unmet)?),
                }
            }
            Requirement::Until(max) => {
                self.removed = self.removed.into_iter().chain([(max, op)]).min_by_key(|it| it.0)
            }
        }
        Ok(())
    }

    fn raise(&mut self, version: Version) {
        self.chosen.version = self.chosen.version.max(version);
    }

    fn add_capability(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
            self.chosen.capabilities.insert_with_implied(capability);
        }
    }

    fn add_implied(&mut self, capability: Capability) {
        capability.implies().iter().for_each(|&implied| self.add_capability(implied));
        capability.implies().iter().for_each(|&implied| self.add_implied(implied));
    }

    fn finish(mut self, ir: &mut Ir, module: Op) -> Result<VceTriple> {
        for capability in self.capabilities.clone() {
            self.add_implied(capability);
        }
        for own in
            Vec::from_iter(self.capabilities.iter().filter_map(|&it| Requirement::to_declare(it)))
        {
            self.meet(ir, module, own)?;
        }
        for &(capability, version) in CUSTOMARY {
            if self.chosen.capabilities.contains(capability) && version <= self.allowed.version {
                self.raise(version);
            }
        }
        let version = self.chosen.version;
        if let Some((max, op)) = self.removed.filter(|&(max, _)| max < version) {
            return Err(ir.error(
                op,
                format_args!("was removed after SPIR-V {max}, but the module needs {version}"),
            ));
        }
        let extensions =
            self.extensions.iter().map(|extension| ir.ident(extension.name())).collect();
        Ok(VceTriple { version, capabilities: self.capabilities, extensions })
    }
}
