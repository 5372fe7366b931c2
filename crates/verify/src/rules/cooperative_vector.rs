//! NVIDIA's cooperative vectors: loads, stores, and products with matrices in memory.

use spirelet_grammar::{ComponentType, MemoryAccess, Opcode as Op};
use spirelet_typing::TypePattern::{Constant, Declared};
use spirelet_typing::pattern::*;

use super::cooperative::MEMORY;
use super::{RuleRow, memory_operands, row};
use crate::report::Verdict;
use crate::site::{RESULT, Site, Slot};

const VECTOR: TypePattern = Declared(Op::TypeVectorIdEXT);
const CHOICE: TypePattern = Constant(&I32);
const OFFSET: TypePattern = INT.bits(&[32, 64]);
const FLAG: TypePattern = Constant(&BOOL);

pub(super) const ROWS: &[RuleRow] = &[
    row(&[Op::CooperativeVectorLoadNV], &[VECTOR, MEMORY, OFFSET])
        .and(|site| access(site, 3, MemoryAccess::MakePointerAvailable)),
    row(&[Op::CooperativeVectorStoreNV], &[ANY, MEMORY, OFFSET, VECTOR])
        .and(|site| access(site, 4, MemoryAccess::MakePointerVisible)),
    row(&[Op::CooperativeVectorReduceSumAccumulateNV], &[ANY, MEMORY, OFFSET, VECTOR])
        .and(|site| numbers(site, 1)),
    row(
        &[Op::CooperativeVectorOuterProductAccumulateNV],
        &[ANY, MEMORY, OFFSET, VECTOR, VECTOR, CHOICE, CHOICE, INT],
    )
    .and(outer_product),
    row(
        &[Op::CooperativeVectorMatrixMulNV],
        &[VECTOR, VECTOR, CHOICE, MEMORY, OFFSET, CHOICE, CHOICE, CHOICE, CHOICE, FLAG, INT],
    )
    .and(|site| product(site, 6)),
    row(
        &[Op::CooperativeVectorMatrixMulAddNV],
        &[
            VECTOR, VECTOR, CHOICE, MEMORY, OFFSET, CHOICE, MEMORY, OFFSET, CHOICE, CHOICE, CHOICE,
            CHOICE, FLAG, INT,
        ],
    )
    .and(|site| numbers(site, 6).and(product(site, 9))),
];

/// Expects a pointer to an array of scalars or vectors.
fn numbers(site: &Site<'_>, slot: Slot) -> Verdict {
    let is_array = |ty| site.element_of(ty).is_some_and(|element| NUMBERS.matches(site, element));
    site.require(
        slot,
        site.pointer_at(slot)?.1.is_some_and(is_array),
        "a pointer to an array of numbers",
    )
}

fn access(site: &Site<'_>, operands: Slot, forbidden: MemoryAccess) -> Verdict {
    numbers(site, 1)?;
    if site.has(operands) {
        memory_operands::operands(site, operands, site.pointer_at(1)?.0, forbidden)?;
    }
    Ok(())
}

fn outer_product(site: &Site<'_>) -> Verdict {
    numbers(site, 1)?;
    let is_alike = site.numeric_at(3).component == site.numeric_at(4).component;
    site.require(4, is_alike, "a vector of the other one's component type")
}

/// The matrix's number of rows is in the slot `rows`, and its number of columns follows.
fn product(site: &Site<'_>, rows: Slot) -> Verdict {
    numbers(site, 3)?;
    site.expect(
        RESULT,
        &TypePattern::Either(const { &[INTS.bits(&[32]), FLOATS.bits(&[16, 32])] }),
    )?;
    let has_length = |vector, size| {
        let fits = site
            .constant_at(size)
            .is_none_or(|it| it > 0 && site.numeric_at(vector).may_count(it as u32));
        site.require(
            vector,
            fits,
            format_args!("of as many components as {} says", site.slot_name(size)),
        )
    };
    has_length(RESULT, rows)?;
    let packed = [ComponentType::SignedInt8PackedNV, ComponentType::UnsignedInt8PackedNV];
    match site.constant_at(2).map(|it| ComponentType(it as u32)) {
        Some(input) if !packed.contains(&input) => has_length(1, rows + 1),
        _ => Ok(()),
    }
}
