//! Functions, calls, and the graphs of `SPV_ARM_graph`.

use spirelet_grammar::FunctionControl;
use spirelet_ir::SymbolTables;

use super::modules::resolve;
use super::vocabulary::*;
use crate::attrs::Linkage;
use crate::enums::{self, PrintEnum};
use property::{ARG_ATTRS, Content, NUMBER, RES_ATTRS, SYM_NAME, SYMBOL};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    Family { regions: 1, ..family(&[op::mlir::Func]) }
        .with(&[FUNCTION_TYPE, ARG_ATTRS, RES_ATTRS, SYM_NAME, CONTROL, LINKAGE])
        .inside(Home::Module)
        .written_by(parse_function, print_function)
        .rule(check_function),
    Family { result: Some(optional("result", VALUE)), ..family(&[op::FunctionCall]) }
        .takes(&[many("argument", VALUE)])
        .with(&[CALLEE, ARG_ATTRS, RES_ATTRS])
        .inside(Home::Function)
        .written(&[SPACE, Attr(&CALLEE), Text("("), Rest("", ""), Text(")"), Dict, COLON, Signature])
        .symbol_rule(check_call),
    Family { regions: 1, ..family(&[op::GraphARM]) }
        .with(&[FUNCTION_TYPE, ARG_ATTRS, RES_ATTRS, SYM_NAME, IS_ENTRY_POINT])
        .inside(Home::Module)
        .written_by(parse_function, print_function)
        .rule(check_graph),
    family(&[op::GraphConstantARM])
        .gives(TENSOR, Free)
        .with(&[required("graph_constant_id", NUMBER)])
        .inside(IN_GRAPH)
        .written(NULLARY),
    family(&[op::mlir::GraphOutputs])
        .takes(&[many("output", TENSOR)])
        .inside(IN_GRAPH)
        .written(&[Rest(" ", ""), Dict, RestTypes(" : ")])
        .rule(check_outputs),
];

const IN_GRAPH: Home = Home::Parent(&[op::GraphARM]);
const CALLEE: Property = required("callee", SYMBOL);
const CONTROL: Property = enumerated("function_control", FunctionControl::KIND);

const FUNCTION_TYPE: Property = required(
    "function_type",
    Content::Other("a function type", |ir, it| {
        ir.as_type(it).is_some_and(|ty| ir.as_function_type(ty).is_some())
    }),
);

pub(super) const LINKAGE: Property = required(
    "linkage_attributes",
    Content::Other("a `#spirv.linkage_attributes<…>`", |ir, it| {
        Linkage::from_attr(ir, it).is_some()
    }),
)
.optional();

const IS_ENTRY_POINT: Property = required(
    "entry_point",
    Content::Other("a boolean", |ir, it| ir.attr_type(it) == Some(Type::I1)),
)
.optional();

/// The inputs and results of a function or a graph.
pub(super) fn function_type(ir: &Ir, op: Op) -> Option<(&[Type], &[Type])> {
    ir.as_function_type(ir.as_type(ir.attr(op, FUNCTION_TYPE.name)?)?)
}

/// Reads `@name(%a: i32) -> f32 "None" attributes {…} { … }`. A graph has no control mask.
fn parse_function(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let signature = p.function_signature(state)?;
    if state.kind == op::mlir::Func {
        let control = enums::parse_quoted(p, FunctionControl::KIND)?;
        state.set_attr(CONTROL.name, p.ir.spirv_enum_attr(FunctionControl::KIND, control));
    }
    p.attr_dict_after_keyword(state)?;
    p.function_body(state, &signature)
}

fn print_function(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let (inputs, _) = function_type(ir, op)?;
    let is_plain =
        |entry| ir.arguments(entry).len() == inputs.len() && ir.first_op(entry).is_some();
    ir.body(op).is_none_or(is_plain).then_some(())?;
    p.text(" ").function_signature(op)?;
    let mut shown = Printer::SIGNATURE_ATTRS.to_vec();
    if ir.kind(op) == op::mlir::Func {
        p.quoted_enumerant(FunctionControl::KIND, CONTROL.word(ir, op)?);
        shown.push(CONTROL.name);
    }
    p.attr_dict_after_keyword(op, &shown).function_body(op);
    Some(())
}

/// Fails unless two lists of types are equal.
fn check_types(
    it: Subject<'_>,
    what: &str,
    wanted: &[Type],
    found: impl Iterator<Item = Type> + Clone,
) -> Result<()> {
    if found.clone().eq(wanted.iter().copied()) {
        return Ok(());
    }
    let (wanted, found) = (it.ir.types_text(wanted.iter().copied()), it.ir.types_text(found));
    Err(it.error(format!("needs the {what} ({wanted}), found ({found})")))
}

/// Checks the attributes of `wanted` arguments or results.
fn check_dicts(it: Subject<'_>, property: &Property, wanted: usize) -> Result<()> {
    let (ir, list) = (it.ir, property.name);
    let Some(dicts) = property.get(ir, it.op).and_then(|it| ir.as_array(it)) else { return Ok(()) };
    if dicts.len() != wanted {
        let found = dicts.len();
        return Err(it.error(format!("needs {wanted} dictionaries in `{list}`, found {found}")));
    }
    let mut entries = dicts.iter().flat_map(|&it| ir.as_dict(it)).flat_map(|it| ir.entries(it));
    match entries.find(|entry| !ir.bytes(entry.0).contains(&b'.')) {
        Some(&(name, _)) => Err(it.error(format!(
            "takes only attributes with a dialect prefix in its signature, found {:?}",
            ir.text(name)
        ))),
        None => Ok(()),
    }
}

/// Checks what functions and graphs share, and returns the inputs and results.
fn check_signature(it: Subject<'_>) -> Result<(&[Type], &[Type])> {
    let Subject { ir, op } = it;
    let (inputs, results) = function_type(ir, op).unwrap_or_default();
    check_dicts(it, &ARG_ATTRS, inputs.len())?;
    check_dicts(it, &RES_ATTRS, results.len())?;
    if let Some(entry) = ir.body(op) {
        check_types(it, "arguments", inputs, ir.types_of(ir.arguments(entry)))?;
    }
    Ok((inputs, results))
}

fn check_function(it: Subject<'_>) -> Result<()> {
    match check_signature(it)?.1.len() {
        0 | 1 => Ok(()),
        count => Err(it
            .error(format!("returns at most one value, not {count}"))
            .with_help("return a struct of them")),
    }
}

fn check_call(ir: &Ir, op: Op, symbols: &SymbolTables) -> Result<()> {
    let (it, symbol) = (Subject { ir, op }, ir.attr(op, CALLEE.name));
    let callee = resolve(ir, op, symbols, symbol, "a `spirv.func`", |it| it == op::mlir::Func)?;
    let Some((inputs, results)) = function_type(ir, callee) else { return Ok(()) };
    check_types(it, "arguments", inputs, ir.types_of(ir.operands(op)))?;
    // A call that returns nothing has a result of type `none` when something names it.
    check_types(
        it,
        "results",
        results,
        ir.result_type(op).filter(|&ty| ty != Type::NONE).into_iter(),
    )
}

fn check_graph(it: Subject<'_>) -> Result<()> {
    let (inputs, results) = check_signature(it)?;
    if results.is_empty() {
        return Err(it.error("needs at least one result"));
    }
    let check =
        |&ty: &Type| it.needs((TENSOR.holds)(it.ir, ty), "tensors as inputs and results", ty);
    inputs.iter().chain(results).try_for_each(check)
}

fn check_outputs(it: Subject<'_>) -> Result<()> {
    let Subject { ir, op } = it;
    let (_, results) =
        ir.parent_op(op).and_then(|graph| function_type(ir, graph)).unwrap_or_default();
    check_types(it, "outputs", results, ir.types_of(ir.operands(op)))
}
