//! What is in a picture, before anything has a position.

use hashbrown::HashMap;
use spirelet_dialect::op;
use spirelet_graph::{Construct, Constructs, Nesting, Node};
use spirelet_ir::limits::PICTURE_BLOCKS;
use spirelet_ir::{Ir, Op, Result};
use spirelet_passes::FlowGraph;

use crate::code::{CodeLine, Quoter};

pub struct Drawing {
    pub title: String,
    /// In an order where every edge leads to a later box, unless it closes a cycle.
    pub boxes: Vec<CodeBox>,
    /// Each after the one around it. The first is the whole function.
    pub frames: Vec<ConstructFrame>,
}

/// One block.
pub struct CodeBox {
    pub lines: Vec<CodeLine>,
    pub frame: usize,
    pub exits: Vec<BoxExit>,
}

/// One edge.
pub struct BoxExit {
    pub target: usize,
    /// When it is taken, and the values that it passes.
    pub label: String,
}

/// One selection or loop, without its merge block.
pub struct ConstructFrame {
    pub title: &'static str,
    pub parent: usize,
    /// Its first box.
    pub header: usize,
}

impl ConstructFrame {
    /// The colours of its inside and of its border.
    pub fn colours(&self) -> [&'static str; 2] {
        if self.title == "loop" { ["#fff4e2", "#c77700"] } else { ["#edf4fd", "#5b8fd0"] }
    }
}

impl Drawing {
    pub fn of(ir: &Ir, function: Op, text: &str) -> Result<Self> {
        let flow = FlowGraph::compute(ir, function);
        if flow.runs.len() > PICTURE_BLOCKS {
            let count = flow.runs.len();
            let message = format!("has {count} blocks, over a picture's limit of {PICTURE_BLOCKS}");
            return Err(ir.error(function, message));
        }
        let constructs = Constructs::compute(&flow.successors, &flow.headings);
        let dominators = constructs.dominators();
        let unreached = flow.successors.nodes().filter(|&node| !dominators.is_reachable(node));
        let order = Vec::from_iter(dominators.reverse_postorder().chain(unreached));
        let boxes: HashMap<Node, usize> = order.iter().copied().zip(0..).collect();

        let quoter = Quoter::new(ir, text);
        let whole = ConstructFrame { title: "", parent: 0, header: 0 };
        let mut drawing =
            Self { title: quoter.signature(function), boxes: Vec::new(), frames: vec![whole] };
        let mut frames = HashMap::new();
        for &node in &order {
            let (run, heading) = (&flow.runs[node as usize], flow.headings[node as usize]);
            let around = header_of(constructs.at_start(node)).and_then(|it| frames.get(&it));
            let mut frame = around.copied().unwrap_or(0);
            if heading.merge.is_some() && dominators.is_reachable(node) {
                let title = match heading.continue_target {
                    Some(_) => "loop",
                    None if heading.is_switch => "switch",
                    None => "selection",
                };
                drawing.frames.push(ConstructFrame { title, parent: frame, header: boxes[&node] });
                frame = drawing.frames.len() - 1;
                frames.insert(node, frame);
            }
            let mut labels = run.last().map(|&end| edge_labels(&quoter, end)).into_iter().flatten();
            let exit = |target| BoxExit {
                target: boxes[target],
                label: labels.next().unwrap_or_default(),
            };
            let exits = flow.successors.edges(node).iter().map(exit).collect();
            let lines_of = |&op: &Op| {
                let arguments = ir.prev_op(op).is_none().then(|| quoter.arguments(op));
                arguments.into_iter().flatten().chain(quoter.lines(op))
            };
            drawing.boxes.push(CodeBox {
                lines: run.iter().flat_map(lines_of).collect(),
                frame,
                exits,
            });
        }
        Ok(drawing)
    }
}

fn header_of(nesting: &Nesting) -> Option<Node> {
    match nesting.innermost {
        Construct::Function => None,
        Construct::Selection(header)
        | Construct::Case(header, _)
        | Construct::Loop(header)
        | Construct::Continue(header) => Some(header),
    }
}

fn edge_labels(quoter: &Quoter<'_>, branch: Op) -> Vec<String> {
    let ir = quoter.ir;
    let mut conditions: Vec<String> = match ir.name(branch) {
        "spirv.BranchConditional" | "cf.cond_br" | "scf.if" => vec!["true".into(), "false".into()],
        _ if ir.kind(branch) == op::Switch => {
            let literals = ir.attr(branch, "literals").and_then(|it| ir.dense_bits(it));
            let selector = ir.operand_types(branch).next().and_then(|ty| ir.as_int_type(ty));
            let spare = selector.map_or(0, |(width, _)| u64::BITS.saturating_sub(width.max(1)));
            let signed = |bits: u64| ((bits << spare).cast_signed() >> spare).to_string();
            std::iter::once("default".into())
                .chain(literals.into_iter().flatten().map(signed))
                .collect()
        }
        _ => Vec::new(),
    };
    let passed = quoter.passed(branch);
    conditions.resize(conditions.len().max(passed.len()), String::new());
    for (label, values) in conditions.iter_mut().zip(passed).filter(|(_, it)| !it.is_empty()) {
        *label = format!("{label} ({values})").trim_start().into();
    }
    conditions
}
