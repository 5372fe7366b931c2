//! Splits an instruction into operands, as the grammar describes them.

use smallvec::SmallVec;
use spirelet_grammar::{self as grammar, Category, Instruction, Opcode, OperandKind, Quantifier};

use crate::{Error, Import, Inst, Module, Str, Type};

/// One operand of an instruction. A pair comes as its two halves.
#[derive(Clone, Copy, Debug)]
pub struct DecodedOperand<'a> {
    /// Its kind, never a pair.
    pub kind: OperandKind,
    /// Its words: one, except for strings and wide numbers.
    pub words: &'a [u32],
    /// The index of its first word in the instruction.
    pub index: usize,
    /// The entry of the grammar's operand list that it belongs to. The list of an extended
    /// instruction follows the set and the number; that of an `OpSpecConstantOp` follows the opcode.
    pub slot: usize,
    /// Whether it is a parameter of the enumerant in that slot.
    pub is_parameter: bool,
    /// The grammar's name for it, in snake case.
    pub name: &'static str,
}

impl<'a> DecodedOperand<'a> {
    /// The first word.
    #[inline]
    pub fn word(&self) -> u32 {
        self.words.first().copied().unwrap_or(0)
    }

    /// A number of one or two words.
    pub fn number(&self) -> u64 {
        u64::from(self.word()) | self.words.get(1).map_or(0, |&high| u64::from(high) << 32)
    }

    /// A `LiteralString`.
    pub fn string(&self) -> Str<'a> {
        Str::read(self.words).unwrap_or_default()
    }

    /// Whether the operand is an id.
    #[inline]
    pub fn is_id(&self) -> bool {
        self.kind.category() == Category::Id
    }
}

impl<'a> Module<'a> {
    /// Calls `visit` on each operand after the result type and result id, in order.
    #[inline]
    pub fn for_each_operand(&self, inst: Inst<'a>, visit: impl FnMut(DecodedOperand<'a>)) {
        // Parsing has already decoded every instruction without error.
        let _ = self.decode(inst, visit);
    }

    /// The operands after the result type and result id. Allocates only past eight of them.
    pub fn operands(&self, inst: Inst<'a>) -> SmallVec<[DecodedOperand<'a>; 8]> {
        let mut operands = SmallVec::new();
        self.for_each_operand(inst, |operand| operands.push(operand));
        operands
    }

    pub(crate) fn decode(
        &self,
        inst: Inst<'a>,
        visit: impl FnMut(DecodedOperand<'a>),
    ) -> Result<(), Error> {
        let grammar = inst.grammar().ok_or_else(|| unknown_opcode(inst))?;
        let at = 1 + usize::from(grammar.has_result_type()) + usize::from(grammar.has_result());
        if at > inst.words.len() {
            return Err(inst.error("the instruction ends before its result id"));
        }
        let mut decoder =
            OperandSplitter { module: self, inst, at, slot: 0, is_parameter: false, visit };
        decoder.list(grammar.operands()).map_err(|message| inst.error(message))?;
        if decoder.at < inst.words.len() {
            let (expected, found) = (decoder.at, inst.words.len());
            return Err(inst.error(format!(
                "the operands end after {expected} words, but the instruction has {found}"
            )));
        }
        Ok(())
    }
}

#[cold]
fn unknown_opcode(inst: Inst<'_>) -> Error {
    inst.error(format!("unknown opcode {}", inst.opcode().0))
}

/// The outcome of decoding a part of an instruction.
type DecodeOutcome = Result<(), Box<str>>;

struct OperandSplitter<'m, 'a, F> {
    module: &'m Module<'a>,
    inst: Inst<'a>,
    at: usize,
    slot: usize,
    is_parameter: bool,
    visit: F,
}

impl<'a, F: FnMut(DecodedOperand<'a>)> OperandSplitter<'_, 'a, F> {
    /// Recursion follows the grammar, not the input: at most through an embedded instruction,
    /// one of its enumerants, and that one's parameters.
    fn list(&mut self, operands: &'static [grammar::Operand]) -> DecodeOutcome {
        for operand in operands {
            match operand.kind {
                OperandKind::LiteralExtInstInteger => return self.extended(operand),
                OperandKind::LiteralSpecConstantOpInteger => return self.embedded(operand),
                _ => {}
            }
            if operand.quantifier == Quantifier::One || self.has_more() {
                self.one(operand)?;
            }
            while operand.quantifier == Quantifier::Variadic && self.has_more() {
                self.one(operand)?;
            }
            self.slot += usize::from(!self.is_parameter);
        }
        Ok(())
    }

    fn has_more(&self) -> bool {
        self.at < self.inst.words.len()
    }

    #[inline]
    fn one(&mut self, operand: &grammar::Operand) -> DecodeOutcome {
        let (kind, name) = (operand.kind, operand.name);
        let (id, literal) = (OperandKind::IdRef, OperandKind::LiteralInteger);
        let (first, second) = match kind {
            OperandKind::LiteralString => {
                let string = Str::read(self.inst.words_from(self.at));
                return self.take(
                    kind,
                    name,
                    string.ok_or("a string has no zero byte to end it")?.words().len(),
                );
            }
            OperandKind::LiteralContextDependentNumber => {
                return self.take(kind, name, self.constant_words()?);
            }
            OperandKind::PairLiteralIntegerIdRef => ((literal, self.case_words()?), id),
            OperandKind::PairIdRefLiteralInteger => ((id, 1), literal),
            OperandKind::PairIdRefIdRef => ((id, 1), id),
            _ if kind.is_enum() => {
                return self.enumerated(kind, name);
            }
            _ => return self.take(kind, name, 1),
        };
        self.take(first.0, name, first.1)?;
        self.take(second, name, 1)
    }

    #[inline]
    fn take(&mut self, kind: OperandKind, name: &'static str, length: usize) -> DecodeOutcome {
        let (index, slot, is_parameter) = (self.at, self.slot, self.is_parameter);
        let words = self.inst.words.get(index..index + length).ok_or_else(|| missing(name))?;
        (self.visit)(DecodedOperand { kind, words, index, slot, is_parameter, name });
        self.at += length;
        Ok(())
    }

    fn enumerated(&mut self, kind: OperandKind, name: &'static str) -> DecodeOutcome {
        let mut value = self.inst.word(self.at);
        self.take(kind, name, 1)?;
        if kind.category() == Category::ValueEnum {
            return self.parameters(kind, value);
        }
        while value != 0 {
            self.parameters(kind, 1 << value.trailing_zeros())?;
            value &= value - 1;
        }
        Ok(())
    }

    fn parameters(&mut self, kind: OperandKind, value: u32) -> DecodeOutcome {
        let enumerant = kind.by_value(value).ok_or_else(|| match kind.category() {
            Category::BitEnum => format!("{} has no bit {value:#x}", kind.name()),
            _ => format!("{} has no value {value}", kind.name()),
        })?;
        let was_parameter = std::mem::replace(&mut self.is_parameter, true);
        self.list(enumerant.parameters)?;
        self.is_parameter = was_parameter;
        Ok(())
    }

    fn extended(&mut self, operand: &grammar::Operand) -> DecodeOutcome {
        let (set, number) = (self.inst.word(3), self.inst.word(4));
        self.take(operand.kind, operand.name, 1)?;
        self.slot += 1;
        let import = self
            .module
            .import(set)
            .ok_or_else(|| format!("%{set} is not an imported instruction set"))?;
        match (import.set().and_then(|set| Instruction::extended(set, number)), import) {
            (Some(instruction), _) => self.list(instruction.operands())?,
            (None, Import::Known(set)) if !set.is_non_semantic() => {
                return Err(format!("{} has no instruction {number}", set.import_name()).into());
            }
            (None, _) => {}
        }
        // Later revisions of a non-semantic set add operands, and those can only be ids.
        while import.is_non_semantic() && self.has_more() {
            self.take(OperandKind::IdRef, "operand", 1)?;
        }
        Ok(())
    }

    fn embedded(&mut self, operand: &grammar::Operand) -> DecodeOutcome {
        let number = self.inst.word(self.at);
        self.take(operand.kind, operand.name, 1)?;
        self.slot += 1;
        let opcode = u16::try_from(number)
            .ok()
            .map(Opcode)
            .filter(|&opcode| opcode != Opcode::SpecConstantOp);
        match opcode.and_then(Instruction::core).filter(|instruction| instruction.has_result_type())
        {
            Some(instruction) => self.list(instruction.operands()),
            None => Err(format!("{number} is not the opcode of an operation on constants").into()),
        }
    }

    fn constant_words(&self) -> Result<usize, String> {
        let ty = self.inst.word(1);
        let width = self.module.scalar_width(ty).filter(|&width| width > 0);
        let width = width.ok_or_else(|| {
            format!("expected an integer or float type for the value, found %{ty}")
        })?;
        Ok(width.div_ceil(32) as usize)
    }

    fn case_words(&self) -> Result<usize, String> {
        let selector = self.inst.word(1);
        match self.module.ty(self.module.type_of(selector)) {
            Type::Int { width, .. } if width > 0 => Ok(width.div_ceil(32) as usize),
            _ => Err(format!(
                "expected an integer defined earlier as the selector, found %{selector}"
            )),
        }
    }
}

#[cold]
fn missing(name: &str) -> Box<str> {
    format!("the instruction ends before its operand `{name}`").into()
}
