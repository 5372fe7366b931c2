//! Between binaries and modules.

use std::sync::Arc;

use spirelet_binary::{ExportOptions, ImportOptions};
use spirelet_ir::{Ir, Op};
use spirelet_words::view_bytes;

use crate::module::new_ir;
use crate::source::Source;
use crate::{Module, Result};

impl Module {
    /// Reads any well-formed binary, valid or not.
    pub(crate) fn import(source: Arc<Source>, options: &ImportOptions) -> Result<Self> {
        let mut ir = new_ir();
        let words = view_bytes(&source.bytes).map_err(|it| source.binary_error([it]))?;
        let root = spirelet_binary::import(&mut ir, &words, options);
        let root = root.map_err(|error| source.locate(error))?;
        Ok(Self::of(ir, root, source))
    }

    /// The module's binary, completed and verified.
    pub(crate) fn export(&mut self, options: &ExportOptions<'_>) -> Result<Vec<u32>> {
        export_ir(&mut self.ir, self.root, options).map_err(|error| self.locate(error))
    }
}

/// The verifier of binaries has the last word, so a sound module is checked once. When that fails,
/// the rules of the ops often put the cause better, in the terms of the text.
pub(crate) fn export_ir(
    ir: &mut Ir,
    root: Op,
    options: &ExportOptions<'_>,
) -> spirelet_ir::Result<Vec<u32>> {
    if let [only] = spirelet_dialect::modules(ir, root)[..]
        && !options.quirks.trusts_the_text
        && spirelet_passes::awaits_abi_lowering(ir, only)
    {
        spirelet_ir::verify_exhaustively(ir, root)?;
        spirelet_passes::lower_abi_for_export(ir, only)?;
    }
    spirelet_binary::export(ir, root, options).map_err(|error| {
        match spirelet_ir::verify_exhaustively(ir, root) {
            Ok(()) => error,
            Err(of_ops) => of_ops.supplemented_by(error),
        }
    })
}
