//! The type of each built-in, the stages that read and write it, and the VUIDs that say so.

use spirelet_grammar::BuiltIn as B;
use spirelet_typing::TypePattern::{self, Array, Matrix};
use spirelet_typing::pattern::{BOOL, F32, I32, INT};

use crate::entry_point::Stages as S;

/// Built-ins of one type and one use.
pub(super) struct BuiltInRow {
    /// Each with the number of its first VUID.
    members: &'static [(B, u32)],
    pub(super) ty: TypePattern,
    pub(super) inputs: S,
    pub(super) outputs: S,
    /// By [`Aspect`], how far its VUID is from the first.
    steps: [u32; 5],
}

/// What the VUIDs of a built-in are about.
#[derive(Clone, Copy)]
pub(super) enum Aspect {
    Stage,
    /// The storage class, in a stage that only writes it.
    Output,
    /// The storage class, in a stage that only reads it.
    Input,
    /// The storage class, anywhere else.
    Class,
    Type,
}

/// A built-in with its row.
#[derive(Clone, Copy)]
pub(super) struct BuiltInRules {
    pub(super) built_in: B,
    pub(super) row: &'static BuiltInRow,
    first: u32,
}

impl BuiltInRules {
    pub(super) fn of(built_in: B) -> Option<Self> {
        ROWS.iter().find_map(|row| {
            let &(_, first) = row.members.iter().find(|member| member.0 == built_in)?;
            Some(Self { built_in, row, first })
        })
    }

    pub(super) fn vuid(self, aspect: Aspect) -> String {
        vuid(self.built_in, self.first + self.row.steps[aspect as usize])
    }
}

/// The VUID with this number among those of a built-in.
pub(super) fn vuid(built_in: B, number: u32) -> String {
    format!("{built_in}-{built_in}-{number:05}")
}

const fn varying(
    members: &'static [(B, u32)],
    ty: TypePattern,
    inputs: S,
    outputs: S,
    steps: [u32; 5],
) -> BuiltInRow {
    BuiltInRow { members, ty, inputs, outputs, steps }
}

/// Most built-ins have three VUIDs in a row: for the stage, the storage class and the type.
const THREE: [u32; 5] = [0, 1, 1, 1, 2];

const fn input(members: &'static [(B, u32)], ty: TypePattern, inputs: S) -> BuiltInRow {
    varying(members, ty, inputs, S::NONE, THREE)
}

/// An input of every stage, which has no VUID for that.
const fn everywhere(members: &'static [(B, u32)], ty: TypePattern) -> BuiltInRow {
    varying(members, ty, S::ALL, S::NONE, [0, 0, 0, 0, 1])
}

const fn output(members: &'static [(B, u32)], ty: TypePattern, outputs: S) -> BuiltInRow {
    varying(members, ty, S::NONE, outputs, THREE)
}

const fn indices(members: &'static [(B, u32)], ty: TypePattern) -> BuiltInRow {
    varying(members, ty, S::NONE, S::MESH_EXT, [0, 2, 2, 2, 3])
}

const VEC3: TypePattern = F32.times(&[3]);
const AFTER_VERTEX: S = S::TESSELLATION.and(S::GEOMETRY);
const BEFORE_RASTER: S = S::VERTEX.and(AFTER_VERTEX).and(S::MESH);
const LAST_BEFORE_RASTER: S = BEFORE_RASTER.without(S::TESSELLATION_CONTROL);
const WITH_RAY: S = S::HIT.and(S::MISS);
const WITH_HIT: S = S::ANY_HIT.and(S::CLOSEST_HIT);

const ROWS: &[BuiltInRow] = &[
    varying(&[(B::Position, 4318)], F32.times(&[4]), AFTER_VERTEX, BEFORE_RASTER, [0, 1, 2, 2, 3]),
    varying(&[(B::PointSize, 4314)], F32, AFTER_VERTEX, BEFORE_RASTER, [0, 1, 2, 2, 3]),
    varying(
        &[(B::ClipDistance, 4187), (B::CullDistance, 4196)],
        Array(0, &F32),
        AFTER_VERTEX.and(S::FRAGMENT),
        BEFORE_RASTER,
        [0, 1, 2, 3, 4],
    ),
    varying(
        &[(B::PrimitiveId, 4330)],
        I32,
        AFTER_VERTEX.and(S::FRAGMENT).and(S::HIT),
        S::GEOMETRY.and(S::MESH),
        [0, 6, 4, 5, 7],
    ),
    varying(
        &[(B::Layer, 4272), (B::ViewportIndex, 4404)],
        I32,
        S::FRAGMENT,
        LAST_BEFORE_RASTER,
        [0, 2, 3, 2, 4],
    ),
    varying(
        &[(B::TessLevelOuter, 4390)],
        Array(4, &F32),
        S::TESSELLATION_EVALUATION,
        S::TESSELLATION_CONTROL,
        [0, 1, 2, 1, 3],
    ),
    varying(
        &[(B::TessLevelInner, 4394)],
        Array(2, &F32),
        S::TESSELLATION_EVALUATION,
        S::TESSELLATION_CONTROL,
        [0, 1, 2, 1, 3],
    ),
    varying(&[(B::SampleMask, 4357)], Array(0, &I32), S::FRAGMENT, S::FRAGMENT, THREE),
    input(&[(B::VertexIndex, 4398), (B::InstanceIndex, 4263)], I32, S::VERTEX),
    input(&[(B::BaseVertex, 4184), (B::BaseInstance, 4181)], I32, S::VERTEX),
    input(&[(B::DrawIndex, 4207)], I32, S::VERTEX.and(S::TASK).and(S::MESH)),
    input(&[(B::InvocationId, 4257)], I32, S::TESSELLATION_CONTROL.and(S::GEOMETRY)),
    input(&[(B::PatchVertices, 4308)], I32, S::TESSELLATION),
    input(&[(B::TessCoord, 4387)], VEC3, S::TESSELLATION_EVALUATION),
    input(&[(B::FragCoord, 4210)], F32.times(&[4]), S::FRAGMENT),
    input(&[(B::PointCoord, 4311), (B::SamplePosition, 4360)], F32.times(&[2]), S::FRAGMENT),
    input(&[(B::BaryCoordKHR, 4154), (B::BaryCoordNoPerspKHR, 4160)], VEC3, S::FRAGMENT),
    input(&[(B::FrontFacing, 4229), (B::HelperInvocation, 4239)], BOOL, S::FRAGMENT),
    input(&[(B::FullyCoveredEXT, 4232)], BOOL, S::FRAGMENT),
    input(&[(B::SampleId, 4354), (B::ShadingRateKHR, 4490)], I32, S::FRAGMENT),
    input(&[(B::FragInvocationCountEXT, 4217)], I32, S::FRAGMENT),
    input(&[(B::FragSizeEXT, 4220)], I32.times(&[2]), S::FRAGMENT),
    output(&[(B::FragDepth, 4213)], F32, S::FRAGMENT),
    output(&[(B::FragStencilRefEXT, 4223)], INT, S::FRAGMENT),
    output(&[(B::PrimitiveShadingRateKHR, 4484)], I32, S::VERTEX.and(S::GEOMETRY).and(S::MESH)),
    input(&[(B::NumWorkgroups, 4296), (B::WorkgroupId, 4422)], I32.times(&[3]), S::WORKGROUPS),
    input(
        &[(B::WorkgroupSize, 4425), (B::LocalInvocationId, 4281)],
        I32.times(&[3]),
        S::WORKGROUPS,
    ),
    input(&[(B::GlobalInvocationId, 4236)], I32.times(&[3]), S::WORKGROUPS),
    input(&[(B::LocalInvocationIndex, 4284)], I32, S::WORKGROUPS),
    input(&[(B::NumSubgroups, 4293), (B::SubgroupId, 4367)], I32, S::WORKGROUPS),
    everywhere(&[(B::SubgroupSize, 4382), (B::SubgroupLocalInvocationId, 4380)], I32),
    everywhere(&[(B::DeviceIndex, 4205), (B::WarpsPerSMNV, 4418), (B::SMCountNV, 4363)], I32),
    everywhere(&[(B::WarpIDNV, 4420), (B::SMIDNV, 4365)], I32),
    everywhere(&[(B::CoreIDARM, 7599), (B::CoreCountARM, 7595), (B::CoreMaxIDARM, 7597)], I32),
    everywhere(&[(B::WarpIDARM, 7603), (B::WarpMaxIDARM, 7601)], I32),
    everywhere(
        &[(B::SubgroupEqMask, 4370), (B::SubgroupGeMask, 4372), (B::SubgroupGtMask, 4374)],
        I32.times(&[4]),
    ),
    everywhere(&[(B::SubgroupLeMask, 4376), (B::SubgroupLtMask, 4378)], I32.times(&[4])),
    input(&[(B::ViewIndex, 4401)], I32, S::ALL.without(S::COMPUTE)),
    indices(&[(B::PrimitivePointIndicesEXT, 7041)], Array(0, &I32)),
    indices(&[(B::PrimitiveLineIndicesEXT, 7047)], Array(0, &I32.times(&[2]))),
    indices(&[(B::PrimitiveTriangleIndicesEXT, 7053)], Array(0, &I32.times(&[3]))),
    output(&[(B::CullPrimitiveEXT, 7034)], BOOL, S::MESH_EXT),
    input(&[(B::LaunchIdKHR, 4266), (B::LaunchSizeKHR, 4269)], I32.times(&[3]), S::RAY_TRACING),
    input(&[(B::WorldRayOriginKHR, 4431), (B::WorldRayDirectionKHR, 4428)], VEC3, WITH_RAY),
    input(&[(B::RayTminKHR, 4351), (B::RayTmaxKHR, 4348)], F32, WITH_RAY),
    input(&[(B::IncomingRayFlagsKHR, 4248), (B::CullMaskKHR, 6735)], I32, WITH_RAY),
    input(&[(B::ObjectRayOriginKHR, 4302), (B::ObjectRayDirectionKHR, 4299)], VEC3, S::HIT),
    input(&[(B::InstanceId, 4254), (B::InstanceCustomIndexKHR, 4251)], I32, S::HIT),
    input(&[(B::RayGeometryIndexKHR, 4345)], I32, S::HIT),
    input(&[(B::ObjectToWorldKHR, 4305), (B::WorldToObjectKHR, 4434)], Matrix(4, &VEC3), S::HIT),
    input(&[(B::HitKindKHR, 4242)], I32, WITH_HIT),
    input(&[(B::HitTNV, 4245)], F32, WITH_HIT),
    input(&[(B::HitTriangleVertexPositionsKHR, 8747)], Array(3, &VEC3), WITH_HIT),
];
