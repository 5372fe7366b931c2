//! Shows most instructions to be well formed without decoding them.
//!
//! Most hold only ids and plain numbers, so their length alone decides. Most others have a single
//! operand whose width depends on its value.

use spirelet_grammar::{Category, Class, Instruction, Opcode, Operand, OperandKind, Quantifier};

use crate::{Inst, InstKind, Module, Str};

/// What parsing needs to know about an instruction of the grammar.
#[derive(Clone, Copy)]
pub(crate) struct WordShape {
    /// The word that holds the result id, or 0.
    pub(crate) result: u8,
    /// Whether the module keeps a record of such instructions, beyond their results.
    pub(crate) is_indexed: bool,
    /// Whether it declares an entry point, a mode, a type or a variable.
    pub(crate) is_declaration: bool,
    /// The lengths at which it has only plain operands, and all that it needs.
    plain: Lengths,
    sized: Option<SizedOperand>,
}

/// The one operand of an instruction that is not plain.
#[derive(Clone, Copy)]
struct SizedOperand {
    index: u8,
    kind: OperandKind,
    /// How many words may follow it.
    after: Lengths,
}

/// An inclusive range of word counts.
#[derive(Clone, Copy)]
struct Lengths {
    least: u32,
    most: u32,
}

static SHAPES: [WordShape; InstKind::COUNT] = {
    let never = Lengths { least: 1, most: 0 };
    let mut shapes = [WordShape {
        result: 0,
        is_indexed: false,
        is_declaration: false,
        plain: never,
        sized: None,
    }; InstKind::COUNT];
    let mut index = 0;
    while let Some(instruction) = Instruction::from_index(index) {
        shapes[InstKind::of(instruction).index()] = WordShape::new(instruction);
        index += 1;
    }
    shapes
};

/// Whether an operand is one word, and any word will do.
const fn is_plain(operand: &Operand) -> bool {
    matches!(operand.kind.category(), Category::Id)
        || matches!(operand.kind, OperandKind::LiteralInteger)
}

/// How many operands at the start of a list are plain.
const fn plain_count(operands: &[Operand]) -> usize {
    let mut count = 0;
    while count < operands.len() && is_plain(&operands[count]) {
        count += 1;
    }
    count
}

impl Lengths {
    /// The lengths of `start` words and then `operands`, when only plain ones are present.
    const fn of(start: u32, operands: &[Operand]) -> Self {
        let (mut lengths, mut index) = (Self { least: start, most: start }, 0);
        while index < operands.len() {
            let quantifier = operands[index].quantifier;
            lengths.least += matches!(quantifier, Quantifier::One) as u32;
            if index < plain_count(operands) {
                let words = if matches!(quantifier, Quantifier::Variadic) { u32::MAX } else { 1 };
                lengths.most = lengths.most.saturating_add(words);
            }
            index += 1;
        }
        lengths
    }

    #[inline]
    fn contains(self, length: usize) -> bool {
        self.least <= length as u32 && length as u32 <= self.most
    }
}

impl WordShape {
    #[inline]
    pub(crate) fn of(kind: InstKind) -> &'static Self {
        &SHAPES[kind.index()]
    }

    const fn new(instruction: Instruction) -> Self {
        let (result, start) = match instruction.set() {
            Some(_) => (2, 5),
            None => {
                let result = instruction.has_result_type() as u8 + instruction.has_result() as u8;
                (result, 1 + result as u32)
            }
        };
        let operands = instruction.operands();
        let (before, rest) = operands.split_at(plain_count(operands));
        let Lengths { least: index, most } = Lengths::of(start, before);
        let sized = match rest {
            [operand, after @ ..] if index == most => Some(SizedOperand {
                index: index as u8,
                kind: operand.kind,
                after: Lengths::of(0, after),
            }),
            _ => None,
        };
        let is_declaration = instruction.describes_type()
            || matches!(instruction.class(), Class::ModeSetting)
            || matches!(instruction.opcode(), Opcode::Variable | Opcode::UntypedVariableKHR);
        let is_indexed = is_declaration
            || matches!(instruction.class(), Class::Annotation | Class::Debug)
            || matches!(
                instruction.opcode(),
                Opcode::ExtInstImport | Opcode::Function | Opcode::FunctionEnd
            );
        Self { result, is_indexed, is_declaration, plain: Lengths::of(start, operands), sized }
    }

    /// Whether the length alone shows that `inst` is well formed.
    #[inline]
    pub(crate) fn is_plain(&self, inst: Inst<'_>) -> bool {
        self.plain.contains(inst.words.len())
    }

    /// Whether its one other operand shows that. `false` leaves the question to the decoder.
    #[inline]
    pub(crate) fn fits_sized(&self, module: &Module<'_>, inst: Inst<'_>) -> bool {
        let Some(operand) = self.sized else { return false };
        let words = inst.words_from(operand.index.into());
        let after = operand.width(module, inst, words).and_then(|own| words.len().checked_sub(own));
        after.is_some_and(|after| operand.after.contains(after))
    }
}

impl SizedOperand {
    /// How many of `words` the operand and its parameters take, where that is quick to tell.
    #[inline]
    fn width(self, module: &Module<'_>, inst: Inst<'_>, words: &[u32]) -> Option<usize> {
        match self.kind {
            OperandKind::LiteralString => Some(Str::read(words)?.words().len()),
            OperandKind::LiteralContextDependentNumber => {
                let bits = module.scalar_width(inst.word(1)).filter(|&bits| bits > 0)?;
                Some(bits.div_ceil(32) as usize)
            }
            kind => {
                let parameters = kind.by_value(*words.first()?)?.parameters;
                let is_one_word = |it: &Operand| is_plain(it) && it.quantifier == Quantifier::One;
                parameters.iter().all(is_one_word).then_some(1 + parameters.len())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use spirelet_grammar::{ExtSet, MAGIC};

    use super::*;

    #[test]
    fn whatever_fits_its_shape_also_decodes() {
        let integer_type = [4 << 16 | u32::from(Opcode::TypeInt.0), 1, 32, 0];
        let mut fitting = 0;
        for instruction in Instruction::all() {
            let mut name =
                instruction.set().unwrap_or(ExtSet::Glsl).import_name().as_bytes().to_vec();
            name.resize(name.len() / 4 * 4 + 4, 0);
            let mut preamble = vec![MAGIC, 0x0001_0000, 0, 10, 0];
            preamble.extend(integer_type);
            preamble.extend([
                (2 + name.len() as u32 / 4) << 16 | u32::from(Opcode::ExtInstImport.0),
                2,
            ]);
            preamble.extend(name.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
            let module = Module::parse(&preamble);
            assert!(module.is_ok(), "{instruction}");
            let Ok(module) = module else { continue };
            for (length, filler) in (1..12).flat_map(|n| [0, 1, 2, 3, 8, !0].map(|word| (n, word)))
            {
                let mut words = vec![instruction.opcode().0.into(), 1];
                words.extend(instruction.set().iter().flat_map(|_| [3, 2, instruction.number()]));
                words.resize(length, filler);
                let inst = Inst { words: &words, offset: preamble.len() };
                let shape = WordShape::of(module.kind(inst));
                if shape.is_plain(inst) || shape.fits_sized(&module, inst) {
                    fitting += 1;
                    assert!(module.decode(inst, |_| ()).is_ok(), "{instruction} {words:?}");
                }
            }
        }
        assert!(fitting > Instruction::COUNT);
    }
}
