//! How a vector of any shape is cut into the short vectors that a device has.
//!
//! Lanes are numbered in row-major order. Each row is cut by itself, into parts of the native width
//! and a shorter rest, so vectors of one shape are cut alike whatever their elements.

use std::ops::Range;

use spirelet_ir::{Op, Result, Type, TypeData};
use spirelet_sources::gpu::{MmaMatrix, MmaUse};

use super::{Flattener, Matrices};
use crate::compile::abi::scalars_of;
use crate::emit::{LaneRef, Terms, pack};

#[derive(Clone)]
pub(super) struct Cut {
    pub scalar: Type,
    pub shape: Vec<i64>,
    /// How many scalars there are in all.
    pub lanes: usize,
    row: usize,
    width: usize,
}

impl Cut {
    pub fn part_count(&self) -> usize {
        self.lanes / self.row * self.row.div_ceil(self.width)
    }

    /// The lanes of a part.
    pub fn run(&self, part: usize) -> Range<usize> {
        let per_row = self.row.div_ceil(self.width);
        let (row, within) = (part / per_row * self.row, part % per_row * self.width);
        row + within..row + self.row.min(within + self.width)
    }

    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.part_count()).map(|part| self.run(part))
    }

    /// The part that holds a lane.
    pub fn part_of(&self, lane: usize) -> usize {
        lane / self.row * self.row.div_ceil(self.width) + lane % self.row / self.width
    }

    /// The parts of the value that has these lanes.
    pub fn packed<'e>(&self, lane: impl Fn(usize) -> LaneRef<'e>) -> Terms<'e> {
        self.runs().map(|run| pack(run.map(&lane))).collect()
    }
}

/// A value as its parts.
pub(super) struct Split<'e> {
    pub cut: Cut,
    pub parts: Terms<'e>,
}

impl<'e> Split<'e> {
    pub fn lane(&self, lane: usize) -> LaneRef<'e> {
        self.parts[self.cut.part_of(lane)].lane(lane % self.cut.row % self.cut.width)
    }

    pub fn at(&self, position: impl IntoIterator<Item = i64>) -> LaneRef<'e> {
        self.lane(lane_number(&self.cut.shape, position))
    }

    /// The parts once some lanes, which come in order, have new values.
    pub fn with(mut self, changes: &[(usize, LaneRef<'e>)]) -> Terms<'e> {
        for changes in changes.chunk_by(|a, b| self.cut.part_of(a.0) == self.cut.part_of(b.0)) {
            let part = self.cut.part_of(changes[0].0);
            let changed = |lane| changes.iter().find(|it| it.0 == lane).map(|it| it.1);
            self.parts[part] =
                pack(self.cut.run(part).map(|it| changed(it).unwrap_or(self.lane(it))));
        }
        self.parts
    }
}

impl<'e> Flattener<'e> {
    /// How a value is cut, if it is no memref. Only vectors have parts of several lanes.
    pub(super) fn cut(&self, ty: Type) -> Result<Cut> {
        let matrix = MmaMatrix::of(self.ir, ty).zip(self.kernel.map(|it| it.matrices));
        let (mut scalar, lanes, shape) = match matrix {
            Some((_, Matrices::Cooperative)) => (ty, 1, Vec::new()),
            Some((matrix, _)) => {
                let shape = vec![i64::from(matrix.rows) / self.sharers(ty), matrix.columns.into()];
                let held = TypeData::Vector {
                    shape: shape.clone().into(),
                    scalable: 0,
                    element: matrix.element,
                };
                let held = self.emit.ir().intern_type(held);
                let (scalar, lanes) = scalars_of(&self.emit.ir(), held)?;
                (scalar, lanes, shape)
            }
            None => {
                let (scalar, lanes) = scalars_of(self.ir, ty)?;
                (scalar, lanes, self.ir.static_shape(ty).unwrap_or_default().into_vec())
            }
        };
        // `arith` takes only signless integers, and a device needs no others.
        if let Some((width, _)) = self.ir.as_int_type(scalar).filter(|_| self.kernel.is_some()) {
            scalar = self.emit.integer_type(width.into());
        }
        let is_tensor = matches!(self.ir.type_data(ty), TypeData::Tensor { .. });
        let row = shape.last().filter(|_| !is_tensor).map_or(1, |&row| row as usize);
        Ok(Cut { scalar, shape, lanes, row, width: self.width })
    }

    /// How many lanes of a subgroup share the rows of a matrix that is held as vectors.
    pub(super) fn sharers(&self, ty: Type) -> i64 {
        match MmaMatrix::of(self.ir, ty).zip(self.kernel.map(|it| it.matrices)) {
            Some((matrix, Matrices::InLanes(lanes))) if matrix.usage != MmaUse::B => {
                lanes.min(1 << matrix.rows.trailing_zeros())
            }
            _ => 1,
        }
    }

    pub(super) fn result_cut(&self, op: Op) -> Result<Cut> {
        self.cut(self.result_type(op))
    }

    pub(super) fn split(&self, op: Op, operand: usize) -> Result<Split<'e>> {
        Ok(Split {
            cut: self.cut(self.operand_type(op, operand))?,
            parts: self.operand(op, operand),
        })
    }

    pub(super) fn part_types(&self, ty: Type) -> Result<Vec<Type>> {
        let cut = self.cut(ty)?;
        Ok(cut.runs().map(|run| self.emit.lanes_type(run.len(), cut.scalar)).collect())
    }

    pub(super) fn zeros(&self, ty: Type) -> Result<Terms<'e>> {
        Ok(self.part_types(ty)?.into_iter().map(|ty| self.emit.constant(ty, &[0])).collect())
    }
}

/// The position of a lane in a shape.
pub(super) fn position(shape: &[i64], lane: usize) -> Vec<i64> {
    let (mut position, mut rest) = (vec![0; shape.len()], lane as i64);
    for (at, &size) in position.iter_mut().zip(shape).rev() {
        (*at, rest) = (rest % size, rest / size);
    }
    position
}

/// Every position in a shape, in order. A scalar has one.
pub(super) fn positions(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> + '_ {
    (0..shape.iter().product::<i64>() as usize).map(|lane| position(shape, lane))
}

/// The lane at a position.
pub(super) fn lane_number(shape: &[i64], position: impl IntoIterator<Item = i64>) -> usize {
    shape.iter().zip(position).fold(0, |lane, (&size, at)| lane * size + at) as usize
}
