//! One thing that a module declares or needs, and what a target says to it.

use std::fmt;

use spirelet_environment::{Limits, Requirement, Target, declared_extension, either};
use spirelet_grammar::vulkan::Enable;
use spirelet_grammar::{Capability, Extension, Opcode, Version};
use spirelet_layout::RELAXED_LAYOUT;
use spirelet_words::Inst;

use crate::scan::Need;

/// One thing that a module declares or needs.
#[derive(Clone, Debug)]
pub struct NeedsEntry {
    /// What it is.
    pub item: Needed,
    /// Whether the module uses it.
    pub status: Status,
    /// The first place that needs it, where one can be seen.
    pub first_use: Option<FirstUse>,
    /// The word offset of its declaration, or else of its first use.
    pub offset: usize,
}

/// What an [`NeedsEntry`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Needed {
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
    /// The device limit with this name, of at least this value.
    Limit(String, u64),
}

/// Whether a module uses an [`Needed`].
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
pub struct FirstUse {
    /// The word offset of the instruction.
    pub offset: usize,
    /// What in it has the need, such as `a 64-bit float`.
    pub cause: String,
}

impl From<&Need> for FirstUse {
    fn from(need: &Need) -> Self {
        Self { offset: need.offset, cause: need.cause.clone() }
    }
}

impl Needed {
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
            Self::Limit(ref limit, value) => target
                .device()
                .and_then(|device| device.limits.get(limit))
                .is_none_or(|most| value <= most),
        }
    }
}

impl NeedsEntry {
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
            _ if matches!(item, Needed::Version(_)) => format!("the module is {item}"),
            _ => format!("the module declares {item}"),
        };
        message += &format!(", which the target {target} does not have");
        let detail = match *item {
            Needed::Limit(ref limit, _) => target
                .device()
                .and_then(|device| device.limits.get(limit))
                .map(|most| format!("its limit is {}", Limits::signed(limit, most))),
            _ if !target.is_vulkan() => None,
            _ => item
                .vulkan_text()
                .filter(|it| !item.to_string().ends_with(it))
                .map(|enables| format!("it takes {enables}")),
        };
        message.extend(detail.map(|detail| format!(": {detail}")));
        message
    }
}

impl fmt::Display for Needed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Version(version) => write!(f, "SPIR-V {version}"),
            Self::Capability(capability) => write!(f, "the capability {capability}"),
            Self::Extension(extension) => write!(f, "the extension {extension}"),
            Self::UnknownExtension(name) => write!(f, "the extension {name}"),
            Self::Feature(Enable::Property { member, value, .. }) => match *value {
                "VK_TRUE" => write!(f, "the property {member}"),
                flag => write!(f, "the flag {flag} in {member}"),
            },
            Self::Feature(feature) => write!(f, "the feature {feature}"),
            Self::RelaxedLayout => f.write_str("the relaxed block layout"),
            Self::Undeclared(requirement) => requirement.fmt(f),
            Self::Limit(limit, value) => {
                write!(f, "a {limit} of {}", Limits::signed(limit, *value))
            }
        }
    }
}
