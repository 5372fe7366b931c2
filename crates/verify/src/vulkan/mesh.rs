//! The outputs of a mesh shader: arrays, with an element for each vertex or each primitive.

use hashbrown::HashSet;
use spirelet_grammar::{BuiltIn as B, Decoration as D, ExecutionMode as Mode, StorageClass};
use spirelet_typing::pattern::{BOOL, I32};
use spirelet_words::{Decorated, Id};

use super::built_in_table::vuid;
use super::built_ins::marks;
use crate::context::ModuleFacts;
use crate::entry_point::{GlobalUse, StageEntry, Stages};
use crate::report::{Report, Verdict, each, ensure};

/// Each list of indices with the mode that it needs, then the VUIDs for that and for its length.
const INDICES: &[(B, Mode, [u32; 2])] = &[
    (B::PrimitivePointIndicesEXT, Mode::OutputPoints, [7042, 7046]),
    (B::PrimitiveLineIndicesEXT, Mode::OutputLinesEXT, [7048, 7052]),
    (B::PrimitiveTriangleIndicesEXT, Mode::OutputTrianglesEXT, [7054, 7058]),
];

/// Each built-in of a primitive, with the VUIDs for its `PerPrimitiveEXT`, its type, its length as
/// a variable, and the length of an array of blocks that holds it.
const PER_PRIMITIVE: &[(B, [u32; 4])] = &[
    (B::CullPrimitiveEXT, [7038, 7036, 10589, 10590]),
    (B::Layer, [7039, 10592, 10593, 10594]),
    (B::PrimitiveId, [7040, 10595, 10596, 10597]),
    (B::PrimitiveShadingRateKHR, [7059, 10598, 10599, 10600]),
    (B::ViewportIndex, [7060, 10601, 10602, 10603]),
];

pub(super) fn check<'a>(
    cx: &'a ModuleFacts<'a>,
    entry: &StageEntry<'_>,
    listed: &[Id],
    uses: &[GlobalUse<'_>],
    report: &mut Report,
) {
    if !entry.is_in(Stages::MESH_EXT) {
        return;
    }
    let used: HashSet<Id> = uses.iter().map(|it| it.0).collect();
    let is_judged = |it: &&Id| {
        cx.class_of(**it) == StorageClass::Output && (cx.is_strict || used.contains(*it))
    };
    for &variable in listed.iter().filter(is_judged) {
        for mark in marks(cx, variable) {
            report.note(mark.inst, indices(cx, entry, variable, B(mark.value())));
            report.note(mark.inst, per_primitive(cx, entry, variable, mark));
        }
    }
}

fn indices(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>, variable: Id, built_in: B) -> Verdict {
    let Some(&(_, mode, [kind, length])) = INDICES.iter().find(|row| row.0 == built_in) else {
        return Ok(());
    };
    ensure!(entry.has_mode(&[mode]), vuid(built_in, kind) => "{entry} has {built_in}, so it needs the {mode} mode");
    has_length(cx, entry, variable, built_in, length)
}

fn per_primitive<'a>(
    cx: &'a ModuleFacts<'a>,
    entry: &StageEntry<'_>,
    variable: Id,
    mark: &Decorated<'a>,
) -> Verdict {
    let built_in = B(mark.value());
    let Some(&(_, [decoration, shape, alone, in_block])) =
        PER_PRIMITIVE.iter().find(|row| row.0 == built_in)
    else {
        return Ok(());
    };
    let (site, ty) = (cx.site(mark.inst, 0).0, cx.decorated_type(mark));
    let wanted = if built_in == B::CullPrimitiveEXT { BOOL } else { I32 };
    let (one, is_marked) = match mark.member {
        Some(member) => (
            cx.has_decoration(mark.target, D::Block).then_some(ty),
            // Khronos's validator is content if any member of the block has it.
            cx.all_member_decorations(mark.target).iter().any(|it| {
                it.decoration == D::PerPrimitiveEXT && (it.member == Some(member) || !cx.is_strict)
            }),
        ),
        None => (cx.element_of(ty), cx.has_decoration(variable, D::PerPrimitiveEXT)),
    };
    let is_shaped = || {
        ensure!(
            one.is_some_and(|ty| wanted.matches(&site, ty)),
            vuid(built_in, shape) => "expected {built_in} to be {} in a Block or in an array", wanted.describe(&site)
        );
        Ok(())
    };
    let is_per_primitive = || {
        ensure!(
            is_marked,
            vuid(built_in, decoration) => "{built_in} needs the PerPrimitiveEXT decoration in {entry}"
        );
        Ok(())
    };
    let length = if mark.member.is_some() { in_block } else { alone };
    each([is_shaped(), is_per_primitive(), has_length(cx, entry, variable, built_in, length)])
}

fn has_length(
    cx: &ModuleFacts<'_>,
    entry: &StageEntry<'_>,
    variable: Id,
    built_in: B,
    number: u32,
) -> Verdict {
    let primitives = entry.mode_value(Mode::OutputPrimitivesEXT);
    if let Some((length, primitives)) = cx.length_of(cx.held_type(variable)).zip(primitives) {
        ensure!(
            length == u64::from(primitives),
            vuid(built_in, number) => "{built_in} has {length} elements, but {entry} has {primitives} primitives"
        );
    }
    Ok(())
}
