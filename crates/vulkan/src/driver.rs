//! Loading Vulkan.

use ash::{khr, vk};
use spirelet_dispatch::{Error, Result};

use crate::error::Doing;

/// Where else the loader may be. macOS has none of its own, and searches neither the folder of the
/// Vulkan SDK nor that of Homebrew. MoltenVK can also stand in for it.
const OTHER_LOADERS: &[&str] = match cfg!(target_vendor = "apple") {
    true => &[
        "libvulkan.1.dylib",
        "/usr/local/lib/libvulkan.1.dylib",
        "/opt/homebrew/lib/libvulkan.1.dylib",
        "libMoltenVK.dylib",
        "/usr/local/lib/libMoltenVK.dylib",
        "/opt/homebrew/lib/libMoltenVK.dylib",
    ],
    false => &[],
};

/// The Vulkan loader, with an instance.
pub(crate) struct Driver {
    pub instance: ash::Instance,
    /// The newest Vulkan that the instance may use.
    pub api: u32,
    /// Keeps the library in memory for as long as the instance lives.
    pub entry: ash::Entry,
}

impl Driver {
    pub fn load() -> Result<Self> {
        // SAFETY: this runs the initializers of the system's own Vulkan loader.
        let entry = unsafe {
            let mut others = OTHER_LOADERS.iter().filter_map(|it| ash::Entry::load_from(it).ok());
            ash::Entry::load().or_else(|error| others.next().ok_or(error))
        };
        let entry = entry.map_err(|error| missing(&error.to_string()))?;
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
            other => Ok(Self { instance: other.doing("start")?, api, entry }),
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: each device holds the driver, so none is left.
        unsafe { self.instance.destroy_instance(None) }
    }
}

/// Whether it is worth asking the loader for a GPU. To answer, it loads every driver, and lavapipe
/// with its LLVM alone takes several times as long as a small kernel's whole run. On Linux, a driver
/// reaches its GPU through one of a few names in `/dev`.
pub(crate) fn may_have_hardware() -> bool {
    const NODES: &[&str] = &["dri", "dxg", "galcore", "kgsl", "mali", "nvhost", "nvidia", "pvr"];
    const CHOICES: &[&str] = &["VK_ADD_DRIVER_FILES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"];
    let is_gpu = |node: std::fs::DirEntry| {
        NODES.iter().any(|name| node.file_name().to_string_lossy().starts_with(name))
    };
    !cfg!(target_os = "linux")
        || CHOICES.iter().any(|name| std::env::var_os(name).is_some())
        || std::fs::read_dir("/dev").map_or(true, |nodes| nodes.flatten().any(is_gpu))
}

pub(crate) fn missing(cause: &str) -> Error {
    Error::new(format!("no Vulkan driver: {cause}")).with_help(
        "install your GPU's Vulkan driver \
         (Debian and Ubuntu: `apt install libvulkan1 mesa-vulkan-drivers`; macOS: MoltenVK)",
    )
}
