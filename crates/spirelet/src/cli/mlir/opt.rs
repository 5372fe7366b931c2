//! `opt`: parse, run passes, print.

use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use spirelet_ir::{Ir, Op};
use spirelet_passes::{Observer, Pipeline};

use super::flags::{self, Flags};
use super::{Arguments, answer_query, for_each_part, read};
use crate::cli::{Failure, Outcome, io};
use crate::passes::REGISTRY;

pub fn opt(arguments: Arguments) -> Outcome {
    let flags = Flags::parse(arguments.words)?;
    if let Some(answered) = answer_query(&flags, help) {
        return answered;
    }
    let mut pipeline = pipeline(&flags)?;
    let source = Arc::new(io::read(flags.input.as_deref())?);
    let mut watcher = Watcher::new(&flags);
    let output = for_each_part(&flags, &source, &flags.separator(true), |part| {
        let mut module = watcher.time("parse and verify", || read(&flags, &source, part))?;
        let outcome = pipeline.run(&mut module.ir, module.root, &mut watcher);
        outcome.map_err(|error| module.locate(error))?;
        let text =
            watcher.time("print", || spirelet_ir::print(&module.ir, module.root, flags.print));
        // MLIR ends with an empty line, except in local scope.
        Ok((text + if flags.print.local_scope { "" } else { "\n" }).into_bytes())
    });
    if flags.timing {
        io::note(&watcher.timings());
    }
    io::write_text(flags.output.as_deref(), &output?)
}

fn pipeline(flags: &Flags) -> Outcome<Pipeline<'static>> {
    let mut pipeline = Pipeline::new(REGISTRY);
    pipeline.verify_each = !flags.skip_verify_each;
    for (name, value) in &flags.steps {
        let value = value.as_deref().unwrap_or_default();
        let added = match name.as_str() {
            "pass-pipeline" => pipeline.add_text(value),
            _ if REGISTRY.find(name).is_ok() => pipeline.add(name, value),
            _ => return Err(flags::unknown(name, REGISTRY.all_passes().map(|pass| pass.name))),
        };
        added.map_err(|error| {
            let help = error.help().map(|help| format!("; {help}"));
            Failure::Usage(format!("{error}{}", help.unwrap_or_default()))
        })?;
    }
    Ok(pipeline)
}

fn help() -> String {
    let mut text = format!(
        "Run passes on MLIR text, with mlir-opt's flags\n\n\
         Usage: spirelet opt [OPTIONS] [PASSES] [FILE] [-o OUT]\n\n{}\n\
         Passes, which run in the order given:\n",
        flags::common_help()
    );
    text +=
        &flags::help_rows([("pass-pipeline=PIPELINE", "Passes nested under the ops they run on")]);
    for pass in REGISTRY.all_passes() {
        text += &flags::help_rows([(pass.name, pass.summary)]);
        for option in pass.options {
            let setting = format!("{}={}", option.name, option.default);
            _ = writeln!(text, "      {setting:<39}   {}", option.summary);
        }
    }
    text + "\nExamples:\n  spirelet opt --readable --inline --canonicalize --cse shader.mlir\n  \
            spirelet opt --pass-pipeline='builtin.module(spirv.module(spirv-update-vce))' shader.mlir\n"
}

/// Times each step, and prints the IR around each pass if asked to.
struct Watcher<'a> {
    flags: &'a Flags,
    created: Instant,
    pass_started: Instant,
    times: Vec<(String, Duration)>,
}

impl<'a> Watcher<'a> {
    fn new(flags: &'a Flags) -> Self {
        let now = Instant::now();
        Self { flags, created: now, pass_started: now, times: Vec::new() }
    }

    fn dump(&self, when: &str, pass: &str, ir: &Ir, op: Op) {
        let text = spirelet_ir::print(ir, op, self.flags.print);
        io::note(&format!("// -----// IR Dump {when} {pass} //----- //\n{text}\n"));
    }

    fn time<T>(&mut self, step: &str, run: impl FnOnce() -> T) -> T {
        let (started, result) = (Instant::now(), run());
        self.add_time(step, started.elapsed());
        result
    }

    fn add_time(&mut self, step: &str, time: Duration) {
        match self.times.iter_mut().find(|(name, _)| name == step) {
            Some((_, total)) => *total += time,
            None => self.times.push((step.into(), time)),
        }
    }

    fn timings(mut self) -> String {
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
