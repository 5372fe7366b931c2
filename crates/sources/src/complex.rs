//! The `complex` dialect: numbers with a real and an imaginary part.

use spirelet_form::SlotType::Same;
use spirelet_form::{ANY, Content, Form, Notation, Property, classes, one};
use spirelet_ir::{Dialect, DialectId, Ir, Op, Result, TypeData};

use crate::arith::{FAST_MATH, FLOAT_BINARY, FLOAT_UNARY};
use crate::classes::{BOOL, INTS, element_of, is_float};
use crate::shapes::{cast_types, check_cast, element, result_type};

ops! {
    Complex "complex":
    Abs "abs" PART,
    Add "add" BINARY,
    Angle "angle" PART,
    Atan2 "atan2" BINARY,
    Bitcast "bitcast" BITCAST,
    Conj "conj" UNARY,
    Constant "constant" CONSTANT + CONSTANT,
    Cos "cos" UNARY,
    Create "create" CREATE,
    Div "div" BINARY,
    Equal "eq" COMPARE,
    Exp "exp" UNARY,
    Expm1 "expm1" UNARY,
    Im "im" PART,
    Log "log" UNARY,
    Log1p "log1p" UNARY,
    Mul "mul" BINARY,
    Neg "neg" UNARY,
    NotEqual "neq" COMPARE,
    Pow "pow" BINARY,
    PowI "powi" INT_POWER,
    Re "re" PART,
    Rsqrt "rsqrt" UNARY,
    Sign "sign" UNARY,
    Sin "sin" UNARY,
    Sqrt "sqrt" UNARY,
    Sub "sub" BINARY,
    Tan "tan" UNARY,
    Tanh "tanh" UNARY,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Complex, "complex", &OPS);

classes! {
    ANY_COMPLEX "a complex number" |ir, ty| matches!(ir.type_data(ty), TypeData::Complex(_)),
    COMPLEX "a complex number of floats"
        |ir, ty| matches!(*ir.type_data(ty), TypeData::Complex(part) if is_float(ir, part)),
}

const UNARY: Form = Form { results: &[one("result", COMPLEX)], ..FLOAT_UNARY };
const BINARY: Form = Form { results: UNARY.results, ..FLOAT_BINARY };

const PART: Form = Form {
    operands: &[one("complex", COMPLEX)],
    results: &[one("result", element_of("complex"))],
    text: Notation::Template(" $complex{ fastmath$fastmath}# : &complex"),
    ..UNARY
};

const INT_POWER: Form = Form {
    operands: &[one("lhs", Same("result")), one("rhs", INTS)],
    properties: &[Property::optional(FAST_MATH.name, FAST_MATH.content)],
    text: Notation::Template(" $lhs, $rhs{ fastmath$fastmath}# : &result, &rhs"),
    ..UNARY
};

const BITCAST: Form = Form {
    operands: &[one("operand", ANY)],
    results: &[one("result", ANY)],
    text: Notation::Template(" $operand# : &operand to &result"),
    rule: Some(|ir, op| {
        let halves = |ty| matches!(ir.type_data(ty), TypeData::Complex(_)).then(|| element(ir, ty));
        let spells = |pair, whole| {
            let width = halves(pair).and_then(|half| ir.bit_width(half));
            width.is_some_and(|width| ir.bit_width(whole) == Some(2 * width))
        };
        let (from, to) = cast_types(ir, op);
        let fits = from == to || spells(from, to) || spells(to, from);
        check_cast(ir, op, fits, "it takes a complex number to or from a scalar of as many bits")
    }),
    ..Form::PURE
};

const COMPARE: Form = Form {
    operands: &[one("lhs", COMPLEX), one("rhs", Same("lhs"))],
    results: &[one("result", BOOL)],
    text: Notation::Template(" $lhs, $rhs# : &lhs"),
    ..Form::PURE
};

const CREATE: Form = Form {
    operands: &[one("real", element_of("result")), one("imaginary", element_of("result"))],
    results: UNARY.results,
    text: Notation::Template(" $real, $imaginary# : &result"),
    ..Form::PURE
};

const PAIR: Content =
    Content::Other("a list of two numbers", |ir, attr| matches!(ir.as_array(attr), Some([_, _])));

const CONSTANT: Form = Form {
    results: &[one("result", ANY_COMPLEX)],
    properties: &[Property::required("value", PAIR)],
    text: Notation::Template(" $value# : &result"),
    rule: Some(check_constant),
    name_result: Some(|_, _, _, name| name.push_str("cst")),
    ..Form::PURE
};

fn check_constant(ir: &Ir, op: Op) -> Result<()> {
    let wanted = element(ir, result_type(ir, op));
    let parts = ir.attr(op, "value").and_then(|value| ir.as_array(value)).unwrap_or_default();
    let is_part = |&part| ir.scalar_bits(part).is_some() && ir.attr_type(part) == Some(wanted);
    require!(
        parts.iter().all(is_part),
        ir,
        op,
        "needs two parts of type `{}`",
        ir.type_text(wanted)
    );
    Ok(())
}
