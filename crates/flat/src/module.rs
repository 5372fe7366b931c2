//! A whole module: its globals, which of them it declares, and its bodies.

use spirelet_grammar::Opcode;

use crate::{Body, GlobalId, Globals, Operator, Tags};

/// A SPIR-V module that can be edited.
#[derive(Debug)]
pub struct FlatModule {
    /// The arena of all that stands outside functions.
    pub globals: Globals,
    /// The globals that are written whether or not something uses them, in order. Any other is
    /// written only if these or a body lead to it.
    pub declared: Vec<GlobalId>,
    /// The functions, in order.
    pub bodies: Vec<Body>,
    /// The generator word of the header.
    pub generator: u32,
}

impl FlatModule {
    /// The declared globals with an opcode, such as the entry points.
    pub fn declarations(&self, opcode: Opcode) -> impl Iterator<Item = GlobalId> {
        self.declared.iter().copied().filter(move |&id| self.globals.opcode(id) == opcode)
    }

    /// By global, the index in `bodies` of the function that it starts.
    pub fn body_indices(&self) -> Vec<Option<usize>> {
        let mut indices = vec![None; self.globals.count()];
        for (index, body) in self.bodies.iter().enumerate() {
            indices[body.function.index()] = Some(index);
        }
        indices
    }

    /// Calls `visit` on each global that a global names directly: its type, arguments and tags.
    pub fn for_each_named_by(&self, id: GlobalId, mut visit: impl FnMut(GlobalId)) {
        let global = &self.globals[id];
        visit(global.ty);
        global.args.iter().for_each(|arg| visit(arg.global()));
        self.visit_rest(global.operator, global.tags, &mut visit);
    }

    /// Calls `visit` on each global that a body names directly, in the order of its instructions.
    pub fn for_each_used_by(&self, body: &Body, mut visit: impl FnMut(GlobalId)) {
        for local in body.parameters.iter().copied().chain(body.locals()) {
            visit(body.ty(local));
            body.args(local).iter().for_each(|arg| visit(arg.global()));
            self.visit_rest(body.operator(local), body.tags(local), &mut visit);
        }
    }

    fn visit_rest(&self, operator: Operator, tags: Tags, visit: &mut impl FnMut(GlobalId)) {
        operator.extended().and_then(|(set, _)| self.globals.import(set)).map(&mut *visit);
        [tags.decorations, tags.line, tags.debug_line, tags.scope].into_iter().for_each(visit);
    }
}
