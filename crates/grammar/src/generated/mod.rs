//! The generated tables, and the short names that their rows use.

#![allow(missing_docs, non_upper_case_globals)]

pub(crate) mod enums;
pub(crate) mod extensions;
pub(crate) mod instructions;
pub(crate) mod kinds;
pub(crate) mod opcodes;
pub(crate) mod vulkan;

use crate::instruction::{InstructionRow, SetRow, row};
use crate::operand::{KindRow, any, enumerant, kind, one, optional};
use crate::{Availability as A, Capability as C, Extension as E, OperandKind as K, Version as V};
use crate::{Category, Opcode};
