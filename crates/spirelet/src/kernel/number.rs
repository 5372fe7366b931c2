//! The scalars that arguments are made of.

use std::fmt;

use spirelet_ir::FloatKind;
use spirelet_lower::compile::StoredScalar;

/// Why an argument does not fit: a clause that can follow "argument 1 (x: f32)".
pub type Fit<T> = Result<T, String>;

/// The type of the scalars in an argument, as NumPy would tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dtype {
    Bool,
    /// Of this many bytes.
    Signed(usize),
    Unsigned(usize),
    Float(FloatKind),
}

/// One scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Dtype {
    pub const BYTE: Self = Self::Unsigned(1);

    /// What an array for `scalar` has, unless it is told otherwise.
    pub fn of(scalar: StoredScalar) -> Self {
        match scalar {
            StoredScalar::Bool => Self::Bool,
            StoredScalar::Float(kind) if kind.width() >= 16 => Self::Float(kind),
            StoredScalar::Int(8..) | StoredScalar::Index => Self::Signed(scalar.bytes()),
            _ => Self::BYTE,
        }
    }

    /// The type that is displayed as `name`.
    pub fn named(name: &str) -> Option<Self> {
        let integers =
            [1, 2, 4, 8].into_iter().flat_map(|it| [Self::Signed(it), Self::Unsigned(it)]);
        let floats =
            [FloatKind::F32, FloatKind::F16, FloatKind::BF16, FloatKind::F64].map(Self::Float);
        floats.into_iter().chain(integers).chain([Self::Bool]).find(|it| it.to_string() == name)
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Signed(bytes) | Self::Unsigned(bytes) => bytes,
            Self::Float(kind) => kind.width() as usize / 8,
        }
    }

    pub fn read(self, bytes: &[u8]) -> Number {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let spare = 64 - 8 * bytes.len();
        match self {
            Self::Signed(_) => Number::Int(((bits as i64) << spare >> spare).into()),
            Self::Bool | Self::Unsigned(_) => Number::Int(bits.into()),
            Self::Float(kind) => Number::Float(kind.decode(bits).unwrap_or(f64::NAN)),
        }
    }

    /// The values of an integer type.
    pub fn range(self) -> Option<std::ops::RangeInclusive<i128>> {
        let half = 1 << (8 * self.bytes() - 1);
        match self {
            Self::Bool => Some(0..=1),
            Self::Signed(_) => Some(-half..=half - 1),
            Self::Unsigned(_) => Some(0..=2 * half - 1),
            Self::Float(_) => None,
        }
    }

    /// Whether an array of this type can be passed for elements of `scalar`.
    pub fn suits(self, scalar: StoredScalar) -> bool {
        match (self, scalar) {
            (Self::Signed(bytes) | Self::Unsigned(bytes), StoredScalar::Int(_)) => {
                bytes == scalar.bytes()
            }
            (Self::Signed(4 | 8) | Self::Unsigned(4 | 8), StoredScalar::Index) => true,
            // NumPy has no type of its own for this.
            (Self::Unsigned(2), StoredScalar::Float(FloatKind::BF16)) => true,
            _ => self == Self::of(scalar),
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Signed(bytes) => write!(f, "i{}", 8 * bytes),
            Self::Unsigned(bytes) => write!(f, "u{}", 8 * bytes),
            Self::Float(kind) => f.write_str(kind.name()),
        }
    }
}

impl Number {
    /// The bits of the scalar with this value. An integer may be of either sign, but an `index`
    /// is signed: a kernel would take a larger one for a negative number.
    pub fn bits(self, scalar: StoredScalar) -> Fit<u64> {
        let range = match scalar {
            StoredScalar::Bool => 0..2,
            StoredScalar::Int(width) => -(1 << (width - 1))..1_i128 << width,
            _ => -(1 << 31)..1 << 31,
        };
        match (self, scalar) {
            (Self::Int(value), StoredScalar::Float(_)) => Self::Float(value as f64).bits(scalar),
            (Self::Float(value), StoredScalar::Float(kind)) => {
                let class = |it: f64| (it.is_finite(), it == 0.0);
                let is_kept = |&bits: &u64| kind.decode(bits).map(class) == Some(class(value));
                kind.encode(value).filter(is_kept).ok_or_else(|| format!("cannot hold {value:?}"))
            }
            (Self::Int(value), _) if range.contains(&value) => Ok(value as u64),
            (Self::Int(value), StoredScalar::Index) => {
                Err(format!("cannot hold {value}: an `index` is a signed 32-bit number"))
            }
            (Self::Int(value), _) => Err(format!("cannot hold {value}")),
            (Self::Float(value), _) => Err(format!("needs an integer, but got {value:?}")),
        }
    }
}
