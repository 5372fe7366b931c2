//! An open document, and the way between byte offsets and the protocol's positions, whose columns
//! count UTF-16 code units.

use std::ops::Range;

use serde_json::{Value, json};
use spirelet_ir::ParseOptions;
use spirelet_tokens::{Lexed, TokenKind};

use crate::cli::mlir::{SPLIT_MARKER, split};

pub struct Document {
    pub uri: String,
    pub version: i64,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Document {
    pub fn new(uri: &str, version: i64, text: &str) -> Self {
        Self { uri: uri.into(), version, text: text.into(), line_starts: line_starts(text) }
    }

    /// Replaces a range, or all of the text if the change names none.
    pub fn change(&mut self, change: &Value) -> Option<()> {
        let range = match &change["range"] {
            Value::Null => 0..self.text.len(),
            range => self.offset(&range["start"])?..self.offset(&range["end"])?,
        };
        self.text.replace_range(range.start..range.end.max(range.start), change["text"].as_str()?);
        self.line_starts = line_starts(&self.text);
        Some(())
    }

    /// The modules of the document. As in MLIR's test files, a line of five dashes starts another.
    pub fn parts(&self) -> Vec<Range<usize>> {
        let mut parts = split(&self.text, Some(SPLIT_MARKER));
        parts[0].start += self.text.len() - self.text.trim_start_matches('\u{FEFF}').len();
        parts
    }

    /// A position past the end of its line, or of the text, stands for that end.
    fn offset(&self, position: &Value) -> Option<usize> {
        let (line, mut units) = (position["line"].as_u64()?, position["character"].as_u64()?);
        let start = usize::try_from(line).ok().and_then(|line| self.line_starts.get(line));
        let start = start.copied().unwrap_or(self.text.len());
        let is_before = |it: &char| {
            let is_before = units > 0 && !"\r\n".contains(*it);
            units = units.saturating_sub(it.len_utf16() as u64);
            is_before
        };
        Some(
            start
                + self.text[start..]
                    .chars()
                    .take_while(is_before)
                    .map(char::len_utf8)
                    .sum::<usize>(),
        )
    }

    pub fn range(&self, bytes: Range<usize>) -> Value {
        let position = |offset: usize| {
            let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
            let before = self.text.get(self.line_starts[line]..offset).unwrap_or_default();
            json!({ "line": line, "character": before.encode_utf16().count() })
        };
        json!({ "start": position(bytes.start), "end": position(bytes.end) })
    }

    pub fn location(&self, bytes: Range<usize>) -> Value {
        json!({ "uri": self.uri, "range": self.range(bytes) })
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    std::iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect()
}

/// Options that read one part of a document, with places in the whole.
pub fn only(part: Range<usize>) -> ParseOptions<'static> {
    ParseOptions { range: Some(part), ..ParseOptions::default() }
}

/// A position in a document, with the tokens of the part around it.
pub struct TextSpot<'a> {
    pub document: &'a Document,
    pub part: Range<usize>,
    pub lexed: Lexed<'a>,
    /// From the start of the part, as the tokens' offsets are.
    pub offset: usize,
}

impl<'a> TextSpot<'a> {
    pub fn new(document: &'a Document, position: &Value) -> Option<Self> {
        let offset = document.offset(position)?;
        let part = document.parts().into_iter().find(|part| offset <= part.end)?;
        let lexed = Lexed::new(&document.text[part.clone()]);
        Some(Self { document, lexed, offset: offset.saturating_sub(part.start), part })
    }

    /// The word or name that the position is in or just after.
    pub fn token(&self) -> Option<usize> {
        let tokens = &self.lexed.tokens;
        let after = tokens.partition_point(|token| token.range.start <= self.offset);
        let touches = |&at: &usize| {
            tokens[at].kind != TokenKind::Punctuation && self.offset <= tokens[at].range.end
        };
        (after.saturating_sub(2)..after).rfind(touches)
    }

    /// Where a token is in the document.
    pub fn bytes(&self, token: usize) -> Range<usize> {
        let range = &self.lexed.tokens[token].range;
        self.part.start + range.start..self.part.start + range.end
    }
}
