//! The validity rules of SPIR-V and Vulkan, checked on the words of a binary.
//!
//! [`verify`] makes these passes, each linear in the size of the module:
//!
//! 1. `sections` walks the instructions outside functions, and `function` those inside. Both check
//!    each one's ids (`ids`) and then its row in the `rules` tables.
//! 2. `decorations` checks each decoration against its target.
//! 3. `entry` checks each entry point against the functions that it reaches, with `vulkan`'s help.
//! 4. `spirelet_target` checks capabilities, extensions, versions and block layout.

mod buffers;
mod context;
mod decorations;
mod describe;
mod entry;
mod function;
mod ids;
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
use std::thread;

use spirelet_target::{Target, check_layout, check_requirements};
/// A broken rule: the word offset and name of the instruction at fault, and what is wrong with it.
pub use spirelet_words::Error as Problem;
use spirelet_words::Module;

use crate::context::Context;
use crate::function::Findings;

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
    let threads = thread_count(module, options);
    let (findings, mut problems) = thread::scope(|scope| {
        // This thread has the passes over the whole module, so it takes no functions of its own.
        let spawn = |share| scope.spawn(move || function::check_all(cx, share));
        let helpers: Vec<_> = shares(module.functions(), threads - 1).map(spawn).collect();
        let mut findings =
            function::check_all(cx, if threads == 1 { module.functions() } else { &[] });
        sections::check(cx, &mut findings.report);
        decorations::check(cx, &mut findings.report);
        let mut problems = check_requirements(module, options.target);
        problems.extend(check_layout(module, options.target));
        for helper in helpers {
            findings.append(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        (findings, problems)
    });
    let Findings { mut report, mentions } = findings;
    entry::check(cx, &mentions, &mut report);
    problems.extend(report.into_problems(module));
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

/// Splits the functions into at most `count` runs of about equal length in words.
fn shares(mut functions: &[Range<usize>], count: usize) -> impl Iterator<Item = &[Range<usize>]> {
    (1..=count).rev().map_while(move |left| {
        let (start, end) = (functions.first()?.start, functions.last()?.end);
        let limit = start + (end - start).div_ceil(left);
        functions.split_off(..functions.partition_point(|function| function.start < limit))
    })
}
