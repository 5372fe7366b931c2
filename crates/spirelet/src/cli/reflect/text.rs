//! The tables of `reflect`.

use spirelet_layout::{BlockLayout, MemberLayout};
use spirelet_reflect::{Descriptor, EntryPoint, Reflection, StageVariable};

use super::{Reflected, access_name, file_of_each_entry_point};
use crate::cli::table::table;
use crate::error::Printable;

pub fn report(all: &Reflection, files: &[Reflected]) -> String {
    let mut sections = Vec::from_iter(
        all.entry_points.iter().zip(file_of_each_entry_point(files)).map(entry_point),
    );
    let descriptors = all.descriptors.iter().map(|it| descriptor(all, it));
    let heading = ["Set", "Binding", "Count", "Type", "Name", "Holds", "Access", "Used by"];
    sections.extend(section("Descriptors\n", heading, descriptors, 3));
    for it in &all.descriptors {
        let place = it.binding.map(|binding| format!(" at set {}, binding {binding}", it.set));
        sections.extend(members(
            &format!("Buffer {}{}\n", name(&it.name), place.unwrap_or_default()),
            &it.block,
        ));
    }
    for it in &all.push_constants {
        let (name, users) = (name(&it.name), users(all, &it.entry_points));
        let title = format!(
            "Push constants {name}: offset {}, {} bytes, used by {users}\n",
            it.offset, it.size
        );
        sections.push(members(&title, &it.block).unwrap_or(title));
    }
    let constants = all.spec_constants.iter().map(|it| {
        [it.id.to_string(), name(&it.name), it.type_name.clone(), it.default.to_string()]
    });
    sections.extend(section(
        "Specialization constants\n",
        ["Id", "Name", "Type", "Default"],
        constants,
        1,
    ));
    if sections.is_empty() {
        "There is no entry point, descriptor or constant to report.\n".to_owned()
    } else {
        sections.join("\n")
    }
}

/// A titled table, unless it has no rows.
fn section<const N: usize>(
    title: &str,
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    numeric: usize,
) -> Option<String> {
    let rows = rows.into_iter().map(|row| row.map(|cell| Printable(&cell).to_string()));
    let rows = Vec::from_iter(std::iter::once(heading.map(str::to_owned)).chain(rows));
    (rows.len() > 1).then(|| format!("{title}{}", table(&rows, numeric)))
}

fn name(name: &Option<String>) -> String {
    Printable(name.as_deref().unwrap_or("-")).to_string()
}

fn users(all: &Reflection, entry_points: &[usize]) -> String {
    let stages = Vec::from_iter(all.stages(entry_points).iter().map(ToString::to_string));
    if stages.is_empty() { "nothing".to_owned() } else { stages.join(", ") }
}

fn entry_point((it, file): (&EntryPoint, &str)) -> String {
    let mut title = format!("{}: {} shader {}", Printable(file), it.stage, Printable(&it.name));
    if let Some([x, y, z]) = it.workgroup_size {
        title += &format!(", workgroup {x} x {y} x {z}");
    }
    if it.workgroup_bytes > 0 {
        title += &format!(", {} bytes of workgroup memory", it.workgroup_bytes);
    }
    title.push('\n');
    let inputs = it.inputs.iter().map(|it| variable("in", it));
    let rows = inputs.chain(it.outputs.iter().map(|it| variable("out", it)));
    section(&title, ["", "Location", "Name", "Type", "Format"], rows, 2).unwrap_or(title)
}

fn variable(direction: &str, it: &StageVariable) -> [String; 5] {
    let location = match (it.locations, it.component) {
        (0 | 1, 0) => it.location.to_string(),
        (count, 0) => format!("{}-{}", it.location, it.location.saturating_add(count - 1)),
        (_, component) => format!("{}.{component}", it.location),
    };
    [
        direction.to_owned(),
        location,
        name(&it.name),
        it.type_name.clone(),
        it.format.clone().unwrap_or_default(),
    ]
}

fn descriptor(all: &Reflection, it: &Descriptor) -> [String; 8] {
    let mut holds = Vec::from_iter(it.size.map(|size| format!("{size} bytes")));
    let last =
        it.block.as_ref().and_then(|block| block.members.last()).filter(|it| it.is_runtime_array());
    holds.extend(last.map(|array| format!("+ {} each", array.arrays[0].1)));
    if let Some(image) = &it.image {
        let traits = [
            (image.arrayed, "array"),
            (image.multisampled, "multisampled"),
            (image.depth, "depth"),
        ];
        holds.push(image.dim.to_string());
        holds.extend(traits.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
        holds.push(image.vulkan_format().unwrap_or_else(|| image.sampled_type.clone()));
    }
    [
        it.set.to_string(),
        it.binding.map_or("-".to_owned(), |binding| binding.to_string()),
        it.count.map_or("any".to_owned(), |count| count.to_string()),
        it.kind.to_string(),
        name(&it.name),
        holds.join(" "),
        access_name(it.access).replace('_', ", "),
        users(all, &it.entry_points),
    ]
}

fn members(title: &str, block: &Option<BlockLayout>) -> Option<String> {
    let mut rows = Vec::new();
    add_members(&mut rows, &block.as_ref()?.members, 0);
    section(title, ["Offset", "Size", "Member", "Type"], rows, 2)
}

fn add_members(rows: &mut Vec<[String; 4]>, members: &[MemberLayout], depth: usize) {
    for it in members {
        let size = if it.is_runtime_array() { "?".to_owned() } else { it.size.to_string() };
        rows.push([
            it.offset.to_string(),
            size,
            "  ".repeat(depth) + &name(&it.name),
            it.type_name.clone(),
        ]);
        add_members(rows, &it.members, depth + 1);
    }
}
