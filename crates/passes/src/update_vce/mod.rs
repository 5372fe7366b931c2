//! `--spirv-update-vce`: writes the `requires` clause that a module's contents call for.
//!
//! What the module needs is found as `export` finds it, in the words of a draft, and the same code
//! chooses how to meet it. [`quirks`] adds MLIR's way of writing the answer: extensions before
//! versions, implied capabilities spelled out, and all in the order that the ops mention them.

mod quirks;

use spirelet_dialect::requirements::Requirement;
use spirelet_dialect::target_env::Allowance;
use spirelet_environment::{Target, Vce};
use spirelet_ir::{Error, Ir, Op, Result};
use spirelet_needs::{Need, Prefer};

use self::quirks::{OVERLOOKED, mentions, written_like_mlir};
use crate::Pass;

pub(crate) const PASS: Pass = Pass {
    anchor: Some("spirv.module"),
    ..Pass::simple(
        "spirv-update-vce",
        "Deduce the version, capabilities and extensions that a module needs",
        |ir, module, _| update_vce(ir, module),
    )
};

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
        let is_overlooked =
            matches!(it, Requirement::Capability([first, ..]) if OVERLOOKED.contains(first));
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
