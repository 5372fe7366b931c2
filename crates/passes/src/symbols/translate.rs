//! Rebuilding ops, types and attributes with other symbols, in their own IR or in another.

use hashbrown::HashMap;
use spirelet_ir::{
    Attr, Block, Cursor, Dict, Ident, Ir, Op, OpState, Region, SpirvType, Type, Value, ValueMap,
    deeper,
};

use super::Suffixes;
use spirelet_ir::parts::{self, Part};

/// Carries types and attributes from `source` to `target`, and remembers the answers.
pub(crate) struct Translator<'a> {
    /// Without one, `target` is the source as well.
    source: Option<&'a Ir>,
    pub target: &'a mut Ir,
    /// The new name of each symbol that gets one.
    pub symbols: HashMap<Ident, Ident>,
    /// The type that is translated in place of each of these.
    pub replacements: HashMap<Type, Type>,
    /// Each named struct that had to take another name, and the struct that has its own.
    pub displaced: Vec<(Type, Type)>,
    suffixes: Suffixes,
    types: HashMap<Type, Type>,
    attrs: HashMap<Attr, Attr>,
    dicts: HashMap<Dict, Dict>,
    /// The named structs whose bodies are still to do, so that a chain of them needs no stack.
    bodies: Vec<(Type, Ident)>,
}

impl<'a> Translator<'a> {
    pub fn new(source: Option<&'a Ir>, target: &'a mut Ir, symbols: HashMap<Ident, Ident>) -> Self {
        let (replacements, types, displaced, suffixes, attrs, dicts, bodies) = Default::default();
        Self {
            source,
            target,
            symbols,
            replacements,
            types,
            attrs,
            dicts,
            displaced,
            suffixes,
            bodies,
        }
    }

    /// Updates the attributes and types of `root` and the ops inside it, within one IR.
    pub fn update(&mut self, root: Op) {
        if self.symbols.is_empty() && self.replacements.is_empty() {
            return;
        }
        for op in self.target.collect_ops(root) {
            let ir = &*self.target;
            let blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
            let arguments = blocks.flat_map(|&block| ir.arguments(block)).copied();
            for value in Vec::from_iter(ir.results(op).chain(arguments)) {
                let ty = self.ty(self.target.type_of(value));
                self.target.set_type(value, ty);
            }
            let attrs = self.dict(self.target.attrs(op));
            self.target.set_attrs(op, attrs);
        }
        self.finish_structs();
    }

    /// A detached copy of an op that uses no value from outside. Places in the input are left behind.
    pub fn copy(&mut self, root: Op) -> Op {
        let mut copies = Copies::default();
        let copy = self.copy_op(root, &mut copies);
        // Operands and edges come last, since a use may stand before its definition.
        for &(old, new) in &copies.ops {
            let source = self.source();
            let map =
                |values: &[Value]| Vec::from_iter(values.iter().map(|&it| copies.values.get(it)));
            let own = map(source.own_operands(old));
            let edges =
                source.edges(old).map(|edge| (copies.blocks[&edge.target], map(edge.arguments)));
            let edges = Vec::from_iter(edges);
            self.target.set_own_operands(new, &own);
            if !edges.is_empty() {
                self.target.set_edges(new, &edges);
            }
        }
        self.finish_structs();
        copy
    }

    fn attr(&mut self, attr: Attr) -> Attr {
        if let Some(&known) = self.attrs.get(&attr) {
            return known;
        }
        let mut data = self.source().attr_data(attr).clone();
        parts::of_attr(&mut data, &mut |part| self.part(part));
        *self.attrs.entry(attr).or_insert(self.target.intern_attr(data))
    }

    fn source(&self) -> &Ir {
        self.source.unwrap_or(self.target)
    }

    fn copy_op(&mut self, op: Op, copies: &mut Copies) -> Op {
        let mut state = OpState::new(self.source().kind(op));
        for result in self.source().results(op) {
            state.results.push(self.ty(self.source().type_of(result)));
        }
        for region in self.source().regions(op).to_vec() {
            state.regions.push(self.copy_region(region, copies));
        }
        state.origin.location = self.source().location(op).map(|it| self.attr(it));
        let (copy, attrs) = (self.target.create(&state), self.dict(self.source().attrs(op)));
        self.target.set_attrs(copy, attrs);
        for (old, new) in self.source().results(op).zip(self.target.results(copy)) {
            self.pair(old, new, copies);
        }
        copies.ops.push((op, copy));
        copy
    }

    fn copy_region(&mut self, region: Region, copies: &mut Copies) -> Region {
        let copy = self.target.new_region();
        for old in self.source().blocks(region).to_vec() {
            let new = self.target.add_block(copy, &[]);
            copies.blocks.insert(old, new);
            for argument in self.source().arguments(old).to_vec() {
                let ty = self.ty(self.source().type_of(argument));
                let added = self.target.add_argument(new, ty);
                self.pair(argument, added, copies);
            }
            for op in Vec::from_iter(self.source().ops(old)) {
                let op = deeper(|| self.copy_op(op, copies));
                self.target.insert(op, Cursor::End(new));
            }
        }
        copy
    }

    fn pair(&mut self, old: Value, new: Value, copies: &mut Copies) {
        let name = self.source().value_name(old).map(|name| self.text(name));
        self.target.set_value_name(new, name);
        copies.values.insert(old, new);
    }

    fn part(&mut self, part: Part<'_>) {
        deeper(|| match part {
            Part::Type(ty) => *ty = self.ty(*ty),
            Part::Attr(attr) => *attr = self.attr(*attr),
            Part::Dict(dict) => *dict = self.dict(*dict),
            Part::Text(text) => *text = self.text(*text),
            Part::Symbol(name) => {
                *name = self.symbols.get(name).copied().unwrap_or_else(|| self.text(*name));
            }
        });
    }

    fn text(&mut self, text: Ident) -> Ident {
        self.source.map_or(text, |source| self.target.ident(source.bytes(text)))
    }

    fn dict(&mut self, dict: Dict) -> Dict {
        if let Some(&known) = self.dicts.get(&dict) {
            return known;
        }
        let mut entries = self.source().entries(dict).to_vec();
        for (name, value) in &mut entries {
            (*name, *value) = (self.text(*name), self.attr(*value));
        }
        *self.dicts.entry(dict).or_insert(self.target.dict(entries))
    }

    fn ty(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let new = if let Some(&other) = self.replacements.get(&ty) {
            self.ty(other)
        } else if let Some(&SpirvType::NamedStruct(name)) = self.source().as_spirv_type(ty) {
            self.named_struct(ty, name)
        } else {
            let mut data = self.source().type_data(ty).clone();
            parts::of_type(&mut data, &mut |part| self.part(part));
            self.target.intern_type(data)
        };
        *self.types.entry(ty).or_insert(new)
    }

    /// Within one IR a struct keeps its name. In another, it takes a `.N` suffix if it must.
    fn named_struct(&mut self, ty: Type, name: Ident) -> Type {
        let mut name = self.text(name);
        let mut new = self.target.spirv_type(SpirvType::NamedStruct(name));
        if self.source.is_some() {
            let wanted = new;
            while self.target.struct_body(new).is_some() {
                name = self.suffixes.next(self.target, name);
                new = self.target.spirv_type(SpirvType::NamedStruct(name));
            }
            self.displaced.extend((new != wanted).then_some((new, wanted)));
            self.target.set_struct_body(name, Default::default());
        }
        self.bodies.push((ty, name));
        new
    }

    fn finish_structs(&mut self) {
        while let Some((old, name)) = self.bodies.pop() {
            if let Some(mut body) = self.source().struct_body(old).cloned() {
                parts::of_struct(&mut body, &mut |part| self.part(part));
                self.target.set_struct_body(name, body);
            }
        }
    }
}

#[derive(Default)]
struct Copies {
    ops: Vec<(Op, Op)>,
    blocks: HashMap<Block, Block>,
    values: ValueMap,
}
