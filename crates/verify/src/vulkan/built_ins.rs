//! Holds each built-in to its row: where it is declared, and in each entry point that uses it.

use hashbrown::HashSet;
use spirelet_grammar::{
    BuiltIn as B, Capability, Decoration, ExecutionMode, StorageClass as Class,
};
use spirelet_typing::one_of;
use spirelet_words::{Decorated, Id, Type};

use super::built_in_table::{Aspect, BuiltInRules, vuid};
use crate::context::ModuleFacts;
use crate::entry_point::{GlobalUse, StageEntry, Stages as S};
use crate::report::{Cite, Report, Verdict, each, ensure, fail};

/// These cannot be members of a block.
const VARIABLES_ONLY: &[B] = &[
    B::ResourceHeapEXT,
    B::SamplerHeapEXT,
    B::SubgroupId,
    B::NumSubgroups,
    B::SubgroupSize,
    B::SubgroupLocalInvocationId,
    B::SubgroupEqMask,
    B::SubgroupGeMask,
    B::SubgroupGtMask,
    B::SubgroupLeMask,
    B::SubgroupLtMask,
];

/// The capabilities that let a fragment know its primitive.
const PRIMITIVE_SOURCES: &[Capability] = &[
    Capability::Geometry,
    Capability::Tessellation,
    Capability::MeshShadingEXT,
    Capability::MeshShadingNV,
];

/// Whether some stages see a built-in as an array, with an element for each vertex or primitive.
fn may_be_arrayed(built_in: B) -> bool {
    let is_list =
        (B::PrimitivePointIndicesEXT..=B::PrimitiveTriangleIndicesEXT).contains(&built_in);
    !is_list && BuiltInRules::of(built_in).is_some_and(|it| it.row.outputs.overlaps(S::MESH))
}

/// Whether the stage of `entry` is one of those.
fn is_arrayed_in(entry: &StageEntry<'_>, built_in: B) -> bool {
    match built_in {
        B::PrimitiveShadingRateKHR => entry.is_in(S::MESH_EXT),
        B::Position | B::PointSize | B::ClipDistance | B::CullDistance => {
            !entry.is_in(S::VERTEX.and(S::FRAGMENT))
        }
        _ => true,
    }
}

/// Checks what a `BuiltIn` decoration is on.
pub(super) fn declaration<'a>(cx: &'a ModuleFacts<'a>, decorated: &Decorated<'a>) -> Verdict {
    let (built_in, target) = (B(decorated.value()), decorated.target);
    // Compilers leave unused per-vertex and per-primitive outputs with the type that the source gave.
    let is_arrayed = may_be_arrayed(built_in);
    let is_typed_later = is_arrayed && !cx.is_strict;
    // The rule of a local variable is remembered by its type, so it cannot look at decorations.
    let is_local = cx.is_variable(target) && cx.class_of(target) == Class::Function;
    each([
        placement(cx, decorated),
        if is_typed_later { Ok(()) } else { has_its_type(cx, decorated, is_arrayed) },
        if is_local { storage(cx, target, Class::Function) } else { Ok(()) },
    ])
}

fn placement(cx: &ModuleFacts<'_>, decorated: &Decorated<'_>) -> Verdict {
    let (built_in, target) = (B(decorated.value()), decorated.target);
    ensure!(built_in != B::VertexId, "BuiltIn-04668" => "Vulkan has no VertexId; use VertexIndex");
    let is_patch = match decorated.member {
        Some(member) => cx.member_decoration(target, member, Decoration::Patch).is_some(),
        None => cx.has_decoration(target, Decoration::Patch),
    };
    ensure!(
        is_patch || !matches!(built_in, B::TessLevelOuter | B::TessLevelInner),
        "TessLevelInner-10880" => "{built_in} needs the Patch decoration"
    );
    ensure!(
        decorated.member.is_none() || built_in != B::WorkgroupSize,
        vuid(built_in, 4426) => "WorkgroupSize must be a constant"
    );
    ensure!(
        decorated.member.is_none() || !VARIABLES_ONLY.contains(&built_in),
        "{built_in} cannot be a member of a struct"
    );
    Ok(())
}

fn has_its_type<'a>(
    cx: &'a ModuleFacts<'a>,
    decorated: &Decorated<'a>,
    is_arrayed: bool,
) -> Verdict {
    let Some(rules) = BuiltInRules::of(B(decorated.value())) else { return Ok(()) };
    let (ty, row, site) = (cx.decorated_type(decorated), rules.row, cx.site(decorated.inst, 0).0);
    let may_be_arrayed = is_arrayed && decorated.member.is_none();
    let fits = row.ty.matches(&site, ty)
        || matches!(cx.ty(ty), Type::Array { element, .. } if may_be_arrayed && row.ty.matches(&site, element));
    ensure!(
        fits,
        rules.vuid(Aspect::Type) => "expected {} to be {}, found {}", rules.built_in, row.ty.describe(&site), cx.show_type(ty)
    );
    Ok(())
}

/// The decoration of each built-in that a variable is or holds.
pub(super) fn marks<'a>(
    cx: &'a ModuleFacts<'a>,
    variable: Id,
) -> impl Iterator<Item = &'a Decorated<'a>> {
    let members = cx.all_member_decorations(cx.without_arrays(cx.held_type(variable)));
    cx.decorations(variable).iter().chain(members).filter(|it| it.decoration == Decoration::BuiltIn)
}

fn held<'a>(cx: &'a ModuleFacts<'a>, variable: Id) -> impl Iterator<Item = BuiltInRules> {
    marks(cx, variable).filter_map(|decorated| BuiltInRules::of(B(decorated.value())))
}

/// Checks the place of a variable's built-ins, whether or not any code uses it.
pub(super) fn storage<'a>(cx: &'a ModuleFacts<'a>, variable: Id, class: Class) -> Verdict {
    let has = |decoration| cx.has_decoration(variable, decoration);
    ensure!(
        !has(Decoration::Location) && !has(Decoration::Component) || !cx.is_built_in(variable),
        "Location-04915" => "a built-in cannot have a Location or a Component"
    );
    held(cx, variable).try_for_each(|rules| in_class(rules, S::ALL, class, ""))
}

/// Checks that `stages` can have a built-in in `class`. `place` says so in a message.
fn in_class(
    rules: BuiltInRules,
    stages: S,
    class: Class,
    place: impl std::fmt::Display,
) -> Verdict {
    let (allowed, aspect): (&[Class], _) =
        match (rules.row.inputs.overlaps(stages), rules.row.outputs.overlaps(stages)) {
            (true, false) => (&[Class::Input], Aspect::Input),
            (false, true) => (&[Class::Output], Aspect::Output),
            _ => (&[Class::Input, Class::Output], Aspect::Class),
        };
    ensure!(
        allowed.contains(&class),
        rules.vuid(aspect) => "expected {} to be in {} storage{place}, found {class}", rules.built_in, one_of(allowed)
    );
    Ok(())
}

pub(super) fn in_use<'a>(
    cx: &'a ModuleFacts<'a>,
    entry: &StageEntry<'_>,
    listed: &[Id],
    uses: &[GlobalUse<'_>],
    report: &mut Report,
) {
    for &(variable, inst) in uses {
        for mark in marks(cx, variable).filter(|mark| may_be_arrayed(B(mark.value()))) {
            report.note(mark.inst, has_its_type(cx, mark, is_arrayed_in(entry, B(mark.value()))));
        }
        let class = cx.class_of(variable);
        report.note(inst, held(cx, variable).try_for_each(|rules| access(cx, entry, rules, class)));
    }
    let mut seen = HashSet::new();
    for &variable in listed {
        let class = cx.class_of(variable);
        report.run(entry.inst, || {
            for built_in in marks(cx, variable).map(|mark| B(mark.value())) {
                let name = match class {
                    _ if built_in == B::CullPrimitiveEXT => {
                        "CullPrimitiveEXT-CullPrimitiveEXT-10591"
                    }
                    Class::Input => "OpEntryPoint-09658",
                    _ => "OpEntryPoint-09659",
                };
                ensure!(seen.insert((built_in, class)), name => "{entry} has {built_in} twice");
            }
            Ok(())
        });
    }
}

fn access(
    cx: &ModuleFacts<'_>,
    entry: &StageEntry<'_>,
    rules: BuiltInRules,
    class: Class,
) -> Verdict {
    let BuiltInRules { built_in, row, .. } = rules;
    entry
        .expect(row.inputs.and(row.outputs), built_in)
        .or_else(|fault| Err(fault).cite(rules.vuid(Aspect::Stage)))?;
    in_class(rules, entry.stage, class, format_args!(" in {entry}"))?;
    let (capability, number) = match built_in {
        B::Layer => (Capability::ShaderLayer, 4273),
        B::ViewportIndex => (Capability::ShaderViewportIndex, 4405),
        B::FragDepth if !entry.has_mode(&[ExecutionMode::DepthReplacing]) => {
            fail!(vuid(built_in, 4216) => "{entry} writes FragDepth, so it needs the DepthReplacing mode")
        }
        B::PrimitiveId if entry.is_in(S::FRAGMENT) => {
            ensure!(
                cx.capabilities.contains_any(PRIMITIVE_SOURCES),
                "PrimitiveId-Fragment-04333" => "PrimitiveId in {entry} needs the {} capability", one_of(PRIMITIVE_SOURCES)
            );
            return Ok(());
        }
        _ => return Ok(()),
    };
    ensure!(
        !entry.is_in(S::VERTEX.and(S::TESSELLATION_EVALUATION))
            || cx.capabilities.contains_any(&[capability, Capability::ShaderViewportIndexLayerEXT]),
        vuid(built_in, number) => "{built_in} in {entry} needs the {capability} or ShaderViewportIndexLayerEXT capability"
    );
    Ok(())
}
