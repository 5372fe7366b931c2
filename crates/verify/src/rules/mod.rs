//! The rule of each instruction: a row in one of this module's tables.
//!
//! A row gives a [`Pattern`] for the result and then for each operand, and a function for whatever
//! patterns cannot say. The rows are gathered at compile time into one array, by instruction.

mod access_chain;
mod annotation;
mod arithmetic;
mod atomic;
mod composite;
mod constant;
mod control;
mod conversion;
mod cooperative;
pub(crate) mod debug_info;
mod glsl;
mod group;
mod image;
mod image_operands;
mod image_types;
mod kernel;
mod logic;
mod memory;
mod opencl;
mod pointer;
mod ray;
pub(crate) mod scope;
mod stage;
mod types;
mod variable;

use spirelet_grammar::{
    Capability, Category, ExtSet, Instruction, Opcode, OperandKind, Quantifier,
};
use spirelet_words::{Id, Inst};

use crate::context::Context;
use crate::entry::{EntryPoint, Stages};
use crate::pattern::Pattern;
use crate::report::Verdict;
use crate::sections::Section;
use crate::site::{Site, Slot};
use crate::traits::IS_LOGICAL_POINTER;

const TABLES: &[&[Row]] = &[
    access_chain::ROWS,
    annotation::ROWS,
    arithmetic::ROWS,
    atomic::ROWS,
    composite::ROWS,
    constant::ROWS,
    control::ROWS,
    conversion::ROWS,
    cooperative::ROWS,
    debug_info::ROWS,
    glsl::ROWS,
    group::ROWS,
    image::ROWS,
    image_types::ROWS,
    kernel::ROWS,
    logic::ROWS,
    memory::ROWS,
    opencl::ROWS,
    pointer::ROWS,
    ray::ROWS,
    stage::ROWS,
    types::ROWS,
    variable::ROWS,
];

type Check = fn(&Site<'_>) -> Verdict;
type EntryCheck = fn(&Site<'_>, &EntryPoint<'_>) -> Verdict;

#[derive(Clone, Copy)]
enum Members {
    Core(&'static [Opcode]),
    Extended(ExtSet, &'static [u32]),
}

/// The rule of a family of instructions.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    members: Members,
    /// By slot. Absent operands pass, as do those after the last pattern.
    patterns: &'static [Pattern],
    check: Option<Check>,
    /// Whether the patterns and the check are among the rules that Khronos's validator lacks.
    is_strict: bool,
    /// The slots, as bits, that may hold a type, a label or a function. The top bit covers the rest.
    not_values: u32,
    /// The stages that may execute it.
    pub(crate) stages: Stages,
    /// Runs for each entry point that can reach the instruction.
    pub(crate) entry_check: Option<EntryCheck>,
}

/// A row for core instructions.
const fn row(opcodes: &'static [Opcode], patterns: &'static [Pattern]) -> Row {
    Row::new(Members::Core(opcodes), patterns)
}

/// A row for core instructions that has only a function.
const fn checked(opcodes: &'static [Opcode], check: Check) -> Row {
    row(opcodes, &[]).and(check)
}

impl Row {
    const fn new(members: Members, patterns: &'static [Pattern]) -> Self {
        Self {
            members,
            patterns,
            check: None,
            is_strict: false,
            not_values: 0,
            stages: Stages::ALL,
            entry_check: None,
        }
    }

    /// Adds a function, which runs once the patterns have passed.
    const fn and(self, check: Check) -> Self {
        Self { check: Some(check), ..self }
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

    const fn sees_only_types(&self) -> bool {
        let mut patterns = self.patterns;
        while let [first, rest @ ..] = patterns {
            if matches!(first, Pattern::Constant(_)) {
                return false;
            }
            patterns = rest;
        }
        self.check.is_none()
    }

    pub(crate) fn takes_value(&self, slot: Slot) -> bool {
        self.not_values >> slot.min(31) & 1 == 0
    }

    pub(crate) fn depends_on_entry_point(&self, site: &Site<'_>) -> bool {
        // Loads are too many to record them all for the sake of one stage.
        self.stages != Stages::ALL
            || self.entry_check.is_some()
                && (site.opcode != Opcode::Load
                    || site.capabilities.contains(Capability::MeshShadingEXT))
    }

    #[inline]
    fn apply(&self, site: &Site<'_>) -> Verdict {
        if self.is_strict && !site.is_strict {
            return Ok(());
        }
        for (slot, pattern) in site.slots_from(0).zip(self.patterns) {
            site.expect(slot, pattern)?;
        }
        self.check.map_or(Ok(()), |check| check(site))
    }
}

/// An instruction's row, with what the grammar says about where its ids are.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub(crate) row: &'static Row,
    /// The instruction's own dense index.
    pub(crate) index: u16,
    pub(crate) section: Section,
    /// Whether it has a result type, and that and the types of its operands decide the verdict.
    pub(crate) depends_on_types_alone: bool,
    /// The index of the word before slot 1.
    base: u8,
    /// How many operand words at the start are ids.
    pub(crate) leading_ids: u16,
    /// Up to this many operand words, those are the only ids, and nothing needs decoding.
    pub(crate) plain_words: u16,
}

/// For instructions without a row, whose ids need only be defined.
const UNCHECKED: Row = row(&[], &[]).naming_from(0);

static RULES: [Rule; Instruction::COUNT] = {
    let mut rules = [Rule {
        row: &UNCHECKED,
        index: 0,
        depends_on_types_alone: false,
        section: Section::Block,
        base: 0,
        leading_ids: 0,
        plain_words: 0,
    }; Instruction::COUNT];
    let mut index = 0;
    while let Some(instruction) = Instruction::from_index(index) {
        rules[index] = Rule::without_row(instruction);
        index += 1;
    }
    let mut tables = TABLES;
    while let [mut rows, ref later @ ..] = *tables {
        while let [row, rest @ ..] = rows {
            assign(&mut rules, row);
            rows = rest;
        }
        tables = later;
    }
    rules
};

const fn assign(rules: &mut [Rule; Instruction::COUNT], row: &'static Row) {
    let mut index = 0;
    loop {
        let member = match row.members {
            Members::Core(opcodes) if index < opcodes.len() => Instruction::core(opcodes[index]),
            Members::Extended(set, numbers) if index < numbers.len() => {
                Instruction::extended(set, numbers[index])
            }

            _ => return,
        };
        if let Some(instruction) = member {
            let rule = &mut rules[instruction.index()];
            rule.row = row;
            rule.depends_on_types_alone = instruction.has_result_type() && row.sees_only_types();
        }
        index += 1;
    }
}

impl Rule {
    /// Checks an instruction whose ids have passed.
    #[inline]
    pub(crate) fn apply(&self, site: &Site<'_>) -> Verdict {
        self.row.apply(site)?;
        let gives_pointer =
            self.base >= 2 && site.traits.any(site.inst.word(1), IS_LOGICAL_POINTER);
        if gives_pointer && site.has_logical_pointers() { pointer::origin(site) } else { Ok(()) }
    }

    const fn without_row(instruction: Instruction) -> Self {
        let results = instruction.has_result() as u8 + instruction.has_result_type() as u8;
        let base = if instruction.set().is_some() { 4 } else { results };
        let (mut leading_ids, mut plain_words) = (0, 0);
        let mut operands = instruction.operands();
        while let [operand, rest @ ..] = operands {
            let is_id = matches!(operand.kind.category(), Category::Id)
                || matches!(operand.kind, OperandKind::PairIdRefIdRef);
            let words = if matches!(operand.quantifier, Quantifier::Variadic) {
                u16::MAX
            } else {
                plain_words + 1
            };
            if is_id && leading_ids == plain_words {
                leading_ids = words;
            } else if !matches!(
                operand.kind,
                OperandKind::LiteralInteger | OperandKind::LiteralContextDependentNumber
            ) {
                break;
            }
            plain_words = words;
            operands = rest;
        }
        Self {
            row: &UNCHECKED,
            index: instruction.index() as u16,
            depends_on_types_alone: false,
            section: Section::of(instruction),
            base,
            leading_ids,
            plain_words,
        }
    }
}

impl<'a> Context<'a> {
    /// An instruction as its rule sees it, and that rule.
    #[inline(always)]
    pub(crate) fn site(&'a self, inst: Inst<'a>, function: Id) -> (Site<'a>, &'static Rule) {
        let rule = &RULES[self.instruction(inst).map_or(0, Instruction::index)];
        (Site { cx: self, inst, opcode: inst.opcode(), base: rule.base.into(), function }, rule)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sets and the range of opcodes that the specification itself defines.
    #[test]
    fn every_core_glsl_and_opencl_instruction_has_a_row() {
        let is_covered = |instruction: &Instruction| match instruction.set() {
            None => instruction.number() < 4096,
            Some(set) => matches!(set, ExtSet::Glsl | ExtSet::OpenCl),
        };
        let has_no_row = |instruction: &Instruction| {
            matches!(RULES[instruction.index()].row.members, Members::Core([]))
        };
        let takes_ids = |instruction: &Instruction| {
            instruction.has_result_type()
                || instruction.operands().iter().any(|o| o.kind.category() == Category::Id)
        };
        let missing: Vec<_> =
            Instruction::all().filter(is_covered).filter(takes_ids).filter(has_no_row).collect();
        assert_eq!(missing, []);
    }
}
