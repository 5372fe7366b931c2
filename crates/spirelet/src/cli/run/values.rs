//! Turns the text of `--arg` and `--sampler` into a kernel's arguments.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use spirelet_dispatch::{Holds, Sampler};
use spirelet_eval::FloatFormat;
use spirelet_grammar::TexelLayout;
use spirelet_ir::FloatKind;
use spirelet_lower::compile::StoredScalar;
use spirelet_specialize::{typed_float, typed_integer};

use super::npy::Npy;
use super::{archive, picture};
use crate::cli::io;
use crate::error::Printable;
use crate::kernel::argument::Given;
use crate::kernel::array::Array;
use crate::kernel::names::Recipient;
use crate::kernel::number::{Dtype, Fit, Number};
use crate::kernel::texels;
use crate::{Argument, Error, Kernel, Parameter, Result};

/// The most that `zeros:` makes, which is the most that a Vulkan descriptor can span.
const MOST_ZEROS: usize = u32::MAX as usize;

/// A kernel's arguments, and for each what it fills and how its file stored it.
#[derive(Default)]
pub struct Inputs {
    pub arguments: Vec<Argument<'static>>,
    pub recipients: Vec<Recipient>,
    pub files: Vec<Option<Npy>>,
}

/// A value whose parameter is not yet known.
enum Unread {
    Text(PathBuf),
    Member(Npy, Array),
}

/// `[NAME=]FILTER[,WRAP]`.
#[derive(Clone)]
pub struct SamplerChoice {
    name: Option<String>,
    sampler: Sampler,
}

impl FromStr for SamplerChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, words) = text.split_once('=').map_or((None, text), |it| (Some(it.0), it.1));
        let mut sampler = Sampler::default();
        for word in words.split(',') {
            match (word.parse(), word.parse()) {
                (Ok(filter), _) => sampler.filter = filter,
                (_, Ok(wrap)) => sampler.wrap = wrap,
                (Err(filter), Err(wrap)) => {
                    return Err(format!("as a filter, {filter}; for the edges, {wrap}"));
                }
            }
        }
        Ok(Self { name: name.map(Into::into), sampler })
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

pub fn read(kernel: &Kernel, texts: &[PathBuf], samplers: &[SamplerChoice]) -> Result<Inputs> {
    let mut values = Vec::new();
    texts.iter().try_for_each(|text| expand(kernel, text, &mut values))?;
    let names = Vec::from_iter(values.iter().map(|it| it.0.as_deref()));
    let mut inputs = Inputs { recipients: kernel.recipients(&names)?, ..Inputs::default() };
    for ((name, value), to) in values.into_iter().zip(&inputs.recipients) {
        let (mut argument, file) = match value {
            Unread::Text(text) => read_value(kernel, to, &text)?,
            Unread::Member(file, array) => (of_array(kernel, to, array), Some(file)),
        };
        argument.name = name;
        inputs.arguments.push(argument);
        inputs.files.push(file);
    }
    // What is said of one sampler overrides what is said of all.
    let (named, general): (Vec<_>, Vec<_>) = samplers.iter().partition(|it| it.name.is_some());
    general.into_iter().chain(named).try_for_each(|it| choose_sampler(kernel, it, &mut inputs))?;
    Ok(inputs)
}

/// Adds the values in one `--arg`: those of an archive or of a list of files, or else just one.
fn expand(kernel: &Kernel, text: &Path, values: &mut Vec<(Option<String>, Unread)>) -> Result<()> {
    let named = text.to_str().filter(|_| !text.exists()).and_then(|it| it.split_once('='));
    let (name, value) = named.map_or((None, text), |(name, value)| (Some(name), Path::new(value)));
    if has_extension(value, "npz") {
        let source = io::read(Some(value))?;
        let mut members = archive::read(&source.bytes).map_err(|why| source.error(why))?;
        if let Some(name) = name {
            let position = members.iter().position(|it| it.0 == name);
            let position = position.or((members.len() == 1).then_some(0));
            let position =
                position.ok_or_else(|| source.error(format!("it has no array `{name}`")))?;
            let (_, file, array) = members.swap_remove(position);
            values.push((Some(name.into()), Unread::Member(file, array)));
            return Ok(());
        }
        for (name, file, array) in members {
            // `numpy.savez` numbers the arrays that it has no names for.
            let is_numbered = name.strip_prefix("arr_").is_some_and(|it| it.parse::<u32>().is_ok());
            match kernel.recipient(&name) {
                Ok(_) => values.push((Some(name), Unread::Member(file, array))),
                Err(_) if is_numbered => values.push((None, Unread::Member(file, array))),
                Err(error) => io::note(&format!("note: {}\n", Printable(error.message()))),
            }
        }
        return Ok(());
    }
    let list = name.zip(value.to_str().filter(|it| it.contains(',') && !value.exists()));
    if let Some((name, list)) = list {
        let parameter = &kernel.list.parameters[kernel.recipient(name)?.first()];
        if parameter.count() != Some(1)
            && parameter.holds() != Some(Holds::Sampler)
            && !name.ends_with(']')
        {
            let element = |(index, it): (usize, &str)| {
                (Some(format!("{name}[{index}]")), Unread::Text(it.into()))
            };
            values.extend(list.split(',').enumerate().map(element));
            return Ok(());
        }
    }
    values.push((name.map(Into::into), Unread::Text(value.into())));
    Ok(())
}

fn read_value(
    kernel: &Kernel,
    to: &Recipient,
    path: &Path,
) -> Result<(Argument<'static>, Option<Npy>)> {
    let parameter = &kernel.list.parameters[to.first()];
    let refusal = |why| kernel.argument_error(to.first(), why);
    let (text, is_descriptor) = (path.to_str().unwrap_or_default(), parameter.holds().is_some());
    let array =
        |array: Fit<Array>| Ok((Argument::new(Given::Array(array.map_err(refusal)?)), None));
    if parameter.holds() == Some(Holds::Sampler) {
        let SamplerChoice { sampler, .. } =
            text.parse().map_err(|it| refusal(format!("is a sampler: {it}")))?;
        return Ok((Argument::sampler(sampler.filter, sampler.wrap), None));
    }
    if !is_descriptor || !path.exists() {
        if let Some(number) = parse_number(text, parameter.number()) {
            return Ok((Argument::new(Given::Number(number.map_err(refusal)?)), None));
        }
        if let Some(shape) = text.strip_prefix("zeros:").or((text == "zeros").then_some("")) {
            return array(zeros(parameter, shape));
        }
    }
    if !path.exists() && text.contains(',') && to.parameters.len() > 1 {
        let parameters = &kernel.list.parameters[to.parameters.clone()];
        return Ok((
            Argument::new(Given::Numbers(numbers(parameters, text).map_err(refusal)?)),
            None,
        ));
    }
    if !path.exists()
        && text.contains(',')
        && let Some(listed) = listed(parameter, text)
    {
        return array(listed);
    }
    if !path.exists() && !is_descriptor && path.extension().is_none_or(|it| it != "npy") {
        return Err(refusal(format!("needs a number, but got `{}`", path.display())));
    }
    let source = io::read(Some(path))?;
    if picture::is_png(&source.bytes) {
        let pixels = picture::read(&source.bytes).map_err(|why| source.error(why))?;
        return array(picture::fitted(pixels, parameter));
    }
    let (file, array) = Npy::read(&source.bytes).map_err(|why| source.error(why))?;
    Ok((of_array(kernel, to, array), Some(file)))
}

fn of_array(kernel: &Kernel, to: &Recipient, array: Array) -> Argument<'static> {
    let takes_number = kernel.list.parameters[to.first()].holds().is_none();
    let number =
        array.numbers().next().filter(|_| takes_number && array.ty.shape == Some(Vec::new()));
    Argument::new(number.map_or(Given::Array(array), Given::Number))
}

/// `None` for a text that is no number at all.
fn parse_number(text: &str, scalar: StoredScalar) -> Option<Fit<Number>> {
    let plain = text.trim().to_ascii_lowercase().replace('_', "");
    let integer = match (plain.as_str(), scalar) {
        // Read as an integer, `-0` would lose its sign.
        (_, StoredScalar::Float(_)) => None,
        ("true", _) => Some(1),
        ("false", _) => Some(0),
        _ => typed_integer(&plain),
    };
    if let Some(integer) = integer {
        return Some(Ok(Number::Int(integer)));
    }
    let is_single = scalar == StoredScalar::Float(FloatKind::F32);
    let format = if is_single { FloatFormat::F32 } else { FloatFormat::F64 };
    match typed_float(&plain, format) {
        Some(bits) => Some(Ok(Number::Float(format.decode(bits)))),
        None => plain
            .trim_end_matches('f')
            .parse::<f64>()
            .ok()
            .map(|_| Err(format!("cannot hold {text}"))),
    }
}

/// A number for each of these parameters.
fn numbers(parameters: &[Parameter], list: &str) -> Fit<Vec<Number>> {
    let types =
        parameters.iter().map(Parameter::number).chain(std::iter::repeat(StoredScalar::Int(64)));
    let number = |(text, scalar)| {
        parse_number(text, scalar)
            .unwrap_or_else(|| Err(format!("needs numbers, but got `{text}`")))
    };
    list.split(',').zip(types).map(number).collect()
}

/// The elements of a small buffer, written out. A comma may end the list, as one of length 1 needs.
fn listed(parameter: &Parameter, list: &str) -> Option<Fit<Array>> {
    let (scalar, dtype) = (parameter.element?, parameter.dtype);
    let numbers = list.split_terminator(',').map(|text| parse_number(text, scalar));
    let numbers = numbers.collect::<Option<Vec<_>>>()?;
    let bits = numbers.into_iter().map(|number| number?.bits(scalar)).collect::<Fit<Vec<u64>>>();
    let bytes = |bits: Vec<u64>| {
        bits.into_iter().flat_map(|it| it.to_le_bytes().into_iter().take(dtype.bytes())).collect()
    };
    Some(bits.map(|bits| {
        let shape = parameter.shape().is_none_or(|it| it.len() == 1).then(|| vec![bits.len()]);
        Array::new(dtype, shape, bytes(bits))
    }))
}

/// `shape` is like `40x30`, or `40x30xf16` to choose the type. A static memref needs none.
fn zeros(parameter: &Parameter, shape: &str) -> Fit<Array> {
    let mut parts = Vec::from_iter(shape.split(['x', ',']).filter(|_| !shape.is_empty()));
    let stated = parts.last().and_then(|it| Dtype::named(it)).inspect(|_| _ = parts.pop());
    let sizes = parts.iter().map(|it| it.trim().parse().ok()).collect::<Option<Vec<usize>>>();
    let sizes = match parts.is_empty() {
        true => parameter.shape().and_then(|it| it.into_iter().collect()),
        false => sizes,
    };
    let mut sizes = sizes.ok_or("needs a shape after `zeros:`, such as `zeros:40x30`")?;
    let mut dtype = parameter.dtype;
    if let Some(image) = parameter.holds().and_then(Holds::image) {
        let layout = TexelLayout::of(image.format);
        let channels = layout.map_or(4, |it| it.channels);
        sizes.extend((sizes.len() == texels::rank(image) && channels > 1).then_some(channels));
        dtype = layout.map_or(dtype, texels::dtype_of);
    }
    let dtype = stated.unwrap_or(dtype);
    let size = sizes.iter().try_fold(dtype.bytes(), |all, &it| all.checked_mul(it));
    let mut bytes = Vec::new();
    let size = size.filter(|&it| it <= MOST_ZEROS && bytes.try_reserve_exact(it).is_ok());
    bytes.resize(size.ok_or("would take over 4 GiB, or more memory than there is")?, 0);
    Ok(Array::new(dtype, Some(sizes), bytes))
}

/// Gives a sampler to the sampled images and the samplers that a choice is about.
fn choose_sampler(kernel: &Kernel, choice: &SamplerChoice, inputs: &mut Inputs) -> Result<()> {
    let only = choice.name.as_deref().map(|name| kernel.recipient(name)).transpose()?;
    let element =
        only.as_ref().filter(|_| choice.name.as_ref().is_some_and(|it| it.ends_with(']')));
    let is_meant = |position: usize, index: usize| {
        only.as_ref().is_none_or(|it| it.first() == position)
            && element.is_none_or(|it| it.element == index)
    };
    let mut is_used = false;
    for (position, parameter) in kernel.list.parameters.iter().enumerate() {
        let count = parameter.count().filter(|_| parameter.holds() == Some(Holds::Sampler));
        for element in (0..count.unwrap_or(0)).filter(|&it| is_meant(position, it)) {
            let to = Recipient { parameters: position..position + 1, element };
            if let Some((set, binding)) =
                parameter.binding().filter(|_| !inputs.recipients.contains(&to))
            {
                inputs.arguments.push(
                    Argument::new(Given::Sampler).named(&format!("{set}.{binding}[{element}]")),
                );
                inputs.recipients.push(to);
                inputs.files.push(None);
            }
        }
    }
    for (argument, to) in inputs.arguments.iter_mut().zip(&inputs.recipients) {
        let holds = kernel.list.parameters[to.first()].holds();
        if matches!(holds, Some(Holds::Sampler | Holds::SampledImage(_)))
            && is_meant(to.first(), to.element)
        {
            (argument.sampler, is_used) = (Some(choice.sampler), true);
        }
    }
    let owner = choice.name.as_deref().unwrap_or(kernel.name());
    is_used.then_some(()).ok_or_else(|| Error::new(format!("`{owner}` has no sampler")))
}
