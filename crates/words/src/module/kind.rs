//! An index for tables with a row for each instruction, made to be found quickly from words.

use spirelet_grammar::{Instruction, Opcode};

use crate::{Inst, Module};

/// Opcodes below this, which are all the common ones, are their own index.
const LOW_OPCODES: usize = 448;

/// How many instructions have such an opcode. They come first in the grammar.
const LOW_INSTRUCTIONS: usize = {
    let mut count = 0;
    while let Some(instruction) = Instruction::from_index(count)
        && (instruction.number() as usize) < LOW_OPCODES
    {
        count += 1;
    }
    count
};

/// Which core or extended instruction some words are. A few kinds stand for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstKind(usize);

impl InstKind {
    /// How many kinds there are.
    pub const COUNT: usize = Self::UNKNOWN.0 + 1;

    pub(crate) const UNKNOWN: Self = Self(LOW_OPCODES + Instruction::COUNT - LOW_INSTRUCTIONS);

    /// The kind of an instruction of the grammar.
    #[inline]
    pub const fn of(instruction: Instruction) -> Self {
        match instruction.index().checked_sub(LOW_INSTRUCTIONS) {
            Some(later) => Self(LOW_OPCODES + later),
            None => Self(instruction.number() as usize),
        }
    }

    /// An index below [`Self::COUNT`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0
    }

    /// The inverse of [`Self::of`], for an extended instruction.
    #[inline]
    pub(crate) fn extended(self) -> Option<Instruction> {
        Instruction::from_index(self.0 + LOW_INSTRUCTIONS - LOW_OPCODES)
    }

    /// The kind that is `steps` further on in the same extended set.
    #[inline]
    pub(crate) fn after(self, steps: u32) -> Self {
        Self(self.0 + steps as usize)
    }
}

impl Module<'_> {
    /// The kind of [`Self::instruction`].
    #[inline(always)]
    pub fn kind(&self, inst: Inst<'_>) -> InstKind {
        let opcode = usize::from(inst.opcode().0);
        if inst.opcode() != Opcode::ExtInst {
            if opcode < LOW_OPCODES {
                return InstKind(opcode);
            }
        } else if let [_, _, _, set, number, ..] = *inst.words
            && let Some(kind) = self.imports.usual.kind(set, number)
        {
            return kind;
        }
        self.unusual_kind(inst.words)
    }

    #[cold]
    #[inline(never)]
    fn unusual_kind(&self, words: &[u32]) -> InstKind {
        self.instruction(Inst { words, offset: 0 }).map_or(InstKind::UNKNOWN, InstKind::of)
    }
}
