//! Reads a device's properties and limits, under their names in the registry.

use ash::vk;
use spirelet_dispatch::SubgroupSizes;
use spirelet_environment::DeviceProfile;
use spirelet_grammar::Version;

/// The bits of `VkSubgroupFeatureFlags`, lowest first.
const SUBGROUP_OPERATIONS: [&str; 8] =
    ["BASIC", "VOTE", "ARITHMETIC", "BALLOT", "SHUFFLE", "SHUFFLE_RELATIVE", "CLUSTERED", "QUAD"];

/// What a device says about its subgroups.
pub(crate) struct Subgroups {
    pub sizes: SubgroupSizes,
    /// The most subgroups in a workgroup, if a compute pipeline can ask for their size.
    pub most_when_asked: Option<u32>,
}

/// Adds the properties and limits to a profile that has its extensions and features.
pub(crate) fn read(
    instance: &ash::Instance,
    handle: vk::PhysicalDevice,
    profile: &mut DeviceProfile,
) -> Subgroups {
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut control = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut head = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    if profile.api >= Version::V1_2 || profile.extensions.contains("VK_KHR_shader_float_controls") {
        head = head.push_next(&mut floats);
    }
    if profile.features.contains("subgroupSizeControl") {
        head = head.push_next(&mut control);
    }
    // SAFETY: the chain holds only structs that this device knows.
    unsafe { instance.get_physical_device_properties2(handle, &mut head) };
    add_limits(&head.properties.limits, profile);

    let flags = subgroups.supported_operations.as_raw();
    let operations = (0..).zip(SUBGROUP_OPERATIONS).filter(|(bit, _)| flags >> bit & 1 == 1);
    let operations = operations.map(|(_, name)| format!("VK_SUBGROUP_FEATURE_{name}_BIT"));
    profile.properties.extend(operations.chain(float_controls(&floats)));

    let usual = subgroups.subgroup_size;
    let can_ask = control.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
    let (least, most) = if can_ask {
        (control.min_subgroup_size, control.max_subgroup_size)
    } else {
        (usual, usual)
    };
    for (name, size) in
        [("subgroupSize", usual), ("minSubgroupSize", least), ("maxSubgroupSize", most)]
    {
        profile.limits.set(name, size.into());
    }
    Subgroups {
        sizes: SubgroupSizes { usual, least, most },
        most_when_asked: can_ask.then_some(control.max_compute_workgroup_subgroups),
    }
}

/// The limits that a module alone can exceed, which the verifier then holds it to.
fn add_limits(limits: &vk::PhysicalDeviceLimits, profile: &mut DeviceProfile) {
    let mut set = |name: &str, value: u32| profile.limits.set(name, value.into());
    for (axis, size) in limits.max_compute_work_group_size.into_iter().enumerate() {
        set(&format!("maxComputeWorkGroupSize[{axis}]"), size);
    }
    set("maxComputeWorkGroupInvocations", limits.max_compute_work_group_invocations);
    set("maxComputeSharedMemorySize", limits.max_compute_shared_memory_size);
    set("maxPushConstantsSize", limits.max_push_constants_size);
    set("maxBoundDescriptorSets", limits.max_bound_descriptor_sets);
}

fn float_controls(floats: &vk::PhysicalDeviceFloatControlsProperties<'_>) -> Vec<String> {
    let mut names = Vec::new();
    macro_rules! controls {
        ($($name:literal: $($field:ident)*;)*) => {$(
            for (width, flag) in [16, 32, 64].into_iter().zip([$(floats.$field),*]) {
                names.extend((flag == vk::TRUE).then(|| format!("shader{}Float{width}", $name)));
            }
        )*};
    }
    controls! {
        "DenormPreserve": shader_denorm_preserve_float16 shader_denorm_preserve_float32
            shader_denorm_preserve_float64;
        "DenormFlushToZero": shader_denorm_flush_to_zero_float16
            shader_denorm_flush_to_zero_float32 shader_denorm_flush_to_zero_float64;
        "RoundingModeRTE": shader_rounding_mode_rte_float16 shader_rounding_mode_rte_float32
            shader_rounding_mode_rte_float64;
        "RoundingModeRTZ": shader_rounding_mode_rtz_float16 shader_rounding_mode_rtz_float32
            shader_rounding_mode_rtz_float64;
        "SignedZeroInfNanPreserve": shader_signed_zero_inf_nan_preserve_float16
            shader_signed_zero_inf_nan_preserve_float32 shader_signed_zero_inf_nan_preserve_float64;
    }
    names
}
