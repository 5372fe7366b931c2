//! Reads a device's properties and limits, under their names in the registry.

use ash::vk;
use spirelet_dispatch::SubgroupSizes;
use spirelet_environment::{DeviceProfile, MatrixElement, MatrixProduct};
use spirelet_grammar::Version;

use crate::driver::Driver;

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

/// What a device with `VK_KHR_cooperative_matrix` lists, or nothing if it fails to.
pub(crate) fn matrix_products(driver: &Driver, handle: vk::PhysicalDevice) -> Vec<MatrixProduct> {
    // `VkComponentTypeKHR` numbers three floats, then four integers of each kind.
    let element = |ty: vk::ComponentTypeKHR| match ty.as_raw() {
        number @ 0..3 => Some(MatrixElement::Float(16 << number)),
        number @ 3..7 => Some(MatrixElement::Signed(8 << (number - 3))),
        number @ 7..11 => Some(MatrixElement::Unsigned(8 << (number - 7))),
        _ => None,
    };
    let product = |it: &vk::CooperativeMatrixPropertiesKHR<'_>| {
        let is_plain = it.c_type == it.result_type && it.saturating_accumulation == vk::FALSE;
        let elements = [element(it.a_type)?, element(it.b_type)?, element(it.c_type)?];
        let sizes = [it.m_size, it.n_size, it.k_size];
        (is_plain && it.scope == vk::ScopeKHR::SUBGROUP)
            .then_some(MatrixProduct { sizes, elements })
    };
    let extension = ash::khr::cooperative_matrix::Instance::new(&driver.entry, &driver.instance);
    // SAFETY: the handle came from this instance, and its device has the extension.
    let listed = unsafe { extension.get_physical_device_cooperative_matrix_properties(handle) };
    listed.unwrap_or_default().iter().filter_map(product).collect()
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
