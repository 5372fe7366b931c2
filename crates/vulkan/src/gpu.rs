//! A physical device, and the logical device that runs shaders on it.

use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ash::vk;
use spirelet_environment::DeviceProfile;
use spirelet_grammar::Version;
use spirelet_needs::Shader;

use crate::error::Doing;
use crate::features::{self, Chain, Switches};
use crate::{Dispatch, Driver, Result, check, dispatch};

/// The kinds of device, likely fastest first.
const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete GPU"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated GPU"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual GPU"),
    (vk::PhysicalDeviceType::CPU, "CPU"),
];

/// A device that can run compute shaders.
pub struct Gpu {
    /// The last logical device, kept for the next shader that needs the same features.
    logical: Mutex<Option<Logical>>,
    driver: Arc<Driver>,
    handle: vk::PhysicalDevice,
    name: String,
    kind: vk::PhysicalDeviceType,
    pub(crate) facts: DeviceProfile,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    pub(crate) queue_family: u32,
    pub(crate) timestamp_bits: u32,
}

struct Logical {
    device: ash::Device,
    switches: Switches,
}

impl Gpu {
    /// `None` for a device that is too old, or cannot compute.
    pub(crate) fn new(driver: &Arc<Driver>, handle: vk::PhysicalDevice) -> Result<Option<Self>> {
        let instance = &driver.instance;
        // SAFETY: the handle came from this instance.
        let (properties, memory, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(handle),
                instance.get_physical_device_memory_properties(handle),
                instance.get_physical_device_queue_family_properties(handle),
                instance.enumerate_device_extension_properties(handle),
            )
        };
        let minor = vk::api_version_minor(properties.api_version.min(driver.api));
        let mut families = (0..).zip(families);
        let family = families.find(|(_, it)| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let Some((queue_family, family)) = family.filter(|_| minor >= 1) else { return Ok(None) };

        let mut facts = DeviceProfile::minimal(Version::new(1, minor as u8));
        let extensions = extensions.doing("list a device's extensions")?;
        let names = extensions.iter().filter_map(|it| it.extension_name_as_c_str().ok());
        facts.extensions = names.map(|name| name.to_string_lossy().into_owned()).collect();
        let supported = features::supported(instance, handle, &facts);
        facts.features = supported.into_iter().map(str::to_owned).collect();
        facts.properties = shader_properties(instance, handle, &facts).into_iter().collect();
        Ok(Some(Self {
            logical: Mutex::new(None),
            driver: Arc::clone(driver),
            handle,
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into(),
            kind: properties.device_type,
            facts,
            limits: properties.limits,
            memory,
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
        }))
    }

    /// The name that the driver gives the device.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is, such as `discrete GPU`.
    pub fn kind(&self) -> &'static str {
        KINDS.get(self.rank()).map_or("other", |row| row.1)
    }

    /// The newest Vulkan that it and the loader both have.
    pub fn api(&self) -> Version {
        self.facts.api
    }

    pub(crate) fn rank(&self) -> usize {
        KINDS.iter().position(|row| row.0 == self.kind).unwrap_or(KINDS.len())
    }

    /// Runs `shader` once, updates the buffers, and says how long the device worked.
    pub fn run(&self, shader: &Shader, dispatch: &mut Dispatch<'_>) -> Result<Duration> {
        let switches = Switches::meeting(shader.needs(), &self.facts, &self.name)?;
        check::validity(self, shader)?;
        check::arguments(shader, dispatch)?;
        check::limits(self, shader, dispatch)?;
        // The lock also gives this thread the queue, which Vulkan does not synchronize.
        let mut slot = self.logical.lock().unwrap_or_else(PoisonError::into_inner);
        let logical = match slot.take().filter(|logical| logical.switches == switches) {
            Some(logical) => logical,
            None => self.open(switches)?,
        };
        // After a failure the logical device may be lost, so only a success keeps it.
        let time = dispatch::run(self, &logical.device, shader, dispatch)?;
        *slot = Some(logical);
        Ok(time)
    }

    fn open(&self, switches: Switches) -> Result<Logical> {
        let names = switches.extensions.iter().filter_map(|&name| CString::new(name).ok());
        let names: Vec<CString> = names.collect();
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family);
        let queues = [queue.queue_priorities(&[1.0])];
        let device = Chain::of(&switches.features).linked(|features| {
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            let info = info.enabled_extension_names(&pointers).push_next(features);
            // SAFETY: the device has all that is asked for, and `info` outlives the call.
            unsafe { self.driver.instance.create_device(self.handle, &info, None) }
        });
        Ok(Logical { device: device.doing("open the device")?, switches })
    }
}

impl Drop for Logical {
    fn drop(&mut self) {
        // SAFETY: each run destroys what it made, and a `Gpu` drops this before its driver.
        unsafe { self.device.destroy_device(None) }
    }
}

/// The subgroup operations and float controls of a device, by their names in the registry.
fn shader_properties(
    instance: &ash::Instance,
    handle: vk::PhysicalDevice,
    facts: &DeviceProfile,
) -> Vec<String> {
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut head = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    if facts.api >= Version::V1_2 || facts.extensions.contains("VK_KHR_shader_float_controls") {
        head = head.push_next(&mut floats);
    }
    // SAFETY: the chain holds only structs that this device knows.
    unsafe { instance.get_physical_device_properties2(handle, &mut head) };

    let operations = [
        "BASIC",
        "VOTE",
        "ARITHMETIC",
        "BALLOT",
        "SHUFFLE",
        "SHUFFLE_RELATIVE",
        "CLUSTERED",
        "QUAD",
    ];
    let flags = subgroups.supported_operations.as_raw();
    let operations = (0..).zip(operations).filter(|(bit, _)| flags >> bit & 1 == 1);
    let mut names: Vec<String> =
        operations.map(|(_, name)| format!("VK_SUBGROUP_FEATURE_{name}_BIT")).collect();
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
