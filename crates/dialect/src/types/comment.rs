//! The comment that carries what MLIR cannot read in an array, a pointer or an empty struct.
//!
//! MLIR refuses a whole file over one unknown token, so imported text defines such a type once:
//! `!floats = !spirv.array<4 x f32>  // with: length=si32, RelaxedPrecision`.

use spirelet_ir::{Decorated, Error, Parser, Place, Printer, Result, Type};

use super::decorations;

const START: &str = "// with:";

/// What a type's comment adds to it.
pub(super) struct Comment {
    pub length_type: Option<Type>,
    pub decorations: Box<[Decorated]>,
}

/// Whether the text is one that keeps these things in comments.
pub(super) fn is_wanted(p: &Printer<'_>) -> bool {
    p.is_in_file() && p.has_type_aliases()
}

/// Reads the decorations that end an array, and the comment after its `>`, which stays next.
pub(super) fn parse_with_length(p: &mut Parser<'_>) -> Result<Comment> {
    let written = decorations::parse_trailing(p)?;
    let end = p.place();
    let text = p.eat(">").then(|| after(p, START)).flatten();
    let comment = match text {
        Some(text) => {
            let parsed = parse_text(&mut Parser::new(p.ir, text), written.into());
            parsed.map_err(|cause| error(p, START, &cause))?
        }
        None => Comment { length_type: None, decorations: written },
    };
    p.rewind(end);
    Ok(comment)
}

/// What follows `start`, if a comment that opens so follows the last token on its line.
pub(super) fn after<'a>(p: &Parser<'a>, start: &str) -> Option<&'a str> {
    Some(p.skipped().lines().next()?.trim_start().strip_prefix(start)?.trim())
}

/// The error for a fault in the comment that follows the last token.
pub(super) fn error(p: &Parser<'_>, start: &str, cause: &Error) -> Error {
    let place = match p.place() {
        Place::Text(next) => Place::Text(next - p.skipped().trim_start().len() as u32),
        other => other,
    };
    Error::new(format!("in this `{start}` comment: {}", cause.message())).at(place)
}

/// As [`parse_with_length`], for a type that has no length.
pub(super) fn parse(p: &mut Parser<'_>) -> Result<Box<[Decorated]>> {
    let Comment { length_type, decorations } = parse_with_length(p)?;
    match length_type {
        Some(_) => Err(Error::new("only `!spirv.array` has a length").at(p.place())),
        None => Ok(decorations),
    }
}

fn parse_text(p: &mut Parser<'_>, mut all: Vec<Decorated>) -> Result<Comment> {
    let mut length_type = None;
    p.separated(|p| {
        if p.eat_keyword("length") {
            p.expect("=")?;
            length_type = Some(p.ty()?);
        } else {
            all.push(decorations::parse_one(p)?);
        }
        Ok(())
    })?;
    if !p.is_done() {
        return Err(p.expected("`,` or the end of the line"));
    }
    Ok(Comment { length_type, decorations: all.into() })
}

/// Prints the end of a type: its decorations and `>`, or with `as_comment` the other way round.
pub(super) fn print_end(
    p: &mut Printer<'_>,
    as_comment: bool,
    length_type: Option<Type>,
    all: &[Decorated],
) {
    if !as_comment {
        decorations::print_trailing(p, all);
        p.text(">");
        return;
    }
    p.text(">  ").text(START).text(" ");
    match length_type {
        Some(ty) => decorations::print_trailing(p.text("length=").ty(ty), all),
        None => _ = p.separated(all, decorations::print_one),
    }
}
