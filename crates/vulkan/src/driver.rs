//! Loading Vulkan, and finding its devices.

use std::sync::Arc;

use ash::{khr, vk};

use crate::error::Doing;
use crate::{Error, Gpu, Result};

/// The Vulkan loader, with an instance.
pub struct Driver {
    pub(crate) instance: ash::Instance,
    /// The newest Vulkan that the instance may use.
    pub(crate) api: u32,
    /// Keeps the library in memory for as long as the instance lives.
    _entry: ash::Entry,
}

impl Driver {
    /// Every device that can run compute shaders, likely fastest first. There is at least one.
    pub fn gpus() -> Result<Vec<Gpu>> {
        let driver = Arc::new(Self::load()?);
        // SAFETY: the instance is live.
        let handles = unsafe { driver.instance.enumerate_physical_devices() };
        let mut gpus = Vec::new();
        for handle in handles.map_err(|code| missing(&format!("no device answers ({code:?})")))? {
            gpus.extend(Gpu::new(&driver, handle)?);
        }
        gpus.sort_by_key(Gpu::rank);
        if gpus.is_empty() {
            return Err(missing("no device has Vulkan 1.1 and a compute queue"));
        }
        Ok(gpus)
    }

    fn load() -> Result<Self> {
        // SAFETY: this runs the initializers of the system's own Vulkan loader.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| missing(&error.to_string()))?;
        // SAFETY: neither query has a precondition.
        let (version, extensions) = unsafe {
            let extensions = entry.enumerate_instance_extension_properties(None);
            (entry.try_enumerate_instance_version(), extensions)
        };
        let api = version.doing("report its version")?.unwrap_or(vk::API_VERSION_1_0);
        let application = vk::ApplicationInfo::default().application_name(c"spirelet");
        let application = application.api_version(api);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);

        // Drivers layered on another API, such as MoltenVK, are listed only on request.
        let portability = khr::portability_enumeration::NAME;
        let names = [portability.as_ptr()];
        let extensions = extensions.doing("list its extensions")?;
        if extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(portability)) {
            let flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
            info = info.flags(flags).enabled_extension_names(&names);
        }
        // SAFETY: all that `info` points to outlives the call.
        match unsafe { entry.create_instance(&info, None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(missing("the loader found none")),
            other => Ok(Self { instance: other.doing("start")?, api, _entry: entry }),
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: each device holds the driver, so none is left.
        unsafe { self.instance.destroy_instance(None) }
    }
}

fn missing(cause: &str) -> Error {
    Error::new(format!("no Vulkan driver: {cause}")).with_help(
        "install your GPU's Vulkan driver, or Mesa's lavapipe, which needs no GPU \
         (Debian and Ubuntu: `apt install libvulkan1 mesa-vulkan-drivers`; macOS: MoltenVK)",
    )
}
