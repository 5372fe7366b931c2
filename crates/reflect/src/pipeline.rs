//! Checks that the stages of a pipeline fit each other.
//!
//! Each input of a graphics stage must have an output of its type, at its location and component, in
//! the stage before. Modules that share a binding or push constants must also read the same bytes
//! in the same way, though each may declare only some of the members.

use spirelet_grammar::ExecutionModel as Stage;
use spirelet_layout::{BlockLayout, MemberLayout};

use crate::Reflection;
use crate::descriptor::Descriptor;
use crate::entry_point::EntryPoint;
use crate::merge::{BoundDescriptor, Misfit, by_binding, merge, quoted};
use crate::stage_variable::StageVariable;

type Modules<'a> = [(&'a str, &'a Reflection)];

/// The graphics stages, in the order that they run.
const ORDER: &[&[Stage]] = &[
    &[Stage::TaskEXT, Stage::TaskNV],
    &[Stage::Vertex, Stage::MeshEXT, Stage::MeshNV],
    &[Stage::TessellationControl],
    &[Stage::TessellationEvaluation],
    &[Stage::Geometry],
    &[Stage::Fragment],
];

/// Vulkan's rules for the stages of a pipeline.
const STAGE_REPEATED: &str = "VUID-VkGraphicsPipelineCreateInfo-stage-06897";
const OUTPUT_MISSING: &str = "VUID-RuntimeSpirv-OpEntryPoint-08743";
const OUTPUT_LONGER: &str = "VUID-RuntimeSpirv-maintenance4-06817";
const TYPES_DIFFER: &str = "VUID-RuntimeSpirv-OpEntryPoint-07754";

/// All that keeps `modules`, in any order, from making one pipeline. With `longer_outputs`, a
/// vector may have more components than the input that it feeds, as `maintenance4` allows.
pub fn check_pipeline(modules: &Modules<'_>, longer_outputs: bool) -> Vec<Misfit> {
    let mut found = interfaces(modules, longer_outputs);
    found.extend(merge(modules).err().into_iter().flatten());
    for ((set, binding), mut all) in by_binding(modules) {
        all.retain(|(_, it)| !it.entry_points.is_empty());
        let views = Vec::from_iter(all.chunk_by(|a, b| a.0 == b.0));
        for (first, second) in pairs(&views) {
            let (names, module) = ([first, second].map(|it| modules[it[0].0].0), second[0].0);
            found.extend(views_differ(first, second, names).map(|how| Misfit {
                module,
                message: format!("set {set}, binding {binding} {how}"),
            }));
        }
    }
    let blocks = modules.iter().enumerate().flat_map(|(index, (_, module))| {
        let used = module.push_constants.iter().filter(|it| !it.entry_points.is_empty());
        used.filter_map(move |it| Some((index, it.block.as_ref()?)))
    });
    for (&(first, a), &(module, b)) in pairs(&Vec::from_iter(blocks)) {
        let how = blocks_differ(a, b, [modules[first].0, modules[module].0]);
        found.extend(
            how.map(|how| Misfit { module, message: format!("the push constant block {how}") }),
        );
    }
    found
}

fn pairs<T>(all: &[T]) -> impl Iterator<Item = (&T, &T)> {
    all.iter()
        .enumerate()
        .flat_map(|(at, second)| all[..at].iter().map(move |first| (first, second)))
}

fn interfaces(modules: &Modules<'_>, longer_outputs: bool) -> Vec<Misfit> {
    let mut stages = Vec::new();
    for (index, (_, module)) in modules.iter().enumerate() {
        let rank = |it: &EntryPoint| ORDER.iter().position(|group| group.contains(&it.stage));
        stages.extend(module.entry_points.iter().filter_map(|it| Some((rank(it)?, index, it))));
    }
    stages.sort_by_key(|&(rank, ..)| rank);
    let describe = |module: usize, it: &EntryPoint| {
        format!("the {} shader `{}` of {}", it.stage, it.name.escape_debug(), modules[module].0)
    };
    let mut found = Vec::new();
    for (&(rank, from, producer), &(next_rank, module, consumer)) in
        stages.iter().zip(stages.iter().skip(1))
    {
        let (before, after) = (describe(from, producer), describe(module, consumer));
        let mut report = |message| found.push(Misfit { module, message });
        if rank == next_rank || !can_follow(producer.stage, consumer.stage) {
            let mut message = format!("{after} cannot follow {before} in a pipeline");
            if producer.stage == consumer.stage {
                message += &format!(" [{STAGE_REPEATED}]");
            }
            report(message);
            continue;
        }
        for input in &consumer.inputs {
            let at = producer.outputs.partition_point(|it| place(it) <= place(input));
            let covers =
                |it: &&StageVariable| input.location < it.location.saturating_add(it.locations);
            let reads = format!("{after} reads {}", variable(input));
            match producer.outputs[..at].last().filter(covers) {
                Some(output) if fits(output, input, longer_outputs) => {}
                Some(output) => {
                    let (written, rule) = (variable(output), broken_rule(output, input));
                    report(format!("{reads}, but {before} writes {written} [{rule}]"))
                }
                None => {
                    report(format!("{reads}, but {before} has no output there [{OUTPUT_MISSING}]"))
                }
            }
        }
    }
    found
}

fn can_follow(before: Stage, after: Stage) -> bool {
    match (before, after) {
        (Stage::TaskEXT, _) => after == Stage::MeshEXT,
        (Stage::TaskNV, _) => after == Stage::MeshNV,
        (Stage::MeshEXT | Stage::MeshNV, _) => after == Stage::Fragment,
        _ => (before == Stage::TessellationControl) == (after == Stage::TessellationEvaluation),
    }
}

fn place(it: &StageVariable) -> (u32, u32) {
    (it.location, it.component)
}

fn fits(output: &StageVariable, input: &StageVariable, longer_outputs: bool) -> bool {
    let both = output.components.as_ref().zip(input.components.as_ref());
    let is_longer = both.is_some_and(|(written, read)| written.0 == read.0 && written.1 > read.1);
    place(output) == place(input)
        && output.per_patch == input.per_patch
        && (output.type_name == input.type_name || is_longer && longer_outputs)
}

/// The rule that an output breaks, given that it does not fit the input.
fn broken_rule(output: &StageVariable, input: &StageVariable) -> &'static str {
    let (Some(written), Some(read)) = (&output.components, &input.components) else {
        return TYPES_DIFFER;
    };
    let end = |it: &StageVariable, count: u32| it.component.saturating_add(count);
    if written.0 != read.0 {
        TYPES_DIFFER
    } else if end(output, written.1) < end(input, read.1) {
        OUTPUT_MISSING
    } else if place(output) == place(input) && written.1 > read.1 {
        OUTPUT_LONGER
    } else {
        TYPES_DIFFER
    }
}

/// Such as `` `uv` as vec2<f32> at location 1 ``.
fn variable(it: &StageVariable) -> String {
    let component =
        if it.component == 0 { String::new() } else { format!(", component {}", it.component) };
    let patch = if it.per_patch { " for each patch" } else { "" };
    format!(
        "{} as {}{patch} at location {}{component}",
        quoted(&it.name, "a value"),
        it.type_name,
        it.location
    )
}

/// A module may alias a binding with several variables. It is enough that one on each side agree.
fn views_differ(
    first: &[BoundDescriptor<'_>],
    second: &[BoundDescriptor<'_>],
    names: [&str; 2],
) -> Option<String> {
    let all =
        first.iter().flat_map(|a| second.iter().map(move |b| descriptors_differ(a.1, b.1, names)));
    all.reduce(|earlier, later| later.and(earlier))?
}

fn descriptors_differ(
    a: &Descriptor,
    b: &Descriptor,
    names @ [first, second]: [&str; 2],
) -> Option<String> {
    let both = |x: String, y: String| {
        let [a, b] = [a, b].map(|it| quoted(&it.name, "a variable"));
        Some(format!("has {x} as {a} in {first}, but {y} as {b} in {second}"))
    };
    let image = |it: &Descriptor| {
        let it = it.image.as_ref()?;
        let layers = if it.arrayed { " array" } else { "" };
        let samples = if it.multisampled { " multisampled" } else { "" };
        Some(format!("a{samples} {} image{layers} of {}", it.dim, it.sampled_type))
    };
    let format = |it: &Descriptor| it.image.as_ref()?.vulkan_format();
    let count = |it: &Descriptor| Some(format!("a count of {}", it.count?));
    let facts: [fn(&Descriptor) -> Option<String>; 3] = [count, image, format];
    match facts.iter().find_map(|fact| fact(a).zip(fact(b)).filter(|(x, y)| x != y)) {
        // The merged layout reports two kinds that do not go together.
        _ if a.kind != b.kind => None,
        Some((x, y)) => both(x, y),
        None => blocks_differ(a.block.as_ref()?, b.block.as_ref()?, names),
    }
}

fn blocks_differ(a: &BlockLayout, b: &BlockLayout, [first, second]: [&str; 2]) -> Option<String> {
    let (a, b) = members_differ(&a.members, &b.members)?;
    let [a, b] = [a, b].map(|it| {
        let strides =
            it.arrays.iter().chain(&it.matrix).map(|(_, stride)| format!(" with stride {stride}"));
        let order = if it.row_major { ", row major," } else { "" };
        let (name, ty) = (quoted(&it.name, "a member"), it.type_name.escape_debug());
        format!("{name} as {ty}{}{order} at offset {}", strides.collect::<String>(), it.offset)
    });
    Some(format!("has {a} in {first}, but {b} in {second}"))
}

/// The first two members that overlap and are not the same. Both lists are in order of offset.
fn members_differ<'a>(
    a: &'a [MemberLayout],
    b: &'a [MemberLayout],
) -> Option<(&'a MemberLayout, &'a MemberLayout)> {
    let (a, b) = (leaves(a), leaves(b));
    let end = |it: &MemberLayout| {
        if it.is_runtime_array() { u64::MAX } else { it.offset.saturating_add(it.size) }
    };
    let (mut i, mut j) = (0, 0);
    while let (Some(&x), Some(&y)) = (a.get(i), b.get(j)) {
        if x.offset < end(y) && y.offset < end(x) {
            // One side may declare fewer elements of an array, or name a struct differently.
            let outline = |it: &'a MemberLayout| {
                let element = it.type_name.split('[').next().filter(|_| it.members.is_empty());
                let strides = Vec::from_iter(it.arrays.iter().map(|(_, stride)| stride));
                (it.offset, element, strides, it.matrix, it.row_major)
            };
            if let Some(pair) = (outline(x) != outline(y))
                .then_some((x, y))
                .or_else(|| members_differ(&x.members, &y.members))
            {
                return Some(pair);
            }
        }
        if end(x) <= end(y) { i += 1 } else { j += 1 }
    }
    None
}

/// The members, with each struct that is not in an array replaced by its own.
fn leaves(members: &[MemberLayout]) -> Vec<&MemberLayout> {
    let is_struct = |it: &MemberLayout| it.arrays.is_empty() && !it.members.is_empty();
    members
        .iter()
        .flat_map(|it| if is_struct(it) { leaves(&it.members) } else { vec![it] })
        .collect()
}
