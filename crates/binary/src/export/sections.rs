//! The words of a module by section, with the op that each instruction came from.

use std::ops::Range;

use spirelet_grammar::limits::INSTRUCTION_WORDS;
use spirelet_grammar::{MAGIC, ModuleSection, Opcode, Version};
use spirelet_ir::Op;
use spirelet_words::{Header, Id};

use super::Words;

/// A run of instructions.
#[derive(Clone, Default)]
pub struct InstructionRun {
    pub words: Vec<u32>,
    /// One for each instruction.
    ops: Vec<Op>,
}

/// A position between the instructions of a section.
#[derive(Clone, Copy, Default)]
pub struct SectionOffset {
    pub word: usize,
    instruction: usize,
}

impl InstructionRun {
    /// Adds an instruction, or says why it cannot be encoded.
    #[inline(always)]
    pub fn push(&mut self, op: Op, opcode: Opcode, words: &[u32]) -> Result<(), String> {
        let length = words.len() + 1;
        if length > INSTRUCTION_WORDS {
            return Err(too_long(opcode, length));
        }
        self.words.push((length as u32) << 16 | u32::from(opcode.0));
        self.words.extend_from_slice(words);
        self.ops.push(op);
        Ok(())
    }

    pub fn end(&self) -> SectionOffset {
        SectionOffset { word: self.words.len(), instruction: self.ops.len() }
    }

    pub fn copy(&mut self, from: &Self, Range { start, end }: Range<SectionOffset>) {
        self.words.extend_from_slice(&from.words[start.word..end.word]);
        self.ops.extend_from_slice(&from.ops[start.instruction..end.instruction]);
    }

    pub fn ops_in(&self, Range { start, end }: Range<SectionOffset>) -> &[Op] {
        &self.ops[start.instruction..end.instruction]
    }

    /// The instructions after `mark`, each as its opcode and its other words.
    pub fn since(&self, mark: SectionOffset) -> impl Iterator<Item = (Opcode, &[u32])> {
        let mut rest = &self.words[mark.word..];
        std::iter::from_fn(move || {
            let first = *rest.first()?;
            Some((Opcode(first as u16), &rest.split_off(..first as usize >> 16)?[1..]))
        })
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.ops.clear();
    }
}

#[cold]
fn too_long(opcode: Opcode, length: usize) -> String {
    format!("needs an {opcode} of {length} words, over the limit of {INSTRUCTION_WORDS}")
}

/// Appends a literal string, which must hold no zero byte.
pub fn push_string(words: &mut Words, text: &[u8]) {
    words.extend(spirelet_words::encode_string(text));
}

/// A module whose sections are still apart.
pub struct Encoded {
    pub version: Version,
    /// The next free id.
    pub bound: Id,
    module: Op,
    /// For each section, what must open it and then the rest.
    sections: [InstructionRun; 2 * ModuleSection::COUNT],
}

impl Encoded {
    /// An empty module, with room for the code of about `ops` ops.
    pub fn new(module: Op, ops: usize) -> Self {
        let mut encoded =
            Self { version: Version::V1_0, bound: 1, module, sections: Default::default() };
        *encoded.section(ModuleSection::Definitions) =
            InstructionRun { words: Vec::with_capacity(ops * 6), ops: Vec::with_capacity(ops) };
        encoded
    }

    #[inline]
    pub fn fresh_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    #[inline]
    pub fn section(&mut self, part: ModuleSection) -> &mut InstructionRun {
        &mut self.sections[2 * part as usize + 1]
    }

    /// What is written ahead of [`section`](Self::section).
    pub fn start_of(&mut self, part: ModuleSection) -> &mut InstructionRun {
        &mut self.sections[2 * part as usize]
    }

    /// The binary, and where the functions stand in it. It is built around their words, which are
    /// most of it, so they are missing here until [`put_back`](Self::put_back).
    pub fn take_words(&mut self) -> (Vec<u32>, Range<usize>) {
        let mut words = std::mem::take(&mut self.section(ModuleSection::Definitions).words);
        let (before, after) = self.sections.split_at(2 * ModuleSection::Definitions as usize + 1);
        let mut head = vec![MAGIC, self.version.word(), 0, self.bound, 0];
        before.iter().for_each(|section| head.extend_from_slice(&section.words));
        let functions = head.len()..head.len() + words.len();
        words.resize(functions.end, 0);
        words.copy_within(..functions.len(), head.len());
        words[..head.len()].copy_from_slice(&head);
        after.iter().for_each(|section| words.extend_from_slice(&section.words));
        (words, functions)
    }

    pub fn put_back(&mut self, functions: &[u32]) {
        self.section(ModuleSection::Definitions).words = functions.to_vec();
    }

    /// Indexes the ops by their offsets in `words`, which are this module's.
    pub fn origins(&self, words: &[u32]) -> Origins {
        let (mut starts, mut at) = (vec![(0, self.module)], Header::WORDS);
        for &op in self.sections.iter().flat_map(|section| &section.ops) {
            starts.push((at, op));
            at += words[at] as usize >> 16;
        }
        Origins(starts)
    }
}

/// The offset of each instruction, with its op. The header belongs to the module.
pub struct Origins(Vec<(usize, Op)>);

impl Origins {
    /// The op behind the instruction that holds the word at `offset`.
    pub fn op_at(&self, offset: usize) -> Op {
        self.0[self.0.partition_point(|&(start, _)| start <= offset) - 1].1
    }
}
