//! The control flow of a function with regions, as one flat graph for the `graph` crate's analyses.
//!
//! A node is a run of ops with no branch among them. For SPIR-V's constructs the runs are the blocks
//! of the binary: a construct's first block goes on in the run that holds it, and the ops after it
//! go on in its merge block. A construct that is not a region has markers instead: a
//! `spirv.SelectionMerge` or `spirv.LoopMerge` before the header's branch yields tokens, and a
//! `spirv.mlir.label` that uses one marks the merge block or the continue target.
//!
//! Any other op with regions, such as `scf.if`, ends its run, and is taken to be a selection that
//! enters one of them or a loop that goes through all of them in turn.

use hashbrown::HashMap;
use spirelet_dialect::op;
use spirelet_graph::{Graph, Heading, Node};
use spirelet_ir::{Block, Ir, Op, OpKind, Region, Traits, Value, deeper};

const SOURCE_LOOPS: [&str; 6] =
    ["scf.for", "scf.forall", "scf.parallel", "scf.while", "affine.for", "affine.parallel"];

/// The runs of one function. The first is its entry.
pub struct FlowGraph {
    /// The ops of each run, in order. A run that ends in a branch has its targets in that order.
    pub runs: Vec<Vec<Op>>,
    /// Where control can go from each run.
    pub successors: Graph,
    /// The construct that each run opens, if any.
    pub headings: Vec<Heading>,
    /// The run in which each block starts.
    pub starts: HashMap<Block, Node>,
}

impl FlowGraph {
    /// The graph of a function's body. A function with none has one empty run.
    pub fn compute(ir: &Ir, function: Op) -> Self {
        let (runs, edges, headings, starts, markers, labels, loops) = Default::default();
        let mut cutter = Cutter { ir, runs, edges, headings, starts, markers, labels, loops };
        let entry = cutter.new_run();
        if let Some(&body) = ir.regions(function).first() {
            cutter.region(body, entry);
        }
        let Cutter { runs, edges, mut headings, starts, markers, labels, .. } = cutter;
        for (header, marker) in markers {
            let mut named = ir.results(marker).map(|token| labels.get(&token).copied());
            let heading = &mut headings[header as usize];
            heading.merge = named.next().flatten();
            if ir.kind(marker) == op::LoopMerge {
                heading.continue_target = named.next().unwrap_or(Some(header));
            }
        }
        Self { runs, successors: edges.into_iter().collect(), headings, starts }
    }
}

struct Cutter<'a> {
    ir: &'a Ir,
    runs: Vec<Vec<Op>>,
    edges: Vec<Vec<Node>>,
    headings: Vec<Heading>,
    starts: HashMap<Block, Node>,
    /// Each merge marker, with the run that it makes a header.
    markers: Vec<(Node, Op)>,
    /// The run that each token is the label of.
    labels: HashMap<Value, Node>,
    /// The headers of the `spirv.mlir.loop`s around the current op.
    loops: Vec<Node>,
}

impl Cutter<'_> {
    fn new_run(&mut self) -> Node {
        self.runs.push(Vec::new());
        self.edges.push(Vec::new());
        self.headings.push(Heading::default());
        self.runs.len() as Node - 1
    }

    fn run_after(&mut self, run: Node) -> Node {
        let next = self.new_run();
        self.edges[run as usize].push(next);
        next
    }

    fn start_of(&mut self, block: Block) -> Node {
        self.starts.get(&block).copied().unwrap_or_else(|| {
            let run = self.new_run();
            *self.starts.entry(block).or_insert(run)
        })
    }

    /// Adds a region that starts in the run `first`, and gives the run in which each block ends.
    fn region(&mut self, region: Region, first: Node) -> Vec<Node> {
        let ir = self.ir;
        self.starts.extend(ir.entry_block(region).map(|entry| (entry, first)));
        ir.blocks(region).iter().map(|&block| deeper(|| self.block(block))).collect()
    }

    fn block(&mut self, block: Block) -> Node {
        let (ir, start) = (self.ir, self.start_of(block));
        let heads_loop = self.loops.last() == Some(&start)
            || ir.ops(block).any(|op| ir.kind(op) == op::LoopMerge);
        let mut run = start;
        for op in ir.ops(block) {
            let is_entered = ir.body(op).is_some()
                && !ir.has_trait(op, Traits::ISOLATED)
                && ir.kind(op) != op::mlir::SpecConstantOperation;
            // A run can open only one construct, and a loop must not repeat the ops before it.
            if is_entered && ((heads_loop && run == start) || SOURCE_LOOPS.contains(&ir.name(op))) {
                run = self.run_after(run);
            }
            self.runs[run as usize].push(op);
            match (ir.kind(op), ir.operands(op)) {
                (op::SelectionMerge, _) => self.markers.push((run, op)),
                (op::LoopMerge, _) => self.markers.push((start, op)),
                (op::mlir::Label, &[token]) => _ = self.labels.insert(token, run),
                (op::mlir::ContinueTarget, _) => {
                    if let Some(&header) = self.loops.last() {
                        self.headings[header as usize].continue_target = Some(run);
                    }
                }
                _ if !is_entered => {}
                (kind @ (op::mlir::Selection | op::mlir::Loop), _) => {
                    run = self.construct(kind, ir.regions(op)[0], run);
                }
                _ => run = self.source_regions(op, run),
            }
            for target in ir.successors(op) {
                let target = self.start_of(target);
                self.edges[run as usize].push(target);
            }
            self.headings[run as usize].is_switch |= ir.kind(op) == op::Switch;
        }
        run
    }

    /// Adds a selection or a loop that is entered from `run`, and gives the run that follows it.
    fn construct(&mut self, kind: OpKind, region: Region, run: Node) -> Node {
        let ir = self.ir;
        let ends = match (kind, ir.blocks(region)) {
            (op::mlir::Loop, &[_, header, .., latch, merge]) => {
                let [header, latch, merge] = [header, latch, merge].map(|it| self.start_of(it));
                let (merge, continue_target) = (Some(merge), Some(latch));
                self.headings[header as usize] =
                    Heading { merge, continue_target, is_switch: false };
                self.loops.push(header);
                let ends = self.region(region, run);
                self.loops.pop();
                ends
            }
            (_, blocks) => {
                let ends = self.region(region, run);
                if let &[_, .., merge] = blocks {
                    self.headings[ends[0] as usize].merge = Some(self.start_of(merge));
                }
                ends
            }
        };
        ends.last().copied().unwrap_or(run)
    }

    /// Adds the regions of an op of another dialect, which ends `header`, and gives the next run.
    fn source_regions(&mut self, op: Op, header: Node) -> Node {
        let (ir, after) = (self.ir, self.new_run());
        let is_loop = SOURCE_LOOPS.contains(&ir.name(op));
        let (mut sources, mut exits) = (vec![header], Vec::new());
        let regions = ir.regions(op).iter().filter(|&&region| ir.entry_block(region).is_some());
        for &region in regions.clone() {
            let first = self.new_run();
            sources.iter().for_each(|&source| self.edges[source as usize].push(first));
            let mut ends = self.region(region, first);
            ends.retain(|&end| self.edges[end as usize].is_empty());
            if !is_loop || (exits.is_empty() && ir.name(op) == "scf.while") {
                exits.extend(&ends);
            }
            if is_loop {
                sources = ends;
            }
        }
        // With one region, the op may skip it.
        exits.extend((regions.count() == 1).then_some(header));
        exits.iter().for_each(|&exit| self.edges[exit as usize].push(after));
        if is_loop {
            sources.iter().for_each(|&source| self.edges[source as usize].push(header));
        }
        let (merge, continue_target) = (Some(after), is_loop.then_some(header));
        self.headings[header as usize] = Heading { merge, continue_target, is_switch: false };
        after
    }
}
