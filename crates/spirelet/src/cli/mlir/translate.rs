//! `translate`: text to binary, binary to text, or there and back.

use super::Arguments;
use crate::cli::Outcome;

pub fn translate(arguments: Arguments) -> Outcome {
    super::opt(arguments)
}
