//! Constants.

use spirelet_grammar::Class as Section;
use spirelet_ir::{AttrData, SpirvType, TypeData, Value};

use super::vocabulary::*;
use crate::instruction_of;
use crate::types::{member_count, member_type};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::Undef], NULLARY),
    family(&[op::Constant], Form {
        properties: &[CONTENT],
        text: Custom(&Syntax { parse: parse_constant, print: print_constant }),
        rule: rule!(|it| CONTENT.get(it.ir, it.op).map_or(Ok(()), |value| check_value(it, value, it.result()))),
        name_result: Some(name_constant),
        ..NULLARY
    }),
    family(&[op::ConstantCompositeReplicateEXT], Form {
        results: &[one("result", COMPOSITE)],
        properties: &[CONTENT],
        text: Template(" [$value] : &result#"),
        rule: rule!(check_replicated),
        ..NULLARY
    }),
];

const NULLARY: Form =
    Form { results: &[one("result", VALUE)], text: Template("# : &result"), ..Form::EMPTY };
const CONTENT: Property = Property::required("value", Content::ANYTHING);

/// Whether a value is known before the program runs.
pub(super) fn is_constant(ir: &Ir, value: Value) -> bool {
    ir.defining_op(value).map(|op| ir.kind(op)).is_some_and(|kind| {
        matches!(
            kind,
            op::mlir::ReferenceOf | op::mlir::SpecConstantOperation | op::mlir::ValueOf | op::Undef
        ) || instruction_of(kind).is_some_and(|it| it.class() == Section::ConstantCreation)
    })
}

/// The type that a constant has with no `: type` after its value.
fn own_type(ir: &Ir, value: Attr) -> Option<Type> {
    ir.attr_type(value).filter(|&ty| !matches!(ir.type_data(ty), TypeData::Tensor { .. }))
}

fn parse_constant(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let value = CONTENT.parse(p, state)?;
    state.results.push(match own_type(p.ir, value) {
        Some(ty) if !p.at(":") => ty,
        _ => p.colon_type()?,
    });
    Ok(())
}

fn print_constant(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, value, ty) = (p.ir, CONTENT.get(p.ir, op)?, p.ir.result_type(op)?);
    p.note_all_but(op, &[CONTENT.name]).filter(|()| ir.as_string(value).is_none())?;
    p.text(" ").attr(value);
    if own_type(ir, value) != Some(ty) {
        p.text(" : ").ty(ty);
    }
    Some(())
}

/// `true`, `cst4_i32`, `cst_f32`, `cst_vec_2xf32`, or just `cst`.
fn name_constant(ir: &Ir, op: Op, _: usize, name: &mut String) {
    let (Some(ty), Some(value)) = (ir.result_type(op), CONTENT.get(ir, op)) else { return };
    match *ir.attr_data(value) {
        AttrData::Int { ty: Type::I1, value } => {
            return name.push_str(if value == 0 { "false" } else { "true" });
        }
        AttrData::Int { value, .. } => name.extend(["cst", itoa::Buffer::new().format(value)]),
        _ => name.push_str("cst"),
    }
    match (ir.as_vector_type(ty), ir.type_data(ir.element_type(ty))) {
        (Some((lanes, _)), _) => name.extend(["_vec_", itoa::Buffer::new().format(lanes), "x"]),
        (None, TypeData::Int { .. } | TypeData::Float(_)) => name.push('_'),
        _ => return,
    }
    match *ir.type_data(ir.element_type(ty)) {
        TypeData::Float(kind) => name.push_str(kind.name()),
        TypeData::Int { width, signedness } => {
            name.extend([signedness.prefix(), itoa::Buffer::new().format(width)])
        }
        _ => {}
    }
}

fn array_element(ir: &Ir, ty: Type) -> Option<Type> {
    match *ir.as_spirv_type(ty)? {
        SpirvType::Array { element, .. } => Some(element),
        _ => None,
    }
}

fn check_value(it: CheckedOp<'_>, value: Attr, ty: Type) -> Result<()> {
    let ir = it.ir;
    match (ir.attr_data(value), array_element(ir, ty)) {
        (AttrData::Array(items), Some(element)) => {
            items.iter().try_for_each(|&item| check_value(it, item, element))
        }
        (AttrData::Array(items), None) if ir.struct_body(ty).is_some() => {
            let holds = member_count(ir, ty) == Some(items.len() as u32);
            it.needs(holds, format_args!("a struct of {} members", items.len()), ty)?;
            let mut members = items.iter().zip((0..).map_while(|at| member_type(ir, ty, at)));
            members.try_for_each(|(&item, member)| check_value(it, item, member))
        }
        (AttrData::Array(_), None) => {
            it.needs(false, "an array or a struct for a list of values", ty)
        }
        (&AttrData::Dense { ty: shaped, .. }, Some(_)) => check_flat_array(it, shaped, ty),
        (&AttrData::Int { ty: found, .. } | &AttrData::Float { ty: found, .. }, _)
        | (&AttrData::Dense { ty: found, .. }, None) => it.needs_type("its value", ty, found),
        _ => Err(it.error(format!("cannot have the value `{}`", ir.attr_text(value)))),
    }
}

/// Checks a `dense` value of the type `shaped` that fills nested arrays.
fn check_flat_array(it: CheckedOp<'_>, shaped: Type, array: Type) -> Result<()> {
    let (ir, mut scalar, mut count) = (it.ir, array, 1usize);
    while let Some(element) = array_element(ir, scalar) {
        count = count.saturating_mul(member_count(ir, scalar).unwrap_or(0) as usize);
        scalar = element;
    }
    it.needs_type("the elements of its value", scalar, ir.element_type(shaped))?;
    let holds = ir.element_count(shaped) == Some(count);
    it.needs(holds, format_args!("a value of {count} elements"), shaped)
}

/// The value may stand for a member, or for a member of a member.
fn check_replicated(it: CheckedOp<'_>) -> Result<()> {
    let ir = it.ir;
    let value = CONTENT.get(ir, it.op).filter(|&value| ir.as_symbol(value).is_none());
    let (Some(value), Some(member)) = (value, member_type(ir, it.result(), 0)) else {
        return Ok(());
    };
    let mut inner = std::iter::successors(Some(member), |&ty| member_type(ir, ty, 0));
    check_value(it, value, member).or_else(|error| {
        inner.any(|ty| check_value(it, value, ty).is_ok()).then_some(()).ok_or(error)
    })
}
