//! Memory that stays on a device.

use std::fmt;

use super::array::ArrayType;
use super::backend::Opaque;
use super::{Device, Element, element};
use crate::{Error, Result};

/// An array that stays on a [`Device`] between launches. A clone shares its memory.
///
/// ```
/// use spirelet::{Argument, Device, Kernel, Module};
///
/// # let text = include_str!("../../../../examples/saxpy.mlir");
/// let (device, saxpy) = (Device::cpu(), Kernel::new(&Module::from_text(text)?)?);
/// let (x, y) = (device.buffer(&[1.0_f32; 64])?, device.zeros::<f32>(64)?);
/// for _ in 0..10 {
///     let arguments = [Argument::scalar(0.5), Argument::buffer(&x), Argument::buffer(&y)];
///     device.run(&saxpy, [1, 1, 1], arguments)?;
/// }
/// assert_eq!(y.read::<f32>()?, [5.0; 64]);
/// # Ok::<(), spirelet::Error>(())
/// ```
#[derive(Clone)]
pub struct Buffer {
    pub(super) device: Device,
    pub(super) memory: Opaque,
    pub(super) ty: ArrayType,
}

/// Buffers.
impl Device {
    /// A buffer that starts with these elements, in row-major order.
    pub fn buffer<T: Element>(&self, elements: &[T]) -> Result<Buffer> {
        let buffer = self.zeros::<T>(elements.len())?;
        buffer.write(elements)?;
        Ok(buffer)
    }

    /// A buffer of `len` zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer> {
        let memory = self.backend().buffer(len.saturating_mul(size_of::<T>()))?;
        let ty = ArrayType { dtype: element::dtype::<T>(), shape: None, len, is_raw: false };
        Ok(Buffer { device: self.clone(), memory, ty })
    }
}

impl Buffer {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.ty.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its elements, which must be of the type that it was made with.
    pub fn read<T: Element>(&self) -> Result<Vec<T>> {
        self.expect::<T>(self.len())?;
        Ok(element::from_bytes(&self.read_bytes()?).collect())
    }

    /// Replaces its elements with as many of the same type.
    pub fn write<T: Element>(&self, elements: &[T]) -> Result<()> {
        self.expect::<T>(elements.len())?;
        self.write_bytes(&element::to_bytes(elements))
    }

    /// Its device address, to store in other buffers. From now on, each kernel that uses addresses
    /// can reach it, for as long as it lives.
    pub fn address(&self) -> Result<u64> {
        self.device.expose(&self.memory);
        Ok(self.device.backend().address(&self.memory)?)
    }

    fn expect<T: Element>(&self, len: usize) -> Result<()> {
        let (dtype, own) = (element::dtype::<T>(), &self.ty);
        match (dtype, len) == (own.dtype, own.len) {
            true => Ok(()),
            false => Err(Error::new(format!(
                "the buffer has {} elements of {}, not {len} of {dtype}",
                own.len, own.dtype
            ))),
        }
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} of {} on {})", self.ty.len, self.ty.dtype, self.device.name())
    }
}
