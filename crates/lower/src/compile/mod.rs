//! Compiles `gpu` kernels to a `spirv.module`, by running the [`PASSES`] in order.
//!
//! Each pass leaves valid IR, so `opt` can run them one by one and print between them. They go from
//! the large to the small: first calls, memrefs and large vectors, then what threads do together,
//! then memory, then the types and functions that the device lacks. What is left is lowered by the
//! patterns of the `--convert-*` passes.

mod abi;
mod convert;
mod flatten;
mod interface;
mod kernels;
mod memory_model;

use hashbrown::HashMap;
use spirelet_dialect::attrs::TARGET_ENV;
use spirelet_environment::{SubgroupNeeds, Target};
use spirelet_grammar::{Capability, Extension};
use spirelet_ir::{Ir, Op, Result};
use spirelet_passes::{OptionKind, OptionValues, Pass, PassOption, cse};

pub use self::abi::{
    KernelArgument, LaunchFacts, MemrefArgument, Signature, StoredScalar, StridedLayout,
};
pub use self::flatten::{INITIAL_VALUE, scalar_host_code};
pub use self::kernels::{kernels, requested_launch, select, stated_target};
use crate::abilities::Abilities;
use crate::expand::{self, narrow::NarrowForm};

/// Kernels as a `spirv.module`, which `export` completes.
pub struct Compiled {
    /// A copy of the source's IR that holds the result.
    pub ir: Ir,
    /// The `spirv.module`, with one entry point for each kernel.
    pub module: Op,
    /// The target that it was compiled for.
    pub target: Target,
    /// The name of each entry point, and the subgroups that it must run in.
    pub subgroups: Vec<(String, SubgroupNeeds)>,
}

/// What the passes work on, and what they find out.
struct Job<'a> {
    /// The module around the kernels, and at last the `spirv.module` that they became.
    root: Op,
    /// The kernels to compile, if not all.
    chosen: Option<&'a [Signature]>,
    abilities: Abilities,
    /// The fewest lanes that each kernel's subgroups may have.
    least_subgroup: HashMap<Op, u32>,
}

type CompileStep = fn(&mut Ir, &mut Job<'_>) -> Result<()>;

macro_rules! steps {
    ($($name:literal $summary:literal $step:expr,)*) => {
        const STEPS: &[CompileStep] = &[$($step),*];

        /// The passes of `compile`, in its order.
        pub static PASSES: &[Pass] = &[$(Pass {
            options: &[TARGET],
            ..Pass::simple($name, $summary, |ir, root, cx| run_alone(ir, root, cx.options, $step))
                .on("builtin.module")
        }),*];
    };
}

steps! {
    "flatten-kernels" "Inline calls, and split memrefs and vectors"
        |ir, job| flatten::kernels(ir, job.root, &job.kernels(ir)?, &job.abilities).map(|it| job.needs(it)),
    "expand-gpu-collectives" "Write out reductions and shuffles"
        |ir, job| expand::groups::run(ir, job.root, &job.abilities).map(|it| job.needs(it)),
    "expand-gpu-printf" "Write prints and assertions as DebugPrintf"
        |ir, job| expand::functions(ir, job.root, |it| expand::printing::expand(it, &job.abilities)),
    "lower-kernel-interface" "Turn arguments and allocations into variables"
        |ir, job| interface::lower(ir, job.root, &job.kernels(ir)?, &job.abilities),
    "emulate-narrow-types" "Compute narrow floats in f32, rounding after each op"
        |ir, job| expand::narrow::run(ir, job.root, &job.abilities, NarrowForm::AsBits, |_| true),
    "expand-math" "Write out the math that Vulkan lacks"
        |ir, job| expand::functions(ir, job.root, expand::math::expand),
    "emulate-long-integers" "Compute 64-bit integers in two words, without Int64"
        |ir, job| expand::functions(ir, job.root, |it| expand::long_integers::expand(it, &job.abilities)),
    "convert-kernels-to-spirv" "Lower what is left of compiled kernels"
        |ir, job| convert::module(ir, job.root, &job.abilities).map(|it| job.root = it),
}

const TARGET: PassOption =
    PassOption::new("target", OptionKind::Text, "", "A target, in place of the one that is stated");

impl Job<'_> {
    fn kernels(&self, ir: &Ir) -> Result<Vec<Signature>> {
        self.chosen.map_or_else(|| select(ir, self.root, None), |chosen| Ok(chosen.to_vec()))
    }

    fn needs(&mut self, found: Vec<(Op, u32)>) {
        for (kernel, lanes) in found {
            let least = self.least_subgroup.entry(kernel).or_default();
            *least = lanes.max(*least);
        }
    }

    /// What a kernel of the source turned out to need, if its target can have that.
    fn subgroups(&self, ir: &Ir, kernel: Op) -> Result<SubgroupNeeds> {
        let named = self.least_subgroup.get(&kernel).copied().unwrap_or(1);
        let at_least = named.checked_next_power_of_two().unwrap_or(named);
        let needs = SubgroupNeeds { exactly: kernels::subgroup_size(ir, kernel), at_least };
        let (target, lanes) = (&self.abilities.target, needs.lanes());
        let most = target.device().and_then(|it| it.limits.get("maxSubgroupSize"));
        let message = match (needs.exactly, most) {
            (Some(size), _) if size < at_least => {
                format!("states subgroups of {size} lanes, but uses {at_least}")
            }
            (_, Some(most)) if most < lanes.into() => {
                format!("needs subgroups of {lanes}, but those of {target} have at most {most}")
            }
            _ => return Ok(needs),
        };
        Err(ir.error(kernel, format_args!("{message}")))
    }

    fn run(&mut self, ir: &mut Ir, step: CompileStep) -> Result<()> {
        step(ir, self)?;
        cse(ir, self.root);
        Ok(())
    }
}

fn run_alone(ir: &mut Ir, root: Op, options: &OptionValues, step: CompileStep) -> Result<()> {
    let mut subjects = Vec::from_iter(kernels(ir, root).into_iter().map(|it| it.1));
    subjects.extend(subjects.is_empty().then_some(root));
    let named = Some(options.text(TARGET.name)).filter(|name| !name.is_empty());
    let target = kernels::target(ir, &subjects, named.map(kernels::named_target).transpose()?)?;
    // The ops that state the target do not outlast the passes.
    let stated = kernels::stated_env(ir, subjects[0]);
    ir.set_attr(root, TARGET_ENV, stated);
    Job { root, chosen: None, abilities: Abilities::of(target), least_subgroup: HashMap::new() }
        .run(ir, step)
}

/// Compiles kernels of a verified module for `target`, or else for the target that they state.
pub fn compile(ir: &Ir, signatures: &[Signature], target: Option<&Target>) -> Result<Compiled> {
    let functions = Vec::from_iter(signatures.iter().map(|it| it.op));
    let abilities = Abilities::of(kernels::target(ir, &functions, target.cloned())?);
    let first = *functions.first().ok_or_else(kernels::none_to_compile)?;
    let root = ir.ancestors(first).last().unwrap_or(first);
    let mut job = Job { root, chosen: Some(signatures), abilities, least_subgroup: HashMap::new() };
    let mut result = ir.clone();
    STEPS.iter().try_for_each(|&step| job.run(&mut result, step))?;
    result.detach(job.root);
    let subgroups = signatures.iter().map(|it| Ok((it.name.clone(), job.subgroups(ir, it.op)?)));
    let subgroups = subgroups.collect::<Result<_>>()?;
    let target = completed(job.abilities.target, &result, job.root);
    Ok(Compiled { ir: result, module: job.root, target, subgroups })
}

/// A `spirv.target_env` that was written for MLIR lacks two things that MLIR never asks for: the
/// memory model that comes with cooperative matrices, and leave to print, which changes no result.
fn completed(target: Target, ir: &Ir, module: Op) -> Target {
    let mut allowed = *target.allowed();
    if memory_model::has_matrices(ir, module) {
        allowed.capabilities.extend([Capability::VulkanMemoryModel]);
    }
    if ir.walk(module).any(|op| ir.name(op) == expand::printing::DEBUG_PRINTF) {
        allowed.extensions.extend([Extension::SPV_KHR_non_semantic_info]);
    }
    if target.is_vulkan() || allowed == *target.allowed() {
        target
    } else {
        Target::from_vce(allowed)
    }
}
