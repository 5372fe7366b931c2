//! Atomic updates: one instruction where the target has it, and otherwise a compare-and-swap loop.

use spirelet_dialect::op;
use spirelet_environment::Vce;
use spirelet_grammar::{Capability, MemorySemantics, Scope, StorageClass};
use spirelet_ir::{Ir, Op, OpKind, Result, Type};
use spirelet_sources::memref::{self, AtomicKind};

use super::memory::Slot;
use super::{Legalizer, Number, Rule};
use crate::compile::emit::{Terms, state};
use crate::compile::term::Term;
use crate::memref::atomic_instruction;

pub(super) static RULES: &[Rule] = &[
    (memref::AtomicRMW, |l, op| l.at_element(op, 1, |slot| read_modify_write(l, op, slot))),
    (memref::GenericAtomicRMW, |l, op| {
        l.at_element(op, 0, |slot| l.update(slot, |old| Ok(l.region_of(op, 0, &[old])?[0])))
    }),
];

/// The instruction that does all of an `atomic_rmw`.
fn instruction(ir: &Ir, op: Op) -> Option<OpKind> {
    AtomicKind::of(ir, op).and_then(atomic_instruction)
}

/// Whether an op is an atomic update for which the target has no instruction.
pub(super) fn needs_loop(ir: &Ir, op: Op, target: &Vce) -> bool {
    if ir.kind(op) != memref::AtomicRMW {
        return ir.kind(op) == memref::GenericAtomicRMW;
    }
    let (ty, has) = (ir.result_type(op).unwrap_or(Type::NONE), |it| super::is_usable(target, it));
    match (instruction(ir, op), ty) {
        (Some(op::AtomicFAddEXT), Type::F32) => !has(Capability::AtomicFloat32AddEXT),
        (Some(op::AtomicFAddEXT), Type::F64) => !has(Capability::AtomicFloat64AddEXT),
        (Some(_), Type::I32 | Type::I64 | Type::INDEX) => false,
        _ => true,
    }
}

fn read_modify_write<'e>(l: &Legalizer<'e>, op: Op, slot: &Slot<'_, 'e>) -> Result<Terms<'e>> {
    let (value, instruction) = (l.number(op, 0), instruction(l.ir, op));
    l.refuse_pairs(value.ty)?;
    let is_direct =
        slot.root.cells.ty == value.term.ty && slot.root.class != StorageClass::Function;
    if let Some(kind) = instruction.filter(|_| is_direct && !needs_loop(l.ir, op, &l.baseline)) {
        l.will_write(slot)?;
        return Ok(vec![l.atomic(kind, slot, &[value.term])]);
    }
    l.update(slot, |old| match AtomicKind::of(l.ir, op).and_then(AtomicKind::op) {
        Some(kind) => l.combine(kind, Number { term: old, ..value }, value.term),
        None => Ok(value.term),
    })
}

impl<'e> Legalizer<'e> {
    /// An atomic instruction on a cell. It orders no other access, as in CUDA and OpenCL.
    pub(super) fn atomic(
        &self,
        kind: OpKind,
        slot: &Slot<'_, 'e>,
        values: &[Term<'e>],
    ) -> Term<'e> {
        let is_shared = slot.root.class == StorageClass::Workgroup;
        let scope = if is_shared { Scope::Workgroup } else { Scope::Device };
        let mut state = state(kind, &[&[slot.pointer], values].concat())
            .attr("memory_scope", self.enumerant(Scope::KIND, scope.0));
        let names: &[_] = match kind {
            op::AtomicCompareExchange => &["equal_semantics", "unequal_semantics"],
            _ => &["semantics"],
        };
        for name in names {
            state.set_attr(name, self.enumerant(MemorySemantics::KIND, 0));
        }
        self.emit.value(state, slot.root.cells.ty)
    }

    /// Replaces an element with `change` of it, and gives what it was.
    fn update(
        &self,
        slot: &Slot<'_, 'e>,
        change: impl FnOnce(Term<'e>) -> Result<Term<'e>>,
    ) -> Result<Terms<'e>> {
        if slot.root.class == StorageClass::Function {
            let old = self.read(slot)?;
            return self.write(slot, change(old)?).map(|_| vec![old]);
        }
        self.refuse_pairs(slot.root.element)?;
        self.will_write(slot)?;
        let attempt = |seen: Terms<'e>| {
            let mut cell = self.cell_for(slot, change(self.element_in(slot, seen[0])?)?);
            if let Some(others) = self.neighbours(slot) {
                cell = cell | seen[0] & others;
            }
            let found = self.atomic(op::AtomicCompareExchange, slot, &[cell, seen[0]]);
            Ok((found.differs(seen[0]), vec![found]))
        };
        // A stale first guess costs one more attempt.
        let guess = self.emit.op(op::Load, &[slot.pointer], slot.root.cells.ty);
        Ok(vec![self.element_in(slot, self.emit.repeat(&[guess], attempt, Ok)?[0])?])
    }
}
