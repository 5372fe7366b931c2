//! `--spirv-canonicalize-gl`: two selections that bound a value become a GLSL.std.450 clamp.

use spirelet_dialect::op::{self, gl};
use spirelet_grammar::{MemoryModel, OperandKind};
use spirelet_ir::{Ir, Op, OpKind, OpState, Value};

use crate::effects::producer;
use crate::{Pass, Rewriter};

pub(crate) const PASS: Pass = Pass::simple(
    "spirv-canonicalize-gl",
    "Turn pairs of selections into clamps",
    |ir, op, context| {
        context.apply_patterns(ir, op, &[(op::Select, clamp)]);
        Ok(())
    },
);

/// Each comparison, with the clamp that orders values as it does.
const CLAMPS: [(OpKind, OpKind); 6] = [
    (op::FOrdLessThan, gl::FClamp),
    (op::FOrdLessThanEqual, gl::FClamp),
    (op::SLessThan, gl::SClamp),
    (op::SLessThanEqual, gl::SClamp),
    (op::ULessThan, gl::UClamp),
    (op::ULessThanEqual, gl::UClamp),
];

/// `low < high ? yes : no`.
struct Choice {
    clamp: OpKind,
    compared: [Value; 2],
    yes: Value,
    no: Value,
}

fn choice(ir: &Ir, value: Value) -> Option<Choice> {
    let [condition, yes, no] = ir.operands_exactly(producer(ir, value, op::Select)?)?;
    CLAMPS.into_iter().find_map(|(comparison, clamp)| {
        let compared = ir.operands_exactly(producer(ir, condition, comparison)?)?;
        Some(Choice { clamp, compared, yes, no })
    })
}

fn clamp(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let outer = choice(rewriter, rewriter.result(op)?).filter(|_| !is_opencl(rewriter, op))?;
    let inner = |value| choice(rewriter, value).filter(|inner| inner.clamp == outer.clamp);
    // `low = min < x ? x : min`, then `low < max ? low : max`.
    let keeps_inside = inner(outer.yes).filter(|inner| {
        inner.compared == [inner.no, inner.yes] && outer.compared == [outer.yes, outer.no]
    });
    // `low = x < min ? min : x`, then `max < x ? max : low`.
    let replaces_outside = inner(outer.no).filter(|inner| {
        inner.compared == [inner.no, inner.yes] && outer.compared == [outer.yes, inner.no]
    });
    let operands = keeps_inside
        .map(|inner| [inner.yes, inner.no, outer.no])
        .or(replaces_outside.map(|inner| [inner.no, inner.yes, outer.yes]))?;
    rewriter.replace_with(op, OpState::new(outer.clamp).operands(operands));
    Some(())
}

fn is_opencl(ir: &Ir, op: Op) -> bool {
    let model = ir.enclosing(op, op::mlir::Module).and_then(|it| ir.attr(it, "memory_model"));
    model.and_then(|it| ir.as_spirv_enum(it, OperandKind::MemoryModel))
        == Some(MemoryModel::OpenCL.0)
}
