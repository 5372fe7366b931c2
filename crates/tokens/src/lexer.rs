//! Cutting text into tokens.

use std::ops::Range;

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// `%x`.
    Value,
    /// `^bb1`.
    Label,
    /// `@main`, or the string that a `sym_name` attribute holds.
    Symbol,
    /// `!Light` or `#map`.
    Alias,
    /// The `Light` of `!spirv.struct<Light, (f32)>`.
    StructName,
    /// `spirv.IAdd`, with its quotes in the generic form.
    OpName,
    /// `!spirv.ptr` or `#spirv.vce`.
    DialectName,
    /// Any other word, such as `f32` or `Workgroup`.
    Word,
    /// A number without its sign.
    Number,
    /// A string with its quotes.
    String,
    /// From `//` to the end of the line.
    Comment,
    /// Any other one character.
    Punctuation,
}

impl TokenKind {
    /// Whether tokens of this kind have a definition somewhere in the text.
    pub fn is_name(self) -> bool {
        matches!(self, Self::Value | Self::Label | Self::Symbol | Self::Alias | Self::StructName)
    }
}

/// One token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Its bytes in the text.
    pub range: Range<usize>,
    /// Its line, from 0.
    pub line: usize,
}

/// Every token of `text`. Only white space lies between them.
pub fn tokenize(text: &str) -> Vec<Token> {
    let (mut tokens, mut at, mut line) = (Vec::new(), 0, 0);
    while let Some(first) = text[at..].chars().next() {
        if first.is_ascii_whitespace() {
            (at, line) = (at + 1, line + usize::from(first == '\n'));
        } else {
            let (kind, length) = first_token(&text.as_bytes()[at..], first);
            tokens.push(Token { kind, range: at..at + length, line });
            at += length;
        }
    }
    classify_by_neighbours(text, &mut tokens);
    tokens
}

fn first_token(rest: &[u8], first: char) -> (TokenKind, usize) {
    let run = |from: usize, others: &[u8]| {
        let fits = |byte: &&u8| byte.is_ascii_alphanumeric() || others.contains(byte);
        from + rest[from..].iter().take_while(fits).count()
    };
    match rest {
        [b'/', b'/', ..] => (TokenKind::Comment, line_length(rest)),
        [b'"', ..] => (TokenKind::String, string_length(rest)),
        [b'@', b'"', ..] => (TokenKind::Symbol, 1 + string_length(&rest[1..])),
        [b'@', ..] => (TokenKind::Symbol, run(1, b"_$.")),
        [b'%', ..] => (TokenKind::Value, run(1, b"_$.-")),
        [b'^', ..] => (TokenKind::Label, run(1, b"_$.-")),
        [b'#', b'0'..=b'9', ..] | [b'0', b'x', ..] => (TokenKind::Number, run(1, b"")),
        [b'!' | b'#', ..] => {
            let length = run(1, b"_$.");
            let is_alias = !rest[..length].contains(&b'.') && rest.get(length) != Some(&b'<');
            (if is_alias { TokenKind::Alias } else { TokenKind::DialectName }, length)
        }
        [b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (TokenKind::Word, run(1, b"_$.")),
        _ => (TokenKind::Punctuation, first.len_utf8()),
    }
}

fn line_length(rest: &[u8]) -> usize {
    rest.iter().take_while(|byte| !b"\r\n".contains(byte)).count()
}

/// A string that is not closed ends with its line.
fn string_length(rest: &[u8]) -> usize {
    let mut at = 1;
    loop {
        match rest[at..] {
            [] | [b'\r' | b'\n', ..] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

fn number_length(rest: &[u8]) -> usize {
    let digits =
        |from: usize| from + rest[from..].iter().take_while(|it| it.is_ascii_digit()).count();
    let whole = digits(0);
    if rest.get(whole) != Some(&b'.') {
        return whole;
    }
    let fraction = digits(whole + 1);
    match rest[fraction..] {
        [b'e' | b'E', b'+' | b'-' | b'0'..=b'9', ..] => digits(fraction + 2),
        _ => fraction,
    }
}

/// Tells op names, struct names and symbol names from other words and strings.
fn classify_by_neighbours(text: &str, tokens: &mut [Token]) {
    // An op stands in braces or in no bracket at all, and never directly in another kind.
    let mut brackets = Vec::new();
    for at in 0..tokens.len() {
        let spelled = |at: usize| tokens.get(at).map_or("", |token| &text[token.range.clone()]);
        let before = [2, 1].map(|back| spelled(at.wrapping_sub(back)));
        let (this, after) = (spelled(at), spelled(at + 1));
        let may_be_op = brackets.last().is_none_or(|&open| open == "{") && before[1] != "<";
        let starts_line = at == 0 || tokens[at - 1].line != tokens[at].line;
        let kind = match (tokens[at].kind, before) {
            (TokenKind::Word | TokenKind::String, ["!spirv.struct", "<"]) => TokenKind::StructName,
            (TokenKind::String, ["sym_name", "="]) => TokenKind::Symbol,
            (TokenKind::String, _) if may_be_op && after == "(" && this.contains('.') => {
                TokenKind::OpName
            }
            (TokenKind::Word, _)
                if may_be_op
                    && after != "="
                    && (this.contains('.') || (starts_line && this != "attributes")) =>
            {
                TokenKind::OpName
            }
            (kind, _) => kind,
        };
        match this {
            "(" | "[" | "{" => brackets.push(this),
            ")" | "]" => _ = brackets.pop_if(|open| *open != "{"),
            // This also closes what a half-typed line left open.
            "}" => while brackets.pop().is_some_and(|open| open != "{") {},
            _ => {}
        }
        tokens[at].kind = kind;
    }
}
