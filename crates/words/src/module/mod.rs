//! Checks that a binary is well formed, and indexes its ids.
//!
//! One pass holds each instruction against the grammar, by its `shape` if that is enough and else
//! by decoding it. It notes where each id is defined and with which type, and where the functions,
//! imports and annotations are. Nothing is copied, and every later question is answered from the
//! words.

mod annotations;
mod imports;
mod kind;
mod shape;

use std::ops::Range;

use spirelet_grammar::Opcode;

use self::annotations::Annotations;
pub use self::annotations::Decorated;
pub use self::imports::Import;
use self::imports::Imports;
pub use self::kind::InstKind;
use self::shape::WordShape;
use crate::{Error, Header, Id, Inst, Insts};

/// A well-formed binary: every instruction matches the grammar, and no id is defined twice.
/// Ids that are used may still be undefined.
#[derive(Debug)]
pub struct Module<'a> {
    words: &'a [u32],
    header: Header,
    definitions: Vec<IdEntry>,
    imports: Imports,
    functions: Vec<Range<usize>>,
    /// The offsets of what [`Self::declarations`] gives.
    declarations: Vec<u32>,
    instruction_count: usize,
    annotations: Annotations<'a>,
}

/// An id's defining offset and its type, each 0 for none. An array, so that the vector is
/// allocated as untouched zero pages and a huge bound costs nothing.
type IdEntry = [u32; 2];

/// Where an id is defined, and as what.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    /// The word offset of the defining instruction.
    pub offset: usize,
    /// That instruction's opcode.
    pub opcode: Opcode,
    /// Its result type, or 0.
    pub ty: Id,
}

impl<'a> Module<'a> {
    /// Checks and indexes `words`, in one pass.
    pub fn parse(words: &'a [u32]) -> Result<Self, Error> {
        let header = Header::parse(words)?;
        let mut module = Self {
            words,
            header,
            definitions: vec![[0; 2]; header.bound as usize],
            imports: Imports::default(),
            functions: Vec::new(),
            declarations: Vec::new(),
            instruction_count: 0,
            annotations: Annotations::default(),
        };
        let (mut insts, mut count) = (module.insts(), 0);
        for inst in &mut insts {
            module.add(inst)?;
            count += 1;
        }
        module.instruction_count = count;
        if !insts.rest.is_empty() {
            return Err(bad_length(Inst { words: insts.rest, offset: insts.offset }));
        }
        module.annotations.finish(header.bound)?;
        Ok(module)
    }

    #[inline(always)]
    fn add(&mut self, inst: Inst<'a>) -> Result<(), Error> {
        let shape = WordShape::of(self.kind(inst));
        if !shape.is_plain(inst) && !shape.fits_sized(self, inst) {
            self.check_operands(inst.words, inst.offset)?;
        }
        match (shape.result, inst.words) {
            (2, &[_, ty, id, ..]) => self.define(id, ty, inst.offset)?,
            (1, &[_, id, ..]) => self.define(id, 0, inst.offset)?,
            _ => {}
        }
        if shape.is_indexed { self.record(inst.words, inst.offset) } else { Ok(()) }
    }

    // The calls out of the loop take an instruction in parts, which can stay in registers.
    #[inline(never)]
    fn check_operands(&self, words: &'a [u32], offset: usize) -> Result<(), Error> {
        self.decode(Inst { words, offset }, |_| ())
    }

    #[inline(always)]
    fn define(&mut self, id: Id, ty: Id, offset: usize) -> Result<(), Error> {
        if let Some(entry) = self.definitions.get_mut(id as usize).filter(|_| id != 0) {
            // Writing before reading makes a fresh page fault once, and not twice.
            entry[1] = ty;
            if entry[0] == 0 {
                entry[0] = offset as u32;
                return Ok(());
            }
        }
        Err(self.bad_result(id, offset))
    }

    #[inline(never)]
    fn record(&mut self, words: &'a [u32], offset: usize) -> Result<(), Error> {
        let inst = Inst { words, offset };
        match inst.opcode() {
            Opcode::ExtInstImport => self.imports.add(inst)?,
            Opcode::Function => {
                self.end_function(inst.offset);
                self.functions.push(inst.offset..self.words.len());
            }
            Opcode::FunctionEnd => self.end_function(inst.end()),
            _ if !WordShape::of(self.kind(inst)).is_declaration => self.annotations.add(inst),
            _ if self.functions.is_empty() => self.declarations.push(offset as u32),
            _ => {}
        }
        Ok(())
    }

    fn end_function(&mut self, end: usize) {
        if let Some(last) = self.functions.last_mut() {
            last.end = last.end.min(end);
        }
    }

    #[cold]
    fn bad_result(&self, id: Id, offset: usize) -> Error {
        let (inst, bound) = (Inst { words: &self.words[offset..], offset }, self.header.bound);
        inst.error(match self.def(id) {
            Some(first) => format!("%{id} is defined twice: first at word {}", first.offset),
            None => format!("expected a result id above 0 and below the bound {bound}, found {id}"),
        })
    }

    /// The whole binary, header included.
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    /// The header.
    pub fn header(&self) -> Header {
        self.header
    }

    /// How many instructions there are.
    pub fn instruction_count(&self) -> usize {
        self.instruction_count
    }

    /// Every instruction, in order.
    pub fn insts(&self) -> Insts<'a> {
        self.insts_in(Header::WORDS..self.words.len())
    }

    /// The instructions in a range of word offsets, which must start on an instruction.
    #[inline]
    pub fn insts_in(&self, range: Range<usize>) -> Insts<'a> {
        Insts { offset: range.start, rest: self.words.get(range).unwrap_or_default() }
    }

    /// The instructions before the first function.
    pub fn globals(&self) -> Insts<'a> {
        self.insts_in(
            Header::WORDS..self.functions.first().map_or(self.words.len(), |first| first.start),
        )
    }

    /// The entry points, modes, types and variables among [`Self::globals`]. Constants can
    /// outnumber them many times over.
    pub fn declarations(&self) -> impl Iterator<Item = Inst<'a>> {
        self.declarations.iter().filter_map(|&offset| self.inst_at(offset as usize))
    }

    /// The word range of each function, from its `OpFunction` through its `OpFunctionEnd`.
    /// Where that is missing, the range runs to the next function or the end.
    pub fn functions(&self) -> &[Range<usize>] {
        &self.functions
    }

    /// The instruction that starts at a word offset.
    #[inline]
    pub fn inst_at(&self, offset: usize) -> Option<Inst<'a>> {
        Insts { offset, rest: self.words.get(offset..)? }.next()
    }

    /// An error placed at a word offset, which may lie in the header.
    pub fn error_at(&self, offset: usize, message: String) -> Error {
        let inst = self.inst_at(offset).filter(|_| offset >= Header::WORDS);
        Error { offset, instruction: inst.map(Inst::name), message }
    }

    /// The instruction that defines `id`.
    #[inline]
    pub fn def(&self, id: Id) -> Option<Inst<'a>> {
        self.inst_at(self.def_offset(id)?)
    }

    /// The word offset of the instruction that defines `id`.
    #[inline]
    pub fn def_offset(&self, id: Id) -> Option<usize> {
        self.definitions
            .get(id as usize)
            .map(|&[offset, _]| offset as usize)
            .filter(|&offset| offset > 0)
    }

    /// The opcode that defines `id`, or `Nop` when nothing does.
    #[inline]
    pub fn opcode_of(&self, id: Id) -> Opcode {
        self.def_offset(id)
            .and_then(|at| self.words.get(at))
            .map_or(Opcode::Nop, |&word| Opcode(word as u16))
    }

    /// The result type of the instruction that defines `id`, or 0.
    #[inline]
    pub fn type_of(&self, id: Id) -> Id {
        self.definitions.get(id as usize).map_or(0, |&[_, ty]| ty)
    }

    /// The offset, opcode and type of the instruction that defines `id`, in one lookup.
    #[inline]
    pub fn definition(&self, id: Id) -> Option<Definition> {
        let &[offset, ty] = self.definitions.get(id as usize).filter(|entry| entry[0] > 0)?;
        let offset = offset as usize;
        Some(Definition { offset, opcode: Opcode(*self.words.get(offset)? as u16), ty })
    }
}

/// `rest` is all that remains of the binary, and its first word has an impossible length.
#[cold]
fn bad_length(rest: Inst<'_>) -> Error {
    rest.error(match rest.word(0) >> 16 {
        0 => "the binary is damaged: an instruction cannot have a length of 0 words".into(),
        length => format!(
            "the binary is cut short or damaged: this instruction has {length} words, but only {} remain",
            rest.words.len()
        ),
    })
}
