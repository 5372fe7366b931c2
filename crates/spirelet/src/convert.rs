//! Between binaries and modules.

use std::path::Path;
use std::sync::Arc;

use spirelet_binary::{ExportOptions, ImportOptions};
use spirelet_ir::ParseOptions;

use crate::module::new_ir;
use crate::source::Source;
use crate::{Module, Result};

impl Module {
    /// Reads any well-formed binary, valid or not.
    pub(crate) fn import(source: Arc<Source>, options: &ImportOptions) -> Result<Self> {
        let mut ir = new_ir();
        let root = spirelet_binary::import(&mut ir, &source.words()?, options);
        Ok(Self { root: root.map_err(|error| source.locate(error))?, ir, source })
    }

    /// The module's binary, completed and verified.
    ///
    /// The verifier of binaries has the last word, so a sound module is checked once. When that
    /// fails, the rules of the ops often put the cause better, in the terms of the text.
    pub(crate) fn export(&mut self, options: &ExportOptions<'_>) -> Result<Vec<u32>> {
        spirelet_binary::export(&mut self.ir, self.root, options).map_err(|error| {
            self.locate(match spirelet_ir::verify_exhaustively(&self.ir, self.root) {
                Ok(()) => error,
                Err(of_ops) => of_ops.supplemented_by(error),
            })
        })
    }
}

impl Source {
    /// Whether the input is a binary, or is named as one and so gets the error that says what else it is.
    pub(crate) fn stands_for_binary(&self) -> bool {
        let extension = self.name.as_ref().and_then(|name| Path::new(name).extension());
        self.is_binary() || extension.is_some_and(|it| it.eq_ignore_ascii_case("spv"))
    }

    /// The words of a binary as they are, or those that exporting a text gives.
    pub(crate) fn words_of_either(
        self: &Arc<Self>,
        options: &ExportOptions<'_>,
    ) -> Result<Vec<u32>> {
        if self.stands_for_binary() {
            return self.words();
        }
        Module::parse(self.clone(), &ParseOptions::default())?.export(options)
    }
}
