//! The ops that lowering, passes and the builder all write, with their properties spelled once.

use spirelet_grammar::{
    AddressingModel, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, OperandKind,
    StorageClass,
};
use spirelet_ir::{Attr, Ir, OpKind, OpState, Type, Value};

use crate::attrs::u32_array;
use crate::op;

/// A `spirv.module`, without its region.
pub fn module(ir: &mut Ir, addressing: AddressingModel, memory: MemoryModel) -> OpState {
    OpState::new(op::mlir::Module)
        .attr("addressing_model", ir.spirv_enum_attr(AddressingModel::KIND, addressing.0))
        .attr("memory_model", ir.spirv_enum_attr(MemoryModel::KIND, memory.0))
}

/// A `spirv.func` of the type `signature`, without its name and its region.
pub fn function(ir: &mut Ir, signature: Type) -> OpState {
    OpState::new(op::mlir::Func)
        .attr("function_type", ir.type_attr(signature))
        .attr("function_control", ir.spirv_enum_attr(FunctionControl::KIND, 0))
}

/// A `spirv.EntryPoint`. `function` and those in `interface` are symbols.
pub fn entry_point(
    ir: &mut Ir,
    model: ExecutionModel,
    function: Attr,
    interface: &[Attr],
) -> OpState {
    OpState::new(op::EntryPoint)
        .attr("execution_model", ir.spirv_enum_attr(ExecutionModel::KIND, model.0))
        .attr("fn", function)
        .attr("interface", ir.array_attr(interface))
}

/// A `spirv.ExecutionMode` for the symbol `function`.
pub fn execution_mode(ir: &mut Ir, function: Attr, mode: ExecutionMode, values: &[u32]) -> OpState {
    OpState::new(op::ExecutionMode)
        .attr("fn", function)
        .attr("execution_mode", ir.spirv_enum_attr(ExecutionMode::KIND, mode.0))
        .attr("values", u32_array(ir, values))
}

/// A `spirv.Variable` of a function, without its result.
pub fn variable(ir: &mut Ir) -> OpState {
    let class = ir.spirv_enum_attr(StorageClass::KIND, StorageClass::Function.0);
    OpState::new(op::Variable).attr("storage_class", class)
}

/// The name and the kind of the control mask that a loop, a selection or its merge op has.
pub const fn control(kind: OpKind) -> (&'static str, OperandKind) {
    match kind {
        op::mlir::Loop | op::LoopMerge => ("loop_control", OperandKind::LoopControl),
        _ => ("selection_control", OperandKind::SelectionControl),
    }
}

/// A loop, a selection or its merge op with an empty [`control`] mask, and nothing else.
pub fn construct(ir: &mut Ir, kind: OpKind) -> OpState {
    let (name, mask) = control(kind);
    OpState::new(kind).attr(name, ir.spirv_enum_attr(mask, 0))
}

/// A `spirv.Switch`, without its edges: the default, and then one for each of `cases`.
pub fn switch(ir: &mut Ir, selector: Value, cases: &[u64]) -> OpState {
    let literals = (!cases.is_empty()).then(|| {
        let ty = ir.vector_type(cases.len() as u32, ir.type_of(selector));
        ir.dense_attr(ty, cases)
    });
    OpState::new(op::Switch).operands([selector]).attr("literals", literals)
}

/// A `spirv.CompositeExtract` of one member, without its result.
pub fn extract(ir: &mut Ir, composite: Value, index: u32) -> OpState {
    OpState::new(op::CompositeExtract)
        .operands([composite])
        .attr("indices", u32_array(ir, &[index]))
}

/// A `spirv.CompositeInsert` of one member, without its result.
pub fn insert(ir: &mut Ir, member: Value, composite: Value, index: u32) -> OpState {
    let state = OpState::new(op::CompositeInsert).operands([member, composite]);
    state.attr("indices", u32_array(ir, &[index]))
}
