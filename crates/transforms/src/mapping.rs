//! `--gpu-map-parallel-loops`: maps each outermost `scf.parallel` to blocks, and those directly
//! inside it to threads.

use spirelet_ir::{Ir, Op};
use spirelet_passes::{OptionKind, Pass, PassOption};
use spirelet_sources::gpu::Processor;
use spirelet_sources::{operands, scf};

const POLICIES: [&str; 2] = ["outermost-first", "innermost-first"];
const POLICY: PassOption = PassOption::new(
    "mapping-policy",
    OptionKind::Choice(&POLICIES),
    POLICIES[0],
    "Which counter gets the x axis",
);

pub(crate) const PASS: Pass = Pass {
    options: &[POLICY],
    ..Pass::simple("gpu-map-parallel-loops", "Map loops to blocks and threads", |ir, root, cx| {
        map_loops(ir, root, cx.options.text(POLICY.name) == POLICIES[1]);
        Ok(())
    })
};

fn map_loops(ir: &mut Ir, root: Op, is_reversed: bool) {
    let is_unmapped =
        |ir: &Ir, op| ir.kind(op) == scf::Parallel && ir.attr(op, "mapping").is_none();
    let is_outermost =
        |op| is_unmapped(ir, op) && ir.ancestors(op).skip(1).all(|it| ir.kind(it) != scf::Parallel);
    let mut pending =
        Vec::from_iter(crate::find(ir, root, is_outermost).into_iter().map(|it| (it, 0)));
    while let Some((op, depth)) = pending.pop() {
        let count = operands(ir, op, "step").len() as u32;
        let entry = |counter| {
            let axis = if is_reversed { count.min(3).saturating_sub(counter + 1) } else { counter };
            match depth {
                _ if counter >= 3 => Processor::Sequential,
                0 => Processor::Block(axis),
                1 => Processor::Thread(axis),
                _ => Processor::Sequential,
            }
        };
        let mapping = Vec::from_iter((0..count).map(|counter| entry(counter).loop_dim_map(ir)));
        let mapping = ir.array_attr(mapping);
        ir.set_attr(op, "mapping", mapping);
        let inner = ir.body_ops(op);
        pending.extend(inner.filter(|&it| is_unmapped(ir, it)).map(|it| (it, depth + 1)));
    }
}
