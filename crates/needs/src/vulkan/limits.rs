//! What a module asks of a Vulkan device's limits, with its specialization constants at their defaults.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use spirelet_environment::{SubgroupNeeds, declarations};
use spirelet_grammar::{
    BuiltIn, Capability, Class, ExecutionMode as Mode, ExecutionModel as Stage, ImageOperands,
    Opcode, OperandKind, StorageClass,
};
use spirelet_layout::BinaryTypes;
use spirelet_reflect::{DescriptorKind as Kind, EntryPoint, Reflection, StageVariable};
use spirelet_words::{Id, Inst, Module, Type};

use crate::item::{FirstUse, Needed};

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
    let (mut demands, types) = (Demands::default(), BinaryTypes::new(module));
    for entry in &interface.entry_points {
        workgroups(entry, &mut demands);
        locations(entry, &mut demands);
        distances(&types, entry, &mut demands);
    }
    modes(module, interface, &mut demands);
    descriptor_counts(interface, &mut demands);
    for inst in module.insts() {
        texel_offsets(&types, inst, &mut demands);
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

/// The lengths of the arrays of clip and of cull distances, among the inputs and among the outputs.
fn distances(types: &BinaryTypes<'_>, entry: &EntryPoint, demands: &mut Demands) {
    let module = types.module;
    let Some(inst) = module.inst_at(entry.offset) else { return };
    let listed = inst.words_from(3 + inst.string(3).words().len());
    for class in [StorageClass::Input, StorageClass::Output] {
        let in_class =
            listed.iter().filter(|&&it| module.storage_class(module.type_of(it)) == Some(class));
        let mut total = 0_u64;
        for (built_in, capability, limit) in [
            (BuiltIn::ClipDistance, Capability::ClipDistance, "maxClipDistances"),
            (BuiltIn::CullDistance, Capability::CullDistance, "maxCullDistances"),
        ] {
            let count = in_class.clone().find_map(|&it| built_in_length(types, it, built_in));
            // Without the capability, the array is only part of `gl_PerVertex`, and is never used.
            let is_declared = || {
                declarations(module)
                    .any(|it| Needed::declared_by(it) == Needed::Capability(capability))
            };
            let count = count.filter(|_| is_declared()).unwrap_or(0);
            demands.ask(limit, count, entry.offset, format_args!("BuiltIn {built_in}"));
            total = total.saturating_add(count);
        }
        demands.ask("maxCombinedClipAndCullDistances", total, entry.offset, "this entry point");
    }
}

/// The length of the innermost array of a built-in, if `variable` is that or has it as a member.
fn built_in_length(types: &BinaryTypes<'_>, variable: Id, built_in: BuiltIn) -> Option<u64> {
    let module = types.module;
    let held = module.pointee(module.type_of(variable))?;
    let block = module.without_arrays(held);
    let mut marks = module.decorations(variable).iter().chain(module.all_member_decorations(block));
    let ty = match (marks.find(|it| it.is_built_in(built_in))?.member, module.ty(block)) {
        (Some(member), Type::Struct { members }) => *members.get(member as usize)?,
        _ => held,
    };
    match module.ty(ty) {
        Type::Array { element, .. } if module.opcode_of(element) == Opcode::TypeArray => {
            types.element_count(element)
        }
        _ => types.element_count(ty),
    }
}

/// The constant offsets that an image instruction adds to its coordinates.
fn texel_offsets(types: &BinaryTypes<'_>, inst: Inst<'_>, demands: &mut Demands) {
    const OFFSETS: u32 =
        ImageOperands::ConstOffset.0 | ImageOperands::Offset.0 | ImageOperands::ConstOffsets.0;
    let module = types.module;
    if inst.grammar().is_none_or(|it| it.class() != Class::Image) {
        return;
    }
    let operands = module.operands(inst);
    let mask = operands.iter().find(|it| it.kind == OperandKind::ImageOperands);
    let Some(mask) = mask.filter(|it| it.word() & OFFSETS != 0) else { return };
    let earlier = mask.kind.selected(mask.word()).take_while(|it| it.value & OFFSETS == 0);
    let given = inst.word(mask.index + 1 + earlier.map(|it| it.parameters.len()).sum::<usize>());
    let is_list = module.opcode_of(module.type_of(given)) == Opcode::TypeArray;
    let listed = module.def(given).filter(|_| is_list).map(|it| it.words_from(3));
    let kind = if inst.name().contains("Gather") { "Gather" } else { "" };
    for lane in
        listed.unwrap_or(&[given]).iter().filter_map(|&it| types.constants.lanes(it)).flatten()
    {
        let offset = lane as i32;
        let limit = format!("{}Texel{kind}Offset", if offset < 0 { "min" } else { "max" });
        demands.ask(
            &limit,
            offset.unsigned_abs().into(),
            inst.offset(),
            format_args!("an offset of {offset} texels"),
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
