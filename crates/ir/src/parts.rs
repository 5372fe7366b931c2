//! A search through the types, attributes and symbols that ops hold, however deep they lie.

use hashbrown::HashSet;

use crate::{
    Attr, AttrData, Dict, Ident, Ir, Length, Location, Op, SpirvType, Type, TypeData,
    TypeDecoration,
};

/// One handle inside an op, a type or an attribute.
#[derive(Clone, Copy)]
pub enum Part {
    /// A type.
    Type(Type),
    /// An attribute.
    Attr(Attr),
    /// A dictionary.
    Dict(Dict),
    /// The name of a symbol in the nearest table.
    Symbol(Ident),
}

/// A search that looks into each type and attribute once, however many ops it is asked about.
#[derive(Default)]
pub struct PartSearch {
    /// For types, attributes and dictionaries, by index.
    seen: [Vec<bool>; 3],
    pending: Vec<Part>,
}

impl PartSearch {
    /// Calls `found` on the new parts of an op's attributes, results and block arguments.
    #[inline(always)]
    pub fn of_op(&mut self, ir: &Ir, op: Op, found: impl FnMut(Part)) {
        self.offer(Part::Dict(ir.attrs(op)));
        ir.result_types(op).for_each(|ty| self.offer(Part::Type(ty)));
        for &block in ir.regions(op).iter().flat_map(|&region| ir.blocks(region)) {
            ir.types_of(ir.arguments(block)).for_each(|ty| self.offer(Part::Type(ty)));
        }
        if !self.pending.is_empty() {
            self.look_into_pending(ir, found);
        }
    }

    #[inline(never)]
    fn look_into_pending(&mut self, ir: &Ir, mut found: impl FnMut(Part)) {
        while let Some(part) = self.pending.pop() {
            if !self.mark(part).is_some_and(|mark| std::mem::replace(mark, true)) {
                found(part);
                let first = self.pending.len();
                match part {
                    Part::Type(ty) => of_type(ir, ty, &mut self.pending),
                    Part::Attr(attr) => of_attr(ir, attr, &mut self.pending),
                    Part::Dict(dict) => {
                        attrs(ir.entries(dict).iter().map(|it| &it.1), &mut self.pending)
                    }
                    Part::Symbol(_) => {}
                }
                self.pending[first..].reverse();
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, part: Part) {
        if !self.mark(part).is_some_and(|mark| *mark) {
            self.pending.push(part);
        }
    }

    /// Whether `part` has been looked into. A symbol has nothing inside, and so no mark.
    #[inline(always)]
    fn mark(&mut self, part: Part) -> Option<&mut bool> {
        let (marks, index) = match part {
            Part::Type(ty) => (&mut self.seen[0], ty.index()),
            Part::Attr(attr) => (&mut self.seen[1], attr.index()),
            Part::Dict(dict) => (&mut self.seen[2], dict.index()),
            Part::Symbol(_) => return None,
        };
        if marks.len() <= index {
            marks.resize(2 * index + 1, false);
        }
        marks.get_mut(index)
    }
}

/// Those of the `wanted` types that `root` and the ops inside it use, even inside other types, in
/// the order of their first use.
pub fn types_under(ir: &Ir, root: Op, wanted: &HashSet<Type>) -> Vec<Type> {
    let (mut search, mut types) = (PartSearch::default(), Vec::new());
    for op in ir.walk(root) {
        if types.len() == wanted.len() {
            break;
        }
        search.of_op(ir, op, |part| match part {
            Part::Type(ty) if wanted.contains(&ty) => types.push(ty),
            _ => {}
        });
    }
    types
}

fn of_type(ir: &Ir, ty: Type, parts: &mut Vec<Part>) {
    match ir.type_data(ty) {
        TypeData::Int { .. } | TypeData::Index | TypeData::Float(_) => {}
        TypeData::None | TypeData::Opaque(_) => {}
        TypeData::Vector { element, .. } | TypeData::Complex(element) => {
            parts.push(Part::Type(*element))
        }
        TypeData::Tensor { element, encoding, .. } => {
            parts.push(Part::Type(*element));
            attrs(encoding, parts);
        }
        TypeData::MemRef { element, layout, space, .. } => {
            parts.push(Part::Type(*element));
            attrs(layout.iter().chain(space), parts);
        }
        TypeData::Tuple(types) => parts.extend(types.iter().copied().map(Part::Type)),
        TypeData::Function { inputs, results } => {
            parts.extend(inputs.iter().chain(results).copied().map(Part::Type));
        }
        TypeData::Dialect { params, .. } => attrs(params, parts),
        TypeData::Spirv(data) => of_spirv_type(data, parts),
    }
    if let Some(body) = ir.struct_body(ty) {
        for member in &body.members {
            parts.push(Part::Type(member.ty));
            of_decorations(&member.decorations, parts);
        }
        of_decorations(&body.decorations, parts);
    }
}

fn of_spirv_type(data: &SpirvType, parts: &mut Vec<Part>) {
    match data {
        SpirvType::Array { element, length, decorations, .. } => {
            parts.push(Part::Type(*element));
            match *length {
                Length::Literal(_) => {}
                Length::Typed(length) => parts.push(Part::Attr(length)),
                Length::Symbol(length) => parts.push(Part::Symbol(length)),
            }
            of_decorations(decorations, parts);
        }
        SpirvType::RuntimeArray { element: inner, decorations, .. }
        | SpirvType::Pointer { pointee: inner, decorations, .. } => {
            parts.push(Part::Type(*inner));
            of_decorations(decorations, parts);
        }
        SpirvType::Matrix { column: inner, .. } | SpirvType::SampledImage(inner) => {
            parts.push(Part::Type(*inner));
        }
        SpirvType::UntypedPointer { decorations, .. } => of_decorations(decorations, parts),
        SpirvType::Image(image) => parts.push(Part::Type(image.sampled_type)),
        SpirvType::Struct(_) | SpirvType::NamedStruct(_) => {}
        SpirvType::Other { params, decorations, .. } => {
            attrs(params, parts);
            of_decorations(decorations, parts);
        }
    }
}

fn of_attr(ir: &Ir, attr: Attr, parts: &mut Vec<Part>) {
    match ir.attr_data(attr) {
        AttrData::Int { ty, .. }
        | AttrData::Float { ty, .. }
        | AttrData::Type(ty)
        | AttrData::TypedString(_, ty)
        | AttrData::Dense { ty, .. }
        | AttrData::DenseArray { element: ty, .. } => parts.push(Part::Type(*ty)),
        AttrData::Array(items) | AttrData::Dialect { params: items, .. } => attrs(items, parts),
        AttrData::Dict(dict) => parts.push(Part::Dict(*dict)),
        AttrData::Symbol { root, .. } => parts.push(Part::Symbol(*root)),
        AttrData::Location(Location::Name { child, .. }) => attrs(child, parts),
        AttrData::Location(Location::CallSite { callee, caller }) => attrs([callee, caller], parts),
        AttrData::Location(Location::Fused { parts: inner, metadata }) => {
            attrs(inner.iter().chain(metadata), parts);
        }
        _ => {}
    }
}

fn of_decorations(decorations: &[TypeDecoration], parts: &mut Vec<Part>) {
    attrs(decorations.iter().flat_map(|it| &it.params), parts);
}

fn attrs<'a>(attrs: impl IntoIterator<Item = &'a Attr>, parts: &mut Vec<Part>) {
    parts.extend(attrs.into_iter().copied().map(Part::Attr));
}
