//! Constants, and the ops that work on each lane alone: those of `arith`, `math` and `index`.

use spirelet_ir::{Attr, DialectId, Ir, Op, OpKind, Result, Type, builtin};
use spirelet_sources::{arith, complex, index, math, ub, vector};

use super::{Flattener, Rule, scalars_of};
use crate::compile::emit::Terms;
use crate::compile::number;

pub(super) static RULES: &[Rule] = &[
    (arith::Constant, constant),
    (index::Constant, constant),
    (index::BoolConstant, constant),
    (complex::Constant, constant),
    (index::SizeOf, |f, _| Ok(vec![f.emit.index(if f.launch.is_some() { 32 } else { 64 })])),
    (index::Cmp, |f, op| {
        let (predicate, both) = (number(f.ir, op, "pred"), f.operands_from(op, 0));
        Ok(vec![both[0].predicate(predicate.unwrap_or(0), both[1])])
    }),
    (ub::Poison, |f, op| f.zeros(f.result_type(op))),
    (builtin::UNREALIZED_CAST, change_signedness),
    (arith::Select, select),
];

/// Ops that are another op under a different name.
const SYNONYMS: &[(OpKind, OpKind)] = &[
    (index::Add, arith::AddI),
    (index::Sub, arith::SubI),
    (index::Mul, arith::MulI),
    (index::DivS, arith::DivSI),
    (index::DivU, arith::DivUI),
    (index::CeilDivS, arith::CeilDivSI),
    (index::CeilDivU, arith::CeilDivUI),
    (index::FloorDivS, arith::FloorDivSI),
    (index::RemS, arith::RemSI),
    (index::RemU, arith::RemUI),
    (index::MaxS, arith::MaxSI),
    (index::MaxU, arith::MaxUI),
    (index::MinS, arith::MinSI),
    (index::MinU, arith::MinUI),
    (index::Shl, arith::ShLI),
    (index::ShrS, arith::ShRSI),
    (index::ShrU, arith::ShRUI),
    (index::And, arith::AndI),
    (index::Or, arith::OrI),
    (index::XOr, arith::XOrI),
    (index::CastS, arith::IndexCast),
    (index::CastU, arith::IndexCastUI),
    (vector::Fma, math::Fma),
];

/// One copy of the op for each lane.
pub(super) fn elementwise<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let kind = f.ir.kind(op);
    let kind = SYNONYMS.iter().find(|row| row.0 == kind).map_or(kind, |row| row.1);
    if !matches!(kind.dialect, DialectId::Arith | DialectId::Math) {
        return Err(f.unsupported(op));
    }
    per_lane(f, op, kind)
}

/// One op of `kind` for each lane of the first result. A scalar operand serves every lane.
pub(super) fn per_lane<'e>(f: &Flattener<'e>, op: Op, kind: OpKind) -> Result<Terms<'e>> {
    let operands: Vec<Terms<'e>> = f.ir.operands(op).iter().map(|&it| f.parts(it)).collect();
    let results = f.ir.result_types(op).map(|ty| scalars_of(f.ir, ty));
    let (types, counts): (Vec<Type>, Vec<usize>) = results.collect::<Result<_>>()?;
    let mut parts = vec![Vec::new(); types.len()];
    for lane in 0..counts.first().copied().unwrap_or(1) {
        let inputs: Terms<'e> = operands.iter().map(|parts| parts[lane % parts.len()]).collect();
        let outputs = match (kind, &inputs[..]) {
            (arith::AddI | arith::SubI | arith::MulI, &[a, b]) => vec![a.binary(kind, b)],
            _ => f.emit.op_with(kind, &inputs, &types, f.ir.attrs(op)),
        };
        parts.iter_mut().zip(outputs).for_each(|(parts, output)| parts.push(output));
    }
    Ok(parts.into_iter().zip(counts).flat_map(|(parts, n)| parts.into_iter().take(n)).collect())
}

fn constant<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (ty, _) = scalars_of(f.ir, f.result_type(op))?;
    let bits = f.ir.attr(op, "value").and_then(|value| bits_of(f.ir, value));
    let bits = bits.ok_or_else(|| f.ir.error(op, "has a value that cannot be compiled"))?;
    Ok(bits.into_iter().map(|bits| f.emit.constant(ty, bits)).collect())
}

fn bits_of(ir: &Ir, value: Attr) -> Option<Vec<u64>> {
    match (ir.dense_bits(value), ir.as_array(value)) {
        (Some(bits), _) => Some(bits.collect()),
        (_, Some(items)) => items.iter().map(|&item| ir.scalar_bits(item)).collect(),
        _ => Some(vec![ir.scalar_bits(value)?]),
    }
}

fn select<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let choices = f.operand(op, 1).into_iter().zip(f.operand(op, 2));
    let conditions = f.operand(op, 0).into_iter().cycle();
    Ok(conditions.zip(choices).map(|(condition, (a, b))| condition.select(a, b)).collect())
}

/// `arith` takes only signless integers, so this cast is how kernels use `ui8` buffers.
fn change_signedness<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (parts, (ty, count)) = (f.operands_from(op, 0), scalars_of(f.ir, f.result_type(op))?);
    let width = |ty| f.emit.ir().as_int_type(ty).map(|(width, _)| width);
    if parts.len() != count || width(ty).is_none() || width(parts[0].ty) != width(ty) {
        return Err(f.unsupported(op));
    }
    Ok(parts.into_iter().map(|part| part.bitcast(ty)).collect())
}

impl<'e> Flattener<'e> {
    pub(super) fn zeros(&self, ty: Type) -> Result<Terms<'e>> {
        let (scalar, count) = scalars_of(self.ir, ty)?;
        Ok(vec![self.emit.constant(scalar, 0); count])
    }
}
