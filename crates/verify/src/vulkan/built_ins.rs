//! The type of each built-in, and the stages that read and write it.

use hashbrown::HashSet;
use spirelet_grammar::{BuiltIn as B, Decoration, ExecutionMode, StorageClass as Class};
use spirelet_words::{Decorated, Id, Type};

use crate::context::Context;
use crate::entry_point::{EntryPoint, GlobalUse, Stages as S};
use crate::report::{Report, Verdict, ensure, fail};
use spirelet_typing::TypePattern::{Array, Matrix};
use spirelet_typing::pattern::{BOOL, F32, I32, TypePattern};

struct Row {
    built_ins: &'static [B],
    ty: TypePattern,
    inputs: S,
    outputs: S,
}

impl Row {
    /// Whether the type matters only once an entry point uses the variable. Compilers leave unused
    /// per-vertex and per-primitive outputs with whatever type the source gave them.
    fn is_judged_in_use(&self, cx: &Context<'_>) -> bool {
        !cx.is_strict && self.outputs.overlaps(S::MESH)
    }
}

const fn varying(built_ins: &'static [B], ty: TypePattern, inputs: S, outputs: S) -> Row {
    Row { built_ins, ty, inputs, outputs }
}

const fn input(built_ins: &'static [B], ty: TypePattern, inputs: S) -> Row {
    varying(built_ins, ty, inputs, S::NONE)
}

const fn output(built_ins: &'static [B], ty: TypePattern, outputs: S) -> Row {
    varying(built_ins, ty, S::NONE, outputs)
}

const VEC3: TypePattern = F32.times(&[3]);
const AFTER_VERTEX: S = S::TESSELLATION.and(S::GEOMETRY);
const BEFORE_RASTER: S = S::VERTEX.and(AFTER_VERTEX).and(S::MESH);
const LAST_BEFORE_RASTER: S = BEFORE_RASTER.without(S::TESSELLATION_CONTROL);
const WITH_RAY: S = S::HIT.and(S::MISS);

const ROWS: &[Row] = &[
    varying(&[B::Position], F32.times(&[4]), AFTER_VERTEX, BEFORE_RASTER),
    varying(&[B::PointSize], F32, AFTER_VERTEX, BEFORE_RASTER),
    varying(
        &[B::ClipDistance, B::CullDistance],
        Array(0, &F32),
        AFTER_VERTEX.and(S::FRAGMENT),
        BEFORE_RASTER,
    ),
    varying(
        &[B::PrimitiveId],
        I32,
        AFTER_VERTEX.and(S::FRAGMENT).and(S::HIT),
        S::GEOMETRY.and(S::MESH),
    ),
    varying(&[B::Layer, B::ViewportIndex], I32, S::FRAGMENT, LAST_BEFORE_RASTER),
    varying(
        &[B::TessLevelOuter],
        Array(4, &F32),
        S::TESSELLATION_EVALUATION,
        S::TESSELLATION_CONTROL,
    ),
    varying(
        &[B::TessLevelInner],
        Array(2, &F32),
        S::TESSELLATION_EVALUATION,
        S::TESSELLATION_CONTROL,
    ),
    varying(&[B::SampleMask], Array(0, &I32), S::FRAGMENT, S::FRAGMENT),
    input(&[B::VertexIndex, B::InstanceIndex, B::BaseVertex, B::BaseInstance], I32, S::VERTEX),
    input(&[B::DrawIndex], I32, S::VERTEX.and(S::TASK).and(S::MESH)),
    input(&[B::InvocationId], I32, S::TESSELLATION_CONTROL.and(S::GEOMETRY)),
    input(&[B::PatchVertices], I32, S::TESSELLATION),
    input(&[B::TessCoord], VEC3, S::TESSELLATION_EVALUATION),
    input(&[B::FragCoord], F32.times(&[4]), S::FRAGMENT),
    input(&[B::PointCoord, B::SamplePosition], F32.times(&[2]), S::FRAGMENT),
    input(&[B::BaryCoordKHR, B::BaryCoordNoPerspKHR], VEC3, S::FRAGMENT),
    input(&[B::FrontFacing, B::HelperInvocation, B::FullyCoveredEXT], BOOL, S::FRAGMENT),
    input(&[B::SampleId, B::ShadingRateKHR, B::FragInvocationCountEXT], I32, S::FRAGMENT),
    input(&[B::FragSizeEXT], I32.times(&[2]), S::FRAGMENT),
    output(&[B::FragDepth], F32, S::FRAGMENT),
    output(&[B::FragStencilRefEXT], I32, S::FRAGMENT),
    output(&[B::PrimitiveShadingRateKHR], I32, S::VERTEX.and(S::GEOMETRY).and(S::MESH)),
    input(
        &[
            B::NumWorkgroups,
            B::WorkgroupSize,
            B::WorkgroupId,
            B::LocalInvocationId,
            B::GlobalInvocationId,
        ],
        I32.times(&[3]),
        S::WORKGROUPS,
    ),
    input(&[B::LocalInvocationIndex, B::NumSubgroups, B::SubgroupId], I32, S::WORKGROUPS),
    input(&[B::SubgroupSize, B::SubgroupLocalInvocationId, B::DeviceIndex], I32, S::ALL),
    input(&[B::WarpsPerSMNV, B::SMCountNV, B::WarpIDNV, B::SMIDNV], I32, S::ALL),
    input(
        &[
            B::SubgroupEqMask,
            B::SubgroupGeMask,
            B::SubgroupGtMask,
            B::SubgroupLeMask,
            B::SubgroupLtMask,
        ],
        I32.times(&[4]),
        S::ALL,
    ),
    input(&[B::ViewIndex], I32, S::ALL.without(S::COMPUTE)),
    output(&[B::PrimitivePointIndicesEXT], Array(0, &I32), S::MESH),
    output(&[B::PrimitiveLineIndicesEXT], Array(0, &I32.times(&[2])), S::MESH),
    output(&[B::PrimitiveTriangleIndicesEXT], Array(0, &I32.times(&[3])), S::MESH),
    output(&[B::CullPrimitiveEXT], BOOL, S::MESH),
    input(&[B::LaunchIdKHR, B::LaunchSizeKHR], I32.times(&[3]), S::RAY_TRACING),
    input(&[B::WorldRayOriginKHR, B::WorldRayDirectionKHR], VEC3, WITH_RAY),
    input(&[B::RayTminKHR, B::RayTmaxKHR], F32, WITH_RAY),
    input(&[B::IncomingRayFlagsKHR, B::CullMaskKHR], I32, WITH_RAY),
    input(&[B::ObjectRayOriginKHR, B::ObjectRayDirectionKHR], VEC3, S::HIT),
    input(&[B::InstanceId, B::InstanceCustomIndexKHR, B::RayGeometryIndexKHR], I32, S::HIT),
    input(&[B::ObjectToWorldKHR, B::WorldToObjectKHR], Matrix(4, &VEC3), S::HIT),
    input(&[B::HitKindKHR], I32, S::ANY_HIT.and(S::CLOSEST_HIT)),
    input(&[B::HitTriangleVertexPositionsKHR], Array(3, &VEC3), S::ANY_HIT.and(S::CLOSEST_HIT)),
];

fn row(built_in: B) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.built_ins.contains(&built_in))
}

/// Checks what a `BuiltIn` decoration is on.
pub(super) fn declaration<'a>(cx: &'a Context<'a>, decorated: &Decorated<'a>) -> Verdict {
    let (built_in, target) = (B(decorated.value()), decorated.target);
    ensure!(built_in != B::VertexId, "Vulkan has no VertexId; use VertexIndex");
    if cx.is_variable(target) {
        let has = |decoration| cx.has_decoration(target, decoration);
        ensure!(
            !has(Decoration::Location) && !has(Decoration::Component),
            "a built-in cannot have a Location or a Component"
        );
        ensure!(
            has(Decoration::Patch) || !matches!(built_in, B::TessLevelOuter | B::TessLevelInner),
            "{built_in} needs the Patch decoration"
        );
    }
    if row(built_in).is_some_and(|row| row.is_judged_in_use(cx)) {
        return Ok(());
    }
    has_its_type(cx, decorated)
}

fn has_its_type<'a>(cx: &'a Context<'a>, decorated: &Decorated<'a>) -> Verdict {
    let (built_in, target) = (B(decorated.value()), decorated.target);
    let Some(row) = row(built_in) else { return Ok(()) };
    let ty = match (cx.ty(target), decorated.member) {
        (Type::Struct { members }, Some(member)) if (member as usize) < members.len() => {
            members[member as usize]
        }
        (_, Some(_)) => return Ok(()),
        _ if cx.is_variable(target) => cx.held_type(target),
        _ => cx.type_of(target),
    };
    // Some stages see an array with an element for each vertex or primitive.
    let may_be_arrayed = decorated.member.is_none() && row.outputs.overlaps(S::MESH);
    let site = cx.site(decorated.inst, 0).0;
    let fits = row.ty.matches(&site, ty)
        || matches!(cx.ty(ty), Type::Array { element, .. } if may_be_arrayed && row.ty.matches(&site, element));
    ensure!(
        fits,
        "expected {built_in} to be {}, found {}",
        row.ty.describe(&site),
        cx.show_type(ty)
    );
    Ok(())
}

/// The decoration of each built-in that a variable is or holds.
fn marks<'a>(cx: &'a Context<'a>, variable: Id) -> impl Iterator<Item = &'a Decorated<'a>> {
    let all = cx
        .decorations(variable)
        .iter()
        .chain(cx.all_member_decorations(cx.without_arrays(cx.held_type(variable))));
    all.filter(|decorated| decorated.decoration == Decoration::BuiltIn)
}

fn held<'a>(cx: &'a Context<'a>, variable: Id) -> impl Iterator<Item = B> {
    marks(cx, variable).map(|decorated| B(decorated.value()))
}

pub(super) fn in_use<'a>(
    cx: &'a Context<'a>,
    entry: &EntryPoint<'_>,
    listed: &[Id],
    uses: &[GlobalUse<'_>],
    report: &mut Report,
) {
    for &(variable, inst) in uses {
        report.note(entry.inst, mesh_indices(cx, entry, variable));
        for mark in marks(cx, variable) {
            if row(B(mark.value())).is_some_and(|row| row.is_judged_in_use(cx)) {
                report.note(mark.inst, has_its_type(cx, mark));
            }
        }
        report.note(
            inst,
            held(cx, variable)
                .try_for_each(|built_in| access(entry, built_in, cx.class_of(variable))),
        );
    }
    let mut seen = HashSet::new();
    for &variable in listed {
        if let Some(built_in) =
            held(cx, variable).find(|&built_in| !seen.insert((built_in, cx.class_of(variable))))
        {
            report.add(entry.inst.offset(), format!("{entry} has {built_in} twice"));
        }
    }
}

/// A mesh shader's list of indices must suit the kind and the number of its primitives.
fn mesh_indices(cx: &Context<'_>, entry: &EntryPoint<'_>, variable: Id) -> Verdict {
    let (built_in, mode) = match cx.decoration(variable, Decoration::BuiltIn).map(B) {
        Some(it @ B::PrimitivePointIndicesEXT) => (it, ExecutionMode::OutputPoints),
        Some(it @ B::PrimitiveLineIndicesEXT) => (it, ExecutionMode::OutputLinesEXT),
        Some(it @ B::PrimitiveTriangleIndicesEXT) => (it, ExecutionMode::OutputTrianglesEXT),
        _ => return Ok(()),
    };
    ensure!(entry.has_mode(&[mode]), "{entry} has {built_in}, so it needs the {mode} mode");
    if let Type::Array { length, .. } = cx.ty(cx.held_type(variable))
        && let Some(length) = cx.int_constant(length)
        && let Some(primitives) = entry.mode_value(ExecutionMode::OutputPrimitivesEXT)
    {
        ensure!(
            length == u64::from(primitives),
            "{built_in} has {length} elements, but {entry} has {primitives} primitives"
        );
    }
    Ok(())
}

fn access(entry: &EntryPoint<'_>, built_in: B, class: Class) -> Verdict {
    let Some(row) = row(built_in) else { return Ok(()) };
    entry.expect(row.inputs.and(row.outputs), built_in)?;
    let classes = [(Class::Input, row.inputs), (Class::Output, row.outputs)];
    let allowed =
        classes.iter().filter(|(_, stages)| entry.is_in(*stages)).map(|&(class, _)| class);
    if !allowed.clone().any(|allowed| allowed == class) {
        fail!(
            "expected {built_in} to be in {} storage in {entry}, found {class}",
            spirelet_typing::one_of(allowed)
        );
    }
    ensure!(
        built_in != B::FragDepth || entry.has_mode(&[ExecutionMode::DepthReplacing]),
        "{entry} writes FragDepth, so it needs the DepthReplacing mode"
    );
    Ok(())
}
