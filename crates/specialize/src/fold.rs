//! Turns specialization constants into ordinary ones, and folds what is computed from those.
//!
//! Constants are defined before they are used, so one pass in order is enough. The value of a
//! constant is kept as the ordinary instruction that declares it. A folded instruction keeps its
//! id, and any part that it needs and the module lacks gets a new id and is declared just before it.
//! Whatever has an operand that is not an ordinary constant is left as it is.

use hashbrown::HashMap;
use spirelet_eval::{Input, Modifiers, NumericType, Rounding, Unevaluated, evaluate};
use spirelet_grammar::limits::{INSTRUCTION_WORDS, TYPE_DEPTH};
use spirelet_grammar::{Decoration, FPRoundingMode, Instruction, Opcode};
use spirelet_words::{Id, Inst, Module, Type};

use crate::number::{instruction, lane_type, read_scalar, write_scalar};

/// The component of a shuffle that has no source.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

pub(crate) struct SpecFolder<'a> {
    module: &'a Module<'a>,
    /// The ordinary instruction for each id that was folded or is new.
    pub made: HashMap<Id, Vec<u32>>,
    /// For each folded id, the new ids that must be declared before it, in order.
    pub parts: HashMap<Id, std::ops::Range<Id>>,
    /// The next free id.
    pub bound: Id,
}

impl<'a> SpecFolder<'a> {
    /// Freezes the constants in `values` at those bits, and with `all`, the rest at their own.
    pub fn run(module: &'a Module<'a>, values: &HashMap<Id, u64>, all: bool) -> Self {
        let (made, parts) = Default::default();
        let mut folder = Self { module, made, parts, bound: module.header().bound };
        for inst in module.globals() {
            let (ty, id, first_part) = (inst.word(1), inst.word(2), folder.bound);
            let folded = match inst.opcode() {
                Opcode::SpecConstant | Opcode::SpecConstantTrue | Opcode::SpecConstantFalse => {
                    let own = || read_scalar(module, inst.words()).filter(|_| all);
                    let bits = values.get(&id).copied().or_else(own);
                    bits.map(|bits| write_scalar(module, ty, id, bits, false))
                }
                Opcode::SpecConstantComposite => folder.composite(Opcode::ConstantComposite, inst),
                Opcode::SpecConstantCompositeReplicateEXT => {
                    folder.composite(Opcode::ConstantCompositeReplicateEXT, inst)
                }
                Opcode::SpecConstantOp => folder.operation(inst),
                _ => continue,
            };
            if let Some(words) = folded {
                folder.made.insert(id, words);
                folder.parts.insert(id, first_part..folder.bound);
            }
        }
        folder
    }

    /// The instruction that declares `id`, if it is an ordinary constant.
    fn ordinary(&self, id: Id) -> Option<&[u32]> {
        let written = self
            .module
            .def(id)
            .filter(|def| def.opcode() == Opcode::Undef || def.name().starts_with("OpConstant"));
        self.made.get(&id).map(Vec::as_slice).or(written.map(Inst::words))
    }

    /// The components of an ordinary scalar or vector. What is undefined may be anything, so is 0.
    pub fn lanes(&self, id: Id) -> Option<Vec<u64>> {
        let scalar = |id| match self.ordinary(id)? {
            words if is_blank(words) => Some(0),
            words => read_scalar(self.module, words),
        };
        let words = self.ordinary(id)?;
        let count = self.numeric(words[1])?.count();
        let lanes = match opcode(words) {
            Opcode::ConstantComposite => words[3..].iter().copied().map(scalar).collect(),
            Opcode::ConstantCompositeReplicateEXT => Some(vec![scalar(words[3])?; count]),
            _ => Some(vec![scalar(id)?; count]),
        };
        lanes.filter(|lanes| lanes.len() == count)
    }

    /// A constant cooperative matrix has one value in all its elements, so it counts as a scalar.
    fn numeric(&self, ty: Id) -> Option<NumericType> {
        let lane = lane_type(self.module, self.component(ty))?;
        match self.module.ty(ty) {
            Type::Vector { count: count @ 1..=16, .. } => Some(NumericType::vector(lane, count)),
            Type::Vector { .. } => None,
            _ => Some(NumericType::scalar(lane)),
        }
    }

    fn component(&self, ty: Id) -> Id {
        let holders =
            [Opcode::TypeVector, Opcode::TypeCooperativeMatrixKHR, Opcode::TypeCooperativeMatrixNV];
        self.module
            .def(ty)
            .filter(|it| holders.contains(&it.opcode()))
            .map_or(ty, |def| def.word(2))
    }

    /// Declares a new constant. `words` makes its instruction from its id.
    fn declare(&mut self, words: impl FnOnce(Id) -> Vec<u32>) -> Id {
        let id = self.bound;
        self.made.insert(id, words(id));
        self.bound += 1;
        id
    }

    fn composite(&self, ordinary: Opcode, inst: Inst<'_>) -> Option<Vec<u32>> {
        let next = self.module.inst_at(inst.end()).map(Inst::opcode);
        let is_whole = next != Some(Opcode::SpecConstantCompositeContinuedINTEL);
        let parts = inst.words_from(3);
        (is_whole && parts.iter().all(|&part| self.ordinary(part).is_some()))
            .then(|| instruction(ordinary, inst.word(1), inst.word(2), parts))
    }

    fn operation(&mut self, inst: Inst<'_>) -> Option<Vec<u32>> {
        let (ty, id) = (inst.word(1), inst.word(2));
        let whole = |parts: &[Id]| instruction(Opcode::ConstantComposite, ty, id, parts);
        match (Opcode(inst.word(3) as u16), inst.words_from(4)) {
            (Opcode::CompositeExtract, &[composite, ref path @ ..]) => {
                let part = path.iter().try_fold(composite, |it, &index| self.part(it, index))?;
                self.copy(part, id)
            }
            (Opcode::CompositeInsert, &[part, composite, ref path @ ..]) => {
                self.ordinary(part).filter(|_| path.len() <= TYPE_DEPTH)?;
                Some(whole(&self.insert(part, composite, path)?))
            }
            (Opcode::VectorShuffle, &[first, second, ref picks @ ..]) => {
                let both = [self.all_parts(first)?, self.all_parts(second)?].concat();
                let pick =
                    |&it: &u32| both.get(if it == UNDEFINED_COMPONENT { 0 } else { it as usize });
                Some(whole(&picks.iter().map(|it| pick(it).copied()).collect::<Option<Vec<_>>>()?))
            }
            // One condition can choose between composites of any kind.
            (Opcode::Select, &[condition, yes, no]) if self.lanes(condition)?.len() == 1 => {
                self.copy(if self.lanes(condition)? == [0] { no } else { yes }, id)
            }
            (opcode, operands) => self.arithmetic(Instruction::core(opcode)?, ty, id, operands),
        }
    }

    fn copy(&self, source: Id, id: Id) -> Option<Vec<u32>> {
        let mut words = self.ordinary(source)?.to_vec();
        *words.get_mut(2)? = id;
        // An `OpUndef` is not allowed everywhere that a constant is.
        if opcode(&words) == Opcode::Undef {
            words = instruction(Opcode::ConstantNull, words[1], id, &[]);
        }
        Some(words)
    }

    fn arithmetic(
        &mut self,
        what: Instruction,
        ty: Id,
        id: Id,
        operands: &[Id],
    ) -> Option<Vec<u32>> {
        let (module, result) = (self.module, self.numeric(ty)?);
        let read = |&it: &Id| Some((self.numeric(self.ordinary(it)?[1])?, self.lanes(it)?));
        let values = operands.iter().map(read).collect::<Option<Vec<_>>>()?;
        let inputs = Vec::from_iter(values.iter().map(|(ty, lanes)| Input { ty: *ty, lanes }));
        let lanes = match evaluate(what, &inputs, &[result], modifiers(module, id)) {
            Ok(evaluated) => evaluated.lanes.to_vec(),
            // Any value is right for a division by zero, and a selection may well discard it.
            Err(Unevaluated::Undefined) => vec![0; result.count()],
            Err(Unevaluated::Unsupported) => return None,
        };
        let component = self.component(ty);
        if component == ty {
            return Some(write_scalar(module, ty, id, *lanes.first()?, false));
        }
        let part = |bits| self.declare(|id| write_scalar(module, component, id, bits, false));
        let parts = Vec::from_iter(lanes.into_iter().map(part));
        Some(instruction(Opcode::ConstantComposite, ty, id, &parts))
    }

    /// One part of an ordinary composite.
    fn part(&mut self, composite: Id, index: u32) -> Option<Id> {
        let words = self.ordinary(composite)?;
        match opcode(words) {
            Opcode::ConstantComposite => words.get(3 + index as usize).copied(),
            Opcode::ConstantCompositeReplicateEXT => words.get(3).copied(),
            _ if is_blank(words) => {
                let ty = match self.module.ty(words[1]) {
                    Type::Struct { members } => *members.get(index as usize)?,
                    _ => self.module.def(words[1])?.get(2)?,
                };
                Some(self.declare(|id| instruction(Opcode::ConstantNull, ty, id, &[])))
            }
            _ => None,
        }
    }

    /// Every part of an ordinary composite, if one instruction can list them.
    fn all_parts(&mut self, composite: Id) -> Option<Vec<Id>> {
        let words = self.ordinary(composite)?;
        let count = match self.module.ty(words[1]) {
            Type::Struct { members } => {
                return (0..members.len() as u32)
                    .map(|index| self.part(composite, index))
                    .collect();
            }
            Type::Vector { count, .. } | Type::Matrix { count, .. } => count as usize,
            Type::Array { length, .. } => usize::try_from(*self.lanes(length)?.first()?).ok()?,
            _ => return None,
        };
        match opcode(words) {
            Opcode::ConstantComposite => {
                words.get(3..).filter(|it| it.len() == count).map(Vec::from)
            }
            _ if count > INSTRUCTION_WORDS - 3 => None,
            _ => Some(vec![self.part(composite, 0)?; count]),
        }
    }

    /// The parts of `composite`, with `new` at the end of `path`.
    fn insert(&mut self, new: Id, composite: Id, path: &[u32]) -> Option<Vec<Id>> {
        let (&index, rest) = path.split_first()?;
        let mut parts = self.all_parts(composite)?;
        let part = parts.get_mut(index as usize)?;
        *part = if rest.is_empty() {
            new
        } else {
            let (ty, inner) = (self.ordinary(*part)?[1], self.insert(new, *part, rest)?);
            self.declare(|id| instruction(Opcode::ConstantComposite, ty, id, &inner))
        };
        Some(parts)
    }
}

fn opcode(words: &[u32]) -> Opcode {
    Opcode(words[0] as u16)
}

/// Whether a constant is null or undefined in all its parts.
fn is_blank(words: &[u32]) -> bool {
    matches!(opcode(words), Opcode::ConstantNull | Opcode::Undef)
}

fn modifiers(module: &Module<'_>, id: Id) -> Modifiers {
    let mode = module.decoration(id, Decoration::FPRoundingMode).map(FPRoundingMode);
    let saturate = module.has_decoration(id, Decoration::SaturatedConversion)
        || module.has_decoration(id, Decoration::SaturatedToLargestFloat8NormalConversionEXT);
    Modifiers {
        rounding: mode.map(Rounding::of).unwrap_or_default(),
        saturate,
        ..Modifiers::default()
    }
}
