//! Operations across the invocations of a workgroup or subgroup, and the stage-specific ones.

use spirelet_grammar::{GroupOperation, OperandKind, Scope, StorageClass, Version};

use super::constants::is_constant;
use super::memory::{parse_class, pointer_parts};
use super::modules::version;
use super::vocabulary::*;
use crate::enums::PrintEnum;
use crate::types::{pointee, storage_class};
use property::EXECUTION_SCOPE;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    UNIFORM_REDUCTION
        .of(&[op::GroupFAdd, op::GroupFMax, op::GroupFMin, op::GroupFMulKHR])
        .takes(&[one("value", FLOATS)]),
    UNIFORM_REDUCTION
        .of(&[
            op::GroupIAdd, op::GroupIMulKHR, op::GroupSMax, op::GroupSMin, op::GroupUMax,
            op::GroupUMin,
        ])
        .takes(&[one("value", INTS)]),
    REDUCTION
        .of(&[
            op::GroupNonUniformIAdd, op::GroupNonUniformIMul, op::GroupNonUniformSMax,
            op::GroupNonUniformSMin, op::GroupNonUniformUMax, op::GroupNonUniformUMin,
            op::GroupNonUniformBitwiseAnd, op::GroupNonUniformBitwiseOr,
            op::GroupNonUniformBitwiseXor,
        ])
        .takes(&[one("value", INTS), CLUSTER]),
    REDUCTION
        .of(&[
            op::GroupNonUniformFAdd, op::GroupNonUniformFMul, op::GroupNonUniformFMax,
            op::GroupNonUniformFMin,
        ])
        .takes(&[one("value", FLOATS), CLUSTER]),
    REDUCTION
        .of(&[
            op::GroupNonUniformLogicalAnd, op::GroupNonUniformLogicalOr,
            op::GroupNonUniformLogicalXor,
        ])
        .takes(&[one("value", BOOLS), CLUSTER]),
    EXCHANGE.of(&[op::GroupBroadcast])
        .takes(&[one("value", VALUE), one("local id", INTS)])
        .rule(|it| {
            check_scope(it)?;
            it.needs(lanes(it.ir, it.ty(1)) <= 3, "a local id of at most 3 components", it.ty(1))
        }),
    EXCHANGE.of(&[op::GroupNonUniformBroadcast])
        .takes(&[one("value", VALUE), one("id", INT)])
        .rule(check_broadcast),
    EXCHANGE,
    EXCHANGE.of(&[op::GroupNonUniformQuadSwap]).written(&[
        SPACE, SCOPE, SPACE, Operand(0), SPACE, Operand(1), Dict, COLON, TypeOf(0), COMMA, TypeOf(1),
    ]),
    EXCHANGE.of(&[op::GroupNonUniformRotateKHR])
        .takes(&[one("value", SCALARS), one("delta", UNSIGNED), optional("cluster size", UNSIGNED)])
        .written(&[
            SPACE, SCOPE, SPACE, Operand(0), COMMA, Operand(1), Rest(", cluster_size(", ")"), Dict,
            COLON, TypeOf(0), COMMA, TypeOf(1), RestTypes(", "), ARROW, ResultType,
        ])
        .rule(|it| check_scope(it).and_then(|()| check_cluster_size(it, 2))),
    SCOPED.of(&[op::GroupNonUniformElect])
        .gives(BOOL, Free)
        .written(&[SPACE, SCOPE, Dict, COLON, ResultType]),
    VOTE.of(&[op::GroupNonUniformAll, op::GroupNonUniformAny]).gives(BOOL, Free),
    VOTE.of(&[op::GroupNonUniformBallot]).gives(BALLOT, Free),
    QUERY.of(&[op::GroupNonUniformAllEqual]).takes(&[one("value", SCALARS)]).gives(BOOL, Free),
    QUERY,
    QUERY.of(&[op::GroupNonUniformBallotBitCount]).with(&[EXECUTION_SCOPE, OPERATION]).written(&[
        SPACE, SCOPE, SPACE, Attr(&OPERATION), SPACE, Operand(0), Dict, COLON, TypeOf(0), ARROW,
        ResultType,
    ]),
    family(&[op::SubgroupBallotKHR])
        .takes(VOTE.operands)
        .gives(INT32_QUAD, Free)
        .written(&[SPACE, Operand(0), Dict, COLON, ResultType]),
    family(&[op::SubgroupBlockReadINTEL])
        .takes(&[one("pointer", POINTER)])
        .gives(VALUE, Free)
        .written(UNARY_ARROW)
        .rule(|it| check_block(it, it.result())),
    family(&[op::SubgroupBlockWriteINTEL])
        .takes(&[one("pointer", POINTER), one("value", VALUE)])
        .written_by(parse_block_write, print_block_write)
        .rule(|it| check_block(it, it.ty(1))),

    family(&[op::EmitVertex, op::EndPrimitive]),
    family(&[op::SetMeshOutputsEXT])
        .takes(&[one("vertex count", UNSIGNED32), one("primitive count", UNSIGNED32)])
        .written(BINARY_TYPED),
    family(&[op::EmitMeshTasksEXT])
        .takes(&[GROUP_COUNT, GROUP_COUNT, GROUP_COUNT, optional("payload", POINTER)])
        .written(&[
            SPACE, Operand(0), COMMA, Operand(1), COMMA, Operand(2), Rest(", ", ""), Dict, COLON,
            TypeOf(0), COMMA, TypeOf(1), COMMA, TypeOf(2), RestTypes(", "),
        ])
        .rule(|it| it.ir.operand_types(it.op).skip(3).try_for_each(|ty| {
            let holds = storage_class(it.ir, ty) == Some(StorageClass::TaskPayloadWorkgroupEXT);
            it.needs(holds, "a `TaskPayloadWorkgroupEXT` pointer as its payload", ty)
        })),
];

const SCOPE: Piece = Attr(&EXECUTION_SCOPE);
const OPERATION: Property = enumerated("group_operation", OperandKind::GroupOperation);
/// A partitioned operation has a ballot in this place.
const CLUSTER: Slot = optional("cluster size", INTS);
const GROUP_COUNT: Slot = one("group count", UNSIGNED32);

const SCOPED: Family = family(&[]).with(&[EXECUTION_SCOPE]).rule(check_scope);

const VOTE: Family = SCOPED.takes(&[one("predicate", BOOL).tied(Bool)]).written(&[
    SPACE,
    SCOPE,
    SPACE,
    Operand(0),
    Dict,
    COLON,
    ResultType,
]);

const QUERY: Family = SCOPED
    .of(&[op::GroupNonUniformBallotFindLSB, op::GroupNonUniformBallotFindMSB])
    .takes(&[one("ballot", BALLOT)])
    .gives(UNSIGNED, Free)
    .written(&[SPACE, SCOPE, SPACE, Operand(0), Dict, COLON, TypeOf(0), COMMA, ResultType]);

#[rustfmt::skip]
const EXCHANGE: Family = SCOPED
    .of(&[
        op::GroupNonUniformShuffle, op::GroupNonUniformShuffleXor, op::GroupNonUniformShuffleUp,
        op::GroupNonUniformShuffleDown,
    ])
    .takes(&[one("value", SCALARS), one("second operand", UNSIGNED)])
    .gives(VALUE, Same(0))
    .written(&[
        SPACE, SCOPE, SPACE, Operand(0), COMMA, Operand(1), Dict, COLON, TypeOf(0), COMMA, TypeOf(1),
    ]);

const UNIFORM_REDUCTION: Family = SCOPED
    .with(&[EXECUTION_SCOPE, OPERATION])
    .gives(SCALARS, Same(0))
    .written(&[SPACE, SCOPE, SPACE, Attr(&OPERATION), SPACE, Operand(0), Dict, COLON, TypeOf(0)]);

#[rustfmt::skip]
const REDUCTION: Family = UNIFORM_REDUCTION
    .written(&[
        SPACE, SCOPE, SPACE, Attr(&OPERATION), SPACE, Operand(0), Rest(" cluster_size(", ")"), Dict,
        COLON, TypeOf(0), RestTypes(", "), ARROW, ResultType,
    ])
    .rule(check_reduction);

fn check_scope(it: Subject<'_>) -> Result<()> {
    match it.word(&EXECUTION_SCOPE).map(Scope) {
        None | Some(Scope::Workgroup | Scope::Subgroup) => Ok(()),
        Some(scope) => {
            Err(it.error(format!("runs across a `Workgroup` or `Subgroup`, not `{scope}`")))
        }
    }
}

fn check_reduction(it: Subject<'_>) -> Result<()> {
    check_scope(it)?;
    match it.word(&OPERATION).map(GroupOperation) {
        Some(GroupOperation::ClusteredReduce) if it.ir.operands(it.op).len() == 1 => Err(it
            .error("needs a cluster size for `ClusteredReduce`")
            .with_help("add `cluster_size(%size)` after the value")),
        Some(operation) if operation > GroupOperation::ClusteredReduce => Ok(()),
        _ => check_cluster_size(it, 1),
    }
}

fn check_cluster_size(it: Subject<'_>, at: usize) -> Result<()> {
    let Some(&size) = it.ir.operands(it.op).get(at) else { return Ok(()) };
    match it.ir.constant_of(size).and_then(|value| it.ir.scalar_bits(value)) {
        Some(size) if !size.is_power_of_two() => {
            Err(it.error(format!("needs a power of two as its cluster size, found {size}")))
        }
        _ if is_constant(it.ir, size) => Ok(()),
        _ => Err(it.error("needs a constant as its cluster size")),
    }
}

fn check_broadcast(it: Subject<'_>) -> Result<()> {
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

fn check_block(it: Subject<'_>, data: Type) -> Result<()> {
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
    has_only(ir, op, &[])?;
    let (_, class) = pointer_parts(ir, pointer).filter(|it| it.0 == lane(ir, ir.type_of(value)))?;
    if p.is_readable() {
        p.quoted_enumerant(StorageClass::KIND, class.0);
    }
    p.text(" ").values(&[pointer, value]).text(" : ").ty(ir.type_of(value));
    Some(())
}
