//! A row of the tables.

use spirelet_grammar::{ExtSet, Instruction, Opcode};

use crate::pattern::TypePattern;
use crate::relation::Relation;
use crate::typed::{TypeFit, Typed};

/// The instructions that a row of a table is about.
#[derive(Clone, Copy)]
pub enum Members {
    /// Core instructions.
    Core(&'static [Opcode]),
    /// The core instructions with opcodes from the first to the second.
    Between(Opcode, Opcode),
    /// Instructions of an extended set, by number.
    Extended(ExtSet, &'static [u32]),
    /// Every instruction of a set whose numbers count up from 1.
    Set(ExtSet),
}

impl Members {
    /// The member at `index`. A table is built at compile time, where there are no iterators.
    pub const fn get(self, index: usize) -> Option<Instruction> {
        match self {
            Self::Core(opcodes) if index < opcodes.len() => Instruction::core(opcodes[index]),
            Self::Between(first, last) => {
                let Some(first) = Instruction::core(first) else { return None };
                match Instruction::from_index(first.index() + index) {
                    Some(it) if it.set().is_none() && it.opcode().0 <= last.0 => Some(it),
                    _ => None,
                }
            }
            Self::Set(set) => Instruction::extended(set, index as u32 + 1),
            Self::Extended(set, numbers) if index < numbers.len() => {
                Instruction::extended(set, numbers[index])
            }
            _ => None,
        }
    }
}

/// The types that a family of instructions takes and gives.
#[derive(Clone, Copy)]
pub struct TypeRule {
    pub(crate) members: Members,
    /// By slot. Absent operands pass, as do those after the last pattern.
    pub patterns: &'static [TypePattern],
    relation: Option<Relation>,
}

/// A row for core instructions.
pub(crate) const fn row(opcodes: &'static [Opcode], patterns: &'static [TypePattern]) -> TypeRule {
    TypeRule::new(Members::Core(opcodes), patterns)
}

impl TypeRule {
    pub(crate) const fn new(members: Members, patterns: &'static [TypePattern]) -> Self {
        Self { members, patterns, relation: None }
    }

    /// Adds a relation, which is checked once the patterns have passed.
    pub(crate) const fn and(self, relation: Relation) -> Self {
        Self { relation: Some(relation), ..self }
    }

    /// The first value of `it` whose type breaks the rule.
    #[inline]
    pub fn check(&self, it: &impl Typed) -> TypeFit {
        TypePattern::expect_each(self.patterns, it)?;
        self.relation.map_or(Ok(()), |relation| relation.check(it))
    }
}
