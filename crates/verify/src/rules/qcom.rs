//! Qualcomm's image processing, and its conversions between arrays and cooperative matrices.

use spirelet_grammar::{
    CooperativeMatrixUse as Use, Decoration as D, Extension, Opcode as Op, Scope,
};
use spirelet_typing::TypePattern::{Array, Declared, Either};
use spirelet_typing::pattern::*;
use spirelet_words::Id;

use super::cooperative::{COLUMN_COUNT, ROW_COUNT, SCOPE, USE};
use super::{RuleRow, checked, row};
use crate::context::traits::HAS_BFLOAT16;
use crate::report::{Verdict, ensure, fail};
use crate::site::{RESULT, Site, Slot};

const WORD: TypePattern = Either(&[I32, FLOAT.bits(&[16, 32])]);
const FACTOR: TypePattern = Either(&[INT.bits(&[8]), FLOAT.bits(&[16, 32])]);
const WORDS: TypePattern = Array(0, &WORD);
const MATRIX: TypePattern = Declared(Op::TypeCooperativeMatrixKHR);

const BLOCK_MATCHES: &[Op] = &[
    Op::ImageBlockMatchSSDQCOM,
    Op::ImageBlockMatchSADQCOM,
    Op::ImageBlockMatchGatherSSDQCOM,
    Op::ImageBlockMatchGatherSADQCOM,
];

pub(super) const ROWS: &[RuleRow] = &[
    checked(&[Op::ImageSampleWeightedQCOM], |site| marked(site, 3, D::WeightTextureQCOM)),
    checked(BLOCK_MATCHES, |site| both_marked(site, D::BlockMatchTextureQCOM)),
    checked(&[Op::ImageBlockMatchWindowSSDQCOM, Op::ImageBlockMatchWindowSADQCOM], |site| {
        both_marked(site, D::BlockMatchTextureQCOM)?;
        both_marked(site, D::BlockMatchSamplerQCOM)
    }),
    row(&[Op::BitCastArrayQCOM], &[WORDS, WORDS]).and(|site| {
        let is_alike = bits(site, RESULT).zip(bits(site, 1)).is_none_or(|(to, from)| to == from);
        site.require(1, is_alike, "of as many bits as the result")
    }),
    row(&[Op::ExtractSubArrayQCOM], &[WORDS, WORDS, I32]).and(|site| {
        let is_alike = site.element_of(site.type_at(1)) == site.element_of(site.type_at(RESULT));
        site.require(1, is_alike, "an array of the result's element type")
    }),
    row(&[Op::CompositeConstructCoopMatQCOM], &[MATRIX, Array(0, &NUMBER)])
        .and(|site| slice(site, RESULT, 1)),
    row(&[Op::CompositeExtractCoopMatQCOM], &[Array(0, &NUMBER), MATRIX])
        .and(|site| slice(site, 1, RESULT)),
];

/// The variable that the image or the sampler in a slot was loaded from.
fn variable(site: &Site<'_>, slot: Slot, is_sampler: bool) -> Option<Id> {
    let def = site.def(site.at(slot))?;
    let def = match def.opcode() {
        Op::SampledImage => site.def(def.word(if is_sampler { 4 } else { 3 }))?,
        _ => def,
    };
    (def.opcode() == Op::Load).then(|| def.word(3))
}

fn marked(site: &Site<'_>, slot: Slot, decoration: D) -> Verdict {
    let variable = variable(site, slot, decoration == D::BlockMatchSamplerQCOM);
    ensure!(
        variable.is_some_and(|it| site.has_decoration(it, decoration)),
        "{} must be loaded from a variable with the {decoration} decoration",
        site.show_slot(slot)
    );
    Ok(())
}

fn both_marked(site: &Site<'_>, decoration: D) -> Verdict {
    marked(site, 1, decoration).and_then(|()| marked(site, 3, decoration))
}

/// Checks that the first operand is no texture that is set aside for image processing.
pub(super) fn ordinary_texture(site: &Site<'_>) -> Verdict {
    let uses = [Extension::SPV_QCOM_image_processing, Extension::SPV_QCOM_image_processing2];
    let variable = site.extensions.contains_any(&uses).then(|| variable(site, 1, false)).flatten();
    for decoration in [D::WeightTextureQCOM, D::BlockMatchTextureQCOM, D::BlockMatchSamplerQCOM] {
        ensure!(
            variable.is_none_or(|it| !site.has_decoration(it, decoration)),
            "{} has {decoration}, so only image processing can use it",
            site.show_slot(1)
        );
    }
    Ok(())
}

/// The size of the array in a slot.
fn bits(site: &Site<'_>, slot: Slot) -> Option<u64> {
    let ty = site.type_at(slot);
    site.length_of(ty)?.checked_mul(site.scalar_width(site.element_of(ty)?)?.into())
}

/// Each invocation's array is one row of the matrix, or one column of a B matrix. It holds the
/// matrix's own components, or those packed into 32-bit words.
fn slice(site: &Site<'_>, matrix: Slot, array: Slot) -> Verdict {
    let (known, numeric) =
        (|word| site.type_parameter(site.type_at(matrix), word), site.numeric_at(matrix));
    let is_subgroup = known(SCOPE).is_none_or(|scope| scope == u64::from(Scope::Subgroup.0));
    site.require(matrix, is_subgroup, "a matrix of Subgroup scope")?;
    let element = site.element_of(site.type_at(array)).unwrap_or(0);
    let is_alike = element == numeric.component || U32.matches(site, element);
    site.require(
        array,
        is_alike,
        "an array of the matrix's components, or of unsigned 32-bit integers",
    )?;
    let Some(usage) = known(USE).map(|it| Use(it as u32)) else {
        fail!("the matrix's use cannot be specialized")
    };
    ensure!(usage.name().is_some(), "{usage} is not a use of a matrix");
    let is_factor = usage != Use::MatrixAccumulatorKHR;
    let allowed = if is_factor { FACTOR } else { WORD };
    let fits = allowed.matches(site, numeric.component)
        && (is_factor || !site.traits.any(numeric.component, HAS_BFLOAT16));
    ensure!(fits, "expected each component of a {usage} matrix to be {}", allowed.describe(site));
    let extent = known(if usage == Use::MatrixBKHR { ROW_COUNT } else { COLUMN_COUNT });
    let found = extent.map(|it| it.saturating_mul(numeric.width.into()));
    let Some(wanted) = found.or(is_factor.then_some(256)) else { return Ok(()) };
    ensure!(
        !is_factor || wanted == 256,
        "expected 256 bits for each invocation in a {usage} matrix, found {wanted}"
    );
    // Khronos's validator also lets a matrix be made from one word for each component.
    let is_excused = !site.is_strict
        && matrix == RESULT
        && extent.is_some_and(|it| site.length_of(site.type_at(array)) == Some(it));
    site.require(
        array,
        is_excused || bits(site, array).is_none_or(|it| it == wanted),
        format_args!("of {wanted} bits in all"),
    )
}
