//! Which operands the scan must look at, and which it has seen before.
//!
//! Decoding operands is most of the scan's cost, and only an enumerant, a scope or semantics can
//! need anything. So each instruction of the grammar has a plan, made at compile time, that says
//! where the first such operand can lie. Where that is a lone enumerant, as the memory access of a
//! load is, a small cache skips the values whose needs are already recorded.

use spirelet_grammar::{Class, Instruction, Opcode, Operand, OperandKind as K, Quantifier};
use spirelet_words::Inst;

/// What to look at in every instruction of one kind.
#[derive(Clone, Copy)]
pub(super) struct OperandPlan {
    /// How many words come before the first operand that can need something.
    plain_words: u8,
    /// That operand's kind, if it follows those words directly, is the only such operand, and its
    /// own word decides what it needs.
    sole_enum: Option<K>,
    pub(super) is_declaration: bool,
}

static PLANS: [OperandPlan; Instruction::COUNT] = {
    let mut plans = [OperandPlan { plain_words: 0, sole_enum: None, is_declaration: false };
        Instruction::COUNT];
    let mut index = 0;
    while let Some(instruction) = Instruction::from_index(index) {
        plans[index] = OperandPlan::new(instruction);
        index += 1;
    }
    plans
};

const fn can_need(kind: K) -> bool {
    kind.is_enum() && !matches!(kind, K::Capability)
        || matches!(kind, K::IdScope | K::IdMemorySemantics)
}

/// The operands from the first that can need something.
const fn from_first_need(mut operands: &[Operand]) -> &[Operand] {
    while let [first, rest @ ..] = operands
        && !can_need(first.kind)
    {
        operands = rest;
    }
    operands
}

const fn are_one_word_each(mut operands: &[Operand]) -> bool {
    while let [
        Operand { kind: K::IdRef | K::LiteralInteger, quantifier: Quantifier::One, .. },
        rest @ ..,
    ] = operands
    {
        operands = rest;
    }
    operands.is_empty()
}

impl OperandPlan {
    #[inline]
    pub(super) fn of(instruction: Instruction) -> Self {
        PLANS[instruction.index()]
    }

    const fn new(instruction: Instruction) -> Self {
        let is_declaration =
            matches!(
                instruction.class(),
                Class::TypeDeclaration | Class::ModeSetting | Class::Extension | Class::Annotation
            ) || matches!(instruction.opcode(), Opcode::Variable | Opcode::UntypedVariableKHR);
        let operands = instruction.operands();
        let [first, after @ ..] = from_first_need(operands) else {
            return Self { plain_words: NO_OPERAND, sole_enum: None, is_declaration };
        };
        let (before, _) = operands.split_at(operands.len() - after.len() - 1);
        let is_sole_enum = instruction.set().is_none()
            && first.kind.is_enum()
            && !matches!(first.kind, K::BuiltIn | K::GroupOperation)
            && !matches!(first.quantifier, Quantifier::Variadic)
            && are_one_word_each(before)
            && from_first_need(after).is_empty();
        let results = instruction.has_result() as u8 + instruction.has_result_type() as u8;
        Self {
            plain_words: 1 + results + before.len() as u8,
            sole_enum: if is_sole_enum { Some(first.kind) } else { None },
            is_declaration,
        }
    }

    /// Whether `inst` is long enough to have an operand that can need something.
    #[inline]
    pub(super) fn has_operands(self, inst: Inst<'_>) -> bool {
        inst.words().len() > usize::from(self.plain_words) && self.plain_words != NO_OPERAND
    }

    /// The sole enum operand of `inst`, if it has one.
    #[inline]
    pub(super) fn enumerant(self, inst: Inst<'_>) -> Option<Selection> {
        Some(Selection { kind: self.sole_enum?, word: inst.get(self.plain_words.into())? })
    }
}

/// The `plain_words` of an instruction that has no operand that can need something.
const NO_OPERAND: u8 = u8::MAX;

const SEEN_ENTRIES: usize = 32;

/// An enum operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Selection {
    pub(super) kind: K,
    pub(super) word: u32,
}

impl Selection {
    /// Whether its parameters can need nothing.
    pub(super) fn is_whole(self) -> bool {
        self.kind.selected(self.word).all(|it| from_first_need(it.parameters).is_empty())
    }

    fn place(self) -> usize {
        (self.kind as usize * 7).wrapping_add(self.word as usize) % SEEN_ENTRIES
    }
}

/// A cache of the enum operands whose needs are all recorded.
#[derive(Default)]
pub(super) struct SeenEnumerants([Option<Selection>; SEEN_ENTRIES]);

impl SeenEnumerants {
    #[inline]
    pub(super) fn contains(&self, selection: Selection) -> bool {
        self.0[selection.place()] == Some(selection)
    }

    pub(super) fn insert(&mut self, selection: Selection) {
        self.0[selection.place()] = Some(selection);
    }
}

#[cfg(test)]
mod tests {
    use spirelet_grammar::{ExtSet, MAGIC};
    use spirelet_words::{Module, encode, encode_string};

    use super::*;

    /// A module that ends in `instruction`, cut or padded with `filler` to `length` operand words.
    fn module_with(instruction: Instruction, length: usize, filler: u32) -> Vec<u32> {
        let set = instruction.set().unwrap_or(ExtSet::Glsl).import_name().as_bytes();
        let mut operands = Vec::from_iter(instruction.has_result_type().then_some(1));
        operands.extend(instruction.has_result().then_some(3));
        operands.extend(instruction.set().iter().flat_map(|_| [2, instruction.number()]));
        operands.resize(operands.len() + length, filler);
        [
            vec![MAGIC, 0x0001_0000, 0, 10, 0],
            encode(Opcode::TypeInt, [1, 32, 0]),
            encode(Opcode::ExtInstImport, [2].into_iter().chain(encode_string(set))),
            encode(instruction.opcode(), operands),
        ]
        .concat()
    }

    #[test]
    fn a_plan_passes_over_nothing_that_decoding_would_look_at() {
        let mut decoded = 0;
        for instruction in Instruction::all() {
            for (length, filler) in (0..12).flat_map(|n| [0, 1, 2, 3, 8].map(|word| (n, word))) {
                let words = module_with(instruction, length, filler);
                let Ok(module) = Module::parse(&words) else { continue };
                let Some(inst) = module.insts().last() else { continue };
                let mut operands = module.operands(inst);
                operands.retain(|it| can_need(it.kind));
                let needing = Vec::from_iter(operands.iter().map(|it| (it.kind, it.word())));
                let plan = OperandPlan::of(module.instruction(inst).unwrap_or(instruction));
                match plan.enumerant(inst) {
                    Some(sole) if sole.is_whole() => {
                        assert_eq!(needing, [(sole.kind, sole.word)], "{instruction}");
                    }
                    _ => assert!(plan.has_operands(inst) || needing.is_empty(), "{instruction}"),
                }
                decoded += 1;
            }
        }
        assert!(decoded > Instruction::COUNT);
    }
}
