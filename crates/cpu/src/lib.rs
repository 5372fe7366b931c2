//! The device that runs compute shaders on the processor, and says where they go wrong.
//!
//! It is an interpreter that pays for each instruction once for a whole workgroup. `decode` turns
//! an entry point into a [`Routine`], whose steps work on *rows*: arrays with one word for each
//! invocation. `arrange` makes that ready to run, and `run` spreads the workgroups over the threads
//! of rayon's current pool. What each instruction computes is the `eval` crate's to say.

mod arrange;
mod buffer;
mod decode;
pub mod limits;
mod routine;
mod run;

use spirelet_dispatch::{Backend, Completion, Dispatch, Program, Result};

pub use buffer::CpuBuffer;
pub use routine::Routine;

/// The processor, as a device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu;

impl Backend for Cpu {
    type Buffer = CpuBuffer;
    type Pipeline = Routine;

    fn buffer(&self, bytes: usize) -> Result<CpuBuffer> {
        CpuBuffer::zeroed(bytes)
    }

    fn write(&self, buffer: &CpuBuffer, bytes: &[u8]) -> Result<()> {
        buffer.write(bytes);
        Ok(())
    }

    fn read(&self, buffer: &CpuBuffer, bytes: &mut [u8]) -> Result<()> {
        buffer.read(bytes);
        Ok(())
    }

    fn address(&self, buffer: &CpuBuffer) -> Result<u64> {
        Ok(u64::from(buffer.number) << 32)
    }

    fn prepare(&self, program: &Program<'_>) -> Result<Routine> {
        let mut routine = decode::decode(program)?;
        arrange::arrange(&mut routine);
        Ok(routine)
    }

    fn dispatch(
        &self,
        routine: &Routine,
        dispatch: &Dispatch<'_, CpuBuffer>,
    ) -> Result<Completion> {
        run::run(routine, dispatch)
    }
}
