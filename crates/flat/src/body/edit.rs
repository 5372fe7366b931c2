//! The edits of a body. Each keeps the lists of instructions and of uses linked.

use super::{Body, END, LabelData, LocalData, Usage, UseLink, some};
use crate::{Arg, GlobalId, Label, Local, Operator, Tags};

impl Body {
    /// Adds an empty block.
    pub fn add_label(&mut self, tags: Tags) -> Label {
        self.labels.push(LabelData {
            first: END,
            last: END,
            first_use: END,
            first_merge_use: END,
            tags,
        });
        Label(self.labels.len() as u32 - 1)
    }

    /// Makes an instruction that is in no block yet.
    pub fn create(
        &mut self,
        operator: impl Into<Operator>,
        ty: GlobalId,
        args: &[Arg],
        tags: Tags,
    ) -> Local {
        let (operator, local) = (operator.into(), Local(self.locals.len() as u32));
        self.locals.push(LocalData {
            operator,
            ty,
            first_arg: 0,
            arg_count: 0,
            block: END,
            previous: END,
            next: END,
            first_use: END,
            tags,
        });
        self.set_args(local, args);
        local
    }

    /// Makes an instruction directly before `anchor`, at the same place in the source.
    pub fn insert(
        &mut self,
        anchor: Local,
        operator: impl Into<Operator>,
        ty: GlobalId,
        args: &[Arg],
    ) -> Local {
        let local = self.create(operator, ty, args, self.tags(anchor).place());
        self.move_before(local, anchor);
        local
    }

    /// Puts an instruction directly before another.
    pub fn move_before(&mut self, local: Local, anchor: Local) {
        self.detach(local);
        let LocalData { block, previous, .. } = self.locals[anchor.index()];
        self.attach(local, block, previous, anchor.0);
    }

    /// Puts an instruction first in a block.
    pub fn prepend(&mut self, label: Label, local: Local) {
        self.detach(local);
        self.attach(local, label.0, END, self.labels[label.index()].first);
    }

    /// Puts an instruction last in a block.
    pub fn append(&mut self, label: Label, local: Local) {
        self.detach(local);
        self.attach(local, label.0, self.labels[label.index()].last, END);
    }

    /// Takes an instruction out of the body. Any uses of it must go too, before or after.
    pub fn erase(&mut self, local: Local) {
        self.detach(local);
        self.set_args(local, &[]);
    }

    /// Makes all the users of a value or block use `new` in its place.
    pub fn replace_uses(&mut self, old: impl Into<Arg>, new: impl Into<Arg>) {
        let (old, new) = (old.into(), new.into());
        let first_use = |body: &Self| body.uses(old).next().filter(|_| old != new);
        while let Some(Usage { user, index }) = first_use(self) {
            self.set_arg(user, index, new);
        }
    }

    /// Erases an instruction, and makes its users use `new`.
    pub fn replace(&mut self, local: Local, new: impl Into<Arg>) {
        self.replace_uses(local, new);
        self.erase(local);
    }

    /// Turns an instruction into another that gives the same value.
    pub fn rewrite(&mut self, local: Local, operator: impl Into<Operator>, args: &[Arg]) {
        // The old uses leave their lists first, since the operator decides which lists those are.
        (0..self.args(local).len()).for_each(|index| self.set_arg(local, index, Arg::Literal(0)));
        self.locals[local.index()].operator = operator.into();
        self.set_args(local, args);
    }

    /// Changes the result type.
    pub fn set_type(&mut self, local: Local, ty: GlobalId) {
        self.locals[local.index()].ty = ty;
    }

    /// The tags of an instruction, to change.
    pub fn tags_mut(&mut self, local: Local) -> &mut Tags {
        &mut self.locals[local.index()].tags
    }

    /// Changes one argument.
    pub fn set_arg(&mut self, local: Local, index: usize, arg: impl Into<Arg>) {
        debug_assert!(index < self.args(local).len());
        self.set_slot(self.locals[local.index()].first_arg + index as u32, arg.into());
    }

    /// Changes all the arguments.
    pub fn set_args(&mut self, local: Local, args: &[Arg]) {
        let LocalData { mut first_arg, arg_count, .. } = self.locals[local.index()];
        (first_arg..first_arg + arg_count).for_each(|slot| self.set_slot(slot, Arg::Literal(0)));
        if args.len() > arg_count as usize {
            first_arg = self.args.len() as u32;
            self.args.resize(self.args.len() + args.len(), Arg::Literal(0));
            self.links.resize(self.args.len(), UseLink { user: local, previous: END, next: END });
        }
        let data = &mut self.locals[local.index()];
        (data.first_arg, data.arg_count) = (first_arg, args.len() as u32);
        (first_arg..).zip(args).for_each(|(slot, &arg)| self.set_slot(slot, arg));
    }

    /// Removes `count` arguments from `index` on, and moves the last ones into their place.
    pub fn swap_remove_args(&mut self, local: Local, index: usize, count: usize) {
        let kept = self.args(local).len() - count;
        for offset in 0..count {
            self.set_arg(local, index + offset, self.arg(local, kept + offset));
            self.set_arg(local, kept + offset, Arg::Literal(0));
        }
        self.locals[local.index()].arg_count = kept as u32;
    }

    #[inline]
    fn first_use_mut(&mut self, used: Arg, user: Local) -> Option<&mut u32> {
        match used {
            Arg::Local(local) => Some(&mut self.locals[local.index()].first_use),
            Arg::Label(label) if self.is_merge(user) => {
                Some(&mut self.labels[label.index()].first_merge_use)
            }
            Arg::Label(label) => Some(&mut self.labels[label.index()].first_use),
            Arg::Global(_) | Arg::Literal(_) => None,
        }
    }

    /// Moves a slot from the uses of what it names to the uses of `new`.
    #[inline]
    fn set_slot(&mut self, slot: u32, new: Arg) {
        let old = std::mem::replace(&mut self.args[slot as usize], new);
        let UseLink { previous, next, user } = self.links[slot as usize];
        if let Some(first) = self.first_use_mut(old, user) {
            match some(previous) {
                None => *first = next,
                Some(previous) => self.links[previous as usize].next = next,
            }
            if next != END {
                self.links[next as usize].previous = previous;
            }
        }
        if let Some(first) = self.first_use_mut(new, user) {
            let next = std::mem::replace(first, slot);
            self.links[slot as usize] = UseLink { user, previous: END, next };
            if next != END {
                self.links[next as usize].previous = slot;
            }
        }
    }

    fn attach(&mut self, local: Local, block: u32, previous: u32, next: u32) {
        self.locals[local.index()].block = block;
        self.join(block, previous, local.0);
        self.join(block, local.0, next);
    }

    fn detach(&mut self, local: Local) {
        let LocalData { block, previous, next, .. } = self.locals[local.index()];
        if block != END {
            self.join(block, previous, next);
            let data = &mut self.locals[local.index()];
            (data.block, data.previous, data.next) = (END, END, END);
        }
    }

    /// Makes two instructions neighbours in a block. Either may be the block's end.
    fn join(&mut self, block: u32, before: u32, after: u32) {
        match some(before) {
            Some(before) => self.locals[before as usize].next = after,
            None => self.labels[block as usize].first = after,
        }
        match some(after) {
            Some(after) => self.locals[after as usize].previous = before,
            None => self.labels[block as usize].last = before,
        }
    }
}
