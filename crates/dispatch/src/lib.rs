//! One description of a kernel's launch, which the CPU device and Vulkan devices both take.
//!
//! A [`Backend`] owns two kinds of long-lived object: buffers, and pipelines that it prepared from
//! a [`Program`]. A [`Dispatch`] ties them together for one launch. All memory is buffers: an image
//! is a [`Texels`] view of one, and a device address points into one.

mod error;
mod interface;
mod resource;

use std::time::Duration;

pub use error::{Error, Result};
pub use interface::{
    BindingPoint, Holds, SubgroupSizes, binding_points, compute_entry, push_block,
};
pub use resource::{Bound, Filter, Resource, Sampler, Texels, Wrap};

/// A device that runs compute shaders.
pub trait Backend {
    /// Memory that stays on the device between launches.
    type Buffer: Send + Sync;
    /// A program that is ready to launch, any number of times.
    type Pipeline: Send + Sync;

    /// A buffer of zeros. A kernel sees its size rounded up to a whole number of words.
    fn buffer(&self, bytes: usize) -> Result<Self::Buffer>;

    /// Overwrites the start of a buffer. `bytes` is no longer than the buffer.
    fn write(&self, buffer: &Self::Buffer, bytes: &[u8]) -> Result<()>;

    /// Copies out the start of a buffer. `bytes` is no longer than the buffer.
    fn read(&self, buffer: &Self::Buffer, bytes: &mut [u8]) -> Result<()>;

    /// What a `PhysicalStorageBuffer` pointer to the buffer's first byte holds. It never changes.
    fn address(&self, buffer: &Self::Buffer) -> Result<u64>;

    /// Does all the work that needs no arguments, or says what the device lacks.
    fn prepare(&self, program: &Program<'_>) -> Result<Self::Pipeline>;

    /// Runs a pipeline, and returns once it has finished.
    fn dispatch(
        &self,
        pipeline: &Self::Pipeline,
        dispatch: &Dispatch<'_, Self::Buffer>,
    ) -> Result<Completion>;
}

/// One compute entry point of a binary.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    /// A binary that has passed the verifier. The default of each specialization constant is its
    /// value.
    pub words: &'a [u32],
    /// The name of the `GLCompute` entry point.
    pub entry: &'a [u8],
    /// The invocations in a workgroup, along each axis.
    pub block_size: [u32; 3],
    /// The subgroup size to run with or else refuse. `None` leaves it to the device.
    pub subgroup_size: Option<u32>,
    /// Whether to look for races, uninitialized memory and accesses beyond a buffer, as errors.
    pub check: bool,
}

/// The arguments of one launch.
pub struct Dispatch<'a, Buffer> {
    /// The number of workgroups along each axis.
    pub grid: [u32; 3],
    /// Each buffer that the kernel can reach, through a descriptor or by its address, once.
    pub buffers: &'a [&'a Buffer],
    /// What each binding that the kernel uses holds, in order of set and binding.
    pub bindings: &'a [Bound],
    /// The bytes of the push constants, from offset 0.
    pub push_constants: &'a [u8],
    /// How long the kernel may run before it is stopped.
    pub timeout: Option<Duration>,
    /// Told, from any thread, of each further number of workgroups that have finished.
    pub progress: Option<&'a (dyn Fn(u64) + Sync)>,
    /// Given the text of each `DebugPrintf`, even if the launch then fails. The text of one
    /// invocation comes in order.
    pub print: &'a (dyn Fn(&str) + Sync),
}

/// What a launch that ran to its end has to say.
#[derive(Clone, Debug, Default)]
pub struct Completion {
    /// How long the device worked, without compilation and transfers.
    pub time: Duration,
    /// What may have made the result other than its author meant.
    pub warnings: Vec<Error>,
}
