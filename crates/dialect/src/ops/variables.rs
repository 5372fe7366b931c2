//! Variables in functions and in modules.

use spirelet_form::SYMBOL_NAME;
use spirelet_grammar::StorageClass;
use spirelet_ir::SymbolTables;

use super::constants::is_constant;
use super::modules::{LINKAGE, resolve};
use super::vocabulary::*;
use crate::attrs::as_u32;
use crate::types::{pointee, storage_class};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::Variable], Form {
        operands: &[optional("initializer", ANY)],
        results: &[one("result", POINTER)],
        properties: &[CLASS],
        text: Custom(&Syntax { parse: parse_local, print: print_local }),
        rule: rule!(check_local),
        ..Form::EMPTY
    }),
    family(&[op::mlir::GlobalVariable], Form {
        properties: &[POINTER_TYPE, SYMBOL_NAME, INITIALIZER, LOCATION, BINDING, SET, BUILT_IN, LINKAGE],
        home: Habitat::Module,
        text: Custom(&Syntax { parse: parse_global, print: print_global }),
        rule: rule!(check_global),
        symbol_rule: Some(check_initializer),
        ..Form::EMPTY
    }),
    family(&[op::mlir::AddressOf], Form {
        results: &[one("result", POINTER)],
        properties: &[VARIABLE],
        home: Habitat::Function,
        text: Template(" $variable# : &result"),
        symbol_rule: Some(check_address),
        name_result: Some(name_address),
        ..Form::EMPTY
    }),
];

const CLASS: Property = Property::required("storage_class", Keyword(&Quoted(StorageClass::KIND)));
const POINTER_TYPE: Property = Property::required("type", Content::TYPE);
const INITIALIZER: Property = Property::optional("initializer", SYMBOL);
const LOCATION: Property = Property::optional("location", WORD);
const SET: Property = Property::optional("descriptor_set", WORD);
const BINDING: Property = Property::optional("binding", WORD);
const BUILT_IN: Property = Property::optional("built_in", Content::String);
const VARIABLE: Property = Property::required("variable", SYMBOL);

/// Reads `bind(0, 1) built_in("Position") {…} : !spirv.ptr<…>`, and returns the type.
fn parse_tail(p: &mut Parser<'_>, state: &mut OpState) -> Result<Type> {
    if p.eat_keyword("bind") {
        state.set_attr(SET.name, p.between("(", ",", |p| p.attr_of_type(Type::I32))?);
        state.set_attr(BINDING.name, p.attr_of_type(Type::I32)?);
        p.expect(")")?;
    }
    if p.eat_keyword("built_in") {
        p.between("(", ")", |p| BUILT_IN.parse(p, state))?;
    }
    p.attr_dict(state)?;
    p.expect(":")?;
    let (place, ty) = (p.place(), p.ty()?);
    pointee(p.ir, ty).map(|_| ty).ok_or_else(|| {
        let found = p.ir.type_text(ty);
        Error::new(format!("expected a pointer type, found `{found}`"))
            .with_help(format!("a variable has its address's type: `!spirv.ptr<{found}, …>`"))
            .at(place)
    })
}

fn print_tail(p: &mut Printer<'_>, op: Op, ty: Type, shown: &[&str]) -> Option<()> {
    let (ir, mut shown) = (p.ir, smallvec::SmallVec::<[&str; 6]>::from(shown));
    let number = |property: Property| as_u32(ir, ir.attr(op, property.name)?).map(|it| it as i32);
    if let (Some(set), Some(binding)) = (number(SET), number(BINDING)) {
        p.text(" bind(").int(set).text(", ").int(binding).text(")");
        shown.extend([SET.name, BINDING.name]);
    }
    if let Some(name) = BUILT_IN.get(ir, op) {
        p.text(" built_in(").attr(name).text(")");
        shown.push(BUILT_IN.name);
    }
    p.attr_dict(op, &shown).text(" : ").ty(ty);
    pointee(ir, ty).map(drop)
}

fn parse_local(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let initializer = p.eat_keyword("init").then(|| p.between("(", ")", Parser::operand));
    let (initializer, ty) = (initializer.transpose()?, parse_tail(p, state)?);
    if let Some((pointee, class)) = p.ir.as_pointer_type(ty) {
        state.operands.extend(p.resolve_all(initializer.as_slice(), pointee)?);
        state.set_attr(CLASS.name, p.ir.spirv_enum_attr(StorageClass::KIND, class.0));
    }
    state.results.push(ty);
    Ok(())
}

fn print_local(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, ty) = (p.ir, p.ir.result_type(op)?);
    let (pointee, _) = ir.as_pointer_type(ty).filter(|it| Some(it.1.0) == CLASS.number(ir, op))?;
    if let Some([initializer]) = ir.operands_exactly(op) {
        (ir.type_of(initializer) == pointee).then_some(())?;
        p.text(" init(").value(initializer).text(")");
    }
    print_tail(p, op, ty, &[CLASS.name])
}

fn check_local(it: CheckedOp<'_>) -> Result<()> {
    let CheckedOp { ir, op } = it;
    let classes = [storage_class(ir, it.result()), it.word(&CLASS).map(StorageClass)];
    if let Some(class) = classes.into_iter().flatten().find(|&it| it != StorageClass::Function) {
        return Err(it
            .error(format!("needs the storage class `Function`, found `{class}`"))
            .with_help("a variable of any other class is a `spirv.GlobalVariable`"));
    }
    let is_global =
        |value| ir.defining_op(value).is_some_and(|it| ir.kind(it) == op::mlir::AddressOf);
    if ir.operands(op).iter().any(|&value| !is_constant(ir, value) && !is_global(value)) {
        return Err(it
            .error("needs a constant or the address of a global variable as its initializer")
            .with_help("give it any other value with `spirv.Store`"));
    }
    if let Some(found) = [SET, BINDING, BUILT_IN].iter().find(|it| ir.attr(op, it.name).is_some()) {
        return Err(it.error(format!("has `{}`, which only a global variable may", found.name)));
    }
    if ir.attr(op, "aliased_pointer").and(ir.attr(op, "restrict_pointer")).is_some() {
        return Err(it.error("cannot have both `aliased_pointer` and `restrict_pointer`"));
    }
    Ok(())
}

fn parse_global(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.defined_symbol(state)?;
    if p.eat_keyword("initializer") {
        p.between("(", ")", |p| INITIALIZER.parse(p, state))?;
    }
    let ty = parse_tail(p, state)?;
    state.set_attr(POINTER_TYPE.name, p.ir.type_attr(ty));
    Ok(())
}

fn global_type(ir: &Ir, global: Op) -> Option<Type> {
    ir.as_type(ir.attr(global, POINTER_TYPE.name)?)
}

fn print_global(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    p.text(" ").symbol(ir.symbol_name(op)?);
    if ir.attr(op, INITIALIZER.name).is_some() {
        p.text(" initializer(").attr(INITIALIZER.get(ir, op)?).text(")");
    }
    print_tail(
        p,
        op,
        global_type(ir, op)?,
        &[SYMBOL_NAME.name, POINTER_TYPE.name, INITIALIZER.name],
    )
}

fn check_global(it: CheckedOp<'_>) -> Result<()> {
    let ty = global_type(it.ir, it.op).unwrap_or(Type::NONE);
    match it.ir.as_pointer_type(ty) {
        Some((_, class @ (StorageClass::Function | StorageClass::Generic))) => Err(it
            .error(format!("cannot have the storage class `{class}`"))
            .with_help("`Private` gives each invocation its own copy")),
        pointer => it.needs(pointer.is_some(), "a pointer type", ty),
    }
}

fn check_initializer(ir: &Ir, op: Op, symbols: &SymbolTables) -> Result<()> {
    if ir.attr(op, INITIALIZER.name).is_none() {
        return Ok(());
    }
    let wanted = "a constant or a global variable";
    resolve(ir, op, symbols, ir.attr(op, INITIALIZER.name), wanted, |it| it != op::mlir::Func)
        .map(drop)
}

fn check_address(ir: &Ir, op: Op, symbols: &SymbolTables) -> Result<()> {
    let (it, symbol) = (CheckedOp { ir, op }, ir.attr(op, VARIABLE.name));
    let global =
        resolve(ir, op, symbols, symbol, "a global variable", |it| it == op::mlir::GlobalVariable)?;
    global_type(ir, global).map_or(Ok(()), |ty| it.needs_type("its result", ty, it.result()))
}

fn name_address(ir: &Ir, op: Op, _: usize, name: &mut String) {
    if let Some(variable) = ir.attr(op, VARIABLE.name).and_then(|it| ir.as_symbol(it)) {
        name.extend([&ir.text(variable), "_addr"]);
    }
}
