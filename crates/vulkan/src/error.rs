//! Turns Vulkan's result codes into errors.

use ash::prelude::VkResult;
use ash::vk;
use spirelet_dispatch::{Error, Result};

/// Says what a failed Vulkan call was for.
pub(crate) trait Doing<T> {
    fn doing(self, action: &str) -> Result<T>;
}

impl<T> Doing<T> for VkResult<T> {
    fn doing(self, action: &str) -> Result<T> {
        self.map_err(|code| {
            let error = Error::new(format!("Vulkan failed to {action}: {code:?}"));
            match code {
                vk::Result::ERROR_DEVICE_LOST => error.with_help(
                    "the driver gives up on a kernel that runs too long or strays from its memory; \
                     the `cpu` device says where",
                ),
                _ => error,
            }
        })
    }
}
