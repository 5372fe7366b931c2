//! `gpu.launch_func`, with which a host starts a kernel.

use spirelet_form::SlotType::Same;
use spirelet_form::{
    ANY, Content, Form, Notation, Property, SEGMENT_SIZES, many, one, optional, set_segments,
};
use spirelet_ir::{
    Attr, AttrData, Ir, Op, OpState, Parser, Printer, Result, SymbolTables, Syntax, Type, Uses,
    Value,
};

use super::host::{DEPENDENCIES, WAIT};
use super::{Binary, Func, is_kernel, token};
use crate::classes::{I32, INT_OR_INDEX};
use crate::regions::check_types;
use crate::{func, operands};

pub(super) const COOPERATIVE: Property = Property::flag("cooperative");

pub(super) const LAUNCH_FUNC: Form = Form {
    operands: &[
        DEPENDENCIES,
        one("gridSizeX", INT_OR_INDEX),
        one("gridSizeY", Same("gridSizeX")),
        one("gridSizeZ", Same("gridSizeX")),
        one("blockSizeX", Same("gridSizeX")),
        one("blockSizeY", Same("gridSizeX")),
        one("blockSizeZ", Same("gridSizeX")),
        optional("clusterSizeX", Same("gridSizeX")),
        optional("clusterSizeY", Same("gridSizeX")),
        optional("clusterSizeZ", Same("gridSizeX")),
        optional("dynamicSharedMemorySize", I32),
        many("kernelOperands", ANY),
        optional("asyncObject", ANY),
    ],
    properties: &[Property::required("kernel", Content::Symbol), COOPERATIVE],
    text: Notation::Custom(&Syntax { parse, print }),
    rule: Some(check_plain),
    symbol_rule: Some(check_kernel),
    ..WAIT
};

/// The parts of a `gpu.launch_func`.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The symbol of the kernel: `@module::@name`.
    pub kernel: Attr,
    /// How many blocks there are along each axis.
    pub grid: [Value; 3],
    /// How many threads a block has along each axis.
    pub block: [Value; 3],
    /// The kernel's arguments.
    pub arguments: &'a [Value],
}

impl<'a> Launch<'a> {
    /// The parts of an op, if it is a launch.
    pub fn of(ir: &'a Ir, op: Op) -> Option<Self> {
        let sizes = ir.operands(op).get(operands(ir, op, DEPENDENCIES.name).len()..)?;
        let (&grid, rest) = sizes.split_first_chunk()?;
        let (kernel, arguments) = (ir.attr(op, "kernel")?, operands(ir, op, "kernelOperands"));
        Some(Self { kernel, grid, block: *rest.first_chunk()?, arguments })
    }
}

pub(super) fn check_plain(ir: &Ir, op: Op) -> Result<()> {
    let absent = ["clusterSizeX", "clusterSizeY", "clusterSizeZ", "asyncObject"];
    let is_plain = absent.iter().all(|slot| operands(ir, op, slot).is_empty());
    require!(is_plain, ir, op, "has a cluster size or a stream, and SPIR-V has neither");
    let is_cooperative = ir.attr(op, COOPERATIVE.name).is_some();
    require!(!is_cooperative, ir, op, "is cooperative, but SPIR-V has no barrier across a grid");
    Ok(())
}

/// Reads `async [%a, %b]`, in which both parts are optional, and returns the number of tokens.
pub(super) fn parse_waits(p: &mut Parser<'_>, state: &mut OpState) -> Result<usize> {
    let token = p.ir.intern_type(token());
    state.results.extend(p.eat_keyword("async").then_some(token));
    let waits = if p.at("[") { p.between("[", "]", Parser::operands)? } else { Uses::new() };
    state.operands.extend(p.resolve_all(&waits, token)?);
    Ok(waits.len())
}

/// Reads the size of dynamic workgroup memory, if it is next, and `cooperative`. Returns how many
/// operands that was.
pub(super) fn parse_options(p: &mut Parser<'_>, state: &mut OpState) -> Result<usize> {
    let has_memory = p.eat_keyword("dynamic_shared_memory_size");
    if has_memory {
        state.operands.push(p.operand().and_then(|bytes| p.resolve(bytes, Type::I32))?);
    }
    state.set_attr(COOPERATIVE.name, p.eat_keyword(COOPERATIVE.name).then_some(Attr::UNIT));
    Ok(has_memory.into())
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let waits = parse_waits(p, state)?;
    state.set_attr("kernel", p.symbol()?);
    let mut sizes = Uses::new();
    for keyword in ["blocks", "threads"] {
        p.expect_keyword(keyword)?;
        p.expect_keyword("in")?;
        sizes.extend(p.between("(", ")", Parser::operands_exactly::<3>)?);
    }
    let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
    state.operands.extend(p.resolve_all(&sizes, ty)?);
    let memory = parse_options(p, state)?;
    let mut arguments = Vec::new();
    if p.eat_keyword("args") {
        arguments = p.list("(", ")", |p| {
            let (argument, ty) = (p.operand()?, p.colon_type()?);
            p.resolve(argument, ty)
        })?;
    }
    let counts = [waits, 1, 1, 1, 1, 1, 1, 0, 0, 0, memory, arguments.len(), 0];
    set_segments(p.ir, state, &counts);
    state.operands.extend(arguments);
    p.attr_dict(state)
}

fn print(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, launch) = (p.ir, Launch::of(p.ir, op)?);
    let waits = operands(ir, op, DEPENDENCIES.name);
    p.text(if ir.result(op).is_some() { " async" } else { " " });
    if !waits.is_empty() {
        p.text(if ir.result(op).is_some() { " [" } else { "[" }).values(waits).text("]");
    }
    p.text(" ").attr(launch.kernel).text(" blocks in (").values(&launch.grid);
    p.text(") threads in (").values(&launch.block).text(") ");
    if ir.type_of(launch.grid[0]) != Type::INDEX {
        p.text(": ").ty(ir.type_of(launch.grid[0]));
    }
    for &bytes in operands(ir, op, "dynamicSharedMemorySize") {
        p.text(" dynamic_shared_memory_size ").value(bytes);
    }
    p.text(" ");
    if !launch.arguments.is_empty() {
        p.text("args(");
        p.separated(launch.arguments, |p, &it| p.value(it).text(" : ").ty(ir.type_of(it)));
        p.text(")");
    }
    p.attr_dict(op, &["kernel", SEGMENT_SIZES]);
    Some(())
}

fn check_kernel(ir: &Ir, op: Op, symbols: &SymbolTables) -> Result<()> {
    let Some(launch) = Launch::of(ir, op) else { return Ok(()) };
    // A binary has taken the place of the module, and says nothing of its kernels.
    if let AttrData::Symbol { root, .. } = *ir.attr_data(launch.kernel)
        && symbols.find(ir, op, root).is_some_and(|module| ir.kind(module) == Binary)
    {
        return Ok(());
    }
    let name = || ir.attr_text(launch.kernel);
    let Some(kernel) = symbols.resolve(ir, op, launch.kernel) else {
        return Err(ir.error(op, format!("launches `{}`, which is not defined", name())));
    };
    if !is_kernel(ir, kernel) {
        let error = ir.error(op, format!("launches `{}`, which is not a kernel", name()));
        return Err(error.with_help("write `kernel` after the function's arguments"));
    }
    if ir.kind(kernel) != Func {
        return Ok(());
    }
    let (inputs, _) = func::signature(ir, kernel);
    check_types(ir, op, ("passes", launch.arguments), ("the kernel takes", inputs))
}
