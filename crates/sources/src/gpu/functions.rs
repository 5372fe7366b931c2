//! Modules of device code, and their functions with the memory that each declares.

use spirelet_form::{
    ARG_ATTRS, Content, FUNCTION_TYPE, Form, Notation, Property, RES_ATTRS, SYMBOL_NAME,
    check_interface_attrs,
};
use spirelet_ir::{
    Attr, AttrData, Dict, Ir, NamedArgument, Op, OpState, Parser, Printer, Result, Syntax, Type,
    Value,
};

use super::{AddressSpace, Func, Module};
use crate::classes::is_memref;
use crate::func::{check_return, signature};
use crate::memref::memory_space;
use crate::regions::{check_arguments, check_types, parent};

/// The attribute that marks a function as a kernel.
pub const KERNEL: &str = "gpu.kernel";
/// The attribute that counts the workgroup buffers of a function or a launch.
pub const WORKGROUP_COUNT: &str = "workgroup_attributions";

/// How many arguments the body of a `gpu.launch` has before its buffers: the block's id, the
/// thread's id, the grid's size and the block's size, along each axis.
pub const COORDINATES: usize = 12;

/// The keyword of each list of attributions, with the property that holds their attributes.
const LISTS: [(&str, &str); 2] =
    [("workgroup", "workgroup_attrib_attrs"), ("private", "private_attrib_attrs")];

const THREE_SIZES: Content = Content::Other("an `array<i32: x, y, z>`", |ir, attr| {
    Content::Ints(Type::I32).holds(ir, attr) && matches!(ir.as_dense_array(attr), Some([_, _, _]))
});

pub(super) const MODULE: Form = Form {
    properties: &[SYMBOL_NAME, Property::optional("targets", Content::LIST)],
    regions: (1, 1),
    text: Notation::Custom(&Syntax { parse: parse_module, print: print_module }),
    rule: Some(|ir, op| match *ir.blocks(ir.regions(op)[0]) {
        [body] => check_arguments(ir, op, body, &[]),
        _ => Err(ir.error(op, "needs a body of one block")),
    }),
    ..Form::EMPTY
};

pub(super) const FUNC: Form = Form {
    properties: &[
        FUNCTION_TYPE,
        ARG_ATTRS,
        RES_ATTRS,
        Property::optional(LISTS[0].1, Content::DICTIONARIES),
        Property::optional(LISTS[1].1, Content::DICTIONARIES),
        Property::optional("known_block_size", THREE_SIZES),
        Property::optional("known_grid_size", THREE_SIZES),
        Property::optional("known_cluster_size", THREE_SIZES),
    ],
    regions: (1, 1),
    text: Notation::Custom(&Syntax { parse: parse_func, print: print_func }),
    rule: Some(check_func),
    ..Form::EMPTY
};

pub(super) const RETURN: Form =
    Form { rule: Some(|ir, op| check_return(ir, op, Func)), ..Form::YIELD };

/// The buffers that a `gpu.func` declares, as the arguments of its body that follow its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributions<'a> {
    /// Those that a workgroup shares.
    pub workgroup: &'a [Value],
    /// Those of which each invocation has its own.
    pub private: &'a [Value],
}

/// The buffers that a `gpu.func` or a `gpu.launch` declares.
pub fn attributions(ir: &Ir, function: Op) -> Attributions<'_> {
    split_attributions(ir, function).unwrap_or_default()
}

pub(super) fn split_attributions(ir: &Ir, function: Op) -> Option<Attributions<'_>> {
    let own = if ir.kind(function) == Func { signature(ir, function).0.len() } else { COORDINATES };
    let all = ir.arguments(ir.body(function)?).get(own..)?;
    let count = ir.attr(function, WORKGROUP_COUNT).map_or(Some(0), |count| ir.as_int(count))?;
    let (workgroup, private) = all.split_at_checked(count.try_into().ok()?)?;
    Some(Attributions { workgroup, private })
}

/// Whether a host can launch the function.
pub fn is_kernel(ir: &Ir, function: Op) -> bool {
    ir.attr(function, KERNEL).is_some()
}

/// The size of a block that a function's `known_block_size` promises.
pub fn known_block_size(ir: &Ir, function: Op) -> Option<[i64; 3]> {
    let names = ["known_block_size", "gpu.known_block_size"];
    ir.as_dense_array(names.iter().find_map(|name| ir.attr(function, name))?)?.try_into().ok()
}

fn parse_module(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.defined_symbol(state)?;
    if p.at("[") {
        state.set_attr("targets", p.attr()?);
    }
    p.module_body(state)
}

fn print_module(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    p.text(" ").symbol(ir.symbol_name(op)?);
    if let Some(targets) = ir.attr(op, "targets") {
        p.text(" ").attr(targets);
    }
    p.attr_dict_after_keyword(op, &[SYMBOL_NAME.name, "targets"]);
    p.text(" ").region(ir.regions(op)[0]);
    Some(())
}

fn parse_func(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let mut arguments = p.function_signature(state)?.arguments;
    arguments.extend(parse_buffers(p, state)?);
    state.set_attr(KERNEL, p.eat_keyword("kernel").then_some(Attr::UNIT));
    p.attr_dict_after_keyword(state)?;
    state.regions.push(p.region(&arguments)?);
    Ok(())
}

/// Reads `workgroup(%a : memref<…>) private(%b : memref<…>)`, in which both parts are optional.
pub(super) fn parse_buffers<'a>(
    p: &mut Parser<'a>,
    state: &mut OpState,
) -> Result<Vec<NamedArgument<'a>>> {
    let workgroup = parse_attributions(p, state, LISTS[0])?;
    state.set_attr(WORKGROUP_COUNT, p.ir.int_attr(Type::I64, workgroup.len() as i64));
    Ok([workgroup, parse_attributions(p, state, LISTS[1])?].concat())
}

fn parse_attributions<'a>(
    p: &mut Parser<'a>,
    state: &mut OpState,
    (keyword, property): (&str, &'static str),
) -> Result<Vec<NamedArgument<'a>>> {
    if !p.eat_keyword(keyword) {
        return Ok(Vec::new());
    }
    let list = p.list("(", ")", |p| {
        let mut argument = p.argument()?;
        if p.at("{") {
            argument.attrs = p.dict()?;
        }
        Ok(argument)
    })?;
    if list.iter().any(|argument| argument.attrs != Dict::EMPTY) {
        let dicts: Vec<_> =
            list.iter().map(|it| p.ir.intern_attr(AttrData::Dict(it.attrs))).collect();
        state.set_attr(property, p.ir.array_attr(dicts));
    }
    Ok(list)
}

pub(super) fn print_buffers(p: &mut Printer<'_>, op: Op) {
    let (ir, Attributions { workgroup, private }) = (p.ir, attributions(p.ir, op));
    for ((keyword, property), values) in LISTS.into_iter().zip([workgroup, private]) {
        if values.is_empty() {
            continue;
        }
        let dicts = ir.attr(op, property).and_then(|attr| ir.as_array(attr)).unwrap_or_default();
        p.text(" ").text(keyword).text("(").separated(
            values.iter().enumerate(),
            |p, (at, &value)| {
                p.value(value).text(" : ").ty(ir.type_of(value));
                let dict = dicts.get(at).filter(|&&dict| ir.as_dict(dict) != Some(Dict::EMPTY));
                dict.iter().fold(p, |p, &&dict| p.text(" ").attr(dict))
            },
        );
        p.text(")");
    }
}

fn print_func(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    print_buffers(p.text(" ").function_signature(op)?, op);
    let own = [KERNEL, WORKGROUP_COUNT, LISTS[0].1, LISTS[1].1];
    p.text(if is_kernel(ir, op) { " kernel" } else { "" });
    p.attr_dict_after_keyword(op, &[Printer::SIGNATURE_ATTRS, own].concat()).function_body(op);
    Some(())
}

fn check_func(ir: &Ir, op: Op) -> Result<()> {
    parent(ir, op, &[Module])?;
    require!(ir.symbol_name(op).is_some(), ir, op, "needs a name");
    check_interface_attrs(ir, op)?;
    let (inputs, results) = signature(ir, op);
    require!(results.is_empty() || !is_kernel(ir, op), ir, op, "is a kernel, so it has no result");
    let Some((body, buffers)) = ir.body(op).zip(split_attributions(ir, op)) else {
        return Err(ir.error(op, "needs a body that takes its arguments and its attributions"));
    };
    let own = &ir.arguments(body)[..inputs.len()];
    check_types(ir, op, ("has a body that takes", own), ("declares", inputs))?;
    check_buffers(ir, op, buffers)
}

pub(super) fn check_buffers(ir: &Ir, op: Op, buffers: Attributions<'_>) -> Result<()> {
    check_attributions(ir, op, buffers.workgroup, AddressSpace::Workgroup)?;
    check_attributions(ir, op, buffers.private, AddressSpace::Private)
}

fn check_attributions(ir: &Ir, op: Op, buffers: &[Value], wanted: AddressSpace) -> Result<()> {
    for ty in ir.types_of(buffers) {
        let space = memory_space(ir, ty).and_then(|space| AddressSpace::from_attr(ir, space));
        let fits = is_memref(ir, ty) && space.is_none_or(|space| space == wanted);
        let (list, found) = (wanted.word(), || ir.type_text(ty));
        require!(fits, ir, op, "needs memrefs of that space in `{list}`, but has `{}`", found());
    }
    Ok(())
}
