//! The passes that make a decoded routine ready to run.
//!
//! None of them moves or drops an access that can fail, so a fault is still found at the
//! instruction that the kernel's author wrote.

mod copies;
mod loops;
mod products;
mod sharing;

use spirelet_graph::{Graph, postorder};

use crate::routine::{Register, Registers, Routine, StepBlock};

pub(crate) fn arrange(routine: &mut Routine) {
    products::join_products(routine);
    copies::find_tables(routine);
    copies::read_originals(routine);
    loops::save_what_leaves_loops(routine);
    drop_unused(routine);
    copies::postpone_stores(routine);
    sharing::share_rows(routine);
}

impl StepBlock {
    fn for_each_read(&mut self, mut visit: impl FnMut(&mut Register)) {
        self.steps.iter_mut().flat_map(|step| &mut step.inputs).for_each(&mut visit);
        self.for_each_read_at_end(visit);
    }

    fn for_each_read_at_end(&mut self, mut visit: impl FnMut(&mut Register)) {
        for jump in &mut self.jumps {
            jump.condition.iter_mut().for_each(|(register, _)| visit(register));
            jump.moves.iter_mut().for_each(|it| visit(&mut it.from));
        }
    }
}

fn drop_unused(routine: &mut Routine) {
    let mut needs = vec![Registers::new(); routine.roles.len()];
    let mut roots = routine.indexed_rows(false);
    for block in &routine.blocks {
        for step in &block.steps {
            match step.outputs.split_first().filter(|_| step.work.is_pure()) {
                Some((&first, others)) => {
                    needs[first.index()].extend_from_slice(&step.inputs);
                    others.iter().for_each(|other| needs[other.index()].push(first));
                }
                None => roots.extend_from_slice(&step.inputs),
            }
        }
        for jump in &block.jumps {
            roots.extend(jump.condition.map(|(register, _)| register));
            jump.moves.iter().for_each(|it| needs[it.to.index()].push(it.from));
        }
    }
    let graph: Graph = needs.iter().map(|needed| needed.iter().map(|it| it.0)).collect();
    let mut is_needed = vec![false; needs.len()];
    for register in postorder(&graph, roots.iter().map(|it| it.0)) {
        is_needed[register as usize] = true;
    }
    for block in &mut routine.blocks {
        block
            .steps
            .retain(|it| !it.work.is_pure() || it.outputs.iter().any(|it| is_needed[it.index()]));
        for jump in &mut block.jumps {
            jump.moves.retain(|it| is_needed[it.to.index()]);
        }
    }
}
