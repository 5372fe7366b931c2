//! Passes over the instructions that can need nothing new, which are most.

use spirelet_grammar::Opcode;
use spirelet_words::{Id, Inst, Insts, Kind, Module};

use super::plan::OperandPlan;

/// What the rules for a kind of instruction look at, besides the operands that its [`OperandPlan`] names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LooksAt {
    Nothing,
    ResultType,
    More,
}

const TYPED_ENTRIES: usize = 64;

pub(super) struct Sieve {
    /// For each kind, 0 until the first is scanned, and then a length that any with a new need
    /// exceeds. That is at least 1: a lone opcode has only the needs that the grammar states.
    quiet_lengths: [u8; Kind::COUNT],
    /// A cache of first words and result types that can need nothing new.
    quiet_typed: [[Id; 2]; TYPED_ENTRIES],
}

impl Default for Sieve {
    fn default() -> Self {
        Self { quiet_lengths: [0; Kind::COUNT], quiet_typed: [[0; 2]; TYPED_ENTRIES] }
    }
}

/// An instruction's entry for `quiet_typed`, and its place there.
#[inline]
fn typed(inst: Inst<'_>) -> ([Id; 2], usize) {
    let (head, ty) = (inst.word(0), inst.word(1));
    ([head, ty], head.wrapping_add(ty.wrapping_mul(5)) as usize % TYPED_ENTRIES)
}

impl Sieve {
    /// The next instruction that may need something new.
    #[inline]
    pub(super) fn next<'a>(&self, module: &Module<'a>, insts: &mut Insts<'a>) -> Option<Inst<'a>> {
        insts.find(|&inst| {
            // This opcode has a need of its own, whichever instruction it calls.
            let is_quiet = inst.opcode() != Opcode::ExtInstWithForwardRefsKHR
                && inst.words().len() <= usize::from(self.quiet_lengths[module.kind(inst).index()]);
            !is_quiet && !self.is_quiet_by_type(inst)
        })
    }

    #[inline]
    fn is_quiet_by_type(&self, inst: Inst<'_>) -> bool {
        let (entry, place) = typed(inst);
        self.quiet_typed[place] == entry
    }

    pub(super) fn is_new(&self, kind: Kind) -> bool {
        self.quiet_lengths[kind.index()] == 0
    }

    /// Notes that `inst` has been scanned.
    #[inline]
    pub(super) fn learn(&mut self, kind: Kind, plan: OperandPlan, inst: Inst<'_>, reads: LooksAt) {
        self.quiet_lengths[kind.index()] =
            if reads == LooksAt::Nothing { plan.plain_words } else { 1 };
        if reads == LooksAt::ResultType && !plan.has_operands(inst) {
            let (entry, place) = typed(inst);
            self.quiet_typed[place] = entry;
        }
    }
}
