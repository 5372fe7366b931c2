//! One run of a pipeline.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::{Device, vk};
use spirelet_dispatch::{Completion, Dispatch, Error, Result};

use crate::commands::Commands;
use crate::descriptors::{COMPUTE, DescriptorSets};
use crate::error::Doing;
use crate::guard::{self, PRINT_COUNT, PRINTED_WORDS, Prints, STRAY_OFFSET};
use crate::logical::{Logical, Owned};
use crate::pipeline::{CompiledPipeline, LaunchShape};
use crate::{GpuBuffer, GpuPipeline};

pub(crate) fn run(
    logical: &Arc<Logical>,
    pipeline: &GpuPipeline,
    dispatch: &Dispatch<'_, GpuBuffer>,
) -> Result<Completion> {
    let physical = &logical.physical;
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let most = physical.limits.max_compute_work_group_count[axis];
        physical.within(&format!("the grid's {name}"), dispatch.grid[axis].into(), most)?;
    }
    let compiled = pipeline.compiled(logical, shape(pipeline, dispatch)?)?;
    let mut sets = DescriptorSets::new(logical, &compiled.set_layouts, &compiled.bindings)?;
    sets.fill(&pipeline.points, &compiled.bindings, dispatch)?;
    let mut mailbox = None;
    if let Some(binding) = compiled.bindings.get(pipeline.points.len()) {
        let new = Mailbox::new(logical, pipeline, &compiled.prints, dispatch)?;
        sets.put_buffer(binding, 0, &mailbox.insert(new).buffer)?;
    }

    let (commands, clock) = (Commands::begin(logical)?, Clock::new(logical)?);
    sets.images.values().for_each(|image| image.fill(&commands));
    commands.barrier(&[]);
    record(&commands, &compiled, &sets.handles, &clock, dispatch);
    commands.barrier(&[]);
    sets.images.values().for_each(|image| image.copy_back(&commands));
    let start = Instant::now();
    commands.finish(dispatch.timeout)?;
    let time = clock.read()?.unwrap_or_else(|| start.elapsed());

    let mut warnings = Vec::new();
    if let Some(mailbox) = mailbox {
        warnings.extend(mailbox.deliver(&compiled.prints, dispatch.print)?);
    }
    if pipeline.has_loops && physical.name.starts_with("llvmpipe") {
        let warning = "lavapipe silently leaves a thread's loops once they have made 65,535 \
                       iterations in all";
        warnings.push(Error::new(warning).with_help("the `cpu` device has no such cap"));
    }
    Ok(Completion { time, warnings })
}

/// Fails unless the launch fills each binding that the kernel uses.
fn shape(pipeline: &GpuPipeline, dispatch: &Dispatch<'_, GpuBuffer>) -> Result<LaunchShape> {
    let mut counts = Vec::new();
    for (position, point) in pipeline.points.iter().enumerate() {
        let (set, binding) = (point.set, point.binding);
        let bound = dispatch.bindings.get(position);
        let bound = bound.filter(|it| (it.set, it.binding) == (set, binding));
        let count = bound.map_or(0, |it| it.resources.len());
        if count == 0 || point.count.is_some_and(|wanted| wanted != count as u64) {
            return Err(Error::new(format!("set {set}, binding {binding} is not filled")));
        }
        counts.push(count);
    }
    let addressed = pipeline.guards_addresses.then_some(dispatch.buffers.len());
    Ok(LaunchShape { counts, addressed, push_bytes: dispatch.push_constants.len() })
}

fn record(
    commands: &Commands,
    compiled: &CompiledPipeline,
    sets: &[vk::DescriptorSet],
    clock: &Clock,
    dispatch: &Dispatch<'_, GpuBuffer>,
) {
    let (device, handle, layout) = (commands.device(), commands.handle, compiled.layout.handle);
    let (point, [x, y, z]) = (vk::PipelineBindPoint::COMPUTE, dispatch.grid);
    // SAFETY: the sets and push constants match the layout, and the grid is within limits.
    unsafe {
        device.cmd_bind_pipeline(handle, point, compiled.pipeline.handle);
        if !sets.is_empty() {
            device.cmd_bind_descriptor_sets(handle, point, layout, 0, sets, &[]);
        }
        if !dispatch.push_constants.is_empty() {
            device.cmd_push_constants(handle, layout, COMPUTE, 0, dispatch.push_constants);
        }
        if compiled.pipeline.logical.physical.is_software() {
            // Such a driver compiles at the first dispatch, so an empty one keeps that off the clock.
            device.cmd_dispatch(handle, 0, 0, 0);
            commands.barrier(&[]);
        }
        clock.stamp(commands, 0);
        device.cmd_dispatch(handle, x, y, z);
        clock.stamp(commands, 1);
    }
}

/// Two timestamps, where the queue can write them.
struct Clock(Option<Owned<vk::QueryPool>>);

impl Clock {
    fn new(logical: &Arc<Logical>) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
        // SAFETY: the queue has timestamps.
        let pool = (logical.physical.timestamp_bits > 0).then(|| unsafe {
            let made = logical.device.create_query_pool(&info.query_count(2), None);
            logical.own("a query pool", made, Device::destroy_query_pool)
        });
        pool.transpose().map(Self)
    }

    fn stamp(&self, commands: &Commands, query: u32) {
        let (device, stage) = (commands.device(), vk::PipelineStageFlags::BOTTOM_OF_PIPE);
        if let Some(pool) = &self.0 {
            // SAFETY: the pool has this query.
            unsafe {
                device.cmd_reset_query_pool(commands.handle, pool.handle, query, 1);
                device.cmd_write_timestamp(commands.handle, stage, pool.handle, query);
            }
        }
    }

    fn read(&self) -> Result<Option<Duration>> {
        let Some(pool) = &self.0 else { return Ok(None) };
        let (Logical { device, physical, .. }, mut ticks) = (&*pool.logical, [0_u64; 2]);
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: both queries have been written.
        unsafe { device.get_query_pool_results(pool.handle, 0, &mut ticks, flags) }
            .doing("read the clock")?;
        let mask = u64::MAX >> (64 - physical.timestamp_bits.min(64));
        let ticks = (ticks[1].wrapping_sub(ticks[0]) & mask) as f64;
        Ok(Some(Duration::from_nanos((ticks * f64::from(physical.limits.timestamp_period)) as u64)))
    }
}

/// The host's side of the buffer that [`guard`] describes.
struct Mailbox {
    buffer: GpuBuffer,
    printed_start: usize,
    _scratch: Option<GpuBuffer>,
}

impl Mailbox {
    fn new(
        logical: &Arc<Logical>,
        pipeline: &GpuPipeline,
        prints: &Prints,
        dispatch: &Dispatch<'_, GpuBuffer>,
    ) -> Result<Self> {
        let addressed = pipeline.guards_addresses.then_some(dispatch.buffers.len());
        let printed_start = guard::printed_start(addressed);
        let room = if pipeline.prints { PRINTED_WORDS + prints.spare_words() } else { 0 };
        let buffer = GpuBuffer::zeroed(logical, 4 * (printed_start + room))?;
        let scratch = addressed.map(|_| GpuBuffer::zeroed(logical, 4)).transpose()?;
        if let Some(scratch) = &scratch {
            let mut head = vec![0, scratch.address()?];
            for buffer in dispatch.buffers {
                head.extend([buffer.address()?, buffer.size]);
            }
            buffer.write(&Vec::from_iter(head.into_iter().flat_map(u64::to_le_bytes)))?;
        }
        Ok(Self { buffer, printed_start, _scratch: scratch })
    }

    fn words(&self, count: usize) -> Result<Vec<u32>> {
        let mut bytes = vec![0; (4 * count).min(self.buffer.size as usize)];
        self.buffer.read(&mut bytes)?;
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// Prints what the kernel printed, and gives any warning.
    fn deliver(&self, prints: &Prints, print: &dyn Fn(&str)) -> Result<Option<Error>> {
        let head = self.words(self.printed_start)?;
        let count = head[PRINT_COUNT] as usize;
        let words = self.words(self.printed_start + count.min(PRINTED_WORDS))?;
        let words = &mut words.into_iter().skip(self.printed_start);
        std::iter::from_fn(|| prints.next_text(words)).for_each(|text| print(&text));
        if let offset @ 1.. = head[STRAY_OFFSET] {
            let error = Error::new("this uses an address that is in none of the kernel's buffers");
            return Err(error.at(offset as usize));
        }
        let lost = format!("the kernel printed over {PRINTED_WORDS} values, and the rest are lost");
        Ok((count > PRINTED_WORDS).then(|| Error::new(lost)))
    }
}
