//! `--spirv-update-vce`: writes the `requires` clause that a module's contents call for.
//!
//! What the module needs is found as `export` finds it, in the words of a draft, and the same code
//! chooses how to meet it. This file adds only MLIR's way of writing the answer: extensions before
//! versions, implied capabilities spelled out, and all in the order that the ops mention them.

use hashbrown::HashSet;
use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::requirements::{self, Requirement};
use spirelet_dialect::target_env::Allowance;
use spirelet_environment::{Target, Vce};
use spirelet_grammar::{Capability, Version};
use spirelet_ir::{Error, Ir, Op, Result};
use spirelet_needs::{Need, Prefer};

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

/// What MLIR does not ask of a library, of a reduction, and of a parameter that points into a
/// buffer. Its targets lack these, so each is declared only where the target has it.
const OVERLOOKED: &[Capability] = &[
    Capability::Linkage,
    Capability::GroupNonUniformArithmetic,
    Capability::VariablePointersStorageBuffer,
];

fn update_vce(ir: &mut Ir, module: Op) -> Result<()> {
    let env = Allowance::lookup(ir, module).ok_or_else(|| {
        let error = ir.error(module, "has no `spirv.target_env` attribute to choose from");
        error.with_help("add one here or to a module around it, or let `export` deduce the clause")
    })?;
    let target = Target::from_vce(env.vce);
    let mentions = mentions(ir, module);
    let (ops, needs): (Vec<Op>, Vec<Need>) = needs(ir, module, &mentions, target.allowed())
        .into_iter()
        .enumerate()
        .map(|(index, (op, requirement, cause))| (op, Need::new(requirement, index, cause)))
        .unzip();
    let chosen =
        spirelet_needs::choose(&needs, Some(&target), Prefer::Extensions).or_else(|refusals| {
            let errors = refusals
                .into_iter()
                .map(|(index, why)| ir.error(ops[index], format_args!("does not fit: {why}")));
            Error::all(errors).map(|()| env.vce)
        })?;
    let triple = written_like_mlir(ir, chosen, target.allowed(), &mentions).to_attr(ir);
    ir.set_attr(module, "vce_triple", triple);
    Ok(())
}

/// The requirements of each op and of its types, in MLIR's order.
fn mentions(ir: &Ir, module: Op) -> Vec<(Op, Requirement)> {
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

/// Each need with its op and its cause. A half-lowered module has no binary, so there the
/// `mentions` are all that is known.
fn needs(
    ir: &Ir,
    module: Op,
    mentions: &[(Op, Requirement)],
    allowed: &Vce,
) -> Vec<(Op, Requirement, String)> {
    let mentioned = |&(op, requirement): &(Op, Requirement)| (op, requirement, "it".to_owned());
    let in_binary = spirelet_binary::export_draft(ir, module).ok().and_then(|(words, origins)| {
        let needs = spirelet_needs::required(&spirelet_words::Module::parse(&words).ok()?);
        Some(Vec::from_iter(
            needs.into_iter().map(|it| (origins.op_at(it.offset), it.requirement, it.cause)),
        ))
    });
    let Some(mut needs) = in_binary else { return mentions.iter().map(mentioned).collect() };
    needs.retain(|&(_, it, _)| {
        let is_overlooked = matches!(it, Requirement::Capability(any) if any.first().is_some_and(|it| OVERLOOKED.contains(it)));
        !is_overlooked || allowed.allows(it) || mentions.iter().any(|mention| mention.1 == it)
    });
    // An image that does not say how it is used gets the storage capability, where there is one.
    for &(op, requirement) in mentions {
        if let Requirement::Capability(any @ [storage, sampled]) = requirement
            && storage.implies() == [*sampled]
            && allowed.capabilities.contains(*storage)
        {
            needs.push(mentioned(&(op, Requirement::Capability(&any[..1]))));
        }
    }
    needs
}

fn written_like_mlir(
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
