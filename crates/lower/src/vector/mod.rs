//! Lowers the `vector` dialect. A vector of one lane has become a scalar.

mod lanes;
mod reduction;

use spirelet_dialect::op::{self, cl, gl};
use spirelet_ir::{OpState, Type, Value};
use spirelet_sources::vector;

use crate::conversion::{Lowered, Lowering, LoweringPattern, none, one};

pub(crate) static PATTERNS: &[LoweringPattern] = &[
    (vector::BitCast, bitcast),
    (vector::Broadcast, lanes::broadcast),
    (vector::Deinterleave, lanes::deinterleave),
    (vector::Extract, lanes::extract),
    (vector::ExtractStridedSlice, lanes::extract_slice),
    (vector::Fma, |cx| cx.extended(gl::Fma, cl::fma)),
    (vector::FromElements, |cx| lanes::construct(cx, &cx.inputs.clone())),
    (vector::Insert, lanes::insert),
    (vector::InsertStridedSlice, lanes::insert_slice),
    (vector::Interleave, lanes::interleave),
    (vector::Load, load),
    (vector::Reduction, reduction::lower),
    (vector::ShapeCast, lanes::broadcast),
    (vector::Shuffle, lanes::shuffle),
    (vector::Step, lanes::step),
    (vector::Store, store),
    (vector::ToElements, |cx| cx.operands().map(|[whole]| lanes::split(cx, whole))),
];

fn bitcast(cx: &mut Lowering) -> Lowered {
    let ([value], ty) = (cx.operands()?, cx.result_type()?);
    let sides = [(cx.source_type(0), cx.ir.type_of(value)), (cx.source_result_type(), ty)];
    let width = |ty| cx.ir.bit_width(cx.ir.element_type(ty));
    match sides.into_iter().find(|&(source, converted)| width(source) != width(converted)) {
        _ if cx.ir.type_of(value) == ty && width(sides[0].0) == width(sides[1].0) => one(value),
        Some((source, _)) => Err(cx.refuse(source, "is emulated by a type whose bits differ")),
        None => one(cx.build(op::Bitcast, &[value], ty)),
    }
}

/// A pointer to a `ty` at the place that the operands from number `base` on name.
fn pointer(cx: &mut Lowering, base: usize, ty: Type) -> Lowered<Value> {
    let (memref, inputs) = (cx.source_type(base), cx.inputs.clone());
    let first = cx.element_pointer(memref, inputs[base], &inputs[base + 1..])?;
    let (element, class) = cx.pointee(first)?;
    if cx.ir.element_type(element) != cx.ir.element_type(ty) {
        return Err(cx.refuse(memref, "holds its elements in another type than a vector does"));
    }
    let pointer = cx.ir.pointer_type(ty, class);
    Ok(if element == ty { first } else { cx.build(op::Bitcast, &[first], pointer) })
}

fn load(cx: &mut Lowering) -> Lowered {
    let ty = cx.result_type()?;
    let pointer = pointer(cx, 0, ty)?;
    let state = cx.access(OpState::new(op::Load).operands([pointer]))?;
    one(cx.value(state, ty))
}

fn store(cx: &mut Lowering) -> Lowered {
    let [value] = cx.operands()?;
    let pointer = pointer(cx, 1, cx.ir.type_of(value))?;
    let state = cx.access(OpState::new(op::Store).operands([pointer, value]))?;
    cx.add(state);
    none()
}
