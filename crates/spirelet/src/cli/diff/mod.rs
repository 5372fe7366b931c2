//! `diff`: what differs between two modules, for the host and then line by line.

mod host;

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::styling::{AnsiColor, Style};
use spirelet_binary::ImportOptions;
use spirelet_diff::{DiffLine, Hunk};
use spirelet_ir::ParseOptions;

use super::{Failure, Outcome, color, io};
use crate::error::Printable;
use crate::source::Source;
use crate::{Module, Result};

const EXAMPLES: &str = "\
Examples:
  spirelet diff old.spv new.spv
  spirelet diff shader.spv edited.mlir --strip-debug
  git difftool -y -x 'spirelet diff' HEAD~ -- '*.spv'

Exit status: 0 if the two are the same module, and 1 otherwise.";

const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A binary or a text file, or `-` for standard input
    old: PathBuf,
    /// The one to compare it with
    new: PathBuf,
    /// Ignore names, lines, source text and debug info
    #[arg(long)]
    strip_debug: bool,
    /// Where the report goes
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// One of the two modules.
struct Compared {
    name: String,
    text: String,
    /// What a host program must know about it, one fact to a line. Kernels and fragments, which have
    /// no binary yet, have none.
    facts: Option<Vec<String>>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    if [&arguments.old, &arguments.new].iter().all(|path| io::as_file(Some(path)).is_none()) {
        return Err(Failure::Usage("only one of the two can be standard input".into()));
    }
    let options = ImportOptions { strip_debug: arguments.strip_debug, ..ImportOptions::default() };
    let (old, new) = (read(&arguments.old, &options)?, read(&arguments.new, &options)?);
    let (hunks, output) = (spirelet_diff::diff(&old.text, &new.text), arguments.output.as_deref());
    if hunks.is_empty() {
        return io::write_text(output, b"same\n");
    }
    let mut report = DiffReport { text: String::new(), has_colour: color::is_wanted(output) };
    if let (Some(old), Some(new)) = (&old.facts, &new.facts) {
        report.host_changes(old, new);
    }
    report.line(Style::new().bold(), "--- ", &old.name);
    report.line(Style::new().bold(), "+++ ", &new.name);
    hunks.iter().for_each(|hunk| report.hunk(hunk));
    match io::write_text(output, report.text.as_bytes()) {
        Ok(()) | Err(Failure::ClosedPipe) => Err(Failure::Reported),
        failed => failed,
    }
}

/// Text that has a binary is compared as that, so that it does not matter how it is written.
fn read(path: &Path, options: &ImportOptions) -> Result<Compared> {
    let source = Arc::new(io::read(Some(path))?);
    let name = source.name.clone().unwrap_or_default();
    let binary = if source.stands_for_binary() {
        source
    } else {
        let mut module = Module::parse(source, &ParseOptions::default())?;
        spirelet_ir::verify(&module.ir, module.root).map_err(|error| module.locate(error))?;
        let text = module.to_text();
        match spirelet_binary::export_unverified(&mut module.ir, module.root, None) {
            Ok((words, _)) => Arc::new(Source::unnamed(spirelet_words::to_bytes(&words))),
            Err(_) => return Ok(Compared { name, text, facts: None }),
        }
    };
    let mut module = Module::import(binary.clone(), options)?;
    if let Some(mut needs) = module.declared_needs() {
        needs.capabilities.sort_by_key(|capability| capability.0);
        needs.extensions.sort();
        module.set_declared_needs(Some(&needs))?;
    }
    let facts = Some(host::facts(&binary.words()?, !options.strip_debug));
    Ok(Compared { name, text: module.to_text(), facts })
}

struct DiffReport {
    text: String,
    has_colour: bool,
}

impl DiffReport {
    fn line(&mut self, style: Style, sign: &str, text: &str) {
        let style = if self.has_colour { style } else { Style::new() };
        _ = writeln!(self.text, "{style}{sign}{}{style:#}", Printable(text));
    }

    fn host_changes(&mut self, old: &[String], new: &[String]) {
        let only_in = |these: &[String], those: &[String]| {
            let those: HashSet<&String> = those.iter().collect();
            Vec::from_iter(these.iter().filter(|fact| !those.contains(fact)).cloned())
        };
        let (removed, added) = (only_in(old, new), only_in(new, old));
        if removed.is_empty() && added.is_empty() {
            self.line(Style::new(), "", "No change for the host.");
        } else {
            self.line(Style::new().bold(), "", "For the host:");
            removed.iter().for_each(|fact| self.line(REMOVED, "  - ", fact));
            added.iter().for_each(|fact| self.line(ADDED, "  + ", fact));
        }
        self.text.push('\n');
    }

    fn hunk(&mut self, hunk: &Hunk) {
        let count =
            |other: fn(&DiffLine) -> bool| hunk.lines.iter().filter(|it| !other(it)).count();
        let old = count(|line| matches!(line, DiffLine::Added(_)));
        let new = count(|line| matches!(line, DiffLine::Removed(_)));
        let ([from, to], within) = (hunk.starts, hunk.within.as_deref().unwrap_or_default());
        let heading = format!("@@ -{from},{old} +{to},{new} @@ {within}");
        self.line(AnsiColor::Cyan.on_default(), "", heading.trim_end());
        for line in &hunk.lines {
            match line {
                DiffLine::Kept(text) => self.line(Style::new(), " ", text),
                DiffLine::Removed(text) => self.line(REMOVED, "-", text),
                DiffLine::Added(text) => self.line(ADDED, "+", text),
            }
        }
    }
}
