//! Converts one instruction in a function.
//!
//! Most instructions are some values followed by a few literals, such as a load's pointer and then
//! its alignment. The values become SSA operands. All that follows them, with the decorations of
//! the result, becomes the op's attributes. The same few tails occur all over a module, so each is
//! converted once and then known by its words. A tail that holds a further value is not remembered.

use hashbrown::HashMap;
use spirelet_dialect::{kind_of, types};
use spirelet_grammar::{ExtSet, Instruction, Opcode};
use spirelet_ir::{Attr, Dict, Op, OpState, PlainOp, Result, Type};
use spirelet_words::{Id, Inst};

use super::{Importer, error};
use crate::classes::{is_constant, is_non_semantic, is_read_on_demand, leading_ids};

/// The attributes for each tail so far. Its key is all that they depend on: which instruction it
/// is, its type, how many values it starts with, the words after those, and its decorations.
#[derive(Default)]
pub struct Tails {
    known: HashMap<Box<[u32]>, Dict>,
    /// The key of the latest tail.
    key: Vec<u32>,
}

/// An instruction whose leading values have been read into `Importer::operands`.
struct Begun<'a> {
    inst: Inst<'a>,
    instruction: Instruction,
    ty: Type,
    result: Option<Id>,
    /// The words that are left.
    rest: &'a [u32],
}

impl<'a> Importer<'a> {
    /// Adds the op for `inst`, if it needs one of its own. `placement` names a unit attribute for it.
    #[inline(always)]
    pub(super) fn instruction(
        &mut self,
        inst: Inst<'a>,
        placement: Option<&'static str>,
    ) -> Result<Option<Op>> {
        let instruction = match inst.opcode() {
            Opcode::Line | Opcode::NoLine => return self.follow_line(inst).map(|()| None),
            Opcode::Phi | Opcode::SelectionMerge | Opcode::LoopMerge => return Ok(None),
            Opcode::Branch | Opcode::BranchConditional | Opcode::Switch => {
                return Err(error(inst, "expected a label before this branch"));
            }
            _ => self.instruction_of(inst),
        };
        let (Some(core), Some(instruction)) = (inst.grammar(), instruction) else {
            return Ok(None);
        };
        if is_constant(core) || is_read_on_demand(core) {
            return Ok(None);
        }
        let has_type = core.has_result_type();
        let ty = if has_type { self.ty(inst.word(1), inst)? } else { Type::NONE };
        let mut first = 1 + usize::from(has_type);
        let result = core.has_result().then(|| inst.word(first));
        first += usize::from(result.is_some());
        self.operands.clear();
        let mut begun = Begun { inst, instruction, ty, result, rest: inst.words_from(first) };
        let attrs = match inst.opcode() {
            // Its first ids are constants that become properties.
            Opcode::ExtInst if instruction.set() == Some(ExtSet::Tosa) => {
                self.attributes(&mut begun)?
            }
            Opcode::ExtInst if !is_non_semantic(instruction) => {
                begun.rest = inst.words_from(first + 2);
                self.values_and_tail(&mut begun)?
            }
            // Which of these operands are values depends on the function that they stand in.
            Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => self.attributes(&mut begun)?,
            _ => self.values_and_tail(&mut begun)?,
        };
        let plain =
            PlainOp { kind: kind_of(instruction), attrs, result: (ty != Type::NONE).then_some(ty) };
        let op = self.scopes.add_plain(self.ir, plain, &self.operands, inst);
        if self.line.is_some() {
            self.ir.set_location(op, self.line);
        }
        if let Some(name) = placement {
            self.ir.set_attr(op, name, Attr::UNIT);
        }
        match (result, plain.result) {
            (Some(id), Some(_)) => self.define(id, self.ir.latest_value()),
            (Some(id), None) => self.define_void(id, op),
            (None, _) => {}
        }
        Ok(Some(op))
    }

    /// Reads the leading values, and returns the attributes for what follows them.
    #[inline(always)]
    fn values_and_tail(&mut self, begun: &mut Begun<'a>) -> Result<Dict> {
        let ids = &begun.rest[..begun.rest.len().min(leading_ids(begun.instruction))];
        let is_chain =
            matches!(begun.inst.opcode(), Opcode::AccessChain | Opcode::InBoundsAccessChain);
        if is_chain && !self.known.member_names.is_empty() {
            self.access_chain(ids, begun)?;
        } else {
            for &id in ids {
                let Some(value) = self.value(id, begun.inst)? else { break };
                self.operands.push(value);
            }
        }
        begun.rest = &begun.rest[self.operands.len()..];
        let decorated = begun.result.filter(|&id| self.notes(id).is_decorated());
        if begun.rest.is_empty() && decorated.is_none() {
            return Ok(Dict::EMPTY);
        }
        self.tail(begun, decorated)
    }

    fn tail(&mut self, begun: &mut Begun<'a>, decorated: Option<Id>) -> Result<Dict> {
        let count = self.operands.len();
        let head = [begun.instruction.index(), begun.ty.index(), count, begun.rest.len()];
        let Tails { known, key } = &mut self.known.tails;
        key.clear();
        key.extend(head.map(|it| it as u32));
        key.extend(begun.rest.iter().copied());
        for it in decorated.map_or(&[][..], |id| self.module.decorations(id)) {
            key.extend([it.decoration.0, it.parameters.len() as u32]);
            key.extend(it.parameters.iter().copied());
        }
        if let Some(&attrs) = known.get(&key[..]) {
            return Ok(attrs);
        }
        let attrs = self.attributes(begun)?;
        if self.operands.len() == count {
            let Tails { known, key } = &mut self.known.tails;
            known.insert(key[..].into(), attrs);
        }
        Ok(attrs)
    }

    /// Converts the rest of the operands as the signature says, and the decorations.
    fn attributes(&mut self, begun: &mut Begun<'a>) -> Result<Dict> {
        let Begun { inst, instruction, .. } = *begun;
        let mut state = OpState::new(kind_of(instruction)).operands(self.operands.drain(..));
        if !begun.rest.is_empty() {
            let values = self.values_in_function(inst, instruction);
            self.add_operands(inst, instruction, values, &mut state)?;
        }
        if let Some(id) = begun.result {
            self.decorate(&mut state, id, Some(instruction))?;
        }
        let attrs = self.ir.state_attrs(&state);
        self.operands.extend(state.operands);
        Ok(attrs)
    }

    /// Reads the operands of an access chain, and names each struct index after its member.
    fn access_chain(&mut self, ids: &[Id], begun: &Begun<'a>) -> Result<()> {
        let Some((&base, indices)) = ids.split_first() else { return Ok(()) };
        let Some(base) = self.value(base, begun.inst)? else { return Ok(()) };
        let mut ty = self.ir.as_pointer_type(self.ir.type_of(base)).map(|(pointee, _)| pointee);
        self.operands.push(base);
        for &id in indices {
            let constant = self.module.def(id).filter(|def| def.opcode() == Opcode::Constant);
            let index = constant.filter(|_| !self.notes(id).is_decorated()).map(|def| def.word(3));
            let member = ty
                .zip(index)
                .and_then(|(ty, at)| self.ir.struct_body(ty)?.members.get(at as usize));
            let value = match member.and_then(|member| member.name) {
                Some(name) => Some(self.named_index(id, name, begun.inst)?),
                None => self.value(id, begun.inst)?,
            };
            let Some(value) = value else { break };
            self.operands.push(value);
            ty = ty.and_then(|ty| types::member_type(self.ir, ty, index.unwrap_or(0)));
        }
        Ok(())
    }
}
