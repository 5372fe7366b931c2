//! The builtin dialect's two ops.

use crate::{
    Block, Dialect, DialectId, Ir, Op, OpDef, OpKind, OpState, Parser, Printer, Result, Syntax,
    Traits,
};

/// The attribute in which an unregistered op keeps its `<{…}>`. No text can spell this name.
pub(crate) const OPAQUE_PROPERTIES: &str = "";

/// `module`.
pub const MODULE: OpKind = OpKind::new(DialectId::Builtin, 0);
/// `unrealized_conversion_cast`, which joins converted code to code that is not.
pub const UNREALIZED_CAST: OpKind = OpKind::new(DialectId::Builtin, 1);

pub(crate) static DIALECT: Dialect = Dialect::new(
    DialectId::Builtin,
    "builtin",
    &[
        OpDef {
            traits: Traits::ISOLATED
                .and(Traits::SYMBOL_TABLE)
                .and(Traits::NO_TERMINATOR)
                .and(Traits::GRAPH),
            properties: &["sym_name", "sym_visibility"],
            syntax: Some(&Syntax { parse: parse_module, print: print_module }),
            verify: Some(verify_module),
            sets_default_dialect: true,
            ..OpDef::new("builtin.module")
        },
        OpDef {
            traits: Traits::PURE,
            syntax: Some(&Syntax { parse: parse_cast, print: print_cast }),
            ..OpDef::new("builtin.unrealized_conversion_cast")
        },
    ],
);

/// A detached `module` around `body`.
pub fn module_around(ir: &mut Ir, body: Block) -> Op {
    let region = ir.new_region();
    ir.append_block(region, body);
    ir.create(&OpState::new(MODULE).region(region))
}

fn parse_module(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    if p.at("@") {
        p.defined_symbol(state)?;
    }
    p.module_body(state)
}

fn print_module(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let &[region] = p.ir.regions(op) else { return None };
    if p.ir.attr(op, "sym_name").is_some() {
        let name = p.ir.symbol_name(op)?;
        p.text(" ").symbol(name);
    }
    p.attr_dict_after_keyword(op, &["sym_name"]).text(" ").region(region);
    Some(())
}

fn verify_module(ir: &Ir, op: Op) -> Result<()> {
    let one_block = matches!(ir.regions(op), &[region] if ir.blocks(region).len() == 1);
    if !one_block || ir.body(op).is_some_and(|body| !ir.arguments(body).is_empty()) {
        return Err(ir.error(op, "needs one region of one block, with no arguments"));
    }
    if !ir.operands(op).is_empty() || ir.results(op).len() > 0 {
        return Err(ir.error(op, "takes no operand and has no result"));
    }
    for &(name, _) in ir.entries(ir.attrs(op)) {
        let name = ir.text(name);
        if !name.contains('.') && !ir.def(op).properties.contains(&&*name) {
            let message = format!("takes only attributes with a dialect prefix, but has {name:?}");
            return Err(ir.error(op, message));
        }
    }
    Ok(())
}

fn parse_cast(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    state.operands.extend(p.typed_operands()?);
    p.expect_keyword("to")?;
    state.results.extend(p.types()?);
    p.attr_dict(state)
}

fn print_cast(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    ir.results(op).next()?;
    if !ir.operands(op).is_empty() {
        p.text(" ").typed_values(ir.operands(op));
    }
    p.text(" to ").types(ir.result_types(op)).attr_dict(op, &[]);
    Some(())
}
