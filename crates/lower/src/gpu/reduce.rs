//! Lowers reductions over a workgroup or a subgroup.

use spirelet_dialect::op::{self, cl, gl};
use spirelet_grammar::{Capability, GroupOperation, Scope};
use spirelet_ir::{OpKind, Type, Value};
use spirelet_sources::Reduction;
use spirelet_sources::arith::FastMath;

use super::group::scoped;
use crate::arith::{Sign, has_sign_bit, widen};
use crate::conversion::{Lowered, Lowering, one};

/// The instructions for one way to reduce.
#[derive(Clone, Copy)]
struct GroupOps {
    /// The op for any control flow.
    general: OpKind,
    /// The op for when every invocation takes part, and the capability that it needs.
    uniform: Option<(OpKind, Capability)>,
}

const fn arithmetic(general: OpKind, uniform: OpKind) -> GroupOps {
    GroupOps { general, uniform: Some((uniform, Capability::Groups)) }
}

const fn product(general: OpKind, uniform: OpKind) -> GroupOps {
    GroupOps { general, uniform: Some((uniform, Capability::GroupUniformArithmeticKHR)) }
}

const fn bits(general: OpKind) -> GroupOps {
    GroupOps { general, uniform: None }
}

const ON_FLOATS: &[(Reduction, GroupOps)] = &[
    (Reduction::Add, arithmetic(op::GroupNonUniformFAdd, op::GroupFAdd)),
    (Reduction::Mul, product(op::GroupNonUniformFMul, op::GroupFMulKHR)),
    (Reduction::MinNumF, arithmetic(op::GroupNonUniformFMin, op::GroupFMin)),
    (Reduction::MaxNumF, arithmetic(op::GroupNonUniformFMax, op::GroupFMax)),
    (Reduction::MinimumF, arithmetic(op::GroupNonUniformFMin, op::GroupFMin)),
    (Reduction::MaximumF, arithmetic(op::GroupNonUniformFMax, op::GroupFMax)),
];

const ON_INTEGERS: &[(Reduction, GroupOps)] = &[
    (Reduction::Add, arithmetic(op::GroupNonUniformIAdd, op::GroupIAdd)),
    (Reduction::Mul, product(op::GroupNonUniformIMul, op::GroupIMulKHR)),
    (Reduction::MinUI, arithmetic(op::GroupNonUniformUMin, op::GroupUMin)),
    (Reduction::MinSI, arithmetic(op::GroupNonUniformSMin, op::GroupSMin)),
    (Reduction::MaxUI, arithmetic(op::GroupNonUniformUMax, op::GroupUMax)),
    (Reduction::MaxSI, arithmetic(op::GroupNonUniformSMax, op::GroupSMax)),
    (Reduction::And, bits(op::GroupNonUniformBitwiseAnd)),
    (Reduction::Or, bits(op::GroupNonUniformBitwiseOr)),
    (Reduction::Xor, bits(op::GroupNonUniformBitwiseXor)),
];

const ON_BOOLEANS: &[(Reduction, GroupOps)] = &[
    (Reduction::And, bits(op::GroupNonUniformLogicalAnd)),
    (Reduction::Or, bits(op::GroupNonUniformLogicalOr)),
    (Reduction::Xor, bits(op::GroupNonUniformLogicalXor)),
];

pub(super) fn lower(cx: &mut Lowering, scope: Scope) -> Lowered {
    if cx.number("cluster_stride").is_some_and(|stride| stride > 1) {
        return Err("SPIR-V's clusters are runs of neighbours, so the stride must be 1".into());
    }
    if scope == Scope::Workgroup && !cx.has(Capability::Kernel) {
        return Err("Vulkan reduces only subgroups: `compile` does the rest in memory".into());
    }
    let kind =
        Reduction::of(cx.ir, cx.op).ok_or("only `compile` lowers a reduction with a body")?;
    let ([mut value], source) = (cx.operands()?, cx.source_type(0));
    cx.require_float_arithmetic(source)?;
    let table = match cx.ir.element_type(cx.ir.type_of(value)) {
        Type::I1 => ON_BOOLEANS,
        ty if cx.ir.as_float_type(ty).is_some() => ON_FLOATS,
        _ => ON_INTEGERS,
    };
    if cx.has(Capability::Kernel) && cx.ir.as_vector_type(cx.ir.type_of(value)).is_some() {
        return Err(
            cx.refuse(source, "is not a scalar, as OpenCL needs: reduce each lane by itself")
        );
    }
    let row = table.iter().find(|row| row.0 == kind);
    let (_, reduction) = *row.ok_or_else(|| cx.refuse(source, "has no such reduction"))?;
    match kind {
        Reduction::MinSI | Reduction::MaxSI => value = widen(cx, value, source, Sign::Signed),
        Reduction::MinUI | Reduction::MaxUI => value = widen(cx, value, source, Sign::Unsigned),
        _ => {}
    }
    let result = apply(cx, reduction, scope, value);
    let is_float = cx.ir.as_float_type(cx.ir.element_type(source)).is_some();
    // Where every lane has the same special value, that is the result.
    let is_special = match kind {
        Reduction::MinimumF | Reduction::MaximumF => {
            return one(extreme(cx, kind, scope, value, result));
        }
        _ if !is_float || cx.has(Capability::Kernel) => return one(result),
        // The instructions pass over a NaN, and are undefined if there is nothing else.
        Reduction::MinNumF | Reduction::MaxNumF => cx.test(op::IsNan, value),
        // Drivers start a sum from +0, which is wrong if every lane has -0.
        Reduction::Add if !FastMath::of(cx.ir, cx.op).has(FastMath::NSZ) => {
            let (zero, has_sign) = (cx.float(cx.ir.type_of(value), 0.0), has_sign_bit(cx, value));
            let is_zero = cx.compare(op::FOrdEqual, value, zero);
            cx.binary(op::LogicalAnd, is_zero, has_sign)
        }
        _ => return one(result),
    };
    let are_special = apply(cx, bits(op::GroupNonUniformLogicalAnd), scope, is_special);
    one(cx.select(are_special, value, result))
}

/// `minimumf` or `maximumf` of the lanes' `value`, given the `result` of SPIR-V's instruction.
fn extreme(cx: &mut Lowering, kind: Reduction, scope: Scope, value: Value, result: Value) -> Value {
    // SPIR-V's minimum passes over a NaN, and may take either zero. A minimum has a sign if any
    // lane has, and a maximum only if all have.
    let signs = if kind == Reduction::MinimumF {
        op::GroupNonUniformLogicalOr
    } else {
        op::GroupNonUniformLogicalAnd
    };
    let (is_nan, has_sign) = (cx.test(op::IsNan, value), has_sign_bit(cx, value));
    let any_is_nan = apply(cx, bits(op::GroupNonUniformLogicalOr), scope, is_nan);
    let is_negative = apply(cx, bits(signs), scope, has_sign);
    let (size, nan) =
        (cx.unary(cx.pick(gl::FAbs, cl::fabs), result), cx.float(cx.ir.type_of(value), f64::NAN));
    let negated = cx.unary(op::FNegate, size);
    let signed = cx.select(is_negative, negated, size);
    cx.select(any_is_nan, nan, signed)
}

fn apply(cx: &mut Lowering, reduction: GroupOps, scope: Scope, value: Value) -> Value {
    let cluster = cx.number("cluster_size").map(|size| cx.int(Type::I32, size));
    let is_uniform = cx.ir.attr(cx.op, "uniform").is_some() && cluster.is_none();
    let uniform = reduction.uniform.filter(|&(_, capability)| is_uniform && cx.has(capability));
    let operation = cluster.map_or(GroupOperation::Reduce, |_| GroupOperation::ClusteredReduce);
    let state = scoped(cx, uniform.map_or(reduction.general, |(kind, _)| kind), scope)
        .attr("group_operation", cx.enumerant(GroupOperation::KIND, operation.0))
        .operands(std::iter::once(value).chain(cluster));
    cx.value(state, cx.ir.type_of(value))
}
