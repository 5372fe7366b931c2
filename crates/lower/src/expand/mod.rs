//! Rewrites source ops that a device cannot do as source ops that it can.
//!
//! An expansion is a function that is shown each op in turn, and may give terms to stand for its
//! results. It is then shown the ops that it wrote, so a formula may use any op that is simpler
//! than its own. No expansion changes the type of a value: the conversion to SPIR-V decides how
//! each type is held.

mod angles;
mod bits;
mod formats;
pub(crate) mod groups;
pub(crate) mod long_integers;
pub(crate) mod math;
pub(crate) mod narrow;
mod pair;
pub(crate) mod printing;
mod rough;
mod series;

use spirelet_ir::{Block, Cursor, Dict, Ir, Op, OpKind, Result, Type};
use spirelet_sources::arith::FastMath;

use crate::emit::{Emitter, Term, Terms};

/// The terms for an op's results, or `None` to keep the op.
pub(crate) type Expanded<'e> = Result<Option<Terms<'e>>>;

pub(crate) fn becomes(term: Term<'_>) -> Expanded<'_> {
    Ok(Some(vec![term]))
}

/// An op that may be expanded. What is written goes just before it.
pub(crate) struct OpSite<'e> {
    pub emit: &'e Emitter,
    pub op: Op,
    pub kind: OpKind,
    pub operands: Terms<'e>,
    pub results: Terms<'e>,
    /// Whether this expansion wrote the op.
    pub is_new: bool,
}

impl<'e> OpSite<'e> {
    /// Asks the IR about the op, as in `site.read(IntPredicate::of)`.
    pub fn read<T>(&self, read: impl FnOnce(&Ir, Op) -> T) -> T {
        read(&self.emit.ir(), self.op)
    }

    pub fn attrs(&self) -> Dict {
        self.read(Ir::attrs)
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        self.read(|ir, op| ir.as_int(ir.attr(op, name)?))
    }

    pub fn allows(&self, flags: FastMath) -> bool {
        self.read(FastMath::of).has(flags)
    }

    /// The type of a lane of the first result.
    pub fn element(&self) -> Type {
        self.results.first().map_or(Type::NONE, |result| result.element())
    }

    /// Its operands and its results.
    pub fn terms(&self) -> impl Iterator<Item = Term<'e>> {
        self.operands.iter().chain(&self.results).copied()
    }
}

/// Applies an expansion to every function in `root`, where values are scalars or rows of lanes.
pub(crate) fn functions(
    ir: &mut Ir,
    root: Op,
    mut expansion: impl for<'e> FnMut(&OpSite<'e>) -> Expanded<'e>,
) -> Result<()> {
    let is_function = |&op: &Op| ir.attr(op, "function_type").is_some();
    let entries = Vec::from_iter(ir.walk(root).filter(is_function).filter_map(|op| ir.body(op)));
    Emitter::on(ir, |emit| {
        let is_short = |term: Term<'_>| {
            let ir = emit.ir();
            ir.as_vector_type(term.ty).is_some() || ir.static_shape(term.ty).is_none()
        };
        entries.into_iter().try_for_each(|entry| {
            let expansion = |site: &_| {
                if OpSite::terms(site).all(is_short) { expansion(site) } else { Ok(None) }
            };
            emit.function(entry, || body(emit, entry, expansion))
        })
    })
}

/// Applies an expansion to the ops of the function that starts with `entry`, in order.
pub(crate) fn body<'e>(
    emit: &'e Emitter,
    entry: Block,
    mut expansion: impl FnMut(&OpSite<'e>) -> Expanded<'e>,
) -> Result<()> {
    let first_new = emit.ir().op_count();
    let function = emit.ir().block_op(entry);
    let mut pending = function.map_or(Vec::new(), |function| children(&emit.ir(), function));
    pending.reverse();
    while let Some(op) = pending.pop() {
        let (operands, results) = (emit.operands(op), emit.results(op));
        let kind = emit.ir().kind(op);
        let site = OpSite { emit, op, kind, operands, results, is_new: op.index() >= first_new };
        let written_from = emit.ir().op_count();
        emit.origin.set(site.read(Ir::origin));
        let expanded =
            emit.spend(0).and_then(|()| emit.at(Cursor::Before(op), || expansion(&site)));
        let terms = expanded.map_err(|error| error.at(site.read(Ir::place)))?;
        let ir = &mut *emit.ir();
        let Some(terms) = terms else {
            pending.extend(children(ir, op).into_iter().rev());
            continue;
        };
        ir.replace_op(op, &Vec::from_iter(terms.iter().map(|term| term.value)));
        // The ops inside a new op are reached through it.
        let is_outermost = |&new: &Op| {
            let is_old = |parent: Op| parent.index() < written_from;
            ir.parent_block(new).is_some() && ir.parent_op(new).is_none_or(is_old)
        };
        pending
            .extend((written_from..ir.op_count()).rev().map(Op::from_index).filter(is_outermost));
    }
    Ok(())
}

fn children(ir: &Ir, op: Op) -> Vec<Op> {
    let blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
    blocks.flat_map(|&block| ir.ops(block)).collect()
}
