//! Deciding whether a function can be inlined at a call, and by which method.
//!
//! Control flow must stay structured, so the answer depends on both ends: on the constructs around
//! the call, and on those around each return of the callee. Both come from one flow graph for each
//! function, in which regions and flat blocks look alike.

use hashbrown::HashMap;
use spirelet_dialect::op;
use spirelet_grammar::{FunctionControl, FunctionParameterAttribute, OperandKind};
use spirelet_graph::Constructs;
use spirelet_ir::{Attr, DialectId, Ir, Op, Region, SpirvType, Traits, Type, limits};

use super::handles::is_handle;
use crate::FlowGraph;
use crate::effects::is_decorated;
use crate::structure::has_marker;

/// What a parameter may be decorated with and lose nothing that changes a result.
const HINTS: [&str; 7] = [
    "decoration.aliased",
    "decoration.aliased_pointer",
    "decoration.alignment",
    "decoration.relaxed_precision",
    "decoration.restrict",
    "decoration.restrict_pointer",
    spirelet_dialect::attrs::DECORATION,
];

/// How a body takes the place of a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Splicing {
    /// Its one block goes where the call was.
    Straight,
    /// The caller's block is split at the call, and each return branches to the second half.
    Split,
    /// Its blocks go into a selection that selects nothing, and returns branch to the merge block.
    Group,
    /// Its blocks go into a loop that runs once, so that a return inside a construct is a `break`.
    OneTripLoop,
}

/// The constructs around an op. Any op's region counts as one.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    depth: usize,
    in_loop: bool,
    /// Whether one is a continue construct, which only its loop's back edge or exit may leave.
    in_continue: bool,
}

/// The ops of a function in the order of the text, each with its surroundings.
pub(super) fn surroundings(ir: &Ir, function: Op) -> Vec<(Op, Surroundings)> {
    let flow = FlowGraph::compute(ir, function);
    let constructs = Constructs::compute(&flow.successors, &flow.headings);
    let mut found = HashMap::new();
    for (node, run) in (0..).zip(&flow.runs) {
        let around = if constructs.dominators().is_reachable(node) {
            let nesting = constructs.at_end(node);
            let (depth, in_loop) = (nesting.depth as usize, nesting.in_loop.is_some());
            Surroundings { depth, in_loop, in_continue: nesting.continuing.is_some() }
        } else {
            // Code that never runs is in no construct, but it still cannot leave its regions.
            let owners = run.first().into_iter().flat_map(|&op| ir.ancestors(op).skip(1));
            let owners = Vec::from_iter(owners.take_while(|&op| op != function));
            let in_loop = owners.iter().any(|&op| ir.kind(op) == op::mlir::Loop);
            Surroundings { depth: owners.len(), in_loop, in_continue: in_loop }
        };
        let in_continue =
            around.in_continue || flow.headings[node as usize].continue_target == Some(node);
        found.extend(run.iter().map(|&op| (op, Surroundings { in_continue, ..around })));
    }
    ir.walk(function).filter_map(|op| Some((op, *found.get(&op)?))).collect()
}

/// An op that may be a call.
pub(super) struct RegionCall {
    pub call: Op,
    nesting: Surroundings,
    is_in_plain_block: bool,
}

impl RegionCall {
    /// The calls among `ops`, last first.
    pub fn all(ir: &Ir, ops: &[(Op, Surroundings)]) -> Vec<Self> {
        let mut plain = HashMap::new();
        let site = |&(call, nesting): &(Op, Surroundings)| {
            let block = ir.parent_block(call).filter(|_| ir.attr(call, "callee").is_some())?;
            let is_in_plain_block = *plain.entry(block).or_insert_with(|| {
                let owner = ir.block_op(block).filter(|_| !has_marker(ir, block));
                owner.is_some_and(|it| is_function(ir, it) || ir.name(it) == "scf.execute_region")
            });
            Some(Self { call, nesting, is_in_plain_block })
        };
        ops.iter().rev().filter_map(site).collect()
    }
}

/// What inlining needs to know about a function.
pub(super) struct Callee {
    pub body: Region,
    pub ops: usize,
    depth: usize,
    has_markers: bool,
    returns: usize,
    returns_early: bool,
    /// Whether some path ends without a return, as in `spirv.Kill`.
    may_stop: bool,
}

impl Callee {
    /// `None` for a function that can be inlined nowhere.
    pub fn new(ir: &Ir, function: Op) -> Option<Self> {
        let body = *ir.regions(function).first().filter(|_| allows_inlining(ir, function))?;
        let ops = surroundings(ir, function);
        let returns = Vec::from_iter(ops.iter().filter(|it| is_return(ir, it.0)).map(|it| it.1));
        // One `break` leaves only one loop.
        if returns.is_empty() || returns.iter().any(|nesting| nesting.in_loop) {
            return None;
        }
        let stops = |op| {
            ir.has_trait(op, Traits::TERMINATOR)
                && spirelet_dialect::instruction_of(ir.kind(op)).is_some()
                && ir.successor(op, 0).is_none()
                && !is_return(ir, op)
        };
        Some(Self {
            body,
            ops: ops.len(),
            depth: ops.iter().map(|it| it.1.depth).max().unwrap_or(0),
            has_markers: ir.blocks(body).iter().any(|&block| has_marker(ir, block)),
            returns: returns.len(),
            returns_early: returns.iter().any(|nesting| nesting.depth > 0),
            may_stop: ops.iter().any(|it| stops(it.0)),
        })
    }

    /// Whether it has more than one block once its regions are flattened.
    pub fn branches(&self, ir: &Ir) -> bool {
        ir.blocks(self.body).len() > 1 || self.depth > 0
    }

    /// How the function can be inlined at `site`, if at all.
    pub fn method(&self, ir: &Ir, site: &RegionCall, early_returns: bool) -> Option<Splicing> {
        let is_straight = ir.blocks(self.body).len() == 1;
        let is_spirv = ir.kind(site.call) == op::FunctionCall;
        let refused = is_decorated(ir, site.call)
            || ir.attr(site.call, "no_inline").is_some()
            || !ir
                .operand_types(site.call)
                .eq(ir.types_of(ir.arguments(ir.entry_block(self.body)?)))
            || site.nesting.depth + self.depth > limits::INLINED_DEPTH
            || (self.may_stop && site.nesting.in_continue)
            || (!is_straight && ir.result_types(site.call).any(|ty| is_handle(ir, ty)))
            || (self.returns_early && !(early_returns && is_spirv))
            || ((self.returns > 1 || self.returns_early)
                && ir.result_types(site.call).any(|ty| is_opaque(ir, ty)));
        match () {
            _ if refused => None,
            _ if self.returns_early => Some(Splicing::OneTripLoop),
            _ if is_straight => Some(Splicing::Straight),
            _ if site.is_in_plain_block && !self.has_markers => Some(Splicing::Split),
            _ => is_spirv.then_some(Splicing::Group),
        }
    }
}

pub(super) fn is_function(ir: &Ir, op: Op) -> bool {
    ir.body(op).is_some() && ir.attr(op, "function_type").is_some()
}

pub(super) fn is_return(ir: &Ir, op: Op) -> bool {
    matches!(ir.kind(op), op::Return | op::ReturnValue) || ir.name(op) == "func.return"
}

/// Whether a value of this type may be unfit to be a block argument.
fn is_opaque(ir: &Ir, ty: Type) -> bool {
    use SpirvType::{Array, Matrix, NamedStruct, Struct};
    !matches!(
        ir.as_spirv_type(ty),
        None | Some(Array { .. } | Matrix { .. } | NamedStruct(_) | Struct(_))
    )
}

fn allows_inlining(ir: &Ir, function: Op) -> bool {
    if ir.kind(function).dialect != DialectId::Spirv {
        return ir.attr(function, "no_inline").is_none();
    }
    let control = ir.attr(function, "function_control");
    let control = control.and_then(|it| ir.as_spirv_enum(it, OperandKind::FunctionControl));
    let parameters =
        ir.attr(function, "arg_attrs").and_then(|it| ir.as_array(it)).unwrap_or_default();
    let mut attrs =
        parameters.iter().filter_map(|&it| ir.as_dict(it)).flat_map(|it| ir.entries(it));
    let is_hint = |&(name, value): &_| match &*ir.text(name) {
        "decoration.func_param_attr" => !copies_argument(ir, value),
        name => HINTS.contains(&name),
    };
    control.unwrap_or(0) & FunctionControl::DontInline.0 == 0
        && !is_decorated(ir, function)
        && attrs.all(is_hint)
}

/// Whether one of these parameter attributes gives the callee a copy of what its argument points to.
fn copies_argument(ir: &Ir, attributes: Attr) -> bool {
    match ir.as_array(attributes) {
        Some(items) => items.iter().any(|&item| copies_argument(ir, item)),
        None => ir
            .as_spirv_enum(attributes, OperandKind::FunctionParameterAttribute)
            .is_none_or(|it| it == FunctionParameterAttribute::ByVal.0),
    }
}
