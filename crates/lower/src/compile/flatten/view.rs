//! A memref as a base with an offset, sizes and strides, and the ops that only change those.
//!
//! The parts of a memref are those terms, in that order. So a view costs only index arithmetic, most
//! of which folds, and a loop or a branch carries a memref as it does any other value.

use spirelet_ir::{AffineExpr, DimSize, Error, Op, Result, Type, TypeData, Value};
use spirelet_sources::{arith, memref, operands, vector};

use super::{Flattener, Flattening};
use crate::compile::abi::{StridedLayout, scalars_of};
use crate::emit::{Term, Terms, base_type};

pub(super) static OPS: &[Flattening] = &[
    (memref::Cast, |f, op| Ok(f.operand(op, 0))),
    (memref::MemorySpaceCast, |f, op| Ok(f.operand(op, 0))),
    (memref::AssumeAlignment, |f, op| Ok(f.operand(op, 0))),
    (memref::DistinctObjects, |f, op| Ok(f.operands_from(op, 0))),
    (memref::Dim, |f, op| Ok(vec![pick(&f.view(op, 0)?.sizes, f.operand(op, 1)[0])?])),
    (memref::Rank, |f, op| Ok(vec![f.emit.index(f.view(op, 0)?.sizes.len() as i64)])),
    (memref::SubView, subview),
    (memref::ReinterpretCast, reinterpret),
    (memref::CollapseShape, collapse),
    (memref::ExpandShape, expand),
    (memref::Reshape, reshape),
    (memref::Transpose, transpose),
    (memref::View, bytes_as),
    (vector::TypeCast, |f, op| {
        let sizes = f.sizes(f.result_type(op), &mut std::iter::empty());
        Ok(MemrefView::dense(f.view(op, 0)?.base, f.emit.index(0), &sizes))
    }),
    (memref::ExtractStridedMetadata, |f, op| {
        let view = f.view(op, 0)?;
        Ok([&[view.base, f.emit.index(0)], &view.parts()[1..]].concat())
    }),
];

/// The offset and strides count elements of the memref, each of which is `lanes` scalars.
#[derive(Clone)]
pub(super) struct MemrefView<'e> {
    pub base: Term<'e>,
    pub offset: Term<'e>,
    pub sizes: Terms<'e>,
    pub strides: Terms<'e>,
    pub element: Type,
    pub lanes: i64,
}

impl<'e> MemrefView<'e> {
    /// The parts of a view that is contiguous in row-major order.
    pub fn dense(base: Term<'e>, offset: Term<'e>, sizes: &[Term<'e>]) -> Terms<'e> {
        [&[base, offset], sizes, &strides_within(sizes, offset.lit(1))].concat()
    }

    pub fn parts(&self) -> Terms<'e> {
        [&[self.base, self.offset], &self.sizes[..], &self.strides].concat()
    }

    fn position(&self, indices: &[Term<'e>]) -> Term<'e> {
        indices.iter().zip(&self.strides).fold(self.offset, |sum, (&at, &stride)| sum + at * stride)
    }

    /// The position in the base of an element's first scalar.
    pub fn address(&self, indices: &[Term<'e>]) -> Term<'e> {
        self.position(indices) * self.lanes
    }
}

/// Row-major strides for `sizes`, the last of which is `unit`.
fn strides_within<'e>(sizes: &[Term<'e>], unit: Term<'e>) -> Terms<'e> {
    let mut strides = vec![unit; sizes.len()];
    for axis in (1..sizes.len()).rev() {
        strides[axis - 1] = strides[axis] * sizes[axis];
    }
    strides
}

/// The choice at a position that may be known only at run time.
pub(super) fn pick<'e>(choices: &[Term<'e>], position: Term<'e>) -> Result<Term<'e>> {
    let (&first, rest) = choices.split_first().ok_or_else(|| Error::new("nothing to index"))?;
    Ok(rest.iter().zip(1..).fold(first, |chosen, (&it, at)| chosen.unless(position.equals(at), it)))
}

impl<'e> Flattener<'e> {
    /// The memref operand with this number.
    pub(super) fn view(&self, op: Op, number: usize) -> Result<MemrefView<'e>> {
        self.view_of(*self.ir.operands(op).get(number).ok_or_else(|| self.unsupported(op))?)
    }

    pub(super) fn named_view(&self, op: Op, name: &str) -> Result<MemrefView<'e>> {
        self.view_of(*operands(self.ir, op, name).first().ok_or_else(|| self.unsupported(op))?)
    }

    fn view_of(&self, value: Value) -> Result<MemrefView<'e>> {
        let (ty, parts) = (self.ir.type_of(value), self.parts(value));
        let (TypeData::MemRef { shape, element, .. }, &[base, offset, ref rest @ ..]) =
            (self.ir.type_data(ty), &parts[..])
        else {
            return Err(self.cannot_hold(ty));
        };
        let (sizes, strides) = rest.split_at(rest.len() / 2);
        let (sizes, strides) = (sizes.to_vec(), strides.to_vec());
        let lanes = scalars_of(self.ir, *element)?.1 as i64;
        let mut view = MemrefView { base, offset, sizes, strides, element: *element, lanes };
        // What went through a loop or a branch is no longer a constant, but the type still knows.
        let restore = |terms: &mut [Term<'e>], known: &[DimSize]| {
            for (term, known) in terms.iter_mut().zip(known) {
                *term = known.map_or(*term, |known| self.emit.index(known));
            }
        };
        if let Some(shape) = shape {
            let layout = StridedLayout::of(self.ir, ty)?;
            restore(&mut view.sizes, shape);
            restore(&mut view.strides, &layout.strides);
            restore(std::slice::from_mut(&mut view.offset), &[layout.offset]);
        }
        Ok(view)
    }

    /// The extents of a memref type, with the dynamic ones taken from `given`.
    pub(super) fn sizes(&self, ty: Type, given: &mut impl Iterator<Item = Term<'e>>) -> Terms<'e> {
        match self.ir.type_data(ty) {
            TypeData::MemRef { shape: Some(shape), .. } => self.extents(shape, given),
            _ => Vec::new(),
        }
    }

    pub(super) fn extents(
        &self,
        extents: &[DimSize],
        given: &mut impl Iterator<Item = Term<'e>>,
    ) -> Terms<'e> {
        let term = |extent: &DimSize| extent.map(|it| self.emit.index(it)).or_else(|| given.next());
        extents.iter().filter_map(term).collect()
    }

    /// Some value of a type, for a path on which it is never used.
    pub(super) fn any_value(&self, ty: Type) -> Result<Terms<'e>> {
        let TypeData::MemRef { shape: Some(shape), element, .. } = self.ir.type_data(ty) else {
            return self.zeros(ty);
        };
        let (base, zero) = (self.variable(self.cut(*element)?.scalar), self.emit.index(0));
        Ok(MemrefView::dense(base, zero, &vec![zero; shape.len()]))
    }
}

/// The offsets, sizes and strides that follow the first operand.
fn triple<'e>(f: &Flattener<'e>, op: Op) -> [Terms<'e>; 3] {
    ["static_offsets", "static_sizes", "static_strides"].map(|name| f.mixed(op, name))
}

fn subview<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (source, [offsets, sizes, steps]) = (f.view(op, 0)?, triple(f, op));
    let strides = source.strides.iter().zip(steps).map(|(&stride, step)| stride * step);
    let axes = sizes.into_iter().zip(strides).zip(memref::dropped_dimensions(f.ir, op));
    let (sizes, strides) = axes.filter(|(_, is_dropped)| !is_dropped).map(|(axis, _)| axis).unzip();
    Ok(MemrefView { offset: source.position(&offsets), sizes, strides, ..source }.parts())
}

fn reinterpret<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    Ok([vec![f.view(op, 0)?.base], triple(f, op).concat()].concat())
}

fn collapse<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let source = f.view(op, 0)?;
    let merged = |group: Vec<usize>| {
        let one = f.emit.index(1);
        // An axis of size 1 can have any stride, so the last longer one counts.
        group.into_iter().fold((one, one), |(size, stride), axis| {
            let length = source.sizes[axis];
            (size * length, stride.unless(length.differs(1), source.strides[axis]))
        })
    };
    let (sizes, strides) = memref::reassociation(f.ir, op).into_iter().map(merged).unzip();
    Ok(MemrefView { sizes, strides, ..source }.parts())
}

fn expand<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let source = f.view(op, 0)?;
    let sizes = f.mixed(op, "static_output_shape");
    let mut strides = Vec::new();
    for (group, &unit) in memref::reassociation(f.ir, op).into_iter().zip(&source.strides) {
        strides.extend(strides_within(&Vec::from_iter(group.iter().map(|&it| sizes[it])), unit));
    }
    strides.resize(sizes.len(), f.emit.index(1));
    Ok(MemrefView { sizes, strides, ..source }.parts())
}

fn reshape<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (source, shape) = (f.view(op, 0)?, f.view(op, 1)?);
    let rank = shape.sizes[0].known().ok_or_else(|| f.cannot_hold(f.result_type(op)))?;
    let known = memref::shape(f.ir, f.result_type(op)).unwrap_or_default();
    f.emit.spend(rank as usize)?;
    let size = |axis: i64| match known.get(axis as usize) {
        Some(&Some(size)) => f.emit.index(size),
        _ => match shape.base.load(shape.address(&[f.emit.index(axis)]), 1) {
            size if size.ty == Type::INDEX => size,
            size => size.cast(arith::IndexCast, Type::INDEX),
        },
    };
    Ok(MemrefView::dense(source.base, source.offset, &Vec::from_iter((0..rank).map(size))))
}

fn transpose<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let source = f.view(op, 0)?;
    let axis = |result: &AffineExpr| match *result {
        AffineExpr::Dim(axis) => Some((source.sizes[axis as usize], source.strides[axis as usize])),
        _ => None,
    };
    let (sizes, strides) = f.map(op, "permutation")?.results.iter().filter_map(axis).unzip();
    Ok(MemrefView { sizes, strides, ..source }.parts())
}

/// `memref.view`: bytes, seen as elements of another type. It gives a new base, since the type of
/// its result says that the offset is 0.
fn bytes_as<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (source, ty) = (f.view(op, 0)?, f.result_type(op));
    let element = f.cut(f.ir.element_type(ty))?;
    let (width @ (8 | 16 | 32), Some(_)) = (f.emit.width(element.scalar), f.kernel) else {
        return Err(f.ir.error(op, "works only in a kernel, and on scalars of 8, 16 or 32 bits"));
    };
    let (bytes, start) = (width / 8, source.offset + f.operand(op, 1)[0]);
    if start.known().is_some_and(|start| start % bytes != 0) {
        return Err(f.ir.error(op, format_args!("must start at a multiple of {bytes} bytes")));
    }
    let sizes = f.sizes(ty, &mut f.operands_from(op, 2).into_iter());
    let count = sizes.iter().fold(f.emit.index(element.lanes as i64), |all, &size| all * size);
    f.reach_into(op, source.base, start + count * bytes)?;
    let base_type = base_type(&mut f.emit.ir(), element.scalar);
    let base = f.emit.op(memref::View, &[source.base, start, count], base_type);
    Ok(MemrefView::dense(base, f.emit.index(0), &sizes))
}
