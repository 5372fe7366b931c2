//! Applying folds and patterns until none applies.
//!
//! Each round hoists the constants, works through every op and those that its rewrites touch,
//! and then simplifies the regions. Ops are visited in MLIR's order, since that decides the
//! order of the constants in the result.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use spirelet_ir::{Attr, Block, Builder, DialectId, Ir, Op, OpKind, Traits, Value};

use super::constants::HoistedConstants;
use super::{Fold, Folded, Materialize, Pattern, Rewriter, Rules, blocks, dead_code, merge_blocks};
use crate::effects;

/// How much is done to blocks and their arguments after each round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Simplify {
    /// Nothing.
    Disabled,
    /// Dead arguments and dead cycles of ops are removed.
    Normal,
    /// Blocks that differ only in their operands are merged as well.
    Aggressive,
}

/// How a [`RewriteDriver`] works.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// Whether each round starts at the first op, or else at the last.
    pub top_down: bool,
    /// What is done to regions.
    pub simplify: Simplify,
    /// The most rounds.
    pub max_rounds: usize,
    /// The most patterns that one round applies.
    pub max_rewrites: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            top_down: true,
            simplify: Simplify::Normal,
            max_rounds: 10,
            max_rewrites: usize::MAX,
        }
    }
}

/// Rules, indexed by op and ready to apply.
#[derive(Default)]
pub struct RewriteDriver {
    /// How it works.
    pub config: Config,
    folds: HashMap<OpKind, SmallVec<[Fold; 2]>>,
    patterns: HashMap<OpKind, SmallVec<[Pattern; 2]>>,
    constants: Vec<(DialectId, Materialize)>,
}

impl RewriteDriver {
    /// A driver with the folds and patterns of `tables`.
    pub fn new<'a>(tables: impl IntoIterator<Item = &'a Rules>) -> Self {
        let mut driver = Self::default();
        for rules in tables {
            for &(kind, fold) in rules.folds {
                driver.folds.entry(kind).or_default().push(fold);
            }
            driver.add_patterns(rules.patterns);
            driver.constants.extend(rules.constants);
        }
        driver
    }

    /// The same driver, with `patterns` in place of those it had.
    pub fn with_only_patterns(mut self, patterns: &[(OpKind, Pattern)]) -> Self {
        self.patterns.clear();
        self.add_patterns(patterns);
        self
    }

    fn add_patterns(&mut self, patterns: &[(OpKind, Pattern)]) {
        for &(kind, pattern) in patterns {
            self.patterns.entry(kind).or_default().push(pattern);
        }
    }

    /// Rewrites the ops inside `root`. Says whether a round changed nothing before the limit.
    pub fn run(&self, ir: &mut Ir, root: Op) -> bool {
        let mut rewriter = Rewriter::new(ir);
        (0..self.config.max_rounds).any(|_| !self.round(&mut rewriter, root))
    }

    /// Folds one op alone, and gives the value that can stand for it. A new constant goes just
    /// before the op, which stays, perhaps with other operands.
    pub fn fold(&self, ir: &mut Ir, op: Op) -> Option<Value> {
        loop {
            if let Folded::Value(value) = self.fold_once(ir, op)? {
                return Some(value);
            }
        }
    }

    fn round(&self, rewriter: &mut Rewriter<'_>, root: Op) -> bool {
        let mut changed = blocks::erase_unreachable(rewriter.ir, root);
        self.queue_all(rewriter, root);
        changed |= self.work(rewriter, &blocks::frozen(rewriter, root));
        if self.config.simplify >= Simplify::Normal {
            changed |= blocks::erase_unreachable(rewriter.ir, root);
            changed |= dead_code::erase_dead_values(rewriter, root);
        }
        if self.config.simplify == Simplify::Aggressive {
            changed |= merge_blocks::merge_blocks(rewriter, root);
        }
        changed
    }

    fn queue_all(&self, rewriter: &mut Rewriter<'_>, root: Op) {
        rewriter.notice_new_ops();
        rewriter.worklist.clear();
        let mut constants = HoistedConstants::default();
        for op in Vec::from_iter(rewriter.walk(root).skip(1)) {
            if constants.keep(rewriter, op) {
                rewriter.worklist.push(op);
            }
        }
        if self.config.top_down {
            rewriter.worklist.reverse();
        }
    }

    fn work(&self, rewriter: &mut Rewriter<'_>, frozen: &HashSet<Block>) -> bool {
        let (mut changed, mut rewrites) = (false, 0);
        while rewrites < self.config.max_rewrites
            && let Some(op) = rewriter.worklist.pop()
        {
            let Some(block) = rewriter.parent_block(op) else { continue };
            if effects::is_removable(rewriter, op) && rewriter.results_are_unused(op) {
                rewriter.erase(op);
            } else if frozen.contains(&block) || effects::is_decorated(rewriter, op) {
                continue;
            } else if self.apply_fold(rewriter, op).is_none() {
                let mut patterns = self.patterns.get(&rewriter.kind(op)).into_iter().flatten();
                if !patterns.any(|pattern| pattern(rewriter, op).is_some()) {
                    continue;
                }
                rewrites += 1;
            }
            rewriter.notice_new_ops();
            changed = true;
        }
        changed
    }

    fn apply_fold(&self, rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
        let operands = SmallVec::<[Value; 8]>::from_slice(rewriter.operands(op));
        match self.fold_once(rewriter.ir, op)? {
            Folded::Value(value) if rewriter.postpone(op, value) => {}
            Folded::Value(value) => rewriter.replace(op, &[value]),
            _ => rewriter.note_change(op, &operands),
        }
        Some(())
    }

    /// The first fold that applies, with a constant turned into a value.
    fn fold_once(&self, ir: &mut Ir, op: Op) -> Option<Folded> {
        let mut folds = self.folds.get(&ir.kind(op)).into_iter().flatten();
        let folded = folds.find_map(|fold| match fold(ir, op)? {
            Folded::Value(value) => {
                let result = ir.result(op)?;
                (value != result && ir.type_of(value) == ir.type_of(result)).then_some(value.into())
            }
            Folded::Constant(constant) => self.materialize(ir, op, constant).map(Folded::Value),
            Folded::InPlace => Some(Folded::InPlace),
        });
        folded.or_else(|| commute(ir, op))
    }

    fn materialize(&self, ir: &mut Ir, op: Op, constant: Attr) -> Option<Value> {
        let ty = ir.result_type(op)?;
        let own = self.constants.iter().filter(|row| row.0 == ir.kind(op).dialect);
        let state = own.chain(&self.constants).find_map(|row| row.1(ir, constant, ty))?;
        Some(Builder::before(ir, op).value(state, ty))
    }
}

/// Moves the constant of a commutative op to the right, so that folds need look only there.
fn commute(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [left, right] =
        ir.operands_exactly(op).filter(|_| ir.has_trait(op, Traits::COMMUTATIVE))?;
    (ir.constant_of(left).is_some() && ir.constant_of(right).is_none()).then(|| {
        ir.swap_operands(op);
        Folded::InPlace
    })
}
