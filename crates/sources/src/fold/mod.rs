//! Folds and canonicalizations of the source dialects.
//!
//! A conversion tries an op's folds before its patterns, so they shape lowered code as well.

mod arithmetic;
mod constants;
mod control;
mod memory;
mod vectors;

use spirelet_ir::{Attr, AttrData, DialectId, Ir, Op, OpKind, OpState, Type, Value};
use spirelet_passes::{Fold, Folded, Materialize, Pattern, Rules};

use crate::evaluate::MEANINGS;
use crate::{arith, complex, index, ub};

/// The folds and patterns of every source dialect.
pub static RULES: Rules = Rules {
    folds: &join::<Fold, { length(FOLDS) }>(FOLDS),
    patterns: &join::<Pattern, { length(PATTERNS) }>(PATTERNS),
    constants: CONSTANTS,
};

type Table<T> = &'static [(OpKind, T)];

const FOLDS: &[Table<Fold>] = &[arithmetic::FOLDS, &ON_CONSTANTS, vectors::FOLDS, memory::FOLDS];
const PATTERNS: &[Table<Pattern>] = &[arithmetic::PATTERNS, control::PATTERNS, memory::PATTERNS];

/// Each op that can be evaluated folds when its operands are constants.
const ON_CONSTANTS: [(OpKind, Fold); MEANINGS.len()] = {
    let (mut rows, mut at) = ([(arith::AddI, constants::fold as Fold); MEANINGS.len()], 0);
    while at < rows.len() {
        rows[at].0 = MEANINGS[at].0;
        at += 1;
    }
    rows
};

const CONSTANTS: &[(DialectId, Materialize)] = &[
    (DialectId::Index, |ir, value, ty| {
        let kind = if ty == Type::I1 { index::BoolConstant } else { index::Constant };
        yields(kind, value, matches!(ty, Type::I1 | Type::INDEX) && ir.attr_type(value) == Some(ty))
    }),
    (DialectId::Complex, |ir, value, ty| {
        let is_complex = matches!(ir.type_data(ty), spirelet_ir::TypeData::Complex(_));
        yields(
            complex::Constant,
            value,
            is_complex && matches!(ir.attr_data(value), AttrData::Array(_)),
        )
    }),
    (DialectId::Affine, arith_constant),
    (DialectId::Arith, arith_constant),
    (DialectId::Complex, arith_constant),
    (DialectId::Index, arith_constant),
    (DialectId::Math, arith_constant),
    (DialectId::MemRef, arith_constant),
    (DialectId::Tensor, arith_constant),
    (DialectId::Vector, arith_constant),
    (DialectId::Ub, |ir, value, _| yields(ub::Poison, value, ub::is_poison(ir, value))),
];

fn arith_constant(ir: &Ir, value: Attr, ty: Type) -> Option<OpState> {
    yields(arith::Constant, value, arith::can_yield(ir, value, ty))
}

fn yields(kind: OpKind, value: Attr, fits: bool) -> Option<OpState> {
    fits.then(|| OpState::new(kind).attr("value", value))
}

const fn length<T>(tables: &[Table<T>]) -> usize {
    match tables {
        [] => 0,
        [first, rest @ ..] => first.len() + length(rest),
    }
}

const fn join<T: Copy, const N: usize>(mut tables: &[Table<T>]) -> [(OpKind, T); N] {
    let (mut rows, mut start) = ([tables[0][0]; N], 0);
    while let [table, rest @ ..] = tables {
        rows.split_at_mut(start).1.split_at_mut(table.len()).0.copy_from_slice(table);
        (tables, start) = (rest, start + table.len());
    }
    rows
}

/// The op that defines `value`, if it is of this kind.
fn producer(ir: &Ir, value: Value, kind: OpKind) -> Option<Op> {
    ir.defining_op(value).filter(|&op| ir.kind(op) == kind)
}

/// The operands of the op that defines `value`, if it is of this kind.
fn inputs<const N: usize>(ir: &Ir, value: Value, kind: OpKind) -> Option<[Value; N]> {
    ir.operands_exactly(producer(ir, value, kind)?)
}

/// An op whose first operand already has its result's type changes nothing.
fn same_type(ir: &mut Ir, op: Op) -> Option<Folded> {
    let source = *ir.operands(op).first()?;
    (ir.result_type(op) == Some(ir.type_of(source))).then_some(source.into())
}

/// Lets a cast read `source` directly, or stand for it if that has the result's type.
fn cast_from(ir: &mut Ir, op: Op, source: Value) -> Option<Folded> {
    if ir.result_type(op) == Some(ir.type_of(source)) {
        return Some(source.into());
    }
    ir.set_operand(op, 0, source);
    Some(Folded::InPlace)
}

/// Two casts of one kind in a row are one.
fn skip_inner(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [source] = inputs(ir, ir.operands(op)[0], ir.kind(op))?;
    cast_from(ir, op, source)
}
