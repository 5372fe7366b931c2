//! Linking modules.

use spirelet_link::{LinkKind, Linked};

use crate::source::Source;
use crate::{Module, Result};

/// Linking.
impl Module {
    /// Combines valid modules as `spirelet link` does: imports resolve against exports, equal
    /// definitions merge, and clashing symbols are renamed. An unresolved import is an error.
    pub fn link(modules: &[Module]) -> Result<Self> {
        Self::link_as(modules, LinkKind::Program)
    }

    /// The same, but exports and unresolved imports stay, so that the result can be linked again.
    pub fn link_library(modules: &[Module]) -> Result<Self> {
        Self::link_as(modules, LinkKind::Library)
    }

    fn link_as(modules: &[Module], kind: LinkKind) -> Result<Self> {
        let input = |(module, number): (&Module, usize)| {
            let name = module.source.name.clone().unwrap_or_else(|| format!("module {number}"));
            Ok((name, module.to_words()?))
        };
        let inputs: Vec<_> = modules.iter().zip(1..).map(input).collect::<Result<_>>()?;
        Source::default().reimport(&link(&inputs, kind)?.words)
    }
}

/// Links valid binaries, each given with the name that errors call it.
pub(crate) fn link(inputs: &[(String, Vec<u32>)], kind: LinkKind) -> Result<Linked> {
    spirelet_link::link(inputs, kind).map_err(|error| Source::default().locate(error))
}
