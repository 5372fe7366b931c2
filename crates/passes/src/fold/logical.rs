//! Simplifying choices: negated comparisons, `spirv.Select`, and selections that only store.

use spirelet_dialect::{op, states};
use spirelet_grammar::SelectionControl;
use spirelet_ir::{Block, Ir, Op, OpKind, OpState, Type};

use super::lanes::{scalar_of, splat};
use crate::effects::producer;
use crate::{Folded, Rewriter};

const OPPOSITES: [(OpKind, OpKind); 4] = [
    (op::IEqual, op::INotEqual),
    (op::INotEqual, op::IEqual),
    (op::LogicalEqual, op::LogicalNotEqual),
    (op::LogicalNotEqual, op::LogicalEqual),
];

/// `!(a == b)` is `a != b`, and the reverse.
pub(super) fn invert_comparison(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let [condition] = rewriter.operands_exactly(op)?;
    let (comparison, opposite) = OPPOSITES
        .into_iter()
        .find_map(|(kind, opposite)| Some((producer(rewriter, condition, kind)?, opposite)))?;
    let state = OpState::new(opposite).operands(rewriter.operands(comparison).iter().copied());
    rewriter.replace_with(op, state);
    Some(())
}

/// A choice between equal values, or on a constant condition.
pub(super) fn select(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [condition, yes, no] = ir.operands_exactly(op)?;
    if yes == no {
        return Some(yes.into());
    }
    Some(if splat(ir, condition)?.is(0) { no } else { yes }.into())
}

/// `if (c) *p = a; else *p = b;` is `*p = c ? a : b`.
pub(super) fn select_stored_value(rewriter: &mut Rewriter<'_>, selection: Op) -> Option<()> {
    let (branch, [yes, no]) = stores_of_diamond(rewriter, selection)?;
    let [mut condition] = rewriter.operands_exactly(branch)?;
    let ([pointer, a], [other, b]) =
        (rewriter.operands_exactly(yes)?, rewriter.operands_exactly(no)?);
    let ty = rewriter.type_of(a);
    let width = rewriter.bit_width(scalar_of(rewriter, ty)?)?;
    // A module may be able to store narrow types and not to compute with them. Before SPIR-V 1.4,
    // it also needs one condition for each lane.
    let in_module = rewriter.enclosing(selection, op::mlir::Module).is_some();
    let alike = pointer == other && rewriter.attrs(yes) == rewriter.attrs(no);
    (alike && !(in_module && (2..32).contains(&width))).then_some(())?;

    let mut builder = rewriter.before(selection);
    if in_module && let Some((lanes, _)) = builder.as_vector_type(ty) {
        let mask = builder.vector_type(lanes, Type::I1);
        condition = builder.simple(op::CompositeConstruct, &vec![condition; lanes as usize], mask);
    }
    let chosen = builder.simple(op::Select, &[condition, a, b], ty);
    let mut store = OpState::new(op::Store).operands([pointer, chosen]);
    store.add_entries(builder.entries(builder.attrs(yes)));
    builder.add(store);
    rewriter.erase(selection);
    Some(())
}

/// The branch and the two stores of a selection that holds nothing else.
fn stores_of_diamond(ir: &Ir, selection: Op) -> Option<(Op, [Op; 2])> {
    let (name, kind) = states::control(op::mlir::Selection);
    let control = ir.as_spirv_enum(ir.attr(selection, name)?, kind)?;
    let &[header, _, _, merge] = ir.blocks(*ir.regions(selection).first()?) else { return None };
    let [branch] = ops_exactly(ir, header, [op::BranchConditional])?;
    ops_exactly(ir, merge, [op::mlir::Merge])?;
    let store = |edge| {
        let [store, exit] = ops_exactly(ir, ir.successor(branch, edge)?, [op::Store, op::Branch])?;
        (ir.successor(exit, 0) == Some(merge)).then_some(store)
    };
    (control & SelectionControl::DontFlatten.0 == 0 && ir.results(selection).len() == 0)
        .then_some(())?;
    Some((branch, [store(0)?, store(1)?]))
}

/// The ops of a block, if they are of just these kinds.
fn ops_exactly<const N: usize>(ir: &Ir, block: Block, kinds: [OpKind; N]) -> Option<[Op; N]> {
    ir.ops(block).map(|op| ir.kind(op)).eq(kinds).then_some(())?;
    Vec::from_iter(ir.ops(block)).try_into().ok()
}
