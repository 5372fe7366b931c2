//! Operations across the invocations of a workgroup or subgroup, and the stage-specific ones.

use spirelet_grammar::{GroupOperation, Scope, StorageClass, Version};

use super::constants::is_constant;
use super::memory::{parse_class, pointer_parts};
use super::modules::version;
use super::vocabulary::*;
use crate::attrs::words::QUAD_DIRECTION;
use crate::enums::PrintEnum;
use crate::types::{pointee, storage_class};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[
        op::GroupFAdd, op::GroupFMax, op::GroupFMin, op::GroupFMulKHR, op::GroupIAdd,
        op::GroupIMulKHR, op::GroupSMax, op::GroupSMin, op::GroupUMax, op::GroupUMin,
    ], REDUCTION),
    family(&[
        op::GroupNonUniformIAdd, op::GroupNonUniformIMul, op::GroupNonUniformSMax,
        op::GroupNonUniformSMin, op::GroupNonUniformUMax, op::GroupNonUniformUMin,
        op::GroupNonUniformFAdd, op::GroupNonUniformFMul, op::GroupNonUniformFMax,
        op::GroupNonUniformFMin, op::GroupNonUniformBitwiseAnd, op::GroupNonUniformBitwiseOr,
        op::GroupNonUniformBitwiseXor, op::GroupNonUniformLogicalAnd, op::GroupNonUniformLogicalOr,
        op::GroupNonUniformLogicalXor,
    ], Form {
        // A partitioned operation has a ballot in place of the size.
        operands: &[one("value", ANY), optional("size", INTS)],
        results: RESULT,
        text: Template(
            " $execution_scope $group_operation $value{ cluster_size($size)}# \
             : &value{, &size} -> &result",
        ),
        rule: rule!(check_reduction),
        ..REDUCTION
    }),
    family(&[op::GroupBroadcast], Form {
        operands: &[one("value", ANY), one("lane", INTS)],
        rule: rule!(|it| {
            check_scope(it)?;
            it.needs(lanes(it.ir, it.ty(1)) <= 3, "a local id of at most 3 components", it.ty(1))
        }),
        ..EXCHANGE
    }),
    family(&[op::GroupNonUniformBroadcast], Form { rule: rule!(check_broadcast), ..EXCHANGE }),
    family(&[
        op::GroupNonUniformShuffle, op::GroupNonUniformShuffleXor, op::GroupNonUniformShuffleUp,
        op::GroupNonUniformShuffleDown,
    ], EXCHANGE),
    family(&[op::GroupNonUniformQuadSwap], Form {
        // The direction is an operand in MLIR 22, and a keyword in MLIR 23.
        operands: &[one("value", ANY), optional("lane", ANY)],
        properties: &[EXECUTION_SCOPE, DIRECTION],
        text: Template(" $execution_scope{ $direction} $value{ $lane}# : &value{, &lane}"),
        rule: rule!(|it| match it.ir.operands(it.op).len() + it.word(&DIRECTION).iter().len() {
            2 => check_scope(it),
            _ => Err(it.error("needs one direction, such as `<Horizontal>`")),
        }),
        ..SCOPED
    }),
    family(&[op::GroupNonUniformBroadcastFirst], SCOPED),
    family(&[op::GroupNonUniformRotateKHR], Form {
        operands: &[one("value", ANY), one("delta", ANY), optional("size", INT)],
        results: RESULT,
        text: Template(
            " $execution_scope $value, $delta{, cluster_size($size)}# \
             : &value, &delta{, &size} -> &result",
        ),
        rule: rule!(|it| check_scope(it).and_then(|()| check_cluster_size(it, 2))),
        ..SCOPED
    }),
    family(&[op::GroupNonUniformElect], Form {
        operands: &[],
        text: Template(" $execution_scope# : &result"),
        ..VOTE
    }),
    family(&[op::GroupNonUniformAll, op::GroupNonUniformAny, op::GroupNonUniformBallot], VOTE),
    family(
        &[op::GroupNonUniformAllEqual, op::GroupNonUniformBallotFindLSB, op::GroupNonUniformBallotFindMSB],
        Form { results: RESULT, text: Template(" $execution_scope $value# : &value, &result"), ..SCOPED },
    ),
    family(&[op::GroupNonUniformBallotBitCount], Form {
        results: RESULT,
        text: Template(" $execution_scope $group_operation $value# : &value -> &result"),
        ..REDUCTION
    }),
    family(&[op::SubgroupBallotKHR], Form { properties: &[], text: Template(" $predicate# : &result"), ..VOTE }),
    family(&[op::SubgroupBlockReadINTEL], Form { rule: rule!(|it| check_block(it, it.result())), ..UNARY_ARROW }),
    family(&[op::SubgroupBlockWriteINTEL], Form {
        operands: &[one("pointer", POINTER), one("value", VALUE)],
        text: Custom(&Syntax { parse: parse_block_write, print: print_block_write }),
        rule: rule!(|it| check_block(it, it.ty(1))),
        ..Form::EMPTY
    }),

    family(&[op::EmitVertex, op::EndPrimitive], Form::EMPTY),
    family(&[op::SetMeshOutputsEXT], Form {
        operands: &[one("vertices", UNSIGNED32), one("primitives", UNSIGNED32)],
        text: Template(" $vertices, $primitives# : &vertices, &primitives"),
        ..Form::EMPTY
    }),
    family(&[op::EmitMeshTasksEXT], Form {
        operands: &[one("x", UNSIGNED32), one("y", UNSIGNED32), one("z", UNSIGNED32), optional("payload", POINTER)],
        text: Template(" $x, $y, $z{, $payload}# : &x, &y, &z{, &payload}"),
        rule: rule!(|it| it.ir.operand_types(it.op).skip(3).try_for_each(|ty| {
            let holds = storage_class(it.ir, ty) == Some(StorageClass::TaskPayloadWorkgroupEXT);
            it.needs(holds, "a `TaskPayloadWorkgroupEXT` pointer as its payload", ty)
        })),
        ..Form::EMPTY
    }),
];

const OPERATION: Property =
    Property::required("group_operation", Keyword(&Angled(GroupOperation::KIND)));

const DIRECTION: Property = Property::optional("direction", Keyword(&QUAD_DIRECTION));

const SCOPED: Form = Form {
    operands: &[one("value", ANY)],
    results: &[like("result", "value")],
    properties: &[EXECUTION_SCOPE],
    text: Template(" $execution_scope $value# : &value"),
    rule: rule!(check_scope),
    ..Form::EMPTY
};

const VOTE: Form = Form {
    operands: &[one("predicate", Is(Type::I1))],
    results: RESULT,
    text: Template(" $execution_scope $predicate# : &result"),
    ..SCOPED
};

const EXCHANGE: Form = Form {
    operands: &[one("value", ANY), one("lane", ANY)],
    text: Template(" $execution_scope $value, $lane# : &value, &lane"),
    ..SCOPED
};

const REDUCTION: Form = Form {
    properties: &[EXECUTION_SCOPE, OPERATION],
    text: Template(" $execution_scope $group_operation $value# : &value"),
    ..SCOPED
};

fn check_scope(it: CheckedOp<'_>) -> Result<()> {
    match it.word(&EXECUTION_SCOPE).map(Scope) {
        None | Some(Scope::Workgroup | Scope::Subgroup) => Ok(()),
        Some(scope) => {
            Err(it.error(format!("runs across a `Workgroup` or `Subgroup`, not `{scope}`")))
        }
    }
}

fn check_reduction(it: CheckedOp<'_>) -> Result<()> {
    check_scope(it)?;
    match it.word(&OPERATION).map(GroupOperation) {
        Some(GroupOperation::ClusteredReduce) if it.ir.operands(it.op).len() == 1 => Err(it
            .error("needs a cluster size for `ClusteredReduce`")
            .with_help("add `cluster_size(%size)` after the value")),
        Some(operation) if operation > GroupOperation::ClusteredReduce => Ok(()),
        _ => check_cluster_size(it, 1),
    }
}

fn check_cluster_size(it: CheckedOp<'_>, at: usize) -> Result<()> {
    let Some(&size) = it.ir.operands(it.op).get(at) else { return Ok(()) };
    match it.ir.constant_of(size).and_then(|value| it.ir.scalar_bits(value)) {
        Some(size) if !size.is_power_of_two() => {
            Err(it.error(format!("needs a power of two as its cluster size, found {size}")))
        }
        _ if is_constant(it.ir, size) => Ok(()),
        _ => Err(it.error("needs a constant as its cluster size")),
    }
}

fn check_broadcast(it: CheckedOp<'_>) -> Result<()> {
    check_scope(it)?;
    if is_constant(it.ir, it.operand(1))
        || version(it.ir, it.op).is_none_or(|it| it >= Version::V1_5)
    {
        return Ok(());
    }
    Err(it
        .error("needs a constant as its id before SPIR-V 1.5")
        .with_help("`spirv.GroupNonUniformShuffle` takes any id"))
}

fn check_block(it: CheckedOp<'_>, data: Type) -> Result<()> {
    let holds = pointee(it.ir, it.ty(0)) == Some(lane(it.ir, data));
    it.needs(holds, "a pointer to the component type of its data", it.ty(0))
}

/// Reads `"Class" %pointer, %value : i32`. MLIR prints this op without the class, in a form that it
/// cannot read. Here the pointer's definition then gives the class.
fn parse_block_write(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let class = p.at("\"").then(|| parse_class(p)).transpose()?;
    let ([pointer, value], ty) = (p.operands_exactly()?, p.colon_type()?);
    let pointer = match class.map(|class| p.ir.pointer_type(lane(p.ir, ty), class)) {
        Some(pointer_type) => p.resolve(pointer, pointer_type)?,
        None => p.resolve_earlier(pointer)?,
    };
    state.operands.extend([pointer, p.resolve(value, ty)?]);
    Ok(())
}

fn print_block_write(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, [pointer, value]) = (p.ir, p.ir.operands_exactly(op)?);
    p.note_all_but(op, &[])?;
    let (_, class) = pointer_parts(ir, pointer).filter(|it| it.0 == lane(ir, ir.type_of(value)))?;
    if p.is_readable() {
        p.quoted_enumerant(StorageClass::KIND, class.0);
    }
    p.text(" ").values(&[pointer, value]).text(" : ").ty(ir.type_of(value));
    Some(())
}
