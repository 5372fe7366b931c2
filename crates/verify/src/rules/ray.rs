//! Ray tracing pipelines and ray queries.

use spirelet_grammar::{Opcode as Op, StorageClass as Class};

use super::{Row, row};
use crate::entry_point::Stages;
use spirelet_typing::TypePattern::{Array, Constant, Declared, Either, Matrix, Pointer};
use spirelet_typing::pattern::*;

const SCENE: TypePattern = Declared(Op::TypeAccelerationStructureKHR);
const QUERY: TypePattern = Pointer(&[], &Declared(Op::TypeRayQueryKHR));
const VEC3: TypePattern = F32.times(&[3]);
const WHICH: TypePattern = Constant(&I32);
const PAYLOAD: TypePattern = Pointer(&[Class::RayPayloadKHR, Class::IncomingRayPayloadKHR], &ANY);
const CALLABLE_DATA: TypePattern =
    Pointer(&[Class::CallableDataKHR, Class::IncomingCallableDataKHR], &ANY);

const INTEGER_GETTERS: &[Op] = &[
    Op::RayQueryGetRayFlagsKHR,
    Op::RayQueryGetIntersectionTypeKHR,
    Op::RayQueryGetIntersectionInstanceCustomIndexKHR,
    Op::RayQueryGetIntersectionInstanceIdKHR,
    Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
    Op::RayQueryGetIntersectionGeometryIndexKHR,
    Op::RayQueryGetIntersectionPrimitiveIndexKHR,
];
const BOOLEAN_GETTERS: &[Op] = &[
    Op::RayQueryProceedKHR,
    Op::RayQueryGetIntersectionFrontFaceKHR,
    Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR,
];
const VECTOR_GETTERS: &[Op] = &[
    Op::RayQueryGetWorldRayDirectionKHR,
    Op::RayQueryGetWorldRayOriginKHR,
    Op::RayQueryGetIntersectionObjectRayDirectionKHR,
    Op::RayQueryGetIntersectionObjectRayOriginKHR,
];

pub(super) const ROWS: &[Row] = &[
    row(&[Op::TraceRayKHR], &[ANY, SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, PAYLOAD])
        .only_in(Stages::TRACING),
    row(&[Op::ExecuteCallableKHR], &[ANY, U32, CALLABLE_DATA])
        .only_in(Stages::TRACING.and(Stages::CALLABLE)),
    row(&[Op::ReportIntersectionKHR], &[BOOL, F32, U32]).only_in(Stages::INTERSECTION),
    row(&[Op::IgnoreIntersectionKHR, Op::TerminateRayKHR], &[]).only_in(Stages::ANY_HIT),
    row(
        &[Op::ConvertUToAccelerationStructureKHR],
        &[SCENE, Either(&[INT.bits(&[64]), I32.times(&[2])])],
    ),
    row(&[Op::RayQueryInitializeKHR], &[ANY, QUERY, SCENE, I32, I32, VEC3, F32, VEC3, F32]),
    row(
        &[
            Op::RayQueryTerminateKHR,
            Op::RayQueryConfirmIntersectionKHR,
            Op::RayQueryGenerateIntersectionKHR,
        ],
        &[ANY, QUERY, F32],
    ),
    row(INTEGER_GETTERS, &[I32, QUERY, WHICH]),
    row(BOOLEAN_GETTERS, &[BOOL, QUERY, WHICH]),
    row(VECTOR_GETTERS, &[VEC3, QUERY, WHICH]),
    row(&[Op::RayQueryGetRayTMinKHR, Op::RayQueryGetIntersectionTKHR], &[F32, QUERY, WHICH]),
    row(&[Op::RayQueryGetIntersectionBarycentricsKHR], &[F32.times(&[2]), QUERY, WHICH]),
    row(
        &[Op::RayQueryGetIntersectionObjectToWorldKHR, Op::RayQueryGetIntersectionWorldToObjectKHR],
        &[Matrix(4, &VEC3), QUERY, WHICH],
    ),
    row(&[Op::RayQueryGetIntersectionTriangleVertexPositionsKHR], &[Array(3, &VEC3), QUERY, WHICH]),
];
