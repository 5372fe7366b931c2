//! The result of an instruction whose arguments are all constants, from the one evaluator.

use smallvec::SmallVec;
use spirelet_eval::{Accuracy, FloatFormat, Input, LaneType, Modifiers, NumericType};
use spirelet_flat::{Arg, Args, Body, ConstantLanes, GlobalId, Globals, Local};
use spirelet_grammar::{Decoration, Opcode as Op};

use crate::facts::Facts;

fn numeric_type(globals: &Globals, ty: GlobalId) -> Option<NumericType> {
    let (declaration, count) = (&globals[ty], globals[ty].arg(1).literal());
    let lane = match declaration.opcode() {
        Op::TypeBool => LaneType::Bool,
        Op::TypeInt => LaneType::Int(globals.width(ty).filter(|width| (1..=64).contains(width))?),
        Op::TypeFloat => {
            let encoding = declaration.args.get(1).map(|it| it.literal());
            LaneType::Float(FloatFormat::of(globals.width(ty)?, encoding)?)
        }
        opcode @ (Op::TypeVector | Op::TypeMatrix) => {
            let part = numeric_type(globals, declaration.arg(0).global())?;
            return Some(match opcode {
                Op::TypeVector => NumericType { rows: count, ..part },
                _ => NumericType { columns: count, ..part },
            });
        }
        _ => return None,
    };
    Some(NumericType::scalar(lane))
}

/// What `local` gives when it has these arguments. A result that SPIR-V leaves undefined is left to
/// the device, and so is one that a float control of the module could change.
pub(crate) fn evaluate(
    body: &Body,
    facts: &Facts<'_>,
    local: Local,
    args: &[Arg],
) -> Option<GlobalId> {
    let (globals, ty) = (facts.globals, body.ty(local));
    let is_known = |&arg: &Arg| matches!(arg, Arg::Literal(_)) || globals.is_constant(arg);
    (!args.is_empty() && args.iter().all(is_known) && facts.is_plain(body, local)).then_some(())?;
    if body.opcode(local) == Op::CompositeExtract {
        let part = |whole: GlobalId, index: &Arg| globals.part(whole.into(), index.literal());
        return args[1..]
            .iter()
            .try_fold(args[0].global(), part)
            .filter(|&it| globals.is_constant(it.into()));
    }
    let instruction =
        body.operator(local).instruction().filter(|&it| spirelet_eval::is_supported(it))?;
    let mut operands = SmallVec::<[(NumericType, ConstantLanes); 3]>::new();
    for &arg in args {
        operands.push((numeric_type(globals, body.type_of(globals, arg))?, globals.lanes(arg)?));
    }
    let is_pair = globals.opcode(ty) == Op::TypeStruct;
    let members =
        if is_pair { Args::from_slice(&globals[ty].args) } else { Args::from_slice(&[ty.into()]) };
    let results = members.iter().map(|member| numeric_type(globals, member.global()));
    let results = Option::<SmallVec<[NumericType; 2]>>::from_iter(results)?;
    let inputs = SmallVec::<[Input<'_>; 3]>::from_iter(
        operands.iter().map(|(ty, lanes)| Input { ty: *ty, lanes }),
    );
    let has_floats =
        results.iter().chain(inputs.iter().map(|it| &it.ty)).any(|it| it.lane.format().is_some());
    let can_fold = !has_floats || facts.has_usual_floats || body.opcode(local) == Op::Bitcast;
    (can_fold && globals.allows_constants(ty)).then_some(())?;

    let result =
        spirelet_eval::evaluate(instruction, &inputs, &results, Modifiers::default()).ok()?;
    // A precise result must be the device's own, so that every shader that computes it agrees.
    let is_precise =
        globals.has_decoration(body.tags(local).decorations, Decoration::NoContraction);
    (!is_precise || result.accuracy != Accuracy::Approximate).then_some(())?;
    let mut rest = &result.lanes[..];
    let mut parts = Args::new();
    for (member, ty) in members.iter().zip(&results) {
        parts.push(globals.from_lanes(member.global(), rest.split_off(..ty.count())?).into());
    }
    Some(if is_pair {
        globals.intern(Op::ConstantComposite, ty, &parts)
    } else {
        parts[0].global()
    })
}
