//! Structured control flow: constructs nest, and control leaves them only in the permitted ways.
//!
//! The graph gains an edge from each header to its merge block and its continue target. In that
//! graph a block's immediate dominator tells which construct it is in, so one walk down the
//! dominator tree places every block, and each edge can then be judged by its two ends.

use smallvec::smallvec;
use spirelet_grammar::Opcode as Op;

use super::flow::Flow;
use super::graph::{Dominators, Graph, List, Node};
use super::switch;
use crate::report::{Report, Verdict, ensure, fail};

/// The specification's universal limit.
const NESTING_DEPTH: u32 = 1023;

/// What a block's merge instruction declares.
#[derive(Clone, Copy, Default)]
pub(super) struct Header {
    pub(super) merge: Option<Node>,
    continue_target: Option<Node>,
}

/// A construct, by its header.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Construct {
    #[default]
    Function,
    Selection(Node),
    /// With the block that starts the case.
    Case(Node, Node),
    Loop(Node),
    Continue(Node),
}

/// The constructs around a point in the code.
#[derive(Clone, Copy, Default)]
struct Place {
    innermost: Construct,
    /// The header of the nearest loop.
    in_loop: Option<Node>,
    /// The header of the nearest switch, unless a loop is nearer.
    in_switch: Option<Node>,
    /// The header of the nearest loop whose continue construct this is in.
    continuing: Option<Node>,
    depth: u32,
}

/// Each block's merge block and continue target, unless one of those is unfit.
pub(super) fn headers(flow: &Flow<'_>, report: &mut Report) -> Option<List<Header>> {
    let mut headers: List<Header> = smallvec![Header::default(); flow.blocks.len()];
    let mut is_merge: List<bool> = smallvec![false; flow.blocks.len()];
    let mut is_whole = true;
    for (node, block) in flow.blocks.iter().enumerate() {
        let Some(inst) = block.merge else { continue };
        let mut read = || {
            let merge = flow.labelled(inst.word(1))?;
            let continue_target = (inst.opcode() == Op::LoopMerge)
                .then(|| flow.labelled(inst.word(2)))
                .transpose()?;
            let is_excused =
                continue_target.is_none() && !flow.cx.is_shader() && !flow.cx.is_strict;
            ensure!(merge as usize != node || is_excused, "a header cannot be its own merge block");
            ensure!(
                Some(merge) != continue_target,
                "the merge block cannot be the continue target too"
            );
            ensure!(
                !std::mem::replace(&mut is_merge[merge as usize], true),
                "another header already has this merge block"
            );
            headers[node] = Header { merge: Some(merge), continue_target };
            Ok(())
        };
        is_whole &= report.note(inst, read());
    }
    is_whole.then_some(headers)
}

struct Structure<'a> {
    flow: &'a Flow<'a>,
    headers: &'a [Header],
    dominators: Dominators,
    /// Where each block starts: outside any construct that it heads.
    places: List<Place>,
    /// For each loop header, the block that branches back to it.
    latches: List<Option<Node>>,
    /// The blocks that a merge instruction, a switch or a conditional branch has named so far.
    is_named: List<bool>,
    fallthroughs: Vec<switch::Fallthrough>,
}

pub(super) fn check(flow: &Flow<'_>, headers: &[Header], report: &mut Report) {
    let mut graph = Graph::new();
    for (node, header) in (0..).zip(headers) {
        let declared = header.merge.into_iter().chain(header.continue_target);
        declared
            .chain(flow.successors.edges(node).iter().copied())
            .for_each(|target| graph.add_edge(target));
        graph.end_node();
    }
    let mut structure = Structure {
        flow,
        headers,
        dominators: Dominators::new(&graph, &graph.reversed()),
        places: smallvec![Place::default(); headers.len()],
        latches: smallvec![None; headers.len()],
        is_named: smallvec![false; headers.len()],
        fallthroughs: Vec::new(),
    };
    structure.run(report);
}

impl Structure<'_> {
    /// Each step relies on the one before, whose faults would only echo in it.
    fn run(&mut self, report: &mut Report) {
        let (flow, known, order) = (self.flow, report.len(), self.dominators.reverse_postorder());
        self.place_blocks();
        let merges = || order.iter().filter_map(|&node| Some((node, flow.block(node).merge?)));
        for (node, merge) in merges() {
            report.note(merge, self.header(node));
        }
        if report.len() > known {
            return;
        }
        for &node in &order {
            report.note(flow.block(node).terminator, self.terminator(node));
        }
        if report.len() > known {
            return;
        }
        for (node, merge) in merges() {
            if merge.opcode() == Op::LoopMerge && self.latches[node as usize].is_none() {
                report.add(merge.offset(), "no block branches back to this loop's header");
            }
        }
        switch::check(flow, &mut self.fallthroughs, report);
    }

    fn is_switch(&self, node: Node) -> bool {
        self.flow.block(node).terminator.opcode() == Op::Switch
    }

    fn place_blocks(&mut self) {
        let mut is_case: List<bool> = smallvec![false; self.headers.len()];
        for switch in self
            .flow
            .successors
            .nodes()
            .filter(|&node| self.is_switch(node) && self.dominators.is_reachable(node))
        {
            self.flow
                .successors
                .edges(switch)
                .iter()
                .for_each(|&case| is_case[case as usize] = true);
        }
        for (node, dominator) in self.dominators.tree() {
            let (header, inside) = (self.headers[dominator as usize], self.place_at_end(dominator));
            self.places[node as usize] = if header.merge == Some(node) {
                self.places[dominator as usize]
            } else if header.continue_target == Some(node) {
                Place {
                    innermost: Construct::Continue(dominator),
                    continuing: Some(dominator),
                    ..inside
                }
            } else if is_case[node as usize] && self.is_switch(dominator) {
                Place { innermost: Construct::Case(dominator, node), ..inside }
            } else {
                inside
            };
        }
    }

    /// Where a block's terminator is: inside any construct that the block heads.
    fn place_at_end(&self, node: Node) -> Place {
        let start = self.places[node as usize];
        let nested = Place { depth: start.depth + 1, ..start };
        let in_loop = Place { in_loop: Some(node), in_switch: None, ..nested };
        match self.headers[node as usize] {
            Header { merge: None, .. } => start,
            Header { continue_target: Some(target), .. } if target == node => {
                Place { innermost: Construct::Continue(node), continuing: Some(node), ..in_loop }
            }
            Header { continue_target: Some(_), .. } => {
                Place { innermost: Construct::Loop(node), ..in_loop }
            }
            _ if self.is_switch(node) => {
                Place { innermost: Construct::Selection(node), in_switch: Some(node), ..nested }
            }
            _ => Place { innermost: Construct::Selection(node), ..nested },
        }
    }

    fn header(&self, node: Node) -> Verdict {
        let Header { merge, continue_target } = self.headers[node as usize];
        for (role, block) in [("merge block", merge), ("continue target", continue_target)] {
            let is_dominated = block.is_none_or(|block| self.dominators.dominates(node, block));
            ensure!(is_dominated, "control can reach the {role} without passing this header");
        }
        ensure!(
            self.places[node as usize].depth != NESTING_DEPTH,
            "control flow nests deeper than the limit of {NESTING_DEPTH}"
        );
        Ok(())
    }

    fn terminator(&mut self, node: Node) -> Verdict {
        let (place, targets) = (self.place_at_end(node), self.flow.successors.edges(node));
        self.has_merge_if_needed(node, targets)?;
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
        let Header { merge, continue_target } = self.headers[node as usize];
        let mut name = |block: Node| !std::mem::replace(&mut self.is_named[block as usize], true);
        merge.into_iter().chain(continue_target).for_each(|block| _ = name(block));
        let opcode = self.flow.block(node).terminator.opcode();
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

    fn back_edge(&mut self, node: Node, header: Node, place: Place) -> Verdict {
        let Header { merge, continue_target } = self.headers[header as usize];
        ensure!(
            continue_target.is_some(),
            "the branch goes back to {}, which is not a loop header",
            self.flow.show(header)
        );
        // A header that is its own continue target is the whole of that construct.
        let is_last = place.innermost == Construct::Continue(header)
            && (continue_target != Some(header) || node == header);
        ensure!(
            is_last,
            "only the end of a loop's continue construct can branch back to its header"
        );
        ensure!(
            self.latches[header as usize].replace(node).is_none(),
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

    fn forward_edge(&mut self, node: Node, target: Node, place: Place) -> Verdict {
        let merges_at_target = |header: Node| self.headers[header as usize].merge == Some(target);
        let arrival = self.places[target as usize].innermost;
        if self.is_switch(node) {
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
