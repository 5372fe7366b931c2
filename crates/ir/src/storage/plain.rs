//! Plain ops: those with no region, no edge and at most one result. Most ops are plain, so the
//! parser, the printer, import and export all have a short way for them.

use hashbrown::HashMap;

use super::{Links, OpData, PackedPlace, ValueOwner};
use crate::{Block, Dict, Ir, Op, OpKind, Place, Type, Value};

/// All of a plain op but its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PlainOp {
    /// Which op.
    pub kind: OpKind,
    /// Its attributes.
    pub attrs: Dict,
    /// The type of its result, if it has one.
    pub result: Option<Type>,
}

impl PlainOp {
    /// Its parts and a `count` that goes with them, such as of operands, as one number.
    #[inline(always)]
    pub fn key(self, count: u32) -> u128 {
        let kind = (self.kind.dialect as u128) << 16 | u128::from(self.kind.index);
        let result = self.result.map_or(0, |ty| ty.index() as u32 + 1);
        u128::from(count) << 96
            | kind << 64
            | u128::from(result) << 32
            | u128::from(self.attrs.index() as u32)
    }
}

impl Ir {
    /// The parts of `op`, if it is plain.
    #[inline(always)]
    pub fn as_plain(&self, op: Op) -> Option<PlainOp> {
        self.as_plain_but_for_links(op).filter(|_| self.op(op).links == 0)
    }

    /// The same with its number of edges, which may be more than 0 if they carry no value.
    #[inline(always)]
    pub(crate) fn as_plain_or_jump(&self, op: Op) -> Option<(PlainOp, usize)> {
        let plain = self.as_plain_but_for_links(op)?;
        if self.op(op).links == 0 {
            return Some((plain, 0));
        }
        let Links { regions, successors } = &self.links[self.op(op).links as usize];
        let is_bare = regions.is_empty() && successors.iter().all(|&(_, count)| count == 0);
        is_bare.then_some((plain, successors.len()))
    }

    #[inline(always)]
    fn as_plain_but_for_links(&self, op: Op) -> Option<PlainOp> {
        let &OpData { kind, attrs, first_result, result_count, .. } = self.op(op);
        let result = match result_count {
            0 => None,
            1 => Some(self.values[first_result as usize].ty),
            _ => return None,
        };
        Some(PlainOp { kind, attrs, result })
    }

    /// Makes a plain op, at the end of `parent` if there is one. Its result is the latest value.
    #[inline(always)]
    pub fn create_plain(
        &mut self,
        plain: PlainOp,
        operands: &[Value],
        place: Place,
        parent: Option<Block>,
    ) -> Op {
        let op = Op::from_index(self.ops.len());
        let prev = parent.and_then(|block| self.follow_last(block, op));
        self.ops.push(OpData {
            kind: plain.kind,
            first_operand: self.operands.len() as u32,
            operand_count: operands.len() as u32,
            first_result: self.values.len() as u32,
            result_count: plain.result.is_some().into(),
            attrs: plain.attrs,
            links: 0,
            parent,
            prev,
            next: None,
            place: PackedPlace::new(place),
        });
        // These lists are too short for `memcpy` to repay its call.
        for &operand in operands {
            self.operands.push(operand);
        }
        if let Some(ty) = plain.result {
            self.push_value(ty, ValueOwner::Op(op));
        }
        if parent.is_some() {
            self.note_placed(op);
        }
        op
    }
}

/// A map from plain ops. It suits those that their attributes tell apart, such as constants: the
/// first op with each dictionary is found by index, and so new ones cost no hashing.
#[derive(Clone)]
pub struct PlainOpMap<T> {
    by_attrs: Vec<Option<(PlainOp, T)>>,
    others: HashMap<u128, T>,
}

impl<T> Default for PlainOpMap<T> {
    fn default() -> Self {
        Self { by_attrs: Vec::new(), others: HashMap::new() }
    }
}

impl<T: Copy> PlainOpMap<T> {
    /// What has been inserted for `op`.
    #[inline(always)]
    pub fn get(&self, op: PlainOp) -> Option<T> {
        let (first, value) = (*self.by_attrs.get(op.attrs.index())?)?;
        if first == op { Some(value) } else { self.other(op) }
    }

    #[inline(never)]
    fn other(&self, op: PlainOp) -> Option<T> {
        self.others.get(&op.key(0)).copied()
    }

    /// Adds an op, which must not be there with another value.
    pub fn insert(&mut self, op: PlainOp, value: T) {
        let index = op.attrs.index();
        if self.by_attrs.len() <= index {
            self.by_attrs.resize(index + 1, None);
        }
        match &mut self.by_attrs[index] {
            Some(_) => _ = self.others.insert(op.key(0), value),
            free => *free = Some((op, value)),
        }
    }
}
