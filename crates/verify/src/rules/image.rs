//! Sampling, fetching, gathering, reading and writing texels.

use spirelet_grammar::{Capability, Dim, ImageOperands, Opcode as Op};
use spirelet_words::{Id, ImageDeclaration, Type};

use super::image_operands::{
    DEPTH, EXPLICIT_LOD, FETCH, GATHER, IMPLICIT_LOD, PROJECTED, READ, TexelUse, WRITE,
};
use super::image_types::{IMAGE, SAMPLED_IMAGE, coordinates, image_at, plane_coordinates};
use super::stage::has_derivatives;
use super::{RuleRow, image_operands, qcom, row, scope};
use crate::entry_point::{StageEntry, Stages};
use crate::report::{Cite, Verdict, ensure, fail};
use crate::site::{RESULT, Site};
use spirelet_typing::pattern::*;

const SAMPLE: &[TypePattern] = &[ANY, SAMPLED_IMAGE, FLOATS];
const COMPARE: &[TypePattern] = &[ANY, SAMPLED_IMAGE, FLOATS, F32];
const RESERVED: &[Op] = &[
    Op::ImageSparseSampleProjImplicitLod,
    Op::ImageSparseSampleProjExplicitLod,
    Op::ImageSparseSampleProjDrefImplicitLod,
    Op::ImageSparseSampleProjDrefExplicitLod,
];

const fn texels<const USAGE: TexelUse>(
    opcodes: &'static [Op],
    patterns: &'static [TypePattern],
) -> RuleRow {
    let row = row(opcodes, patterns).and(|site| access(site, USAGE));
    if USAGE & IMPLICIT_LOD == 0 { row } else { row.per_entry(has_derivatives) }
}

pub(super) const ROWS: &[RuleRow] = &[
    texels::<IMPLICIT_LOD>(&[Op::ImageSampleImplicitLod, Op::ImageSparseSampleImplicitLod], SAMPLE),
    texels::<EXPLICIT_LOD>(
        &[Op::ImageSampleExplicitLod, Op::ImageSparseSampleExplicitLod],
        &[ANY, SAMPLED_IMAGE, NUMBERS],
    ),
    texels::<{ IMPLICIT_LOD | DEPTH }>(
        &[Op::ImageSampleDrefImplicitLod, Op::ImageSparseSampleDrefImplicitLod],
        COMPARE,
    ),
    texels::<{ EXPLICIT_LOD | DEPTH }>(
        &[Op::ImageSampleDrefExplicitLod, Op::ImageSparseSampleDrefExplicitLod],
        COMPARE,
    ),
    texels::<{ IMPLICIT_LOD | PROJECTED }>(&[Op::ImageSampleProjImplicitLod], SAMPLE),
    texels::<{ EXPLICIT_LOD | PROJECTED }>(&[Op::ImageSampleProjExplicitLod], SAMPLE),
    texels::<{ IMPLICIT_LOD | PROJECTED | DEPTH }>(&[Op::ImageSampleProjDrefImplicitLod], COMPARE),
    texels::<{ EXPLICIT_LOD | PROJECTED | DEPTH }>(&[Op::ImageSampleProjDrefExplicitLod], COMPARE),
    texels::<FETCH>(&[Op::ImageFetch, Op::ImageSparseFetch], &[ANY, IMAGE, INTS]),
    texels::<GATHER>(&[Op::ImageGather, Op::ImageSparseGather], &[ANY, SAMPLED_IMAGE, FLOATS, I32]),
    texels::<{ GATHER | DEPTH }>(&[Op::ImageDrefGather, Op::ImageSparseDrefGather], COMPARE),
    texels::<READ>(&[Op::ImageRead, Op::ImageSparseRead], &[ANY, IMAGE, NUMBERS]).per_entry(
        |site, entry| attachment_stage(site, entry).and(scope::exists_in_stage(site, entry)),
    ),
    texels::<WRITE>(&[Op::ImageWrite], &[ANY, IMAGE, NUMBERS, NUMBERS])
        .per_entry(scope::exists_in_stage),
    row(RESERVED, &[]).and(|_| fail!("this instruction is reserved")),
];

fn access(site: &Site<'_>, usage: TexelUse) -> Verdict {
    let image = image_at(site, 1)?;
    qcom::ordinary_texture(site)?;
    texel(site, usage, image)?;
    suits(site, usage, image)?;
    if usage & EXPLICIT_LOD != 0 && site.is_strict && !site.declares(Capability::Kernel) {
        site.expect(2, &FLOATS)?;
    }
    let needed =
        plane_coordinates(image) + u32::from(image.arrayed) + u32::from(usage & PROJECTED != 0);
    // A cube's face and layer share the third coordinate when texels are addressed directly.
    coordinates(
        site,
        2,
        if usage & (READ | WRITE) != 0 && image.dim == Dim::Cube { 3 } else { needed },
    )?;
    if usage == GATHER && site.is_vulkan() {
        ensure!(site.is_constant(site.at(3)), "OpImageGather-04664" => "{} must be a constant in Vulkan", site.show_slot(3));
    }
    let operands = if usage & (DEPTH | GATHER | WRITE) == 0 { 3 } else { 4 };
    image_operands::check(site, operands, usage, image)?;
    let is_judged = site.is_strict || !is_sparse(site) && usage != WRITE;
    if is_judged { extension(site, usage, ImageOperands(site.at(operands))) } else { Ok(()) }
}

fn is_sparse(site: &Site<'_>) -> bool {
    (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseRead).contains(&site.opcode)
}

/// Only integers can be extended.
fn extension(site: &Site<'_>, usage: TexelUse, mask: ImageOperands) -> Verdict {
    for (bit, wanted) in [(ImageOperands::SignExtend, INTS), (ImageOperands::ZeroExtend, UINTS)] {
        let fits = !mask.contains(bit) || wanted.matches(site, texel_type(site, usage)?);
        ensure!(fits, "{bit} needs the texel to be {}", wanted.describe(site));
    }
    Ok(())
}

/// The type of the texel that is read or written. A sparse instruction pairs it with a residency code.
fn texel_type(site: &Site<'_>, usage: TexelUse) -> Verdict<Id> {
    let ty = site.type_at(if usage == WRITE { 3 } else { RESULT });
    if !is_sparse(site) {
        return Ok(ty);
    }
    match site.ty(ty) {
        Type::Struct { members: &[code, texel] } if INT.matches(site, code) => Ok(texel),
        _ => Err(site.mismatch(RESULT, "a struct of an integer and a texel")),
    }
}

fn texel(site: &Site<'_>, usage: TexelUse, image: ImageDeclaration) -> Verdict {
    let (slot, ty) = (if usage == WRITE { 3 } else { RESULT }, texel_type(site, usage)?);
    let wanted = match usage {
        WRITE => NUMBERS,
        READ if site.is_opencl && image.depth == 1 => FLOAT,
        READ if !site.is_vulkan() && !site.is_opencl => NUMBERS,
        _ if usage & (DEPTH | GATHER) == DEPTH => NUMBER,
        _ => NUMBERS.times(&[4]),
    };
    if !wanted.matches(site, ty) {
        let refusal = Err(site.mismatch(slot, wanted.describe(site)));
        return if usage == READ { refusal.cite("Result-04780") } else { refusal };
    }
    let is_open = usage & DEPTH == 0 && VOID.matches(site, image.sampled_type);
    if !is_open && site.numeric(ty).component != image.sampled_type {
        return Err(site.mismatch(
            slot,
            format!("made of {}, the image's sampled type", site.show_type(image.sampled_type)),
        ));
    }
    Ok(())
}

/// Checks that the image is of a kind that can be used in this way.
fn suits(site: &Site<'_>, usage: TexelUse, image: ImageDeclaration) -> Verdict {
    let dim = image.dim;
    if usage & (IMPLICIT_LOD | EXPLICIT_LOD | GATHER) != 0 {
        ensure!(!image.multisampled, "a multisampled image cannot be sampled; use OpImageFetch");
    }
    if usage & PROJECTED != 0 {
        let is_flat =
            matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Rect) && !image.arrayed;
        site.require(1, is_flat, "a 1D, 2D, 3D or Rect image without layers")?;
    }
    ensure!(
        usage & DEPTH == 0 || dim != Dim::Dim3D || !site.is_vulkan(),
        "OpImage-04777" => "Vulkan cannot compare depths in a 3D image"
    );
    match usage & !DEPTH {
        GATHER => site.require(
            1,
            matches!(dim, Dim::Dim2D | Dim::Cube | Dim::Rect),
            "a 2D, Cube or Rect image",
        ),
        FETCH => site.require(
            1,
            dim != Dim::Cube && image.sampled == 1,
            "an image for use with a sampler, and no Cube",
        ),
        READ | WRITE => storage(site, image),
        _ => Ok(()),
    }
}

fn storage(site: &Site<'_>, image: ImageDeclaration) -> Verdict {
    site.require(1, image.sampled != 1, "an image for use without a sampler")?;
    let is_readable_attachment = image.dim == Dim::SubpassData && site.opcode == Op::ImageRead;
    let is_attachment = matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT);
    site.require(1, !is_attachment || is_readable_attachment, "an image other than an attachment")?;
    site.require(
        2,
        !is_attachment || is_origin(site, site.at(2)),
        "the constant (0, 0) for an attachment",
    )
    .cite("SubpassData-04660")
}

fn is_origin(site: &Site<'_>, coordinate: Id) -> bool {
    site.def(coordinate).is_some_and(|def| {
        let mut parts = def.words_from(3).iter();
        matches!(
            def.opcode(),
            Op::ConstantNull | Op::ConstantComposite | Op::ConstantCompositeReplicateEXT
        ) && parts.all(|&part| site.int_constant(part) == Some(0))
    })
}

fn attachment_stage(site: &Site<'_>, entry: &StageEntry<'_>) -> Verdict {
    if image_at(site, 1)?.dim == Dim::SubpassData {
        entry.expect(Stages::FRAGMENT, "reading an input attachment")
    } else {
        Ok(())
    }
}
