//! Expressions, which are straight code, and the places that can be loaded and stored.

use spirelet_grammar::{Opcode as Op, Scope, StorageClass};

use super::{Generator, Id, Pointer, SLOTS, Sort};

/// About how many statements a whole run may take.
const WORK: u32 = 600;

const NUMBERS: [u32; 12] = [0, 0, 1, 1, 2, 3, 4, 8, 31, 255, 1 << 31, u32::MAX];

#[rustfmt::skip]
const COMPARISONS: [Op; 8] = [
    Op::IEqual, Op::INotEqual, Op::ULessThan, Op::UGreaterThanEqual, Op::UGreaterThan,
    Op::ULessThanEqual, Op::SLessThan, Op::SGreaterThanEqual,
];

impl Generator {
    pub(super) fn constant(&mut self, sort: Sort) -> Id {
        let ty = Some(self.ty(sort));
        let (opcode, operands) = match sort {
            Sort::Word => (Op::Constant, vec![self.pick(&NUMBERS)]),
            Sort::Bool => (self.pick(&[Op::ConstantTrue, Op::ConstantFalse]), vec![]),
            _ if self.below(4) == 0 => (Op::ConstantNull, vec![]),
            _ => {
                (Op::ConstantComposite, sort.parts().iter().map(|&it| self.constant(it)).collect())
            }
        };
        self.declare(opcode, ty, &operands)
    }

    /// A word below a power of two, which is a constant half of the time.
    pub(super) fn index(&mut self, limit: u32) -> Id {
        if self.below(2) == 0 {
            let index = self.below(limit);
            return self.number(index);
        }
        let operands = [self.value(Sort::Word, 1), self.number(limit - 1)];
        self.compute(Op::BitwiseAnd, Sort::Word, &operands)
    }

    /// One of this invocation's slots of the buffer.
    pub(super) fn slot(&mut self, index: Id) -> Id {
        let operands = [self.compute(Op::Load, Sort::Word, &[self.invocation]), self.number(SLOTS)];
        let first = self.compute(Op::IMul, Sort::Word, &operands);
        let path =
            [self.buffer, self.number(0), self.compute(Op::IAdd, Sort::Word, &[first, index])];
        let ty = self.pointer_type(StorageClass::StorageBuffer, Sort::Word);
        self.typed(Op::AccessChain, ty, &path)
    }

    /// A variable, or a part of one.
    pub(super) fn place(&mut self) -> Pointer {
        let mut pointer = self.pick(&self.pointers.clone());
        while !pointer.sort.parts().is_empty() && self.below(4) > 0 {
            let member = self.below(3);
            let (sort, class) = (pointer.sort.parts()[member as usize], pointer.class);
            let is_fixed = pointer.sort == Sort::Record || self.below(3) > 0;
            let index = if is_fixed { self.number(member) } else { self.index(4) };
            let ty = self.pointer_type(class, sort);
            pointer =
                Pointer { id: self.typed(Op::AccessChain, ty, &[pointer.id, index]), class, sort };
        }
        pointer
    }

    fn leaf(&mut self, sort: Sort) -> Id {
        let known = Vec::from_iter(
            self.values.iter().rev().filter(|it| it.0 == sort).take(6).map(|it| it.1),
        );
        match self.below(8) {
            0..3 if !known.is_empty() => return self.pick(&known),
            3 if sort == Sort::Word => {
                let index = self.below(SLOTS);
                let index = self.number(index);
                let slot = self.slot(index);
                return self.compute(Op::Load, sort, &[slot]);
            }
            4 | 5 => return self.constant(sort),
            _ => {}
        }
        match (0..4).map(|_| self.place()).find(|place| place.sort == sort) {
            Some(place) => self.compute(Op::Load, sort, &[place.id]),
            None => self.constant(sort),
        }
    }

    fn call(&mut self, sort: Sort) -> Option<Id> {
        let left = WORK.saturating_sub(self.work) / self.repeats;
        let callee = *self.callees.iter().rfind(|it| it.sort == sort && it.work <= left)?;
        self.work += callee.work * self.repeats;
        let mut variables = self.pointers.iter().filter(|it| it.class == StorageClass::Function);
        let variable = variables.find(|it| it.sort == sort).copied();
        let variable = variable.unwrap_or_else(|| self.variable(sort));
        let operands = [callee.id, self.value(Sort::Word, 1), variable.id];
        Some(self.compute(Op::FunctionCall, sort, &operands))
    }

    pub(super) fn value(&mut self, sort: Sort, depth: u32) -> Id {
        if depth == 0 {
            return self.leaf(sort);
        }
        let mut of = |it: &mut Self, sort| {
            let depth = it.below(depth).max(it.below(depth));
            it.value(sort, depth)
        };
        let parts = sort.parts();
        let (opcode, operands) = match (sort, self.below(16)) {
            (_, 0 | 1) => return self.call(sort).unwrap_or_else(|| self.leaf(sort)),
            (Sort::Word | Sort::Bool, 2) => {
                (Op::Select, vec![of(self, Sort::Bool), of(self, sort), of(self, sort)])
            }
            (Sort::Bool, 3) => (Op::LogicalNot, vec![of(self, sort)]),
            (Sort::Bool, 4..7) => {
                let opcode = self.pick(&[
                    Op::LogicalAnd,
                    Op::LogicalOr,
                    Op::LogicalEqual,
                    Op::LogicalNotEqual,
                ]);
                (opcode, vec![of(self, sort), of(self, sort)])
            }
            (Sort::Bool, 7..11) => (Op::IEqual, vec![self.index(2), self.index(2)]),
            (Sort::Bool, _) => {
                (self.pick(&COMPARISONS), vec![of(self, Sort::Word), of(self, Sort::Word)])
            }
            (Sort::Word, 3) => {
                let whole = self.pick(&[Sort::Vector, Sort::Array]);
                (Op::CompositeExtract, vec![of(self, whole), self.below(4)])
            }
            (Sort::Word, 4) => (
                Op::CompositeExtract,
                vec![of(self, Sort::Record), 1 + self.below(2), self.below(4)],
            ),
            (Sort::Word, 5) => {
                (Op::VectorExtractDynamic, vec![of(self, Sort::Vector), self.index(4)])
            }
            (Sort::Word, 6 | 7) => {
                let opcode = self.pick(&[
                    Op::ShiftLeftLogical,
                    Op::ShiftRightLogical,
                    Op::ShiftRightArithmetic,
                ]);
                (opcode, vec![of(self, sort), self.index(32)])
            }
            (Sort::Word, 8) => {
                let operands = [self.index(8), self.number(1)];
                let divisor = self.compute(Op::IAdd, sort, &operands);
                (self.pick(&[Op::UDiv, Op::UMod, Op::SDiv]), vec![of(self, sort), divisor])
            }
            (Sort::Word, 9) => return self.detour(&mut of),
            (Sort::Vector, 2..5) => {
                let lanes = [(); 4].map(|()| self.below(8));
                (Op::VectorShuffle, [&[of(self, sort), of(self, sort)], &lanes[..]].concat())
            }
            (Sort::Vector, 5) => (
                Op::GroupNonUniformBallot,
                vec![self.number(Scope::Subgroup.0), of(self, Sort::Bool)],
            ),
            (Sort::Word | Sort::Vector, 10..) => {
                let arithmetic = [Op::IAdd, Op::IAdd, Op::ISub, Op::ISub, Op::IMul];
                let opcode = self.pick(
                    &[&arithmetic[..], &[Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor]].concat(),
                );
                (opcode, vec![of(self, sort), of(self, sort)])
            }
            (Sort::Record, 2..5) => (
                Op::CompositeInsert,
                vec![of(self, Sort::Word), of(self, sort), 1 + self.below(2), self.below(4)],
            ),
            (_, choice) if choice % 2 == 0 => {
                let index = self.below(parts.len() as u32);
                (Op::CompositeInsert, vec![of(self, parts[index as usize]), of(self, sort), index])
            }
            _ => (Op::CompositeConstruct, parts.iter().map(|&part| of(self, part)).collect()),
        };
        self.compute(opcode, sort, &operands)
    }

    /// A word that is computed in another type: as a signed, a negated or a float value.
    fn detour(&mut self, of: &mut impl FnMut(&mut Self, Sort) -> Id) -> Id {
        let [left, right] = [(); 2].map(|()| of(self, Sort::Word));
        if self.below(2) == 0 {
            let signed = self.declare(Op::TypeInt, None, &[32, 1]);
            let [left, right] = [left, right].map(|it| self.typed(Op::Bitcast, signed, &[it]));
            let (unary, binary) =
                (self.pick(&[Op::SNegate, Op::Not]), self.pick(&[Op::IAdd, Op::ISub]));
            let right = self.typed(unary, signed, &[right]);
            let result = self.typed(binary, signed, &[left, right]);
            return self.compute(Op::Bitcast, Sort::Word, &[result]);
        }
        let float = self.declare(Op::TypeFloat, None, &[32]);
        let [mut left, right] = [left, right].map(|it| self.typed(Op::ConvertSToF, float, &[it]));
        for _ in 0..2 {
            let number = self.pick(&[0.0_f32, -0.0, 1.0, -1.0, 0.3]).to_bits();
            let choices = [self.declare(Op::Constant, Some(float), &[number]), right];
            let (opcode, other) = (self.pick(&[Op::FAdd, Op::FSub, Op::FMul]), self.pick(&choices));
            left = self.typed(opcode, float, &[left, other]);
            if self.below(2) == 0 {
                left = self.typed(Op::FNegate, float, &[left]);
            }
        }
        self.compute(Op::Bitcast, Sort::Word, &[left])
    }
}
