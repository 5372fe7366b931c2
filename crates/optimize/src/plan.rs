//! Which passes run in what order, and running them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use spirelet_flat::{Body, FlatModule};
use spirelet_grammar::Capability;

use crate::facts::{Facts, Goal};
use crate::handles;
use crate::steps::{Step, StepWork};

/// The most rounds that one body gets, which keeps the time linear in its size.
const ROUNDS: usize = 16;

/// The fewest instructions that repay handing bodies to other threads.
const PARALLEL_LOCALS: usize = 1 << 15;

/// A list of passes, and what they aim for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// The passes, in order.
    pub steps: Vec<Step>,
    /// What a pass prefers where faster code would be longer.
    pub goal: Goal,
}

/// How long each pass took, summed over threads.
#[derive(Debug, Default)]
pub struct Timings([AtomicU64; Step::ALL.len()]);

impl Timings {
    /// Each pass that ran, with its time.
    pub fn iter(&self) -> impl Iterator<Item = (Step, Duration)> {
        let times = self.0.iter().map(|it| Duration::from_nanos(it.load(Ordering::Relaxed)));
        Step::ALL.iter().copied().zip(times).filter(|(_, time)| !time.is_zero())
    }

    fn measure<T>(&self, step: Step, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.0[step as usize].fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        result
    }
}

impl From<Step> for Plan {
    fn from(step: Step) -> Self {
        Self { steps: vec![step], goal: Goal::default() }
    }
}

impl Plan {
    /// The plan of `-O`.
    pub fn speed() -> Self {
        use Step::*;
        let steps = vec![Inline, DeadGlobals, PrivateToLocal, SimplifyBodies, DeadGlobals];
        Self { steps, goal: Goal::Speed }
    }

    /// The plan of `-Os`. Functions are simplified first, so that the inliner sees their true size.
    pub fn size() -> Self {
        use Step::*;
        let (first, last) = ([DeadGlobals, SimplifyBodies], [ShareConstants, DeadGlobals]);
        let steps = [&first, &Self::speed().steps[..], &last].concat();
        Self { steps, goal: Goal::Size }
    }

    /// Runs the passes on a valid module, on the threads of rayon's current pool if it is large.
    pub fn run(&self, module: &mut FlatModule) -> Timings {
        let timings = Timings::default();
        // With this capability a type or a constant can run on into the next instruction.
        if module.globals.capabilities.contains(Capability::LongCompositesINTEL) {
            return timings;
        }
        for &step in &self.steps {
            match step.work() {
                StepWork::OnModule(pass) => timings.measure(step, || pass(module, self.goal)),
                _ => self.on_bodies(module, |body, facts| _ = run_on(body, facts, step, &timings)),
            }
        }
        self.on_bodies(module, handles::keep_beside_users);
        timings
    }

    fn on_bodies(&self, module: &mut FlatModule, work: impl Fn(&mut Body, &Facts<'_>) + Sync) {
        let facts = Facts::new(&module.globals, &module.declared, self.goal);
        let size: usize = module.bodies.iter().map(Body::local_count).sum();
        let work = |body: &mut Body| {
            if body.label_count() > 0 {
                work(body, &facts);
            }
        };
        if module.bodies.len() > 1 && size >= PARALLEL_LOCALS {
            module.bodies.par_iter_mut().for_each(work);
        } else {
            module.bodies.iter_mut().for_each(work);
        }
    }
}

fn run_on(body: &mut Body, facts: &Facts<'_>, step: Step, timings: &Timings) -> bool {
    match step.work() {
        StepWork::OnModule(_) => false,
        StepWork::OnBody(pass) => timings.measure(step, || pass(body, facts)),
        StepWork::Rounds(steps) => {
            let (mut quiet_steps, mut has_changed) = (0, false);
            for &step in steps.iter().cycle().take(ROUNDS * steps.len()) {
                if run_on(body, facts, step, timings) {
                    (quiet_steps, has_changed) = (0, true);
                } else {
                    quiet_steps += 1;
                }
                if quiet_steps == steps.len() {
                    break;
                }
            }
            has_changed
        }
    }
}
