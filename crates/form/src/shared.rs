//! Syntax and rules that the ops of several dialects have in common: functions, switches and shapes.

use spirelet_ir::{DimSize, Error, Ir, Op, OpState, Parser, Printer, Result, Type, TypeData};

use crate::{Content, Property};

/// The name of an op that defines a symbol.
pub const SYMBOL_NAME: Property = Property::required("sym_name", Content::SymbolName);
/// The attributes of each argument of a function or a call.
pub const ARG_ATTRS: Property = Property::optional("arg_attrs", Content::DICTIONARIES);
/// The attributes of each of its results.
pub const RES_ATTRS: Property = Property::optional("res_attrs", Content::DICTIONARIES);
/// The type of a function.
pub const FUNCTION_TYPE: Property = Property::required(
    "function_type",
    Content::Other("a function type", |ir, attr| {
        ir.as_type(attr).is_some_and(|ty| ir.as_function_type(ty).is_some())
    }),
);

/// The types of the arguments and results of a function of any dialect.
pub fn function_type(ir: &Ir, function: Op) -> Option<(&[Type], &[Type])> {
    ir.as_function_type(ir.as_type(ir.attr(function, FUNCTION_TYPE.name)?)?)
}

/// Checks the dictionaries on a function's arguments and results.
pub fn check_interface_attrs(ir: &Ir, op: Op) -> Result<()> {
    let (inputs, results) = function_type(ir, op).unwrap_or_default();
    for (list, count) in [(ARG_ATTRS.name, inputs.len()), (RES_ATTRS.name, results.len())] {
        let Some(dicts) = ir.attr(op, list).and_then(|attr| ir.as_array(attr)) else { continue };
        if dicts.len() != count {
            let found = dicts.len();
            return Err(ir.error(op, format!("has {found} entries in `{list}`, but needs {count}")));
        }
        let entries = dicts.iter().filter_map(|&it| ir.as_dict(it)).flat_map(|it| ir.entries(it));
        if let Some(name) = entries.map(|entry| ir.text(entry.0)).find(|name| !name.contains('.')) {
            return Err(ir.error(op, format!("needs a dialect prefix on {name:?} in `{list}`")));
        }
    }
    Ok(())
}

/// Reads `%selector : i32, [default: ^a, 1: ^b]`. The property `cases` gets the numbers.
pub fn parse_switch(p: &mut Parser<'_>, state: &mut OpState, cases: &Property) -> Result<()> {
    let (selector, ty) = (p.operand()?, p.colon_type()?);
    state.operands.push(p.resolve(selector, ty)?);
    [",", "[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    p.edge(state)?;
    let (mut numbers, count) = (Vec::new(), 1i128 << p.ir.bit_width(ty).unwrap_or(64).min(64));
    while p.eat(",") {
        // A case may be written signed or unsigned.
        let (place, number) = (p.place(), p.integer::<i128>()?);
        if !(-count / 2..count).contains(&number) {
            let message = format!("this case is out of range for `{}`", p.ir.type_text(ty));
            return Err(Error::new(message).at(place));
        }
        numbers.push(number as u64);
        p.expect(":")?;
        p.edge(state)?;
    }
    p.expect("]")?;
    if !numbers.is_empty() {
        let vector = p.ir.vector_type(numbers.len() as u32, ty);
        state.set_attr(cases.name, p.ir.dense_attr(vector, &numbers));
    }
    p.attr_dict(state)
}

/// Prints a switch that has one number in `cases` for each edge but the first.
pub fn print_switch(p: &mut Printer<'_>, op: Op, cases: &Property) -> Option<()> {
    let (ir, mut edges) = (p.ir, p.ir.edges(op));
    p.text(" ").typed_values(ir.own_operands(op)).text(", [").newline();
    p.text("  default: ").edge(edges.next()?);
    if let Some(numbers) = ir.attr(op, cases.name) {
        for (number, edge) in ir.dense_bits(numbers)?.zip(edges) {
            p.text(",").newline().text("  ").int(number).text(": ").edge(edge);
        }
        p.newline();
    }
    p.text("]").attr_dict(op, &[cases.name]);
    Some(())
}

/// Whether two lists of extents can be equal at run time.
pub fn extents_agree(a: &[DimSize], b: &[DimSize]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_none() || b.is_none() || a == b)
}

/// Whether two types are both scalars, or the same kind of container with shapes that can match.
pub fn shapes_agree(ir: &Ir, a: Type, b: Type) -> bool {
    use TypeData::{MemRef, Tensor, Vector};
    match (ir.type_data(a), ir.type_data(b)) {
        (Vector { shape, scalable, .. }, Vector { shape: other, scalable: other_scalable, .. }) => {
            shape == other && scalable == other_scalable
        }
        (Tensor { shape: a, .. }, Tensor { shape: b, .. })
        | (MemRef { shape: a, .. }, MemRef { shape: b, .. }) => {
            a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| extents_agree(a, b))
        }
        _ => ir.element_type(a) == a && ir.element_type(b) == b,
    }
}
