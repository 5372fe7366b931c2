//! `run`: a kernel or a host program on a Vulkan device.

mod host;
mod npy;
mod show;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use spirelet_ir::ParseOptions;
use spirelet_lower::compile::Scalar;

use super::table::table;
use super::target::TargetArg;
use super::{Failure, Outcome, io};
use crate::error::Printable;
use crate::kernel::array::{Number, Value};
use crate::{Device, Error, Kernel, Module, Result, Target};
use npy::Npy;

pub const EXAMPLES: &str = "\
Examples:
  spirelet run examples/saxpy.mlir --grid 16 --arg 2.5 --arg x.npy --arg y.npy --save 2=out.npy
  spirelet run shader.spv --grid 8,8 --arg in.npy --arg out.npy --time
  spirelet run examples/host.mlir
  spirelet run --list-devices

A binary or a spirv.module takes its buffers in order of set and binding, then each scalar of its
push constants. A file with a host @main runs that, unless --kernel, --grid or --arg is given.";

#[derive(clap::Args)]
pub struct Arguments {
    /// `gpu` kernels, a host program, a `spirv.module`, or a binary
    file: Option<PathBuf>,

    /// The kernel to run, where there are several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,

    /// The number of workgroups along each axis [default: 1]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_grid)]
    grid: Option<[u32; 3]>,

    /// The next argument: a .npy file for a buffer, or a number, `true` or `false` for a scalar
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    arguments: Vec<PathBuf>,

    /// Write argument N, counted from 0, after the run. Without this, the buffers are printed
    #[arg(long, value_name = "N=FILE.npy", value_parser = parse_save)]
    save: Vec<(usize, PathBuf)>,

    /// The device's number in --list-devices, or a part of its name [default: 0]
    #[arg(long)]
    device: Option<String>,

    /// List the Vulkan devices, and run nothing
    #[arg(long, exclusive = true)]
    list_devices: bool,

    /// Report on standard error how long the device spent in each kernel
    #[arg(long)]
    time: bool,

    #[command(flatten)]
    target: TargetArg,
}

fn parse_grid(text: &str) -> Result<[u32; 3], &'static str> {
    let sizes: Option<Vec<u32>> = text.split(',').map(|it| it.trim().parse().ok()).collect();
    let sizes = sizes.filter(|sizes| sizes.len() <= 3 && !sizes.contains(&0));
    let sizes = sizes.ok_or("expected one to three positive numbers, such as `8,8`")?;
    Ok([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

fn parse_save(text: &str) -> Result<(usize, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
    let parts = parts.and_then(|(position, path)| Some((position.parse().ok()?, path.into())));
    parts.ok_or("expected an argument's number and a file, such as `2=out.npy`")
}

pub fn run(arguments: &Arguments) -> Outcome {
    if arguments.list_devices {
        return io::write_text(None, list(&Device::all()?).as_bytes());
    }
    let (target, name) = (arguments.target.load()?.map(Target), arguments.kernel.as_deref());
    let source = Arc::new(io::read(arguments.file.as_deref())?);
    if source.stands_for_binary() && target.is_some() {
        return Err(Failure::Usage(
            "a binary is already compiled, so it takes no `--target`".into(),
        ));
    }
    if source.stands_for_binary() {
        return run_kernel(&Kernel::read(&source, name)?, arguments);
    }
    let module = Module::parse(source, &ParseOptions::default())?;
    let is_bare = name.is_none() && arguments.grid.is_none() && arguments.arguments.is_empty();
    match spirelet_host::main(&module.ir, module.root) {
        Some(_) if is_bare && !arguments.save.is_empty() => {
            Err(Failure::Usage("a host program has no arguments for `--save` to write".into()))
        }
        Some(main) if is_bare => host::run(&module, main, target.as_ref(), arguments),
        _ => run_kernel(&Kernel::compile(&module, name, target.as_ref())?, arguments),
    }
}

fn run_kernel(kernel: &Kernel, arguments: &Arguments) -> Outcome {
    kernel.check_count(arguments.arguments.len())?;
    let read =
        arguments.arguments.iter().enumerate().map(|(at, text)| read_argument(kernel, at, text));
    let (mut values, files): (Vec<Value>, Vec<Option<Npy>>) = read.collect::<Result<_>>()?;
    if let Some((at, _)) =
        arguments.save.iter().find(|it| !matches!(files.get(it.0), Some(Some(_))))
    {
        let error = Error::new(format!("cannot save argument {at}, which is not a buffer"));
        return Err(error.with_help(format!("arguments count from 0 in `{kernel}`")).into());
    }
    let mut lent: Vec<&mut Value> = values.iter_mut().collect();
    let (prepared, grid) = (kernel.prepare(&lent)?, arguments.grid.unwrap_or([1; 3]));
    let device = arguments.open_device()?;
    arguments.report(&device, kernel, device.run_prepared(kernel, grid, prepared, &mut lent)?);

    if arguments.save.is_empty() {
        return io::write_text(None, show::buffers(kernel, &values).as_bytes());
    }
    for (position, path) in &arguments.save {
        if let (Value::Array(array), Some(file)) = (&values[*position], &files[*position]) {
            io::write_binary(Some(path), &file.with(array))?;
        }
    }
    Ok(())
}

/// An argument's value, and the file that a buffer came from.
fn read_argument(kernel: &Kernel, position: usize, text: &Path) -> Result<(Value, Option<Npy>)> {
    let parameter = &kernel.parameters[position];
    let number = text.to_str().and_then(|text| parse_number(text, parameter.abi.scalar));
    if let Some(number) = number.filter(|_| parameter.binding().is_none() || !text.exists()) {
        return Ok((Value::Scalar(number), None));
    }
    if parameter.binding().is_none() && !text.exists() {
        let message = format!("needs a number, but got `{}`", text.display());
        return Err(kernel.argument_error(position, message));
    }
    let source = io::read(Some(text))?;
    let (file, array) = Npy::read(&source.bytes).map_err(|why| source.error(why))?;
    Ok(match array.shape.as_deref() {
        Some([]) if parameter.binding().is_none() => {
            (Value::Scalar(array.format.read(&array.bytes)), None)
        }
        _ => (Value::Array(array), Some(file)),
    })
}

fn parse_number(text: &str, scalar: Scalar) -> Option<Number> {
    let integer = match (text.to_ascii_lowercase().as_str(), scalar) {
        // Read as an integer, `-0` would lose its sign.
        (_, Scalar::Float(_)) => None,
        ("true", _) => Some(1),
        ("false", _) => Some(0),
        (text, _) => match text.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        },
    };
    integer.map(Number::Int).or_else(|| text.parse().ok().map(Number::Float))
}

fn list(devices: &[Device]) -> String {
    let row = |(number, Device(gpu)): (usize, &Device)| {
        [number.to_string(), gpu.name().into(), gpu.kind().into(), format!("Vulkan {}", gpu.api())]
    };
    table(&Vec::from_iter(devices.iter().enumerate().map(row)), 1)
}

impl Arguments {
    fn open_device(&self) -> Result<Device> {
        let (mut devices, wanted) = (Device::all()?, self.device.as_deref().unwrap_or("0"));
        let is_named = |it: &Device| it.name().to_lowercase().contains(&wanted.to_lowercase());
        let position = wanted.parse().ok().filter(|&number| number < devices.len());
        // A short number is a position, though some name may contain its digits.
        let may_be_name = wanted.parse::<u8>().is_err();
        match position.or_else(|| devices.iter().position(is_named).filter(|_| may_be_name)) {
            Some(position) => Ok(devices.swap_remove(position)),
            None => Err(Error::new(format!("no Vulkan device matches `{wanted}`"))
                .with_help("`spirelet run --list-devices` lists them")),
        }
    }

    fn report(&self, device: &Device, kernel: &Kernel, time: Duration) {
        if self.time {
            let (name, milliseconds) = (Printable(kernel.name()), time.as_secs_f64() * 1e3);
            io::note(&format!("{name}: {milliseconds:.3} ms on {}\n", device.name()));
        }
    }
}
