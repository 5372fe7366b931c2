//! Inputs that may be a binary or a text.

use std::path::Path;
use std::sync::Arc;

use spirelet_binary::ExportOptions;
use spirelet_ir::ParseOptions;

use crate::source::Source;
use crate::{Module, Result};

impl Source {
    /// Whether the input is a binary, or is named as one and so gets the error that says what else it is.
    pub(super) fn stands_for_binary(&self) -> bool {
        let extension = self.name.as_ref().and_then(|name| Path::new(name).extension());
        self.is_binary() || extension.is_some_and(|it| it.eq_ignore_ascii_case("spv"))
    }

    /// The words of a binary as they are, or those that exporting a text gives.
    pub(super) fn words_of_either(
        self: &Arc<Self>,
        options: &ExportOptions<'_>,
    ) -> Result<Vec<u32>> {
        if self.stands_for_binary() {
            return self.words();
        }
        Module::parse(self.clone(), &ParseOptions::default())?.export(options)
    }
}
