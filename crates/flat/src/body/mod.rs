//! One function's instructions and blocks, in arenas of its own.
//!
//! The instructions of a block are a doubly linked list, and so are the uses of each value and of
//! each block: every slot of the argument pool has links to the other slots that name the same
//! thing. An edit therefore takes time in proportion to the arguments that it touches, and a query
//! for users takes time in proportion to their number. Nothing is ever freed, so the handle of an
//! erased instruction stays safe to ask about.

mod edit;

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
    /// Merge instructions have a list of their own, since a merge block can have very many uses.
    first_merge_use: u32,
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

    /// Where a value or a block of this body is used, with merge instructions first. The uses of a
    /// global are not recorded.
    #[inline]
    pub fn uses(&self, used: impl Into<Arg>) -> impl Iterator<Item = Usage> {
        let [first, then] = match used.into() {
            Arg::Local(local) => [END, self.locals[local.index()].first_use],
            Arg::Label(label) => {
                let data = &self.labels[label.index()];
                [data.first_merge_use, data.first_use]
            }
            Arg::Global(_) | Arg::Literal(_) => [END; 2],
        };
        let list = |first| successors(some(first), |&slot| some(self.links[slot as usize].next));
        list(first).chain(list(then)).map(|slot| {
            let user = self.links[slot as usize].user;
            Usage { user, index: (slot - self.locals[user.index()].first_arg) as usize }
        })
    }

    /// Whether an instruction is an `OpSelectionMerge` or an `OpLoopMerge`.
    #[inline]
    pub fn is_merge(&self, local: Local) -> bool {
        matches!(self.opcode(local), Opcode::SelectionMerge | Opcode::LoopMerge)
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
