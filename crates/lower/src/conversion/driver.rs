//! Visits each op, and tries its fold and then its patterns until one gives legal ops.
//!
//! The ops that a pattern adds are the newest in the IR, so their indices say what to check, and what
//! to take away again if the attempt fails. A source op among them is lowered in its turn.

use hashbrown::HashMap;
use spirelet_ir::builtin::UNREALIZED_CAST;
use spirelet_ir::{Cursor, DialectId, Ir, Op, OpKind, Result};

use super::context::DeferredEdit;
use super::legality::Legality;
use super::{Conversion, Demand, Lowered, Lowering, LoweringPattern, Refusal, one};

pub(super) fn run(conversion: &Conversion<'_>, ir: &mut Ir, root: Op) -> Result<()> {
    let mut ops = ir.collect_ops(root);
    let first_new = ir.op_count();
    let mut driver = ConversionDriver::new(conversion, ir, root);
    for &op in ops.iter().filter(|op| op.index() >= conversion.first_op) {
        driver.visit(op, conversion.demand)?;
    }
    let Lowering { ir, replacements, .. } = driver.cx;
    ops.extend((first_new..ir.op_count()).map(Op::from_index));
    match replacements.commit(ir, &ops).first() {
        Some(&cast) if conversion.demand == Demand::Everything => {
            let from = ir.types_text(ir.operand_types(cast));
            let to = ir.types_text(ir.result_types(cast));
            Err(ir.error(cast, format!("cannot be lowered: nothing turns `{from}` into `{to}`")))
        }
        _ => Ok(()),
    }
}

struct ConversionDriver<'a> {
    cx: Lowering<'a>,
    patterns: HashMap<OpKind, &'a [LoweringPattern]>,
    legality: Option<Legality<'a>>,
    folds_ops: bool,
}

impl<'a> ConversionDriver<'a> {
    fn new(conversion: &'a Conversion<'a>, ir: &'a mut Ir, root: Op) -> Self {
        let alike = |table: &'a [LoweringPattern]| table.chunk_by(|a, b| a.0 == b.0);
        let rows = conversion.tables.iter().rev().copied().flat_map(alike);
        let patterns = rows.map(|rows| (rows[0].0, rows)).collect();
        let legality = conversion.checks_ops.then(|| Legality::new(&conversion.env));
        Self {
            cx: Lowering::new(conversion, ir, root),
            patterns,
            legality,
            folds_ops: conversion.folds_ops,
        }
    }

    /// Converts an op of the input.
    fn visit(&mut self, op: Op, demand: Demand) -> Result<()> {
        let kind = self.cx.ir.kind(op);
        if kind == UNREALIZED_CAST && demand == Demand::Everything {
            self.cx.replacements.adopt_cast(self.cx.ir, op);
        }
        if kind.dialect == DialectId::Spirv || kind == UNREALIZED_CAST {
            return Ok(());
        }
        let is_demanded = demand == Demand::Everything || demand == Demand::Dialect(kind.dialect);
        match self.lower(op) {
            Err(Refusal(reason)) if is_demanded => {
                Err(self.cx.ir.error(op, format!("cannot be lowered: {reason}")))
            }
            _ => Ok(()),
        }
    }

    /// Of several refusals, the last is kept: it comes from the most general pattern.
    fn lower(&mut self, op: Op) -> Lowered<()> {
        if self.cx.replacements.is_erased(op) || self.folds_ops && self.attempt(op, fold).is_ok() {
            return Ok(());
        }
        let mut outcome = Err("there is no SPIR-V form for this op".into());
        for (_, pattern) in self.patterns.get(&self.cx.ir.kind(op)).copied().unwrap_or_default() {
            outcome = self.attempt(op, |cx| cx.convert_operands().and_then(|()| pattern(cx)));
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// Runs one pattern, and keeps either all of its work or none.
    fn attempt(&mut self, op: Op, pattern: impl FnOnce(&mut Lowering) -> Lowered) -> Lowered<()> {
        let first_new = self.cx.ir.op_count();
        (self.cx.op, self.cx.cursor) = (op, Cursor::Before(op));
        let outcome = pattern(&mut self.cx);
        let edits = std::mem::take(&mut self.cx.edits);
        let added = first_new..self.cx.ir.op_count();
        let outcome = outcome.and_then(|results| {
            added.map(Op::from_index).try_for_each(|new| self.legalize(new))?;
            Ok(results)
        });
        let Lowering { ir, replacements, .. } = &mut self.cx;
        match outcome {
            Ok(results) => {
                let replaced =
                    ir.results(op).zip(results).map(|(old, new)| DeferredEdit::Replace(old, new));
                for edit in edits.into_iter().chain(replaced).chain([DeferredEdit::Erase(op)]) {
                    edit.apply(ir, replacements);
                }
                Ok(())
            }
            Err(refusal) => {
                (first_new..ir.op_count()).for_each(|new| ir.detach(Op::from_index(new)));
                Err(refusal)
            }
        }
    }

    /// Checks or lowers an op that a pattern added.
    fn legalize(&mut self, op: Op) -> Lowered<()> {
        let kind = self.cx.ir.kind(op);
        if kind == UNREALIZED_CAST || self.cx.ir.parent_block(op).is_none() {
            Ok(())
        } else if kind.dialect == DialectId::Spirv {
            self.legality.as_mut().map_or(Ok(()), |legality| legality.check(self.cx.ir, op))
        } else {
            self.lower(op)
        }
    }
}

/// The fold of an op, as a pattern. It sees the operands as they were before the conversion.
fn fold(cx: &mut Lowering) -> Lowered {
    one(cx.folds.fold(cx.ir, cx.op).ok_or("")?)
}
