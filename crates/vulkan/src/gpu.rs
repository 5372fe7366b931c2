//! A Vulkan device as a [`Backend`].

use std::sync::{Arc, Mutex, PoisonError};

use ash::vk;
use spirelet_dispatch::{Backend, Completion, Dispatch, Error, Program, Result, SubgroupSizes};
use spirelet_environment::DeviceProfile;

use crate::driver::{Driver, may_have_hardware, missing};
use crate::logical::Logical;
use crate::physical::Physical;
use crate::{GpuBuffer, GpuPipeline, launch};

/// The kinds of device, likely fastest first.
const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete GPU"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated GPU"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual GPU"),
    (vk::PhysicalDeviceType::CPU, "CPU"),
];

/// A Vulkan device that can run compute shaders. It is opened when it is first used.
pub struct Gpu {
    physical: Arc<Physical>,
    logical: Mutex<Option<Arc<Logical>>>,
}

impl Gpu {
    /// Every device that can run compute shaders, likely fastest first. There is at least one.
    pub fn all() -> Result<Vec<Self>> {
        let driver = Arc::new(Driver::load()?);
        // SAFETY: the instance is live.
        let handles = unsafe { driver.instance.enumerate_physical_devices() };
        let mut gpus = Vec::new();
        for handle in handles.map_err(|code| missing(&format!("no device answers ({code:?})")))? {
            let found = Physical::new(&driver, handle)?;
            gpus.extend(found.map(|it| Self { physical: Arc::new(it), logical: Mutex::default() }));
        }
        gpus.sort_by_key(Self::rank);
        if gpus.is_empty() {
            return Err(missing("no device has Vulkan 1.1 and a compute queue"));
        }
        Ok(gpus)
    }

    /// The likely fastest device that has hardware behind it.
    pub fn hardware() -> Option<Self> {
        let all = may_have_hardware().then(Self::all)?.ok()?;
        all.into_iter().find(|it| !it.physical.is_software())
    }

    /// The name that the driver gives the device.
    pub fn name(&self) -> &str {
        &self.physical.name
    }

    /// What it is, such as `discrete GPU`.
    pub fn kind(&self) -> &'static str {
        KINDS.get(self.rank()).map_or("other", |row| row.1)
    }

    /// Its version, features and limits.
    pub fn profile(&self) -> &DeviceProfile {
        &self.physical.profile
    }

    /// The subgroup sizes that a kernel can have.
    pub fn subgroup_sizes(&self) -> SubgroupSizes {
        self.physical.subgroups.sizes
    }

    fn rank(&self) -> usize {
        KINDS.iter().position(|row| row.0 == self.physical.kind).unwrap_or(KINDS.len())
    }

    /// The open device. One that was given up is replaced, and its buffers are lost.
    fn logical(&self) -> Result<Arc<Logical>> {
        let mut kept = self.logical.lock().unwrap_or_else(PoisonError::into_inner);
        let usable = kept.take().filter(|it| !it.is_abandoned());
        Ok(kept.insert(usable.map_or_else(|| Logical::open(&self.physical), Ok)?).clone())
    }
}

impl Backend for Gpu {
    type Buffer = GpuBuffer;
    type Pipeline = GpuPipeline;

    fn buffer(&self, bytes: usize) -> Result<GpuBuffer> {
        GpuBuffer::zeroed(&self.logical()?, bytes)
    }

    fn write(&self, buffer: &GpuBuffer, bytes: &[u8]) -> Result<()> {
        buffer.write(bytes)
    }

    fn read(&self, buffer: &GpuBuffer, bytes: &mut [u8]) -> Result<()> {
        buffer.read(bytes)
    }

    fn address(&self, buffer: &GpuBuffer) -> Result<u64> {
        buffer.address()
    }

    fn prepare(&self, program: &Program<'_>) -> Result<GpuPipeline> {
        GpuPipeline::new(&self.physical, program)
    }

    fn dispatch(
        &self,
        pipeline: &GpuPipeline,
        dispatch: &Dispatch<'_, GpuBuffer>,
    ) -> Result<Completion> {
        let logical = self.logical()?;
        if !dispatch.buffers.iter().all(|it| Arc::ptr_eq(&it.buffer.logical, &logical)) {
            return Err(Error::new(
                "a buffer is another device's, or was lost when a kernel failed",
            ));
        }
        launch::run(&logical, pipeline, dispatch)
    }
}
