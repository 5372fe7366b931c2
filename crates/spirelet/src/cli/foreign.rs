//! Text from other compilers, which has their dialects in it.

use std::sync::Arc;

use spirelet_ir::ParseOptions;

use crate::module::new_ir;
use crate::source::Source;
use crate::{Module, Result};

#[derive(clap::Args)]
pub struct ForeignArg {
    /// Skip the attributes of other dialects, and their ops around the module
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

impl ForeignArg {
    pub fn parse(&self, source: Arc<Source>) -> Result<Module> {
        if !self.allow_unregistered_dialect {
            return Module::parse(source, &ParseOptions::default());
        }
        let options = ParseOptions { allow_unregistered: true, ..ParseOptions::default() };
        let parsed = spirelet_upgrade::parse_modules(new_ir, &source.text()?, &options);
        let (ir, root) = parsed.map_err(|error| source.syntax_error(error))?;
        Ok(Module::of(ir, root, source))
    }
}
