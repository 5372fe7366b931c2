//! Which execution modes each stage can have, and which it must.

use hashbrown::HashSet;
use spirelet_grammar::{ExecutionMode as M, FPFastMathMode, Opcode as Op, Scope};
use spirelet_words::{Id, Inst};

use crate::context::ModuleFacts;
use crate::context::traits::HAS_COOPERATIVE_MATRIX;
use crate::decorations::fast_math;
use crate::entry_point::{INTERLOCKS, StageEntry, Stages as S};
use crate::report::{Cite, Report, Verdict, ensure, fail};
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
    (
        &[M::EarlyAndLateFragmentTestsAMD, M::PostDepthCoverage, M::StencilRefReplacingEXT],
        S::FRAGMENT,
    ),
    (&[M::NonCoherentColorAttachmentReadEXT, M::NonCoherentDepthAttachmentReadEXT], S::FRAGMENT),
    (&[M::NonCoherentStencilAttachmentReadEXT], S::FRAGMENT),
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
    (S::MESH_EXT, &[M::OutputPoints, M::OutputLinesEXT, M::OutputTrianglesEXT], true),
    (S::MESH_EXT, &[M::OutputVertices], true),
    (S::MESH_EXT, &[M::OutputPrimitivesEXT], true),
];

/// A mode, and those that it replaces.
const RIVALS: &[(M, &[M])] = &[
    (M::FPFastMathDefault, &[M::ContractionOff, M::SignedZeroInfNanPreserve]),
    (M::TileShadingRateQCOM, &[M::LocalSize, M::LocalSizeId]),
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

pub(super) fn check(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>, report: &mut Report) {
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
    report.note(entry.inst, workgroup(cx, entry));
}

fn workgroup(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>) -> Verdict {
    let constant = cx.workgroup_size_constant;
    let has_mode = entry.has_mode(&[M::LocalSize, M::LocalSizeId]);
    ensure!(
        has_mode || constant.is_some() || entry.has_mode(&[M::TileShadingRateQCOM]) || !cx.is_vulkan() || !entry.is_in(S::WORKGROUPS),
        "None-10685" => "{entry} needs a workgroup size, such as the LocalSize mode"
    );
    if cx.traits.anywhere & HAS_COOPERATIVE_MATRIX != 0 {
        shared_matrices(cx, entry, has_mode)?;
    }
    let of_ids = |inst: Inst<'_>| [3, 4, 5].map(|word| cx.int_constant(inst.word(word)));
    let of_mode = |inst: &Inst<'_>| match M(inst.word(2)) {
        M::LocalSize => Some([3, 4, 5].map(|word| Some(inst.word(word).into()))),
        M::LocalSizeId => Some(of_ids(*inst)),
        _ => None,
    };
    let size = constant
        .and_then(|id| cx.def(id))
        .map(|it| if it.opcode() == Op::ConstantComposite { of_ids(it) } else { [None; 3] })
        .or_else(|| entry.modes.iter().find_map(of_mode));
    let Some([Some(x), Some(y), Some(z)]) = size else { return Ok(()) };
    let broken = if entry.has_mode(&[M::DerivativeGroupQuadsKHR]) && (x % 2 != 0 || y % 2 != 0) {
        "DerivativeGroupQuadsKHR-10151"
    } else if entry.has_mode(&[M::DerivativeGroupLinearKHR])
        && x.wrapping_mul(y).wrapping_mul(z) % 4 != 0
    {
        "DerivativeGroupLinearKHR-10152"
    } else {
        return Ok(());
    };
    fail!(broken => "a workgroup of {x} x {y} x {z} does not divide into derivative groups of four")
}

/// A cooperative matrix of Workgroup scope is spread over a workgroup, whose size must come first.
fn shared_matrices(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>, has_size: bool) -> Verdict {
    let is_shared = |it: &Inst<'_>| {
        matches!(it.opcode(), Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
            && cx.int_constant(it.word(3)) == Some(Scope::Workgroup.0.into())
    };
    let Some(first) = cx.declarations().find(is_shared) else { return Ok(()) };
    ensure!(
        has_size,
        "a cooperative matrix has Workgroup scope, so {entry} needs the LocalSize or LocalSizeId mode"
    );
    let by_id = entry.modes.iter().filter(|it| M(it.word(2)) == M::LocalSizeId);
    for &extent in by_id.flat_map(|it| it.words_from(3)) {
        ensure!(
            cx.def_offset(extent) < Some(first.offset()),
            "{} must be defined before any cooperative matrix of Workgroup scope",
            cx.show(extent)
        );
    }
    Ok(())
}

fn one(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>, inst: Inst<'_>) -> Verdict {
    let (mode, parameters) = (M(inst.word(2)), inst.words_from(3));
    if let Some(&(_, stages)) = STAGES.iter().find(|(modes, _)| modes.contains(&mode)) {
        entry.expect(stages, format_args!("the {mode} mode"))?;
    }
    if let Some((_, others)) = RIVALS.iter().find(|row| row.0 == mode) {
        ensure!(!entry.has_mode(others), "{entry} cannot have {mode} with {}", one_of(*others));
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
        M::FPFastMathDefault => return default_fast_math(cx, inst.word(3), inst.word(4)),
        _ => false,
    };
    ensure!(!is_empty || cx.workgroup_size_constant.is_some(), "a workgroup size cannot be 0");
    if cx.is_vulkan() { in_vulkan(cx, entry, inst) } else { Ok(()) }
}

fn default_fast_math(cx: &ModuleFacts<'_>, ty: Id, flags: Id) -> Verdict {
    ensure!(cx.opcode_of(ty) == Op::TypeFloat, "expected {} to be a float type", cx.show(ty));
    let Some(bits) =
        cx.int_constant(flags).filter(|_| cx.scalar_width(cx.type_of(flags)) == Some(32))
    else {
        fail!("expected {} to be a 32-bit integer that cannot be specialized", cx.show(flags));
    };
    let known = FPFastMathMode::KIND.enumerants().iter().fold(0, |all, it| all | it.value);
    let flags = FPFastMathMode(bits as u32);
    ensure!(flags.0 & !known == 0, "{flags} are not all fast-math flags");
    ensure!(
        !flags.contains(FPFastMathMode::Fast),
        "a default cannot be Fast; list the flags that it stands for"
    );
    fast_math(flags)
}

fn in_vulkan(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>, inst: Inst<'_>) -> Verdict {
    let mode = M(inst.word(2));
    let is_empty_mesh = inst.word(3) == 0 && entry.is_in(S::MESH_EXT);
    match mode {
        M::OriginLowerLeft => fail!("OriginLowerLeft-04653" => "Vulkan has no {mode} mode"),
        M::PixelCenterInteger => fail!("PixelCenterInteger-04654" => "Vulkan has no {mode} mode"),
        M::OutputVertices if is_empty_mesh => fail!("MeshEXT-07330" => "{mode} cannot be 0"),
        M::OutputPrimitivesEXT if is_empty_mesh => fail!("MeshEXT-07331" => "{mode} cannot be 0"),
        M::NonCoherentTileAttachmentReadQCOM => {
            entry.expect(S::FRAGMENT, mode).cite("Execution-10687")
        }
        M::TileShadingRateQCOM => {
            entry.expect(S::COMPUTE, mode).cite("Execution-10688")?;
            let is_even = inst.word(3).is_power_of_two() && inst.word(4).is_power_of_two();
            ensure!(is_even, "the rates in x and y must be powers of two");
            Ok(())
        }
        M::LocalSizeId if !cx.allow.local_size_id => {
            fail!("RuntimeSpirv-LocalSizeId-06434" => "{mode} needs Vulkan 1.3 or the maintenance4 feature")
        }
        _ => Ok(()),
    }
}
