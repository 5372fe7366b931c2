//! How a kernel is run, and what its run has to say.

use std::fmt;
use std::time::Duration;

use crate::Error;
use crate::error::Printable;

/// How long a kernel may run on the CPU device, unless it is told otherwise.
pub(crate) const CPU_TIMEOUT: Duration = Duration::from_secs(60);

/// How [`Device::run_with`](crate::Device::run_with) runs a kernel.
#[derive(Clone, Copy, Default)]
pub struct RunOptions<'a> {
    pub(super) check: bool,
    pub(super) subgroup_size: Option<u32>,
    /// The outer `None` is the device's default.
    pub(super) timeout: Option<Option<Duration>>,
    pub(super) print: Option<&'a (dyn Fn(&str) + Sync)>,
    pub(super) progress: Option<&'a (dyn Fn(u64) + Sync)>,
    /// How many runs, each from the same inputs, come before the one whose results are kept.
    pub(crate) rehearsals: u32,
}

impl<'a> RunOptions<'a> {
    /// What [`Device::run`](crate::Device::run) uses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes errors of data races, results that depend on uninitialized memory, and accesses
    /// beyond a buffer. Only the CPU device can do this.
    #[must_use]
    pub fn check(self, check: bool) -> Self {
        Self { check, ..self }
    }

    /// Runs with subgroups of this size, or fails if the device or the kernel cannot.
    #[must_use]
    pub fn subgroup_size(self, size: u32) -> Self {
        Self { subgroup_size: Some(size), ..self }
    }

    /// Fails once the kernel has run this long, or with `None` never. The default is 60 seconds on
    /// the CPU device. A Vulkan device has none, and loses its buffers when one passes.
    #[must_use]
    pub fn timeout(self, timeout: Option<Duration>) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Hands over the text of each `printf` in the kernel, which otherwise goes to standard output.
    #[must_use]
    pub fn on_print(self, print: &'a (dyn Fn(&str) + Sync)) -> Self {
        Self { print: Some(print), ..self }
    }

    /// Tells `progress` of each further number of workgroups that the CPU device has finished.
    #[must_use]
    pub fn on_progress(self, progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }
}

impl fmt::Debug for RunOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunOptions")
            .field("check", &self.check)
            .field("subgroup_size", &self.subgroup_size)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

/// What a kernel that ran to its end has to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunReport {
    /// How long the device spent in the kernel, without compilation and transfers.
    pub time: Duration,
    /// What may have made the result other than its author meant.
    pub warnings: Vec<Error>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command shows it"))]
    pub(crate) rehearsal_times: Vec<Duration>,
}

/// A kernel's text, with all that could steer a terminal escaped but for line ends and tabs.
pub fn printable_lines(text: &str) -> String {
    let pieces = text.split_inclusive(['\n', '\t']).map(|piece| {
        let body = piece.trim_end_matches(['\n', '\t']);
        format!("{}{}", Printable(body), &piece[body.len()..])
    });
    pieces.collect()
}
