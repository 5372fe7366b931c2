//! Migrates text format 1, which Spirelet 0.1 wrote.
//!
//! It kept what MLIR cannot read in comments: `// name: color` after a member, and
//! `// with: length=si32, ArrayStride=4` after a type. It marked an array's twin by the decoration
//! `UserTypeGOOGLE="twin$0"`. Each of these is moved into the type, as the syntax that means the same.

use std::ops::Range;

use spirelet_dialect::enums;
use spirelet_grammar::Decoration;

use crate::edits::Edits;
use crate::tokens::token_length;

const NAME: &str = "// name:";
const WITH: &str = "// with:";
const TWIN: &str = "UserTypeGOOGLE=\"twin$";

/// An open bracket.
enum Bracket {
    /// The `<` of an array, with where its length stands.
    Array(usize),
    /// The `<` of a struct.
    Struct,
    /// The `<` of a pointer or a runtime array.
    Decoratable,
    /// A struct's `(`, with where its latest member starts, unless that has a name already.
    Members(Option<usize>),
    Other,
}

/// The edits that bring `range` of `text` to today's format, unless it needs none.
pub fn edits(text: &str, range: Range<usize>) -> Option<Edits> {
    let text = text.get(..range.end).unwrap_or(text);
    let part = text.as_bytes().get(range.start..)?;
    let is_old = |at: usize| match part[at] {
        b'$' => part[..=at].ends_with(TWIN.as_bytes()),
        _ => [NAME, WITH].iter().any(|it| part[at..].starts_with(it.as_bytes())),
    };
    memchr::memchr2_iter(b'/', b'$', part).find(|&at| is_old(at))?;
    let (mut changes, mut open, mut closed) = (Vec::new(), Vec::new(), None);
    let (mut at, mut previous) = (range.start, "");
    loop {
        let rest = text[at..].trim_start();
        let start = text.len() - rest.len();
        if rest.starts_with("//") {
            let comment = rest.lines().next().unwrap_or_default();
            if !text[at..start].contains('\n') {
                match (comment.strip_prefix(NAME), comment.strip_prefix(WITH), open.last()) {
                    (Some(name), _, Some(&Bracket::Members(Some(member)))) => {
                        changes.extend(named(name.trim()).map(|name| (member..member, name)))
                    }
                    (_, Some(details), _) => add_details(text, &closed, at, details, &mut changes),
                    _ => {}
                }
            }
            at = start + comment.len();
            continue;
        }
        let Some(length) = token_length(rest) else { break };
        let token = &rest[..length];
        (at, closed) = (start + length, None);
        if let (Some(Bracket::Members(member)), "(" | ",") = (open.last_mut(), previous) {
            *member = Some(start);
        }
        match (token, previous, open.last_mut()) {
            ("<", "!spirv.array", _) => {
                open.push(Bracket::Array(text.len() - text[at..].trim_start().len()))
            }
            ("<", "!spirv.struct", _) => open.push(Bracket::Struct),
            ("<", "!spirv.ptr" | "!spirv.rtarray", _) => open.push(Bracket::Decoratable),
            ("(", _, Some(Bracket::Struct)) => open.push(Bracket::Members(None)),
            ("<" | "(" | "[", ..) => open.push(Bracket::Other),
            (">" | ")" | "]", ..) => closed = open.pop(),
            (":", _, Some(Bracket::Members(member))) => *member = None,
            ("UserTypeGOOGLE", _, Some(Bracket::Array(_))) => {
                changes.extend(twin(rest).map(|(new, length)| (start..start + length, new)))
            }
            _ => {}
        }
        previous = token;
    }
    changes.sort_by_key(|(range, _)| range.start);
    let mut edits = Edits::default();
    changes.into_iter().for_each(|(range, new)| edits.replace(range, new));
    Some(edits)
}

/// What goes before a member. The comment holds a string, or else the name as it is.
fn named(name: &str) -> Option<String> {
    match name.chars().next()? {
        '"' => Some(format!("{}: ", &name[..token_length(name)?])),
        _ => Some(format!("\"{}\": ", name.replace('\\', "\\\\").replace('"', "\\\""))),
    }
}

/// Today's mark of a twin and the length of the old one, if `text` starts with that.
fn twin(text: &str) -> Option<(String, usize)> {
    let (number, _) = text.strip_prefix(TWIN)?.split_once('"')?;
    number.parse::<u32>().ok().map(|it| (format!("twin={it}"), TWIN.len() + number.len() + 1))
}

/// Moves the `details` of a comment into the type that was `closed` just before `end`. A comment
/// that starts with neither a length nor a decoration is just a comment.
fn add_details(
    text: &str,
    closed: &Option<Bracket>,
    end: usize,
    details: &str,
    changes: &mut Vec<(Range<usize>, String)>,
) {
    let first = details.split([',', '=']).next().unwrap_or_default().trim();
    let is_meant =
        details.trim().starts_with("length=") || enums::value(Decoration::KIND, first).is_some();
    if !is_meant
        || !matches!(closed, Some(Bracket::Array(_) | Bracket::Struct | Bracket::Decoratable))
    {
        return;
    }
    let mut decorations = String::new();
    for part in details.split(',') {
        match (part.trim().strip_prefix("length="), closed) {
            (Some(ty), &Some(Bracket::Array(start))) => {
                let digits = text[start..].bytes().take_while(u8::is_ascii_digit).count();
                let count = &text[start..start + digits];
                changes.push((start..start + digits, format!("({count} : {ty})")));
            }
            _ => {
                let twin = twin(part.trim()).filter(|_| matches!(closed, Some(Bracket::Array(_))));
                decorations.extend([",", twin.as_ref().map_or(part, |(new, _)| new)]);
            }
        }
    }
    changes.push((end - 1..end - 1, decorations));
}
