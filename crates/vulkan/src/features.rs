//! Asks a device which features it has, and switches on all that a compute shader can use.
//!
//! Buffers outlive a launch, so one logical device serves every kernel and cannot be fitted to the
//! needs of one. The features come from the registry's tables of what enables each capability.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::mem::offset_of;

use ash::vk::{self, TaggedStructure};
use spirelet_environment::DeviceProfile;
use spirelet_grammar::vulkan::{Enable, Feature};
use spirelet_grammar::{Capability, Extension, Version};

/// Parts of the names of extensions that stay off. They serve other pipelines or resources that
/// cannot be passed, or clash with their successors, and many need further extensions.
const UNWANTED: &[&str] = &[
    "_ray_",
    "acceleration_structure",
    "micromap",
    "mesh_shader",
    "cluster_culling",
    "fragment",
    "shading",
    "tile_",
    "viewport",
    "multiview",
    "transform_feedback",
    "enqueue",
    "descriptor_heap",
    "tensors",
    "data_graph",
    "VK_EXT_buffer_device_address",
];

/// A feature by its name and its field in one of ash's structs, then what provides it.
macro_rules! feature {
    ($name:literal, $structure:ident . $field:ident, $($requires:expr),+) => {{
        const HEADER: usize = size_of::<vk::BaseInStructure<'_>>();
        Enable::Feature(Feature {
            name: $name,
            structure: concat!("Vk", stringify!($structure)),
            structure_type: Some(vk::$structure::STRUCTURE_TYPE.as_raw()),
            index: ((offset_of!(vk::$structure<'_>, $field) - HEADER) / 4) as u8,
            count: ((size_of::<vk::$structure<'_>>() - HEADER) / 4) as u8,
            requires: &[$($requires),+],
        })
    }};
}

const VULKAN_1_2: Enable = Enable::Version(Version::V1_2);
const VULKAN_1_3: Enable = Enable::Version(Version::V1_3);
const CLOCK: Enable = Enable::Extension("VK_KHR_shader_clock");
const SIZE_CONTROL: Enable = Enable::Extension("VK_EXT_subgroup_size_control");

/// The features that the registry ties to no capability, though shaders or the runner use them.
const UNLISTED: &[Enable] = &[
    Enable::Feature(Feature {
        name: "robustBufferAccess",
        structure: "VkPhysicalDeviceFeatures",
        structure_type: None,
        index: 0,
        count: 55,
        requires: &[Enable::Version(Version::V1_0)],
    }),
    feature!("robustImageAccess", PhysicalDeviceVulkan13Features.robust_image_access, VULKAN_1_3),
    feature!(
        "subgroupSizeControl",
        PhysicalDeviceVulkan13Features.subgroup_size_control,
        VULKAN_1_3
    ),
    feature!(
        "subgroupSizeControl",
        PhysicalDeviceSubgroupSizeControlFeatures.subgroup_size_control,
        SIZE_CONTROL
    ),
    feature!(
        "computeFullSubgroups",
        PhysicalDeviceVulkan13Features.compute_full_subgroups,
        VULKAN_1_3
    ),
    feature!(
        "computeFullSubgroups",
        PhysicalDeviceSubgroupSizeControlFeatures.compute_full_subgroups,
        SIZE_CONTROL
    ),
    feature!(
        "shaderSubgroupClock",
        PhysicalDeviceShaderClockFeaturesKHR.shader_subgroup_clock,
        CLOCK
    ),
    feature!("shaderDeviceClock", PhysicalDeviceShaderClockFeaturesKHR.shader_device_clock, CLOCK),
    feature!(
        "subgroupBroadcastDynamicId",
        PhysicalDeviceVulkan12Features.subgroup_broadcast_dynamic_id,
        VULKAN_1_2
    ),
    feature!(
        "vulkanMemoryModelAvailabilityVisibilityChains",
        PhysicalDeviceVulkan12Features.vulkan_memory_model_availability_visibility_chains,
        VULKAN_1_2
    ),
    feature!(
        "shaderMaximalReconvergence",
        PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR.shader_maximal_reconvergence,
        Enable::Extension("VK_KHR_shader_maximal_reconvergence")
    ),
    feature!(
        "shaderSubgroupUniformControlFlow",
        PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR
            .shader_subgroup_uniform_control_flow,
        Enable::Extension("VK_KHR_shader_subgroup_uniform_control_flow")
    ),
    feature!(
        "workgroupMemoryExplicitLayoutScalarBlockLayout",
        PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR
            .workgroup_memory_explicit_layout_scalar_block_layout,
        Enable::Extension("VK_KHR_workgroup_memory_explicit_layout")
    ),
    feature!(
        "cooperativeMatrixRobustBufferAccess",
        PhysicalDeviceCooperativeMatrixFeaturesKHR.cooperative_matrix_robust_buffer_access,
        Enable::Extension("VK_KHR_cooperative_matrix")
    ),
    // A device that has this extension must be created with it.
    Enable::Extension("VK_KHR_portability_subset"),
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

/// Whether a device's extension can matter to a kernel.
pub(crate) fn is_wanted(extension: &str) -> bool {
    !UNWANTED.iter().any(|part| extension.contains(part))
}

fn all_enables() -> impl Iterator<Item = &'static Enable> {
    let of_capabilities = Capability::all().flat_map(Enable::for_capability);
    let of_extensions = Extension::all().flat_map(Enable::for_extension);
    of_capabilities.chain(of_extensions).chain(Enable::other_features()).chain(UNLISTED)
}

/// The features that a device supports, each once. `device` has its extensions so far.
pub(crate) fn supported(
    instance: &ash::Instance,
    handle: vk::PhysicalDevice,
    device: &DeviceProfile,
) -> Vec<Feature> {
    let features = all_enables().filter_map(|row| match row {
        Enable::Feature(feature) if can_ask(device, feature) => Some(*feature),
        _ => None,
    });
    // A version's struct may not be chained with the structs that it took its features from.
    let mut features = Vec::from_iter(features);
    features.sort_by_key(|it| (it.name, version_of(it).is_none()));
    features.dedup_by_key(|it| it.name);
    let mut chain = Chain::of(&features);
    // SAFETY: the chain holds only structs that this device knows.
    chain.linked(|head| unsafe { instance.get_physical_device_features2(handle, head) });
    features.retain(|it| *chain.flag(it) == vk::TRUE);
    features
}

/// The extensions to open a device with: those that shaders use, and those that `features` need.
pub(crate) fn extensions(device: &DeviceProfile, features: &[Feature]) -> BTreeSet<&'static str> {
    // The first provider is the version, where the device's own has taken an extension in.
    let first = |providers: &'static [Enable]| providers.iter().find(|it| device.has(it));
    let of_features = features.iter().filter_map(|it| first(it.requires));
    let of_rows = all_enables().flat_map(|row| match row {
        Enable::Extension(_) => Some(row).filter(|it| device.has(it)),
        Enable::Property { requires, .. } => first(requires),
        _ => None,
    });
    let names = of_features.chain(of_rows).filter_map(|it| match *it {
        Enable::Extension(name) => Some(name),
        _ => None,
    });
    // These may be enabled only along with features that would then have to be on.
    let is_absorbed = |name: &&str| {
        device.api >= Version::V1_2
            && matches!(*name, "VK_EXT_descriptor_indexing" | "VK_KHR_shader_draw_parameters")
    };
    names.filter(|name| !is_absorbed(name)).collect()
}

/// The version whose own struct holds `feature`.
fn version_of(feature: &Feature) -> Option<Version> {
    match feature.structure {
        "VkPhysicalDeviceVulkan11Features" | "VkPhysicalDeviceVulkan12Features" => {
            Some(Version::V1_2)
        }
        "VkPhysicalDeviceVulkan13Features" => Some(Version::V1_3),
        "VkPhysicalDeviceVulkan14Features" => Some(Version::V1_4),
        _ => None,
    }
}

/// Whether the device knows the struct that holds `feature`.
fn can_ask(device: &DeviceProfile, feature: &Feature) -> bool {
    match version_of(feature) {
        Some(since) => device.api >= since,
        None => feature.requires.iter().any(|provider| device.has(provider)),
    }
}
