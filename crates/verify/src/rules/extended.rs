//! What GLSL.std.450 and OpenCL.std ask beyond types.

use spirelet_grammar::opencl::*;
use spirelet_grammar::{AddressingModel, ExtSet, StorageClass as Class, glsl};
use spirelet_typing::Members;
use spirelet_typing::pattern::{I32, INT};

use super::RuleRow;
use crate::entry_point::Stages;
use crate::report::{Verdict, fail};
use crate::site::{RESULT, Site, Slot};

const fn gl(numbers: &'static [u32]) -> RuleRow {
    RuleRow::new(Members::Extended(ExtSet::Glsl, numbers), &[])
}

const fn cl(numbers: &'static [u32]) -> RuleRow {
    RuleRow::new(Members::Extended(ExtSet::OpenCl, numbers), &[])
}

pub(super) const ROWS: &[RuleRow] = &[
    gl(&[glsl::IMix]).and(|_| fail!("IMix is reserved; use OpSelect")),
    gl(&[glsl::InterpolateAtCentroid, glsl::InterpolateAtSample, glsl::InterpolateAtOffset])
        .only_in(Stages::FRAGMENT),
    cl(&[vloadn, vload_half, vload_halfn, vloada_halfn]).and(load),
    cl(&[vstoren, vstore_half, vstore_half_r, vstore_halfn, vstore_halfn_r])
        .and(|site| size(site, 2)),
    cl(&[vstorea_halfn, vstorea_halfn_r, prefetch]).and(|site| size(site, 2)),
    cl(&[printf]).and(format_string),
];

fn format_string(site: &Site<'_>) -> Verdict {
    let is_allowed = site.pointer_at(1)?.0 == Class::UniformConstant
        || site.names_extension("SPV_EXT_relaxed_printf_string_address_space");
    site.require(1, is_allowed, "a pointer in UniformConstant")
}

/// Expects a `size_t`.
fn size(site: &Site<'_>, slot: Slot) -> Verdict {
    match site.addressing {
        AddressingModel::Physical32 => site.expect(slot, &I32),
        AddressingModel::Physical64 => site.expect(slot, &INT.bits(&[64])),
        other => fail!("this instruction needs Physical32 or Physical64 addressing, not {other}"),
    }
}

fn load(site: &Site<'_>) -> Verdict {
    let count = site.numeric_at(RESULT).count;
    site.require(
        RESULT,
        !site.has(3) || site.at(3) == count,
        format_args!("a vector of {} components", site.at(3)),
    )?;
    size(site, 1)
}
