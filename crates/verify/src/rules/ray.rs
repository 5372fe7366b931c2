//! Ray tracing pipelines and ray queries.

use spirelet_grammar::{Opcode as Op, StorageClass as Class};

use super::{RuleRow, row};
use crate::entry_point::Stages;
use crate::report::Verdict;
use crate::site::Site;
use spirelet_typing::TypePattern::{Array, Constant, Declared, Either, Matrix, Pointer};
use spirelet_typing::pattern::*;

pub(super) const SCENE: TypePattern = Declared(Op::TypeAccelerationStructureKHR);
pub(super) const QUERY: TypePattern = Pointer(&[], &Declared(Op::TypeRayQueryKHR));
pub(super) const VEC3: TypePattern = F32.times(&[3]);
const WHICH: TypePattern = Constant(&I32);
pub(super) const PAYLOAD: TypePattern =
    Pointer(&[Class::RayPayloadKHR, Class::IncomingRayPayloadKHR], &ANY);
const CALLABLE_DATA: TypePattern =
    Pointer(&[Class::CallableDataKHR, Class::IncomingCallableDataKHR], &ANY);

const INTEGER_GETTERS: &[Op] = &[
    Op::RayQueryGetRayFlagsKHR,
    Op::RayQueryGetIntersectionClusterIdNV,
    Op::RayQueryGetIntersectionTypeKHR,
    Op::RayQueryGetIntersectionInstanceCustomIndexKHR,
    Op::RayQueryGetIntersectionInstanceIdKHR,
    Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
    Op::RayQueryGetIntersectionGeometryIndexKHR,
    Op::RayQueryGetIntersectionPrimitiveIndexKHR,
];
const BOOLEAN_GETTERS: &[Op] = &[
    Op::RayQueryProceedKHR,
    Op::RayQueryIsSphereHitNV,
    Op::RayQueryIsLSSHitNV,
    Op::RayQueryGetIntersectionFrontFaceKHR,
    Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR,
];
const FLOAT_GETTERS: &[Op] = &[
    Op::RayQueryGetRayTMinKHR,
    Op::RayQueryGetIntersectionTKHR,
    Op::RayQueryGetIntersectionSphereRadiusNV,
    Op::RayQueryGetIntersectionLSSHitValueNV,
];
const VECTOR_GETTERS: &[Op] = &[
    Op::RayQueryGetIntersectionSpherePositionNV,
    Op::RayQueryGetWorldRayDirectionKHR,
    Op::RayQueryGetWorldRayOriginKHR,
    Op::RayQueryGetIntersectionObjectRayDirectionKHR,
    Op::RayQueryGetIntersectionObjectRayOriginKHR,
];

const fn query(opcodes: &'static [Op], patterns: &'static [TypePattern]) -> RuleRow {
    row(opcodes, patterns).and(object)
}

/// A ray query or a hit object is named by its variable, or by an element of an array of them.
pub(super) fn object(site: &Site<'_>) -> Verdict {
    site.expect_defined_by(1, &[Op::Variable, Op::FunctionParameter, Op::AccessChain])
}

/// A payload is a whole variable.
fn last_is_variable(site: &Site<'_>) -> Verdict {
    site.expect_defined_by(site.slots_from(1).end - 1, &[Op::Variable])
}

pub(super) const ROWS: &[RuleRow] = &[
    row(&[Op::TraceRayKHR], &[ANY, SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, PAYLOAD])
        .and(last_is_variable)
        .only_in(Stages::TRACING),
    row(
        &[Op::TraceRayMotionNV],
        &[ANY, SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, F32, PAYLOAD],
    )
    .strict(),
    row(&[Op::TraceNV], &[ANY, SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, I32]).strict(),
    row(
        &[Op::TraceMotionNV],
        &[ANY, SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, F32, I32],
    )
    .strict(),
    row(&[Op::ExecuteCallableKHR], &[ANY, U32, CALLABLE_DATA])
        .and(last_is_variable)
        .only_in(Stages::TRACING.and(Stages::CALLABLE)),
    row(&[Op::ExecuteCallableNV], &[ANY, I32, I32]).strict(),
    row(&[Op::ReportIntersectionKHR], &[BOOL, F32, U32]).only_in(Stages::INTERSECTION),
    row(&[Op::IgnoreIntersectionKHR, Op::TerminateRayKHR], &[]).only_in(Stages::ANY_HIT),
    row(
        &[Op::ConvertUToAccelerationStructureKHR],
        &[SCENE, Either(&[INT.bits(&[64]), I32.times(&[2])])],
    ),
    query(&[Op::RayQueryInitializeKHR], &[ANY, QUERY, SCENE, I32, I32, VEC3, F32, VEC3, F32]),
    query(
        &[
            Op::RayQueryTerminateKHR,
            Op::RayQueryConfirmIntersectionKHR,
            Op::RayQueryGenerateIntersectionKHR,
        ],
        &[ANY, QUERY, F32],
    ),
    query(INTEGER_GETTERS, &[I32, QUERY, WHICH]),
    query(BOOLEAN_GETTERS, &[BOOL, QUERY, WHICH]),
    query(VECTOR_GETTERS, &[VEC3, QUERY, WHICH]),
    query(FLOAT_GETTERS, &[F32, QUERY, WHICH]),
    query(&[Op::RayQueryGetIntersectionBarycentricsKHR], &[F32.times(&[2]), QUERY, WHICH]),
    query(
        &[Op::RayQueryGetIntersectionObjectToWorldKHR, Op::RayQueryGetIntersectionWorldToObjectKHR],
        &[Matrix(4, &VEC3), QUERY, WHICH],
    ),
    query(
        &[Op::RayQueryGetIntersectionTriangleVertexPositionsKHR],
        &[Array(3, &VEC3), QUERY, WHICH],
    ),
    query(&[Op::RayQueryGetIntersectionLSSPositionsNV], &[Array(2, &VEC3), QUERY, WHICH]),
    query(&[Op::RayQueryGetIntersectionLSSRadiiNV], &[Array(2, &F32), QUERY, WHICH]),
];
