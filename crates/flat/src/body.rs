//! One function's instructions and blocks, in arenas of its own.
//!
//! The instructions of a block are a doubly linked list, and so are the uses of each value and of
//! each block: every slot of the argument pool has links to the other slots that name the same
//! thing. An edit therefore takes time in proportion to the arguments that it touches, and a query
//! for users takes time in proportion to their number. Nothing is ever freed, so the handle of an
//! erased instruction stays safe to ask about.

use std::iter::successors;

use spirelet_grammar::Opcode;

use crate::{Arg, GlobalId, Globals, Label, Local, Operator, Tags};

/// The end of a list, and the block of what is in no block.
const END: u32 = u32::MAX;

/// A function's parameters and code.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The `OpFunction`.
    pub function: GlobalId,
    /// Each is an `OpFunctionParameter` that is in no block.
    pub parameters: Vec<Local>,
    locals: Vec<LocalData>,
    labels: Vec<LabelData>,
    args: Vec<Arg>,
    /// One for each slot of `args`.
    links: Vec<UseLink>,
}

#[derive(Clone, Copy, Debug)]
struct LocalData {
    operator: Operator,
    ty: GlobalId,
    first_arg: u32,
    arg_count: u32,
    block: u32,
    previous: u32,
    next: u32,
    first_use: u32,
    tags: Tags,
}

#[derive(Clone, Copy, Debug)]
struct LabelData {
    first: u32,
    last: u32,
    first_use: u32,
    tags: Tags,
}

#[derive(Clone, Copy, Debug)]
struct UseLink {
    user: Local,
    previous: u32,
    next: u32,
}

/// One argument of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// The instruction.
    pub user: Local,
    /// The index among its arguments.
    pub index: usize,
}

#[inline]
fn some(index: u32) -> Option<u32> {
    (index != END).then_some(index)
}

/// Reading instructions.
impl Body {
    /// How many instructions and parameters the body has ever had.
    pub fn local_count(&self) -> usize {
        self.locals.len()
    }

    /// Every instruction that is in a block, in the order that they were made.
    pub fn locals(&self) -> impl Iterator<Item = Local> {
        (0..).zip(&self.locals).filter(|(_, data)| data.block != END).map(|(index, _)| Local(index))
    }

    /// Which instruction it is.
    #[inline]
    pub fn operator(&self, local: Local) -> Operator {
        self.locals[local.index()].operator
    }

    /// Its opcode.
    #[inline]
    pub fn opcode(&self, local: Local) -> Opcode {
        self.operator(local).opcode()
    }

    /// Its result type, or [`GlobalId::NONE`].
    #[inline]
    pub fn ty(&self, local: Local) -> GlobalId {
        self.locals[local.index()].ty
    }

    /// The type of a local or global value.
    #[inline]
    pub fn type_of(&self, globals: &Globals, value: Arg) -> GlobalId {
        value.local().map_or_else(|| globals[value.global()].ty, |local| self.ty(local))
    }

    /// Its arguments.
    #[inline]
    pub fn args(&self, local: Local) -> &[Arg] {
        let data = &self.locals[local.index()];
        &self.args[data.first_arg as usize..][..data.arg_count as usize]
    }

    /// One of its arguments, or a literal 0 past the last.
    #[inline]
    pub fn arg(&self, local: Local, index: usize) -> Arg {
        self.args(local).get(index).copied().unwrap_or(Arg::Literal(0))
    }

    /// Its names, decorations and place in the source.
    #[inline]
    pub fn tags(&self, local: Local) -> Tags {
        self.locals[local.index()].tags
    }

    /// The instruction that gives `value`, if it has this opcode.
    #[inline]
    pub fn made_by(&self, value: Arg, opcode: Opcode) -> Option<Local> {
        value.local().filter(|&local| self.opcode(local) == opcode)
    }

    /// Where a value or a block of this body is used. The uses of a global are not recorded.
    #[inline]
    pub fn uses(&self, used: impl Into<Arg>) -> impl Iterator<Item = Usage> {
        let first = match used.into() {
            Arg::Local(local) => self.locals[local.index()].first_use,
            Arg::Label(label) => self.labels[label.index()].first_use,
            Arg::Global(_) | Arg::Literal(_) => END,
        };
        successors(some(first), |&slot| some(self.links[slot as usize].next)).map(|slot| {
            let user = self.links[slot as usize].user;
            Usage { user, index: (slot - self.locals[user.index()].first_arg) as usize }
        })
    }

    /// The instruction of each of [`Self::uses`].
    #[inline]
    pub fn users(&self, used: impl Into<Arg>) -> impl Iterator<Item = Local> {
        self.uses(used).map(|usage| usage.user)
    }
}

/// Reading blocks.
impl Body {
    /// How many blocks the body has ever had. A function that is only declared has none.
    pub fn label_count(&self) -> usize {
        self.labels.len()
    }

    /// Every block that has an instruction, in the order that they were made.
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        (0..self.labels.len() as u32).map(Label).filter(|&label| self.first(label).is_some())
    }

    /// The name and decorations of a block.
    pub fn label_tags(&self, label: Label) -> Tags {
        self.labels[label.index()].tags
    }

    /// The block of an instruction. A parameter has none, and nor has what was erased.
    #[inline]
    pub fn block_of(&self, local: Local) -> Option<Label> {
        some(self.locals[local.index()].block).map(Label)
    }

    /// The first instruction of a block.
    #[inline]
    pub fn first(&self, label: Label) -> Option<Local> {
        some(self.labels[label.index()].first).map(Local)
    }

    /// The last instruction of a block, which is its terminator once the block is complete.
    #[inline]
    pub fn last(&self, label: Label) -> Option<Local> {
        some(self.labels[label.index()].last).map(Local)
    }

    /// The instruction after `local` in its block.
    #[inline]
    pub fn next(&self, local: Local) -> Option<Local> {
        some(self.locals[local.index()].next).map(Local)
    }

    /// The instruction before `local` in its block.
    #[inline]
    pub fn previous(&self, local: Local) -> Option<Local> {
        some(self.locals[local.index()].previous).map(Local)
    }

    /// The instructions of a block, in order.
    #[inline]
    pub fn code(&self, label: Label) -> impl Iterator<Item = Local> {
        successors(self.first(label), |&local| self.next(local))
    }
}

/// Editing.
impl Body {
    /// Adds an empty block.
    pub fn add_label(&mut self, tags: Tags) -> Label {
        self.labels.push(LabelData { first: END, last: END, first_use: END, tags });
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
        while old != new
            && let Some(slot) = self.first_use_mut(old).and_then(|first| some(*first))
        {
            self.set_slot(slot, new);
        }
    }

    /// Erases an instruction, and makes its users use `new`.
    pub fn replace(&mut self, local: Local, new: impl Into<Arg>) {
        self.replace_uses(local, new);
        self.erase(local);
    }

    /// Turns an instruction into another that gives the same value.
    pub fn rewrite(&mut self, local: Local, operator: impl Into<Operator>, args: &[Arg]) {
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
    fn first_use_mut(&mut self, used: Arg) -> Option<&mut u32> {
        match used {
            Arg::Local(local) => Some(&mut self.locals[local.index()].first_use),
            Arg::Label(label) => Some(&mut self.labels[label.index()].first_use),
            Arg::Global(_) | Arg::Literal(_) => None,
        }
    }

    /// Moves a slot from the uses of what it names to the uses of `new`.
    #[inline]
    fn set_slot(&mut self, slot: u32, new: Arg) {
        let old = std::mem::replace(&mut self.args[slot as usize], new);
        let UseLink { previous, next, user } = self.links[slot as usize];
        if let Some(first) = self.first_use_mut(old) {
            match some(previous) {
                None => *first = next,
                Some(previous) => self.links[previous as usize].next = next,
            }
            if next != END {
                self.links[next as usize].previous = previous;
            }
        }
        if let Some(first) = self.first_use_mut(new) {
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
