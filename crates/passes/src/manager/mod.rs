//! What a pass is, and how one is found by name.

mod options;
mod pipeline;
mod text;

use spirelet_ir::{Error, Ir, Op, OpKind, Result};

pub use options::{OptionKind, OptionValues, PassOption};
pub use pipeline::{Observer, PassManager};

use crate::{Pattern, RewriteDriver, Rules};

/// One pass: a row in a table.
pub struct Pass {
    /// Its flag, without dashes.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    /// The options that it takes.
    pub options: &'static [PassOption],
    /// The full name of the op that it runs on. Without one, it runs on any op.
    pub anchor: Option<&'static str>,
    /// Changes what is inside the op. It must leave the op itself in its place.
    pub run: Run,
}

type Run = fn(&mut Ir, Op, &PassContext<'_>) -> Result<()>;

impl Pass {
    /// A pass without options that runs on any op.
    pub const fn simple(name: &'static str, summary: &'static str, run: Run) -> Self {
        Self { name, summary, options: &[], anchor: None, run }
    }

    /// The same pass, on the ops with this full name only.
    pub const fn on(self, anchor: &'static str) -> Self {
        Self { anchor: Some(anchor), ..self }
    }
}

/// What a running pass knows besides the IR.
pub struct PassContext<'a> {
    /// The value of each of its options.
    pub options: &'a OptionValues,
    /// The other passes, and the rewrite rules.
    pub registry: Registry,
}

impl PassContext<'_> {
    /// Applies `patterns` and every fold, from the last op to the first as MLIR's passes do.
    pub(crate) fn apply_patterns(&self, ir: &mut Ir, root: Op, patterns: &[(OpKind, Pattern)]) {
        let mut driver = RewriteDriver::new(self.registry.all_rules()).with_only_patterns(patterns);
        driver.config.top_down = false;
        driver.run(ir, root);
    }
}

/// The passes and rules that other crates add to this one's.
#[derive(Clone, Copy, Default)]
pub struct Registry {
    /// Further tables of passes.
    pub passes: &'static [&'static [Pass]],
    /// The folds and canonicalizations of further dialects.
    pub rules: &'static [&'static Rules],
}

impl Registry {
    /// Every pass.
    pub fn all_passes(self) -> impl Iterator<Item = &'static Pass> {
        crate::PASSES.iter().chain(self.passes.iter().copied().flatten())
    }

    /// The folds and canonicalizations of every dialect.
    pub fn all_rules(self) -> impl Iterator<Item = &'static Rules> {
        crate::RULES.iter().chain(self.rules).copied()
    }

    /// The pass called `name`.
    pub fn find(self, name: &str) -> Result<&'static Pass> {
        self.all_passes().find(|pass| pass.name == name).ok_or_else(|| {
            Error::new(format!("there is no pass called `{name}`"))
                .suggest(name, self.all_passes().map(|pass| pass.name))
        })
    }
}
