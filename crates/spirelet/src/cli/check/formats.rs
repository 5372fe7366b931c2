//! Findings for other programs to read: as plain JSON, and as SARIF 2.1.0 for CI systems.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use spirelet_verify::split_vuid;

use crate::{Error, Location};

/// The SARIF rule of a finding that has no VUID.
const GENERAL_RULE: &str = "spirv";

/// What a path cannot hold as a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    Json,
    Sarif,
}

impl ReportFormat {
    /// The document that holds each finding in `errors`.
    pub fn document(self, errors: &[Error]) -> Value {
        let all = errors.iter().flat_map(Error::iter);
        if self != Self::Sarif {
            return all.map(finding).collect();
        }
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": { "name": "spirelet", "version": env!("CARGO_PKG_VERSION") } },
                "results": Value::from_iter(all.map(sarif_result)),
            }],
        })
    }
}

fn finding(error: &Error) -> Value {
    let (message, vuid) = split_vuid(error.message());
    let (mut word, mut instruction, mut line, mut column) = Default::default();
    match error.location() {
        Some(Location::Binary { word: at, instruction: name }) => {
            (word, instruction) = (Some(at), name)
        }
        Some(Location::Text { line: row, column: at }) => (line, column) = (Some(row), Some(at)),
        None => {}
    }
    let source = error.0.origin.as_ref().map(|it| {
        json!({ "file": it.file, "line": it.line, "column": (it.column > 0).then_some(it.column), "text": it.text })
    });
    json!({
        "file": error.0.file,
        "severity": "error",
        "message": message,
        "vuid": vuid,
        "word": word,
        "instruction": instruction,
        "line": line,
        "column": column,
        "source": source,
        "help": error.help(),
    })
}

/// The line of source comes first where it is known, since that is where a CI system puts its note.
fn sarif_result(error: &Error) -> Value {
    let region = error.location().map(|location| match location {
        Location::Binary { word, .. } => json!({ "byteOffset": 4 * word, "byteLength": 4 }),
        Location::Text { line, column } => json!({ "startLine": line, "startColumn": column }),
    });
    let in_source = error.0.origin.iter().filter(|it| it.line > 0).map(|it| {
        let mut region = json!({ "startLine": it.line, "startColumn": it.column.max(1) });
        if let Some(text) = &it.text {
            region["snippet"] = json!({ "text": text });
        }
        sarif_location(&it.file, Some(region))
    });
    let mut places =
        in_source.chain(error.0.file.iter().map(|file| sarif_location(file, region.clone())));
    let (message, vuid) = split_vuid(error.message());
    json!({
        "ruleId": vuid.unwrap_or(GENERAL_RULE),
        "level": "error",
        "message": { "text": message },
        "locations": Value::from_iter(places.next()),
        "relatedLocations": Value::from_iter(places),
    })
}

fn sarif_location(file: &str, region: Option<Value>) -> Value {
    let uri = utf8_percent_encode(&file.replace('\\', "/"), ESCAPED).to_string();
    let mut place = json!({ "artifactLocation": { "uri": uri } });
    if let Some(region) = region {
        place["region"] = region;
    }
    json!({ "physicalLocation": place })
}
