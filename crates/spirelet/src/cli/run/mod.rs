//! `run`: a kernel or a host program on a device.

mod archive;
mod host;
mod npy;
mod picture;
mod results;
mod session;
mod show;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

use spirelet_ir::ParseOptions;

use self::results::Save;
use self::session::{DeviceArguments, Session};
use self::values::SamplerChoice;
use super::spec::SpecArg;
use super::table::table;
use super::target::TargetArg;
use super::{Failure, Outcome, io};
use crate::kernel::launch;
use crate::{Device, Kernel, Module, Target};

pub const EXAMPLES: &str = "\
Examples:
  spirelet run examples/saxpy.mlir --arg a=2.5 --arg x=1,2,3 --arg y=zeros:3
  spirelet run examples/saxpy.mlir --grid 16 --arg 2.5 --arg x.npy --arg y.npy --save 2=out.npy
  spirelet run blur.spv --grid 32,32 --arg photo=in.png --arg result=zeros:256x256 --save result=out.png
  spirelet run softmax.spv --spec BLOCK_SIZE=64 --arg inputs.npz --save outputs.npz --check
  spirelet run examples/host.mlir
  spirelet run --list-devices

Without names, a binary or a spirv.module takes its buffers and images in order of set and binding, then each
scalar of its push constants. A file with a host @main runs that, unless --kernel, --grid or --arg is given.";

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

    /// An argument, by name or as the next one: a number, a .npy, .npz or .png file, `zeros:SHAPE`,
    /// or a list of these with commas
    #[arg(long = "arg", value_name = "[NAME=]VALUE", allow_hyphen_values = true)]
    arguments: Vec<PathBuf>,

    /// How one sampler or all of them read: `nearest` or `linear`, and `clamp`, `repeat`, `mirror`
    /// or `border` [default: linear,clamp]
    #[arg(long, value_name = "[NAME=]FILTER[,WRAP]")]
    sampler: Vec<SamplerChoice>,

    /// Write an argument after the run, by name or by position from 0, as .npy or .png. A lone .npz
    /// file gets them all. Without this, the buffers are printed
    #[arg(long, value_name = "NAME=FILE")]
    save: Vec<Save>,

    #[command(flatten)]
    spec: SpecArg,

    #[command(flatten)]
    device: DeviceArguments,

    /// Run N times from the same inputs, and report the best and the median time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,

    /// List the devices, and run nothing
    #[arg(long, exclusive = true)]
    list_devices: bool,

    #[command(flatten)]
    target: TargetArg,
}

fn parse_grid(text: &str) -> Result<[u32; 3], &'static str> {
    let sizes: Option<Vec<u32>> = text.split(',').map(|it| it.trim().parse().ok()).collect();
    let sizes = sizes.filter(|sizes| sizes.len() <= 3 && !sizes.contains(&0));
    let sizes = sizes.ok_or("expected one to three positive numbers, such as `8,8`")?;
    Ok([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

pub fn run(arguments: &Arguments) -> Outcome {
    if arguments.list_devices {
        return io::write_text(None, list(&Device::all()?).as_bytes());
    }
    let (target, name) = (arguments.target.load()?.map(Target), arguments.kernel.as_deref());
    let (source, settings) =
        (Arc::new(io::read(arguments.file.as_deref())?), &arguments.spec.settings);
    let session = &Session::new(&arguments.device);
    let usage = |message: &str| Err(Failure::Usage(message.into()));
    if source.stands_for_binary() {
        return match target {
            Some(_) => usage("a binary is already compiled, so it takes no `--target`"),
            None => run_kernel(&Kernel::read(source, name, settings)?, session, arguments),
        };
    }
    let module = Module::parse(source, &ParseOptions::default())?;
    let is_bare = name.is_none() && arguments.grid.is_none() && arguments.arguments.is_empty();
    match spirelet_host::main(&module.ir, module.root).filter(|_| is_bare) {
        Some(_) if !arguments.save.is_empty() => {
            usage("a host program has no arguments for `--save` to write")
        }
        Some(_) if arguments.repeat.is_some() || !settings.is_empty() => {
            usage("a host program takes neither `--repeat` nor `--spec`")
        }
        Some(main) => host::run(&module, main, target.as_ref(), session),
        None => {
            let device = Some(session.device()?);
            let kernel = Kernel::of_module(&module, name, target.as_ref(), device, settings)?;
            run_kernel(&kernel, session, arguments)
        }
    }
}

fn run_kernel(kernel: &Kernel, session: &Session<'_>, arguments: &Arguments) -> Outcome {
    let mut inputs = values::read(kernel, &arguments.arguments, &arguments.sampler)?;
    let outputs = results::plan(kernel, &mut inputs, &arguments.save)?;
    let grid = arguments.grid.unwrap_or([1; 3]);
    session.launch(kernel, grid, arguments.repeat, |device, options| {
        launch::run(device, kernel, grid, &mut inputs.arguments, options)
    })?;
    match outputs.is_empty() {
        true => io::write_text(None, show::buffers(kernel, &inputs).as_bytes()),
        false => results::write(kernel, &inputs, &outputs),
    }
}

fn list(devices: &[Device]) -> String {
    let row = |(number, device): (usize, &Device)| {
        let [kind, api] = device.description().clone();
        [number.to_string(), device.name().into(), kind, api]
    };
    table(&Vec::from_iter(devices.iter().enumerate().map(row)), 1)
}
