//! Reading and changing one op.

use std::fmt::Display;
use std::ops::Range;

use super::{Links, OpData};
use crate::{
    Attr, Block, Dict, Error, Ident, Ir, Op, OpDef, OpKind, Place, Region, Traits, Type, Value,
};

/// A branch to a block, with the values for its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Edge<'a> {
    /// Where the branch goes.
    pub target: Block,
    /// One value for each argument of the target.
    pub arguments: &'a [Value],
}

impl Ir {
    #[inline]
    pub(super) fn op(&self, op: Op) -> &OpData {
        &self.ops[op.index()]
    }

    #[inline]
    pub(super) fn op_mut(&mut self, op: Op) -> &mut OpData {
        &mut self.ops[op.index()]
    }

    #[inline]
    fn links(&self, op: Op) -> &Links {
        &self.links[self.op(op).links as usize]
    }

    pub(super) fn links_mut(&mut self, op: Op) -> &mut Links {
        if self.op(op).links == 0 {
            self.op_mut(op).links = self.links.len() as u32;
            self.links.push(Links::default());
        }
        let index = self.op(op).links as usize;
        &mut self.links[index]
    }

    /// How many ops were ever made. Handles count up, so later ops are those from here on.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// Which op this is.
    #[inline]
    pub fn kind(&self, op: Op) -> OpKind {
        self.op(op).kind
    }

    /// Turns the op into another kind, and keeps all else.
    pub fn set_kind(&mut self, op: Op, kind: OpKind) {
        self.op_mut(op).kind = kind;
    }

    /// The op's table row.
    #[inline]
    pub fn def(&self, op: Op) -> &'static OpDef {
        self.kind_def(self.kind(op))
    }

    /// The op's full name.
    pub fn name(&self, op: Op) -> &str {
        self.kind_name(self.kind(op))
    }

    /// Whether the op has any of `traits`.
    #[inline]
    pub fn has_trait(&self, op: Op, traits: Traits) -> bool {
        self.def(op).traits.has(traits)
    }

    /// Where the op stands in the input, or else in the source that it was compiled from.
    #[inline]
    pub fn place(&self, op: Op) -> Place {
        self.origin(op).best_place()
    }

    /// An error at the op. The message continues a sentence that starts with the op's name.
    #[cold]
    pub fn error(&self, op: Op, message: impl Display) -> Error {
        Error::new(format!("`{}` {message}", self.name(op))).at(self.place(op))
    }

    /// Where the op stood in the source that it was compiled from.
    #[inline]
    pub fn location(&self, op: Op) -> Option<Attr> {
        self.op_locations.get(op.index()).copied().flatten()
    }

    /// Sets or clears the op's location.
    pub fn set_location(&mut self, op: Op, location: Option<Attr>) {
        if location.is_some() && self.op_locations.len() <= op.index() {
            self.op_locations.resize(op.index() + 1, None);
        }
        if let Some(slot) = self.op_locations.get_mut(op.index()) {
            *slot = location;
        }
    }
}

/// Operands and results.
impl Ir {
    /// Every operand: the op's own, then those of each edge.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.operands[self.operand_positions(op)]
    }

    /// Where the op's operands are in the pool.
    #[inline]
    pub(super) fn operand_positions(&self, op: Op) -> Range<usize> {
        let &OpData { first_operand, operand_count, .. } = self.op(op);
        first_operand as usize..first_operand as usize + operand_count as usize
    }

    /// Replaces the operand with the given number.
    pub fn set_operand(&mut self, op: Op, number: usize, value: Value) {
        let (positions, is_placed) = (self.operand_positions(op), self.op(op).parent.is_some());
        let position = positions.start + number;
        let old = std::mem::replace(&mut self.operands[positions][number], value);
        if let Some(index) = self.use_index.get_mut().filter(|_| is_placed && old != value) {
            index.remove(old, position);
            index.add(value, position, op);
        }
    }

    /// Exchanges the first two operands.
    pub fn swap_operands(&mut self, op: Op) {
        if let [left, right, ..] = *self.operands(op) {
            self.set_operand(op, 0, right);
            self.set_operand(op, 1, left);
        }
    }

    /// The operands, if there are exactly `N`.
    #[inline]
    pub fn operands_exactly<const N: usize>(&self, op: Op) -> Option<[Value; N]> {
        self.operands(op).try_into().ok()
    }

    /// The operands that no edge takes.
    #[inline]
    pub fn own_operands(&self, op: Op) -> &[Value] {
        let operands = self.operands(op);
        if self.op(op).links == 0 {
            return operands;
        }
        let passed: u32 = self.links(op).successors.iter().map(|&(_, count)| count).sum();
        &operands[..operands.len() - passed as usize]
    }

    /// Replaces the op's own operands, and keeps those of its edges.
    pub fn set_own_operands(&mut self, op: Op, own: &[Value]) {
        let passed = &self.operands(op)[self.own_operands(op).len()..];
        let operands = [own, passed].concat();
        self.store_operands(op, &operands);
    }

    fn store_operands(&mut self, op: Op, operands: &[Value]) {
        let is_placed = self.op(op).parent.is_some();
        if is_placed {
            self.unlist_operands(op);
        }
        if operands.len() > self.operands(op).len() {
            self.op_mut(op).first_operand = self.operands.len() as u32;
            self.operands.extend_from_slice(operands);
        }
        self.op_mut(op).operand_count = operands.len() as u32;
        let positions = self.operand_positions(op);
        self.operands[positions].copy_from_slice(operands);
        if is_placed {
            self.list_operands(op);
        }
    }

    /// The results. The iterator does not borrow the IR.
    #[inline]
    pub fn results(
        &self,
        op: Op,
    ) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + use<> {
        let first = self.op(op).first_result as usize;
        (first..first + self.op(op).result_count as usize).map(Value::from_index)
    }

    /// The result, if there is exactly one.
    #[inline]
    pub fn result(&self, op: Op) -> Option<Value> {
        let data = self.op(op);
        (data.result_count == 1).then(|| Value::from_index(data.first_result as usize))
    }

    /// The type of the result, if there is exactly one.
    #[inline]
    pub fn result_type(&self, op: Op) -> Option<Type> {
        self.result(op).map(|result| self.type_of(result))
    }

    /// The type of each result.
    pub fn result_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + '_ {
        self.results(op).map(|result| self.type_of(result))
    }

    /// The type of each operand.
    pub fn operand_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + '_ {
        self.operands(op).iter().map(|&operand| self.type_of(operand))
    }
}

/// Attributes.
impl Ir {
    /// Every attribute, properties included.
    #[inline]
    pub fn attrs(&self, op: Op) -> Dict {
        self.op(op).attrs
    }

    /// Replaces every attribute.
    pub fn set_attrs(&mut self, op: Op, attrs: Dict) {
        if self.op(op).parent.is_none() {
            self.op_mut(op).attrs = attrs;
            return;
        }
        self.unlist_symbols(op);
        self.op_mut(op).attrs = attrs;
        self.list_symbols(op);
    }

    /// The attribute called `name`.
    #[inline]
    pub fn attr(&self, op: Op, name: &str) -> Option<Attr> {
        self.lookup(self.attrs(op), name)
    }

    /// Sets the attribute called `name`, or removes it given `None`.
    pub fn set_attr(&mut self, op: Op, name: &str, value: impl Into<Option<Attr>>) {
        let attrs = self.dict_with(self.attrs(op), name, value.into());
        self.set_attrs(op, attrs);
    }

    /// The symbol that the op defines.
    pub fn symbol_name(&self, op: Op) -> Option<Ident> {
        self.as_string(self.attr(op, "sym_name")?)
    }
}

/// Regions and edges.
impl Ir {
    /// The regions.
    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        if self.op(op).links == 0 { &[] } else { &self.links(op).regions }
    }

    /// The first block of the first region.
    pub fn body(&self, op: Op) -> Option<Block> {
        self.entry_block(*self.regions(op).first()?)
    }

    /// Gives the op one more region.
    pub fn add_region(&mut self, op: Op, region: Region) {
        self.links_mut(op).regions.push(region);
        self.regions[region.index()].parent = Some(op);
    }

    /// Takes the op's regions away, for another op to own.
    pub fn take_regions(&mut self, op: Op) -> Vec<Region> {
        let regions = std::mem::take(&mut self.links_mut(op).regions).into_vec();
        for region in &regions {
            self.regions[region.index()].parent = None;
        }
        regions
    }

    /// The blocks that the op may branch to.
    #[inline]
    pub fn successors(&self, op: Op) -> impl ExactSizeIterator<Item = Block> + '_ {
        self.links(op).successors.iter().map(|&(block, _)| block)
    }

    /// The successor with the given number.
    #[inline]
    pub fn successor(&self, op: Op, index: usize) -> Option<Block> {
        self.links(op).successors.get(index).map(|&(block, _)| block)
    }

    /// Each successor with its arguments.
    pub fn edges(&self, op: Op) -> impl ExactSizeIterator<Item = Edge<'_>> {
        let mut rest = &self.operands(op)[self.own_operands(op).len()..];
        self.links(op).successors.iter().map(move |&(target, count)| {
            let arguments;
            (arguments, rest) = rest.split_at(count as usize);
            Edge { target, arguments }
        })
    }

    /// Points an edge at another block, with the same arguments.
    pub fn set_successor(&mut self, op: Op, index: usize, target: Block) {
        self.links_mut(op).successors[index].0 = target;
    }

    /// Replaces every edge, and keeps the op's own operands.
    pub fn set_edges(&mut self, op: Op, edges: &[(Block, Vec<Value>)]) {
        let mut operands = self.own_operands(op).to_vec();
        operands.extend(edges.iter().flat_map(|(_, arguments)| arguments));
        self.store_operands(op, &operands);
        let successors = edges.iter().map(|(target, arguments)| (*target, arguments.len() as u32));
        self.links_mut(op).successors = successors.collect();
    }

    /// Adds an edge that carries no value.
    pub fn add_bare_edge(&mut self, op: Op, target: Block) {
        self.links_mut(op).successors.push((target, 0));
    }

    /// Hands the last operands to the edges, `counts` of them to each.
    pub(crate) fn divide_operands(&mut self, op: Op, counts: &[u32]) {
        for (successor, &count) in self.links_mut(op).successors.iter_mut().zip(counts) {
            successor.1 = count;
        }
    }
}
