//! From a binary to flat form.
//!
//! An id can be used before it is defined, so the globals are first given their handles and then
//! filled in, and so are the blocks and instructions of each function.

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::{Capability, Class, Opcode};
use spirelet_words::{Decorated, Error, Id, Inst, Module};

use crate::{Arg, Args, Body, DebugRole, FlatModule, Global, GlobalId, Globals, Operator, Tags};

impl FlatModule {
    /// Reads a module, which must be valid.
    pub fn read(binary: &Module<'_>) -> Result<Self, Error> {
        let (names, mut insts): (Vec<_>, Vec<_>) = outside_functions(binary)
            .partition(|inst| matches!(inst.opcode(), Opcode::Name | Opcode::MemberName));
        insts.retain(|&inst| inst.opcode() != Opcode::Nop && !is_annotation(inst));
        let header = binary.header();
        let mut reader = BinaryReader {
            binary,
            globals: Globals::new(header.version, 1 + insts.len()),
            handles: vec![None; header.bound as usize],
            annotations: HashMap::new(),
        };
        for (index, inst) in (1..).zip(&insts) {
            reader.define(*inst, GlobalId(index).into());
        }
        names.into_iter().try_for_each(|inst| reader.name(inst))?;
        binary.all_decorations().iter().try_for_each(|it| reader.decoration(it))?;
        let (mut declared, mut line) = (Vec::new(), GlobalId::NONE);
        for (id, &inst) in (1..).map(GlobalId).zip(&insts) {
            match inst.opcode() {
                Opcode::Line => line = reader.place(inst)?,
                Opcode::NoLine => line = GlobalId::NONE,
                _ => declared.extend(reader.global(id, inst, line)?),
            }
            if inst.opcode() == Opcode::Function {
                line = GlobalId::NONE;
            }
        }
        let functions = binary.functions().iter().map(|range| binary.insts_in(range.clone()));
        let bodies = functions.map(|insts| reader.body(insts)).collect::<Result<_, _>>()?;
        Ok(Self { globals: reader.globals, declared, bodies, generator: header.generator })
    }
}

/// The instructions that are in no function, and each `OpFunction`.
fn outside_functions<'a>(binary: &Module<'a>) -> impl Iterator<Item = Inst<'a>> {
    let ranges = binary.functions();
    let next_starts = ranges.iter().skip(1).map(|it| it.start).chain([binary.words().len()]);
    binary.globals().chain(ranges.iter().zip(next_starts).flat_map(|(range, next_start)| {
        binary.inst_at(range.start).into_iter().chain(binary.insts_in(range.end..next_start))
    }))
}

fn is_annotation(inst: Inst<'_>) -> bool {
    inst.grammar().is_some_and(|it| it.class() == Class::Annotation)
}

struct BinaryReader<'m, 'a> {
    binary: &'m Module<'a>,
    globals: Globals,
    /// By id. Those of a function's own values and blocks are here only while it is read.
    handles: Vec<Option<Arg>>,
    /// By id, its names and its decorations.
    annotations: HashMap<Id, [Args; 2]>,
}

impl<'a> BinaryReader<'_, 'a> {
    fn define(&mut self, inst: Inst<'a>, handle: Arg) {
        if let Some(id) = inst.result() {
            self.handles[id as usize] = Some(handle);
        }
    }

    fn handle(&self, id: Id, user: Inst<'a>) -> Result<Arg, Error> {
        let handle = self.handles.get(id as usize).copied().flatten();
        handle.ok_or_else(|| user.error(format!("%{id} is not defined where it is used")))
    }

    fn ty(&self, inst: Inst<'a>) -> Result<GlobalId, Error> {
        inst.result_type().map_or(Ok(GlobalId::NONE), |ty| Ok(self.handle(ty, inst)?.global()))
    }

    fn operator(&self, inst: Inst<'a>) -> Operator {
        let extended = self.binary.extended(inst).filter(|_| inst.opcode() == Opcode::ExtInst);
        extended.map_or(inst.opcode().into(), Operator::from)
    }

    /// The arguments of an instruction, without its first `skipped` operands.
    fn args(&self, inst: Inst<'a>, mut skipped: usize) -> Result<Args, Error> {
        let (mut args, mut outcome) = (Args::new(), Ok(()));
        skipped += if self.operator(inst).extended().is_some() { 2 } else { 0 };
        self.binary.for_each_operand(inst, |operand| {
            if skipped > 0 {
                skipped -= 1;
            } else if operand.is_id() {
                match self.handle(operand.word(), inst) {
                    Ok(handle) => args.push(handle),
                    Err(error) => outcome = Err(error),
                }
            } else {
                args.extend(operand.words.iter().map(|&word| Arg::Literal(word)));
            }
        });
        outcome.map(|()| args)
    }

    fn tags(&self, inst: Inst<'a>, place: Tags) -> Tags {
        let lists = inst.result().and_then(|id| self.annotations.get(&id));
        // Groups can give a target the same decoration twice, which it may not have directly.
        let list = |members: &Args| {
            let mut seen = HashSet::new();
            self.globals
                .list(&Args::from_iter(members.iter().copied().filter(|&it| seen.insert(it))))
        };
        let [names, decorations] = lists.map_or([GlobalId::NONE; 2], |it| it.each_ref().map(list));
        Tags { names, decorations, offset: inst.offset() as u32, ..place }
    }

    /// The tag for an instruction that says where in the source the code after it is.
    fn place(&self, inst: Inst<'a>) -> Result<GlobalId, Error> {
        Ok(self.globals.intern(self.operator(inst), self.ty(inst)?, &self.args(inst, 0)?))
    }

    /// Files a name under its target.
    fn name(&mut self, inst: Inst<'a>) -> Result<(), Error> {
        let name = self.globals.intern(inst.opcode(), GlobalId::NONE, &self.args(inst, 1)?);
        self.annotations.entry(inst.word(1)).or_default()[0].push(name.into());
        Ok(())
    }

    /// Files a decoration under its target. One that came through a group becomes a direct one.
    fn decoration(&mut self, decorated: &Decorated<'a>) -> Result<(), Error> {
        let Decorated { target, member, decoration, inst, .. } = *decorated;
        let (mut opcode, mut args) = (inst.opcode(), self.args(inst, 1)?);
        if inst.word(1) != target {
            // Such a decoration is a mere promise, so it can go.
            if decoration.needs_group_on_parameter()
                && self.binary.opcode_of(target) == Opcode::FunctionParameter
            {
                return Ok(());
            }
            if let Some(member) = member {
                args.insert(0, Arg::Literal(member));
                opcode = match opcode {
                    Opcode::DecorateString => Opcode::MemberDecorateString,
                    _ => Opcode::MemberDecorate,
                };
            }
        }
        let tag = self.globals.intern(opcode, GlobalId::NONE, &args);
        self.annotations.entry(target).or_default()[1].push(tag.into());
        Ok(())
    }

    /// Fills in a global, and returns it unless it is a function or repeats an earlier constant.
    fn global(
        &mut self,
        id: GlobalId,
        inst: Inst<'a>,
        line: GlobalId,
    ) -> Result<Option<GlobalId>, Error> {
        let (operator, ty) = (self.operator(inst), self.ty(inst)?);
        let tags = self.tags(inst, Tags { line, ..Tags::default() });
        self.globals.source[id.index()] =
            Global { tags, ..Global::new(operator, ty, &self.args(inst, 0)?) };
        let is_decorated = tags.decorations != GlobalId::NONE;
        match inst.opcode() {
            Opcode::Function => return Ok(None),
            Opcode::Capability => {
                self.globals.capabilities.insert_with_implied(Capability(inst.word(1)));
            }
            Opcode::ExtInstImport => {
                let set = self.binary.import(inst.word(1)).and_then(|import| import.set());
                self.globals.imports.extend(set.map(|set| (set, id)));
            }
            // A module may not declare one of these twice, however the first is decorated.
            Opcode::TypeBool | Opcode::TypeInt | Opcode::TypeVector => {
                _ = self.globals.register(id)
            }
            Opcode::TypePointer if !is_decorated => _ = self.globals.register(id),
            opcode
                if !is_decorated
                    && (opcode == Opcode::Undef || self.globals.is_constant(id.into())) =>
            {
                let first = self.globals.register(id);
                if first != id && tags.names == GlobalId::NONE {
                    self.define(inst, first.into());
                    return Ok(None);
                }
            }
            _ => {}
        }
        Ok(Some(id))
    }

    fn body(&mut self, insts: impl Iterator<Item = Inst<'a>> + Clone) -> Result<Body, Error> {
        let (mut body, mut block, mut place) = (Body::default(), None, Tags::default());
        let mut locals = Vec::new();
        for inst in insts.clone() {
            let operator = self.operator(inst);
            match (inst.opcode(), operator.debug_role()) {
                (Opcode::Function, _) => {
                    body.function = self.handle(inst.word(2), inst)?.global();
                    place.line = self.globals[body.function].tags.line;
                }
                (Opcode::Nop | Opcode::FunctionEnd, _) => {}
                (Opcode::Line, _) => place.line = self.place(inst)?,
                (Opcode::NoLine, _) => place.line = GlobalId::NONE,
                (_, Some(DebugRole::Line)) => place.debug_line = self.place(inst)?,
                (_, Some(DebugRole::NoLine)) => place.debug_line = GlobalId::NONE,
                (_, Some(DebugRole::Scope)) => place.scope = self.place(inst)?,
                (_, Some(DebugRole::NoScope)) => place.scope = GlobalId::NONE,
                (Opcode::Undef, _) => self.define(inst, self.globals.undef(self.ty(inst)?).into()),
                (Opcode::Label, _) => {
                    let label = body.add_label(self.tags(inst, Tags::default()));
                    self.define(inst, label.into());
                    block = Some(label);
                }
                (opcode, _) => {
                    let local = body.create(operator, self.ty(inst)?, &[], self.tags(inst, place));
                    self.define(inst, local.into());
                    locals.push((local, inst));
                    match block {
                        _ if opcode == Opcode::FunctionParameter => body.parameters.push(local),
                        Some(label) => body.append(label, local),
                        None => return Err(inst.error("the instruction is in no block")),
                    }
                    if operator.effects().is_terminator() {
                        (block, place) = (None, Tags::default());
                    }
                }
            }
        }
        for (local, inst) in locals {
            body.set_args(local, &self.args(inst, 0)?);
        }
        insts.skip(1).filter_map(Inst::result).for_each(|id| self.handles[id as usize] = None);
        body.prune(&self.globals);
        Ok(body)
    }
}
