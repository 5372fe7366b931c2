//! The passes that say where kernels run: `--spirv-attach-target` gives modules a target, and
//! `--test-spirv-entry-point-abi` gives kernels a workgroup size.

use regex_lite::Regex;
use spirelet_dialect::attrs::{ENTRY_POINT_ABI, EntryPointAbi, TargetEnv, VceTriple};
use spirelet_dialect::enums;
use spirelet_grammar::{Capability, Extension, OperandKind, Version};
use spirelet_ir::{Error, Ir, Op, Result};
use spirelet_passes::OptionKind::{Choice, Int, Text};
use spirelet_passes::{OptionValues, Pass, PassContext, PassOption};
use spirelet_sources::gpu;

pub(crate) const PASS: Pass = Pass {
    options: &[
        PassOption::new("module", Text, "", "A regular expression for the names of the modules"),
        PassOption::new("ver", Choice(TargetEnv::VERSIONS), "v1.0", "The version of SPIR-V"),
        PassOption::new("caps", Text, "", "Capabilities"),
        PassOption::new("exts", Text, "", "Extensions"),
        PassOption::new("client_api", Choice(TargetEnv::CLIENT_APIS), "Unknown", "The client API"),
        PassOption::new("vendor", Choice(TargetEnv::VENDORS), "Unknown", "The device's vendor"),
        PassOption::new("device_type", Choice(TargetEnv::DEVICE_TYPES), "Unknown", "Its type"),
        PassOption::new("device_id", Int, "-1", "Its id"),
    ],
    ..Pass::simple("spirv-attach-target", "Give each gpu.module a SPIR-V target", attach)
};

pub(crate) const ENTRY_POINTS: Pass = Pass {
    options: &[
        PassOption::new("workgroup-size", Text, "", "Up to three sizes. The rest are 1"),
        PassOption::new("subgroup-size", Int, "0", "The size of a subgroup, if it matters"),
        PassOption::new("target-width", Int, "0", "The float width for execution modes"),
    ],
    ..Pass::simple("test-spirv-entry-point-abi", "Give each kernel a workgroup size", add_abis)
};

fn add_abis(ir: &mut Ir, root: Op, cx: &PassContext<'_>) -> Result<()> {
    let sizes = cx.options.list("workgroup-size")?;
    let sizes = sizes.iter().map(|it| it.parse::<u16>().ok().filter(|&it| it > 0).map(u32::from));
    let mut sizes = (sizes.collect::<Option<Vec<_>>>().filter(|it| it.len() <= 3))
        .ok_or_else(|| Error::new("`workgroup-size` takes up to three numbers from 1 to 65535"))?;
    sizes.resize(3, 1);
    let [subgroup_size, target_width] = ["subgroup-size", "target-width"]
        .map(|name| u32::try_from(cx.options.int(name)).ok().filter(|&it| it > 0));
    let abi =
        EntryPointAbi { workgroup_size: Some(sizes), subgroup_size, target_width }.to_attr(ir);
    let is_kernel = |op| ir.kind(op) == gpu::Func && gpu::is_kernel(ir, op);
    for kernel in
        crate::find(ir, root, |op| is_kernel(op) && ir.attr(op, ENTRY_POINT_ABI).is_none())
    {
        ir.set_attr(kernel, ENTRY_POINT_ABI, abi);
    }
    Ok(())
}

fn attach(ir: &mut Ir, root: Op, cx: &PassContext<'_>) -> Result<()> {
    let pattern = cx.options.text("module");
    let pattern = Regex::new(pattern).map_err(|error| {
        Error::new(format!("`module={pattern}` is no regular expression: {error}"))
    })?;
    let target = target(ir, cx.options)?.to_attr(ir);
    let is_named = |op| ir.symbol_name(op).is_some_and(|name| pattern.is_match(&ir.text(name)));
    for module in crate::find(ir, root, |op| ir.kind(op) == gpu::Module && is_named(op)) {
        let mut targets =
            ir.attr(module, "targets").and_then(|it| ir.as_array(it)).unwrap_or_default().to_vec();
        targets.extend((!targets.contains(&target)).then_some(target));
        let targets = ir.array_attr(targets);
        ir.set_attr(module, "targets", targets);
    }
    Ok(())
}

fn target(ir: &mut Ir, options: &OptionValues) -> Result<TargetEnv> {
    let kind = OperandKind::Capability;
    let capability = |name| {
        let known = kind.enumerants().iter().map(|it| it.name);
        let unknown = || Error::new(format!("`{name}` is no capability")).suggest(name, known);
        enums::value(kind, name).map(Capability).ok_or_else(unknown)
    };
    let extension = |name| match Extension::from_name(name) {
        Some(_) => Ok(ir.ident(name)),
        None => Err(Error::new(format!("`{name}` is no extension"))),
    };
    let minor = TargetEnv::VERSIONS.iter().position(|&it| it == options.text("ver")).unwrap_or(0);
    let vce = VceTriple {
        version: Version::new(1, minor as u8),
        capabilities: options.list("caps")?.into_iter().map(capability).collect::<Result<_>>()?,
        extensions: options.list("exts")?.into_iter().map(extension).collect::<Result<_>>()?,
    };
    let word = |name, words: &[&'static str]| {
        words[1..].iter().copied().find(|&it| it == options.text(name))
    };
    Ok(TargetEnv {
        client_api: word("client_api", TargetEnv::CLIENT_APIS),
        vendor: word("vendor", TargetEnv::VENDORS),
        device_type: word("device_type", TargetEnv::DEVICE_TYPES),
        device_id: options.int("device_id").try_into().ok(),
        ..TargetEnv::new(vce)
    })
}
