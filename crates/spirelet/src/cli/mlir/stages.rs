//! Turns the pass flags of `opt` into runs of MLIR's passes and runs of the optimizer's.

use std::fmt::Write;

use spirelet_optimize::{Plan, Step};
use spirelet_passes::PassManager;
use spirelet_specialize::Setting;

use super::flags::{self, Flags};
use crate::OptimizeOptions;
use crate::cli::{Failure, Outcome};
use crate::passes::REGISTRY;

/// Passes that follow each other and work on the same form of the module.
pub enum Stage {
    Regions(PassManager),
    Flat(OptimizeOptions),
}

/// The flags of the optimizer that are no single pass, with their help.
const OPTIMIZER_FLAGS: &[(&str, &str)] = &[
    ("spec=CONSTANT=VALUE", "Give a specialization constant, by id or name, a fixed value"),
    ("freeze", "Fix every other specialization constant at its default"),
    ("set-spec-const-default-value='ID:VALUE...'", "Change only the defaults"),
    ("strip-debug", "Leave out names, lines, source text and debug info"),
    ("target=TARGET", "Verify the input and the output for a target, as `check` does"),
    ("out-dir=FOLDER", "Write there, for any number of files and folders"),
    ("stats", "Print the sizes before and after, and the time of each pass"),
];

/// What spirv-opt calls the flags that have another name here.
const SPIRV_OPT_NAMES: &[(&str, &str)] = &[
    ("freeze-spec-const", "freeze"),
    ("inline-entry-points-exhaustive", "inline-all"),
    ("scalar-replacement", "sroa"),
    ("ssa-rewrite", "mem2reg"),
    ("ccp", "sccp"),
    ("redundancy-elimination", "number-values"),
    ("simplify-instructions", "number-values"),
    ("eliminate-dead-code-aggressive", "remove-dead-values"),
    ("eliminate-dead-branches", "simplify-control-flow"),
    ("merge-blocks", "simplify-control-flow"),
    ("eliminate-dead-functions", "remove-dead-globals"),
    ("eliminate-dead-const", "remove-dead-globals"),
];

/// The flags of spirv-opt that ask for what always holds here.
const ALWAYS_SO: &[&str] = &[
    "preserve-bindings",
    "preserve-interface",
    "preserve-spec-constants",
    "fold-spec-const-op-composite",
    "relax-block-layout",
    "scalar-block-layout",
    "skip-block-layout",
    "uniform-buffer-standard-layout",
    "workgroup-scalar-block-layout",
];

/// The stages that the flags ask for, in order. Constants are set, and debug info is stripped,
/// before the first pass, wherever their flags stand.
pub fn stages(flags: &Flags) -> Outcome<Vec<Stage>> {
    let mut first = OptimizeOptions::with_plan(Plan::default());
    let mut stages = Vec::new();
    for (name, value) in &flags.steps {
        let renamed = SPIRV_OPT_NAMES.iter().find(|pair| pair.0 == name);
        let (name, value) = (renamed.map_or(&name[..], |pair| pair.1), value.as_deref());
        let setting = |text: &str| {
            text.parse::<Setting>().map_err(|cause| Failure::Usage(format!("`--{name}`: {cause}")))
        };
        match (name, value, Step::from_flag(name)) {
            ("spec", Some(text), _) => first.settings.push(setting(text)?),
            ("set-spec-const-default-value", Some(text), _) => {
                for pair in text.split_whitespace() {
                    first.defaults.push(setting(&pair.replacen(':', "=", 1))?);
                }
            }
            ("freeze", None, _) => first.freeze = true,
            ("strip-debug", None, _) => first.strip_debug = true,
            ("O", None, _) => stages.push(Stage::Flat(OptimizeOptions::speed())),
            ("Os", None, _) => stages.push(Stage::Flat(OptimizeOptions::size())),
            (_, None, Some(step)) => match stages.last_mut() {
                Some(Stage::Flat(options)) => options.plan.steps.push(step),
                _ => stages.push(Stage::Flat(OptimizeOptions::with_plan(Plan::from(step)))),
            },
            (_, None, _) if ALWAYS_SO.contains(&name) => {}
            _ if ["O", "Os", "freeze", "strip-debug"].contains(&name)
                || Step::from_flag(name).is_some() =>
            {
                return Err(Failure::Usage(format!("`--{name}` takes no value")));
            }
            _ => add_region_pass(&mut stages, flags, name, value.unwrap_or_default())?,
        }
    }
    if let Some(Stage::Flat(options)) = stages.first_mut() {
        *options = OptimizeOptions { plan: options.plan.clone(), ..first };
    } else if first.strip_debug || first.freeze || first.settings.len() + first.defaults.len() > 0 {
        stages.insert(0, Stage::Flat(first));
    }
    Ok(stages)
}

fn add_region_pass(stages: &mut Vec<Stage>, flags: &Flags, name: &str, value: &str) -> Outcome {
    let mut pipeline = match stages.pop_if(|last| matches!(last, Stage::Regions(_))) {
        Some(Stage::Regions(pipeline)) => pipeline,
        _ => PassManager::new(REGISTRY),
    };
    pipeline.verify_each = !flags.skip_verify_each;
    let added = match name {
        "pass-pipeline" => pipeline.add_text(value),
        _ if REGISTRY.find(name).is_ok() => pipeline.add(name, value),
        _ => {
            let passes = REGISTRY.all_passes().map(|pass| pass.name);
            let steps = Step::ALL.iter().map(|step| step.flag());
            let others = OPTIMIZER_FLAGS.iter().filter_map(|flag| flag.0.split('=').next());
            return Err(flags::unknown(name, passes.chain(steps).chain(others)));
        }
    };
    stages.push(Stage::Regions(pipeline));
    added.map_err(|error| {
        let help = error.help().map(|help| format!("; {help}"));
        Failure::Usage(format!("{error}{}", help.unwrap_or_default()))
    })
}

pub fn help() -> String {
    let mut text = format!(
        "Optimize a binary or text, or run passes on it with mlir-opt's flags\n\n\
         Usage: spirelet opt [OPTIONS] [-O | -Os | PASSES] [FILE] [-o OUT]\n\n\
         A binary gives a binary and text gives text, unless OUT ends in .spv or .mlir.\n\n\
         Optimizing:\n  {:<43} Optimize for speed\n  {:<43} Optimize for size\n{}\n{}\n\
         Passes, which run in the order given. These are the optimizer's:\n{}\nThese are MLIR's:\n",
        "-O",
        "-Os",
        flags::help_rows(OPTIMIZER_FLAGS.iter().copied()),
        flags::common_help(),
        flags::help_rows(Step::ALL.iter().map(|step| (step.flag(), step.summary()))),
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
    text + "\nExamples:\n  spirelet opt -O shader.spv -o fast.spv\n  \
            spirelet opt -Os --strip-debug --spec LIGHTS=4 shaders/ --out-dir small/\n  \
            spirelet opt --readable --inline --canonicalize --cse shader.mlir\n  \
            spirelet opt --pass-pipeline='builtin.module(spirv.module(spirv-update-vce))' shader.mlir\n"
}
