//! The error for a binary that is not well formed.

use std::fmt;

/// Why a binary cannot be read, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The word offset of the instruction or header word at fault.
    pub offset: usize,
    /// The grammar's name for that instruction, when it is known.
    pub instruction: Option<&'static str>,
    /// The cause, without the place.
    pub message: String,
}

impl Error {
    #[cold]
    pub(crate) fn at(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, instruction: None, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.instruction {
            Some(name) => write!(f, "word {} ({name}): {}", self.offset, self.message),
            None => write!(f, "word {}: {}", self.offset, self.message),
        }
    }
}

impl std::error::Error for Error {}
