//! The Vulkan features that a module depends on where no capability says so, or says exactly.

use hashbrown::HashMap;
use spirelet_grammar::vulkan::Enable;
use spirelet_grammar::{
    Class, ExecutionMode, ExecutionModel, Instruction, Opcode, StorageClass, Version,
};
use spirelet_layout::{LayoutFlags, violations};
use spirelet_reflect::{DescriptorKind, Reflection};
use spirelet_words::{Id, Inst, Module};

use crate::facts::{atomic_operands, describe, descriptor_indexed, scalar};
use crate::item::{FirstUse, Needed};
use crate::types::NumberType;

/// Each such feature, with the first place that needs it.
pub(crate) fn features(module: &Module<'_>, interface: &Reflection) -> Vec<(Needed, FirstUse)> {
    let mut found = Vec::from_iter(layout(module));
    let mut add = |item: Option<Needed>, offset, cause: &dyn Fn() -> String| {
        if let Some(item) = item.filter(|item| found.iter().all(|(old, _)| old != item)) {
            found.push((item, FirstUse { offset, cause: cause() }));
        }
    };
    let mut callers: HashMap<Id, Vec<ExecutionModel>> = HashMap::new();
    for entry in &interface.entry_points {
        for &function in &entry.functions {
            let stages = callers.entry(function).or_default();
            stages.extend(Some(entry.stage).filter(|stage| !stages.contains(stage)));
        }
    }
    let mut stages: &[ExecutionModel] = &[];
    for inst in module.insts() {
        if inst.opcode() == Opcode::Function {
            stages = callers.get(&inst.word(2)).map_or(&[], Vec::as_slice);
        }
        if let Some((name, cause)) = of_instruction(module, inst) {
            add(feature(&name), inst.offset(), &|| cause.clone());
        }
        let mode = || format!("ExecutionMode {} {}", ExecutionMode(inst.word(2)), inst.word(3));
        add(float_control(inst), inst.offset(), &mode);
        for &stage in stages.iter().filter(|&&stage| stage != ExecutionModel::GLCompute) {
            if writes_a_resource(module, inst) {
                add(store_feature(stage), inst.offset(), &|| {
                    format!("{} outside compute", inst.name())
                });
            } else if inst.grammar().map(Instruction::class) == Some(Class::NonUniform) {
                add(subgroups_in(stage), inst.offset(), &|| {
                    format!("{} in a {stage} shader", inst.name())
                });
            }
        }
    }
    // Vulkan goes by the declaration, even where nothing is written.
    for it in interface.descriptors.iter().filter(|it| it.access.writes) {
        for stage in interface.stages(&it.entry_points) {
            let offset = module.def_offset(it.variable).unwrap_or(0);
            add(store_feature(stage), offset, &|| format!("a {} without NonWritable", it.kind));
        }
    }
    found
}

fn feature(name: &str) -> Option<Needed> {
    Enable::feature(name).map(Needed::Feature)
}

/// The weakest relaxation of the layout rules under which every block is valid.
fn layout(module: &Module<'_>) -> Option<(Needed, FirstUse)> {
    let relaxed = LayoutFlags { relaxed: true, ..LayoutFlags::default() };
    let steps = [
        (Some(Needed::RelaxedLayout), relaxed),
        (feature("uniformBufferStandardLayout"), LayoutFlags { uniform_standard: true, ..relaxed }),
        (feature("scalarBlockLayout"), LayoutFlags { scalar: true, ..relaxed }),
    ];
    let mut last = violations(module, LayoutFlags::default()).into_iter().next()?;
    for (feature, relaxations) in steps {
        let Some(next) = violations(module, relaxations).into_iter().next() else {
            let cause = format!("the layout of {}", last.subject(module));
            return Some((feature?, FirstUse { offset: module.def_offset(last.ty)?, cause }));
        };
        last = next;
    }
    None
}

/// The feature that lets a stage write to memory, if it takes one.
fn store_feature(stage: ExecutionModel) -> Option<Needed> {
    use ExecutionModel as Stage;
    match stage {
        Stage::Fragment => feature("fragmentStoresAndAtomics"),
        Stage::Vertex
        | Stage::TessellationControl
        | Stage::TessellationEvaluation
        | Stage::Geometry => feature("vertexPipelineStoresAndAtomics"),
        _ => None,
    }
}

/// Every device has subgroup operations in compute shaders, and lists the other stages that do.
fn subgroups_in(stage: ExecutionModel) -> Option<Needed> {
    const fn flag(value: &'static str) -> Enable {
        Enable::Property {
            member: "subgroupSupportedStages",
            value,
            requires: &[Enable::Version(Version::V1_1)],
        }
    }
    Some(Needed::Feature(match stage {
        ExecutionModel::Vertex => &const { flag("VK_SHADER_STAGE_VERTEX_BIT") },
        ExecutionModel::TessellationControl => {
            &const { flag("VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT") }
        }
        ExecutionModel::TessellationEvaluation => {
            &const { flag("VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT") }
        }
        ExecutionModel::Geometry => &const { flag("VK_SHADER_STAGE_GEOMETRY_BIT") },
        ExecutionModel::Fragment => &const { flag("VK_SHADER_STAGE_FRAGMENT_BIT") },
        ExecutionModel::TaskEXT => &const { flag("VK_SHADER_STAGE_TASK_BIT_EXT") },
        ExecutionModel::MeshEXT => &const { flag("VK_SHADER_STAGE_MESH_BIT_EXT") },
        _ => return None,
    }))
}

/// A float control's capability is enabled by a property for any width, but its execution mode
/// takes the property for the width that it names.
fn float_control(inst: Inst<'_>) -> Option<Needed> {
    let mode = ExecutionMode(inst.get(2).filter(|_| inst.opcode() == Opcode::ExecutionMode)?);
    let &[capability] = mode.enumerant()?.availability.capabilities else { return None };
    let width = format!("Float{}", inst.get(3)?);
    let is_for_width =
        |it: &&Enable| matches!(it, Enable::Property { member, .. } if member.ends_with(&width));
    Enable::for_capability(capability).iter().find(is_for_width).map(Needed::Feature)
}

/// Compilers leave out the capability for an index that is not constant, so its feature is named.
fn dynamic_indexing(kind: DescriptorKind) -> Option<(String, String)> {
    let capability = crate::types::for_descriptor_index(kind, false)?[0];
    let name = Enable::for_capability(capability).first()?.to_string();
    Some((name, format!("an index into an array of {kind}s")))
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
        (Opcode::AccessChain | Opcode::InBoundsAccessChain, _) => {
            dynamic_indexing(descriptor_indexed(module, inst)?)
        }
        (_, Class::NonUniform) => {
            let value = scalar(module, module.scalar_of(module.type_of(*inst.words().last()?)));
            let result = scalar(module, module.scalar_of(inst.word(1)));
            let is_extended =
                |s: &NumberType| !matches!(s, NumberType::Int(32) | NumberType::Float(32 | 64));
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
                NumberType::Int(64) => "Int64".to_owned(),
                NumberType::Float(width) => format!("Float{width}"),
                _ => return None,
            };
            let name = format!("shader{}{value}{operation}", memory_kind(module, pointer)?);
            Some((name, format!("{} on {}", inst.name(), describe(scalar))))
        }
        _ => None,
    }
}
