//! The families of the ops that have a custom syntax: those that MLIR 22 or 23 has.
//!
//! A family is a [`Form`] with the ops that share it. Where SPIR-V's type rules are in the tables of
//! `spirelet_typing`, the form says only how the op is written. The rules here refuse only what both
//! MLIR and SPIR-V refuse. All others apply to the words that export makes.

/// The `rule` of a form, from a function of a [`CheckedOp`].
macro_rules! rule {
    ($check:expr) => {
        Some(|ir, op| CheckedOp { ir, op }.passes($check))
    };
}

mod arithmetic;
mod atomics;
mod branches;
mod casts;
mod classes;
mod composites;
mod constants;
mod constructs;
mod cooperative;
mod extended;
mod forms;
mod functions;
mod groups;
mod hints;
mod images;
mod logic;
mod memory;
mod modules;
pub(crate) mod quirks;
mod specialization;
mod subject;
mod tensors;
mod typed;
mod variables;

use spirelet_form::{Form, OpFormat};
use spirelet_ir::{Ir, Op, OpKind, Result};

use subject::CheckedOp;

pub(crate) struct Family {
    pub ops: &'static [OpKind],
    pub form: Form,
}

const fn family(ops: &'static [OpKind], form: Form) -> Family {
    Family { ops, form }
}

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
    tensors::FAMILIES,
    variables::FAMILIES,
];

pub(crate) fn verify(ir: &Ir, op: Op, format: &OpFormat) -> Result<()> {
    let it = CheckedOp { ir, op };
    let check = || {
        format.check_parts(ir, op)?;
        typed::check(it)?;
        format.form.rule.map_or(Ok(()), |rule| rule(ir, op))
    };
    check().or_else(|error| match quirks::is_beyond_mlir(it, &format.form) {
        true => Ok(()),
        false => Err(error),
    })
}

/// What every table of families is written in.
mod vocabulary {
    pub(super) use spirelet_form::Content::{self, Keyword};
    pub(super) use spirelet_form::Notation::{Custom, Template};
    pub(super) use spirelet_form::SlotType::{BoolsOf, Is, PartOf, Same};
    pub(super) use spirelet_form::{
        ANY, AttrSyntax, Form, Habitat, Property, ValueSlot, has_only, many, one, optional,
    };
    pub(super) use spirelet_ir::{
        Attr, Error, Ir, Op, OpState, Parser, Printer, Result, Syntax, Type,
    };

    pub(super) use super::classes::*;
    pub(super) use super::forms::*;
    pub(super) use super::{CheckedOp, Family, family};
    pub(super) use crate::enums::{Angled, Quoted};
    pub(super) use crate::op;
}
