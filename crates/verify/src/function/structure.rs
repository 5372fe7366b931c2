//! Structured control flow: constructs nest, and control leaves them only in the permitted ways.
//!
//! `spirelet_graph` places each block in its construct, whether or not the structure is valid. Each
//! edge can then be judged by the nesting at its two ends.

use spirelet_grammar::Opcode as Op;
use spirelet_graph::{
    Construct, Constructs, DominatorTree, Graph, Heading, Nesting, Node, postorder,
};

use super::flow::BlockFlow;
use super::switch;
use crate::report::{Report, Verdict, ensure, fail};

/// What the edges so far have done to one block.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    /// Whether a merge instruction, a switch or a conditional branch has named it.
    is_named: bool,
    /// Whether a block branches back to it.
    has_back_edge: bool,
}

/// Memory that serves function after function.
#[derive(Default)]
pub(super) struct Scratch {
    constructs: Constructs,
    notes: Vec<Arrivals>,
}

struct Structure<'a> {
    flow: &'a BlockFlow<'a>,
    headers: &'a [Heading],
    constructs: &'a Constructs,
    dominators: &'a DominatorTree,
    notes: &'a mut [Arrivals],
    fallthroughs: Vec<switch::Fallthrough>,
}

#[inline(never)]
pub(super) fn check(
    flow: &BlockFlow<'_>,
    headers: &[Heading],
    scratch: &mut Scratch,
    report: &mut Report,
) {
    let Scratch { constructs, notes } = scratch;
    constructs.recompute(&flow.successors, headers);
    notes.clear();
    notes.resize(headers.len(), Arrivals::default());
    let (dominators, fallthroughs) = (constructs.dominators(), Vec::new());
    Structure { flow, headers, constructs, dominators, notes, fallthroughs }.run(report);
}

impl Structure<'_> {
    /// Each step relies on the one before, whose faults would only echo in it.
    fn run(&mut self, report: &mut Report) {
        let (flow, dominators, known) = (self.flow, self.dominators, report.len());
        let merges = || {
            let all =
                (0..).zip(&flow.blocks).filter_map(|(node, block)| Some((node, block.merge?)));
            all.filter(|&(node, _)| dominators.is_reachable(node))
        };
        for (node, merge) in merges() {
            report.note_at(merge.offset(), self.header(node));
        }
        if report.len() > known {
            return;
        }
        for node in dominators.reverse_postorder() {
            report.note_at(flow.block(node).terminator.offset(), self.terminator(node));
        }
        if report.len() > known {
            return;
        }
        for (node, merge) in merges() {
            if merge.opcode == Op::LoopMerge && !self.notes[node as usize].has_back_edge {
                report.add(merge.offset(), "no block branches back to this loop's header");
            }
        }
        switch::check(flow, &mut self.fallthroughs, report);
        if dominators.reverse_postorder().len() < self.headers.len() {
            self.dead_cycles(report);
        }
    }

    /// Code that no construct reaches has no nesting, but a cycle in it still needs a loop header.
    #[cold]
    fn dead_cycles(&self, report: &mut Report) {
        let (branches, mut structural) = (&self.flow.successors, Graph::default());
        let mut is_target = vec![false; self.headers.len()];
        for (node, heading) in (0..).zip(self.headers) {
            let named = heading.merge.into_iter().chain(heading.continue_target);
            structural.add_node(named.chain(branches.edges(node).iter().copied()));
            structural.edges(node).iter().for_each(|&it| is_target[it as usize] = true);
        }
        let sources = branches.nodes().filter(|&it| !is_target[it as usize]);
        let mut is_finished = vec![false; self.headers.len()];
        for node in postorder(&structural, sources.chain(branches.nodes())) {
            // A search finishes a block before the target of its branch only if that closes a cycle.
            let is_stray = |&&it: &&Node| {
                !is_finished[it as usize] && self.headers[it as usize].continue_target.is_none()
            };
            if let Some(&target) = branches
                .edges(node)
                .iter()
                .find(is_stray)
                .filter(|_| !self.dominators.is_reachable(node))
            {
                report.add(self.flow.block(node).terminator.offset(), self.stray_back_edge(target));
            }
            is_finished[node as usize] = true;
        }
    }

    fn stray_back_edge(&self, target: Node) -> String {
        format!("the branch goes back to {}, which is not a loop header", self.flow.show(target))
    }

    fn header(&self, node: Node) -> Verdict {
        let Heading { merge, continue_target, .. } = self.headers[node as usize];
        for (role, block) in [("merge block", merge), ("continue target", continue_target)] {
            let is_dominated = block.is_none_or(|block| self.dominators.dominates(node, block));
            ensure!(is_dominated, "control can reach the {role} without passing this header");
        }
        let most = self.flow.cx.limits.control_flow_depth;
        ensure!(
            self.constructs.at_start(node).depth as usize != most,
            "control flow nests deeper than the limit of {most}"
        );
        Ok(())
    }

    fn terminator(&mut self, node: Node) -> Verdict {
        let (place, targets) = (*self.constructs.at_end(node), self.flow.successors.edges(node));
        let is_plain = self.headers[node as usize].merge.is_none()
            && self.flow.block(node).terminator.opcode == Op::Branch;
        if !is_plain {
            self.has_merge_if_needed(node, targets)?;
        }
        ensure!(
            !targets.is_empty() || place.continuing.is_none(),
            "control can leave a continue construct only from its back edge's block"
        );
        if let Some(&header) =
            targets.iter().find(|&&target| self.dominators.is_back_edge(node, target))
        {
            return self.back_edge(node, header, place);
        }
        targets.iter().try_for_each(|&target| self.forward_edge(node, target, place))
    }

    /// A branch that diverges needs a merge block, unless all its ways but one just leave.
    fn has_merge_if_needed(&mut self, node: Node, targets: &[Node]) -> Verdict {
        let Heading { merge, continue_target, .. } = self.headers[node as usize];
        let mut name =
            |block: Node| !std::mem::replace(&mut self.notes[block as usize].is_named, true);
        merge.into_iter().chain(continue_target).for_each(|block| _ = name(block));
        let opcode = self.flow.block(node).terminator.opcode;
        let new_ways = if opcode == Op::Branch {
            0
        } else {
            targets.iter().filter(|&&target| name(target)).count()
        };
        let is_selection = merge.is_some() && continue_target.is_none();
        ensure!(
            is_selection || (opcode != Op::Switch && new_ways < 2),
            "in a shader, this branch needs a selection merge block"
        );
        Ok(())
    }

    fn back_edge(&mut self, node: Node, header: Node, place: Nesting) -> Verdict {
        let Heading { merge, continue_target, .. } = self.headers[header as usize];
        ensure!(continue_target.is_some(), "{}", self.stray_back_edge(header));
        // A header that is its own continue target is the whole of that construct.
        let is_last = place.innermost == Construct::Continue(header)
            && (continue_target != Some(header) || node == header);
        ensure!(
            is_last,
            "only the end of a loop's continue construct can branch back to its header"
        );
        ensure!(
            !std::mem::replace(&mut self.notes[header as usize].has_back_edge, true),
            "a loop can have only one back edge"
        );
        let stays = self
            .flow
            .successors
            .edges(node)
            .iter()
            .all(|&target| target == header || Some(target) == merge);
        ensure!(
            stays,
            "the block with the back edge can branch only to the loop's header and its merge block"
        );
        Ok(())
    }

    fn forward_edge(&mut self, node: Node, target: Node, place: Nesting) -> Verdict {
        let arrival = self.constructs.at_start(target).innermost;
        let merges_at_target = |header: Node| self.headers[header as usize].merge == Some(target);
        if self.headers[node as usize].is_switch {
            ensure!(
                merges_at_target(node) || arrival == Construct::Case(node, target),
                "{} can be reached from outside the switch, so it cannot be a case",
                self.flow.show(target)
            );
            return Ok(());
        }
        if let Some(header) = place.in_loop {
            if merges_at_target(header) {
                ensure!(
                    place.continuing != Some(header),
                    "control can leave a continue construct only from its back edge's block"
                );
                return Ok(());
            } else if self.headers[header as usize].continue_target == Some(target) {
                return Ok(());
            }
        }
        match (place.innermost, arrival) {
            (from, to) if from == to || place.in_switch.is_some_and(merges_at_target) => {}
            (Construct::Selection(header), _) if merges_at_target(header) => {}
            (Construct::Case(header, from), to) if to == Construct::Case(header, target) => {
                // Khronos's validator sees no fallthrough in dead code, such as after an endless loop.
                if self.flow.cx.is_strict || self.flow.dominators.is_reachable(node) {
                    self.fallthroughs.push(switch::Fallthrough { header, from, to: target });
                }
            }
            _ => fail!(
                "the branch to {} leaves or enters a construct other than by its header, its merge block, a break or a continue",
                self.flow.show(target)
            ),
        }
        Ok(())
    }
}
