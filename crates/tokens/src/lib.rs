//! The tokens and names of MLIR text, for the tools that show text rather than compile it.
//!
//! The parser needs every op's syntax, and a text that follows it. Colour, `diff`, pictures and the
//! language server need less: where each token is, and which definition each name means. This crate
//! finds both from punctuation alone, so it takes any dialect and never fails, even on a file that
//! is half typed.

mod lexer;
mod names;
mod shorthand;

pub use lexer::{Token, TokenKind, tokenize};
pub use names::Lexed;
pub use shorthand::{Shorthand, Shorthands};

#[cfg(test)]
mod tests;
