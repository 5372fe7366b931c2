//! The options of a pass: what it declares, and the values that it is given.

use spirelet_ir::{Error, Result};

use super::{Pass, text};

/// An option that a pass declares.
pub struct PassOption {
    /// What stands before the `=`.
    pub name: &'static str,
    /// Which values it takes.
    pub kind: OptionKind,
    /// Its value when it is not given.
    pub default: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
}

/// The values that an option takes.
#[derive(Clone, Copy)]
pub enum OptionKind {
    /// `true` or `false`. The bare name means `true`.
    Flag,
    /// A whole number.
    Int,
    /// Anything, such as a list or a pipeline.
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
}

impl PassOption {
    /// An option, with its fields in order.
    pub const fn new(
        name: &'static str,
        kind: OptionKind,
        default: &'static str,
        summary: &'static str,
    ) -> Self {
        Self { name, kind, default, summary }
    }

    fn check(&self, pass: &Pass, value: &str) -> Result<()> {
        let wanted = match self.kind {
            OptionKind::Flag if boolean(value).is_none() => "`true` or `false`".to_owned(),
            OptionKind::Int if value.parse::<i64>().is_err() => "a whole number".to_owned(),
            OptionKind::Choice(words) if !words.contains(&value) => one_of(words.iter().copied()),
            _ => return Ok(()),
        };
        let (name, pass) = (self.name, pass.name);
        Err(Error::new(format!("option `{name}` of `{pass}` takes {wanted}, but is `{value}`")))
    }
}

/// A checked value for each option of one pass.
#[derive(Clone, Debug, Default)]
pub struct OptionValues(Vec<(&'static str, String)>);

impl OptionValues {
    /// Reads `name=value` pairs that spaces divide. Braces or quotes keep a value together.
    pub fn parse(pass: &Pass, given: &str) -> Result<Self> {
        let defaults = pass.options.iter().map(|option| (option.name, option.default.to_owned()));
        let mut values = Vec::from_iter(defaults);
        for setting in text::split(text::unwrap(given), char::is_whitespace)? {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            let index = pass.options.iter().position(|option| option.name == name);
            let index = index.ok_or_else(|| unknown_option(pass, name))?;
            let value = text::unwrap(value);
            pass.options[index].check(pass, value)?;
            values[index].1 = value.to_owned();
        }
        Ok(Self(values))
    }

    /// Whether the pass declares an option.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|entry| entry.0 == name)
    }

    /// The value of an option, as it was written.
    pub fn text(&self, name: &str) -> &str {
        let entry = self.0.iter().find(|entry| entry.0 == name);
        debug_assert!(entry.is_some(), "the pass declares no option `{name}`");
        entry.map_or("", |entry| &entry.1)
    }

    /// The value of a [`Flag`](OptionKind::Flag).
    pub fn flag(&self, name: &str) -> bool {
        boolean(self.text(name)) == Some(true)
    }

    /// The value of an [`Int`](OptionKind::Int).
    pub fn int(&self, name: &str) -> i64 {
        self.text(name).parse().unwrap_or_default()
    }

    /// The items of an option that commas divide.
    pub fn list(&self, name: &str) -> Result<Vec<&str>> {
        Ok(text::split(self.text(name), |c| c == ',')?.into_iter().map(text::unwrap).collect())
    }
}

fn boolean(value: &str) -> Option<bool> {
    match value {
        "" | "true" | "True" | "TRUE" | "1" => Some(true),
        "false" | "False" | "FALSE" | "0" => Some(false),
        _ => None,
    }
}

fn one_of<'a>(words: impl Iterator<Item = &'a str>) -> String {
    format!("one of `{}`", Vec::from_iter(words).join("`, `"))
}

fn unknown_option(pass: &Pass, name: &str) -> Error {
    let names = || pass.options.iter().map(|option| option.name);
    let help = match pass.options {
        [] => "it takes none".to_owned(),
        _ => format!("use {}", one_of(names())),
    };
    Error::new(format!("`{}` has no option `{name}`", pass.name))
        .with_help(help)
        .suggest(name, names())
}
