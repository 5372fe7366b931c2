//! Reports what a module needs and why.

use std::fmt;

use spirelet_environment::{
    Limit, Requirement, Target, Vce, declarations, declared_extension, either,
};
use spirelet_grammar::vulkan::Enable;
use spirelet_grammar::{Capability, CapabilitySet, Extension, Opcode, Version};
use spirelet_layout::RELAXED_LAYOUT;
use spirelet_words::{Inst, Module};

use crate::check::unmet;
use crate::scan::declarations::own_needs;
use crate::scan::features::features;
use crate::scan::limits::demands;
use crate::scan::{Need, Strength};
use crate::trim::{Usage, mentions};

/// Everything that a module asks of a device.
#[derive(Clone, Debug)]
pub struct Needs {
    /// The version, then capabilities, extensions, Vulkan features and what is undeclared.
    pub entries: Vec<Entry>,
    /// The most that it asks of each device limit.
    pub limits: Vec<Entry>,
    /// The oldest version that the module could declare with the same extensions.
    pub min_version: Version,
}

/// One thing that a module declares or needs.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What it is.
    pub item: Item,
    /// Whether the module uses it.
    pub status: Status,
    /// The first place that needs it, where one can be seen.
    pub first_use: Option<Use>,
    /// The word offset of its declaration, or else of its first use.
    pub offset: usize,
}

/// What an [`Entry`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// The version in the module's header.
    Version(Version),
    /// A capability that is declared, or implied and used.
    Capability(Capability),
    /// A declared extension.
    Extension(Extension),
    /// A declared extension that the tables do not know, with its name escaped.
    UnknownExtension(String),
    /// A Vulkan feature that the module cannot declare.
    Feature(&'static Enable),
    /// Vectors in blocks that are aligned only to their components.
    RelaxedLayout,
    /// A requirement that no declaration meets.
    Undeclared(Requirement),
    /// A device limit of at least this value.
    Limit(Limit, u64),
}

/// Whether a module uses an [`Item`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The module uses it.
    Used,
    /// No use can be seen, but not every use of it shows.
    Unknown,
    /// The module provably does not use it.
    Unused,
}

/// A place that needs something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    /// The word offset of the instruction.
    pub offset: usize,
    /// What in it has the need, such as `a 64-bit float`.
    pub cause: String,
}

impl From<&Need> for Use {
    fn from(need: &Need) -> Self {
        Self { offset: need.offset, cause: need.cause.clone() }
    }
}

impl Item {
    pub(crate) fn declared_by(inst: Inst<'_>) -> Self {
        if inst.opcode() == Opcode::Capability {
            return Self::Capability(Capability(inst.word(1)));
        }
        let unknown = || Self::UnknownExtension(inst.string(1).to_string());
        declared_extension(inst).map_or_else(unknown, Self::Extension)
    }

    /// The declarations that meet `requirement`, each on its own.
    pub fn answering(requirement: Requirement) -> Vec<Self> {
        match requirement {
            Requirement::Capability(any) => any.iter().copied().map(Self::Capability).collect(),
            Requirement::Since(min, any) => {
                let extensions = any.iter().copied().map(Self::Extension);
                min.map(Self::Version).into_iter().chain(extensions).collect()
            }
            Requirement::Until(max) => vec![Self::Version(max)],
        }
    }

    /// The alternatives that enable it on a Vulkan device. With none, Vulkan does not allow it.
    pub fn vulkan(&self) -> &'static [Enable] {
        match *self {
            Self::Version(version) => spirelet_environment::version_enables(version),
            Self::Capability(capability)
            | Self::Undeclared(Requirement::Capability(&[capability])) => {
                Enable::for_capability(capability)
            }
            Self::Extension(extension) => Enable::for_extension(extension),
            Self::Feature(feature) => std::slice::from_ref(feature),
            Self::RelaxedLayout => {
                &[Enable::Version(Version::V1_1), Enable::Extension(RELAXED_LAYOUT)]
            }
            Self::UnknownExtension(_) | Self::Undeclared(_) | Self::Limit(..) => &[],
        }
    }

    /// [`Self::vulkan`] in words, such as `shaderInt8 (Vulkan 1.2 or VK_KHR_shader_float16_int8)`.
    pub fn vulkan_text(&self) -> Option<String> {
        // The registry lists a feature once for each struct that has it.
        let providers = |group: &[Enable]| {
            let all = group.iter().flat_map(Enable::requires);
            either(&Vec::from_iter(all.filter(|&&it| it != Enable::Version(Version::V1_0))))
        };
        let by_name = self.vulkan().chunk_by(|a, b| a.to_string() == b.to_string());
        let named = Vec::from_iter(by_name.map(|group| (group[0], providers(group))));
        let describe = |group: &[(Enable, String)]| {
            let names = either(&Vec::from_iter(group.iter().map(|it| it.0)));
            if group[0].1.is_empty() { names } else { format!("{names} ({})", group[0].1) }
        };
        let alternatives = Vec::from_iter(named.chunk_by(|a, b| a.1 == b.1).map(describe));
        (!alternatives.is_empty()).then(|| either(&alternatives))
    }

    /// Whether `target` can provide it.
    pub fn is_allowed_by(&self, target: &Target) -> bool {
        let allowed = target.allowed();
        match *self {
            Self::Version(version) => version <= allowed.version,
            Self::Capability(capability) => allowed.capabilities.contains(capability),
            Self::Extension(extension) => allowed.extensions.contains(extension),
            Self::UnknownExtension(_) => target.allows_unknown_extensions(),
            Self::Feature(_) | Self::RelaxedLayout => {
                self.vulkan().iter().any(|enable| target.allows_feature(enable))
            }
            Self::Undeclared(requirement) => allowed.allows(requirement),
            Self::Limit(limit, value) => target
                .device()
                .and_then(|device| device.limits.get(limit))
                .is_none_or(|most| value <= most),
        }
    }
}

impl Entry {
    /// The word offset that tells most about it: its first use, or else its declaration.
    pub fn place(&self) -> usize {
        self.first_use.as_ref().map_or(self.offset, |at| at.offset)
    }

    /// Why `target`, which lacks this entry, cannot run the module.
    pub fn refusal(&self, target: &Target) -> String {
        let item = &self.item;
        let mut message = match (&self.first_use, self.status) {
            (Some(at), Status::Used) => format!("{} needs {item}", at.cause),
            (_, Status::Unused) => format!("the module declares but does not use {item}"),
            _ if matches!(item, Item::Version(_)) => format!("the module is {item}"),
            _ => format!("the module declares {item}"),
        };
        message += &format!(", which the target {target} does not have");
        let detail = match *item {
            Item::Limit(limit, _) => target
                .device()
                .and_then(|device| device.limits.get(limit))
                .map(|most| format!("its limit is {most}")),
            _ if !target.is_vulkan() => None,
            _ => item.vulkan_text().map(|enables| format!("it takes {enables}")),
        };
        message.extend(detail.map(|detail| format!(": {detail}")));
        message
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Version(version) => write!(f, "SPIR-V {version}"),
            Self::Capability(capability) => write!(f, "the capability {capability}"),
            Self::Extension(extension) => write!(f, "the extension {extension}"),
            Self::UnknownExtension(name) => write!(f, "the extension {name}"),
            Self::Feature(feature) => write!(f, "the feature {feature}"),
            Self::RelaxedLayout => f.write_str("the relaxed block layout"),
            Self::Undeclared(requirement) => requirement.fmt(f),
            Self::Limit(limit, value) => write!(f, "a {limit} of {value}"),
        }
    }
}

impl Needs {
    /// Analyzes a module, which need not be valid.
    pub fn of(module: &Module<'_>) -> Self {
        let declared = Vce::declared(module);
        let usage = Usage::of(module, &declared);
        let own: Vec<Need> = own_needs(module).collect();
        let is_kept = |need: &&Need| {
            let item = module.inst_at(need.offset).map(Item::declared_by);
            item.is_some_and(|item| declared_entry(item, 0, &usage, &[]).status != Status::Unused)
        };
        let live: Vec<&Need> = usage.needs.iter().chain(own.iter().filter(is_kept)).collect();

        let (min_version, first_use) = min_version(&live, &declared);
        let item = Item::Version(declared.version);
        let first_use = first_use.filter(|_| min_version == declared.version);
        let mut entries = vec![Entry { item, status: Status::Used, first_use, offset: 1 }];
        for inst in declarations(module) {
            let entry = declared_entry(Item::declared_by(inst), inst.offset(), &usage, &live);
            // A known item can be repeated, and there are few of those.
            let is_known = !matches!(entry.item, Item::UnknownExtension(_));
            if !is_known || entries.iter().all(|old| old.item != entry.item) {
                entries.push(entry);
            }
        }
        for &(capability, index) in &usage.used {
            // One that is only implied can still take a feature of its own.
            let item = Item::Capability(capability);
            if capability != Capability::Matrix && entries.iter().all(|old| old.item != item) {
                entries.push(used(item, (&usage.needs[index]).into()));
            }
        }
        if declared.capabilities.contains(Capability::Shader) {
            entries.extend(features(module).into_iter().map(|(item, at)| used(item, at)));
        }
        for need in unmet(live, &declared, Strength::Specified) {
            entries.push(used(Item::Undeclared(need.requirement), need.into()));
        }
        let limit = |(limit, value, at)| used(Item::Limit(limit, value), at);
        Self { entries, limits: demands(module).into_iter().map(limit).collect(), min_version }
    }

    /// A capability that stays declared and implies `capability`.
    pub fn implied_by(&self, capability: Capability) -> Option<Capability> {
        let mut staying = self.entries.iter().filter_map(|entry| match entry.item {
            Item::Capability(other) if entry.status != Status::Unused => Some(other),
            _ => None,
        });
        let implies = |other| CapabilitySet::from_iter([other]).with_implied().contains(capability);
        staying.find(|&other| other != capability && implies(other))
    }

    /// The entries that `target` cannot provide. An unused declaration counts: drivers refuse it.
    pub fn lacking<'a>(&'a self, target: &'a Target) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().chain(&self.limits).filter(|entry| !entry.item.is_allowed_by(target))
    }
}

fn used(item: Item, at: Use) -> Entry {
    Entry { item, status: Status::Used, offset: at.offset, first_use: Some(at) }
}

fn declared_entry(item: Item, offset: usize, usage: &Usage, live: &[&Need]) -> Entry {
    let (need, stays) = match item {
        Item::Capability(capability) => {
            let found = usage.used.iter().find(|(used, _)| *used == capability);
            (found.map(|&(_, index)| &usage.needs[index]), usage.kept.contains(capability))
        }
        Item::Extension(extension) => {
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
    Entry { item, status, first_use: need.map(Use::from), offset }
}

/// The newest version that a need asks for where no declared extension stands in.
fn min_version(needs: &[&Need], declared: &Vce) -> (Version, Option<Use>) {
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
