//! What enables each SPIR-V capability and extension on a Vulkan device, from the registry.
//!
//! A [`Version`] in this module is a version of Vulkan, not of SPIR-V.

use std::fmt;

use crate::generated::vulkan::{CAPABILITIES, EXTENSIONS, MANDATORY_FEATURES, OTHER_FEATURES};
use crate::{Capability, Extension, Version};

/// One thing that a device can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enable {
    /// This version of Vulkan or a later one.
    Version(Version),
    /// A device extension.
    Extension(&'static str),
    /// A feature, which must also be switched on when the device is created.
    Feature(Feature),
    /// A member of the device's properties that holds a value or flag.
    Property {
        /// The member's name.
        member: &'static str,
        /// `VK_TRUE`, or the name of a flag.
        value: &'static str,
        /// The versions and extensions, any of which provides the member.
        requires: &'static [Enable],
    },
}

/// A `VkBool32` member of a feature struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    /// The member's name, such as `shaderInt8`.
    pub name: &'static str,
    /// The struct's name.
    pub structure: &'static str,
    /// The struct's `sType`, or `None` for `VkPhysicalDeviceFeatures`, which has no header.
    pub structure_type: Option<i32>,
    /// The member's position among the struct's `VkBool32`s.
    pub index: u8,
    /// How many `VkBool32`s the struct has.
    pub count: u8,
    /// The versions and extensions, any of which provides the feature.
    pub requires: &'static [Enable],
}

pub(crate) const fn feature(
    name: &'static str,
    structure: &'static str,
    structure_type: Option<i32>,
    index: u8,
    count: u8,
    requires: &'static [Enable],
) -> Enable {
    Enable::Feature(Feature { name, structure, structure_type, index, count, requires })
}

pub(crate) const fn property(
    member: &'static str,
    value: &'static str,
    requires: &'static [Enable],
) -> Enable {
    Enable::Property { member, value, requires }
}

impl Enable {
    /// The alternatives that enable a capability. With none, Vulkan does not allow it.
    pub fn for_capability(capability: Capability) -> &'static [Self] {
        CAPABILITIES.iter().find(|row| row.0 == capability).map_or(&[], |row| row.1)
    }

    /// The alternatives that enable an extension. With none, Vulkan does not allow it.
    pub fn for_extension(extension: Extension) -> &'static [Self] {
        EXTENSIONS.iter().find(|row| row.0 == extension).map_or(&[], |row| row.1)
    }

    /// The features that shaders can depend on without declaring a capability.
    pub fn other_features() -> &'static [Self] {
        OTHER_FEATURES
    }

    /// The feature called `name`, among those that shaders can depend on.
    pub fn feature(name: &str) -> Option<&'static Self> {
        let mut all = OTHER_FEATURES.iter().chain(CAPABILITIES.iter().flat_map(|row| row.1));
        all.find(|enable| matches!(enable, Self::Feature(feature) if feature.name == name))
    }

    /// The features that every device of a Vulkan version has.
    pub fn mandatory_features(vulkan: Version) -> impl Iterator<Item = &'static str> {
        MANDATORY_FEATURES.iter().filter(move |row| row.1 <= vulkan).map(|row| row.0)
    }

    /// The versions and extensions, any of which provides this feature or property.
    pub fn requires(&self) -> &'static [Self] {
        match *self {
            Self::Feature(Feature { requires, .. }) | Self::Property { requires, .. } => requires,
            Self::Version(_) | Self::Extension(_) => &[],
        }
    }
}

impl fmt::Display for Enable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Version(version) => write!(f, "Vulkan {version}"),
            Self::Extension(name)
            | Self::Feature(Feature { name, .. })
            | Self::Property { member: name, value: "VK_TRUE", .. }
            | Self::Property { value: name, .. } => f.write_str(name),
        }
    }
}
