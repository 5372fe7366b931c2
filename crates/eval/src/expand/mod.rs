//! Spelling each instruction as a [`Formula`].
//!
//! Most instructions apply one primitive to each lane, and are a row in `lanewise`. The others are
//! written in `compound` as ordinary expressions on [`Symbol`]s, which record their steps.

mod compound;
mod geometry;
mod lanewise;
mod symbol;

use smallvec::SmallVec;
use spirelet_grammar::Instruction;

use self::symbol::{Recorder, Symbol, Symbols};
use crate::{Formula, LaneType, Modifiers, NumericType};

/// The most lanes in a value. Long vectors have the most.
const MOST_LANES: usize = 1 << 16;

/// Whether the instruction is a function of numbers that this crate knows.
pub fn is_supported(instruction: Instruction) -> bool {
    lanewise::find(instruction).is_some() || compound::find(instruction).is_some()
}

/// One use of an instruction.
struct Invoked<'a> {
    recorder: &'a Recorder,
    operands: SmallVec<[Symbols<'a>; 4]>,
    types: &'a [NumericType],
    results: &'a [NumericType],
}

impl<'a> Invoked<'a> {
    /// The operands, if there are that many.
    fn operands<const N: usize>(&self) -> Option<[&[Symbol<'a>]; N]> {
        (self.operands.len() == N).then(|| std::array::from_fn(|at| &self.operands[at][..]))
    }

    /// The type of the result's lanes.
    fn out(&self) -> LaneType {
        self.results[0].lane
    }

    /// `compute` of each lane of the operands. A scalar operand stands for every lane.
    fn each<const N: usize>(
        &self,
        compute: impl Fn([Symbol<'a>; N]) -> Symbol<'a>,
    ) -> Option<Symbols<'a>> {
        let (operands, count) = (self.operands::<N>()?, self.results[0].count());
        operands.iter().all(|lanes| lanes.len() == 1 || lanes.len() == count).then_some(())?;
        Some((0..count).map(|at| compute(operands.map(|lanes| lanes[at % lanes.len()]))).collect())
    }
}

impl Formula {
    /// The formula of an instruction, if it is a function of numbers that takes these types.
    ///
    /// `results` holds the result's type, or the types of both members where that is a struct.
    /// `Modf` and `Frexp` are taken to give that struct too, and so have no pointer operand.
    pub fn new(
        instruction: Instruction,
        inputs: &[NumericType],
        results: &[NumericType],
        modifiers: Modifiers,
    ) -> Option<Self> {
        let is_sound = |ty: &NumericType| {
            (1..=64).contains(&ty.lane.width()) && (1..=MOST_LANES).contains(&ty.count())
        };
        (!results.is_empty() && inputs.iter().chain(results).all(is_sound)).then_some(())?;
        let recorder = Recorder::new(modifiers);
        let operands = recorder.inputs(inputs);
        let invoked = Invoked { recorder: &recorder, operands, types: inputs, results };
        let lanes = match lanewise::find(instruction) {
            Some(row) => row.expand(&invoked)?,
            None => compound::find(instruction)?(&invoked)?,
        };
        let wanted = results.iter().flat_map(|ty| std::iter::repeat_n(ty.lane, ty.count()));
        lanes.iter().map(|lane| lane.ty).eq(wanted).then(|| recorder.finish(&lanes))
    }
}
