//! The validity rules of SPIR-V and Vulkan, checked on the words of a binary.
//!
//! [`verify`] makes these passes, each linear in the size of the module:
//!
//! 1. `globals` walks the instructions outside functions, and `function` those inside. Both check
//!    each one's ids (`ids`) and then its row in the `rules` tables.
//! 2. `preamble` checks what the module declares as a whole, `decorations` each decoration against
//!    its target, and `buffers` the memory behind pointers. `graphs`, `variable_pointers` and
//!    `debug_lines` are for the few modules that have those.
//! 3. `entry` checks each entry point against the functions that it reaches, with `vulkan`'s help.
//! 4. `spirelet_needs` checks capabilities, extensions and versions, and `spirelet_layout` blocks.

mod buffers;
mod context;
mod debug_lines;
mod decorations;
mod entry;
mod entry_point;
mod function;
mod globals;
mod graphs;
mod ids;
mod options;
mod preamble;
mod report;
mod rules;
mod site;
mod source_map;
mod type_match;
mod variable_pointers;
mod vuid;
mod vulkan;

use rayon::prelude::*;
pub use spirelet_layout::LayoutFlags;
use spirelet_layout::check_layout;
use spirelet_needs::check_requirements;
/// A broken rule: the word offset and name of the instruction at fault, and what is wrong with it.
pub use spirelet_words::Error as Problem;
use spirelet_words::Module;

use crate::context::ModuleFacts;
use crate::function::{Checker, Mentions};
pub use crate::options::{Allowances, Options, UniversalLimits};
use crate::report::Report;
pub use crate::source_map::{SourceLine, SourceMap};
pub use crate::vuid::split_vuid;

/// The fewest words that repay handing work to another thread.
const WORDS_PER_THREAD: usize = 1 << 16;

/// Every independent problem in a binary, in order of position. None means that it is valid.
pub fn verify(words: &[u32], options: &Options<'_>) -> Vec<Problem> {
    match Module::parse(words) {
        Ok(module) => verify_module(&module, options),
        Err(malformed) => vec![malformed],
    }
}

/// As [`verify`], for a binary that is already indexed.
pub fn verify_module(module: &Module<'_>, options: &Options<'_>) -> Vec<Problem> {
    let cx = &ModuleFacts::new(module, options);
    let declarations = || {
        let mut report = Report::default();
        globals::check(cx, &mut report);
        preamble::check(cx, &mut report);
        decorations::check(cx, &mut report);
        buffers::check_views(cx, &mut report);
        debug_lines::check(cx, &mut report);
        graphs::check(cx, &mut report);
        variable_pointers::check(cx, &mut report);
        let mut problems = check_requirements(module, options.target);
        let mut misplaced = check_layout(module, options.target, options.strict, options.layout);
        for problem in misplaced.iter_mut().filter(|_| cx.is_vulkan()) {
            vuid::append(&mut problem.message, "None-10684");
        }
        problems.append(&mut misplaced);
        (report, problems)
    };
    let (functions, check) = (module.functions(), |some| Checker::new(cx).check_all(some));
    let is_large = module.words().len() >= 2 * WORDS_PER_THREAD;
    let ((mut report, mut problems), batches) = if is_large && rayon::current_num_threads() > 1 {
        let batch = 1 + functions.len() / (2 * rayon::current_num_threads());
        rayon::join(declarations, || functions.par_chunks(batch).map(check).collect())
    } else {
        (declarations(), vec![check(functions)])
    };
    let mut mentions = Mentions::default();
    for findings in batches {
        report.append(findings.report);
        mentions.append(findings.mentions);
    }
    entry::check(cx, &mentions, &mut report);
    let own = report.into_problems(module, cx.is_vulkan());
    // What an instruction needs is moot while the instruction itself is wrong.
    problems.retain(|unmet| own.binary_search_by_key(&unmet.offset, |fault| fault.offset).is_err());
    problems.extend(own);
    problems.sort_by_key(|problem| problem.offset);
    problems
}
