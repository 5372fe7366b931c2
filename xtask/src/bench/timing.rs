//! Times whole processes that take turns, on all cores and on one.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::{median, shell};

/// No further round starts once a comparison has taken this long.
const PATIENCE: Duration = Duration::from_secs(5);

/// The median milliseconds of one job.
pub struct MedianTimes {
    pub all_cores: f64,
    pub one_core: f64,
    pub peer: f64,
}

/// Times `ours` and `peer` in turns. Each is a list of commands, whose times add up.
pub fn compare(
    folder: &Path,
    ours: &[String],
    peer: &[String],
    runs: usize,
) -> Result<MedianTimes> {
    let (start, mut rounds) = (Instant::now(), Vec::new());
    while rounds.len() <= runs && start.elapsed() < PATIENCE {
        let one_core = on_one_core(|| time(folder, ours))?;
        rounds.push([time(folder, ours)?, one_core, time(folder, peer)?]);
    }
    // The first round fills the caches, so it counts only if there is no other.
    let rounds = &rounds[usize::from(rounds.len() > 1)..];
    let column = |at: usize| median(rounds.iter().map(|round| round[at]).collect());
    Ok(MedianTimes { all_cores: column(0), one_core: column(1), peer: column(2) })
}

/// Milliseconds from start to exit. A shell's own start is only paid by what needs one.
fn time(folder: &Path, commands: &[String]) -> Result<f64> {
    let start = Instant::now();
    for command in commands {
        let words: Vec<&str> = match command.contains('|') {
            true => vec!["sh", "-c", command],
            false => command.split(' ').collect(),
        };
        let mut process = Command::new(words[0]);
        process.args(&words[1..]).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
        let status = process.status().with_context(|| format!("starting `{}`", words[0]))?;
        ensure!(status.success(), "`{command}` failed");
    }
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// Runs `job` on a pinned thread. The processes that it starts inherit the one core, and so do not
/// pay for a `taskset` each.
fn on_one_core(job: impl FnOnce() -> Result<f64> + Send) -> Result<f64> {
    let pinned = || {
        let thread = std::fs::read_link("/proc/thread-self")?;
        let id = thread.file_name().context("a thread id")?.display();
        shell(Path::new("."), &format!("taskset --cpu-list --pid 0 {id}"))?;
        job()
    };
    std::thread::scope(|scope| scope.spawn(pinned).join()).map_err(|_| anyhow!("a run panicked"))?
}
