//! Converts an array to the bytes of its buffer, and back.

use spirelet_lower::compile::StoredScalar;

use super::array::Array;
use super::number::Fit;
use super::texels::TexelMap;

/// How an array's bytes differ from those of its buffer.
pub(super) enum Recoding {
    None,
    Scattered(Vec<usize>, StoredScalar),
    Texels(TexelMap),
}

impl Recoding {
    /// Where nothing differs, this takes the array's own bytes.
    pub fn apply(&self, array: &mut Array) -> Fit<Vec<u8>> {
        Ok(match self {
            Self::None => std::mem::take(&mut array.bytes),
            Self::Scattered(addresses, scalar) => array.scattered(addresses, *scalar),
            Self::Texels(map) => map.encode(array)?.bytes,
        })
    }

    pub fn undo(&self, array: &mut Array, bytes: Vec<u8>) -> Fit<()> {
        match self {
            Self::None => array.bytes = bytes,
            Self::Scattered(addresses, scalar) => array.gather(&bytes, addresses, *scalar),
            // The image's format may have rounded the array, which must not pass for a change.
            Self::Texels(map) if map.encode(array)?.bytes == bytes => {}
            Self::Texels(map) => array.bytes = map.decode(&bytes)?,
        }
        Ok(())
    }
}
