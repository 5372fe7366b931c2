//! The Rust types that a kernel can take.

use half::{bf16, f16};
use spirelet_ir::FloatKind;

use super::number::Dtype;

/// A Rust type that a kernel can take: `bool`, the integers of 8 to 64 bits, `f32`, `f64`, and the
/// `f16` and `bf16` of the `half` crate.
pub trait Element: Copy + sealed::Bytes {}

mod sealed {
    pub trait Bytes {
        const DTYPE: super::Dtype;

        fn write(self, bytes: &mut [u8]);

        fn read(bytes: &[u8]) -> Self;
    }
}

macro_rules! elements {
    ($($format:expr => $($ty:ty),*;)*) => {$($(
        impl Element for $ty {}

        impl sealed::Bytes for $ty {
            const DTYPE: Dtype = $format;

            fn write(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }

            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().unwrap_or_default())
            }
        }
    )*)*};
}

elements! {
    Dtype::Signed(size_of::<Self>()) => i8, i16, i32, i64;
    Dtype::Unsigned(size_of::<Self>()) => u8, u16, u32, u64;
    Dtype::Float(FloatKind::F16) => f16;
    Dtype::Float(FloatKind::BF16) => bf16;
    Dtype::Float(FloatKind::F32) => f32;
    Dtype::Float(FloatKind::F64) => f64;
}

impl Element for bool {}

impl sealed::Bytes for bool {
    const DTYPE: Dtype = Dtype::Bool;

    fn write(self, bytes: &mut [u8]) {
        bytes.fill(self.into());
    }

    fn read(bytes: &[u8]) -> Self {
        bytes != [0]
    }
}

pub(super) fn dtype<T: Element>() -> Dtype {
    T::DTYPE
}

pub(super) fn to_bytes<T: Element>(elements: &[T]) -> Vec<u8> {
    let mut bytes = vec![0; size_of_val(elements)];
    let places = bytes.chunks_exact_mut(size_of::<T>());
    elements.iter().zip(places).for_each(|(element, place)| element.write(place));
    bytes
}

pub(super) fn from_bytes<T: Element>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(T::read)
}
