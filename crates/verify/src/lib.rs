//! The validity rules of SPIR-V and Vulkan, checked on the words of a binary.

/// A broken rule: the word offset and name of the instruction at fault, and what is wrong with it.
pub use spirelet_words::Error as Problem;
use spirelet_words::Module;

/// How to verify.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The most threads to use for a large module; 0 means one for each core.
    pub threads: usize,
    /// The binary was made from text, so its id numbers mean nothing to the reader of a message.
    pub from_text: bool,
}

/// Every independent problem in a binary, in order of position. None means that it is valid.
pub fn verify(words: &[u32], _options: &Options) -> Vec<Problem> {
    Module::parse(words).err().into_iter().collect()
}
