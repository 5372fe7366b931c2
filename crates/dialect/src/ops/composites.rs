//! Building composites, and reaching into them.

use spirelet_grammar::Opcode;
use spirelet_ir::{Attr as Attribute, Use};

use super::vocabulary::*;
use crate::attrs::as_u32;
use crate::types::{self, as_cooperative_matrix, member_count, member_type};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::CompositeConstruct])
        .takes(&[many("constituent", VALUE)])
        .gives(COMPOSITE, Free)
        .written(&[Rest(" ", ""), Dict, COLON, Signature])
        .rule(check_construct),
    family(&[op::CompositeExtract])
        .takes(&[one("composite", COMPOSITE)])
        .gives(VALUE, Free)
        .with(&[INDICES])
        .written_by(parse_extract, print_extract)
        .rule(|it| check_part(it, "its result", it.ty(0), it.result())),
    family(&[op::CompositeInsert])
        .takes(&[one("object", VALUE), one("composite", COMPOSITE)])
        .gives(COMPOSITE, Same(1))
        .with(&[INDICES])
        .written_by(parse_insert, print_insert)
        .rule(|it| check_part(it, "its object", it.ty(1), it.ty(0))),
    family(&[op::VectorExtractDynamic])
        .takes(&[one("vector", VECTOR), one("index", INT)])
        .gives(SCALAR, Component(0))
        .written(&[
            SPACE, Operand(0), Text("["), Operand(1), Text("]"), Dict, COLON, TypeOf(0), COMMA,
            TypeOf(1),
        ]),
    family(&[op::VectorInsertDynamic])
        .takes(&[
            one("vector", VECTOR),
            one("component", SCALAR).tied(Component(0)),
            one("index", INT),
        ])
        .gives(VECTOR, Same(0))
        .written(&[
            SPACE, Operand(1), COMMA, Operand(0), Text("["), Operand(2), Text("]"), Dict, COLON,
            TypeOf(0), COMMA, TypeOf(2),
        ]),
    family(&[op::VectorShuffle])
        .takes(&[one("first vector", VECTOR), one("second vector", VECTOR).tied(MadeOf(0))])
        .gives(VECTOR, MadeOf(0))
        .with(&[COMPONENTS])
        .written(&[
            Dict, SPACE, Attr(&COMPONENTS), SPACE, Operand(0), COMMA, Operand(1), COLON, TypeOf(0),
            COMMA, TypeOf(1), ARROW, ResultType,
        ])
        .rule(check_shuffle),
];

const INDICES: Property = required("indices", property::NUMBERS);
const COMPONENTS: Property = INDICES.named("components");

/// A shuffle's component that comes from neither vector.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

fn literals(ir: &Ir, list: Option<Attribute>) -> impl Iterator<Item = u32> + Clone {
    list.and_then(|list| ir.as_array(list))
        .unwrap_or_default()
        .iter()
        .flat_map(|&it| as_u32(ir, it))
}

/// The type of the member that a known index selects.
#[inline]
pub(super) fn select(ir: &Ir, composite: Type, index: u32) -> Result<Type, String> {
    match member_count(ir, composite) {
        Some(count) if index >= count => Err(format!(
            "expected an index below {count} for `{}`, found {}",
            ir.type_text(composite),
            index as i32
        )),
        _ => select_any(ir, composite, index),
    }
}

/// The same, with no regard to an array's or a vector's length.
#[inline]
pub(super) fn select_any(ir: &Ir, composite: Type, index: u32) -> Result<Type, String> {
    member_type(ir, composite, index)
        .ok_or_else(|| format!("`{}` has no parts to index", ir.type_text(composite)))
}

fn part_type(ir: &Ir, composite: Type, indices: Option<Attribute>) -> Result<Type, String> {
    let mut indices = literals(ir, indices).peekable();
    indices.peek().ok_or("there must be at least one index")?;
    indices.try_fold(composite, |ty, index| select(ir, ty, index))
}

/// A tensor's parts are tensors of a lower rank, which MLIR does not model.
fn is_tensor(ir: &Ir, ty: Type) -> bool {
    types::as_other(ir, ty, Opcode::TypeTensorARM).is_some()
}

fn check_part(it: Subject<'_>, what: &str, composite: Type, found: Type) -> Result<()> {
    match part_type(it.ir, composite, it.ir.attr(it.op, INDICES.name)) {
        _ if is_tensor(it.ir, composite) => Ok(()),
        Ok(part) => it.needs_type(what, part, found),
        Err(why) => Err(it.error(format!("has wrong indices: {why}"))),
    }
}

/// Reads `%composite[0 : i32] :`.
fn parse_indexed<'a>(p: &mut Parser<'a>, state: &mut OpState) -> Result<(Use<'a>, Attribute)> {
    let indexed = (p.operand()?, read_property(p, state, &INDICES)?);
    p.expect(":").map(|()| indexed)
}

fn print_indexed<'p, 'a>(p: &'p mut Printer<'a>, op: Op) -> Option<&'p mut Printer<'a>> {
    let ir = p.ir;
    has_only(ir, op, &[INDICES.name])?;
    Some(p.value(*ir.operands(op).last()?).attr(INDICES.get(ir, op)?).text(" : "))
}

fn parse_extract(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let ((composite, indices), ty) = (parse_indexed(p, state)?, p.ty()?);
    state.operands.push(p.resolve(composite, ty)?);
    state.results.push(part_type(p.ir, ty, Some(indices)).map_err(Error::new)?);
    Ok(())
}

fn print_extract(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, composite) = (p.ir, p.ir.operand_types(op).next()?);
    let part = part_type(ir, composite, ir.attr(op, INDICES.name)).ok();
    part.filter(|_| part == ir.result_type(op))?;
    print_indexed(p.text(" "), op)?.ty(composite);
    Some(())
}

/// Reads `%object, %composite[0 : i32] : f32 into vector<2xf32>`.
fn parse_insert(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let object = p.operand()?;
    p.expect(",")?;
    let ((composite, _), object_type) = (parse_indexed(p, state)?, p.ty()?);
    p.expect_keyword("into")?;
    let ty = p.ty()?;
    state.operands.extend([p.resolve(object, object_type)?, p.resolve(composite, ty)?]);
    state.results.push(ty);
    Ok(())
}

fn print_insert(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, [object, composite]) = (p.ir, p.ir.operands_exactly(op)?);
    let ty = ir.result_type(op).filter(|&ty| ty == ir.type_of(composite))?;
    print_indexed(p.text(" ").value(object).text(", "), op)?;
    p.ty(ir.type_of(object)).text(" into ").ty(ty);
    Some(())
}

fn check_construct(it: Subject<'_>) -> Result<()> {
    let (ir, result) = (it.ir, it.result());
    if let Some((wanted, element)) = ir.as_vector_type(result) {
        let mut found = 0;
        for ty in ir.operand_types(it.op) {
            it.needs_type("each component", element, lane(ir, ty))?;
            found += lanes(ir, ty) as usize;
        }
        return check_count(it, result, wanted, found);
    }
    if is_tensor(ir, result) {
        Ok(())
    } else {
        check_constituents(it, result, ir.operand_types(it.op))
    }
}

/// Checks that there is one constituent of the right type for each member of `composite`.
pub(super) fn check_constituents(
    it: Subject<'_>,
    composite: Type,
    types: impl ExactSizeIterator<Item = Type>,
) -> Result<()> {
    // One value fills a whole cooperative matrix.
    let filled = as_cooperative_matrix(it.ir, composite).map(|_| 1);
    if let Some(wanted) = filled.or(member_count(it.ir, composite)) {
        check_count(it, composite, wanted, types.len())?;
    }
    types.zip(0..).try_for_each(|(found, at)| {
        let wanted = member_type(it.ir, composite, at).unwrap_or(found);
        it.needs_type(format_args!("constituent {at}"), wanted, found)
    })
}

fn check_count(it: Subject<'_>, composite: Type, wanted: u32, found: usize) -> Result<()> {
    if wanted as usize == found {
        return Ok(());
    }
    Err(it.error(format!("needs {wanted} parts for {}, found {found}", it.text(composite))))
}

fn check_shuffle(it: Subject<'_>) -> Result<()> {
    let ir = it.ir;
    let mut components = literals(ir, ir.attr(it.op, COMPONENTS.name));
    check_count(it, it.result(), lanes(ir, it.result()), components.clone().count())?;
    let total = lanes(ir, it.ty(0)).saturating_add(lanes(ir, it.ty(1)));
    match components.find(|&index| index >= total && index != UNDEFINED_COMPONENT) {
        Some(index) => Err(it.error(format!("needs components below {total}, found {index}"))),
        None => Ok(()),
    }
}
