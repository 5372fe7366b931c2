//! Type declarations, but for images and cooperative matrices.

use spirelet_grammar::limits::TYPE_DEPTH;
use spirelet_grammar::{Capability, Decoration, FPEncoding, Opcode as Op, StorageClass};
use spirelet_words::{Id, Type};

use super::{Check, RuleRow, checked};

use crate::context::traits::{HAS_BLOCK, HAS_OPAQUE, is_block};
use crate::report::{Cite, Verdict, ensure, fail};
use crate::site::{RESULT, Site};
use crate::vulkan;
use spirelet_typing::TypePattern::Constant;
use spirelet_typing::pattern::*;

pub(super) const fn declaration(opcodes: &'static [Op], check: Check) -> RuleRow {
    checked(opcodes, check).naming_from(1)
}

pub(super) const ROWS: &[RuleRow] = &[
    declaration(&[Op::TypeInt], integer),
    declaration(&[Op::TypeFloat], float),
    declaration(&[Op::TypeVector, Op::TypeVectorIdEXT], vector),
    declaration(&[Op::TypeMatrix], matrix),
    declaration(&[Op::TypeArray, Op::TypeRuntimeArray], array),
    declaration(&[Op::TypeStruct], structure),
    declaration(&[Op::TypePointer], pointer),
    declaration(&[Op::TypeUntypedPointerKHR], |site| pointer_class(site, None)),
    declaration(&[Op::TypeForwardPointer], forward_pointer),
    declaration(&[Op::TypeFunction], function),
    declaration(&[Op::TypeBufferEXT], buffer),
];

fn integer(site: &Site<'_>) -> Verdict {
    let (width, signedness) = (site.at(1), site.at(2));
    let any_width = site.declares(Capability::ArbitraryPrecisionIntegersALTERA) && width > 0;
    let is_nibble = width == 4 && site.declares(Capability::Int4TypeINTEL);
    ensure!(
        matches!(width, 8 | 16 | 32 | 64) || any_width || is_nibble,
        "expected a width of 8, 16, 32 or 64, found {width}"
    );
    if width != 32 && !site.is_strict {
        return Ok(());
    }
    ensure!(signedness <= 1, "expected a signedness of 0 or 1, found {signedness}");
    ensure!(
        signedness == 0 || !site.declares(Capability::Kernel),
        "a kernel cannot have signed integer types"
    );
    Ok(())
}

fn float(site: &Site<'_>) -> Verdict {
    let width = site.at(1);
    if site.has(2) {
        let encoding = FPEncoding(site.at(2));
        let wanted = match encoding {
            FPEncoding::BFloat16KHR => 16,
            FPEncoding::Float6E2M3EXT | FPEncoding::Float6E3M2EXT => 6,
            FPEncoding::Float4E2M1EXT => 4,
            _ => 8,
        };
        ensure!(width == wanted, "expected a width of {wanted} for {encoding}, found {width}");
    } else {
        ensure!(matches!(width, 16 | 32 | 64), "expected a width of 16, 32 or 64, found {width}");
    }
    Ok(())
}

fn vector(site: &Site<'_>) -> Verdict {
    let is_pointer =
        POINTER.matches(site, site.at(1)) && site.declares(Capability::MaskedGatherScatterINTEL);
    site.require(
        1,
        PLAIN_VALUES.scalar().matches(site, site.at(1)) || is_pointer,
        "a scalar type",
    )?;
    if site.opcode == Op::TypeVectorIdEXT {
        let is_long = site.declares(Capability::LongVectorEXT);
        site.require(1, is_long || NUMBER.matches(site, site.at(1)), "an integer or float type")?;
        site.expect(2, &I32)?;
        return positive_length(site);
    }
    let count = site.at(2);
    let any_count =
        site.capabilities.contains_any(&[Capability::LongVectorEXT, Capability::VectorAnyINTEL]);
    ensure!(
        matches!(count, 2..=4) || matches!(count, 8 | 16) && !site.is_vulkan() || (any_count && count > 0),
        "None-12295" => "expected 2, 3{}, found {count}", if site.is_vulkan() { " or 4 components in Vulkan" } else { ", 4, 8 or 16 components" }
    );
    Ok(())
}

fn matrix(site: &Site<'_>) -> Verdict {
    let is_fixed = site.opcode_of(site.at(1)) == Op::TypeVector;
    site.require(1, is_fixed && FLOATS.matches(site, site.at(1)), "a float vector type")?;
    ensure!((2..=4).contains(&site.at(2)), "expected 2, 3 or 4 columns, found {}", site.at(2));
    Ok(())
}

fn array(site: &Site<'_>) -> Verdict {
    let (id, element) = (site.at(RESULT), site.data_type_at(1)?);
    shallow_enough(site)?;
    if site.is_vulkan() {
        site.require(
            1,
            site.opcode_of(element) != Op::TypeRuntimeArray,
            "anything but a runtime array in Vulkan",
        )
        .cite("OpTypeRuntimeArray-04680")?;
    }
    let stride = site.decoration(id, Decoration::ArrayStride);
    if site.is_shader() && is_block(site, element) {
        ensure!(stride.is_none(), "an array of blocks cannot have an ArrayStride");
    }
    if site.opcode == Op::TypeArray { positive_length(site) } else { Ok(()) }
}

fn positive_length(site: &Site<'_>) -> Verdict {
    site.expect(2, &Constant(&INT))?;
    let length = site.at(2);
    ensure!(
        site.int_constant_or_default(length) != Some(0) || !site.has_judged_value(length),
        "expected a length of at least 1, found 0"
    );
    ensure!(!site.is_negative(length), "expected a length of at least 1, found a negative one");
    Ok(())
}

fn shallow_enough(site: &Site<'_>) -> Verdict {
    ensure!(
        site.traits.depth(site.at(RESULT)) != TYPE_DEPTH + 1,
        "types nest deeper than the limit of {TYPE_DEPTH}"
    );
    Ok(())
}

fn built_in_members(site: &Site<'_>, id: Id) -> usize {
    site.all_member_decorations(id).iter().filter(|d| d.decoration == Decoration::BuiltIn).count()
}

fn structure(site: &Site<'_>) -> Verdict {
    let (id, members) = (site.at(RESULT), site.slots_from(1));
    let count = members.len();
    let (most, deepest) = (site.limits.struct_members, site.limits.struct_depth);
    ensure!(
        site.traits.struct_depth(id) != deepest.saturating_add(1),
        "structs nest deeper than the limit of {deepest}"
    );
    let is_long = site.declares(Capability::LongCompositesINTEL);
    ensure!(count <= most || is_long, "a struct can have {most} members, and this has {count}");
    shallow_enough(site)?;
    let is_block = is_block(site, id);
    for slot in members {
        let ty = site.data_type_at(slot)?;
        let member = || site.show_member(id, slot as u32 - 1);
        let has_built_ins = site.opcode_of(ty) == Op::TypeStruct && site.is_built_in_block(ty);
        ensure!(
            !has_built_ins,
            "{} is a struct of built-ins, which cannot be inside another struct",
            member()
        );
        ensure!(
            !is_block || !site.traits.any(ty, HAS_BLOCK),
            "{} puts a block inside a block",
            member()
        );
        if site.is_vulkan() && site.opcode_of(ty) == Op::TypeRuntimeArray {
            ensure!(
                slot == count,
                "OpTypeRuntimeArray-04680" => "{} is a runtime array, which must come last in Vulkan",
                member()
            );
            ensure!(
                is_block,
                "OpTypeRuntimeArray-04680" => "{} is a runtime array, so Vulkan needs the struct to be a Block or BufferBlock",
                member()
            );
        }
        if site.is_vulkan() && site.traits.any(ty, HAS_OPAQUE) && !site.has_bindless_handles() {
            let has_heaps = site.declares(Capability::DescriptorHeapEXT);
            ensure!(has_heaps, "None-04667" => "{} is opaque, which Vulkan does not allow in a struct", member());
            ensure!(
                site.opcode_of(site.without_arrays(ty)) != Op::TypeSampledImage,
                "DescriptorHeapEXT-11482" => "{} is a sampled image, which no heap holds", member()
            );
        }
    }
    match built_in_members(site, id) {
        some if some != 0 && some < count => {
            fail!("either all members of a struct are built-ins or none, but {some} of {count} are")
        }
        _ => Ok(()),
    }
}

fn pointer(site: &Site<'_>) -> Verdict {
    match site.ty(site.at(2)) {
        Type::None => Err(site.mismatch(2, "a type")),
        Type::Function { .. } if !site.declares(Capability::FunctionPointersINTEL) => {
            Err(site.mismatch(2, "a type other than a function"))
        }
        _ => pointer_class(site, Some(site.at(2))),
    }
}

fn pointer_class(site: &Site<'_>, pointee: Option<Id>) -> Verdict {
    let class = StorageClass(site.at(1));

    if site.is_vulkan() { vulkan::pointer_type(site, class, pointee) } else { Ok(()) }
}

fn forward_pointer(site: &Site<'_>) -> Verdict {
    let Type::Pointer { class, pointee: Some(pointee) } = site.ty(site.at(1)) else {
        return Err(site.mismatch(1, "a pointer type"));
    };
    ensure!(
        site.def_offset(site.at(1)) > Some(site.inst.offset()),
        "the pointer type is already defined"
    );
    let declared = StorageClass(site.at(2));
    site.require(1, class == declared, format_args!("a pointer type in {declared}"))?;
    site.require(1, site.opcode_of(pointee) == Op::TypeStruct, "a pointer to a struct")?;
    site.require(
        1,
        !site.is_vulkan() || class == StorageClass::PhysicalStorageBuffer,
        "in PhysicalStorageBuffer in Vulkan",
    )
    .cite("OpTypeForwardPointer-04711")
}

fn buffer(site: &Site<'_>) -> Verdict {
    let class = StorageClass(site.at(1));
    ensure!(
        matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer),
        "expected Uniform or StorageBuffer, found {class}"
    );
    Ok(())
}

fn function(site: &Site<'_>) -> Verdict {
    if site.ty(site.at(1)) != Type::Void {
        site.data_type_at(1)?;
    }
    let count = site.slots_from(2).len();
    let most = site.limits.function_arguments;
    ensure!(count <= most, "a function can have {most} parameters, and this has {count}");
    site.slots_from(2).try_for_each(|slot| site.data_type_at(slot).map(drop))
}
