//! Carries a value from one layout of a type to another.

use hashbrown::HashSet;
use spirelet_ir::{Builder, Ir, SpirvType, Type, Value};

use crate::{op, states, types};

/// The most members that a value is taken apart into. `OpCopyLogical` takes over from there,
/// at the price of SPIR-V 1.4.
const MOST_PIECES: usize = 4096;

/// Whether two types differ at most in their layout, decorations and names.
pub(super) fn is_twin(ir: &Ir, left: Type, right: Type) -> bool {
    use SpirvType::{Array, Pointer, RuntimeArray};
    if left == right {
        return true;
    }
    let (mut pending, mut seen) = (vec![(left, right)], HashSet::new());
    while let Some((left, right)) = pending.pop() {
        if left == right || !seen.insert((left, right)) {
            continue;
        }
        match (ir.as_spirv_type(left), ir.as_spirv_type(right)) {
            (
                Some(&Array { element: a, length: m, .. }),
                Some(&Array { element: b, length: n, .. }),
            ) if m == n => {
                pending.push((a, b));
            }
            (Some(&RuntimeArray { element: a, .. }), Some(&RuntimeArray { element: b, .. })) => {
                pending.push((a, b))
            }
            (
                Some(&Pointer { pointee: a, class: m, .. }),
                Some(&Pointer { pointee: b, class: n, .. }),
            ) if m == n => {
                pending.push((a, b));
            }
            _ => match (ir.struct_body(left), ir.struct_body(right)) {
                (Some(a), Some(b)) if a.members.len() == b.members.len() => {
                    pending.extend(a.members.iter().zip(&b.members).map(|(a, b)| (a.ty, b.ty)));
                }
                _ => return false,
            },
        }
    }
    true
}

/// `value` as a `ty`, which is a twin of its type.
pub(super) fn convert(builder: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    match pieces_left(builder, builder.type_of(value), ty, MOST_PIECES) {
        Some(_) => piecewise(builder, value, ty),
        None => builder.simple(op::CopyLogical, &[value], ty),
    }
}

/// The types of the members of two twins. `None` where their number is not fixed.
fn member_pairs(ir: &Ir, from: Type, to: Type) -> Option<impl Iterator<Item = (Type, Type)> + '_> {
    let pair =
        move |index| types::member_type(ir, from, index).zip(types::member_type(ir, to, index));
    Some((0..types::member_count(ir, to)?).filter_map(pair))
}

/// What remains of `budget` after taking a value apart, unless it runs out.
fn pieces_left(ir: &Ir, from: Type, to: Type, budget: usize) -> Option<usize> {
    if from == to || ir.as_pointer_type(to).is_some() {
        return Some(budget);
    }
    member_pairs(ir, from, to)?
        .try_fold(budget, |budget, (from, to)| pieces_left(ir, from, to, budget.checked_sub(1)?))
}

fn piecewise(builder: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let from = builder.type_of(value);
    let pairs = member_pairs(builder, from, ty).filter(|_| from != ty);
    // A pointer is left as it is: what it points to cannot move.
    let Some(pairs) = pairs.map(Vec::from_iter) else { return value };
    let member = |(index, (from, to)): (u32, (Type, Type))| {
        let extract = states::extract(builder, value, index);
        let member = builder.value(extract, from);
        piecewise(builder, member, to)
    };
    let members: Vec<Value> = (0..).zip(pairs).map(member).collect();
    builder.simple(op::CompositeConstruct, &members, ty)
}
