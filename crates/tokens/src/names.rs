//! Finding the definition that each name means.
//!
//! Every pair of braces is a scope. One pass marks the definitions by the punctuation around them,
//! and a second looks each use up from its own scope outwards. A function's parameters and a loop's
//! counter stand before the braces that they belong to, so they land in the scope outside, beside
//! those of other functions and loops. A use therefore takes the nearest definition before it, and
//! only then one after it. In valid text that is always the right one.

use std::ops::Range;

use hashbrown::HashMap;

use crate::{Token, TokenKind, tokenize};

/// A text with its tokens, and the definition behind each name.
pub struct Lexed<'a> {
    /// The text.
    pub text: &'a str,
    /// Its tokens. All methods name one by its index here.
    pub tokens: Vec<Token>,
    definitions: Vec<Option<usize>>,
}

/// The definitions in each pair of braces. Scope 0 is the whole text.
#[derive(Default)]
struct Scopes<'a> {
    parents: Vec<Option<usize>>,
    /// By token.
    around: Vec<usize>,
    defined: HashMap<(usize, TokenKind, &'a str), Vec<usize>>,
    /// The scope inside the op that each symbol names.
    bodies: HashMap<usize, usize>,
}

impl<'a> Lexed<'a> {
    /// Reads any text, in time that is linear but for the depth of its braces.
    pub fn new(text: &'a str) -> Self {
        let tokens = tokenize(text);
        let mut lexed = Self { text, definitions: vec![None; tokens.len()], tokens };
        lexed.mark_definitions();
        lexed.resolve_uses(&lexed.scopes());
        lexed
    }

    /// The text of a token, or nothing past either end.
    pub fn spelled(&self, token: usize) -> &'a str {
        self.tokens.get(token).map_or("", |token| &self.text[token.range.clone()])
    }

    /// The kind of a token, if there is one of that index.
    pub fn kind(&self, token: usize) -> Option<TokenKind> {
        self.tokens.get(token).map(|token| token.kind)
    }

    /// The text of a token without its quotes, and for a symbol without its `@`.
    pub fn bare(&self, token: usize) -> &'a str {
        let spelled = self.spelled(token);
        let spelled = spelled.strip_prefix('@').unwrap_or(spelled);
        spelled.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(spelled)
    }

    /// The token that defines a name. For a definition, that is the token itself.
    pub fn definition(&self, token: usize) -> Option<usize> {
        self.definitions.get(token).copied().flatten()
    }

    /// The tokens on the same line as `token`.
    pub fn line_around(&self, token: usize) -> Range<usize> {
        let line = self.tokens[token].line;
        let start = self.tokens.partition_point(|it| it.line < line);
        start..self.tokens.partition_point(|it| it.line <= line)
    }

    /// The white space between a token and the one before it.
    pub fn space_before(&self, token: usize) -> &'a str {
        let start = token.checked_sub(1).map_or(0, |before| self.tokens[before].range.end);
        &self.text[start..self.tokens[token].range.start]
    }

    /// For each opening bracket the token that closes it, and the other way round.
    pub fn partners(&self) -> HashMap<usize, usize> {
        let (mut partners, mut open) = (HashMap::new(), [const { Vec::new() }; 3]);
        for at in 0..self.tokens.len() {
            let among =
                |brackets: [&str; 3]| brackets.iter().position(|&it| it == self.spelled(at));
            if let Some(shape) = among(["(", "[", "{"]) {
                open[shape].push(at);
            } else if let Some(start) = among([")", "]", "}"]).and_then(|shape| open[shape].pop()) {
                partners.extend([(start, at), (at, start)]);
            }
        }
        partners
    }

    fn mark_definitions(&mut self) {
        let partners = self.partners();
        // Whether the op or the label that is being read declares values, as in `(%x: f32)`.
        let mut has_parameters = false;
        let (mut awaits_symbol, mut open_parentheses) = (false, Vec::new());
        for at in 0..self.tokens.len() {
            let after_list = partners.get(&(at + 1)).filter(|_| self.spelled(at + 1) == "(");
            let defines = match (self.tokens[at].kind, self.spelled(at)) {
                (TokenKind::OpName, name) => {
                    (awaits_symbol, has_parameters) = (defines_symbol(name), false);
                    open_parentheses.clear();
                    false
                }
                (TokenKind::Symbol, spelled) => {
                    has_parameters |= awaits_symbol;
                    std::mem::take(&mut awaits_symbol) || spelled.starts_with('"')
                }
                (TokenKind::Label, _) => {
                    has_parameters = self.spelled(after_list.unwrap_or(&at) + 1) == ":";
                    has_parameters
                }
                (TokenKind::Alias, _) => self.spelled(at + 1) == "=",
                (TokenKind::Value, _) => match open_parentheses.last() {
                    None => false,
                    // These are `(%x: f32)`, `(%sum = %zero)` and `(%i, %j) = (%zero, %zero)`.
                    Some(open) => {
                        let follower = partners.get(open).map(|close| self.spelled(close + 1));
                        (has_parameters && self.spelled(at + 1) == ":")
                            || self.spelled(at + 1) == "="
                            || matches!(follower, Some("=" | "in"))
                    }
                },
                (_, spelled) => {
                    match spelled {
                        "(" => open_parentheses.push(at),
                        ")" => _ = open_parentheses.pop(),
                        "{" => (awaits_symbol, open_parentheses) = (false, Vec::new()),
                        "=" if open_parentheses.is_empty() => self.mark_results(at),
                        _ => {}
                    }
                    false
                }
            };
            if defines {
                self.definitions[at] = Some(at);
            }
        }
    }

    /// Marks the values of `%a, %b:2 =`, given the last of those tokens.
    fn mark_results(&mut self, mut end: usize) {
        loop {
            let has_count = self.spelled(end.wrapping_sub(2)) == ":";
            let value = end.wrapping_sub(if has_count { 3 } else { 1 });
            if self.kind(value) != Some(TokenKind::Value) {
                return;
            }
            self.definitions[value] = Some(value);
            end = value.wrapping_sub(1);
            if self.spelled(end) != "," {
                return;
            }
        }
    }

    fn scopes(&self) -> Scopes<'a> {
        let mut scopes = Scopes { parents: vec![None], ..Scopes::default() };
        let (mut scope, mut symbols) = (0, vec![None]);
        for (at, token) in self.tokens.iter().enumerate() {
            let outer = scopes.parents[scope].unwrap_or(0);
            match self.spelled(at) {
                "{" => {
                    scopes.bodies.extend(symbols[scope].map(|it| (it, scopes.parents.len())));
                    scopes.parents.push(Some(scope));
                    symbols.push(None);
                    scope = scopes.parents.len() - 1;
                }
                "}" => scope = outer,
                _ if token.kind == TokenKind::OpName => symbols[scope] = None,
                spelled if self.definitions[at].is_some() => {
                    // A `sym_name` stands inside the braces of its op's attributes.
                    let home = if spelled.starts_with('"') { outer } else { scope };
                    scopes.defined.entry((home, token.kind, self.bare(at))).or_default().push(at);
                    if token.kind == TokenKind::Symbol {
                        symbols[home] = Some(at);
                    }
                }
                _ => {}
            }
            scopes.around.push(scope);
        }
        scopes
    }

    fn resolve_uses(&mut self, scopes: &Scopes<'a>) {
        // A struct is one in the whole text, and a type alias may name a symbol inside a module.
        let mut anywhere = HashMap::new();
        for (at, token) in self.tokens.iter().enumerate() {
            let is_symbol = token.kind == TokenKind::Symbol && self.definitions[at].is_some();
            if is_symbol || token.kind == TokenKind::StructName {
                anywhere.entry((token.kind, self.bare(at))).or_insert(at);
            }
        }
        for at in 0..self.tokens.len() {
            let (kind, name) = (self.tokens[at].kind, self.bare(at));
            if !kind.is_name() || self.definitions[at].is_some() {
                continue;
            }
            let is_nested = [1, 2].map(|back| self.spelled(at.wrapping_sub(back))) == [":"; 2];
            let table = self.definition(at.wrapping_sub(3)).filter(|_| is_nested);
            let start = table.and_then(|it| scopes.bodies.get(&it)).unwrap_or(&scopes.around[at]);
            let outwards = std::iter::successors(Some(*start), |&scope| scopes.parents[scope]);
            let found =
                outwards.take(MOST_SCOPES).find_map(|it| scopes.defined.get(&(it, kind, name)));
            let nearest =
                found.map(|all| all[all.partition_point(|&it| it < at).saturating_sub(1)]);
            self.definitions[at] = nearest.or_else(|| anywhere.get(&(kind, name)).copied());
        }
    }
}

/// How many scopes a use looks through. No text that the parser takes nests this deep.
const MOST_SCOPES: usize = 2000;

/// Whether the first symbol after this op's name is its own.
fn defines_symbol(op_name: &str) -> bool {
    let last = op_name.rsplit('.').next().unwrap_or(op_name);
    matches!(last, "func" | "module" | "global" | "GlobalVariable" | "Graph")
        || (last.starts_with("SpecConstant") && last != "SpecConstantOperation")
}
