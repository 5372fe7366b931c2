//! The optional operands of an access to memory.

use spirelet_grammar::{MemoryAccess as Access, StorageClass as Class};

use super::scope;
use crate::report::{Verdict, ensure};
use crate::site::{Site, Slot};

/// The storage classes that other invocations can see.
const SHARED: &[Class] = &[
    Class::Uniform,
    Class::Workgroup,
    Class::CrossWorkgroup,
    Class::Generic,
    Class::Image,
    Class::StorageBuffer,
    Class::PhysicalStorageBuffer,
    Class::TaskPayloadWorkgroupEXT,
];

/// Checks the optional memory operands that start at `slot`, and gives the slot after them.
#[inline]
pub(super) fn operands(
    site: &Site<'_>,
    slot: Slot,
    class: Class,
    forbidden: Access,
) -> Verdict<Slot> {
    let mask = Access(site.at(slot));
    let is_aligned = mask.contains(Access::Aligned);
    ensure!(
        is_aligned || class != Class::PhysicalStorageBuffer,
        "PhysicalStorageBuffer64-04708" => "an access to {class} storage must be Aligned"
    );
    let mut next = slot + 1;
    if mask == Access::None {
        return Ok(next);
    }
    ensure!(mask.0 & forbidden.0 == 0, "{forbidden} does not apply to this access");
    if is_aligned {
        ensure!(
            site.at(next).is_power_of_two(),
            "expected an alignment that is a power of two, found {}",
            site.at(next)
        );
        next += 1;
    }
    let is_shared = mask.contains(Access::NonPrivatePointer);
    for bit in [Access::MakePointerAvailable, Access::MakePointerVisible]
        .into_iter()
        .filter(|&bit| mask.contains(bit))
    {
        ensure!(is_shared, "{bit} needs NonPrivatePointer too");
        scope::memory(site, next)?;
        next += 1;
    }
    ensure!(
        !is_shared || SHARED.contains(&class),
        "NonPrivatePointer does not apply to {class} storage"
    );
    Ok(next
        + (mask.0 & (Access::AliasScopeINTELMask | Access::NoAliasINTELMask).0).count_ones()
            as usize)
}
