//! Blocks, branches, phis and calls.
//!
//! A jump to a block that is not decoded yet waits as an [`Arrival`], with the values of that
//! block's phis. When the block's turn comes, its arrivals say whether it is dead, whether it simply
//! continues the block before it, and which phis need a register. A return is an arrival too, at
//! the code after the call.

use hashbrown::HashMap;
use spirelet_dispatch::Result;
use spirelet_eval::{LaneType, Primitive};
use spirelet_grammar::Opcode;
use spirelet_graph::{Graph, postorder};
use spirelet_words::{Id, Inst};

use super::emit::{scalars, word_count};
use super::{Decoded, Decoder};
use crate::routine::{Handover, Jump, Register, Registers, StepBlock, Work};

/// The target of a jump that waits.
const UNDECIDED: usize = usize::MAX;

/// A block of the binary.
struct SourceBlock<'a> {
    label: Id,
    phis: Vec<Inst<'a>>,
    code: Vec<Inst<'a>>,
    /// The merge block, and the continue target if this is a loop's header.
    closes_at: &'a [Id],
}

struct Arrival {
    block: usize,
    jump: usize,
    values: Registers,
}

/// One call of a function.
struct Activation<'a> {
    blocks: Vec<SourceBlock<'a>>,
    positions: HashMap<Id, usize>,
    arrivals: HashMap<Id, Vec<Arrival>>,
    /// For each loop's header that is decoded, its block and the registers of its phis.
    headers: HashMap<Id, (usize, Registers)>,
    returns: Vec<Arrival>,
}

impl<'a> Decoder<'a> {
    pub(super) fn entry_point(&mut self, function: Id) -> Result<()> {
        // Block 0 is kept apart, since globals add their initializers to it at any time.
        let start = self.jump(None, Registers::new());
        self.open_block(vec![start], true);
        for arrival in self.inline(function, &[])? {
            // Lanes that finish need not wait for each other, so they go nowhere.
            self.routine.blocks[arrival.block].jumps.truncate(arrival.jump);
        }
        Ok(())
    }

    /// The registers of the result. There are none if the callee never returns.
    pub(super) fn call(&mut self, inst: Inst<'a>) -> Result<Registers> {
        let arguments = inst.words_from(4).iter().map(|&argument| self.value(argument));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let returns = self.nested(|decoder| decoder.inline(inst.word(3), &arguments))?;
        let size = self.size(inst.word(1))?;
        let mut result = self.open_block(returns, false);
        result.resize(size, Register::ZERO);
        Ok(result)
    }

    fn inline(&mut self, function: Id, arguments: &[Decoded]) -> Result<Vec<Arrival>> {
        let mut call = self.read_function(function, arguments)?;
        let successors = |block: &SourceBlock<'a>| {
            let labels = block.closes_at.iter().copied().chain(self.targets(block));
            Vec::from_iter(
                labels.filter_map(|label| call.positions.get(&label).map(|&at| at as u32)),
            )
        };
        // The search finishes first with the successors that it tries first, which puts a merge
        // block after its construct, and a continue target after the rest of its loop.
        let graph: Graph = call.blocks.iter().map(successors).collect();
        for position in postorder(&graph, [0]).into_iter().rev() {
            self.source_block(&mut call, position as usize)?;
        }
        match call.arrivals.is_empty() {
            true => Ok(call.returns),
            false => Err(self.refusal("a loop that has no `OpLoopMerge`")),
        }
    }

    fn read_function(&mut self, function: Id, arguments: &[Decoded]) -> Result<Activation<'a>> {
        let start = self.definition(function)?.end();
        let (mut blocks, mut arguments) = (Vec::<SourceBlock<'a>>::new(), arguments.iter());
        for inst in self.module.insts_in(start..self.module.words().len()) {
            self.spend(1)?;
            match (inst.opcode(), blocks.last_mut()) {
                (Opcode::FunctionEnd, _) => break,
                (Opcode::FunctionParameter, _) => {
                    self.values.extend(arguments.next().map(|it| (inst.word(2), it.clone())));
                }
                (Opcode::Label, _) => {
                    let (phis, code) = Default::default();
                    blocks.push(SourceBlock { label: inst.word(1), phis, code, closes_at: &[] });
                }
                (Opcode::Line | Opcode::NoLine, _) | (_, None) => {}
                (Opcode::Phi, Some(block)) => block.phis.push(inst),
                (Opcode::SelectionMerge, Some(block)) => block.closes_at = &inst.words()[1..2],
                (Opcode::LoopMerge, Some(block)) => block.closes_at = &inst.words()[1..3],
                (_, Some(block)) => block.code.push(inst),
            }
        }
        if blocks.is_empty() {
            return Err(self.error("the function that is called has no body"));
        }
        let positions = blocks.iter().enumerate().map(|(at, block)| (block.label, at)).collect();
        let (arrivals, headers, returns) = Default::default();
        Ok(Activation { blocks, positions, arrivals, headers, returns })
    }

    /// The labels that a block branches to, last first, so that they are decoded first to last.
    fn targets(&self, block: &SourceBlock<'a>) -> Vec<Id> {
        let Some(&last) = block.code.last() else { return Vec::new() };
        match last.opcode() {
            Opcode::Branch => vec![last.word(1)],
            Opcode::BranchConditional => vec![last.word(3), last.word(2)],
            Opcode::Switch => {
                let cases = self.cases(last).rev().map(|(_, label)| label);
                [last.word(2)].into_iter().chain(cases).collect()
            }
            _ => Vec::new(),
        }
    }

    fn cases(&self, switch: Inst<'a>) -> impl DoubleEndedIterator<Item = (u64, Id)> + use<'a> {
        let ty = self.lane_type(self.module.type_of(switch.word(1))).unwrap_or(LaneType::I32);
        switch.words_from(3).chunks_exact(word_count(ty) + 1).map(move |case| {
            ((u64::from(case[0]) | u64::from(case[1]) << 32) & ty.mask(), case[word_count(ty)])
        })
    }

    fn source_block(&mut self, call: &mut Activation<'a>, position: usize) -> Result<()> {
        let SourceBlock { label, closes_at, .. } = call.blocks[position];
        if position > 0 {
            let Some(arrivals) = call.arrivals.remove(&label) else { return Ok(()) };
            let is_header = closes_at.len() == 2;
            let registers = self.open_block(arrivals, is_header);
            let mut rest = &registers[..];
            for phi in &call.blocks[position].phis {
                let size = self.size(phi.word(1))?;
                let words = rest.split_off(..size).ok_or_else(|| self.malformed())?;
                self.values.insert(phi.word(2), Decoded::Words(words.into()));
            }
            if is_header {
                call.headers.insert(label, (self.block, registers));
            }
        }
        let code = std::mem::take(&mut call.blocks[position].code);
        let (&last, others) = code.split_last().ok_or_else(|| self.malformed())?;
        others.iter().try_for_each(|&inst| self.instruction(inst))?;
        self.terminator(call, label, last)
    }

    /// Starts the block that these jumps go to, and gives the registers that hold their values.
    fn open_block(&mut self, mut arrivals: Vec<Arrival>, is_header: bool) -> Registers {
        let blocks = &mut self.routine.blocks;
        if let [only] = &mut arrivals[..]
            && !is_header
            && only.block + 1 == blocks.len()
            && blocks[only.block].jumps.len() == 1
        {
            blocks[only.block].jumps.clear();
            return std::mem::take(&mut only.values);
        }
        self.block = blocks.len();
        blocks.push(StepBlock::default());
        let mut registers = arrivals.first().map(|it| it.values.clone()).unwrap_or_default();
        for (at, register) in registers.iter_mut().enumerate() {
            if is_header || arrivals.iter().any(|it| it.values.get(at) != Some(register)) {
                *register = self.temporaries(1)[0];
            }
        }
        arrivals.iter().for_each(|arrival| self.connect(arrival, self.block, &registers));
        registers
    }

    fn connect(&mut self, arrival: &Arrival, target: usize, phis: &[Register]) {
        let jump = &mut self.routine.blocks[arrival.block].jumps[arrival.jump];
        let pairs = phis.iter().zip(&arrival.values).filter(|(to, from)| to != from);
        let handover =
            |(&to, &from)| Handover { to, from, keeps_others: false, ends_source: false };
        jump.moves.extend(pairs.map(handover));
        jump.target = target;
    }

    fn jump(&mut self, condition: Option<(Register, bool)>, values: Registers) -> Arrival {
        let jumps = &mut self.routine.blocks[self.block].jumps;
        jumps.push(Jump { condition, target: UNDECIDED, moves: Vec::new() });
        Arrival { block: self.block, jump: jumps.len() - 1, values }
    }

    fn branch(
        &mut self,
        call: &mut Activation<'a>,
        [from, to]: [Id; 2],
        condition: Option<(Register, bool)>,
    ) -> Result<()> {
        let mut values = Registers::new();
        for phi in &call.blocks[*call.positions.get(&to).ok_or_else(|| self.malformed())?].phis {
            let pair = phi.words_from(3).chunks_exact(2).find(|pair| pair[1] == from);
            values.extend_from_slice(&self.words(pair.ok_or_else(|| self.malformed())?[0])?);
        }
        let Some((header, phis)) = call.headers.get(&to) else {
            call.arrivals.entry(to).or_default().push(self.jump(condition, values));
            return Ok(());
        };
        // A phi that takes another's value must read it before that one changes. The registers of a
        // header's phis are consecutive.
        let is_phi = |it: Register| {
            phis.first().is_some_and(|first| it.0.wrapping_sub(first.0) < phis.len() as u32)
        };
        for (value, phi) in values.iter_mut().zip(phis) {
            if value != phi && is_phi(*value) {
                *value = self.copy(*value);
            }
        }
        let arrival = self.jump(condition, values);
        self.connect(&arrival, *header, phis);
        Ok(())
    }

    fn terminator(&mut self, call: &mut Activation<'a>, label: Id, inst: Inst<'a>) -> Result<()> {
        self.offset = inst.offset();
        self.routine.blocks[self.block].offset = inst.offset() as u32;
        let (mut choices, mut otherwise) = (Vec::new(), inst.word(1));
        match inst.opcode() {
            Opcode::Branch => {}
            Opcode::BranchConditional => {
                let goes_back_if_true = call.headers.contains_key(&inst.word(2));
                let [first, second] = if goes_back_if_true { [3, 2] } else { [2, 3] };
                choices.push((self.word(inst.word(1))?, !goes_back_if_true, inst.word(first)));
                otherwise = inst.word(second);
            }
            Opcode::Switch => {
                let ty = self.lane_type(self.module.type_of(inst.word(1)))?;
                let words = self.words(inst.word(1))?;
                let selector = scalars(&words, ty).next().ok_or_else(|| self.malformed())?;
                for (value, target) in self.cases(inst) {
                    let operands = [selector, self.wide_constant(value), selector];
                    let is_it =
                        self.operate(Primitive::IEqual.between(ty, LaneType::Bool), operands);
                    choices.push((is_it[0], true, target));
                }
                otherwise = inst.word(2);
            }
            Opcode::Return | Opcode::ReturnValue => {
                let result = inst.get(1).map(|value| self.words(value)).transpose()?;
                call.returns.push(self.jump(None, result.as_deref().unwrap_or_default().into()));
                return Ok(());
            }
            Opcode::Unreachable => {
                let message = "the kernel reached a place that it says is unreachable";
                self.step(Work::Fail(message.into()), Registers::new(), 0);
                return Ok(());
            }
            _ => return Err(self.refusal(inst.name())),
        }
        for (condition, wanted, target) in choices {
            match self.known(condition) {
                Some(value) if (value != 0) == wanted => {
                    return self.branch(call, [label, target], None);
                }
                None if target != otherwise => {
                    self.branch(call, [label, target], Some((condition, wanted)))?
                }
                _ => {}
            }
        }
        self.branch(call, [label, otherwise], None)
    }
}
