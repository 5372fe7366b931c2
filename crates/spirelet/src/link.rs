//! Linking modules.

use std::sync::Arc;

use spirelet_binary::{ExportOptions, ImportOptions};
use spirelet_passes::{LinkInput, LinkKind};

use crate::module::new_ir;
use crate::source::Source;
use crate::{Error, Module, Result};

/// Linking.
impl Module {
    /// Combines valid modules as `spirelet link` does: imports resolve against exports, equal
    /// definitions merge, and clashing symbols are renamed. An unresolved import is an error.
    pub fn link(modules: &[Module]) -> Result<Self> {
        Self::link_as(&Self::all_completed(modules)?, LinkKind::Program).map(|(linked, _)| linked)
    }

    /// The same, but exports and unresolved imports stay, so that the result can be linked again.
    pub fn link_library(modules: &[Module]) -> Result<Self> {
        Self::link_as(&Self::all_completed(modules)?, LinkKind::Library).map(|(linked, _)| linked)
    }

    /// The linked module, and a note on each entry point that was renamed. The `modules` must
    /// have come from valid binaries.
    pub(crate) fn link_as(modules: &[Module], kind: LinkKind) -> Result<(Self, Vec<String>)> {
        if modules.is_empty() {
            return Err(Error::new("there is no module to link"));
        }
        let name = |(module, number): (&Module, usize)| {
            module.source.name.clone().unwrap_or_else(|| format!("module {number}"))
        };
        let names = Vec::from_iter(modules.iter().zip(1..).map(name));
        let inputs = modules.iter().zip(&names);
        let inputs = inputs.map(|(it, name)| LinkInput { name, ir: &it.ir, module: it.root });
        let (mut ir, source) = (new_ir(), Arc::new(Source::default()));
        let linked = spirelet_passes::link(&mut ir, &Vec::from_iter(inputs), kind);
        let linked = linked.map_err(|error| source.locate(error))?;
        Ok((Self::of(ir, linked.module, source), linked.notes))
    }

    /// The module verified, with its layout and requirements spelled out so that they compare.
    pub(crate) fn completed(mut self) -> Result<Self> {
        let binary = spirelet_words::to_bytes(&self.export(&ExportOptions::default())?);
        let source = Source { name: self.source.name.clone(), ..Source::unnamed(binary) };
        Self::import(Arc::new(source), &ImportOptions::default())
    }

    fn all_completed(modules: &[Module]) -> Result<Vec<Self>> {
        modules.iter().cloned().map(Self::completed).collect()
    }
}
