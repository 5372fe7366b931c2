//! Image types, and the instructions that combine, split and query images.

use spirelet_grammar::{Capability, Dim, ImageFormat, Opcode as Op, StorageClass, Version};
use spirelet_words::{ImageType, Type};

use super::stage::has_derivatives;
use super::types::declaration;
use super::{Row, checked, row};
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site, Slot};
use spirelet_typing::TypePattern::{Declared, Either, Pointer};
use spirelet_typing::pattern::*;

pub(super) const IMAGE: TypePattern = Declared(Op::TypeImage);
pub(super) const SAMPLED_IMAGE: TypePattern = Declared(Op::TypeSampledImage);

pub(super) const ROWS: &[Row] = &[
    declaration(&[Op::TypeImage], image_type),
    declaration(&[Op::TypeSampledImage], sampled_image_type),
    row(&[Op::SampledImage], &[SAMPLED_IMAGE, IMAGE, Declared(Op::TypeSampler)]).and(combine),
    checked(&[Op::Image], |site| match site.ty(site.type_at(1)) {
        Type::SampledImage { image } => site.expect_type(RESULT, image, "the operand's image"),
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
    .and(texel_pointer),
    row(&[Op::ImageQueryFormat, Op::ImageQueryOrder], &[INT, IMAGE]),
    row(&[Op::ImageQuerySizeLod], &[INTS, IMAGE, INT]).and(|site| size(site, with_levels(site)?)),
    row(&[Op::ImageQuerySize], &[INTS, IMAGE]).and(size_without_levels),
    row(&[Op::ImageQueryLevels], &[INT, IMAGE]).and(|site| with_levels(site).map(drop)),
    row(&[Op::ImageQuerySamples], &[INT, IMAGE])
        .and(|site| site.require(1, image_at(site, 1)?.multisampled, "a multisampled image")),
    row(&[Op::ImageQueryLod], &[FLOATS.times(&[2]), SAMPLED_IMAGE, NUMBERS])
        .and(level_of_detail)
        .per_entry(has_derivatives),
    row(&[Op::ImageSparseTexelsResident], &[BOOL, INT]),
];

/// The image type of the image, sampled image or pointer to an image in a slot.
pub(super) fn image_at(site: &Site<'_>, slot: Slot) -> Verdict<ImageType> {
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
pub(super) fn plane_coordinates(image: ImageType) -> u32 {
    match image.dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    }
}

pub(super) fn has_levels(image: ImageType) -> bool {
    matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
}

/// Expects at least `least` components in a slot.
pub(super) fn coordinates(site: &Site<'_>, slot: Slot, least: u32) -> Verdict {
    let has_enough = site.numeric_at(slot).count >= least;
    site.require(
        slot,
        has_enough,
        format_args!("a vector of at least {least} components for this image"),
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
    )?;
    for (slot, most) in [(3, 2), (4, 1), (5, 1), (6, 2)] {
        ensure!(
            site.at(slot) <= most,
            "expected {} to be at most {most}, found {}",
            site.slot_name(slot),
            site.at(slot)
        );
    }
    let Type::Image(image) = site.ty(site.at(RESULT)) else { return Ok(()) };
    if matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT) {
        ensure!(
            image.sampled == 2 && image.format == ImageFormat::Unknown,
            "a {} image must have no sampler and an Unknown format",
            image.dim
        );
    }
    if site.is_vulkan() {
        site.require(
            1,
            Either(const { &[F32, INT.bits(&[32, 64])] }).matches(site, site.at(1))
                || site.capabilities.contains(Capability::Float16ImageAMD),
            "f32 or a 32 or 64-bit integer in Vulkan",
        )?;
        ensure!(image.sampled != 0, "Vulkan must know whether an image is used with a sampler");
        ensure!(image.dim != Dim::Rect, "Vulkan has no Rect images");
        ensure!(
            image.dim != Dim::SubpassData || !image.arrayed,
            "a SubpassData image cannot be arrayed in Vulkan"
        );
    }
    Ok(())
}

fn sampled_image_type(site: &Site<'_>) -> Verdict {
    let Type::Image(image) = site.ty(site.at(1)) else {
        return Err(site.mismatch(1, "an image type"));
    };
    site.require(1, image.sampled != 2, "an image for use with a sampler")?;
    site.require(
        1,
        image.dim != Dim::Buffer || site.version < Version::V1_6,
        "an image other than a Buffer from SPIR-V 1.6 on",
    )
}

fn combine(site: &Site<'_>) -> Verdict {
    let (result, image) = (image_at(site, RESULT)?, image_at(site, 1)?);
    site.require(
        1,
        ImageType { depth: result.depth, ..image } == result,
        "the result's image type, but for its depth",
    )
}

fn texel_pointer(site: &Site<'_>) -> Verdict {
    let image = image_at(site, 1)?;
    let is_texel = site
        .pointer_at(RESULT)?
        .1
        .is_none_or(|texel| texel == image.sampled_type || site.numeric(texel).is_vector());
    site.require(RESULT, is_texel, "a pointer to the image's sampled type")?;
    site.require(
        1,
        !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT),
        "an image other than an attachment",
    )?;
    components(site, 2, (plane_coordinates(image) + u32::from(image.arrayed)).min(3))?;
    ensure!(
        image.multisampled || site.constant_at(3) == Some(0),
        "the image has one sample, so {} must be the constant 0",
        site.show_slot(3)
    );
    let has_atomics = matches!(
        image.format,
        ImageFormat::R32i
            | ImageFormat::R32ui
            | ImageFormat::R32f
            | ImageFormat::R64i
            | ImageFormat::R64ui
    );
    let is_vector = site.capabilities.contains(Capability::AtomicFloat16VectorNV);
    ensure!(
        !site.is_vulkan() || has_atomics || is_vector,
        "Vulkan has no atomics on images of format {}",
        image.format
    );
    Ok(())
}

fn with_levels(site: &Site<'_>) -> Verdict<ImageType> {
    let image = image_at(site, 1)?;
    site.require(1, has_levels(image), "a 1D, 2D, 3D or Cube image")?;
    site.require(
        1,
        !site.is_vulkan() || image.sampled == 1,
        "an image for use with a sampler in Vulkan",
    )?;
    site.require(
        1,
        !image.multisampled || site.opcode != Op::ImageQuerySizeLod,
        "an image with one sample",
    )?;
    Ok(image)
}

fn size(site: &Site<'_>, image: ImageType) -> Verdict {
    let extents = if image.dim == Dim::Cube { 2 } else { plane_coordinates(image) };
    components(site, RESULT, extents + u32::from(image.arrayed))
}

fn size_without_levels(site: &Site<'_>) -> Verdict {
    let image = image_at(site, 1)?;
    site.require(
        1,
        has_levels(image) || matches!(image.dim, Dim::Buffer | Dim::Rect),
        "an image that has a size",
    )?;
    ensure!(
        !has_levels(image) || image.multisampled || image.sampled != 1,
        "this image has levels of detail; use OpImageQuerySizeLod"
    );
    size(site, image)
}

fn level_of_detail(site: &Site<'_>) -> Verdict {
    if !site.capabilities.contains(Capability::Kernel) {
        site.expect(2, &FLOATS)?;
    }
    coordinates(site, 2, plane_coordinates(with_levels(site)?))
}
