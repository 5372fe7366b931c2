//! Instructions that belong to the fragment, geometry, mesh and task stages.

use spirelet_grammar::{Dim, ExecutionMode as Mode, Opcode as Op, StorageClass};

use super::image_types::{IMAGE, image_at};
use super::{Reads, RuleRow, between, row};
use crate::entry_point::{StageEntry, Stages};
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site};
use spirelet_typing::TypePattern::{Constant, Pointer};
use spirelet_typing::pattern::*;

const PAYLOAD: TypePattern = Pointer(&[StorageClass::TaskPayloadWorkgroupEXT], &ANY);

pub(super) const ROWS: &[RuleRow] = &[
    between(Op::DPdx, Op::FwidthCoarse)
        .and(|site| site.expect(RESULT, &FLOATS.bits(&[32])))
        .reading(Reads::Types)
        .per_entry(has_derivatives),
    row(&[Op::Kill, Op::TerminateInvocation, Op::DemoteToHelperInvocation], &[])
        .only_in(Stages::FRAGMENT),
    row(&[Op::IsHelperInvocationEXT], &[BOOL]).only_in(Stages::FRAGMENT),
    row(&[Op::BeginInvocationInterlockEXT, Op::EndInvocationInterlockEXT], &[])
        .only_in(Stages::FRAGMENT)
        .per_entry(has_interlock),
    row(&[Op::ColorAttachmentReadEXT], &[NUMBERS, IMAGE, I32])
        .and(tile_color)
        .only_in(Stages::FRAGMENT),
    row(&[Op::DepthAttachmentReadEXT], &[F32, I32]).only_in(Stages::FRAGMENT),
    row(&[Op::StencilAttachmentReadEXT], &[I32, I32]).only_in(Stages::FRAGMENT),
    row(
        &[Op::EmitVertex, Op::EndPrimitive, Op::EmitStreamVertex, Op::EndStreamPrimitive],
        &[ANY, Constant(&INT)],
    )
    .only_in(Stages::GEOMETRY),
    row(&[Op::EmitMeshTasksEXT], &[ANY, U32, U32, U32, PAYLOAD])
        .and(|site| if site.has(4) { site.expect_defined_by(4, &[Op::Variable]) } else { Ok(()) })
        .only_in(Stages::TASK_EXT),
    row(&[Op::SetMeshOutputsEXT], &[ANY, U32, U32]).only_in(Stages::MESH_EXT).per_entry(fits_mesh),
];

fn tile_color(site: &Site<'_>) -> Verdict {
    let image = image_at(site, 1)?;
    site.require(1, image.dim == Dim::TileImageDataEXT, "a tile image")?;
    let is_alike = site.numeric_at(RESULT).component == image.sampled_type;
    site.require(RESULT, is_alike, "made of the image's sampled type")
}

/// Derivatives need neighbours: fragments, or invocations that a mode arranges in groups.
pub(super) fn has_derivatives(site: &Site<'_>, entry: &StageEntry<'_>) -> Verdict {
    entry.expect(
        Stages::FRAGMENT.and(Stages::COMPUTE).and(Stages::MESH).and(Stages::TASK),
        "a derivative",
    )?;
    let is_grouped =
        entry.has_mode(&[Mode::DerivativeGroupQuadsKHR, Mode::DerivativeGroupLinearKHR]);
    ensure!(
        is_grouped || !entry.is_in(Stages::COMPUTE.and(Stages::MESH).and(Stages::TASK)),
        "{} takes a derivative, so {entry} needs the DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR mode",
        site.opcode
    );
    Ok(())
}

fn has_interlock(_: &Site<'_>, entry: &StageEntry<'_>) -> Verdict {
    ensure!(
        entry.has_mode(crate::entry_point::INTERLOCKS),
        "{entry} needs one of the interlock execution modes"
    );
    Ok(())
}

fn fits_mesh(site: &Site<'_>, entry: &StageEntry<'_>) -> Verdict {
    for (slot, mode) in [(1, Mode::OutputVertices), (2, Mode::OutputPrimitivesEXT)] {
        if let (Some(count), Some(most)) = (site.constant_at(slot), entry.mode_value(mode)) {
            ensure!(
                count <= most.into(),
                "{} is {count}, but the {mode} of {entry} is {most}",
                site.slot_name(slot)
            );
        }
    }
    Ok(())
}
