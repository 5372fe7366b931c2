//! One pipeline layout for several modules.
//!
//! As in Vulkan, only what an entry point uses has to fit the layout. An unused declaration is
//! listed where nothing else has its place, and is never a clash.

use std::collections::BTreeMap;

use crate::Reflection;
use crate::descriptor::{Descriptor, DescriptorKind, PushConstants};

/// Two modules that do not fit each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misfit {
    /// The position, among the modules given, of the one to blame.
    pub module: usize,
    /// What is wrong, with both ends named.
    pub message: String,
}

/// A descriptor, with the position of its module.
pub(crate) type BoundDescriptor<'a> = (usize, &'a Descriptor);

/// The descriptors of all modules, by set and binding.
pub(crate) fn by_binding<'a>(
    modules: &[(&str, &'a Reflection)],
) -> BTreeMap<(u32, u32), Vec<BoundDescriptor<'a>>> {
    let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, (_, module)) in modules.iter().enumerate() {
        for it in &module.descriptors {
            it.binding
                .into_iter()
                .for_each(|binding| places.entry((it.set, binding)).or_default().push((index, it)));
        }
    }
    places
}

/// A name in backquotes, or else the words that stand for it.
pub(crate) fn quoted(name: &Option<String>, otherwise: &str) -> String {
    name.as_ref().map_or(otherwise.to_owned(), |name| format!("`{}`", name.escape_debug()))
}

/// The layout that serves all `modules`, each of which comes with the name that errors call it.
/// It has their entry points in order, one descriptor for each binding, and one range of push
/// constants for each stage.
pub fn merge(modules: &[(&str, &Reflection)]) -> Result<Reflection, Vec<Misfit>> {
    let (mut merged, mut firsts, mut clashes) = (Reflection::default(), Vec::new(), Vec::new());
    for (_, module) in modules {
        firsts.push(merged.entry_points.len());
        merged.entry_points.extend(module.entry_points.iter().cloned());
        merged.spec_constants.extend(module.spec_constants.iter().cloned());
    }
    // Each stage is specialized by itself, so one id may mean several things.
    merged.spec_constants.sort_by_key(|it| (it.id, it.name.clone()));
    merged
        .spec_constants
        .dedup_by_key(|it| (it.id, it.name.clone(), it.type_name.clone(), it.default.to_string()));
    let users =
        |module: usize, own: &[usize]| Vec::from_iter(own.iter().map(|it| firsts[module] + it));

    for ((set, binding), mut all) in by_binding(modules) {
        let is_used = |(_, it): &BoundDescriptor<'_>| !it.entry_points.is_empty();
        all.sort_by_key(|it| !is_used(it));
        let (first_module, first) = all[0];
        let mut joint =
            Descriptor { entry_points: users(first_module, &first.entry_points), ..first.clone() };
        for &(module, other) in all[1..].iter().filter(|it| is_used(it)) {
            match common_kind(joint.kind, other.kind) {
                Some(kind) => absorb(&mut joint, other, kind, users(module, &other.entry_points)),
                None => {
                    let end = |at: usize, it: &Descriptor| {
                        format!(
                            "the {} {} in {}",
                            it.kind,
                            quoted(&it.name, "with no name"),
                            modules[at].0
                        )
                    };
                    let (first, second) = (end(first_module, first), end(module, other));
                    clashes.push(Misfit {
                        module,
                        message: format!("set {set}, binding {binding} is {first}, but {second}"),
                    });
                }
            }
        }
        joint.entry_points.sort_unstable();
        joint.entry_points.dedup();
        merged.descriptors.push(joint);
    }
    for (index, (_, module)) in modules.iter().enumerate() {
        let unbound = module.descriptors.iter().filter(|it| it.binding.is_none());
        merged.descriptors.extend(
            unbound.map(|it| Descriptor {
                entry_points: users(index, &it.entry_points),
                ..it.clone()
            }),
        );
        for it in &module.push_constants {
            add_range(
                &mut merged,
                PushConstants { entry_points: users(index, &it.entry_points), ..it.clone() },
            );
        }
    }
    if merged.push_constants.iter().any(|it| !it.entry_points.is_empty()) {
        merged.push_constants.retain(|it| !it.entry_points.is_empty());
    }
    merged.push_constants.sort_by_key(|it| (it.offset, it.size));
    if clashes.is_empty() { Ok(merged) } else { Err(clashes) }
}

/// A combined image sampler also serves a variable that takes only its image or its sampler.
fn common_kind(a: DescriptorKind, b: DescriptorKind) -> Option<DescriptorKind> {
    use DescriptorKind::{CombinedImageSampler, SampledImage, Sampler};
    match (a, b) {
        _ if a == b => Some(a),
        (
            CombinedImageSampler | SampledImage | Sampler,
            CombinedImageSampler | SampledImage | Sampler,
        ) => Some(CombinedImageSampler),
        _ => None,
    }
}

fn absorb(joint: &mut Descriptor, other: &Descriptor, kind: DescriptorKind, users: Vec<usize>) {
    if other.size > joint.size {
        (joint.size, joint.block) = (other.size, other.block.clone());
    }
    joint.kind = kind;
    joint.count = joint.count.zip(other.count).map(|(a, b)| a.max(b));
    joint.access.reads |= other.access.reads;
    joint.access.writes |= other.access.writes;
    joint.image = joint.image.take().or_else(|| other.image.clone());
    joint.entry_points.extend(users);
}

/// Vulkan allows each stage in one range only, so ranges that share a stage become one.
fn add_range(merged: &mut Reflection, mut new: PushConstants) {
    loop {
        let stages = merged.stages(&new.entry_points);
        let overlaps = |old: &PushConstants| {
            (old.offset, old.size) == (new.offset, new.size)
                || merged.stages(&old.entry_points).iter().any(|it| stages.contains(it))
        };
        let Some(at) = merged.push_constants.iter().position(overlaps) else { break };
        let old = merged.push_constants.remove(at);
        let (offset, end) = (old.offset.min(new.offset), old.end().max(new.end()));
        let mut entry_points = [old.entry_points.as_slice(), &new.entry_points].concat();
        entry_points.sort_unstable();
        let larger = if old.size >= new.size { old } else { new };
        new = PushConstants { offset, size: end - offset, entry_points, ..larger };
    }
    merged.push_constants.push(new);
}
