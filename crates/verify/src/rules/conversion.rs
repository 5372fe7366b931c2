//! What the addressing model and the version ask of conversions of pointers.

use spirelet_grammar::{AddressingModel, Extension, Opcode as Op, StorageClass as Class, Version};
use spirelet_typing::TypePattern::Declared;
use spirelet_typing::pattern::{INT, INTS};

use super::{Reads, RuleRow, checked, row};
use crate::report::{Cite, Verdict, ensure};
use crate::site::{RESULT, Site, Slot};

pub(super) const ROWS: &[RuleRow] = &[
    checked(&[Op::ConvertPtrToU], |site| address(site, 1, RESULT)),
    checked(&[Op::ConvertUToPtr], |site| address(site, RESULT, 1)),
    checked(&[Op::GenericCastToPtrExplicit], |site| {
        let named = Class(site.at(2));
        site.require(
            RESULT,
            site.pointer_at(RESULT)?.0 == named,
            format_args!("a pointer in {named}"),
        )
    }),
    row(&[Op::ConvertUToImageNV], &[Declared(Op::TypeImage), INTS]).strict(),
    row(&[Op::ConvertUToSamplerNV], &[Declared(Op::TypeSampler), INTS]).strict(),
    row(&[Op::ConvertUToSampledImageNV], &[Declared(Op::TypeSampledImage), INTS]).strict(),
    row(&[Op::ConvertImageToUNV], &[INTS, Declared(Op::TypeImage)]).strict(),
    row(&[Op::ConvertSamplerToUNV], &[INTS, Declared(Op::TypeSampler)]).strict(),
    row(&[Op::ConvertSampledImageToUNV], &[INTS, Declared(Op::TypeSampledImage)]).strict(),
    checked(&[Op::Bitcast], bitcast).reading(Reads::Types),
];

fn address(site: &Site<'_>, pointer: Slot, integer: Slot) -> Verdict {
    let Some(class) = site.storage_class(site.scalar_of(site.type_at(pointer))) else {
        return Err(site.mismatch(pointer, "a pointer"));
    };
    ensure!(
        site.addressing != AddressingModel::Logical,
        "pointers have no addresses under Logical addressing"
    );
    if site.addressing == AddressingModel::PhysicalStorageBuffer64 {
        site.require(
            pointer,
            class == Class::PhysicalStorageBuffer,
            "a pointer in PhysicalStorageBuffer",
        )?;
    }
    let is_whole = !site.is_vulkan() || site.numeric_at(integer).width == 64;
    site.require(integer, is_whole, "64 bits wide in Vulkan").cite("PhysicalStorageBuffer64-04710")
}

fn bitcast(site: &Site<'_>) -> Verdict {
    match [RESULT, 1].map(|slot| site.storage_class(site.type_at(slot))) {
        [Some(_), None] => pointer_bits(site, 1),
        [None, Some(_)] => pointer_bits(site, RESULT),
        _ => Ok(()),
    }
}

/// Checks the side of a bitcast that is not a pointer, when the other one is.
fn pointer_bits(site: &Site<'_>, slot: Slot) -> Verdict {
    let allows_vectors = site.version >= Version::V1_5
        || site.extensions.contains(Extension::SPV_KHR_physical_storage_buffer);
    if allows_vectors { Ok(()) } else { site.expect(slot, &INT) }
}
