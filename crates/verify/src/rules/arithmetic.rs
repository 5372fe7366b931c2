//! Arithmetic on scalars, vectors and matrices.

use spirelet_grammar::Opcode as Op;
use spirelet_words::{Id, Type};

use super::{Row, row};
use crate::memo::Reads;
use crate::pattern::Pattern::{ComponentOf, Either, Matrix, Same, Struct};
use crate::pattern::*;
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site, Slot};

const INT_OPERAND: Pattern = INTS.or_cooperative().shape_of(RESULT);
const FLOAT_VECTOR: Pattern = FLOATS.vector();
const MATRIX: Pattern = Matrix(0, &FLOAT_VECTOR);
const DOT_INPUT: Pattern = Either(&[I32, INTS.vector()]);

pub(super) const ROWS: &[Row] = &[
    row(
        &[Op::FNegate, Op::FAdd, Op::FSub, Op::FMul, Op::FDiv],
        &[FLOATS.or_cooperative(), SAME, SAME],
    ),
    row(&[Op::FRem, Op::FMod, Op::FmaKHR], &[FLOATS, SAME, SAME, SAME]),
    row(
        &[Op::SNegate, Op::IAdd, Op::ISub, Op::IMul, Op::SDiv],
        &[INTS.or_cooperative(), INT_OPERAND, INT_OPERAND],
    ),
    row(&[Op::SRem, Op::SMod], &[INTS, INT_OPERAND, INT_OPERAND]),
    row(&[Op::UDiv], &[UINTS.or_cooperative(), SAME, SAME]),
    row(&[Op::UMod], &[UINTS, SAME, SAME]),
    row(
        &[Op::IAddCarry, Op::ISubBorrow, Op::UMulExtended],
        &[Struct(&[Same(1), Same(1)]), UINTS, Same(1)],
    ),
    row(&[Op::SMulExtended], &[Struct(&[Same(1), Same(1)]), INTS, Same(1)]),
    row(&[Op::Dot], &[ComponentOf(1), FLOAT_VECTOR, Same(1)]),
    row(&[Op::SDot, Op::SUDot], &[INT, DOT_INPUT, INTS.shape_of(1)]).and(integer_dot),
    row(&[Op::UDot], &[UINT, DOT_INPUT, INTS.shape_of(1)]).and(integer_dot),
    row(&[Op::SDotAccSat, Op::SUDotAccSat], &[INT, DOT_INPUT, INTS.shape_of(1), SAME])
        .and(integer_dot),
    row(&[Op::UDotAccSat], &[UINT, DOT_INPUT, INTS.shape_of(1), SAME]).and(integer_dot),
    row(&[Op::VectorTimesScalar], &[FLOAT_VECTOR, SAME, ComponentOf(RESULT)]),
    row(&[Op::MatrixTimesScalar], &[Either(&[MATRIX, NUMBERS.cooperative()]), SAME])
        .and(times_scalar)
        .reading(Reads::Types),
    row(&[Op::VectorTimesMatrix], &[FLOAT_VECTOR, FLOAT_VECTOR, MATRIX])
        .and(product)
        .reading(Reads::Types),
    row(&[Op::MatrixTimesVector], &[FLOAT_VECTOR, MATRIX, FLOAT_VECTOR])
        .and(product)
        .reading(Reads::Types),
    row(&[Op::MatrixTimesMatrix], &[MATRIX, MATRIX, MATRIX]).and(product).reading(Reads::Types),
    row(&[Op::OuterProduct], &[MATRIX, FLOAT_VECTOR, FLOAT_VECTOR])
        .and(product)
        .reading(Reads::Types),
    row(&[Op::Transpose], &[MATRIX, MATRIX]).and(transpose).reading(Reads::Types),
    row(&[Op::ArithmeticFenceEXT], &[FLOATS, SAME]),
];

/// The rows, columns and component type of a matrix, or of a vector taken as one column.
fn grid(site: &Site<'_>, slot: Slot) -> (u32, u32, Id) {
    let (column, columns) = match site.ty(site.type_at(slot)) {
        Type::Matrix { column, count } => (column, count),
        _ => (site.type_at(slot), 1),
    };
    let column = site.numeric(column);
    (column.count, columns, column.component)
}

fn turned((rows, columns, component): (u32, u32, Id)) -> (u32, u32, Id) {
    (columns, rows, component)
}

fn times_scalar(site: &Site<'_>) -> Verdict {
    site.expect_type(2, grid(site, RESULT).2, "a component of the matrix")
}

fn product(site: &Site<'_>) -> Verdict {
    let (mut result, mut left, mut right) = (grid(site, RESULT), grid(site, 1), grid(site, 2));
    match site.opcode {
        Op::VectorTimesMatrix => (result, left) = (turned(result), turned(left)),
        Op::OuterProduct => right = turned(right),
        _ => {}
    }
    let show = |slot| site.show_type(site.type_at(slot));
    ensure!(left.1 == right.0 && left.2 == right.2, "cannot multiply {} by {}", show(1), show(2));
    let wanted = format_args!("the {} by {} product of the operands", left.0, right.1);
    site.require(RESULT, result == (left.0, right.1, left.2), wanted)
}

fn transpose(site: &Site<'_>) -> Verdict {
    let is_turned = grid(site, RESULT) == turned(grid(site, 1));
    site.require(RESULT, is_turned, "the operand's type with its rows and columns swapped")
}

fn integer_dot(site: &Site<'_>) -> Verdict {
    let input = site.numeric(site.type_at(1));
    let accumulates = matches!(site.opcode, Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat);
    if input.is_vector() {
        let is_wide_enough = site.numeric(site.type_at(RESULT)).width >= input.width;
        return site.require(RESULT, is_wide_enough, "at least as wide as the vectors' components");
    }
    ensure!(site.has(3 + usize::from(accumulates)), "scalar operands need a packed vector format");
    Ok(())
}
