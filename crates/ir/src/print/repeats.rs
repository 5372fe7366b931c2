//! Prints an op that repeats an earlier one, by copying the text between its operands.
//!
//! In a dialect that [stands alone](crate::Dialect::ops_stand_alone), an op's text follows from its
//! kind, its attributes and its types. So the first such op is printed, and each later one costs
//! one lookup and a few copies.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Printer;
use crate::storage::all_differ;
use crate::{Block, Ir, Op, PlainOp, PlainOpMap, Value};

const MOST_OPERANDS: usize = 5;
/// Past this many the tables start afresh.
const MOST_PIECES: usize = 1 << 17;
const PIECE_BYTES: usize = 30;

/// All that the text of an op with operands or successors depends on: the op itself with its number
/// of successors, and the types of its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct OpShape(u128, u128);

impl OpShape {
    #[inline(always)]
    fn new(ir: &Ir, op: PlainOp, operands: &[Value], successors: usize) -> Option<Self> {
        const TYPE_BITS: usize = u128::BITS as usize / MOST_OPERANDS;
        if operands.len() > MOST_OPERANDS || ir.type_count() >= 1 << TYPE_BITS {
            return None;
        }
        let types =
            ir.types_of(operands).fold(0, |all, ty| all << TYPE_BITS | (ty.index() + 1) as u128);
        Some(Self(op.key(successors as u32), types))
    }
}

/// A name in the text of an op.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hole {
    Value(Value),
    Block(Block),
}

/// Some text of an op, and what follows it.
#[derive(Clone, Copy)]
struct Piece {
    text: [u8; PIECE_BYTES],
    length: u8,
    next: Next,
}

#[derive(Clone, Copy)]
enum Next {
    Text,
    Operand,
    Successor,
    End,
}

#[derive(Default)]
pub(super) struct RepeatedOps {
    /// The first piece for each shape.
    known: HashMap<OpShape, u32>,
    /// The same for the ops that print no name but their result's, such as constants.
    closed: PlainOpMap<u32>,
    pieces: Vec<Piece>,
    /// The names that the latest op has printed, and where.
    pub holes: Vec<(Hole, Range<usize>)>,
}

impl RepeatedOps {
    #[inline(always)]
    fn first_piece(&self, ir: &Ir, op: Op) -> Option<u32> {
        let ((plain, successors), operands) = (ir.as_plain_or_jump(op)?, ir.operands(op));
        if operands.len() + successors == 0 {
            return self.closed.get(plain);
        }
        self.known.get(&OpShape::new(ir, plain, operands, successors)?).copied()
    }

    /// Adds the latest op, which stands in `text` from `start` on.
    fn insert(&mut self, op: PlainOp, key: OpShape, text: &[u8], mut start: usize) {
        let holes = std::mem::take(&mut self.holes);
        if self.pieces.len() > MOST_PIECES {
            *self = Self::default();
        }
        let first = self.pieces.len() as u32;
        if holes.is_empty() {
            self.closed.insert(op, first);
        } else {
            self.known.insert(key, first);
        }
        for (hole, name) in &holes {
            let next = if matches!(hole, Hole::Value(_)) { Next::Operand } else { Next::Successor };
            self.add_pieces(&text[start..name.start], next);
            start = name.end;
        }
        self.add_pieces(&text[start..], Next::End);
        self.holes = holes;
    }

    fn add_pieces(&mut self, mut text: &[u8], last: Next) {
        loop {
            let part = text.split_off(..text.len().min(PIECE_BYTES)).unwrap_or_default();
            let next = if text.is_empty() { last } else { Next::Text };
            let mut piece = Piece { text: [0; PIECE_BYTES], length: part.len() as u8, next };
            piece.text[..part.len()].copy_from_slice(part);
            self.pieces.push(piece);
            if text.is_empty() {
                return;
            }
        }
    }
}

impl Printer<'_> {
    /// Prints `op` from its name on, if one just like it has been printed. Says whether it did.
    #[inline(always)]
    pub(super) fn repeat_form(&mut self, op: Op) -> bool {
        let Self { ir, out, names, repeats, .. } = self;
        let Some(first) = repeats.first_piece(ir, op) else { return false };
        let (mut operands, mut successors) = (ir.operands(op).iter(), 0..);
        for piece in &repeats.pieces[first as usize..] {
            out.push_first(&piece.text, piece.length.into());
            match piece.next {
                Next::Text => {}
                Next::Operand => _ = operands.next().map(|&it| names.write_use(it, out)),
                Next::Successor => {
                    let target = successors.next().and_then(|at| ir.successor(op, at));
                    target.inspect(|&it| names.write_label(it, out));
                }
                Next::End => break,
            }
        }
        true
    }

    /// Notes the text of `op`, which has just been printed from `start` on.
    #[inline(never)]
    pub(super) fn remember_form(&mut self, op: Op, start: usize) {
        let Self { ir, out, repeats, .. } = self;
        let Some((plain, successors)) = ir.as_plain_or_jump(op) else { return };
        let Some(key) = OpShape::new(ir, plain, ir.operands(op), successors) else {
            return;
        };
        let names: SmallVec<[Hole; 8]> = repeats.holes.iter().map(|it| it.0).collect();
        let values = ir.operands(op).iter().map(|&it| Hole::Value(it));
        // With no name used twice, the holes show the order that they go in.
        let is_shown = values.chain(ir.successors(op).map(Hole::Block)).eq(names.iter().copied());
        let stands_alone = ir.dialect(ir.kind(op).dialect).is_some_and(|it| it.ops_stand_alone);
        // A second line would depend on the indentation.
        let is_one_line = memchr::memchr(b'\n', &out[start..]).is_none();
        if stands_alone && is_one_line && is_shown && all_differ(&names) {
            repeats.insert(plain, key, out, start);
        }
    }
}
