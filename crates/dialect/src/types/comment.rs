//! The comment that carries what MLIR cannot read in an array, a pointer or an empty struct.
//!
//! MLIR refuses a whole file over one unknown token, so imported text defines such a type once:
//! `!floats = !spirv.array<4 x f32>  // with: length=si32, RelaxedPrecision`.

use spirelet_ir::{Decorated, Error, Parser, Printer, Result, Type};

use super::decorations;

const START: &str = "// with:";

/// What a type's comment adds to it.
#[derive(Default)]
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
    let line = p.eat(">").then(|| p.skipped().lines().next()).flatten();
    p.rewind(end);
    let Some(text) = line.and_then(|line| line.trim_start().strip_prefix(START)) else {
        return Ok(Comment { length_type: None, decorations: written });
    };
    parse_text(&mut Parser::new(p.ir, text), written.into()).map_err(|error| {
        Error::new(format!("in this type's `{START}` comment: {}", error.message())).at(end)
    })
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
