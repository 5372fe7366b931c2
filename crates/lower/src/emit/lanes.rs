//! Takes short vectors apart and puts them together.
//!
//! A [`LaneRef`] only names a place in a vector, so lanes can be rearranged at no cost. Code is
//! written when they are [packed](pack) again, unless they are a whole vector in its own order.
//! That code takes one lane at a time: the optimizer finds the shuffles in it.

use std::ops::Range;

use spirelet_ir::{Result, Type};
use spirelet_sources::vector;

use super::{Term, Terms, state};

/// A lane of a vector, or a scalar.
#[derive(Clone, Copy)]
pub(crate) struct LaneRef<'e> {
    whole: Term<'e>,
    at: usize,
}

impl<'e> LaneRef<'e> {
    fn bits(self) -> Option<u64> {
        let ir = self.whole.emitter.ir();
        let constant = ir.constant_of(self.whole.value)?;
        ir.scalar_bits(constant).or_else(|| ir.dense_bits(constant)?.nth(self.at))
    }

    pub fn scalar(self) -> Term<'e> {
        let Self { whole, at } = self;
        let (emit, element) = (whole.emitter, whole.element());
        if !whole.is_vector() {
            return whole;
        } else if let Some(bits) = self.bits() {
            return emit.constant(element, &[bits]);
        }
        let position = emit.ir().dense_array_attr(Type::I64, [at as i64]);
        emit.value(state(vector::Extract, &[whole]).attr("static_position", position), element)
    }
}

/// The vector of these lanes, or the scalar if there is one.
pub(crate) fn pack<'e>(lanes: impl IntoIterator<Item = LaneRef<'e>>) -> Term<'e> {
    let lanes = Vec::from_iter(lanes);
    let &[LaneRef { whole: first, .. }, _, ..] = &lanes[..] else { return lanes[0].scalar() };
    let emit = first.emitter;
    let ty = emit.lanes_type(lanes.len(), first.element());
    if let Some(bits) = lanes.iter().map(|it| it.bits()).collect::<Option<Vec<u64>>>() {
        return emit.constant(ty, &bits);
    }
    let is_at = |(lane, at): (&LaneRef<'e>, usize)| lane.whole == first && lane.at == at;
    if first.ty == ty && lanes.iter().zip(0..).all(is_at) {
        first
    } else if lanes.iter().all(|lane| is_at((lane, lanes[0].at))) {
        emit.op(vector::Broadcast, &[lanes[0].scalar()], ty)
    } else {
        emit.op(vector::FromElements, &Vec::from_iter(lanes.iter().map(|it| it.scalar())), ty)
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
pub(crate) fn regroup<'e>(lanes: &[LaneRef<'e>], element: Type, range: Range<usize>) -> Term<'e> {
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
    pub fn lane(self, at: usize) -> LaneRef<'e> {
        LaneRef { whole: self, at }
    }

    pub fn lanes(self) -> impl Iterator<Item = LaneRef<'e>> {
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
