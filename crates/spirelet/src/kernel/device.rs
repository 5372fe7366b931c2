//! A Vulkan device that runs kernels.

use std::fmt;
use std::time::Duration;

use spirelet_vulkan::{Dispatch, Driver, Gpu};

use super::array::{Placed, Value};
use super::{Argument, Kernel};
use crate::{Error, Result};

/// A Vulkan device. The driver is loaded when the first one is asked for.
///
/// ```no_run
/// use spirelet::{Argument, Device, Kernel, Module};
///
/// let text = std::fs::read_to_string("examples/saxpy.mlir")?;
/// let saxpy = Kernel::new(&Module::from_text(&text)?)?;
/// let (x, mut y) = ([1.0_f32; 1000], [2.0_f32; 1000]);
/// let arguments = [Argument::scalar(2.5), Argument::input(&x), Argument::in_out(&mut y)];
/// Device::new()?.run(&saxpy, [16, 1, 1], arguments)?;
/// assert_eq!(y, [4.5; 1000]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Device(pub(crate) Gpu);

/// A kernel's arguments, checked and laid out. Making this needs no device.
pub(crate) struct Prepared {
    /// One for each buffer parameter.
    buffers: Vec<Placed>,
    push_constants: Vec<u8>,
}

impl Device {
    /// The device that is likely fastest: a discrete GPU if there is one.
    pub fn new() -> Result<Self> {
        Self::all()?.into_iter().next().ok_or_else(|| Error::new("there is no Vulkan device"))
    }

    /// Every device with Vulkan 1.1 or later, likely fastest first. Having none is an error.
    pub fn all() -> Result<Vec<Self>> {
        Ok(Driver::gpus().map_err(from_vulkan)?.into_iter().map(Self).collect())
    }

    /// The name that the driver gives the device.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Runs `kernel` on a `grid` of workgroups, with one argument for each of its parameters.
    ///
    /// Returns once the results are back, with the time that the device spent in the kernel.
    pub fn run<'a>(
        &self,
        kernel: &Kernel,
        grid: [u32; 3],
        arguments: impl IntoIterator<Item = Argument<'a>>,
    ) -> Result<Duration> {
        let mut arguments: Vec<Argument<'a>> = arguments.into_iter().collect();
        let mut values: Vec<&mut Value> = arguments.iter_mut().map(|it| &mut it.value).collect();
        let time = self.run_prepared(kernel, grid, kernel.prepare(&values)?, &mut values)?;
        arguments.into_iter().for_each(Argument::finish);
        Ok(time)
    }

    /// Runs a kernel, and updates the arrays among the `values` that were prepared.
    pub(crate) fn run_prepared(
        &self,
        kernel: &Kernel,
        grid: [u32; 3],
        mut prepared: Prepared,
        values: &mut [&mut Value],
    ) -> Result<Duration> {
        let bound = kernel.in_binding_order(0..);
        let buffers = prepared.buffers.iter_mut().map(|it| &mut it.bytes[..]).collect();
        let push_constants = &prepared.push_constants;
        let dispatch = &mut Dispatch { grid, buffers, bound: &bound, push_constants };
        let time = self.0.run(&kernel.shader, dispatch).map_err(from_vulkan)?;
        let mut results = prepared.buffers.into_iter();
        for (parameter, value) in kernel.parameters.iter().zip(values) {
            if let (Value::Array(array), Some(_)) = (value, parameter.binding()) {
                results.next().into_iter().for_each(|it| array.update(it, parameter.abi.scalar));
            }
        }
        Ok(time)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.name())
    }
}

impl Kernel {
    /// Fails unless the kernel takes `count` arguments.
    pub(crate) fn check_count(&self, count: usize) -> Result<()> {
        let wanted = self.parameters.len();
        if count == wanted {
            return Ok(());
        }
        let plural = if wanted == 1 { "" } else { "s" };
        let message = format!("`{}` takes {wanted} argument{plural}, but got {count}", self.name);
        Err(Error::new(message).with_help(format!("its signature is `{self}`")))
    }

    /// An error about one argument. The message continues a sentence that starts with it.
    pub(crate) fn argument_error(&self, position: usize, message: impl fmt::Display) -> Error {
        Error::new(format!("argument {position} (`{}`) {message}", self.parameters[position]))
    }

    pub(crate) fn prepare(&self, values: &[&mut Value]) -> Result<Prepared> {
        self.check_count(values.len())?;
        let (mut buffers, mut push_constants) =
            (Vec::new(), vec![0; self.shader.push_bytes() as usize]);
        for (position, (parameter, value)) in self.parameters.iter().zip(values).enumerate() {
            let constants = match (&parameter.abi.buffer, &**value) {
                (None, Value::Scalar(number)) => {
                    number.bits(parameter.abi.scalar).map(|it| vec![it])
                }
                (Some(buffer), Value::Array(array)) => {
                    array.place(parameter, buffer).map(|placed| {
                        let dynamic = placed.dynamic.clone();
                        buffers.push(placed);
                        dynamic
                    })
                }
                (None, Value::Array(_)) => Err("needs a scalar, but got an array".into()),
                (Some(_), Value::Scalar(_)) => Err("needs an array, but got a scalar".into()),
            };
            let constants = constants.map_err(|why| self.argument_error(position, why))?;
            parameter.abi.push(&mut push_constants, &constants);
        }
        Ok(Prepared { buffers, push_constants })
    }

    /// One item for each buffer parameter, put in order of set and binding.
    pub(crate) fn in_binding_order(&self, items: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut pairs =
            Vec::from_iter(self.parameters.iter().filter_map(|it| it.binding()).zip(items));
        pairs.sort_unstable();
        pairs.into_iter().map(|(_, item)| item).collect()
    }
}

fn from_vulkan(error: spirelet_vulkan::Error) -> Error {
    error.help.into_iter().fold(Error::new(error.message), Error::with_help)
}
