//! Arm's tensors and graph types, and NVIDIA's layouts and views of tensors.

use spirelet_grammar::{
    MemoryAccess, Opcode as Op, TensorAddressingOperands as Addressing, TensorOperands,
};
use spirelet_typing::TypePattern::{Array, Constant, Declared, Pointer};
use spirelet_typing::pattern::*;
use spirelet_words::Id;

use super::cooperative::{MEMORY, callback};
use super::types::declaration;
use super::{RuleRow, memory_operands, row};
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site, Slot};

const TENSOR: TypePattern = Declared(Op::TypeTensorARM);
const COORDINATES: TypePattern = Array(0, &INT);
const LAYOUT: TypePattern = Declared(Op::TypeTensorLayoutNV);
const VIEW: TypePattern = Declared(Op::TypeTensorViewNV);
const MATRIX: TypePattern = Declared(Op::TypeCooperativeMatrixKHR);

// The words of a tensor type. The types of layouts and views have their rank one word earlier.
const ELEMENT: usize = 2;
const RANK: usize = 3;
const SHAPE: usize = 4;

pub(super) const ROWS: &[RuleRow] = &[
    declaration(&[Op::TypeTensorARM], tensor_type),
    declaration(&[Op::TypeGraphARM], graph_type),
    row(&[Op::GraphConstantARM], &[TENSOR]),
    row(&[Op::GraphARM], &[Declared(Op::TypeGraphARM)]),
    row(&[Op::TensorReadARM], &[ANY, TENSOR, COORDINATES])
        .and(|site| element_access(site, RESULT, 3)),
    row(&[Op::TensorWriteARM], &[ANY, TENSOR, COORDINATES]).and(|site| element_access(site, 3, 4)),
    row(&[Op::TensorQuerySizeARM], &[INT, TENSOR, Constant(&INT)]).and(|site| {
        let is_inside = site.constant_at(2).zip(rank(site)?).is_none_or(|(axis, rank)| axis < rank);
        site.require(2, is_inside, "below the tensor's rank")
    }),
    declaration(&[Op::TypeTensorLayoutNV], |site| {
        dimensions(site)?;
        site.expect(2, &I32)?;
        site.require(2, site.constant_at(2).is_none_or(|mode| mode <= 4), "a clamp mode")
    }),
    declaration(&[Op::TypeTensorViewNV], view_type),
    row(&[Op::CreateTensorLayoutNV], &[LAYOUT]),
    row(&[Op::CreateTensorViewNV], &[VIEW]),
    row(
        &[
            Op::TensorLayoutSetDimensionNV,
            Op::TensorLayoutSetStrideNV,
            Op::TensorLayoutSetBlockSizeNV,
        ],
        &[LAYOUT, SAME],
    )
    .and(per_dimension::<1>),
    row(&[Op::TensorLayoutSliceNV], &[LAYOUT, SAME]).and(per_dimension::<2>),
    row(&[Op::TensorLayoutSetClampValueNV], &[LAYOUT, SAME, I32]),
    row(&[Op::TensorViewSetDimensionNV, Op::TensorViewSetStrideNV], &[VIEW, SAME])
        .and(per_dimension::<1>),
    row(&[Op::TensorViewSetClipNV], &[VIEW, SAME, I32, I32, I32, I32]),
    row(&[Op::CooperativeMatrixLoadTensorNV], &[MATRIX, MEMORY, SAME, LAYOUT])
        .naming_from(5)
        .and(|site| addressed(site, MemoryAccess::MakePointerAvailable)),
    row(&[Op::CooperativeMatrixStoreTensorNV], &[ANY, MEMORY, MATRIX, LAYOUT])
        .naming_from(5)
        .and(|site| addressed(site, MemoryAccess::MakePointerVisible)),
];

fn tensor_type(site: &Site<'_>) -> Verdict {
    site.require(1, PLAIN_VALUES.scalar().matches(site, site.at(1)), "a scalar type")?;
    if site.has(2) {
        site.expect(2, &Constant(&INT))?;
        site.require(2, site.constant_at(2) != Some(0), "above 0")?;
    }
    if site.has(3) {
        site.expect(3, &Constant(&COORDINATES))?;
        let length = site.length_of(site.type_at(3));
        site.require(
            3,
            length.zip(site.constant_at(2)).is_none_or(|(it, rank)| it == rank),
            "as long as the rank",
        )?;
        let is_empty =
            extents(site, site.at(RESULT)).is_some_and(|mut all| all.any(|it| it == Some(0)));
        ensure!(!is_empty, "a tensor's shape cannot have an extent of 0");
    }
    Ok(())
}

/// The extents of a tensor type that has a shape. Each is absent if it can be specialized.
fn extents<'a>(site: &Site<'a>, ty: Id) -> Option<impl Iterator<Item = Option<u64>> + use<'a>> {
    let shape = site.def(ty).filter(|it| it.opcode() == Op::TypeTensorARM)?.get(SHAPE)?;
    let is_listed =
        matches!(site.opcode_of(shape), Op::ConstantComposite | Op::SpecConstantComposite);
    let (cx, listed) = (site.cx, site.def(shape).filter(|_| is_listed));
    Some(listed.map_or(&[][..], |it| it.words_from(3)).iter().map(move |&id| cx.int_constant(id)))
}

/// A tensor is made of slices along its first dimension: elements, or tensors of one rank less.
pub(super) fn constituents(site: &Site<'_>, is_replicated: bool) -> Verdict {
    let (ty, given) = (site.type_at(RESULT), site.slots_from(1).len() as u64);
    let Some(mut shape) = extents(site, ty) else {
        return Err(site.mismatch(RESULT, "a tensor that has a shape"));
    };
    if let Some(count) = shape.next().flatten().filter(|_| !is_replicated) {
        ensure!(given == count, "expected {count} constituents, found {given}");
    }
    let Some(rank) = site.type_parameter(ty, RANK) else { return Ok(()) };
    let element = |ty| site.def(ty).map_or(0, |def| def.word(ELEMENT));
    for slot in site.slots_from(1) {
        let part = site.type_at(slot);
        if rank == 1 || is_replicated && !TENSOR.matches(site, part) {
            site.expect_type(slot, element(ty), "the tensor's element type")?;
            continue;
        }
        let has_inner_shape =
            extents(site, ty).zip(extents(site, part)).is_some_and(|(whole, part)| {
                whole.skip(1).zip(part).all(|(a, b)| a.zip(b).is_none_or(|(a, b)| a == b))
            });
        let is_one_less =
            site.type_parameter(part, RANK).is_none_or(|it| it.checked_add(1) == Some(rank));
        let is_slice = has_inner_shape && is_one_less && element(part) == element(ty);
        site.require(slot, is_slice, "the result's type without its first dimension")?;
    }
    Ok(())
}

fn graph_type(site: &Site<'_>) -> Verdict {
    let (inputs, all) = (site.at(1) as usize, site.slots_from(2).len());
    ensure!(
        inputs < all,
        "expected {inputs} input types and at least one output type, found {all} types"
    );
    site.slots_from(2).try_for_each(|slot| {
        let ty = site.element_of(site.at(slot)).unwrap_or(site.at(slot));
        site.require(slot, TENSOR.matches(site, ty), "a tensor type, or an array of one")
    })
}

/// The rank of the tensor in the first operand, unless it can be specialized.
fn rank(site: &Site<'_>) -> Verdict<Option<u64>> {
    let is_ranked = site.def(site.type_at(1)).is_some_and(|ty| ty.get(RANK).is_some());
    site.require(1, is_ranked, "a tensor that has a rank")?;
    Ok(site.type_parameter(site.type_at(1), RANK))
}

fn element_access(site: &Site<'_>, value: Slot, operands: Slot) -> Verdict {
    let is_whole =
        site.length_of(site.type_at(2)).zip(rank(site)?).is_none_or(|(it, rank)| it == rank);
    site.require(2, is_whole, "as long as the tensor's rank")?;
    let element: Id = site.def(site.type_at(1)).map_or(0, |ty| ty.word(ELEMENT));
    let found = site.element_of(site.type_at(value)).unwrap_or(site.type_at(value));
    site.require(value, found == element, "the tensor's element type, or an array of it")?;
    let (mask, is_read) = (TensorOperands(site.at(operands)), value == RESULT);
    let (own, foreign) =
        match (TensorOperands::MakeElementVisibleARM, TensorOperands::MakeElementAvailableARM) {
            (visible, available) if is_read => (visible, available),
            (visible, available) => (available, visible | TensorOperands::OutOfBoundsValueARM),
        };
    ensure!(
        mask.0 & foreign.0 == 0,
        "{} does not apply to this access",
        TensorOperands(mask.0 & foreign.0)
    );
    ensure!(
        !mask.contains(own) || mask.contains(TensorOperands::NonPrivateElementARM),
        "{own} needs NonPrivateElementARM too"
    );
    if mask.contains(TensorOperands::OutOfBoundsValueARM) {
        site.expect_type(operands + 1, element, "the tensor's element type")?;
    }
    Ok(())
}

fn dimensions(site: &Site<'_>) -> Verdict {
    site.expect(1, &I32)?;
    site.require(1, site.constant_at(1).is_none_or(|count| (1..=5).contains(&count)), "from 1 to 5")
}

fn view_type(site: &Site<'_>) -> Verdict {
    dimensions(site)?;
    site.expect(2, &BOOL)?;
    site.expect_rest(3, &I32)?;
    let (count, order) =
        (site.constant_at(1), site.slots_from(3).map(|slot| site.constant_at(slot)));
    let Some((count, mut order)) = count.zip(order.collect::<Option<Vec<_>>>()) else {
        return Ok(());
    };
    order.sort_unstable();
    ensure!(order.into_iter().eq(0..count), "expected each of the {count} dimensions once");
    Ok(())
}

fn per_dimension<const EACH: u64>(site: &Site<'_>) -> Verdict {
    let wanted =
        site.type_parameter(site.type_at(RESULT), RANK - 1).map(|it| it.saturating_mul(EACH));
    let found = site.slots_from(2).len() as u64;
    ensure!(
        wanted.is_none_or(|it| it == found),
        "expected {EACH} operands for each dimension, found {found} in all"
    );
    site.expect_rest(2, &I32)
}

fn addressed(site: &Site<'_>, forbidden: MemoryAccess) -> Verdict {
    let mut slot = memory_operands::operands(site, 4, site.pointer_at(1)?.0, forbidden)?;
    let mask = Addressing(site.at(slot));
    if mask.contains(Addressing::TensorView) {
        slot += 1;
        site.expect(slot, &VIEW)?;
    }
    if mask.contains(Addressing::DecodeFunc) {
        ensure!(site.base >= 2, "only a load can decode");
        let (result, parameters) = callback(site, slot + 1)?;
        let rank = site.type_parameter(site.type_at(3), RANK - 1);
        let is_position = |ty| {
            Array(0, &I32).matches(site, ty)
                && site.length_of(ty).zip(rank).is_none_or(|(it, rank)| it == rank)
        };
        const BLOCK: TypePattern =
            Pointer(&[spirelet_grammar::StorageClass::PhysicalStorageBuffer], &ANY);
        let fits = matches!(*parameters, [block, outer, inner] if BLOCK.matches(site, block) && is_position(outer) && is_position(inner));
        ensure!(
            fits,
            "the function must take a pointer to a block, the block's position and a position in it"
        );
        ensure!(
            result == site.numeric_at(RESULT).component,
            "the function must return a component of the matrix"
        );
    }
    Ok(())
}
