//! Memory that all threads share.
//!
//! It is made of atomic words, so that a kernel with a race is still safe to run. A relaxed load or
//! store of one is an ordinary instruction on every processor.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use spirelet_dispatch::{Error, Result};

use crate::limits::BUFFER_BYTES;

/// Numbers start at 1, so that no buffer has the null address.
static NEXT_NUMBER: AtomicU32 = AtomicU32::new(1);

/// A buffer of the CPU device.
pub struct CpuBuffer {
    /// The upper half of its address. The lower half is an offset in it.
    pub(crate) number: u32,
    pub(crate) words: Box<[AtomicU32]>,
}

/// Zeros that cost nothing until they are touched.
pub(crate) fn zeros<T: Zeroable>(count: usize) -> Result<Box<[T]>> {
    bytemuck::try_zeroed_slice_box(count).map_err(|()| {
        Error::new(format!("cannot allocate {} bytes", count.saturating_mul(size_of::<T>())))
    })
}

/// Overwrites the start of `words`.
pub(crate) fn write_bytes(words: &[AtomicU32], bytes: &[u8]) {
    let (whole, rest) = bytes.as_chunks();
    for (word, &bytes) in words.iter().zip(whole) {
        word.store(u32::from_le_bytes(bytes), Relaxed);
    }
    if let Some(word) = words.get(whole.len()) {
        let mut last = word.load(Relaxed).to_le_bytes();
        last[..rest.len()].copy_from_slice(rest);
        word.store(u32::from_le_bytes(last), Relaxed);
    }
}

impl CpuBuffer {
    pub(crate) fn zeroed(bytes: usize) -> Result<Self> {
        if bytes > BUFFER_BYTES {
            return Err(Error::new(format!(
                "a buffer of {bytes} bytes is over the CPU device's limit of {BUFFER_BYTES}"
            )));
        }
        Ok(Self { words: zeros(bytes.div_ceil(4))?, number: NEXT_NUMBER.fetch_add(1, Relaxed) })
    }

    pub(crate) fn write(&self, bytes: &[u8]) {
        write_bytes(&self.words, bytes);
    }

    pub(crate) fn read(&self, bytes: &mut [u8]) {
        let (whole, rest) = bytes.as_chunks_mut();
        for (bytes, word) in whole.iter_mut().zip(&self.words) {
            *bytes = word.load(Relaxed).to_le_bytes();
        }
        if let Some(word) = self.words.get(whole.len()) {
            rest.copy_from_slice(&word.load(Relaxed).to_le_bytes()[..rest.len()]);
        }
    }
}
