//! The `vector` and `tensor` ops that only move lanes about, or count them.
//!
//! Each says which lane of its operands every lane of its result is, and the result's parts are
//! packed from those. A position that is known only at run time becomes a chain of selects.

use spirelet_ir::{Op, Result, Type};
use spirelet_sources::{tensor, vector};

use super::parts::{Cut, Split, lane_number, position, positions};
use super::view::pick;
use super::{Flattener, Flattening};
use crate::emit::{LaneRef, Term, Terms, pack, regroup};

pub(super) static OPS: &[Flattening] = &[
    (vector::ShapeCast, |f, op| moved(f, op, |lane| lane)),
    (tensor::Cast, |f, op| Ok(f.operand(op, 0))),
    (tensor::FromElements, |f, op| Ok(f.operands_from(op, 0))),
    (vector::FromElements, |f, op| {
        let scalars = f.operands_from(op, 0);
        Ok(f.result_cut(op)?.packed(|lane| scalars[lane].lane(0)))
    }),
    (vector::ToElements, |f, op| {
        Ok(f.operand(op, 0).into_iter().flat_map(Term::lanes).map(LaneRef::scalar).collect())
    }),
    (tensor::Empty, |f, op| f.zeros(f.result_type(op))),
    (tensor::Splat, |f, op| {
        Ok(f.operand(op, 0).into_iter().cycle().take(f.result_cut(op)?.lanes).collect())
    }),
    (tensor::Dim, |f, op| {
        let sizes = f.split(op, 0)?.cut.shape.into_iter().map(|size| f.emit.index(size));
        Ok(vec![pick(&Vec::from_iter(sizes), f.operand(op, 1)[0])?])
    }),
    (vector::Extract, |f, op| extract(f, op, &f.mixed(op, POSITION))),
    (tensor::Extract, |f, op| extract(f, op, &f.operands_from(op, 1))),
    (vector::Insert, |f, op| insert(f, op, &f.mixed(op, POSITION))),
    (tensor::Insert, |f, op| insert(f, op, &f.operands_from(op, 2))),
    (vector::Broadcast, |f, op| {
        rearranged(f, op, |shape, at| {
            at[at.len() - shape.len()..].iter().zip(shape).map(|(at, size)| at % size).collect()
        })
    }),
    (vector::Transpose, |f, op| {
        let permutation = f.numbers(op, "permutation");
        rearranged(f, op, |_, at| {
            let mut source = at.clone();
            permutation.iter().zip(at).for_each(|(&axis, at)| source[axis as usize] = at);
            source
        })
    }),
    (vector::ExtractStridedSlice, |f, op| {
        let offsets = f.numbers(op, "offsets");
        rearranged(f, op, |_, mut at| {
            at.iter_mut().zip(&offsets).for_each(|(at, offset)| *at += offset);
            at
        })
    }),
    (vector::InsertStridedSlice, insert_slice),
    (vector::Shuffle, shuffle),
    (vector::Interleave, |f, op| {
        let halves = [f.split(op, 0)?, f.split(op, 1)?];
        Ok(f.result_cut(op)?.packed(|lane| halves[lane % 2].lane(lane / 2)))
    }),
    (vector::Deinterleave, |f, op| {
        Ok([moved(f, op, |lane| 2 * lane)?, moved(f, op, |lane| 2 * lane + 1)?].concat())
    }),
    (vector::BitCast, bitcast),
    (vector::Step, |f, op| {
        let cut = f.result_cut(op)?;
        Ok(cut.packed(|lane| f.emit.constant(cut.scalar, &[lane as u64]).lane(0)))
    }),
];

const POSITION: &str = "static_position";

/// The result, whose every lane is the one of the first operand that `source` names.
fn moved<'e>(f: &Flattener<'e>, op: Op, source: impl Fn(usize) -> usize) -> Result<Terms<'e>> {
    let whole = f.split(op, 0)?;
    Ok(f.result_cut(op)?.packed(|lane| whole.lane(source(lane))))
}

/// The same by positions. `source` is also given the operand's shape.
fn rearranged<'e>(
    f: &Flattener<'e>,
    op: Op,
    source: impl Fn(&[i64], Vec<i64>) -> Vec<i64>,
) -> Result<Terms<'e>> {
    let (from, to) = (f.cut(f.operand_type(op, 0))?.shape, f.result_cut(op)?.shape);
    moved(f, op, |lane| lane_number(&from, source(&from, position(&to, lane))))
}

/// Which of the equal pieces of a vector a leading position names.
fn piece<'e>(f: &Flattener<'e>, cut: &Cut, position: &[Term<'e>]) -> Term<'e> {
    position.iter().zip(&cut.shape).fold(f.emit.index(0), |sum, (&at, &size)| sum * size + at)
}

fn extract<'e>(f: &Flattener<'e>, op: Op, position: &[Term<'e>]) -> Result<Terms<'e>> {
    let (whole, cut) = (f.split(op, 0)?, f.result_cut(op)?);
    let (piece, count) = (piece(f, &whole.cut, position), whole.cut.lanes / cut.lanes);
    let nth = |piece: usize| cut.packed(|lane| whole.lane(piece * cut.lanes + lane));
    // A position outside the vector gives poison, which any piece can stand for.
    if let Some(known) = piece.known() {
        return Ok(nth(known as usize % count));
    }
    f.emit.spend(whole.cut.lanes)?;
    let width = whole.parts[0].count();
    if cut.lanes == 1 && width.is_power_of_two() && whole.parts.len() * width == count {
        return Ok(vec![pick(&whole.parts, piece / width as i64)?.lane_at(piece)]);
    }
    let pieces = Vec::from_iter((0..count).map(nth));
    let choices = |part: usize| Vec::from_iter(pieces.iter().map(|piece| piece[part]));
    (0..cut.part_count()).map(|part| pick(&choices(part), piece)).collect()
}

/// The second operand, to be changed. If nothing else can see it, its parts are taken rather than
/// copied, so that a chain of inserts costs no more than the lanes that it sets.
fn destination<'e>(f: &Flattener<'e>, op: Op) -> Result<Split<'e>> {
    let value = f.ir.operands(op)[1];
    if !f.ir.has_one_use(value) || f.ir.defining_block(value) != f.ir.parent_block(op) {
        return f.split(op, 1);
    }
    let parts = f.parts.borrow_mut().remove(&value).unwrap_or_default();
    f.emit.refund(parts.len() - 1);
    Ok(Split { cut: f.cut(f.ir.type_of(value))?, parts })
}

fn insert<'e>(f: &Flattener<'e>, op: Op, position: &[Term<'e>]) -> Result<Terms<'e>> {
    let (new, whole) = (f.split(op, 0)?, destination(f, op)?);
    let (piece, length) = (piece(f, &whole.cut, position), new.cut.lanes);
    if let Some(known) = piece.known() {
        let start = known as usize % (whole.cut.lanes / length) * length;
        return Ok(whole.with(&Vec::from_iter((0..length).map(|at| (start + at, new.lane(at))))));
    }
    let pieces = whole.cut.packed(|lane| f.emit.index((lane / length) as i64).lane(0));
    let news = whole.cut.packed(|lane| new.lane(lane % length));
    let choices = whole.parts.iter().zip(pieces).zip(news);
    Ok(choices.map(|((old, pieces), new)| old.unless(pieces.equals(piece), new)).collect())
}

fn insert_slice<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (slice, whole, offsets) = (f.split(op, 0)?, destination(f, op)?, f.numbers(op, "offsets"));
    let change = |(lane, at): (usize, Vec<i64>)| {
        let at = std::iter::repeat_n(0, offsets.len() - at.len()).chain(at);
        let at = at.zip(&offsets).map(|(at, offset)| at + offset);
        (lane_number(&whole.cut.shape, at), slice.lane(lane))
    };
    let changes = Vec::from_iter(positions(&slice.cut.shape).enumerate().map(change));
    Ok(whole.with(&changes))
}

fn shuffle<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (first, second, mask) = (f.split(op, 0)?, f.split(op, 1)?, f.numbers(op, "mask"));
    let row = first.cut.shape.iter().skip(1).product::<i64>() as usize;
    Ok(f.result_cut(op)?.packed(|lane| {
        // An index of -1 asks for poison, which any row can stand for.
        let lane = mask[lane / row].max(0) as usize * row + lane % row;
        lane.checked_sub(first.cut.lanes).map_or_else(|| first.lane(lane), |it| second.lane(it))
    }))
}

fn bitcast<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (source, cut) = (f.split(op, 0)?, f.result_cut(op)?);
    let [from, to] = [source.cut.scalar, cut.scalar].map(|ty| f.emit.width(ty) as usize);
    if from.max(to) % from.min(to) != 0 || [source.cut.scalar, cut.scalar].contains(&Type::INDEX) {
        return Err(f.ir.error(op, "needs one element's width to be a multiple of the other's"));
    }
    let lanes = Vec::from_iter(source.parts.into_iter().flat_map(Term::lanes));
    let part = |run: std::ops::Range<usize>| {
        let (start, end) = (run.start * to, run.end * to);
        match start % from == 0 && end % from == 0 && (end - start) / from <= f.width {
            true => pack(lanes[start / from..end / from].iter().copied()).rebit(cut.scalar),
            false => regroup(&lanes, cut.scalar, run),
        }
    };
    Ok(cut.runs().map(part).collect())
}
