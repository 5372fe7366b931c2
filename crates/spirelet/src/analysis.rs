//! What a pass may want to know before it moves or removes an op: dominance, loops and effects.

use std::collections::HashMap;

use spirelet_dialect::{instruction_of, op, types};
use spirelet_effects::{Effects, MemorySet, Reach, Transfer};
use spirelet_grammar::{MemoryAccess, OperandKind};
use spirelet_graph::{DominatorTree, Loops, Node};
use spirelet_ir::{Ir, Op as IrOp, Traits};
use spirelet_passes::FlowGraph;

use crate::spirv::StorageClass;
use crate::{Module, Op, Result};

/// The dominators and loops of one function, across all its regions, as they were when
/// [`Module::control_flow`] was called. It knows nothing of ops that were added later.
///
/// ```
/// # use spirelet::{Module, Type};
/// # let mut module = Module::new();
/// # module.builder().function("f", &[Type::I32], Type::VOID, |b, n| {
/// #     b.for_range(0, n[0], [], |b, _, []| b.i_mul(n[0], n[0]).map(|_| [])).map(drop)
/// # })?;
/// let function = module.ops_named("spirv.func")[0];
/// let product = module.ops_named("spirv.IMul")[0];
/// let flow = module.control_flow(function)?;
/// assert_eq!(flow.loop_depth(product), 1);
/// assert!(flow.loop_header(product).is_some_and(|header| flow.dominates(header, product)));
/// # Ok::<(), spirelet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ControlFlow {
    runs: Vec<Vec<Op>>,
    /// The run of each op, and its index there.
    positions: HashMap<Op, (Node, usize)>,
    dominators: DominatorTree,
    loops: Loops,
}

impl ControlFlow {
    /// Whether some path from the function's entry leads to `op`.
    pub fn is_reachable(&self, op: Op) -> bool {
        self.position(op).is_some()
    }

    /// Whether `op` is reachable, and every path to it passes `dominator`. An op dominates itself,
    /// and an op with regions dominates those inside it.
    pub fn dominates(&self, dominator: Op, op: Op) -> bool {
        match self.position(dominator).zip(self.position(op)) {
            Some(((first, earlier), (second, later))) if first == second => earlier <= later,
            Some(((first, _), (second, _))) => self.dominators.dominates(first, second),
            None => false,
        }
    }

    /// The nearest other op that dominates `op`.
    pub fn immediate_dominator(&self, op: Op) -> Option<Op> {
        let (run, index) = self.position(op)?;
        let above = std::iter::successors(Some(run), |&run| self.dominators.parent(run)).skip(1);
        let before = self.runs[run as usize][..index].last();
        before.or_else(|| above.filter_map(|run| self.runs[run as usize].last()).next()).copied()
    }

    /// How many loops hold `op`.
    pub fn loop_depth(&self, op: Op) -> usize {
        self.position(op).map_or(0, |(run, _)| self.loops.depth(run) as usize)
    }

    /// The op that starts each round of the innermost loop that holds `op`, which names that loop.
    /// Its [`immediate_dominator`](Self::immediate_dominator) is outside the loop.
    pub fn loop_header(&self, op: Op) -> Option<Op> {
        let header = self.loops.innermost(self.position(op)?.0)?;
        self.runs[header as usize].first().copied()
    }

    /// Whether the loop that `header` starts holds `op`, directly or in a loop inside it. The ops that
    /// only lead out of a loop, such as those before a `break`, are not in it.
    pub fn loop_contains(&self, header: Op, op: Op) -> bool {
        let runs = self.position(header).zip(self.position(op));
        runs.is_some_and(|((header, _), (run, _))| self.loops.contains(header, run))
    }

    fn position(&self, op: Op) -> Option<(Node, usize)> {
        self.positions.get(&op).copied().filter(|&(run, _)| self.dominators.is_reachable(run))
    }
}

/// What an op may do besides giving its results, with all the ops inside it. Where that is not
/// known, as for a call, it may do anything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OpEffects {
    reads: MemorySet,
    writes: MemorySet,
    is_convergent: bool,
    leaves: bool,
    is_partial: bool,
}

impl OpEffects {
    /// Whether its results can depend on memory that a pointer of this class can reach.
    pub fn may_read(&self, class: StorageClass) -> bool {
        self.reads.overlaps(MemorySet::of(class))
    }

    /// Whether it can change such memory.
    pub fn may_write(&self, class: StorageClass) -> bool {
        self.writes.overlaps(MemorySet::of(class))
    }

    /// Whether it depends on which other invocations run it, as a derivative or a barrier does. It
    /// must then not move into or out of control flow.
    pub fn is_convergent(&self) -> bool {
        self.is_convergent
    }

    /// Whether it can be erased once its results are unused.
    pub fn is_removable(&self) -> bool {
        self.writes == MemorySet::NOTHING && !self.leaves
    }

    /// Whether its operands alone decide its results, and it does nothing else.
    pub fn is_pure(&self) -> bool {
        self.is_removable() && self.reads == MemorySet::NOTHING && !self.is_convergent
    }

    /// Whether it is pure and harmless on any operands, so that it may run where it would not have.
    pub fn can_speculate(&self) -> bool {
        self.is_pure() && !self.is_partial
    }

    fn add(&mut self, ir: &Ir, op: IrOp, is_inner: bool) {
        let effects = own_effects(ir, op);
        let class_of = |index| types::storage_class(ir, ir.operand_types(op).nth(index)?);
        self.reads |= effects.reads.memory(class_of);
        self.writes |= effects.writes.memory(class_of);
        self.is_convergent |= effects.is_convergent;
        self.is_partial |= !effects.can_speculate;
        self.leaves |= match effects.transfer {
            Transfer::Next => !is_inner && ir.has_trait(op, Traits::TERMINATOR),
            Transfer::Branch => !is_inner,
            Transfer::Return | Transfer::Stop => true,
        };
    }
}

/// The effects of `op` without those inside it.
fn own_effects(ir: &Ir, op: IrOp) -> Effects {
    let mask = |&(_, attr): &(_, _)| ir.as_spirv_enum(attr, OperandKind::MemoryAccess);
    let ordering = MemoryAccess::Volatile.0
        | MemoryAccess::MakePointerAvailable.0
        | MemoryAccess::MakePointerVisible.0;
    if ir.entries(ir.attrs(op)).iter().filter_map(mask).any(|mask| mask & ordering != 0) {
        return Effects::UNKNOWN;
    }
    let (reads, writes, is_convergent) = (Reach::Nothing, Reach::Nothing, false);
    let nothing = Effects { reads, writes, is_convergent, ..Effects::UNKNOWN };
    match (instruction_of(ir.kind(op)), ir.kind(op)) {
        (Some(instruction), _) => Effects::of(instruction),
        (_, op::mlir::Selection | op::mlir::Loop | op::mlir::Merge) => nothing,
        _ if ir.has_trait(op, Traits::PURE.and(Traits::RECURSIVE_EFFECTS)) => {
            Effects { can_speculate: ir.operands(op).is_empty(), ..nothing }
        }
        _ if ir.has_trait(op, Traits::READS) => Effects { writes, ..Effects::UNKNOWN },
        _ => Effects::UNKNOWN,
    }
}

/// Analyses.
impl Module {
    /// The dominators and loops of a function. This takes time in proportion to its size, and each
    /// question then takes next to none.
    pub fn control_flow(&self, function: Op) -> Result<ControlFlow> {
        let owner = self.resolve(function)?;
        if self.ir.attr(owner, "function_type").is_none() {
            return Err(self.error_at(function, "is not a function"));
        }
        let flow = FlowGraph::compute(&self.ir, owner);
        let handles = |run: &Vec<IrOp>| Vec::from_iter(run.iter().map(|&op| self.handle(op)));
        let runs = Vec::from_iter(flow.runs.iter().map(handles));
        let mut positions = HashMap::new();
        for (run, node) in runs.iter().zip(0..) {
            positions.extend(run.iter().enumerate().map(|(index, &op)| (op, (node, index))));
        }
        let dominators = DominatorTree::compute(&flow.successors);
        Ok(ControlFlow { runs, positions, loops: Loops::compute(&dominators), dominators })
    }

    /// What an op may do, from the table that the built-in passes go by. `Volatile` and `Coherent`
    /// decorations on a variable or a member are not looked at.
    pub fn effects(&self, op: Op) -> Result<OpEffects> {
        let (op, mut effects) = (self.resolve(op)?, OpEffects::default());
        self.ir.walk(op).for_each(|inner| effects.add(&self.ir, inner, inner != op));
        Ok(effects)
    }
}
