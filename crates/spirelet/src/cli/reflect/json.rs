//! The JSON of `reflect`.

use serde_json::{Value, json};
use spirelet_layout::BlockLayout;
use spirelet_reflect::{Descriptor, EntryPoint, PushConstants, Reflection, StageVariable};
use spirelet_specialize::{SpecConstant, SpecValue};

use super::{Reflected, access_name, file_of_each_entry_point};
use crate::cli::layout::member_json;

pub fn report(all: &Reflection, files: &[Reflected]) -> Value {
    let entry_points = all.entry_points.iter().zip(file_of_each_entry_point(files));
    json!({
        "files": Value::from_iter(files.iter().map(|(name, _)| name.as_str())),
        "entry_points": Value::from_iter(entry_points.map(entry_point)),
        "descriptors": Value::from_iter(all.descriptors.iter().map(|it| descriptor(all, it))),
        "push_constants": Value::from_iter(all.push_constants.iter().map(|it| push_constants(all, it))),
        "spec_constants": Value::from_iter(all.spec_constants.iter().map(spec_constant)),
    })
}

fn entry_point((it, file): (&EntryPoint, &str)) -> Value {
    json!({
        "file": file,
        "name": it.name,
        "stage": it.stage.to_string(),
        "stage_flag": it.vulkan_stage(),
        "workgroup_size": it.workgroup_size,
        "workgroup_size_ids": it.workgroup_size.map(|_| it.workgroup_size_ids),
        "workgroup_bytes": it.workgroup_bytes,
        "inputs": Value::from_iter(it.inputs.iter().map(variable)),
        "outputs": Value::from_iter(it.outputs.iter().map(variable)),
        "built_ins": Value::from_iter(it.built_ins.iter().map(ToString::to_string)),
    })
}

fn variable(it: &StageVariable) -> Value {
    json!({
        "name": it.name,
        "location": it.location,
        "component": it.component,
        "locations": it.locations,
        "type": it.type_name,
        "format": it.format,
        "per_patch": it.per_patch,
    })
}

fn descriptor(all: &Reflection, it: &Descriptor) -> Value {
    let image = it.image.as_ref().map(|image| {
        json!({
            "dim": image.dim.to_string(),
            "arrayed": image.arrayed,
            "multisampled": image.multisampled,
            "depth": image.depth,
            "sampled_type": image.sampled_type,
        })
    });
    let own = json!({
        "name": it.name,
        "block": it.type_name,
        "set": it.set,
        "binding": it.binding,
        "type": it.kind.vulkan_name(),
        "count": it.count,
        "size": it.size,
        "access": access_name(it.access),
        "image": image,
        "format": it.image.as_ref().and_then(|image| image.vulkan_format()),
        "input_attachment_index": it.input_attachment_index,
    });
    with_users_and_members(own, all, &it.entry_points, it.block.as_ref())
}

fn push_constants(all: &Reflection, it: &PushConstants) -> Value {
    let own = json!({ "name": it.name, "offset": it.offset, "size": it.size });
    with_users_and_members(own, all, &it.entry_points, it.block.as_ref())
}

fn with_users_and_members(
    mut object: Value,
    all: &Reflection,
    users: &[usize],
    block: Option<&BlockLayout>,
) -> Value {
    let entry_points = users.iter().map(|&index| &all.entry_points[index]);
    let flags = std::collections::BTreeSet::from_iter(
        entry_points.clone().filter_map(EntryPoint::vulkan_stage),
    );
    object["entry_points"] = entry_points.map(|it| it.name.as_str()).collect();
    object["stages"] = all.stages(users).iter().map(ToString::to_string).collect();
    object["stage_flags"] = flags.into_iter().collect();
    object["members"] = block.iter().flat_map(|it| &it.members).map(member_json).collect();
    object
}

fn spec_constant(it: &SpecConstant) -> Value {
    let default = match it.default {
        SpecValue::Bool(value) => json!(value),
        SpecValue::Signed(value) => json!(value),
        SpecValue::Unsigned(value) => json!(value),
        SpecValue::Float(value) if value.is_finite() => json!(value),
        // JSON has no number for an infinity or a NaN.
        other => json!(other.to_string()),
    };
    json!({ "name": it.name, "id": it.id, "type": it.type_name, "size": it.size, "default": default })
}
