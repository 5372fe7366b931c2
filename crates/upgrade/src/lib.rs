//! Reads text in older spellings: Spirelet's text format 1, MLIR 19, and the `spv.` era before 16.
//!
//! Text is first read as today's. Only if that fails, or finds a name that only old text has, is it
//! read again, with old types and attributes respelled beforehand, and with old op names and forms
//! known to the parser. So no old spelling can change what today's text means.

mod dictionaries;
mod edits;
mod foreign;
mod format1;
mod forms;
mod names;
mod respell;
mod tokens;

use std::cmp::Reverse;

use spirelet_ir::{Ir, OlderOps, Op, ParseOptions, Result};

use self::edits::Edits;

static OLDER_OPS: OlderOps = OlderOps { rename: names::current, read: forms::read };

/// The old attributes that today's syntax reads as any others, each with a text that its old use has.
const OLD_ATTRIBUTES: [(&str, &str); 4] = [
    ("spv.entry_point_abi", ""),
    ("spv.interface_var_abi", ""),
    ("spv.target_env", ""),
    ("dimension", "dimension = \""),
];

/// An IR, its top op, and the errors of whatever is missing from it.
type Parsed = (Ir, Op, Result<()>);

/// Reads text of any era into an IR made by `new_ir`, and returns that with the top op.
pub fn parse(new_ir: fn() -> Ir, text: &str, options: &ParseOptions<'_>) -> Result<(Ir, Op)> {
    let (ir, root, outcome) = parse_partly(new_ir, text, options);
    outcome.map(|()| (ir, root))
}

/// The same, with the ops that could be read even if others could not.
pub fn parse_partly(new_ir: fn() -> Ir, text: &str, options: &ParseOptions<'_>) -> Parsed {
    let read = |text: &str, options: &ParseOptions<'_>| in_any_era(new_ir, text, options);
    match format1::edits(text, options.range.clone().unwrap_or(0..text.len())) {
        Some(edits) => edited(text, &edits, options, read),
        None => read(text, options),
    }
}

/// Reads text from another compiler, and leaves out the ops of its own dialects around the modules.
pub fn parse_modules(
    new_ir: fn() -> Ir,
    text: &str,
    options: &ParseOptions<'_>,
) -> Result<(Ir, Op)> {
    let read = |text: &str, options: &ParseOptions<'_>| parse_partly(new_ir, text, options);
    let (ir, root, outcome) = edited(text, &foreign::edits(&new_ir(), text), options, read);
    outcome.map(|()| (ir, root))
}

fn in_any_era(new_ir: fn() -> Ir, text: &str, options: &ParseOptions<'_>) -> Parsed {
    let read = |text: &str, options: &ParseOptions<'_>| {
        let mut ir = new_ir();
        let (root, outcome) = spirelet_ir::parse_partly(&mut ir, text, options);
        (ir, root, outcome)
    };
    let today = read(text, options);
    let has =
        |&(name, usage): &(&str, &str)| today.0.find_ident(name).is_some() && text.contains(usage);
    // With unknown dialects allowed, `!spv.…` passes for one of those.
    let seems_old = OLD_ATTRIBUTES.iter().any(has)
        || today.0.unregistered_names().any(|it| names::tosa(it).is_some())
        || options.allow_unregistered && text.contains("spv.");
    if today.2.is_ok() && !seems_old {
        return today;
    }
    let edits = respell::edits(text, options.range.clone().unwrap_or(0..text.len()));
    let options = ParseOptions { older_ops: Some(&OLDER_OPS), ..options.clone() };
    let older = edited(text, &edits, &options, read);
    // The reading that gets further, or else has fewer errors, is the one that the author meant.
    let progress = |(_, _, outcome): &Parsed| match outcome {
        Ok(()) => (true, None),
        Err(error) => (false, Some((error.place(), Reverse(error.iter().count())))),
    };
    if older.2.is_ok() || progress(&older) > progress(&today) { older } else { today }
}

/// What `read` makes of `text` after `edits`, with every place in terms of `text` itself.
fn edited(
    text: &str,
    edits: &Edits,
    options: &ParseOptions<'_>,
    read: impl Fn(&str, &ParseOptions<'_>) -> Parsed,
) -> Parsed {
    let range = options.range.clone().unwrap_or(0..text.len());
    let changed = edits.apply(text.get(..range.end).unwrap_or(text));
    let options = ParseOptions { range: Some(range.start..changed.len()), ..options.clone() };
    let (mut ir, root, outcome) = read(&changed, &options);
    let original = |place| edits.original(place);
    ir.map_places(original);
    (ir, root, outcome.map_err(|error| error.map_places(&original)))
}
