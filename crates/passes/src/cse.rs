//! `--cse`: an op that repeats one which dominates it gives way to that one.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use smallvec::SmallVec;
use spirelet_dialect::op;
use spirelet_ir::{
    Block, BlockDominators, Dict, Ir, Op, OpKind, Region, Traits, Type, Value, deeper,
};

use crate::Pass;
use crate::effects::is_removable;

pub(crate) const PASS: Pass =
    Pass::simple("cse", "Remove ops that repeat an earlier one", |ir, op, _| {
        cse(ir, op);
        Ok(())
    });

/// Removes the common subexpressions inside `root`, and the ops that nothing uses.
pub fn cse(ir: &mut Ir, root: Op) {
    Eliminator { ir, effects: 0 }.regions(root, &mut Available::default());
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Expression {
    kind: OpKind,
    attrs: Dict,
    operands: SmallVec<[Value; 4]>,
    results: SmallVec<[Type; 2]>,
    /// For an op that reads, the run of ops without effects in which it stands. Otherwise 0.
    moment: usize,
}

/// The expressions that dominate the current op.
#[derive(Default)]
struct Available {
    known: HashMap<Expression, Op>,
    order: Vec<Expression>,
}

impl Available {
    fn leave(&mut self, mark: usize) {
        for expression in self.order.drain(mark..) {
            self.known.remove(&expression);
        }
    }
}

struct Eliminator<'a> {
    ir: &'a mut Ir,
    /// Counts the side effects and block boundaries passed so far.
    effects: usize,
}

impl Eliminator<'_> {
    fn regions(&mut self, owner: Op, scope: &mut Available) {
        let mut own = self.ir.has_trait(owner, Traits::ISOLATED).then(Available::default);
        let scope = own.as_mut().unwrap_or(scope);
        for region in self.ir.regions(owner).to_vec() {
            let mark = scope.order.len();
            match *self.ir.blocks(region) {
                [only] => self.block(only, scope),
                _ => self.dominator_tree(region, scope),
            }
            scope.leave(mark);
        }
        self.effects += 1;
    }

    fn dominator_tree(&mut self, region: Region, scope: &mut Available) {
        let tree = BlockDominators::compute(self.ir, region);
        let mut ends = HashMap::new();
        for block in tree.preorder() {
            if let Some(&mark) = tree.parent(block).and_then(|parent| ends.get(&parent)) {
                scope.leave(mark);
            }
            self.block(block, scope);
            ends.insert(block, scope.order.len());
        }
    }

    fn block(&mut self, block: Block, scope: &mut Available) {
        self.effects += 1;
        let mut next = self.ir.first_op(block);
        while let Some(op) = next {
            next = self.ir.next_op(op);
            let removable = is_removable(self.ir, op);
            if removable && self.ir.results_are_unused(op) {
                self.ir.erase(op);
            } else if self.ir.regions(op).is_empty() {
                match removable {
                    true => self.unify(op, scope),
                    false => self.effects += 1,
                }
            } else if self.ir.kind(op) != op::mlir::SpecConstantOperation {
                deeper(|| self.regions(op, scope));
            }
        }
    }

    fn unify(&mut self, op: Op, scope: &mut Available) {
        match scope.known.entry(self.expression(op)) {
            Entry::Occupied(first) => {
                for (old, new) in self.ir.results(op).zip(self.ir.results(*first.get())) {
                    self.ir.replace_uses(old, new);
                }
                self.ir.erase(op);
            }
            Entry::Vacant(slot) => {
                scope.order.push(slot.key().clone());
                slot.insert(op);
            }
        }
    }

    fn expression(&self, op: Op) -> Expression {
        let ir = &*self.ir;
        let mut operands: SmallVec<_> = ir.operands(op).into();
        if ir.has_trait(op, Traits::COMMUTATIVE) {
            operands.sort_unstable();
        }
        Expression {
            kind: ir.kind(op),
            attrs: ir.attrs(op),
            operands,
            results: ir.result_types(op).collect(),
            moment: if ir.has_trait(op, Traits::PURE) { 0 } else { self.effects },
        }
    }
}
