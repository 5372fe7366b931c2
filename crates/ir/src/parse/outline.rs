//! Reading a module first without the bodies of its functions, and then those in any order.
//!
//! A body is guessed to end at the first `}` that is indented like the line it starts on. Reading
//! it later proves the guess. Nothing here reports an error: whatever might differ from reading
//! the text from start to end gives `None`, and is left to [`parse`](super::parse).

use hashbrown::HashMap;
use memchr::memmem::Finder;

use super::{Alias, ParseOptions, Parser};
use crate::{Attr, DialectId, Ident, Ir, Op, Place, Type, limits};

/// A text whose functions stand in the IR as declarations.
pub struct ParsedOutline<'a> {
    /// The top op.
    pub root: Op,
    /// In the order of the text.
    pub functions: Vec<SkippedFunction>,
    text: &'a str,
    scope: Scope,
    type_aliases: HashMap<&'a str, Alias<Type>>,
    attr_aliases: HashMap<&'a str, Alias<Attr>>,
    struct_depths: HashMap<Ident, usize>,
}

/// Where a function stands, from its op's name to the end of its body.
#[derive(Clone, Copy)]
pub struct SkippedFunction {
    start: usize,
    end: usize,
}

impl SkippedFunction {
    /// The place of its op.
    pub fn place(self) -> Place {
        Place::Text(self.start as u32)
    }

    /// The length of its text.
    pub fn bytes(self) -> usize {
        self.end - self.start
    }
}

/// What a body can see of the text around it. This must be the same for all of them.
#[derive(Clone, Copy, PartialEq)]
struct Scope {
    depth: usize,
    default_dialect: DialectId,
    definitions: usize,
}

/// The bodies that have been passed over so far.
#[derive(Default)]
pub(super) struct Skim {
    functions: Vec<SkippedFunction>,
    /// Set by the first body, with a search for the line that closes one.
    first: Option<(Scope, Finder<'static>)>,
}

impl<'a> ParsedOutline<'a> {
    /// Reads all of `text` but the bodies of its functions.
    pub fn parse(ir: &'a mut Ir, text: &'a str) -> Option<(&'a mut Ir, Self)> {
        let mut p = Parser::new(ir, Some(text).filter(|it| it.len() <= limits::INPUT_BYTES)?);
        p.skim = Some(Box::default());
        let root = p.file(&ParseOptions::default()).ok()?;
        let Skim { functions, first } = *p.skim.take()?;
        let (scope, _) = first.filter(|(scope, _)| scope.definitions == p.definitions())?;
        let Parser { ir, type_aliases, attr_aliases, struct_depths, .. } = p;
        Some((ir, Self { root, functions, text, scope, type_aliases, attr_aliases, struct_depths }))
    }

    /// A reader of functions into the outline's IR, or into a copy of it.
    pub fn reader<'r>(&'r self, ir: &'r mut Ir) -> FunctionReader<'r> {
        let mut parser = Parser {
            type_aliases: self.type_aliases.clone(),
            attr_aliases: self.attr_aliases.clone(),
            struct_depths: self.struct_depths.clone(),
            default_dialect: self.scope.default_dialect,
            ..Parser::new(ir, self.text)
        };
        parser.regions.resize_with(self.scope.depth, Default::default);
        FunctionReader { parser, outline: self }
    }
}

/// Reads the functions of a [`ParsedOutline`].
pub struct FunctionReader<'a> {
    parser: Parser<'a>,
    outline: &'a ParsedOutline<'a>,
}

impl FunctionReader<'_> {
    /// The IR that receives them.
    pub fn ir(&mut self) -> &mut Ir {
        self.parser.ir
    }

    /// The whole function that `declaration` stands for, in no block. Its forward uses and its
    /// locations are open until [`finish`](Self::finish).
    pub fn read(&mut self, function: SkippedFunction, declaration: Op) -> Option<Op> {
        let p = &mut self.parser;
        p.text = self.outline.text.get(..function.end)?;
        p.advance_to(function.start);
        let op = p.op().ok().filter(|_| p.is_done())?;
        p.ir.set_location(op, p.ir.location(declaration));
        Some(op)
    }

    /// Completes the functions that have been read. Fails if one has defined a named struct, or has
    /// looked for a resource, which it could only do within its own text.
    pub fn finish(&mut self) -> Option<()> {
        let p = &mut self.parser;
        p.finish_values().and_then(|()| p.finish_locations()).ok()?;
        (p.definitions() == self.outline.scope.definitions && p.resources.is_none()).then_some(())
    }
}

impl Parser<'_> {
    /// Grows with each thing that later text can refer to.
    fn definitions(&self) -> usize {
        self.type_aliases.len() + self.attr_aliases.len() + self.ir.struct_bodies.len()
    }

    /// Passes over the body of the function at `place`, if only an outline is being read. Says
    /// whether it did.
    pub(super) fn skip_body(&mut self, place: Place) -> bool {
        self.note_skipped(place).inspect(|&end| self.advance_to(end)).is_some()
    }

    /// Adds the function at `place` to the outline, and returns where its body seems to end.
    fn note_skipped(&mut self, place: Place) -> Option<usize> {
        let (Some(_), Place::Text(start)) = (&self.skim, place) else { return None };
        let (bytes, start) = (self.bytes(), start as usize);
        let (depth, default_dialect) = (self.regions.len(), self.default_dialect);
        let scope = Scope { depth, default_dialect, definitions: self.definitions() };
        let indent = bytes[..start].iter().rev().take_while(|it| b" \t".contains(it)).count();
        let line = &bytes[start.checked_sub(indent + 1)?..start];
        let has_own_lines = line[0] == b'\n' && b"\r\n".contains(&self.byte(self.position + 1));
        let skim = self.skim.as_mut().filter(|_| has_own_lines && self.values.is_empty())?;
        let closing = || Finder::new(&[line, b"}"].concat()).into_owned();
        let (first, closing) = skim.first.get_or_insert_with(|| (scope, closing()));
        (*first == scope && closing.needle().strip_suffix(b"}") == Some(line)).then_some(())?;
        let Some(length) = closing.find(&bytes[self.position..]) else {
            // No later body would find its end either, and each would search the whole text.
            self.skim = None;
            return None;
        };
        let end = self.position + length + line.len() + 1;
        skim.functions.push(SkippedFunction { start, end });
        Some(end)
    }
}
