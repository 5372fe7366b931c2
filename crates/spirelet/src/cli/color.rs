//! Colour: when it is used, and how text is coloured.

use std::fmt::Write;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use spirelet_tokens::{TokenKind, tokenize};

use super::{Outcome, io};

/// Obeys `--color`. With `auto`, `anstream` goes by the terminal and by `NO_COLOR`.
pub fn choose(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    }
    .write_global();
}

/// The choice that a word stands for, in the spelling of clap or of MLIR's tools.
pub fn named(word: Option<&str>) -> Option<clap::ColorChoice> {
    match word? {
        "true" | "1" => Some(clap::ColorChoice::Always),
        "false" | "0" => Some(clap::ColorChoice::Never),
        word => word.parse().ok(),
    }
}

/// Whether what goes to `path` should have colour. A file never does.
pub fn is_wanted(path: Option<&Path>) -> bool {
    io::as_file(path).is_none() && AutoStream::choice(&std::io::stdout()) != ColorChoice::Never
}

/// Writes MLIR text, in colour if that is wanted.
pub fn write_mlir(path: Option<&Path>, text: &[u8]) -> Outcome {
    match is_wanted(path).then(|| str::from_utf8(text)) {
        Some(Ok(text)) => io::write_text(path, highlighted(text).as_bytes()),
        _ => io::write_text(path, text),
    }
}

fn highlighted(text: &str) -> String {
    let (mut coloured, mut copied) = (String::new(), 0);
    for token in tokenize(text) {
        let (style, space) = (style_of(token.kind), &text[copied..token.range.start]);
        copied = token.range.end;
        _ = write!(coloured, "{space}{style}{}{style:#}", &text[token.range]);
    }
    coloured + &text[copied..]
}

fn style_of(kind: TokenKind) -> Style {
    match kind {
        TokenKind::OpName => Style::new().bold(),
        TokenKind::Value => AnsiColor::Cyan.on_default(),
        TokenKind::Label => AnsiColor::Yellow.on_default(),
        TokenKind::Symbol => AnsiColor::Magenta.on_default(),
        TokenKind::Alias | TokenKind::StructName | TokenKind::DialectName => {
            AnsiColor::Blue.on_default()
        }
        TokenKind::Number | TokenKind::String => AnsiColor::Green.on_default(),
        TokenKind::Comment => Style::new().dimmed(),
        TokenKind::Word | TokenKind::Punctuation => Style::new(),
    }
}
