//! Deciding whether a function can be inlined at a call, and by which method.

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::op;
use spirelet_grammar::{FunctionParameterAttribute, OperandKind};
use spirelet_ir::{Attr, DialectId, Ir, Op, Region, SpirvType, Traits, Type, limits};

use crate::effects::is_decorated;
use crate::structure::{Nesting, has_marker, nestings};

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
pub(super) enum Method {
    /// Its one block goes where the call was.
    Straight,
    /// The caller's block is split at the call, and each return branches to the second half.
    Split,
    /// Its blocks go into a selection that selects nothing, and returns branch to the merge block.
    Group,
    /// Its blocks go into a loop that runs once, so that a return inside a construct is a `break`.
    OneTripLoop,
}

/// A place that may be a call.
pub(super) struct Site {
    pub call: Op,
    nesting: Nesting,
    /// Whether a `spirv.SampledImage` before it has a use after it. The two must share a block.
    splits_sampled_image: bool,
    is_in_plain_block: bool,
}

impl Site {
    /// The calls among `ops`, last first.
    pub fn all(ir: &Ir, ops: &[(Op, Nesting)]) -> Vec<Self> {
        let is_sampled =
            |&value: &_| ir.defining_op(value).is_some_and(|it| ir.kind(it) == op::SampledImage);
        let (mut sites, mut awaited, mut plain) = (Vec::new(), HashSet::new(), HashMap::new());
        for &(op, nesting) in ops.iter().rev() {
            awaited.extend(ir.operands(op).iter().copied().filter(is_sampled));
            if let Some(result) = ir.result(op) {
                awaited.remove(&result);
            }
            if let Some(block) = ir.parent_block(op).filter(|_| ir.attr(op, "callee").is_some()) {
                let is_in_plain_block = *plain.entry(block).or_insert_with(|| {
                    let owner = ir.block_op(block).filter(|_| !has_marker(ir, block));
                    owner.is_some_and(|it| {
                        super::is_function(ir, it) || ir.name(it) == "scf.execute_region"
                    })
                });
                let splits_sampled_image = !awaited.is_empty();
                sites.push(Self { call: op, nesting, splits_sampled_image, is_in_plain_block });
            }
        }
        sites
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
        let ops = nestings(ir, function);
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

    /// How the function can be inlined at `site`, if at all.
    pub fn method(&self, ir: &Ir, site: &Site, early_returns: bool) -> Option<Method> {
        let is_straight = ir.blocks(self.body).len() == 1;
        let branches = !is_straight || self.depth > 0;
        let is_spirv = ir.kind(site.call) == op::FunctionCall;
        let refused = is_decorated(ir, site.call)
            || ir.attr(site.call, "no_inline").is_some()
            || !ir
                .operand_types(site.call)
                .eq(ir.types_of(ir.arguments(ir.entry_block(self.body)?)))
            || site.nesting.depth + self.depth > limits::INLINED_DEPTH
            || (self.may_stop && site.nesting.in_continue)
            || (branches && site.splits_sampled_image)
            || (self.returns_early && !(early_returns && is_spirv))
            || ((self.returns > 1 || self.returns_early)
                && ir.result_types(site.call).any(|ty| is_opaque(ir, ty)));
        match () {
            _ if refused => None,
            _ if self.returns_early => Some(Method::OneTripLoop),
            _ if is_straight => Some(Method::Straight),
            _ if site.is_in_plain_block && !self.has_markers => Some(Method::Split),
            _ => is_spirv.then_some(Method::Group),
        }
    }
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
    const DONT_INLINE: u32 = 2;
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
    control.unwrap_or(0) & DONT_INLINE == 0 && !is_decorated(ir, function) && attrs.all(is_hint)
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
