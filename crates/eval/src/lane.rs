//! One boolean, integer or float, and the types of lanes and of whole values.

use crate::{FloatFormat, Rounding};

/// What the bits of a lane mean. An integer's signedness is the instruction's to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneType {
    /// 0 or 1.
    Bool,
    /// An integer with this many bits, from 1 to 64.
    Int(u32),
    /// A float.
    Float(FloatFormat),
}

impl LaneType {
    /// A 32-bit integer.
    pub const I32: Self = Self::Int(32);
    /// A 32-bit float.
    pub const F32: Self = Self::Float(FloatFormat::F32);

    /// The width in bits.
    #[inline(always)]
    pub const fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
        }
    }

    /// The bits that a lane of this type can have set.
    #[inline(always)]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// The highest bit.
    #[inline(always)]
    pub const fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    /// The format, if this is a float.
    #[inline(always)]
    pub const fn format(self) -> Option<FloatFormat> {
        match self {
            Self::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The bits of the float nearest to `value`, or of that whole number.
    pub fn bits_of(self, value: f64) -> u64 {
        match self {
            Self::Float(format) => format.encode(value, Rounding::NearestEven),
            _ => value as i64 as u64 & self.mask(),
        }
    }
}

/// The type of a scalar, vector or matrix. Its lanes are listed column by column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NumericType {
    /// The type of each lane.
    pub lane: LaneType,
    /// The length of a vector or of a matrix's column, and 1 for a scalar.
    pub rows: u32,
    /// 1 for all but a matrix.
    pub columns: u32,
}

impl NumericType {
    /// One lane.
    pub const fn scalar(lane: LaneType) -> Self {
        Self::vector(lane, 1)
    }

    /// One column.
    pub const fn vector(lane: LaneType, rows: u32) -> Self {
        Self::matrix(lane, rows, 1)
    }

    /// Any number of columns.
    pub const fn matrix(lane: LaneType, rows: u32, columns: u32) -> Self {
        Self { lane, rows, columns }
    }

    /// How many lanes a value has.
    pub const fn count(self) -> usize {
        (self.rows as usize).saturating_mul(self.columns as usize)
    }
}

/// One scalar, with the type that gives its bits meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    /// The bits, zero-extended.
    pub bits: u64,
    /// Their type.
    pub ty: LaneType,
}

impl Lane {
    /// The lane with as many of these bits as its type holds.
    #[inline(always)]
    pub const fn new(ty: LaneType, bits: u64) -> Self {
        Self { bits: bits & ty.mask(), ty }
    }

    /// The lane read as unsigned.
    #[inline(always)]
    pub const fn u(self) -> u64 {
        self.bits
    }

    /// The lane read as signed.
    #[inline(always)]
    pub const fn s(self) -> i64 {
        let spare = 64 - self.ty.width();
        (self.bits << spare) as i64 >> spare
    }

    /// The lane read as a float, or NaN if it is none.
    #[inline(always)]
    pub fn f(self) -> f64 {
        match self.ty {
            LaneType::Float(format) => format.decode(self.bits),
            _ => f64::NAN,
        }
    }

    /// Whether an integer has the bits of `value`, so that -1 means all ones.
    pub const fn is(self, value: i64) -> bool {
        self.bits == value as u64 & self.ty.mask()
    }
}
