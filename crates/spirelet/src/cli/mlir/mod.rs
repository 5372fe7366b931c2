//! `opt` and `translate`, which stand in for `mlir-opt` and `mlir-translate`.

mod expectations;
mod flags;
mod opt;
mod stages;
mod translate;
mod watcher;

use std::ffi::OsString;
use std::ops::Range;
use std::sync::Arc;

pub use flags::SPLIT_MARKER;
pub use opt::opt;
pub use translate::translate;

use spirelet_ir::{Locations, ParseOptions};

use self::flags::Flags;
use super::{Failure, Outcome, io};
use crate::source::Source;
use crate::{Module, Result};

// Everything after the command's name, for `Flags` to read.
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "FLAGS")]
    words: Vec<OsString>,
}

/// Prints the help or the version, if a flag asks for either.
fn answer_query(flags: &Flags, help: impl FnOnce() -> String) -> Option<Outcome> {
    let version = || format!("spirelet {}\n", env!("CARGO_PKG_VERSION"));
    let text = flags.help.then(help).or(flags.version.then(version))?;
    Some(io::write_text(None, text.as_bytes()))
}

/// Parses and verifies one part of the input.
fn read(flags: &Flags, source: &Arc<Source>, part: Option<Range<usize>>) -> Result<Module> {
    let options = ParseOptions {
        allow_unregistered: flags.allow_unregistered,
        no_implicit_module: flags.no_implicit_module,
        locate_in: source.name.as_deref().filter(|_| flags.print.locations == Locations::All),
        range: part,
        first_error_only: flags.verify_diagnostics,
        older_ops: None,
    };
    let module = Module::parse(source.clone(), &options)?;
    spirelet_ir::verify(&module.ir, module.root).map_err(|error| module.locate(error))?;
    Ok(module)
}

/// Runs `job` on each part of the input, and joins the outputs. One bad part stops no other.
fn for_each_part(
    flags: &Flags,
    source: &Source,
    separator: &str,
    mut job: impl FnMut(Option<Range<usize>>) -> Result<Vec<u8>>,
) -> Outcome<Vec<u8>> {
    if source.is_binary() || (flags.input_marker.is_none() && !flags.verify_diagnostics) {
        return Ok(job(None)?);
    }
    let (text, mut outputs, mut failed) = (source.text()?, Vec::new(), false);
    for part in split(&text, flags.input_marker.as_deref()) {
        let error = job(Some(part.clone())).map(|output| outputs.push(output)).err();
        if error.is_some() {
            outputs.push(Vec::new());
        }
        let errors = match flags.verify_diagnostics {
            true => expectations::unmet(source, &text, part, error, flags.only_expected),
            false => Vec::from_iter(error),
        };
        errors.iter().for_each(io::report);
        failed |= !errors.is_empty();
    }
    let output = outputs.join(separator.as_bytes());
    // As in MLIR, a pipe still gets the good parts. A file is replaced whole or not at all.
    if failed && io::as_file(flags.output.as_deref()).is_none() && str::from_utf8(&output).is_ok() {
        io::write_text(None, &output)?;
    }
    if failed { Err(Failure::Reported) } else { Ok(output) }
}

/// The parts of `text` between markers. A longer row of dashes is a comment, not a marker.
pub fn split(text: &str, marker: Option<&str>) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, found) in
        marker.filter(|it| !it.is_empty()).into_iter().flat_map(|it| text.match_indices(it))
    {
        if !text[at + found.len()..].starts_with('-') {
            parts.push(start..at);
            start = at + found.len();
        }
    }
    parts.push(start..text.len());
    parts
}
