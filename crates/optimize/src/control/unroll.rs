//! Unrolls a loop whose number of iterations is known, if it asks for that or gets no longer.
//!
//! The count comes from running the loop's test on constants: the phis of the header start at their
//! first values, and the evaluator steps them until the test leaves the loop. The loop is then copied
//! once for each time that the test runs, with the test's outcome built in.
//!
//! Other breaks and continues keep their meaning, since all copies lie in one loop that never
//! repeats, and each copy's body in a switch with one case. Simplifying control flow removes those
//! where nothing breaks out of them. A value that is used after the loop goes through a phi in the
//! merge block.

use hashbrown::{HashMap, HashSet};
use spirelet_flat::{Arg, Args, Body, GlobalId, Label, Local, Tags};
use spirelet_grammar::{LoopControl, Opcode as Op};
use spirelet_graph::{Construct, Constructs};

use super::blocks::{ConstructSpans, block_of_use, ending, only_predecessor};
use super::branches::target_for;
use crate::facts::{Facts, Goal};
use crate::fold::constants::evaluate;
use crate::fragment::{CodeCopy, Renaming};
use crate::memory::address::{Address, is_chain};

/// The most iterations that are unrolled.
const UNROLLED_ITERATIONS: usize = 1024;

/// The size of a body, in instructions, past which a loop's wish to be unrolled is not granted.
const UNROLLED_OPS: usize = 1 << 19;

/// The most instructions that the copies of a loop have at its own wish. A longer one keeps its hint,
/// and the driver, which knows its instruction cache, decides.
const WISHED_OPS: usize = 1 << 13;

/// The same for a loop with another way out. Its copies stay apart behind branches, so little folds.
const WISHED_OPS_WITH_EXITS: usize = 1 << 9;

/// How deep an expression the count may depend on.
const EXPRESSION_DEPTH: usize = 12;

/// A loop with a test that every iteration passes.
struct Counted<'a> {
    header: Label,
    merge: Label,
    continue_target: Label,
    /// The blocks with the edge into the loop, with the back edge, and with the test.
    entry: Label,
    latch: Label,
    test: Label,
    blocks: &'a [Label],
    /// Whether a continue needs a construct to break out of.
    has_continues: bool,
}

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    if !facts.is_structured {
        return false;
    }
    let constructs = body.constructs();
    let extent = ConstructSpans::new(&constructs);
    // A loop around one that was just unrolled waits for the next round, when its size is known.
    let mut last_unrolled = None;
    for &header in extent.layout.iter().rev() {
        if let Some(counted) = Counted::find(body, &constructs, &extent, header)
            && last_unrolled.is_none_or(|inner| !extent.contains(header, counted.merge, inner))
            && let Some(tests) = counted.count_if_worthwhile(body, facts)
            && counted.close_over_values(body, facts, &extent).is_some()
        {
            counted.unroll(body, facts, tests);
            last_unrolled = Some(header);
        }
    }
    if last_unrolled.is_some() {
        body.prune(facts.globals);
    }
    last_unrolled.is_some()
}

impl<'a> Counted<'a> {
    fn find(
        body: &Body,
        constructs: &Constructs,
        extent: &'a ConstructSpans,
        header: Label,
    ) -> Option<Self> {
        let (merge, continue_target) = (body.merge_block(header)?, body.continue_target(header)?);
        let is_inside = |block| extent.contains(header, merge, block);
        let (latch, entry) = match Vec::from_iter(body.predecessors(header))[..] {
            [one, other] if is_inside(one) => (one, other),
            [one, other] => (other, one),
            _ => return None,
        };
        body.predecessors(merge).all(is_inside).then_some(())?;
        body.predecessors(continue_target).all(|it| is_inside(it) || it == entry).then_some(())?;
        let level = |block: Label| constructs.at_end(block.0).innermost;
        let is_on_spine = |block| {
            [Construct::Loop(header.0), Construct::Continue(header.0)].contains(&level(block))
        };
        let is_plain_way = |source| {
            is_on_spine(source)
                && body.successors(source).all(|it| it == continue_target || it == merge)
        };
        let has_continues = continue_target != header
            && !only_predecessor(body, continue_target).is_some_and(is_plain_way);
        if has_continues {
            let mut sources = body.predecessors(continue_target);
            sources.all(|it| constructs.at_end(it.0).in_switch.is_none()).then_some(())?;
        }
        let is_passed = |block: Label| {
            block == latch
                || body
                    .predecessors(continue_target)
                    .all(|it| constructs.dominators().dominates(block.0, it.0))
        };
        let tests = body.predecessors(merge).filter(|&it| {
            is_on_spine(it)
                && ending(body, it, Op::BranchConditional).is_some()
                && (it == header || is_passed(it))
        });
        let test = tests.take(4).min_by_key(|&it| extent.blocks(header, it).len())?;
        let blocks = extent.blocks(header, merge);
        Some(Self { header, merge, continue_target, entry, latch, test, blocks, has_continues })
    }

    /// How many times the test runs, if that is known and unrolling is wanted.
    fn count_if_worthwhile(&self, body: &Body, facts: &Facts<'_>) -> Option<usize> {
        let control = LoopControl(body.arg(body.merge_instruction(self.header)?, 2).literal());
        (!control.contains(LoopControl::DontUnroll)).then_some(())?;
        let starts = body.phis(self.header).filter_map(|phi| {
            let start = body.incoming_from(phi, self.entry)?;
            facts.globals.is_constant(start).then(|| (phi, Some(start.global())))
        });
        let mut values = HashMap::from_iter(starts);
        let branch = body.last(self.test)?;
        value_of(body, facts, body.arg(branch, 0), &mut values.clone(), 0)?;

        let code = || self.blocks.iter().flat_map(|&block| body.code(block));
        let size = code().filter(|&it| body.operator(it).debug_role().is_none()).count();
        let mut most = 1 + size / self.remaining_size(body, facts, values.keys().copied()).max(1);
        if control.contains(LoopControl::Unroll) && facts.goal == Goal::Speed {
            let has_exits = body.predecessors(self.merge).nth(1).is_some()
                || self.blocks.iter().any(|&block| body.successors(block).next().is_none());
            let wished = if has_exits { WISHED_OPS_WITH_EXITS } else { WISHED_OPS };
            most = most.max(wished.min(UNROLLED_OPS.saturating_sub(body.local_count())) / size);
        }
        for tests in 1..=most.min(UNROLLED_ITERATIONS) {
            let phis = Vec::from_iter(values.keys().copied());
            let condition = value_of(body, facts, body.arg(branch, 0), &mut values, 0)?;
            if target_for(body, facts.globals, branch, condition.into())? == self.merge {
                // A test at the end of the body has run all of it, and one at the start has not.
                return (self.test != self.latch || tests < most || tests == 1).then_some(tests);
            }
            let step = |phi| {
                Some((
                    phi,
                    Some(value_of(
                        body,
                        facts,
                        body.incoming_from(phi, self.latch)?,
                        &mut values,
                        0,
                    )?),
                ))
            };
            let next = HashMap::from_iter(phis.into_iter().filter_map(step));
            values = next;
        }
        None
    }

    /// Roughly how many instructions of one iteration are left, once the counters are constants.
    fn remaining_size(
        &self,
        body: &Body,
        facts: &Facts<'_>,
        phis: impl Iterator<Item = Local>,
    ) -> usize {
        let is_known = |known: &HashSet<Local>, arg: &Arg| match arg {
            Arg::Local(local) => known.contains(local),
            _ => matches!(arg, Arg::Literal(_)) || facts.globals.is_constant(*arg),
        };
        let steps_alone = |phi: &Local| {
            let next = body.incoming_from(*phi, self.latch).and_then(Arg::local);
            next.is_some_and(|next| {
                body.args(next)
                    .iter()
                    .all(|&it| it == (*phi).into() || facts.globals.is_constant(it))
            })
        };
        let (mut known, mut size) = (HashSet::from_iter(phis.filter(steps_alone)), 0);
        for &block in self.blocks {
            for local in body.code(block) {
                let is_member_of_variable = |pointer| {
                    let address = Address::of(body, pointer);
                    body.made_by(address.root, Op::Variable).is_some()
                        && address.path.iter().all(|it| is_known(&known, it))
                        && address.path.iter().any(|it| it.local().is_some())
                };
                let goes = match body.opcode(local) {
                    Op::Phi | Op::LoopMerge => block == self.header,
                    Op::Branch | Op::BranchConditional => {
                        [self.header, self.test, self.latch].contains(&block)
                    }
                    Op::Load | Op::Store => is_member_of_variable(body.arg(local, 0)),
                    opcode if is_chain(opcode) => is_member_of_variable(local.into()),
                    _ if body.operator(local).debug_role().is_some() => true,
                    _ => {
                        body.operator(local).effects().is_pure()
                            && body.args(local).iter().all(|it| is_known(&known, it))
                            && known.insert(local)
                    }
                };
                size += usize::from(!goes);
            }
        }
        size
    }

    /// Makes every use of the loop's values after the loop go through a phi in its merge block.
    fn close_over_values(
        &self,
        body: &mut Body,
        facts: &Facts<'_>,
        extent: &ConstructSpans,
    ) -> Option<()> {
        let mut exits = Vec::from_iter(body.predecessors(self.merge));
        exits.sort_unstable();
        exits.dedup();
        let mut leaving = Vec::new();
        for local in self.blocks.iter().flat_map(|&block| body.code(block)) {
            let is_outside =
                |&usage: &_| !extent.contains(self.header, self.merge, block_of_use(body, usage));
            let outside = Vec::from_iter(body.uses(local).filter(is_outside));
            if !outside.is_empty() {
                // With one exit, the phi has one value and goes again at once.
                (exits.len() == 1 || facts.is_data(body.ty(local))).then_some(())?;
                leaving.push((local, outside));
            }
        }
        for (local, outside) in leaving {
            let edges = Args::from_iter(exits.iter().flat_map(|&exit| [local.into(), exit.into()]));
            let phi =
                body.create(Op::Phi, body.ty(local), &edges, facts.inherited(body.tags(local)));
            body.prepend(self.merge, phi);
            outside.into_iter().for_each(|usage| body.set_arg(usage.user, usage.index, phi));
        }
        Some(())
    }

    fn unroll(&self, body: &mut Body, facts: &Facts<'_>, tests: usize) -> Option<()> {
        let (globals, untagged) = (facts.globals, Tags::default());
        let (loop_merge, test_branch) =
            (body.merge_instruction(self.header)?, body.last(self.test)?);
        let phis = Vec::from_iter(body.phis(self.header));
        let is_copied = |it| {
            it != loop_merge
                && (body.opcode(it) != Op::Phi || body.block_of(it) != Some(self.header))
        };
        let fragment = CodeCopy::new(body, self.blocks, is_copied);
        let incoming = |source| {
            Option::<Vec<_>>::from_iter(phis.iter().map(|&it| body.incoming_from(it, source)))
        };
        let (mut values, stepped) = (incoming(self.entry)?, incoming(self.latch)?);
        let exits =
            body.phis(self.merge).map(|phi| (phi, Vec::from_iter(body.incoming(phi)), Args::new()));
        let mut exits = Vec::from_iter(exits);
        let onward = body.successors(self.test).find(|&it| it != self.merge)?;
        let back_edge = body.last(self.latch)?;

        let [first, unused_latch] = [(); 2].map(|()| body.add_label(untagged));
        let mut start = first;
        for iteration in 1..=tests {
            let mut renaming = Renaming::default();
            phis.iter().zip(&values).for_each(|(&phi, &value)| renaming.insert(phi, value));
            fragment.paste(body, &mut renaming);
            let is_last = iteration == tests;
            let target = if is_last { self.merge.into() } else { renaming.get(onward) };
            if is_last {
                body.remove_incoming(renaming.label(self.test), renaming.label(onward));
            }
            body.rewrite(renaming.local(test_branch), Op::Branch, &[target]);
            let next = if is_last { unused_latch } else { body.add_label(untagged) };
            let back_edge = renaming.local(back_edge);
            if let Some(index) =
                body.args(back_edge).iter().position(|&it| it == renaming.get(self.header))
            {
                body.set_arg(back_edge, index, next);
            }
            if self.has_continues {
                let merge = [renaming.get(self.continue_target), Arg::Literal(0)];
                let switch = [globals.zero(globals.u32_type()).into(), renaming.get(self.header)];
                body.end_with(start, Op::SelectionMerge, &merge, untagged);
                body.end_with(start, Op::Switch, &switch, untagged);
            } else {
                body.end_with(start, Op::Branch, &[renaming.get(self.header)], untagged);
            }
            for (_, edges, args) in &mut exits {
                let taken = edges.iter().filter(|edge| is_last || edge.1 != self.test);
                args.extend(
                    taken.flat_map(|&(value, source)| [renaming.get(value), renaming.get(source)]),
                );
            }
            values = stepped.iter().map(|&value| renaming.get(value)).collect();
            start = next;
        }

        for &block in self.blocks {
            Vec::from_iter(body.code(block)).into_iter().for_each(|local| body.erase(local));
        }
        let wrapper = [self.merge.into(), unused_latch.into(), Arg::Literal(0)];
        body.end_with(self.header, Op::LoopMerge, &wrapper, untagged);
        body.end_with(self.header, Op::Branch, &[first.into()], untagged);
        body.end_with(unused_latch, Op::Branch, &[self.header.into()], untagged);
        for (phi, _, args) in exits {
            match args[..] {
                [value, _] => body.replace(phi, value),
                _ => body.set_args(phi, &args),
            }
        }
        Some(())
    }
}

/// The constant that a value is in one iteration, given those of the header's phis in `values`.
fn value_of(
    body: &Body,
    facts: &Facts<'_>,
    value: Arg,
    values: &mut HashMap<Local, Option<GlobalId>>,
    depth: usize,
) -> Option<GlobalId> {
    let Some(local) = value.local() else {
        return facts.globals.is_constant(value).then(|| value.global());
    };
    if let Some(&known) = values.get(&local) {
        return known;
    }
    (depth < EXPRESSION_DEPTH && body.operator(local).effects().is_pure()).then_some(())?;
    let args = body.args(local).iter().map(|&arg| match arg {
        Arg::Literal(_) => Some(arg),
        _ => value_of(body, facts, arg, values, depth + 1).map(Arg::from),
    });
    let result =
        Option::<Args>::from_iter(args).and_then(|args| evaluate(body, facts, local, &args));
    values.insert(local, result);
    result
}
