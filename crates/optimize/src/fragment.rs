//! A copy of some blocks, which the inliner and the unroller paste into a body as often as they need.

use hashbrown::HashMap;
use spirelet_flat::{Arg, Args, Body, GlobalId, Label, Local, Operator, Tags};

/// From the values and blocks of a fragment's source to those of one pasted copy.
#[derive(Default)]
pub(crate) struct Renaming(HashMap<Arg, Arg>);

impl Renaming {
    pub(crate) fn insert(&mut self, old: impl Into<Arg>, new: impl Into<Arg>) {
        self.0.insert(old.into(), new.into());
    }

    /// What stands for `old` in the copy. What was not copied stands for itself.
    pub(crate) fn get(&self, old: impl Into<Arg>) -> Arg {
        match old.into() {
            old @ (Arg::Global(_) | Arg::Literal(_)) => old,
            old => self.0.get(&old).copied().unwrap_or(old),
        }
    }

    pub(crate) fn label(&self, old: Label) -> Label {
        self.get(old).label().unwrap_or(old)
    }

    pub(crate) fn local(&self, old: Local) -> Local {
        self.get(old).local().unwrap_or(old)
    }
}

struct Copied {
    source: Local,
    block: Label,
    operator: Operator,
    ty: GlobalId,
    args: Args,
    tags: Tags,
}

pub(crate) struct CodeCopy {
    blocks: Vec<Label>,
    code: Vec<Copied>,
}

impl CodeCopy {
    /// Copies the wanted instructions of some blocks.
    pub(crate) fn new(body: &Body, blocks: &[Label], is_wanted: impl Fn(Local) -> bool) -> Self {
        let mut code = Vec::new();
        for &block in blocks {
            code.extend(body.code(block).filter(|&it| is_wanted(it)).map(|source| Copied {
                source,
                block,
                operator: body.operator(source),
                ty: body.ty(source),
                args: body.args(source).into(),
                tags: body.tags(source),
            }));
        }
        Self { blocks: blocks.to_vec(), code }
    }

    /// How many instructions it has.
    pub(crate) fn size(&self) -> usize {
        self.code.len()
    }

    /// Adds a copy to `body` and to `renaming`, and returns its instructions in order.
    pub(crate) fn paste(&self, body: &mut Body, renaming: &mut Renaming) -> Vec<Local> {
        renaming.0.reserve(self.blocks.len() + self.code.len());
        self.blocks
            .iter()
            .for_each(|&block| renaming.insert(block, body.add_label(Tags::default())));
        // A phi can name a later instruction, so all are made before any gets its arguments.
        let create = |copied: &Copied| {
            let local = body.create(copied.operator, copied.ty, &[], copied.tags);
            body.append(renaming.label(copied.block), local);
            renaming.insert(copied.source, local);
            local
        };
        let locals = Vec::from_iter(self.code.iter().map(create));
        for (copied, &local) in self.code.iter().zip(&locals) {
            body.set_args(local, &Args::from_iter(copied.args.iter().map(|&it| renaming.get(it))));
        }
        locals
    }
}
