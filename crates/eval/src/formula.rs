//! An instruction as a straight list of operations on lanes, and running that on constants.

use smallvec::SmallVec;
use spirelet_grammar::Instruction;

use crate::{Accuracy, Modifiers, NumericType, Operation};

/// Where a lane comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneOrigin {
    /// The lane with this number, counting through all of the instruction's operands.
    Input(u32),
    /// The result of the step with this number.
    Step(u32),
    /// These bits.
    Constant(u64),
}

/// What an instruction computes, for operands of given types.
#[derive(Clone, Debug)]
pub struct Formula {
    /// Each operation with its operands, which come from earlier steps only. An operand that the
    /// operation does not take repeats the first.
    pub steps: SmallVec<[(Operation, [LaneOrigin; 3]); 4]>,
    /// The lanes of the result.
    pub results: SmallVec<[LaneOrigin; 4]>,
    /// How closely the specifications fix the result.
    pub accuracy: Accuracy,
}

/// An operand of [`evaluate`].
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// Its type.
    pub ty: NumericType,
    /// The bits of each lane, column by column.
    pub lanes: &'a [u64],
}

/// The result of [`evaluate`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluated {
    /// The bits of each lane. The members of a struct follow each other.
    pub lanes: SmallVec<[u64; 4]>,
    /// How far a device's result may be from these.
    pub accuracy: Accuracy,
}

/// Why [`evaluate`] has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unevaluated {
    /// SPIR-V leaves it undefined for these operands, as for a division by zero.
    Undefined,
    /// The instruction is no function of numbers, or does not take these types.
    Unsupported,
}

/// The result of an instruction on constants.
///
/// `results` holds the result's type, or the types of both members where that is a struct.
pub fn evaluate(
    instruction: Instruction,
    inputs: &[Input<'_>],
    results: &[NumericType],
    modifiers: Modifiers,
) -> Result<Evaluated, Unevaluated> {
    let types: SmallVec<[NumericType; 4]> = inputs.iter().map(|input| input.ty).collect();
    let formula = Formula::new(instruction, &types, results, modifiers)
        .filter(|_| inputs.iter().all(|input| input.lanes.len() == input.ty.count()))
        .ok_or(Unevaluated::Unsupported)?;
    let mut lanes = SmallVec::<[u64; 8]>::new();
    for input in inputs {
        lanes.extend(input.lanes.iter().map(|bits| bits & input.ty.lane.mask()));
    }
    let mut values = SmallVec::<[u64; 8]>::new();
    let read = |values: &[u64], term| match term {
        LaneOrigin::Input(at) => lanes[at as usize],
        LaneOrigin::Step(at) => values[at as usize],
        LaneOrigin::Constant(bits) => bits,
    };
    for (operation, operands) in &formula.steps {
        let operands = operands.map(|term| read(&values, term));
        if !operation.is_defined(operands) {
            return Err(Unevaluated::Undefined);
        }
        values.push(operation.apply(operands));
    }
    let lanes = formula.results.iter().map(|&term| read(&values, term)).collect();
    Ok(Evaluated { lanes, accuracy: formula.accuracy })
}
