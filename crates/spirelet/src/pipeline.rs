//! Running built-in passes and one's own.

use crate::passes::REGISTRY;
use crate::source::Source;
use crate::{Module, OptimizeOptions, Result};

type UserPass<'a> = Box<dyn FnMut(&mut Module) -> Result<()> + 'a>;

/// Passes to run in order, on any number of modules. The module is verified after each.
///
/// ```
/// use spirelet::{Module, Pipeline};
///
/// let mut calls = 0;
/// let mut module = Module::new();
/// Pipeline::new()
///     .then("inline, canonicalize")?
///     .then_fn("count-calls", |module| {
///         calls += module.ops_named("spirv.FunctionCall").len();
///         Ok(())
///     })
///     .run(&mut module)?;
/// # Ok::<(), spirelet::Error>(())
/// ```
#[derive(Default)]
pub struct Pipeline<'a> {
    steps: Vec<UserPass<'a>>,
}

impl<'a> Pipeline<'a> {
    /// No pass yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds built-in passes, named as `spirelet opt --help` lists them, with commas between them
    /// and options in braces: `"inline, canonicalize{top-down=false}"`.
    pub fn then(mut self, passes: &str) -> Result<Self> {
        let mut depth = 0;
        let ends_pass = |character| {
            depth += i32::from(matches!(character, '{' | '('))
                - i32::from(matches!(character, '}' | ')'));
            character == ',' && depth == 0
        };
        for pass in passes.split(ends_pass) {
            if let Some(step) = spirelet_optimize::Step::from_flag(pass.trim()) {
                let options = OptimizeOptions::with_plan(step.into());
                self.steps.push(Box::new(move |module| module.optimize(&options)));
                continue;
            }
            let mut built_in = spirelet_passes::PassManager::new(REGISTRY);
            built_in.add_list(pass).map_err(|error| Source::default().locate(error))?;
            self.steps.push(Box::new(move |module| {
                built_in
                    .run(&mut module.ir, module.root, &mut ())
                    .map_err(|error| module.locate(error))
            }));
        }
        Ok(self)
    }

    /// Adds a function as a pass. Its `name` appears in the error if it leaves the module unsound.
    #[must_use]
    pub fn then_fn(
        mut self,
        name: &str,
        mut pass: impl FnMut(&mut Module) -> Result<()> + 'a,
    ) -> Self {
        let blame = format!("the IR became invalid in the pass `{name}`");
        self.steps.push(Box::new(move |module| {
            pass(module)?;
            module.verify().map_err(|error| error.with_help(&blame))
        }));
        self
    }

    /// Runs every pass. After an error, the module is as the failing pass left it.
    pub fn run(&mut self, module: &mut Module) -> Result<()> {
        module.verify()?;
        self.steps.iter_mut().try_for_each(|step| step(module))
    }
}

/// Passes.
impl Module {
    /// Runs built-in passes, which are named as for [`Pipeline::then`].
    pub fn run_passes(&mut self, passes: &str) -> Result<()> {
        Pipeline::new().then(passes)?.run(self)
    }
}
