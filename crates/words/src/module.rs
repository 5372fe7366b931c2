//! Checks that a binary is well formed, and indexes its ids.

use std::ops::Range;

use spirelet_grammar::{ExtSet, Instruction, Opcode, Operand, OperandKind, Quantifier};

use crate::annotations::Annotations;
use crate::operands::Shape;
use crate::{Error, Header, Id, Inst, Insts};

/// A well-formed binary: every instruction matches the grammar, and no id is defined twice.
/// Ids that are used may still be undefined.
#[derive(Debug)]
pub struct Module<'a> {
    words: &'a [u32],
    header: Header,
    definitions: Vec<Definition>,
    imports: Vec<(Id, Import)>,
    functions: Vec<Range<usize>>,
    instruction_count: usize,
    pub(crate) annotations: Annotations<'a>,
}

/// An id's defining offset and its type, each 0 for none. An array, so that the vector is
/// allocated as untouched zero pages and a huge bound costs nothing.
type Definition = [u32; 2];

/// What an `OpExtInstImport` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Import {
    /// A set that the grammar describes.
    Known(ExtSet),
    /// Another `NonSemantic.*` set. All operands of its instructions are ids.
    UnknownNonSemantic,
}

impl Import {
    /// The set, if the grammar describes it.
    pub fn set(self) -> Option<ExtSet> {
        match self {
            Self::Known(set) => Some(set),
            Self::UnknownNonSemantic => None,
        }
    }

    /// Whether the set's instructions can be dropped without changing the module's meaning.
    pub fn is_non_semantic(self) -> bool {
        self.set().is_none_or(ExtSet::is_non_semantic)
    }
}

impl<'a> Module<'a> {
    /// Checks and indexes `words`, in one pass.
    pub fn parse(words: &'a [u32]) -> Result<Self, Error> {
        let header = Header::parse(words)?;
        let mut module = Self {
            words,
            header,
            definitions: vec![[0; 2]; header.bound as usize],
            imports: Vec::new(),
            functions: Vec::new(),
            instruction_count: 0,
            annotations: Annotations::default(),
        };
        let mut shapes = [None; Shape::CACHED_OPCODES];
        let mut insts = module.insts();
        for inst in &mut insts {
            let shape = match shapes.get_mut(usize::from(inst.opcode().0)) {
                Some(Some(shape)) => *shape,
                Some(empty) => *empty.insert(Shape::of(inst)?),
                None => Shape::of(inst)?,
            };
            module.add(inst, shape)?;
        }
        if !insts.rest.is_empty() {
            return Err(bad_length(Inst { words: insts.rest, offset: insts.offset }));
        }
        module.annotations.finish()?;
        Ok(module)
    }

    #[inline]
    fn add(&mut self, inst: Inst<'a>, shape: Shape) -> Result<(), Error> {
        self.instruction_count += 1;
        if !shape.surely_fits(inst) && !self.is_plain_call(inst) {
            self.decode(inst, |_| ())?;
        }
        if shape.result > 0 {
            let ty = if shape.result == 2 { inst.word(1) } else { 0 };
            match self.definitions.get_mut(inst.word(shape.result.into()) as usize) {
                Some(free @ [0, _]) if inst.word(shape.result.into()) != 0 => {
                    *free = [inst.offset as u32, ty]
                }
                _ => return Err(self.bad_result(inst)),
            }
        }
        match inst.opcode() {
            _ if !shape.is_indexed => {}
            Opcode::ExtInstImport => self.add_import(inst)?,
            Opcode::Function => {
                self.end_function(inst.offset);
                self.functions.push(inst.offset..self.words.len());
            }
            Opcode::FunctionEnd => self.end_function(inst.end()),
            _ => self.annotations.add(inst),
        }
        Ok(())
    }

    /// Whether `inst` calls an extended instruction with just the ids that it takes.
    fn is_plain_call(&self, inst: Inst<'a>) -> bool {
        let is_id = |operand: &Operand| {
            operand.kind == OperandKind::IdRef && operand.quantifier == Quantifier::One
        };
        let operands = self.extended(inst).map(Instruction::operands);
        operands.is_some_and(|operands| {
            inst.words.len() == 5 + operands.len() && operands.iter().all(is_id)
        })
    }

    fn end_function(&mut self, end: usize) {
        if let Some(last) = self.functions.last_mut() {
            last.end = last.end.min(end);
        }
    }

    fn add_import(&mut self, inst: Inst<'a>) -> Result<(), Error> {
        let name = inst.string(2);
        let import = match ExtSet::from_import_name(&name.to_string_lossy()) {
            Some(set) => Import::Known(set),
            None if name.starts_with("NonSemantic.") => Import::UnknownNonSemantic,
            None => return Err(inst.error(format!("unknown extended instruction set \"{name}\""))),
        };
        self.imports.push((inst.offset as u32, import));
        Ok(())
    }

    #[cold]
    fn bad_result(&self, inst: Inst<'a>) -> Error {
        let (id, bound) = (inst.result().unwrap_or(0), self.header.bound);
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

    /// The set that `id` imports, when it is an `OpExtInstImport`.
    #[inline]
    pub fn import(&self, id: Id) -> Option<Import> {
        let offset = self.def_offset(id)? as u32;
        let index = self.imports.binary_search_by_key(&offset, |&(at, _)| at).ok()?;
        Some(self.imports[index].1)
    }

    /// The grammar's entry for `inst`: the extended instruction where it calls a known one,
    /// otherwise the core instruction.
    #[inline]
    pub fn instruction(&self, inst: Inst<'_>) -> Option<Instruction> {
        self.extended(inst).or_else(|| inst.grammar())
    }

    /// The extended instruction that `inst` calls, if the grammar has it.
    #[inline(always)]
    pub fn extended(&self, inst: Inst<'_>) -> Option<Instruction> {
        if !matches!(inst.opcode(), Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR) {
            return None;
        }
        Instruction::extended(self.import(inst.word(3))?.set()?, inst.word(4))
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
