//! Specialization constants, and the operations on them.

use spirelet_grammar::{Capability, Class as Section};
use spirelet_ir::{Attr as Attribute, Cursor, OpKind, SymbolTables};

use super::composites::check_constituents;
use super::constants::is_constant;
use super::modules::{declares, resolve};
use super::vocabulary::*;
use crate::instruction_of;
use crate::types::{is_composite, is_scalar, member_type};
use property::{ANYTHING, SYM_NAME, SYMBOL, SYMBOLS, TYPE};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::SpecConstant])
        .with(&[SYM_NAME, DEFAULT])
        .inside(Home::Module)
        .written_by(parse_specialized, print_specialized)
        .rule(check_specialized),
    SPECIALIZED_COMPOSITE,
    SPECIALIZED_COMPOSITE
        .of(&[op::SpecConstantCompositeReplicateEXT])
        .with(&[COMPOSITE_TYPE, SYM_NAME, CONSTITUENT]),
    family(&[op::mlir::ReferenceOf])
        .gives(VALUE, Free)
        .with(&[REFERENCED])
        .written(&[SPACE, Attr(&REFERENCED), Dict, COLON, ResultType])
        .symbol_rule(|ir, op, symbols| {
            let it = Subject { ir, op };
            let ty = constant_type(it, symbols, ir.attr(op, REFERENCED.name))?;
            it.needs_type("its result", ty, it.result())
        }),
    family(&[op::mlir::SpecConstantOperation])
        .gives(ANY, Free)
        .inside(Home::Function)
        .written_by(parse_operation, print_operation)
        .region(check_operation),
    family(&[op::mlir::Yield])
        .takes(&[one("operand", ANY)])
        .inside(Home::Parent(&[op::mlir::SpecConstantOperation]))
        .written(&[Dict, SPACE, Operand(0), COLON, TypeOf(0)]),
];

const DEFAULT: Property = required("default_value", ANYTHING);
const COMPOSITE_TYPE: Property = required("type", TYPE);
const CONSTITUENTS: Property = required("constituents", SYMBOLS);
const CONSTITUENT: Property = required("constituent", SYMBOL);
const REFERENCED: Property = required("spec_const", SYMBOL);
const SPEC_ID: &str = "spec_id";

const SPECIALIZED_COMPOSITE: Family = family(&[op::SpecConstantComposite])
    .with(&[COMPOSITE_TYPE, SYM_NAME, CONSTITUENTS])
    .inside(Home::Module)
    .written_by(parse_composite, print_composite)
    .symbol_rule(check_composite);

/// Reads `@name spec_id(3) = 1 : i32`.
fn parse_specialized(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.defined_symbol(state)?;
    if p.eat_keyword(SPEC_ID) {
        let id: i64 = p.between("(", ")", Parser::integer)?;
        state.set_attr(SPEC_ID, p.ir.int_attr(Type::I64, id));
    }
    p.expect("=")?;
    read_property(p, state, &DEFAULT).map(drop)
}

/// An `i32` holds the bits of an id, which has no sign.
fn spec_id(ir: &Ir, id: Attribute) -> Option<i64> {
    crate::attrs::as_u32(ir, id).map(i64::from).or(ir.as_int(id))
}

fn print_specialized(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    has_only(ir, op, &[SYM_NAME.name, DEFAULT.name, SPEC_ID])?;
    p.text(" ").symbol(ir.symbol_name(op)?);
    if let Some(id) = ir.attr(op, SPEC_ID) {
        p.text(" spec_id(").int(spec_id(ir, id)?).text(")");
    }
    p.text(" = ").attr(DEFAULT.get(ir, op)?);
    Some(())
}

fn check_specialized(it: Subject<'_>) -> Result<()> {
    let Subject { ir, op } = it;
    if let Some(id @ ..0) = ir.attr(op, SPEC_ID).and_then(|id| spec_id(ir, id)) {
        return Err(it.error(format!("needs a `spec_id` of 0 or more, found {id}")));
    }
    let ty = DEFAULT.get(ir, op).and_then(|value| ir.attr_type(value)).unwrap_or(Type::NONE);
    it.needs(is_scalar(ir, ty), "a boolean, an integer or a float as its default", ty)?;
    let any_width = [Capability::ArbitraryPrecisionIntegersALTERA, Capability::Int4TypeINTEL];
    let holds =
        matches!(ir.bit_width(ty), Some(1 | 8 | 16 | 32 | 64)) || declares(ir, op, &any_width);
    it.needs(holds, "a default of 8, 16, 32 or 64 bits", ty)
}

/// The type of the module-level constant that `symbol` names.
fn constant_type(
    it: Subject<'_>,
    symbols: &SymbolTables,
    symbol: Option<Attribute>,
) -> Result<Type> {
    let ir = it.ir;
    let is_constant = |kind| !matches!(kind, op::mlir::Func | op::mlir::GlobalVariable);
    let constant = resolve(ir, it.op, symbols, symbol, "a specialization constant", is_constant)?;
    let declared = [COMPOSITE_TYPE.name, "result_type"].into_iter();
    let declared = declared.filter_map(|name| ir.as_type(ir.attr(constant, name)?)).next();
    Ok(declared.or_else(|| ir.attr_type(DEFAULT.get(ir, constant)?)).unwrap_or(Type::NONE))
}

/// Reads `@name (@a, @b) : vector<2xf32>`.
fn parse_composite(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.defined_symbol(state)?;
    if state.kind == op::SpecConstantComposite {
        let constituents = p.list("(", ")", Parser::symbol)?;
        state.set_attr(CONSTITUENTS.name, p.ir.array_attr(constituents));
    } else {
        p.between("(", ")", |p| read_property(p, state, &CONSTITUENT))?;
    }
    let ty = p.colon_type()?;
    state.set_attr(COMPOSITE_TYPE.name, p.ir.type_attr(ty));
    Ok(())
}

fn constituents(ir: &Ir, op: Op) -> Option<(&'static str, Vec<Attribute>)> {
    Some(match ir.kind(op) {
        op::SpecConstantComposite => {
            (CONSTITUENTS.name, ir.as_array(CONSTITUENTS.get(ir, op)?)?.into())
        }
        _ => (CONSTITUENT.name, vec![CONSTITUENT.get(ir, op)?]),
    })
}

fn print_composite(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, (name, constituents)) = (p.ir, constituents(p.ir, op)?);
    has_only(ir, op, &[SYM_NAME.name, COMPOSITE_TYPE.name, name])?;
    p.text(" ").symbol(ir.symbol_name(op)?).text(" (").separated(constituents, Printer::attr);
    p.text(") : ").attr(COMPOSITE_TYPE.get(ir, op)?);
    Some(())
}

fn check_composite(ir: &Ir, op: Op, symbols: &SymbolTables) -> Result<()> {
    let (it, ty) = (Subject { ir, op }, COMPOSITE_TYPE.get(ir, op).and_then(|it| ir.as_type(it)));
    let (Some(ty), Some((_, constituents))) = (ty, constituents(ir, op)) else { return Ok(()) };
    it.needs(is_composite(ir, ty), "a composite type", ty)?;
    let types = constituents.iter().map(|&symbol| constant_type(it, symbols, Some(symbol)));
    match (&*types.collect::<Result<Vec<_>>>()?, member_type(ir, ty, 0)) {
        (types, _) if ir.kind(op) == op::SpecConstantComposite => {
            check_constituents(it, ty, types.iter().copied())
        }
        (&[found], Some(wanted)) => it.needs_type("its constituent", wanted, found),
        _ => Ok(()),
    }
}

/// Reads `wraps "spirv.IAdd"(%a, %b) : (i32, i32) -> i32`.
fn parse_operation(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.expect_keyword("wraps")?;
    let (place, name) = (p.place(), p.string()?);
    let kind = p.ir.find_kind(&String::from_utf8_lossy(&name));
    let unknown = || Error::new(format!("unknown op `{}`", name.escape_ascii())).at(place);
    let mut wrapped = OpState::new(kind.ok_or_else(unknown)?);
    wrapped.origin.place = place;
    p.generic_form(&mut wrapped)?;
    let (region, inner) = (p.ir.new_region(), p.ir.create(&wrapped));
    let mut end = OpState::new(op::mlir::Yield).operands(p.ir.results(inner));
    end.origin.place = place;
    let (body, end) = (p.ir.add_block(region, &[]), p.ir.create(&end));
    p.ir.insert(inner, Cursor::End(body));
    p.ir.insert(end, Cursor::End(body));
    state.regions.push(region);
    state.results.extend(wrapped.results);
    p.attr_dict(state)
}

/// The one op inside, if the region does nothing but yield its result.
fn wrapped(ir: &Ir, op: Op) -> Option<Op> {
    let &[body] = ir.blocks(*ir.regions(op).first()?) else { return None };
    let (inner, end) = (ir.first_op(body)?, ir.last_op(body)?);
    let holds = ir.next_op(inner) == Some(end)
        && ir.arguments(body).is_empty()
        && ir.kind(end) == op::mlir::Yield
        && ir.operands(end) == [ir.result(inner)?]
        && ir.result_type(inner) == ir.result_type(op);
    holds.then_some(inner)
}

fn print_operation(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let inner = wrapped(ir, op).filter(|&inner| instruction_of(ir.kind(inner)).is_some())?;
    has_only(ir, op, &[]).and(has_only(ir, ir.next_op(inner)?, &[]))?;
    p.text(" wraps \"").text(ir.name(inner)).text("\"").generic_form(inner);
    Some(())
}

/// What `OpSpecConstantOp` can evaluate, in a shader or in a kernel.
fn can_specialize(kind: OpKind) -> bool {
    let Some(instruction) = instruction_of(kind) else { return false };
    matches!(
        instruction.class(),
        Section::Arithmetic | Section::Bit | Section::Conversion | Section::RelationalAndLogical
    ) || matches!(
        kind,
        op::CompositeExtract
            | op::CompositeInsert
            | op::VectorShuffle
            | op::AccessChain
            | op::InBoundsAccessChain
            | op::PtrAccessChain
            | op::InBoundsPtrAccessChain
            | op::CooperativeMatrixLengthKHR
    )
}

fn check_operation(ir: &Ir, op: Op) -> Result<()> {
    let inner = wrapped(ir, op).ok_or_else(|| {
        ir.error(op, "needs one op in its region, then a `spirv.mlir.yield` of that op's result")
    })?;
    if !can_specialize(ir.kind(inner)) {
        return Err(ir.error(op, format!("cannot evaluate `{}`", ir.name(inner))));
    }
    match ir.operands(inner).iter().position(|&operand| !is_constant(ir, operand)) {
        Some(at) => Err(ir.error(op, format!("needs a constant as operand {at}"))),
        None => Ok(()),
    }
}
