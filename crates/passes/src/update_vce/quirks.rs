//! How MLIR writes a `requires` clause, where SPIR-V would take any order and fewer words.

use hashbrown::HashSet;
use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::requirements::{self, Requirement};
use spirelet_environment::Vce;
use spirelet_grammar::{Capability, Version};
use spirelet_ir::{Ir, Op};

/// Versions that MLIR writes for these capabilities, where the target is new enough.
const CUSTOMARY: &[(Capability, Version)] = &[
    (Capability::MeshShadingEXT, Version::V1_4),
    (Capability::VulkanMemoryModel, Version::V1_5),
    (Capability::CooperativeMatrixKHR, Version::V1_6),
];

/// What MLIR does not ask of a library, of a reduction, and of a parameter that points into a
/// buffer. Its targets lack these, so each is declared only where the target has it.
pub const OVERLOOKED: &[Capability] = &[
    Capability::Linkage,
    Capability::GroupNonUniformArithmetic,
    Capability::VariablePointersStorageBuffer,
];

/// The requirements of each op and of its types, in MLIR's order.
pub fn mentions(ir: &Ir, module: Op) -> Vec<(Op, Requirement)> {
    let (mut types, mut seen, mut found) = (HashSet::new(), HashSet::new(), Vec::new());
    for op in innermost_first(ir, module) {
        let new_types = requirements::types_of(ir, op).filter(|&ty| types.insert(ty));
        let of_types = new_types.flat_map(|ty| requirements::of_type(ir, ty, None));
        let all = requirements::of_instruction(ir, op).into_iter().chain(of_types);
        found.extend(all.filter(|&it| seen.insert(it)).map(|it| (op, it)));
    }
    found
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

/// The clause for what was `chosen`, in MLIR's order and with all that MLIR spells out.
pub fn written_like_mlir(
    ir: &mut Ir,
    chosen: Vce,
    allowed: &Vce,
    mentions: &[(Op, Requirement)],
) -> VceTriple {
    let (mut capabilities, mut extensions) = (Vec::new(), Vec::new());
    for &(_, requirement) in mentions {
        match requirement {
            Requirement::Capability(any) => {
                let answers = any.iter().copied().filter(|&it| chosen.capabilities.contains(it));
                capabilities.extend(answers.min_by_key(|it| it.name()));
            }
            // An extension is listed even where the version has absorbed it.
            Requirement::Since(min, any) => {
                let is_moot = min.is_some_and(|min| min <= chosen.version)
                    && !chosen.extensions.contains_any(any);
                let among = if is_moot { &allowed.extensions } else { &chosen.extensions };
                extensions.extend(any.iter().copied().filter(|&it| among.contains(it)).min());
            }
            Requirement::Until(_) => {}
        }
    }
    let implied = Vec::from_iter(chosen.capabilities.iter().flat_map(Capability::implies));
    capabilities.extend(chosen.capabilities.iter().filter(|it| !implied.contains(&it)));
    capabilities.clone().into_iter().for_each(|it| add_implied(&mut capabilities, it));
    let extensions = distinct(extensions.into_iter().chain(chosen.extensions.iter()));
    let customary =
        CUSTOMARY.iter().filter(|it| chosen.capabilities.contains(it.0) && it.1 <= allowed.version);
    VceTriple {
        version: customary.map(|it| it.1).fold(chosen.version, Version::max),
        capabilities: distinct(capabilities.into_iter()),
        extensions: extensions.into_iter().map(|it| ir.ident(it.name())).collect(),
    }
}

fn add_implied(list: &mut Vec<Capability>, capability: Capability) {
    list.extend(capability.implies());
    capability.implies().iter().for_each(|&implied| add_implied(list, implied));
}

fn distinct<T: Copy + Eq + std::hash::Hash>(all: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    all.filter(|&it| seen.insert(it)).collect()
}
