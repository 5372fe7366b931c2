//! A module, and its text.

use std::sync::Arc;

use spirelet_ir::{Ir, Op, ParseOptions, PrintOptions};

use crate::source::Source;
use crate::{Error, Result};

/// A SPIR-V module, or kernels on their way to becoming one.
#[derive(Clone)]
pub struct Module {
    pub(crate) ir: Ir,
    /// A `spirv.module`, or a builtin `module` around it.
    pub(crate) root: Op,
    pub(crate) source: Arc<Source>,
}

/// An empty IR that knows every dialect.
pub(crate) fn new_ir() -> Ir {
    Ir::new(&[&[&spirelet_dialect::DIALECT], &spirelet_sources::DIALECTS[..]].concat())
}

impl Module {
    /// Reads MLIR text. Nothing is verified yet.
    pub fn from_text(text: &str) -> Result<Self> {
        Self::parse(Arc::new(Source::unnamed(text)), &ParseOptions::default())
    }

    pub(crate) fn parse(source: Arc<Source>, options: &ParseOptions<'_>) -> Result<Self> {
        let parsed = spirelet_upgrade::parse(new_ir, &source.text()?, options);
        let (ir, root) = parsed.map_err(|error| source.locate(error))?;
        Ok(Self { ir, root, source })
    }

    /// The module as MLIR text that shows its source names and loses nothing.
    pub fn to_text(&self) -> String {
        spirelet_ir::print(&self.ir, self.root, PrintOptions::readable())
    }

    /// Gives an error from the IR its place in this module's input.
    pub(crate) fn locate(&self, error: spirelet_ir::Error) -> Error {
        self.source.locate(error)
    }
}
