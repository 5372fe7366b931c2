//! The optional operands of an image instruction.

use spirelet_grammar::{Capability, Dim, ImageOperands as Bit};
use spirelet_typing::kind::{SIGNED, UNSIGNED};
use spirelet_words::{ImageDeclaration, Type};

use super::image_types::{components, has_levels, plane_coordinates, texel_kind, word_wide};
use super::scope;
use crate::report::{Verdict, ensure};
use crate::site::{Site, Slot};
use spirelet_typing::TypePattern::{Array, Constant};
use spirelet_typing::pattern::*;

/// What an instruction does with its image, as a set of the flags below.
pub(super) type TexelUse = u8;

pub(super) const IMPLICIT_LOD: TexelUse = 1;
pub(super) const EXPLICIT_LOD: TexelUse = 1 << 1;
pub(super) const FETCH: TexelUse = 1 << 2;
pub(super) const GATHER: TexelUse = 1 << 3;
pub(super) const READ: TexelUse = 1 << 4;
pub(super) const WRITE: TexelUse = 1 << 5;
pub(super) const DEPTH: TexelUse = 1 << 6;
pub(super) const PROJECTED: TexelUse = 1 << 7;

const OFFSETS: Bit = Bit(Bit::ConstOffset.0 | Bit::Offset.0 | Bit::ConstOffsets.0 | Bit::Offsets.0);
const FOUR_OFFSETS: TypePattern = Array(4, &I32.times(&[2]));

/// Checks the mask in `slot`, which may be absent, and the operands after it.
pub(super) fn check(
    site: &Site<'_>,
    slot: Slot,
    usage: TexelUse,
    image: ImageDeclaration,
) -> Verdict {
    let mask = Bit(site.at(slot));
    ensure!(
        !image.multisampled || mask.contains(Bit::Sample),
        "a multisampled image needs the Sample operand"
    );
    ensure!((mask.0 & OFFSETS.0).count_ones() <= 1, "expected at most one of {OFFSETS}");
    if usage & EXPLICIT_LOD != 0 {
        let (has_lod, has_grad) = (mask.contains(Bit::Lod), mask.contains(Bit::Grad));
        ensure!(has_lod != has_grad || !has_lod && !site.is_strict, "expected either Lod or Grad");
    }
    ensure!(
        !site.is_strict || !mask.contains(Bit::SignExtend | Bit::ZeroExtend),
        "SignExtend contradicts ZeroExtend"
    );
    ensure!(
        usage != WRITE || !site.has(slot) || !site.is_opencl,
        "OpenCL writes images without operands"
    );
    if site.is_vulkan() {
        in_vulkan(site, mask, usage, image)?;
    }
    let mut next = slot + 1;
    for enumerant in Bit::KIND.selected(mask.0) {
        let bit = Bit(enumerant.value);
        ensure!(
            usage & usages(site, bit, mask) != 0,
            "the {bit} operand does not apply to this instruction"
        );
        ensure!(suits(bit, image), "the {bit} operand does not apply to this kind of image");
        if matches!(bit, Bit::MakeTexelAvailable | Bit::MakeTexelVisible) {
            ensure!(mask.contains(Bit::NonPrivateTexel), "{bit} needs NonPrivateTexel too");
        }
        for _ in enumerant.parameters {
            parameter(site, next, bit, usage, image)?;
            next += 1;
        }
    }
    Ok(())
}

fn in_vulkan(site: &Site<'_>, mask: Bit, usage: TexelUse, image: ImageDeclaration) -> Verdict {
    ensure!(
        !mask.contains(Bit::Offset) || usage & GATHER != 0 || site.allow.offset_operand,
        "RuntimeSpirv-Offset-10213" => "in Vulkan, the Offset operand does not apply to this instruction without the maintenance8 feature"
    );
    if let (Some((kind @ (SIGNED | UNSIGNED), _)), Type::Int { signed, .. }) =
        (texel_kind(image.format), site.ty(image.sampled_type))
    {
        let is_signed = mask.contains(Bit::SignExtend) || signed && !mask.contains(Bit::ZeroExtend);
        ensure!(
            is_signed == (kind == SIGNED),
            "Image-04965" => "texels of format {} cannot be accessed as {} integers", image.format, if is_signed { "signed" } else { "unsigned" }
        );
    }
    Ok(())
}

/// The instructions that an operand applies to.
fn usages(site: &Site<'_>, bit: Bit, mask: Bit) -> TexelUse {
    let with = |capability, usage| if site.declares(capability) { usage } else { 0 };
    let gather = with(Capability::ImageGatherBiasLodAMD, GATHER);
    match bit {
        Bit::Bias => IMPLICIT_LOD | gather,
        Bit::Lod => {
            EXPLICIT_LOD
                | FETCH
                | gather
                | with(Capability::ImageReadWriteLodAMD, READ | WRITE)
                | with(Capability::ImageMipmap, READ | WRITE)
        }
        Bit::Grad => EXPLICIT_LOD,
        Bit::ConstOffset if site.is_opencl => 0,
        Bit::ConstOffsets => GATHER,
        Bit::Offsets if site.is_strict => GATHER,
        Bit::Sample => FETCH | READ | WRITE,
        Bit::MinLod if !mask.contains(Bit::Grad) => IMPLICIT_LOD,
        Bit::MakeTexelAvailable => WRITE,
        Bit::MakeTexelVisible => READ,
        _ => TexelUse::MAX,
    }
}

fn suits(bit: Bit, image: ImageDeclaration) -> bool {
    match bit {
        Bit::Bias | Bit::Lod | Bit::MinLod => has_levels(image) && !image.multisampled,
        Bit::Sample => image.multisampled,
        _ => bit.0 & OFFSETS.0 == 0 || image.dim != Dim::Cube,
    }
}

fn parameter(
    site: &Site<'_>,
    slot: Slot,
    bit: Bit,
    usage: TexelUse,
    image: ImageDeclaration,
) -> Verdict {
    let per_axis = |pattern| {
        site.expect(slot, &pattern)?;
        word_wide(site, slot)?;
        components(site, slot, plane_coordinates(image))
    };
    match bit {
        Bit::Lod if usage & (EXPLICIT_LOD | GATHER) == 0 => site.expect(slot, &I32),
        Bit::Bias | Bit::Lod | Bit::MinLod => site.expect(slot, &F32),
        Bit::Grad => per_axis(FLOATS),
        Bit::ConstOffset => per_axis(Constant(&INTS)),
        Bit::Offset => per_axis(INTS),
        Bit::ConstOffsets => site.expect(slot, &Constant(&FOUR_OFFSETS)),
        Bit::Offsets => site.expect(slot, &FOUR_OFFSETS),
        Bit::Sample => site.expect(slot, &I32),
        _ => scope::memory(site, slot),
    }
}
