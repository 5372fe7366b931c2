//! The validity rules of SPIR-V and Vulkan, checked on the words of a binary.
//!
//! [`verify`] makes these passes, each linear in the size of the module:
//!
//! 1. `sections` walks the instructions outside functions, and `function` those inside. Both check
//!    each one's ids (`ids`) and then its row in the `rules` tables, unless `memo` shows that one
//!    just like it has passed.
//! 2. `decorations` checks each decoration against its target.
//! 3. `entry` checks each entry point against the functions that it reaches, with `vulkan`'s help.
//! 4. `spirelet_needs` checks capabilities, extensions and versions, and `spirelet_layout` blocks.

mod buffers;
mod context;
mod decorations;
mod describe;
mod entry;
mod function;
mod ids;
mod memo;
mod numeric;
mod pattern;
mod report;
mod rules;
mod sections;
mod site;
mod traits;
mod vulkan;

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use spirelet_environment::Target;
use spirelet_layout::check_layout;
use spirelet_needs::check_requirements;
/// A broken rule: the word offset and name of the instruction at fault, and what is wrong with it.
pub use spirelet_words::Error as Problem;
use spirelet_words::Module;

use crate::context::Context;
use crate::function::{Checker, Findings, Mentions};
use crate::report::Report;

/// The fewest words that repay starting a thread.
const WORDS_PER_THREAD: usize = 1 << 16;

/// How to verify.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Where the module is to run. A Vulkan target brings Vulkan's own rules.
    pub target: Option<&'a Target>,
    /// The most threads to use for a large module; 0 means one for each core.
    pub threads: usize,
    /// Also enforce the few rules of the specification that Khronos's validator lets pass, and
    /// that shipped modules may therefore break.
    pub strict: bool,
    /// The binary was made from text, so its id numbers mean nothing to the reader of a message.
    pub from_text: bool,
}

/// Every independent problem in a binary, in order of position. None means that it is valid.
pub fn verify(words: &[u32], options: &Options<'_>) -> Vec<Problem> {
    match Module::parse(words) {
        Ok(module) => verify_module(&module, options),
        Err(malformed) => vec![malformed],
    }
}

/// As [`verify`], for a binary that is already indexed.
pub fn verify_module(module: &Module<'_>, options: &Options<'_>) -> Vec<Problem> {
    let cx = &Context::new(module, options);
    let queue = &Queue::new(module.functions());
    let (mut batches, mut report, mut problems) = thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, || queue.work(cx)).ok();
        let helpers: Vec<_> = (1..thread_count(module, options)).filter_map(spawn).collect();
        let mut report = Report::default();
        sections::check(cx, &mut report);
        decorations::check(cx, &mut report);
        let mut problems = check_requirements(module, options.target);
        problems.extend(check_layout(module, options.target, options.strict));
        let mut batches = queue.work(cx);
        for helper in helpers {
            batches.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        (batches, report, problems)
    });
    batches.sort_by_key(|&(index, _)| index);
    let mut mentions = Mentions::default();
    for (_, findings) in batches {
        report.append(findings.report);
        mentions.append(findings.mentions);
    }
    entry::check(cx, &mentions, &mut report);
    let own = report.into_problems(module);
    // What an instruction needs is moot while the instruction itself is wrong.
    problems.retain(|unmet| own.binary_search_by_key(&unmet.offset, |fault| fault.offset).is_err());
    problems.extend(own);
    problems.sort_by_key(|problem| problem.offset);
    problems
}

fn thread_count(module: &Module<'_>, options: &Options<'_>) -> usize {
    match (module.words().len() / WORDS_PER_THREAD, options.threads) {
        (0 | 1, _) => 1,
        (useful, 0) => useful.min(thread::available_parallelism().map_or(1, NonZero::get)),
        (useful, most) => useful.min(most),
    }
}

/// Hands out functions, a batch at a time, to whichever thread is free.
struct Queue<'a> {
    functions: &'a [Range<usize>],
    next: AtomicUsize,
}

impl<'a> Queue<'a> {
    const BATCHES: usize = 64;
    const FUNCTIONS_PER_BATCH: usize = 4;

    fn new(functions: &'a [Range<usize>]) -> Self {
        Self { functions, next: AtomicUsize::new(0) }
    }

    /// Checks batches until none is left, and gives each one's findings with its index.
    fn work<'m>(&self, cx: &'m Context<'m>) -> Vec<(usize, Findings)> {
        let batches = self
            .functions
            .chunks(self.functions.len().div_ceil(Self::BATCHES).max(Self::FUNCTIONS_PER_BATCH));
        let mut checker = Checker::new(cx);
        let take = || {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            Some((index, checker.check_all(batches.clone().nth(index)?)))
        };
        std::iter::from_fn(take).collect()
    }
}
