//! Lets a signed and an unsigned constant with the same bits be one constant.
//!
//! Most integer instructions do not care about the signedness of their arguments. If only such
//! instructions use a constant, and the module needs its twin anyway, they can use the twin.

use hashbrown::HashMap;
use spirelet_flat::{Arg, FlatModule, GlobalId};
use spirelet_grammar::Opcode as Op;

use crate::facts::Goal;

/// Whether the signedness of an instruction's result and of its arguments is free.
#[rustfmt::skip]
pub(crate) fn ignores_sign(opcode: Op) -> bool {
    matches!(
        opcode,
        Op::IAdd | Op::ISub | Op::IMul | Op::SNegate | Op::SDiv | Op::SRem | Op::SMod | Op::Not
            | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::ShiftLeftLogical
            | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::SConvert
    )
}

/// Whether the signedness of an instruction's arguments is free.
#[rustfmt::skip]
pub(crate) fn takes_any_sign(opcode: Op) -> bool {
    ignores_sign(opcode) || matches!(
        opcode,
        Op::IEqual | Op::INotEqual | Op::ULessThan | Op::ULessThanEqual | Op::UGreaterThan
            | Op::UGreaterThanEqual | Op::SLessThan | Op::SLessThanEqual | Op::SGreaterThan
            | Op::SGreaterThanEqual | Op::ConvertSToF | Op::ConvertUToF | Op::UConvert
            | Op::AccessChain
    )
}

pub(crate) fn share_constants(module: &mut FlatModule, _: Goal) {
    let globals = &module.globals;
    // Only a number below the sign bit reads the same either way to every later tool.
    let number = |arg: Arg| {
        let ty = globals[arg.global()].ty;
        let is_word = globals.opcode(ty) == Op::TypeInt && globals.width(ty) == Some(32);
        globals.bits(arg).filter(|&bits| is_word && bits >> 31 == 0)
    };
    // By number, the first constant that must keep its type, or else the first of all.
    let mut chosen = HashMap::<u64, (GlobalId, bool)>::new();
    let mut offer = |arg: Arg, is_fixed: bool| {
        if let Some(number) = number(arg) {
            let best = chosen.entry(number).or_insert((arg.global(), is_fixed));
            if is_fixed && !best.1 {
                *best = (arg.global(), true);
            }
        }
    };
    module.declared.iter().flat_map(|&id| &globals[id].args).for_each(|&arg| offer(arg, true));
    for body in &module.bodies {
        for local in body.locals() {
            body.args(local)
                .iter()
                .for_each(|&arg| offer(arg, !takes_any_sign(body.opcode(local))));
        }
    }
    for body in &mut module.bodies {
        for local in Vec::from_iter(body.locals().filter(|&it| takes_any_sign(body.opcode(it)))) {
            for index in 0..body.args(local).len() {
                if let Some(number) = number(body.arg(local, index)) {
                    body.set_arg(local, index, chosen[&number].0);
                }
            }
        }
    }
}
