//! Rewrites one instruction into a simpler one, by looking at the instructions that it uses.
//!
//! No rule makes the code longer, and each float rule gives the exact result, so it holds under
//! every float control. A rule only looks through an instruction that has no decoration which
//! would be lost. To add one, add an arm to the file for its kind of instruction.

mod composite;
pub(crate) mod constants;
mod float;
mod integer;
mod logic;
mod ranges;
mod vector;

use spirelet_effects::is_commutative;
use spirelet_flat::{Arg, Args, Body, GlobalId, Globals, Local};
use spirelet_grammar::{Decoration, Opcode as Op};

use crate::dead::code::erase_unused;
use crate::facts::Facts;

/// How many rules are applied to one instruction in a row.
const STEPS: usize = 8;

/// What a rule makes of an instruction.
enum Simplified {
    /// A value that is already there. An integer of the other signedness will do.
    Value(Arg),
    /// Another instruction with the same type.
    Into(Op, Args),
    /// `outer(inner(args), last)`, where the inner instruction has the same type too.
    Nested { outer: Op, inner: Op, args: [Arg; 2], last: Arg },
    /// The instruction that gives this argument can have the type itself, and take its place.
    Retyped(Local),
}

fn into(opcode: Op, args: &[Arg]) -> Option<Simplified> {
    Some(Simplified::Into(opcode, args.into()))
}

fn value(value: impl Into<Arg>) -> Option<Simplified> {
    Some(Simplified::Value(value.into()))
}

/// An instruction as the rules see it.
#[derive(Clone, Copy)]
struct Subject<'a> {
    body: &'a Body,
    facts: &'a Facts<'a>,
    globals: &'a Globals,
    local: Local,
    opcode: Op,
    ty: GlobalId,
    args: &'a [Arg],
}

impl<'a> Subject<'a> {
    /// The opcode and arguments of the instruction that gives `value`, if a rule may look through it.
    fn source(self, value: Arg) -> Option<(Op, &'a [Arg])> {
        let local = value.local().filter(|&local| self.facts.is_plain(self.body, local))?;
        Some((self.body.opcode(local), self.body.args(local)))
    }

    /// As [`Self::source`], but only if this instruction is its only use.
    fn own_source(self, value: Arg) -> Option<(Op, &'a [Arg])> {
        self.source(value).filter(|_| self.body.uses(value).nth(1).is_none())
    }

    fn type_of(self, value: Arg) -> GlobalId {
        self.body.type_of(self.globals, value)
    }

    /// The bits that every lane of a constant has.
    fn splat(self, value: Arg) -> Option<u64> {
        let lanes = self.globals.is_constant(value).then(|| self.globals.lanes(value))??;
        lanes.iter().all(|&lane| lane == lanes[0]).then(|| lanes[0])
    }

    /// The constant of a type with these bits in every lane.
    fn constant(self, ty: GlobalId, bits: u64) -> Arg {
        self.globals.from_lanes(ty, &[bits]).into()
    }

    /// The width of a type's lanes. That of a Boolean is 1.
    fn width(self, ty: GlobalId) -> u32 {
        self.globals.width(self.globals.scalar_type(ty)).unwrap_or(1).clamp(1, 64)
    }

    fn simplify(self) -> Option<Simplified> {
        let globals = self.globals;
        if let Some(constant) = constants::evaluate(self.body, self.facts, self.local, self.args) {
            return value(constant);
        }
        match *self.args {
            // The rules look for a constant only on the right.
            [left, right]
                if globals.is_constant(left)
                    && !globals.is_constant(right)
                    && self.body.operator(self.local).instruction().is_some_and(is_commutative) =>
            {
                into(self.opcode, &[right, left])
            }
            _ => composite::fold(self)
                .or_else(|| vector::fold(self))
                .or_else(|| logic::fold(self))
                .or_else(|| integer::fold(self))
                .or_else(|| float::fold(self)),
        }
    }
}

/// Folds an instruction as far as it goes, and says whether it changed. It may then be erased.
pub(crate) fn apply(body: &mut Body, facts: &Facts<'_>, local: Local) -> bool {
    let globals = facts.globals;
    for step in 0..STEPS {
        let (opcode, ty, args) = (body.opcode(local), body.ty(local), body.args(local));
        let subject = Subject { body, facts, globals, local, opcode, ty, args };
        let can_fold = body.block_of(local).is_some() && facts.is_plain(body, local);
        let Some(folded) = can_fold.then(|| subject.simplify()).flatten() else { return step > 0 };
        let old_args = Args::from_slice(args);
        match folded {
            Simplified::Value(value) if body.type_of(globals, value) == ty => {
                body.replace(local, value)
            }
            Simplified::Value(value) => body.rewrite(local, Op::Bitcast, &[value]),
            Simplified::Into(opcode, args) => body.rewrite(local, opcode, &args),
            Simplified::Nested { outer, inner, args, last } => {
                let inner = body.insert(local, inner, ty, &args);
                body.rewrite(local, outer, &[inner.into(), last]);
            }
            Simplified::Retyped(source) => {
                body.set_type(source, ty);
                body.replace(local, source);
            }
        }
        // A promise that the old instruction does not wrap says nothing about the new one.
        let still_holds = |it| match it {
            Decoration::NoSignedWrap | Decoration::NoUnsignedWrap => false,
            Decoration::RelaxedPrecision => !skips_full_precision(body, globals, local, &old_args),
            _ => true,
        };
        if !facts.has_only(body.tags(local), still_holds) {
            body.tags_mut(local).decorations = facts.keep_only(body.tags(local), still_holds);
        }
        erase_unused(body, facts, &old_args);
    }
    true
}

/// Whether an integer instruction no longer uses an argument that had full precision. What it reads
/// in its place may not fit a relaxed integer: `x >> 16` does, but `x` does not.
fn skips_full_precision(body: &Body, globals: &Globals, local: Local, old_args: &[Arg]) -> bool {
    let is_relaxed =
        |it| globals.has_decoration(body.tags(it).decorations, Decoration::RelaxedPrecision);
    let skipped = old_args.iter().filter(|arg| !body.args(local).contains(arg));
    globals.opcode(globals.scalar_type(body.ty(local))) == Op::TypeInt
        && !skipped.filter_map(|arg| arg.local()).all(is_relaxed)
}
