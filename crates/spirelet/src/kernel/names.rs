//! Finds the parameter that each argument is for, by its name or else by its position.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use spirelet_dispatch::Holds;

use super::Kernel;
use super::parameter::Passing;
use crate::{Error, Result};

/// How many missing arguments an error lists.
const MOST_LISTED: usize = 64;

/// One of the names of a parameter, or of a run of numbers such as a vector.
#[derive(Clone)]
pub(crate) struct ParameterName {
    pub text: String,
    pub parameters: Range<usize>,
    /// Whether it gives way to an equal name, as that of a type does to that of a variable.
    pub is_weak: bool,
}

/// What one argument fills.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recipient {
    /// One parameter, or several numbers.
    pub parameters: Range<usize>,
    /// The element in an array of descriptors, or else 0.
    pub element: usize,
}

impl Recipient {
    fn one(position: usize, element: usize) -> Self {
        Self { parameters: position..position + 1, element }
    }

    pub fn first(&self) -> usize {
        self.parameters.start
    }
}

/// `name[2]` or `name.z` as the name and the index.
fn split_index(text: &str) -> Option<(&str, usize)> {
    if let Some((name, index)) = text.strip_suffix(']').and_then(|it| it.rsplit_once('[')) {
        return Some((name, index.parse().ok()?));
    }
    let (name, lane) = text.rsplit_once('.')?;
    Some((name, ["x", "y", "z", "w"].iter().position(|&it| it == lane)?))
}

impl Kernel {
    /// An error about one argument. The message continues a sentence that starts with it.
    pub(crate) fn argument_error(&self, position: usize, message: impl fmt::Display) -> Error {
        Error::new(format!("argument {position} (`{}`) {message}", self.list.parameters[position]))
    }

    /// What a name stands for: a name in the source, `SET.BINDING`, or a position.
    pub(crate) fn recipient(&self, name: &str) -> Result<Recipient> {
        if let Some(parameters) = self.called(name)? {
            return Ok(Recipient { parameters, element: 0 });
        }
        if let Some((whole, index)) = split_index(name)
            && let Some(parameters) = self.called(whole)?
        {
            let first = &self.list.parameters[parameters.start];
            let (count, recipient) = match first.holds() {
                Some(_) => (first.count(), Recipient::one(parameters.start, index)),
                None => {
                    let position = parameters.start + index.min(parameters.len());
                    (Some(parameters.len()), Recipient::one(position, 0))
                }
            };
            return match count.filter(|&count| index >= count) {
                Some(count) => Err(Error::new(format!("`{whole}` has only {count} elements"))),
                None => Ok(recipient),
            };
        }
        let error = Error::new(format!("`{}` has no parameter `{name}`", self.name));
        Err(error.with_help(format!("it takes {}", self.listing(0..self.list.positional))))
    }

    fn called(&self, name: &str) -> Result<Option<Range<usize>>> {
        let place = name.split_once('.');
        let place = place.and_then(|(set, binding)| set.parse().ok().zip(binding.parse().ok()));
        let position = match place {
            Some(_) => self.list.parameters.iter().position(|it| it.binding() == place),
            None => name.parse().ok().filter(|&position| position < self.list.positional),
        };
        if let Some(position) = position {
            return Ok(Some(position..position + 1));
        }
        let mut found = Vec::from_iter(self.list.names.iter().filter(|it| it.text == name));
        let has_strong = found.iter().any(|it| !it.is_weak);
        found.retain(|it| it.is_weak != has_strong);
        found.dedup_by_key(|it| it.parameters.clone());
        match found[..] {
            [] => Ok(None),
            [only] => Ok(Some(only.parameters.clone())),
            _ => Err(Error::new(format!("`{name}` is the name of {} parameters", found.len()))
                .with_help("give its whole path, its `SET.BINDING` or its position")),
        }
    }

    /// A name that stands for just this parameter, or for the vector or array that it is in.
    pub(crate) fn label(&self, position: usize) -> String {
        let own = self.list.names.iter().filter(|it| it.parameters.contains(&position));
        let is_clear = |it: &&ParameterName| {
            self.called(&it.text).is_ok_and(|found| found.as_ref() == Some(&it.parameters))
        };
        let name = own.filter(is_clear).min_by_key(|it| it.parameters.len());
        match (name, self.list.parameters[position].binding()) {
            (Some(name), _) => name.text.clone(),
            (None, Some((set, binding))) => format!("{set}.{binding}"),
            (None, None) => position.to_string(),
        }
    }

    /// These parameters with their types, such as `` `size` (3 of i32), `x` (buffer of f32) ``.
    fn listing(&self, positions: impl Iterator<Item = usize>) -> String {
        let labels = positions.map(|it| (self.label(it), &self.list.parameters[it]));
        let labels = Vec::from_iter(labels.take(4 * MOST_LISTED));
        let mut items = labels.chunk_by(|a, b| a.0 == b.0).map(|run| match run {
            [(label, only)] => format!("`{label}` ({})", only.type_text()),
            _ => format!("`{}` ({} of {})", run[0].0, run.len(), run[0].1.type_text()),
        });
        let listed = Vec::from_iter(items.by_ref().take(MOST_LISTED)).join(", ");
        match items.next() {
            Some(_) => listed + " and more",
            None if listed.is_empty() => "nothing".into(),
            None => listed,
        }
    }

    /// What each argument fills, given its name if it has one. Together they fill all that is needed.
    pub(crate) fn recipients(&self, names: &[Option<&str>]) -> Result<Vec<Recipient>> {
        let named = names.iter().map(|name| name.map(|it| self.recipient(it)).transpose());
        let named = named.collect::<Result<Vec<_>>>()?;
        let mut filled = BTreeSet::new();
        for Recipient { parameters, element } in named.iter().flatten() {
            if let Some(again) = parameters.clone().find(|&it| !filled.insert((it, *element))) {
                return Err(self.argument_error(again, "is given twice"));
            }
        }
        let unnamed = names.iter().filter(|it| it.is_none()).count();
        let mut open = self.open_places(&filled, unnamed).into_iter();
        let wanted = names.len() - unnamed + open.len();
        let all = named.into_iter().map(|it| it.or_else(|| open.next()));
        let all = all.collect::<Option<Vec<_>>>();
        filled.extend(all.iter().flatten().map(|it| (it.first(), it.element)));

        let missing = self.missing(&filled);
        let plural = if wanted == 1 { "" } else { "s" };
        let miscount = || {
            let (name, count) = (&self.name, names.len());
            Error::new(format!("`{name}` takes {wanted} argument{plural}, but got {count}"))
        };
        match all {
            None => Err(miscount().with_help(format!("its signature is `{self}`"))),
            Some(all) if missing.is_empty() => Ok(all),
            Some(_) if unnamed == names.len() => {
                Err(miscount().with_help(format!("missing: {}", self.listing(missing.into_iter()))))
            }
            Some(_) => {
                let list = self.listing(missing.into_iter());
                Err(Error::new(format!("`{}` is missing {list}", self.name)))
            }
        }
    }

    /// The places that no name has filled, in order. The first runtime array of descriptors takes
    /// all of the `unnamed` arguments that the others leave.
    fn open_places(&self, filled: &BTreeSet<(usize, usize)>, unnamed: usize) -> Vec<Recipient> {
        let blocks =
            BTreeSet::from_iter(filled.iter().filter_map(|it| self.list.parameters[it.0].block()));
        let is_open = |&it: &usize| elements(filled, it).next().is_none() && !blocks.contains(&it);
        let open = Vec::from_iter((0..self.list.positional).filter(is_open));
        let count = |position: usize| self.list.parameters[position].count();
        let mut surplus =
            unnamed.saturating_sub(open.iter().map(|&it| count(it).unwrap_or(1)).sum());
        let places = open.into_iter().flat_map(|position| {
            let count = count(position).unwrap_or_else(|| 1 + std::mem::take(&mut surplus));
            (0..count).map(move |element| Recipient::one(position, element))
        });
        places.collect()
    }

    /// A block can be given whole, or else by all of its members.
    fn missing(&self, filled: &BTreeSet<(usize, usize)>) -> Vec<usize> {
        let blocks =
            BTreeSet::from_iter(filled.iter().filter_map(|it| self.list.parameters[it.0].block()));
        let is_missing = |&position: &usize| {
            let (parameter, given) =
                (&self.list.parameters[position], elements(filled, position).count());
            if let Some(block) = parameter.block() {
                return given == 0 && blocks.contains(&block) && !filled.contains(&(block, 0));
            }
            let last = elements(filled, position).last().unwrap_or(0);
            let is_whole = given == parameter.count().unwrap_or(last.saturating_add(1));
            let is_sampler = matches!(
                parameter.passing,
                Passing::Descriptor { holds: Holds::Sampler, count: Some(_), .. }
            );
            let is_optional = parameter.is_optional && given == 0;
            !(is_whole || is_optional || is_sampler || blocks.contains(&position))
        };
        (0..self.list.parameters.len()).filter(is_missing).collect()
    }
}

fn elements(filled: &BTreeSet<(usize, usize)>, position: usize) -> impl Iterator<Item = usize> {
    filled.range((position, 0)..(position + 1, 0)).map(|it| it.1)
}
