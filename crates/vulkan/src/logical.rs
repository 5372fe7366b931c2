//! An open device, and the objects that belong to it.

use std::ffi::CString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::prelude::VkResult;
use ash::vk;
use spirelet_dispatch::{Error, Result};

use crate::error::Doing;
use crate::features::{self, Chain};
use crate::physical::Physical;

pub(crate) struct Logical {
    pub device: ash::Device,
    pub physical: Arc<Physical>,
    /// Vulkan does not synchronize a queue.
    queue: Mutex<vk::Queue>,
    is_abandoned: AtomicBool,
}

impl Logical {
    pub fn open(physical: &Arc<Physical>) -> Result<Arc<Self>> {
        let names = features::extensions(&physical.profile, &physical.features);
        let names = Vec::from_iter(names.into_iter().filter_map(|name| CString::new(name).ok()));
        let pointers = Vec::from_iter(names.iter().map(|name| name.as_ptr()));
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(physical.queue_family);
        let queues = [queue.queue_priorities(&[1.0])];
        let device = Chain::of(&physical.features).linked(|features| {
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            let info = info.enabled_extension_names(&pointers).push_next(features);
            // SAFETY: the device has all that is asked for, and `info` outlives the call.
            unsafe { physical.driver.instance.create_device(physical.handle, &info, None) }
        });
        let device = device.doing("open the device")?;
        // SAFETY: the device was made with this queue.
        let queue = Mutex::new(unsafe { device.get_device_queue(physical.queue_family, 0) });
        Ok(Arc::new(Self { device, physical: physical.clone(), queue, is_abandoned: false.into() }))
    }

    /// The queue. Whoever submits work holds it until that is done, so the device is now idle.
    pub fn idle_queue(&self) -> Result<MutexGuard<'_, vk::Queue>> {
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        match self.is_abandoned() {
            true => Err(Error::new("the device was given up after an earlier kernel failed")),
            false => Ok(queue),
        }
    }

    /// Gives up on a device that may still be working. Vulkan cannot stop a kernel, so neither the
    /// device nor any of its objects is ever destroyed.
    pub fn abandon(self: &Arc<Self>) {
        self.is_abandoned.store(true, Ordering::SeqCst);
        std::mem::forget(Arc::clone(self));
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::SeqCst)
    }

    /// Takes charge of what a call made, or reports why it failed to make a `what`.
    ///
    /// # Safety
    ///
    /// The object belongs to this device, and `destroy` is the call that frees it.
    pub unsafe fn own<T: Copy>(
        self: &Arc<Self>,
        what: &str,
        made: VkResult<T>,
        destroy: Destroy<T>,
    ) -> Result<Owned<T>> {
        Ok(Owned { handle: made.doing(&format!("create {what}"))?, logical: self.clone(), destroy })
    }
}

impl Drop for Logical {
    fn drop(&mut self) {
        // SAFETY: each object holds its device, so none is left.
        unsafe { self.device.destroy_device(None) }
    }
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

/// A Vulkan object that is destroyed when it is dropped.
pub(crate) struct Owned<T: Copy> {
    pub handle: T,
    pub logical: Arc<Logical>,
    destroy: Destroy<T>,
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.logical.is_abandoned() {
            // SAFETY: whoever submits work waits for it while they borrow its objects, or else
            // abandons the device.
            unsafe { (self.destroy)(&self.logical.device, self.handle, None) }
        }
    }
}
