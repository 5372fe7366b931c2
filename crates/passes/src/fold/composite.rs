//! Finding the member that a `spirv.CompositeExtract` takes out.

use spirelet_dialect::{op, types};
use spirelet_ir::{Attr, AttrData, Ir, Op, Type};

use crate::Folded;
use crate::effects::producer;

/// How many insertions one extraction looks past, which keeps long chains linear.
const LOOKBACK: usize = 64;

/// The `indices` of an insertion or extraction.
pub(crate) fn indices(ir: &Ir, op: Op) -> Option<impl Iterator<Item = Option<i64>> + Clone> {
    Some(ir.as_array(ir.attr(op, "indices")?)?.iter().map(|&index| ir.as_int(index)))
}

/// The index of an insertion or extraction that has just one.
pub(crate) fn only_index(ir: &Ir, op: Op) -> Option<usize> {
    let mut indices = indices(ir, op)?;
    usize::try_from(indices.next()??).ok().filter(|_| indices.next().is_none())
}

/// How many members a value of type `ty` has, if a constant says so.
pub(crate) fn member_count(ir: &Ir, ty: Type) -> Option<usize> {
    types::member_count(ir, ty).map(|count| count as usize)
}

/// A member that was inserted, or that the composite was constructed from.
pub(super) fn extract_known_member(ir: &mut Ir, op: Op) -> Option<Folded> {
    let ([mut composite], wanted) = (ir.operands_exactly(op)?, indices(ir, op)?);
    for _ in 0..LOOKBACK {
        let Some(insertion) = producer(ir, composite, op::CompositeInsert) else { break };
        let ([member, rest], written) = (ir.operands_exactly(insertion)?, indices(ir, insertion)?);
        if wanted.clone().zip(written.clone()).all(|(a, b)| a == b) {
            // One path starts with the other. Unless they are equal, only a part was written or read.
            return wanted.eq(written).then_some(member.into());
        }
        composite = rest;
    }
    // A vector may be constructed from smaller vectors, and a cooperative matrix from one scalar.
    let members = ir.operands(producer(ir, composite, op::CompositeConstruct)?);
    (member_count(ir, ir.type_of(composite))? == members.len()).then_some(())?;
    members.get(only_index(ir, op)?).copied().map(Folded::Value)
}

/// A member of a constant.
pub(super) fn extract_constant(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [composite] = ir.operands_exactly(op)?;
    let constant = ir.constant_of(composite)?;
    let path: Vec<usize> = indices(ir, op)?.map(|it| it?.try_into().ok()).collect::<Option<_>>()?;
    member_of(ir, constant, &path, ir.result_type(op)?).map(Folded::Constant)
}

fn member_of(ir: &mut Ir, constant: Attr, path: &[usize], wanted: Type) -> Option<Attr> {
    let Some((&index, rest)) = path.split_first() else { return Some(constant) };
    match ir.attr_data(constant) {
        AttrData::Array(members) => member_of(ir, *members.get(index)?, rest, wanted),
        AttrData::Dense { ty, bits } if ir.element_type(*ty) == wanted => match **bits {
            [repeated] => Some(ir.scalar_attr(wanted, repeated)),
            _ if rest.is_empty() => Some(ir.scalar_attr(wanted, *bits.get(index)?)),
            _ => None,
        },
        _ => None,
    }
}
