//! The arenas behind every handle.
//!
//! An op is a fixed record, its operands are a run in one pool, and its results are consecutive
//! values. Erasing frees nothing, so a handle never comes to stand for another op. The ops that use
//! a value or a symbol are indexed from the first time that anyone asks.

mod blocks;
mod build;
mod clone;
mod ops;
mod plain;
mod symbol_uses;
mod uses;
mod values;

use std::sync::OnceLock;

use hashbrown::HashMap;
use smallvec::SmallVec;

pub use build::{Builder, Cursor, OpState, Origin};
pub use clone::ValueMap;
pub use ops::Edge;
pub use plain::{PlainOp, PlainOpMap};
pub use values::ValueDef;

use crate::attrs::COMMON_ATTRS;
use crate::intern::Interner;
use crate::types::COMMON_TYPES;
use crate::{
    Attr, AttrData, Block, Dialect, DialectId, Dict, Error, Ident, Op, OpDef, OpKind, Place,
    Region, Result, StructBody, Type, TypeData, Value, builtin,
};

const DIALECT_SLOTS: usize = DialectId::Unregistered as usize + 1;
/// Even a large module has few types, so room is made for no more than these.
const USUAL_TYPES: usize = 200;

static UNREGISTERED: OpDef = OpDef::new("");

/// Owns ops, blocks, regions and values, and interns types, attributes and strings.
#[derive(Clone)]
pub struct Ir {
    dialects: [Option<&'static Dialect>; DIALECT_SLOTS],
    unregistered_names: Vec<Box<str>>,
    pub(crate) idents: Interner<Ident, SmallVec<[u8; 24]>>,
    pub(crate) types: Interner<Type, TypeData>,
    pub(crate) attrs: Interner<Attr, AttrData>,
    pub(crate) dicts: Interner<Dict, SmallVec<[(Ident, Attr); 2]>>,
    /// For each attribute, the first dictionary that held it alone. These are not hashed.
    pub(crate) lone_dicts: Vec<Option<Dict>>,
    /// The latest names that attributes were given.
    static_names: [Option<(&'static str, Ident)>; 31],
    pub(crate) struct_bodies: HashMap<Ident, StructBody>,
    ops: Vec<OpData>,
    operands: Vec<Value>,
    links: Vec<Links>,
    blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    values: Vec<ValueData>,
    /// By op, and only as long as the last op that has one.
    op_locations: Vec<Option<Attr>>,
    argument_locations: HashMap<Value, Attr>,
    use_index: OnceLock<uses::UseIndex>,
    symbol_index: OnceLock<symbol_uses::SymbolIndex>,
}

#[derive(Clone)]
struct OpData {
    kind: OpKind,
    first_operand: u32,
    operand_count: u32,
    first_result: u32,
    result_count: u32,
    attrs: Dict,
    /// An index into `Ir::links`. Entry 0 is empty, and most ops share it.
    links: u32,
    parent: Option<Block>,
    prev: Option<Op>,
    next: Option<Op>,
    place: PackedPlace,
}

/// What only a few ops have.
#[derive(Clone, Default)]
struct Links {
    regions: SmallVec<[Region; 2]>,
    /// Each successor, with the number of operands at the op's end that it takes.
    successors: SmallVec<[(Block, u32); 2]>,
}

#[derive(Clone, Default)]
struct BlockData {
    arguments: SmallVec<[Value; 4]>,
    parent: Option<Region>,
    first: Option<Op>,
    last: Option<Op>,
}

#[derive(Clone, Default)]
struct RegionData {
    blocks: SmallVec<[Block; 4]>,
    parent: Option<Op>,
}

#[derive(Clone)]
struct ValueData {
    ty: Type,
    owner: ValueOwner,
    name: Option<Ident>,
}

#[derive(Clone, Copy)]
enum ValueOwner {
    Op(Op),
    Block(Block),
}

/// A [`Place`] in four bytes. The input limit leaves the top bit free to mark a word offset.
#[derive(Clone, Copy)]
struct PackedPlace(u32);

impl PackedPlace {
    const WORD: u32 = 1 << 31;

    fn new(place: Place) -> Self {
        Self(match place {
            Place::Unknown | Place::Located(_) => u32::MAX,
            Place::Text(byte) => byte,
            Place::Word(word) => word | Self::WORD,
        })
    }

    fn unpack(self) -> Place {
        match self.0 {
            u32::MAX => Place::Unknown,
            byte @ ..Self::WORD => Place::Text(byte),
            word => Place::Word(word - Self::WORD),
        }
    }
}

impl Ir {
    /// A line of text is seldom shorter than this. Room for too many ops costs nothing untouched.
    pub const LEAST_BYTES_PER_OP: usize = 40;

    /// An empty IR that knows the builtin dialect and `dialects`.
    pub fn new(dialects: &[&'static Dialect]) -> Self {
        let mut ir = Self {
            dialects: [None; DIALECT_SLOTS],
            unregistered_names: Vec::new(),
            idents: Interner::default(),
            types: Interner::default(),
            attrs: Interner::default(),
            dicts: Interner::default(),
            lone_dicts: Vec::new(),
            static_names: [None; 31],
            struct_bodies: HashMap::new(),
            ops: Vec::new(),
            operands: Vec::new(),
            links: vec![Links::default()],
            blocks: Vec::new(),
            regions: Vec::new(),
            values: Vec::new(),
            op_locations: Vec::new(),
            argument_locations: HashMap::new(),
            use_index: OnceLock::new(),
            symbol_index: OnceLock::new(),
        };
        for &dialect in [&builtin::DIALECT].iter().chain(dialects) {
            ir.dialects[dialect.id as usize] = Some(dialect);
        }
        for data in COMMON_TYPES {
            ir.intern_type(data);
        }
        for data in COMMON_ATTRS {
            ir.intern_attr(data);
        }
        ir.dict([]);
        ir
    }

    /// Makes room for about `ops` more ops, so that the arenas need not grow in steps.
    pub fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.operands.reserve(2 * ops);
        // Real modules have a branch, a name or a new attribute for every few ops.
        let few = ops / 12;
        self.links.reserve(few);
        self.blocks.reserve(few);
        self.idents.reserve(few);
        self.attrs.reserve(2 * few);
        self.dicts.reserve(few);
        self.types.reserve(few.min(USUAL_TYPES));
    }

    /// Changes the place of every op.
    pub fn map_places(&mut self, map: impl Fn(Place) -> Place) {
        for op in &mut self.ops {
            op.place = PackedPlace::new(map(op.place.unpack()));
        }
    }

    /// The dialects that this IR knows.
    pub fn dialects(&self) -> impl Iterator<Item = &'static Dialect> + '_ {
        self.dialects.iter().flatten().copied()
    }

    /// The dialect in a slot.
    #[inline]
    pub fn dialect(&self, id: DialectId) -> Option<&'static Dialect> {
        self.dialects[id as usize]
    }

    /// The dialect whose prefix starts a name such as `spirv.IAdd`.
    pub fn dialect_of(&self, name: &str) -> Option<&'static Dialect> {
        let prefix = split_prefix(name).map_or(name, |(prefix, _)| prefix);
        self.dialects().find(|dialect| dialect.name == prefix)
    }

    /// The names of the ops that no dialect defines.
    pub fn unregistered_names(&self) -> impl Iterator<Item = &str> {
        self.unregistered_names.iter().map(|name| &**name)
    }

    /// The table row for a kind of op. An unregistered op has an empty one.
    #[inline]
    pub fn kind_def(&self, kind: OpKind) -> &'static OpDef {
        let row = self.dialect(kind.dialect).and_then(|it| it.ops.get(usize::from(kind.index)));
        row.unwrap_or(&UNREGISTERED)
    }

    /// The full name of a kind of op.
    #[inline]
    pub fn kind_name(&self, kind: OpKind) -> &str {
        match kind.dialect {
            DialectId::Unregistered => &self.unregistered_names[usize::from(kind.index)],
            _ => self.kind_def(kind).name,
        }
    }

    /// The registered op with this full name.
    pub fn find_kind(&self, name: &str) -> Option<OpKind> {
        self.dialect_of(name)?.find(name)
    }

    /// The kind for an op that no dialect defines.
    pub fn unregistered_kind(&mut self, name: &str) -> Result<OpKind> {
        const MOST: usize = 4096;
        let names = &mut self.unregistered_names;
        let index = names.iter().position(|known| **known == *name).unwrap_or(names.len());
        if index == MOST {
            return Err(Error::new(format!("more than {MOST} kinds of unregistered op")));
        }
        if index == names.len() {
            names.push(name.into());
        }
        Ok(OpKind::new(DialectId::Unregistered, index as u16))
    }
}

/// `spirv` and `IAdd` of `spirv.IAdd`. A name is too short for `str::split_once` to repay its setup.
#[inline]
pub(crate) fn split_prefix(name: &str) -> Option<(&str, &str)> {
    let dot = name.bytes().position(|byte| byte == b'.')?;
    Some((&name[..dot], &name[dot + 1..]))
}

/// Whether a short list holds nothing twice.
pub(crate) fn all_differ<T: PartialEq>(items: &[T]) -> bool {
    items.iter().enumerate().all(|(at, item)| !items[..at].contains(item))
}

#[test]
fn records_stay_small() {
    assert_eq!(size_of::<OpData>(), 44);
    assert_eq!(size_of::<ValueData>(), 16);
}
