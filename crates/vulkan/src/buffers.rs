//! Buffers in the device's own memory, each with a twin that the host can reach.
//!
//! Devices with unified memory could skip the twin. They use it too, so that the path which
//! discrete GPUs need is the one that every machine tests.

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};

use crate::error::Doing;
use crate::scope::Scope;
use crate::{Error, Gpu, Result};

pub(crate) struct Buffer {
    pub(crate) on_device: vk::Buffer,
    pub(crate) staging: vk::Buffer,
    /// A whole number of words, since kernels reach narrow elements through their words.
    pub(crate) size: u64,
    /// The staging buffer's memory, valid until its scope ends.
    mapped: *mut u8,
}

impl Buffer {
    /// A buffer whose staging twin holds `contents`.
    pub(crate) fn new(gpu: &Gpu, scope: &mut Scope<'_>, contents: &[u8]) -> Result<Self> {
        let size = contents.len().next_multiple_of(4).max(4);
        let copies = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let usage = copies | Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER;
        let (on_device, _) =
            allocate(gpu, scope, size, usage, &[Memory::DEVICE_LOCAL, Memory::empty()])?;
        let visible = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        let (staging, memory) =
            allocate(gpu, scope, size, copies, &[visible | Memory::HOST_CACHED, visible])?;
        // SAFETY: the memory is host-visible, unmapped, and at least `size` bytes long.
        let mapped = unsafe {
            let mapped = scope.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default());
            let mapped = mapped.doing("map a buffer")?.cast::<u8>();
            mapped.copy_from_nonoverlapping(contents.as_ptr(), contents.len());
            mapped.add(contents.len()).write_bytes(0, size - contents.len());
            mapped
        };
        Ok(Self { on_device, staging, size: size as u64, mapped })
    }

    /// Copies the staging twin over the contents that the buffer was made from.
    ///
    /// # Safety
    ///
    /// The buffer's scope is live, and the device has finished writing.
    pub(crate) unsafe fn read(&self, contents: &mut [u8]) {
        let length = contents.len().min(self.size as usize);
        // SAFETY: the mapping holds `size` initialized bytes.
        unsafe { self.mapped.copy_to_nonoverlapping(contents.as_mut_ptr(), length) }
    }
}

/// A buffer in the first kind of memory among `choices` that has room for it.
fn allocate(
    gpu: &Gpu,
    scope: &mut Scope<'_>,
    size: usize,
    usage: Usage,
    choices: &[Memory],
) -> Result<(vk::Buffer, vk::DeviceMemory)> {
    let device = scope.device;
    let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
    // SAFETY: the buffer is this device's, and its size is not zero.
    let (buffer, needs) = unsafe {
        let made = device.create_buffer(&info, None);
        let buffer = scope.own("a buffer", made, ash::Device::destroy_buffer)?;
        (buffer, device.get_buffer_memory_requirements(buffer))
    };
    let special = Memory::PROTECTED | Memory::LAZILY_ALLOCATED | Memory::DEVICE_COHERENT_AMD;
    let mut failure = Error::new(format!("{} has no memory for {size} bytes", gpu.name()));
    for &wanted in choices {
        let mut kinds = (0..).zip(gpu.memory.memory_types_as_slice());
        let Some((index, _)) = kinds.find(|(index, kind)| {
            needs.memory_type_bits >> index & 1 == 1
                && kind.property_flags.contains(wanted)
                && !kind.property_flags.intersects(special)
                && gpu.memory.memory_heaps[kind.heap_index as usize].size >= needs.size
        }) else {
            continue;
        };
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        // SAFETY: the kind and size of the memory are those that the buffer asked for.
        unsafe {
            let made = device.allocate_memory(&info.memory_type_index(index), None);
            match scope.own(&format!("{size} bytes of memory"), made, ash::Device::free_memory) {
                Ok(memory) => {
                    device.bind_buffer_memory(buffer, memory, 0).doing("bind memory")?;
                    return Ok((buffer, memory));
                }
                Err(error) => failure = error,
            }
        }
    }
    Err(failure)
}
