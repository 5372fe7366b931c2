//! Sampling, reading, writing and measuring images.

use spirelet_form::{SlotType, TypePart, classes};
use spirelet_grammar::{Dim, ImageOperands};
use spirelet_ir::{ImageType, SpirvType};

use super::vocabulary::*;
use crate::types::{as_image, component};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::Image], Form { results: &[one("result", PartOf(SAMPLED_PART, "operand"))], ..UNARY }),
    family(&[op::SampledImage], Form {
        operands: &[one("lhs", IMAGE), one("rhs", VALUE)],
        results: &[one("result", SAMPLED_IMAGE)],
        ..BINARY_ARROW
    }),
    family(&[op::ImageQuerySize], Form {
        operands: &[one("operand", IMAGE)],
        results: &[one("result", INTS)],
        rule: rule!(check_query_size),
        ..UNARY_ARROW
    }),
    family(&[op::ImageSampleImplicitLod], SAMPLE),
    family(&[op::ImageSampleExplicitLod], Form { operands: &[SAMPLED, one("coordinate", NUMBERS), TAIL], ..SAMPLE }),
    family(&[op::ImageFetch], Form { operands: &[PLAIN, one("coordinate", INTS), TAIL], ..SAMPLE }),
    family(&[op::ImageRead], Form {
        operands: &[PLAIN, one("coordinate", NUMBERS), TAIL],
        results: &[one("result", NUMBERS)],
        ..SAMPLE
    }),
    family(&[op::ImageDrefGather], COMPARE),
    family(&[op::ImageSampleProjDrefImplicitLod], Form { results: &[one("result", NUMBER)], ..COMPARE }),
    family(&[op::ImageWrite], Form {
        operands: &[PLAIN, one("coordinate", NUMBERS), one("texel", NUMBERS), TAIL],
        results: &[],
        text: Template(
            " $image, $coordinate, $texel?{_[$image_operands]}{, $values}# \
             : &image, &coordinate, &texel{, &values}",
        ),
        rule: rule!(|it| check_access(it, it.ty(2), 3)),
        ..SAMPLE
    }),
];

classes! {
    IMAGE "an image" |ir, ty| matches!(ir.as_spirv_type(ty), Some(SpirvType::Image(_))),
    SAMPLED_IMAGE "a sampled image" |ir, ty| (SAMPLED_PART.of)(ir, ty).is_some(),
    TEXEL "a vector of 4 numbers" |ir, ty| lanes(ir, ty) == 4 && is_number(ir, lane(ir, ty)),
    FLOAT "a float" is_float,
}

const SAMPLED_PART: &TypePart = &TypePart {
    text: "sampled image",
    of: |ir, ty| match *ir.as_spirv_type(ty)? {
        SpirvType::SampledImage(image) => Some(image),
        _ => None,
    },
};

const PLAIN: ValueSlot = one("image", IMAGE);
const SAMPLED: ValueSlot = one("image", SAMPLED_IMAGE);
const TAIL: ValueSlot = many("values", VALUE);
const OPERANDS: Property =
    Property::optional("image_operands", Keyword(&Quoted(ImageOperands::KIND)));

const SAMPLE: Form = Form {
    operands: &[SAMPLED, one("coordinate", FLOATS), TAIL],
    results: &[one("result", TEXEL)],
    properties: &[OPERANDS],
    text: Template(
        " $image, $coordinate?{_[$image_operands]}{, $values}# \
         : &image, &coordinate{, &values} -> &result",
    ),
    rule: rule!(|it| check_access(it, it.result(), 2)),
    ..Form::EMPTY
};

const COMPARE: Form = Form {
    operands: &[SAMPLED, one("coordinate", FLOATS), one("reference", Is(Type::F32)), TAIL],
    text: Template(
        " $image, $coordinate, $reference?{_[$image_operands]}{, $values}# \
         : &image, &coordinate, &reference{, &values} -> &result",
    ),
    rule: rule!(|it| check_access(it, it.result(), 3)),
    ..SAMPLE
};

/// The image's `Sampled` operand when it needs a sampler.
const NEEDS_SAMPLER: u32 = 1;

/// Whether the op can use this image, and the images that it can use.
fn fit(it: CheckedOp<'_>, image: ImageType) -> (bool, &'static str) {
    let (dim, is_single) = (Dim(image.dim), image.multisampled == 0);
    let is_sampled = image.sampled == NEEDS_SAMPLER;
    match it.ir.kind(it.op) {
        op::ImageFetch => {
            (is_sampled && dim != Dim::Cube, "a `NeedSampler` image that is no `Cube`")
        }
        op::ImageRead => (!is_sampled, "an image that is not `NeedSampler`"),
        op::ImageWrite => (
            !is_sampled && dim != Dim::SubpassData,
            "an image that is neither `NeedSampler` nor `SubpassData`",
        ),
        op::ImageDrefGather => (
            is_single && matches!(dim, Dim::Dim2D | Dim::Cube | Dim::Rect),
            "a `SingleSampled` image of `Dim2D`, `Cube` or `Rect`",
        ),
        _ => (is_single && dim != Dim::Buffer, "a `SingleSampled` image that is no `Buffer`"),
    }
}

fn check_access(it: CheckedOp<'_>, texel: Type, first_image_operand: usize) -> Result<()> {
    let Some(image) = as_image(it.ir, it.ty(0)) else { return Ok(()) };
    let (fits, wanted) = fit(it, image);
    it.needs(fits, wanted, it.ty(0))?;
    if image.sampled_type != Type::NONE {
        it.needs_type("the components of its texel", image.sampled_type, component(it.ir, texel))?;
    }
    let mask = ImageOperands(it.word(&OPERANDS).unwrap_or_default());
    check_level_of_detail(it, image, mask)?;
    match it.ir.attr(it.op, "parameters") {
        Some(_) => Ok(()),
        None => check_image_operands(it, mask, first_image_operand),
    }
}

fn check_level_of_detail(it: CheckedOp<'_>, image: ImageType, mask: ImageOperands) -> Result<()> {
    let [bias, lod, grad] = [ImageOperands::Bias, ImageOperands::Lod, ImageOperands::Grad]
        .map(|bit| mask.contains(bit));
    let has_levels = axes(image).is_some_and(|(_, has_levels)| has_levels);
    it.needs(has_levels || !(bias || lod), "an image that can have levels of detail", it.ty(0))?;
    let (holds, rule) = match it.ir.kind(it.op) {
        op::ImageSampleExplicitLod => {
            (!bias && lod != grad, "one of `Lod` and `Grad`, and no `Bias`")
        }
        op::ImageSampleImplicitLod | op::ImageSampleProjDrefImplicitLod => {
            (!lod && !grad, "neither `Lod` nor `Grad`")
        }
        _ => (!bias && !grad, "neither `Bias` nor `Grad`"),
    };
    if holds { Ok(()) } else { Err(it.error(format!("takes {rule}, found `{mask}`"))) }
}

/// Checks the values that the mask calls for, which start at operand `first`.
fn check_image_operands(it: CheckedOp<'_>, mask: ImageOperands, first: usize) -> Result<()> {
    let bits = || ImageOperands::KIND.selected(mask.0);
    let wanted: usize = bits().map(|bit| bit.parameters.len()).sum();
    let found = it.ir.operands(it.op).len() - first;
    if found != wanted {
        let message = format!(
            "has the wrong number of values for `{mask}`: expected {wanted}, found {found}"
        );
        return Err(it.error(message));
    }
    let owners = bits().flat_map(|bit| bit.parameters.iter().map(move |_| bit));
    owners.zip(first..).try_for_each(|(bit, at)| {
        let class = match ImageOperands(bit.value) {
            ImageOperands::Lod if it.ir.kind(it.op) == op::ImageSampleExplicitLod => FLOAT,
            ImageOperands::Lod => NUMBER,
            ImageOperands::Bias => FLOAT,
            ImageOperands::Grad => FLOATS,
            _ => VALUE,
        };
        let SlotType::In(class) = class else { return Ok(()) };
        let wanted = format!("{} for `{}`", class.text, bit.name);
        it.needs((class.holds)(it.ir, it.ty(at)), wanted, it.ty(at))
    })
}

/// How many numbers give the size of one layer, and whether the `Dim` can have levels of detail.
fn axes(image: ImageType) -> Option<(u32, bool)> {
    match Dim(image.dim) {
        Dim::Buffer => Some((1, false)),
        Dim::Rect => Some((2, false)),
        Dim::Dim1D => Some((1, true)),
        Dim::Dim2D | Dim::Cube => Some((2, true)),
        Dim::Dim3D => Some((3, true)),
        _ => None,
    }
}

fn check_query_size(it: CheckedOp<'_>) -> Result<()> {
    let Some(image) = as_image(it.ir, it.ty(0)) else { return Ok(()) };
    let (axes, can_have_levels) = axes(image)
        .ok_or_else(|| it.error(format!("cannot measure a `{}` image", Dim(image.dim))))?;
    let has_levels = can_have_levels && image.multisampled == 0 && image.sampled == NEEDS_SAMPLER;
    it.needs(!has_levels, "an image with no levels of detail", it.ty(0))
        .map_err(|error| error.with_help("did you mean `spirv.ImageQuerySizeLod`?"))?;
    let wanted = axes + u32::from(image.arrayed != 0);
    let holds = lanes(it.ir, it.result()) == wanted;
    it.needs(holds, format_args!("a result of {wanted} components"), it.result())
}
