//! Copying ops, and replacing many values in one sweep.

use hashbrown::HashMap;

use crate::{Block, Cursor, Ir, Op, OpState, Region, Value, deeper};

/// Says which values and blocks stand for which others.
#[derive(Clone, Debug, Default)]
pub struct ValueMap {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl ValueMap {
    /// Lets `new` stand for `old`.
    pub fn insert(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    /// What stands for `value`: by default, itself.
    pub fn get(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// What stands for `block`: by default, itself.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

impl Ir {
    /// Applies `map` once to each operand and successor of `root` and the ops inside it.
    pub fn replace_values(&mut self, root: Op, map: &ValueMap) {
        for op in self.collect_ops(root) {
            self.remap(op, map);
        }
    }

    /// A detached copy of an op and all that it holds. `map` is applied, and learns the copies.
    pub fn clone_op(&mut self, op: Op, map: &mut ValueMap) -> Op {
        let first = self.op_count();
        let copy = self.copy_op(op, map);
        self.remap_from(first, map);
        copy
    }

    /// A copy of a region that no op owns yet. `map` is applied, and learns the copies.
    pub fn clone_region(&mut self, region: Region, map: &mut ValueMap) -> Region {
        let first = self.op_count();
        let copy = self.copy_region(region, map);
        self.remap_from(first, map);
        copy
    }

    /// Operands are mapped last, since a use may come before its definition.
    fn remap_from(&mut self, first: usize, map: &ValueMap) {
        for index in first..self.op_count() {
            self.remap(Op::from_index(index), map);
        }
    }

    fn remap(&mut self, op: Op, map: &ValueMap) {
        for number in 0..self.operands(op).len() {
            self.set_operand(op, number, map.get(self.operands(op)[number]));
        }
        if self.successor(op, 0).is_some() {
            for (target, _) in &mut self.links_mut(op).successors {
                *target = map.block(*target);
            }
        }
    }

    fn copy_op(&mut self, op: Op, map: &mut ValueMap) -> Op {
        let mut state = OpState::new(self.kind(op))
            .operands(self.own_operands(op).iter().copied())
            .results(self.result_types(op));
        state.origin = self.origin(op);
        for edge in self.edges(op) {
            state.add_edge(edge.target, edge.arguments);
        }
        let copy = self.create(&state);
        self.set_attrs(copy, self.attrs(op));
        for (old, new) in self.results(op).zip(self.results(copy)) {
            self.set_value_name(new, self.value_name(old));
            map.insert(old, new);
        }
        for index in 0..self.regions(op).len() {
            let region = self.copy_region(self.regions(op)[index], map);
            self.add_region(copy, region);
        }
        copy
    }

    fn copy_region(&mut self, region: Region, map: &mut ValueMap) -> Region {
        let copy = self.new_region();
        for index in 0..self.blocks(region).len() {
            let (old, new) = (self.blocks(region)[index], self.add_block(copy, &[]));
            map.blocks.insert(old, new);
            for index in 0..self.arguments(old).len() {
                let argument = self.arguments(old)[index];
                let added = self.add_argument(new, self.type_of(argument));
                self.set_value_name(added, self.value_name(argument));
                map.insert(argument, added);
            }
            for op in self.ops(old).collect::<Vec<_>>() {
                let op = deeper(|| self.copy_op(op, map));
                self.insert(op, Cursor::End(new));
            }
        }
        copy
    }
}
