//! Structured control flow: constructs nest, and control leaves them only in the permitted ways.
//!
//! The graph gains an edge from each header to its merge block and its continue target. In that
//! graph a block's immediate dominator tells which construct it is in, so one walk down the
//! dominator tree places every block, and each edge can then be judged by its two ends.

use spirelet_grammar::Opcode as Op;

use super::dominators::Dominators;
use super::flow::Flow;
use super::graph::{Graph, Node, refill};
use super::headers::Header;
use super::switch;
use crate::report::{Report, Verdict, ensure, fail};

/// The specification's universal limit.
const NESTING_DEPTH: u32 = 1023;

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

/// Many blocks share a place. Place 0 is outside every construct.
type PlaceIndex = u32;

/// What the check learns of one block.
#[derive(Clone, Copy, Default)]
struct Notes {
    /// Where it starts: outside any construct that it heads.
    start: PlaceIndex,
    /// Where its terminator is: inside any such construct.
    end: PlaceIndex,
    /// Whether a switch leads to it.
    is_case: bool,
    /// Whether a merge instruction, a switch or a conditional branch has named it so far.
    is_named: bool,
    /// Whether a block branches back to it.
    has_back_edge: bool,
}

/// Memory that serves function after function.
#[derive(Default)]
pub(super) struct Buffers {
    graph: Graph,
    dominators: Dominators,
    notes: Vec<Notes>,
    places: Vec<Place>,
}

struct Structure<'a> {
    flow: &'a Flow<'a>,
    headers: &'a [Header],
    dominators: &'a Dominators,
    notes: &'a mut [Notes],
    places: &'a mut Vec<Place>,
    fallthroughs: Vec<switch::Fallthrough>,
}

#[inline(never)]
pub(super) fn check(
    flow: &Flow<'_>,
    headers: &[Header],
    buffers: &mut Buffers,
    report: &mut Report,
) {
    let Buffers { graph, dominators, notes, places } = buffers;
    graph.clear();
    for (node, header) in (0..).zip(headers) {
        header.merge.into_iter().chain(header.continue_target).for_each(|it| graph.add_edge(it));
        flow.successors.edges(node).iter().for_each(|&target| graph.add_edge(target));
        graph.end_node();
    }
    dominators.compute(graph);
    refill(notes, headers.len());
    refill(places, 1);
    Structure { flow, headers, dominators, notes, places, fallthroughs: Vec::new() }.run(report);
}

impl Structure<'_> {
    /// Each step relies on the one before, whose faults would only echo in it.
    fn run(&mut self, report: &mut Report) {
        let (flow, dominators, known) = (self.flow, self.dominators, report.len());
        self.place_blocks();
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
    }

    fn is_switch(&self, node: Node) -> bool {
        self.flow.block(node).terminator.opcode == Op::Switch
    }

    fn place(&self, index: PlaceIndex) -> &Place {
        &self.places[index as usize]
    }

    fn add_place(&mut self, place: Place) -> PlaceIndex {
        self.places.push(place);
        self.places.len() as PlaceIndex - 1
    }

    fn place_blocks(&mut self) {
        for (node, block) in (0..).zip(&self.flow.blocks) {
            if block.terminator.opcode == Op::Switch && self.dominators.is_reachable(node) {
                for &case in self.flow.successors.edges(node) {
                    self.notes[case as usize].is_case = true;
                }
            }
        }
        self.place_end(0, 0);
        for (node, dominator) in self.dominators.tree() {
            let (header, above) =
                (&self.headers[dominator as usize], self.notes[dominator as usize]);
            let start = if header.merge == Some(node) {
                above.start
            } else if header.continue_target == Some(node) {
                let (innermost, continuing) = (Construct::Continue(dominator), Some(dominator));
                self.add_place(Place { innermost, continuing, ..*self.place(above.end) })
            } else if self.notes[node as usize].is_case && self.is_switch(dominator) {
                let innermost = Construct::Case(dominator, node);
                self.add_place(Place { innermost, ..*self.place(above.end) })
            } else {
                above.end
            };
            self.place_end(node, start);
        }
    }

    #[inline(always)]
    fn place_end(&mut self, node: Node, start: PlaceIndex) {
        let end = match self.headers[node as usize].merge {
            Some(_) => self.add_place(self.inside(node, *self.place(start))),
            None => start,
        };
        let notes = &mut self.notes[node as usize];
        (notes.start, notes.end) = (start, end);
    }

    /// The place inside the construct of a header that is at `start`.
    fn inside(&self, node: Node, start: Place) -> Place {
        let nested = Place { depth: start.depth + 1, ..start };
        let in_loop = Place { in_loop: Some(node), in_switch: None, ..nested };
        match self.headers[node as usize] {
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
            self.place(self.notes[node as usize].start).depth != NESTING_DEPTH,
            "control flow nests deeper than the limit of {NESTING_DEPTH}"
        );
        Ok(())
    }

    fn terminator(&mut self, node: Node) -> Verdict {
        let (place, targets) = (self.notes[node as usize].end, self.flow.successors.edges(node));
        let is_plain = self.headers[node as usize].merge.is_none()
            && self.flow.block(node).terminator.opcode == Op::Branch;
        if !is_plain {
            self.has_merge_if_needed(node, targets)?;
        }
        ensure!(
            !targets.is_empty() || self.place(place).continuing.is_none(),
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

    fn back_edge(&mut self, node: Node, header: Node, place: PlaceIndex) -> Verdict {
        let Header { merge, continue_target } = self.headers[header as usize];
        ensure!(
            continue_target.is_some(),
            "the branch goes back to {}, which is not a loop header",
            self.flow.show(header)
        );
        // A header that is its own continue target is the whole of that construct.
        let is_last = self.place(place).innermost == Construct::Continue(header)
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

    fn forward_edge(&mut self, node: Node, target: Node, place: PlaceIndex) -> Verdict {
        let arrival = self.notes[target as usize].start;
        let merges_at_target = |header: Node| self.headers[header as usize].merge == Some(target);
        let (place, arrival) = (self.place(place), self.place(arrival).innermost);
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
