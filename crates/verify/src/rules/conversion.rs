//! Conversions between numbers and between pointers.

use spirelet_grammar::{AddressingModel, Extension, Opcode as Op, StorageClass as Class, Version};
use spirelet_words::Type;

use super::{Row, row};
use crate::memo::Reads;
use crate::pattern::Pattern::{Either, Pointer};
use crate::pattern::*;
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site, Slot};

const FROM_FLOAT: Pattern = FLOATS.or_cooperative().count_of(RESULT);
const FROM_INT: Pattern = INTS.or_cooperative().count_of(RESULT);
const GENERIC: Pattern = Pointer(&[Class::Generic], &ANY);
const SPECIFIC: Pattern =
    Pointer(&[Class::Workgroup, Class::CrossWorkgroup, Class::Function], &ANY);
const CASTABLE: Pattern = Either(&[NUMBERS.or_cooperative(), POINTER]);

pub(super) const ROWS: &[Row] = &[
    row(&[Op::ConvertFToU], &[UINTS.or_cooperative(), FROM_FLOAT]),
    row(&[Op::ConvertFToS], &[INTS.or_cooperative(), FROM_FLOAT]),
    row(&[Op::ConvertSToF, Op::ConvertUToF], &[FLOATS.or_cooperative(), FROM_INT]),
    row(&[Op::UConvert], &[UINTS.or_cooperative(), FROM_INT.not_width_of(RESULT)]),
    row(&[Op::SConvert], &[INTS.or_cooperative(), FROM_INT.not_width_of(RESULT)]),
    row(&[Op::FConvert], &[FLOATS.or_cooperative(), FROM_FLOAT])
        .and(float_convert)
        .reading(Reads::Types),
    row(&[Op::QuantizeToF16], &[FLOATS.bits(&[32]), SAME]),
    row(&[Op::SatConvertSToU, Op::SatConvertUToS], &[INTS, INTS.count_of(RESULT)]),
    row(&[Op::ConvertPtrToU], &[UINTS]).and(|site| address(site, 1, RESULT)),
    row(&[Op::ConvertUToPtr], &[ANY, INTS]).and(|site| address(site, RESULT, 1)),
    row(&[Op::PtrCastToGeneric], &[GENERIC, SPECIFIC]).and(class_cast),
    row(&[Op::GenericCastToPtr, Op::GenericCastToPtrExplicit], &[SPECIFIC, GENERIC])
        .and(class_cast),
    row(&[Op::Bitcast], &[CASTABLE, CASTABLE]).and(bitcast).reading(Reads::Types),
];

fn float_convert(site: &Site<'_>) -> Verdict {
    let component = |slot| site.numeric(site.type_at(slot)).component;
    site.require(
        1,
        component(1) != component(RESULT),
        "of another width or encoding than the result",
    )
}

fn address(site: &Site<'_>, pointer: Slot, integer: Slot) -> Verdict {
    // An extension allows vectors of pointers.
    site.expect(integer, &INTS.count_of(pointer))?;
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
    let is_whole = !site.is_vulkan() || site.numeric(site.type_at(integer)).width == 64;
    site.require(integer, is_whole, "64 bits wide in Vulkan")
}

fn class_cast(site: &Site<'_>) -> Verdict {
    let ((class, pointee), (_, original)) = (site.pointer_at(RESULT)?, site.pointer_at(1)?);
    site.require(RESULT, pointee == original, "a pointer to the same type as the operand")?;
    let named = Class(site.at(2));
    site.require(RESULT, !site.has(2) || class == named, format_args!("a pointer in {named}"))
}

fn bitcast(site: &Site<'_>) -> Verdict {
    let class = |slot| match site.ty(site.type_at(slot)) {
        Type::Pointer { class, .. } => Some(class),
        _ => None,
    };
    match (class(RESULT), class(1)) {
        (Some(_), Some(_)) => Ok(()),
        (Some(_), None) => pointer_bits(site, 1),
        (None, Some(class)) => {
            let has_address = !site.has_logical_pointers() || class == Class::PhysicalStorageBuffer;
            site.require(1, has_address, "a number, or a pointer that has an address")?;
            pointer_bits(site, RESULT)
        }
        (None, None) => {
            let (to, from) = (site.numeric(site.type_at(RESULT)), site.numeric(site.type_at(1)));
            let bits = |width: u32, count: u32| u64::from(width) * u64::from(count);
            let (to, from) = (bits(to.width, to.count), bits(from.width, from.count));
            site.require(
                1,
                to == from || to == 0 || from == 0,
                format_args!("{to} bits in all, as the result is"),
            )
        }
    }
}

/// Checks the side of a bitcast that is not a pointer, when the other one is.
fn pointer_bits(site: &Site<'_>, slot: Slot) -> Verdict {
    let allows_vectors = site.version >= Version::V1_5
        || site.extensions.contains(Extension::SPV_KHR_physical_storage_buffer);
    site.expect(slot, &if allows_vectors { Either(const { &[INT, I32.vector()] }) } else { INT })
}
