//! Asks a device what it has, and picks what a shader needs switched on, both from the registry's
//! tables.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;

use ash::vk;
use spirelet_environment::DeviceProfile;
use spirelet_grammar::vulkan::{Enable, Feature};
use spirelet_grammar::{Capability, Version};
use spirelet_needs::Needs;

use crate::{Error, Result};

/// Extensions that cannot be enabled without another.
const DEPENDENCIES: &[(&str, &str)] = &[
    ("VK_EXT_shader_atomic_float2", "VK_EXT_shader_atomic_float"),
    ("VK_KHR_spirv_1_4", "VK_KHR_shader_float_controls"),
];

/// Any feature struct: a header, then `VkBool32`s. It is longer than the longest.
#[repr(C)]
struct RawFeatures {
    structure_type: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; 256],
}

/// Feature structs by `sType`. `VkPhysicalDeviceFeatures` stands in its `Features2` wrapper.
pub(crate) struct Chain(BTreeMap<vk::StructureType, RawFeatures>);

impl Chain {
    /// A chain in which exactly `features` are on.
    pub(crate) fn of<'a>(features: impl IntoIterator<Item = &'a Feature>) -> Self {
        let mut chain = Self(BTreeMap::new());
        for feature in features {
            *chain.flag(feature) = vk::TRUE;
        }
        chain
    }

    fn structure(&mut self, structure_type: vk::StructureType) -> &mut RawFeatures {
        let empty = RawFeatures { structure_type, next: std::ptr::null_mut(), flags: [0; 256] };
        self.0.entry(structure_type).or_insert(empty)
    }

    fn flag(&mut self, feature: &Feature) -> &mut vk::Bool32 {
        let base = vk::StructureType::PHYSICAL_DEVICE_FEATURES_2;
        let structure_type = feature.structure_type.map_or(base, vk::StructureType::from_raw);
        &mut self.structure(structure_type).flags[usize::from(feature.index)]
    }

    /// Links the structs behind a `VkPhysicalDeviceFeatures2`, and lends that to `call`.
    pub(crate) fn linked<T>(
        &mut self,
        call: impl FnOnce(&mut vk::PhysicalDeviceFeatures2<'_>) -> T,
    ) -> T {
        let base = vk::StructureType::PHYSICAL_DEVICE_FEATURES_2;
        self.structure(base);
        let mut structures: Vec<&mut RawFeatures> = self.0.values_mut().collect();
        structures.sort_by_key(|structure| structure.structure_type == base);
        let head = structures.into_iter().fold(std::ptr::null_mut(), |next, structure| {
            structure.next = next;
            std::ptr::from_mut(structure).cast::<c_void>()
        });
        // SAFETY: the head has this struct's `sType` and layout, with room to spare.
        call(unsafe { &mut *head.cast() })
    }
}

/// The names of the shader features that a device supports. `device` has its extensions so far.
pub(crate) fn supported(
    instance: &ash::Instance,
    handle: vk::PhysicalDevice,
    device: &DeviceProfile,
) -> Vec<&'static str> {
    let rows = Capability::all().flat_map(Enable::for_capability).chain(Enable::other_features());
    let features: Vec<&Feature> = rows
        .filter_map(|row| match row {
            Enable::Feature(feature) if can_ask(device, feature) => Some(feature),
            _ => None,
        })
        .collect();
    let mut chain = Chain::of(features.iter().copied());
    // SAFETY: the chain holds only structs that this device knows.
    chain.linked(|head| unsafe { instance.get_physical_device_features2(handle, head) });
    features.into_iter().filter(|it| *chain.flag(it) == vk::TRUE).map(|it| it.name).collect()
}

/// Whether the device knows the struct that holds `feature`.
fn can_ask(device: &DeviceProfile, feature: &Feature) -> bool {
    let since = match feature.structure {
        "VkPhysicalDeviceVulkan11Features" | "VkPhysicalDeviceVulkan12Features" => Version::V1_2,
        "VkPhysicalDeviceVulkan13Features" => Version::V1_3,
        "VkPhysicalDeviceVulkan14Features" => Version::V1_4,
        _ => return feature.requires.iter().any(|provider| device.has(provider)),
    };
    device.api >= since
}

/// The extensions and features to switch on in a logical device.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Switches {
    pub(crate) extensions: BTreeSet<&'static str>,
    pub(crate) features: Vec<Feature>,
}

impl Switches {
    /// What meets `needs` on the device called `name`.
    pub(crate) fn meeting(needs: &Needs, device: &DeviceProfile, name: &str) -> Result<Self> {
        let mut switches = Self { features: vec![ROBUST_BUFFER_ACCESS], ..Self::default() };
        for entry in &needs.entries {
            let choices = entry.item.vulkan();
            let Some(choice) = choices.iter().find(|choice| device.has(choice)) else {
                let cause = entry.first_use.as_ref().map(|it| format!(", for {}", it.cause));
                let (item, cause) = (&entry.item, cause.unwrap_or_default());
                let error =
                    Error::new(format!("the kernel needs {item}{cause}, and {name} lacks it"));
                return Err(match choices.first() {
                    Some(choice) => error.with_help(format!("it comes with {choice}")),
                    None => error.with_help("no Vulkan device has it"),
                });
            };
            switches.enable(choice, device);
        }
        // A device that has this extension must be created with it.
        let portability = "VK_KHR_portability_subset";
        switches.extensions.extend(device.extensions.contains(portability).then_some(portability));
        Ok(switches)
    }

    fn enable(&mut self, enable: &Enable, device: &DeviceProfile) {
        match *enable {
            Enable::Extension(name) => {
                self.extensions.insert(name);
                let others = DEPENDENCIES.iter().filter(|row| row.0 == name).map(|row| row.1);
                self.extensions.extend(others.filter(|&it| device.extensions.contains(it)));
            }
            Enable::Feature(feature) if !self.features.contains(&feature) => {
                self.features.push(feature);
            }
            _ => {}
        }
        if let Some(provider) = enable.requires().iter().find(|it| device.has(it)) {
            self.enable(provider, device);
        }
    }
}

/// Keeps a kernel that indexes out of bounds inside its buffers. Every device has it.
const ROBUST_BUFFER_ACCESS: Feature = Feature {
    name: "robustBufferAccess",
    structure: "VkPhysicalDeviceFeatures",
    structure_type: None,
    index: 0,
    count: 55,
    requires: &[],
};
