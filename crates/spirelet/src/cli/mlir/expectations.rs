//! `--verify-diagnostics`: errors must be on the lines that `expected-error` comments name.
//!
//! Only the lines are compared, since the comments quote MLIR's wording and not ours.

use std::ops::Range;

use spirelet_ir::Place;

use crate::source::Source;
use crate::{Error, Location};

const MARK: &str = "expected-error";

/// The errors that no comment in `part` expects, unless `only_expected` lets those pass, then the
/// comments that no error met.
pub fn unmet(
    source: &Source,
    text: &str,
    part: Range<usize>,
    found: Option<Error>,
    only_expected: bool,
) -> Vec<Error> {
    let first_line = text[..part.start].matches('\n').count() + 1;
    let lines: Vec<&str> = text[part.clone()].split('\n').collect();
    let (mut expected, mut offset) = (Vec::new(), part.start);
    for (number, line) in lines.iter().enumerate() {
        if let Some((before, after)) = line.split_once(MARK) {
            expected.push((
                target(&lines, number, after).map(|it| first_line + it),
                offset + before.len(),
            ));
        }
        offset += line.len() + 1;
    }
    let line_of = |error: &Error| match error.location() {
        Some(Location::Text { line, .. }) => Some(line),
        _ => None,
    };
    let errors: Vec<&Error> = found.iter().flat_map(Error::iter).collect();
    let surprises = errors
        .iter()
        .filter(|error| !only_expected && !expected.iter().any(|it| it.0 == line_of(error)));
    let missing = expected.iter().filter(|it| !errors.iter().any(|error| it.0 == line_of(error)));
    let missing = missing.map(|&(_, offset)| {
        let error = spirelet_ir::Error::new("this error was expected, but there was none");
        source.locate(error.at(Place::Text(offset as u32)))
    });
    surprises.map(|&error| alone(error)).chain(missing).collect()
}

fn alone(error: &Error) -> Error {
    let mut error = error.clone();
    error.0.further.clear();
    error
}

/// The line that the comment on line `own` points at. `@unknown` points at none.
fn target(lines: &[&str], own: usize, after_mark: &str) -> Option<usize> {
    let designator = after_mark.split("{{").next().and_then(|head| head.split_once('@'));
    let is_code = |&number: &usize| !lines[number].contains("expected-");
    match designator.map(|(_, designator)| designator.trim()) {
        None => Some(own),
        Some("above") => (0..own).rfind(is_code),
        Some("below") => (own + 1..lines.len()).find(is_code),
        Some(distance) => own.checked_add_signed(distance.parse().ok()?),
    }
}
