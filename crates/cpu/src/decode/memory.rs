//! Loads, stores, atomics and barriers.

use smallvec::smallvec;
use spirelet_dispatch::Result;
use spirelet_eval::{LaneType, Primitive};
use spirelet_grammar::{Decoration, MemoryAccess, MemorySemantics, Opcode, Scope};
use spirelet_words::{Inst, Type};

use super::Decoder;
use super::emit::{scalars, word_count};
use super::pointers::Pointing;
use crate::routine::{AtomicUpdate, Home, Meeting, Register, Registers, Space, Work};

fn pointer_inputs(pointer: &Pointing) -> Registers {
    [pointer.region].into_iter().chain(pointer.indices.iter().map(|it| it.0)).collect()
}

impl<'a> Decoder<'a> {
    pub(super) fn memory_instruction(&mut self, inst: Inst<'a>) -> Result<Registers> {
        match inst.opcode() {
            Opcode::Load => {
                let pointer = self.pointer(inst.word(3))?;
                let sees_others = MemoryAccess::Volatile.0 | MemoryAccess::MakePointerVisible.0;
                self.routine.may_batch &=
                    inst.word(4) & sees_others == 0 || pointer.space == Space::Workgroup;
                self.load(&pointer)
            }
            Opcode::Store => {
                let (pointer, words) = (self.pointer(inst.word(1))?, self.words(inst.word(2))?);
                self.store(&pointer, &words)
            }
            Opcode::CopyMemory => {
                let (target, source) = (self.pointer(inst.word(1))?, self.pointer(inst.word(2))?);
                let words = self.load(&source)?;
                self.store(&target, &words)
            }
            Opcode::ArrayLength => self.array_length(inst),
            Opcode::PtrEqual => self.as_if(inst, Opcode::IEqual, inst.words_from(3)),
            Opcode::PtrNotEqual => self.as_if(inst, Opcode::INotEqual, inst.words_from(3)),
            Opcode::PtrDiff => self.pointer_difference(inst),
            _ => Err(self.refusal(inst.name())),
        }
    }

    /// The rows that a pointer names, if it is to a fixed place in private memory.
    fn fixed_rows(&mut self, pointer: &Pointing) -> Result<Option<Registers>> {
        // The checks follow each access, so they need it to stay one.
        let is_fixed = pointer.indices.is_empty() && !self.routine.is_checked;
        let root = pointer.root.filter(|_| is_fixed).map(|it| self.routine.variables[it].home);
        let Some(Home::Rows { first, words }) = root else { return Ok(None) };
        let (start, size) = (pointer.offset / 4, self.size(pointer.pointee)?);
        let start = usize::try_from(start).ok().filter(|start| start + size <= words);
        Ok(start
            .map(|start| (start..start + size).map(|at| Register(first.0 + at as u32)).collect()))
    }

    pub(super) fn load(&mut self, pointer: &Pointing) -> Result<Registers> {
        if let Some(rows) = self.fixed_rows(pointer)? {
            return Ok(if pointer.is_input {
                rows
            } else {
                rows.iter().map(|&it| self.copy(it)).collect()
            });
        }
        let opaque = self.module.without_arrays(pointer.pointee);
        if pointer.space == Space::Descriptor
            && matches!(
                self.module.ty(opaque),
                Type::Image(_) | Type::Sampler | Type::SampledImage { .. }
            )
        {
            // The value of an image or a sampler is the region of its descriptor.
            let size = self.size(opaque)?;
            let words = 0..self.size(pointer.pointee)?;
            return Ok(words
                .map(|at| self.int_with(Primitive::IAdd, pointer.region, (at / size) as u32))
                .collect());
        }
        let addressing = self.addressing_of(pointer)?;
        let count = addressing.pieces.len();
        Ok(self.step(Work::Load(addressing.into()), pointer_inputs(pointer), count))
    }

    /// Notes a write of at least this many bytes. Variable 0 stands for whatever a pointer of
    /// unknown origin can reach.
    pub(super) fn note_write(&mut self, variable: Option<usize>, bytes: u32) {
        let narrowest = &mut self.routine.variables[variable.unwrap_or(0)].narrowest_write;
        *narrowest = Some(narrowest.unwrap_or(bytes).min(bytes));
    }

    pub(super) fn store(&mut self, pointer: &Pointing, words: &[Register]) -> Result<Registers> {
        if let Some(rows) = self.fixed_rows(pointer)? {
            for (&row, &word) in rows.iter().zip(words) {
                self.add_step(Work::Keep, smallvec![word], smallvec![row]);
            }
            return Ok(Registers::new());
        }
        let (addressing, mut inputs) = (self.addressing_of(pointer)?, pointer_inputs(pointer));
        if pointer.space != Space::Private {
            addressing.pieces.iter().for_each(|it| self.note_write(pointer.root, it.bytes));
        }
        inputs.extend_from_slice(
            words.get(..addressing.pieces.len()).ok_or_else(|| self.malformed())?,
        );
        Ok(self.step(Work::Store(addressing.into()), inputs, 0))
    }

    fn array_length(&mut self, inst: Inst<'a>) -> Result<Registers> {
        let (mut array, member) =
            (Pointing::clone(&*self.pointer(inst.word(3))?), self.constant(inst.word(4)));
        self.descend(&mut array, member)?;
        let stride = self.module.decoration(array.pointee, Decoration::ArrayStride);
        let stride =
            stride.filter(|_| array.space == Space::Descriptor).ok_or_else(|| self.malformed())?;
        let [start, region] = self.pointer_words(&array);
        let size = self.step(Work::BufferSize, smallvec![region], 1)[0];
        let room = self.int(Primitive::USubSat, size, start);
        let length = [self.int_with(Primitive::UDiv, room, stride), Register::ZERO];
        Ok(length[..word_count(self.lane_type(inst.word(1))?)].into())
    }

    fn pointer_difference(&mut self, inst: Inst<'a>) -> Result<Registers> {
        let pointer = self.pointer(inst.word(3))?;
        let stride = match self
            .module
            .decoration(self.module.type_of(inst.word(3)), Decoration::ArrayStride)
        {
            Some(stride) if pointer.space != Space::Workgroup => stride,
            _ => self.footprint(pointer.pointee, pointer.packing)?.bytes,
        };
        let (a, b) = (self.word(inst.word(3))?, self.word(inst.word(4))?);
        let bytes = self.int(Primitive::ISub, a, b);
        let elements = [self.int_with(Primitive::SDiv, bytes, stride), Register::ZERO];
        let ty = self.lane_type(inst.word(1))?;
        let widen = Primitive::SConvert.between(LaneType::I32, ty);
        Ok(self.operate(widen, [elements; 3])[..word_count(ty)].into())
    }

    pub(super) fn atomic(&mut self, inst: Inst<'a>) -> Result<Registers> {
        use Opcode as Op;
        let first = if inst.opcode() == Op::AtomicStore { 1 } else { 3 };
        let pointer = self.pointer(inst.word(first))?;
        let ty = self.lane_type(pointer.pointee)?;
        let combine = |primitive: Primitive| AtomicUpdate::Combine(primitive.on(ty));
        let update = match inst.opcode() {
            Op::AtomicLoad => AtomicUpdate::Load,
            Op::AtomicStore | Op::AtomicExchange => AtomicUpdate::Exchange,
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                AtomicUpdate::CompareExchange
            }
            Op::AtomicIAdd | Op::AtomicIIncrement => combine(Primitive::IAdd),
            Op::AtomicISub | Op::AtomicIDecrement => combine(Primitive::ISub),
            Op::AtomicSMin => combine(Primitive::SMin),
            Op::AtomicUMin => combine(Primitive::UMin),
            Op::AtomicSMax => combine(Primitive::SMax),
            Op::AtomicUMax => combine(Primitive::UMax),
            Op::AtomicAnd => combine(Primitive::And),
            Op::AtomicOr => combine(Primitive::Or),
            Op::AtomicXor => combine(Primitive::Xor),
            Op::AtomicFAddEXT => combine(Primitive::FAdd),
            Op::AtomicFMinEXT => combine(Primitive::NMin),
            Op::AtomicFMaxEXT => combine(Primitive::NMax),
            _ => return Err(self.refusal(inst.name())),
        };
        if pointer.space == Space::Private {
            return Err(self.refusal("atomics on private memory"));
        }
        if !matches!(update, AtomicUpdate::Load) {
            self.note_write(pointer.root, ty.width() / 8);
        }
        // A workgroup that waits for another one of its batch would wait forever.
        self.routine.may_batch &= pointer.space == Space::Workgroup;
        if self.orders_memory(inst.word(first + 2))? {
            self.step(Work::Barrier(Meeting::Fence), Registers::new(), 0);
        }
        let after_semantics =
            first + 3 + usize::from(matches!(update, AtomicUpdate::CompareExchange));
        let operands = self.concatenated(inst.words_from(after_semantics))?;
        // An increment and a decrement have no operand, and work as if it were 1.
        let one = self.wide_constant(1);
        let mut inputs = pointer_inputs(&pointer);
        inputs.extend(scalars(&operands, ty).chain([one; 2]).take(2).flatten());
        let work = Work::Atomic((self.addressing_of(&pointer)?, update).into());
        Ok(self.step(work, inputs, word_count(ty)))
    }

    /// Whether memory semantics order the accesses before an instruction with those after it.
    fn orders_memory(&mut self, semantics: u32) -> Result<bool> {
        let orders = MemorySemantics::Release.0
            | MemorySemantics::AcquireRelease.0
            | MemorySemantics::SequentiallyConsistent.0;
        Ok(self.literal(semantics)? & orders != 0)
    }

    pub(super) fn barrier(&mut self, inst: Inst<'a>) -> Result<Registers> {
        let meeting = match (inst.opcode(), Scope(self.literal(inst.word(1))?)) {
            (Opcode::MemoryBarrier, _) => Meeting::Fence,
            (_, Scope::Subgroup) => Meeting::Subgroup,
            (_, Scope::Workgroup) => Meeting::Workgroup,
            (_, Scope::Invocation) => return Ok(Registers::new()),
            (_, scope) => return Err(self.refusal(format!("a barrier of the scope {scope}"))),
        };
        let reaches_others = meeting != Meeting::Fence
            && matches!(Scope(self.literal(inst.word(2))?), Scope::Device | Scope::QueueFamily);
        if reaches_others && self.orders_memory(inst.word(3))? {
            self.step(Work::Barrier(Meeting::Fence), Registers::new(), 0);
        }
        Ok(self.step(Work::Barrier(meeting), Registers::new(), 0))
    }
}
