//! Building composites, and reaching into them.

use super::vocabulary::*;
use crate::attrs::as_u32;
use crate::types::{as_cooperative_matrix, member_count, member_type};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::CompositeConstruct], Form {
        operands: &[many("constituents", VALUE)],
        results: &[one("result", COMPOSITE)],
        text: Template("{ $constituents}# : ~"),
        rule: rule!(check_construct),
        ..Form::EMPTY
    }),
    family(&[op::CompositeExtract], Form {
        operands: &[one("composite", COMPOSITE)],
        results: &[one("result", VALUE)],
        properties: &[INDICES],
        text: Custom(&Syntax { parse: parse_extract, print: print_extract }),
        rule: rule!(|it| check_part(it, "its result", it.ty(0), it.result())),
        ..Form::EMPTY
    }),
    family(&[op::CompositeInsert], Form {
        operands: &[one("object", VALUE), one("composite", COMPOSITE)],
        results: &[one("result", Same("composite"))],
        properties: &[INDICES],
        text: Template(" $object, $composite$indices : &object into &composite"),
        rule: rule!(|it| check_part(it, "its object", it.ty(1), it.ty(0))),
        ..Form::EMPTY
    }),
    family(&[op::VectorExtractDynamic], Form {
        operands: &[one("vector", VECTOR), one("index", INT)],
        results: &[one("result", PartOf(COMPONENT, "vector"))],
        text: Template(" $vector[$index]# : &vector, &index"),
        ..Form::EMPTY
    }),
    family(&[op::VectorInsertDynamic], Form {
        operands: &[one("vector", VECTOR), one("component", PartOf(COMPONENT, "vector")), one("index", INT)],
        results: &[one("result", Same("vector"))],
        text: Template(" $component, $vector[$index]# : &vector, &index"),
        ..Form::EMPTY
    }),
    family(&[op::VectorShuffle], Form {
        operands: &[one("lhs", VECTOR), one("rhs", VECTOR)],
        results: &[one("result", VECTOR)],
        properties: &[COMPONENTS],
        text: Template("# $components $lhs, $rhs : &lhs, &rhs -> &result"),
        rule: rule!(check_shuffle),
        ..Form::EMPTY
    }),
];

const INDICES: Property = Property::required("indices", WORDS);
const COMPONENTS: Property = Property::required("components", WORDS);

/// A shuffle's component that comes from neither vector.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

fn literals(ir: &Ir, list: Option<Attr>) -> impl Iterator<Item = u32> + Clone {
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

fn part_type(ir: &Ir, composite: Type, indices: Option<Attr>) -> Result<Type, String> {
    let mut indices = literals(ir, indices).peekable();
    indices.peek().ok_or("there must be at least one index")?;
    indices.try_fold(composite, |ty, index| select(ir, ty, index))
}

fn check_part(it: CheckedOp<'_>, what: &str, composite: Type, found: Type) -> Result<()> {
    match part_type(it.ir, composite, it.ir.attr(it.op, INDICES.name)) {
        // A tensor's parts are tensors of a lower rank, which MLIR does not model.
        _ if is_tensor(it.ir, composite) => Ok(()),
        Ok(part) => it.needs_type(what, part, found),
        Err(why) => Err(it.error(format!("has wrong indices: {why}"))),
    }
}

/// Reads `%composite[0 : i32] : vector<2xf32>`.
fn parse_extract(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (composite, indices, ty) = (p.operand()?, INDICES.parse(p, state)?, p.colon_type()?);
    state.operands.push(p.resolve(composite, ty)?);
    state.results.push(part_type(p.ir, ty, Some(indices)).map_err(Error::new)?);
    Ok(())
}

fn print_extract(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, [composite], indices) = (p.ir, p.ir.operands_exactly(op)?, INDICES.get(p.ir, op)?);
    let part = part_type(ir, ir.type_of(composite), Some(indices)).ok();
    p.note_all_but(op, &[INDICES.name]).filter(|()| part == ir.result_type(op))?;
    p.text(" ").value(composite).attr(indices).text(" : ").ty(ir.type_of(composite));
    Some(())
}

fn check_construct(it: CheckedOp<'_>) -> Result<()> {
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
    it: CheckedOp<'_>,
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

fn check_count(it: CheckedOp<'_>, composite: Type, wanted: u32, found: usize) -> Result<()> {
    if wanted as usize == found {
        return Ok(());
    }
    Err(it.error(format!("needs {wanted} parts for {}, found {found}", it.text(composite))))
}

fn check_shuffle(it: CheckedOp<'_>) -> Result<()> {
    let ir = it.ir;
    for other in [it.ty(1), it.result()] {
        it.needs_type("all components", lane(ir, it.ty(0)), lane(ir, other))?;
    }
    let mut components = literals(ir, ir.attr(it.op, COMPONENTS.name));
    check_count(it, it.result(), lanes(ir, it.result()), components.clone().count())?;
    let total = lanes(ir, it.ty(0)).saturating_add(lanes(ir, it.ty(1)));
    match components.find(|&index| index >= total && index != UNDEFINED_COMPONENT) {
        Some(index) => Err(it.error(format!("needs components below {total}, found {index}"))),
        None => Ok(()),
    }
}
