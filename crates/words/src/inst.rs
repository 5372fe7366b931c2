//! One instruction as a view of its words, and the iterator over them.

use spirelet_grammar::{Instruction, Opcode};

use crate::{Error, Id, Str};

/// One instruction of a binary. Words are numbered as in the specification: word 0 holds the opcode.
#[derive(Clone, Copy, Debug)]
pub struct Inst<'a> {
    pub(crate) words: &'a [u32],
    pub(crate) offset: usize,
}

impl<'a> Inst<'a> {
    /// Where the instruction starts, in words from the start of the binary.
    #[inline]
    pub fn offset(self) -> usize {
        self.offset
    }

    /// The offset of the next instruction.
    #[inline]
    pub fn end(self) -> usize {
        self.offset + self.words.len()
    }

    /// The opcode.
    #[inline]
    pub fn opcode(self) -> Opcode {
        Opcode(self.word(0) as u16)
    }

    /// The grammar's entry for the opcode. Always `Some` in a parsed module.
    #[inline]
    pub fn grammar(self) -> Option<Instruction> {
        Instruction::core(self.opcode())
    }

    /// The grammar's name for the opcode.
    pub fn name(self) -> &'static str {
        self.grammar().map_or("Unknown", Instruction::name)
    }

    /// All the words, starting with the one that holds the length and opcode.
    #[inline]
    pub fn words(self) -> &'a [u32] {
        self.words
    }

    /// Word `index`, or 0 past the end.
    #[inline]
    pub fn word(self, index: usize) -> u32 {
        self.get(index).unwrap_or(0)
    }

    /// Word `index`, if the instruction is that long.
    #[inline]
    pub fn get(self, index: usize) -> Option<u32> {
        self.words.get(index).copied()
    }

    /// The words from `index` on, which may be none.
    #[inline]
    pub fn words_from(self, index: usize) -> &'a [u32] {
        self.words.get(index..).unwrap_or_default()
    }

    /// The string that starts at word `index`, or an empty one.
    pub fn string(self, index: usize) -> Str<'a> {
        Str::read(self.words_from(index)).unwrap_or_default()
    }

    /// The result type, for opcodes that have one.
    #[inline]
    pub fn result_type(self) -> Option<Id> {
        self.grammar()?.has_result_type().then(|| self.word(1))
    }

    /// The result id, for opcodes that have one.
    #[inline]
    pub fn result(self) -> Option<Id> {
        let grammar = self.grammar()?;
        grammar.has_result().then(|| self.word(1 + usize::from(grammar.has_result_type())))
    }

    /// An error placed at this instruction.
    #[cold]
    pub fn error(self, message: impl Into<String>) -> Error {
        let instruction = self.grammar().map(Instruction::name);
        Error { offset: self.offset, instruction, message: message.into() }
    }
}

/// The words of an instruction that has these `operands`, its result type and result among them.
pub fn encode(opcode: Opcode, operands: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut words = Vec::from_iter([opcode.0.into()].into_iter().chain(operands));
    words[0] |= (words.len() as u32) << 16;
    words
}

/// The instructions in a range of a binary, in order.
#[derive(Clone, Debug)]
pub struct Insts<'a> {
    pub(crate) rest: &'a [u32],
    pub(crate) offset: usize,
}

impl<'a> Iterator for Insts<'a> {
    type Item = Inst<'a>;

    #[inline]
    fn next(&mut self) -> Option<Inst<'a>> {
        let length = (*self.rest.first()? >> 16) as usize;
        let (words, rest) = self.rest.split_at_checked(length).filter(|_| length > 0)?;
        let inst = Inst { words, offset: self.offset };
        *self = Self { rest, offset: inst.end() };
        Some(inst)
    }
}
