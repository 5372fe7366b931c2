//! Vector and matrix algebra. Sums run from the first lane to the last.

use smallvec::{SmallVec, smallvec};

use super::{Invoked, Symbol, Symbols};
use crate::Primitive::{FAbs, FConvert, FLess, FMax, Sqrt};

/// The most rows in a matrix that has a determinant.
const LARGEST_SQUARE: usize = 4;

pub(super) fn dot<'a>(a: &[Symbol<'a>], b: &[Symbol<'a>]) -> Option<Symbol<'a>> {
    (a.len() == b.len()).then_some(())?;
    a.iter().zip(b).map(|(&a, &b)| a * b).reduce(|sum, product| sum + product)
}

fn norm<'a>(lanes: &[Symbol<'a>]) -> Option<Symbol<'a>> {
    match *lanes {
        [x] => Some(x.unary(FAbs)),
        _ => Some(dot(lanes, lanes)?.unary(Sqrt)),
    }
}

/// The rows of the matrix that is the first operand.
fn rows<'a>(it: &Invoked<'a>) -> Option<SmallVec<[Symbols<'a>; 4]>> {
    let (lanes, count) = (it.operands.first()?, it.types.first()?.rows as usize);
    Some((0..count).map(|row| lanes[row..].iter().step_by(count).copied().collect()).collect())
}

pub(super) fn dot_product<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [a, b] = it.operands()?;
    Some(smallvec![dot(a, b)?])
}

pub(super) fn transpose<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    Some(rows(it)?.into_iter().flatten().collect())
}

pub(super) fn outer_product<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [column, row] = it.operands()?;
    Some(row.iter().flat_map(|&b| column.iter().map(move |&a| a * b)).collect())
}

pub(super) fn vector_times_matrix<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [vector, matrix] = it.operands()?;
    matrix.chunks(vector.len()).map(|column| dot(vector, column)).collect()
}

/// A matrix times a matrix, or times a vector as its one column.
pub(super) fn matrix_product<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let ([_, right], rows) = (it.operands()?, rows(it)?);
    let columns = right.chunks(it.types[1].rows as usize);
    columns.flat_map(|column| rows.iter().map(move |row| dot(row, column))).collect()
}

pub(super) fn length<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [lanes] = it.operands()?;
    Some(smallvec![norm(lanes)?])
}

pub(super) fn distance<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [a, b] = it.operands()?;
    let difference: Symbols<'a> = a.iter().zip(b).map(|(&a, &b)| a - b).collect();
    Some(smallvec![norm(&difference)?])
}

pub(super) fn normalize<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let length = norm(it.operands::<1>()?[0])?;
    it.each(|[x]| x / length)
}

pub(super) fn cross<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [&[x0, x1, x2], &[y0, y1, y2]] = it.operands()? else { return None };
    Some(smallvec![x1 * y2 - y1 * x2, x2 * y0 - y2 * x0, x0 * y1 - y0 * x1])
}

pub(super) fn face_forward<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [_, incident, reference] = it.operands()?;
    let alignment = dot(reference, incident)?;
    let faces = alignment.is(FLess, alignment.number(0.0));
    it.each(|[normal, _, _]| faces.select(normal, -normal))
}

pub(super) fn reflect<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [incident, normal] = it.operands()?;
    let along = dot(normal, incident)?;
    let twice = along + along;
    it.each(|[incident, normal]| incident - twice * normal)
}

pub(super) fn refract<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [incident, normal, &[ratio]] = it.operands()? else { return None };
    let along = dot(normal, incident)?;
    let ratio = if ratio.ty == along.ty { ratio } else { ratio.to(FConvert, along.ty) };
    let (zero, one) = (along.number(0.0), along.number(1.0));
    let k = one - ratio * ratio * (one - along * along);
    let (is_reflected, bend) =
        (k.is(FLess, zero), ratio * along + k.binary(FMax, zero).unary(Sqrt));
    it.each(|[incident, normal, _]| is_reflected.select(zero, ratio * incident - bend * normal))
}

/// The lanes of the only operand and the number of its rows, if it is a square matrix.
fn square<'a, 'b>(it: &'b Invoked<'a>) -> Option<(&'b [Symbol<'a>], usize)> {
    let ([lanes], size) = (it.operands()?, it.types.first()?.rows as usize);
    (lanes.len() == size * size && (2..=LARGEST_SQUARE).contains(&size)).then_some((lanes, size))
}

/// The signed determinant of what is left without one row and one column.
fn cofactor<'a>(
    lanes: &[Symbol<'a>],
    size: usize,
    row: usize,
    column: usize,
) -> Option<Symbol<'a>> {
    let kept = (0..lanes.len()).filter(|at| at % size != row && at / size != column);
    let minor = determinant_of(&kept.map(|at| lanes[at]).collect::<Symbols<'a>>(), size - 1)?;
    Some(if (row + column).is_multiple_of(2) { minor } else { -minor })
}

fn determinant_of<'a>(lanes: &[Symbol<'a>], size: usize) -> Option<Symbol<'a>> {
    if size == 1 {
        return lanes.first().copied();
    }
    let cofactors: Option<Symbols<'a>> =
        (0..size).map(|row| cofactor(lanes, size, row, 0)).collect();
    dot(&lanes[..size], &cofactors?)
}

pub(super) fn determinant<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let (lanes, size) = square(it)?;
    Some(smallvec![determinant_of(lanes, size)?])
}

pub(super) fn inverse<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let (lanes, size) = square(it)?;
    let determinant = determinant_of(lanes, size)?;
    let entry = |at: usize| Some(cofactor(lanes, size, at / size, at % size)? / determinant);
    (0..lanes.len()).map(entry).collect()
}
