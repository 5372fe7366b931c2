//! Arguments and buffers whose element type is known only at run time, for the Python package.
//! It is no part of the public API.
//!
//! A `dtype` is the name of a scalar, such as `f32` or `u8`, or `struct` for the bytes of structs.
//! All bytes are little-endian.

use super::argument::Given;
use super::array::{Array, ArrayType};
use super::number::Dtype;
use super::{Argument, Buffer, Device};
use crate::{Error, Result};

fn array_type(dtype: &str, bytes: usize) -> Result<ArrayType> {
    let is_raw = dtype == "struct";
    let scalar = if is_raw { Some(Dtype::BYTE) } else { Dtype::named(dtype) };
    let dtype =
        scalar.ok_or_else(|| Error::new(format!("a kernel cannot take elements of {dtype}")))?;
    Ok(ArrayType { dtype, shape: None, len: bytes / dtype.bytes(), is_raw })
}

#[doc(hidden)]
impl<'a> Argument<'a> {
    /// An array. After the run, `result` has its bytes.
    pub fn raw(dtype: &str, bytes: Vec<u8>, result: &'a mut Option<Vec<u8>>) -> Result<Self> {
        let array = Array { ty: array_type(dtype, bytes.len())?, bytes };
        Ok(Self::new(Given::Array(array)).returning(|bytes| *result = Some(bytes)))
    }

    /// Several scalars as one argument, for a vector or an array in a block.
    pub fn numbers(scalars: impl IntoIterator<Item = Self>) -> Self {
        let number = |it: Self| if let Given::Number(it) = it.given { Some(it) } else { None };
        Self::new(Given::Numbers(scalars.into_iter().filter_map(number).collect()))
    }
}

#[doc(hidden)]
impl Device {
    /// A buffer of this many zero bytes.
    pub fn raw_zeros(&self, dtype: &str, bytes: usize) -> Result<Buffer> {
        let ty = array_type(dtype, bytes)?;
        Ok(Buffer { device: self.clone(), memory: self.backend().buffer(bytes)?, ty })
    }
}

#[doc(hidden)]
impl Buffer {
    /// All of its bytes.
    pub fn read_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.ty.len * self.ty.dtype.bytes()];
        self.device.backend().read(&self.memory, &mut bytes)?;
        Ok(bytes)
    }

    /// Replaces its bytes, from the first on.
    pub fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        Ok(self.device.backend().write(&self.memory, bytes)?)
    }
}
