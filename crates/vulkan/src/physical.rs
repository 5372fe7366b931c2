//! All that is known about a device before it is opened.

use std::sync::Arc;

use ash::vk;
use spirelet_dispatch::{Error, Result};
use spirelet_environment::DeviceProfile;
use spirelet_grammar::Version;
use spirelet_grammar::vulkan::Feature;

use crate::driver::Driver;
use crate::error::Doing;
use crate::features;
use crate::properties::{self, Subgroups};

pub(crate) struct Physical {
    pub driver: Arc<Driver>,
    pub handle: vk::PhysicalDevice,
    pub name: String,
    pub kind: vk::PhysicalDeviceType,
    pub profile: DeviceProfile,
    pub features: Vec<Feature>,
    pub subgroups: Subgroups,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub queue_family: u32,
    pub timestamp_bits: u32,
}

impl Physical {
    /// `None` for a device that is too old, or cannot compute.
    pub fn new(driver: &Arc<Driver>, handle: vk::PhysicalDevice) -> Result<Option<Self>> {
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

        let mut profile = DeviceProfile::minimal(Version::new(1, minor as u8));
        let extensions = extensions.doing("list a device's extensions")?;
        let names = extensions.iter().filter_map(|it| it.extension_name_as_c_str().ok());
        let names = names.map(|name| name.to_string_lossy().into_owned());
        profile.extensions = names.filter(|name| features::is_wanted(name)).collect();
        let features = features::supported(instance, handle, &profile);
        profile.features = features.iter().map(|it| it.name.to_owned()).collect();
        let subgroups = properties::read(instance, handle, &mut profile);
        if profile.extensions.contains("VK_KHR_cooperative_matrix") {
            profile.matrix_products = Some(properties::matrix_products(driver, handle));
        }
        Ok(Some(Self {
            driver: Arc::clone(driver),
            handle,
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into(),
            kind: properties.device_type,
            profile,
            features,
            subgroups,
            limits: properties.limits,
            memory,
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
        }))
    }

    /// Whether the driver runs kernels on the CPU, in this process.
    pub fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    pub fn has_addresses(&self) -> bool {
        self.profile.features.contains("bufferDeviceAddress")
    }

    /// Fails if an amount is over one of the device's limits.
    pub fn within(&self, what: &str, found: u64, most: u32) -> Result<()> {
        if found <= most.into() {
            return Ok(());
        }
        Err(Error::new(format!("{what} is {found}, but {} allows at most {most}", self.name)))
    }
}
