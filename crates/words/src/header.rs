//! The five words that open a binary.

use spirelet_grammar::limits::ID_BOUND;
use spirelet_grammar::{MAGIC, Version};

use crate::Error;

/// A binary's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The SPIR-V version.
    pub version: Version,
    /// The producer's registered number in the high half, and its version in the low half.
    pub generator: u32,
    /// Every id is below this.
    pub bound: u32,
}

impl Header {
    /// The header's length, and so the offset of the first instruction.
    pub const WORDS: usize = 5;

    pub(crate) fn parse(words: &[u32]) -> Result<Self, Error> {
        let Some(&[magic, version, generator, bound, _schema]) = words.first_chunk() else {
            let message =
                format!("the binary is cut short: its header has {} of 5 words", words.len());
            return Err(Error::at(words.len(), message));
        };
        if magic != MAGIC {
            let message = format!("expected the magic number {MAGIC:#010x}, found {magic:#010x}");
            return Err(Error::at(0, message));
        }
        let Some(version) = Version::from_word(version) else {
            let message = format!(
                "expected a SPIR-V version from 1.0 to 1.6, found the word {version:#010x}"
            );
            return Err(Error::at(1, message));
        };
        if bound > ID_BOUND {
            return Err(Error::at(
                3,
                format!("the id bound {bound} is over the limit of {ID_BOUND}"),
            ));
        }
        Ok(Self { version, generator, bound })
    }
}
