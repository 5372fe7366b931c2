//! The two halves of SSA construction, which serve both variables and the versions of memory.
//!
//! Definitions of something meet at the iterated dominance frontier of the blocks that define it.
//! Once a new definition stands at each such join, the one that reaches any point is the nearest
//! above it in the dominator tree. So one walk down that tree, with a table whose changes are undone
//! on the way back up, resolves every use.

use spirelet_flat::Label;
use spirelet_graph::{DominatorTree, Graph};

/// Finds where definitions meet.
pub(crate) struct Joins {
    frontiers: Graph,
    /// By block, the number of the last query that found it.
    found_by: Vec<u32>,
    queries: u32,
}

impl Joins {
    pub(crate) fn new(dominators: &DominatorTree) -> Self {
        let found_by = vec![0; dominators.node_count()];
        Self { frontiers: dominators.frontiers(), found_by, queries: 0 }
    }

    /// The blocks where the definitions in `blocks` meet each other, or the lack of one.
    pub(crate) fn of(&mut self, blocks: &[Label]) -> Vec<Label> {
        self.queries += 1;
        let (mut joins, mut pending) = (Vec::new(), blocks.to_vec());
        while let Some(block) = pending.pop() {
            for &join in self.frontiers.edges(block.0) {
                if std::mem::replace(&mut self.found_by[join as usize], self.queries)
                    != self.queries
                {
                    joins.push(Label(join));
                    pending.push(Label(join));
                }
            }
        }
        joins
    }
}

/// The current definition of each of many things, during a preorder walk of the dominator tree.
pub(crate) struct Reaching<T> {
    current: Vec<T>,
    /// Each change that is in force, with the definition that it hid.
    changes: Vec<(usize, T)>,
    /// The blocks above the current one, each with the number of changes before it.
    path: Vec<(Label, usize)>,
}

impl<T: Copy> Reaching<T> {
    pub(crate) fn new(initial: Vec<T>) -> Self {
        Self { current: initial, changes: Vec::new(), path: Vec::new() }
    }

    /// Undoes the changes of the blocks that do not dominate `block`.
    pub(crate) fn enter(&mut self, dominators: &DominatorTree, block: Label) {
        while let Some((_, kept)) = self.path.pop_if(|it| !dominators.dominates(it.0.0, block.0)) {
            for (index, hidden) in self.changes.drain(kept..).rev() {
                self.current[index] = hidden;
            }
        }
        self.path.push((block, self.changes.len()));
    }

    pub(crate) fn get(&self, index: usize) -> T {
        self.current[index]
    }

    pub(crate) fn set(&mut self, index: usize, definition: T) {
        self.changes.push((index, std::mem::replace(&mut self.current[index], definition)));
    }
}
