//! The Vulkan features that a module depends on where no capability says so, or says exactly.

use spirelet_grammar::vulkan::Enable;
use spirelet_grammar::{Class, ExecutionMode, ExecutionModel, Instruction, Opcode, StorageClass};
use spirelet_layout::{LayoutFlags, violations};
use spirelet_words::{Id, Inst, Module};

use super::code::atomic_operands;
use super::declarations::{describe, scalar};
use crate::types::Scalar;
use crate::{Item, Use};

/// Each such feature, with the first place that needs it.
pub(crate) fn features(module: &Module<'_>) -> Vec<(Item, Use)> {
    let mut found = Vec::from_iter(layout(module));
    let stores = store_feature(module);
    for inst in module.insts() {
        let store = stores.filter(|_| writes_a_resource(module, inst));
        let store = store.map(|name| (name.to_owned(), format!("{} outside compute", inst.name())));
        for (name, cause) in of_instruction(module, inst).into_iter().chain(store) {
            if let Some(feature) = feature(&name)
                && found.iter().all(|(old, _)| *old != feature)
            {
                found.push((feature, Use { offset: inst.offset(), cause }));
            }
        }
    }
    found
}

fn feature(name: &str) -> Option<Item> {
    Enable::feature(name).map(Item::Feature)
}

/// The weakest relaxation of the layout rules under which every block is valid.
fn layout(module: &Module<'_>) -> Option<(Item, Use)> {
    let relaxed = LayoutFlags { relaxed: true, ..LayoutFlags::default() };
    let steps = [
        (Some(Item::RelaxedLayout), relaxed),
        (feature("uniformBufferStandardLayout"), LayoutFlags { uniform_standard: true, ..relaxed }),
        (feature("scalarBlockLayout"), LayoutFlags { scalar: true, ..relaxed }),
    ];
    let mut last = violations(module, LayoutFlags::default()).into_iter().next()?;
    for (feature, relaxations) in steps {
        let Some(next) = violations(module, relaxations).into_iter().next() else {
            let cause = format!("the layout of {}", last.subject(module));
            return Some((feature?, Use { offset: module.def_offset(last.ty)?, cause }));
        };
        last = next;
    }
    None
}

/// The feature that lets this module's stages write to memory, if they all need the same one.
fn store_feature(module: &Module<'_>) -> Option<&'static str> {
    use ExecutionModel as Stage;
    let entry_points = module.globals().filter(|inst| inst.opcode() == Opcode::EntryPoint);
    let features = entry_points.map(|inst| match Stage(inst.word(1)) {
        Stage::Fragment => Some("fragmentStoresAndAtomics"),
        Stage::Vertex
        | Stage::TessellationControl
        | Stage::TessellationEvaluation
        | Stage::Geometry => Some("vertexPipelineStoresAndAtomics"),
        _ => None,
    });
    features.reduce(|first, next| first.filter(|_| first == next))?
}

fn writes_a_resource(module: &Module<'_>, inst: Inst<'_>) -> bool {
    let pointer = match inst.opcode() {
        Opcode::ImageWrite => return true,
        Opcode::Store | Opcode::CopyMemory => inst.word(1),
        Opcode::AtomicLoad => return false,
        _ if inst.grammar().map(Instruction::class) == Some(Class::Atomic) => {
            atomic_operands(module, inst).0
        }
        _ => return false,
    };
    matches!(memory_kind(module, pointer), Some("Buffer" | "Image"))
}

/// How Vulkan's feature names refer to the memory behind `pointer`.
fn memory_kind(module: &Module<'_>, pointer: Id) -> Option<&'static str> {
    use StorageClass as S;
    match module.storage_class(module.type_of(pointer))? {
        S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform => Some("Buffer"),
        S::Workgroup => Some("Shared"),
        S::Image => Some("Image"),
        _ => None,
    }
}

/// A feature's name and the reason for it.
fn of_instruction(module: &Module<'_>, inst: Inst<'_>) -> Option<(String, String)> {
    let plain = |name: &str, cause: &str| Some((name.to_owned(), cause.to_owned()));
    match (inst.opcode(), inst.grammar()?.class()) {
        (Opcode::ExecutionModeId, _) if inst.word(2) == ExecutionMode::LocalSizeId.0 => {
            plain("maintenance4", "ExecutionMode LocalSizeId")
        }
        (Opcode::EntryPoint, _) => match ExecutionModel(inst.word(1)) {
            ExecutionModel::TaskEXT => plain("taskShader", "ExecutionModel TaskEXT"),
            ExecutionModel::MeshEXT => plain("meshShader", "ExecutionModel MeshEXT"),
            _ => None,
        },
        (Opcode::Variable, _)
            if inst.word(3) == StorageClass::Workgroup.0 && inst.get(4).is_some() =>
        {
            plain("shaderZeroInitializeWorkgroupMemory", "an initialized Workgroup variable")
        }
        (_, Class::NonUniform) => {
            let value = scalar(module, module.scalar_of(module.type_of(*inst.words().last()?)));
            let result = scalar(module, module.scalar_of(inst.word(1)));
            let is_extended = |s: &Scalar| !matches!(s, Scalar::Int(32) | Scalar::Float(32 | 64));
            let extended = result.or(value).filter(is_extended)?;
            plain(
                "shaderSubgroupExtendedTypes",
                &format!("{} on {}", inst.name(), describe(extended)),
            )
        }
        (opcode, Class::Atomic) => {
            let (pointer, ty) = atomic_operands(module, inst);
            let scalar = scalar(module, ty)?;
            let operation = match opcode {
                Opcode::AtomicFAddEXT => "AtomicAdd",
                Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT => "AtomicMinMax",
                _ => "Atomics",
            };
            let value = match scalar {
                Scalar::Int(64) => "Int64".to_owned(),
                Scalar::Float(width) => format!("Float{width}"),
                _ => return None,
            };
            let name = format!("shader{}{value}{operation}", memory_kind(module, pointer)?);
            Some((name, format!("{} on {}", inst.name(), describe(scalar))))
        }
        _ => None,
    }
}
