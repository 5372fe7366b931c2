//! Passes over each instruction whose operands are plainly visible, and whose signature has passed
//! before. It never reports: whatever it doubts gets the full check.

use spirelet_grammar::Opcode as Op;
use spirelet_words::{Definition, Id, Inst, Insts, Module};

use super::Mention;
use super::walk::Walk;
use crate::memo::{Memo, Reads, Signature};
use crate::rules::Rule;

impl<'w> Walk<'w> {
    /// The next instruction that needs the full check, with its signature if it has one.
    #[inline]
    pub(super) fn next_to_check(
        &mut self,
        insts: &mut Insts<'w>,
        memo: &Memo,
    ) -> Option<(Inst<'w>, Option<Signature>)> {
        loop {
            let inst = self.pass_simple(insts, memo)?;
            let rule = Rule::of(self.cx.kind(inst));
            let signature = match (inst.opcode(), inst.words()) {
                _ if rule.reads != Reads::More => self.signature(inst, rule),
                (Op::FunctionParameter, _) if self.block.is_none() => {
                    Some(Signature::with(inst, rule, [0; 2]))
                }
                // The type and the class decide for a local variable that has no initializer.
                (Op::Variable, &[_, _, _, class]) if self.is_among_variables() => {
                    Some(Signature::with(inst, rule, [class, 0]))
                }
                (Op::BranchConditional, &[_, condition, yes, no])
                    if self.flow.is_some() && yes != no =>
                {
                    let ty = self.key(condition, inst.offset(), Reads::Types);
                    ty.map(|ty| Signature::with(inst, rule, [ty, 0]))
                }
                _ => None,
            };
            if !signature.is_some_and(|signature| memo.has(signature)) {
                // The full check makes these again, unless it fails first.
                self.mentions.withdraw(inst.offset());
                return Some((inst, signature));
            }
            self.has_code |= rule.reads != Reads::More;
        }
    }

    /// Passes over the bulk of the code, in a loop that calls next to nothing, and gives the first
    /// instruction that takes more thought.
    #[inline(never)]
    fn pass_simple(&mut self, insts: &mut Insts<'w>, memo: &Memo) -> Option<Inst<'w>> {
        let (module, mut rest): (&Module<'w>, _) = (self.cx, insts.clone());
        let found = rest.find(|&inst| {
            let rule = Rule::of(module.kind(inst));
            if let Some([first, last]) = rule.simple_operands(inst) {
                let key = |id| self.nearby_type(module, id, inst.offset());
                let is_known = key(first)
                    .zip(key(last))
                    .is_some_and(|types| memo.has(Signature::with(inst, rule, types.into())));
                self.has_code = true;
                return !is_known;
            }
            match inst.opcode() {
                Op::Label => self.enter_block(inst),
                // The flow graph has checked a branch's label, and there is no more to these.
                Op::Branch | Op::FunctionEnd if self.flow.is_some() => {}
                // Besides its labels, a merge instruction can only have a wrong loop control.
                Op::SelectionMerge if self.has_headers => {}
                Op::LoopMerge if self.has_headers && inst.word(3) == 0 => {}
                _ => return true,
            }
            false
        });
        *insts = rest;
        found
    }

    #[inline]
    fn signature(&mut self, inst: Inst<'_>, rule: &Rule) -> Option<Signature> {
        let mut key = |id| self.key(id, inst.offset(), rule.reads);
        match rule.simple_operands(inst) {
            Some([first, last]) => Some(Signature::with(inst, rule, [key(first)?, key(last)?])),
            None => Signature::of(inst, rule, key),
        }
    }

    /// The type of `id`, if it is a constant, or a plain value that is surely visible at `user`.
    #[inline(always)]
    fn nearby_type(&self, module: &Module<'_>, id: Id, user: usize) -> Option<Id> {
        let ty = Some(module.type_of(id)).filter(|&ty| ty != 0)?;
        let offset = module.def_offset(id).unwrap_or(0);
        let is_nearby = self.is_near(offset, user)
            || offset < self.globals_end
                && matches!(module.opcode_of(id), Op::Constant | Op::ConstantComposite);
        is_nearby.then_some(ty)
    }

    #[inline(always)]
    fn is_near(&self, offset: usize, user: usize) -> bool {
        (self.plain_start..user).contains(&offset) || self.plain_in_first_block.contains(&offset)
    }

    /// Whether the value that `def` defines in a function is like any other of its type.
    #[inline]
    pub(super) fn is_plain(&self, def: Inst<'_>) -> bool {
        let is_special = matches!(def.opcode(), Op::Function | Op::SampledImage)
            || is_scalar_constant(def.opcode())
            || self.cx.has_non_semantic_sets && self.cx.is_non_semantic(def);
        !is_special
    }

    /// What stands for `id` in the signature of the instruction at `user`.
    #[inline(always)]
    fn key(&mut self, id: Id, user: usize, reads: Reads) -> Option<u32> {
        let Definition { offset, opcode, ty } = self.cx.definition(id).filter(|def| def.ty != 0)?;
        if self.is_near(offset, user) {
            return Some(ty);
        }
        if offset >= self.globals_end {
            let is_visible =
                (self.range.start..user).contains(&offset) && self.is_available(offset, self.block);
            return (is_visible && self.is_plain(self.cx.inst_at(offset)?)).then_some(ty);
        }
        match opcode {
            Op::Variable | Op::UntypedVariableKHR => self.mentions.add(user, Mention::Global(id)),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => return None,
            _ if reads == Reads::Constants && is_scalar_constant(opcode) => return Some(id),
            _ => {}
        }
        Some(ty)
    }
}

/// Whether a rule can read a number from what `opcode` defines.
fn is_scalar_constant(opcode: Op) -> bool {
    matches!(opcode, Op::Constant | Op::ConstantNull | Op::SpecConstant)
}
