//! Seeded functions with arbitrary structured control flow keep their constructs and their results.

use std::collections::HashMap;

use spirelet_grammar::Opcode;
use spirelet_words::{Id, Module};

use crate::assemble::{Assembler, push};
use crate::trip::{count, round_trip};

/// A small generator with a fixed sequence for each seed.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

struct Block {
    label: Id,
    /// The phi that carries the running value, with its pairs of value and predecessor.
    phi: Id,
    incoming: Vec<Id>,
    code: Vec<u32>,
}

/// Where a statement may jump to.
#[derive(Clone, Copy, Default)]
struct Exits {
    loop_merge: Option<usize>,
    continued: Option<usize>,
    switch_merge: Option<usize>,
    in_continue_construct: bool,
}

/// Builds one function. Every block changes a running value, so its result shows the path taken.
struct Generator {
    random: Random,
    out: Assembler,
    blocks: Vec<Block>,
    /// The blocks in the order that they were started in.
    order: Vec<usize>,
    value: Id,
    /// The values whose definitions dominate the current block.
    visible: Vec<Id>,
}

impl Generator {
    fn block(&mut self) -> usize {
        let (label, phi) = (self.out.id(), self.out.id());
        self.blocks.push(Block { label, phi, incoming: Vec::new(), code: Vec::new() });
        self.blocks.len() - 1
    }

    fn start(&mut self, block: usize, visible: usize) {
        self.order.push(block);
        self.visible.truncate(visible);
        self.value = if self.blocks[block].incoming.is_empty() {
            self.visible[0]
        } else {
            self.blocks[block].phi
        };
        if self.random.below(4) > 0 {
            let (factor, other) =
                (self.random.below(1000) as u32 * 2 + 3, self.random.below(self.visible.len()));
            let factor = self.out.constant(factor);
            let product = self.out.op(Opcode::IMul, &[self.out.uint, self.value, factor]);
            self.value = self.out.op(Opcode::IAdd, &[self.out.uint, product, self.visible[other]]);
            self.visible.push(self.value);
        }
    }

    fn remainder(&mut self, divisor: u32) -> Id {
        let divisor = self.out.constant(divisor);
        self.out.op(Opcode::UMod, &[self.out.uint, self.value, divisor])
    }

    fn condition(&mut self) -> Id {
        let (remainder, limit) = (self.remainder(7), self.out.constant(3));
        self.out.op(Opcode::ULessThan, &[self.out.bool, remainder, limit])
    }

    fn label(&self, block: usize) -> Id {
        self.blocks[block].label
    }

    fn end(&mut self, opcode: Opcode, operands: &[u32], targets: &[usize]) {
        self.out.op(opcode, operands);
        let current = *self.order.last().unwrap();
        self.blocks[current].code = std::mem::take(&mut self.out.code);
        let label = self.label(current);
        for &target in targets {
            if self.blocks[target].incoming.last() != Some(&label) {
                self.blocks[target].incoming.extend([self.value, label]);
            }
        }
    }

    fn jump(&mut self, target: usize) {
        self.end(Opcode::Branch, &[self.label(target)], &[target]);
    }

    fn fork(&mut self, condition: Id, mut targets: [usize; 2]) {
        targets.rotate_left(self.random.below(2));
        self.end(
            Opcode::BranchConditional,
            &[condition, self.label(targets[0]), self.label(targets[1])],
            &targets,
        );
    }

    /// Some constructs, and then a jump: to `next`, or out of what is around.
    fn sequence(&mut self, depth: usize, exits: Exits, next: usize) {
        self.constructs(depth, exits);
        let ways = [exits.loop_merge, exits.continued, exits.switch_merge];
        match self.random.below(9) {
            way @ 0..3 if ways[way].is_some() => self.jump(ways[way].unwrap()),
            3 if !exits.in_continue_construct => self.end(Opcode::ReturnValue, &[self.value], &[]),
            _ => self.jump(next),
        }
    }

    fn constructs(&mut self, depth: usize, exits: Exits) {
        for _ in 0..if depth > 0 { self.random.below(3) } else { 0 } {
            match self.random.below(7) {
                0 | 1 => self.selection(depth - 1, exits),
                2 => self.switch(depth - 1, exits),
                3 | 4 => self.repeat(depth - 1, exits, None),
                _ => self.plain_block(exits),
            }
        }
    }

    /// A block that needs no merge instruction: it goes on, or may also break or continue.
    fn plain_block(&mut self, exits: Exits) {
        let next = self.block();
        match [exits.loop_merge, exits.continued, None][self.random.below(3)] {
            Some(exit) => {
                let condition = self.condition();
                self.fork(condition, [next, exit]);
            }
            None => self.jump(next),
        }
        self.start(next, self.visible.len());
    }

    /// Starts `block`, which is sometimes a loop's header as well.
    fn enter(&mut self, block: usize, visible: usize, depth: usize, exits: Exits) {
        if depth > 0 && self.random.below(6) == 0 && !self.blocks[block].incoming.is_empty() {
            self.visible.truncate(visible);
            self.repeat(depth - 1, exits, Some(block));
        } else {
            self.start(block, visible);
        }
    }

    fn selection(&mut self, depth: usize, exits: Exits) {
        let (merge, then, condition, visible) =
            (self.block(), self.block(), self.condition(), self.visible.len());
        let otherwise = if self.random.below(2) == 0 { merge } else { self.block() };
        self.out.op(Opcode::SelectionMerge, &[self.label(merge), self.random.0 as u32 % 3]);
        self.fork(condition, [then, otherwise]);
        for arm in [then, otherwise].into_iter().filter(|&arm| arm != merge) {
            self.enter(arm, visible, depth, exits);
            self.sequence(depth, exits, merge);
        }
        self.enter(merge, visible, depth, exits);
    }

    fn switch(&mut self, depth: usize, exits: Exits) {
        let (merge, selector, visible) = (self.block(), self.remainder(5), self.visible.len());
        let cases = Vec::from_iter((0..self.random.below(4)).map(|_| self.block()));
        let default = if self.random.below(2) == 0 { merge } else { self.block() };
        let mut operands = vec![selector, self.label(default)];
        let repeated = cases.last().into_iter().chain([&merge]).take(self.random.below(3));
        operands.extend(
            cases
                .iter()
                .chain(repeated)
                .zip(0..)
                .flat_map(|(&case, literal)| [literal, self.label(case)]),
        );
        self.out.op(Opcode::SelectionMerge, &[self.label(merge), 0]);
        let targets = self
            .blocks
            .iter()
            .enumerate()
            .filter(|it| operands[1..].iter().step_by(2).any(|&label| label == it.1.label));
        let targets = Vec::from_iter(targets.map(|it| it.0));
        self.end(Opcode::Switch, &operands, &targets);
        let inner = Exits { switch_merge: Some(merge), ..exits };
        for (at, &case) in cases.iter().chain(Some(&default).filter(|&&it| it != merge)).enumerate()
        {
            self.start(case, visible);
            let next = cases.get(at + 1).filter(|_| self.random.below(3) == 0);
            self.sequence(depth, inner, next.copied().unwrap_or(merge));
        }
        self.enter(merge, visible, depth, exits);
    }

    /// A loop, whose header may be a block that is branched to already.
    fn repeat(&mut self, depth: usize, outer: Exits, header: Option<usize>) {
        let header = header.unwrap_or_else(|| {
            let header = self.block();
            self.jump(header);
            header
        });
        self.start(header, self.visible.len());
        let (merge, condition, visible) = (self.block(), self.condition(), self.visible.len());
        let continued = if self.random.below(5) == 0 { header } else { self.block() };
        let control = [&[0][..], &[1], &[2], &[0], &[8, 4]][self.random.below(5)];
        self.out.op(
            Opcode::LoopMerge,
            &[&[self.label(merge), self.label(continued)], control].concat(),
        );
        if continued == header {
            self.fork(condition, [header, merge]);
            return self.start(merge, visible);
        }
        let body = if self.random.below(6) == 0 { continued } else { self.block() };
        if self.random.below(2) == 0 {
            self.fork(condition, [body, merge])
        } else {
            self.jump(body)
        }
        if body != continued {
            let exits = Exits {
                loop_merge: Some(merge),
                continued: Some(continued),
                switch_merge: None,
                ..outer
            };
            self.enter(body, visible, depth, exits);
            self.sequence(depth, exits, continued);
        }
        self.start(continued, visible);
        self.constructs(depth.min(1), Exits { in_continue_construct: true, ..Exits::default() });
        let condition = self.condition();
        if self.random.below(3) > 0 {
            self.fork(condition, [header, merge])
        } else {
            self.jump(header)
        }
        self.enter(merge, visible, depth, outer);
    }
}

fn generate(seed: u64) -> Vec<u32> {
    let mut out = Assembler::new(&[], &[]);
    let parameter = out.function(out.uint);
    let head = std::mem::take(&mut out.code);
    let mut it = Generator {
        random: Random(seed),
        out,
        blocks: Vec::new(),
        order: Vec::new(),
        value: 0,
        visible: vec![parameter],
    };
    let entry = it.block();
    it.start(entry, 1);
    (0..2).for_each(|_| it.constructs(3, Exits::default()));
    it.end(Opcode::ReturnValue, &[it.value], &[]);
    let Generator { mut out, blocks, order, .. } = it;
    out.code = head;
    for block in order.iter().map(|&block| &blocks[block]) {
        out.label(block.label);
        if !block.incoming.is_empty() {
            push(
                &mut out.code,
                Opcode::Phi,
                &[&[out.uint, block.phi], &block.incoming[..]].concat(),
            );
        }
        out.code.extend(&block.code);
    }
    out.op(Opcode::FunctionEnd, &[]);
    out.words()
}

/// Each sum that the function computes, up to a limit, and then its result if it returns.
fn run(words: &[u32], argument: u32) -> Vec<u32> {
    let module = Module::parse(words).unwrap();
    let (mut values, mut trace, mut labels) = (HashMap::new(), Vec::new(), [0; 2]);
    let (mut at, mut steps) = (module.functions()[0].start, 0);
    while trace.len() < 200 && steps < 100_000 {
        let inst = module.inst_at(at).unwrap();
        let value = |index| {
            let id = inst.word(index);
            module.int_constant(id).map_or_else(|| values[&id], |it| it as u32)
        };
        let mut pairs = (3..inst.words().len()).step_by(2);
        let (mut result, mut target) = (None, None);
        match inst.opcode() {
            Opcode::FunctionParameter => result = Some(argument),
            Opcode::Label => labels = [labels[1], inst.word(1)],
            Opcode::Phi => result = pairs.find(|&it| inst.word(it + 1) == labels[0]).map(value),
            Opcode::IMul => result = Some(value(3).wrapping_mul(value(4))),
            Opcode::IAdd => {
                result = Some(value(3).wrapping_add(value(4))).inspect(|&sum| trace.push(sum))
            }
            Opcode::UMod => result = Some(value(3) % value(4)),
            Opcode::ULessThan => result = Some((value(3) < value(4)).into()),
            Opcode::Branch => target = Some(1),
            Opcode::BranchConditional => target = Some(3 - value(1) as usize),
            Opcode::Switch => {
                target = Some(pairs.find(|&it| inst.word(it) == value(1)).map_or(2, |it| it + 1))
            }
            Opcode::ReturnValue => return [trace, vec![value(1)]].concat(),
            _ => {}
        }
        values.extend(result.map(|it| (inst.word(2), it)));
        at = target.map_or(inst.end(), |word| module.def_offset(inst.word(word)).unwrap());
        steps += 1;
    }
    trace
}

#[test]
fn any_structured_control_flow_survives() {
    let mut texts = String::new();
    for seed in 0..80 {
        let before = generate(seed);
        let (text, after) = round_trip(&before);
        for opcode in [Opcode::LoopMerge, Opcode::SelectionMerge, Opcode::Switch, Opcode::IAdd] {
            assert_eq!(count(&before, opcode), count(&after, opcode), "seed {seed}: {opcode}");
        }
        for argument in [1, 22, 333] {
            assert_eq!(run(&before, argument), run(&after, argument), "seed {seed}");
        }
        texts += &text;
    }
    let forms = [
        "mlir.loop ->",
        "mlir.selection ->",
        "spirv.LoopMerge",
        "spirv.SelectionMerge",
        "continue_target",
    ];
    assert!(forms.iter().all(|form| texts.contains(form)));
}
