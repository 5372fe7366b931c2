//! What many instructions share when their operands are small floats, or cooperative matrices or vectors.

use spirelet_grammar::{Capability, Class, Instruction, Opcode as Op};
use spirelet_typing::form;

use super::cooperative::same_shape;
use crate::context::traits::{
    HAS_BFLOAT16, HAS_COOPERATIVE_MATRIX, HAS_ID_VECTOR, HAS_TINY_FLOAT, TraitBits,
};
use crate::report::{Verdict, fail};
use crate::site::{RESULT, Site, Slot};

/// A module that has no type with one of these has nothing to check here.
pub(super) const TRAITS: TraitBits =
    HAS_BFLOAT16 | HAS_TINY_FLOAT | HAS_COOPERATIVE_MATRIX | HAS_ID_VECTOR;

pub(super) fn check(site: &Site<'_>) -> Verdict {
    let Some(class) = site.inst.grammar().map(Instruction::class) else { return Ok(()) };
    small_floats(site, class)?;
    let is_elementwise =
        matches!(class, Class::Arithmetic | Class::Conversion) && site.opcode < Op::Any;
    if is_elementwise && !site.declares(Capability::LongVectorEXT) {
        let is_cooperative = |slot| site.opcode_of(site.type_at(slot)) == Op::TypeVectorIdEXT;
        let is_compared = |&slot: &Slot| {
            site.opcode == Op::Bitcast
                || [RESULT, slot].iter().all(|&it| site.numeric_at(it).is_vector())
        };
        for slot in site.slots_from(1).filter(is_compared) {
            let is_alike = is_cooperative(slot) == is_cooperative(RESULT);
            site.require(slot, is_alike, "a cooperative vector exactly if the result is one")?;
        }
    }
    if is_elementwise && site.numeric_at(RESULT).form == form::COOPERATIVE {
        let changes_use = class == Class::Conversion
            && site.opcode != Op::Bitcast
            && site.capabilities.contains_any(&[
                Capability::CooperativeMatrixConversionsNV,
                Capability::CooperativeMatrixConversionsEXT,
            ]);
        let is_product = matches!(site.opcode, Op::FMul | Op::IMul);
        site.require(
            RESULT,
            !is_product || site.opcode_of(site.type_at(RESULT)) == Op::TypeCooperativeMatrixKHR,
            "anything but an OpTypeCooperativeMatrixNV",
        )?;
        let mut matrices =
            site.slots_from(1).filter(|&it| site.numeric_at(it).form == form::COOPERATIVE);
        matrices.try_for_each(|slot| same_shape(site, slot, changes_use))?;
    }
    Ok(())
}

/// Floats with an encoding are for storing, converting, and multiplying as matrices.
fn small_floats(site: &Site<'_>, class: Class) -> Verdict {
    let both = HAS_BFLOAT16 | HAS_TINY_FLOAT;
    let (slot, refused) = match (site.opcode, class) {
        (Op::Dot, _) => (RESULT, HAS_TINY_FLOAT),
        (Op::Select | Op::AtomicStore, _) => return Ok(()),
        (Op::BitCastArrayQCOM | Op::ExtractSubArrayQCOM, _) => {
            let mut arrays = [RESULT, 1].into_iter();
            return arrays.try_for_each(|slot| {
                site.require(
                    slot,
                    !site.traits.any(site.type_at(slot), both),
                    "without small floats",
                )
            });
        }
        // Khronos's validator lets a cooperative matrix of any floats be scaled.
        (Op::MatrixTimesScalar, _) if !site.is_strict && site.numeric_at(RESULT).kind != 0 => {
            return Ok(());
        }
        (Op::ExtInst | Op::FmaKHR | Op::GroupNonUniformRotateKHR, _) => (RESULT, both),
        (Op::GroupNonUniformAllEqual, _) => (2, both),
        (opcode, Class::Arithmetic) if opcode < Op::Any => (RESULT, both),
        (_, Class::Derivative | Class::Atomic | Class::NonUniform) if site.base >= 2 => {
            (RESULT, both)
        }
        (_, Class::RelationalAndLogical) => (1, both),
        _ => return Ok(()),
    };
    if site.traits.any(site.numeric_at(slot).component, refused) {
        let (name, ty) =
            (site.instruction(site.inst).map_or("", Instruction::name), site.type_at(slot));
        fail!("{name} cannot work on {}; convert it to a wider float first", site.show_type(ty));
    }
    Ok(())
}
