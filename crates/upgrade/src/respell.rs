//! Finds the old spellings that a change of text alone brings up to date.

use std::ops::Range;

use crate::dictionaries;
use crate::edits::Edits;
use crate::tokens::token_length;

/// An open `<` or `[`, and what its old spelling needs when it closes.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Plain,
    /// An array type, whose stride may stand in square brackets.
    Array,
    /// A struct type whose members are not in parentheses.
    BareStruct,
    TargetEnv,
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    open: Vec<Open>,
    edits: Edits,
}

/// The edits that bring `range` of `text` up to date.
pub fn edits(text: &str, range: Range<usize>) -> Edits {
    let text = text.get(..range.end).unwrap_or(text);
    let mut scanner = Scanner { text, at: range.start, open: Vec::new(), edits: Edits::default() };
    while let Some(token) = scanner.next() {
        scanner.token(token);
    }
    scanner.edits
}

impl<'a> Scanner<'a> {
    /// The text from the next token on.
    fn rest(&self) -> &'a str {
        let mut rest = self.text[self.at..].trim_start();
        while rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
        }
        rest
    }

    fn next(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let token = &rest[..token_length(rest)?];
        self.at = self.text.len() - rest.len() + token.len();
        Some(token)
    }

    /// Reads the next token, if `accepts` does.
    fn next_if(&mut self, accepts: impl FnOnce(&str) -> bool) -> Option<&'a str> {
        let (before, token) = (self.at, self.next());
        token.filter(|token| accepts(token)).or_else(|| {
            self.at = before;
            None
        })
    }

    fn eat(&mut self, wanted: &str) -> Option<&'a str> {
        self.next_if(|token| token == wanted)
    }

    /// Replaces the token that was just read.
    fn replace(&mut self, token: &str, new: impl Into<String>) {
        self.edits.replace(self.at - token.len()..self.at, new);
    }

    /// Replaces the text from `start` up to where `read` stops, unless it gives up.
    fn rewrite(&mut self, start: usize, read: impl FnOnce(&mut Self) -> Option<String>) -> bool {
        let before = self.at;
        match read(self) {
            Some(new) => self.edits.replace(start..self.at, new),
            None => self.at = before,
        }
        self.at != before
    }

    fn token(&mut self, token: &'a str) {
        let start = self.at - token.len();
        match (token, self.open.last().copied()) {
            ("<", _) => self.open.push(Open::Plain),
            (">", _) if self.open.pop() == Some(Open::BareStruct) => self.replace(token, ")>"),
            ("[", Some(Open::Array)) => _ = self.rewrite(start, Self::bracketed_stride),
            ("{", Some(Open::TargetEnv)) => {
                self.at = start;
                if !self.rewrite(start, |s| s.dictionary(dictionaries::resource_limits)) {
                    self.at = start + 1;
                }
            }
            ("offset", Some(_)) => _ = self.rewrite(start, Self::offset_and_strides),
            ("dimension", _) => _ = self.rewrite(start, Self::gpu_dimension),
            ("cmpi" | "cmpf" | "arith.cmpi" | "arith.cmpf", _) => self.unquote("", ""),
            ("gpu.printf", _) => self.printf(),
            _ if token.starts_with(['!', '#']) => self.type_or_attr(token),
            _ if token.starts_with("spv.") && self.rest().starts_with('=') => self.attr_name(token),
            _ if takes_scopes(token) => self.unquote("<", ">"),
            _ => {}
        }
    }

    fn type_or_attr(&mut self, token: &'a str) {
        let (start, (sigil, name)) = (self.at - token.len(), token.split_at(1));
        let Some(name) = name.strip_prefix("spv.").or(name.strip_prefix("spirv.")) else { return };
        if name == "entry_point_abi" && self.rewrite(start, Self::local_size) {
            return;
        }
        let is_nv = name == "coopmatrix" && token.starts_with("!spv.");
        self.replace(token, format!("{sigil}spirv.{}{name}", if is_nv { "NV." } else { "" }));
        if self.eat("<").is_none() {
            return;
        }
        self.open.push(match name {
            "array" | "rtarray" => Open::Array,
            "target_env" => Open::TargetEnv,
            "struct" if self.struct_is_bare() => Open::BareStruct,
            _ => Open::Plain,
        });
        if self.open.last() == Some(&Open::BareStruct) {
            self.replace("<", "<(");
        }
    }

    /// Today, `(` or a name follows `struct<`. Once, the first member's type did.
    fn struct_is_bare(&self) -> bool {
        let rest = self.rest();
        let first = &rest[..token_length(rest).unwrap_or(0)];
        let width =
            ["si", "ui", "i", "f", "bf"].iter().find_map(|prefix| first.strip_prefix(prefix));
        first.starts_with(['!', '>'])
            || first == "vector"
            || width.is_some_and(|it| it.parse::<u32>().is_ok())
    }

    /// `[4]` in an array type.
    fn bracketed_stride(&mut self) -> Option<String> {
        let stride = self.next_if(|token| token.parse::<u64>().is_ok())?;
        self.eat("]").map(|_| format!(", stride={stride}"))
    }

    /// `offset: 8, strides: [4, 1]` in a memref type.
    fn offset_and_strides(&mut self) -> Option<String> {
        let (_, offset) = (self.eat(":")?, self.next()?);
        [",", "strides", ":", "["].iter().try_for_each(|token| self.eat(token).map(drop))?;
        let strides: String =
            std::iter::from_fn(|| self.next_if(|it| !["]", ">"].contains(&it))).collect();
        self.eat("]").map(|_| format!("strided<[{strides}], offset: {offset}>"))
    }

    /// `dimension = "x"` on a `gpu` op.
    fn gpu_dimension(&mut self) -> Option<String> {
        self.eat("=")?;
        let quoted = self.next_if(|token| [r#""x""#, r#""y""#, r#""z""#].contains(&token))?;
        Some(format!("dimension = #gpu<dim {}>", quoted.trim_matches('"')))
    }

    /// `<local_size = dense<…> : …>` after `#spv.entry_point_abi`.
    fn local_size(&mut self) -> Option<String> {
        ["<", "local_size", "="].iter().try_for_each(|token| self.eat(token).map(drop))?;
        let new = self.dictionary(dictionaries::workgroup_size)?;
        self.eat(">").map(|_| new)
    }

    fn attr_name(&mut self, token: &'a str) {
        self.replace(token, token.replacen("spv.", "spirv.", 1));
        let convert = match token {
            "spv.entry_point_abi" => dictionaries::entry_point_abi,
            "spv.interface_var_abi" => dictionaries::interface_var_abi,
            _ => return,
        };
        self.next();
        self.rewrite(self.at, |s| s.dictionary(convert));
    }

    /// Reads one attribute with the real parser, and returns what `convert` makes of it.
    fn dictionary(&mut self, convert: dictionaries::Convert) -> Option<String> {
        let (new, length) = dictionaries::read(&self.text[self.at..], convert)?;
        // The line breaks stay, so that locations keep their lines.
        let breaks = self.text[self.at..][..length].matches('\n').count();
        self.at += length;
        Some(new + &"\n".repeat(breaks))
    }

    /// Takes the quotes off the enumerants that follow an op's name.
    fn unquote(&mut self, before: &str, after: &str) {
        let is_enumerant =
            |token: &str| token.starts_with(|c: char| c == '"' || c.is_ascii_uppercase());
        while let Some(token) = self.next_if(is_enumerant) {
            self.replace(token, format!("{before}{}{after}", token.trim_matches('"')));
            self.eat(",");
        }
    }

    /// `gpu.printf "…" %a` gained a comma.
    fn printf(&mut self) {
        if self.next_if(|token| token.starts_with('"')).is_some() && self.rest().starts_with('%') {
            self.replace("", ",");
        }
    }
}

/// Whether the op's scopes, semantics and group operation were once quoted.
fn takes_scopes(op: &str) -> bool {
    let name = op.strip_prefix("spv.").or(op.strip_prefix("spirv.")).unwrap_or_default();
    name.contains("Atomic") || name.starts_with("Group") || name.ends_with("Barrier")
}
