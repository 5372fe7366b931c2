//! Gives a host program a device and a standard output.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use spirelet_host::{Call, Machine};
use spirelet_ir::{Error, Op, Result};
use spirelet_lower::compile::Launch;
use spirelet_vulkan::Dispatch;

use super::Arguments;
use crate::cli::{Failure, Outcome, io};
use crate::{Device, Kernel, Module, Target};

struct Host<'a> {
    module: &'a Module,
    target: Option<&'a Target>,
    arguments: &'a Arguments,
    /// Opened by the first launch.
    device: Option<Device>,
    kernels: HashMap<(Op, Launch), Kernel>,
    /// What stopped the program, when that has no place in its text.
    failure: Option<Failure>,
}

pub fn run(module: &Module, main: Op, target: Option<&Target>, arguments: &Arguments) -> Outcome {
    let Module { ir, root, .. } = module;
    let mut machine =
        Host { module, target, arguments, device: None, kernels: HashMap::new(), failure: None };
    let outcome = spirelet_ir::verify(ir, *root)
        .and_then(|()| spirelet_host::run(ir, *root, main, &mut machine));
    outcome.map_err(|error| machine.failure.unwrap_or_else(|| module.locate(error).into()))
}

impl Host<'_> {
    fn stop(&mut self, failure: Failure) -> Error {
        self.failure = Some(failure);
        Error::new("the program was stopped")
    }
}

impl Machine for Host<'_> {
    fn launch(&mut self, call: &mut Call) -> Result<()> {
        let device = match self.device.take() {
            Some(device) => device,
            None => self.arguments.open_device().map_err(|error| self.stop(error.into()))?,
        };
        let Call { signature, grid, buffers, bound, push_constants } = call;
        let kernel = match self.kernels.entry((signature.op, signature.launch)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(Kernel::of(self.module, signature, self.target.map(|it| &it.0))?)
            }
        };
        let bound = &kernel.in_binding_order(bound.iter().copied());
        let buffers = buffers.iter_mut().map(Vec::as_mut_slice).collect();
        let time = device
            .0
            .run(&kernel.shader, &mut Dispatch { grid: *grid, buffers, bound, push_constants });
        let time =
            time.map_err(|it| it.help.into_iter().fold(Error::new(it.message), Error::with_help))?;
        self.arguments.report(&device, kernel, time);
        self.device = Some(device);
        Ok(())
    }

    fn print(&mut self, text: &str) -> Result<()> {
        io::write_text(None, text.as_bytes()).map_err(|failure| self.stop(failure))
    }
}
