//! Specialization constants, and the operations on them.

use spirelet_form::SYMBOL_NAME;
use spirelet_grammar::{Capability, Class as Section};
use spirelet_ir::{Cursor, OpKind, SymbolTables};

use super::composites::check_constituents;
use super::constants::is_constant;
use super::modules::{declares, resolve};
use super::vocabulary::*;
use crate::instruction_of;
use crate::types::{is_composite, is_scalar, member_type};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::SpecConstant], Form {
        properties: &[SYMBOL_NAME, DEFAULT],
        home: Habitat::Module,
        text: Custom(&Syntax { parse: parse_specialized, print: print_specialized }),
        rule: rule!(check_specialized),
        ..Form::EMPTY
    }),
    family(&[op::SpecConstantComposite], SPECIALIZED_COMPOSITE),
    family(&[op::SpecConstantCompositeReplicateEXT], Form {
        properties: &[COMPOSITE_TYPE, SYMBOL_NAME, CONSTITUENT],
        text: Template(" $sym_name ($constituent) : $type"),
        ..SPECIALIZED_COMPOSITE
    }),
    family(&[op::mlir::ReferenceOf], Form {
        results: &[one("result", VALUE)],
        properties: &[REFERENCED],
        text: Template(" $spec_const# : &result"),
        symbol_rule: Some(|ir, op, symbols| {
            let it = CheckedOp { ir, op };
            let ty = constant_type(it, symbols, ir.attr(op, REFERENCED.name))?;
            it.needs_type("its result", ty, it.result())
        }),
        ..Form::EMPTY
    }),
    family(&[op::mlir::SpecConstantOperation], Form {
        results: RESULT,
        regions: (1, 1),
        home: Habitat::Function,
        text: Custom(&Syntax { parse: parse_operation, print: print_operation }),
        region_rule: Some(check_operation),
        ..Form::EMPTY
    }),
    family(&[op::mlir::Yield], Form {
        results: &[],
        home: Habitat::Parent(&[op::mlir::SpecConstantOperation]),
        text: Template("# $operand : &operand"),
        ..UNARY
    }),
];

const DEFAULT: Property = Property::required("default_value", Content::ANYTHING);
const COMPOSITE_TYPE: Property = Property::required("type", Content::TYPE);
const CONSTITUENT: Property = Property::required("constituent", SYMBOL);
const REFERENCED: Property = Property::required("spec_const", SYMBOL);
const SPEC_ID: &str = "spec_id";

/// `(@a, @b)`.
const CONSTITUENTS: Property = Property::required(
    "constituents",
    Content::Spelled(&AttrSyntax {
        content: SYMBOLS,
        start: "(",
        parse: |p| p.list("(", ")", Parser::symbol).map(|symbols| p.ir.array_attr(symbols)),
        print: |p, list| {
            let symbols = p.ir.as_array(list)?.iter().copied();
            p.text("(").separated(symbols, Printer::attr).text(")");
            Some(())
        },
    }),
);

const SPECIALIZED_COMPOSITE: Form = Form {
    properties: &[COMPOSITE_TYPE, SYMBOL_NAME, CONSTITUENTS],
    home: Habitat::Module,
    text: Template(" $sym_name $constituents : $type"),
    symbol_rule: Some(check_composite),
    ..Form::EMPTY
};

/// Reads `@name spec_id(3) = 1 : i32`.
fn parse_specialized(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.defined_symbol(state)?;
    if p.eat_keyword(SPEC_ID) {
        let id: i64 = p.between("(", ")", Parser::integer)?;
        state.set_attr(SPEC_ID, p.ir.int_attr(Type::I64, id));
    }
    p.expect("=")?;
    DEFAULT.parse(p, state).map(drop)
}

/// An `i32` holds the bits of an id, which has no sign.
fn spec_id(ir: &Ir, id: Attr) -> Option<i64> {
    crate::attrs::as_u32(ir, id).map(i64::from).or(ir.as_int(id))
}

fn print_specialized(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    p.note_all_but(op, &[SYMBOL_NAME.name, DEFAULT.name, SPEC_ID])?;
    p.text(" ").symbol(ir.symbol_name(op)?);
    if let Some(id) = ir.attr(op, SPEC_ID) {
        p.text(" spec_id(").int(spec_id(ir, id)?).text(")");
    }
    p.text(" = ").attr(DEFAULT.get(ir, op)?);
    Some(())
}

fn check_specialized(it: CheckedOp<'_>) -> Result<()> {
    let CheckedOp { ir, op } = it;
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
fn constant_type(it: CheckedOp<'_>, symbols: &SymbolTables, symbol: Option<Attr>) -> Result<Type> {
    let ir = it.ir;
    let is_constant = |kind| !matches!(kind, op::mlir::Func | op::mlir::GlobalVariable);
    let constant = resolve(ir, it.op, symbols, symbol, "a specialization constant", is_constant)?;
    let declared = [COMPOSITE_TYPE.name, "result_type"].into_iter();
    let declared = declared.filter_map(|name| ir.as_type(ir.attr(constant, name)?)).next();
    Ok(declared.or_else(|| ir.attr_type(DEFAULT.get(ir, constant)?)).unwrap_or(Type::NONE))
}

fn check_composite(ir: &Ir, op: Op, symbols: &SymbolTables) -> Result<()> {
    let (it, ty) = (CheckedOp { ir, op }, COMPOSITE_TYPE.get(ir, op).and_then(|it| ir.as_type(it)));
    let Some(ty) = ty else { return Ok(()) };
    let repeated = CONSTITUENT.get(ir, op);
    let listed = CONSTITUENTS.get(ir, op).and_then(|list| ir.as_array(list));
    let constituents = listed.unwrap_or(repeated.as_slice());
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
