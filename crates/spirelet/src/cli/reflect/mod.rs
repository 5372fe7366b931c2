//! `spirelet reflect`: all that a host program must know to use a module, or several as one pipeline.

mod json;
mod text;

use std::path::PathBuf;

use spirelet_environment::Target;
use spirelet_reflect::Reflection;

use super::inspect::{Binary, ReportArgs, ReportInputs};
use super::{Outcome, batch, io};
use crate::Result;

const EXAMPLES: &str = "\
Examples:
  spirelet reflect shader.spv
  spirelet reflect matmul.spv --spec TILE=32 --json
  spirelet reflect mesh.vert.spv mesh.frag.spv
  spirelet reflect shaders/ --out-dir layouts/

Several files give one merged pipeline layout, unless --out-dir is given.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Binaries, text files, or folders of them
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    /// Merge nothing, and write a .json file for each input into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
}

/// A file's name, and its interface.
type Reflected = (String, Reflection);

pub fn run(arguments: &Arguments) -> Outcome {
    let inputs = ReportInputs::new(&arguments.paths, &arguments.report.spec, None);
    if let Some(folder) = &arguments.out_dir {
        batch::check_outputs_differ(&inputs.entries)?;
        return inputs.each("reflected", reflect, |entry, file| {
            let report = json::report(&file.1, std::slice::from_ref(&file));
            io::write_text(Some(&entry.output(folder, "json")?), io::json_text(&report).as_bytes())
        });
    }
    let files = reflect_all(&inputs)?;
    inputs.expect_all_used()?;
    let reflection = match &files[..] {
        [(_, only)] => only.clone(),
        _ => crate::reflection::merge(&named(&files))?,
    };
    let report = match arguments.report.json {
        true => io::json_text(&json::report(&reflection, &files)),
        false => text::report(&reflection, &files),
    };
    io::write_text(arguments.report.output.as_deref(), report.as_bytes())
}

/// What `reflect --json` prints for one module, for the Python package.
pub fn reflection_json(reflection: Reflection) -> String {
    let files = [(String::new(), reflection)];
    json::report(&files[0].1, &files).to_string()
}

/// What `check --pipeline` finds in files that are valid each by itself.
pub fn misfits(
    inputs: &ReportInputs<'_>,
    target: Option<&Target>,
) -> Outcome<Option<crate::Error>> {
    Ok(crate::reflection::check_stages(&named(&reflect_all(inputs)?), target).err())
}

fn reflect(binary: &Binary) -> Result<Reflected> {
    let reflection = spirelet_reflect::reflect(&binary.module()?);
    Ok((
        binary.name().to_owned(),
        reflection.map_err(|it| binary.error([(it.offset, it.message)]))?,
    ))
}

fn reflect_all(inputs: &ReportInputs<'_>) -> Outcome<Vec<Reflected>> {
    let files = inputs.entries.iter().map(|entry| reflect(&inputs.read(entry)?));
    Ok(files.collect::<Result<_>>()?)
}

fn named(files: &[Reflected]) -> Vec<(&str, &Reflection)> {
    files.iter().map(|(name, reflection)| (name.as_str(), reflection)).collect()
}

/// The file of each entry point, in the order that a merged reflection has them.
fn file_of_each_entry_point(files: &[Reflected]) -> impl Iterator<Item = &str> {
    files.iter().flat_map(|(name, it)| std::iter::repeat_n(name.as_str(), it.entry_points.len()))
}

fn access_name(access: spirelet_reflect::DescriptorAccess) -> &'static str {
    match (access.reads, access.writes) {
        (true, true) => "read_write",
        (true, false) => "read",
        (false, true) => "write",
        (false, false) => "none",
    }
}
