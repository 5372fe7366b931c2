//! Passes over each instruction whose operands are plainly visible, and whose signature has passed
//! before. It never reports: whatever it doubts gets the full check.

use spirelet_grammar::Opcode as Op;
use spirelet_words::{Definition, Id, Inst, Insts, Module};

use super::Mention;
use super::walk::Walk;
use crate::memo::{Keys, Memo, Reads, Signature};
use crate::rules::Rule;

impl<'w> Walk<'w> {
    /// The next instruction that needs the full check, with its signature if it has one.
    #[inline(never)]
    pub(super) fn next_to_check(
        &mut self,
        insts: &mut Insts<'w>,
        memo: &Memo,
    ) -> Option<(Inst<'w>, Option<Signature>)> {
        let (module, mut rest): (&Module<'w>, _) = (self.cx, insts.clone());
        let found = loop {
            let inst = rest.next()?;
            let rule = Rule::of(module.kind(inst));
            if rule.reads != Reads::More {
                let mut user = User { module, walk: self, offset: inst.offset(), rule };
                let signature = Signature::of(inst, rule, &mut user);
                if !signature.is_some_and(|signature| memo.has(signature)) {
                    // The full check makes these again, unless it fails first.
                    self.mentions.withdraw(inst.offset());
                    break (inst, signature);
                }
                self.has_code = true;
                continue;
            }
            let declared = match (inst.opcode(), inst.words()) {
                (Op::Label, _) => {
                    self.enter_block(inst);
                    continue;
                }
                // The flow graph has checked a branch's label, and there is no more to these.
                (Op::Branch | Op::FunctionEnd, _) if self.flow.is_some() => continue,
                (Op::FunctionParameter, _) if self.block.is_none() => {
                    Signature::with(inst, rule, 0)
                }
                // The type and the class decide for a local variable that has no initializer.
                (Op::Variable, &[_, _, _, class]) if self.is_among_variables() => {
                    Signature::with(inst, rule, class)
                }
                _ => break (inst, None),
            };
            if !memo.has(declared) {
                break (inst, Some(declared));
            }
        };
        *insts = rest;
        Some(found)
    }

    /// Whether the value that `def` defines in a function is like any other of its type.
    #[inline]
    pub(super) fn is_plain(&self, def: Inst<'_>) -> bool {
        let is_special = matches!(def.opcode(), Op::Function | Op::SampledImage)
            || is_scalar_constant(def.opcode())
            || self.cx.has_non_semantic_sets && self.cx.is_non_semantic(def);
        !is_special
    }

    /// The key of any id that the instruction at offset `user` has.
    #[inline(never)]
    fn key(&mut self, id: Id, user: usize, reads: Reads) -> Option<u32> {
        let Definition { offset, opcode, ty } = self.cx.definition(id)?;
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

/// An instruction that uses ids.
struct User<'u, 'w> {
    module: &'u Module<'w>,
    walk: &'u mut Walk<'w>,
    offset: usize,
    rule: &'u Rule,
}

impl Keys for User<'_, '_> {
    /// Settles the commonest operands without a call.
    #[inline(always)]
    fn key(&mut self, id: Id) -> Option<u32> {
        let ty = Some(self.module.type_of(id)).filter(|&ty| ty != 0)?;
        let offset = self.module.def_offset(id).unwrap_or(0);
        if (self.walk.plain_start..self.offset).contains(&offset) {
            return Some(ty);
        }
        if offset < self.walk.globals_end {
            if self.module.opcode_of(id) == Op::Constant {
                return Some(if self.rule.reads == Reads::Constants { id } else { ty });
            }
        } else if self.walk.plain_in_first_block.contains(&offset) {
            return Some(ty);
        }
        self.walk.key(id, self.offset, self.rule.reads)
    }
}
