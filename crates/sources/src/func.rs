//! The `func` dialect: functions, calls and returns.

use spirelet_form::{
    ANY, ARG_ATTRS, Content, FUNCTION_TYPE, Form, Notation, Property, RES_ATTRS, SYMBOL_NAME,
    check_interface_attrs, classes, function_type, many, one,
};
use spirelet_ir::{
    Attr, Dialect, DialectId, Ir, Op, OpKind, OpState, Parser, Printer, Result, SymbolTables,
    Syntax, Type,
};

use crate::regions::{check_arguments, check_types, parent};
use crate::shapes::{operand_type, result_type};
use crate::table::name_by_slot;

ops! {
    Func "func":
    Call "call" CALL,
    CallIndirect "call_indirect" CALL_INDIRECT,
    Constant "constant" CONSTANT + CONSTANT,
    Func "func" FUNC + ISOLATED,
    Return "return" RETURN,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Func, "func", &OPS);

classes! {
    FUNCTION "a function" |ir, ty| ir.as_function_type(ty).is_some(),
}

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

pub(crate) const VISIBILITY: Property = Property::optional(
    "sym_visibility",
    Content::Other("`public`, `private` or `nested`", |ir, attr| {
        ir.as_string(attr).is_some_and(|text| VISIBILITIES.contains(&&*ir.text(text)))
    }),
);
const NO_INLINE: Property = Property::flag("no_inline");

const FUNC: Form = Form {
    properties: &[SYMBOL_NAME, FUNCTION_TYPE, VISIBILITY, ARG_ATTRS, RES_ATTRS, NO_INLINE],
    regions: (1, 1),
    text: Notation::Custom(&Syntax { parse: parse_func, print: print_func }),
    rule: Some(check_func),
    sets_default_dialect: true,
    ..Form::EMPTY
};

const RETURN: Form = Form { rule: Some(|ir, op| check_return(ir, op, Func)), ..Form::YIELD };

const CALL: Form = Form {
    operands: &[many("operands", ANY)],
    results: &[many("results", ANY)],
    properties: &[Property::required("callee", Content::Symbol), ARG_ATTRS, RES_ATTRS, NO_INLINE],
    text: Notation::Template(" $callee($operands)# : ~"),
    symbol_rule: Some(|ir, op, symbols| {
        let (inputs, results) = signature(ir, callee(ir, op, "callee", symbols)?);
        check_call(ir, op, 0, inputs, results)
    }),
    ..Form::EMPTY
};

const CALL_INDIRECT: Form = Form {
    operands: &[one("callee", FUNCTION), many("callee_operands", ANY)],
    results: &[many("results", ANY)],
    properties: &[ARG_ATTRS, RES_ATTRS],
    text: Notation::Custom(&Syntax { parse: parse_call_indirect, print: print_call_indirect }),
    rule: Some(|ir, op| {
        let (inputs, results) = ir.as_function_type(operand_type(ir, op, 0)).unwrap_or_default();
        check_call(ir, op, 1, inputs, results)
    }),
    ..Form::EMPTY
};

const CONSTANT: Form = Form {
    results: &[one("f", FUNCTION)],
    properties: &[Property::required("value", Content::Symbol)],
    text: Notation::Template("# $value : &f"),
    symbol_rule: Some(|ir, op, symbols| {
        let actual = signature(ir, callee(ir, op, "value", symbols)?);
        let agrees = ir.as_function_type(result_type(ir, op)) == Some(actual);
        require!(agrees, ir, op, "has another type than the function that it names");
        Ok(())
    }),
    name_result: Some(name_by_slot),
    ..Form::PURE
};

/// The types of the arguments and results of a `func.func` or `gpu.func`.
pub fn signature(ir: &Ir, function: Op) -> (&[Type], &[Type]) {
    function_type(ir, function).unwrap_or_default()
}

fn parse_func(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    if let Some(visibility) = VISIBILITIES.into_iter().find(|word| p.eat_keyword(word)) {
        state.set_attr(VISIBILITY.name, p.ir.string_attr(visibility));
    }
    let signature = p.function_signature(state)?;
    p.attr_dict_after_keyword(state)?;
    let body = p.place();
    let has_body = p.at("{");
    p.function_body(state, &signature)?;
    if has_body && state.regions.iter().all(|&region| p.ir.blocks(region).is_empty()) {
        let error = spirelet_ir::Error::new("the body of a function cannot be empty").at(body);
        return Err(error.with_help("end it with `return`"));
    }
    Ok(())
}

fn print_func(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    if let Some(visibility) = ir.attr(op, VISIBILITY.name) {
        p.text(" ").text(&ir.text(ir.as_string(visibility)?));
    }
    let elided = [&Printer::SIGNATURE_ATTRS[..], &[VISIBILITY.name]].concat();
    p.text(" ").function_signature(op)?.attr_dict_after_keyword(op, &elided).function_body(op);
    Some(())
}

fn parse_call_indirect(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (callee, arguments) = (p.operand()?, p.between("(", ")", Parser::operands)?);
    p.attr_dict(state)?;
    p.expect(":")?;
    let (inputs, results) = p.functional_type()?;
    let ty = p.ir.function_type(&inputs, &results);
    state.operands.push(p.resolve(callee, ty)?);
    state.operands.extend(p.resolve_each(&arguments, &inputs)?);
    state.results.extend(results);
    Ok(())
}

fn print_call_indirect(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let (&callee, arguments) = ir.operands(op).split_first()?;
    p.text(" ").value(callee).text("(").values(arguments).text(")").attr_dict(op, &[]);
    p.text(" : ").ty(ir.type_of(callee));
    Some(())
}

fn check_func(ir: &Ir, op: Op) -> Result<()> {
    check_interface_attrs(ir, op)?;
    if let Some(body) = ir.body(op) {
        return check_arguments(ir, op, body, signature(ir, op).0);
    }
    let visibility = ir.attr(op, VISIBILITY.name).and_then(|attr| ir.as_string(attr));
    if visibility.is_none_or(|text| ir.bytes(text) == b"public") {
        let error = ir.error(op, "has no body, so it cannot be public");
        return Err(error.with_help("write `func.func private`"));
    }
    Ok(())
}

/// The rule for an op that returns from a function of the given kind.
pub(crate) fn check_return(ir: &Ir, op: Op, function: OpKind) -> Result<()> {
    let (_, results) = signature(ir, parent(ir, op, &[function])?);
    check_types(ir, op, ("returns", ir.operands(op)), ("the function declares", results))
}

fn callee(ir: &Ir, op: Op, property: &str, symbols: &SymbolTables) -> Result<Op> {
    let symbol = ir.attr(op, property).unwrap_or(Attr::UNIT);
    symbols.resolve(ir, op, symbol).filter(|&it| ir.kind(it) == Func).ok_or_else(|| {
        ir.error(op, format!("names `{}`, which is no `func.func` here", ir.attr_text(symbol)))
    })
}

fn check_call(ir: &Ir, op: Op, first: usize, inputs: &[Type], results: &[Type]) -> Result<()> {
    check_types(ir, op, ("passes", &ir.operands(op)[first..]), ("the callee takes", inputs))?;
    let values: Vec<_> = ir.results(op).collect();
    check_types(ir, op, ("expects", &values), ("the callee returns", results))
}
