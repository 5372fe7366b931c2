//! Which execution modes each stage can have, and which it must.

use hashbrown::HashSet;
use spirelet_grammar::{ExecutionMode as M, ExecutionModel, Opcode as Op};
use spirelet_words::Inst;

use crate::context::Context;
use crate::entry_point::{EntryPoint, INTERLOCKS, Stages as S};
use crate::report::{Report, Verdict, ensure};
use spirelet_typing::one_of;

const ORIGINS: &[M] = &[M::OriginUpperLeft, M::OriginLowerLeft];
const DEPTH_BOUNDS: &[M] = &[M::DepthGreater, M::DepthLess, M::DepthUnchanged];
const FRONT_STENCIL: &[M] =
    &[M::StencilRefUnchangedFrontAMD, M::StencilRefGreaterFrontAMD, M::StencilRefLessFrontAMD];
const BACK_STENCIL: &[M] =
    &[M::StencilRefUnchangedBackAMD, M::StencilRefGreaterBackAMD, M::StencilRefLessBackAMD];
const SPACINGS: &[M] = &[M::SpacingEqual, M::SpacingFractionalEven, M::SpacingFractionalOdd];
const WINDINGS: &[M] = &[M::VertexOrderCw, M::VertexOrderCcw];
const GEOMETRY_INPUTS: &[M] = &[
    M::InputPoints,
    M::InputLines,
    M::InputLinesAdjacency,
    M::Triangles,
    M::InputTrianglesAdjacency,
];
const GEOMETRY_OUTPUTS: &[M] = &[M::OutputPoints, M::OutputLineStrip, M::OutputTriangleStrip];
const MESH_EXT: S = S::of(ExecutionModel::MeshEXT);

/// The modes that only some stages have. The first row that lists a mode counts.
const STAGES: &[(&[M], S)] = &[
    (&[M::Triangles], S::GEOMETRY.and(S::TESSELLATION)),
    (&[M::OutputPoints], S::GEOMETRY.and(S::MESH)),
    (&[M::OutputVertices], S::GEOMETRY.and(S::TESSELLATION).and(S::MESH)),
    (&[M::Invocations], S::GEOMETRY),
    (GEOMETRY_INPUTS, S::GEOMETRY),
    (GEOMETRY_OUTPUTS, S::GEOMETRY),
    (&[M::PointMode, M::Quads, M::Isolines], S::TESSELLATION),
    (SPACINGS, S::TESSELLATION),
    (WINDINGS, S::TESSELLATION),
    (&[M::OutputLinesEXT, M::OutputTrianglesEXT, M::OutputPrimitivesEXT], S::MESH),
    (
        &[M::PixelCenterInteger, M::EarlyFragmentTests, M::DepthReplacing, M::RequireFullQuadsKHR],
        S::FRAGMENT,
    ),
    (&[M::EarlyAndLateFragmentTestsAMD], S::FRAGMENT),
    (ORIGINS, S::FRAGMENT),
    (DEPTH_BOUNDS, S::FRAGMENT),
    (INTERLOCKS, S::FRAGMENT),
    (FRONT_STENCIL, S::FRAGMENT),
    (BACK_STENCIL, S::FRAGMENT),
    (&[M::QuadDerivativesKHR], S::FRAGMENT.and(S::COMPUTE)),
    (&[M::LocalSize, M::LocalSizeId], S::WORKGROUPS),
    (&[M::LocalSizeHint, M::LocalSizeHintId, M::VecTypeHint, M::ContractionOff], S::KERNEL),
];

/// Sets of modes of which a stage has at most one, and whether it must have one.
const CHOICES: &[(S, &[M], bool)] = &[
    (S::FRAGMENT, ORIGINS, true),
    (S::FRAGMENT, DEPTH_BOUNDS, false),
    (S::FRAGMENT, INTERLOCKS, false),
    (S::FRAGMENT, FRONT_STENCIL, false),
    (S::FRAGMENT, BACK_STENCIL, false),
    (S::TESSELLATION, SPACINGS, false),
    (S::TESSELLATION, WINDINGS, false),
    (S::TESSELLATION, &[M::Triangles, M::Quads, M::Isolines], false),
    (S::GEOMETRY, GEOMETRY_INPUTS, true),
    (S::GEOMETRY, GEOMETRY_OUTPUTS, true),
    (MESH_EXT, &[M::OutputPoints, M::OutputLinesEXT, M::OutputTrianglesEXT], true),
    (MESH_EXT, &[M::OutputVertices], true),
    (MESH_EXT, &[M::OutputPrimitivesEXT], true),
];

/// The modes that are given once for each float width or type.
const PER_TYPE: &[M] = &[
    M::DenormPreserve,
    M::DenormFlushToZero,
    M::SignedZeroInfNanPreserve,
    M::RoundingModeRTE,
    M::RoundingModeRTZ,
    M::FPFastMathDefault,
    M::RoundingModeRTPINTEL,
    M::RoundingModeRTNINTEL,
    M::FloatingPointModeALTINTEL,
    M::FloatingPointModeIEEEINTEL,
];

pub(super) fn check(cx: &Context<'_>, entry: &EntryPoint<'_>, report: &mut Report) {
    let mut seen = HashSet::new();
    for &inst in entry.modes {
        let mode = M(inst.word(2));
        if !seen.insert((mode, PER_TYPE.contains(&mode).then(|| inst.word(3)))) {
            report.add(inst.offset(), format!("{entry} already has the {mode} mode"));
        }
        report.note(inst, one(cx, entry, inst));
    }
    for &(_, modes, is_required) in CHOICES.iter().filter(|choice| entry.is_in(choice.0)) {
        match modes.iter().filter(|&&mode| entry.has_mode(&[mode])).count() {
            0 if is_required => {
                report.add(entry.inst.offset(), format!("{entry} needs the {} mode", one_of(modes)))
            }
            0 | 1 => {}
            _ => report.add(
                entry.inst.offset(),
                format!("{entry} can have only one of {}", one_of(modes)),
            ),
        }
    }
    if let Some(size) = entry.modes.iter().find(|inst| inst.word(2) == M::LocalSize.0) {
        report
            .note(*size, forms_derivative_groups(cx, entry, [3, 4, 5].map(|word| size.word(word))));
    }
    let has_size = || {
        entry.has_mode(&[M::LocalSize, M::LocalSizeId, M::TileShadingRateQCOM])
            || cx.has_workgroup_size_constant()
    };
    if cx.is_vulkan() && entry.is_in(S::WORKGROUPS) && !has_size() {
        report.add(
            entry.inst.offset(),
            format!("{entry} needs a workgroup size, such as the LocalSize mode"),
        );
    }
}

fn forms_derivative_groups(
    cx: &Context<'_>,
    entry: &EntryPoint<'_>,
    [x, y, z]: [u32; 3],
) -> Verdict {
    let splits_quads = entry.has_mode(&[M::DerivativeGroupQuadsKHR]) && (x % 2 != 0 || y % 2 != 0);
    let splits_runs = entry.has_mode(&[M::DerivativeGroupLinearKHR])
        && x.wrapping_mul(y).wrapping_mul(z) % 4 != 0;
    let is_ragged = (splits_quads || splits_runs) && !cx.has_workgroup_size_constant();
    ensure!(
        !is_ragged,
        "a workgroup of {x} x {y} x {z} does not divide into derivative groups of four"
    );
    Ok(())
}

fn one(cx: &Context<'_>, entry: &EntryPoint<'_>, inst: Inst<'_>) -> Verdict {
    let (mode, parameters) = (M(inst.word(2)), inst.words_from(3));
    if let Some(&(_, stages)) = STAGES.iter().find(|(modes, _)| modes.contains(&mode)) {
        entry.expect(stages, format_args!("the {mode} mode"))?;
    }
    if inst.opcode() == Op::ExecutionModeId {
        for &id in parameters.iter().skip(usize::from(mode == M::FPFastMathDefault)) {
            ensure!(
                cx.is_constant(id) || cx.def(id).is_none(),
                "expected {} to be a constant",
                cx.show(id)
            );
        }
    }
    let is_empty = match mode {
        M::LocalSize => parameters.contains(&0),
        M::LocalSizeId => cx.is_empty_size(parameters),
        _ => false,
    };
    ensure!(!is_empty || cx.has_workgroup_size_constant(), "a workgroup size cannot be 0");
    ensure!(
        !cx.is_vulkan() || !matches!(mode, M::OriginLowerLeft | M::PixelCenterInteger),
        "Vulkan has no {mode} mode"
    );
    Ok(())
}
