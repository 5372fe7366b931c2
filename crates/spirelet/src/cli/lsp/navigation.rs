//! Definitions, references, renaming and the outline. All go by tokens, and so work in a broken file.

use std::ops::Range;

use serde_json::{Value, json};
use spirelet_tokens::{Lexed, TokenKind};

use super::document::{Document, TextSpot};
use crate::module::new_ir;

pub fn definition(spot: &TextSpot<'_>) -> Value {
    let found = spot.token().and_then(|token| spot.lexed.definition(token));
    Value::from_iter(found.map(|token| spot.document.location(spot.bytes(token))))
}

pub fn references(spot: &TextSpot<'_>, with_definition: bool) -> Value {
    let wanted = |&token: &usize| with_definition || spot.lexed.definition(token) != Some(token);
    mentions(spot).filter(wanted).map(|token| spot.document.location(spot.bytes(token))).collect()
}

/// Every token that means what the one at `spot` does.
fn mentions(spot: &TextSpot<'_>) -> impl Iterator<Item = usize> {
    let meant = spot.token().and_then(|token| spot.lexed.definition(token));
    (0..spot.lexed.tokens.len())
        .filter(move |&it| meant.is_some() && spot.lexed.definition(it) == meant)
}

/// The edits that rename what is at `spot`, or why there are none. `name` may have its sigil.
pub fn rename(spot: &TextSpot<'_>, name: &str) -> Result<Value, String> {
    let (lexed, mut edits) = (&spot.lexed, Vec::new());
    let (mut renamed, mut copied) = (String::new(), 0);
    for token in mentions(spot) {
        let (spelling, range) = (respelled(lexed, token, name), &lexed.tokens[token].range);
        renamed.extend([&lexed.text[copied..range.start], &spelling]);
        copied = range.end;
        edits.push(json!({ "range": spot.document.range(spot.bytes(token)), "newText": spelling }));
    }
    if edits.is_empty() {
        return Err("there is no name here that this file defines".into());
    }
    renamed += &lexed.text[copied..];
    // Every other name must go on meaning what it did, and the parser must find no new fault.
    let after = Lexed::new(&renamed);
    let errors = |text: &str| {
        let parsed = spirelet_upgrade::parse(new_ir, text, &Default::default());
        let checked = parsed.and_then(|(ir, root)| spirelet_ir::verify(&ir, root));
        checked.map_or_else(|error| error.iter().count(), |()| 0)
    };
    if after.tokens.len() != lexed.tokens.len()
        || (0..lexed.tokens.len()).any(|it| after.definition(it) != lexed.definition(it))
        || errors(&renamed) > errors(lexed.text)
    {
        return Err(format!("`{name}` is taken, or is no valid name"));
    }
    Ok(json!({ "changes": { &spot.document.uri: edits } }))
}

fn respelled(lexed: &Lexed<'_>, token: usize, name: &str) -> String {
    let old = lexed.spelled(token);
    let sigil = &old[..usize::from(old.starts_with(['%', '^', '@', '!', '#']))];
    let name = name.strip_prefix(['%', '^', '@', '!', '#']).unwrap_or(name);
    let is_word = name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "_$.".contains(it));
    let needs_quotes = match lexed.kind(token) {
        Some(TokenKind::Symbol) => sigil.is_empty() || !is_word,
        Some(TokenKind::StructName) => !is_word,
        _ => false,
    };
    match needs_quotes && !name.is_empty() {
        true => format!("{sigil}\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")),
        false => format!("{sigil}{name}"),
    }
}

/// The aliases and symbols, each inside the one whose braces hold it.
pub fn symbols(document: &Document) -> Value {
    // The symbols that may still get children, each with its end. The first stands for the document.
    let mut open = vec![(usize::MAX, json!({ "children": [] }))];
    for part in document.parts() {
        let lexed = Lexed::new(&document.text[part.clone()]);
        let partners = lexed.partners();
        let bytes = |tokens: Range<usize>| {
            let [first, last] = [tokens.start, tokens.end - 1].map(|it| &lexed.tokens[it].range);
            part.start + first.start..part.start + last.end
        };
        for token in (0..lexed.tokens.len()).filter(|&it| lexed.definition(it) == Some(it)) {
            let Some((start, kind)) = declaration(&lexed, token) else { continue };
            let mut last = token;
            while lexed.tokens.get(last + 1).is_some_and(|it| it.line == lexed.tokens[last].line) {
                last = partners.get(&(last + 1)).map_or(last + 1, |&it| it.max(last + 1));
            }
            let whole = bytes(start..last + 1);
            close_before(&mut open, whole.start);
            let symbol = json!({
                "name": if lexed.bare(token).is_empty() { "\"\"" } else { lexed.bare(token) },
                "kind": kind,
                "range": document.range(whole.clone()),
                "selectionRange": document.range(bytes(token..token + 1)),
                "children": [],
            });
            open.push((whole.end, symbol));
        }
    }
    close_before(&mut open, document.text.len());
    open[0].1["children"].take()
}

/// Hands each open symbol that ends before `start` to its parent.
fn close_before(open: &mut Vec<(usize, Value)>, start: usize) {
    // A tree that is deeper than an editor shows would only strain its JSON reader.
    const DEEPEST: usize = 32;
    while open.len() > DEEPEST || open.last().is_some_and(|&(end, _)| end <= start) {
        let symbol = open.pop().map(|(_, symbol)| symbol);
        if let Some((_, parent)) = open.last_mut()
            && let Some(children) = parent["children"].as_array_mut()
        {
            children.extend(symbol);
        }
    }
}

/// The first token of the declaration of a symbol or an alias, and the protocol's kind for it.
fn declaration(lexed: &Lexed<'_>, name: usize) -> Option<(usize, u8)> {
    const MODULE: u8 = 2;
    const FUNCTION: u8 = 12;
    const VARIABLE: u8 = 13;
    const CONSTANT: u8 = 14;
    const STRUCT: u8 = 23;
    match lexed.kind(name)? {
        TokenKind::Alias => lexed.spelled(name).starts_with('!').then_some((name, STRUCT)),
        TokenKind::Symbol => {
            let op = (0..name).rfind(|&it| lexed.kind(it) == Some(TokenKind::OpName))?;
            let kind = match lexed.bare(op).rsplit('.').next()? {
                "module" => MODULE,
                "func" => FUNCTION,
                last if last.contains("Constant") => CONSTANT,
                _ => VARIABLE,
            };
            Some((op, kind))
        }
        _ => None,
    }
}
