//! Hit objects and the reordering of invocations, in NVIDIA's form and in the common one.

use spirelet_grammar::{Opcode as Op, StorageClass as Class};
use spirelet_typing::TypePattern::{Array, Matrix, Pointer};
use spirelet_typing::pattern::*;

use super::ray::{PAYLOAD, QUERY, SCENE, VEC3, object};
use super::{RuleRow, row};
use crate::entry_point::Stages;
use crate::report::{Verdict, ensure};
use crate::site::{Site, Slot};

/// `hit_object` checks what it points to.
const HIT: TypePattern = POINTER;
const ATTRIBUTES: TypePattern =
    Pointer(&[Class::HitObjectAttributeNV, Class::HitObjectAttributeEXT], &ANY);

const fn hit(opcodes: &'static [Op], patterns: &'static [TypePattern]) -> RuleRow {
    row(opcodes, patterns).and(hit_object).only_in(Stages::TRACING)
}

/// A row for instructions that may have a hint in the slot `HINT`, and its number of bits after it.
const fn reorder<const HINT: Slot>(
    opcodes: &'static [Op],
    patterns: &'static [TypePattern],
) -> RuleRow {
    row(opcodes, patterns).and(hinted::<HINT>).only_in(Stages::RAY_GENERATION)
}

pub(super) const ROWS: &[RuleRow] = &[
    hit(&[Op::HitObjectRecordEmptyNV, Op::HitObjectRecordEmptyEXT], &[ANY, HIT]),
    hit(
        &[
            Op::HitObjectIsEmptyNV,
            Op::HitObjectIsEmptyEXT,
            Op::HitObjectIsHitNV,
            Op::HitObjectIsHitEXT,
            Op::HitObjectIsMissNV,
            Op::HitObjectIsMissEXT,
            Op::HitObjectIsSphereHitNV,
            Op::HitObjectIsLSSHitNV,
        ],
        &[BOOL, HIT],
    ),
    hit(
        &[
            Op::HitObjectGetHitKindNV,
            Op::HitObjectGetHitKindEXT,
            Op::HitObjectGetPrimitiveIndexNV,
            Op::HitObjectGetPrimitiveIndexEXT,
            Op::HitObjectGetGeometryIndexNV,
            Op::HitObjectGetGeometryIndexEXT,
            Op::HitObjectGetInstanceIdNV,
            Op::HitObjectGetInstanceIdEXT,
        ],
        &[I32, HIT],
    ),
    hit(
        &[
            Op::HitObjectGetInstanceCustomIndexNV,
            Op::HitObjectGetInstanceCustomIndexEXT,
            Op::HitObjectGetShaderBindingTableRecordIndexNV,
            Op::HitObjectGetShaderBindingTableRecordIndexEXT,
            Op::HitObjectGetClusterIdNV,
            Op::HitObjectGetRayFlagsEXT,
        ],
        &[I32, HIT],
    ),
    hit(
        &[
            Op::HitObjectGetCurrentTimeNV,
            Op::HitObjectGetCurrentTimeEXT,
            Op::HitObjectGetRayTMinNV,
            Op::HitObjectGetRayTMinEXT,
            Op::HitObjectGetRayTMaxNV,
            Op::HitObjectGetRayTMaxEXT,
            Op::HitObjectGetSphereRadiusNV,
        ],
        &[F32, HIT],
    ),
    hit(
        &[
            Op::HitObjectGetObjectRayOriginNV,
            Op::HitObjectGetObjectRayOriginEXT,
            Op::HitObjectGetObjectRayDirectionNV,
            Op::HitObjectGetObjectRayDirectionEXT,
            Op::HitObjectGetWorldRayOriginNV,
            Op::HitObjectGetWorldRayOriginEXT,
            Op::HitObjectGetWorldRayDirectionNV,
            Op::HitObjectGetWorldRayDirectionEXT,
            Op::HitObjectGetSpherePositionNV,
        ],
        &[VEC3, HIT],
    ),
    hit(
        &[
            Op::HitObjectGetObjectToWorldNV,
            Op::HitObjectGetObjectToWorldEXT,
            Op::HitObjectGetWorldToObjectNV,
            Op::HitObjectGetWorldToObjectEXT,
        ],
        &[Matrix(4, &VEC3), HIT],
    ),
    hit(
        &[Op::HitObjectGetShaderRecordBufferHandleNV, Op::HitObjectGetShaderRecordBufferHandleEXT],
        &[I32.times(&[2]), HIT],
    ),
    hit(&[Op::HitObjectGetIntersectionTriangleVertexPositionsEXT], &[Array(3, &VEC3), HIT]),
    hit(&[Op::HitObjectGetLSSPositionsNV], &[Array(2, &VEC3), HIT]),
    hit(&[Op::HitObjectGetLSSRadiiNV], &[Array(2, &F32), HIT]),
    hit(&[Op::HitObjectGetAttributesNV, Op::HitObjectGetAttributesEXT], &[ANY, HIT, ATTRIBUTES]),
    hit(&[Op::HitObjectExecuteShaderNV, Op::HitObjectExecuteShaderEXT], &[ANY, HIT, PAYLOAD]),
    hit(&[Op::HitObjectSetShaderBindingTableRecordIndexEXT], &[ANY, HIT, I32]),
    hit(
        &[Op::HitObjectTraceRayNV, Op::HitObjectTraceRayEXT],
        &[ANY, HIT, SCENE, I32, U32, U32, U32, U32, VEC3, F32, VEC3, F32, PAYLOAD],
    ),
    hit(
        &[Op::HitObjectTraceRayMotionNV, Op::HitObjectTraceRayMotionEXT],
        &[ANY, HIT, SCENE, I32, U32, U32, U32, U32, VEC3, F32, VEC3, F32, F32, PAYLOAD],
    ),
    hit(
        &[Op::HitObjectRecordHitNV],
        &[ANY, HIT, SCENE, I32, I32, I32, U32, U32, U32, VEC3, F32, VEC3, F32, ATTRIBUTES],
    ),
    hit(
        &[Op::HitObjectRecordHitMotionNV],
        &[ANY, HIT, SCENE, I32, I32, I32, U32, U32, U32, VEC3, F32, VEC3, F32, F32, ATTRIBUTES],
    )
    .strict(),
    hit(
        &[Op::HitObjectRecordHitWithIndexNV],
        &[ANY, HIT, SCENE, I32, I32, I32, U32, U32, VEC3, F32, VEC3, F32, ATTRIBUTES],
    ),
    hit(
        &[Op::HitObjectRecordHitWithIndexMotionNV],
        &[ANY, HIT, SCENE, I32, I32, I32, U32, U32, VEC3, F32, VEC3, F32, F32, ATTRIBUTES],
    ),
    hit(
        &[Op::HitObjectRecordMissNV, Op::HitObjectRecordMissMotionNV],
        &[ANY, HIT, U32, VEC3, F32, VEC3, F32, F32],
    ),
    hit(
        &[Op::HitObjectRecordMissEXT, Op::HitObjectRecordMissMotionEXT],
        &[ANY, HIT, I32, U32, VEC3, F32, VEC3, F32, F32],
    ),
    hit(&[Op::HitObjectRecordFromQueryEXT], &[ANY, HIT, QUERY, I32, ATTRIBUTES, I32]),
    row(&[Op::ReorderThreadWithHintNV, Op::ReorderThreadWithHintEXT], &[ANY, I32, I32])
        .only_in(Stages::RAY_GENERATION),
    reorder::<2>(
        &[Op::ReorderThreadWithHitObjectNV, Op::ReorderThreadWithHitObjectEXT],
        &[ANY, HIT, I32, I32],
    ),
    reorder::<3>(&[Op::HitObjectReorderExecuteShaderEXT], &[ANY, HIT, PAYLOAD, I32, I32]),
    reorder::<13>(
        &[Op::HitObjectTraceReorderExecuteEXT],
        &[ANY, HIT, SCENE, I32, U32, U32, U32, U32, VEC3, F32, VEC3, F32, PAYLOAD, I32, I32],
    ),
    reorder::<14>(
        &[Op::HitObjectTraceMotionReorderExecuteEXT],
        &[ANY, HIT, SCENE, I32, U32, U32, U32, U32, VEC3, F32, VEC3, F32, F32, PAYLOAD, I32, I32],
    ),
];

/// Each form of the instructions has a type of hit object of its own.
fn hit_object(site: &Site<'_>) -> Verdict {
    let is_common = site.inst.name().ends_with("EXT");
    let wanted = if is_common { Op::TypeHitObjectEXT } else { Op::TypeHitObjectNV };
    let fits = site.opcode_of(site.held_type(site.at(1))) == wanted;
    site.require(1, fits, format_args!("a pointer to an {wanted}"))?;
    object(site)
}

fn hinted<const HINT: Slot>(site: &Site<'_>) -> Verdict {
    ensure!(site.has(HINT) == site.has(HINT + 1), "a hint needs its number of bits");
    hit_object(site)
}
