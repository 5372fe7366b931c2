//! `spirelet needs`: what a module asks of a device, and what a target lacks.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use spirelet_environment::{Limits, Target};
use spirelet_grammar::vulkan::Enable;
use spirelet_needs::{FirstUse, Needed, Needs, NeedsEntry, Status};

use super::inspect::{Binary, ReportInputs};
use super::spec::SpecArg;
use super::table::table;
use super::target::TargetArg;
use super::{Failure, Outcome, batch, io};
use crate::error::Printable;
use crate::reflect::validity_in;
use crate::{Error, Location};

const EXAMPLES: &str = "\
Examples:
  spirelet needs shader.spv
  spirelet needs shaders/ --target vulkan1.1
  vulkaninfo --json -o device.json && spirelet needs shader.spv --target device.json
  spirelet needs shader.spv --trim -o smaller.spv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Binaries, text files, or folders of them
    paths: Vec<PathBuf>,
    #[command(flatten)]
    target: TargetArg,
    #[command(flatten)]
    spec: SpecArg,
    /// Print JSON: an object for one file, an array for several or for a folder
    #[arg(long)]
    json: bool,
    /// Write the binary without the capabilities and extensions that it provably does not use
    #[arg(long, conflicts_with_all = ["json", "settings"])]
    trim: bool,
    /// Where the report or the trimmed binary goes
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// What one file's analysis has to show.
struct NeedsReport {
    text: String,
    json: Value,
    lacking: Option<Error>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let target = arguments.target.load()?;
    if arguments.trim {
        return trim(arguments, target.as_ref());
    }
    let inputs = ReportInputs::new(&arguments.paths, &arguments.spec, target.as_ref());
    let (mut texts, mut objects) = (Vec::new(), Vec::new());
    let job = |binary: &Binary| Ok(report(binary, &binary.module()?, target.as_ref()));
    let success = if target.is_some() { "supported" } else { "read" };
    let outcome = inputs.each(success, job, |_, report| {
        texts.push(report.text);
        objects.push(report.json);
        report.lacking.map_or(Ok(()), |error| Err(error.into()))
    });
    let output = match objects.as_slice() {
        [] => return outcome,
        _ if !arguments.json => texts.join("\n"),
        [only] if !batch::is_many(&arguments.paths) => io::json_text(only),
        _ => io::json_text(&objects.into()),
    };
    io::write_text(arguments.output.as_deref(), output.as_bytes()).and(outcome)
}

/// With a target, it is the trimmed module that has to fit.
fn trim(arguments: &Arguments, target: Option<&Target>) -> Outcome {
    if batch::is_many(&arguments.paths) {
        return Err(Failure::Usage("`--trim` takes one file".into()));
    }
    let binary = Binary::read(io::read(arguments.paths.first().map(PathBuf::as_path))?, target)?;
    let module = binary.module()?;
    let mut needs = Needs::of(&module);
    needs.entries.retain(|entry| entry.status != Status::Unused);
    if let Some(error) = target.and_then(|target| refusal(&binary, &needs, target)) {
        return Err(error.into());
    }
    io::write_binary(
        arguments.output.as_deref(),
        &spirelet_words::to_bytes(&spirelet_needs::trim(&module)),
    )
}

fn report(
    binary: &Binary,
    module: &spirelet_words::Module<'_>,
    target: Option<&Target>,
) -> NeedsReport {
    let needs = Needs::of(module);
    let refused = target.and_then(|target| refusal(binary, &needs, target));
    let verdict =
        target.filter(|_| refused.is_none()).map(|target| binary.verify(&validity_in(target)));
    let mut json = json(binary, &needs, target);
    json["valid"] = verdict.as_ref().map(Result::is_ok).into();
    let lacking = refused.or(verdict.and_then(Result::err));
    let mut text = text(binary, &needs);
    if let (Some(target), None) = (target, &lacking) {
        text += &match target.vulkan() {
            Some(api) if target.device().is_none() => {
                format!("A Vulkan {api} device can run it if it has what the last column names.\n")
            }
            _ => format!("The target {target} can run it.\n"),
        };
    }
    NeedsReport { text, json, lacking }
}

/// One error for each thing that `target` lacks.
fn refusal(binary: &Binary, needs: &Needs, target: &Target) -> Option<Error> {
    let problems: Vec<_> =
        needs.lacking(target).map(|entry| (entry.place(), entry.refusal(target))).collect();
    (!problems.is_empty()).then(|| binary.error(problems))
}

fn label(item: &Needed) -> String {
    item.to_string().trim_start_matches("the ").to_owned()
}

fn text(binary: &Binary, needs: &Needs) -> String {
    let row = |entry: &NeedsEntry| {
        let first_use = match (&entry.first_use, &entry.item) {
            (Some(at), _) => format!("{}{}", place(binary.locate(at.offset)), at.cause),
            (None, &Needed::Version(version)) if needs.min_version < version => {
                format!("the header; the code needs only {}", needs.min_version)
            }
            (None, Needed::Version(_)) => "the header".to_owned(),
            (None, &Needed::Capability(capability)) => needs
                .implied_by(capability)
                .map(|it| format!("implied by {it}"))
                .unwrap_or_default(),
            (None, _) => String::new(),
        };
        [label(&entry.item), first_use, entry.item.vulkan_text().unwrap_or_else(|| "-".into())]
    };
    let is_undeclared = |entry: &NeedsEntry| matches!(entry.item, Needed::Undeclared(_));
    let sections = [
        ("Needs", Status::Used, false),
        ("Needs but does not declare", Status::Used, true),
        ("Declares, and may use", Status::Unknown, false),
        ("Declares but does not use", Status::Unused, false),
    ];
    let mut rows = Vec::new();
    for (title, status, undeclared) in sections {
        let mut entries = needs
            .entries
            .iter()
            .filter(|it| it.status == status && is_undeclared(it) == undeclared)
            .peekable();
        if entries.peek().is_some() {
            let heading =
                if rows.is_empty() { [title, "First use", "In Vulkan"] } else { [title, "", ""] };
            rows.push(heading.map(str::to_owned));
            rows.extend(
                entries.map(row).map(|[item, at, vulkan]| [format!("  {item}"), at, vulkan]),
            );
        }
    }
    format!("{}\n{}", Printable(binary.name()), table(&rows, 0))
}

fn place(location: Option<Location>) -> String {
    match location {
        Some(Location::Text { line, .. }) => format!("line {line}: "),
        Some(Location::Binary { word, .. }) => format!("word {word}: "),
        None => String::new(),
    }
}

fn json(binary: &Binary, needs: &Needs, target: Option<&Target>) -> Value {
    let describe = |entry: &NeedsEntry| {
        let (kind, name) = kind_and_name(&entry.item);
        let status = match entry.status {
            Status::Used => "used",
            Status::Unknown => "unknown",
            Status::Unused => "unused",
        };
        let mut object = json!({
            "kind": kind,
            "name": name,
            "status": status,
            "first_use": entry.first_use.as_ref().map(|at| use_json(binary, at)),
            "vulkan": Vec::from_iter(entry.item.vulkan().iter().map(enable_json)),
        });
        if let Needed::Undeclared(requirement) = entry.item {
            object["any_of"] =
                Value::from_iter(Needed::answering(requirement).iter().map(answer_json));
        }
        object
    };
    let describe_lacking = |target, entry: &NeedsEntry| {
        let mut object = describe(entry);
        object["message"] = entry.refusal(target).into();
        object
    };
    let of_kind = |kind| {
        Vec::from_iter(
            needs.entries.iter().filter(|it| kind_and_name(&it.item).0 == kind).map(describe),
        )
    };
    let limits = needs.limits.iter().filter_map(|entry| match entry.item {
        Needed::Limit(ref limit, value) => {
            Some((limit.clone(), json!(Limits::signed(limit, value))))
        }
        _ => None,
    });
    json!({
        "file": binary.name(),
        "version": needs.entries.first().map(|entry| kind_and_name(&entry.item).1),
        "min_version": needs.min_version.to_string(),
        "capabilities": of_kind("capability"),
        "extensions": of_kind("extension"),
        "features": of_kind("feature"),
        "undeclared": of_kind("undeclared"),
        "limits": serde_json::Map::from_iter(limits),
        "target": target.map(Target::to_string),
        "missing": target.map(|target| Vec::from_iter(needs.lacking(target).map(|it| describe_lacking(target, it)))),
    })
}

fn kind_and_name(item: &Needed) -> (&'static str, String) {
    match item {
        Needed::Version(version) => ("version", version.to_string()),
        Needed::Capability(capability) => ("capability", capability.to_string()),
        Needed::Extension(extension) => ("extension", extension.to_string()),
        Needed::UnknownExtension(name) => ("extension", name.clone()),
        Needed::Feature(feature) => ("feature", feature.to_string()),
        Needed::RelaxedLayout => ("feature", "relaxedBlockLayout".to_owned()),
        Needed::Undeclared(_) => ("undeclared", label(item)),
        Needed::Limit(limit, _) => ("limit", limit.clone()),
    }
}

fn answer_json(item: &Needed) -> Value {
    let (kind, name) = kind_and_name(item);
    json!({ "kind": kind, "name": name })
}

fn use_json(binary: &Binary, at: &FirstUse) -> Value {
    let cause = &at.cause;
    match binary.locate(at.offset) {
        Some(Location::Text { line, column }) => {
            json!({ "cause": cause, "line": line, "column": column })
        }
        Some(Location::Binary { word, instruction }) => {
            json!({ "cause": cause, "word": word, "instruction": instruction })
        }
        None => json!({ "cause": cause }),
    }
}

fn enable_json(enable: &Enable) -> Value {
    let requires = Vec::from_iter(enable.requires().iter().map(enable_json));
    match *enable {
        Enable::Version(version) => json!({ "version": version.to_string() }),
        Enable::Extension(name) => json!({ "extension": name }),
        Enable::Feature(feature) => {
            json!({ "feature": feature.name, "struct": feature.structure, "requires": requires })
        }
        Enable::Property { member, value, .. } => {
            json!({ "property": member, "value": value, "requires": requires })
        }
    }
}
