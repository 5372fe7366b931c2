//! The environment that a module is meant for.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// An environment that modules are checked against and compiled for.
///
/// ```
/// let target: spirelet::Target = "vulkan1.2".parse()?;
/// assert_eq!(target.to_string(), "vulkan1.2");
/// # Ok::<(), spirelet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Target(pub(crate) spirelet_environment::Target);

impl Target {
    /// The device that a Vulkan Profiles document describes, as `vulkaninfo --json` writes it.
    pub fn from_profile(json: &str) -> Result<Self> {
        spirelet_profiles::read(json, None, Vec::new)
            .map(Self)
            .map_err(|it| Error::new(it.to_string()))
    }
}

impl FromStr for Target {
    type Err = Error;

    /// Reads a name: `spv1.0` to `spv1.6`, `vulkan1.0` to `vulkan1.4`, or one such as `opencl2.0`.
    fn from_str(name: &str) -> Result<Self> {
        spirelet_environment::Target::from_name(name)
            .map(Self)
            .map_err(|it| Error::new(it.to_string()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
