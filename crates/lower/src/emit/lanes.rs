//! Takes short vectors apart and puts them together.
//!
//! A [`Lane`] only names a place in a vector, so lanes can be rearranged at no cost. Code is
//! written when they are [packed](pack) again, and that looks through earlier packing: a vector
//! that is taken apart and put back in order is the vector itself.

use std::ops::Range;

use spirelet_ir::{Result, Type};
use spirelet_sources::vector;

use super::{Term, Terms, state};

/// A lane of a vector, or a scalar.
#[derive(Clone, Copy)]
pub(crate) struct Lane<'e> {
    whole: Term<'e>,
    at: usize,
}

impl<'e> Lane<'e> {
    /// The earliest value that is known to hold this lane.
    fn source(self) -> Self {
        std::iter::successors(Some(self), |lane| lane.earlier()).last().unwrap_or(self)
    }

    fn earlier(self) -> Option<Self> {
        let (emit, Self { whole, at }) = (self.whole.emitter, self);
        let op = emit.ir().defining_op(whole.value)?;
        let kind = emit.ir().kind(op);
        let number = |name, position: usize| {
            let ir = emit.ir();
            usize::try_from(*ir.as_dense_array(ir.attr(op, name)?)?.get(position)?).ok()
        };
        let (operands, at) = match kind {
            vector::FromElements => (emit.operands(op), at),
            vector::Broadcast => (emit.operands(op), 0),
            vector::Shuffle => (emit.operands(op), number("mask", at)?),
            vector::Extract => (emit.operands(op), number("static_position", 0)?),
            _ => return None,
        };
        let is_flat = |it: &Term<'_>| vector::shape(&emit.ir(), it.ty).len() <= 1;
        let is_plain = kind != vector::Broadcast || operands[0].count() == 1;
        let mut lanes = operands.iter().flat_map(|it| it.lanes());
        lanes.nth(at).filter(|_| is_plain && operands.iter().all(is_flat))
    }

    fn bits(self) -> Option<u64> {
        let ir = self.whole.emitter.ir();
        let constant = ir.constant_of(self.whole.value)?;
        ir.scalar_bits(constant).or_else(|| ir.dense_bits(constant)?.nth(self.at))
    }

    pub fn scalar(self) -> Term<'e> {
        let lane @ Self { whole, at } = self.source();
        let (emit, element) = (whole.emitter, whole.element());
        if !whole.is_vector() {
            return whole;
        } else if let Some(bits) = lane.bits() {
            return emit.constant(element, &[bits]);
        }
        let position = emit.ir().dense_array_attr(Type::I64, [at as i64]);
        emit.value(state(vector::Extract, &[whole]).attr("static_position", position), element)
    }
}

/// The vector of these lanes, or the scalar if there is one.
pub(crate) fn pack<'e>(lanes: impl IntoIterator<Item = Lane<'e>>) -> Term<'e> {
    let lanes = Vec::from_iter(lanes.into_iter().map(Lane::source));
    let &[Lane { whole: first, .. }, _, ..] = &lanes[..] else { return lanes[0].scalar() };
    let emit = first.emitter;
    let ty = emit.lanes_type(lanes.len(), first.element());
    if let Some(bits) = lanes.iter().map(|it| it.bits()).collect::<Option<Vec<u64>>>() {
        return emit.constant(ty, &bits);
    }
    let second = lanes.iter().map(|it| it.whole).find(|&it| it != first).unwrap_or(first);
    let place = |it: &Lane<'e>| match it.whole {
        whole if whole == first => Some(it.at as i64),
        whole => (whole == second).then(|| (first.count() + it.at) as i64),
    };
    match lanes.iter().map(place).collect::<Option<Vec<i64>>>() {
        Some(mask) if first.ty == ty && mask.iter().copied().eq(0..mask.len() as i64) => first,
        Some(mask) if first.count() > 1 && second.count() > 1 => {
            let mask = emit.ir().dense_array_attr(Type::I64, mask);
            emit.value(state(vector::Shuffle, &[first, second]).attr("mask", mask), ty)
        }
        Some(_) if first == second => emit.op(vector::Broadcast, &[lanes[0].scalar()], ty),
        _ => emit.op(vector::FromElements, &Vec::from_iter(lanes.iter().map(|it| it.scalar())), ty),
    }
}

/// Applies a formula for scalars to each lane of vectors.
pub(crate) fn per_lane<'e>(
    operands: &[Term<'e>],
    formula: impl Fn(&[Term<'e>]) -> Result<Term<'e>>,
) -> Result<Term<'e>> {
    let lane = |at| formula(&Vec::from_iter(operands.iter().map(|it| it.lane(at).scalar())));
    let results = (0..operands[0].count()).map(lane).collect::<Result<Terms<'e>>>()?;
    let whole = pack(results.into_iter().map(|it| it.lane(0)));
    Ok(whole.reshaped(operands[0].shaped(whole.element())))
}

/// The lanes in `range` of what the bits of `lanes` spell as `element`s, by shifts. The first lane
/// is in the lowest bits, and one width must divide the other.
pub(crate) fn regroup<'e>(lanes: &[Lane<'e>], element: Type, range: Range<usize>) -> Term<'e> {
    let emit = lanes[0].whole.emitter;
    let (from, to) = (lanes[0].whole.width() as usize, emit.width(element) as usize);
    let gather =
        |pick: &dyn Fn(usize) -> usize| pack(range.clone().map(|at| lanes[pick(at)])).bits();
    if from >= to {
        let sources = gather(&|at| at * to / from);
        let shifts = Vec::from_iter(range.clone().map(|at| (at * to % from) as u64));
        return (sources >> emit.constant(sources.ty, &shifts)).spelling(element);
    }
    let field = |field| {
        let bits = gather(&|at| at * to / from + field).resized(emit.integer_type(to as i64));
        bits << (field * from) as i64
    };
    (1..to / from).fold(field(0), |joined, at| joined | field(at)).spelling(element)
}

impl<'e> Term<'e> {
    pub fn lane(self, at: usize) -> Lane<'e> {
        Lane { whole: self, at }
    }

    pub fn lanes(self) -> impl Iterator<Item = Lane<'e>> {
        (0..self.count()).map(move |at| self.lane(at))
    }

    /// The lane at a position, modulo the number of lanes, which is a power of two.
    pub fn lane_at(self, position: Self) -> Self {
        if let Some(known) = position.known().or((self.count() == 1).then_some(0)) {
            return self.lane(known as usize % self.count()).scalar();
        }
        let dynamic = self.emitter.ir().dense_array_attr(Type::I64, [i64::MIN]);
        let state = state(vector::Extract, &[self, position]).attr("static_position", dynamic);
        self.emitter.value(state, self.element())
    }

    /// A scalar in every lane of `ty`, or the scalar in a vector of one lane.
    pub fn reshaped(self, ty: Type) -> Self {
        match self.lane(0).bits() {
            _ if self.ty == ty => self,
            _ if self.is_vector() => self.lane(0).scalar(),
            Some(bits) => self.emitter.constant(ty, &[bits]),
            None => self.emitter.op(vector::Broadcast, &[self], ty),
        }
    }

    /// The same bits as lanes of another type, the first in the lowest bits.
    pub fn rebit(self, element: Type) -> Self {
        let (emit, to) = (self.emitter, self.emitter.width(element));
        if self.width() == to {
            return self.bitcast(element);
        }
        let count = self.count() * self.width() as usize / to as usize;
        let [source, result] = [(self.count(), self.element()), (count, element)]
            .map(|(count, element)| emit.ir().vector_type(count as u32, element));
        emit.op(vector::BitCast, &[self.reshaped(source)], result)
            .reshaped(emit.lanes_type(count, element))
    }
}
