//! A printed module as an unordered set of declarations, each a list of lines.
//!
//! Nothing that depends on ids or on order is left in a line's shape. Names become entities, with
//! only the name from the source kept where one is defined. Import repeats a constant in each region
//! that needs it, so a short one is written where it is used, and a long one becomes one declaration
//! of the module. So does each local variable, since their order means nothing.

use std::ops::Range;

use hashbrown::HashMap;
use spirelet_tokens::{Lexed, Shorthand, Shorthands, TokenKind};

/// A value, block, symbol, struct or alias, by the index of the token that defines it.
pub type Entity = usize;

/// The number of a line's text without its names. Both sides share the numbers.
pub type ShapeId = u32;

#[derive(Default)]
pub struct Shapes(HashMap<String, ShapeId>);

impl Shapes {
    fn number(&mut self, shape: &str) -> ShapeId {
        let next = self.0.len() as ShapeId;
        *self.0.entry_ref(shape).or_insert(next)
    }
}

/// One name in a line.
#[derive(Clone, Copy)]
pub struct ListedId {
    pub entity: Entity,
    pub defines: bool,
}

pub struct ListedLine {
    /// Its tokens, without a comment that only lists a block's predecessors.
    pub tokens: Range<usize>,
    pub shape: ShapeId,
    /// The shape of its op's name alone.
    pub op: ShapeId,
    pub mentions: Vec<ListedId>,
    /// How many of the mentions have an order that matters. An entry point's interface has none.
    pub ordered: usize,
}

impl ListedLine {
    fn defined(&self) -> Option<Entity> {
        self.mentions.iter().find(|it| it.defines).map(|it| it.entity)
    }
}

pub struct Declaration {
    pub lines: Vec<ListedLine>,
    /// What it declares, unless it is a statement such as an execution mode.
    pub entity: Option<Entity>,
    /// The function that it was taken out of.
    pub owner: Option<Entity>,
}

pub struct Listing<'a> {
    pub lexed: Lexed<'a>,
    shorthands: Shorthands,
    pub declarations: Vec<Declaration>,
    /// The declaration of each entity that has one to itself.
    pub declared_by: HashMap<Entity, usize>,
    /// For each repeat of a long constant, the first.
    repeats: HashMap<Entity, Entity>,
}

const CONSTANTS: [&str; 5] = [
    "spirv.Constant",
    "spirv.ConstantComposite",
    "spirv.ConstantNull",
    "spirv.ConstantSampler",
    "spirv.Undef",
];

impl<'a> Listing<'a> {
    pub fn read(text: &'a str, shapes: &mut Shapes) -> Self {
        let (declarations, declared_by, repeats) = Default::default();
        let lexed = Lexed::new(text);
        let shorthands = Shorthands::compute(&lexed);
        let mut listing = Self { lexed, shorthands, declarations, declared_by, repeats };
        let (mut constants, mut lines) = (HashMap::new(), Vec::new());
        // The modules around the line, and how many other brackets are open.
        let (mut modules, mut depth) = (Vec::new(), 0);
        let (mut next, mut nameless) = (0, 0);
        while next < listing.lexed.tokens.len() {
            let (lexed, tokens) = (&listing.lexed, listing.lexed.line_around(next));
            next = tokens.end;
            let op = tokens.clone().find(|&at| lexed.kind(at) == Some(TokenKind::OpName));
            let op = op.map_or("", |at| lexed.bare(at));
            let opened: isize = tokens.clone().map(|at| bracket(lexed.spelled(at))).sum();
            if depth == 0 && opened < 0 {
                modules.pop();
                continue;
            }
            if listing.shorthand(tokens.start).is_some() {
                continue;
            }
            // A declaration in a module that is itself inside one says which that is.
            let home = modules.get(1..).filter(|_| depth == 0).unwrap_or_default().join(" ");
            let line = listing.line(tokens.clone(), op, &home, shapes);
            let owner = lines.first().and_then(ListedLine::defined);
            if CONSTANTS.contains(&op) {
                let uses = Vec::from_iter(line.mentions.iter().skip(1).map(|it| it.entity));
                match *constants.entry((line.shape, uses)).or_insert(tokens.start) {
                    first if first == tokens.start => listing.declare(vec![line], owner),
                    first => _ = listing.repeats.insert(tokens.start, first),
                }
            } else if op == "spirv.Variable"
                && !tokens.clone().any(|at| lexed.spelled(at) == "init")
            {
                listing.declare(vec![line], owner);
            } else if depth == 0 && opened > 0 && op.ends_with("module") {
                let name = line.mentions.first().map(|it| lexed.bare(it.entity).to_owned());
                nameless += usize::from(name.is_none());
                modules.push(name.unwrap_or_else(|| nameless.to_string()));
                listing.declare(vec![line], owner);
            } else {
                lines.push(line);
                depth += opened;
                if depth == 0 {
                    listing.declare(std::mem::take(&mut lines), None);
                }
            }
        }
        if !lines.is_empty() {
            listing.declare(lines, None);
        }
        listing
    }

    /// The entity that a token names.
    pub fn entity(&self, token: usize) -> Option<Entity> {
        let definition = self.lexed.definition(token)?;
        Some(self.repeats.get(&definition).copied().unwrap_or(definition))
    }

    /// The name that the source gave an entity: its spelling without the numbers that make it unique.
    pub fn source_name(&self, entity: Entity) -> &'a str {
        let name = self.lexed.bare(entity);
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        match (self.lexed.kind(entity), stem) {
            (Some(TokenKind::Label | TokenKind::Alias), _) | (_, "%") => "",
            (_, "%arg") if stem != name => "",
            (Some(TokenKind::Value), _) => without_number(name, '.'),
            _ => without_number(without_number(name, '.'), '$'),
        }
    }

    /// What is written in the place of the value that a token names.
    pub fn shorthand(&self, token: usize) -> Option<&Shorthand> {
        self.shorthands.get(&self.lexed, token)
    }

    fn declare(&mut self, lines: Vec<ListedLine>, owner: Option<Entity>) {
        let entity = lines[0].defined();
        self.declared_by.extend(entity.map(|entity| (entity, self.declarations.len())));
        self.declarations.push(Declaration { lines, entity, owner });
    }

    fn line(
        &self,
        mut tokens: Range<usize>,
        op: &str,
        home: &str,
        shapes: &mut Shapes,
    ) -> ListedLine {
        let lexed = &self.lexed;
        let kinds = [tokens.start, tokens.end - 1].map(|at| lexed.kind(at));
        tokens.end -= usize::from(kinds == [TokenKind::Label, TokenKind::Comment].map(Some));
        let (mut shape, mut mentions) = (home.to_owned(), Vec::new());
        // A shorthand counts as its whole op, so that its type and attributes count too.
        let counted = |at| self.shorthand(at).map_or(at..at + 1, |it| it.op.clone());
        for at in tokens.clone().flat_map(counted) {
            shape.push(' ');
            let Some(entity) = self.entity(at) else {
                shape.push_str(lexed.spelled(at));
                continue;
            };
            let is_struct = lexed.kind(at) == Some(TokenKind::StructName);
            let defines = entity == at && !is_struct;
            // The name of a constant is invented anew at each of its repeats.
            let is_constant = at == tokens.start && CONSTANTS.contains(&op);
            shape.push('\0');
            if is_struct || (defines && !is_constant) {
                shape.push_str(self.source_name(entity));
            }
            mentions.push(ListedId { entity, defines });
        }
        let mut ordered = mentions.len();
        if let ("spirv.EntryPoint", Some(function)) = (op, mentions.first()) {
            ordered = 1;
            // The host asks for an entry point by its function's name, so here `k.1` is not `k.2`.
            if !tokens.clone().any(|at| lexed.spelled(at) == "entry_name") {
                let name = lexed.bare(function.entity);
                shape.push_str(without_number(name, '$'));
            }
        }
        ListedLine {
            tokens,
            shape: shapes.number(&shape),
            op: shapes.number(op),
            mentions,
            ordered,
        }
    }
}

/// `name` without a final `mark` and digits.
fn without_number(name: &str, mark: char) -> &str {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    stem.strip_suffix(mark).filter(|_| stem != name).unwrap_or(name)
}

fn bracket(spelled: &str) -> isize {
    match spelled {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}
