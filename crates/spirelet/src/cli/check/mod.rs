//! `check`: verifies binaries and text.

mod flags;
mod formats;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use spirelet_binary::ExportOptions;
use spirelet_environment::Target;
use spirelet_verify::Options;

use self::flags::RuleFlags;
use self::formats::ReportFormat;
use super::inspect::ReportInputs;
use super::spec::SpecArg;
use super::target::TargetArg;
use super::{Failure, Outcome, batch, io};
use crate::{Error, Result};

pub const EXAMPLES: &str = "\
Examples:
  spirelet check shader.spv
  spirelet check shaders/ edited.mlir --target vulkan1.2
  spirelet check shaders/ --target-env vulkan1.3 --scalar-block-layout --format sarif
  spirelet check --pipeline mesh.vert.spv mesh.frag.spv

One valid file prints nothing. Folders are searched for .spv and .mlir files.";

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders, or `-` for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    target: TargetArg,

    #[command(flatten)]
    spec: SpecArg,

    /// Also check that the files fit each other as the stages of one pipeline
    #[arg(long, requires = "paths")]
    pipeline: bool,

    /// How to report. JSON and SARIF go to standard output
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,

    /// Print the version, and the names that `--target-env` takes
    #[arg(long)]
    version: bool,

    #[command(flatten)]
    rules: RuleFlags,
}

pub fn run(arguments: &Arguments) -> Outcome {
    if arguments.version {
        let (version, names) = (env!("CARGO_PKG_VERSION"), Target::NAMES.join("\n  "));
        return io::write_text(
            None,
            format!("spirelet {version}\nTargets:\n  {names}\n").as_bytes(),
        );
    }
    if arguments.pipeline && arguments.paths.iter().any(|it| io::as_file(Some(it)).is_none()) {
        return Err(Failure::Usage(
            "`--pipeline` reads each input twice, so it cannot take `-`".into(),
        ));
    }
    let target = arguments.target.load()?;
    let mut options = arguments.rules.options(target.as_ref());
    options.layout.without_features = arguments.target.is_environment();
    let inputs = ReportInputs::new(&arguments.paths, &arguments.spec, target.as_ref());
    let failed = Mutex::new(HashMap::new());
    let is_text = arguments.format == ReportFormat::Text;
    let job = |entry: &batch::Entry| {
        let checked = match arguments.spec.settings.is_empty() {
            true => check(&entry.path, &options),
            false => inputs.read(entry).and_then(|binary| binary.verify(&options)),
        };
        checked.map_err(|error| {
            if is_text {
                return Failure::Input(error);
            }
            failed.lock().unwrap_or_else(PoisonError::into_inner).insert(entry.path.clone(), error);
            Failure::Reported
        })
    };
    let mut misfits = None;
    let together = || {
        let found = arguments.pipeline.then(|| super::reflect::misfits(&inputs, target.as_ref()));
        misfits = found.transpose()?.flatten();
        misfits.iter().filter(|_| is_text).for_each(io::report);
        let files = misfits.iter().flat_map(Error::iter).map(|it| &it.0.file);
        Ok(HashSet::<_>::from_iter(files).len())
    };
    let outcome = batch::run_together(&inputs.entries, "valid", job, |_, ()| Ok(()), together)
        .and_then(|()| inputs.expect_all_used());
    if is_text || matches!(outcome, Err(Failure::Usage(_))) {
        return outcome;
    }
    let mut failed = failed.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut errors: Vec<Error> =
        inputs.entries.iter().filter_map(|it| failed.remove(&it.path)).chain(misfits).collect();
    let outcome = outcome.map_err(|failure| {
        errors.extend(if let Failure::Input(error) = failure { Some(error) } else { None });
        Failure::Reported
    });
    io::write_text(None, io::json_text(&arguments.format.document(&errors)).as_bytes())?;
    outcome
}

fn check(path: &Path, options: &Options<'_>) -> Result<()> {
    let source = Arc::new(io::read(Some(path))?);
    if !source.stands_for_binary() {
        let options =
            ExportOptions { target: options.target, rules: *options, ..Default::default() };
        return source.words_of_either(&options).map(drop);
    }
    let problems = spirelet_verify::verify(&source.words()?, options);
    if problems.is_empty() { Ok(()) } else { Err(source.binary_error(problems)) }
}
