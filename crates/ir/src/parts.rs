//! The handles that one type or attribute holds, to read or to replace.

use crate::{
    Attr, AttrData, Decorated, Dict, Ident, Ir, Length, Location, Op, SpirvType, StructBody, Type,
    TypeData,
};

/// One handle inside a type or an attribute.
pub enum Part<'a> {
    /// A type.
    Type(&'a mut Type),
    /// An attribute.
    Attr(&'a mut Attr),
    /// A dictionary.
    Dict(&'a mut Dict),
    /// A string, or the name of a member.
    Text(&'a mut Ident),
    /// The name of a symbol in the nearest table.
    Symbol(&'a mut Ident),
}

/// Is given each part in turn.
pub type Visit<'a> = &'a mut dyn FnMut(Part<'_>);

/// Visits the parts of a type. A named struct has none: see [`of_struct`].
pub fn of_type(data: &mut TypeData, visit: Visit<'_>) {
    match data {
        TypeData::Int { .. } | TypeData::Index | TypeData::Float(_) | TypeData::None => {}
        TypeData::Vector { element, .. } | TypeData::Complex(element) => visit(Part::Type(element)),
        TypeData::Tensor { element, encoding, .. } => {
            visit(Part::Type(element));
            attrs(encoding, visit);
        }
        TypeData::MemRef { element, layout, space, .. } => {
            visit(Part::Type(element));
            attrs(layout.iter_mut().chain(space), visit);
        }
        TypeData::Tuple(types) => types.iter_mut().map(Part::Type).for_each(visit),
        TypeData::Function { inputs, results } => {
            inputs.iter_mut().chain(results).map(Part::Type).for_each(visit);
        }
        TypeData::Spirv(data) => of_spirv_type(data, visit),
        TypeData::Dialect { params, .. } => attrs(params, visit),
        TypeData::Opaque(text) => visit(Part::Text(text)),
    }
}

fn of_spirv_type(data: &mut SpirvType, visit: Visit<'_>) {
    match data {
        SpirvType::Array { element, length, decorations, .. } => {
            visit(Part::Type(element));
            match length {
                Length::Literal(_) => {}
                Length::Typed(length) => visit(Part::Attr(length)),
                Length::Symbol(length) => visit(Part::Symbol(length)),
            }
            of_decorations(decorations, visit);
        }
        SpirvType::RuntimeArray { element: inner, decorations, .. }
        | SpirvType::Pointer { pointee: inner, decorations, .. } => {
            visit(Part::Type(inner));
            of_decorations(decorations, visit);
        }
        SpirvType::Matrix { column: inner, .. } | SpirvType::SampledImage(inner) => {
            visit(Part::Type(inner));
        }
        SpirvType::UntypedPointer { decorations, .. } => of_decorations(decorations, visit),
        SpirvType::Image(image) => visit(Part::Type(&mut image.sampled_type)),
        SpirvType::Struct(body) => of_struct(body, visit),
        SpirvType::NamedStruct(_) => {}
        SpirvType::Other { params, decorations, .. } => {
            attrs(params, visit);
            of_decorations(decorations, visit);
        }
    }
}

/// Visits the parts of a struct's body.
pub fn of_struct(body: &mut StructBody, visit: Visit<'_>) {
    for member in &mut body.members {
        visit(Part::Type(&mut member.ty));
        member.name.iter_mut().map(Part::Text).for_each(&mut *visit);
        of_decorations(&mut member.decorations, visit);
    }
    of_decorations(&mut body.decorations, visit);
}

/// Visits the parts of an attribute.
pub fn of_attr(data: &mut AttrData, visit: Visit<'_>) {
    match data {
        AttrData::Unit
        | AttrData::AffineMap(_)
        | AttrData::AffineSet(_)
        | AttrData::Strided { .. }
        | AttrData::SpirvEnum { .. }
        | AttrData::Enum { .. } => {}
        AttrData::Int { ty, .. }
        | AttrData::Float { ty, .. }
        | AttrData::Type(ty)
        | AttrData::Dense { ty, .. }
        | AttrData::DenseArray { element: ty, .. } => visit(Part::Type(ty)),
        AttrData::String(text) | AttrData::Opaque(text) => visit(Part::Text(text)),
        AttrData::TypedString(text, ty) => {
            visit(Part::Text(text));
            visit(Part::Type(ty));
        }
        AttrData::Array(items) | AttrData::Dialect { params: items, .. } => attrs(items, visit),
        AttrData::Dict(dict) => visit(Part::Dict(dict)),
        AttrData::Symbol { root, nested } => {
            visit(Part::Symbol(root));
            nested.iter_mut().map(Part::Text).for_each(visit);
        }
        AttrData::Location(location) => of_location(location, visit),
    }
}

fn of_location(location: &mut Location, visit: Visit<'_>) {
    match location {
        Location::Unknown => {}
        Location::File { file, .. } => visit(Part::Text(file)),
        Location::Name { name, child } => {
            visit(Part::Text(name));
            attrs(child, visit);
        }
        Location::CallSite { callee, caller } => attrs([callee, caller], visit),
        Location::Fused { parts, metadata } => attrs(parts.iter_mut().chain(metadata), visit),
    }
}

fn of_decorations(decorations: &mut [Decorated], visit: Visit<'_>) {
    attrs(decorations.iter_mut().flat_map(|it| &mut it.params), visit);
}

fn attrs<'a>(attrs: impl IntoIterator<Item = &'a mut Attr>, visit: Visit<'_>) {
    attrs.into_iter().map(Part::Attr).for_each(visit);
}

/// Every type that `root` and the ops inside it use, with the types inside those, in the order of
/// their first use.
pub fn types_under(ir: &Ir, root: Op) -> Vec<Type> {
    enum Unopened {
        Type(Type),
        Attr(Attr),
        Dict(Dict),
    }
    let is_new = |seen: &mut [bool], index: usize| !std::mem::replace(&mut seen[index], true);
    let [mut types, mut attrs, mut dicts] =
        [ir.type_count(), ir.attr_count(), ir.dicts.len()].map(|count| vec![false; count]);
    let (mut found, mut pending) = (Vec::new(), Vec::new());
    for op in ir.walk(root) {
        let is_known = |result| types[ir.type_of(result).index()];
        if dicts[ir.attrs(op).index()] && ir.regions(op).is_empty() && ir.results(op).all(is_known)
        {
            continue;
        }
        pending.push(Unopened::Dict(ir.attrs(op)));
        pending.extend(ir.result_types(op).map(Unopened::Type));
        for &block in ir.regions(op).iter().flat_map(|&region| ir.blocks(region)) {
            pending.extend(ir.types_of(ir.arguments(block)).map(Unopened::Type));
        }
        while let Some(holder) = pending.pop() {
            let first = pending.len();
            let visit = &mut |part: Part<'_>| match part {
                Part::Type(ty) => pending.push(Unopened::Type(*ty)),
                Part::Attr(attr) => pending.push(Unopened::Attr(*attr)),
                Part::Dict(dict) => pending.push(Unopened::Dict(*dict)),
                Part::Text(_) | Part::Symbol(_) => {}
            };
            match holder {
                Unopened::Type(ty) if is_new(&mut types, ty.index()) => {
                    found.push(ty);
                    match ir.struct_body(ty) {
                        Some(body) => of_struct(&mut body.clone(), visit),
                        None => of_type(&mut ir.type_data(ty).clone(), visit),
                    }
                }
                Unopened::Attr(attr) if is_new(&mut attrs, attr.index()) => {
                    of_attr(&mut ir.attr_data(attr).clone(), visit)
                }
                Unopened::Dict(dict) if is_new(&mut dicts, dict.index()) => {
                    ir.entries(dict).iter().for_each(|&(_, mut it)| visit(Part::Attr(&mut it)))
                }
                _ => {}
            }
            pending[first..].reverse();
        }
    }
    found
}
