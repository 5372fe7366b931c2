//! The forms of the `arith` ops that change a value's type.

use std::cmp::Ordering;

use spirelet_form::{Form, Notation, Property, classes, one};
use spirelet_ir::{Ir, Op, Result, Type};

use super::keywords::{OPTIONAL_FAST_MATH, OVERFLOW, ROUNDING_MODE};
use crate::classes::{FLOATS, INTS, is_float, is_int_or_index, is_signless};
use crate::shapes::{agree, cast_types, check_cast, result_type};

classes! {
    BITS "a signless integer or a float, or a container of them"
        |ir, ty| is_signless(ir, ir.element_type(ty)) || is_float(ir, ir.element_type(ty)),
    COUNTS "a signless integer or an index, or a container of them"
        |ir, ty| is_int_or_index(ir, ir.element_type(ty)),
}

pub(super) const INT_TO_FLOAT: Form = Form {
    operands: &[one("in", INTS)],
    results: &[one("out", FLOATS)],
    text: Notation::Template(" $in# : &in to &out"),
    rule: Some(check_shapes),
    ..Form::PURE
};

pub(super) const UNSIGNED_TO_FLOAT: Form = of_unsigned(INT_TO_FLOAT);
pub(super) const WIDEN_UNSIGNED: Form = of_unsigned(WIDEN_INT);
pub(super) const UNSIGNED_INDEX_CAST: Form = of_unsigned(INDEX_CAST);

/// A cast that may promise that the highest bit of its operand is 0.
const fn of_unsigned(cast: Form) -> Form {
    Form {
        properties: const { &[Property::flag("nonNeg")] },
        text: Notation::Template(" $in{ nneg$nonNeg}# : &in to &out"),
        ..cast
    }
}

pub(super) const FLOAT_TO_INT: Form =
    Form { operands: &[one("in", FLOATS)], results: &[one("out", INTS)], ..INT_TO_FLOAT };

pub(super) const WIDEN_INT: Form = Form {
    results: &[one("out", INTS)],
    rule: Some(|ir, op| check_widths(ir, op, Ordering::Less, "the result must be wider")),
    ..INT_TO_FLOAT
};

pub(super) const NARROW_INT: Form = Form {
    properties: &[OVERFLOW],
    text: Notation::Template(" $in{ overflow$overflowFlags}# : &in to &out"),
    rule: Some(|ir, op| check_widths(ir, op, Ordering::Greater, "the result must be narrower")),
    ..WIDEN_INT
};

pub(super) const WIDEN_FLOAT: Form = Form {
    operands: &[one("in", FLOATS)],
    properties: &[OPTIONAL_FAST_MATH],
    text: Notation::Template(" $in{ fastmath$fastmath}# : &in to &out"),
    rule: WIDEN_INT.rule,
    ..INT_TO_FLOAT
};

pub(super) const NARROW_FLOAT: Form = Form {
    properties: &[ROUNDING_MODE, OPTIONAL_FAST_MATH],
    text: Notation::Template(" $in{ $roundingmode}{ fastmath$fastmath}# : &in to &out"),
    rule: NARROW_INT.rule,
    ..WIDEN_FLOAT
};

pub(super) const CONVERT_FLOAT: Form = Form {
    rule: Some(|ir, op| check_widths(ir, op, Ordering::Equal, "their widths differ")),
    ..NARROW_FLOAT
};

pub(super) const SCALE_AND_WIDEN: Form = Form {
    operands: &[one("in", FLOATS), one("scale", FLOATS)],
    text: Notation::Template(" $in, $scale{ fastmath$fastmath}# : &in, &scale to &out"),
    ..WIDEN_FLOAT
};

pub(super) const SCALE_AND_NARROW: Form = Form {
    operands: SCALE_AND_WIDEN.operands,
    text: Notation::Template(
        " $in, $scale{ $roundingmode}{ fastmath$fastmath}# : &in, &scale to &out",
    ),
    ..NARROW_FLOAT
};

pub(super) const BITCAST: Form = Form {
    operands: &[one("in", BITS)],
    results: &[one("out", BITS)],
    rule: Some(|ir, op| check_widths(ir, op, Ordering::Equal, "their widths differ")),
    ..INT_TO_FLOAT
};

pub(super) const INDEX_CAST: Form = Form {
    operands: &[one("in", COUNTS)],
    results: &[one("out", COUNTS)],
    rule: Some(|ir, op| {
        check_shapes(ir, op)?;
        check_one_index(ir, op)
    }),
    ..INT_TO_FLOAT
};

/// The rule for a cast between `index` and an integer type.
pub(crate) fn check_one_index(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = cast_types(ir, op);
    let is_index = |ty| ir.element_type(ty) == Type::INDEX;
    check_cast(ir, op, is_index(from) != is_index(to), "exactly one of them must be an index")
}

fn check_shapes(ir: &Ir, op: Op) -> Result<()> {
    let all_agree = ir.operand_types(op).all(|from| agree(ir, from, result_type(ir, op)));
    check_cast(ir, op, all_agree, "their shapes differ")
}

fn check_widths(ir: &Ir, op: Op, wanted: Ordering, reason: &str) -> Result<()> {
    check_shapes(ir, op)?;
    let (from, to) = cast_types(ir, op);
    let width = |ty| ir.bit_width(ir.element_type(ty));
    check_cast(ir, op, width(from).cmp(&width(to)) == wanted, reason)
}
