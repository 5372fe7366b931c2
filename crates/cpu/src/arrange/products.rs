//! Joins a multiplication and the addition that alone reads it into one step, which saves writing
//! and reading a row. The product is still rounded, so no result changes.

use smallvec::smallvec;
use spirelet_eval::{Operation, Primitive};

use crate::routine::{Register, Routine, Work};

/// This must run while no step reads a row that changes within its block.
pub(super) fn join_products(routine: &mut Routine) {
    let mut readers = vec![0_u32; routine.roles.len()];
    for block in &mut routine.blocks {
        for step in &block.steps {
            // A step repeats an operand in the places that its operation does not use.
            let third_is_unused =
                matches!(&step.work, Work::Compute(_, it) if joined(it).is_some());
            let inputs = &step.inputs[..step.inputs.len() - usize::from(third_is_unused)];
            inputs.iter().for_each(|it| readers[it.index()] += 1);
        }
        block.for_each_read_at_end(|it| readers[it.index()] += 1);
    }
    // For each product, its block and its factors.
    let mut products: Vec<Option<(usize, Primitive, [Register; 2])>> = vec![None; readers.len()];
    for (at, block) in routine.blocks.iter_mut().enumerate() {
        for step in &mut block.steps {
            let (Work::Compute(_, operation), &[a, b, _]) = (&step.work, &step.inputs[..]) else {
                continue;
            };
            let Some((multiply, both)) = joined(operation) else {
                products[step.outputs[0].index()] = Some((at, operation.primitive, [a, b]));
                continue;
            };
            let operands = [[b, a], [a, b]].into_iter().find_map(|[product, addend]| {
                let (block, primitive, [x, y]) = products[product.index()]?;
                (block == at && primitive == multiply && readers[product.index()] == 1)
                    .then(|| smallvec![x, y, addend])
            });
            if let Some((operands, run)) = operands.zip(both.row_loop()) {
                (step.work, step.inputs) = (Work::Compute(run, both.into()), operands);
            }
        }
    }
}

/// For an addition, the multiplication that it can take in, and the operation that does both.
fn joined(addition: &Operation) -> Option<(Primitive, Operation)> {
    match addition.primitive {
        Primitive::FAdd => Some((Primitive::FMul, Primitive::FMulAdd.on(addition.result))),
        Primitive::IAdd => Some((Primitive::IMul, Primitive::IMulAdd.on(addition.result))),
        _ => None,
    }
}
