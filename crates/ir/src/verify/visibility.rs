//! Dominance: each use must see its definition.
//!
//! The walk goes down each region's dominator tree, and keeps the set of values that are defined on
//! the way from the root. Blocks that nothing reaches see every value of their region.

use crate::{
    Block, BlockDominators, DialectId, Error, Ir, Op, Region, Result, Traits, Value, deeper,
};

/// Checks that each use sees its definition, by walking down the dominator trees.
pub struct Visibility<'a> {
    ir: &'a Ir,
    /// For each value in scope, the `level` at which it was defined. Otherwise 0.
    levels: Vec<u32>,
    /// How many isolated ops are around the current one, plus 1.
    level: u32,
    in_scope: Vec<Value>,
}

impl<'a> Visibility<'a> {
    pub fn new(ir: &'a Ir) -> Self {
        Self { ir, levels: vec![0; ir.value_count()], level: 1, in_scope: Vec::new() }
    }

    #[inline]
    fn define(&mut self, values: impl Iterator<Item = Value>) {
        for value in values {
            if self.levels[value.index()] == 0 {
                self.levels[value.index()] = self.level;
                self.in_scope.push(value);
            }
        }
    }

    fn leave(&mut self, mark: usize) {
        for value in self.in_scope.drain(mark..) {
            self.levels[value.index()] = 0;
        }
    }

    pub fn regions(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        let isolated = u32::from(ir.has_trait(op, Traits::ISOLATED));
        self.level += isolated;
        for &region in ir.regions(op) {
            let mark = self.in_scope.len();
            let unknown = ir.kind(op).dialect == DialectId::Unregistered;
            match *ir.blocks(region) {
                [_] if unknown || ir.has_trait(op, Traits::GRAPH) => {
                    self.unordered(region, |_| true)?
                }
                [only] => self.block(only)?,
                _ => self.flow(region)?,
            }
            self.leave(mark);
        }
        self.level -= isolated;
        Ok(())
    }

    fn flow(&mut self, region: Region) -> Result<()> {
        let tree = BlockDominators::compute(self.ir, region);
        let order = tree.preorder();
        // The dominators of the current block, each with the number of values that it leaves.
        let mut path: Vec<(Block, usize)> = Vec::new();
        for &block in &order {
            let parent = tree.parent(block);
            while path.pop_if(|top| Some(top.0) != parent).is_some() {}
            if let Some(&(_, mark)) = path.last() {
                self.leave(mark);
            }
            self.block(block)?;
            path.push((block, self.in_scope.len()));
        }
        if order.len() < self.ir.blocks(region).len() {
            self.unordered(region, |block| !tree.is_reachable(block))?;
        }
        Ok(())
    }

    /// Checks the chosen blocks with every value of their region in scope.
    fn unordered(&mut self, region: Region, chosen: impl Fn(Block) -> bool) -> Result<()> {
        let ir = self.ir;
        for &block in ir.blocks(region) {
            self.define(ir.arguments(block).iter().copied());
            self.define(ir.ops(block).flat_map(|op| ir.results(op)));
        }
        ir.blocks(region).iter().filter(|&&it| chosen(it)).try_for_each(|&it| self.block(it))
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let ir = self.ir;
        self.define(ir.arguments(block).iter().copied());
        for op in ir.ops(block) {
            for (number, operand) in ir.operands(op).iter().enumerate() {
                if self.levels[operand.index()] != self.level {
                    return Err(self.unseen(op, number, *operand));
                }
            }
            if !ir.regions(op).is_empty() {
                deeper(|| self.regions(op))?;
            }
            self.define(ir.results(op));
        }
        Ok(())
    }

    fn unseen(&self, op: Op, number: usize, operand: Value) -> Error {
        let cause = match self.levels[operand.index()] {
            0 => "is not defined on every path that leads here",
            _ => "is defined outside the enclosing function or module",
        };
        self.ir.error(op, format!("uses operand {number}, which {cause}"))
    }
}
