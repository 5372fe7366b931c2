//! `--decorate-spirv-composite-type-layout`: gives buffers their offsets and strides.

use spirelet_dialect::layout::{self, LayoutPolicy, LayoutRule};
use spirelet_dialect::op;
use spirelet_ir::{Error, Ir, Op, Result};

use crate::{OptionKind, Pass, PassContext, PassOption};

/// The option that picks the layout rules, which `--spirv-lower-abi-attrs` shares.
pub(crate) const RULES: PassOption = PassOption::new(
    "rules",
    OptionKind::Choice(&["default", "vulkan", "std430", "base", "std140", "extended", "scalar"]),
    "default",
    "The layout rules; `vulkan` is std140 for uniform buffers and std430 for the rest",
);

pub(crate) const PASS: Pass = Pass {
    options: &[RULES],
    ..Pass::simple(
        "decorate-spirv-composite-type-layout",
        "Give the types of buffers the offsets and strides that they lack",
        decorate,
    )
};

/// By default this is MLIR's std430 everywhere, and given offsets pass if any device accepts them.
pub(crate) fn policy(context: &PassContext<'_>) -> LayoutPolicy {
    let (rule, checked) = match context.options.text(RULES.name) {
        "default" => (Some(LayoutRule::Std430), LayoutRule::Scalar),
        name => {
            (LayoutRule::from_name(name), LayoutRule::from_name(name).unwrap_or(LayoutRule::Std430))
        }
    };
    LayoutPolicy { rule, checked, adds_blocks: false }
}

fn decorate(ir: &mut Ir, root: Op, context: &PassContext<'_>) -> Result<()> {
    let modules: Vec<Op> = ir.walk(root).filter(|&op| ir.kind(op) == op::mlir::Module).collect();
    Error::all(
        modules
            .into_iter()
            .filter_map(|module| layout::complete(ir, module, policy(context)).err()),
    )
}
