//! Finds the modules in text from another compiler, by blanking out the ops of dialects that we lack.
//!
//! The custom form of an unknown op cannot be parsed, so this goes by layout, as MLIR prints it: an op
//! starts a line, and its regions end with the line that closes their brackets. An unknown op is
//! skipped with all that it holds, but for the modules in it. Nothing is skipped inside a
//! `spirv.module` or a `gpu.module`, where it would change what the code does.

use std::ops::Range;

use spirelet_ir::Ir;

use crate::edits::Edits;
use crate::names;
use crate::tokens::token_length;

/// What becomes of the lines in the brackets that an op opens.
#[derive(Clone, Copy, PartialEq)]
enum Contents {
    /// They stay, whatever they are.
    Kept,
    /// They stay, unless they are unknown ops.
    Known,
    /// They go, unless they are modules.
    Foreign,
}

/// One line of text.
struct ForeignLine<'a> {
    range: Range<usize>,
    /// The name of the op that it starts.
    op: Option<&'a str>,
    /// How many more brackets it opens than it closes.
    opened: isize,
}

fn lines(text: &str) -> impl Iterator<Item = ForeignLine<'_>> {
    text.split_inclusive('\n').scan(0, |start, line| {
        let (mut rest, mut tokens) = (line.trim_start(), Vec::new());
        while let Some(length) = token_length(rest).filter(|_| !rest.starts_with("//")) {
            let token;
            (token, rest) = rest.split_at(length);
            tokens.push(token);
            rest = rest.trim_start();
        }
        let count =
            |brackets: &str| tokens.iter().filter(|&&it| brackets.contains(it)).count() as isize;
        let has_results = tokens.first().is_some_and(|first| first.starts_with('%'));
        let after_results = tokens.iter().position(|&it| it == "=").filter(|_| has_results);
        let op = match tokens[after_results.map_or(0, |at| at + 1)..] {
            // This is an entry in a dictionary, or an alias.
            [_, "=", ..] | [] => None,
            [name, ..] => {
                Some(name.trim_matches('"')).filter(|it| it.starts_with(char::is_alphabetic))
            }
        };
        *start += line.len();
        Some(ForeignLine {
            range: *start - line.len()..*start,
            op,
            opened: count("({[") - count(")}]"),
        })
    })
}

/// The edits that leave only the ops of the dialects in `ir`.
pub fn edits(ir: &Ir, text: &str) -> Edits {
    let is_unknown = |op: &str| {
        let is_old = names::current(op).is_some();
        op.contains('.') && ir.dialect_of(op).is_none() && !is_old
    };
    let lines = Vec::from_iter(lines(text));
    // Each op that is still open, with the depth of brackets at its start.
    let (mut open, mut depth, mut edits) = (Vec::<(isize, Contents)>::new(), 0, Edits::default());
    for (at, line) in lines.iter().enumerate() {
        let around = open.last().map_or(Contents::Known, |it| it.1);
        let contents = match line.op {
            _ if around == Contents::Kept => around,
            Some("spirv.module" | "gpu.module") => Contents::Kept,
            Some("module" | "builtin.module") => Contents::Known,
            Some("func.func") if around == Contents::Known => {
                // A host function that talks to another runtime goes whole, unless it holds a kernel.
                let mut inside = 0;
                let body = lines[at..].iter().take_while(|it| {
                    inside += it.opened;
                    inside > 0
                });
                let ops = Vec::from_iter(body.filter_map(|it| it.op));
                let goes = ops.iter().any(|op| is_unknown(op)) && !ops.contains(&"gpu.launch");
                if goes { Contents::Foreign } else { Contents::Kept }
            }
            Some(op) if is_unknown(op) => Contents::Foreign,
            _ => around,
        };
        if contents == Contents::Foreign {
            edits.replace(line.range.clone(), "\n");
        }
        open.extend((line.opened > 0).then_some((depth, contents)));
        depth += line.opened;
        while open.pop_if(|&mut (start, _)| depth <= start).is_some() {}
    }
    edits
}
