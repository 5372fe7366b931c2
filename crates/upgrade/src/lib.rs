//! Reads text in the spellings of older MLIR: version 19, and the `spv.` era before 16.
//!
//! Text is first read as today's. Only if that fails is it read again, with old types and
//! attributes respelled beforehand, and with old op names and forms known to the parser.
//! So today's text pays nothing, and no old spelling can change what it means.

mod dictionaries;
mod edits;
mod forms;
mod names;
mod respell;

use spirelet_ir::{Ir, OlderOps, Op, ParseOptions, Result};

static OLDER_OPS: OlderOps = OlderOps { rename: names::current, read: forms::read };

/// Reads text of any era into an IR made by `new_ir`, and returns that with the top op.
pub fn parse(new_ir: fn() -> Ir, text: &str, options: &ParseOptions<'_>) -> Result<(Ir, Op)> {
    let today = || {
        let mut ir = new_ir();
        spirelet_ir::parse(&mut ir, text, options).map(|root| (ir, root))
    };
    let older = || parse_older(new_ir(), text, options);
    // With unknown dialects allowed, `!spv.…` would pass for one of those.
    let (first, second): (&dyn Fn() -> _, &dyn Fn() -> _) =
        if options.allow_unregistered && text.contains("spv.") {
            (&older, &today)
        } else {
            (&today, &older)
        };
    // The reading that gets further is the one that the author meant.
    first().or_else(|early| {
        second().map_err(|late| if late.place() > early.place() { late } else { early })
    })
}

fn parse_older(mut ir: Ir, text: &str, options: &ParseOptions<'_>) -> Result<(Ir, Op)> {
    let range = options.range.clone().unwrap_or(0..text.len());
    let edits = respell::edits(text, range.clone());
    let respelled = edits.apply(text.get(..range.end).unwrap_or(text));
    let range = Some(range.start..respelled.len());
    let options = ParseOptions { range, older_ops: Some(&OLDER_OPS), ..options.clone() };
    match spirelet_ir::parse(&mut ir, &respelled, &options) {
        Ok(root) => {
            ir.map_places(|place| edits.original(place));
            Ok((ir, root))
        }
        Err(error) => {
            let place = edits.original(error.place());
            Err(error.moved_to(place))
        }
    }
}
