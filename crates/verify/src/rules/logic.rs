//! What versions and Vulkan ask of selection and of bit fields.

use spirelet_grammar::{Opcode as Op, Version};
use spirelet_typing::pattern::*;
use spirelet_words::Type;

use super::{Reads, RuleRow, between, checked};
use crate::report::{Cite, Verdict};
use crate::site::{RESULT, Site};

pub(super) const ROWS: &[RuleRow] = &[
    checked(&[Op::Select], select).reading(Reads::Types),
    between(Op::BitFieldInsert, Op::BitCount).and(bit_base).reading(Reads::Types),
];

fn select(site: &Site<'_>) -> Verdict {
    if site.version < Version::V1_4 {
        let is_plain = match site.ty(site.type_at(RESULT)) {
            Type::Pointer { .. } => true,
            Type::Image(_) | Type::Sampler | Type::SampledImage { .. } => {
                site.has_bindless_handles()
            }
            _ => PLAIN_VALUES.accepts(site, RESULT),
        };
        site.require(RESULT, is_plain, "a scalar, a vector or a pointer before SPIR-V 1.4")?;
        site.expect(1, &BOOLS.count_of(RESULT))?;
    }
    let is_handle = matches!(
        site.ty(site.type_at(RESULT)),
        Type::Image(_) | Type::Sampler | Type::SampledImage { .. }
    );
    site.require(
        RESULT,
        !is_handle || site.has_bindless_handles(),
        "anything but an image or a sampler",
    )?;
    let can_be_chosen = match site.ty(site.type_at(RESULT)) {
        Type::Void | Type::RuntimeArray { .. } => false,
        Type::Other(opcode) => opcode == Op::TypeVectorIdEXT,
        _ => true,
    };
    site.require(RESULT, can_be_chosen, "a scalar, a composite or a pointer")
}

fn bit_base(site: &Site<'_>) -> Verdict {
    let is_allowed =
        !site.is_vulkan() || site.allow.any_width_bit_fields || site.numeric_at(1).width == 32;
    site.require(1, is_allowed, "32 bits wide in Vulkan").cite("RuntimeSpirv-None-10824")
}
