//! Arithmetic on scalars, vectors and matrices.

use spirelet_grammar::OperandKind;

use super::vocabulary::*;
use crate::types::{as_matrix, component};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::FAdd, op::FSub, op::FMul, op::FDiv])
        .takes(&[one("left operand", FLOAT_DATA), one("right operand", FLOAT_DATA).tied(Same(0))])
        .gives(FLOAT_DATA, Same(0))
        .written(BINARY),
    family(&[op::FMod, op::FRem])
        .takes(&[one("left operand", FLOATS), one("right operand", FLOATS).tied(Same(0))])
        .gives(FLOATS, Same(0))
        .written(BINARY),
    family(&[op::IAdd, op::ISub, op::IMul, op::SDiv, op::UDiv])
        .takes(&[one("left operand", INT_DATA), one("right operand", INT_DATA).tied(Resigned(0))])
        .gives(INT_DATA, Resigned(0))
        .written(BINARY),
    family(&[op::SMod, op::SRem, op::UMod, op::BitwiseAnd, op::BitwiseOr, op::BitwiseXor])
        .takes(&[one("left operand", INTS), one("right operand", INTS).tied(Resigned(0))])
        .gives(INTS, Resigned(0))
        .written(BINARY),
    family(&[op::FNegate])
        .takes(&[one("operand", FLOAT_DATA)])
        .gives(FLOAT_DATA, Same(0))
        .written(UNARY),
    family(&[op::SNegate])
        .takes(&[one("operand", INT_DATA)])
        .gives(INT_DATA, Resigned(0))
        .written(UNARY),
    family(&[op::IAddCarry, op::ISubBorrow, op::SMulExtended, op::UMulExtended])
        .takes(&[one("left operand", INTS), one("right operand", INTS).tied(Same(0))])
        .gives(STRUCT, Free)
        .written_by(parse_extended, print_extended)
        .rule(|it| it.needs(
            pair_member(it.ir, it.result()) == Some(it.ty(0)),
            "a struct of two members of its operands' type as its result",
            it.result(),
        )),
    family(&[op::Dot])
        .takes(&[one("left vector", FLOAT_VECTOR), one("right vector", FLOAT_VECTOR).tied(Same(0))])
        .gives(FLOAT, Component(0))
        .written(&[SPACE, Operand(0), COMMA, Operand(1), Dict, COLON, TypeOf(0), ARROW, ResultType]),
    INTEGER_DOT,
    INTEGER_DOT.of(&[op::SDotAccSat, op::UDotAccSat, op::SUDotAccSat])
        .takes(&[LEFT, RIGHT, one("accumulator", INT)])
        .gives(INT, Same(2))
        .written(&[
            SPACE, Operand(0), COMMA, Operand(1), COMMA, Operand(2), Optional(&FORMAT), Dict,
            COLON, TypeOf(0), ARROW, TypeOf(2),
        ]),
    family(&[op::VectorTimesScalar])
        .takes(&[one("vector", FLOAT_VECTOR), one("scalar", FLOAT).tied(Component(0))])
        .gives(FLOAT_VECTOR, Same(0))
        .written(&[SPACE, Operand(0), COMMA, Operand(1), Dict, COLON, Signature]),
    family(&[op::MatrixTimesScalar])
        .takes(&[one("matrix", ANY_MATRIX), one("scalar", NUMBER).tied(Component(0))])
        .gives(ANY_MATRIX, Same(0))
        .written(BINARY_TYPED),
    family(&[op::MatrixTimesVector])
        .takes(&[one("matrix", MATRIX), one("vector", FLOAT_VECTOR).tied(MadeOf(0))])
        .gives(FLOAT_VECTOR, MadeOf(0))
        .written(BINARY_ARROW)
        .rule(check_product),
    family(&[op::VectorTimesMatrix])
        .takes(&[one("vector", FLOAT_VECTOR), one("matrix", MATRIX).tied(MadeOf(0))])
        .gives(FLOAT_VECTOR, MadeOf(0))
        .written(BINARY_ARROW)
        .rule(check_product),
    family(&[op::MatrixTimesMatrix])
        .takes(&[one("left matrix", MATRIX), one("right matrix", MATRIX).tied(MadeOf(0))])
        .gives(MATRIX, MadeOf(0))
        .written(BINARY_ARROW)
        .rule(check_product),
    family(&[op::Transpose])
        .takes(&[one("matrix", MATRIX)])
        .gives(MATRIX, MadeOf(0))
        .written(UNARY_ARROW)
        .rule(|it| {
            let [rows, columns] = size(it, it.ty(0));
            check_size(it, [columns, rows])
        }),
];

const LEFT: Slot = one("left vector", INTS);
const RIGHT: Slot = one("right vector", INTS).tied(Resigned(0));
const FORMAT: Property = enumerated("format", OperandKind::PackedVectorFormat).optional();

#[rustfmt::skip]
const INTEGER_DOT: Family = family(&[op::SDot, op::UDot, op::SUDot])
    .takes(&[LEFT, RIGHT])
    .gives(INT, Free)
    .with(&[FORMAT])
    .written(&[
        SPACE, Operand(0), COMMA, Operand(1), Optional(&FORMAT), Dict, COLON, TypeOf(0), ARROW,
        ResultType,
    ])
    .rule(check_integer_dot);

/// The type of both members of a struct that has two of one type.
fn pair_member(ir: &Ir, ty: Type) -> Option<Type> {
    let [low, high] = &*ir.struct_body(ty)?.members else { return None };
    (low.ty == high.ty).then_some(low.ty)
}

/// Reads `%a, %b : !spirv.struct<(i32, i32)>`.
fn parse_extended(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.attr_dict(state)?;
    let operands = p.operands_exactly::<2>()?;
    p.expect(":")?;
    let (place, result) = (p.place(), p.ty()?);
    let member = pair_member(p.ir, result).ok_or_else(|| {
        let found = p.ir.type_text(result);
        Error::new(format!("expected a struct of two members of one type, found `{found}`"))
            .at(place)
    })?;
    state.operands.extend(p.resolve_all(&operands, member)?);
    state.results.push(result);
    Ok(())
}

fn print_extended(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, result) = (p.ir, p.ir.result_type(op)?);
    pair_member(ir, result).filter(|&member| ir.operand_types(op).all(|ty| ty == member))?;
    p.text(" ").attr_dict(op, &[]).values(ir.operands(op)).text(" : ").ty(result);
    Some(())
}

fn check_integer_dot(it: Subject<'_>) -> Result<()> {
    let (ir, vector) = (it.ir, it.ty(0));
    let width = ir.bit_width(component(ir, vector)).unwrap_or_default();
    let is_packed = it.word(&FORMAT).is_some();
    if is_packed {
        let holds = lanes(ir, vector) == 1 && width == 32;
        it.needs(holds, "32-bit scalars to unpack, since it has a packed format", vector)?;
    } else {
        it.needs(lanes(ir, vector) > 1, "vectors, since it has no packed format", vector)
            .map_err(|error| error.with_help("add `, <PackedVectorFormat4x8Bit>`"))?;
    }
    let narrowest = if is_packed { 8 } else { width };
    let holds = ir.bit_width(it.result()) >= Some(narrowest);
    it.needs(holds, format_args!("a result of at least {narrowest} bits"), it.result())
}

/// The rows and columns of a matrix. A vector is a row in `spirv.VectorTimesMatrix`, and otherwise
/// a column.
fn size(it: Subject<'_>, ty: Type) -> [u32; 2] {
    match as_matrix(it.ir, ty) {
        Some((columns, rows, _)) => [rows, columns],
        None if it.ir.kind(it.op) == op::VectorTimesMatrix => [1, lanes(it.ir, ty)],
        None => [lanes(it.ir, ty), 1],
    }
}

fn check_product(it: Subject<'_>) -> Result<()> {
    let ([rows, inner], [right_rows, columns]) = (size(it, it.ty(0)), size(it, it.ty(1)));
    let wanted = format_args!("a right operand of {inner} rows, one for each column of the left");
    it.needs(inner == right_rows, wanted, it.ty(1))?;
    check_size(it, [rows, columns])
}

fn check_size(it: Subject<'_>, [rows, columns]: [u32; 2]) -> Result<()> {
    let holds = size(it, it.result()) == [rows, columns];
    it.needs(holds, format_args!("a result of {rows} rows by {columns} columns"), it.result())
}
