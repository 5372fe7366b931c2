//! The built-in inputs, computed from the few registers that are given.

use smallvec::smallvec;
use spirelet_dispatch::Result;
use spirelet_eval::Primitive::{And, BitFieldMask, IAdd, IMul, ISub, ShiftRightLogical, UMax, Xor};
use spirelet_grammar::BuiltIn;

use super::Decoder;
use crate::routine::{Register, Registers};

impl Decoder<'_> {
    pub(super) fn built_in(&mut self, built_in: BuiltIn) -> Result<Registers> {
        let (size, subgroup_size) = (self.routine.block_size, self.routine.subgroup_size);
        let local =
            [0, 1, 2].map(|at| if size[at] == 1 { Register::ZERO } else { Register::LOCAL_ID[at] });
        Ok(match built_in {
            BuiltIn::LocalInvocationId => local[..].into(),
            BuiltIn::LocalInvocationIndex => smallvec![Register::LOCAL_INDEX],
            BuiltIn::WorkgroupId => Register::WORKGROUP_ID[..].into(),
            BuiltIn::NumWorkgroups => Register::GRID[..].into(),
            BuiltIn::WorkgroupSize => size.iter().map(|&it| self.constant(it)).collect(),
            BuiltIn::GlobalInvocationId => {
                let along = |at: usize| {
                    let first = self.int_with(IMul, Register::WORKGROUP_ID[at], size[at]);
                    self.int(IAdd, first, local[at])
                };
                (0..3).map(along).collect()
            }
            BuiltIn::DeviceIndex => smallvec![Register::ZERO],
            BuiltIn::SubgroupSize => smallvec![self.constant(subgroup_size)],
            BuiltIn::NumSubgroups => {
                smallvec![
                    self.constant((self.routine.invocations() as u32).div_ceil(subgroup_size))
                ]
            }
            BuiltIn::SubgroupId => {
                smallvec![self.int_with(
                    ShiftRightLogical,
                    Register::LOCAL_INDEX,
                    subgroup_size.ilog2()
                )]
            }
            BuiltIn::SubgroupLocalInvocationId => smallvec![self.subgroup_lane()],
            BuiltIn::SubgroupLtMask => self.lanes_between(LanePosition::First, LanePosition::Own),
            BuiltIn::SubgroupLeMask => self.lanes_between(LanePosition::First, LanePosition::Next),
            BuiltIn::SubgroupEqMask => self.lanes_between(LanePosition::Own, LanePosition::Next),
            BuiltIn::SubgroupGeMask => self.lanes_between(LanePosition::Own, LanePosition::End),
            BuiltIn::SubgroupGtMask => self.lanes_between(LanePosition::Next, LanePosition::End),
            _ => return Err(self.refusal(format!("the built-in {built_in}"))),
        })
    }

    /// An invocation's number in its subgroup.
    pub(super) fn subgroup_lane(&mut self) -> Register {
        self.int_with(And, Register::LOCAL_INDEX, self.routine.subgroup_size - 1)
    }

    /// The four words of a ballot with the lanes from `start` up to `end`.
    pub(super) fn lanes_between(&mut self, start: LanePosition, end: LanePosition) -> Registers {
        let [start, end] = [start, end].map(|edge| match edge {
            LanePosition::First => Register::ZERO,
            LanePosition::Own => self.subgroup_lane(),
            LanePosition::Next => {
                let own = self.subgroup_lane();
                self.int_with(IAdd, own, 1)
            }
            LanePosition::End => self.constant(self.routine.subgroup_size),
        });
        let word = |at: u32| {
            let [start, end] = [start, end].map(|count| self.lowest_lanes(count, at));
            self.int(Xor, start, end)
        };
        (0..4).map(word).collect()
    }

    /// One word of the ballot that has the first `count` lanes.
    fn lowest_lanes(&mut self, count: Register, word: u32) -> Register {
        if word * 32 >= self.routine.subgroup_size {
            return Register::ZERO;
        }
        let count = self.int_with(UMax, count, word * 32);
        let count = self.int_with(ISub, count, word * 32);
        self.int(BitFieldMask, Register::ZERO, count)
    }
}

/// A place among the lanes of a subgroup.
#[derive(Clone, Copy)]
pub(super) enum LanePosition {
    First,
    Own,
    Next,
    End,
}
