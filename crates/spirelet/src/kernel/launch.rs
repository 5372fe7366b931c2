//! Carries arguments to a device, runs a kernel, and carries the results back.
//!
//! Each array first gets its buffer, since a number in a block may be the address of one. Then the
//! numbers go into the push constants and the blocks, and only then are the contents uploaded.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use spirelet_dispatch::{Bound, Filter, Holds, Resource, Sampler, Texels};
use spirelet_lower::compile::StoredScalar;

use super::argument::Given;
use super::array::ArrayType;
use super::backend::Opaque;
use super::names::Recipient;
use super::number::{Dtype, Fit, Number};
use super::parameter::{Parameter, Passing};
use super::recoding::Recoding;
use super::texels::TexelMap;
use super::{Argument, Device, Kernel, RunOptions, RunReport};
use crate::{Error, Result};

/// The contents of a buffer that lasts for one launch.
struct Upload {
    /// An index into the launch's buffers.
    buffer: usize,
    bytes: Vec<u8>,
    /// The argument that it came from, unless it is a block that was given member by member.
    origin: Option<(usize, Recoding)>,
}

struct Launcher<'a> {
    device: &'a Device,
    kernel: &'a Kernel,
    buffers: Vec<Opaque>,
    /// By parameter and element.
    uploads: BTreeMap<(usize, usize), Upload>,
    resources: BTreeMap<(usize, usize), Resource>,
    push_constants: Vec<u8>,
    /// The bits for parameters that are members of a block.
    members: Vec<(usize, u64)>,
}

/// Running kernels.
impl Device {
    /// Runs `kernel` on a `grid` of workgroups, with one argument for each of its parameters.
    ///
    /// Returns once the results are back, with the time that the device spent in the kernel. What
    /// the kernel prints goes to standard output, and any warning to standard error.
    pub fn run<'a>(
        &self,
        kernel: &Kernel,
        grid: [u32; 3],
        arguments: impl IntoIterator<Item = Argument<'a>>,
    ) -> Result<Duration> {
        let report = self.run_with(kernel, grid, arguments, &RunOptions::new())?;
        for warning in &report.warnings {
            _ = writeln!(std::io::stderr(), "warning: {warning}");
        }
        Ok(report.time)
    }

    /// The same with options, and with the warnings returned.
    pub fn run_with<'a>(
        &self,
        kernel: &Kernel,
        grid: [u32; 3],
        arguments: impl IntoIterator<Item = Argument<'a>>,
        options: &RunOptions<'_>,
    ) -> Result<RunReport> {
        let mut arguments = Vec::from_iter(arguments);
        let report = run(self, kernel, grid, &mut arguments, options)?;
        arguments.into_iter().for_each(Argument::finish);
        Ok(report)
    }
}

/// Runs a kernel, and updates the arrays among `arguments` that are results.
pub(crate) fn run(
    device: &Device,
    kernel: &Kernel,
    grid: [u32; 3],
    arguments: &mut [Argument<'_>],
    options: &RunOptions<'_>,
) -> Result<RunReport> {
    let recipients =
        kernel.recipients(&Vec::from_iter(arguments.iter().map(|it| it.name.as_deref())))?;
    let mut launcher = Launcher {
        device,
        kernel,
        buffers: if kernel.shader.has_addresses { device.exposed() } else { Vec::new() },
        uploads: BTreeMap::new(),
        resources: BTreeMap::new(),
        push_constants: vec![0; kernel.shader.push_bytes],
        members: Vec::new(),
    };
    for (index, (argument, to)) in arguments.iter_mut().zip(&recipients).enumerate() {
        launcher.take(index, argument, to).map_err(|why| kernel.argument_error(to.first(), why))?;
    }
    launcher.fill_blocks()?;
    launcher.refuse_overlaps()?;

    let (bindings, backend) = (launcher.bindings(), device.backend());
    let run_once = |options: &RunOptions<'_>| {
        for upload in launcher.uploads.values() {
            backend.write(&launcher.buffers[upload.buffer], &upload.bytes)?;
        }
        let inputs = (&launcher.buffers[..], &bindings[..], &launcher.push_constants[..]);
        device.dispatch(&kernel.shader, grid, inputs, options)
    };
    let rehearsals =
        (0..options.rehearsals).map(|_| Ok(run_once(&options.on_print(&|_| ()))?.time));
    let rehearsal_times = rehearsals.collect::<Result<_>>()?;
    let report = RunReport { rehearsal_times, ..run_once(options)? };

    for ((parameter, _), Upload { buffer, mut bytes, origin }) in launcher.uploads {
        let Some((index, recoding)) = origin else { continue };
        if let Argument { given: Given::Array(array), is_result: true, .. } = &mut arguments[index]
        {
            let own = &kernel.list.parameters[parameter];
            if own.binding().is_none() || kernel.writes(own) {
                backend.read(&launcher.buffers[buffer], &mut bytes)?;
            }
            recoding.undo(array, bytes).map_err(|why| kernel.argument_error(parameter, why))?;
        }
    }
    Ok(report)
}

impl Launcher<'_> {
    fn take(&mut self, index: usize, argument: &mut Argument<'_>, to: &Recipient) -> Fit<()> {
        let (kernel, position, count) = (self.kernel, to.first(), to.parameters.len());
        let parameter = &kernel.list.parameters[position];
        let is_number = matches!(parameter.passing, Passing::Number { .. });
        let takes_sampler =
            matches!(parameter.holds(), Some(Holds::Sampler | Holds::SampledImage(_)));
        match &argument.given {
            _ if argument.sampler.is_some() && !takes_sampler => Err("takes no sampler".into()),
            Given::Array(array) if count > 1 && array.ty.len == count => to
                .parameters
                .clone()
                .zip(array.numbers())
                .try_for_each(|it| self.put_number(it.0, it.1)),
            Given::Numbers(numbers) if is_number && numbers.len() == count => {
                to.parameters.clone().zip(numbers).try_for_each(|it| self.put_number(it.0, *it.1))
            }
            _ if count > 1 => Err(format!("starts {count} numbers, which need a value each")),
            Given::Number(number) if parameter.holds().is_none() => {
                self.put_number(position, *number)
            }
            Given::Sampler if parameter.holds() == Some(Holds::Sampler) => {
                let sampler = argument.sampler.unwrap_or_default();
                self.resources.insert((position, to.element), Resource::Sampler(sampler));
                Ok(())
            }
            _ if parameter.holds() == Some(Holds::Sampler) => Err("needs a sampler".into()),
            Given::Number(_) => Err("needs an array, but got a scalar".into()),
            Given::Numbers(_) if is_number => Err("needs a scalar, but got a list".into()),
            Given::Numbers(_) => Err("needs an array, but got a list of numbers".into()),
            Given::Sampler => Err("needs an array, but got only a sampler".into()),
            _ if is_number && !kernel.may_be_address(parameter) => {
                Err("needs a scalar, but got an array".into())
            }
            _ => self.take_array(index, argument, to),
        }
    }

    fn put_number(&mut self, position: usize, number: Number) -> Fit<()> {
        let bits = self.kernel.list.parameters[position].bits(number)?;
        self.members.push((position, bits));
        Ok(())
    }

    fn take_array(&mut self, index: usize, argument: &mut Argument<'_>, to: &Recipient) -> Fit<()> {
        let (position, backend) = (to.first(), self.device.backend());
        let parameter = &self.kernel.list.parameters[position];
        let (buffer, size, texels) = match &mut argument.given {
            Given::Array(array) => {
                let (recoding, texels) = self.recoding(parameter, &array.ty)?;
                if parameter.element == Some(StoredScalar::Index) {
                    array.numbers().try_for_each(|it| it.bits(StoredScalar::Index).map(drop))?;
                }
                let bytes = recoding.apply(array)?;
                let size = bytes.len();
                let memory =
                    backend.buffer(size).map_err(|it| format!("cannot be passed: {it}"))?;
                let (buffer, origin) = (self.index_of(&memory), Some((index, recoding)));
                self.uploads.insert((position, to.element), Upload { buffer, bytes, origin });
                (buffer, size, texels)
            }
            Given::Resident(buffer) if buffer.device.is(self.device) => {
                let (Recoding::None, texels) = self.recoding(parameter, &buffer.ty)? else {
                    return Err("lays out or encodes its elements otherwise than the buffer".into());
                };
                (self.index_of(&buffer.memory), buffer.ty.len * buffer.ty.dtype.bytes(), texels)
            }
            _ => return Err("got a buffer of another device".into()),
        };
        let resource = match (&parameter.passing, texels.map(|it| Texels { buffer, ..it })) {
            (Passing::Descriptor { least_bytes, .. }, None) => {
                if (size as u64).next_multiple_of(4) < *least_bytes {
                    return Err(format!("needs {least_bytes} bytes, but its buffer has {size}"));
                }
                Resource::Buffer(buffer)
            }
            (_, Some(texels)) if matches!(parameter.holds(), Some(Holds::Image(_))) => {
                Resource::Image(texels)
            }
            (_, Some(texels)) => {
                let is_real = matches!(parameter.dtype, Dtype::Float(_));
                let filter = if is_real { Filter::Linear } else { Filter::Nearest };
                let usual = Sampler { filter, ..Sampler::default() };
                Resource::SampledImage(texels, argument.sampler.unwrap_or(usual))
            }
            (_, None) => {
                let address = backend.address(&self.buffers[buffer]);
                self.members
                    .push((position, address.map_err(|it| format!("needs an address: {it}"))?));
                return Ok(());
            }
        };
        self.resources.insert((position, to.element), resource);
        Ok(())
    }

    /// Holds an array against its parameter, and pushes the sizes of a memref.
    fn recoding(
        &mut self,
        parameter: &Parameter,
        ty: &ArrayType,
    ) -> Fit<(Recoding, Option<Texels>)> {
        if let Some(image) = parameter.holds().and_then(Holds::image) {
            let map = TexelMap::new(ty, image, parameter.dtype)?;
            let recoding = if map.is_identity() { Recoding::None } else { Recoding::Texels(map) };
            return Ok((recoding, Some(map.texels)));
        }
        let is_number = matches!(parameter.passing, Passing::Number { .. });
        let Some(scalar) = parameter.element.filter(|_| !is_number) else {
            return Ok((Recoding::None, None));
        };
        if !ty.dtype.suits(scalar) && (!ty.is_raw || parameter.memref().is_some()) {
            return Err(format!("needs elements of type {scalar}, but got {}", ty.dtype));
        }
        let (Some(memref), Some(shape)) = (parameter.memref(), parameter.shape()) else {
            return Ok((Recoding::None, None));
        };
        let spread = ty.spread(memref, scalar, &shape)?;
        for (&offset, value) in parameter.push_offsets.iter().zip(spread.dynamic) {
            put(&mut self.push_constants, offset, value, 4);
        }
        Ok((spread.addresses.map_or(Recoding::None, |it| Recoding::Scattered(it, scalar)), None))
    }

    fn index_of(&mut self, memory: &Opaque) -> usize {
        self.buffers.iter().position(|it| Arc::ptr_eq(it, memory)).unwrap_or_else(|| {
            self.buffers.push(memory.clone());
            self.buffers.len() - 1
        })
    }

    /// Puts each number in its block, which starts as zeros unless it was given as well.
    fn fill_blocks(&mut self) -> Result<()> {
        let kernel = self.kernel;
        for (position, bits) in std::mem::take(&mut self.members) {
            let parameter = &kernel.list.parameters[position];
            let (offset, size) = (parameter.push_offsets[0], parameter.number().bytes());
            let Some(block) = parameter.block() else {
                put(&mut self.push_constants, offset, bits, size);
                continue;
            };
            if !self.resources.contains_key(&(block, 0)) {
                let bytes = vec![0; kernel.list.parameters[block].least_bytes() as usize];
                let buffer = self.index_of(&self.device.backend().buffer(bytes.len())?);
                self.uploads.insert((block, 0), Upload { buffer, bytes, origin: None });
                self.resources.insert((block, 0), Resource::Buffer(buffer));
            }
            let upload = self.uploads.get_mut(&(block, 0));
            let why = "is a member of a block that stays on the device";
            put(
                &mut upload.ok_or_else(|| kernel.argument_error(position, why))?.bytes,
                offset,
                bits,
                size,
            );
        }
        Ok(())
    }

    /// A `gpu` kernel is compiled on the promise that no memref that it writes overlaps another.
    fn refuse_overlaps(&self) -> Result<()> {
        let mut users = BTreeMap::new();
        for (&(position, _), resource) in &self.resources {
            let parameters = &self.kernel.list.parameters;
            if let (Resource::Buffer(buffer), Some(_)) = (resource, parameters[position].memref())
                && let Some(other) = users.insert(buffer, position)
                && [other, position].iter().any(|&it| self.kernel.writes(&parameters[it]))
            {
                let why = format!("has the same buffer as argument {other}, and one is written");
                return Err(self.kernel.argument_error(position, why));
            }
        }
        Ok(())
    }

    /// A sampler that was not given is the default one.
    fn bindings(&self) -> Vec<Bound> {
        let parameters = self.kernel.list.parameters.iter().enumerate();
        let positions =
            BTreeMap::from_iter(parameters.filter_map(|(at, it)| Some((it.binding()?, at))));
        let points = self.kernel.shader.points.iter();
        let bound = points.filter_map(|point| {
            let (set, binding) = (point.set, point.binding);
            let position = *positions.get(&(set, binding))?;
            let last = self.resources.range((position, 0)..(position + 1, 0)).next_back();
            let count = point.count.map_or(last.map_or(1, |it| it.0.1 + 1), |it| it as usize);
            let resource = |element| self.resources.get(&(position, element)).copied();
            let resources = (0..count).map(resource);
            let resources = resources.map(|it| it.unwrap_or(Resource::Sampler(Sampler::default())));
            Some(Bound { set, binding, resources: resources.collect() })
        });
        bound.collect()
    }
}

/// A buffer may end within its last word, so the bytes grow where they must.
fn put(bytes: &mut Vec<u8>, offset: u32, bits: u64, size: usize) {
    let range = offset as usize..offset as usize + size;
    bytes.resize(bytes.len().max(range.end), 0);
    bytes[range].copy_from_slice(&bits.to_le_bytes()[..size]);
}

impl From<spirelet_dispatch::Error> for Error {
    fn from(error: spirelet_dispatch::Error) -> Self {
        error.help.into_iter().fold(Self::new(error.message), Self::with_help)
    }
}
