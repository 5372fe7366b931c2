//! SPIR-V's structured constructs: which selection, case, loop or continue construct holds a block.
//!
//! The graph gains an edge from each header to its merge block and its continue target. In that
//! graph a block's immediate dominator tells which construct it is in, so one walk down the
//! dominator tree places every block. The walk does not need the structure to be valid, so a
//! verifier can place the blocks first and then judge each edge by its two ends.

use crate::{DominatorTree, Graph, Node};

/// What the merge instruction and the terminator of a block declare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Heading {
    /// The merge block, if the block heads a construct.
    pub merge: Option<Node>,
    /// The continue target, if it heads a loop.
    pub continue_target: Option<Node>,
    /// Whether it ends in a switch.
    pub is_switch: bool,
}

/// A construct, by its header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Construct {
    /// The function's body, outside every other construct.
    #[default]
    Function,
    /// A two-way selection, or the header of a switch.
    Selection(Node),
    /// One case of a switch, with the block that starts the case.
    Case(Node, Node),
    /// A loop, but for its continue construct.
    Loop(Node),
    /// The part of a loop from its continue target to its back edge.
    Continue(Node),
}

/// The constructs around a point in the code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nesting {
    /// The nearest of them.
    pub innermost: Construct,
    /// The header of the nearest loop.
    pub in_loop: Option<Node>,
    /// The header of the nearest switch, unless a loop is nearer.
    pub in_switch: Option<Node>,
    /// The header of the nearest loop whose continue construct this is in.
    pub continuing: Option<Node>,
    /// How many selections and loops there are.
    pub depth: u32,
}

/// The constructs of one function.
#[derive(Clone, Debug, Default)]
pub struct Constructs {
    graph: Graph,
    dominators: DominatorTree,
    /// Many blocks share a nesting. The first is outside every construct.
    nestings: Vec<Nesting>,
    /// By node, the indices of the nestings at its start and at its terminator.
    indices: Vec<[u32; 2]>,
    is_case: Vec<bool>,
}

impl Constructs {
    /// The constructs of a function with these branches, and one heading for each node.
    pub fn compute(successors: &Graph, headings: &[Heading]) -> Self {
        let mut constructs = Self::default();
        constructs.recompute(successors, headings);
        constructs
    }

    /// As [`Self::compute`], in the memory that it already has.
    pub fn recompute(&mut self, successors: &Graph, headings: &[Heading]) {
        let Self { graph, dominators, nestings, indices, is_case } = self;
        graph.clear();
        for (node, heading) in (0..).zip(headings) {
            // What the search enters first comes last in reverse postorder.
            let named = heading.merge.into_iter().chain(heading.continue_target);
            graph.add_node(named.chain(successors.edges(node).iter().rev().copied()));
        }
        dominators.recompute(graph);
        is_case.clear();
        is_case.resize(headings.len(), false);
        for switch in dominators.reverse_postorder().filter(|&it| headings[it as usize].is_switch) {
            successors.edges(switch).iter().for_each(|&case| is_case[case as usize] = true);
        }
        indices.clear();
        indices.resize(headings.len(), [0; 2]);
        nestings.clear();
        nestings.push(Nesting::default());
        for node in dominators.reverse_postorder() {
            let start = dominators.parent(node).map_or(0, |parent| {
                let (heading, [before, after]) =
                    (headings[parent as usize], indices[parent as usize]);
                let around = nestings[after as usize];
                if heading.merge == Some(node) {
                    before
                } else if heading.continue_target == Some(node) {
                    let (innermost, continuing) = (Construct::Continue(parent), Some(parent));
                    add(nestings, Nesting { innermost, continuing, ..around })
                } else if heading.is_switch && is_case[node as usize] {
                    add(nestings, Nesting { innermost: Construct::Case(parent, node), ..around })
                } else {
                    after
                }
            });
            let heading = headings[node as usize];
            let inside = heading.merge.map(|_| nestings[start as usize].inside(node, heading));
            indices[node as usize] = [start, inside.map_or(start, |inside| add(nestings, inside))];
        }
    }

    /// The dominators of the graph with the added edges, which the specification calls structural.
    /// Its reverse postorder lists each construct as one run, directly before its merge block.
    pub fn dominators(&self) -> &DominatorTree {
        &self.dominators
    }

    /// The nesting where `node` starts: outside any construct that it heads.
    #[inline]
    pub fn at_start(&self, node: Node) -> &Nesting {
        &self.nestings[self.indices[node as usize][0] as usize]
    }

    /// The nesting at the terminator of `node`: inside any construct that it heads.
    #[inline]
    pub fn at_end(&self, node: Node) -> &Nesting {
        &self.nestings[self.indices[node as usize][1] as usize]
    }
}

fn add(nestings: &mut Vec<Nesting>, nesting: Nesting) -> u32 {
    nestings.push(nesting);
    nestings.len() as u32 - 1
}

impl Nesting {
    /// The nesting inside the construct of a header that stands here.
    fn inside(self, header: Node, heading: Heading) -> Self {
        let nested = Self { depth: self.depth + 1, ..self };
        let in_loop = Self { in_loop: Some(header), in_switch: None, ..nested };
        let selection = Self { innermost: Construct::Selection(header), ..nested };
        match heading.continue_target {
            Some(target) if target == header => {
                Self { innermost: Construct::Continue(header), continuing: Some(header), ..in_loop }
            }
            Some(_) => Self { innermost: Construct::Loop(header), ..in_loop },
            None if heading.is_switch => Self { in_switch: Some(header), ..selection },
            None => selection,
        }
    }
}
