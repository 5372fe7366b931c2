//! Handles for core and extended instructions, and lookups by opcode, number and name.

use std::fmt;
use std::ops::Range;

use crate::generated::instructions::{ALIASES, CORE_COUNT, INSTRUCTIONS, SETS};
use crate::{Availability, Class, ExtSet, Operand};

/// The low half of an instruction's first word. Any value may occur in a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Opcode(pub u16);

impl Opcode {
    /// The grammar's name, such as `OpIAdd`.
    pub fn name(self) -> Option<&'static str> {
        Instruction::core(self).map(Instruction::name)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "opcode {}", self.0),
        }
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(crate) struct InstructionRow {
    name: &'static str,
    set: Option<ExtSet>,
    number: u16,
    class: Class,
    /// 0, 1 (a result) or 2 (a result type too).
    result_words: u8,
    operands: &'static [Operand],
    availability: &'static Availability,
}

pub(crate) const fn row(
    name: &'static str,
    set: Option<ExtSet>,
    number: u16,
    class: Class,
    result_words: u8,
    operands: &'static [Operand],
    availability: &'static Availability,
) -> InstructionRow {
    InstructionRow { name, set, number, class, result_words, operands, availability }
}

const OPCODE_LIMIT: usize = INSTRUCTIONS[CORE_COUNT - 1].number as usize + 1;

static BY_OPCODE: [Option<Instruction>; OPCODE_LIMIT] = {
    let mut table = [None; OPCODE_LIMIT];
    let mut index = 0;
    while index < CORE_COUNT {
        table[INSTRUCTIONS[index].number as usize] = Some(Instruction(index as u16));
        index += 1;
    }
    table
};

/// A core or extended instruction that the grammars describe.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Instruction(u16);

impl Instruction {
    /// How many instructions there are, core and extended.
    pub const COUNT: usize = INSTRUCTIONS.len();
    /// How many core instructions there are. They have the lowest indices.
    pub const CORE_COUNT: usize = CORE_COUNT;

    /// Every instruction, in index order.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..Self::COUNT as u16).map(Self)
    }

    /// A dense index, below [`Self::COUNT`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The inverse of [`Self::index`].
    pub const fn from_index(index: usize) -> Option<Self> {
        if index < Self::COUNT { Some(Self(index as u16)) } else { None }
    }

    /// The core instruction with this opcode.
    #[inline]
    pub const fn core(opcode: Opcode) -> Option<Self> {
        if (opcode.0 as usize) < OPCODE_LIMIT { BY_OPCODE[opcode.0 as usize] } else { None }
    }

    /// The instruction with this number in an extended set.
    #[inline]
    pub const fn extended(set: ExtSet, number: u32) -> Option<Self> {
        let Range { start: mut low, end: mut high } = SETS[set as usize].rows;
        // Most sets count up without a gap.
        let guess = (low as u32).wrapping_add(number).wrapping_sub(Self(low).number());
        if low as u32 <= guess && guess < high as u32 && Self(guess as u16).number() == number {
            return Some(Self(guess as u16));
        }
        while low < high {
            let middle = Self(low.midpoint(high));
            if middle.number() == number {
                return Some(middle);
            }
            if middle.number() < number { low = middle.0 + 1 } else { high = middle.0 }
        }
        None
    }

    /// The core instruction with a name or alias such as `OpIAdd`, by linear search.
    pub fn from_name(name: &str) -> Option<Self> {
        let by_alias = || Self::core(ALIASES.iter().find(|alias| alias.0 == name)?.1);
        Self::all().take(CORE_COUNT).find(|core| core.name() == name).or_else(by_alias)
    }

    const fn row(self) -> &'static InstructionRow {
        &INSTRUCTIONS[self.index()]
    }

    /// The grammar's name: `OpIAdd` in the core, `FAbs` or `fabs` in an extended set.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// The name without a core instruction's `Op`.
    pub const fn short_name(self) -> &'static str {
        if self.set().is_none() { self.name().split_at("Op".len()).1 } else { self.name() }
    }

    /// Other names of the instruction, such as the one it had in an extension.
    pub fn aliases(self) -> impl Iterator<Item = &'static str> {
        ALIASES.iter().filter(move |alias| alias.1 == self.opcode()).map(|alias| alias.0)
    }

    /// The opcode that encodes it: `OpExtInst` for an extended instruction.
    pub const fn opcode(self) -> Opcode {
        if self.set().is_none() { Opcode(self.row().number) } else { Opcode::ExtInst }
    }

    /// Its number in its extended set, or its opcode.
    pub const fn number(self) -> u32 {
        self.row().number as u32
    }

    /// Its extended set, or `None` in the core.
    pub const fn set(self) -> Option<ExtSet> {
        self.row().set
    }

    /// Its section of the specification: [`Class::Extended`] outside the core.
    pub const fn class(self) -> Class {
        self.row().class
    }

    /// Whether a result type comes first.
    pub const fn has_result_type(self) -> bool {
        self.row().result_words == 2
    }

    /// Whether it defines an id.
    pub const fn has_result(self) -> bool {
        self.row().result_words != 0
    }

    /// Its operands, without the result type, the result, or an `OpExtInst`'s set and number.
    pub const fn operands(self) -> &'static [Operand] {
        self.row().operands
    }

    /// What the grammar says it needs.
    pub const fn availability(self) -> &'static Availability {
        self.row().availability
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.set() {
            Some(set) => write!(f, "{} {}", set.import_name(), self.name()),
            None => f.write_str(self.name()),
        }
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(crate) struct SetRow {
    pub set: ExtSet,
    pub name: &'static str,
    /// The name without its revision, if every revision shares one grammar.
    pub stem: Option<&'static str>,
    pub rows: Range<u16>,
}

impl ExtSet {
    /// Every set.
    pub fn all() -> impl Iterator<Item = Self> {
        SETS.iter().map(|row| row.set)
    }

    /// The set that `OpExtInstImport` imports under `name`.
    pub fn from_import_name(name: &str) -> Option<Self> {
        let matches =
            |row: &&SetRow| name == row.name || row.stem.is_some_and(|s| name.starts_with(s));
        SETS.iter().find(matches).map(|row| row.set)
    }

    /// The name to import it by, such as `GLSL.std.450`.
    pub const fn import_name(self) -> &'static str {
        SETS[self as usize].name
    }

    /// Whether its instructions can be removed without changing what a module does.
    pub fn is_non_semantic(self) -> bool {
        self.import_name().starts_with("NonSemantic.")
    }

    /// Its instructions, by number.
    pub fn instructions(self) -> impl Iterator<Item = Instruction> {
        SETS[self as usize].rows.clone().map(Instruction)
    }
}
