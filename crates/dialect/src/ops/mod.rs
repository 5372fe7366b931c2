//! The families of the ops that have a custom syntax: those that MLIR has.

mod arithmetic;
mod atomics;
mod branches;
mod casts;
mod composites;
mod constants;
mod constructs;
mod cooperative;
mod extended;
#[rustfmt::skip]
mod forms;
mod functions;
mod groups;
mod images;
mod logic;
mod memory;
mod modules;
mod specialization;
mod variables;

pub(crate) use modules::declares;

use crate::family::Family;

pub(crate) const FAMILIES: &[&[Family]] = &[
    arithmetic::FAMILIES,
    atomics::FAMILIES,
    branches::FAMILIES,
    casts::FAMILIES,
    composites::FAMILIES,
    constants::FAMILIES,
    constructs::FAMILIES,
    cooperative::FAMILIES,
    extended::FAMILIES,
    functions::FAMILIES,
    groups::FAMILIES,
    images::FAMILIES,
    logic::FAMILIES,
    memory::FAMILIES,
    modules::FAMILIES,
    specialization::FAMILIES,
    variables::FAMILIES,
];

/// What every table of families is written in.
mod vocabulary {
    pub(super) use spirelet_ir::{Error, Ir, Op, OpState, Parser, Printer, Result, Type};

    pub(super) use super::forms::*;
    pub(super) use crate::family::Tie::*;
    pub(super) use crate::family::class::*;
    pub(super) use crate::family::form::Piece::{self, *};
    pub(super) use crate::family::form::{ARROW, COLON, COMMA, SPACE, has_only, read_property};
    pub(super) use crate::family::property::{self, Property, enumerated, required};
    pub(super) use crate::family::{Family, Home, Slot, Subject, family, many, one, optional};
    pub(super) use crate::op;
}
