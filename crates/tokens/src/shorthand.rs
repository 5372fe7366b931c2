//! Writing constants and symbols where they are used.
//!
//! `spirv.AccessChain @scene[lights=2, %i]` is quicker to read than the three lines that the text
//! format needs for it. Diffs and pictures are only for reading, so they show that form.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use crate::{Lexed, TokenKind};

/// A constant that is longer than this keeps its name.
const MOST_BYTES: usize = 40;

/// What is written in the place of one value.
pub struct Shorthand {
    /// [`TokenKind::Symbol`], or [`TokenKind::Number`] for any constant.
    pub kind: TokenKind,
    /// The symbol or the constant, without its type.
    pub text: String,
    /// The tokens of the op that it stands for, without its result and its location.
    pub op: Range<usize>,
}

/// The shorthand of each value that has one, in a text with one op to a line.
pub struct Shorthands(HashMap<usize, Shorthand>);

impl Shorthands {
    /// Finds the values that are only a symbol or a short constant.
    pub fn compute(lexed: &Lexed<'_>) -> Self {
        let members = member_names(lexed);
        let is_result =
            |&at: &usize| lexed.kind(at) == Some(TokenKind::Value) && lexed.spelled(at + 1) == "=";
        let results = (0..lexed.tokens.len()).filter(is_result);
        Self(results.filter_map(|at| Some((at, shorthand(lexed, at, &members)?))).collect())
    }

    /// The shorthand of the value that `token` names or defines.
    pub fn get(&self, lexed: &Lexed<'_>, token: usize) -> Option<&Shorthand> {
        self.0.get(&lexed.definition(token)?)
    }
}

fn member_names<'a>(lexed: &Lexed<'a>) -> HashSet<&'a str> {
    let count = lexed.tokens.len();
    let lists = (0..count).filter(|&at| lexed.spelled(at) == "member_names");
    let inside = lists.flat_map(|at| (at..count).take_while(|&at| lexed.spelled(at) != "]"));
    inside
        .filter(|&at| lexed.kind(at) == Some(TokenKind::String))
        .map(|at| lexed.bare(at))
        .collect()
}

fn shorthand(lexed: &Lexed<'_>, value: usize, members: &HashSet<&str>) -> Option<Shorthand> {
    let (name, end) = (value + 2, lexed.line_around(value).end);
    let op = || name..(name..end).find(|&at| lexed.spelled(at) == "loc").unwrap_or(end);
    match lexed.bare(name) {
        "spirv.mlir.addressof" | "spirv.mlir.referenceof" | "spirv.mlir.valueof" => {
            let symbol = op().find(|&at| lexed.kind(at) == Some(TokenKind::Symbol))?;
            Some(Shorthand {
                kind: TokenKind::Symbol,
                text: lexed.spelled(symbol).into(),
                op: op(),
            })
        }
        "spirv.Constant" => {
            let mut text = literal(lexed, name + 1..op().end)?;
            // Import names the index of a struct's member after that member.
            let own = lexed.spelled(value)[1..].split('.').next()?;
            if members.contains(own) {
                text = format!("{own}={text}");
            }
            Some(Shorthand { kind: TokenKind::Number, text, op: op() })
        }
        _ => None,
    }
}

/// The value in the tokens after `spirv.Constant`, with `0.5` for `5.000000e-01`.
fn literal(lexed: &Lexed<'_>, tokens: Range<usize>) -> Option<String> {
    let (mut text, mut depth) = (String::new(), 0);
    for at in tokens {
        let spelled = lexed.spelled(at);
        match spelled {
            ":" if depth == 0 => break,
            "[" => depth += 1,
            "]" => depth -= 1,
            "{" => return None,
            _ => {}
        }
        text += if text.is_empty() { "" } else { lexed.space_before(at) };
        match spelled.parse::<f64>() {
            Ok(float) if spelled.contains('e') => text += &format!("{float:?}"),
            _ => text += spelled,
        }
        if text.len() > MOST_BYTES {
            return None;
        }
    }
    Some(text)
}
