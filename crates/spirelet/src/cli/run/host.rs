//! Gives a host program a device and a standard output.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use spirelet_dispatch::{Bound, Resource};
use spirelet_host::{Call, Machine};
use spirelet_ir::{Error, Op, Result};
use spirelet_lower::compile::LaunchFacts;

use super::session::Session;
use crate::cli::{Failure, Outcome, io};
use crate::{Device, Kernel, Module, RunOptions, RunReport, Target};

struct Host<'a> {
    module: &'a Module,
    target: Option<&'a Target>,
    session: &'a Session<'a>,
    kernels: HashMap<(Op, LaunchFacts), Kernel>,
    /// What stopped the program from outside the interpreter.
    failure: Option<Failure>,
}

pub fn run(module: &Module, main: Op, target: Option<&Target>, session: &Session<'_>) -> Outcome {
    let module = &*module.with_kernels_gathered()?;
    let Module { ir, root, .. } = module;
    let mut machine = Host { module, target, session, kernels: HashMap::new(), failure: None };
    let outcome = spirelet_ir::verify(ir, *root)
        .and_then(|()| spirelet_host::run(ir, *root, main, &mut machine));
    outcome.map_err(|error| machine.failure.unwrap_or_else(|| module.locate(error).into()))
}

impl Host<'_> {
    fn stop(&mut self, failure: Failure) -> Error {
        self.failure = Some(failure);
        Error::new("the program was stopped")
    }

    fn try_launch(&mut self, call: &mut Call) -> Outcome {
        let (signature, device) = (&call.signature, Some(self.session.device()?));
        let kernel = match self.kernels.entry((signature.op, signature.launch)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(Kernel::of_signature(self.module, signature, self.target, device, &[])?)
            }
        };
        self.session.launch(kernel, call.grid, None, |device, options| {
            dispatch(device, kernel, call, options)
        })
    }
}

/// The interpreter has laid the arguments out already, and two of them may share a buffer.
fn dispatch(
    device: &Device,
    kernel: &Kernel,
    call: &mut Call,
    options: &RunOptions<'_>,
) -> crate::Result<RunReport> {
    let (backend, mut buffers) = (device.backend(), Vec::new());
    for bytes in &call.buffers {
        let buffer = backend.buffer(bytes.len())?;
        backend.write(&buffer, bytes)?;
        buffers.push(buffer);
    }
    let places = kernel.parameters().iter().filter_map(|it| it.binding());
    let indices: HashMap<_, _> = places.zip(&call.bound).collect();
    let bindings = kernel.shader.points.iter().filter_map(|point| {
        let resources = vec![Resource::Buffer(**indices.get(&(point.set, point.binding))?)];
        Some(Bound { set: point.set, binding: point.binding, resources })
    });
    let inputs = (&buffers[..], &Vec::from_iter(bindings)[..], &call.push_constants[..]);
    let report = device.dispatch(&kernel.shader, call.grid, inputs, options)?;
    for (buffer, bytes) in buffers.iter().zip(&mut call.buffers) {
        backend.read(buffer, bytes)?;
    }
    Ok(report)
}

impl Machine for Host<'_> {
    fn launch(&mut self, call: &mut Call) -> Result<()> {
        self.try_launch(call).map_err(|failure| match failure {
            // The interpreter puts this at the launch.
            Failure::Input(error) if error.location().is_none() => {
                error.help().into_iter().fold(Error::new(error.message()), Error::with_help)
            }
            other => self.stop(other),
        })
    }

    fn print(&mut self, text: &str) -> Result<()> {
        io::write_text(None, text.as_bytes()).map_err(|failure| self.stop(failure))
    }
}
