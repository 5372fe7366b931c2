//! `--lower-affine`: rewrites each `affine` op as `arith`, `memref`, `vector` and `scf` ops.
//!
//! Maps become arithmetic in front of their op. Loops and conditionals hand their regions to the
//! `scf` op that replaces them, so nothing is copied.

use spirelet_ir::{
    AffineExpr, AffineOp, Builder, Cursor, DialectId, Ir, Op, OpKind, OpState, Type, Value,
};
use spirelet_passes::Pass;
use spirelet_sources::affine::{self, Applied};
use spirelet_sources::arith::{self, IntPredicate, Overflow};
use spirelet_sources::{memref, mixed, operands, scf, vector};

use crate::indices::BuildIndices;

pub(crate) const PASS: Pass =
    Pass::simple("lower-affine", "Rewrite the affine dialect", |ir, root, _| {
        lower_affine(ir, root, Divisions::Truncating);
        Ok(())
    });

/// How to write the divisions of a map, which round down or up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Divisions {
    /// With `arith.divsi` and selects, as MLIR does. Every conversion takes these.
    Truncating,
    /// With `arith.floordivsi` and `ceildivsi`, which `compile` makes shorter where it knows the sign.
    Rounding,
}

/// Rewrites every `affine` op inside `root`.
pub fn lower_affine(ir: &mut Ir, root: Op, divisions: Divisions) {
    let ops = crate::find(ir, root, |op| ir.kind(op).dialect == DialectId::Affine);
    lower_each(ir, ops, divisions);
}

pub(crate) fn lower_each(ir: &mut Ir, ops: Vec<Op>, divisions: Divisions) {
    for op in ops {
        let mut lowering = AffineLowering { b: Builder::before(ir, op), op, divisions };
        if let Some(results) = lowering.results() {
            ir.replace_op(op, &results);
        }
    }
}

struct AffineLowering<'a> {
    b: Builder<'a>,
    op: Op,
    divisions: Divisions,
}

/// The expressions of a map, and the values of its dimensions and of its symbols.
struct BoundMap(Box<[AffineExpr]>, Vec<Value>, Vec<Value>);

impl From<Applied<'_>> for BoundMap {
    fn from(Applied { map, inputs }: Applied<'_>) -> Self {
        let (dims, symbols) = inputs.split_at(map.dims as usize);
        Self(map.results.clone(), dims.to_vec(), symbols.to_vec())
    }
}

impl AffineLowering<'_> {
    /// What takes the place of the op's results. A yield is rewritten with the op around it.
    fn results(&mut self) -> Option<Vec<Value>> {
        let (op, kind) = (self.op, self.b.kind(self.op));
        let map = affine::applied(&self.b, op).map(BoundMap::from);
        let new = match kind {
            affine::Apply => return Some(self.all(&map?)),
            affine::Min => return Some(vec![self.extreme(arith::MinSI, &map?, ..)?]),
            affine::Max => return Some(vec![self.extreme(arith::MaxSI, &map?, ..)?]),
            affine::DelinearizeIndex => return Some(self.delinearize()),
            affine::LinearizeIndex => return Some(vec![self.linearize()]),
            affine::Load => self.access(memref::Load, &map?),
            affine::Store => self.access(memref::Store, &map?),
            affine::VectorLoad => self.access(vector::Load, &map?),
            affine::VectorStore => self.access(vector::Store, &map?),
            affine::Prefetch => {
                let new = self.access(memref::Prefetch, &map?);
                let hints = self.b.attrs(op);
                self.b.set_attrs(new, hints);
                self.b.set_attr(new, "map", None);
                new
            }
            affine::For => self.counted()?,
            affine::If => self.conditional()?,
            affine::Parallel => self.parallel()?,
            _ => return None,
        };
        Some(self.b.results(new).collect())
    }

    fn all(&mut self, map: &BoundMap) -> Vec<Value> {
        map.0.iter().map(|expr| self.expression(expr, map)).collect()
    }

    /// The least or the greatest of some results of a map.
    fn extreme<R>(&mut self, kind: OpKind, map: &BoundMap, results: R) -> Option<Value>
    where
        R: std::slice::SliceIndex<[AffineExpr], Output = [AffineExpr]>,
    {
        let values = Vec::from_iter(map.0[results].iter().map(|expr| self.expression(expr, map)));
        values.into_iter().reduce(|a, b| self.b.binary(kind, a, b))
    }

    fn expression(&mut self, expr: &AffineExpr, map: &BoundMap) -> Value {
        let (op, left, right) = match *expr {
            AffineExpr::Dim(at) => return map.1[at as usize],
            AffineExpr::Symbol(at) => return map.2[at as usize],
            AffineExpr::Constant(number) => return self.b.index(number),
            AffineExpr::Binary(op, ref left, ref right) => (op, left, right),
        };
        let (a, b) = (self.expression(left, map), self.expression(right, map));
        match (op, self.divisions) {
            (AffineOp::Add, _) => self.b.binary(arith::AddI, a, b),
            (AffineOp::Mul, _) => self.unwrapping(arith::MulI, a, b),
            (AffineOp::Mod, _) => self.remainder(a, b),
            (AffineOp::FloorDiv, _) => self.floor_divide(a, b),
            (AffineOp::CeilDiv, Divisions::Rounding) => self.b.binary(arith::CeilDivSI, a, b),
            (AffineOp::CeilDiv, Divisions::Truncating) => {
                // For a positive `a` it is `(a - 1) / b + 1`, and otherwise `-(-a / b)`.
                let (zero, one) = (self.b.index(0), self.b.index(1));
                let is_low = self.b.compare(IntPredicate::Sle, a, zero);
                let (negated, less) =
                    (self.b.binary(arith::SubI, zero, a), self.b.binary(arith::SubI, a, one));
                let dividend = self.b.select(is_low, negated, less);
                let quotient = self.b.binary(arith::DivSI, dividend, b);
                let low = self.b.binary(arith::SubI, zero, quotient);
                let high = self.b.binary(arith::AddI, quotient, one);
                self.b.select(is_low, low, high)
            }
        }
    }

    /// An op that is promised not to wrap, as the arithmetic of maps is.
    fn unwrapping(&mut self, kind: OpKind, a: Value, b: Value) -> Value {
        let flags = Overflow::NSW.attr(&mut self.b);
        self.b.value(OpState::new(kind).operands([a, b]).attr("overflowFlags", flags), Type::INDEX)
    }

    /// `a / b` rounded down, for a positive `b`.
    fn floor_divide(&mut self, a: Value, b: Value) -> Value {
        if self.divisions == Divisions::Rounding {
            return self.b.binary(arith::FloorDivSI, a, b);
        }
        // For a negative `a` it is `-1 - (-1 - a) / b`.
        let (zero, minus_one) = (self.b.index(0), self.b.index(-1));
        let is_negative = self.b.compare(IntPredicate::Slt, a, zero);
        let mirrored = self.b.binary(arith::SubI, minus_one, a);
        let dividend = self.b.select(is_negative, mirrored, a);
        let quotient = self.b.binary(arith::DivSI, dividend, b);
        let mirrored = self.b.binary(arith::SubI, minus_one, quotient);
        self.b.select(is_negative, mirrored, quotient)
    }

    /// What `a / b` leaves when it is rounded down, for a positive `b`.
    fn remainder(&mut self, a: Value, b: Value) -> Value {
        let divisor = self.b.constant_int(b).filter(|_| self.divisions == Divisions::Rounding);
        if let Some(power) = divisor.filter(|&it| it > 0 && it.count_ones() == 1) {
            let mask = self.b.index(power - 1);
            return self.b.binary(arith::AndI, a, mask);
        }
        let (rest, zero) = (self.b.binary(arith::RemSI, a, b), self.b.index(0));
        let is_negative = self.b.compare(IntPredicate::Slt, rest, zero);
        let raised = self.b.binary(arith::AddI, rest, b);
        self.b.select(is_negative, raised, rest)
    }

    /// The last `count` extents of the op's basis. The first coordinate needs none.
    fn basis(&mut self, count: usize) -> Vec<Value> {
        let basis = mixed(&self.b, self.op, "static_basis");
        basis[basis.len() - count..].iter().map(|&extent| self.b.entry(extent)).collect()
    }

    fn delinearize(&mut self) -> Vec<Value> {
        let (mut outer, mut coordinates) = (self.b.operands(self.op)[0], Vec::new());
        for extent in self.basis(self.b.results(self.op).len() - 1).into_iter().rev() {
            coordinates.push(self.remainder(outer, extent));
            outer = self.floor_divide(outer, extent);
        }
        coordinates.push(outer);
        coordinates.reverse();
        coordinates
    }

    fn linearize(&mut self) -> Value {
        let coordinates = operands(&self.b, self.op, "multi_index").to_vec();
        let inner = coordinates[1..].iter().zip(self.basis(coordinates.len() - 1));
        inner.fold(coordinates[0], |outer, (&at, extent)| {
            let scaled = self.unwrapping(arith::MulI, outer, extent);
            self.unwrapping(arith::AddI, scaled, at)
        })
    }

    fn access(&mut self, kind: OpKind, map: &BoundMap) -> Op {
        let leading = self.b.operands(self.op).len() - map.1.len() - map.2.len();
        let state =
            OpState::new(kind).operands(self.b.operands(self.op)[..leading].iter().copied());
        let state = state.operands(self.all(map)).results(self.b.result_types(self.op));
        self.b.add(state)
    }

    /// Adds an op with the results and the regions of the old one.
    fn structured(&mut self, mut state: OpState) -> Op {
        state.results.extend(self.b.result_types(self.op));
        state.regions.extend(self.b.take_regions(self.op));
        for &region in &state.regions {
            if let Some(end) = self.b.entry_block(region).and_then(|body| self.b.terminator(body)) {
                self.b.set_kind(end, scf::Yield);
            }
        }
        let new = self.b.add(state);
        // Attributes of other dialects, such as `spirv.loop_control`, go along.
        for (name, value) in self.b.entries(self.b.attrs(self.op)).to_vec() {
            let name = self.b.text(name).into_owned();
            if name.contains('.') {
                self.b.set_attr(new, &name, value);
            }
        }
        new
    }

    fn counted(&mut self) -> Option<Op> {
        let bounds = affine::loop_bounds(&self.b, self.op)?;
        let (lower, upper, step) = (bounds.lower.into(), bounds.upper.into(), bounds.step);
        let (start, end) =
            (self.extreme(arith::MaxSI, &lower, ..)?, self.extreme(arith::MinSI, &upper, ..)?);
        let state = OpState::new(scf::For).operands([start, end, self.b.index(step)]);
        let state = state.operands(operands(&self.b, self.op, "inits").iter().copied());
        Some(self.structured(state))
    }

    fn conditional(&mut self) -> Option<Op> {
        let (set, equalities) = affine::condition(&self.b, self.op)?;
        let (set, equalities) = (BoundMap::from(set), equalities.to_vec());
        let (zero, mut all) = (self.b.index(0), None);
        for (constraint, is_equality) in set.0.iter().zip(equalities) {
            let value = self.expression(constraint, &set);
            let predicate = if is_equality { IntPredicate::Eq } else { IntPredicate::Sge };
            let holds = self.b.compare(predicate, value, zero);
            all = Some(all.map_or(holds, |earlier| self.b.binary(arith::AndI, earlier, holds)));
        }
        let condition =
            all.unwrap_or_else(|| arith::constant(&mut self.b, spirelet_ir::Attr::TRUE));
        Some(self.structured(OpState::new(scf::If).operands([condition])))
    }

    fn parallel(&mut self) -> Option<Op> {
        let (maps, axes) = affine::axes(&self.b, self.op)?;
        let ([lower, upper], end) =
            (maps.map(BoundMap::from), self.b.terminator(self.b.body(self.op)?)?);
        let (mut starts, mut ends) = (Vec::new(), Vec::new());
        for axis in &axes {
            starts.push(self.extreme(arith::MaxSI, &lower, axis.lower.clone())?);
            ends.push(self.extreme(arith::MinSI, &upper, axis.upper.clone())?);
        }
        let steps = Vec::from_iter(axes.iter().map(|axis| self.b.index(axis.step)));
        let (mut initial, types) = (Vec::new(), Vec::from_iter(self.b.result_types(self.op)));
        for (kind, ty) in affine::reductions(&self.b, self.op)?.into_iter().zip(types) {
            let join = kind.op()?;
            // MLIR starts a sum of floats from +0, which an empty loop shows.
            let bits = if join == arith::AddF { 0 } else { arith::identity(&self.b, join, ty) };
            initial.push(arith::splat(&mut self.b, ty, bits));
            let region = self.b.new_region();
            let block = self.b.add_block(region, &[ty, ty]);
            let (pair, outer) = (self.b.arguments(block).to_vec(), self.b.cursor);
            self.b.cursor = Cursor::End(block);
            let joined = self.b.simple(join, &pair, ty);
            self.b.add(OpState::new(scf::ReduceReturn).operands([joined]));
            self.b.cursor = outer;
            self.b.add_region(end, region);
        }
        self.b.set_kind(end, scf::Reduce);
        let body = self.b.take_regions(self.op).pop()?;
        Some(self.b.parallel([&starts, &ends, &steps], &initial, body))
    }
}
