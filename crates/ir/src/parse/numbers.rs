//! Number literals, and their meaning in a given type.

use super::Parser;
use crate::{DimSize, Error, Ir, Place, Result, Signedness, Type};

/// A number or a boolean whose type comes later.
#[derive(Clone, Copy)]
pub(super) struct Literal {
    pub place: Place,
    pub value: LiteralValue,
}

#[derive(Clone, Copy)]
pub(super) enum LiteralValue {
    Bool(bool),
    Int { negative: bool, hex: bool, magnitude: u128 },
    Float(f64),
}

impl Parser<'_> {
    /// Whether the next token starts a number.
    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || (self.peek() == b'-' && !self.at("->"))
    }

    /// Reads an integer that must fit `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        if !self.at_number() {
            return Err(self.expected("an integer"));
        }
        let Literal { place, value } = self.literal()?;
        let LiteralValue::Int { negative, magnitude, .. } = value else {
            return Err(Error::new("expected an integer, found a float").at(place));
        };
        let value =
            i128::try_from(magnitude).ok().map(|value| if negative { -value } else { value });
        value.and_then(|value| value.try_into().ok()).ok_or_else(|| {
            let name = std::any::type_name::<T>();
            Error::new(format!("this integer is out of range: it must fit `{name}`")).at(place)
        })
    }

    /// Reads an integer or `?`.
    pub fn extent(&mut self) -> Result<DimSize> {
        if self.eat("?") { Ok(None) } else { self.integer().map(Some) }
    }

    /// Reads the leading dimensions of a shaped type, such as `4x?x`, with each `x`.
    pub fn dimensions(&mut self) -> Result<Vec<DimSize>> {
        let mut dimensions = Vec::new();
        while matches!(self.peek(), b'0'..=b'9' | b'?') {
            dimensions.push(if self.eat("?") { None } else { Some(self.dimension()?) });
            self.expect("x")?;
        }
        Ok(dimensions)
    }

    /// Reads decimal digits only, so that `0xf32` is 0 times `f32`.
    pub fn dimension(&mut self) -> Result<i64> {
        let end = self.scan(self.position, |byte| byte.is_ascii_digit());
        let size = self.slice(self.position, end).parse();
        let size = size.map_err(|_| self.expected("a size that fits `i64`"))?;
        self.advance_to(end);
        Ok(size)
    }

    #[inline]
    pub(super) fn literal(&mut self) -> Result<Literal> {
        let place = self.place();
        let value = match self.peek() {
            b't' if self.eat_keyword("true") => LiteralValue::Bool(true),
            b'f' if self.eat_keyword("false") => LiteralValue::Bool(false),
            _ => self.number()?,
        };
        Ok(Literal { place, value })
    }

    fn number(&mut self) -> Result<LiteralValue> {
        let negative = self.eat("-");
        if !self.peek().is_ascii_digit() {
            return Err(self.expected("a number"));
        }
        if let Some((value, length)) = short_decimal(&self.bytes()[self.position..], negative) {
            self.advance_to(self.position + length);
            return Ok(value);
        }
        let hex = self.at("0x") && self.byte(self.position + 2).is_ascii_hexdigit();
        let (start, radix) = if hex { (self.position + 2, 16) } else { (self.position, 10) };
        let end = self.scan(start, |byte| char::from(byte).is_digit(radix));
        if !hex && self.byte(end) == b'.' {
            let end = self.float_end(end + 1);
            let value: f64 =
                self.slice(start, end).parse().map_err(|_| self.expected("a float"))?;
            self.advance_to(end);
            return Ok(LiteralValue::Float(if negative { -value } else { value }));
        }
        let digits = self.slice(start, end);
        let magnitude = (u64::from_str_radix(digits, radix).map(u128::from))
            .or_else(|_| u128::from_str_radix(digits, radix))
            .map_err(|_| self.error("this integer has more than 128 bits"))?;
        self.advance_to(end);
        Ok(LiteralValue::Int { negative, hex, magnitude })
    }

    fn float_end(&self, fraction: usize) -> usize {
        let end = self.scan(fraction, |byte| byte.is_ascii_digit());
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
            return self.scan(exponent, |byte| byte.is_ascii_digit());
        }
        end
    }
}

/// The usual number, with its length: few digits, and so a float that one exact operation gives.
#[inline]
fn short_decimal(text: &[u8], negative: bool) -> Option<(LiteralValue, usize)> {
    /// An `f64` holds any number of this many digits exactly.
    const MOST_DIGITS: usize = 15;
    static POWERS: [f64; MOST_DIGITS + 1] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let (mut rest, mut digits) = (text, 0u64);
    let mut read_digits = |rest: &mut &[u8]| {
        let before = rest.len();
        while let [digit @ b'0'..=b'9', later @ ..] = *rest {
            (*rest, digits) = (later, digits.wrapping_mul(10).wrapping_add((digit - b'0').into()));
        }
        before - rest.len()
    };
    let whole = Some(read_digits(&mut rest)).filter(|&count| count <= MOST_DIGITS)?;
    rest = match rest {
        [b'x', ..] => return None,
        [b'.', fraction @ ..] => fraction,
        _ => {
            return Some((
                LiteralValue::Int { negative, hex: false, magnitude: digits.into() },
                whole,
            ));
        }
    };
    let mut power = -(Some(read_digits(&mut rest)).filter(|it| whole + it <= MOST_DIGITS)? as i32);
    if let [b'e', sign @ (b'+' | b'-'), b'0', digit @ b'0'..=b'9', later @ ..] = rest {
        power += i32::from(digit - b'0') * if *sign == b'-' { -1 } else { 1 };
        rest = later;
    }
    let scale = POWERS.get(power.unsigned_abs() as usize);
    let scale = scale.filter(|_| !rest.first().is_some_and(u8::is_ascii_alphanumeric))?;
    let value = if power < 0 { digits as f64 / scale } else { digits as f64 * scale };
    Some((LiteralValue::Float(if negative { -value } else { value }), text.len() - rest.len()))
}

impl Literal {
    /// The type that the literal has when none is written.
    pub fn default_type(self) -> Type {
        match self.value {
            LiteralValue::Bool(_) => Type::I1,
            LiteralValue::Int { .. } => Type::I64,
            LiteralValue::Float(_) => Type::F64,
        }
    }

    /// The value in an integer type, or the bits in a float type.
    pub fn convert(self, ir: &Ir, ty: Type) -> Result<i128> {
        let refuse =
            |what: &str| Error::new(format!("{what} `{}`", ir.type_text(ty))).at(self.place);
        let width = ir.bit_width(ty).ok_or_else(|| refuse("a number cannot have the type"))?;
        let fits = |magnitude: u128, bits: u32| 128 - magnitude.leading_zeros() <= bits;
        match (self.value, ir.as_float_type(ty)) {
            (LiteralValue::Bool(value), None) if width == 1 => Ok(value.into()),
            (LiteralValue::Bool(_), _) => Err(refuse("a boolean cannot have the type")),
            (LiteralValue::Float(_), None) => Err(refuse("a float cannot have the integer type")),
            (LiteralValue::Float(value), Some(kind)) => {
                kind.encode(value).map(i128::from).ok_or_else(|| {
                    refuse("only bits in hex, at most 64 of them, can give a constant of")
                })
            }
            (LiteralValue::Int { hex: false, .. }, Some(_)) => {
                Err(refuse("an integer cannot have the float type").with_help("add `.0` to it"))
            }
            (LiteralValue::Int { negative, magnitude, .. }, Some(_)) => {
                if negative || !fits(magnitude, width.min(64)) {
                    return Err(refuse("these are not the bits of an"));
                }
                Ok(magnitude as i128)
            }
            (LiteralValue::Int { negative, magnitude, .. }, None) => {
                let signedness = ir.as_int_type(ty).map_or(Signedness::Signed, |(_, it)| it);
                let below_sign = width.clamp(1, 128) - 1;
                let in_range = match (negative && magnitude > 0, signedness) {
                    (true, Signedness::Unsigned) => false,
                    (true, _) => fits(magnitude - 1, below_sign),
                    (false, Signedness::Signed) => fits(magnitude, below_sign),
                    (false, _) => fits(magnitude, if width > 128 { 127 } else { width }),
                };
                if !in_range {
                    return Err(refuse("this integer is out of range for"));
                }
                let value = magnitude as i128;
                Ok(ir.wrap_int(ty, if negative { value.wrapping_neg() } else { value }))
            }
        }
    }
}
