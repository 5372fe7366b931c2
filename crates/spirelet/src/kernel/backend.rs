//! Any [`Backend`] behind one type, so that a device is chosen at run time.

use std::any::Any;
use std::sync::Arc;

use spirelet_dispatch::{Backend, Completion, Dispatch, Error, Program, Result};

/// A buffer or a pipeline of some backend.
pub type Opaque = Arc<dyn Any + Send + Sync>;

/// [`Backend`], with its own types hidden.
pub trait AnyBackend: Send + Sync + std::panic::RefUnwindSafe + std::panic::UnwindSafe {
    fn buffer(&self, bytes: usize) -> Result<Opaque>;
    fn write(&self, buffer: &Opaque, bytes: &[u8]) -> Result<()>;
    fn read(&self, buffer: &Opaque, bytes: &mut [u8]) -> Result<()>;
    fn address(&self, buffer: &Opaque) -> Result<u64>;
    fn prepare(&self, program: &Program<'_>) -> Result<Opaque>;
    fn dispatch(&self, pipeline: &Opaque, dispatch: &Dispatch<'_, Opaque>) -> Result<Completion>;
}

fn revealed<T: 'static>(object: &Opaque) -> Result<&T> {
    object.downcast_ref().ok_or_else(|| Error::new("this belongs to another device"))
}

impl<B> AnyBackend for B
where
    B: Backend<Buffer: 'static, Pipeline: 'static> + Send + Sync,
    B: std::panic::RefUnwindSafe + std::panic::UnwindSafe,
{
    fn buffer(&self, bytes: usize) -> Result<Opaque> {
        Ok(Arc::new(Backend::buffer(self, bytes)?))
    }

    fn write(&self, buffer: &Opaque, bytes: &[u8]) -> Result<()> {
        Backend::write(self, revealed(buffer)?, bytes)
    }

    fn read(&self, buffer: &Opaque, bytes: &mut [u8]) -> Result<()> {
        Backend::read(self, revealed(buffer)?, bytes)
    }

    fn address(&self, buffer: &Opaque) -> Result<u64> {
        Backend::address(self, revealed(buffer)?)
    }

    fn prepare(&self, program: &Program<'_>) -> Result<Opaque> {
        Ok(Arc::new(Backend::prepare(self, program)?))
    }

    fn dispatch(&self, pipeline: &Opaque, dispatch: &Dispatch<'_, Opaque>) -> Result<Completion> {
        let Dispatch { grid, buffers, bindings, push_constants, timeout, progress, print } =
            *dispatch;
        let buffers = &buffers.iter().map(|it| revealed(it)).collect::<Result<Vec<_>>>()?;
        let own = Dispatch { grid, buffers, bindings, push_constants, timeout, progress, print };
        Backend::dispatch(self, revealed(pipeline)?, &own)
    }
}
