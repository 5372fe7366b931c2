//! The `math` dialect: elementary functions, and counts of bits.

use spirelet_form::SlotType::{BoolsOf, Same};
use spirelet_form::{Form, Notation, one};
use spirelet_ir::{Dialect, DialectId};

use crate::arith::{FAST_MATH, FLOAT_BINARY, FLOAT_UNARY, INT_BINARY, ROUNDING_MODE};
use crate::classes::{FLOATS, INTS_OR_INDICES};
use crate::shapes::{agree, operand_type};
use crate::table::name_by_slot;

ops! {
    Math "math":
    AbsF "absf" FLOAT_UNARY,
    AbsI "absi" INT_UNARY,
    Acos "acos" FLOAT_UNARY,
    Acosh "acosh" FLOAT_UNARY,
    Asin "asin" FLOAT_UNARY,
    Asinh "asinh" FLOAT_UNARY,
    Atan "atan" FLOAT_UNARY,
    Atan2 "atan2" FLOAT_BINARY,
    Atanh "atanh" FLOAT_UNARY,
    Cbrt "cbrt" FLOAT_UNARY,
    Ceil "ceil" FLOAT_UNARY,
    ClampF "clampf" CLAMP,
    CopySign "copysign" FLOAT_BINARY,
    Cos "cos" FLOAT_UNARY,
    Cosh "cosh" FLOAT_UNARY,
    CountLeadingZeros "ctlz" INT_UNARY,
    CountTrailingZeros "cttz" INT_UNARY,
    CtPop "ctpop" INT_UNARY,
    Erf "erf" FLOAT_UNARY,
    Erfc "erfc" FLOAT_UNARY,
    Exp "exp" FLOAT_UNARY,
    Exp2 "exp2" FLOAT_UNARY,
    ExpM1 "expm1" FLOAT_UNARY,
    Floor "floor" FLOAT_UNARY,
    Fma "fma" FMA,
    FPowI "fpowi" INT_POWER,
    IPowI "ipowi" INT_BINARY,
    IsFinite "isfinite" CLASSIFY,
    IsInf "isinf" CLASSIFY,
    IsNaN "isnan" CLASSIFY,
    IsNormal "isnormal" CLASSIFY,
    Log "log" FLOAT_UNARY,
    Log10 "log10" FLOAT_UNARY,
    Log1p "log1p" FLOAT_UNARY,
    Log2 "log2" FLOAT_UNARY,
    PowF "powf" FLOAT_BINARY,
    Round "round" FLOAT_UNARY,
    RoundEven "roundeven" FLOAT_UNARY,
    Rsqrt "rsqrt" FLOAT_UNARY,
    Sin "sin" FLOAT_UNARY,
    Sincos "sincos" SINCOS,
    Sinh "sinh" FLOAT_UNARY,
    Sqrt "sqrt" FLOAT_UNARY,
    Tan "tan" FLOAT_UNARY,
    Tanh "tanh" FLOAT_UNARY,
    Trunc "trunc" FLOAT_UNARY,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Math, "math", &OPS);

const INT_UNARY: Form = Form {
    operands: FLOAT_UNARY.operands,
    text: Notation::Template(" $operand# : &result"),
    ..INT_BINARY
};

const CLAMP: Form = Form {
    operands: &[
        one("value", Same("result")),
        one("min", Same("result")),
        one("max", Same("result")),
    ],
    text: Notation::Template(" $value to [$min, $max]{ fastmath$fastmath}# : &result"),
    ..FLOAT_UNARY
};

const FMA: Form = Form {
    operands: &[one("a", Same("result")), one("b", Same("result")), one("c", Same("result"))],
    properties: &[FAST_MATH, ROUNDING_MODE],
    text: Notation::Template(" $a, $b, $c{ $roundingmode}{ fastmath$fastmath}# : &result"),
    ..FLOAT_UNARY
};

const INT_POWER: Form = Form {
    operands: &[one("lhs", FLOATS), one("rhs", INTS_OR_INDICES)],
    results: &[one("result", Same("lhs"))],
    text: Notation::Template(" $lhs, $rhs{ fastmath$fastmath}# : &lhs, &rhs"),
    rule: Some(|ir, op| {
        let fits = agree(ir, operand_type(ir, op, 0), operand_type(ir, op, 1));
        require!(fits, ir, op, "needs a base and an exponent of the same shape");
        Ok(())
    }),
    ..FLOAT_UNARY
};

const CLASSIFY: Form = Form {
    operands: &[one("operand", FLOATS)],
    results: &[one("result", BoolsOf("operand"))],
    text: Notation::Template(" $operand# : &operand"),
    ..FLOAT_UNARY
};

const SINCOS: Form = Form {
    results: &[one("sin", Same("operand")), one("cos", Same("operand"))],
    text: Notation::Template(" $operand{ fastmath$fastmath}# : &operand"),
    name_result: Some(name_by_slot),
    ..CLASSIFY
};
