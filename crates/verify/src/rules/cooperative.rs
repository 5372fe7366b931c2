//! Cooperative matrices.

use spirelet_grammar::{
    CooperativeMatrixUse as Use, MemoryAccess, Opcode as Op, Scope, StorageClass as Class,
};

use super::types::declaration;
use super::{Row, memory, row};
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site, Slot};
use spirelet_typing::TypePattern::{Constant, Pointer};
use spirelet_typing::pattern::*;

const MATRIX: TypePattern = NUMBERS.cooperative();
const SOURCE: TypePattern = Pointer(&[], &NUMBERS);
const MEMORY: TypePattern =
    Pointer(&[Class::Workgroup, Class::StorageBuffer, Class::PhysicalStorageBuffer], &ANY);
const TYPES: &[Op] = &[Op::TypeCooperativeMatrixKHR, Op::TypeCooperativeMatrixNV];

// The words of a cooperative matrix type.
const SCOPE: usize = 3;
const ROW_COUNT: usize = 4;
const COLUMN_COUNT: usize = 5;
const USE: usize = 6;

pub(super) const ROWS: &[Row] = &[
    declaration(TYPES, matrix_type),
    row(&[Op::CooperativeMatrixLoadKHR], &[MATRIX, SOURCE, Constant(&I32), INT])
        .and(|site| access(site, 4, MemoryAccess::MakePointerAvailable)),
    row(&[Op::CooperativeMatrixStoreKHR], &[ANY, SOURCE, MATRIX, Constant(&I32), INT])
        .and(|site| access(site, 5, MemoryAccess::MakePointerVisible)),
    row(&[Op::CooperativeMatrixLoadNV], &[MATRIX, SOURCE, INT, Constant(&BOOL)]),
    row(&[Op::CooperativeMatrixStoreNV], &[ANY, SOURCE, MATRIX, INT, Constant(&BOOL)]),
    row(&[Op::CooperativeMatrixMulAddKHR, Op::CooperativeMatrixMulAddNV], &[MATRIX; 4])
        .and(multiply),
    row(&[Op::CooperativeMatrixLengthKHR, Op::CooperativeMatrixLengthNV], &[U32])
        .naming(1)
        .and(|site| site.expect_defined_by(1, TYPES)),
];

fn matrix_type(site: &Site<'_>) -> Verdict {
    site.require(1, NUMBER.matches(site, site.at(1)), "an integer or float type")?;
    site.expect_rest(2, &Constant(&INT))?;
    if let Some(scope) = site.constant_at(2).map(|scope| Scope(scope as u32)) {
        ensure!(
            matches!(scope, Scope::Workgroup | Scope::Subgroup),
            "expected a scope of Workgroup or Subgroup, found {scope}"
        );
    }
    Ok(())
}

fn access(site: &Site<'_>, slot: Slot, forbidden: MemoryAccess) -> Verdict {
    if site.is_vulkan() {
        site.expect(1, &MEMORY)?;
    }
    if site.has(slot) {
        memory::operands(site, slot, site.pointer_at(1)?.0, forbidden)?;
    }
    Ok(())
}

fn multiply(site: &Site<'_>) -> Verdict {
    let (a, b, c) = (1, 2, 3);
    let known = |slot, word| site.int_constant(site.def(site.type_at(slot))?.get(word)?);
    for (slot, wanted) in
        [(a, Use::MatrixAKHR), (b, Use::MatrixBKHR), (c, Use::MatrixAccumulatorKHR)]
    {
        site.require(
            slot,
            known(slot, USE).is_none_or(|found| found == u64::from(wanted.0)),
            format_args!("a matrix for use as {wanted}"),
        )?;
    }
    let agree = |places: &[(Slot, usize)]| {
        let mut values = places.iter().filter_map(|&(slot, word)| known(slot, word));
        values.next().is_none_or(|first| values.all(|value| value == first))
    };
    ensure!(
        agree(&[(a, SCOPE), (b, SCOPE), (c, SCOPE), (RESULT, SCOPE)]),
        "the matrices differ in scope"
    );
    ensure!(
        agree(&[(a, ROW_COUNT), (c, ROW_COUNT), (RESULT, ROW_COUNT)]),
        "A, C and the result differ in their number of rows"
    );
    ensure!(
        agree(&[(b, COLUMN_COUNT), (c, COLUMN_COUNT), (RESULT, COLUMN_COUNT)]),
        "B, C and the result differ in their number of columns"
    );
    ensure!(
        agree(&[(a, COLUMN_COUNT), (b, ROW_COUNT)]),
        "A must have as many columns as B has rows"
    );
    Ok(())
}
