//! What a module asks of a Vulkan device's limits, with its specialization constants at their defaults.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use spirelet_environment::SubgroupNeeds;
use spirelet_grammar::{ExecutionMode as Mode, ExecutionModel as Stage, Opcode};
use spirelet_reflect::{DescriptorKind as Kind, EntryPoint, Reflection, StageVariable};
use spirelet_words::Module;

use crate::item::FirstUse;

/// The most that is asked of each limit so far, and where.
#[derive(Default)]
struct Demands(BTreeMap<String, (u64, FirstUse)>);

impl Demands {
    fn ask(&mut self, limit: &str, value: u64, offset: usize, cause: impl std::fmt::Display) {
        if value > self.0.get(limit).map_or(0, |old| old.0) {
            self.0.insert(limit.to_owned(), (value, FirstUse { offset, cause: cause.to_string() }));
        }
    }
}

/// The most that the module asks of each limit, and where.
pub(crate) fn demands(
    module: &Module<'_>,
    interface: &Reflection,
) -> BTreeMap<String, (u64, FirstUse)> {
    let mut demands = Demands::default();
    for entry in &interface.entry_points {
        workgroups(entry, &mut demands);
        locations(entry, &mut demands);
    }
    modes(module, interface, &mut demands);
    descriptor_counts(interface, &mut demands);
    for inst in module.insts() {
        if let Some(lanes) = SubgroupNeeds::of(module, inst, None).map(SubgroupNeeds::lanes) {
            demands.ask(
                "maxSubgroupSize",
                lanes.into(),
                inst.offset(),
                format_args!("code for subgroups of {lanes}"),
            );
        }
    }
    // Only what an entry point uses counts. A library has none, so all of it may be used.
    let is_live = |users: &[usize]| !users.is_empty() || interface.entry_points.is_empty();
    let offset = |variable| module.def_offset(variable).unwrap_or(0);
    for it in interface.descriptors.iter().filter(|it| is_live(&it.entry_points)) {
        let (at, size) = (offset(it.variable), it.size.unwrap_or(0));
        demands.ask(
            "maxBoundDescriptorSets",
            u64::from(it.set) + 1,
            at,
            format_args!("descriptor set {}", it.set),
        );
        let range = if it.kind == Kind::UniformBuffer {
            "maxUniformBufferRange"
        } else {
            "maxStorageBufferRange"
        };
        demands.ask(range, size, at, format_args!("this {}", it.kind));
    }
    for it in interface.push_constants.iter().filter(|it| is_live(&it.entry_points)) {
        demands.ask(
            "maxPushConstantsSize",
            it.end(),
            offset(it.variable),
            "the push constant block",
        );
    }
    demands.0
}

fn workgroups(entry: &EntryPoint, demands: &mut Demands) {
    let stage = match entry.stage {
        Stage::GLCompute => "Compute",
        Stage::TaskEXT => "Task",
        Stage::MeshEXT => "Mesh",
        _ => return,
    };
    demands.ask(
        &format!("max{stage}SharedMemorySize"),
        entry.workgroup_bytes,
        entry.offset,
        "its workgroup memory",
    );
    let Some(size @ [x, y, z]) = entry.workgroup_size.map(|size| size.map(u64::from)) else {
        return;
    };
    let cause = format!("a workgroup of {x} x {y} x {z}");
    for (axis, value) in size.into_iter().enumerate() {
        demands.ask(&format!("max{stage}WorkGroupSize[{axis}]"), value, entry.size_offset, &cause);
    }
    demands.ask(
        &format!("max{stage}WorkGroupInvocations"),
        (x * y).saturating_mul(z),
        entry.size_offset,
        &cause,
    );
}

fn locations(entry: &EntryPoint, demands: &mut Demands) {
    let limits = match entry.stage {
        Stage::Vertex => ["maxVertexInputAttributes", "maxVertexOutputComponents"],
        Stage::TessellationControl => [
            "maxTessellationControlPerVertexInputComponents",
            "maxTessellationControlPerVertexOutputComponents",
        ],
        Stage::TessellationEvaluation => [
            "maxTessellationEvaluationInputComponents",
            "maxTessellationEvaluationOutputComponents",
        ],
        Stage::Geometry => ["maxGeometryInputComponents", "maxGeometryOutputComponents"],
        Stage::Fragment => ["maxFragmentInputComponents", "maxFragmentOutputAttachments"],
        // A mesh shader has no inputs with a location.
        Stage::MeshEXT => ["maxMeshOutputComponents"; 2],
        _ => return,
    };
    let end = |it: &StageVariable| u64::from(it.location) + u64::from(it.locations);
    for (limit, (side, variables)) in
        limits.into_iter().zip([("input", &entry.inputs), ("output", &entry.outputs)])
    {
        let count = variables.iter().filter(|it| !it.per_patch).map(end).max().unwrap_or(0);
        let value = if limit.ends_with("Components") { 4 * count } else { count };
        demands.ask(
            limit,
            value,
            entry.offset,
            format_args!("an {side} at location {}", count.saturating_sub(1)),
        );
    }
}

fn modes(module: &Module<'_>, interface: &Reflection, demands: &mut Demands) {
    let stages: HashMap<_, _> =
        interface.entry_points.iter().map(|it| (it.function, it.stage)).collect();
    for inst in module.declarations().filter(|inst| inst.opcode() == Opcode::ExecutionMode) {
        let limit = match (stages.get(&inst.word(1)).copied(), Mode(inst.word(2))) {
            (Some(Stage::Geometry), Mode::OutputVertices) => "maxGeometryOutputVertices",
            (Some(Stage::Geometry), Mode::Invocations) => "maxGeometryShaderInvocations",
            (
                Some(Stage::TessellationControl | Stage::TessellationEvaluation),
                Mode::OutputVertices,
            ) => "maxTessellationPatchSize",
            (Some(Stage::MeshEXT), Mode::OutputVertices) => "maxMeshOutputVertices",
            (Some(Stage::MeshEXT), Mode::OutputPrimitivesEXT) => "maxMeshOutputPrimitives",
            _ => continue,
        };
        demands.ask(
            limit,
            inst.word(3).into(),
            inst.offset(),
            format_args!("ExecutionMode {}", Mode(inst.word(2))),
        );
    }
}

/// The limits that each descriptor of a kind counts against.
fn counted_in(kind: Kind) -> &'static [&'static str] {
    const ALL: &str = "maxPerStageResources";
    match kind {
        Kind::Sampler => &["maxPerStageDescriptorSamplers"],
        Kind::CombinedImageSampler => {
            &["maxPerStageDescriptorSamplers", "maxPerStageDescriptorSampledImages", ALL]
        }
        Kind::SampledImage | Kind::UniformTexelBuffer => {
            &["maxPerStageDescriptorSampledImages", ALL]
        }
        Kind::StorageImage | Kind::StorageTexelBuffer => {
            &["maxPerStageDescriptorStorageImages", ALL]
        }
        Kind::UniformBuffer => &["maxPerStageDescriptorUniformBuffers", ALL],
        Kind::StorageBuffer => &["maxPerStageDescriptorStorageBuffers", ALL],
        Kind::InputAttachment => &["maxPerStageDescriptorInputAttachments", ALL],
        Kind::AccelerationStructure => &["maxPerStageDescriptorAccelerationStructures"],
        _ => &[],
    }
}

/// Variables that alias one binding count once. A runtime array has at least one element.
fn descriptor_counts(interface: &Reflection, demands: &mut Demands) {
    let mut totals: BTreeMap<(usize, &str), u64> = BTreeMap::new();
    for aliases in interface.descriptors.chunk_by(|a, b| (a.set, a.binding) == (b.set, b.binding)) {
        let mut largest: BTreeMap<(usize, &str), u64> = BTreeMap::new();
        for it in aliases {
            for key in it
                .entry_points
                .iter()
                .flat_map(|&user| counted_in(it.kind).iter().map(move |&limit| (user, limit)))
            {
                let count = largest.entry(key).or_default();
                *count = it.count.unwrap_or(1).max(*count);
            }
        }
        for (key, count) in largest {
            let total = totals.entry(key).or_default();
            *total = total.saturating_add(count);
        }
    }
    for ((user, limit), total) in totals {
        let offset = interface.entry_points[user].offset;
        demands.ask(limit, total, offset, "this entry point");
        // What one stage uses also counts against the limit for its whole pipeline.
        if let Some(kind) = limit.strip_prefix("maxPerStageDescriptor") {
            demands.ask(&format!("maxDescriptorSet{kind}"), total, offset, "this entry point");
        }
    }
}
