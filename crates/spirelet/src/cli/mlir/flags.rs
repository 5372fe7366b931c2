//! The flags of `mlir-opt` and `mlir-translate`, which follow LLVM's conventions and not clap's:
//! one dash works like two, a switch takes `=false`, and the order of pass flags matters.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use spirelet_ir::{Locations, PrintOptions};

use crate::cli::{Failure, Outcome, color, threads};

pub const SPLIT_MARKER: &str = "// -----";

#[derive(Default)]
pub struct Flags {
    pub inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub out_dir: Option<PathBuf>,
    pub target: Option<String>,
    pub stats: bool,
    pub help: bool,
    pub version: bool,
    pub allow_unregistered: bool,
    pub no_implicit_module: bool,
    pub verify_diagnostics: bool,
    /// Whether an error that no comment expects is let pass.
    pub only_expected: bool,
    pub skip_verify_each: bool,
    pub print_before_all: bool,
    pub print_after_all: bool,
    pub timing: bool,
    pub print: PrintOptions,
    pub input_marker: Option<String>,
    pub output_marker: Option<String>,
    /// Every other flag with its value, in order: passes, or translations.
    pub steps: Vec<(String, Option<String>)>,
}

type Switch = (&'static str, &'static str, fn(&mut Flags, bool));

const SWITCHES: &[Switch] = &[
    ("allow-unregistered-dialect", "Accept ops of unknown dialects", |f, on| {
        f.allow_unregistered = on
    }),
    ("no-implicit-module", "Put no `module` around the input", |f, on| f.no_implicit_module = on),
    ("verify-diagnostics", "Match errors to `expected-error` comments", |f, on| {
        f.verify_diagnostics = on
    }),
    ("verify-each", "Verify after each pass (on by default)", |f, on| f.skip_verify_each = !on),
    ("mlir-print-op-generic", "Print every op in the generic form", |f, on| f.print.generic = on),
    ("mlir-print-debuginfo", "Print locations", |f, on| {
        f.print.locations = if on { Locations::All } else { Locations::Hidden };
    }),
    ("mlir-print-local-scope", "Print no aliases", |f, on| f.print.local_scope = on),
    ("mlir-print-ir-before-all", "Print the IR before each pass", |f, on| f.print_before_all = on),
    ("mlir-print-ir-after-all", "Print the IR after each pass", |f, on| f.print_after_all = on),
    ("mlir-timing", "Print the time that each step takes", |f, on| f.timing = on),
    ("mlir-disable-threading", "Use one thread", |_, on| _ = on.then(|| threads::start(1))),
    ("readable", "Keep source names and lines, as `import` prints them", |f, on| {
        f.print.readable = on
    }),
    ("help", "Print this help", |f, on| f.help = on),
    ("version", "Print the version", |f, on| f.version = on),
];

impl Flags {
    pub fn parse(arguments: Vec<OsString>) -> Outcome<Self> {
        let (mut flags, mut arguments) = (Self::default(), arguments.into_iter().peekable());
        while let Some(argument) = arguments.next() {
            let flag = argument.to_str().and_then(|text| text.strip_prefix('-'));
            let Some(flag) = flag.filter(|flag| !flag.is_empty()) else {
                flags.inputs.push(argument.into());
                continue;
            };
            let flag = flag.strip_prefix('-').unwrap_or(flag);
            let (name, value) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let mut required_value = || {
                let value = value.map(OsString::from).or_else(|| arguments.next());
                value.ok_or_else(|| Failure::Usage(format!("`-{name}` needs a value")))
            };
            let mut required_text =
                || required_value().map(|value| value.to_string_lossy().into_owned());
            match name {
                "o" => flags.output = Some(required_value()?.into()),
                "out-dir" => flags.out_dir = Some(required_value()?.into()),
                "target" | "target-env" => flags.target = Some(required_text()?),
                "stats" if value.is_none() => flags.stats = true,
                "spec"
                | "set-spec-const-default-value"
                | "spirv-save-validation-files-with-prefix" => {
                    flags.steps.push((name.into(), Some(required_text()?)))
                }
                "h" => flags.help = true,
                "color" => {
                    // MLIR's tools have a switch of this name, and the other commands take a word.
                    let word = arguments
                        .next_if(|next| value.is_none() && color::named(next.to_str()).is_some());
                    let word = value.or(word.as_ref().and_then(|it| it.to_str())).unwrap_or("true");
                    let unknown =
                        || Failure::Usage("`--color` is `auto`, `always` or `never`".into());
                    color::choose(color::named(Some(word)).ok_or_else(unknown)?);
                }
                "p" | "pass-pipeline" => {
                    flags.steps.push(("pass-pipeline".into(), Some(required_text()?)))
                }
                "split-input-file" => {
                    let marker = value.filter(|marker| !marker.is_empty());
                    flags.input_marker = Some(marker.unwrap_or(SPLIT_MARKER).into())
                }
                "verify-diagnostics" if matches!(value, Some("all" | "only-expected")) => {
                    (flags.verify_diagnostics, flags.only_expected) = (true, value != Some("all"))
                }
                "output-split-marker" => flags.output_marker = Some(required_text()?),
                _ => flags.switch_or_step(name, value)?,
            }
        }
        if flags.print.readable && flags.print.locations == Locations::Hidden {
            flags.print.locations = Locations::Present;
        }
        Ok(flags)
    }

    fn switch_or_step(&mut self, name: &str, value: Option<&str>) -> Outcome {
        let Some((.., set)) = SWITCHES.iter().find(|switch| switch.0 == name) else {
            self.steps.push((name.into(), value.map(Into::into)));
            return Ok(());
        };
        is_on(name, value).map(|on| set(self, on))
    }

    /// The one input of a tool that has none of the optimizer's flags.
    pub fn only_input(&self) -> Outcome<Option<&Path>> {
        if self.out_dir.is_some() || self.target.is_some() || self.stats {
            return Err(Failure::Usage(
                "only `opt` takes `--out-dir`, `--target` and `--stats`".into(),
            ));
        } else if self.inputs.len() > 1 {
            return Err(Failure::Usage("expected one input file, found two".into()));
        }
        Ok(self.inputs.first().map(PathBuf::as_path))
    }

    /// What stands between the outputs of two parts of a split input.
    pub fn separator(&self, has_default: bool) -> String {
        let default = if has_default { SPLIT_MARKER } else { "" };
        format!("{}\n", self.output_marker.as_deref().unwrap_or(default))
    }
}

/// Whether a switch is on, by what follows its name.
pub fn is_on(name: &str, value: Option<&str>) -> Outcome<bool> {
    match value.map(str::to_ascii_lowercase).as_deref() {
        None | Some("1" | "true") => Ok(true),
        Some("0" | "false") => Ok(false),
        Some(other) => {
            Err(Failure::Usage(format!("`--{name}` takes true or false, not `{other}`")))
        }
    }
}

/// The usage error for a flag that is none of `steps`.
pub fn unknown<'a>(name: &str, steps: impl Iterator<Item = &'a str>) -> Failure {
    let others = ["split-input-file", "output-split-marker", "pass-pipeline"];
    let known =
        steps.chain(SWITCHES.iter().map(|switch| switch.0).chain(others).map(|name| name as &str));
    Failure::Usage(match spirelet_ir::closest(name, known) {
        Some(meant) => format!("unknown flag `--{name}`; did you mean `--{meant}`?"),
        None => format!("unknown flag `--{name}`; `--help` lists them all"),
    })
}

/// The lines of a help text that list flags.
pub fn help_rows<'a>(rows: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    rows.into_iter().fold(String::new(), |mut text, (name, about)| {
        _ = writeln!(text, "  --{name:<41} {about}");
        text
    })
}

/// The help on the flags that both tools take.
pub fn common_help() -> String {
    let valued = [
        ("split-input-file[=MARKER]", "Treat the parts between `// -----` lines one by one"),
        ("output-split-marker=MARKER", "What to print between those parts"),
    ];
    let switches = SWITCHES.iter().map(|&(name, about, _)| (name, about));
    format!("Options (one dash works like two):\n{}", help_rows(valued.into_iter().chain(switches)))
}
