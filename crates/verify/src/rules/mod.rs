//! The rule of each instruction: a row in one of this module's tables.
//!
//! The types of an instruction that computes with numbers are in `spirelet_typing`, which text is
//! held to as well, and its row here has only what depends on more than types. Any other row gives a
//! [`TypePattern`] for the result and then for each operand, and a function for the rest.

mod access_chain;
mod annotation;
mod atomic;
mod clspv;
mod composite;
mod constant;
mod control;
mod conversion;
mod cooperative;
mod cooperative_vector;
mod debug_info;
mod extended;
mod group;
mod hit_object;
mod image;
mod image_operands;
mod image_queries;
mod image_types;
mod kernel;
mod logic;
mod memory;
mod memory_operands;
mod pointer;
mod qcom;
mod ray;
mod rule;
pub(crate) mod scope;
mod special_types;
mod stage;
mod tensor;
mod types;
mod variable;

use spirelet_grammar::Opcode;
use spirelet_typing::{Members, TypeRule};

pub(crate) use self::rule::OpcodeRule;
use crate::entry_point::{StageEntry, Stages};
use crate::report::Verdict;
use crate::site::{Site, Slot};
use spirelet_typing::TypePattern;

const TABLES: &[&[RuleRow]] = &[
    access_chain::ROWS,
    annotation::ROWS,
    atomic::ROWS,
    composite::ROWS,
    constant::ROWS,
    control::ROWS,
    conversion::ROWS,
    cooperative::ROWS,
    debug_info::ROWS,
    extended::ROWS,
    group::ROWS,
    image::ROWS,
    image_queries::ROWS,
    image_types::ROWS,
    kernel::ROWS,
    logic::ROWS,
    memory::ROWS,
    pointer::ROWS,
    ray::ROWS,
    stage::ROWS,
    types::ROWS,
    variable::ROWS,
    clspv::ROWS,
    cooperative_vector::ROWS,
    hit_object::ROWS,
    qcom::ROWS,
    tensor::ROWS,
];

type Check = fn(&Site<'_>) -> Verdict;
type EntryCheck = fn(&Site<'_>, &StageEntry<'_>) -> Verdict;

/// What an instruction's own rule looks at, besides its result type and its literals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reads {
    /// The types of its operands.
    Types,
    /// Those, and the values of the operands that are scalar constants.
    Constants,
    /// More than a memo can remember.
    More,
}

/// The rule of a family of instructions.
#[derive(Clone, Copy)]
pub(crate) struct RuleRow {
    members: Members,
    /// By slot. Absent operands pass, as do those after the last pattern.
    patterns: &'static [TypePattern],
    check: Option<Check>,
    /// What the check looks at.
    check_reads: Reads,
    /// Whether, for this instruction, the check looks at more than that.
    pub(crate) reads_more: Option<fn(&Site<'_>) -> bool>,
    /// Whether the patterns and the check are among the rules that Khronos's validator lacks.
    is_strict: bool,
    /// The slots, as bits, that may hold a type, a label or a function. The top bit covers the rest.
    not_values: u32,
    /// The stages that may execute it.
    pub(crate) stages: Stages,
    /// Runs for each entry point that can reach the instruction.
    pub(crate) entry_check: Option<EntryCheck>,
    /// Picks the instructions that it runs for, by their types, if they are too many to run it for all.
    entry_filter: Option<fn(&Site<'_>) -> bool>,
}

/// A row for core instructions.
const fn row(opcodes: &'static [Opcode], patterns: &'static [TypePattern]) -> RuleRow {
    RuleRow::new(Members::Core(opcodes), patterns)
}

/// A row for core instructions that has only a function.
const fn checked(opcodes: &'static [Opcode], check: Check) -> RuleRow {
    row(opcodes, &[]).and(check)
}

/// A row for the core instructions with opcodes from `first` to `last`.
const fn between(first: Opcode, last: Opcode) -> RuleRow {
    RuleRow::new(Members::Between(first, last), &[])
}

impl RuleRow {
    const fn new(members: Members, patterns: &'static [TypePattern]) -> Self {
        Self {
            members,
            patterns,
            check: None,
            check_reads: Reads::Types,
            reads_more: None,
            is_strict: false,
            not_values: 0,
            stages: Stages::ALL,
            entry_check: None,
            entry_filter: None,
        }
    }

    /// Adds a function, which runs once the patterns have passed.
    const fn and(self, check: Check) -> Self {
        Self { check: Some(check), check_reads: Reads::More, ..self }
    }

    /// Promises that the function looks at no more than this, so its verdicts can be remembered.
    const fn reading(self, check_reads: Reads) -> Self {
        Self { check_reads, ..self }
    }

    /// Takes that promise back for some instructions. Their fingerprints must tell which.
    const fn unless(self, reads_more: fn(&Site<'_>) -> bool) -> Self {
        Self { reads_more: Some(reads_more), ..self }
    }

    /// Applies the patterns and the function only when the strict rules are asked for.
    const fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }

    /// Lets a slot hold an id that is not a value.
    const fn naming(self, slot: Slot) -> Self {
        Self { not_values: self.not_values | 1 << slot, ..self }
    }

    /// Lets each slot from `first` on hold an id that is not a value.
    const fn naming_from(self, first: Slot) -> Self {
        Self { not_values: u32::MAX << first, ..self }
    }

    const fn only_in(self, stages: Stages) -> Self {
        Self { stages, ..self }
    }

    const fn per_entry(self, check: EntryCheck) -> Self {
        Self { entry_check: Some(check), ..self }
    }

    const fn per_entry_if(self, filter: fn(&Site<'_>) -> bool, check: EntryCheck) -> Self {
        Self { entry_filter: Some(filter), ..self.per_entry(check) }
    }

    const fn reads(&self, types: Option<&TypeRule>) -> Reads {
        let mut patterns = if let Some(types) = types { types.patterns } else { self.patterns };
        while let [first, rest @ ..] = patterns {
            if matches!(first, TypePattern::Constant(_)) {
                return Reads::More;
            }
            patterns = rest;
        }
        self.check_reads
    }

    pub(crate) fn takes_value(&self, slot: Slot) -> bool {
        self.not_values >> slot.min(31) & 1 == 0
    }

    pub(crate) fn depends_on_entry_point(&self, site: &Site<'_>) -> bool {
        self.stages != Stages::ALL
            || self.entry_check.is_some() && self.entry_filter.is_none_or(|filter| filter(site))
    }

    #[inline]
    fn apply(&self, types: Option<&TypeRule>, site: &Site<'_>) -> Verdict {
        if self.is_strict && !site.is_strict {
            return Ok(());
        }
        site.fits(match types {
            Some(types) => types.check(site),
            None => TypePattern::expect_each(self.patterns, site),
        })?;
        self.check.map_or(Ok(()), |check| check(site))
    }
}
