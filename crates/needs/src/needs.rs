//! Reports what a module needs and why.

use spirelet_environment::{Requirement, Target, Vce, declarations};
use spirelet_grammar::{Capability, CapabilitySet, Version};
use spirelet_words::Module;

use crate::item::{FirstUse, Needed, NeedsEntry, Status};
use crate::scan::declarations::own_needs;
use crate::scan::{Need, Strength, unmet};
use crate::trim::{Declarations, mentions};
use crate::vulkan::{demands, features};

/// Everything that a module asks of a device.
#[derive(Clone, Debug)]
pub struct Needs {
    /// The version, then capabilities, extensions, Vulkan features and what is undeclared.
    pub entries: Vec<NeedsEntry>,
    /// The most that it asks of each device limit.
    pub limits: Vec<NeedsEntry>,
    /// The oldest version that the module could declare with the same extensions.
    pub min_version: Version,
}

impl Needs {
    /// Analyzes a module, which need not be valid.
    pub fn of(module: &Module<'_>) -> Self {
        let declared = Vce::declared(module);
        let usage = Declarations::of(module, &declared);
        let own: Vec<Need> = own_needs(module).collect();
        let is_kept = |need: &&Need| {
            let item = module.inst_at(need.offset).map(Needed::declared_by);
            item.is_some_and(|item| declared_entry(item, 0, &usage, &[]).status != Status::Unused)
        };
        let live: Vec<&Need> = usage.needs.iter().chain(own.iter().filter(is_kept)).collect();

        let (min_version, first_use) = min_version(&live, &declared);
        let item = Needed::Version(declared.version);
        let first_use = first_use.filter(|_| min_version == declared.version);
        let mut entries = vec![NeedsEntry { item, status: Status::Used, first_use, offset: 1 }];
        for inst in declarations(module) {
            let entry = declared_entry(Needed::declared_by(inst), inst.offset(), &usage, &live);
            // A known item can be repeated, and there are few of those.
            let is_known = !matches!(entry.item, Needed::UnknownExtension(_));
            if !is_known || entries.iter().all(|old| old.item != entry.item) {
                entries.push(entry);
            }
        }
        for &(capability, index) in &usage.used {
            // One that is only implied can still take a feature of its own.
            let item = Needed::Capability(capability);
            if capability != Capability::Matrix && entries.iter().all(|old| old.item != item) {
                entries.push(used(item, (&usage.needs[index]).into()));
            }
        }
        let interface = spirelet_reflect::outline(module);
        if declared.capabilities.contains(Capability::Shader) {
            entries
                .extend(features(module, &interface).into_iter().map(|(item, at)| used(item, at)));
        }
        for need in unmet(live, &declared, Strength::Specified) {
            entries.push(used(Needed::Undeclared(need.requirement), need.into()));
        }
        let limit = |(limit, (value, at))| used(Needed::Limit(limit, value), at);
        Self {
            entries,
            limits: demands(module, &interface).into_iter().map(limit).collect(),
            min_version,
        }
    }

    /// A capability that stays declared and implies `capability`.
    pub fn implied_by(&self, capability: Capability) -> Option<Capability> {
        let mut staying = self.entries.iter().filter_map(|entry| match entry.item {
            Needed::Capability(other) if entry.status != Status::Unused => Some(other),
            _ => None,
        });
        let implies = |other| CapabilitySet::from_iter([other]).with_implied().contains(capability);
        staying.find(|&other| other != capability && implies(other))
    }

    /// The entries that `target` cannot provide. An unused declaration counts: drivers refuse it.
    pub fn lacking<'a>(&'a self, target: &'a Target) -> impl Iterator<Item = &'a NeedsEntry> {
        self.entries.iter().chain(&self.limits).filter(|entry| !entry.item.is_allowed_by(target))
    }
}

fn used(item: Needed, at: FirstUse) -> NeedsEntry {
    NeedsEntry { item, status: Status::Used, offset: at.offset, first_use: Some(at) }
}

fn declared_entry(item: Needed, offset: usize, usage: &Declarations, live: &[&Need]) -> NeedsEntry {
    let (need, stays) = match item {
        Needed::Capability(capability) => {
            let found = usage.used.iter().find(|(used, _)| *used == capability);
            (found.map(|&(_, index)| &usage.needs[index]), usage.kept.contains(capability))
        }
        Needed::Extension(extension) => {
            let found = live.iter().find(|need| mentions(Some(need.requirement), extension));
            (found.copied(), usage.keeps_extension(extension))
        }
        _ => (None, true),
    };
    let status = match need {
        Some(need) if need.strength > Strength::Possible => Status::Used,
        _ if stays => Status::Unknown,
        _ => Status::Unused,
    };
    NeedsEntry { item, status, first_use: need.map(FirstUse::from), offset }
}

/// The newest version that a need asks for where no declared extension stands in.
fn min_version(needs: &[&Need], declared: &Vce) -> (Version, Option<FirstUse>) {
    let versions = needs.iter().rev().filter_map(|&need| match need.requirement {
        Requirement::Since(min, any) if !declared.extensions.contains_any(any) => {
            Some((min?, need))
        }
        _ => None,
    });
    let newest =
        versions.filter(|(_, need)| need.strength > Strength::Possible).max_by_key(|v| v.0);
    newest.map_or((Version::V1_0, None), |(version, need)| (version, Some(need.into())))
}
