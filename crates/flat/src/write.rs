//! From flat form to a binary.
//!
//! Ids are numbered afresh with no gaps, in the order of their definitions. The globals of the
//! source keep their order. Those that passes added follow them in the order of their first use,
//! which does not depend on the order in which threads added them.

use spirelet_grammar::{Class, MAGIC, ModuleSection, Opcode};

use crate::{Arg, Body, DebugRole, FlatModule, GlobalId, Label, Local, Operator, Tags};

impl FlatModule {
    /// The module as a binary.
    pub fn write(&self) -> Vec<u32> {
        let order = self.global_order();
        let mut writer = BinaryWriter {
            module: self,
            global_ids: vec![0; self.globals.count()],
            local_ids: Vec::new(),
            label_ids: Vec::new(),
            bound: 1,
            place: Tags::default(),
            sections: Default::default(),
        };
        for &id in order.iter().chain(self.bodies.iter().map(|body| &body.function)) {
            if self.globals[id].operator.has_result() {
                writer.global_ids[id.index()] = writer.fresh_id();
            }
        }
        let first_function = self.bodies.iter().map(|body| body.function).min();
        let (trailing, leading): (Vec<_>, Vec<_>) = order.into_iter().partition(|&id| {
            first_function.is_some_and(|first| first < id) && id.index() < self.globals.source.len()
        });
        leading.into_iter().for_each(|id| writer.global(id));
        self.bodies.iter().for_each(|body| writer.body(body));
        // Non-semantic instructions may follow the functions, so that they can name them.
        trailing.into_iter().for_each(|id| writer.global(id));
        let header = [MAGIC, self.globals.version.word(), self.generator, writer.bound, 0];
        let mut words = header.to_vec();
        writer.sections.iter().for_each(|section| words.extend(section));
        words
    }

    /// The globals to write, but for functions and tags, each after the added ones that it names.
    fn global_order(&self) -> Vec<GlobalId> {
        let mut is_seen = vec![false; self.globals.count()];
        is_seen[GlobalId::NONE.index()] = true;
        let (mut order, mut pending) = (Vec::new(), Vec::new());
        let mut visit = |root: GlobalId| {
            if !is_seen[root.index()] {
                pending.push((root, false));
            }
            while let Some((id, is_finished)) = pending.pop() {
                if is_finished {
                    order.push(id);
                } else if !std::mem::replace(&mut is_seen[id.index()], true) {
                    pending.push((id, true));
                    self.for_each_named_by(id, |named| pending.push((named, false)));
                }
            }
        };
        self.declared.iter().copied().for_each(&mut visit);
        for body in &self.bodies {
            visit(body.function);
            self.for_each_used_by(body, &mut visit);
        }
        order.retain(|&id| !is_written_by_its_user(self.globals[id].operator));
        order.sort_by_key(|id| id.index().min(self.globals.source.len()));
        order
    }
}

fn is_written_by_its_user(operator: Operator) -> bool {
    matches!(operator.opcode(), Opcode::Function | Opcode::Line)
        || matches!(operator.debug_role(), Some(DebugRole::Scope | DebugRole::Line))
        || operator.instruction().is_some_and(|it| it.class() == Class::Annotation)
}

/// The section that an instruction is written to. Functions follow the globals in the same one.
fn section_of(operator: Operator) -> ModuleSection {
    let last = ModuleSection::Globals;
    operator.instruction().map_or(last, |it| ModuleSection::of(it).min(last))
}

struct BinaryWriter<'a> {
    module: &'a FlatModule,
    global_ids: Vec<u32>,
    /// These two are of the body that is being written.
    local_ids: Vec<u32>,
    label_ids: Vec<u32>,
    bound: u32,
    /// The line and scope that apply to what is written next.
    place: Tags,
    sections: [Vec<u32>; ModuleSection::COUNT],
}

impl BinaryWriter<'_> {
    fn fresh_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// Writes one instruction. For a name or a decoration, `id` is its target.
    fn put(&mut self, operator: Operator, ty: GlobalId, id: u32, args: &[Arg]) {
        let words = &mut self.sections[section_of(operator) as usize];
        let start = words.len();
        words.push(operator.opcode().0.into());
        words.extend([self.global_ids[ty.index()], id].into_iter().filter(|&id| id != 0));
        if let Some((set, number)) = operator.extended() {
            let import = self.module.globals.import(set).unwrap_or_default();
            words.extend([self.global_ids[import.index()], number]);
        }
        words.extend(args.iter().map(|&arg| match arg {
            Arg::Local(local) => self.local_ids[local.index()],
            Arg::Label(label) => self.label_ids[label.index()],
            Arg::Global(global) => self.global_ids[global.index()],
            Arg::Literal(word) => word,
        }));
        words[start] |= ((words.len() - start) as u32) << 16;
    }

    fn annotate(&mut self, id: u32, tags: Tags) {
        let globals = &self.module.globals;
        for member in globals.members(tags.names).chain(globals.members(tags.decorations)) {
            self.put(member.operator, GlobalId::NONE, id, &member.args);
        }
    }

    fn set_line(&mut self, line: GlobalId) {
        if std::mem::replace(&mut self.place.line, line) != line {
            let opcode = if line == GlobalId::NONE { Opcode::NoLine } else { Opcode::Line };
            self.put(opcode.into(), GlobalId::NONE, 0, &self.module.globals[line].args);
        }
    }

    /// Writes the debug-info instruction that starts `new`, or else the one that ends `old`.
    fn change_debug_tag(&mut self, old: GlobalId, new: GlobalId, ending: DebugRole) {
        if old != new {
            let globals = &self.module.globals;
            let (operator, ty) = match globals[old].operator.with_role(ending) {
                Some(ending) if new == GlobalId::NONE => (ending, globals[old].ty),
                _ => (globals[new].operator, globals[new].ty),
            };
            let id = self.fresh_id();
            self.put(operator, ty, id, &globals[new].args);
        }
    }

    fn global(&mut self, id: GlobalId) {
        let (global, id) = (&self.module.globals[id], self.global_ids[id.index()]);
        if section_of(global.operator) == ModuleSection::Globals {
            self.set_line(global.tags.line);
        }
        self.put(global.operator, global.ty, id, &global.args);
        self.annotate(id, global.tags);
    }

    fn body(&mut self, body: &Body) {
        let layout = body.layout();
        self.local_ids = vec![0; body.local_count()];
        self.label_ids = vec![0; body.label_count()];
        body.parameters.iter().for_each(|it| self.local_ids[it.index()] = self.fresh_id());
        for &label in &layout {
            self.label_ids[label.index()] = self.fresh_id();
            for local in body.code(label).filter(|&local| body.operator(local).has_result()) {
                self.local_ids[local.index()] = self.fresh_id();
            }
        }
        self.global(body.function);
        body.parameters.iter().for_each(|&parameter| self.local(body, parameter));
        layout.into_iter().for_each(|label| self.block(body, label));
        self.put(Opcode::FunctionEnd.into(), GlobalId::NONE, 0, &[]);
    }

    fn block(&mut self, body: &Body, label: Label) {
        let id = self.label_ids[label.index()];
        self.put(Opcode::Label.into(), GlobalId::NONE, id, &[]);
        self.annotate(id, Tags { decorations: GlobalId::NONE, ..body.label_tags(label) });
        let after_merge = body.merge_instruction(label).and(body.last(label));
        for local in body.code(label) {
            // A non-semantic instruction can name a block that has since been removed.
            let is_gone = |arg: &Arg| arg.label().is_some_and(|it| self.label_ids[it.index()] == 0);
            if body.opcode(local) == Opcode::ExtInst && body.args(local).iter().any(is_gone) {
                continue;
            }
            // Nothing may come between a merge instruction and its branch, and no extended
            // instruction among the phis or the variables.
            if Some(local) != after_merge {
                let tags = body.tags(local);
                if !matches!(body.opcode(local), Opcode::Phi | Opcode::Variable) {
                    let old = self.place;
                    self.change_debug_tag(old.scope, tags.scope, DebugRole::NoScope);
                    self.change_debug_tag(old.debug_line, tags.debug_line, DebugRole::NoLine);
                    self.place = Tags { line: old.line, ..tags };
                }
                self.set_line(tags.line);
            }
            self.local(body, local);
        }
        self.place = Tags::default();
    }

    fn local(&mut self, body: &Body, local: Local) {
        let id = self.local_ids[local.index()];
        self.put(body.operator(local), body.ty(local), id, body.args(local));
        if id != 0 {
            self.annotate(id, body.tags(local));
        }
    }
}
