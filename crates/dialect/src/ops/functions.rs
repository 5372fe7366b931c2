//! Functions, calls, and the graphs of `SPV_ARM_graph`.

use spirelet_form::{
    ARG_ATTRS, FUNCTION_TYPE, RES_ATTRS, SYMBOL_NAME, check_interface_attrs, function_type,
};
use spirelet_grammar::FunctionControl;
use spirelet_ir::SymbolTables;

use super::modules::{LINKAGE, resolve};
use super::vocabulary::*;
use crate::enums::PrintEnum;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::mlir::Func], FUNCTION),
    family(&[op::FunctionCall], Form {
        operands: &[many("arguments", VALUE)],
        results: &[optional("result", VALUE)],
        properties: &[CALLEE, ARG_ATTRS, RES_ATTRS],
        home: Habitat::Function,
        text: Template(" $callee($arguments)# : ~"),
        symbol_rule: Some(check_call),
        ..Form::EMPTY
    }),
    family(&[op::GraphARM], Form {
        properties: &[FUNCTION_TYPE, ARG_ATTRS, RES_ATTRS, SYMBOL_NAME, IS_ENTRY_POINT],
        rule: rule!(check_graph),
        ..FUNCTION
    }),
    family(&[op::GraphConstantARM], Form {
        results: &[one("result", TENSOR)],
        properties: &[Property::required("graph_constant_id", WORD)],
        home: IN_GRAPH,
        text: Template("# : &result"),
        ..Form::EMPTY
    }),
    family(&[op::mlir::GraphOutputs], Form {
        operands: &[many("outputs", TENSOR)],
        home: IN_GRAPH,
        text: Template("{ $outputs}#{ : &outputs}"),
        rule: rule!(check_outputs),
        ..Form::EMPTY
    }),
];

const FUNCTION: Form = Form {
    properties: &[FUNCTION_TYPE, ARG_ATTRS, RES_ATTRS, SYMBOL_NAME, CONTROL, LINKAGE],
    regions: (1, 1),
    home: Habitat::Module,
    text: Custom(&Syntax { parse: parse_function, print: print_function }),
    rule: rule!(check_function),
    ..Form::EMPTY
};

pub(super) const IN_GRAPH: Habitat = Habitat::Parent(&[op::GraphARM]);
const CALLEE: Property = Property::required("callee", SYMBOL);
const CONTROL: Property =
    Property::required("function_control", Keyword(&Quoted(FunctionControl::KIND)));

const IS_ENTRY_POINT: Property = Property::optional("entry_point", Content::Int(Type::I1));

/// Reads `@name(%a: i32) -> f32 "None" attributes {…} { … }`. A graph has no control mask.
fn parse_function(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let signature = p.function_signature(state)?;
    if state.kind == op::mlir::Func {
        CONTROL.parse(p, state)?;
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
    let [name, ty, inputs, results] = Printer::SIGNATURE_ATTRS;
    let mut shown = &[name, ty, inputs, results, CONTROL.name][..];
    if ir.kind(op) == op::mlir::Func {
        p.quoted_enumerant(FunctionControl::KIND, CONTROL.number(ir, op)?);
    } else {
        shown = &Printer::SIGNATURE_ATTRS;
    }
    p.attr_dict_after_keyword(op, shown).function_body(op);
    Some(())
}

/// Fails unless two lists of types are equal.
fn check_types(
    it: CheckedOp<'_>,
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

/// Checks what functions and graphs share, and returns the inputs and results.
fn check_signature(it: CheckedOp<'_>) -> Result<(&[Type], &[Type])> {
    let CheckedOp { ir, op } = it;
    let (inputs, results) = function_type(ir, op).unwrap_or_default();
    check_interface_attrs(ir, op)?;
    if let Some(entry) = ir.body(op) {
        check_types(it, "arguments", inputs, ir.types_of(ir.arguments(entry)))?;
    }
    Ok((inputs, results))
}

fn check_function(it: CheckedOp<'_>) -> Result<()> {
    match check_signature(it)?.1.len() {
        0 | 1 => Ok(()),
        count => Err(it
            .error(format!("returns at most one value, not {count}"))
            .with_help("return a struct of them")),
    }
}

fn check_call(ir: &Ir, op: Op, symbols: &SymbolTables) -> Result<()> {
    let (it, symbol) = (CheckedOp { ir, op }, ir.attr(op, CALLEE.name));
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

fn check_graph(it: CheckedOp<'_>) -> Result<()> {
    let (inputs, results) = check_signature(it)?;
    if results.is_empty() {
        return Err(it.error("needs at least one result"));
    }
    let check = |&ty: &Type| it.needs(is_tensor(it.ir, ty), "tensors as inputs and results", ty);
    inputs.iter().chain(results).try_for_each(check)
}

fn check_outputs(it: CheckedOp<'_>) -> Result<()> {
    let CheckedOp { ir, op } = it;
    let (_, results) =
        ir.parent_op(op).and_then(|graph| function_type(ir, graph)).unwrap_or_default();
    check_types(it, "outputs", results, ir.types_of(ir.operands(op)))
}
