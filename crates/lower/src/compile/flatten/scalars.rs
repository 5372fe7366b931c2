//! Constants, and the ops that work on each lane alone: those of `arith`, `math` and `index`.

use spirelet_dialect::op;
use spirelet_ir::{Attr, DialectId, Ir, Op, OpKind, Result, Type, builtin};
use spirelet_sources::arith::{self, IntPredicate, RoundingMode};
use spirelet_sources::{complex, index, ub, vector};

use super::{Flattener, Flattening};
use crate::emit::Terms;
use crate::index::in_arith;

pub(super) static OPS: &[Flattening] = &[
    (arith::Constant, constant),
    (index::Constant, constant),
    (index::BoolConstant, constant),
    (complex::Constant, constant),
    (index::SizeOf, |f, _| Ok(vec![f.emit.index(if f.kernel.is_some() { 32 } else { 64 })])),
    (index::Cmp, |f, op| {
        let number =
            IntPredicate::of(f.ir, op).map(|it| f.emit.ir().int_attr(Type::I64, it as i64));
        let attrs = f.emit.attribute("predicate", number);
        Ok(f.emit.op_with(arith::CmpI, &f.operands_from(op, 0), &[Type::I1], attrs))
    }),
    (op::mlir::ReferenceOf, |f, op| {
        let is_native = f.kernel(op)?.abilities.computes(f.result_cut(op)?.scalar);
        match f.part_types(f.result_type(op))? == [f.result_type(op)] && is_native {
            true => per_part(f, op, op::mlir::ReferenceOf),
            false => Err(f.ir.error(op, "needs a signless type that the target has")),
        }
    }),
    (ub::Poison, |f, op| f.zeros(f.result_type(op))),
    (builtin::UNREALIZED_CAST, change_signedness),
    (arith::Select, |f, op| {
        let choices = f.operand(op, 1).into_iter().zip(f.operand(op, 2));
        let conditions = f.operand(op, 0).into_iter().cycle();
        Ok(conditions.zip(choices).map(|(condition, (a, b))| condition.select(a, b)).collect())
    }),
    (vector::Fma, |f, op| {
        let parts = f.operand(op, 0).into_iter().zip(f.operand(op, 1)).zip(f.operand(op, 2));
        Ok(parts.map(|((a, b), c)| f.multiply_add(a, b, c)).collect())
    }),
];

pub(super) fn elementwise<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let kind = in_arith(f.ir.kind(op)).unwrap_or(f.ir.kind(op));
    if !matches!(kind.dialect, DialectId::Arith | DialectId::Math) {
        return Err(f.unsupported(op));
    }
    let is_directed =
        RoundingMode::of(f.ir, op).is_some_and(|it| it != RoundingMode::ToNearestEven);
    if is_directed && kind != arith::TruncF && f.kernel.is_some() {
        return Err(f.ir.error(op, "can round only `to_nearest_even` on Vulkan"));
    }
    per_part(f, op, kind)
}

/// One op of `kind` for each part of the first result. A scalar operand serves every part.
pub(super) fn per_part<'e>(f: &Flattener<'e>, op: Op, kind: OpKind) -> Result<Terms<'e>> {
    let operands = Vec::from_iter(f.ir.operands(op).iter().map(|&it| f.parts(it)));
    let types = f.ir.result_types(op).map(|ty| f.part_types(ty)).collect::<Result<Vec<_>>>()?;
    let is_plain = kind.dialect == DialectId::Arith && kind != arith::CmpI;
    let mut results = vec![Vec::new(); types.len()];
    for part in 0..types.first().map_or(1, Vec::len) {
        let inputs = Vec::from_iter(operands.iter().map(|parts| parts[part % parts.len()]));
        let outputs = Vec::from_iter(types.iter().map(|types| types[part % types.len()]));
        let outputs = match (&inputs[..], &outputs[..]) {
            (&[a, b], &[ty]) if ty == a.ty && !a.is_float() && is_plain => {
                vec![a.binary(kind, b)]
            }
            (&[a, b], _)
                if IntPredicate::of(f.ir, op) == Some(IntPredicate::Slt) && kind == arith::CmpI =>
            {
                vec![a.less(b)]
            }
            _ => f.emit.op_with(kind, &inputs, &outputs, f.ir.attrs(op)),
        };
        results.iter_mut().zip(outputs).for_each(|(parts, output)| parts.push(output));
    }
    Ok(results
        .into_iter()
        .zip(types)
        .flat_map(|(all, it)| all.into_iter().take(it.len()))
        .collect())
}

fn constant<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let bits = f.ir.attr(op, "value").and_then(|value| bits_of(f.ir, value));
    let bits = bits.ok_or_else(|| f.ir.error(op, "has a value that cannot be compiled"))?;
    let cut = f.result_cut(op)?;
    let ty = |lanes| f.emit.lanes_type(lanes, cut.scalar);
    Ok(cut.runs().map(|run| f.emit.constant(ty(run.len()), &bits[run])).collect())
}

fn bits_of(ir: &Ir, value: Attr) -> Option<Vec<u64>> {
    match (ir.dense_bits(value), ir.as_array(value)) {
        (Some(bits), _) => Some(bits.collect()),
        (_, Some(items)) => items.iter().map(|&item| ir.scalar_bits(item)).collect(),
        _ => Some(vec![ir.scalar_bits(value)?]),
    }
}

/// `arith` takes only signless integers, so this cast is how kernels use `ui8` buffers.
fn change_signedness<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (source, cut) = (f.split(op, 0).map_err(|_| f.unsupported(op))?, f.result_cut(op)?);
    let width = |ty| f.emit.ir().as_int_type(ty).map(|(width, _)| width);
    let is_alike = source.cut.shape == cut.shape && width(source.cut.scalar) == width(cut.scalar);
    if !is_alike || width(cut.scalar).is_none() {
        return Err(f.unsupported(op));
    }
    Ok(source.parts.into_iter().map(|part| part.bitcast(cut.scalar)).collect())
}
