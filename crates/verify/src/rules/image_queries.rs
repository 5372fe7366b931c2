//! Asking an image for its size, its levels and its samples.

use spirelet_grammar::{Capability, Dim, Opcode as Op, StorageClass};
use spirelet_typing::pattern::*;
use spirelet_words::ImageDeclaration;

use super::image_types::{
    IMAGE, SAMPLED_IMAGE, components, coordinates, has_levels, image_at, plane_coordinates,
};
use super::stage::has_derivatives;
use super::{RuleRow, qcom, row};
use crate::report::{Cite, Verdict, ensure};
use crate::site::{RESULT, Site};

pub(super) const ROWS: &[RuleRow] = &[
    row(&[Op::ImageQueryFormat, Op::ImageQueryOrder], &[INT, IMAGE]).and(|site| {
        site.require(
            1,
            image_at(site, 1)?.dim != Dim::TileImageDataEXT,
            "anything but a tile image",
        )
    }),
    row(&[Op::ImageQuerySizeLod], &[INTS, IMAGE, I32]).and(|site| size(site, with_levels(site)?)),
    row(&[Op::ImageQuerySize], &[INTS, IMAGE]).and(size_without_levels),
    row(&[Op::ImageQueryLevels], &[INT, IMAGE]).and(|site| with_levels(site).map(drop)),
    row(&[Op::ImageQuerySamples], &[INT, IMAGE]).and(|site| {
        let image = queried(site)?;
        site.require(1, image.multisampled && image.dim == Dim::Dim2D, "a multisampled image in 2D")
    }),
    row(&[Op::ImageQueryLod], &[FLOATS.times(&[2]), SAMPLED_IMAGE, NUMBERS])
        .and(level_of_detail)
        .per_entry(has_derivatives),
];

fn queried(site: &Site<'_>) -> Verdict<ImageDeclaration> {
    let load = site.def(site.at(1)).filter(|def| def.opcode() == Op::Load);
    let class = load.and_then(|load| site.storage_class(site.type_of(load.word(3))));
    ensure!(class != Some(StorageClass::TileAttachmentQCOM), "TileAttachmentQCOM-10697" => "a tile attachment cannot be queried");
    qcom::ordinary_texture(site)?;
    image_at(site, 1)
}

fn with_levels(site: &Site<'_>) -> Verdict<ImageDeclaration> {
    let image = queried(site)?;
    site.require(1, has_levels(image), "a 1D, 2D, 3D or Cube image")?;
    site.require(
        1,
        !site.is_vulkan() || image.sampled == 1,
        "an image for use with a sampler in Vulkan",
    )
    .cite("OpImageQuerySizeLod-04659")?;
    site.require(
        1,
        !image.multisampled || site.opcode != Op::ImageQuerySizeLod,
        "an image with one sample",
    )?;
    Ok(image)
}

fn size(site: &Site<'_>, image: ImageDeclaration) -> Verdict {
    let extents = if image.dim == Dim::Cube { 2 } else { plane_coordinates(image) };
    components(site, RESULT, extents + u32::from(image.arrayed))
}

fn size_without_levels(site: &Site<'_>) -> Verdict {
    let image = queried(site)?;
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
    if !site.declares(Capability::Kernel) {
        site.expect(2, &FLOATS)?;
    }
    coordinates(site, 2, plane_coordinates(with_levels(site)?))
}
