//! `--convert-kernels-to-spirv`: the patterns of the `--convert-*` passes, on compiled kernels.
//!
//! A few rows come before theirs. They keep drivers from changing what a float op gives, and pick
//! single instructions that MLIR's passes do not use.

use spirelet_dialect::op::{self, gl};
use spirelet_dialect::states;
use spirelet_dialect::target_env::Allowance;
use spirelet_environment::Vce;
use spirelet_grammar::{AddressingModel, Capability, MemoryModel, MemorySemantics, Version};
use spirelet_ir::{Attr, Cursor, Ir, Op, Result, Type};
use spirelet_sources::arith::{self, FastMath, RoundingMode};

use crate::abilities::Abilities;
use crate::arith::{Sign, lower_as, widen};
use crate::conversion::{Conversion, Demand, Lowered, Lowering, LoweringPattern, one};
use crate::types::TypeOptions;

static FIRST: &[LoweringPattern] = &[
    (arith::AddF, unfused),
    (arith::SubF, unfused),
    (arith::MulF, unfused),
    (arith::DivF, unfused),
    // A driver may take these and a conversion back for no conversion at all.
    (arith::SIToFP, from_signed),
    (arith::UIToFP, unfused),
    (arith::TruncF, narrowing),
    (arith::MinNumF, |cx| cx.elementwise(gl::NMin)),
    (arith::MaxNumF, |cx| cx.elementwise(gl::NMax)),
    (arith::Constant, constant),
];

/// Moves all that is in `root` to a new `spirv.module` there, and lowers its source ops.
pub(super) fn module(ir: &mut Ir, root: Op, abilities: &Abilities) -> Result<Op> {
    use Capability as C;
    let scalars = [
        (Type::I8, C::Int8),
        (Type::I16, C::Int16),
        (Type::I64, C::Int64),
        (Type::F16, C::Float16),
        (Type::F64, C::Float64),
    ];
    let native = scalars.into_iter().filter(|row| abilities.computes(row.0)).map(|row| row.1);
    let conversion = Conversion {
        tables: &[&[FIRST], crate::patterns::IN_KERNELS].concat(),
        demand: Demand::Everything,
        first_op: 0,
        options: TypeOptions { emulate_exactly: true, ..TypeOptions::default() },
        // This says which types values may have. Export holds all else against the real target.
        env: Allowance::new(Vce::new(Version::V1_0, native.chain([C::Shader]), [])),
        checks_ops: false,
        // The folds take an index to have 64 bits.
        folds_ops: false,
        // An atomic orders no other access, as in CUDA and OpenCL.
        atomics: MemorySemantics(0),
    };

    let (contents, outer) = (ir.take_regions(root)[0], ir.new_region());
    let state = states::module(ir, AddressingModel::Logical, MemoryModel::GLSL450);
    let (module, body) = (ir.create(&state.region(contents)), ir.add_block(outer, &[]));
    ir.add_region(root, outer);
    ir.insert(module, Cursor::End(body));
    conversion.run(ir, module)?;
    super::memory_model::upgrade(ir, module);
    Ok(module)
}

/// Drivers fuse and reorder float ops unless told not to.
fn strict(cx: &mut Lowering, lowered: Lowered) -> Lowered {
    let values = lowered?;
    let made = cx.ir.defining_op(values[0]).filter(|&op| cx.ir.next_op(op) == Some(cx.op));
    let is_float_op = |&op: &Op| cx.ir.kind(op) != op::Select && !cx.inputs.contains(&values[0]);
    if let Some(op) =
        made.filter(is_float_op).filter(|_| !FastMath::of(cx.ir, cx.op).has(FastMath::CONTRACT))
    {
        cx.ir.set_attr(op, "no_contraction", Attr::UNIT);
    }
    Ok(values)
}

fn unfused(cx: &mut Lowering) -> Lowered {
    let lowered = lower_as(cx, cx.ir.kind(cx.op));
    strict(cx, lowered)
}

/// Mesa takes a choice between -1 and 0 for the negation of one between 1 and 0, which gives -0.
fn from_signed(cx: &mut Lowering) -> Lowered {
    let ([value], source, ty) = (cx.operands()?, cx.source_type(0), cx.result_type()?);
    let integer = widen(cx, value, source, Sign::Signed);
    let float = cx.build(op::ConvertSToF, &[integer], ty);
    strict(cx, one(float))
}

/// Only a conversion to `f16` for a buffer can state how it rounds.
fn narrowing(cx: &mut Lowering) -> Lowered {
    if cx.ir.element_type(cx.source_result_type()) != Type::F16 {
        if RoundingMode::of(cx.ir, cx.op).is_some_and(|mode| mode != RoundingMode::ToNearestEven) {
            return Err("Vulkan can round it only `to_nearest_even`".into());
        }
        cx.ir.set_attr(cx.op, "roundingmode", None);
    }
    unfused(cx)
}

/// Casts and comparisons read an index as signed, so one of 2^31 or more would change its value.
fn constant(cx: &mut Lowering) -> Lowered {
    let value = cx.attr("value")?;
    let mut lanes =
        cx.ir.scalar_bits(value).into_iter().chain(cx.ir.dense_bits(value).into_iter().flatten());
    let large = lanes.find(|&bits| i32::try_from(bits as i64).is_err());
    drop(lanes);
    match large.filter(|_| cx.ir.element_type(cx.source_result_type()) == Type::INDEX) {
        Some(bits) => Err(format!(
            "the index {} does not fit in 32 bits with a sign: compute it as an `i64`",
            bits as i64
        )
        .into()),
        None => lower_as(cx, arith::Constant),
    }
}
