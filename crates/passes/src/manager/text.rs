//! Dividing the text of pipelines and options, in which brackets and quotes keep things together.

use spirelet_ir::{Error, Result};

/// The trimmed, non-empty parts between the separators that no bracket or quote encloses.
pub(super) fn split(text: &str, is_separator: fn(char) -> bool) -> Result<Vec<&str>> {
    let mut parts = Vec::new();
    let mut closers = Vec::new();
    let mut start = 0;
    for (at, c) in text.char_indices() {
        match (closers.last(), c) {
            (Some(&closer), _) if closer == c => closers.truncate(closers.len() - 1),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') => closers.push(c),
            (_, '(') => closers.push(')'),
            (_, '{') => closers.push('}'),
            (_, ')' | '}') => return Err(Error::new(format!("`{text}` has a stray `{c}`"))),
            (None, _) if is_separator(c) => {
                parts.push(text[start..at].trim());
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    if let Some(closer) = closers.last() {
        return Err(Error::new(format!("`{text}` lacks a closing `{closer}`")));
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    Ok(parts)
}

/// `text` without the braces or quotes around the whole of it.
pub(super) fn unwrap(text: &str) -> &str {
    let text = text.trim();
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    let inner = [('{', '}'), ('"', '"'), ('\'', '\'')].into_iter().find_map(inside);
    // In `{a},{b}` the first brace does not match the last.
    inner.filter(|inner| split(inner, |_| false).is_ok()).map_or(text, str::trim)
}

/// One item of a pipeline.
pub(super) enum Item<'a> {
    /// `name{options}`.
    Pass { name: &'a str, options: &'a str },
    /// `anchor(items)`.
    Nested { anchor: &'a str, items: &'a str },
}

/// Reads one of the parts that [`split`] finds between commas.
pub(super) fn item(text: &str) -> Result<Item<'_>> {
    let (name, rest) = text.split_at(text.find(['(', '{']).unwrap_or(text.len()));
    let name = name.trim();
    match rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(items) if !name.is_empty() => Ok(Item::Nested { anchor: name, items }),
        None if rest.is_empty() || unwrap(rest) != rest => Ok(Item::Pass { name, options: rest }),
        _ => Err(Error::new(format!("expected `pass{{options}}` or `op(passes)`, found `{text}`"))),
    }
}
