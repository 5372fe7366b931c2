//! Masks, and `vector.mask`. The op inside a `vector.mask` finds its mask by looking outwards.

use spirelet_ir::{Op, Result};
use spirelet_sources::vector;

use super::parts::{Split, position};
use super::{Flattener, Flattening};
use crate::emit::{Term, Terms};

pub(super) static OPS: &[Flattening] = &[
    (vector::CreateMask, |f, op| mask(f, op, &f.operands_from(op, 0))),
    (vector::ConstantMask, |f, op| {
        let sizes = f.numbers(op, "mask_dim_sizes").into_iter();
        mask(f, op, &Vec::from_iter(sizes.map(|it| f.emit.index(it))))
    }),
    (vector::Mask, |f, op| {
        let mut results = f.region_of(op, 0, &[])?;
        for ((result, is_on), other) in
            results.iter_mut().zip(f.operand(op, 0)).zip(f.operand(op, 1))
        {
            *result = is_on.select(*result, other);
        }
        Ok(results)
    }),
];

impl<'e> Flattener<'e> {
    /// The mask of the `vector.mask` around `op`, if there is one.
    pub(super) fn mask_around(&self, op: Op) -> Option<Split<'e>> {
        let outer = self.ir.parent_op(op).filter(|&outer| self.ir.kind(outer) == vector::Mask)?;
        self.split(outer, 0).ok()
    }
}

fn mask<'e>(f: &Flattener<'e>, op: Op, bounds: &[Term<'e>]) -> Result<Terms<'e>> {
    let cut = f.result_cut(op)?;
    Ok(cut.packed(|lane| {
        let axes = bounds.iter().zip(position(&cut.shape, lane).into_iter().chain([0]));
        axes.fold(f.emit.boolean(true), |all, (bound, at)| all & bound.greater(at)).lane(0)
    }))
}
