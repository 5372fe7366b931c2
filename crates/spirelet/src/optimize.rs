//! Optimizing modules and binaries.

use std::sync::Arc;

use spirelet_binary::ImportOptions;
use spirelet_flat::FlatModule;
use spirelet_optimize::{Plan, Timings};
use spirelet_specialize::{Freeze, Setting, specialize};
use spirelet_verify::{Options, verify};
use spirelet_words::Module as Binary;

use crate::source::Source;
use crate::{Module, Result};

/// How to optimize.
#[derive(Clone, Debug)]
pub struct OptimizeOptions {
    pub(crate) plan: Plan,
    pub(crate) strip_debug: bool,
    /// Values that only become the defaults of specialization constants.
    pub(crate) defaults: Vec<Setting>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) freeze: bool,
}

impl OptimizeOptions {
    /// For fast code, as `spirelet opt -O`.
    pub fn speed() -> Self {
        Self::with_plan(Plan::speed())
    }

    /// For a small binary, as `spirelet opt -Os`.
    pub fn size() -> Self {
        Self::with_plan(Plan::size())
    }

    pub(crate) fn with_plan(plan: Plan) -> Self {
        Self { plan, strip_debug: false, defaults: Vec::new(), settings: Vec::new(), freeze: false }
    }

    /// Leaves out names, lines, source text and debug info.
    #[must_use]
    pub fn strip_debug(self, strip_debug: bool) -> Self {
        Self { strip_debug, ..self }
    }

    /// Makes the specialization constant with this id or name an ordinary one with this value.
    #[must_use]
    pub fn spec(mut self, constant: impl ToString, value: impl ToString) -> Self {
        self.settings.push(Setting { constant: constant.to_string(), value: value.to_string() });
        self
    }

    /// Makes every other specialization constant an ordinary one too, at its default.
    #[must_use]
    pub fn freeze(self, freeze: bool) -> Self {
        Self { freeze, ..self }
    }

    /// Verifies a binary from `source`, optimizes it, and verifies the result.
    pub(crate) fn apply(
        &self,
        source: &Source,
        mut words: Vec<u32>,
        rules: &Options<'_>,
    ) -> Result<(Vec<u32>, Timings)> {
        let located = |problem| source.binary_error([problem]);
        let problems = |words: &[u32]| verify(words, rules).into_iter().peekable();
        // The places of these problems are in a binary that the user has never seen.
        let blame = |words: &[u32], help| match problems(words).next() {
            Some(problem) => Err(source.error(problem.message).with_help(help)),
            None => Ok(()),
        };
        let mut found = problems(&words);
        if found.peek().is_some() {
            return Err(source.binary_error(found));
        }
        let freeze = if self.freeze { Freeze::All } else { Freeze::Given };
        for (settings, freeze) in [(&self.defaults, Freeze::Nothing), (&self.settings, freeze)] {
            if freeze == Freeze::All || !settings.is_empty() {
                let binary = Binary::parse(&words).map_err(located)?;
                words = specialize(&binary, settings, freeze).map_err(located)?.words;
                blame(&words, "the values of the specialization constants cause this")?;
            }
        }
        if self.strip_debug {
            words = spirelet_binary::strip_debug(&Binary::parse(&words).map_err(located)?);
        }
        let mut timings = Timings::default();
        if !self.plan.steps.is_empty() {
            let binary = Binary::parse(&words).map_err(located)?;
            let mut module = FlatModule::read(&binary).map_err(located)?;
            timings = self.plan.run(&mut module);
            words = module.write();
        }
        blame(&words, "the input is valid, so this is a fault in the optimizer: please report it")?;
        Ok((words, timings))
    }
}

impl Default for OptimizeOptions {
    fn default() -> Self {
        Self::speed()
    }
}

/// The rules that the optimizer holds its input and its output to. It cannot know which flags the
/// module is checked with, and passes change no block, so it allows what any flag does.
pub(crate) fn loosest_rules() -> Options<'static> {
    Options::loosest()
}

/// Optimizing.
impl Module {
    /// Optimizes a module that can be exported, as `spirelet opt -O` does.
    ///
    /// The module is made afresh, so its old ops, values and types are no longer its own. After an
    /// error it is unchanged.
    pub fn optimize(&mut self, options: &OptimizeOptions) -> Result<()> {
        let (words, _) = options.apply(&self.source, self.to_words()?, &loosest_rules())?;
        *self = self.source.reimport(&words)?;
        Ok(())
    }
}

impl Source {
    /// The module of a binary that was made from this input.
    pub(crate) fn reimport(&self, words: &[u32]) -> Result<Module> {
        let source =
            Source { name: self.name.clone(), ..Source::unnamed(spirelet_words::to_bytes(words)) };
        Module::import(Arc::new(source), &ImportOptions::default())
    }
}

/// Optimizes a valid binary of either byte order into a little-endian one. This is faster than
/// going through a [`Module`].
pub fn optimize_binary(bytes: &[u8], options: &OptimizeOptions) -> Result<Vec<u8>> {
    let source = Source::unnamed(bytes);
    let (words, _) = options.apply(&source, source.words()?, &loosest_rules())?;
    Ok(spirelet_words::to_bytes(&words))
}
