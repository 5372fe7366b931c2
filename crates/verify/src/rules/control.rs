//! Functions, calls and branches, one instruction at a time. The `function` module sees them together.

use spirelet_grammar::{Capability, LoopControl, Opcode as Op, StorageClass as Class, Version};
use spirelet_words::{Id, Type};

use super::{RuleRow, checked, composite, pointer, row};
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site, Slot};
use crate::type_match::match_logically;
use spirelet_typing::pattern::*;

pub(super) const ROWS: &[RuleRow] = &[
    checked(&[Op::Function], function).naming(2),
    row(&[Op::FunctionParameter], &[]),
    row(&[Op::TaskSequenceCreateALTERA], &[]).naming(1),
    checked(&[Op::FunctionCall], call).naming(1),
    checked(&[Op::Return], |site| {
        let ty = site.type_of(site.function);
        ensure!(
            matches!(site.ty(ty), Type::Void | Type::None),
            "the function must return {}",
            site.show_type(ty)
        );
        Ok(())
    }),
    checked(&[Op::ReturnValue], |site| {
        ensure!(!VOID.matches(site, site.type_of(site.function)), "the function returns nothing");
        site.expect_type(1, site.type_of(site.function), "what the function returns")
    }),
    checked(&[Op::Phi], phi).naming_from(1),
    row(&[Op::Branch, Op::SelectionMerge], &[]).naming(1),
    checked(&[Op::LoopMerge], loop_merge).naming_from(1),
    row(&[Op::BranchConditional], &[ANY, BOOL]).and(conditional).naming_from(2),
    row(&[Op::Switch], &[ANY, INT]).and(switch).naming_from(2),
];

fn function(site: &Site<'_>) -> Verdict {
    match site.ty(site.at(2)) {
        Type::Function { result, .. } => {
            site.expect_type(RESULT, result, "the function type's result")
        }
        _ => Err(site.mismatch(2, "a function type")),
    }
}

fn call(site: &Site<'_>) -> Verdict {
    site.expect_defined_by(1, &[Op::Function])?;
    site.expect_type(RESULT, site.type_at(1), "what the callee returns")?;
    let signature = site.def(site.at(1)).map_or(Type::None, |callee| site.ty(callee.word(4)));
    let Type::Function { parameters, .. } = signature else { return Ok(()) };
    let (wanted, given) = (parameters.len(), site.slots_from(2).len());
    ensure!(
        given == wanted,
        "{} takes {wanted} arguments, but {given} are given",
        site.show(site.at(1))
    );
    for (slot, &parameter) in site.slots_from(2).zip(parameters) {
        if !(site.allow.before_hlsl_legalization
            && points_alike(site, site.type_at(slot), parameter))
        {
            site.expect_type(slot, parameter, "the parameter's type")?;
        }
        if let Some(class) = site.storage_class(parameter).filter(|_| site.restricts_pointers()) {
            pointer_argument(site, slot, class)?;
        }
    }
    Ok(())
}

/// Whether two pointer types point to the same, but for decorations.
fn points_alike(site: &Site<'_>, left: Id, right: Id) -> bool {
    site.pointee(left)
        .zip(site.pointee(right))
        .is_some_and(|(left, right)| match_logically(site, left, right))
}

fn pointer_argument(site: &Site<'_>, slot: Slot, class: Class) -> Verdict {
    let may_point_inside = match class {
        Class::PhysicalStorageBuffer | Class::UniformConstant => true,
        Class::Workgroup => site.declares(Capability::VariablePointers),
        Class::Function | Class::Private | Class::AtomicCounter | Class::TileImageEXT => false,
        _ => return pointer::may_vary(site, class, "an argument cannot be"),
    };
    let is_whole =
        site.is_variable(site.at(slot)) || site.opcode_of(site.at(slot)) == Op::FunctionParameter;
    ensure!(
        is_whole || may_point_inside,
        "{} must be a whole variable or a parameter, not a pointer into one",
        site.show_slot(slot)
    );
    Ok(())
}

fn phi(site: &Site<'_>) -> Verdict {
    composite::not_void(site)?;
    let is_handle = matches!(site.ty(site.type_at(RESULT)), Type::SampledImage { .. })
        || site.is_shader()
            && matches!(site.ty(site.type_at(RESULT)), Type::Image(_) | Type::Sampler);
    ensure!(
        !is_handle || site.has_bindless_handles(),
        "images and samplers cannot flow through an OpPhi"
    );
    site.slots_from(1).step_by(2).try_for_each(|slot| {
        site.require(slot, site.opcode_of(site.at(slot)) != Op::Function, "a value")?;
        site.expect(slot, &SAME)
    })
}

fn loop_merge(site: &Site<'_>) -> Verdict {
    let control = LoopControl(site.at(3));
    for other in [LoopControl::Unroll, LoopControl::PeelCount, LoopControl::PartialCount] {
        ensure!(
            !control.contains(LoopControl::DontUnroll | other),
            "DontUnroll contradicts {other}"
        );
    }
    // The parameters of the bits below IterationMultiple come before its own.
    let below = (control.0
        & (LoopControl::DependencyLength
            | LoopControl::MinIterations
            | LoopControl::MaxIterations)
            .0)
        .count_ones();
    ensure!(
        !control.contains(LoopControl::IterationMultiple) || site.at(4 + below as usize) != 0,
        "IterationMultiple cannot be 0"
    );
    Ok(())
}

fn conditional(site: &Site<'_>) -> Verdict {
    let weights = site.slots_from(4).len();
    ensure!(weights == 0 || weights == 2, "expected two branch weights or none, found {weights}");
    ensure!(
        site.version < Version::V1_6 || site.at(2) != site.at(3),
        "from SPIR-V 1.6 on, the two targets must differ"
    );
    Ok(())
}

fn switch(site: &Site<'_>) -> Verdict {
    let words = site.numeric_at(1).width.div_ceil(32) as usize;
    let mut values: Vec<_> =
        site.inst.words_from(3).chunks_exact(words + 1).map(|case| &case[..words]).collect();
    let most = site.limits.switch_branches;
    ensure!(values.len() <= most, "a switch can have {most} cases, and this has {}", values.len());
    values.sort_unstable();
    let repeated = values.windows(2).find(|pair| pair[0] == pair[1]).filter(|_| site.is_strict);
    ensure!(
        repeated.is_none(),
        "two cases have the value {}",
        repeated.map_or(0, |pair| pair[0][0])
    );
    Ok(())
}
