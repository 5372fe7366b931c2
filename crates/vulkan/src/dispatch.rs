//! One run of a shader: upload, dispatch, download.

use std::time::{Duration, Instant};

use ash::Device;
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use spirelet_needs::Shader;

use crate::buffers::Buffer;
use crate::error::Doing;
use crate::pipeline::{COMPUTE, Pipeline};
use crate::scope::Scope;
use crate::{Gpu, Result};

/// The arguments of one run.
pub struct Dispatch<'a> {
    /// The number of workgroups along each axis.
    pub grid: [u32; 3],
    /// The bytes of each buffer, which the run updates.
    pub buffers: Vec<&'a mut [u8]>,
    /// For each of the shader's bindings, an index into `buffers`. Two may share one.
    pub bound: &'a [usize],
    /// The bytes of the push constants.
    pub push_constants: &'a [u8],
}

/// Runs a shader that has passed its checks.
pub(crate) fn run(
    gpu: &Gpu,
    device: &Device,
    shader: &Shader,
    dispatch: &mut Dispatch<'_>,
) -> Result<Duration> {
    let mut scope = Scope::new(device);
    let buffers = dispatch.buffers.iter().map(|bytes| Buffer::new(gpu, &mut scope, bytes));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let bound = dispatch.bound.iter().take(shader.bindings().len());
    let bound: Vec<_> = bound.map(|&index| buffers[index].on_device).collect();
    let pipeline = Pipeline::new(&mut scope, shader, &bound)?;
    let commands = Commands::begin(gpu, &mut scope)?;

    let upload = (Stage::TRANSFER, Access::TRANSFER_WRITE);
    let kernel = (Stage::COMPUTE_SHADER, Access::SHADER_WRITE);
    buffers.iter().for_each(|it| commands.copy(it.staging, it.on_device, it.size));
    let accesses = Access::SHADER_READ | Access::SHADER_WRITE | Access::UNIFORM_READ;
    commands.barrier(upload, (Stage::COMPUTE_SHADER, accesses));
    commands.dispatch(&pipeline, dispatch);
    // What the kernel leaves alone is read back as the upload wrote it.
    let writers = (upload.0 | kernel.0, upload.1 | kernel.1);
    commands.barrier(writers, (Stage::TRANSFER, Access::TRANSFER_READ | Access::TRANSFER_WRITE));
    buffers.iter().for_each(|it| commands.copy(it.on_device, it.staging, it.size));
    commands.barrier(upload, (Stage::HOST, Access::HOST_READ));

    let time = commands.finish(gpu)?;
    for (buffer, bytes) in buffers.iter().zip(&mut dispatch.buffers) {
        // SAFETY: the scope is live, and `finish` waited for the device.
        unsafe { buffer.read(bytes) };
    }
    Ok(time)
}

/// A command buffer that is being recorded. Every handle that it is given is of the same scope.
struct Commands<'a> {
    device: &'a Device,
    handle: vk::CommandBuffer,
    /// Two timestamps, where the queue can write them.
    clock: Option<vk::QueryPool>,
}

impl<'a> Commands<'a> {
    fn begin(gpu: &Gpu, scope: &mut Scope<'a>) -> Result<Self> {
        let device = scope.device;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family);
        let queries = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
        // SAFETY: the pool frees its command buffer along with itself.
        unsafe {
            let made = device.create_command_pool(&pool, None);
            let pool = scope.own("a command pool", made, Device::destroy_command_pool)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            let handles = device.allocate_command_buffers(&info.command_buffer_count(1));
            let handle = handles.doing("allocate a command buffer")?[0];
            device.begin_command_buffer(handle, &Default::default()).doing("record commands")?;
            let mut clock = None;
            if gpu.timestamp_bits > 0 {
                let made = device.create_query_pool(&queries.query_count(2), None);
                let pool = scope.own("a query pool", made, Device::destroy_query_pool)?;
                device.cmd_reset_query_pool(handle, pool, 0, 2);
                clock = Some(pool);
            }
            Ok(Self { device, handle, clock })
        }
    }

    fn copy(&self, from: vk::Buffer, to: vk::Buffer, size: u64) {
        let all = [vk::BufferCopy::default().size(size)];
        // SAFETY: both buffers have this size.
        unsafe { self.device.cmd_copy_buffer(self.handle, from, to, &all) }
    }

    fn barrier(&self, before: (Stage, Access), after: (Stage, Access)) {
        let all = [vk::MemoryBarrier::default().src_access_mask(before.1).dst_access_mask(after.1)];
        let (commands, flags) = (self.handle, vk::DependencyFlags::empty());
        // SAFETY: each access is one that its stage can make.
        unsafe {
            self.device.cmd_pipeline_barrier(commands, before.0, after.0, flags, &all, &[], &[])
        }
    }

    fn timestamp(&self, query: u32) {
        if let Some(pool) = self.clock {
            // SAFETY: the pool has two queries, and they were reset.
            unsafe {
                self.device.cmd_write_timestamp(self.handle, Stage::BOTTOM_OF_PIPE, pool, query)
            }
        }
    }

    fn dispatch(&self, pipeline: &Pipeline, dispatch: &Dispatch<'_>) {
        let Self { device, handle, .. } = *self;
        let (point, [x, y, z]) = (vk::PipelineBindPoint::COMPUTE, dispatch.grid);
        let Pipeline { layout, ref sets, .. } = *pipeline;
        // SAFETY: the sets and push constants match the layout, and the grid is within limits.
        unsafe {
            device.cmd_bind_pipeline(handle, point, pipeline.handle);
            if !sets.is_empty() {
                device.cmd_bind_descriptor_sets(handle, point, layout, 0, sets, &[]);
            }
            if !dispatch.push_constants.is_empty() {
                device.cmd_push_constants(handle, layout, COMPUTE, 0, dispatch.push_constants);
            }
            self.timestamp(0);
            device.cmd_dispatch(handle, x, y, z);
            self.timestamp(1);
        }
    }

    /// Submits and waits. The time is the dispatch's alone where there are timestamps.
    fn finish(self, gpu: &Gpu) -> Result<Duration> {
        let Self { device, handle, clock } = self;
        let (handles, start, mut ticks) = ([handle], Instant::now(), [0_u64; 2]);
        let submit = vk::SubmitInfo::default().command_buffers(&handles);
        // SAFETY: the device has this queue, and the caller holds it.
        unsafe {
            device.end_command_buffer(handle).doing("record commands")?;
            let queue = device.get_device_queue(gpu.queue_family, 0);
            device.queue_submit(queue, &[submit], vk::Fence::null()).doing("start the kernel")?;
            device.queue_wait_idle(queue).doing("finish the kernel")?;
            let Some(pool) = clock else { return Ok(start.elapsed()) };
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            device.get_query_pool_results(pool, 0, &mut ticks, flags).doing("read the clock")?;
        }
        let ticks = ticks[1].wrapping_sub(ticks[0]) & u64::MAX >> (64 - gpu.timestamp_bits.min(64));
        Ok(Duration::from_nanos((ticks as f64 * f64::from(gpu.limits.timestamp_period)) as u64))
    }
}
