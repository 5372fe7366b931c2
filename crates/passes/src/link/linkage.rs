//! Resolving imports against exports.

use hashbrown::HashMap;
use spirelet_dialect::attrs::Linkage;
use spirelet_dialect::op;
use spirelet_grammar::{Capability, LinkageType};
use spirelet_ir::{Error, Ident, Ir, Op, Result, Type};

use super::equal::TypeMatcher;
use super::{LinkKind, Linker};
use crate::symbols::Translator;

const ATTRIBUTE: &str = "linkage_attributes";

/// A function or variable that other modules know by name.
#[derive(Clone, Copy)]
struct Shared {
    op: Op,
    symbol: Ident,
    linkage: Linkage,
}

impl Shared {
    fn is_import(&self) -> bool {
        self.linkage.kind == LinkageType::Import
    }

    fn ty(&self, ir: &Ir) -> Type {
        let names = ["function_type", "type", "result_type"].into_iter();
        names.filter_map(|name| ir.as_type(ir.attr(self.op, name)?)).next().unwrap_or(Type::NONE)
    }
}

impl Linker<'_> {
    /// Replaces each import, and each further `LinkOnceODR` definition, with the definition.
    pub(super) fn resolve_imports(&mut self, kind: LinkKind) -> Result<()> {
        let shared = self.shared();
        let mut definitions = HashMap::new();
        for wanted in [LinkageType::Export, LinkageType::LinkOnceODR] {
            for definition in shared.iter().filter(|it| it.linkage.kind == wanted) {
                definitions.entry(definition.linkage.name).or_insert(definition);
            }
        }
        let mut matcher = TypeMatcher::default();
        for &(renamed, namesake) in &self.namesakes {
            matcher.unify(self.ir, renamed, namesake, true);
        }
        let (mut resolved, mut errors) = (HashMap::new(), Vec::new());
        for user in shared.iter().filter(|it| it.linkage.kind != LinkageType::Export) {
            match definitions.get(&user.linkage.name) {
                Some(definition) if definition.op == user.op => {}
                Some(definition)
                    if matcher.unify(self.ir, user.ty(self.ir), definition.ty(self.ir), false) =>
                {
                    resolved.insert(user.symbol, definition.symbol);
                    self.ir.erase(user.op);
                }
                Some(definition) => errors.push(self.mismatch(user, definition)),
                // OpenCL's built-in variables are imports that the driver resolves.
                None if kind == LinkKind::Library
                    || self.ir.attr(user.op, "built_in").is_some() => {}
                None => errors.push(self.unresolved(user, &shared)),
            }
        }
        Error::all(errors)?;
        let mut translator = Translator::new(None, self.ir, resolved);
        translator.replacements = matcher.replacements;
        translator.update(self.module);
        Ok(())
    }

    /// Refuses two different exports of one name. A program then drops its exports.
    pub(super) fn settle_exports(&mut self, kind: LinkKind) -> Result<()> {
        let (imports, exports): (Vec<_>, Vec<_>) =
            self.shared().into_iter().partition(Shared::is_import);
        let mut seen = HashMap::new();
        Error::all(exports.iter().filter_map(|export| {
            let first = seen.insert(export.linkage.name, export.op)?;
            let (name, first, second) =
                (self.link_name(export), self.origin(first), self.origin(export.op));
            Some(Error::new(format!("{first} and {second} export different definitions of {name}")))
        }))?;
        if kind == LinkKind::Library || self.ops_of_kind(op::EntryPoint).is_empty() {
            return Ok(());
        }
        for export in exports {
            self.ir.set_attr(export.op, ATTRIBUTE, None);
        }
        if let Some(mut requirements) =
            self.requirements(self.module).filter(|_| imports.is_empty())
        {
            requirements.capabilities.retain(|&it| it != Capability::Linkage);
            self.set_requirements(Some(requirements));
        }
        Ok(())
    }

    fn shared(&self) -> Vec<Shared> {
        let linkage = |op| Linkage::from_attr(self.ir, self.ir.attr(op, ATTRIBUTE)?);
        self.symbols()
            .filter_map(|(symbol, op)| Some(Shared { op, symbol, linkage: linkage(op)? }))
            .collect()
    }

    fn link_name(&self, shared: &Shared) -> String {
        format!("{:?}", self.ir.text(shared.linkage.name))
    }

    fn mismatch(&self, user: &Shared, definition: &Shared) -> Error {
        let side = |it: &Shared| {
            format!("{} in {}", self.ir.type_text(it.ty(self.ir)), self.origin(it.op))
        };
        Error::new(format!(
            "{} has the type {}, but {}",
            self.link_name(user),
            side(user),
            side(definition)
        ))
    }

    fn unresolved(&self, import: &Shared, all: &[Shared]) -> Error {
        let exports =
            all.iter().filter(|it| !it.is_import()).map(|it| self.ir.text(it.linkage.name));
        let (name, input) = (self.link_name(import), self.origin(import.op));
        Error::new(format!("{input} imports {name}, which no input exports"))
            .with_help("add the module that defines it, or link a library with `--library`")
            .suggest(
                &self.ir.text(import.linkage.name),
                Vec::from_iter(exports).iter().map(|it| &**it),
            )
    }
}
