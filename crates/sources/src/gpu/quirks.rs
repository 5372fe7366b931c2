//! Where the generic forms of MLIR 22 and MLIR 23 differ. Both are read, and 22's is kept.

use spirelet_ir::{Attr, Ir, OpState, Type};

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
        gpu::Barrier if state.get_attr(ir, "scope").is_some_and(is_usual_scope) => {
            state.remove_attr(ir, "scope");
        }
        _ => {}
    }
}
