//! A second IR for another thread to build in, and moving its ops back.

use super::{BlockData, Links, OpData, Owner, RegionData, ValueData};
use crate::parts::{self, Part};
use crate::{Attr, Block, Dict, Ident, Ir, Op, Region, Type, Value};

/// An IR with no op, which starts with the types, attributes and strings of another.
pub(crate) struct Fork {
    pub ir: Ir,
    /// What each handle is in the original. At first, those that both have.
    idents: Vec<Option<Ident>>,
    types: Vec<Option<Type>>,
    attrs: Vec<Option<Attr>>,
    dicts: Vec<Option<Dict>>,
    named_structs: usize,
    unregistered_ops: usize,
}

impl Ir {
    pub(crate) fn fork(&self) -> Fork {
        let ir = Self {
            dialects: self.dialects,
            unregistered_names: self.unregistered_names.clone(),
            idents: self.idents.clone(),
            types: self.types.clone(),
            attrs: self.attrs.clone(),
            dicts: self.dicts.clone(),
            struct_bodies: self.struct_bodies.clone(),
            ..Self::new(&[])
        };
        Fork {
            idents: (0..ir.idents.len()).map(Ident::from_index).map(Some).collect(),
            types: (0..ir.types.len()).map(Type::from_index).map(Some).collect(),
            attrs: (0..ir.attrs.len()).map(Attr::from_index).map(Some).collect(),
            dicts: (0..ir.dicts.len()).map(Dict::from_index).map(Some).collect(),
            named_structs: ir.struct_bodies.len(),
            unregistered_ops: ir.unregistered_names.len(),
            ir,
        }
    }
}

impl Fork {
    /// Whether it defines no struct body and no kind of op, which the original might do otherwise.
    pub fn can_merge(&self) -> bool {
        (self.ir.struct_bodies.len(), self.ir.unregistered_names.len())
            == (self.named_structs, self.unregistered_ops)
    }

    /// Appends every arena to that of the original, and returns what `block` is there.
    pub fn merge_into(mut self, to: &mut Ir, block: Block) -> Block {
        let (ops, values, blocks, regions) =
            (to.ops.len(), to.values.len(), to.blocks.len(), to.regions.len());
        let (operands, links) = (to.operands.len() as u32, to.links.len() as u32 - 1);
        let op = |it: Op| Op::from_index(it.index() + ops);
        let value = |it: Value| Value::from_index(it.index() + values);
        let moved = |it: Block| Block::from_index(it.index() + blocks);
        let region = |it: Region| Region::from_index(it.index() + regions);
        self.idents.resize(self.ir.idents.len(), None);
        self.types.resize(self.ir.types.len(), None);
        self.attrs.resize(self.ir.attrs.len(), None);
        self.dicts.resize(self.ir.dicts.len(), None);

        to.attrs.reserve(self.attrs.len());
        to.dicts.reserve(self.dicts.len());
        for data in std::mem::take(&mut self.ir.ops) {
            let data = OpData {
                first_operand: data.first_operand + operands,
                first_result: data.first_result + values as u32,
                attrs: self.dict(to, data.attrs),
                links: if data.links == 0 { 0 } else { data.links + links },
                parent: data.parent.map(moved),
                prev: data.prev.map(op),
                next: data.next.map(op),
                ..data
            };
            to.ops.push(data);
        }
        for ValueData { ty, owner, name } in std::mem::take(&mut self.ir.values) {
            let owner = match owner {
                Owner::Op(it) => Owner::Op(op(it)),
                Owner::Block(it) => Owner::Block(moved(it)),
            };
            let data =
                ValueData { ty: self.ty(to, ty), owner, name: name.map(|it| self.ident(to, it)) };
            to.values.push(data);
        }
        for (index, location) in std::mem::take(&mut self.ir.op_locations).into_iter().enumerate() {
            let location = location.map(|it| self.attr(to, it));
            to.set_location(op(Op::from_index(index)), location);
        }
        for (argument, location) in std::mem::take(&mut self.ir.argument_locations) {
            let location = self.attr(to, location);
            to.set_argument_location(value(argument), location);
        }
        to.operands.extend(self.ir.operands.into_iter().map(value));
        to.links.extend(self.ir.links.into_iter().skip(1).map(|mut it: Links| {
            it.regions.iter_mut().for_each(|it| *it = region(*it));
            it.successors.iter_mut().for_each(|it| it.0 = moved(it.0));
            it
        }));
        to.blocks.extend(self.ir.blocks.into_iter().map(|mut it| {
            it.arguments.iter_mut().for_each(|it| *it = value(*it));
            BlockData {
                parent: it.parent.map(region),
                first: it.first.map(op),
                last: it.last.map(op),
                ..it
            }
        }));
        to.regions.extend(self.ir.regions.into_iter().map(|mut it| {
            it.blocks.iter_mut().for_each(|it| *it = moved(*it));
            RegionData { parent: it.parent.map(op), ..it }
        }));
        moved(block)
    }

    fn ident(&mut self, to: &mut Ir, ident: Ident) -> Ident {
        *self.idents[ident.index()].get_or_insert_with(|| to.ident(self.ir.bytes(ident)))
    }

    #[inline]
    fn ty(&mut self, to: &mut Ir, ty: Type) -> Type {
        self.types[ty.index()].unwrap_or_else(|| {
            let mut data = self.ir.type_data(ty).clone();
            parts::of_type(&mut data, &mut |part| self.part(to, part));
            *self.types[ty.index()].insert(to.intern_type(data))
        })
    }

    fn attr(&mut self, to: &mut Ir, attr: Attr) -> Attr {
        self.attrs[attr.index()].unwrap_or_else(|| {
            let mut data = self.ir.attr_data(attr).clone();
            parts::of_attr(&mut data, &mut |part| self.part(to, part));
            *self.attrs[attr.index()].insert(to.intern_attr(data))
        })
    }

    #[inline]
    fn dict(&mut self, to: &mut Ir, dict: Dict) -> Dict {
        self.dicts[dict.index()].unwrap_or_else(|| {
            let mut entries = smallvec::SmallVec::<[_; 4]>::from_slice(self.ir.entries(dict));
            for (name, value) in &mut entries {
                (*name, *value) = (self.ident(to, *name), self.attr(to, *value));
            }
            *self.dicts[dict.index()].insert(to.sorted_dict(&entries))
        })
    }

    fn part(&mut self, to: &mut Ir, part: Part<'_>) {
        match part {
            Part::Type(it) => *it = self.ty(to, *it),
            Part::Attr(it) => *it = self.attr(to, *it),
            Part::Dict(it) => *it = self.dict(to, *it),
            Part::Text(it) | Part::Symbol(it) => *it = self.ident(to, *it),
        }
    }
}
