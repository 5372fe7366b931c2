//! Destroys the Vulkan objects of one run, however the run ends.

use ash::prelude::VkResult;
use ash::vk;

use crate::Result;
use crate::error::Doing;

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

/// Owns objects of one device, and destroys the newest first.
pub(crate) struct Scope<'a> {
    pub(crate) device: &'a ash::Device,
    owned: Vec<Box<dyn FnOnce() + 'a>>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(device: &'a ash::Device) -> Self {
        Self { device, owned: Vec::new() }
    }

    /// Takes charge of what a call made, or reports why it failed to make a `what`.
    ///
    /// # Safety
    ///
    /// The object belongs to this scope's device, and `destroy` is the call that frees it.
    pub(crate) unsafe fn own<T: Copy + 'a>(
        &mut self,
        what: &str,
        made: VkResult<T>,
        destroy: Destroy<T>,
    ) -> Result<T> {
        let (device, object) = (self.device, made.doing(&format!("create {what}"))?);
        // SAFETY: `drop` waits until the device has stopped using the object.
        self.owned.push(Box::new(move || unsafe { destroy(device, object, None) }));
        Ok(object)
    }
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        // SAFETY: the run holds the only queue. A lost device counts as idle.
        let _ = unsafe { self.device.device_wait_idle() };
        self.owned.drain(..).rev().for_each(|destroy| destroy());
    }
}
