//! What each `arith`, `math` and `index` op means, written apart from the compiler.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::f64::consts::FRAC_2_SQRT_PI;

use half::{bf16, f16};

/// A scalar type, by its name.
#[derive(Clone, Copy, PartialEq)]
pub struct Ty(pub &'static str);

impl Ty {
    pub fn width(self) -> u32 {
        self.0.trim_start_matches(char::is_alphabetic).parse().unwrap_or(32)
    }

    pub fn is_float(self) -> bool {
        !self.0.starts_with('i')
    }

    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & u64::MAX >> (64 - self.width())
    }

    pub fn signed(self, bits: u64) -> i128 {
        i128::from((bits as i64) << (64 - self.width()) >> (64 - self.width()))
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self.0 {
            "f16" => f16::from_bits(bits as u16).into(),
            "bf16" => bf16::from_bits(bits as u16).into(),
            "f32" => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// Rounds to the nearest, with ties to even.
    pub fn encode(self, value: f64) -> u64 {
        let (sign, infinity) = match self.0 {
            "f32" => return (value as f32).to_bits().into(),
            "f64" => return value.to_bits(),
            name => (
                u64::from(value.is_sign_negative()) << 15,
                if name == "f16" { 0x7c00 } else { 0x7f80 },
            ),
        };
        if value.is_nan() {
            return 0x7fff;
        }
        // A binary search for the first number whose upper midpoint lies beyond the value.
        let (mut low, mut high) = (0, infinity);
        while low < high {
            let at = (low + high) / 2;
            let step = if at + 1 == infinity { at - 1 } else { at };
            let midpoint = self.decode(at) + (self.decode(step + 1) - self.decode(step)) / 2.0;
            let is_past = value.abs() > midpoint || (value.abs() == midpoint && at % 2 == 1);
            (low, high) = if is_past { (at + 1, high) } else { (low, at) };
        }
        sign | low
    }

    /// Rounds an integer just once.
    pub fn encode_integer(self, value: i128) -> u64 {
        let excess = (128 - value.unsigned_abs().leading_zeros()).saturating_sub(53);
        let sticky = i128::from(value.abs() % (1 << excess) != 0);
        let odd = value.signum() * ((value.abs() >> excess | sticky) << excess);
        self.encode(if self.0 == "f64" { value } else { odd } as f64)
    }

    pub fn least_normal(self) -> f64 {
        match self.0 {
            "f16" => f16::MIN_POSITIVE.into(),
            "f64" => f64::MIN_POSITIVE,
            _ => f32::MIN_POSITIVE.into(),
        }
    }
}

/// Which second operand an integer op gets.
#[derive(Clone, Copy)]
pub enum Second {
    Any,
    /// One with which no division is undefined.
    Divisor,
    /// One below the width.
    Shift,
}

use Second::{Any, Divisor, Shift};

/// An op's names in `arith` and in `index`, whether it reads its operands as signed, and its value.
type IntegerOp = (&'static str, &'static str, bool, Second, fn(i128, i128) -> i128);

pub const INTEGER_OPS: &[IntegerOp] = &[
    ("addi", "add", false, Any, |a, b| a + b),
    ("subi", "sub", false, Any, |a, b| a - b),
    ("muli", "mul", true, Any, |a, b| a * b),
    ("andi", "and", false, Any, |a, b| a & b),
    ("ori", "or", false, Any, |a, b| a | b),
    ("xori", "xor", false, Any, |a, b| a ^ b),
    ("minsi", "mins", true, Any, i128::min),
    ("maxsi", "maxs", true, Any, i128::max),
    ("minui", "minu", false, Any, i128::min),
    ("maxui", "maxu", false, Any, i128::max),
    ("divsi", "divs", true, Divisor, |a, b| a / b),
    ("divui", "divu", false, Divisor, |a, b| a / b),
    ("remsi", "rems", true, Divisor, |a, b| a % b),
    ("remui", "remu", false, Divisor, |a, b| a % b),
    ("floordivsi", "floordivs", true, Divisor, |a, b| (a * b.signum()).div_euclid(b.abs())),
    ("ceildivsi", "ceildivs", true, Divisor, |a, b| -(-a * b.signum()).div_euclid(b.abs())),
    ("ceildivui", "ceildivu", false, Divisor, |a, b| (a + b - 1) / b),
    ("shli", "shl", false, Shift, |a, b| a << b),
    ("shrsi", "shrs", true, Shift, |a, b| a >> b),
    ("shrui", "shru", false, Shift, |a, b| a >> b),
];

/// A predicate, and the orderings for which it holds. `u` before it makes it unsigned.
pub const ORDERS: &[(&str, &[Ordering])] = &[
    ("eq", &[Equal]),
    ("ne", &[Less, Greater]),
    ("lt", &[Less]),
    ("le", &[Less, Equal]),
    ("gt", &[Greater]),
    ("ge", &[Greater, Equal]),
];

pub fn integer_power(base: i128, exponent: i128) -> Option<i128> {
    match (base, exponent) {
        (0, ..0) => None,
        (_, ..0) if base.abs() > 1 => Some(0),
        _ => Some((0..64).rfold(1_i128, |power, bit| {
            let factor = if exponent.abs() >> bit & 1 == 1 { base } else { 1 };
            power.wrapping_mul(power).wrapping_mul(factor)
        })),
    }
}

/// How close a float result must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Exact,
    /// Exact, but for the sign of a zero.
    Equal,
    /// A few units in the last place.
    Ulps,
    /// A small relative error.
    Close,
    /// A small error, relative to the result or to 1.
    Near,
}

use Within::{Close, Exact, Near, Ulps};

/// An op's name, its number of operands, and its value. `None` leaves an input out.
type FloatOp = (&'static str, usize, Within, fn(f64, f64, f64) -> Option<f64>);

pub const FLOAT_OPS: &[FloatOp] = &[
    ("arith.addf", 2, Exact, |a, b, _| Some(a + b)),
    ("arith.subf", 2, Exact, |a, b, _| Some(a - b)),
    ("arith.mulf", 2, Exact, |a, b, _| Some(a * b)),
    ("arith.divf", 2, Ulps, |a, b, _| Some(a / b)),
    ("arith.remf", 2, Exact, |a, b, _| Some(a % b)),
    ("arith.negf", 1, Exact, |a, _, _| Some(-a)),
    ("arith.minimumf", 2, Exact, |a, b, _| Some(-maximum(-a, -b))),
    ("arith.maximumf", 2, Exact, |a, b, _| Some(maximum(a, b))),
    ("arith.minnumf", 2, Within::Equal, |a, b, _| Some(a.min(b))),
    ("arith.maxnumf", 2, Within::Equal, |a, b, _| Some(a.max(b))),
    ("math.absf", 1, Exact, |a, _, _| Some(a.abs())),
    ("math.copysign", 2, Exact, |a, b, _| (!b.is_nan()).then(|| a.copysign(b))),
    ("math.ceil", 1, Exact, |a, _, _| Some(a.ceil())),
    ("math.floor", 1, Exact, |a, _, _| Some(a.floor())),
    ("math.trunc", 1, Exact, |a, _, _| Some(a.trunc())),
    ("math.round", 1, Exact, |a, _, _| Some(a.round())),
    ("math.roundeven", 1, Exact, |a, _, _| Some(a.round_ties_even())),
    ("math.sqrt", 1, Ulps, |a, _, _| Some(a.sqrt())),
    ("math.rsqrt", 1, Ulps, |a, _, _| Some(1.0 / a.sqrt())),
    ("math.cbrt", 1, Ulps, |a, _, _| Some(a.cbrt())),
    ("math.powf", 2, Close, |a, b, _| Some(a.powf(b))),
    ("math.exp", 1, Close, |a, _, _| Some(a.exp())),
    ("math.exp2", 1, Close, |a, _, _| Some(a.exp2())),
    ("math.expm1", 1, Close, |a, _, _| Some(a.exp_m1())),
    ("math.log", 1, Close, |a, _, _| Some(a.ln())),
    ("math.log2", 1, Close, |a, _, _| Some(a.log2())),
    ("math.log10", 1, Close, |a, _, _| Some(a.log10())),
    ("math.log1p", 1, Close, |a, _, _| Some(a.ln_1p())),
    ("math.sin", 1, Near, |a, _, _| Some(a.sin())),
    ("math.cos", 1, Near, |a, _, _| Some(a.cos())),
    ("math.tan", 1, Near, |a, _, _| Some(a.tan())),
    ("math.asin", 1, Ulps, |a, _, _| Some(a.asin())),
    ("math.acos", 1, Ulps, |a, _, _| Some(a.acos())),
    ("math.atan", 1, Ulps, |a, _, _| Some(a.atan())),
    ("math.atan2", 2, Ulps, |a, b, _| Some(a.atan2(b))),
    ("math.sinh", 1, Close, |a, _, _| Some(a.sinh())),
    ("math.cosh", 1, Close, |a, _, _| Some(a.cosh())),
    ("math.tanh", 1, Close, |a, _, _| Some(a.tanh())),
    ("math.asinh", 1, Close, |a, _, _| (a.abs() != f64::MAX).then(|| a.asinh())),
    ("math.acosh", 1, Close, |a, _, _| (a.abs() != f64::MAX).then(|| a.acosh())),
    ("math.atanh", 1, Close, |a, _, _| Some(a.abs().atanh().copysign(a))),
    ("math.erf", 1, Close, |a, _, _| Some(erf(a))),
    ("math.erfc", 1, Close, |a, _, _| Some(erfc(a))),
];

pub fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::max_by(a, b, f64::total_cmp) }
}

/// `∫ f(t) dt` from 0 to 1 by the tanh-sinh rule, which is good to the last digits of an `f64`.
fn integral(f: impl Fn(f64) -> f64) -> f64 {
    let term = |step: i32| {
        let u = f64::from(step) / 32.0;
        let t = 1.0 / (1.0 + (-3.0 * u.sinh()).exp());
        f(t) * 3.0 * u.cosh() * t * (1.0 - t) / 32.0
    };
    (-110..110).map(term).sum()
}

fn erf(x: f64) -> f64 {
    if x.abs() < 1.0 {
        FRAC_2_SQRT_PI * x * integral(|t| (-x * x * t * t).exp())
    } else {
        1.0 - erfc(x)
    }
}

fn erfc(x: f64) -> f64 {
    match x {
        ..0.0 => 2.0 - erfc(-x),
        30.0.. => 0.0,
        _ => {
            FRAC_2_SQRT_PI
                * 7.0
                * (-x * x).exp()
                * integral(|t| (-14.0 * x * t - 49.0 * t * t).exp())
        }
    }
}
