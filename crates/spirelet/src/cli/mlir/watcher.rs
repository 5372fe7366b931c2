//! What `opt` reports about its passes while they run.

use std::fmt::Write;
use std::time::{Duration, Instant};

use spirelet_ir::{Ir, Op};
use spirelet_passes::Observer;

use super::flags::Flags;
use crate::cli::io;

/// Times each step, and prints the IR around each pass if asked to.
pub struct Watcher<'a> {
    flags: &'a Flags,
    created: Instant,
    pass_started: Instant,
    times: Vec<(String, Duration)>,
}

impl<'a> Watcher<'a> {
    pub fn new(flags: &'a Flags) -> Self {
        let now = Instant::now();
        Self { flags, created: now, pass_started: now, times: Vec::new() }
    }

    fn dump(&self, when: &str, pass: &str, ir: &Ir, op: Op) {
        let text = spirelet_ir::print(ir, op, self.flags.print);
        io::note(&format!("// -----// IR Dump {when} {pass} //----- //\n{text}\n"));
    }

    pub fn time<T>(&mut self, step: &str, run: impl FnOnce() -> T) -> T {
        let (started, result) = (Instant::now(), run());
        self.add_time(step, started.elapsed());
        result
    }

    pub fn add_time(&mut self, step: &str, time: Duration) {
        match self.times.iter_mut().find(|(name, _)| name == step) {
            Some((_, total)) => *total += time,
            None => self.times.push((step.into(), time)),
        }
    }

    pub fn timings(mut self) -> String {
        let total = self.created.elapsed();
        self.add_time("total", total);
        self.times.iter().fold("   seconds   share  step\n".into(), |mut text, (step, time)| {
            let share = 100.0 * time.div_duration_f64(total);
            _ = writeln!(text, "{:10.4} {share:6.1}%  {step}", time.as_secs_f64());
            text
        })
    }
}

impl Observer for Watcher<'_> {
    fn before(&mut self, pass: &str, ir: &Ir, op: Op) {
        if self.flags.print_before_all {
            self.dump("Before", pass, ir, op);
        }
        self.pass_started = Instant::now();
    }

    fn after(&mut self, pass: &str, ir: &Ir, op: Op) {
        self.add_time(pass, self.pass_started.elapsed());
        if self.flags.print_after_all {
            self.dump("After", pass, ir, op);
        }
    }
}
