//! Lowers branches, and converts the arguments of the blocks that they reach.

use spirelet_dialect::op;
use spirelet_ir::{OpKind, OpState};
use spirelet_sources::cf;

use crate::conversion::{Lowered, Lowering, LoweringPattern, none};

pub(crate) static PATTERNS: &[LoweringPattern] =
    &[(cf::Br, |cx| branch(cx, op::Branch)), (cf::CondBr, |cx| branch(cx, op::BranchConditional))];

fn branch(cx: &mut Lowering, kind: OpKind) -> Lowered {
    let mut inputs = cx.inputs.clone().into_iter();
    let own = cx.ir.own_operands(cx.op).len();
    let mut state = OpState::new(kind).operands(inputs.by_ref().take(own));
    for target in cx.ir.successors(cx.op).collect::<Vec<_>>() {
        let arguments: Vec<_> = inputs.by_ref().take(cx.ir.arguments(target).len()).collect();
        state.add_edge(target, &arguments);
        cx.convert_arguments(target)?;
    }
    cx.add(state);
    none()
}
