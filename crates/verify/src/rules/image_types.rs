//! Image types, and the instructions that combine, split and point into images.

use spirelet_grammar::{Capability, Dim, ImageFormat, Opcode as Op, StorageClass, Version};
use spirelet_typing::kind;
use spirelet_words::{ImageDeclaration, Type};

use super::types::declaration;
use super::{RuleRow, checked, qcom, row};
use crate::report::{Cite, Verdict, each, ensure};
use crate::site::{RESULT, Site, Slot};
use spirelet_typing::TypePattern::{Declared, Either, Pointer};
use spirelet_typing::pattern::*;

pub(super) const IMAGE: TypePattern = Declared(Op::TypeImage);
pub(super) const SAMPLED_IMAGE: TypePattern = Declared(Op::TypeSampledImage);

pub(super) const ROWS: &[RuleRow] = &[
    declaration(&[Op::TypeImage], image_type),
    declaration(&[Op::TypeSampledImage], sampled_image_type),
    row(&[Op::SampledImage], &[SAMPLED_IMAGE, IMAGE, Declared(Op::TypeSampler)]).and(combine),
    checked(&[Op::Image], |site| match site.ty(site.type_at(1)) {
        Type::SampledImage { image } => {
            qcom::ordinary_texture(site).and(site.expect_type(RESULT, image, "the operand's image"))
        }
        _ => site.expect(1, &SAMPLED_IMAGE),
    }),
    row(
        &[Op::ImageTexelPointer],
        &[
            Pointer(&[StorageClass::Image], &Either(&[NUMBERS, VOID])),
            Pointer(&[], &IMAGE),
            INTS,
            INT,
        ],
    )
    .and(|site| texel_pointer(site, image_at(site, 1)?, 1)),
    row(
        &[Op::UntypedImageTexelPointerEXT],
        &[Pointer(&[StorageClass::Image], &ANY), ANY, POINTER, INTS, INT],
    )
    .naming(1)
    .and(|site| match site.ty(site.at(1)) {
        Type::Image(image) => {
            site.require(2, site.pointer_at(2)?.1.is_none(), "an untyped pointer")?;
            texel_pointer(site, image, 2)
        }
        _ => Err(site.mismatch(1, "an image type")),
    }),
    row(&[Op::ImageSparseTexelsResident], &[BOOL, INT]),
];

/// The image type of the image, sampled image or pointer to an image in a slot.
pub(super) fn image_at(site: &Site<'_>, slot: Slot) -> Verdict<ImageDeclaration> {
    let ty = match site.ty(site.type_at(slot)) {
        Type::SampledImage { image } | Type::Pointer { pointee: Some(image), .. } => image,
        _ => site.type_at(slot),
    };
    match site.ty(ty) {
        Type::Image(image) => Ok(image),
        _ => Err(site.mismatch(slot, "an image")),
    }
}

/// How many coordinates address a texel within one layer.
pub(super) fn plane_coordinates(image: ImageDeclaration) -> u32 {
    match image.dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    }
}

pub(super) fn has_levels(image: ImageDeclaration) -> bool {
    matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
}

/// Expects at least `least` components in a slot.
pub(super) fn coordinates(site: &Site<'_>, slot: Slot, least: u32) -> Verdict {
    word_wide(site, slot)?;
    let has_enough = site.numeric_at(slot).count >= least;
    site.require(
        slot,
        has_enough,
        format_args!("a vector of at least {least} components for this image"),
    )
}

/// Expects 32-bit numbers in a slot, or the 16-bit floats that one of AMD's extensions adds.
pub(super) fn word_wide(site: &Site<'_>, slot: Slot) -> Verdict {
    let width = site.numeric_at(slot).width;
    site.require(
        slot,
        width == 32 || width == 16 && site.declares(Capability::Float16ImageAMD),
        "32 bits wide",
    )
}

/// Expects exactly `count` components in a slot.
pub(super) fn components(site: &Site<'_>, slot: Slot, count: u32) -> Verdict {
    let fits = site.numeric_at(slot).count == count;
    site.require(slot, fits, format_args!("of {count} components for this image"))
}

fn image_type(site: &Site<'_>) -> Verdict {
    site.require(
        1,
        Either(&[NUMBER, VOID]).matches(site, site.at(1)),
        "an integer, float or void type",
    )
    .cite("OpTypeImage-04656")?;
    for (slot, most) in [(3, 2), (4, 1), (5, 1), (6, 2)] {
        ensure!(
            site.at(slot) <= most,
            "expected {} to be at most {most}, found {}",
            site.slot_name(slot),
            site.at(slot)
        );
    }
    let Type::Image(image) = site.ty(site.at(RESULT)) else { return Ok(()) };
    let for_target = match image {
        _ if site.is_vulkan() => vulkan_image(site, image),
        _ if site.is_opencl => opencl_image(site, image),
        _ => Ok(()),
    };
    each([attachment(site, image), for_target])
}

fn attachment(site: &Site<'_>, image: ImageDeclaration) -> Verdict {
    if matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT) {
        ensure!(
            image.sampled == 2 && image.format == ImageFormat::Unknown,
            "OpTypeImage-06214" => "a {} image must have no sampler and an Unknown format", image.dim
        );
    }
    if image.dim == Dim::TileImageDataEXT {
        let is_plain =
            image.depth == 0 && !image.arrayed && !VOID.matches(site, image.sampled_type);
        ensure!(is_plain, "a tile image must have a sampled type, and no depth or layers");
    }
    Ok(())
}

/// The kind and the width of the values that a format is read as.
pub(super) fn texel_kind(format: ImageFormat) -> Option<(u8, u32)> {
    let name = format.name().filter(|_| format != ImageFormat::Unknown)?;
    let width = if name.starts_with("R64") { 64 } else { 32 };
    Some(match name {
        _ if name.ends_with("ui") => (kind::UNSIGNED, width),
        _ if name.ends_with('i') => (kind::SIGNED, width),
        _ => (kind::FLOAT, width),
    })
}

fn vulkan_image(site: &Site<'_>, image: ImageDeclaration) -> Verdict {
    let sampled = site.numeric(image.sampled_type);
    let is_half = sampled.width == 16 && site.declares(Capability::Float16ImageAMD);
    let is_known = Either(const { &[F32, INT.bits(&[32, 64])] }).matches(site, image.sampled_type);
    site.require(1, is_known || is_half, "f32 or a 32 or 64-bit integer in Vulkan")
        .cite("OpTypeImage-04656")?;
    ensure!(image.sampled != 0, "OpTypeImage-04657" => "Vulkan must know whether an image is used with a sampler");
    ensure!(image.dim != Dim::Rect, "OpTypeImage-09638" => "Vulkan has no Rect images");
    ensure!(image.dim != Dim::SubpassData || !image.arrayed, "OpTypeImage-06214" => "a SubpassData image cannot be arrayed in Vulkan");
    if let Some((kind, width)) = texel_kind(image.format) {
        let fits =
            sampled.is(kind::FLOAT) == (kind == kind::FLOAT) && (sampled.width == width || is_half);
        ensure!(fits, "Image-04965" => "texels of format {} cannot be read as {}", image.format, site.show_type(image.sampled_type));
    }
    Ok(())
}

fn opencl_image(site: &Site<'_>, image: ImageDeclaration) -> Verdict {
    site.require(1, VOID.matches(site, image.sampled_type), "void in OpenCL")?;
    ensure!(
        !image.arrayed || matches!(image.dim, Dim::Dim1D | Dim::Dim2D),
        "OpenCL has layers only in 1D and 2D images"
    );
    ensure!(!image.multisampled, "OpenCL has no multisampled images");
    ensure!(
        image.sampled == 0,
        "OpenCL decides at run time whether an image is used with a sampler"
    );
    ensure!(site.has(8), "OpenCL needs an access qualifier on each image type");
    Ok(())
}

fn sampled_image_type(site: &Site<'_>) -> Verdict {
    let Type::Image(image) = site.ty(site.at(1)) else {
        return Err(site.mismatch(1, "an image type"));
    };
    site.require(1, image.sampled != 2, "an image for use with a sampler")
        .cite("OpTypeImage-04657")?;
    site.require(
        1,
        image.dim != Dim::Buffer || site.version < Version::V1_6,
        "an image other than a Buffer from SPIR-V 1.6 on",
    )
}

fn combine(site: &Site<'_>) -> Verdict {
    let (result, image) = (image_at(site, RESULT)?, image_at(site, 1)?);
    let access = |ty| site.def(ty).and_then(|def| def.get(9));
    let combined = site.def(site.type_at(RESULT)).map_or(0, |def| def.word(2));
    site.require(
        1,
        ImageDeclaration { depth: result.depth, ..image } == result
            && access(combined) == access(site.type_at(1)),
        "the result's image type, but for its depth",
    )
}

/// `slot` points to the image, and the coordinate and the sample follow it.
fn texel_pointer(site: &Site<'_>, image: ImageDeclaration, slot: Slot) -> Verdict {
    let texel = site.pointer_at(RESULT)?.1;
    // One extension has atomics on all the halves of a texel at once.
    let halves = match image.format {
        _ if !site.declares(Capability::AtomicFloat16VectorNV) => None,
        ImageFormat::Rg16f => Some(FLOATS.bits(&[16]).times(&[2])),
        ImageFormat::Rgba16f => Some(FLOATS.bits(&[16]).times(&[4])),
        _ => None,
    };
    let is_vector = halves.is_some_and(|it| texel.is_none_or(|texel| it.matches(site, texel)));
    let is_texel = is_vector || texel.is_none_or(|it| it == image.sampled_type);
    site.require(RESULT, is_texel, "a pointer to the image's sampled type")?;
    site.require(
        slot,
        !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT),
        "an image other than an attachment",
    )?;
    site.require(
        slot,
        !image.arrayed || matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Cube),
        "a 1D, 2D or Cube image, as it has layers",
    )?;
    word_wide(site, slot + 1)?;
    components(site, slot + 1, (plane_coordinates(image) + u32::from(image.arrayed)).min(3))?;
    ensure!(
        image.multisampled || site.constant_at(slot + 2) == Some(0),
        "the image has one sample, so {} must be the constant 0",
        site.show_slot(slot + 2)
    );
    let has_atomics = matches!(
        image.format,
        ImageFormat::R32i
            | ImageFormat::R32ui
            | ImageFormat::R32f
            | ImageFormat::R64i
            | ImageFormat::R64ui
    );
    ensure!( !site.is_vulkan() || has_atomics || halves.is_some(),
        if slot == 1 { "OpImageTexelPointer-04658" } else { "OpUntypedImageTexelPointerEXT-11416" } => "Vulkan has no atomics on images of format {}",
        image.format
    );
    Ok(())
}
