//! Rewrites each load, store and atomic for the cells of its variable.
//!
//! The variable is cast to a memref of whatever one access moves: a cell, or an integer that is
//! packed into one. The patterns for `memref` then find it and take it out of its word.

use spirelet_dialect::op;
use spirelet_grammar::{MemorySemantics, StorageClass};
use spirelet_ir::builtin::UNREALIZED_CAST;
use spirelet_ir::{Result, Type};
use spirelet_sources::memref::{self, AtomicKind};
use spirelet_sources::{arith, gpu};

use super::cells::{Cells, Touching};
use super::{Base, Interface};
use crate::emit::{Term, Terms, base_type, pack, state, types};
use crate::expand::{Expanded, OpSite};
use crate::memref::atomic_state;

/// Some neighbouring elements of a variable.
#[derive(Clone, Copy)]
struct CellRun<'e> {
    variable: Term<'e>,
    cells: Cells,
    element: Type,
    /// The number of the first element, which is a multiple of `alignment`.
    index: Term<'e>,
    alignment: usize,
}

impl<'e> Interface<'_, 'e> {
    pub(super) fn access(&self, site: &OpSite<'e>) -> Expanded<'e> {
        let Some(access) = Touching::of(site.kind, &site.operands, &site.results) else {
            // A load may have extended its `f16`s already.
            let is_done = site.kind == arith::ExtF && site.operands[0].ty == site.results[0].ty;
            return Ok(is_done.then(|| site.operands.clone()));
        };
        let candidates = self.candidates(&access)?;
        if let [(base, _)] = candidates[..] {
            return self.access_in(site, access, base).map(Some);
        }
        let mut results = Vec::from_iter(site.results.iter().map(|it| it.lit(0)));
        for (base, number) in candidates {
            let attempt = || self.access_in(site, access, base);
            results = self.emit.guarded(access.base.equals(number), &results, attempt)?;
        }
        Ok(Some(results))
    }

    fn access_in(
        &self,
        site: &OpSite<'e>,
        access: Touching<'e>,
        base: Base<'e>,
    ) -> Result<Terms<'e>> {
        let (emit, value) = (self.emit, access.value);
        let ((variable, mut cells), root) = (self.variables[base.root], &self.roots[base.root]);
        if root.usage.is_viewed {
            let width = emit.width(base.element);
            (cells.held, cells.elements) = (emit.integer_type(width), 32 / width as usize);
        }
        let skipped = base.first_byte / (emit.width(cells.held) / 8).max(1);
        let alignment = value.count().min(1 << skipped.bounds().zeros.min(2));
        let spot = CellRun {
            variable,
            cells,
            element: base.element,
            index: access.index + skipped,
            alignment,
        };
        if matches!(site.kind, gpu::MmaLoad | gpu::MmaStore) {
            let stored = &site.operands[..usize::from(access.writes)];
            let operands = [stored, &[spot.memory(cells.held), spot.index]].concat();
            return Ok(emit.op_with(site.kind, &operands, &types(&site.results), site.attrs()));
        }
        if cells.held == Type::F16 && !self.abilities.computes(Type::F16) {
            // As a memref of `f32`, the buffer is converted by the patterns for loads and stores.
            let spot =
                CellRun { element: Type::F32, cells: Cells { held: Type::F32, ..cells }, ..spot };
            return Ok(match value.made_by(arith::TruncF) {
                Some(wide) => spot.store(wide[0]),
                None => vec![spot.load(value.count())],
            });
        }
        let change = |old: Term<'e>| match site.read(AtomicKind::of) {
            Some(kind) => kind.op().map_or(value, |kind| old.binary(kind, value)),
            None => emit.body_of(site.op, &[old])[0],
        };
        match (access.reads, access.writes) {
            (true, false) => return Ok(vec![spot.load(value.count())]),
            (false, _) => return Ok(spot.store(value)),
            _ if root.class == StorageClass::Function => {
                let old = spot.load(1);
                spot.store(change(old));
                return Ok(vec![old]);
            }
            _ => self.abilities.require(&emit.ir(), base.element)?,
        }
        let is_direct = cells.held == base.element && self.is_one_instruction(site.op, base);
        Ok(match is_direct {
            true => {
                let operands = [value, spot.memory(cells.held), spot.index];
                emit.op_with(memref::AtomicRMW, &operands, &[value.ty], site.attrs())
            }
            false => vec![spot.swap(root.class, change)?],
        })
    }
}

impl<'e> CellRun<'e> {
    fn memory(self, element: Type) -> Term<'e> {
        let ty = base_type(&mut self.variable.emitter.ir(), element);
        self.variable.emitter.op(UNREALIZED_CAST, &[self.variable], ty)
    }

    /// How many elements one access moves, and the memory as an array of such pieces.
    fn pieces(self) -> (usize, Term<'e>) {
        let (emit, Cells { held, elements, is_packed, .. }) = (self.variable.emitter, self.cells);
        if is_packed {
            let count = elements.min(self.alignment);
            return (count, self.memory(emit.integer_type(emit.width(held) * count as i64)));
        }
        (elements, self.memory(emit.lanes_type(elements, held)))
    }

    fn load(self, count: usize) -> Term<'e> {
        let (emit, (each, memory)) = (self.variable.emitter, self.pieces());
        let load = |at| emit.op(memref::Load, &[memory, at], memory.element());
        let is_whole = self.alignment >= each;
        let piece = |number: usize| match is_whole {
            true => load(divided(self.index, each as i64, 8) + number as i64),
            false => {
                let index = self.index + number as i64;
                load(index >> i64::from(each.ilog2())).lane_at(index)
            }
        };
        let pieces = (0..if is_whole { count / each } else { count }).map(piece);
        pack(pieces.flat_map(|piece| self.unpacked(piece).lanes()))
    }

    fn store(self, value: Term<'e>) -> Terms<'e> {
        let (each, memory) = self.pieces();
        let first = divided(self.index, each as i64, 8);
        for (lanes, number) in Vec::from_iter(value.lanes()).chunks(each).zip(0_i64..) {
            let piece = self.packed(pack(lanes.iter().copied()), memory.element());
            value.emitter.add(state(memref::Store, &[piece, memory, first + number]));
        }
        Vec::new()
    }

    /// What elements are like in memory, given the type that holds them all.
    fn packed(self, elements: Term<'e>, ty: Type) -> Term<'e> {
        let (emit, held) = (elements.emitter, self.cells.held);
        let has_room = elements.width() != emit.width(held);
        let elements = if has_room { elements.bits().resized(held) } else { elements };
        let scalar = emit.ir().element_type(ty);
        if elements.element() == Type::INDEX && scalar != Type::INDEX {
            return elements.bits();
        }
        elements.rebit(scalar)
    }

    fn unpacked(self, piece: Term<'e>) -> Term<'e> {
        let (emit, held) = (piece.emitter, self.cells.held);
        match emit.width(self.element) == emit.width(held) && self.element != Type::INDEX {
            true => piece.rebit(self.element),
            false if piece.element() == self.element => piece,
            false => piece.rebit(held).spelling(self.element),
        }
    }

    /// Replaces the element with `change` of it, by compare-and-swap, and gives what it was.
    fn swap(self, class: StorageClass, change: impl Fn(Term<'e>) -> Term<'e>) -> Result<Term<'e>> {
        let (emit, Cells { ty, held, elements, .. }) = (self.variable.emitter, self.cells);
        let index = self.index.bits();
        let mut path = vec![self.variable];
        path.extend((class == StorageClass::StorageBuffer).then(|| emit.word(0)));
        path.push(index >> i64::from(elements.ilog2()));
        let pointer = emit.ir().pointer_type(ty, class);
        let pointer = emit.op(op::AccessChain, &path, pointer);
        let shift = ((index & (elements as i64 - 1)) * emit.width(held)).resized(ty);
        let element_in = |cell: Term<'e>| (cell >> shift).spelling(self.element);
        let attempt = |seen: Terms<'e>| {
            let old = element_in(seen[0]);
            let flipped = (old.bits() ^ change(old).bits()).resized(ty);
            let operands = [pointer, seen[0] ^ flipped << shift, seen[0]].map(|it| it.value);
            let kind = op::AtomicCompareExchange;
            let state = atomic_state(&mut emit.ir(), kind, class, MemorySemantics(0));
            let found = emit.value(state.operands(operands), ty);
            Ok((found.differs(seen[0]), vec![found]))
        };
        // A stale first guess costs one more attempt.
        Ok(element_in(emit.repeat(&[emit.op(op::Load, &[pointer], ty)], attempt, Ok)?[0]))
    }
}

/// A multiple of `divisor`, which is a power of two, divided by it. The division is moved into the
/// constants of a sum of products, as far as `depth` ops back.
fn divided(index: Term<'_>, divisor: i64, depth: u32) -> Term<'_> {
    let is_multiple = |it: Term<'_>| it.known().is_some_and(|known| known % divisor == 0);
    let is_scaled = |it: Term<'_>| it.made_by(arith::MulI).is_some_and(|it| is_multiple(it[1]));
    let deeper = |it| divided(it, divisor, depth - 1);
    match (index.made_by(arith::AddI).as_deref(), index.made_by(arith::MulI).as_deref()) {
        _ if divisor == 1 => index,
        (Some(&[a, b]), _) if depth > 0 && (is_multiple(b) || is_scaled(a) || is_scaled(b)) => {
            deeper(a) + deeper(b)
        }
        (_, Some(&[a, b])) if is_multiple(b) => a * b.lit(b.known().unwrap_or(0) / divisor),
        _ => match index.known() {
            Some(known) => index.lit(known / divisor),
            None => index.binary(arith::ShRSI, i64::from(divisor.ilog2())),
        },
    }
}
