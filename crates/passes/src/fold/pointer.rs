//! Shortening chains of accesses and of bit casts.

use spirelet_dialect::op;
use spirelet_ir::{Ir, Op, Value};

use crate::effects::producer;
use crate::{Folded, Rewriter};

/// An access chain into another one starts from that one's base.
pub(super) fn join_access_chains(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (&base, indices) = rewriter.operands(op).split_first()?;
    let inner = producer(rewriter, base, op::AccessChain)?;
    let operands = [rewriter.operands(inner), indices].concat();
    rewriter.modify(op, |ir| ir.set_own_operands(op, &operands));
    Some(())
}

/// A cast that changes no type, or a cast of a cast.
pub(super) fn bitcast(ir: &mut Ir, op: Op) -> Option<Folded> {
    let ([middle], result) = (ir.operands_exactly(op)?, ir.result(op)?);
    if ir.type_of(middle) == ir.type_of(result) {
        return Some(middle.into());
    }
    let [source] = ir.operands_exactly(producer(ir, middle, op::Bitcast)?)?;
    if ir.type_of(source) == ir.type_of(result) {
        return Some(source.into());
    }
    // Only some types can be cast to and from a pointer, so a step between the two kinds stays.
    let is_number = |value: Value| ir.as_spirv_type(ir.type_of(value)).is_none();
    (is_number(source) == is_number(middle) && is_number(middle) == is_number(result))
        .then_some(())?;
    ir.set_operand(op, 0, source);
    Some(Folded::InPlace)
}
