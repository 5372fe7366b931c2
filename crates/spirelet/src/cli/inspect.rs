//! An input of either kind as a binary, with the way back from its words to the input.

use std::sync::Arc;

use spirelet_binary::Origins;
use spirelet_environment::Target;
use spirelet_ir::{ParseOptions, Place};

use crate::source::Source;
use crate::{Error, Location, Module, Result};

/// A binary to report on. It need not be valid.
pub struct Binary {
    source: Arc<Source>,
    words: Vec<u32>,
    /// For text, the module and the op behind each instruction.
    text: Option<(Module, Origins)>,
}

impl Binary {
    /// Text is completed as export would complete it for `target`.
    pub fn read(source: Source, target: Option<&Target>) -> Result<Self> {
        let source = Arc::new(source);
        if source.stands_for_binary() {
            return Ok(Self { words: source.words()?, source, text: None });
        }
        let mut module = Module::parse(source.clone(), &ParseOptions::default())?;
        let exported = spirelet_ir::verify(&module.ir, module.root)
            .and_then(|()| spirelet_binary::export_unverified(&mut module.ir, module.root, target));
        let (words, origins) = exported.map_err(|error| module.locate(error))?;
        Ok(Self { source, words, text: Some((module, origins)) })
    }

    pub fn name(&self) -> &str {
        self.source.name.as_deref().unwrap_or_default()
    }

    pub fn module(&self) -> Result<spirelet_words::Module<'_>> {
        spirelet_words::Module::parse(&self.words)
            .map_err(|it| self.error([(it.offset, it.message)]))
    }

    /// The place in the input of a word offset.
    pub fn locate(&self, offset: usize) -> Option<Location> {
        self.error([(offset, String::new())]).location()
    }

    /// One error that holds each message, at the place of its word offset.
    pub fn error(&self, problems: impl IntoIterator<Item = (usize, String)>) -> Error {
        let place = |offset| match &self.text {
            Some((module, origins)) => module.ir.place(origins.op_at(offset)),
            None => Place::Word(offset as u32),
        };
        let errors = problems
            .into_iter()
            .map(|(at, message)| spirelet_ir::Error::new(message).at(place(at)));
        match spirelet_ir::Error::all(errors) {
            Err(all) => self.source.locate(all),
            Ok(()) => self.source.error("the module is invalid"),
        }
    }
}
