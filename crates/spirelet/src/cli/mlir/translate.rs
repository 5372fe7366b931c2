//! `translate`: text to binary, binary to text, or there and back.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use spirelet_binary::{ExportOptions, ImportOptions, TranslateQuirks};
use spirelet_dialect::op;
use spirelet_ir::Locations;

use super::flags::{self, Flags};
use super::{Arguments, answer_query, for_each_part, read};
use crate::cli::{Failure, Outcome, io};
use crate::source::Source;
use crate::{Module, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Translation {
    Serialize,
    Deserialize,
    RoundTrip,
    RoundTripWithLines,
}

const TRANSLATIONS: [(&str, &str, Translation); 4] = [
    ("serialize-spirv", "Turn a `spirv.module` into a binary", Translation::Serialize),
    ("deserialize-spirv", "Turn a binary into text", Translation::Deserialize),
    ("test-spirv-roundtrip", "Do both, one after the other", Translation::RoundTrip),
    (
        "test-spirv-roundtrip-debug",
        "The same, with an OpLine for each op",
        Translation::RoundTripWithLines,
    ),
];

const STRUCTURIZE: &str = "spirv-structurize-control-flow";
const EMIT_LINES: &str = "spirv-emit-debug-info";
const SAVE: &str = "spirv-save-validation-files-with-prefix";

const SETTINGS: [(&str, &str); 3] = [
    (STRUCTURIZE, "Deserialize constructs as regions (on by default)"),
    (EMIT_LINES, "Serialize an OpLine for each op"),
    (SAVE, "Also write each binary to a new file, `=PREFIX`N.spv"),
];

/// Takes a setting out of the steps. Its last mention counts.
fn take(flags: &mut Flags, name: &str) -> Option<Option<String>> {
    flags.steps.extract_if(.., |step| step.0 == name).last().map(|step| step.1)
}

fn take_switch(flags: &mut Flags, name: &str) -> Outcome<Option<bool>> {
    take(flags, name).map(|value| flags::is_on(name, value.as_deref())).transpose()
}

pub fn translate(arguments: Arguments) -> Outcome {
    let mut flags = Flags::parse(arguments.words)?;
    if let Some(answered) = answer_query(&flags, help) {
        return answered;
    }
    let flat = take_switch(&mut flags, STRUCTURIZE)? == Some(false);
    let emits_lines = take_switch(&mut flags, EMIT_LINES)? == Some(true);
    let prefix = take(&mut flags, SAVE).flatten().filter(|prefix| !prefix.is_empty());
    let mut binaries = Vec::new();
    let find = |(name, _): &(String, _)| {
        let found = TRANSLATIONS.iter().find(|it| it.0 == name).map(|it| it.2);
        found.ok_or_else(|| {
            flags::unknown(name, TRANSLATIONS.iter().map(|it| it.0).chain(SETTINGS.map(|it| it.0)))
        })
    };
    let steps = flags.steps.iter().map(find).collect::<Outcome<Vec<_>>>()?;
    let Some(&last) = steps.last() else {
        return Err(Failure::Usage("name a translation, such as `--serialize-spirv`".into()));
    };
    let source = Arc::new(io::read(flags.only_input()?)?);
    let print = flags.print;
    if emits_lines || steps.contains(&Translation::RoundTripWithLines) {
        // This is what gives each op its line in the input.
        flags.print.locations = Locations::All;
    }
    // A line break between binaries would put all but the first out of alignment.
    let is_bare = last == Translation::Serialize && flags.output_marker.is_none();
    let separator = if is_bare { String::new() } else { flags.separator(false) };
    let output = for_each_part(&flags, &source, &separator, |mut part| {
        let mut input = source.clone();
        for &step in &steps {
            if step != Translation::Deserialize {
                input = serialize(
                    &flags,
                    &input,
                    part.take(),
                    emits_lines || step == Translation::RoundTripWithLines,
                )?;
                binaries.extend(prefix.is_some().then(|| input.clone()));
            }
            if step != Translation::Serialize {
                let module = Module::import(
                    input,
                    &ImportOptions { quirks: TranslateQuirks::ALL, flat, ..Default::default() },
                )?;
                let text = spirelet_ir::print(&module.ir, module.root, print);
                input = Arc::new(Source { name: source.name.clone(), bytes: text.into() });
            }
        }
        Ok(input.bytes.to_vec())
    });
    prefix.map_or(Ok(()), |prefix| save_each(&prefix, &binaries))?;
    match last {
        Translation::Serialize => io::write_binary(flags.output.as_deref(), &output?),
        _ => crate::cli::color::write_mlir(flags.output.as_deref(), &output?),
    }
}

/// Writes each binary to a file that starts with `prefix`, and is not there yet.
fn save_each(prefix: &str, binaries: &[Arc<Source>]) -> Outcome {
    let paths = (0u64..).map(|number| PathBuf::from(format!("{prefix}{number}.spv")));
    let mut pairs = binaries.iter().zip(paths.filter(|path| !path.exists()));
    pairs.try_for_each(|(binary, path)| io::write_binary(Some(&path), &binary.bytes))
}

fn serialize(
    flags: &Flags,
    text: &Arc<Source>,
    part: Option<Range<usize>>,
    keeps_lines: bool,
) -> Result<Arc<Source>> {
    let mut module = read(flags, text, part)?;
    let (ir, root) = (&mut module.ir, module.root);
    if flags.no_implicit_module && ir.kind(root) != op::mlir::Module {
        let error = ir.error(root, "stands where a `spirv.module` is expected");
        return Err(module.locate(error));
    }
    if !keeps_lines && !flags.print.readable {
        ir.collect_ops(root).into_iter().for_each(|op| ir.set_location(op, None));
    }
    let words =
        module.export(&ExportOptions { quirks: TranslateQuirks::ALL, ..Default::default() })?;
    Ok(Arc::new(Source { name: text.name.clone(), bytes: spirelet_words::to_bytes(&words) }))
}

fn help() -> String {
    let translations = flags::help_rows(TRANSLATIONS.map(|(name, about, _)| (name, about)));
    let settings = flags::help_rows(SETTINGS);
    format!(
        "Serialize or deserialize SPIR-V, with mlir-translate's flags\n\n\
         Usage: spirelet translate [FLAGS] [INPUT] [-o OUTPUT]\n\n\
         Translations:\n{translations}\nSettings:\n{settings}\n{}\n\
         Example:\n  spirelet translate --no-implicit-module --serialize-spirv shader.mlir -o shader.spv\n",
        flags::common_help()
    )
}
