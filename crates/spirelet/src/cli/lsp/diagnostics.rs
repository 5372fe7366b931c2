//! The errors of a document: those that `check` would give.

use std::ops::Range;

use serde_json::{Value, json};
use spirelet_dialect::op;
use spirelet_ir::{Error, Result};

use super::document::{Document, only};
use crate::convert::export_ir;
use crate::module::new_ir;

pub fn of(document: &Document) -> Vec<Value> {
    let mut found = Vec::new();
    for part in document.parts() {
        let errors = check(&document.text, part.clone()).err();
        let errors = errors.iter().flat_map(Error::iter);
        found.extend(errors.map(|error| diagnostic(document, part.start, error)));
    }
    found
}

/// Only a lone `spirv.module` has a binary, so kernels and fragments get just the rules of their ops.
fn check(text: &str, part: Range<usize>) -> Result<()> {
    let (mut ir, root) = spirelet_upgrade::parse(new_ir, text, &only(part))?;
    let inside = Vec::from_iter(ir.body_ops(root).take(2));
    match inside[..] {
        [only] if ir.kind(only) == op::mlir::Module => {
            export_ir(&mut ir, root, &Default::default()).map(drop)
        }
        _ => spirelet_ir::verify_exhaustively(&ir, root),
    }
}

fn diagnostic(document: &Document, start: usize, error: &Error) -> Value {
    const ERROR: u8 = 1;
    let span = |error: &Error| error.span(&document.text).unwrap_or(start..start);
    let note =
        |it: &Error| json!({ "location": document.location(span(it)), "message": it.message() });
    let help = error.help().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    json!({
        "range": document.range(span(error)),
        "severity": ERROR,
        "source": "spirelet",
        "message": format!("{}{help}", error.message()),
        "relatedInformation": Vec::from_iter(error.notes().iter().map(note)),
    })
}
