//! Reads a line that repeats an earlier one, without parsing it again.
//!
//! Code says the same few things over and over, about different values. In a dialect that
//! [stands alone](crate::Dialect::ops_stand_alone), [lines](super::line) of one pattern give the
//! same op if their operands have the same types. So the first of them is parsed, and each later
//! one costs one scan and one lookup.

use hashbrown::HashTable;

use super::cursor::{Name, split_name};
use super::line::{Chunk, Line};
use super::locations::LocationHolder;
use super::{Parser, Use};
use crate::intern::widen;
use crate::storage::all_differ;
use crate::{Block, Ir, Op, Place, PlainOp, Result, Type};

/// Past this many the table starts afresh.
const MOST_REMEMBERED_CHUNKS: usize = 1 << 18;

/// The kind of token after a line. An op may go on past its line, so this is part of its pattern.
#[derive(Clone, Copy, PartialEq)]
enum Follower {
    Value,
    Label,
    RegionEnd,
    String,
    /// A word that can only be the name of an op. A bare one could be any keyword.
    SpirvOp,
    Location,
}

/// What the lines of one pattern give.
#[derive(Clone, Copy)]
struct KnownLine {
    hash: u32,
    /// Where the pattern stands in `RepeatedLines::patterns`.
    start: u32,
    chunks: u8,
    follower: Follower,
    /// Where the types of its operands stand in `RepeatedLines::types`.
    types: u32,
    /// How many bytes of space and comment follow the op on its line.
    trailing: u16,
    op: PlainOp,
}

/// A line that has been scanned, and whose pattern is new.
#[derive(Clone, Copy)]
struct NewLine {
    /// Where its op starts, and the first token after it.
    start: usize,
    next: usize,
    follower: Follower,
}

pub(super) struct RepeatedLines {
    line: Line,
    new_line: Option<NewLine>,
    known: HashTable<KnownLine>,
    patterns: Vec<Chunk>,
    types: Vec<Type>,
}

impl RepeatedLines {
    pub fn new() -> Self {
        Self {
            line: Line::new(),
            new_line: None,
            known: HashTable::new(),
            patterns: Vec::new(),
            types: Vec::new(),
        }
    }

    /// Looks up the latest line.
    #[inline(always)]
    fn find(&self, ir: &Ir, follower: Follower) -> Option<KnownLine> {
        let (hash, pattern) = (self.hash(follower), self.line.pattern());
        let known = *self.known.find(widen(hash), |it| it.hash == hash)?;
        let chunks = self.patterns.get(known.start as usize..)?.get(..pattern.len())?;
        let mut types = self.types.get(known.types as usize..)?.iter().zip(self.line.operands());
        // Patterns are too short for `memcmp` to repay its call.
        let is_same = (usize::from(known.chunks), known.follower) == (pattern.len(), follower)
            && chunks.iter().zip(pattern).all(|(a, b)| a == b);
        (is_same && types.all(|(&ty, &it)| ir.type_of(it) == ty)).then_some(known)
    }

    #[inline(always)]
    fn hash(&self, follower: Follower) -> u32 {
        (self.line.hash >> 32) as u32 ^ follower as u32
    }

    /// Notes what the latest line gave, unless another has its hash. So no lookup is ever long.
    fn insert(&mut self, ir: &Ir, follower: Follower, op: PlainOp, trailing: usize) {
        let (hash, pattern) = (self.hash(follower), self.line.pattern());
        if self.known.find(widen(hash), |it| it.hash == hash).is_some() {
            return;
        }
        if self.patterns.len() > MOST_REMEMBERED_CHUNKS {
            self.known.clear();
            self.patterns.clear();
            self.types.clear();
        }
        let (start, types) = (self.patterns.len() as u32, self.types.len() as u32);
        self.patterns.extend_from_slice(pattern);
        self.types.extend(ir.types_of(self.line.operands()));
        let (chunks, trailing) = (pattern.len() as u8, trailing as u16);
        let known = KnownLine { hash, start, chunks, follower, types, trailing, op };
        self.known.insert_unique(widen(hash), known, |it| widen(it.hash));
    }
}

impl<'a> Parser<'a> {
    /// Reads the next op into `block` if its line repeats an earlier one, and says whether it did.
    #[inline(always)]
    pub(super) fn repeated_op(&mut self, block: Block) -> Result<bool> {
        let before = (self.position, self.token_end);
        let Some((name, start, known)) = self.known_line() else {
            (self.position, self.token_end) = before;
            return Ok(false);
        };
        let (line, place) = (&self.repeats.line, Place::Text(start as u32));
        let op = self.ir.create_plain(known.op, line.operands(), place, Some(block));
        self.token_end = line.end - usize::from(known.trailing);
        // As with any other line, an op that has an error stays out of its block.
        self.finish_repeated(op, place, name, before.0).inspect_err(|_| self.ir.detach(op))?;
        Ok(true)
    }

    /// Gives `op` its edges, its location, and the name that stands at the offset `start`.
    #[inline(always)]
    fn finish_repeated(
        &mut self,
        op: Op,
        place: Place,
        name: Option<Name<'a>>,
        start: usize,
    ) -> Result<()> {
        for index in 0..self.repeats.line.labels().len() {
            let target = self.label_at(self.repeats.line.labels()[index])?;
            self.ir.add_bare_edge(op, target);
        }
        let location = self.trailing_location(place)?;
        self.attach_location(LocationHolder::Op(op), location);
        if let Some(name) = name
            && !self.values.define_fresh(name, self.ir.latest_value(), start)
        {
            let (place, start) = (Place::Text(start as u32), start + 1);
            let name = self.slice(start, start + name.text.len());
            self.bind_results(op, &[(Use { name, result: 0, place }, 1)])?;
        }
        Ok(())
    }

    /// The name of the result, where the op starts, and what it is. Moves to the next token.
    #[inline(always)]
    fn known_line(&mut self) -> Option<(Option<Name<'a>>, usize, KnownLine)> {
        let (text, mut start, mut name) = (self.bytes(), self.position, None);
        self.repeats.new_line = None;
        if let [b'%', rest @ ..] = text.get(start..)? {
            let mut rest = rest;
            name = Some(Some(split_name(&mut rest)).filter(|it| !it.text.is_empty())?);
            start = text.len() - rest.strip_prefix(b" = ")?.len();
        }
        self.repeats.line.scan(text, start, &self.values)?;
        self.position = self.repeats.line.end;
        self.skip_space();
        let follower = match *text.get(self.position..)? {
            [b'%', ..] => Follower::Value,
            [b'^', ..] => Follower::Label,
            [b'}', ..] => Follower::RegionEnd,
            [b'"', ..] => Follower::String,
            ref next if next.starts_with(b"spirv.") => Follower::SpirvOp,
            _ => self.repeats.line.has_location.then_some(Follower::Location)?,
        };
        let Some(known) = self.repeats.find(self.ir, follower) else {
            self.repeats.new_line = Some(NewLine { start, next: self.position, follower });
            return None;
        };
        (name.is_none() || known.op.result.is_some()).then_some((name, start, known))
    }

    /// Notes the op that has just been parsed from `start` on, if its pattern says all about it.
    pub(super) fn remember(&mut self, op: Op, start: usize) {
        let (ir, line) = (&*self.ir, &self.repeats.line);
        let new_line = self.repeats.new_line.filter(|it| it.start == start);
        let Some((new_line, (plain, successors))) = new_line.zip(ir.as_plain_or_jump(op)) else {
            return;
        };
        let stands_alone = ir.dialect(plain.kind.dialect).is_some_and(|it| it.ops_stand_alone);
        let fills_line = self.token_end <= line.end && self.position == new_line.next;
        // With no name used twice, the op shows the order that they go in.
        let has_operands = ir.operands(op) == line.operands() && all_differ(line.operands());
        let targets = line.labels().iter().map(|&at| self.known_label_at(at));
        let has_targets = targets.eq(ir.successors(op).map(Some))
            && (successors < 2 || ir.successor(op, 0) != ir.successor(op, 1));
        if stands_alone && fills_line && has_operands && has_targets && self.older_ops.is_none() {
            self.repeats.insert(ir, new_line.follower, plain, line.end - self.token_end);
        }
    }
}
