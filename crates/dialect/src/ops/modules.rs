//! Modules, their entry points, and the symbols that they define.

use hashbrown::HashSet;
use spirelet_form::SYMBOL_NAME;
use spirelet_grammar::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, LinkageType, MemoryModel,
    OperandKind, Version,
};
use spirelet_ir::{DialectId, OpKind, SymbolTables};

use super::vocabulary::*;
use crate::attrs::{Linkage, TargetEnv, VceTriple};
use crate::enums::{self, PrintEnum};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::mlir::Module], Form {
        properties: &[ADDRESSING, MEMORY, REQUIRES, Property::optional(SYMBOL_NAME.name, SYMBOL_NAME.content)],
        regions: (1, 1),
        text: Custom(&Syntax { parse: parse_module, print: print_module }),
        rule: rule!(check_body),
        region_rule: Some(check_contents),
        ..Form::EMPTY
    }),
    family(&[op::EntryPoint], Form {
        properties: &[STAGE, FUNCTION, INTERFACE],
        text: Template(" $execution_model $fn$interface"),
        symbol_rule: Some(check_entry_point),
        ..DECLARATION
    }),
    family(&[op::GraphEntryPointARM], Form {
        properties: &[FUNCTION, INTERFACE],
        text: Template(" $fn$interface"),
        ..DECLARATION
    }),
    family(&[op::ExecutionMode], Form {
        properties: &[FUNCTION, MODE, VALUES],
        text: Template(" $fn $execution_mode$values"),
        ..DECLARATION
    }),
    family(&[op::ExecutionModeId], Form {
        properties: &[FUNCTION, MODE, IDS],
        text: Template(" $fn $execution_mode $values"),
        ..DECLARATION
    }),
];

const DECLARATION: Form = Form { home: Habitat::Module, ..Form::EMPTY };

const ADDRESSING: Property =
    Property::required("addressing_model", Keyword(&Angled(AddressingModel::KIND)));
const MEMORY: Property = Property::required("memory_model", Keyword(&Angled(MemoryModel::KIND)));
const STAGE: Property =
    Property::required("execution_model", Keyword(&Quoted(ExecutionModel::KIND)));
const MODE: Property = Property::required("execution_mode", Keyword(&Quoted(ExecutionMode::KIND)));
const FUNCTION: Property = Property::required("fn", SYMBOL);
const REQUIRES: Property = Property::optional(
    "vce_triple",
    Content::Other("a `#spirv.vce<…>`", |ir, it| VceTriple::from_attr(ir, it).is_some()),
);

/// `, @input, @output`.
const TRAILING_SYMBOLS: AttrSyntax = AttrSyntax {
    content: SYMBOLS,
    start: ",",
    parse: |p| parse_trailing(p, Parser::symbol),
    print: print_trailing,
};

/// `, 8, 8, 1`.
const TRAILING_WORDS: AttrSyntax = AttrSyntax {
    content: WORDS,
    parse: |p| parse_trailing(p, |p| p.attr_of_type(Type::I32)),
    ..TRAILING_SYMBOLS
};

/// `@width, @height, @depth`. Only the generic form has a spelling for other constants.
const IDS: Property = Property::required(
    "values",
    Content::Spelled(&AttrSyntax {
        content: Content::LIST,
        start: "@",
        parse: |p| {
            let mut symbols = Vec::new();
            p.separated(|p| p.symbol().map(|symbol| symbols.push(symbol)))?;
            Ok(p.ir.array_attr(symbols))
        },
        print: |p, list| {
            let symbols =
                p.ir.as_array(list).filter(|it| !it.is_empty() && SYMBOLS.holds(p.ir, list))?;
            p.separated(symbols.iter().copied(), Printer::attr);
            Some(())
        },
    }),
);

const INTERFACE: Property = Property::required("interface", Content::Spelled(&TRAILING_SYMBOLS));
const VALUES: Property = Property::required("values", Content::Spelled(&TRAILING_WORDS));

const MODELS: [(&str, OperandKind); 2] =
    [(ADDRESSING.name, AddressingModel::KIND), (MEMORY.name, MemoryModel::KIND)];

/// How far into a module to look for a misspelled symbol, so that many errors take linear time.
const MOST_CANDIDATES: usize = 1000;

/// The addressing model of the module around `op`.
pub(super) fn addressing_model(ir: &Ir, op: Op) -> Option<AddressingModel> {
    ADDRESSING.number(ir, ir.enclosing(op, op::mlir::Module)?).map(AddressingModel)
}

/// The `requires` clause of the module around `op`.
fn requirements(ir: &Ir, op: Op) -> Option<VceTriple> {
    VceTriple::from_attr(ir, ir.attr(ir.enclosing(op, op::mlir::Module)?, REQUIRES.name)?)
}

/// Whether the module around `op` declares any of these capabilities.
pub(super) fn declares(ir: &Ir, op: Op, wanted: &[Capability]) -> bool {
    requirements(ir, op).is_some_and(|vce| vce.capabilities.iter().any(|it| wanted.contains(it)))
}

/// The version that `op` is written for: its module's, or its target's, or outside any module the
/// first. A module with neither is free to take the version that it needs.
pub(super) fn version(ir: &Ir, op: Op) -> Option<Version> {
    let stated = requirements(ir, op).or_else(|| Some(TargetEnv::around(ir, op)?.vce));
    let default = ir.enclosing(op, op::mlir::Module).is_none().then_some(Version::V1_0);
    stated.map(|vce| vce.version).or(default)
}

/// The op that `symbol` names, which must be of the `wanted` kind.
#[inline]
pub(super) fn resolve(
    ir: &Ir,
    user: Op,
    symbols: &SymbolTables,
    symbol: Option<Attr>,
    wanted: &str,
    is_wanted: impl Fn(OpKind) -> bool,
) -> Result<Op> {
    let symbol = symbol.unwrap_or(Attr::UNIT);
    match symbols.resolve(ir, user, symbol) {
        Some(found) if is_wanted(ir.kind(found)) => Ok(found),
        Some(found) => {
            let (symbol, found) = (ir.attr_text(symbol), ir.name(found));
            Err(ir.error(user, format!("needs {wanted}, but `{symbol}` is a `{found}`")))
        }
        None => {
            let module = ir.enclosing(user, op::mlir::Module);
            let known: Vec<String> = (module.into_iter().flat_map(|it| ir.body_ops(it)))
                .take(MOST_CANDIDATES)
                .filter(|&it| is_wanted(ir.kind(it)))
                .filter_map(|it| Some(format!("@{}", ir.text(ir.symbol_name(it)?).escape_debug())))
                .collect();
            let symbol = ir.attr_text(symbol);
            Err(ir
                .error(user, format!("needs {wanted}, but its module has no `{symbol}`"))
                .suggest(&symbol, known.iter().map(String::as_str)))
        }
    }
}

/// Reads `@name Logical GLSL450 requires #spirv.vce<…> attributes {…} { … }`.
fn parse_module(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    if p.at("@") {
        p.defined_symbol(state)?;
    }
    for (name, kind) in MODELS {
        let model = enums::parse_bare(p, kind)?;
        state.set_attr(name, p.ir.spirv_enum_attr(kind, model));
    }
    if p.eat_keyword("requires") {
        REQUIRES.parse(p, state)?;
    }
    p.module_body(state)
}

fn print_module(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    check_body(CheckedOp { ir, op }).ok()?;
    if ir.attr(op, SYMBOL_NAME.name).is_some() {
        p.text(" ").symbol(ir.symbol_name(op)?);
    }
    for (name, kind) in MODELS {
        p.text(" ").enumerant(kind, ir.as_spirv_enum(ir.attr(op, name)?, kind)?);
    }
    if ir.attr(op, REQUIRES.name).is_some() {
        p.text(" requires ").attr(REQUIRES.get(ir, op)?);
    }
    let shown = [SYMBOL_NAME.name, ADDRESSING.name, MEMORY.name, REQUIRES.name];
    p.attr_dict_after_keyword(op, &shown).text(" ").region(ir.regions(op)[0]);
    Some(())
}

fn check_body(it: CheckedOp<'_>) -> Result<()> {
    match *it.ir.blocks(it.ir.regions(it.op)[0]) {
        [body] if it.ir.arguments(body).is_empty() => Ok(()),
        _ => Err(it.error("needs exactly one block, with no arguments")),
    }
}

fn check_contents(ir: &Ir, module: Op) -> Result<()> {
    let mut entry_points = HashSet::new();
    for op in ir.body_ops(module) {
        check_dialect(ir, op)?;
        if ir.kind(op) == op::mlir::Func {
            check_definition(ir, op)?;
        } else if ir.kind(op) == op::EntryPoint
            && !entry_points
                .insert([STAGE.name, FUNCTION.name, "entry_name"].map(|it| ir.attr(op, it)))
        {
            return Err(
                ir.error(op, "repeats an earlier entry point of the same stage and function")
            );
        }
    }
    Ok(())
}

#[inline]
fn check_dialect(ir: &Ir, op: Op) -> Result<()> {
    if ir.kind(op).dialect == DialectId::Spirv || ir.name(op).starts_with("spirv.") {
        return Ok(());
    }
    Err(ir.error(op, "cannot stand in a `spirv.module`, which holds only `spirv` ops"))
}

fn check_definition(ir: &Ir, function: Op) -> Result<()> {
    let linkage = LINKAGE.get(ir, function).and_then(|it| Linkage::from_attr(ir, it));
    if ir.body(function).is_none() && linkage.is_none_or(|it| it.kind != LinkageType::Import) {
        return Err(ir.error(function, "has no body, and is not imported").with_help(
            "add `attributes {linkage_attributes = \
             #spirv.linkage_attributes<linkage_name = \"…\", linkage_type = <Import>>}`",
        ));
    }
    let blocks = ir.regions(function).iter().flat_map(|&region| ir.blocks(region));
    blocks.flat_map(|&block| ir.ops(block)).try_for_each(|op| check_dialect(ir, op))
}

/// Reads any number of items, each after a comma, as one array.
fn parse_trailing<'a>(
    p: &mut Parser<'a>,
    item: fn(&mut Parser<'a>) -> Result<Attr>,
) -> Result<Attr> {
    let items: Result<Vec<_>> = std::iter::from_fn(|| p.eat(",").then(|| item(p))).collect();
    Ok(p.ir.array_attr(items?))
}

fn print_trailing(p: &mut Printer<'_>, list: Attr) -> Option<()> {
    p.ir.as_array(list)?.iter().for_each(|&item| _ = p.text(", ").attr_without_type(item));
    Some(())
}

/// As in MLIR, only a `spirv.module` must define what its entry points name.
fn check_entry_point(ir: &Ir, op: Op, symbols: &SymbolTables) -> Result<()> {
    if ir.enclosing(op, op::mlir::Module).is_none() {
        return Ok(());
    }
    let function = ir.attr(op, FUNCTION.name);
    resolve(ir, op, symbols, function, "a `spirv.func`", |it| it == op::mlir::Func)?;
    let is_variable = |kind| matches!(kind, op::mlir::GlobalVariable | op::UntypedVariableKHR);
    let interface = INTERFACE.get(ir, op).and_then(|it| ir.as_array(it)).unwrap_or_default();
    interface.iter().try_for_each(|&symbol| {
        resolve(ir, op, symbols, Some(symbol), "a global variable", is_variable).map(drop)
    })
}

pub(super) const LINKAGE: Property = Property::optional(
    "linkage_attributes",
    Content::Other("a `#spirv.linkage_attributes<…>`", |ir, it| {
        Linkage::from_attr(ir, it).is_some()
    }),
);
