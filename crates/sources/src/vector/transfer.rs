//! Reading and writing vectors that may be permuted, masked or partly out of bounds.

use spirelet_form::SlotType::Same;
use spirelet_form::{
    Content, Form, Notation, Property, SEGMENT_SIZES, classes, one, optional, set_segments,
};
use spirelet_ir::{
    AffineExpr, AffineMap, Attr, AttrData, Ir, Op, OpState, Parser, Printer, Result, Shape, Syntax,
    Type, TypeData, Use,
};

use super::rules::{check_base, moved_type};
use super::{INDICES, MASK, TransferRead, shape};
use crate::classes::{VECTOR, element_of, is_memref};
use crate::operands;
use crate::shapes::{extents, map_in, rank};

classes! {
    BUFFER "a memref or tensor of known rank" |ir, ty| extents(ir, ty).is_some(),
}

const BOOLS: Content = Content::Other("a list of `true` and `false`", |ir, attr| {
    ir.as_array(attr).is_some_and(|all| all.iter().all(|it| [Attr::TRUE, Attr::FALSE].contains(it)))
});

pub(super) const TRANSFER_READ: Form = Form {
    operands: &[
        one("base", BUFFER),
        INDICES,
        one("padding", element_of("base")),
        optional("mask", MASK),
    ],
    results: &[one("vector", VECTOR)],
    properties: &[
        Property::required("permutation_map", Content::MAP),
        Property::required("in_bounds", BOOLS),
    ],
    text: Notation::Custom(&Syntax { parse, print }),
    rule: Some(check),
    ..Form::EMPTY
};

pub(super) const TRANSFER_WRITE: Form = Form {
    operands: &[one("valueToStore", VECTOR), one("base", BUFFER), INDICES, optional("mask", MASK)],
    results: &[optional("result", Same("base"))],
    ..TRANSFER_READ
};

/// The map that lays a vector along the last dimensions of `base`.
fn default_map(ir: &Ir, base: Type, vector: Type) -> AffineMap {
    let dims = rank(ir, base) as u32;
    let spanned = if ir.element_type(base) == vector { 0 } else { shape(ir, vector).len() as u32 };
    let results = (dims.saturating_sub(spanned)..dims).map(AffineExpr::Dim).collect();
    AffineMap { dims, symbols: 0, results }
}

/// The shape of a mask: that of the vector in the order of the memory, without repeated dimensions.
pub(super) fn mask_shape(ir: &Ir, map: &AffineMap, vector: Type) -> Shape {
    let extent = |dim| {
        let mut spans = map.results.iter().zip(shape(ir, vector));
        spans.find(|span| *span.0 == AffineExpr::Dim(dim)).map(|span| *span.1)
    };
    (0..map.dims).filter_map(extent).collect()
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let is_read = state.kind == TransferRead;
    let leading = if is_read { vec![p.operand()?] } else { p.operands_exactly::<2>()?.into() };
    let indices = p.between("[", "]", Parser::operands)?;
    let mut next = || p.eat(",").then(|| p.operand()).transpose();
    let (padding, mask): (Option<Use<'_>>, _) = (if is_read { next()? } else { None }, next()?);
    p.attr_dict(state)?;
    let types = [p.colon_type()?, p.expect(",").and_then(|()| p.ty())?];
    let (base, vector) = if is_read { (types[0], types[1]) } else { (types[1], types[0]) };
    let map = complete_properties(p.ir, state, base, vector);
    state.operands.extend(p.resolve_each(&leading, &types[..leading.len()])?);
    state.operands.extend(p.resolve_all(&indices, Type::INDEX)?);
    state.operands.extend(p.resolve_all(padding.as_slice(), p.ir.element_type(base))?);
    if let Some(mask) = mask {
        let shape = mask_shape(p.ir, &map, vector);
        let ty = p.ir.intern_type(TypeData::Vector { shape, scalable: 0, element: Type::I1 });
        state.operands.push(p.resolve(mask, ty)?);
    }
    let middle = if is_read { [indices.len(), padding.iter().len()] } else { [1, indices.len()] };
    set_segments(p.ir, state, &[1, middle[0], middle[1], mask.iter().len()]);
    state.results.extend(if is_read {
        Some(vector)
    } else {
        Some(base).filter(|&it| !is_memref(p.ir, it))
    });
    Ok(())
}

/// Adds the properties that the text leaves out, and returns the permutation.
fn complete_properties(ir: &mut Ir, state: &mut OpState, base: Type, vector: Type) -> AffineMap {
    let map = match state.get_attr(ir, "permutation_map").map(|attr| ir.attr_data(attr)) {
        Some(AttrData::AffineMap(map)) => map.clone(),
        _ => default_map(ir, base, vector),
    };
    let defaults = [
        ("permutation_map", ir.intern_attr(AttrData::AffineMap(map.clone()))),
        ("in_bounds", ir.array_attr(vec![Attr::FALSE; map.results.len()])),
    ];
    for (name, default) in defaults {
        state.set_attr(name, state.get_attr(ir, name).unwrap_or(default));
    }
    map
}

fn print(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, is_read) = (p.ir, p.ir.kind(op) == TransferRead);
    let (leading, rest) = ir.operands(op).split_at(if is_read { 1 } else { 2 });
    let (indices, trailing) = rest.split_at(operands(ir, op, "indices").len());
    let (base, vector) = (ir.type_of(*leading.last()?), moved_type(ir, op));
    p.text(" ").values(leading).text("[").values(indices).text("]");
    for &value in trailing {
        p.text(", ").value(value);
    }
    let mut elided = vec![SEGMENT_SIZES];
    if *map_in(ir, op, "permutation_map")? == default_map(ir, base, vector) {
        elided.push("permutation_map");
    }
    if !ir.as_array(ir.attr(op, "in_bounds")?)?.contains(&Attr::TRUE) {
        elided.push("in_bounds");
    }
    p.attr_dict(op, &elided).text(" : ").types(if is_read {
        [base, vector]
    } else {
        [vector, base]
    });
    Some(())
}

fn check(ir: &Ir, op: Op) -> Result<()> {
    let (base, vector) = (check_base(ir, op, "indices")?, moved_type(ir, op));
    let Some(map) = map_in(ir, op, "permutation_map") else { return Ok(()) };
    let spanned = if ir.element_type(base) == vector { 0 } else { shape(ir, vector).len() };
    let is_valid = |(at, result): (usize, &AffineExpr)| match result {
        AffineExpr::Dim(_) => !map.results[..at].contains(result),
        _ => *result == AffineExpr::Constant(0) && ir.kind(op) == TransferRead,
    };
    let fits = (map.dims as usize, map.symbols, map.results.len()) == (rank(ir, base), 0, spanned)
        && map.results.iter().enumerate().all(is_valid);
    require!(fits, ir, op, "needs a map that picks a different dimension for each of the vector's");
    let flags = ir.attr(op, "in_bounds").and_then(|attr| ir.as_array(attr)).unwrap_or_default();
    require!(flags.len() == spanned, ir, op, "needs {spanned} entries in `in_bounds`");
    for mask in ir.types_of(operands(ir, op, "mask")) {
        let wanted = mask_shape(ir, map, vector);
        require!(*shape(ir, mask) == *wanted, ir, op, "needs a mask of the shape {wanted:?}");
    }
    let has_result = ir.kind(op) == TransferRead || !is_memref(ir, base);
    let agrees = ir.result(op).is_some() == has_result;
    require!(agrees, ir, op, "has a result only when it writes to a tensor, and then always");
    Ok(())
}
