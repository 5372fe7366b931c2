//! Text to IR.
//!
//! There is no token stream. The [`Parser`] rests on the first byte of the next token, and each
//! method reads what it expects straight from the bytes. Dialects use the same methods.

mod affine;
mod attrs;
mod cursor;
mod dense;
mod functions;
mod line;
mod locations;
mod numbers;
mod ops;
mod recover;
mod regions;
mod repeats;
mod scopes;
mod strings;
mod types;

use std::ops::Range;

use hashbrown::HashMap;

pub(crate) use cursor::is_keyword;
pub use functions::ParsedSignature;
pub use regions::NamedArgument;
pub use scopes::{Use, Uses};
pub use types::Types;

use crate::verify::verify_surviving;
use crate::{
    Attr, DialectId, Error, Ident, Ir, Op, OpKind, OpState, Place, Result, Type, builtin, deeper,
    limits,
};

/// How to read text.
#[derive(Clone, Debug, Default)]
pub struct ParseOptions<'a> {
    /// Accept ops, types and attributes of dialects that the IR does not know.
    pub allow_unregistered: bool,
    /// Return the file's one op as it is, without putting a `module` around it.
    pub no_implicit_module: bool,
    /// Give whatever has no `loc(…)` its line and column in a file of this name.
    pub locate_in: Option<&'a str>,
    /// Read only these bytes of the text. Places still count from its start.
    pub range: Option<Range<usize>>,
    /// Report only the first error, as MLIR does.
    pub first_error_only: bool,
    /// Also accept ops as older MLIR wrote them.
    pub older_ops: Option<&'static OlderOps>,
}

/// Hooks through which old names and forms of ops are read.
#[derive(Debug)]
pub struct OlderOps {
    /// Today's name for an op that was written with an old one.
    pub rename: fn(&str) -> Option<String>,
    /// Reads an old custom form, given the name as written. On `None`, today's form is read.
    pub read: fn(&mut Parser<'_>, &mut OpState, &str) -> Option<Result<()>>,
}

/// Reads a file into `ir`, and returns its top op. Nothing is verified.
pub fn parse(ir: &mut Ir, text: &str, options: &ParseOptions<'_>) -> Result<Op> {
    let (root, outcome) = parse_partly(ir, text, options);
    outcome.map(|()| root)
}

/// The same, with the ops that could be read even if others could not. Such an IR may be searched
/// and printed, but its blocks may lack terminators and its operands definitions.
pub fn parse_partly(ir: &mut Ir, text: &str, options: &ParseOptions<'_>) -> (Op, Result<()>) {
    if text.len() > limits::INPUT_BYTES {
        let error = Error::new(format!("the text is over {} MiB", limits::INPUT_BYTES >> 20));
        return (parse_partly(ir, "", options).0, Err(error));
    }
    let range = options.range.clone().unwrap_or(0..text.len());
    ir.reserve(range.len() / Ir::LEAST_BYTES_PER_OP);
    let mut parser = Parser::new(ir, text.get(..range.end).unwrap_or(text));
    parser.allow_unregistered = options.allow_unregistered;
    parser.older_ops = options.older_ops;
    parser.mistakes.stops_at_first = options.first_error_only;
    if let Some(file) = options.locate_in {
        parser.locator = Some(locations::Locator::new(parser.ir.ident(file), text));
    }
    parser.advance_to(range.start);
    let root = parser.file(options);
    for dialect in Vec::from_iter(parser.ir.dialects()) {
        let outcome = dialect.notes.as_ref().map(|notes| (notes.absorb)(parser.ir, root));
        outcome.and_then(Result::err).into_iter().for_each(|error| parser.report(error));
    }
    // A text with errors is never verified, so the ops that it does have are checked here.
    let recover::Mistakes { errors, has_stopped, has_lost_symbol, .. } = &parser.mistakes;
    let checks = !errors.is_empty() && !has_stopped;
    let broken_rules = checks.then(|| verify_surviving(parser.ir, root, !has_lost_symbol).err());
    (root, parser.take_errors(broken_rules.flatten()))
}

/// What an alias stands for, with the measures that the limits apply to.
#[derive(Clone, Copy)]
struct Alias<T> {
    value: T,
    depth: usize,
    expanded_bytes: usize,
}

/// A position in text, with all that is in scope there.
pub struct Parser<'a> {
    /// The IR that receives what is read.
    pub ir: &'a mut Ir,
    text: &'a str,
    /// Where the next token starts.
    position: usize,
    /// Where the last token ended.
    token_end: usize,
    allow_unregistered: bool,
    older_ops: Option<&'static OlderOps>,
    /// The open types and attributes, the most there have been, and what aliases have added.
    depth: usize,
    deepest: usize,
    expanded_bytes: usize,
    type_aliases: HashMap<&'a str, Alias<Type>>,
    attr_aliases: HashMap<&'a str, Alias<Attr>>,
    known_ops: HashMap<&'a str, OpKind>,
    repeats: repeats::RepeatedLines,
    open_structs: Vec<Ident>,
    /// How deeply types nest inside each struct that has been defined.
    struct_depths: HashMap<Ident, usize>,
    /// Where the bytes of each resource stand, once a constant has named one.
    resources: Option<HashMap<&'a str, usize>>,
    /// The op whose regions are being read, and the dialect whose prefix is optional here.
    current_op: OpKind,
    default_dialect: DialectId,
    values: scopes::ValueScopes<'a>,
    regions: Vec<regions::OpenRegion<'a>>,
    mistakes: recover::Mistakes<'a>,
    locator: Option<locations::Locator>,
    late_locations: Vec<locations::LateLocation<'a>>,
}

impl<'a> Parser<'a> {
    /// A parser at the start of `text`, for reading a lone type or attribute.
    pub fn new(ir: &'a mut Ir, text: &'a str) -> Self {
        let mut parser = Self {
            ir,
            text,
            position: 0,
            token_end: 0,
            allow_unregistered: false,
            older_ops: None,
            depth: 0,
            deepest: 0,
            expanded_bytes: 0,
            type_aliases: HashMap::new(),
            attr_aliases: HashMap::new(),
            known_ops: HashMap::new(),
            repeats: repeats::RepeatedLines::new(),
            open_structs: Vec::new(),
            struct_depths: HashMap::new(),
            resources: None,
            current_op: builtin::MODULE,
            default_dialect: DialectId::Builtin,
            values: scopes::ValueScopes::default(),
            regions: Vec::new(),
            mistakes: recover::Mistakes::default(),
            locator: None,
            late_locations: Vec::new(),
        };
        parser.advance_to(0);
        parser
    }

    fn file(&mut self, options: &ParseOptions<'_>) -> Op {
        let (start, body) = (self.place(), self.ir.new_block());
        while !self.is_done() {
            let start = self.position;
            let outcome = match self.peek() {
                b'#' => self.attr_alias(),
                b'!' => self.type_alias(),
                b'{' if self.at("{-#") => self.skip_metadata(),
                b'}' => Err(self.stray_brace()),
                _ => self.op(body),
            };
            outcome.unwrap_or_else(|error| self.recover(error, start));
        }
        self.finish_values();
        self.finish_locations();
        let first = self.ir.first_op(body);
        let second = first.and_then(|first| self.ir.next_op(first));
        if let (Some(only), None) = (first, second)
            && (options.no_implicit_module || self.ir.kind(only) == builtin::MODULE)
        {
            self.ir.detach(only);
            return only;
        }
        if options.no_implicit_module && self.mistakes.errors.is_empty() {
            let place = second.map_or(start, |second| self.ir.place(second));
            let found = self.ir.ops(body).count();
            let message = format!("expected one op at the top level, found {found}");
            self.report(Error::new(message).at(place));
        }
        let module = builtin::module_around(self.ir, body);
        let location = self.locator.as_ref().map(|locator| locator.whole_file(self.ir));
        self.ir.set_location(module, location);
        module
    }

    fn attr_alias(&mut self) -> Result<()> {
        let name = self.alias_name(b'#', |p, name| p.attr_aliases.contains_key(name))?;
        let alias = self.measure(Self::attr)?;
        self.attr_aliases.insert(name, alias);
        Ok(())
    }

    fn type_alias(&mut self) -> Result<()> {
        let name = self.alias_name(b'!', |p, name| p.type_aliases.contains_key(name))?;
        let alias = self.measure(Self::ty)?;
        self.type_aliases.insert(name, alias);
        Ok(())
    }

    fn alias_name(&mut self, sigil: u8, is_taken: fn(&Self, &str) -> bool) -> Result<&'a str> {
        let place = self.place();
        let name = self.sigil_name(sigil, "the name of an alias")?;
        if name.contains('.') {
            return Err(Error::new("the name of an alias cannot hold a `.`").at(place));
        }
        if is_taken(self, name) {
            let sigil = char::from(sigil);
            return Err(Error::new(format!("the alias `{sigil}{name}` is defined twice")).at(place));
        }
        self.expect("=")?;
        Ok(name)
    }

    fn measure<T>(&mut self, read: fn(&mut Self) -> Result<T>) -> Result<Alias<T>> {
        let (start, place) = (self.position, self.place());
        (self.deepest, self.expanded_bytes) = (0, 0);
        let value = read(self)?;
        let expanded_bytes = self.expanded_bytes.saturating_add(self.token_end - start);
        if expanded_bytes > limits::ALIAS_BYTES {
            let most = limits::ALIAS_BYTES >> 20;
            return Err(
                Error::new(format!("this alias stands for over {most} MiB of text")).at(place)
            );
        }
        Ok(Alias { value, depth: self.deepest, expanded_bytes })
    }

    /// The error for an alias that has no definition. Each is reported once.
    #[cold]
    fn undefined_alias(&mut self, sigil: u8, name: &'a str, place: Place) -> Error {
        if !self.mistakes.lost_aliases.insert((sigil, name)) {
            return recover::follow_on();
        }
        let error = Error::new(format!("the alias `{}{name}` is not defined", char::from(sigil)));
        match sigil {
            b'!' => error.at(place).suggest(name, self.type_aliases.keys().copied()),
            _ => error.at(place).suggest(name, self.attr_aliases.keys().copied()),
        }
    }

    fn expand<T>(&mut self, alias: Alias<T>, place: Place) -> Result<T> {
        self.expanded_bytes = self.expanded_bytes.saturating_add(alias.expanded_bytes);
        self.reach_depth(self.depth + alias.depth - 1, place)?;
        Ok(alias.value)
    }

    /// Runs `read` one level deeper in a type or an attribute, within the limit on nesting.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach_depth(self.depth + 1, self.place())?;
        self.depth += 1;
        let outcome = deeper(|| read(self));
        self.depth -= 1;
        outcome
    }

    fn reach_depth(&mut self, depth: usize, place: Place) -> Result<()> {
        self.deepest = self.deepest.max(depth);
        if depth > limits::TYPE_DEPTH {
            let most = limits::TYPE_DEPTH;
            return Err(Error::new(format!("types and attributes nest over {most} deep")).at(place));
        }
        Ok(())
    }

    /// Skips `{-# … #-}`, which holds MLIR's reproducer settings and resources. A constant that
    /// names a resource has already read it.
    fn skip_metadata(&mut self) -> Result<()> {
        let length = self.rest().find("#-}").ok_or_else(|| self.error("`{-#` is never closed"))?;
        self.advance_to(self.position + length + 3);
        Ok(())
    }
}
