//! `--save`: which arguments go to which files.

use std::path::PathBuf;
use std::str::FromStr;

use super::npy::Npy;
use super::values::{Inputs, has_extension};
use super::{archive, picture};
use crate::cli::{Outcome, io};
use crate::kernel::argument::Given;
use crate::kernel::array::Array;
use crate::{Error, Kernel, Result};

/// `NAME=FILE`, or a lone `FILE.npz`.
#[derive(Clone)]
pub struct Save {
    name: Option<String>,
    path: PathBuf,
}

impl FromStr for Save {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=') {
            Some((name, path)) if !name.is_empty() && !path.is_empty() => {
                Ok(Self { name: Some(name.into()), path: path.into() })
            }
            None if has_extension(text.as_ref(), "npz") => {
                Ok(Self { name: None, path: text.into() })
            }
            _ => Err("expected an argument's name or number and a file, such as `y=out.npy`"),
        }
    }
}

/// One file to write, and the indices of the arguments that go in it.
pub struct Output {
    path: PathBuf,
    arguments: Vec<usize>,
}

/// Finds what each `--save` stands for before anything runs, and marks it as a result.
pub fn plan(kernel: &Kernel, inputs: &mut Inputs, saves: &[Save]) -> Result<Vec<Output>> {
    let arrays =
        Vec::from_iter((0..inputs.arguments.len()).filter(|&it| array(inputs, it).is_some()));
    let arrays = Vec::from_iter(
        arrays.into_iter().filter(|&it| inputs.recipients[it].parameters.len() == 1),
    );
    let mut outputs: Vec<Output> = Vec::new();
    for Save { name, path } in saves {
        let mut arguments = arrays.clone();
        if let Some(name) = name {
            let wanted = kernel.recipient(name)?;
            let is_whole = has_extension(path, "npz") && !name.ends_with(']');
            let is_wanted = |&it: &usize| {
                let to = &inputs.recipients[it];
                to.parameters == wanted.parameters && (is_whole || to.element == wanted.element)
            };
            let siblings =
                arrays.iter().filter(|&&it| inputs.recipients[it].parameters == wanted.parameters);
            if siblings.count() > 1 && !is_whole && !name.ends_with(']') {
                let error = Error::new(format!("`{name}` is an array of descriptors"));
                return Err(
                    error.with_help(format!("save `{name}[0]`, or all of it to a .npz file"))
                );
            }
            arguments.retain(is_wanted);
            let Some(found) = arguments.first().and_then(|&it| array(inputs, it)) else {
                let error =
                    Error::new(format!("cannot save argument {name}, which was given no array"));
                return Err(error.with_help(format!("arguments count from 0 in `{kernel}`")));
            };
            if has_extension(path, "png") {
                picture::dimensions(&found.ty)
                    .map_err(|why| Error::new(why).in_file(path.display()))?;
            }
        }
        match outputs.iter_mut().find(|it| it.path == *path) {
            Some(same) if has_extension(path, "npz") => same.arguments.extend(arguments),
            Some(_) => {
                return Err(Error::new("two arguments would be saved here").in_file(path.display()));
            }
            None => outputs.push(Output { path: path.clone(), arguments }),
        }
    }
    for output in &mut outputs {
        output.arguments.sort_unstable();
        output.arguments.dedup();
    }
    let saved = outputs.iter().flat_map(|it| &it.arguments);
    for &index in saved.chain(arrays.iter().filter(|_| saves.is_empty())) {
        inputs.arguments[index].is_result = true;
    }
    Ok(outputs)
}

pub fn array(inputs: &Inputs, index: usize) -> Option<&Array> {
    if let Given::Array(array) = &inputs.arguments[index].given { Some(array) } else { None }
}

/// A name that `--arg` takes for the same place.
fn member_name(kernel: &Kernel, inputs: &Inputs, index: usize) -> String {
    let to = &inputs.recipients[index];
    let label = || match kernel.list.parameters[to.first()].count() {
        Some(1) => kernel.label(to.first()),
        _ => format!("{}[{}]", kernel.label(to.first()), to.element),
    };
    inputs.arguments[index].name.clone().unwrap_or_else(label)
}

pub fn write(kernel: &Kernel, inputs: &Inputs, outputs: &[Output]) -> Outcome {
    let npy = |index: usize, array: &Array| match &inputs.files[index] {
        Some(file) => file.with(array),
        None => Npy::plain(array),
    };
    for Output { path, arguments } in outputs {
        let mut arrays = arguments.iter().filter_map(|&it| Some((it, array(inputs, it)?)));
        let bytes = if has_extension(path, "npz") {
            archive::write(
                arrays.map(|(it, array)| (member_name(kernel, inputs, it), npy(it, array))),
            )
        } else {
            let Some((index, array)) = arrays.next() else { continue };
            if has_extension(path, "png") { picture::write(array) } else { Ok(npy(index, array)) }
        };
        io::write_binary(
            Some(path),
            &bytes.map_err(|why| Error::new(why).in_file(path.display()))?,
        )?;
    }
    Ok(())
}
