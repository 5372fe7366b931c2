//! An op's text, cut down to what fits in a box: no dialect prefix, few types, and constants and
//! symbols written where they are used.

use std::ops::Range;

use spirelet_dialect::op;
use spirelet_ir::{Ir, Op, Place, Type};
use spirelet_tokens::{Lexed, Shorthands, TokenKind};

/// Longer lines are wrapped, and longer tokens are cut.
const COLUMNS: usize = 60;

/// A line of code, as pieces that each have one colour.
#[derive(Clone, Default)]
pub struct CodeLine(pub Vec<(TokenKind, String)>);

impl CodeLine {
    pub fn plain(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }

    fn push(&mut self, kind: TokenKind, space: &str, text: &str) {
        // What is not text must not reach an XML file, or steer the order of what is.
        let is_text = |it: char| {
            !it.is_control()
                && !matches!(it, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
        };
        let mut piece = String::from(if self.0.is_empty() || space.is_empty() { "" } else { " " });
        let mut characters = text.chars().map(|it| if is_text(it) { it } else { '\u{FFFD}' });
        piece.extend(characters.by_ref().take(COLUMNS));
        piece.extend(characters.next().map(|_| '…'));
        self.0.push((kind, piece));
    }

    fn wrapped(self) -> Vec<Self> {
        let (mut lines, mut line, mut used) = (Vec::new(), Self::default(), 0);
        for (kind, text) in self.0 {
            if used + columns(&text) > COLUMNS && text.starts_with(' ') {
                lines.push(std::mem::replace(&mut line, Self(vec![(kind, "   ".into())])));
                used = 3;
            }
            used += columns(&text);
            line.0.push((kind, text));
        }
        lines.extend((!line.0.is_empty()).then_some(line));
        lines
    }
}

/// How many cells of a fixed-width font `text` takes at most.
pub fn columns(text: &str) -> usize {
    text.chars().map(|it| if it < '\u{1100}' || it == '…' { 1 } else { 2 }).sum()
}

/// The ops of an IR together with the text that it was read from.
pub struct Quoter<'a> {
    pub ir: &'a Ir,
    lexed: Lexed<'a>,
    shorthands: Shorthands,
}

impl<'a> Quoter<'a> {
    pub fn new(ir: &'a Ir, text: &'a str) -> Self {
        let lexed = Lexed::new(text);
        Self { ir, shorthands: Shorthands::compute(&lexed), lexed }
    }

    /// The lines that show `op`. One that only gives structure, which the picture shows, has none.
    pub fn lines(&self, op: Op) -> Vec<CodeLine> {
        let (ir, tokens) = (self.ir, self.tokens_of(op));
        let line = match ir.kind(op) {
            _ if self.shorthands.get(&self.lexed, tokens.start).is_some() => return Vec::new(),
            op::mlir::Selection | op::mlir::Loop | op::mlir::Label | op::mlir::ContinueTarget => {
                return Vec::new();
            }
            op::SelectionMerge | op::LoopMerge | op::Branch => return Vec::new(),
            op::mlir::Merge => self.yielded(op).unwrap_or_default(),
            _ => {
                let label =
                    tokens.clone().find(|&at| self.lexed.kind(at) == Some(TokenKind::Label));
                let mut line = self.without_types(tokens.start..label.unwrap_or(tokens.end));
                while line.0.pop_if(|(_, text)| matches!(text.trim(), "," | "{" | "[")).is_some() {}
                if let Some(ty) = self.telling_type(op) {
                    line.push(TokenKind::Comment, " ", &format!(": {ty}"));
                }
                line
            }
        };
        line.wrapped()
    }

    /// The arguments of the block that `first` is the first op of.
    pub fn arguments(&self, first: Op) -> Vec<CodeLine> {
        let label = self.lexed.line_around(self.tokens_of(first).start.saturating_sub(1));
        let mut line = CodeLine::default();
        if self.lexed.kind(label.start) == Some(TokenKind::Label) {
            line.push(TokenKind::OpName, "", "takes");
            self.push_values(&mut line, label);
        }
        if line.0.len() > 1 { line.wrapped() } else { Vec::new() }
    }

    /// A function's name and parameters.
    pub fn signature(&self, function: Op) -> String {
        let (tokens, mut line) = (self.tokens_of(function), CodeLine::default());
        let name = tokens.clone().find(|&at| self.lexed.kind(at) == Some(TokenKind::Symbol));
        line.push(TokenKind::Symbol, "", name.map_or("", |at| self.lexed.spelled(at)));
        self.push_values(&mut line, tokens);
        line.plain()
    }

    /// For each edge of a branch, the values that it passes.
    pub fn passed(&self, branch: Op) -> Vec<String> {
        let tokens = self.tokens_of(branch);
        let is_label = |&at: &usize| self.lexed.kind(at) == Some(TokenKind::Label);
        let mut labels = Vec::from_iter(tokens.clone().filter(is_label));
        labels.push(tokens.end);
        let values = |pair: &[usize]| {
            let mut line = CodeLine::default();
            self.push_values(&mut line, pair[0]..pair[1]);
            line.plain()
        };
        labels.windows(2).map(values).collect()
    }

    fn tokens_of(&self, op: Op) -> Range<usize> {
        let Place::Text(offset) = self.ir.place(op) else { return 0..0 };
        let at = self.lexed.tokens.partition_point(|token| token.range.end <= offset as usize);
        self.lexed.kind(at).map_or(0..0, |_| self.lexed.line_around(at))
    }

    /// Says which values a construct's results are.
    fn yielded(&self, merge: Op) -> Option<CodeLine> {
        self.ir.operands(merge).first()?;
        let (results, mut line) = (self.tokens_of(self.ir.parent_op(merge)?), CodeLine::default());
        for at in results.take_while(|&at| self.lexed.kind(at) != Some(TokenKind::OpName)) {
            self.push_token(&mut line, at, self.lexed.space_before(at));
        }
        self.push_values(&mut line, self.tokens_of(merge));
        Some(line)
    }

    fn without_types(&self, tokens: Range<usize>) -> CodeLine {
        let (lexed, mut line) = (&self.lexed, CodeLine::default());
        // How many brackets are open, and how many were when the type that is being skipped began.
        let (mut depth, mut type_depth, mut op_name) = (0, None, "");
        for at in tokens {
            let spelled = lexed.spelled(at);
            depth -= i32::from(matches!(spelled, ")" | "]" | "}" | ">"));
            type_depth =
                type_depth.filter(|&start| depth > start || (depth == start && spelled != ","));
            let is_storage_class = matches!(op_name, "spirv.Load" | "spirv.Store")
                && lexed.kind(at) == Some(TokenKind::String);
            match spelled {
                ":" | "-" if depth == 0 && !op_name.is_empty() && !is_sign(lexed, at) => break,
                ":" if depth > 0 => type_depth = type_depth.or(Some(depth)),
                _ if type_depth.is_some() || is_storage_class => {}
                _ => self.push_token(&mut line, at, lexed.space_before(at)),
            }
            depth += i32::from(matches!(spelled, "(" | "[" | "{" | "<"));
            if lexed.kind(at) == Some(TokenKind::OpName) {
                op_name = spelled;
            }
        }
        line
    }

    fn push_values(&self, line: &mut CodeLine, tokens: Range<usize>) {
        let values = tokens.filter(|&at| self.lexed.kind(at) == Some(TokenKind::Value));
        for (number, at) in values.enumerate() {
            if number > 0 {
                line.push(TokenKind::Punctuation, "", ",");
            }
            self.push_token(line, at, " ");
            if self.lexed.spelled(at + 1).starts_with('#') {
                self.push_token(line, at + 1, "");
            }
        }
    }

    fn push_token(&self, line: &mut CodeLine, token: usize, space: &str) {
        let (kind, bare) = (self.lexed.tokens[token].kind, self.lexed.bare(token));
        match (self.shorthands.get(&self.lexed, token), kind) {
            (Some(short), _) => line.push(short.kind, space, &short.text),
            (_, TokenKind::OpName) => line.push(kind, space, bare.trim_start_matches("spirv.")),
            _ => line.push(kind, space, self.lexed.spelled(token)),
        }
    }

    /// The type of a result or of what a variable holds, if it is short and not plain from the rest.
    fn telling_type(&self, op: Op) -> Option<String> {
        const MOST_BYTES: usize = 16;
        let (ir, result) = (self.ir, self.ir.result_type(op)?);
        let held = ir.as_pointer_type(result).filter(|_| ir.kind(op) == op::Variable);
        let is_plain = result == Type::I1 || ir.operand_types(op).any(|ty| ty == result);
        let ty = held.map_or(result, |(pointee, _)| pointee);
        let is_flat = ir.as_spirv_type(ty).is_none();
        (is_flat && !is_plain).then(|| ir.type_text(ty)).filter(|text| text.len() <= MOST_BYTES)
    }
}

/// Whether a token is the minus of a number, and no part of an arrow.
fn is_sign(lexed: &Lexed<'_>, at: usize) -> bool {
    lexed.spelled(at) == "-" && lexed.spelled(at + 1) != ">"
}
