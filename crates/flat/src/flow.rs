//! The control flow of a body: its edges, its phis, its graphs, and the removal of dead blocks.

use smallvec::SmallVec;
use spirelet_grammar::Opcode;
use spirelet_graph::{Constructs, DominatorTree, Graph, Heading, postorder};

use crate::{Arg, Body, GlobalId, Globals, Label, Local, Tags, Usage};

impl Body {
    /// The merge instruction of a header.
    pub fn merge_instruction(&self, label: Label) -> Option<Local> {
        self.previous(self.last(label)?).filter(|&before_last| self.is_merge(before_last))
    }

    /// The merge block of a header.
    pub fn merge_block(&self, header: Label) -> Option<Label> {
        self.arg(self.merge_instruction(header)?, 0).label()
    }

    /// The continue target of a loop's header.
    pub fn continue_target(&self, header: Label) -> Option<Label> {
        self.arg(self.merge_instruction(header)?, 1).label()
    }

    /// The merge instruction of a block or else its terminator: new code goes before this.
    pub fn end_of(&self, label: Label) -> Option<Local> {
        self.merge_instruction(label).or(self.last(label))
    }

    /// The targets of a block's terminator, once for each edge.
    pub fn successors(&self, label: Label) -> impl Iterator<Item = Label> {
        self.last(label).map_or(&[][..], |last| self.args(last)).iter().filter_map(|it| it.label())
    }

    /// The blocks that branch to `label`, once for each edge.
    pub fn predecessors(&self, label: Label) -> impl Iterator<Item = Label> {
        let branches = self.users(label).filter(|&user| self.next(user).is_none());
        branches.filter_map(|branch| self.block_of(branch))
    }

    /// The phis of a block.
    pub fn phis(&self, label: Label) -> impl Iterator<Item = Local> {
        self.code(label).take_while(|&local| self.opcode(local) == Opcode::Phi)
    }

    /// The values of a phi, each with the block that it comes from.
    pub fn incoming(&self, phi: Local) -> impl Iterator<Item = (Arg, Label)> {
        self.args(phi).chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].label()?)))
    }

    /// The value that a phi has when control comes from `source`.
    pub fn incoming_from(&self, phi: Local, source: Label) -> Option<Arg> {
        self.incoming(phi).find(|&(_, label)| label == source).map(|(value, _)| value)
    }

    /// Where phis name `source`, in `target` or else in any block.
    pub fn phi_uses(&self, source: Label, target: Option<Label>) -> SmallVec<[Usage; 8]> {
        let is_wanted = |usage: &Usage| {
            self.opcode(usage.user) == Opcode::Phi
                && (target.is_none() || self.block_of(usage.user) == target)
        };
        self.uses(source).filter(is_wanted).collect()
    }

    /// Makes the phis of `target` forget the edge from `source`.
    pub fn remove_incoming(&mut self, source: Label, target: Label) {
        for Usage { user, index } in self.phi_uses(source, Some(target)) {
            self.swap_remove_args(user, index - 1, 2);
        }
    }

    /// Makes every phi that names `old` name `new`, after a terminator has moved between them.
    pub fn rename_incoming(&mut self, old: Label, new: Label) {
        for Usage { user, index } in self.phi_uses(old, None) {
            self.set_arg(user, index, new);
        }
    }

    /// Ends a block with a terminator, or gives it the merge instruction before that.
    pub fn end_with(&mut self, label: Label, opcode: Opcode, args: &[Arg], place: Tags) -> Local {
        let local = self.create(opcode, GlobalId::NONE, args, place.place());
        self.append(label, local);
        local
    }

    /// Moves `first` and all after it to the end of `target`. Their old block is left unfinished.
    pub fn move_tail(&mut self, first: Local, target: Label) {
        let Some(source) = self.block_of(first) else { return };
        let mut next = Some(first);
        while let Some(local) = next {
            next = self.next(local);
            self.append(target, local);
        }
        self.rename_incoming(source, target);
    }

    /// The branches between blocks.
    pub fn graph(&self) -> Graph {
        let labels = (0..self.label_count() as u32).map(Label);
        labels.map(|label| self.successors(label).map(|target| target.0)).collect()
    }

    /// Which blocks dominate which.
    pub fn dominators(&self) -> DominatorTree {
        DominatorTree::compute(&self.graph())
    }

    /// The selections and loops around each block.
    pub fn constructs(&self) -> Constructs {
        let heading = |label| Heading {
            merge: self.merge_block(label).map(|it| it.0),
            continue_target: self.continue_target(label).map(|it| it.0),
            is_switch: self.last(label).is_some_and(|last| self.opcode(last) == Opcode::Switch),
        };
        let headings = Vec::from_iter((0..self.label_count() as u32).map(Label).map(heading));
        Constructs::compute(&self.graph(), &headings)
    }

    /// The blocks in the order to write them: each after its dominators, and each construct as one
    /// run before its merge block.
    pub fn layout(&self) -> Vec<Label> {
        self.constructs().dominators().reverse_postorder().map(Label).collect()
    }

    /// Removes the blocks that control cannot reach, and says whether that changed anything.
    ///
    /// A header must name a merge block and a continue target even when they are dead. Such a merge
    /// block is left as an `OpUnreachable`, and such a continue target as a branch to its header.
    /// Inside a live continue construct every path must lead to the back edge, so dead blocks there
    /// lose their code but keep their branches.
    pub fn prune(&mut self, globals: &Globals) -> bool {
        let graph = self.graph();
        let mut is_live = vec![false; self.label_count()];
        postorder(&graph, graph.nodes().take(1)).iter().for_each(|&it| is_live[it as usize] = true);
        let dead = Vec::from_iter(self.labels().filter(|label| !is_live[label.index()]));
        if dead.is_empty() {
            return false;
        }
        let constructs = self.constructs();
        let mut remains = vec![Remains::Nothing; self.label_count()];
        for header in self.labels().filter(|label| is_live[label.index()]) {
            if let Some(merge) = self.merge_block(header) {
                remains[merge.index()] = Remains::Unreachable;
            }
        }
        for header in self.labels().filter(|label| is_live[label.index()]) {
            if let Some(target) = self.continue_target(header) {
                remains[target.index()] = Remains::BackEdge(header);
            }
        }
        // The innermost continue construct may be dead while one around it is live.
        let is_in_live_continue = |label: Label| {
            let continuing = |node| constructs.at_start(node).continuing;
            std::iter::successors(continuing(label.0), |&header| continuing(header))
                .any(|it| self.continue_target(Label(it)).is_some_and(|it| is_live[it.index()]))
        };
        for &label in dead.iter().filter(|&&label| is_in_live_continue(label)) {
            remains[label.index()] = Remains::Branches;
        }
        let mut has_changed = false;
        for label in dead {
            has_changed |= self.reduce(globals, label, remains[label.index()]);
        }
        has_changed
    }

    /// Cuts a dead block down to what must remain of it.
    fn reduce(&mut self, globals: &Globals, label: Label, remains: Remains) -> bool {
        let (Some(last), Some(end)) = (self.last(label), self.end_of(label)) else { return false };
        let wanted = match remains {
            Remains::Unreachable => Some((Opcode::Unreachable, None)),
            Remains::BackEdge(header) => Some((Opcode::Branch, Some(Arg::from(header)))),
            Remains::Nothing | Remains::Branches => None,
        };
        let wanted = wanted.as_ref().map(|(opcode, target)| (*opcode, target.as_slice()));
        let keeps_end = remains == Remains::Branches
            || (end == last && wanted == Some((self.opcode(last), self.args(last))));
        let mut has_changed = false;
        while let Some(local) = self.first(label).filter(|&first| !keeps_end || first != end) {
            // Only other dead code and the phis that it leads to can use the value.
            if self.uses(local).next().is_some() {
                self.replace_uses(local, globals.undef(self.ty(local)));
            }
            self.erase(local);
            has_changed = true;
        }
        for Usage { user, index } in self.phi_uses(label, None) {
            if keeps_end {
                self.set_arg(user, index - 1, globals.undef(self.ty(user)));
            } else {
                self.swap_remove_args(user, index - 1, 2);
            }
        }
        if let Some((opcode, args)) = wanted.filter(|_| !keeps_end) {
            self.end_with(label, opcode, args, Tags::default());
            let phis = self.successors(label).flat_map(|header| self.phis(header));
            for phi in Vec::from_iter(phis) {
                let edge = [globals.undef(self.ty(phi)).into(), label.into()];
                self.set_args(phi, &[self.args(phi), &edge].concat());
            }
        }
        has_changed
    }
}

/// What must remain of a dead block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Remains {
    Nothing,
    Unreachable,
    BackEdge(Label),
    Branches,
}
