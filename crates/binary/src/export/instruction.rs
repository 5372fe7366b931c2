//! Encodes one op in a function.
//!
//! An op's words follow from its kind, its attributes and its result type, except where the ids of
//! its result and its operands go. So the first op of each sort is encoded by its signature, and
//! leaves a [`Stencil`]. Each later one copies that, and fills in its own ids.

use hashbrown::HashMap;
use spirelet_grammar::{ModuleSection, Opcode, Version};
use spirelet_ir::{Dict, Op, Result, Traits, Type, Value};
use spirelet_words::Id;

use super::{Exporter, Words};
use crate::names::{AFTER_TERMINATOR, BEFORE_LABEL, BEFORE_PARAMETER};

/// A longer instruction leaves no stencil.
const MOST_WORDS: usize = 12;

/// The encoding of one sort of op.
#[derive(Clone, Copy)]
enum Stencil {
    /// A constant or an address, which is declared at module level under this id.
    Shared(Id),
    Instruction {
        opcode: Opcode,
        words: [u32; MOST_WORDS],
        length: u8,
        /// Which word is the result id.
        result: Option<u8>,
        /// A bit for each word that is the id of an SSA operand.
        operands: u16,
        /// Where its decorations start in [`Stencils::decorations`], and how many they are.
        decorations: (u32, u32),
    },
}

/// A [key](spirelet_ir::PlainOp::key) for all that an op's stencil depends on, which includes its
/// number of operands.
type OpSort = u128;

/// The stencil for each sort of op so far.
#[derive(Default)]
pub struct Stencils {
    known: HashMap<OpSort, u32>,
    all: Vec<Stencil>,
    decorations: Vec<(Opcode, Words)>,
}

impl Stencils {
    fn insert(&mut self, sort: Option<OpSort>, stencil: Stencil) {
        if let Some(sort) = sort {
            self.known.insert(sort, self.all.len() as u32);
            self.all.push(stencil);
        }
    }
}

impl Exporter<'_> {
    /// Encodes an op that stands for an instruction, or for a module-level value.
    #[inline]
    pub(super) fn instruction_op(&mut self, op: Op) -> Result<()> {
        let (values, result) = (self.ir.operands(op), self.ir.result(op));
        let sort = self.ir.as_plain(op).map(|plain| plain.key(values.len() as u32));
        let Some(&index) = sort.and_then(|sort| self.stencils.known.get(&sort)) else {
            return self.first_of_its_sort(op, sort);
        };
        match self.stencils.all[index as usize] {
            Stencil::Shared(id) => {
                result.inspect(|result| self.value_ids[result.index()] = id);
                Ok(())
            }
            Stencil::Instruction {
                opcode,
                mut words,
                length,
                result: at,
                mut operands,
                decorations,
            } => {
                let id = at.map_or(0, |_| self.result_id(result));
                at.inspect(|&at| words[usize::from(at)] = id);
                for &value in values {
                    words[operands.trailing_zeros() as usize] = self.value_id(value)?;
                    operands &= operands - 1;
                }
                result.map_or(Ok(()), |result| self.name_value(id, result))?;
                for index in (decorations.0 as usize..).take(decorations.1 as usize) {
                    let (opcode, words) = &mut self.stencils.decorations[index];
                    words[0] = id;
                    // It has been written before, so it is not too long.
                    _ = self.out.section(ModuleSection::Annotations).push(op, *opcode, words);
                }
                self.place_instruction(opcode, &words[..length.into()])
            }
        }
    }

    /// The id of a result that is being defined. An earlier use may have chosen it already.
    #[inline]
    fn result_id(&mut self, result: Option<Value>) -> Id {
        let Some(result) = result else { return self.out.fresh_id() };
        if self.value_ids[result.index()] == 0 {
            self.value_ids[result.index()] = self.out.fresh_id();
        }
        self.value_ids[result.index()]
    }

    #[inline(never)]
    fn first_of_its_sort(&mut self, op: Op, sort: Option<OpSort>) -> Result<()> {
        let (ir, result) = (self.ir, self.ir.result(op));
        if let (Some(result), Some(id)) = (result, self.shared_value(op)?) {
            self.stencils.insert(sort.filter(|_| ir.operands(op).is_empty()), Stencil::Shared(id));
            self.value_ids[result.index()] = id;
            return Ok(());
        }
        let instruction = self.writable_instruction()?;
        if ir.results(op).len() > usize::from(instruction.has_result())
            || ir.successor(op, 0).is_some()
        {
            return Err(self.error("has more results or successors than its instruction"));
        }
        let id = if instruction.has_result() { self.result_id(result) } else { 0 };
        let mut words = Words::new();
        let ty = result.map_or(Type::NONE, |result| ir.type_of(result));
        let (opcode, operands) = self.instruction(instruction, ty, id, &mut words)?;
        result.map_or(Ok(()), |result| self.name_value(id, result))?;
        let first_decoration = self.out.section(ModuleSection::Annotations).end();
        if ir.attrs(op) != Dict::EMPTY {
            self.decorate(id, ir.attrs(op), Some(instruction), &[])?;
        }
        if ir.attr(op, AFTER_TERMINATOR).is_some() {
            return self.defer(opcode, &words);
        }
        // The blocks are written last, so this comes before them. Among the parameters, none is
        // open yet.
        let is_early = ir.attr(op, BEFORE_LABEL).or(ir.attr(op, BEFORE_PARAMETER)).is_some();
        if is_early && (self.body.open.is_none() || self.body.in_prologue()) {
            return self.emit(ModuleSection::Definitions, opcode, &words);
        }
        if ir.has_trait(op, Traits::TERMINATOR) {
            self.place_instruction(opcode, &words)?;
            self.body.end_block();
            return Ok(());
        }
        if opcode == Opcode::CopyMemory {
            self.drop_repeated_mask(&mut words);
        } else if words.len() <= MOST_WORDS
            && !is_early
            && operands.count_ones() as usize == ir.operands(op).len()
        {
            let all = &mut self.stencils.decorations;
            let start = all.len();
            // An id in a decoration may have declared a constant, with decorations of its own.
            let written = self.out.section(ModuleSection::Annotations).since(first_decoration);
            all.extend(written.filter(|it| it.1[0] == id).map(|it| (it.0, it.1.into())));
            let stencil = Stencil::Instruction {
                opcode,
                words: std::array::from_fn(|at| words.get(at).copied().unwrap_or(0)),
                length: words.len() as u8,
                result: instruction.has_result().then_some(instruction.has_result_type().into()),
                operands: operands as u16,
                decorations: (start as u32, (all.len() - start) as u32),
            };
            self.stencils.insert(sort, stencil);
        }
        self.place_instruction(opcode, &words)
    }

    /// MLIR prints a copy's only memory access mask for both sides, and SPIR-V before 1.4 takes one.
    fn drop_repeated_mask(&self, words: &mut Words) {
        let (first, second) = words[2..].split_at((words.len() - 2) / 2);
        if self.out.version < Version::V1_4
            && self.ir.attr(self.op, "source_memory_access").is_some()
            && first == second
            && !self.quirks.mends_nothing
        {
            words.truncate(2 + first.len());
        }
    }
}
