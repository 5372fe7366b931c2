//! Lowers functions, calls and returns.

use spirelet_dialect::op;
use spirelet_grammar::FunctionControl;
use spirelet_ir::{Op, OpState};
use spirelet_sources::func;

use crate::conversion::{Lowered, Lowering, LoweringPattern, none};

pub(crate) static PATTERNS: &[LoweringPattern] = &[
    (func::Func, |cx| function(cx).and_then(|_| none())),
    (func::Call, call),
    (func::Return, ret),
];

const ONE_RESULT: &str = "a SPIR-V function returns at most one value";

/// Adds a `spirv.func` with the attributes, the converted signature and the body of the op.
pub(crate) fn function(cx: &mut Lowering) -> Lowered<Op> {
    let (inputs, results) = func::signature(cx.ir, cx.op);
    let (inputs, results) = (inputs.to_vec(), results.to_vec());
    if results.len() > 1 {
        return Err(ONE_RESULT.into());
    }
    let (inputs, results) = (cx.convert_all(inputs)?, cx.convert_all(results)?);
    let signature = cx.ir.function_type(&inputs, &results);

    let body = cx.ir.new_region();
    for region in cx.ir.regions(cx.op).to_vec() {
        for block in cx.ir.blocks(region).to_vec() {
            cx.convert_arguments(block)?;
        }
        cx.move_blocks(region, body, None);
    }
    let mut state = OpState::new(op::mlir::Func).region(body);
    state.add_entries(cx.ir.entries(cx.ir.attrs(cx.op)));
    state.set_attr("function_type", cx.ir.type_attr(signature));
    state.set_attr("function_control", cx.enumerant(FunctionControl::KIND, 0));
    Ok(cx.add(state))
}

fn call(cx: &mut Lowering) -> Lowered {
    let results = cx.convert_all(cx.ir.result_types(cx.op).collect())?;
    if results.len() > 1 {
        return Err(ONE_RESULT.into());
    }
    let mut state = OpState::new(op::FunctionCall).operands(cx.inputs.clone()).results(results);
    state.add_entries(cx.ir.entries(cx.ir.attrs(cx.op)));
    let call = cx.add(state);
    Ok(cx.ir.results(call).collect())
}

pub(crate) fn ret(cx: &mut Lowering) -> Lowered {
    let kind = match cx.inputs.len() {
        0 => op::Return,
        1 => op::ReturnValue,
        _ => return Err(ONE_RESULT.into()),
    };
    cx.add(OpState::new(kind).operands(cx.inputs.clone()));
    none()
}
