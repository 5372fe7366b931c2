//! Subgroup instructions. Each is arithmetic around two kinds of step: a shuffle and a reduction.

use smallvec::smallvec;
use spirelet_dispatch::Result;
use spirelet_eval::LaneType::{self, Bool};
use spirelet_eval::Primitive::{self, *};
use spirelet_grammar::{GroupOperation, Opcode as Op, OperandKind, Scope};
use spirelet_words::{Id, Inst};

use super::Decoder;
use super::built_ins::LanePosition::{self, End, First, Next, Own};
use super::emit::{scalars, word_count};
use crate::routine::{Reduction, Register, Registers, Scan, Work};

/// What a reduction combines with, and its result for no lanes.
fn combination(opcode: Op, ty: LaneType) -> Option<(Primitive, u64)> {
    Some(match opcode {
        Op::GroupNonUniformIAdd => (IAdd, 0),
        Op::GroupNonUniformFAdd => (FAdd, 0),
        Op::GroupNonUniformIMul => (IMul, 1),
        Op::GroupNonUniformFMul => (FMul, ty.bits_of(1.0)),
        Op::GroupNonUniformSMin => (SMin, ty.sign_bit() - 1),
        Op::GroupNonUniformUMin => (UMin, ty.mask()),
        Op::GroupNonUniformFMin => (NMin, ty.bits_of(f64::INFINITY)),
        Op::GroupNonUniformSMax => (SMax, ty.sign_bit()),
        Op::GroupNonUniformUMax => (UMax, 0),
        Op::GroupNonUniformFMax => (NMax, ty.bits_of(f64::NEG_INFINITY)),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => (And, ty.mask()),
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => (Or, 0),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => (Xor, 0),
        _ => return None,
    })
}

impl<'a> Decoder<'a> {
    pub(super) fn subgroup_instruction(&mut self, inst: Inst<'a>) -> Result<Registers> {
        let size = self.routine.subgroup_size;
        // A subgroup that is not full would share its lanes with the next workgroup.
        self.routine.may_batch &= self.routine.invocations().is_multiple_of(size as usize);
        let has_scope = inst.grammar().and_then(|it| it.operands().first());
        let has_scope = has_scope.is_some_and(|it| it.kind == OperandKind::IdScope);
        if has_scope && Scope(self.literal(inst.word(3))?) != Scope::Subgroup {
            return Err(self.refusal(format!("{} beyond a subgroup", inst.name())));
        }
        let operands = inst.words_from(3 + usize::from(has_scope));
        let [a, b] = [0, 1].map(|at| operands.get(at).copied().unwrap_or(0));
        let lane = self.subgroup_lane();
        if let Some(source) = self.source_lane(inst.opcode(), operands, lane)? {
            let words = self.words(a)?;
            return Ok(self.shuffle(source, &words));
        }
        let word = match inst.opcode() {
            Op::GroupNonUniformElect => {
                let first = self.reduce_word(UMin, LaneType::I32, lane, size);
                self.compare(IEqual, lane, first)
            }
            Op::GroupNonUniformAll | Op::SubgroupAllKHR => self.vote(And, a, size)?,
            Op::GroupNonUniformAny | Op::SubgroupAnyKHR => self.vote(Or, a, size)?,
            Op::GroupNonUniformQuadAllKHR => self.vote(And, a, 4)?,
            Op::GroupNonUniformQuadAnyKHR => self.vote(Or, a, 4)?,
            Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => self.all_equal(a, lane)?,
            Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => {
                let (predicate, own) = (self.word(a)?, self.lanes_between(Own, Next));
                let word = |&bit| match self.select(predicate, bit, Register::ZERO) {
                    _ if bit == Register::ZERO => bit,
                    vote => self.reduce_word(Or, LaneType::I32, vote, size),
                };
                return Ok(own.iter().map(word).collect());
            }
            Op::GroupNonUniformInverseBallot => self.ballot_bit(a, lane)?,
            Op::GroupNonUniformBallotBitExtract => {
                let index = self.word(b)?;
                self.ballot_bit(a, index)?
            }
            Op::GroupNonUniformBallotBitCount => {
                let end = match GroupOperation(a) {
                    GroupOperation::InclusiveScan => Next,
                    GroupOperation::ExclusiveScan => Own,
                    _ => End,
                };
                let words = self.ballot_up_to(b, end)?;
                words.iter().fold(Register::ZERO, |sum, &word| {
                    let count = self.int(BitCount, word, word);
                    self.int(IAdd, sum, count)
                })
            }
            Op::GroupNonUniformBallotFindLSB => self.find_in_ballot(a, FindILsb, UMin)?,
            Op::GroupNonUniformBallotFindMSB => self.find_in_ballot(a, FindUMsb, SMax)?,
            _ => return self.reduction(inst, operands),
        };
        Ok([word, Register::ZERO][..self.size(inst.word(1))?.min(2)].into())
    }

    /// The lane that an instruction reads its first operand from, if it is some kind of shuffle.
    fn source_lane(
        &mut self,
        opcode: Op,
        operands: &[Id],
        lane: Register,
    ) -> Result<Option<Register>> {
        let size = self.routine.subgroup_size;
        let operand = |decoder: &mut Self| decoder.word(operands.get(1).copied().unwrap_or(0));
        let (primitive, cluster) = match opcode {
            Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR => {
                return Ok(Some(self.reduce_word(UMin, LaneType::I32, lane, size)));
            }
            Op::GroupNonUniformBroadcast
            | Op::GroupNonUniformShuffle
            | Op::SubgroupReadInvocationKHR => {
                return operand(self).map(Some);
            }
            Op::GroupNonUniformQuadSwap => {
                let direction = operand(self)?;
                let mask = self.int_with(IAdd, direction, 1);
                return Ok(Some(self.int(Xor, lane, mask)));
            }
            Op::GroupNonUniformQuadBroadcast => {
                let (index, first) = (operand(self)?, self.int_with(And, lane, !3));
                return Ok(Some(self.int(IAdd, first, index)));
            }
            Op::GroupNonUniformShuffleXor => (Xor, None),
            Op::GroupNonUniformShuffleUp => (ISub, None),
            Op::GroupNonUniformShuffleDown => (IAdd, None),
            Op::GroupNonUniformRotateKHR => {
                (IAdd, Some(operands.get(2).map_or(Ok(size), |&cluster| self.literal(cluster))?))
            }
            _ => return Ok(None),
        };
        let distance = operand(self)?;
        let moved = self.int(primitive, lane, distance);
        let Some(within) = cluster.map(|it| it.wrapping_sub(1)) else { return Ok(Some(moved)) };
        let (first, place) = (self.int_with(And, lane, !within), self.int_with(And, moved, within));
        Ok(Some(self.int(Or, first, place)))
    }

    fn shuffle(&mut self, source: Register, words: &[Register]) -> Registers {
        words.iter().map(|&word| self.step(Work::Shuffle, smallvec![source, word], 1)[0]).collect()
    }

    fn reduce_word(
        &mut self,
        primitive: Primitive,
        ty: LaneType,
        word: Register,
        cluster: u32,
    ) -> Register {
        let reduction = Reduction {
            operation: primitive.on(ty),
            identity: 0,
            cluster: cluster as usize,
            scan: Scan::All,
        };
        self.step(Work::Reduce(reduction.into()), smallvec![word, Register::ZERO], 1)[0]
    }

    fn vote(&mut self, primitive: Primitive, predicate: Id, cluster: u32) -> Result<Register> {
        let predicate = self.word(predicate)?;
        Ok(self.reduce_word(primitive, Bool, predicate, cluster))
    }

    fn all_equal(&mut self, value: Id, lane: Register) -> Result<Register> {
        let (ty, words) = (self.numeric_type(self.module.type_of(value))?.lane, self.words(value)?);
        let first = self.reduce_word(UMin, LaneType::I32, lane, self.routine.subgroup_size);
        let firsts = self.shuffle(first, &words);
        let equal = (if ty.format().is_some() { FEqual } else { IEqual }).between(ty, Bool);
        let mut all = self.constant(1);
        for (own, first) in scalars(&words, ty).zip(scalars(&firsts, ty)) {
            let [is_equal, _] = self.operate(equal, [own, first, own]);
            all = self.binary(And.on(Bool), all, is_equal);
        }
        Ok(self.reduce_word(And, Bool, all, self.routine.subgroup_size))
    }

    /// The words of a ballot, without the lanes from `end` on.
    fn ballot_up_to(&mut self, ballot: Id, end: LanePosition) -> Result<Registers> {
        let (words, kept) = (self.words(ballot)?, self.lanes_between(First, end));
        let pairs = words.iter().zip(kept).filter(|&(_, kept)| kept != Register::ZERO);
        Ok(pairs.map(|(&word, kept)| self.int(And, word, kept)).collect())
    }

    fn ballot_bit(&mut self, ballot: Id, index: Register) -> Result<Register> {
        let (wanted, mut chosen) = (self.int_with(ShiftRightLogical, index, 5), Register::ZERO);
        for (&word, at) in self.words(ballot)?.iter().zip(0..) {
            let at = self.constant(at);
            let is_it = self.compare(IEqual, wanted, at);
            chosen = self.select(is_it, word, chosen);
        }
        let shifted = self.int(ShiftRightLogical, chosen, index);
        Ok(self.int_with(And, shifted, 1))
    }

    /// The best of the bits that `find` gives for each word. No bit is -1, which `best` passes over.
    fn find_in_ballot(&mut self, ballot: Id, find: Primitive, best: Primitive) -> Result<Register> {
        let mut found = self.constant(u32::MAX);
        for (word, at) in self.ballot_up_to(ballot, End)?.into_iter().zip(0..) {
            let bit = self.int(find, word, word);
            let lane = self.int_with(Or, bit, at * 32);
            found = self.int(best, found, lane);
        }
        Ok(found)
    }

    fn reduction(&mut self, inst: Inst<'a>, operands: &[u32]) -> Result<Registers> {
        let (size, ty) = (self.routine.subgroup_size, self.numeric_type(inst.word(1))?.lane);
        let (Some((primitive, identity)), &[kind, value, ..]) =
            (combination(inst.opcode(), ty), operands)
        else {
            return Err(self.refusal(inst.name()));
        };
        let (scan, cluster) = match (GroupOperation(kind), operands.get(2)) {
            (GroupOperation::Reduce, _) => (Scan::All, size),
            (GroupOperation::InclusiveScan, _) => (Scan::Inclusive, size),
            (GroupOperation::ExclusiveScan, _) => (Scan::Exclusive, size),
            (GroupOperation::ClusteredReduce, Some(&cluster)) => {
                (Scan::All, self.literal(cluster)?)
            }
            (other, _) => return Err(self.refusal(format!("the group operation {other}"))),
        };
        if !cluster.is_power_of_two() || cluster > size {
            // A kernel may hold such a step for other sizes, and never come to it.
            let message = format!("a cluster of {cluster} does not fit a subgroup of {size}");
            self.step(Work::Fail(message.into()), Registers::new(), 0);
            return self.concatenated(&[value]);
        }
        let mut result = Registers::new();
        for halves in scalars(&self.words(value)?, ty) {
            let reduction = Reduction {
                operation: primitive.on(ty),
                identity,
                cluster: cluster as usize,
                scan,
            };
            result.extend(self.step(
                Work::Reduce(reduction.into()),
                halves[..].into(),
                word_count(ty),
            ));
        }
        Ok(result)
    }
}
