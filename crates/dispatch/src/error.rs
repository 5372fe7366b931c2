//! Why a kernel did not run to its end.

use std::fmt;

/// The result of anything that the device or the kernel can make fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A cause, with its place and its fix where there is one.
#[derive(Clone, Debug)]
pub struct Error {
    /// The cause.
    pub message: String,
    /// The fix.
    pub help: Option<String>,
    /// The word offset, in the program, of the instruction at fault.
    pub offset: Option<usize>,
    /// Other instructions that had a part in it, each with its place.
    pub notes: Vec<Error>,
}

impl Error {
    /// An error with no place.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, offset: None, notes: Vec::new() }
    }

    /// Adds the fix.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Adds another instruction that had a part in it.
    #[must_use]
    pub fn with_note(mut self, note: Self) -> Self {
        self.notes.push(note);
        self
    }

    /// Places the error at the instruction with this word offset.
    #[must_use]
    pub fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }
}

impl From<spirelet_words::Error> for Error {
    fn from(error: spirelet_words::Error) -> Self {
        Self::new(error.message).at(error.offset)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
