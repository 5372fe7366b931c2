//! The shape and layout that each view of a buffer must have.

use spirelet_ir::{AffineExpr, DimSize, Ir, Op, Result, Type};

use super::layout::{memory_space, plus, strides_and_offset, times};
use crate::shapes::{
    agree, cast_types, check_cast, check_permutation, check_same_element, compatible, extents,
    map_in, result_type,
};
use crate::{Mixed, mixed};

/// The extents, strides and offset of a memref.
#[derive(Default)]
struct Arrangement {
    sizes: Vec<DimSize>,
    strides: Vec<DimSize>,
    offset: DimSize,
}

impl Arrangement {
    fn of(ir: &Ir, ty: Type) -> Self {
        let (strides, offset) = strides_and_offset(ir, ty).unwrap_or_default();
        Self { sizes: extents(ir, ty).unwrap_or_default().to_vec(), strides, offset }
    }

    /// What a subview has before any dimension is dropped.
    fn of_slice(ir: &Ir, op: Op) -> Self {
        let source = Self::of(ir, cast_types(ir, op).0);
        let scaled = |name| {
            let pairs = known(ir, op, name).into_iter().zip(&source.strides);
            pairs.map(|(count, &stride)| times(count, stride))
        };
        Self {
            sizes: known(ir, op, "static_sizes"),
            strides: scaled("static_strides").collect(),
            offset: scaled("static_offsets").fold(source.offset, plus),
        }
    }

    fn select(&self, dimensions: impl Iterator<Item = usize> + Clone) -> Self {
        Self {
            sizes: dimensions.clone().map(|at| self.sizes[at]).collect(),
            strides: dimensions.map(|at| self.strides[at]).collect(),
            offset: self.offset,
        }
    }

    /// Checks that the op's result type claims nothing but this. It may leave any of it open.
    fn check_result(&self, ir: &Ir, op: Op) -> Result<()> {
        let claimed = Self::of(ir, result_type(ir, op));
        let all_follow = |claimed: &[DimSize], actual: &[DimSize]| {
            claimed.len() == actual.len()
                && claimed.iter().zip(actual).all(|(&a, &b)| follows(a, b))
        };
        let holds = all_follow(&claimed.sizes, &self.sizes)
            && all_follow(&claimed.strides, &self.strides)
            && follows(claimed.offset, self.offset);
        check_cast(ir, op, holds, "the result has another shape or layout").map_err(|error| {
            let (sizes, strides) = (spell(&self.sizes, "x"), spell(&self.strides, ", "));
            let offset = spell(&[self.offset], "");
            error.with_help(format!("it is {sizes} with `strided<[{strides}], offset: {offset}>`"))
        })
    }
}

fn follows(claimed: DimSize, actual: DimSize) -> bool {
    claimed.is_none() || claimed == actual
}

fn spell(extents: &[DimSize], separator: &str) -> String {
    let spell = |extent: &DimSize| extent.map_or("?".into(), |number| number.to_string());
    extents.iter().map(spell).collect::<Vec<_>>().join(separator)
}

/// The entries of a mixed list that are numbers.
pub(super) fn known(ir: &Ir, op: Op, name: &str) -> Vec<DimSize> {
    let number = |entry| if let Mixed::Static(number) = entry { Some(number) } else { None };
    mixed(ir, op, name).into_iter().map(number).collect()
}

/// For each dimension of the source of a `memref.subview`, whether the result leaves it out.
pub fn dropped_dimensions(ir: &Ir, subview: Op) -> Vec<bool> {
    let (full, result) =
        (Arrangement::of_slice(ir, subview), Arrangement::of(ir, result_type(ir, subview)));
    let mut spare = full.sizes.len().saturating_sub(result.sizes.len());
    let mut kept = result.sizes.iter().zip(&result.strides).peekable();
    let mut is_dropped = |(&size, &stride): (&DimSize, &DimSize)| {
        let is_next = kept.peek().is_some_and(|&(&a, &b)| a == size && follows(b, stride));
        let is_dropped = spare > 0 && size == Some(1) && !is_next;
        if is_dropped {
            spare -= 1
        } else {
            _ = kept.next()
        }
        is_dropped
    };
    full.sizes.iter().zip(&full.strides).map(&mut is_dropped).collect()
}

/// The groups of dimensions that a `memref.collapse_shape` joins or an `expand_shape` makes.
pub fn reassociation(ir: &Ir, op: Op) -> Vec<Vec<usize>> {
    let items = |attr| ir.as_array(attr).unwrap_or_default().iter().copied();
    let group = |attr| items(attr).filter_map(|it| Some(ir.as_int(it)? as usize)).collect();
    ir.attr(op, "reassociation").into_iter().flat_map(items).map(group).collect()
}

pub(super) fn check_same_space(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = cast_types(ir, op);
    check_cast(ir, op, memory_space(ir, from) == memory_space(ir, to), "their memory spaces differ")
}

pub(super) fn check_same_memory(ir: &Ir, op: Op) -> Result<()> {
    check_same_element(ir, op).and_then(|()| check_same_space(ir, op))
}

pub(super) fn check_same_arrangement(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = cast_types(ir, op);
    check_cast(ir, op, agree(ir, from, to), "their shapes differ")?;
    let layouts = strides_and_offset(ir, from).zip(strides_and_offset(ir, to));
    let fits = layouts.is_none_or(|(a, b)| {
        // The stride of a dimension of size 1 is never used.
        let sizes = extents(ir, from).unwrap_or_default().iter();
        let mut strides = a.0.iter().zip(&b.0).zip(sizes).filter(|it| *it.1 != Some(1));
        compatible(&[a.1], &[b.1]) && strides.all(|((&a, &b), _)| compatible(&[a], &[b]))
    });
    check_cast(ir, op, fits, "their layouts differ")
}

pub(super) fn check_subview(ir: &Ir, op: Op) -> Result<()> {
    check_same_memory(ir, op)?;
    let source = extents(ir, cast_types(ir, op).0).unwrap_or_default();
    let [offsets, sizes, strides] =
        ["static_offsets", "static_sizes", "static_strides"].map(|name| known(ir, op, name));
    let rank = source.len();
    let are_whole = [&offsets, &sizes, &strides].iter().all(|list| list.len() == rank);
    require!(are_whole, ir, op, "needs {rank} offsets, sizes and strides, one for each dimension");
    for (at, extent) in source.iter().enumerate() {
        let last = plus(offsets[at], times(plus(sizes[at], Some(-1)), strides[at]));
        let is_outside = |index: i64| index < 0 || extent.is_some_and(|extent| index >= extent);
        let strays =
            sizes[at] != Some(0) && [offsets[at], last].into_iter().flatten().any(is_outside);
        require!(!strays, ir, op, "reaches outside dimension {at} of its source");
    }
    let dropped = dropped_dimensions(ir, op);
    Arrangement::of_slice(ir, op).select((0..rank).filter(|&at| !dropped[at])).check_result(ir, op)
}

pub(super) fn check_reinterpret_cast(ir: &Ir, op: Op) -> Result<()> {
    check_same_memory(ir, op)?;
    let &[offset] = &*known(ir, op, "static_offsets") else {
        return Err(ir.error(op, "needs exactly one offset"));
    };
    // Where an operand gives a number, the type may still state it.
    let claimed = Arrangement::of(ir, result_type(ir, op));
    let given = |name, claimed: &[DimSize]| {
        let entries = known(ir, op, name).into_iter().enumerate();
        entries.map(|(at, entry)| entry.or(claimed.get(at).copied().flatten())).collect()
    };
    let sizes = given("static_sizes", &claimed.sizes);
    let strides = given("static_strides", &claimed.strides);
    Arrangement { sizes, strides, offset: offset.or(claimed.offset) }.check_result(ir, op)
}

pub(super) fn check_reshape(ir: &Ir, op: Op, (wide, narrow): (Type, Type)) -> Result<()> {
    check_same_memory(ir, op)?;
    let (wide, narrow) = (Arrangement::of(ir, wide), Arrangement::of(ir, narrow));
    let groups = reassociation(ir, op);
    let is_scalar = groups.is_empty() && wide.sizes.iter().all(|&size| size == Some(1));
    let is_partition = groups.len() == narrow.sizes.len()
        && groups.iter().all(|group| !group.is_empty())
        && (is_scalar || groups.iter().flatten().copied().eq(0..wide.sizes.len()));
    check_cast(ir, op, is_partition, "the groups must list each dimension once, in order")?;
    for (at, group) in groups.iter().enumerate() {
        let size = group.iter().map(|&part| wide.sizes[part]).fold(Some(1), times);
        check_cast(ir, op, compatible(&[size], &[narrow.sizes[at]]), "their sizes differ")?;
        let mut stride = narrow.strides[at];
        for &part in group.iter().rev().filter(|&&part| wide.sizes[part] != Some(1)) {
            let is_dense = compatible(&[stride], &[wide.strides[part]]);
            check_cast(ir, op, is_dense, "the dimensions of a group must be contiguous")?;
            stride = times(wide.strides[part], wide.sizes[part]);
        }
    }
    check_cast(ir, op, compatible(&[wide.offset], &[narrow.offset]), "their offsets differ")
}

pub(super) fn check_transpose(ir: &Ir, op: Op) -> Result<()> {
    check_same_memory(ir, op)?;
    let source = Arrangement::of(ir, cast_types(ir, op).0);
    let results = map_in(ir, op, "permutation").map_or(&[][..], |map| &map.results);
    let dimension = |it: &AffineExpr| if let AffineExpr::Dim(at) = *it { at.into() } else { -1 };
    let order: Vec<i64> = results.iter().map(dimension).collect();
    check_permutation(ir, op, &order, source.sizes.len())?;
    source.select(order.iter().map(|&at| at as usize)).check_result(ir, op)
}
