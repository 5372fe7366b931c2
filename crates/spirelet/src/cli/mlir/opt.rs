//! `opt`: read a binary or text, run passes, and write either.
//!
//! MLIR's passes work on regions, and the optimizer's on a binary. The module changes its form only
//! when the next stage or the output needs the other, so `-O` on a binary never builds a region.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use spirelet_binary::ExportOptions;
use spirelet_ir::{Locations, PrintOptions};
use spirelet_specialize::spec_constants;
use spirelet_verify::Options;

use super::flags::Flags;
use super::stages::{Stage, help, stages};
use super::watcher::Watcher;
use super::{Arguments, answer_query, for_each_part, read};
use crate::cli::files::Files;
use crate::cli::spec::SpecArg;
use crate::cli::target::TargetArg;
use crate::cli::{Outcome, io};
use crate::optimize::loosest_rules;
use crate::source::Source;
use crate::{Module, Result};

pub fn opt(arguments: Arguments) -> Outcome {
    let flags = Flags::parse(arguments.words)?;
    if let Some(answered) = answer_query(&flags, help) {
        return answered;
    }
    let target = TargetArg::from(flags.target.clone()).load()?;
    let rules = Options { target: target.as_ref(), ..loosest_rules() };
    let files = Files::new(flags.inputs.clone(), flags.output.clone(), flags.out_dir.clone())?;
    let spec = SpecArg::from(match stages(&flags)?.first() {
        Some(Stage::Flat(options)) if files.is_many() => options.settings.clone(),
        _ => Vec::new(),
    });
    files.convert(["spv", Files::SAME_EXTENSION], "written", |source, output| {
        let source = Arc::new(source);
        let writes_binary = match output.and_then(Path::extension).and_then(|it| it.to_str()) {
            Some("spv") => true,
            Some("mlir") => false,
            _ => source.stands_for_binary(),
        };
        let (watcher, stages) = (Watcher::new(&flags), stages(&flags)?);
        let mut job =
            OptJob { flags: &flags, source: &source, rules, spec: &spec, watcher, stages };
        let separator = flags.separator(true);
        let bytes = for_each_part(&flags, &source, &separator, |part| job.run(part, writes_binary));
        if flags.timing || flags.stats {
            io::note(&job.watcher.timings());
        }
        if writes_binary {
            io::write_binary(output, &bytes?)
        } else {
            crate::cli::color::write_mlir(output, &bytes?)
        }
    })?;
    spec.expect_all_used()
}

/// A module between two stages.
#[derive(Clone)]
enum Intermediate {
    Regions(Box<Module>),
    Words(Vec<u32>),
}

struct OptJob<'a> {
    flags: &'a Flags,
    source: &'a Arc<Source>,
    rules: Options<'a>,
    /// With several files, the constants to set in each file that has them.
    spec: &'a SpecArg,
    watcher: Watcher<'a>,
    stages: Vec<Stage>,
}

impl OptJob<'_> {
    fn run(&mut self, part: Option<Range<usize>>, writes_binary: bool) -> Result<Vec<u8>> {
        let Self { flags, source, rules, spec, watcher, stages } = self;
        let export = ExportOptions { target: rules.target, ..ExportOptions::default() };
        let words = |held| match held {
            Intermediate::Regions(mut module) => Module::export(&mut module, &export),
            Intermediate::Words(words) => Ok(words),
        };
        let regions = |held| match held {
            Intermediate::Regions(module) => Ok(module),
            Intermediate::Words(words) => source.reimport(&words).map(Box::new),
        };
        let mut held = match source.stands_for_binary() {
            true => Intermediate::Words(source.words()?),
            false => Intermediate::Regions(
                watcher.time("parse and verify", || read(flags, source, part))?.into(),
            ),
        };
        let before = flags.stats.then(|| words(held.clone())).transpose()?;
        let mut has_been_binary = source.stands_for_binary();
        for stage in &mut *stages {
            held = match stage {
                Stage::Regions(pipeline) => {
                    let mut module = regions(held)?;
                    let outcome = pipeline.run(&mut module.ir, module.root, watcher);
                    outcome.map_err(|error| module.locate(error))?;
                    Intermediate::Regions(module)
                }
                Stage::Flat(options) => {
                    let words = words(held)?;
                    if !spec.settings.is_empty() && !options.settings.is_empty() {
                        let binary = spirelet_words::Module::parse(&words);
                        let binary = binary.map_err(|problem| source.binary_error([problem]))?;
                        options.settings = spec.among_many(&spec_constants(&binary));
                    }
                    let (words, timings) = options.apply(source, words, rules)?;
                    timings.iter().for_each(|(step, time)| watcher.add_time(step.flag(), time));
                    has_been_binary = true;
                    Intermediate::Words(words)
                }
            };
        }
        if let Some(before) = before {
            io::note(&sizes(source, &before, &words(held.clone())?));
        }
        if writes_binary {
            // A binary that no stage has touched is verified on its way through regions.
            let held = if stages.is_empty() { Intermediate::Regions(regions(held)?) } else { held };
            return Ok(spirelet_words::to_bytes(&words(held)?));
        }
        let module = regions(held)?;
        let mut print = flags.print;
        if has_been_binary && print.locations == Locations::Hidden {
            print = PrintOptions { readable: true, locations: Locations::Present, ..print };
        }
        let text = watcher.time("print", || spirelet_ir::print(&module.ir, module.root, print));
        // MLIR ends with an empty line, except in local scope. A binary prints as `import` prints it.
        let is_bare = print.local_scope || source.stands_for_binary();
        Ok((text + if is_bare { "" } else { "\n" }).into_bytes())
    }
}

/// The table of `--stats`.
fn sizes(source: &Source, before: &[u32], after: &[u32]) -> String {
    let instructions =
        |words| spirelet_words::Module::parse(words).map_or(0, |it| it.instruction_count());
    let row = |what, before: usize, after: usize| {
        format!(
            "{before:10} {after:10} {:6.1}%  {what}\n",
            100.0 * after as f64 / before.max(1) as f64
        )
    };
    format!(
        "{}\n    before      after    left\n{}{}",
        source.name.as_deref().unwrap_or_default().escape_debug(),
        row("instructions", instructions(before), instructions(after)),
        row("bytes", size_of_val(before), size_of_val(after))
    )
}
