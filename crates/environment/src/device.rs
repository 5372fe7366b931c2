//! A Vulkan device as its version, extensions, features, properties and limits.

use hashbrown::HashSet;
use spirelet_grammar::vulkan::Enable;
use spirelet_grammar::{Capability, Extension, Version};

use crate::limits::Limits;
use crate::vce::Vce;

/// What a Vulkan device, or every device of a profile, is known to have.
#[derive(Clone, Debug)]
pub struct DeviceProfile {
    /// The version of Vulkan.
    pub api: Version,
    /// The names of its extensions.
    pub extensions: HashSet<String>,
    /// The names of the features that it supports. One that holds for a single struct of several
    /// with that name is written `STRUCT::NAME`.
    pub features: HashSet<String>,
    /// The names of its properties that are true, and of the flags that any property holds.
    pub properties: HashSet<String>,
    /// Its limits.
    pub limits: Limits,
    /// The products of cooperative matrices that its subgroups compute. A profile does not say.
    pub matrix_products: Option<Vec<MatrixProduct>>,
}

/// A product `A × B + C` of cooperative matrices, whose result has the type of `C`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixProduct {
    /// The rows of `A`, the columns of `B`, and the size that the two share.
    pub sizes: [u32; 3],
    /// What `A`, `B` and `C` hold.
    pub elements: [MatrixElement; 3],
}

/// The numbers in a cooperative matrix, with their width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixElement {
    /// IEEE floats.
    Float(u32),
    /// Integers with a sign.
    Signed(u32),
    /// Integers without one.
    Unsigned(u32),
}

/// The extensions that Vulkan 1.1 took over with their feature structs. The registry says only
/// that Vulkan 1.2 has those features, since `VkPhysicalDeviceVulkan11Features` came with 1.2.
const CORE_IN_1_1: &[Enable] = &[
    Enable::Extension("VK_KHR_16bit_storage"),
    Enable::Extension("VK_KHR_multiview"),
    Enable::Extension("VK_KHR_variable_pointers"),
];

impl DeviceProfile {
    /// What every device of a Vulkan version has.
    pub fn minimal(api: Version) -> Self {
        let subgroups = (api >= Version::V1_1).then(|| "VK_SUBGROUP_FEATURE_BASIC_BIT".to_owned());
        Self {
            api,
            extensions: HashSet::new(),
            features: Enable::mandatory_features(api).map(str::to_owned).collect(),
            properties: subgroups.into_iter().collect(),
            limits: Limits::default(),
            matrix_products: None,
        }
    }

    /// Whether the device has `enable`.
    pub fn has(&self, enable: &Enable) -> bool {
        let is_provided = || {
            enable.requires().iter().any(|provider| {
                self.has(provider) || self.api >= Version::V1_1 && CORE_IN_1_1.contains(provider)
            })
        };
        match *enable {
            Enable::Version(version) => version <= self.api,
            Enable::Extension(name) => self.extensions.contains(name),
            Enable::Feature(feature) => {
                let in_struct = || format!("{}::{}", feature.structure, feature.name);
                (self.features.contains(feature.name) || self.features.contains(&in_struct()))
                    && is_provided()
            }
            Enable::Property { member, value, .. } => {
                self.properties.contains(if value == "VK_TRUE" { member } else { value })
                    && is_provided()
            }
        }
    }

    /// The SPIR-V that the device accepts.
    pub fn vce(&self) -> Vce {
        let extended = self.extensions.contains("VK_KHR_spirv_1_4").then_some(Version::V1_4);
        let version = newest_spirv(self.api).max(extended.unwrap_or(Version::V1_0));
        enabled_by(version, |enable| self.has(enable))
    }
}

/// The newest SPIR-V that every device of a Vulkan version accepts.
pub(crate) fn newest_spirv(api: Version) -> Version {
    match api.minor {
        0 => Version::V1_0,
        1 => Version::V1_3,
        2 => Version::V1_5,
        _ => Version::V1_6,
    }
}

/// The alternatives that let a device accept a version of SPIR-V.
pub fn version_enables(spirv: Version) -> &'static [Enable] {
    match spirv.minor {
        0 => &[Enable::Version(Version::V1_0)],
        1..=3 => &[Enable::Version(Version::V1_1)],
        4 => &[Enable::Version(Version::V1_2), Enable::Extension("VK_KHR_spirv_1_4")],
        5 => &[Enable::Version(Version::V1_2)],
        _ => &[Enable::Version(Version::V1_3)],
    }
}

/// Whether some device of a Vulkan version can have `enable`.
pub(crate) fn is_possible(api: Version, enable: &Enable) -> bool {
    match *enable {
        Enable::Version(version) => version <= api,
        Enable::Extension(_) => true,
        _ => enable.requires().iter().any(|provider| is_possible(api, provider)),
    }
}

/// The capabilities and extensions for which `has` accepts one of the registry's alternatives.
/// Vulkan asks only about what a module declares, so nothing implied is added.
pub(crate) fn enabled_by(version: Version, has: impl Fn(&Enable) -> bool) -> Vce {
    let capabilities = Capability::all().filter(|&c| Enable::for_capability(c).iter().any(&has));
    let extensions = Extension::all().filter(|&e| Enable::for_extension(e).iter().any(&has));
    Vce { version, capabilities: capabilities.collect(), extensions: extensions.collect() }
}
