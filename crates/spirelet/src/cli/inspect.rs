//! An input of either kind as a binary, with the way back from its words to the input.

use std::path::PathBuf;
use std::sync::Arc;

use spirelet_binary::Origins;
use spirelet_environment::Target;
use spirelet_ir::{ParseOptions, Place};
use spirelet_specialize::{Freeze, Setting, spec_constants, specialize, with_defaults};
use spirelet_verify::{Options, verify};

use super::spec::SpecArg;
use super::{Outcome, batch, io};
use crate::source::Source;
use crate::{Error, Location, Module, Result};

// The options of a command that reports on a module.
#[derive(clap::Args)]
pub struct ReportArgs {
    #[command(flatten)]
    pub spec: SpecArg,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Where the report goes
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// A binary to report on. It need not be valid.
pub struct Binary {
    source: Arc<Source>,
    /// Its words, with `settings` as the defaults of their constants.
    words: Vec<u32>,
    settings: Vec<Setting>,
    /// For text, the module and the op behind each instruction.
    text: Option<(Module, Origins)>,
}

impl Binary {
    /// Text is completed as export would complete it for `target`.
    pub fn read(source: Source, target: Option<&Target>) -> Result<Self> {
        let source = Arc::new(source);
        if source.stands_for_binary() {
            return Ok(Self { words: source.words()?, source, settings: Vec::new(), text: None });
        }
        let mut module = Module::parse(source.clone(), &ParseOptions::default())?;
        let exported = spirelet_ir::verify(&module.ir, module.root)
            .and_then(|()| spirelet_binary::export_unverified(&mut module.ir, module.root, target));
        let (words, origins) = exported.map_err(|error| module.locate(error))?;
        Ok(Self { source, words, settings: Vec::new(), text: Some((module, origins)) })
    }

    /// Gives constants new defaults. No instruction moves, so places in the input still hold.
    pub fn specialize(&mut self, settings: Vec<Setting>) -> Result<()> {
        if !settings.is_empty() {
            let specialized = with_defaults(&self.module()?, &settings);
            self.words = specialized.map_err(|it| self.error([(it.offset, it.message)]))?;
        }
        self.settings = settings;
        Ok(())
    }

    /// Verifies the binary, and then what it becomes once all its constants are ordinary ones.
    pub fn verify(&self, options: &Options<'_>) -> Result<()> {
        let options = &Options { from_text: self.text.is_some(), ..*options };
        let mut problems = verify(&self.words, options);
        if problems.is_empty() && !self.settings.is_empty() {
            let frozen = specialize(&self.module()?, &self.settings, Freeze::All);
            let frozen = frozen.map_err(|it| self.error([(it.offset, it.message)]))?;
            problems = verify(&frozen.words, options);
            problems.iter_mut().for_each(|it| it.offset = frozen.original_offset(it.offset));
        }
        if problems.is_empty() {
            Ok(())
        } else {
            Err(self
                .source
                .with_origins(self.error(problems.into_iter().map(|it| (it.offset, it.message)))))
        }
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

/// The files that a command reports on, and how to read them.
pub struct ReportInputs<'a> {
    pub entries: Vec<batch::Entry>,
    spec: &'a SpecArg,
    target: Option<&'a Target>,
}

impl<'a> ReportInputs<'a> {
    pub fn new(paths: &[PathBuf], spec: &'a SpecArg, target: Option<&'a Target>) -> Self {
        Self { entries: batch::collect(paths, &["spv", "mlir"]), spec, target }
    }

    /// One file, specialized. Of several files, each takes the settings for the constants it has.
    pub fn read(&self, entry: &batch::Entry) -> Result<Binary> {
        entry.expect_usable()?;
        let mut binary = Binary::read(io::read(Some(&entry.path))?, self.target)?;
        binary.specialize(match self.entries.len() > 1 && !self.spec.settings.is_empty() {
            true => self.spec.among_many(&spec_constants(&binary.module()?)),
            false => self.spec.settings.clone(),
        })?;
        Ok(binary)
    }

    /// Once all files are read, fails if a setting applied to none.
    pub fn expect_all_used(&self) -> Outcome {
        if self.entries.len() > 1 { self.spec.expect_all_used() } else { Ok(()) }
    }

    /// Runs `job` on each file as [`batch::run`] does.
    pub fn each<T: Send>(
        &self,
        success: &str,
        job: impl Fn(&Binary) -> Result<T> + Sync + Send,
        show: impl FnMut(&batch::Entry, T) -> Outcome,
    ) -> Outcome {
        batch::run(&self.entries, success, |entry| Ok(job(&self.read(entry)?)?), show)?;
        self.expect_all_used()
    }
}
