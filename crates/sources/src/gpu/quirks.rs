//! Where the generic forms of other versions differ from those of MLIR 22. All are read, and 22's is kept.

use spirelet_form::{SEGMENT_SIZES, set_segments};
use spirelet_ir::{Attr, AttrData, Ir, OpState, Type};

use crate::gpu::{self, BarrierScope};
use crate::keywords;

pub(super) fn respell_generic(ir: &mut Ir, state: &mut OpState) {
    if state.kind == gpu::Func && state.get_attr(ir, "kernel") == Some(Attr::UNIT) {
        state.remove_attr(ir, "kernel");
        state.set_attr(gpu::KERNEL, Attr::UNIT);
    }
    let is_usual_scope = |it| keywords::number(ir, it) == Some(BarrierScope::Workgroup as u32);
    match state.kind {
        gpu::Func | gpu::Launch if state.get_attr(ir, gpu::WORKGROUP_COUNT).is_none() => {
            state.set_attr(gpu::WORKGROUP_COUNT, ir.int_attr(Type::I64, 0));
        }
        gpu::LaunchFunc if state.get_attr(ir, SEGMENT_SIZES).is_none() => respell_launch(ir, state),
        gpu::Barrier if state.get_attr(ir, "scope").is_some_and(is_usual_scope) => {
            state.remove_attr(ir, "scope");
        }
        _ => {}
    }
}

/// A launch once had only its six sizes and its arguments, and named the kernel's module apart.
fn respell_launch(ir: &mut Ir, state: &mut OpState) {
    let Some(arguments) = state.operands.len().checked_sub(6) else { return };
    set_segments(ir, state, &[0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, arguments, 0]);
    let module = state.get_attr(ir, "kernel_module").and_then(|it| ir.as_symbol(it));
    let name = state.get_attr(ir, "kernel").and_then(|it| ir.as_string(it));
    if let Some((root, name)) = module.zip(name) {
        state.remove_attr(ir, "kernel_module");
        state.set_attr("kernel", ir.intern_attr(AttrData::Symbol { root, nested: [name].into() }));
    }
}
