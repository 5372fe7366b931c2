//! The `arith` dialect: constants, and arithmetic on scalars, vectors and tensors.

mod casts;
mod keywords;

use std::fmt::Write;

use spirelet_form::SlotType::{BoolsOf, Same};
use spirelet_form::{ANY, Content, Form, Notation, Property, ValueSlot, classes, one};
use spirelet_ir::{
    Attr, AttrData, Builder, Dialect, DialectId, Ir, Op, OpKind, OpState, Parser, Printer, Result,
    Syntax, Type, Value,
};

pub(crate) use casts::check_one_index;
use casts::*;
use keywords::{ATTRIBUTES, FLOAT_PREDICATE, INT_PREDICATE, OVERFLOW};
pub(crate) use keywords::{FAST_MATH, ROUNDING_MODE};
pub use keywords::{FastMath, FloatPredicate, IntPredicate, Overflow, RoundingMode};

use crate::classes::{FLOATS, INTS_OR_INDICES, is_signless, lane};
use crate::keywords::{parse_attr, print_attr};
use crate::shapes::{agree, cast_types, result_type};
use crate::table::name_by_slot;

ops! {
    Arith "arith":
    AddF "addf" ROUNDED + COMMUTATIVE,
    AddI "addi" WRAPPING + COMMUTATIVE,
    AddUIExtended "addui_extended" WITH_CARRY + COMMUTATIVE,
    AndI "andi" INT_BINARY + COMMUTATIVE,
    Bitcast "bitcast" BITCAST,
    CeilDivSI "ceildivsi" INT_BINARY,
    CeilDivUI "ceildivui" INT_BINARY,
    CmpF "cmpf" COMPARE_FLOATS,
    CmpI "cmpi" COMPARE_INTS,
    Constant "constant" CONSTANT + CONSTANT,
    ConvertF "convertf" CONVERT_FLOAT,
    DivF "divf" ROUNDED,
    DivSI "divsi" EXACT,
    DivUI "divui" EXACT,
    ExtF "extf" WIDEN_FLOAT,
    ExtSI "extsi" WIDEN_INT,
    ExtUI "extui" WIDEN_UNSIGNED,
    FloorDivSI "floordivsi" INT_BINARY,
    FlushDenormals "flush_denormals" FLOAT_UNARY,
    FPToSI "fptosi" FLOAT_TO_INT,
    FPToUI "fptoui" FLOAT_TO_INT,
    IndexCast "index_cast" INDEX_CAST,
    IndexCastUI "index_castui" UNSIGNED_INDEX_CAST,
    MaximumF "maximumf" FLOAT_BINARY + COMMUTATIVE,
    MaxNumF "maxnumf" FLOAT_BINARY + COMMUTATIVE,
    MaxSI "maxsi" INT_BINARY + COMMUTATIVE,
    MaxUI "maxui" INT_BINARY + COMMUTATIVE,
    MinimumF "minimumf" FLOAT_BINARY + COMMUTATIVE,
    MinNumF "minnumf" FLOAT_BINARY + COMMUTATIVE,
    MinSI "minsi" INT_BINARY + COMMUTATIVE,
    MinUI "minui" INT_BINARY + COMMUTATIVE,
    MulF "mulf" ROUNDED + COMMUTATIVE,
    MulI "muli" WRAPPING + COMMUTATIVE,
    MulSIExtended "mulsi_extended" WIDE_PRODUCT + COMMUTATIVE,
    MulUIExtended "mului_extended" WIDE_PRODUCT + COMMUTATIVE,
    NegF "negf" FLOAT_UNARY,
    OrI "ori" INT_BINARY + COMMUTATIVE,
    RemF "remf" FLOAT_BINARY,
    RemSI "remsi" INT_BINARY,
    RemUI "remui" INT_BINARY,
    ScalingExtF "scaling_extf" SCALE_AND_WIDEN,
    ScalingTruncF "scaling_truncf" SCALE_AND_NARROW,
    Select "select" SELECT,
    ShLI "shli" WRAPPING,
    ShRSI "shrsi" EXACT,
    ShRUI "shrui" EXACT,
    SIToFP "sitofp" INT_TO_FLOAT,
    SubF "subf" ROUNDED,
    SubI "subi" WRAPPING,
    SubUIExtended "subui_extended" WITH_BORROW,
    TruncF "truncf" NARROW_FLOAT,
    TruncI "trunci" NARROW_INT,
    UIToFP "uitofp" UNSIGNED_TO_FLOAT,
    XOrI "xori" INT_BINARY + COMMUTATIVE,
}

pub(crate) static DIALECT: Dialect = Dialect {
    parse_attr: Some(|p, name| parse_attr(p, name, ATTRIBUTES)),
    print_attr: Some(|p, attr| print_attr(p, attr, ATTRIBUTES)),
    ..Dialect::new(DialectId::Arith, "arith", &OPS)
};

classes! {
    CONDITIONS "`i1`, or a vector or tensor of `i1`" |ir, ty| lane(ir, ty) == Type::I1,
}

const TWO_LIKE_RESULT: &[ValueSlot] = &[one("lhs", Same("result")), one("rhs", Same("result"))];
const TWO_INTS: &[ValueSlot] = &[one("lhs", INTS_OR_INDICES), one("rhs", Same("lhs"))];

pub(crate) const INT_BINARY: Form = Form {
    operands: TWO_LIKE_RESULT,
    results: &[one("result", INTS_OR_INDICES)],
    text: Notation::Template(" $lhs, $rhs# : &result"),
    ..Form::PURE
};

const WRAPPING: Form = Form {
    properties: &[OVERFLOW],
    text: Notation::Template(" $lhs, $rhs{ overflow$overflowFlags}# : &result"),
    ..INT_BINARY
};

const EXACT: Form = Form {
    properties: &[Property::flag("isExact")],
    text: Notation::Template(" $lhs, $rhs{ exact$isExact}# : &result"),
    ..INT_BINARY
};

const WITH_CARRY: Form = Form {
    operands: &[one("lhs", Same("sum")), one("rhs", Same("sum"))],
    results: &[one("sum", INTS_OR_INDICES), one("overflow", BoolsOf("sum"))],
    text: Notation::Template(" $lhs, $rhs# : &sum, &overflow"),
    name_result: Some(name_by_slot),
    ..Form::PURE
};

const WITH_BORROW: Form = Form {
    operands: &[one("lhs", Same("diff")), one("rhs", Same("diff"))],
    results: &[one("diff", INTS_OR_INDICES), one("borrow", BoolsOf("diff"))],
    text: Notation::Template(" $lhs, $rhs# : &diff, &borrow"),
    ..WITH_CARRY
};

const WIDE_PRODUCT: Form = Form {
    operands: TWO_INTS,
    results: &[one("low", Same("lhs")), one("high", Same("lhs"))],
    text: Notation::Template(" $lhs, $rhs# : &lhs"),
    ..WITH_CARRY
};

pub(crate) const FLOAT_UNARY: Form = Form {
    operands: &[one("operand", Same("result"))],
    results: &[one("result", FLOATS)],
    properties: &[FAST_MATH],
    text: Notation::Template(" $operand{ fastmath$fastmath}# : &result"),
    ..Form::PURE
};

pub(crate) const FLOAT_BINARY: Form = Form {
    operands: TWO_LIKE_RESULT,
    text: Notation::Template(" $lhs, $rhs{ fastmath$fastmath}# : &result"),
    ..FLOAT_UNARY
};

const ROUNDED: Form = Form {
    properties: &[FAST_MATH, ROUNDING_MODE],
    text: Notation::Template(" $lhs, $rhs{ $roundingmode}{ fastmath$fastmath}# : &result"),
    ..FLOAT_BINARY
};

const COMPARE_INTS: Form = Form {
    operands: TWO_INTS,
    results: &[one("result", BoolsOf("lhs"))],
    properties: &[INT_PREDICATE],
    text: Notation::Template(" $predicate, $lhs, $rhs# : &lhs"),
    ..Form::PURE
};

const COMPARE_FLOATS: Form = Form {
    operands: &[one("lhs", FLOATS), one("rhs", Same("lhs"))],
    properties: &[FLOAT_PREDICATE, FAST_MATH],
    text: Notation::Template(" $predicate, $lhs, $rhs{ fastmath$fastmath}# : &lhs"),
    ..COMPARE_INTS
};

const SELECT: Form = Form {
    operands: &[
        one("condition", CONDITIONS),
        one("true_value", Same("result")),
        one("false_value", Same("result")),
    ],
    results: &[one("result", ANY)],
    text: Notation::Custom(&Syntax { parse: parse_select, print: print_select }),
    rule: Some(|ir, op| {
        let (condition, result) = cast_types(ir, op);
        let fits = condition == Type::I1 || agree(ir, condition, result);
        require!(fits, ir, op, "needs a condition that is `i1` or has the shape of the result");
        Ok(())
    }),
    ..Form::PURE
};

const CONSTANT: Form = Form {
    results: &[one("result", ANY)],
    properties: &[Property::required("value", Content::TYPED)],
    text: Notation::Template("# $value"),
    complete: Some(|p, state| {
        let ty = state.get_attr(p.ir, "value").and_then(|value| p.ir.attr_type(value));
        state.results.push(ty.unwrap_or(Type::NONE));
        Ok(())
    }),
    rule: Some(check_constant),
    name_result: Some(name_constant),
    ..Form::PURE
};

/// Adds an `arith.constant` that yields a number or a dense constant.
pub fn constant(builder: &mut Builder<'_>, value: Attr) -> Value {
    let ty = builder.attr_type(value).unwrap_or(Type::NONE);
    builder.value(OpState::new(Constant).attr("value", value), ty)
}

/// Adds an `arith.constant` of type `ty` whose lanes all have these bits.
pub fn splat(builder: &mut Builder<'_>, ty: Type, bits: u64) -> Value {
    let is_scalar = builder.element_type(ty) == ty;
    let value =
        if is_scalar { builder.scalar_attr(ty, bits) } else { builder.dense_attr(ty, &[bits]) };
    constant(builder, value)
}

/// The bits of the lane that the op of a reduction leaves any other lane of `ty` unchanged with.
pub fn identity(ir: &Ir, kind: OpKind, ty: Type) -> u64 {
    let lane = ir.element_type(ty);
    let float = |value| ir.as_float_type(lane).and_then(|it| it.encode(value)).unwrap_or(0);
    let sign = 1 << (ir.bit_width(lane).unwrap_or(64).clamp(1, 64) - 1);
    match kind {
        self::AddF => float(-0.0),
        self::MulF => float(1.0),
        self::MaximumF => float(f64::NEG_INFINITY),
        self::MinimumF => float(f64::INFINITY),
        self::MaxNumF | self::MinNumF => float(f64::NAN),
        self::MulI => 1,
        self::AndI | self::MinUI => u64::MAX,
        self::MaxSI => !(sign - 1),
        self::MinSI => sign - 1,
        _ => 0,
    }
}

/// Whether an `arith.constant` can yield `value` as a `ty`.
pub(crate) fn can_yield(ir: &Ir, value: Attr, ty: Type) -> bool {
    let is_text = matches!(ir.attr_data(value), AttrData::TypedString(..));
    let has_sign = ir.as_int_type(ty).is_some() && !is_signless(ir, ty);
    !is_text && !has_sign && ir.attr_type(value) == Some(ty)
}

fn check_constant(ir: &Ir, op: Op) -> Result<()> {
    let fits = ir.attr(op, "value").is_some_and(|value| can_yield(ir, value, result_type(ir, op)));
    require!(fits, ir, op, "needs a signless integer, a float or a dense constant of its own type");
    Ok(())
}

fn name_constant(ir: &Ir, op: Op, _: usize, name: &mut String) {
    _ = match ir.attr(op, "value").map(|value| ir.attr_data(value)) {
        Some(&AttrData::Int { ty: Type::I1, value }) => write!(name, "{}", value != 0),
        Some(&AttrData::Int { ty: Type::INDEX, value }) => write!(name, "c{value}"),
        Some(&AttrData::Int { ty, value }) => {
            write!(name, "c{value}_i{}", ir.bit_width(ty).unwrap_or_default())
        }
        _ => write!(name, "cst"),
    };
}

fn parse_select(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let uses = p.operands_exactly::<3>()?;
    p.attr_dict(state)?;
    let first = p.colon_type()?;
    let (condition, result) = if p.eat(",") { (first, p.ty()?) } else { (Type::I1, first) };
    state.operands.extend(p.resolve_each(&uses, &[condition, result, result])?);
    state.results.push(result);
    Ok(())
}

fn print_select(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, (condition, result)) = (p.ir, cast_types(p.ir, op));
    p.text(" ").values(ir.operands(op)).attr_dict(op, &[]).text(" : ");
    p.types([condition, result].into_iter().skip(usize::from(condition == Type::I1)));
    Some(())
}

impl crate::Reduction {
    /// The `arith` op that combines two integers, or two floats, in this way.
    pub fn op(self, on_floats: bool) -> OpKind {
        match self {
            Self::Add if on_floats => AddF,
            Self::Mul if on_floats => MulF,
            Self::Add => AddI,
            Self::Mul => MulI,
            Self::MinUI => MinUI,
            Self::MinSI => MinSI,
            Self::MinNumF => MinNumF,
            Self::MaxUI => MaxUI,
            Self::MaxSI => MaxSI,
            Self::MaxNumF => MaxNumF,
            Self::And => AndI,
            Self::Or => OrI,
            Self::Xor => XOrI,
            Self::MinimumF => MinimumF,
            Self::MaximumF => MaximumF,
        }
    }
}
