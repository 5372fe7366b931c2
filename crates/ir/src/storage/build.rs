//! Making ops.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::{PlainOp, ValueOwner};
use crate::{Attr, Block, Dict, Ident, Ir, Op, OpKind, Place, Region, Type, Value};

/// A position between ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// Before the first op of a block.
    Start(Block),
    /// After the last op of a block.
    End(Block),
    /// Just before an op.
    Before(Op),
    /// Just after an op.
    After(Op),
}

/// Where an op came from, to hand on to the ops that replace it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    /// Its place in the input.
    pub place: Place,
    /// Its place in the source that the input was compiled from.
    pub location: Option<Attr>,
}

impl Origin {
    /// Where an error about the op should point.
    #[inline]
    pub fn best_place(self) -> Place {
        match (self.place, self.location) {
            (Place::Unknown, Some(location)) if location != Attr::UNKNOWN_LOCATION => {
                Place::Located(location)
            }
            (place, _) => place,
        }
    }
}

#[derive(Clone, Copy)]
enum AttrName {
    Static(&'static str),
    Interned(Ident),
}

impl AttrName {
    fn is(self, ir: &Ir, name: &str) -> bool {
        match self {
            Self::Static(own) => own == name,
            Self::Interned(own) => ir.bytes(own) == name.as_bytes(),
        }
    }
}

/// The parts of an op that is not made yet.
///
/// The chaining methods suit code that builds ops, and the fields suit parsers.
#[derive(Clone)]
pub struct OpState {
    /// Which op.
    pub kind: OpKind,
    /// The op's own operands, then those of each edge.
    pub operands: SmallVec<[Value; 6]>,
    /// The type of each result.
    pub results: SmallVec<[Type; 4]>,
    /// Its regions.
    pub regions: SmallVec<[Region; 4]>,
    /// Where it came from.
    pub origin: Origin,
    attrs: SmallVec<[(AttrName, Attr); 4]>,
    successors: SmallVec<[(Block, u32); 2]>,
    /// Kept apart until the op is made, so that edges and operands can come in any order.
    edge_operands: SmallVec<[Value; 4]>,
}

impl OpState {
    /// An op with no parts.
    #[inline]
    pub fn new(kind: OpKind) -> Self {
        Self {
            kind,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            regions: SmallVec::new(),
            origin: Origin::default(),
            attrs: SmallVec::new(),
            successors: SmallVec::new(),
            edge_operands: SmallVec::new(),
        }
    }

    /// Adds operands.
    pub fn operands(mut self, operands: impl IntoIterator<Item = Value>) -> Self {
        self.operands.extend(operands);
        self
    }

    /// Adds a result.
    pub fn result(self, ty: Type) -> Self {
        self.results([ty])
    }

    /// Adds results.
    pub fn results(mut self, types: impl IntoIterator<Item = Type>) -> Self {
        self.results.extend(types);
        self
    }

    /// Adds an attribute, unless it is `None`.
    pub fn attr(mut self, name: &'static str, value: impl Into<Option<Attr>>) -> Self {
        self.set_attr(name, value);
        self
    }

    /// Adds a region.
    pub fn region(mut self, region: Region) -> Self {
        self.regions.push(region);
        self
    }

    /// Adds an edge.
    pub fn edge(mut self, target: Block, arguments: &[Value]) -> Self {
        self.add_edge(target, arguments);
        self
    }

    /// Adds an attribute, unless it is `None`. It replaces an earlier one of that name.
    #[inline]
    pub fn set_attr(&mut self, name: &'static str, value: impl Into<Option<Attr>>) {
        if let Some(value) = value.into() {
            self.attrs.push((AttrName::Static(name), value));
        }
    }

    /// Adds attributes whose names are interned, such as the entries of a dictionary.
    pub fn add_entries(&mut self, entries: &[(Ident, Attr)]) {
        self.attrs.extend(entries.iter().map(|&(name, value)| (AttrName::Interned(name), value)));
    }

    /// The names of the attributes so far, but for those that have no handle yet.
    pub(crate) fn attr_names(&self, ir: &Ir) -> impl Iterator<Item = Ident> {
        self.attrs.iter().filter_map(|entry| match entry.0 {
            AttrName::Static(name) => ir.find_ident(name),
            AttrName::Interned(name) => Some(name),
        })
    }

    /// The attribute called `name`, among those added so far.
    pub fn get_attr(&self, ir: &Ir, name: &str) -> Option<Attr> {
        self.attrs.iter().rfind(|entry| entry.0.is(ir, name)).map(|entry| entry.1)
    }

    /// Takes back the attribute called `name`.
    pub fn remove_attr(&mut self, ir: &Ir, name: &str) {
        self.attrs.retain(|entry| !entry.0.is(ir, name));
    }

    /// Adds an edge.
    pub fn add_edge(&mut self, target: Block, arguments: &[Value]) {
        self.successors.push((target, arguments.len() as u32));
        arguments.iter().for_each(|&argument| self.edge_operands.push(argument));
    }
}

impl Ir {
    /// Makes an op that is in no block yet.
    pub fn create(&mut self, state: &OpState) -> Op {
        let (attrs, results) = (self.state_attrs(state), state.results.as_slice());
        let plain = PlainOp { kind: state.kind, attrs, result: results.first().copied() };
        let op = self.create_plain(plain, &state.operands, state.origin.place, None);
        if results.len() > 1
            || !state.regions.is_empty()
            || !state.successors.is_empty()
            || state.origin.location.is_some()
        {
            self.add_rare_parts(op, state);
        }
        op
    }

    #[inline(never)]
    fn add_rare_parts(&mut self, op: Op, state: &OpState) {
        for &ty in state.results.iter().skip(1) {
            self.push_value(ty, ValueOwner::Op(op));
            self.op_mut(op).result_count += 1;
        }
        for &region in &state.regions {
            self.add_region(op, region);
        }
        if !state.successors.is_empty() {
            self.operands.extend_from_slice(&state.edge_operands);
            self.op_mut(op).operand_count += state.edge_operands.len() as u32;
            self.links_mut(op).successors = SmallVec::from_slice(&state.successors);
        }
        self.set_location(op, state.origin.location);
    }

    /// The attributes of a state, as a dictionary.
    #[inline]
    pub fn state_attrs(&mut self, state: &OpState) -> Dict {
        match state.attrs[..] {
            [] => Dict::EMPTY,
            [(AttrName::Static(name), value)] => self.lone_entry(name, value),
            _ => self.intern_attrs(state),
        }
    }

    /// Most ops with attributes have just one, and their dictionary is found without hashing.
    #[inline(never)]
    fn lone_entry(&mut self, name: &'static str, value: Attr) -> Dict {
        let ident = self.static_ident(name);
        self.sorted_dict(&[(ident, value)])
    }

    #[inline(never)]
    fn intern_attrs(&mut self, state: &OpState) -> Dict {
        let mut entries = SmallVec::new();
        for &(name, value) in &state.attrs {
            entries.push(match name {
                AttrName::Static(name) => (self.static_ident(name), value),
                AttrName::Interned(name) => (name, value),
            });
        }
        self.unsorted_dict(&mut entries)
    }

    /// The names of attributes are a few constants, each of which is soon known by its address.
    #[inline]
    fn static_ident(&mut self, name: &'static str) -> Ident {
        let slot = (name.as_ptr().addr() ^ name.len()) % self.static_names.len();
        match self.static_names[slot] {
            Some((known, ident)) if std::ptr::eq(known, name) => ident,
            _ => {
                let ident = self.ident(name);
                self.static_names[slot].insert((name, ident)).1
            }
        }
    }

    /// Where an op came from.
    pub fn origin(&self, op: Op) -> Origin {
        Origin { place: self.op(op).place.unpack(), location: self.location(op) }
    }
}

/// Adds ops one after another at a cursor. It derefs to the [`Ir`].
pub struct Builder<'a> {
    /// The IR being built.
    pub ir: &'a mut Ir,
    /// Where the next op goes.
    pub cursor: Cursor,
    /// Given to each op that has no origin of its own.
    pub origin: Origin,
}

impl<'a> Builder<'a> {
    /// A builder at `cursor`, whose ops have no origin.
    pub fn new(ir: &'a mut Ir, cursor: Cursor) -> Self {
        Self { ir, cursor, origin: Origin::default() }
    }

    /// A builder for the ops that replace `op`: just before it, and with its origin.
    pub fn before(ir: &'a mut Ir, op: Op) -> Self {
        Self { origin: ir.origin(op), ir, cursor: Cursor::Before(op) }
    }

    /// Adds an op.
    pub fn add(&mut self, mut state: OpState) -> Op {
        if state.origin.place == Place::Unknown && state.origin.location.is_none() {
            state.origin = self.origin;
        }
        let op = self.ir.create(&state);
        self.ir.insert(op, self.cursor);
        if matches!(self.cursor, Cursor::Start(_) | Cursor::After(_)) {
            self.cursor = Cursor::After(op);
        }
        op
    }

    /// Adds an op with a result of type `ty`, and returns that result.
    pub fn value(&mut self, state: OpState, ty: Type) -> Value {
        self.add(state.result(ty));
        self.ir.latest_value()
    }

    /// Adds an op with operands, one result and nothing else.
    pub fn simple(&mut self, kind: OpKind, operands: &[Value], ty: Type) -> Value {
        self.value(OpState::new(kind).operands(operands.iter().copied()), ty)
    }
}

impl Deref for Builder<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}
