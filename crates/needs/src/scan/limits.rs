//! What a module asks of a Vulkan device's limits.

use hashbrown::HashSet;
use spirelet_environment::Limit;
use spirelet_grammar::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Opcode, StorageClass};
use spirelet_layout::{BinaryTypes, LayoutRule, Measurer};
use spirelet_words::{Id, Inst, Module};

use crate::Use;

/// The most that the module asks of each limit, and where.
pub(crate) fn demands(module: &Module<'_>) -> Vec<(Limit, u64, Use)> {
    let mut found: Vec<(Limit, u64, Use)> = Vec::new();
    let mut demand = |limit, value, inst: Inst<'_>, cause: String| {
        found.retain(|old| old.0 != limit || old.1 >= value);
        if found.iter().all(|old| old.0 != limit) {
            found.push((limit, value, Use { offset: inst.offset(), cause }));
        }
    };
    for (inst, size @ [x, y, z]) in workgroup_sizes(module) {
        let cause = format!("a workgroup of {x} x {y} x {z}");
        for (axis, value) in size.into_iter().enumerate() {
            demand(Limit::WorkgroupSize(axis), value, inst, cause.clone());
        }
        demand(Limit::WorkgroupInvocations, x.saturating_mul(y).saturating_mul(z), inst, cause);
    }
    for inst in module.globals().filter(|inst| inst.opcode() == Opcode::Variable) {
        if let Some(set) = module.decoration(inst.word(2), Decoration::DescriptorSet) {
            demand(
                Limit::DescriptorSets,
                u64::from(set) + 1,
                inst,
                format!("descriptor set {set}"),
            );
        }
        if inst.word(3) == StorageClass::PushConstant.0 {
            let size = Measurer::default()
                .extent(
                    &BinaryTypes::new(module),
                    LayoutRule::Std430,
                    module.pointee(inst.word(1)).unwrap_or(0),
                    Default::default(),
                )
                .size;
            demand(Limit::PushConstantBytes, size, inst, "the push constant block".to_owned());
        }
    }
    found
}

/// The sizes of compute shaders: mesh and task shaders have limits of their own.
///
/// A constant with the `WorkgroupSize` built-in overrides every execution mode. A size that can
/// be specialized is the application's choice, and counts as one.
fn workgroup_sizes<'a>(module: &Module<'a>) -> Vec<(Inst<'a>, [u64; 3])> {
    let is_compute = |inst: &Inst<'_>| {
        inst.opcode() == Opcode::EntryPoint && inst.word(1) == ExecutionModel::GLCompute.0
    };
    let functions: HashSet<Id> =
        module.globals().filter(is_compute).map(|inst| inst.word(2)).collect();
    if functions.is_empty() {
        return Vec::new();
    }
    let of_ids =
        |inst: Inst<'_>| [3, 4, 5].map(|at| module.int_constant(inst.word(at)).unwrap_or(1));
    let mut built_ins = module.all_decorations().iter().filter(|found| {
        found.decoration == Decoration::BuiltIn && found.value() == BuiltIn::WorkgroupSize.0
    });
    if let Some(constant) = built_ins.find_map(|found| module.def(found.target)) {
        return vec![(constant, of_ids(constant))];
    }
    let size = |inst: Inst<'a>| match (inst.opcode(), ExecutionMode(inst.word(2))) {
        (Opcode::ExecutionMode, ExecutionMode::LocalSize) => {
            Some((inst, [3, 4, 5].map(|at| inst.word(at).into())))
        }
        (Opcode::ExecutionModeId, ExecutionMode::LocalSizeId) => Some((inst, of_ids(inst))),
        _ => None,
    };
    module
        .globals()
        .filter_map(size)
        .filter(|(mode, _)| functions.contains(&mode.word(1)))
        .collect()
}
