//! A module, and its text.

use std::fmt;
use std::sync::Arc;

use spirelet_dialect::states;
use spirelet_grammar::{AddressingModel, MemoryModel};
use spirelet_ir::{Builder, Cursor, Ir, Op, ParseOptions, PrintOptions, builtin};

use crate::handle::{ArenaEntry, Lineage, PublicHandle};
use crate::source::Source;
use crate::{Error, Result};

/// A SPIR-V module, or kernels on their way to becoming one.
///
/// The handles that it had when it was cloned work in the clone too.
pub struct Module {
    pub(crate) ir: Ir,
    /// A `spirv.module`, or a builtin `module` around it.
    pub(crate) root: Op,
    pub(crate) source: Arc<Source>,
    lineage: Lineage,
}

/// An empty IR that knows every dialect.
pub(crate) fn new_ir() -> Ir {
    Ir::new(&[&[&spirelet_dialect::DIALECT], &spirelet_sources::DIALECTS[..]].concat())
}

/// Making modules, and their text.
impl Module {
    /// An empty shader module, with the `Logical` and `GLSL450` models.
    pub fn new() -> Self {
        Self::with_models(AddressingModel::Logical, MemoryModel::GLSL450)
    }

    /// An empty module with other models, such as `Physical64` and `OpenCL`.
    pub fn with_models(addressing: AddressingModel, memory: MemoryModel) -> Self {
        let mut ir = new_ir();
        let (region, body) = (ir.new_region(), ir.new_block());
        ir.add_block(region, &[]);
        let state = states::module(&mut ir, addressing, memory);
        Builder::new(&mut ir, Cursor::End(body)).add(state.region(region));
        let root = builtin::module_around(&mut ir, body);
        Self::of(ir, root, Arc::default())
    }

    /// Reads MLIR text, of today or in an older spelling. Nothing is verified yet.
    pub fn from_text(text: &str) -> Result<Self> {
        Self::parse(Arc::new(Source::unnamed(text)), &ParseOptions::default())
    }

    pub(crate) fn parse(source: Arc<Source>, options: &ParseOptions<'_>) -> Result<Self> {
        let parsed = spirelet_upgrade::parse(new_ir, &source.text()?, options);
        let (ir, root) = parsed.map_err(|error| source.syntax_error(error))?;
        Ok(Self::of(ir, root, source))
    }

    /// The module as MLIR text that shows its source names and loses nothing.
    pub fn to_text(&self) -> String {
        spirelet_ir::print(&self.ir, self.root, PrintOptions::readable())
    }

    /// Checks the structure of the IR and the type rules of its ops, and fails with every error.
    ///
    /// Export checks all other rules of SPIR-V, which only hold for a finished module.
    pub fn verify(&self) -> Result<()> {
        spirelet_ir::verify_exhaustively(&self.ir, self.root).map_err(|error| self.locate(error))
    }

    /// Gives an error from the IR its place in this module's input.
    pub(crate) fn locate(&self, error: spirelet_ir::Error) -> Error {
        self.source.locate_in(Some(&self.ir), error)
    }
}

/// Handles.
impl Module {
    /// A module to which no earlier handle belongs.
    pub(crate) fn of(ir: Ir, root: Op, source: Arc<Source>) -> Self {
        Self { ir, root, source, lineage: Lineage::new() }
    }

    /// The public handle for something in the IR.
    pub(crate) fn handle<E: ArenaEntry>(&self, entry: E) -> E::Public {
        E::Public::join(entry, self.lineage.stamp(entry))
    }

    /// What is behind a handle, if it is this module's. It may have been erased.
    pub(crate) fn own<H: PublicHandle>(&self, handle: H) -> Option<H::Entry> {
        let (entry, stamp) = handle.split();
        (self.lineage.stamp(entry) == stamp).then_some(entry)
    }

    /// What is behind a handle, which must be this module's and not erased.
    pub(crate) fn resolve<H: PublicHandle>(&self, handle: H) -> Result<H::Entry> {
        let fault = match self.own(handle) {
            None => "belongs to another module",
            Some(entry) if entry.is_erased(&self.ir, self.root) => "has been erased",
            Some(entry) => return Ok(entry),
        };
        Err(Error::new(format!("this {} {fault}", H::Entry::NOUN)))
    }
}

impl Clone for Module {
    fn clone(&self) -> Self {
        let (source, lineage) = (self.source.clone(), self.lineage.fork(&self.ir));
        Self { ir: self.ir.clone(), root: self.root, source, lineage }
    }
}

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
