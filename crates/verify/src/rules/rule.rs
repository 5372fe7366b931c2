//! Gathers the rows at compile time into one array, by instruction.

use spirelet_grammar::{
    Category, Instruction, ModuleSection, Opcode, Operand, OperandKind, Quantifier,
};
use spirelet_typing::{TypeRule, type_rule};
use spirelet_words::{Id, Inst, InstKind};

use super::Reads;
use super::{RuleRow, TABLES, pointer, row, special_types};
use crate::context::ModuleFacts;
use crate::context::traits::IS_LOGICAL_POINTER;
use crate::report::Verdict;
use crate::site::Site;

/// An instruction's row, with what the grammar says about where its ids are.
#[derive(Clone, Copy)]
pub(crate) struct OpcodeRule {
    pub(crate) row: &'static RuleRow,
    /// Its types, unless the row has them.
    types: Option<&'static TypeRule>,
    /// The instruction's own dense index.
    pub(crate) index: u16,
    pub(crate) section: ModuleSection,
    /// What decides its verdict, for code that can be anywhere in a block.
    pub(crate) reads: Reads,
    /// Whether nothing but the addressing model keeps a pointer out of its operands.
    refuses_pointers: bool,
    /// The index of the word before slot 1.
    pub(crate) base: u8,
    /// How many operand words at the start are ids.
    pub(crate) leading_ids: u16,
    /// Up to this many operand words, those are the only ids, and nothing needs decoding.
    plain_words: u16,
    /// The kind of the last of those words, if it is an enum and no other operand follows.
    last_enum: Option<OperandKind>,
}

/// For instructions whose type rule says it all, and for other code, which takes only values.
const TYPED: RuleRow = row(&[], &[]);
/// For declarations and extended instructions without a row, whose ids need only be defined.
const UNCHECKED: RuleRow = row(&[], &[]).naming_from(0);

static RULES: [OpcodeRule; InstKind::COUNT] = {
    let mut rules = [OpcodeRule {
        row: &UNCHECKED,
        types: None,
        index: 0,
        reads: Reads::More,
        section: ModuleSection::Block,
        base: 0,
        refuses_pointers: false,
        leading_ids: 0,
        plain_words: 0,
        last_enum: None,
    }; InstKind::COUNT];
    let mut index = 0;
    while let Some(instruction) = Instruction::from_index(index) {
        rules[InstKind::of(instruction).index()] = OpcodeRule::without_row(instruction);
        if type_rule(instruction).is_some() {
            assign(&mut rules, instruction, &TYPED);
        }
        index += 1;
    }
    let mut tables = TABLES;
    while let [mut rows, ref later @ ..] = *tables {
        while let [row, rest @ ..] = rows {
            let mut index = 0;
            while let Some(member) = row.members.get(index) {
                assign(&mut rules, member, row);
                index += 1;
            }
            rows = rest;
        }
        tables = later;
    }
    rules
};

/// A later row replaces an earlier one.
const fn assign(
    rules: &mut [OpcodeRule; InstKind::COUNT],
    instruction: Instruction,
    row: &'static RuleRow,
) {
    let rule = &mut rules[InstKind::of(instruction).index()];
    assert!(rule.types.is_none() || row.patterns.is_empty(), "an instruction has its types twice");
    rule.row = row;
    rule.refuses_pointers =
        pointer::needs_addresses(instruction) || row.is_strict && rule.types.is_some();
    if is_ordinary_code(instruction) {
        rule.reads = row.reads(rule.types);
    }
}

/// Whether an instruction can be anywhere in a block, and computes or stores a value.
const fn is_ordinary_code(instruction: Instruction) -> bool {
    matches!(ModuleSection::of(instruction), ModuleSection::Block)
        && match instruction.opcode() {
            Opcode::Function | Opcode::FunctionParameter | Opcode::Phi | Opcode::SampledImage => {
                false
            }
            Opcode::Store => true,
            _ => instruction.has_result_type(),
        }
}

fn takes_only_literals(kind: OperandKind, word: u32) -> bool {
    let is_literal = |parameter: &Operand| parameter.kind.category() == Category::Literal;
    kind.selected(word).all(|enumerant| enumerant.parameters.iter().all(is_literal))
}

impl OpcodeRule {
    #[inline(always)]
    pub(crate) fn of(kind: InstKind) -> &'static Self {
        &RULES[kind.index()]
    }

    /// The words of `inst` from slot 1 on.
    #[inline(always)]
    pub(crate) fn operands<'a>(&self, inst: Inst<'a>) -> &'a [u32] {
        inst.words_from(usize::from(self.base) + 1)
    }

    /// Whether it is plain, without decoding, that no id follows the leading ones.
    #[inline]
    pub(crate) fn has_leading_ids_only(&self, site: &Site<'_>) -> bool {
        let last = usize::from(self.plain_words);
        !site.has(last + 1)
            || self.last_enum.is_some_and(|kind| takes_only_literals(kind, site.at(last)))
    }

    /// Checks an instruction whose ids have passed.
    #[inline]
    pub(crate) fn apply(&self, site: &Site<'_>) -> Verdict {
        self.apply_row(site)?;
        if site.traits.anywhere & special_types::TRAITS != 0 {
            special_types::check(site)?;
        }
        if self.refuses_pointers && site.restricts_pointers() {
            pointer::none_among_operands(site)?;
        }
        let gives_pointer =
            self.base >= 2 && site.traits.any(site.inst.word(1), IS_LOGICAL_POINTER);
        if gives_pointer && site.restricts_pointers() { pointer::origin(site) } else { Ok(()) }
    }

    /// Checks the types and the row, which is all that an operation on constants is held to.
    #[inline]
    pub(super) fn apply_row(&self, site: &Site<'_>) -> Verdict {
        self.row.apply(self.types, site)
    }

    const fn without_row(instruction: Instruction) -> Self {
        let results = instruction.has_result() as u8 + instruction.has_result_type() as u8;
        let base = if instruction.set().is_some() { 4 } else { results };
        let (mut leading_ids, mut plain_words, mut last_enum) = (0, 0, None);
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
            } else if operand.kind.is_enum() {
                // An enumerant in the last word has no room for parameters.
                plain_words += 1;
                if rest.is_empty() && words == plain_words {
                    last_enum = Some(operand.kind);
                }
                break;
            } else if matches!(operand.kind, OperandKind::LiteralString) && rest.is_empty() {
                plain_words = u16::MAX;
                break;
            } else if !matches!(
                operand.kind,
                OperandKind::LiteralInteger | OperandKind::LiteralContextDependentNumber
            ) {
                break;
            }
            plain_words = words;
            operands = rest;
        }
        let is_code = instruction.set().is_none()
            && matches!(ModuleSection::of(instruction), ModuleSection::Block);
        Self {
            row: if is_code { &TYPED } else { &UNCHECKED },
            types: type_rule(instruction),
            index: instruction.index() as u16,
            reads: Reads::More,
            section: ModuleSection::of(instruction),
            base,
            refuses_pointers: is_code || pointer::needs_addresses(instruction),
            leading_ids,
            plain_words,
            last_enum,
        }
    }
}

impl<'a> ModuleFacts<'a> {
    /// An instruction as its rule sees it, and that rule.
    #[inline(always)]
    pub(crate) fn site(&'a self, inst: Inst<'a>, function: Id) -> (Site<'a>, &'static OpcodeRule) {
        let rule = OpcodeRule::of(self.kind(inst));
        (Site { cx: self, inst, opcode: inst.opcode(), base: rule.base.into(), function }, rule)
    }
}

#[cfg(test)]
mod tests {
    use spirelet_grammar::ExtSet;

    use super::*;

    /// The sets and the range of opcodes that the specification itself defines.
    #[test]
    fn every_core_glsl_and_opencl_instruction_has_a_row() {
        let is_covered = |instruction: &Instruction| match instruction.set() {
            None => instruction.number() < 4096,
            Some(set) => matches!(set, ExtSet::Glsl | ExtSet::OpenCl),
        };
        let has_no_row = |instruction: &Instruction| {
            let rule = OpcodeRule::of(InstKind::of(*instruction));
            rule.types.is_none() && rule.row.members.get(0).is_none()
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
