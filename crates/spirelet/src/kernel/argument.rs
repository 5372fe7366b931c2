//! Typed scalars and slices as the arguments of a kernel.

use std::fmt;

use half::{bf16, f16};
use spirelet_ir::FloatKind;

use super::array::{Array, Format, Value};

/// A Rust type that a kernel can take: `bool`, the integers of 8 to 64 bits, `f32`, `f64`, and the
/// `f16` and `bf16` of the `half` crate.
pub trait Element: Copy + sealed::Bytes {}

mod sealed {
    pub trait Bytes {
        const FORMAT: super::Format;

        fn append(self, bytes: &mut Vec<u8>);

        fn read(bytes: &[u8]) -> Self;
    }
}

macro_rules! elements {
    ($($format:expr => $($ty:ty),*;)*) => {$($(
        impl Element for $ty {}

        impl sealed::Bytes for $ty {
            const FORMAT: Format = $format;

            fn append(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().unwrap_or_default())
            }
        }
    )*)*};
}

elements! {
    Format::Signed(size_of::<Self>()) => i8, i16, i32, i64;
    Format::Unsigned(size_of::<Self>()) => u8, u16, u32, u64;
    Format::Float(FloatKind::F16) => f16;
    Format::Float(FloatKind::BF16) => bf16;
    Format::Float(FloatKind::F32) => f32;
    Format::Float(FloatKind::F64) => f64;
}

impl Element for bool {}

impl sealed::Bytes for bool {
    const FORMAT: Format = Format::Bool;

    fn append(self, bytes: &mut Vec<u8>) {
        bytes.push(self.into());
    }

    fn read(bytes: &[u8]) -> Self {
        bytes != [0]
    }
}

/// Copies a kernel's results to the caller's slice.
type WriteBack<'a> = Box<dyn FnMut(&[u8]) + 'a>;

/// One argument for [`Device::run`](crate::Device::run).
pub struct Argument<'a> {
    pub(super) value: Value,
    write_back: Option<WriteBack<'a>>,
}

impl<'a> Argument<'a> {
    /// A scalar. It is converted to the parameter's type, which must be able to hold it.
    pub fn scalar<T: Element>(value: T) -> Self {
        Self { value: Value::Scalar(T::FORMAT.read(&array(&[value]).bytes)), write_back: None }
    }

    /// A buffer that starts with these elements, in row-major order. Changes to it are dropped.
    pub fn input<T: Element>(elements: &[T]) -> Self {
        Self { value: Value::Array(array(elements)), write_back: None }
    }

    /// A buffer that starts with these elements, and is copied back to them after the run.
    pub fn in_out<T: Element>(elements: &'a mut [T]) -> Self {
        let value = Value::Array(array(elements));
        let write_back = move |bytes: &[u8]| {
            for (element, bytes) in elements.iter_mut().zip(bytes.chunks(size_of::<T>())) {
                *element = T::read(bytes);
            }
        };
        Self { value, write_back: Some(Box::new(write_back)) }
    }

    /// Gives a buffer its shape, which only a memref with several `?` sizes needs.
    #[must_use]
    pub fn with_shape(mut self, shape: &[usize]) -> Self {
        if let Value::Array(array) = &mut self.value {
            array.shape = Some(shape.to_vec());
        }
        self
    }

    pub(super) fn finish(self) {
        if let (Value::Array(array), Some(mut write_back)) = (self.value, self.write_back) {
            write_back(&array.bytes);
        }
    }
}

impl fmt::Debug for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::Scalar(number) => write!(f, "Argument({number:?})"),
            Value::Array(it) => write!(f, "Argument({} bytes of {})", it.bytes.len(), it.format),
        }
    }
}

fn array<T: Element>(elements: &[T]) -> Array {
    let mut bytes = Vec::with_capacity(size_of_val(elements));
    elements.iter().for_each(|element| element.append(&mut bytes));
    Array { format: T::FORMAT, shape: None, bytes }
}
