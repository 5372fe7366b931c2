//! Lowers `!gpu.mma_matrix` and its ops to KHR cooperative matrices.

use spirelet_dialect::{op, types};
use spirelet_grammar::{CooperativeMatrixLayout as Layout, CooperativeMatrixOperands as Operands};
use spirelet_ir::{Attr, Ir, OpState, Signedness, Type, Value};
use spirelet_sources::gpu::MmaOperation;

use crate::conversion::{Lowered, Lowering, ValueList, none, one};

pub(super) fn load(cx: &mut Lowering) -> Lowered {
    let ty = cx.result_type()?;
    let (pointer, stride, layout) = tile(cx, 0)?;
    let state = OpState::new(op::CooperativeMatrixLoadKHR).operands([pointer, stride]);
    one(cx.value(state.attr("matrix_layout", layout), ty))
}

pub(super) fn store(cx: &mut Lowering) -> Lowered {
    let [matrix, _] = cx.operands()?;
    let (pointer, stride, layout) = tile(cx, 1)?;
    let state = OpState::new(op::CooperativeMatrixStoreKHR).operands([pointer, matrix, stride]);
    cx.add(state.attr("matrix_layout", layout));
    none()
}

/// The pointer, stride and layout of a tile in the memref that is operand `at`. The stride
/// counts what the pointer points to, which in packed memory is words.
fn tile(cx: &mut Lowering, at: usize) -> Lowered<(Value, Value, Attr)> {
    let memory = cx.memory(cx.source_type(at), cx.inputs[at])?;
    let stride = cx.number("leadDimension").unwrap_or_default();
    if stride % memory.per_word() != 0 {
        return Err(memory.refuse_packed(cx));
    }
    let address = cx.address(&memory, &ValueList::from_slice(&cx.inputs[at + 1..]))?;
    let pointer = cx.pointer(&memory, address);
    let stride = cx.int(Type::I32, stride / memory.per_word());
    let transpose = cx.ir.attr(cx.op, "transpose");
    let layout = transpose.map_or(Layout::RowMajorKHR, |_| Layout::ColumnMajorKHR);
    Ok((pointer, stride, cx.enumerant(Layout::KIND, layout.0)))
}

/// SPIR-V reads the components as unsigned unless the op says otherwise.
pub(super) fn multiply_add(cx: &mut Lowering) -> Lowered {
    let [a, b, c] = cx.operands()?;
    let sum = Operands::MatrixCSignedComponentsKHR.0 | Operands::MatrixResultSignedComponentsKHR.0;
    let flags =
        [(a, Operands::MatrixASignedComponentsKHR), (b, Operands::MatrixBSignedComponentsKHR)];
    let is_signed = |matrix| {
        let component = types::component(cx.ir, cx.ir.type_of(matrix));
        matches!(cx.ir.as_int_type(component), Some((_, Signedness::Signed)))
    };
    let flags = flags.iter().filter(|row| is_signed(row.0)).fold(0, |all, row| all | sum | row.1.0);
    let flags = (flags != 0).then(|| cx.enumerant(Operands::KIND, flags));
    let state = OpState::new(op::CooperativeMatrixMulAddKHR).operands([a, b, c]);
    one(cx.value(state.attr("matrix_operands", flags), cx.ir.type_of(c)))
}

pub(super) fn splat(cx: &mut Lowering) -> Lowered {
    let ([scalar], ty) = (cx.operands()?, cx.result_type()?);
    let scalar = as_component(cx, scalar, ty)?;
    one(cx.build(op::CompositeConstruct, &[scalar], ty))
}

pub(super) fn elementwise(cx: &mut Lowering) -> Lowered {
    let kind = match cx.keyword(MmaOperation::of)? {
        MmaOperation::AddF => op::FAdd,
        MmaOperation::MulF => op::FMul,
        MmaOperation::SubF => op::FSub,
        MmaOperation::DivF => op::FDiv,
        MmaOperation::AddI => op::IAdd,
        MmaOperation::MulI => op::IMul,
        MmaOperation::SubI => op::ISub,
        MmaOperation::DivS => op::SDiv,
        MmaOperation::DivU => op::UDiv,
        MmaOperation::NegateF => op::FNegate,
        MmaOperation::NegateS => op::SNegate,
        MmaOperation::ExtF | MmaOperation::TruncF => op::FConvert,
        MmaOperation::MaxF | MmaOperation::MinF => {
            return Err("cooperative matrices have no minimum or maximum".into());
        }
    };
    if let (op::FMul, &[left, right]) = (kind, &cx.inputs[..]) {
        let scaled = |matrix, factor| Some((matrix, splat_of(cx.ir, factor)?));
        if let Some((matrix, scalar)) = scaled(right, left).or(scaled(left, right)) {
            return one(cx.binary(op::MatrixTimesScalar, matrix, scalar));
        }
    }
    cx.elementwise(kind)
}

fn splat_of(ir: &Ir, matrix: Value) -> Option<Value> {
    let op = ir.defining_op(matrix).filter(|&op| ir.kind(op) == op::CompositeConstruct)?;
    ir.operands(op).first().copied()
}

pub(super) fn extract(cx: &mut Lowering) -> Lowered {
    let [matrix, index] = cx.operands()?;
    one(cx.extract(matrix, position(cx, index)?))
}

pub(super) fn insert(cx: &mut Lowering) -> Lowered {
    let [scalar, matrix, index] = cx.operands()?;
    let scalar = as_component(cx, scalar, cx.ir.type_of(matrix))?;
    one(cx.insert(scalar, matrix, position(cx, index)?))
}

fn position(cx: &Lowering, index: Value) -> Lowered<u32> {
    let position = cx.ir.constant_int(index).and_then(|index| u32::try_from(index).ok());
    Ok(position.ok_or("its index must be a constant")?)
}

fn as_component(cx: &Lowering, scalar: Value, matrix: Type) -> Lowered<Value> {
    let component = types::component(cx.ir, matrix);
    if cx.ir.type_of(scalar) != component {
        return Err(cx.refuse(component, "is emulated on this target, so no matrix can hold it"));
    }
    Ok(scalar)
}
