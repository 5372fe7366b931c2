//! Why a shader did not run.

use std::fmt;

use ash::prelude::VkResult;
use ash::vk;

/// The result of anything that the driver, the device or the shader can make fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A cause, with the fix where there is one.
#[derive(Clone, Debug)]
pub struct Error {
    /// The cause.
    pub message: String,
    /// The fix.
    pub help: Option<String>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl From<spirelet_words::Error> for Error {
    fn from(error: spirelet_words::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Says what a failed Vulkan call was for.
pub(crate) trait Doing<T> {
    fn doing(self, action: &str) -> Result<T>;
}

impl<T> Doing<T> for VkResult<T> {
    fn doing(self, action: &str) -> Result<T> {
        self.map_err(|code| {
            let error = Error::new(format!("Vulkan failed to {action}: {code:?}"));
            match code {
                vk::Result::ERROR_DEVICE_LOST => {
                    error.with_help("the driver gives up on a kernel that runs too long")
                }
                _ => error,
            }
        })
    }
}
