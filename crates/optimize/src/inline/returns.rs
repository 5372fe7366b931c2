//! Gives a structured function a single return, outside every construct, so that it can be inlined.
//!
//! The body is wrapped in a loop that never repeats. A return stores its value in a variable and
//! breaks out of the nearest loop. If that is not the wrapper it also sets a flag, and each loop
//! that it leaves gets a new merge block, which breaks again if the flag is set.
//!
//! Those new edges can leave a loop before it has computed a value that is used after it. Such a
//! value goes through a variable too. Promoting the variables later builds the phis.

use std::collections::BTreeMap;

use spirelet_effects::Transfer;
use spirelet_flat::{Arg, Args, Body, GlobalId, Label, Local, Tags, Usage};
use spirelet_grammar::Opcode as Op;
use spirelet_graph::{Construct, Constructs};

use crate::control::blocks::{ConstructSpans, add_undefined_incoming, block_of_use};
use crate::facts::Facts;

fn exits(body: &Body, transfer: Transfer) -> impl Iterator<Item = (Label, Local)> {
    let ends = body.labels().filter_map(|block| Some((block, body.last(block)?)));
    ends.filter(move |&(_, last)| body.operator(last).effects().transfer == transfer)
}

/// Whether a function cannot be inlined as it is. In a continue construct, no path may just end.
pub(super) fn needs_merging(body: &Body, is_continuing: bool) -> bool {
    let constructs = body.constructs();
    let is_nested = |block: Label| constructs.at_end(block.0).innermost != Construct::Function;
    exits(body, Transfer::Return).any(|(block, _)| is_nested(block))
        || (is_continuing && exits(body, Transfer::Stop).next().is_some())
}

pub(super) fn merge(mut body: Body, facts: &Facts<'_>, is_continuing: bool) -> Option<Body> {
    let (globals, untagged) = (facts.globals, Tags::default());
    let [wrapper, start, latch, exit] = [(); 4].map(|()| body.add_label(untagged));
    body.move_tail(body.first(Label::ENTRY)?, start);
    body.end_with(Label::ENTRY, Op::Branch, &[wrapper.into()], untagged);
    body.end_with(wrapper, Op::LoopMerge, &[exit.into(), latch.into(), Arg::Literal(0)], untagged);
    body.end_with(wrapper, Op::Branch, &[start.into()], untagged);
    body.end_with(latch, Op::Branch, &[wrapper.into()], untagged);
    let mut returns = Vec::from_iter(exits(&body, Transfer::Return));
    for (block, last) in exits(&body, Transfer::Stop).filter(|_| is_continuing) {
        (body.opcode(last) == Op::Unreachable).then(|| returns.push((block, last)))?;
    }
    let end = body.end_with(exit, Op::Return, &[], untagged);
    let result_type = globals[body.function].ty;
    let mut result = None;
    if globals.opcode(result_type) != Op::TypeVoid {
        facts.is_data(result_type).then_some(())?;
        let variable = facts.add_variable(&mut body, result_type, None, untagged);
        let value = body.insert(end, Op::Load, result_type, &[variable.into()]);
        body.rewrite(end, Op::ReturnValue, &[value.into()]);
        result = Some(variable);
    }

    let constructs = body.constructs();
    let loop_around = |header: Label| constructs.at_start(header.0).in_loop.map(Label);
    // By the header of each loop that a return leaves, the block to break to.
    let mut landings = BTreeMap::from([(wrapper, exit)]);
    for &(block, _) in &returns {
        let mut header = constructs.at_end(block.0).in_loop.map(Label)?;
        while !landings.contains_key(&header) {
            landings.insert(header, body.add_label(untagged));
            header = loop_around(header)?;
        }
    }
    let extent = ConstructSpans::new(&constructs);
    demote_leaving_values(&mut body, facts, &constructs, &extent, |it| landings.contains_key(&it))?;
    let inner = || {
        landings.iter().map(|(&header, &landing)| (header, landing)).filter(|it| it.0 != wrapper)
    };
    let merges = Vec::from_iter(inner().filter_map(|(header, _)| body.merge_block(header)));
    for ((header, landing), &merge) in inner().zip(&merges) {
        land_before(&mut body, landing, merge, |block| extent.contains(header, merge, block));
    }

    let bool_type = globals.bool_type();
    let flag = (!merges.is_empty())
        .then(|| facts.add_variable(&mut body, bool_type, Some(globals.zero(bool_type)), untagged));
    for ((header, landing), merge) in inner().zip(merges) {
        let outer = landings[&loop_around(header)?];
        let branch = body.end_with(landing, Op::Unreachable, &[], untagged);
        let has_returned = body.insert(branch, Op::Load, bool_type, &[flag?.into()]);
        body.rewrite(
            branch,
            Op::BranchConditional,
            &[has_returned.into(), outer.into(), merge.into()],
        );
        add_undefined_incoming(&mut body, globals, landing, outer);
    }
    for (block, last) in returns {
        let landing = landings[&constructs.at_end(block.0).in_loop.map(Label)?];
        if let (Some(result), Op::ReturnValue) = (result, body.opcode(last)) {
            body.insert(last, Op::Store, GlobalId::NONE, &[result.into(), body.arg(last, 0)]);
        }
        if let Some(flag) = flag.filter(|_| landing != exit) {
            let set = [flag.into(), globals.scalar(bool_type, 1).into()];
            body.insert(last, Op::Store, GlobalId::NONE, &set);
        }
        body.rewrite(last, Op::Branch, &[landing.into()]);
        add_undefined_incoming(&mut body, globals, block, landing);
    }
    Some(body)
}

/// Passes each value that is used after a loop that a return leaves through a variable.
fn demote_leaving_values(
    body: &mut Body,
    facts: &Facts<'_>,
    constructs: &Constructs,
    extent: &ConstructSpans,
    is_left: impl Fn(Label) -> bool,
) -> Option<()> {
    for block in constructs.dominators().reverse_postorder() {
        let outer = |&header: &u32| constructs.at_start(header).in_loop;
        let loops = std::iter::successors(constructs.at_end(block).in_loop, outer);
        let Some(header) = loops.map(Label).find(|&header| is_left(header)) else { continue };
        let merge = body.merge_block(header)?;
        for local in Vec::from_iter(body.code(Label(block))) {
            let is_outside =
                |&usage: &_| !extent.contains(header, merge, block_of_use(body, usage));
            let outside = Vec::from_iter(body.uses(local).filter(is_outside));
            if outside.is_empty() {
                continue;
            }
            let ty = Some(body.ty(local)).filter(|&ty| facts.is_data(ty))?;
            let variable = Arg::from(facts.add_variable(body, ty, None, Tags::default()));
            body.insert(
                body.end_of(Label(block))?,
                Op::Store,
                GlobalId::NONE,
                &[variable, local.into()],
            );
            for usage in outside {
                let is_phi = body.opcode(usage.user) == Op::Phi;
                let is_branch = body.next(usage.user).is_none();
                let anchor = if is_phi || is_branch {
                    body.end_of(block_of_use(body, usage))?
                } else {
                    usage.user
                };
                let load = body.insert(anchor, Op::Load, ty, &[variable]);
                body.set_arg(usage.user, usage.index, load);
            }
        }
    }
    Some(())
}

/// Makes `landing` the merge block of a loop in place of `merge`, with phis for the loop's exits.
fn land_before(body: &mut Body, landing: Label, merge: Label, is_in_loop: impl Fn(Label) -> bool) {
    for phi in Vec::from_iter(body.phis(merge)) {
        let (inner, outer): (Vec<_>, Vec<_>) = body.incoming(phi).partition(|it| is_in_loop(it.1));
        let flatten =
            |edges: Vec<(Arg, Label)>| edges.into_iter().flat_map(|it| [it.0, it.1.into()]);
        let landed =
            body.create(Op::Phi, body.ty(phi), &Args::from_iter(flatten(inner)), body.tags(phi));
        body.prepend(landing, landed);
        body.set_args(phi, &Args::from_iter(flatten(outer).chain([landed.into(), landing.into()])));
    }
    let is_exit = |usage: &Usage| {
        body.opcode(usage.user) != Op::Phi && body.block_of(usage.user).is_some_and(&is_in_loop)
    };
    for usage in Vec::from_iter(body.uses(merge).filter(is_exit)) {
        body.set_arg(usage.user, usage.index, landing);
    }
}
