//! The device that `run` uses, and what the terminal shows while it works.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::{Failure, Outcome, io};
use crate::error::Printable;
use crate::kernel::printable_lines;
use crate::{Device, Kernel, Result, RunOptions, RunReport};

/// A run that is shorter than this shows no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct DeviceArguments {
    /// `cpu`, a number in --list-devices, or a part of a name [default: a GPU, or else cpu]
    #[arg(long)]
    device: Option<String>,

    /// Run on the cpu device, and also fail on data races, uninitialized memory and accesses
    /// beyond a buffer
    #[arg(long)]
    check: bool,

    /// End a kernel that runs longer than this, or with 0 never [default: 60 on cpu, else 0]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,

    /// The invocations in a subgroup [default: the kernel's, or else the device's]
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,

    /// Report on standard error how long the device spent in each kernel
    #[arg(long)]
    time: bool,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.ok_or("expected a number of seconds, such as `2.5`")
}

pub struct Session<'a> {
    arguments: &'a DeviceArguments,
    device: OnceCell<Device>,
    /// A host program can launch one kernel many times, and hears each warning once.
    warned: RefCell<HashSet<String>>,
}

impl<'a> Session<'a> {
    pub fn new(arguments: &'a DeviceArguments) -> Self {
        Self { arguments, device: OnceCell::new(), warned: RefCell::default() }
    }

    pub fn device(&self) -> Outcome<&Device> {
        if let Some(device) = self.device.get() {
            return Ok(device);
        }
        let DeviceArguments { device, check, .. } = self.arguments;
        let device = match device {
            Some(wanted) => Device::named(wanted)?,
            None if *check => Device::cpu(),
            None => Device::new()?,
        };
        if *check && device.name() != "cpu" {
            return Err(Failure::Usage("`--check` runs only on `--device cpu`".into()));
        }
        Ok(self.device.get_or_init(|| device))
    }

    /// Lets `launch` run a kernel, and shows its progress, its prints, its warnings and its time.
    pub fn launch(
        &self,
        kernel: &Kernel,
        grid: [u32; 3],
        repeat: Option<u32>,
        launch: impl FnOnce(&Device, &RunOptions<'_>) -> Result<RunReport>,
    ) -> Outcome {
        let (device, runs, start) = (self.device()?, repeat.unwrap_or(1), Instant::now());
        let bar = ProgressBar::hidden().with_style(style());
        bar.set_length(grid.into_iter().map(u64::from).fold(runs.into(), u64::saturating_mul));
        let shown = std::sync::Once::new();
        let progress = |finished| {
            bar.inc(finished);
            if start.elapsed() > PATIENCE {
                shown.call_once(|| bar.set_draw_target(indicatif::ProgressDrawTarget::stderr()));
            }
        };
        let printing = Mutex::new(Ok(()));
        let print = |text: &str| {
            let mut outcome = printing.lock().unwrap_or_else(PoisonError::into_inner);
            if outcome.is_ok() {
                *outcome = bar.suspend(|| io::write_text(None, printable_lines(text).as_bytes()));
            }
        };
        let DeviceArguments { check, timeout, subgroup_size, time, .. } = *self.arguments;
        let mut options = RunOptions::new().check(check).on_print(&print).on_progress(&progress);
        options = subgroup_size.into_iter().fold(options, RunOptions::subgroup_size);
        if let Some(timeout) = timeout {
            options = options.timeout(Some(timeout).filter(|it| !it.is_zero()));
        }
        options.rehearsals = runs - 1;
        let report = launch(device, &options);
        bar.finish_and_clear();

        let report = report?;
        for warning in &report.warnings {
            if self.warned.borrow_mut().insert(warning.to_string()) {
                io::warn(warning);
            }
        }
        if time || repeat.is_some() {
            let (name, times) = (Printable(kernel.name()), times(&report, repeat.is_some()));
            io::note(&format!("{name}: {times} on {}\n", device.name()));
        }
        printing.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

fn style() -> ProgressStyle {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} workgroups, {eta} left");
    style.unwrap_or_else(|_| ProgressStyle::default_bar())
}

fn times(report: &RunReport, is_repeated: bool) -> String {
    let milliseconds = |time: Duration| format!("{:.3} ms", time.as_secs_f64() * 1e3);
    if !is_repeated {
        return milliseconds(report.time);
    }
    let mut all = [&report.rehearsal_times[..], &[report.time]].concat();
    all.sort_unstable();
    let median = (all[(all.len() - 1) / 2] + all[all.len() / 2]) / 2;
    format!("best {}, median {} of {} runs", milliseconds(all[0]), milliseconds(median), all.len())
}
