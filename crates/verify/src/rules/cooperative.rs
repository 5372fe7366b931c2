//! Cooperative matrices.

use spirelet_grammar::{
    Capability, CooperativeMatrixLayout as Layout, CooperativeMatrixReduce as Reduce,
    CooperativeMatrixUse as Use, MemoryAccess, Opcode as Op, Scope, StorageClass as Class,
};

use spirelet_words::{Id, Type};

use super::types::declaration;
use super::{RuleRow, memory_operands, row};
use crate::report::{Cite, Verdict, ensure};
use crate::site::{RESULT, Site, Slot};
use spirelet_typing::TypePattern::{Constant, Pointer};
use spirelet_typing::pattern::*;

const MATRIX: TypePattern = NUMBERS.cooperative();
const COMMON: TypePattern = TypePattern::Declared(Op::TypeCooperativeMatrixKHR);
const SOURCE: TypePattern = Pointer(&[], &NUMBERS);
pub(super) const MEMORY: TypePattern =
    Pointer(&[Class::Workgroup, Class::StorageBuffer, Class::PhysicalStorageBuffer], &ANY);
const TYPES: &[Op] = &[Op::TypeCooperativeMatrixKHR, Op::TypeCooperativeMatrixNV];

// The words of a cooperative matrix type.
pub(super) const SCOPE: usize = 3;
pub(super) const ROW_COUNT: usize = 4;
pub(super) const COLUMN_COUNT: usize = 5;
pub(super) const USE: usize = 6;

pub(super) const ROWS: &[RuleRow] = &[
    declaration(TYPES, matrix_type),
    row(&[Op::CooperativeMatrixLoadKHR], &[MATRIX, SOURCE, Constant(&I32), INT])
        .and(|site| access(site, 4, MemoryAccess::MakePointerAvailable)),
    row(&[Op::CooperativeMatrixStoreKHR], &[ANY, SOURCE, MATRIX, Constant(&I32), INT])
        .and(|site| access(site, 5, MemoryAccess::MakePointerVisible)),
    row(&[Op::CooperativeMatrixLoadNV], &[MATRIX, SOURCE, INT, Constant(&BOOL)]).and(|site| {
        site.expect(1, &MEMORY).and(access(site, 4, MemoryAccess::MakePointerAvailable))
    }),
    row(&[Op::CooperativeMatrixStoreNV], &[ANY, SOURCE, MATRIX, INT, Constant(&BOOL)])
        .and(|site| site.expect(1, &MEMORY).and(access(site, 5, MemoryAccess::MakePointerVisible))),
    row(&[Op::CooperativeMatrixMulAddKHR, Op::CooperativeMatrixMulAddNV], &[MATRIX; 4])
        .and(multiply),
    row(&[Op::CooperativeMatrixLengthKHR, Op::CooperativeMatrixLengthNV], &[U32])
        .naming(1)
        .and(|site| site.expect_defined_by(1, &[own_type(site)])),
    row(&[Op::CooperativeMatrixConvertNV], &[COMMON, COMMON])
        .and(|site| same_component(site).and(same_shape(site, 1, true))),
    row(&[Op::CooperativeMatrixTransposeNV], &[COMMON, COMMON]).and(transpose),
    row(&[Op::CooperativeMatrixReduceNV], &[COMMON, COMMON]).naming(3).and(reduce),
    row(&[Op::CooperativeMatrixPerElementOpNV], &[COMMON, SAME]).naming(2).and(per_element),
    row(&[Op::CooperativeMatrixGetCoordinateEXT], &[I32.times(&[2]), MATRIX, I32]).strict(),
];

fn matrix_type(site: &Site<'_>) -> Verdict {
    site.require(1, NUMBER.matches(site, site.at(1)), "an integer or float type")?;
    site.expect_rest(2, &Constant(&INT))?;
    if let Some(scope) = site.constant_at(2).map(|scope| Scope(scope as u32)) {
        ensure!(
            matches!(scope, Scope::Workgroup | Scope::Subgroup),
            "Scope-12243" => "expected a scope of Workgroup or Subgroup, found {scope}"
        );
    }
    Ok(())
}

/// NVIDIA's first instructions have a matrix type of their own.
fn own_type(site: &Site<'_>) -> Op {
    let is_first =
        (Op::CooperativeMatrixLoadNV..=Op::CooperativeMatrixLengthNV).contains(&site.opcode);
    if is_first { Op::TypeCooperativeMatrixNV } else { Op::TypeCooperativeMatrixKHR }
}

fn expect_own_type(site: &Site<'_>, slot: Slot) -> Verdict {
    site.expect(slot, &TypePattern::Declared(own_type(site)))
}

/// Whether the matrices at these places have one value for these words of their types.
fn agree(site: &Site<'_>, places: &[(Slot, usize)]) -> bool {
    let mut values =
        places.iter().filter_map(|&(slot, word)| site.type_parameter(site.type_at(slot), word));
    values.next().is_none_or(|first| values.all(|value| value == first))
}

fn has_use(site: &Site<'_>, slot: Slot, wanted: Use) -> Verdict {
    let fits =
        site.type_parameter(site.type_at(slot), USE).is_none_or(|it| it == u64::from(wanted.0));
    site.require(slot, fits, format_args!("a matrix for use as {wanted}"))
}

/// Checks the matrix in a slot against the result. Some conversions can change its use.
pub(super) fn same_shape(site: &Site<'_>, slot: Slot, changes_use: bool) -> Verdict {
    let same = |word| agree(site, &[(RESULT, word), (slot, word)]);
    let is_turned = changes_use
        && site.declares(Capability::CooperativeMatrixConversionsEXT)
        && agree(site, &[(RESULT, ROW_COUNT), (slot, COLUMN_COUNT)]);
    let is_alike = site.opcode_of(site.type_at(slot)) == site.opcode_of(site.type_at(RESULT))
        && same(SCOPE)
        && (is_turned || same(ROW_COUNT) && same(COLUMN_COUNT));
    site.require(slot, is_alike, "a matrix of the result's scope, rows and columns")?;
    let may_change = changes_use
        && (site.declares(Capability::CooperativeMatrixConversionsEXT)
            || has_use(site, slot, Use::MatrixAccumulatorKHR).is_ok());
    site.require(slot, same(USE) || may_change, "a matrix of the result's use")
}

fn same_component(site: &Site<'_>) -> Verdict {
    let is_alike = site.numeric_at(1).component == site.numeric_at(RESULT).component;
    site.require(1, is_alike, "a matrix of the result's component type")
}

fn transpose(site: &Site<'_>) -> Verdict {
    has_use(site, RESULT, Use::MatrixBKHR)?;
    has_use(site, 1, Use::MatrixAccumulatorKHR)?;
    site.strictly(|| same_component(site))?;
    let pairs = [(SCOPE, SCOPE), (ROW_COUNT, COLUMN_COUNT), (COLUMN_COUNT, ROW_COUNT)];
    let is_turned = pairs.iter().all(|&(to, from)| agree(site, &[(RESULT, to), (1, from)]));
    site.require(RESULT, is_turned, "the operand's type with its rows and columns swapped")
}

/// The result and parameter types of the function that a slot names.
pub(super) fn callback<'a>(site: &Site<'a>, slot: Slot) -> Verdict<(Id, &'a [Id])> {
    site.expect_defined_by(slot, &[Op::Function])?;
    match site.def(site.at(slot)).map(|def| site.ty(def.word(4))) {
        Some(Type::Function { result, parameters }) => Ok((result, parameters)),
        _ => Err(site.mismatch(slot, "a function")),
    }
}

fn reduce(site: &Site<'_>) -> Verdict {
    same_component(site)?;
    [RESULT, 1].into_iter().try_for_each(|slot| has_use(site, slot, Use::MatrixAccumulatorKHR))?;
    let (how, same) = (Reduce(site.at(2)), |word| agree(site, &[(RESULT, word), (1, word)]));
    let halves = |word| {
        let [to, from] = [RESULT, 1].map(|slot| site.type_parameter(site.type_at(slot), word));
        to.zip(from).is_none_or(|(to, from)| to == from / 2)
    };
    let fits = match how {
        Reduce::Row => same(ROW_COUNT),
        Reduce::Column => same(COLUMN_COUNT),
        Reduce::CooperativeMatrixReduce2x2 => halves(ROW_COUNT) && halves(COLUMN_COUNT),
        _ => !how.contains(Reduce::CooperativeMatrixReduce2x2),
    };
    site.require(
        RESULT,
        fits && same(SCOPE),
        format_args!("what a reduction by {how} leaves of the operand"),
    )?;
    let component = site.numeric_at(RESULT).component;
    ensure!(
        callback(site, 3)? == (component, &[component; 2][..]),
        "the function must combine two components into one"
    );
    Ok(())
}

fn per_element(site: &Site<'_>) -> Verdict {
    let (component, (result, parameters)) = (site.numeric_at(RESULT).component, callback(site, 2)?);
    let fits = matches!(*parameters, [row, column, value, ..] if I32.matches(site, row) && I32.matches(site, column) && value == component);
    ensure!(
        fits && result == component,
        "the function must take a row, a column and a component, and return a component"
    );
    Ok(())
}

fn access(site: &Site<'_>, slot: Slot, forbidden: MemoryAccess) -> Verdict {
    expect_own_type(site, if site.base >= 2 { RESULT } else { 2 })?;
    if site.is_vulkan() {
        site.expect(1, &MEMORY).cite("Pointer-08973")?;
    }
    let is_strided = own_type(site) == Op::TypeCooperativeMatrixKHR
        && site.constant_at(slot - 2).is_some_and(|layout| layout <= 1);
    ensure!(!is_strided || site.has(slot - 1), "a row-major or column-major layout needs a stride");
    if own_type(site) == Op::TypeCooperativeMatrixKHR {
        interleaved(site, slot - 2)?;
    } else {
        site.require(1, site.pointer_at(1)?.1.is_some(), "a typed pointer")?;
    }
    if site.has(slot) {
        memory_operands::operands(site, slot, site.pointer_at(1)?.0, forbidden)?;
    }
    Ok(())
}

/// Arm's layouts store blocks of 4 rows by 16 bytes, and interleave as many as the stride says.
fn interleaved(site: &Site<'_>, layout: Slot) -> Verdict {
    let is_by_row = match site.constant_at(layout).map(|it| Layout(it as u32)) {
        Some(Layout::RowBlockedInterleavedARM) => true,
        Some(Layout::ColumnBlockedInterleavedARM) => false,
        _ => return Ok(()),
    };
    let capability = Capability::CooperativeMatrixLayoutsARM;
    ensure!(site.declares(capability), "an interleaved layout needs the {capability} capability");
    ensure!(site.has(layout + 1), "an interleaved layout needs a stride");
    site.expect(layout + 1, &Constant(&INT))?;
    let Some(stride) = site.constant_at(layout + 1) else { return Ok(()) };
    site.require(layout + 1, matches!(stride, 1 | 2 | 4), "1, 2 or 4")?;
    let matrix = if site.base >= 2 { RESULT } else { 2 };
    let across = u64::from(128 / site.numeric_at(matrix).width.clamp(1, 128));
    let (rows, columns) = if is_by_row { (4, across * stride) } else { (4 * stride, across) };
    let divides = |word, unit| {
        site.type_parameter(site.type_at(matrix), word).is_none_or(|it| it % unit == 0)
    };
    site.require(
        matrix,
        divides(ROW_COUNT, rows) && divides(COLUMN_COUNT, columns),
        format_args!("made of whole blocks of {rows} rows by {columns} columns"),
    )
}

fn multiply(site: &Site<'_>) -> Verdict {
    let (a, b, c) = (1, 2, 3);
    [RESULT, a, b, c].into_iter().try_for_each(|slot| expect_own_type(site, slot))?;
    has_use(site, a, Use::MatrixAKHR)?;
    has_use(site, b, Use::MatrixBKHR)?;
    has_use(site, c, Use::MatrixAccumulatorKHR)?;
    let agree = |places: &[(Slot, usize)]| agree(site, places);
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
