//! Records commands, submits them, and waits for them.

use std::sync::Arc;
use std::time::Duration;

use ash::Device;
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use spirelet_dispatch::{Error, Result};

use crate::error::Doing;
use crate::logical::{Logical, Owned};

/// A command buffer that is being recorded. Each handle that it is given must be of its device,
/// and must live until [`Self::finish`] returns.
pub(crate) struct Commands {
    pub handle: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
}

impl Commands {
    /// Starts commands that see all that earlier ones wrote.
    pub fn begin(logical: &Arc<Logical>) -> Result<Self> {
        let (device, family) = (&logical.device, logical.physical.queue_family);
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        // SAFETY: the pool frees its command buffer along with itself.
        let commands = unsafe {
            let made = device.create_command_pool(&pool, None);
            let pool = logical.own("a command pool", made, Device::destroy_command_pool)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.handle);
            let handles = device.allocate_command_buffers(&info.command_buffer_count(1));
            let handle = handles.doing("allocate a command buffer")?[0];
            device.begin_command_buffer(handle, &Default::default()).doing("record commands")?;
            Self { handle, pool }
        };
        commands.barrier(&[]);
        Ok(commands)
    }

    pub fn device(&self) -> &Device {
        &self.pool.logical.device
    }

    /// Makes all that follows, and the host, see what was written before.
    pub fn barrier(&self, images: &[vk::ImageMemoryBarrier<'_>]) {
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (before, after) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
        let flags = vk::DependencyFlags::empty();
        // SAFETY: each access is one that its stages can make.
        unsafe {
            let device = self.device();
            device.cmd_pipeline_barrier(self.handle, before, after, flags, &[memory], &[], images);
        }
    }

    /// Submits the commands and waits for them.
    pub fn finish(self, timeout: Option<Duration>) -> Result<()> {
        self.barrier(&[]);
        let (logical, handles) = (&self.pool.logical, [self.handle]);
        let (device, submit) = (self.device(), vk::SubmitInfo::default().command_buffers(&handles));
        let nanoseconds = timeout.and_then(|it| it.as_nanos().try_into().ok()).unwrap_or(u64::MAX);
        let queue = logical.idle_queue()?;
        // SAFETY: this thread holds the queue, and the fence outlives the work.
        unsafe {
            device.end_command_buffer(self.handle).doing("record commands")?;
            let made = device.create_fence(&Default::default(), None);
            let fence = logical.own("a fence", made, Device::destroy_fence)?;
            let outcome = device.queue_submit(*queue, &[submit], fence.handle);
            let outcome =
                outcome.and_then(|()| device.wait_for_fences(&[fence.handle], true, nanoseconds));
            match outcome.inspect_err(|_| logical.abandon()) {
                Err(vk::Result::TIMEOUT) => {
                    let limit = timeout.unwrap_or_default();
                    let error = Error::new(format!("the kernel timed out after {limit:?}"));
                    Err(error.with_help("the `cpu` device says where it was"))
                }
                other => other.doing("finish its work"),
            }
        }
    }
}
