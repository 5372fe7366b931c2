//! One integer or float, as its bits and the type that gives them meaning.

use spirelet_ir::{FloatKind, Ir, Type};

/// One scalar, with what its type says about its bits.
#[derive(Clone, Copy)]
pub(crate) struct Lane {
    pub(super) bits: u64,
    pub width: u32,
    format: Option<FloatKind>,
}

impl Lane {
    /// A lane of a scalar, vector or tensor of type `ty`.
    pub fn new(ir: &Ir, ty: Type, bits: u64, index_width: u32) -> Option<Self> {
        let ty = ir.element_type(ty);
        let width = if ty == Type::INDEX { index_width } else { ir.bit_width(ty)? };
        let mask = u64::MAX >> 64u32.checked_sub(width).filter(|&spare| spare < 64)?;
        Some(Self { bits: bits & mask, width, format: ir.as_float_type(ty) })
    }

    /// A lane of the same type with other bits.
    pub(super) fn with_bits(self, bits: u64) -> Self {
        Self { bits, ..self }
    }

    /// The lane read as unsigned.
    pub fn u(self) -> i128 {
        self.bits.into()
    }

    /// The lane read as signed.
    pub fn s(self) -> i128 {
        self.u() << (128 - self.width) >> (128 - self.width)
    }

    /// The lane read as a float.
    pub fn f(self) -> Option<f64> {
        self.format?.decode(self.bits)
    }

    /// The least signed number of this width.
    pub fn signed_min(self) -> i128 {
        -1 << (self.width - 1)
    }

    pub(super) fn wrap(self, value: i128) -> u64 {
        value as u64 & u64::MAX >> (64 - self.width)
    }

    pub(super) fn round(self, value: f64) -> Option<u64> {
        // The sign of a computed NaN depends on the processor, and the output must not.
        self.format?.encode(if value.is_nan() { f64::NAN } else { value })
    }

    /// `divisor` as a signed number, unless a division by it is undefined.
    pub(super) fn divisor(self, divisor: Self) -> Option<i128> {
        let overflows = divisor.s() == -1 && self.s() == self.signed_min();
        Some(divisor.s()).filter(|&divisor| divisor != 0 && !overflows)
    }

    /// The lane as the distance of a shift, unless that shift is undefined.
    pub(super) fn distance(self) -> Option<u64> {
        Some(self.bits).filter(|&bits| bits < self.width.into())
    }

    pub(super) fn sign_bit(self) -> i128 {
        1 << (self.width - 1)
    }
}
