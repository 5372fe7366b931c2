//! `translate`: text to binary, binary to text, or there and back.

use std::ops::Range;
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

pub fn translate(arguments: Arguments) -> Outcome {
    let mut flags = Flags::parse(arguments.words)?;
    if let Some(answered) = answer_query(&flags, help) {
        return answered;
    }
    let find = |(name, _): &(String, _)| {
        let found = TRANSLATIONS.iter().find(|it| it.0 == name).map(|it| it.2);
        found.ok_or_else(|| flags::unknown(name, TRANSLATIONS.iter().map(|it| it.0)))
    };
    let steps = flags.steps.iter().map(find).collect::<Outcome<Vec<_>>>()?;
    let Some(&last) = steps.last() else {
        return Err(Failure::Usage("name a translation, such as `--serialize-spirv`".into()));
    };
    let source = Arc::new(io::read(flags.only_input()?)?);
    let print = flags.print;
    if steps.contains(&Translation::RoundTripWithLines) {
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
                    step == Translation::RoundTripWithLines,
                )?;
            }
            if step != Translation::Serialize {
                let module = Module::import(
                    input,
                    &ImportOptions { quirks: TranslateQuirks::ALL, ..Default::default() },
                )?;
                let text = spirelet_ir::print(&module.ir, module.root, print);
                input = Arc::new(Source { name: source.name.clone(), bytes: text.into() });
            }
        }
        Ok(input.bytes.to_vec())
    })?;
    match last {
        Translation::Serialize => io::write_binary(flags.output.as_deref(), &output),
        _ => crate::cli::color::write_mlir(flags.output.as_deref(), &output),
    }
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
    format!(
        "Serialize or deserialize SPIR-V, with mlir-translate's flags\n\n\
         Usage: spirelet translate [FLAGS] [INPUT] [-o OUTPUT]\n\n\
         Translations:\n{translations}\n{}\n\
         Example:\n  spirelet translate --no-implicit-module --serialize-spirv shader.mlir -o shader.spv\n",
        flags::common_help()
    )
}
