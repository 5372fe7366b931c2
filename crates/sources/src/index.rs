//! The `index` dialect: arithmetic on indices, whose width the target decides.

use std::fmt::Write;

use spirelet_form::{Content, Form, Notation, Property, classes, one};
use spirelet_ir::{Dialect, DialectId, Ir, Op, Type};

use crate::arith::{IntPredicate, check_one_index};
use crate::classes::{BOOL, INDEX};
use crate::keywords::{Keywords, Style, parse_attr, print_attr};

ops! {
    Index "index":
    Add "add" BINARY + COMMUTATIVE,
    And "and" BINARY + COMMUTATIVE,
    BoolConstant "bool.constant" BOOL_CONSTANT + CONSTANT,
    CastS "casts" CAST,
    CastU "castu" CAST,
    CeilDivS "ceildivs" BINARY,
    CeilDivU "ceildivu" BINARY,
    Cmp "cmp" COMPARE,
    Constant "constant" CONSTANT + CONSTANT,
    DivS "divs" BINARY,
    DivU "divu" BINARY,
    FloorDivS "floordivs" BINARY,
    MaxS "maxs" BINARY + COMMUTATIVE,
    MaxU "maxu" BINARY + COMMUTATIVE,
    MinS "mins" BINARY + COMMUTATIVE,
    MinU "minu" BINARY + COMMUTATIVE,
    Mul "mul" BINARY + COMMUTATIVE,
    Or "or" BINARY + COMMUTATIVE,
    RemS "rems" BINARY,
    RemU "remu" BINARY,
    Shl "shl" BINARY,
    ShrS "shrs" BINARY,
    ShrU "shru" BINARY,
    SizeOf "sizeof" SIZE_OF,
    Sub "sub" BINARY,
    XOr "xor" BINARY + COMMUTATIVE,
}

pub(crate) static DIALECT: Dialect = Dialect {
    parse_attr: Some(|p, name| parse_attr(p, name, &[&PREDICATES])),
    print_attr: Some(|p, attr| print_attr(p, attr, &[&PREDICATES])),
    ..Dialect::new(DialectId::Index, "index", &OPS)
};

const PREDICATES: Keywords = Keywords {
    dialect: DialectId::Index,
    name: "cmp_predicate",
    style: Style::Bare,
    cases: IntPredicate::CASES,
};

classes! {
    INTEGER "an integer or an index" |ir, ty| ty == Type::INDEX || ir.as_int_type(ty).is_some(),
}

const SIZE_OF: Form = Form { results: &[one("result", INDEX)], ..Form::PURE };

const BINARY: Form = Form {
    operands: &[one("lhs", INDEX), one("rhs", INDEX)],
    text: Notation::Template(" $lhs, $rhs#"),
    ..SIZE_OF
};

const COMPARE: Form = Form {
    results: &[one("result", BOOL)],
    properties: &[Property::required("pred", Content::Keyword(&PREDICATES))],
    text: Notation::Template(" $pred($lhs, $rhs)#"),
    ..BINARY
};

const CAST: Form = Form {
    operands: &[one("input", INTEGER)],
    results: &[one("output", INTEGER)],
    text: Notation::Template(" $input# : &input to &output"),
    rule: Some(check_one_index),
    ..Form::PURE
};

const CONSTANT: Form = Form {
    properties: &[Property::required("value", Content::Int(Type::INDEX))],
    text: Notation::Template("# $value"),
    name_result: Some(|ir, op, _, name| _ = write!(name, "idx{}", value(ir, op))),
    ..SIZE_OF
};

const BOOL_CONSTANT: Form = Form {
    results: COMPARE.results,
    properties: &[Property::required("value", Content::Int(Type::I1))],
    name_result: Some(|ir, op, _, name| _ = write!(name, "{}", value(ir, op) != 0)),
    ..CONSTANT
};

fn value(ir: &Ir, op: Op) -> i64 {
    ir.attr(op, "value").and_then(|value| ir.as_int(value)).unwrap_or_default()
}
