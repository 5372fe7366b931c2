//! `--spirv-rewrite-inserts`: insertions that fill a whole composite become one construction.

use spirelet_dialect::op;
use spirelet_ir::{Ir, Op, OpState};

use crate::Pass;
use crate::effects::producer;
use crate::fold::composite::{member_count, only_index};

pub(crate) const PASS: Pass = Pass::simple(
    "spirv-rewrite-inserts",
    "Turn chains of insertions into constructions",
    |ir, op, _| {
        rewrite_inserts(ir, op);
        Ok(())
    },
)
.on("spirv.module");

fn rewrite_inserts(ir: &mut Ir, module: Op) {
    let chains = Vec::from_iter(ir.walk(module).filter_map(|op| chain_ending_at(ir, op)));
    for chain in chains {
        let members = chain.iter().rev().map(|&insertion| ir.operands(insertion)[0]);
        let state = OpState::new(op::CompositeConstruct).operands(members);
        ir.replace_with(chain[0], state);
        for &insertion in &chain[1..] {
            if ir.results_are_unused(insertion) {
                ir.erase(insertion);
            }
        }
    }
}

/// The insertion of each member, from `last`, which inserts the last one, back to the first.
fn chain_ending_at(ir: &Ir, last: Op) -> Option<Vec<Op>> {
    let mut composite = ir.result(last).filter(|_| ir.kind(last) == op::CompositeInsert)?;
    let count = member_count(ir, ir.type_of(composite)).filter(|&count| count > 0)?;
    let step = |index| {
        let insertion = producer(ir, composite, op::CompositeInsert)?;
        [_, composite] = ir.operands_exactly(insertion)?;
        (only_index(ir, insertion)? == index).then_some(insertion)
    };
    (0..count).rev().map(step).collect()
}
