//! `--expand-shorthands`: rewrites the ops that are only a few others put together.

use spirelet_form::set_segments;
use spirelet_ir::{Builder, Ir, Op, OpState, Signedness, Type, TypeData, Value};
use spirelet_passes::Pass;
use spirelet_sources::arith::{self, IntPredicate};
use spirelet_sources::{bufferization, memref, scf};

use crate::indices::BuildIndices;
use crate::mapped_loops::is_mapped;

pub(crate) const PASS: Pass = Pass::simple(
    "expand-shorthands",
    "Write out clone, forall and the arith ops of MLIR 23",
    |ir, root, _| {
        expand(ir, root);
        Ok(())
    },
);

/// Adds the ops that do the work of another, and gives what takes the place of its results.
type PassShorthand = fn(&mut Builder<'_>, Op) -> Option<Vec<Value>>;

fn shorthand(ir: &Ir, op: Op) -> Option<PassShorthand> {
    Some(match ir.kind(op) {
        bufferization::Clone => clone,
        scf::Forall => forall,
        arith::ConvertF => convert_float,
        arith::FlushDenormals => flush_denormals,
        arith::SubUIExtended => |b, op| {
            let [left, right] = b.operands_exactly(op)?;
            Some(vec![
                b.binary(arith::SubI, left, right),
                b.compare(IntPredicate::Ult, left, right),
            ])
        },
        _ => return None,
    })
}

pub(crate) fn is_shorthand(ir: &Ir, op: Op) -> bool {
    shorthand(ir, op).is_some()
}

/// A mapped loop stays, since only it says where it is to run.
pub(crate) fn expand(ir: &mut Ir, root: Op) {
    for op in crate::find(ir, root, |op| is_shorthand(ir, op) && !is_mapped(ir, op)) {
        if let Some(results) = shorthand(ir, op).and_then(|it| it(&mut Builder::before(ir, op), op))
        {
            ir.replace_op(op, &results);
        }
    }
}

fn clone(b: &mut Builder<'_>, op: Op) -> Option<Vec<Value>> {
    let ([source], wanted) = (b.operands_exactly(op)?, b.result_type(op)?);
    let TypeData::MemRef { shape: Some(shape), element, space, .. } = b.type_data(wanted).clone()
    else {
        return None;
    };
    let mut state = OpState::new(memref::Alloc);
    for axis in (0..shape.len()).filter(|&axis| shape[axis].is_none()) {
        let axis = b.index(axis as i64);
        state.operands.push(b.simple(memref::Dim, &[source, axis], Type::INDEX));
    }
    let counts = [state.operands.len(), 0];
    set_segments(b, &mut state, &counts);
    let dense =
        b.intern_type(TypeData::MemRef { shape: Some(shape), element, space, layout: None });
    let copy = b.value(state, dense);
    b.add(OpState::new(memref::Copy).operands([source, copy]));
    Some(vec![if dense == wanted { copy } else { b.simple(memref::Cast, &[copy], wanted) }])
}

fn forall(b: &mut Builder<'_>, op: Op) -> Option<Vec<Value>> {
    let bounds = scf::forall_bounds(b, op)
        .map(|list| Vec::from_iter(list.into_iter().map(|it| b.entry(it))));
    let body = b.body(op)?;
    let end = b.terminator(body)?;
    b.take_regions(end);
    b.set_kind(end, scf::Reduce);
    let (region, [mut starts, mut ends, mut steps]) = (b.take_regions(op).pop()?, bounds);
    if starts.is_empty() {
        // With no counter it runs once, but an `scf.parallel` needs one.
        b.add_argument(body, Type::INDEX);
        (starts, ends, steps) = (vec![b.index(0)], vec![b.index(1)], vec![b.index(1)]);
    }
    b.parallel([&starts, &ends, &steps], &[], region);
    Some(Vec::new())
}

/// An `f32` holds every float that has a twin of its own width, so this rounds only once.
fn convert_float(b: &mut Builder<'_>, op: Op) -> Option<Vec<Value>> {
    let ([source], wanted, attrs) = (b.operands_exactly(op)?, b.result_type(op)?, b.attrs(op));
    b.bit_width(b.element_type(wanted)).filter(|&width| width < 32)?;
    let wide = b.with_element_type(wanted, Type::F32);
    let wide = b.simple(arith::ExtF, &[source], wide);
    let narrow = b.add(OpState::new(arith::TruncF).operands([wide]).result(wanted));
    b.set_attrs(narrow, attrs);
    Some(b.results(narrow).collect())
}

/// It works on the bits, since a device may itself flush the operands of a comparison.
fn flush_denormals(b: &mut Builder<'_>, op: Op) -> Option<Vec<Value>> {
    let ([source], ty) = (b.operands_exactly(op)?, b.result_type(op)?);
    let format = b.as_float_type(b.element_type(ty))?;
    // The bits of 1 are the bias, which is odd, so its lowest bit is that of the exponent.
    let (least_normal, sign) =
        (1 << format.encode(1.0)?.trailing_zeros(), 1u64 << (format.width() - 1));
    let integer = b.int_type(format.width(), Signedness::Signless);
    let integers = b.with_element_type(ty, integer);
    let bits = b.simple(arith::Bitcast, &[source], integers);
    let [least_normal, sign, rest] =
        [least_normal, sign, sign - 1].map(|it| arith::splat(b, integers, it));
    let (magnitude, zero) = (b.binary(arith::AndI, bits, rest), b.binary(arith::AndI, bits, sign));
    let is_tiny = b.compare(IntPredicate::Ult, magnitude, least_normal);
    let flushed = b.select(is_tiny, zero, bits);
    Some(vec![b.simple(arith::Bitcast, &[flushed], ty)])
}
