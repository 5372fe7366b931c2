//! The passes that put the binary of a `spirv.module` where a runtime looks for it.

use hashbrown::HashMap;
use spirelet_binary::ExportOptions;
use spirelet_dialect::attrs::TargetEnv;
use spirelet_dialect::op;
use spirelet_ir::{AttrData, Builder, Cursor, Ir, Op, OpState, Result, SymbolTable, ValueMap};
use spirelet_passes::{OptionKind, Pass, PassContext, PassOption};
use spirelet_sources::{func, gpu};

/// Two words for each of the formats that `#gpu.object` knows.
const FORMATS: [&str; 8] =
    ["offloading", "llvm", "assembly", "isa", "binary", "bin", "fatbinary", "fatbin"];
const OBJECT_FORMATS: [&str; 4] = ["offload", "assembly", "bin", "fatbin"];

const fn unused(name: &'static str) -> PassOption {
    PassOption::new(name, OptionKind::Text, "", "For other targets than SPIR-V")
}

pub(crate) const TO_BINARY: Pass = Pass {
    options: &[
        PassOption::new(
            "format",
            OptionKind::Choice(&FORMATS),
            "fatbin",
            "How the object is labelled",
        ),
        unused("toolkit"),
        unused("l"),
        unused("opts"),
        unused("section"),
    ],
    ..Pass::simple("gpu-module-to-binary", "Replace each gpu.module with its binary", to_binary)
};

pub(crate) const TO_VULKAN_LAUNCH: Pass = Pass::simple(
    "convert-gpu-launch-to-vulkan-launch",
    "Replace launches with calls that carry the binary",
    |ir, root, _| to_vulkan_launch(ir, root),
)
.on("builtin.module");

/// The `spirv.module` that a `gpu.module` was converted to: inside it, or else beside it.
fn converted(ir: &Ir, module: Op) -> Option<Op> {
    let spirv_in = |outer| ir.body_ops(outer).filter(|&it| ir.kind(it) == op::mlir::Module);
    let name = ir.find_ident([b"__spv__", ir.bytes(ir.symbol_name(module)?)].concat());
    let beside =
        || spirv_in(ir.parent_op(module)?).find(|&it| name.is_some() && ir.symbol_name(it) == name);
    spirv_in(module).next().or_else(beside)
}

fn bytes(ir: &mut Ir, module: Op) -> Result<Vec<u8>> {
    // Export completes the module that it is given, and the targets around it still count.
    let copy = ir.clone_op(module, &mut ValueMap::default());
    ir.insert(copy, Cursor::Before(module));
    let words = spirelet_binary::export(ir, copy, &ExportOptions::default());
    ir.erase(copy);
    Ok(spirelet_words::to_bytes(&words?))
}

fn to_binary(ir: &mut Ir, root: Op, cx: &PassContext<'_>) -> Result<()> {
    let format = FORMATS.iter().position(|&it| it == cx.options.text("format")).unwrap_or_default();
    for module in crate::find(ir, root, |op| ir.kind(op) == gpu::Module) {
        let targets =
            ir.attr(module, "targets").and_then(|it| ir.as_array(it)).unwrap_or_default().to_vec();
        if targets.is_empty() || targets.iter().any(|&it| TargetEnv::from_attr(ir, it).is_none()) {
            let error = ir.error(module, "needs a SPIR-V target, and no other");
            return Err(error.with_help("`--spirv-attach-target` adds one"));
        }
        let spirv = converted(ir, module).ok_or_else(|| {
            ir.error(module, "has no `spirv.module`")
                .with_help("run `--convert-gpu-to-spirv` first")
        })?;
        let bytes = bytes(ir, spirv)?;
        let objects = Vec::from_iter(
            targets.into_iter().map(|it| gpu::object(ir, it, OBJECT_FORMATS[format / 2], &bytes)),
        );
        let state = OpState::new(gpu::Binary).attr("sym_name", ir.attr(module, "sym_name"));
        let state = state.attr("objects", ir.array_attr(objects));
        ir.erase(spirv);
        ir.replace_with(module, state);
    }
    Ok(())
}

fn to_vulkan_launch(ir: &mut Ir, root: Op) -> Result<()> {
    let modules = crate::find(ir, root, |op| ir.kind(op) == op::mlir::Module);
    let (mut symbols, mut declared, mut blobs) =
        (SymbolTable::new(ir, root), HashMap::new(), HashMap::new());
    for launch in crate::find(ir, root, |op| ir.kind(op) == gpu::LaunchFunc) {
        let (Some(parts), None) = (gpu::Launch::of(ir, launch), ir.result(launch)) else {
            return Err(ir.error(launch, "cannot be `async` on Vulkan"));
        };
        let AttrData::Symbol { root: owner, nested } = ir.attr_data(parts.kernel).clone() else {
            continue;
        };
        let only = modules.first().copied().filter(|_| modules.len() == 1);
        let spirv = symbols.get(owner).and_then(|module| converted(ir, module)).or(only);
        let spirv =
            spirv.ok_or_else(|| ir.error(launch, "has a kernel that no `spirv.module` holds"))?;
        let operands = [&parts.grid[..], &parts.block, parts.arguments].concat();
        if !blobs.contains_key(&spirv) {
            let bytes = bytes(ir, spirv)?;
            blobs.insert(spirv, ir.string_attr(bytes));
        }
        let inputs = Vec::from_iter(ir.types_of(&operands));
        let callee = *declared.entry(inputs).or_insert_with_key(|inputs| {
            let wanted = ir.ident("vulkanLaunch");
            let name = symbols.fresh_name(ir, wanted);
            let (ty, region) = (ir.function_type(inputs, &[]), ir.new_region());
            let state = OpState::new(func::Func)
                .attr("sym_name", ir.intern_attr(AttrData::String(name)))
                .attr("function_type", ir.type_attr(ty))
                .attr("sym_visibility", ir.string_attr("private"));
            if let Some(body) = ir.body(root) {
                symbols.insert(name, Builder::new(ir, Cursor::End(body)).add(state.region(region)));
            }
            ir.symbol_attr(name)
        });
        let entry_point = nested.last().map(|&name| ir.intern_attr(AttrData::String(name)));
        let call = OpState::new(func::Call).operands(operands).attr("callee", callee);
        ir.replace_with(
            launch,
            call.attr("spirv_blob", blobs[&spirv]).attr("spirv_entry_point", entry_point),
        );
    }
    let is_device_code = |op| {
        matches!(ir.kind(op), gpu::Module | op::mlir::Module) && ir.parent_op(op) == Some(root)
    };
    crate::find(ir, root, is_device_code).into_iter().for_each(|module| ir.erase(module));
    Ok(())
}
