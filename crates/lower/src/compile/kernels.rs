//! Finds the kernels of a file, with the block size and the target of each.

use hashbrown::HashMap;
use spirelet_dialect::attrs::{self, ENTRY_POINT_ABI, EntryPointAbi};
use spirelet_dialect::target_env::vce_of;
use spirelet_environment::Target;
use spirelet_grammar::Capability;
use spirelet_ir::limits::KERNEL_DEPTH;
use spirelet_ir::{Attr, Error, Ir, Op, Result, SymbolTables, Value};
use spirelet_sources::{affine, evaluate, gpu, memref, operands};

use super::abi::{LaunchFacts, Signature};

/// The target of a kernel that states none.
const DEFAULT_TARGET: &str = "vulkan1.1";

/// Every kernel in a module, with the name of its entry point.
pub fn kernels(ir: &Ir, root: Op) -> Vec<(String, Op)> {
    let text = |op| ir.symbol_name(op).map(|name| ir.text(name)).unwrap_or_default();
    let is_kernel = |&op: &Op| gpu::is_kernel(ir, op) && ir.body(op).is_some();
    let found: Vec<Op> = ir.walk(root).filter(is_kernel).collect();
    let mut names: Vec<_> = found.iter().map(|&op| ir.symbol_name(op)).collect();
    names.sort_unstable();
    let name = |&op: &Op| {
        let first = names.partition_point(|&name| name < ir.symbol_name(op));
        match ir.parent_op(op).filter(|_| names.get(first + 1) == Some(&ir.symbol_name(op))) {
            Some(module) => (format!("{}::{}", text(module), text(op)), op),
            None => (text(op).into_owned(), op),
        }
    };
    found.iter().map(name).collect()
}

pub(super) fn none_to_compile() -> Error {
    let help = "a kernel is a `gpu.func` marked `kernel`, inside a `gpu.module`";
    Error::new("there is no kernel to compile").with_help(help)
}

/// The signature of the kernel called `wanted`, or else those of all kernels. There is at least one.
pub fn select(ir: &Ir, root: Op, wanted: Option<&str>) -> Result<Vec<Signature>> {
    let mut all = kernels(ir, root);
    if all.is_empty() {
        return Err(none_to_compile());
    }
    let help =
        format!("name one of `{}`", Vec::from_iter(all.iter().map(|it| &*it.0)).join("`, `"));
    all.retain(|(name, _)| wanted.is_none_or(|wanted| wanted == name));
    if let Some(wanted) = wanted.filter(|_| all.is_empty()) {
        return Err(Error::new(format!("no kernel is called `{wanted}`")).with_help(help));
    }
    let symbols = SymbolTables::new(ir, root);
    let target = |op| Some((symbols.resolve(ir, op, ir.attr(op, "kernel")?)?, op));
    let launches = ir.walk(root).filter(|&op| ir.kind(op) == gpu::LaunchFunc).filter_map(target);
    let launches: Vec<(Op, Op)> = launches.collect();
    let signature = |(name, kernel)| {
        let launches = launches.iter().filter(|it| it.0 == kernel).map(|it| it.1);
        Signature::new(ir, kernel, name, launch(ir, kernel, &Vec::from_iter(launches))?)
    };
    all.into_iter().map(signature).collect()
}

/// The block size that a kernel's attributes give.
fn stated_block_size(ir: &Ir, kernel: Op) -> Result<Option<[u32; 3]>> {
    let abi = ir.attr(kernel, ENTRY_POINT_ABI).and_then(|abi| EntryPointAbi::from_attr(ir, abi));
    let abi = abi.and_then(|abi| Some(abi.workgroup_size?.into_iter().map(i64::from).collect()));
    let known = gpu::known_block_size(ir, kernel).map(Vec::from);
    let [abi, known] = [abi, known].map(|it: Option<Vec<i64>>| it.map(|it| block_size(&it)));
    let at_kernel = |error: Error| error.at(ir.place(kernel));
    match (abi.transpose().map_err(at_kernel)?, known.transpose().map_err(at_kernel)?) {
        (Some(a), Some(b)) if a != b => {
            Err(ir.error(kernel, format_args!("states two block sizes, {a:?} and {b:?}")))
        }
        (abi, known) => Ok(abi.or(known)),
    }
}

fn block_size(given: &[i64]) -> Result<[u32; 3]> {
    let axis = |axis| u16::try_from(*given.get(axis).unwrap_or(&1)).ok().filter(|&it| it > 0);
    match [0, 1, 2].map(axis) {
        [Some(x), Some(y), Some(z)] if given.len() <= 3 => Ok([x, y, z].map(u32::from)),
        _ => {
            Err(Error::new(format!("a block size is three numbers from 1 to 65535, not {given:?}")))
        }
    }
}

/// An integer that the host works out from constants and static sizes alone.
fn computed(ir: &Ir, value: Value, depth: usize, known: &mut HashMap<Value, i64>) -> Option<i64> {
    if let Some(number) = ir.constant_int(value).or(known.get(&value).copied()) {
        return Some(number);
    }
    let op = ir.defining_op(value).filter(|&op| depth < KERNEL_DEPTH && ir.result(op).is_some())?;
    let skipped = usize::from(ir.kind(op) == memref::Dim);
    let inputs = ir.operands(op)[skipped..].iter().map(|&it| computed(ir, it, depth + 1, known));
    let inputs = inputs.collect::<Option<Vec<i64>>>()?;
    let number = match ir.kind(op) {
        memref::Dim => {
            (*memref::shape(ir, ir.operand_types(op).next()?)?.get(inputs[0] as usize)?)?
        }
        affine::Apply | affine::Min | affine::Max => affine::evaluate(ir, op, &inputs)?,
        _ => {
            let bits = evaluate(ir, op, &Vec::from_iter(inputs.iter().map(|&it| it as u64)))?[0];
            ir.wrap_int(ir.type_of(value), bits.into()) as i64
        }
    };
    known.insert(value, number);
    Some(number)
}

/// What the attributes of a kernel and the constants in its launches say.
fn launch(ir: &Ir, kernel: Op, launches: &[Op]) -> Result<LaunchFacts> {
    let constant = |value| computed(ir, value, 0, &mut HashMap::new());
    let shared = launches.iter().flat_map(|&op| operands(ir, op, "dynamicSharedMemorySize"));
    let shared_bytes = shared.copied().filter_map(constant).max();
    let threads = |&op| gpu::Launch::of(ir, op)?.block.into_iter().map(constant).collect();
    let mut sizes: Vec<Option<Vec<i64>>> = launches.iter().map(threads).collect();
    sizes.dedup();
    let block_size = match (stated_block_size(ir, kernel)?, &sizes[..]) {
        (Some(size), _) => size,
        (None, [Some(size)]) => block_size(size).map_err(|it| it.at(ir.place(launches[0])))?,
        (None, _) => {
            let why = if sizes.is_empty() { "" } else { ", and its launches do not fix one" };
            let error = ir.error(kernel, format_args!("has no block size{why}"));
            return Err(
                error.with_help("add `attributes {known_block_size = array<i32: 64, 1, 1>}`")
            );
        }
    };
    Ok(LaunchFacts { block_size, shared_bytes, has_aliases: false })
}

/// What the launch `op` fixes for `kernel`, once the host has computed its operands.
pub fn requested_launch(
    ir: &Ir,
    op: Op,
    kernel: Op,
    threads: [i64; 3],
    shared_bytes: i64,
) -> Result<LaunchFacts> {
    let asked = block_size(&threads)?;
    let block_size = stated_block_size(ir, kernel)?.unwrap_or(asked);
    // MLIR's Vulkan runner takes the size from the ABI, so its programs may launch with any.
    // `known_block_size` is a promise about the launches.
    if block_size != asked && gpu::known_block_size(ir, kernel).is_some() {
        let message = format!("has blocks of {asked:?}, but the kernel states {block_size:?}");
        return Err(ir.error(op, message));
    }
    let shared_bytes = Some(shared_bytes).filter(|&bytes| bytes > 0);
    Ok(LaunchFacts { block_size, shared_bytes, has_aliases: false })
}

/// The `subgroup_size` that a kernel states.
pub(super) fn subgroup_size(ir: &Ir, kernel: Op) -> Option<u32> {
    EntryPointAbi::from_attr(ir, ir.attr(kernel, ENTRY_POINT_ABI)?)?.subgroup_size
}

/// The `#spirv.target_env` among the targets of an op's module, or else the nearest around it.
pub(super) fn stated_env(ir: &Ir, op: Op) -> Option<Attr> {
    let targets = ir.parent_op(op).and_then(|it| ir.as_array(ir.attr(it, "targets")?));
    let around = ir.ancestors(op).filter_map(|outer| ir.attr(outer, attrs::TARGET_ENV));
    let mut all = targets.unwrap_or_default().iter().copied().chain(around);
    all.find(|&it| attrs::TargetEnv::from_attr(ir, it).is_some())
}

/// The target that these kernels state, if they do.
pub fn stated_target(ir: &Ir, kernels: &[Op]) -> Result<Option<Target>> {
    let stated = |&kernel: &Op| {
        let env = attrs::TargetEnv::from_attr(ir, stated_env(ir, kernel)?)?;
        Some(vce_of(ir, &env.vce).with_absorbed_extensions())
    };
    let first = kernels.first().and_then(stated);
    if let Some(&other) = kernels.iter().find(|kernel| stated(kernel) != first) {
        let error = ir.error(other, "has another target than the first kernel");
        return Err(error.with_help("compile one kernel at a time, or name one target for all"));
    }
    Ok(first.map(Target::from_vce))
}

pub(super) fn named_target(name: &str) -> Result<Target> {
    Target::from_name(name).map_err(|error| Error::new(error.to_string()))
}

/// The target that is asked for, or else the one that the kernels state.
pub(super) fn target(ir: &Ir, kernels: &[Op], asked: Option<Target>) -> Result<Target> {
    let target = asked.map_or_else(|| stated_target(ir, kernels), |asked| Ok(Some(asked)))?;
    let target = target.map_or_else(|| named_target(DEFAULT_TARGET), Ok)?;
    if !target.allowed().capabilities.contains(Capability::Shader) {
        let error = Error::new("kernels compile to shaders, but the target lacks `Shader`");
        return Err(error.with_help("`spirelet opt --convert-gpu-to-spirv` lowers for OpenCL"));
    }
    Ok(target)
}
