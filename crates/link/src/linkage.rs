//! Resolves imports against exports.

use hashbrown::HashMap;
use spirelet_grammar::{Capability, Decoration, LinkageType, Opcode};
use spirelet_ir::{Error, Result};
use spirelet_words::{Id, Inst, Str, Type};

use crate::{LinkKind, Linker};

/// A function or variable that other modules know by name.
struct LinkName<'a> {
    id: Id,
    name: String,
    linkage: LinkageType,
    decoration: Inst<'a>,
}

impl<'a> Linker<'a> {
    /// Lets each import, and each further `LinkOnceODR` definition, give way to the definition.
    pub(crate) fn resolve_imports(&mut self, kind: LinkKind) -> Result<()> {
        let all = self.link_names();
        let mut definitions = HashMap::new();
        for wanted in [LinkageType::Export, LinkageType::LinkOnceODR] {
            for definition in all.iter().filter(|it| it.linkage == wanted) {
                definitions.entry(&definition.name[..]).or_insert(definition.id);
            }
        }
        let mut errors = Vec::new();
        for user in all.iter().filter(|it| it.linkage != LinkageType::Export) {
            match definitions.get(&user.name[..]) {
                Some(&definition) => errors.extend(self.resolve(user, definition).err()),
                None if kind == LinkKind::Library => {}
                // OpenCL's built-in variables are imports that the driver resolves.
                None if self.module.has_decoration(user.id, Decoration::BuiltIn) => {}
                None => {
                    let (name, input) = (&user.name, self.origin(user.id).1);
                    let exports = all.iter().filter(|it| it.linkage != LinkageType::Import);
                    let error = Error::new(format!(
                        "{input} imports {name:?}, which no input exports"
                    ))
                    .with_help(
                        "add the module that defines it, or link a library with `--library`",
                    );
                    errors.push(error.suggest(name, exports.map(|it| &it.name[..])));
                }
            }
        }
        Error::all(errors)
    }

    fn resolve(&mut self, user: &LinkName<'a>, definition: Id) -> Result<()> {
        let module = self.module;
        let type_of = |id| match module.def(id) {
            Some(def) if def.opcode() == Opcode::Function => def.word(4),
            _ => module.type_of(id),
        };
        if let Err(parts) = self.unify(type_of(user.id), type_of(definition), false) {
            let [here, there] = [user.id, definition]
                .map(|id| format!("{} in {}", self.spelling(type_of(id)), self.origin(id).1));
            let help = match parts.map(|ty| self.spelling(ty)) {
                [left, right] if left != right => {
                    format!("one has {left} where the other has {right}")
                }
                [both, _] => format!("they differ in the size, storage or decorations of {both}"),
            };
            let message = format!("{:?} has the type {here}, but {there}", user.name);
            return Err(Error::new(message).with_help(help));
        }
        self.replacements[user.id as usize] = definition;
        Ok(())
    }

    /// Refuses two different exports of one name. A program then drops its exports.
    pub(crate) fn settle_exports(&mut self, kind: LinkKind) -> Result<()> {
        let (imports, exports): (Vec<_>, Vec<_>) =
            self.link_names().into_iter().partition(|it| it.linkage == LinkageType::Import);
        let mut seen = HashMap::new();
        Error::all(exports.iter().filter_map(|LinkName { id, name, .. }| {
            let [first, second] = [seen.insert(name, *id)?, *id].map(|id| self.origin(id).1);
            Some(Error::new(format!(
                "{first} and {second} export different definitions of {name:?}"
            )))
        }))?;
        if kind == LinkKind::Program && self.entry_points().next().is_some() {
            exports.iter().for_each(|export| self.leave_out(export.decoration));
            let is_needless = |inst: &Inst<'_>| {
                (inst.opcode(), inst.word(1)) == (Opcode::Capability, Capability::Linkage.0)
                    && imports.is_empty()
            };
            self.module.globals().filter(is_needless).for_each(|inst| self.leave_out(inst));
        }
        Ok(())
    }

    fn link_names(&self) -> Vec<LinkName<'a>> {
        let decorations = self.module.all_decorations().iter().filter(|it| {
            it.decoration == Decoration::LinkageAttributes
                && self.stays(it.target)
                && self.module.opcode_of(it.target) != Opcode::DecorationGroup
        });
        Vec::from_iter(decorations.filter_map(|it| {
            let (name, linkage) = (Str::read(it.parameters)?.to_text(), *it.parameters.last()?);
            Some(LinkName {
                id: it.target,
                name,
                linkage: LinkageType(linkage),
                decoration: it.inst,
            })
        }))
    }

    fn spelling(&self, ty: Id) -> String {
        let name = |&ty: &Id| self.module.type_name(ty);
        let Type::Function { result, parameters } = self.module.ty(ty) else { return name(&ty) };
        format!("({}) -> {}", Vec::from_iter(parameters.iter().map(name)).join(", "), name(&result))
    }
}
