//! Pointers into composites, and the length of a runtime array.

use spirelet_grammar::{
    BuiltIn, Capability, Decoration, Opcode as Op, RawAccessChainOperands as Robustness,
    StorageClass as Class,
};
use spirelet_words::{Id, Type};

use super::Reads;
use super::composite::Parts;
use super::{RuleRow, checked, row};
use crate::buffers::is_explicit;
use crate::context::traits::{HAS_BLOCK, is_block};
use crate::report::{Verdict, ensure, fail};
use crate::site::{RESULT, Site, Slot};
use crate::vulkan;
use spirelet_typing::pattern::*;

/// How far back a pointer is traced.
const STEPS: usize = 32;
const LENGTH: TypePattern = UINT.bits(&[32, 64]);

pub(super) const ROWS: &[RuleRow] = &[
    checked(&[Op::AccessChain, Op::InBoundsAccessChain], |site| typed(site, 2))
        .reading(Reads::Constants),
    checked(&[Op::PtrAccessChain, Op::InBoundsPtrAccessChain], |site| typed(site, 3))
        .reading(Reads::Constants),
    checked(&[Op::UntypedAccessChainKHR, Op::UntypedInBoundsAccessChainKHR], |site| {
        untyped(site, 3)
    })
    .naming(1),
    checked(&[Op::UntypedPtrAccessChainKHR, Op::UntypedInBoundsPtrAccessChainKHR], |site| {
        untyped(site, 4)
    })
    .naming(1),
    row(&[Op::RawAccessChainNV], &[POINTER, POINTER, TypePattern::Constant(&INT), I32, I32])
        .and(raw),
    row(&[Op::ArrayLength], &[LENGTH])
        .and(|site| array_length(site, site.pointer_at(1)?.1.unwrap_or(0), 1)),
    row(&[Op::UntypedArrayLengthKHR], &[LENGTH, ANY, POINTER]).naming(1).and(|site| {
        site.require(2, site.pointer_at(2)?.1.is_none(), "an untyped pointer")?;
        array_length(site, site.at(1), 2)
    }),
    row(&[Op::BufferPointerEXT], &[POINTER, POINTER]).and(buffer_pointer),
];

fn raw(site: &Site<'_>) -> Verdict {
    const BUFFER: TypePattern = TypePattern::Pointer(
        &[Class::StorageBuffer, Class::PhysicalStorageBuffer, Class::Uniform],
        &ANY,
    );
    site.expect(RESULT, &BUFFER)?;
    let (class, pointee) = site.pointer_at(RESULT)?;
    let is_simple = pointee.is_some_and(|ty| {
        !matches!(site.opcode_of(ty), Op::TypeArray | Op::TypeMatrix | Op::TypeStruct)
    });
    site.require(RESULT, is_simple, "a pointer to a scalar or a vector")?;
    site.expect_defined_by(2, &[Op::Constant])?;
    let robustness = Robustness(site.at(5));
    ensure!(robustness.0.count_ones() <= 1, "expected at most one of {robustness}");
    ensure!(
        robustness != Robustness::RobustnessPerElementNV || site.constant_at(2) != Some(0),
        "{robustness} needs a stride above 0"
    );
    ensure!(
        robustness.0 == 0 || class != Class::PhysicalStorageBuffer,
        "{robustness} does not apply to {class} storage"
    );
    Ok(())
}

fn buffer_pointer(site: &Site<'_>) -> Verdict {
    const BUFFER: TypePattern = TypePattern::Pointer(&[Class::Uniform, Class::StorageBuffer], &ANY);
    site.expect(RESULT, &BUFFER)?;
    let is_heap = site.decoration(root(site, site.at(1)), Decoration::BuiltIn)
        == Some(BuiltIn::ResourceHeapEXT.0);
    site.require(1, is_heap, "a pointer into the ResourceHeapEXT built-in")
}

/// The pointer that a run of access chains and copies started from, as far back as is cheap.
pub(super) fn root(site: &Site<'_>, pointer: Id) -> Id {
    let base = |&id: &Id| match site.def(id)? {
        def if matches!(
            def.opcode(),
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject
        ) =>
        {
            def.get(3)
        }
        def if matches!(
            def.opcode(),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR
        ) =>
        {
            def.get(4)
        }
        _ => None,
    };
    std::iter::successors(Some(pointer), base).take(STEPS).last().unwrap_or(pointer)
}

fn typed(site: &Site<'_>, first_index: Slot) -> Verdict {
    let (Some(wanted), Some(base)) = same_class(site, 1)? else {
        let slot = if site.pointee(site.type_at(1)).is_some() { RESULT } else { 1 };
        return Err(site.mismatch(slot, "a typed pointer"));
    };
    if first_index == 3 {
        element(site, 1, base)?;
    }
    let reached = descend(site, base, first_index)?;
    if reached != wanted {
        return Err(site.mismatch(
            RESULT,
            format!("a pointer to {}, where the indices lead", site.show_type(reached)),
        ));
    }
    Ok(())
}

fn untyped(site: &Site<'_>, first_index: Slot) -> Verdict {
    site.require(RESULT, same_class(site, 2)?.0.is_none(), "an untyped pointer")?;
    let base = site.data_type_at(1)?;
    site.require(1, !POINTER.matches(site, base), "a type other than a pointer")?;
    if first_index == 4 {
        element(site, 2, base)?;
    }
    descend(site, base, first_index)?;
    same_blocks(site, base)?;
    if site.is_vulkan() {
        vulkan::without_layout(site, site.type_at(RESULT), base)?;
    }
    Ok(())
}

/// An array of blocks is an array of descriptors, which no other type can stand for.
fn same_blocks(site: &Site<'_>, base: Id) -> Verdict {
    let original = |&id: &Id| site.def(id).filter(|it| it.opcode() == Op::CopyObject)?.get(3);
    let pointer = std::iter::successors(Some(site.at(2)), original).take(STEPS).last().unwrap_or(0);
    let held = site.held_type(pointer);
    let has_blocks = |ty| site.opcode_of(ty) == Op::TypeArray && site.traits.any(ty, HAS_BLOCK);
    ensure!(
        held == base || held == 0 || !has_blocks(base) && !has_blocks(held),
        "an array of blocks cannot be seen as another type, but the base holds {}",
        site.show_type(held)
    );
    Ok(())
}

/// The pointee types of the result and the base, which must share a storage class.
#[inline]
fn same_class(site: &Site<'_>, base: Slot) -> Verdict<(Option<Id>, Option<Id>)> {
    let ((class, result), (base_class, pointee)) =
        (site.pointer_at(RESULT)?, site.pointer_at(base)?);
    site.require(
        RESULT,
        class == base_class,
        format_args!("a pointer in {base_class}, as the base is"),
    )?;
    Ok((result, pointee))
}

/// Checks the step from a base to a neighbouring element.
fn element(site: &Site<'_>, base: Slot, pointee: Id) -> Verdict {
    if site.is_strict || site.opcode != Op::InBoundsPtrAccessChain {
        site.expect(base + 1, &INT)?;
    }
    let class = site.pointer_at(base)?.0;
    if is_block(site, pointee) {
        ensure!(
            site.constant_at(base + 1).is_none_or(|step| step == 0),
            "a pointer to a block cannot step to another element"
        );
    }
    if site.is_vulkan() {
        let (capability, vuid) = match class {
            Class::Workgroup => (Capability::VariablePointers, "Base-07651"),
            Class::StorageBuffer => (Capability::VariablePointersStorageBuffer, "Base-07652"),
            Class::PhysicalStorageBuffer => {
                (Capability::PhysicalStorageBufferAddresses, "Base-07650")
            }
            _ => fail!("Base-07650" => "Vulkan cannot step from a pointer in {class} storage"),
        };
        ensure!(site.declares(capability), vuid => "a step from a pointer in {class} storage needs the {capability} capability");
    }
    let lacks_stride = site.is_shader()
        && (site.is_strict || site.opcode != Op::InBoundsPtrAccessChain)
        && is_explicit(site, class)
        && !site.has_decoration(site.type_at(base), Decoration::ArrayStride);
    site.require(base, !lacks_stride, "of a pointer type that has an ArrayStride")
}

#[inline]
fn descend(site: &Site<'_>, base: Id, first_index: Slot) -> Verdict<Id> {
    let most = site.limits.access_chain_indices;
    ensure!(
        site.slots_from(first_index).len() <= most,
        "there are more indices than the limit of {most}"
    );
    site.slots_from(first_index).try_fold(base, |ty, slot| {
        site.require(slot, site.opcode_of(site.type_at(slot)) == Op::TypeInt, "an integer scalar")?;
        match Parts::of(site, ty) {
            Some(Parts::Alike(element, _)) => not_negative(site, slot).map(|()| element),
            Some(members) => {
                match site.constant_at(slot).map(|index| (index, members.get(index))) {
                    Some((_, Some(member))) => Ok(member),
                    Some((index, None)) => fail!("{} has no member {index}", site.show_type(ty)),
                    None => fail!(
                        "{} picks a member of {}, so it must be a constant",
                        site.show_slot(slot),
                        site.show_type(ty)
                    ),
                }
            }
            None => fail!("there are too many indices: {} has no parts", site.show_type(ty)),
        }
    })
}

fn not_negative(site: &Site<'_>, slot: Slot) -> Verdict {
    let is_logical = || {
        site.has_logical_pointers()
            && site.storage_class(site.type_at(RESULT)) != Some(Class::PhysicalStorageBuffer)
    };
    ensure!(
        !site.is_negative(site.at(slot)) || !is_logical(),
        "{} is a negative index",
        site.show_slot(slot)
    );
    Ok(())
}

fn array_length(site: &Site<'_>, ty: Id, pointer: Slot) -> Verdict {
    let Type::Struct { members: members @ [.., last] } = site.ty(ty) else {
        return Err(
            site.mismatch(1, if pointer == 1 { "a pointer to a struct" } else { "a struct type" })
        );
    };
    let (member, wanted) = (site.at(pointer + 1), members.len() as u32 - 1);
    ensure!(
        member == wanted,
        "expected the index of the struct's last member, {wanted}, found {member}"
    );
    ensure!(
        site.opcode_of(*last) == Op::TypeRuntimeArray,
        "{} is not a runtime array",
        site.show_member(ty, member)
    );
    let is_uniform =
        site.pointer_at(pointer)?.0 == Class::Uniform && site.has_decoration(ty, Decoration::Block);
    ensure!(!is_uniform || !site.is_vulkan(), "OpArrayLength-11805" => "Vulkan does not know the length of a uniform block's array");
    Ok(())
}
