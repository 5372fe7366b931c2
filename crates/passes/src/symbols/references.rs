//! Finding the symbols that ops refer to, in their attributes and in their types.

use hashbrown::HashSet;
use spirelet_ir::{Attr, Dict, Ident, Ir, Op, SpirvType, Traits, Type};

use spirelet_ir::parts::{self, Part};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Type(Type),
    Attr(Attr),
    Dict(Dict),
}

/// A search that looks into each type and attribute once, however many ops it is asked about.
#[derive(Default)]
pub struct References {
    seen_types: HashSet<Holder>,
    seen_attrs: HashSet<Holder>,
}

impl References {
    /// The symbols that `root` and the ops inside it name, but for those of earlier calls.
    /// A table inside has symbols of its own, so the search stops there.
    pub fn search(&mut self, ir: &Ir, root: Op) -> Vec<Ident> {
        let (mut found, mut ops, mut holders) = (Vec::new(), vec![root], Vec::new());
        while let Some(op) = ops.pop() {
            holders.push(Holder::Dict(ir.attrs(op)));
            holders.extend(ir.result_types(op).map(Holder::Type));
            if !ir.has_trait(op, Traits::SYMBOL_TABLE) {
                for &block in ir.regions(op).iter().flat_map(|&region| ir.blocks(region)) {
                    holders.extend(ir.types_of(ir.arguments(block)).map(Holder::Type));
                    ops.extend(ir.ops(block));
                }
            }
            while let Some(holder) = holders.pop() {
                let is_type = matches!(holder, Holder::Type(_));
                let seen = if is_type { &mut self.seen_types } else { &mut self.seen_attrs };
                if seen.insert(holder) {
                    open(ir, holder, &mut holders, &mut found);
                }
            }
        }
        found
    }

    /// As [`Self::search`], but earlier calls hide only the symbols inside types.
    pub fn search_afresh(&mut self, ir: &Ir, root: Op) -> Vec<Ident> {
        self.seen_attrs = HashSet::new();
        self.search(ir, root)
    }
}

fn open(ir: &Ir, holder: Holder, holders: &mut Vec<Holder>, found: &mut Vec<Ident>) {
    let visit = &mut |part: Part<'_>| match part {
        Part::Type(ty) => holders.push(Holder::Type(*ty)),
        Part::Attr(attr) => holders.push(Holder::Attr(*attr)),
        Part::Dict(dict) => holders.push(Holder::Dict(*dict)),
        Part::Symbol(name) => found.push(*name),
        Part::Text(_) => {}
    };
    match holder {
        Holder::Type(ty) => match (ir.as_spirv_type(ty), ir.struct_body(ty)) {
            (Some(SpirvType::NamedStruct(_)), Some(body)) => {
                parts::of_struct(&mut body.clone(), visit)
            }
            _ => parts::of_type(&mut ir.type_data(ty).clone(), visit),
        },
        Holder::Attr(attr) => parts::of_attr(&mut ir.attr_data(attr).clone(), visit),
        Holder::Dict(dict) => {
            ir.entries(dict).iter().for_each(|&(_, mut attr)| visit(Part::Attr(&mut attr)));
        }
    }
}
