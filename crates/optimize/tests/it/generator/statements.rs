//! Statements, with control flow in the shapes that compilers write and in rarer valid ones.

use spirelet_grammar::Opcode as Op;

use super::{Exits, Generator, Id, SLOTS, SORTS, Sort};

impl Generator {
    /// Writes up to `most` statements, and says whether the last block is still open.
    pub(super) fn statements(&mut self, exits: Exits, depth: u32, most: u32) -> bool {
        (0..=self.below(most).max(self.below(most))).all(|_| self.statement(exits, depth))
    }

    /// Writes a block of statements that go on to `next`. Their values are not seen after it.
    fn arm(&mut self, label: Id, next: Id, exits: Exits, depth: u32) {
        let outer_values = self.values.len();
        self.start(label);
        let is_open = self.below(5) == 0 || self.statements(exits, depth, 3);
        if is_open && (self.below(3) > 0 || !self.jump(exits)) {
            self.emit(Op::Branch, &[next]);
        }
        self.values.truncate(outer_values);
    }

    /// Breaks, continues or returns, and says whether it could.
    fn jump(&mut self, exits: Exits) -> bool {
        match self.pick(&[exits.break_to, exits.continue_to, None]) {
            Some(target) => self.emit(Op::Branch, &[target]),
            None if exits.can_return && (self.result.is_some() || self.below(4) == 0) => {
                self.leave()
            }
            None => return false,
        }
        true
    }

    pub(super) fn leave(&mut self) {
        let Some(sort) = self.result else {
            let last = self.number(SLOTS - 1);
            let operands = [self.slot(last), self.compute(Op::Load, Sort::Word, &[self.hash])];
            self.emit(Op::Store, &operands);
            return self.emit(Op::Return, &[]);
        };
        let value = self.value(sort, 1);
        self.emit(Op::ReturnValue, &[value]);
    }

    /// Mixes a value into the hash.
    fn note(&mut self, sort: Sort, value: Id) {
        let word = match sort {
            Sort::Word => value,
            Sort::Bool => {
                let operands = [value, self.number(5), self.number(9)];
                self.compute(Op::Select, Sort::Word, &operands)
            }
            _ => {
                let index = self.below(sort.parts().len() as u32);
                let part = sort.parts()[index as usize];
                let value = self.compute(Op::CompositeExtract, part, &[value, index]);
                return self.note(part, value);
            }
        };
        let operands = [self.compute(Op::Load, Sort::Word, &[self.hash]), self.number(0x0100_0193)];
        let scaled = self.compute(Op::IMul, Sort::Word, &operands);
        let mixed = self.compute(Op::BitwiseXor, Sort::Word, &[scaled, word]);
        self.emit(Op::Store, &[self.hash, mixed]);
    }

    fn statement(&mut self, exits: Exits, depth: u32) -> bool {
        self.work += self.repeats;
        match self.below(if depth == 0 { 8 } else { 16 }) {
            0..4 => {
                let place = self.place();
                let value = self.value(place.sort, 2);
                self.emit(Op::Store, &[place.id, value]);
            }
            4 => {
                let index = self.index(SLOTS);
                let operands = [self.slot(index), self.value(Sort::Word, 2)];
                self.emit(Op::Store, &operands);
            }
            5..8 => {
                let sort = self.pick(&SORTS);
                let value = self.value(sort, 3);
                self.note(sort, value);
            }
            8..11 => self.selection(exits, depth - 1),
            11 => self.choice(),
            12 => self.switch(exits, depth - 1),
            13 => {
                let Some(target) = self.pick(&[exits.break_to, exits.continue_to]) else {
                    return true;
                };
                let operands = [self.value(Sort::Bool, 2), target, self.fresh()];
                self.emit(Op::BranchConditional, &operands);
                self.start(operands[2]);
            }
            _ => self.counted_loop(exits, depth - 1),
        }
        true
    }

    fn selection(&mut self, exits: Exits, depth: u32) {
        let (condition, [yes, no, merge]) =
            (self.value(Sort::Bool, 2), [(); 3].map(|()| self.fresh()));
        let has_else = self.below(2) == 0;
        self.emit(Op::SelectionMerge, &[merge, 0]);
        self.emit(Op::BranchConditional, &[condition, yes, if has_else { no } else { merge }]);
        if self.below(8) == 0 {
            // An arm may leave for the merge block early, with no merge instruction of its own.
            let (early, rest) = (self.value_in(yes), self.fresh());
            self.emit(Op::BranchConditional, &[early, merge, rest]);
            self.arm(rest, merge, exits, depth);
        } else {
            self.arm(yes, merge, exits, depth);
        }
        if has_else {
            self.arm(no, merge, exits, depth);
        }
        self.start(merge);
    }

    /// Starts a block, and computes a condition that later code does not see.
    fn value_in(&mut self, label: Id) -> Id {
        let outer_values = self.values.len();
        self.start(label);
        let condition = self.value(Sort::Bool, 2);
        self.values.truncate(outer_values);
        condition
    }

    /// A short-circuit `and`, which has a phi.
    fn choice(&mut self) {
        let (first, header) = (self.value(Sort::Bool, 2), self.block);
        let [rest, merge] = [(); 2].map(|()| self.fresh());
        self.emit(Op::SelectionMerge, &[merge, 0]);
        self.emit(Op::BranchConditional, &[first, rest, merge]);
        let second = self.value_in(rest);
        self.emit(Op::Branch, &[merge]);
        self.start(merge);
        let both = self.compute(Op::Phi, Sort::Bool, &[first, header, second, rest]);
        self.note(Sort::Bool, both);
    }

    fn switch(&mut self, exits: Exits, depth: u32) {
        let (selector, merge) = (self.index(4), self.fresh());
        let cases = Vec::from_iter((0..=self.below(3)).map(|_| self.fresh()));
        let default = if self.below(3) == 0 { merge } else { cases[0] };
        let numbered = (0..).zip(&cases).skip(usize::from(default != merge));
        let targets = Vec::from_iter(numbered.flat_map(|(number, &case)| [number, case]));
        self.emit(Op::SelectionMerge, &[merge, 0]);
        self.emit(Op::Switch, &[&[selector, default], &targets[..]].concat());
        for (index, &case) in cases.iter().enumerate() {
            let next = cases.get(index + 1).filter(|_| self.below(4) == 0).map_or(merge, |&it| it);
            self.arm(case, next, Exits { break_to: Some(merge), ..exits }, depth);
        }
        self.start(merge);
    }

    /// A loop with its test in the header, in a block of its own, in an if, or at the end.
    fn counted_loop(&mut self, exits: Exits, depth: u32) {
        let (counter, limit, shape) = (self.variable(Sort::Word).id, self.index(4), self.below(5));
        let [header, test, body, step, merge] = [(); 5].map(|()| self.fresh());
        let operands = [counter, self.number(0)];
        self.emit(Op::Store, &operands);
        self.emit(Op::Branch, &[header]);
        self.start(header);
        self.repeats *= 3;
        let count = self.compute(Op::Load, Sort::Word, &[counter]);
        let operands = [count, self.number(1)];
        let next = self.compute(Op::IAdd, Sort::Word, &operands);
        let goes_on = self.compute(Op::ULessThan, Sort::Bool, &[count, limit]);
        let (is_one_block, hint) = (shape == 4, self.below(2));
        if is_one_block || self.below(4) == 0 {
            self.statements(Exits::default(), 0, 3);
        }
        if is_one_block {
            self.emit(Op::Store, &[counter, next]);
            self.emit(Op::LoopMerge, &[merge, header, hint]);
            self.emit(Op::BranchConditional, &[goes_on, header, merge]);
        } else {
            self.emit(Op::LoopMerge, &[merge, step, hint]);
            if matches!(shape, 1 | 2) {
                self.emit(Op::Branch, &[test]);
                self.start(test);
                self.statements(Exits::default(), 0, 1);
            }
            if shape == 2 {
                self.emit(Op::SelectionMerge, &[body, 0]);
            }
            match shape {
                3 => self.emit(Op::Branch, &[body]),
                _ => self.emit(Op::BranchConditional, &[goes_on, body, merge]),
            }
            self.arm(
                body,
                step,
                Exits { break_to: Some(merge), continue_to: Some(step), ..exits },
                depth,
            );
            let outer_values = self.values.len();
            self.start(step);
            if self.below(3) == 0 {
                self.statements(Exits::default(), depth, 2);
            }
            self.emit(Op::Store, &[counter, next]);
            match shape {
                3 => self.emit(Op::BranchConditional, &[goes_on, header, merge]),
                _ => self.emit(Op::Branch, &[header]),
            }
            self.values.truncate(outer_values);
        }
        self.repeats /= 3;
        self.start(merge);
    }
}
