//! The `--spec` option, which several commands share.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use spirelet_specialize::{Setting, SpecConstant};

use super::Outcome;
use crate::Error;

#[derive(clap::Args)]
pub struct SpecArg {
    /// The value of a specialization constant, by its id or name: 0=64, SCALE=1e-3, FAST=true.
    /// It may be given several times
    #[arg(long = "spec", value_name = "CONSTANT=VALUE")]
    pub settings: Vec<Setting>,

    /// The constants of the files seen so far, by id and name.
    #[arg(skip)]
    seen: Mutex<BTreeSet<(u32, Option<String>)>>,
}

impl From<Vec<Setting>> for SpecArg {
    fn from(settings: Vec<Setting>) -> Self {
        Self { settings, seen: Mutex::default() }
    }
}

impl SpecArg {
    /// The settings for one of several files: those that name one of its `constants`.
    pub fn among_many(&self, constants: &[SpecConstant]) -> Vec<Setting> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.extend(constants.iter().map(|it| (it.id, it.name.clone())));
        let applies = |setting: &&Setting| {
            constants.iter().any(|it| setting.names(it.id, it.name.as_deref()))
        };
        self.settings.iter().filter(applies).cloned().collect()
    }

    /// After [`Self::among_many`] has seen every file, fails if a setting applied to none.
    pub fn expect_all_used(&self) -> Outcome {
        let seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let is_unused =
            |setting: &&Setting| !seen.iter().any(|(id, name)| setting.names(*id, name.as_deref()));
        let Some(unused) = self.settings.iter().find(is_unused) else { return Ok(()) };
        let describe = |(id, name): &(u32, Option<String>)| {
            name.as_ref().map_or(id.to_string(), |name| format!("{id} ({name})"))
        };
        let all = if seen.is_empty() {
            "none".to_owned()
        } else {
            Vec::from_iter(seen.iter().map(describe)).join(", ")
        };
        Err(Error::new(format!(
            "cannot set {unused}: no file has such a specialization constant; they have {all}"
        ))
        .into())
    }
}
