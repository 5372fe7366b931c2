//! Buffers in the device's own memory, which the host reaches through a staging buffer.
//!
//! A staged copy costs a trip through the queue, which is most of a small launch. So where memory
//! is unified, the host reaches a small buffer directly. Large ones are staged on every device,
//! which keeps the path that discrete GPUs need under test on any machine.

use std::sync::Arc;

use ash::Device;
use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};
use spirelet_dispatch::{Error, Result};

use crate::commands::Commands;
use crate::error::Doing;
use crate::guard::REACH_BYTES;
use crate::logical::{Logical, Owned};

/// A larger transfer goes in pieces, since memory that the host can reach may be scarce.
const STAGING_BYTES: usize = 64 << 20;

/// The most that a buffer holds if the host reaches it directly.
const DIRECT_BYTES: usize = 64 << 10;

const VISIBLE: Memory =
    Memory::from_raw(Memory::HOST_VISIBLE.as_raw() | Memory::HOST_COHERENT.as_raw());

/// The kinds of memory for what stays on the device, best first.
pub(crate) const ON_DEVICE: &[Memory] = &[Memory::DEVICE_LOCAL, Memory::empty()];

/// Memory that stays on a Vulkan device.
pub struct GpuBuffer {
    pub(crate) buffer: Owned<vk::Buffer>,
    memory: Owned<vk::DeviceMemory>,
    /// A whole number of words, since kernels reach narrow elements through their words.
    pub(crate) size: u64,
    /// Whether the host can map its memory.
    is_visible: bool,
}

impl GpuBuffer {
    pub(crate) fn zeroed(logical: &Arc<Logical>, bytes: usize) -> Result<Self> {
        let mut usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER;
        if logical.physical.has_addresses() {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        let unified = VISIBLE | Memory::HOST_CACHED | Memory::DEVICE_LOCAL;
        if bytes <= DIRECT_BYTES
            && let Ok(buffer) = Self::new(logical, bytes, usage, &[unified])
        {
            return buffer.mapped(|memory| memory.fill(0)).map(|()| buffer);
        }
        let (buffer, commands) =
            (Self::new(logical, bytes, usage, ON_DEVICE)?, Commands::begin(logical)?);
        // SAFETY: the buffer is this device's, and has this size.
        unsafe {
            logical.device.cmd_fill_buffer(commands.handle, buffer.handle(), 0, buffer.size, 0);
        }
        commands.finish(None)?;
        Ok(buffer)
    }

    fn new(logical: &Arc<Logical>, bytes: usize, usage: Usage, kinds: &[Memory]) -> Result<Self> {
        let size = (bytes as u64).clamp(4, u64::MAX / 2).next_multiple_of(4);
        let usage = usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let (device, info) = (&logical.device, vk::BufferCreateInfo::default().size(size));
        let has_address = usage.contains(Usage::SHADER_DEVICE_ADDRESS);
        // SAFETY: the size is not zero, and the memory is of a kind that the buffer asked for.
        unsafe {
            let made = device.create_buffer(&info.usage(usage), None);
            let buffer = logical.own("a buffer", made, Device::destroy_buffer)?;
            let mut needs = device.get_buffer_memory_requirements(buffer.handle);
            // The guard on addresses looks only at where an access starts.
            if has_address && logical.physical.is_software() {
                needs.size += REACH_BYTES;
            }
            let memory = allocate(logical, needs, kinds, has_address)?;
            device.bind_buffer_memory(buffer.handle, memory.handle, 0).doing("bind memory")?;
            let is_visible = kinds.iter().all(|it| it.contains(VISIBLE));
            Ok(Self { buffer, memory, size, is_visible })
        }
    }

    pub(crate) fn handle(&self) -> vk::Buffer {
        self.buffer.handle
    }

    pub(crate) fn address(&self) -> Result<u64> {
        let Logical { device, physical, .. } = &*self.buffer.logical;
        if !physical.has_addresses() {
            return Err(Error::new(format!("{} has no buffer addresses", physical.name)));
        }
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.handle());
        // SAFETY: the feature is on, and the buffer was made for it.
        Ok(unsafe { device.get_buffer_device_address(&info) })
    }

    pub(crate) fn write(&self, bytes: &[u8]) -> Result<()> {
        let Some(staging) = self.staging(bytes.len())? else {
            return self.mapped(|memory| memory[..bytes.len()].copy_from_slice(bytes));
        };
        for (index, piece) in bytes.chunks(STAGING_BYTES).enumerate() {
            staging.write(piece)?;
            let region = vk::BufferCopy::default().dst_offset((index * STAGING_BYTES) as u64);
            staging.copy_to(self, region.size(piece.len() as u64))?;
        }
        Ok(())
    }

    pub(crate) fn read(&self, bytes: &mut [u8]) -> Result<()> {
        let Some(staging) = self.staging(bytes.len())? else {
            return self.mapped(|memory| bytes.copy_from_slice(&memory[..bytes.len()]));
        };
        for (index, piece) in bytes.chunks_mut(STAGING_BYTES).enumerate() {
            let region = vk::BufferCopy::default().src_offset((index * STAGING_BYTES) as u64);
            self.copy_to(&staging, region.size(piece.len() as u64))?;
            staging.read(piece)?;
        }
        Ok(())
    }

    /// A visible buffer for a transfer of this length, unless this one is visible itself.
    fn staging(&self, length: usize) -> Result<Option<Self>> {
        if length as u64 > self.size {
            return Err(Error::new(format!("the buffer has {} bytes, not {length}", self.size)));
        }
        let (logical, kinds) = (&self.buffer.logical, [VISIBLE | Memory::HOST_CACHED, VISIBLE]);
        let new = || Self::new(logical, length.min(STAGING_BYTES), Usage::empty(), &kinds);
        (!self.is_visible).then(new).transpose()
    }

    /// Lends the bytes of a visible buffer.
    fn mapped(&self, access: impl FnOnce(&mut [u8])) -> Result<()> {
        let (logical, memory) = (&self.buffer.logical, self.memory.handle);
        let _queue = logical.idle_queue()?;
        // SAFETY: the memory is visible and at least this long. While this thread holds the queue,
        // no kernel runs and no other thread maps anything.
        unsafe {
            let start = logical.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default());
            let start = start.doing("map a buffer")?.cast();
            access(std::slice::from_raw_parts_mut(start, self.size as usize));
            logical.device.unmap_memory(memory);
        }
        Ok(())
    }

    fn copy_to(&self, to: &Self, region: vk::BufferCopy) -> Result<()> {
        let commands = Commands::begin(&self.buffer.logical)?;
        // SAFETY: the region lies within both buffers, and is not empty.
        unsafe {
            commands.device().cmd_copy_buffer(
                commands.handle,
                self.handle(),
                to.handle(),
                &[region],
            );
        }
        commands.finish(None)
    }
}

/// Memory of the first kind among `kinds` whose heap has room for it.
pub(crate) fn allocate(
    logical: &Arc<Logical>,
    needs: vk::MemoryRequirements,
    kinds: &[Memory],
    has_address: bool,
) -> Result<Owned<vk::DeviceMemory>> {
    let Logical { device, physical, .. } = &**logical;
    let mut failure = Error::new(format!("{} has no room for {} bytes", physical.name, needs.size));
    for index in candidates(&physical.memory, needs, kinds) {
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        let info = if has_address { info.push_next(&mut addressed) } else { info };
        // SAFETY: the device has this type of memory, in a heap that is large enough.
        unsafe {
            let made = device.allocate_memory(&info.memory_type_index(index), None);
            match logical.own(&format!("{} bytes of memory", needs.size), made, Device::free_memory)
            {
                Ok(memory) => return Ok(memory),
                Err(error) => failure = error,
            }
        }
    }
    Err(failure)
}

/// The memory types to try, best first. A heap that is full for one type is full for all, so each
/// heap has one.
fn candidates(
    memory: &vk::PhysicalDeviceMemoryProperties,
    needs: vk::MemoryRequirements,
    kinds: &[Memory],
) -> Vec<u32> {
    let special = Memory::PROTECTED | Memory::LAZILY_ALLOCATED | Memory::DEVICE_COHERENT_AMD;
    let (mut found, mut heaps) = (Vec::new(), Vec::new());
    for &wanted in kinds {
        for (index, it) in (0..).zip(memory.memory_types_as_slice()) {
            if needs.memory_type_bits >> index & 1 == 1
                && it.property_flags.contains(wanted)
                && !it.property_flags.intersects(special)
                && memory.memory_heaps[it.heap_index as usize].size >= needs.size
                && !heaps.contains(&it.heap_index)
            {
                found.push(index);
                heaps.push(it.heap_index);
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_heap_is_followed_by_another() {
        let (local, host) = (Memory::DEVICE_LOCAL, Memory::HOST_VISIBLE);
        let types = [(local, 0), (local, 0), (host, 1), (local | host, 2), (host, 1)];
        let types =
            types.map(|(property_flags, heap_index)| vk::MemoryType { property_flags, heap_index });
        let heaps = [1000, 1000, 10].map(|size| vk::MemoryHeap::default().size(size));
        let memory =
            vk::PhysicalDeviceMemoryProperties::default().memory_types(&types).memory_heaps(&heaps);
        let needs = |size| vk::MemoryRequirements::default().size(size).memory_type_bits(!0);
        assert_eq!(candidates(&memory, needs(100), ON_DEVICE), [0, 2]);
        assert_eq!(candidates(&memory, needs(10), ON_DEVICE), [0, 3, 2]);
    }
}
