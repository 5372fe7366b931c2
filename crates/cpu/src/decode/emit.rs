//! Adding registers and steps to the routine.

use smallvec::smallvec;
use spirelet_eval::{LaneType, Operation, Primitive};

use super::Decoder;
use crate::routine::{Register, RegisterRole, Registers, RowStep, Work};

/// The low and high words of a scalar. The high word of one that fits in 32 bits is zero.
pub(super) type Halves = [Register; 2];

/// How many registers a scalar takes.
pub(super) fn word_count(ty: LaneType) -> usize {
    ty.width().div_ceil(32) as usize
}

/// The scalars in the registers of a value.
pub(super) fn scalars(words: &[Register], ty: LaneType) -> impl Iterator<Item = Halves> {
    words.chunks_exact(word_count(ty)).map(|it| [it[0], *it.get(1).unwrap_or(&Register::ZERO)])
}

impl Decoder<'_> {
    pub(super) fn register(&mut self, role: RegisterRole) -> Register {
        self.routine.roles.push(role);
        Register(self.routine.roles.len() as u32 - 1)
    }

    pub(super) fn temporaries(&mut self, count: usize) -> Registers {
        (0..count).map(|_| self.register(RegisterRole::Temporary)).collect()
    }

    pub(super) fn constant(&mut self, bits: u32) -> Register {
        if let Some(&register) = self.constants.get(&bits) {
            return register;
        }
        let register = self.register(RegisterRole::Constant(bits));
        self.constants.insert(bits, register);
        register
    }

    pub(super) fn wide_constant(&mut self, bits: u64) -> Halves {
        [self.constant(bits as u32), self.constant((bits >> 32) as u32)]
    }

    /// The value of a register that holds a constant.
    pub(super) fn known(&self, register: Register) -> Option<u32> {
        match self.routine.roles[register.index()] {
            RegisterRole::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub(super) fn add_step(&mut self, work: Work, inputs: Registers, outputs: Registers) {
        self.work += 1;
        let step = RowStep { work, inputs, outputs, offset: self.offset as u32 };
        self.routine.blocks[self.block].steps.push(step);
    }

    /// Adds a step, and gives its new outputs.
    pub(super) fn step(&mut self, work: Work, inputs: Registers, outputs: usize) -> Registers {
        let outputs = self.temporaries(outputs);
        self.add_step(work, inputs, outputs.clone());
        outputs
    }

    pub(super) fn copy(&mut self, from: Register) -> Register {
        self.step(Work::Copy, smallvec![from], 1)[0]
    }

    /// The result of an operation. It takes a step unless it is known already.
    pub(super) fn operate(&mut self, operation: Operation, operands: [Halves; 3]) -> Halves {
        let bits = |[low, high]: Halves| {
            Some(u64::from(self.known(low)?) | u64::from(self.known(high)?) << 32)
        };
        let is_integer = operation.result.format().is_none();
        let outputs = match (operation.primitive, operands.map(bits)) {
            (_, [Some(a), Some(b), Some(c)]) => {
                return self.wide_constant(operation.apply([a, b, c]));
            }
            (Primitive::Select, [Some(condition), ..]) => {
                return operands[2 - (condition & 1) as usize];
            }
            (Primitive::IAdd, [Some(0), ..]) | (Primitive::IMul, [Some(1), ..]) => {
                return operands[1];
            }
            (Primitive::IAdd | Primitive::ISub, [_, Some(0), _]) if is_integer => {
                return operands[0];
            }
            (Primitive::IMul | Primitive::UDiv, [_, Some(1), _]) => return operands[0],
            (Primitive::UDiv, [_, Some(divisor), _]) if divisor.is_power_of_two() => {
                let distance = self.wide_constant(divisor.ilog2().into());
                let shift = Operation { primitive: Primitive::ShiftRightLogical, ..operation };
                return self.operate(shift, [operands[0], distance, distance]);
            }
            (Primitive::UMod, [_, Some(divisor), _]) if divisor.is_power_of_two() => {
                let mask = self.wide_constant(divisor - 1);
                let and = Operation { primitive: Primitive::And, ..operation };
                return self.operate(and, [operands[0], mask, mask]);
            }
            _ => match operation.row_loop() {
                Some(run) => {
                    let inputs = operands.iter().map(|it| it[0]).collect();
                    self.step(Work::Compute(run, operation.into()), inputs, 1)
                }
                None => {
                    let inputs = operands.as_flattened().into();
                    self.step(Work::Apply(operation.into()), inputs, word_count(operation.result))
                }
            },
        };
        [outputs[0], *outputs.get(1).unwrap_or(&Register::ZERO)]
    }

    /// An operation on two scalars of up to 32 bits.
    pub(super) fn binary(&mut self, operation: Operation, a: Register, b: Register) -> Register {
        self.operate(operation, [a, b, a].map(|it| [it, Register::ZERO]))[0]
    }

    /// Arithmetic on two 32-bit integers.
    pub(super) fn int(&mut self, primitive: Primitive, a: Register, b: Register) -> Register {
        self.binary(primitive.on(LaneType::I32), a, b)
    }

    /// Arithmetic on a 32-bit integer and a constant.
    pub(super) fn int_with(&mut self, primitive: Primitive, a: Register, b: u32) -> Register {
        let b = self.constant(b);
        self.int(primitive, a, b)
    }

    /// A comparison of two 32-bit integers.
    pub(super) fn compare(&mut self, primitive: Primitive, a: Register, b: Register) -> Register {
        self.binary(primitive.between(LaneType::I32, LaneType::Bool), a, b)
    }

    pub(super) fn select(&mut self, condition: Register, yes: Register, no: Register) -> Register {
        let inputs = [LaneType::Bool, LaneType::I32, LaneType::I32];
        let operation = Operation { inputs, ..Primitive::Select.on(LaneType::I32) };
        self.operate(operation, [condition, yes, no].map(|it| [it, Register::ZERO]))[0]
    }
}
