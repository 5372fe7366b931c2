//! Target environments: a version of SPIR-V, Vulkan or OpenCL, a device, or a plain triple.

use std::fmt;

use spirelet_grammar::vulkan::Enable;
use spirelet_grammar::{Capability, Extension, Version};

use crate::{DeviceProfile, Requirement, Vce, device, opencl};

/// Where a module is meant to run.
#[derive(Clone, Debug)]
pub struct Target {
    name: String,
    kind: Environment,
    allowed: Vce,
}

#[derive(Clone, Debug)]
enum Environment {
    Universal,
    Triple,
    OpenCl(Version),
    OpenGl,
    /// Any device of this version, whatever optional parts it has.
    Vulkan(Version),
    Device(Box<DeviceProfile>),
}

/// Why a name is not a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetError(String);

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TargetError {}

impl Target {
    /// Every name that [`Self::from_name`] accepts.
    pub const NAMES: &[&str] = &[
        "spv1.0",
        "spv1.1",
        "spv1.2",
        "spv1.3",
        "spv1.4",
        "spv1.5",
        "spv1.6",
        "vulkan1.0",
        "vulkan1.1",
        "vulkan1.1spv1.4",
        "vulkan1.2",
        "vulkan1.3",
        "vulkan1.4",
        "opencl1.2",
        "opencl2.0",
        "opencl2.1",
        "opencl2.2",
        "opencl3.0",
        "opencl1.2embedded",
        "opencl2.0embedded",
        "opencl2.1embedded",
        "opencl2.2embedded",
        "opengl4.0",
        "opengl4.1",
        "opengl4.2",
        "opengl4.3",
        "opengl4.5",
    ];

    /// The target with a name such as `spv1.3`, `vulkan1.1` or `opencl2.2`.
    pub fn from_name(name: &str) -> Result<Self, TargetError> {
        let digits: Vec<u8> = name.bytes().filter(u8::is_ascii_digit).map(|d| d - b'0').collect();
        let (Some(&[major, minor]), true) = (digits.first_chunk(), Self::NAMES.contains(&name))
        else {
            return Err(TargetError(format!(
                "unknown target `{}`: expected spv1.0 to spv1.6, vulkan1.0 to vulkan1.4, \
                 opencl1.2 to opencl3.0, opengl4.0 to opengl4.5, or a Vulkan Profiles .json file",
                name.escape_debug()
            )));
        };
        let version = Version::new(major, minor);
        let (kind, allowed) = if name.starts_with("spv") {
            (Environment::Universal, Vce::new(version, Capability::all(), Extension::all()))
        } else if name.starts_with("opencl") {
            let mut allowed = opencl::allowed(version);
            if name.ends_with("embedded") {
                // The embedded profile has no 64-bit integers.
                let is_wide = |it| matches!(it, Capability::Int64 | Capability::Int64Atomics);
                allowed.capabilities =
                    allowed.capabilities.iter().filter(|&it| !is_wide(it)).collect();
            }
            (Environment::OpenCl(version), allowed)
        } else if name.starts_with("opengl") {
            (Environment::OpenGl, Vce::new(Version::V1_0, Capability::all(), Extension::all()))
        } else {
            let spirv = if name.ends_with("spv1.4") {
                Version::V1_4
            } else {
                device::newest_spirv(version)
            };
            (
                Environment::Vulkan(version),
                device::enabled_by(spirv, |e| device::is_possible(version, e)),
            )
        };
        Ok(Self { name: name.to_owned(), kind, allowed })
    }

    /// The target that is one Vulkan device.
    pub fn from_device(name: String, device: DeviceProfile) -> Self {
        Self { name, allowed: device.vce(), kind: Environment::Device(Box::new(device)) }
    }

    /// The target that allows a triple, as `#spirv.target_env` gives it. A capability
    /// brings along the extension that defines it.
    pub fn from_vce(vce: Vce) -> Self {
        let mut allowed = vce.with_absorbed_extensions();
        for own in vce.capabilities.iter().filter_map(Requirement::to_declare) {
            if let Requirement::Since(_, any) = own
                && !allowed.meets(own)
            {
                allowed.extensions.extend(any.iter().copied());
            }
        }
        Self { name: "spirv.target_env".to_owned(), kind: Environment::Triple, allowed }
    }

    /// All that a module may declare. For a version of an API, that includes the optional parts.
    pub fn allowed(&self) -> &Vce {
        &self.allowed
    }

    /// What every device of this target has.
    pub fn baseline(&self) -> Vce {
        let version = self.allowed.version;
        match self.kind {
            Environment::Universal | Environment::OpenGl => {
                Vce::new(version, [Capability::Shader], []).with_absorbed_extensions()
            }
            Environment::OpenCl(opencl) => {
                let full = opencl::baseline(opencl);
                let allowed =
                    full.capabilities.iter().filter(|&it| self.allowed.capabilities.contains(it));
                Vce { capabilities: allowed.collect(), ..full }
            }
            Environment::Vulkan(api) => Vce { version, ..DeviceProfile::minimal(api).vce() },
            Environment::Triple | Environment::Device(_) => self.allowed,
        }
    }

    /// The version of Vulkan, for a Vulkan target.
    pub fn vulkan(&self) -> Option<Version> {
        match &self.kind {
            Environment::Vulkan(api) => Some(*api),
            Environment::Device(device) => Some(device.api),
            _ => None,
        }
    }

    /// Whether this is a version of Vulkan or a Vulkan device.
    pub fn is_vulkan(&self) -> bool {
        self.vulkan().is_some()
    }

    /// Whether this is a version of OpenCL.
    pub fn is_opencl(&self) -> bool {
        matches!(self.kind, Environment::OpenCl(_))
    }

    /// Whether this is a version of OpenGL.
    pub fn is_opengl(&self) -> bool {
        matches!(self.kind, Environment::OpenGl)
    }

    /// The device, for a target that came from one or from a profile.
    pub fn device(&self) -> Option<&DeviceProfile> {
        match &self.kind {
            Environment::Device(device) => Some(device),
            _ => None,
        }
    }

    /// Whether an extension that the tables do not know could be supported.
    pub fn allows_unknown_extensions(&self) -> bool {
        matches!(self.kind, Environment::Universal | Environment::OpenCl(_) | Environment::OpenGl)
    }

    /// Whether some device of this target can have `enable`. Outside Vulkan nothing says no.
    pub fn allows_feature(&self, enable: &Enable) -> bool {
        match &self.kind {
            Environment::Vulkan(api) => device::is_possible(*api, enable),
            Environment::Device(device) => device.has(enable),
            _ => true,
        }
    }

    /// Whether every device of this target has the Vulkan feature called `name`.
    pub fn has_feature(&self, name: &str) -> bool {
        match &self.kind {
            Environment::Vulkan(api) => {
                Enable::mandatory_features(*api).any(|feature| feature == name)
            }
            Environment::Device(device) => device.features.contains(name),
            _ => false,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl std::str::FromStr for Target {
    type Err = TargetError;

    fn from_str(name: &str) -> Result<Self, TargetError> {
        Self::from_name(name)
    }
}
