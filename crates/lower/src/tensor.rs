//! Lowers reads of tensors, which become flat arrays.

use spirelet_dialect::op;
use spirelet_grammar::StorageClass;
use spirelet_sources::tensor;

use crate::conversion::{Lowered, Lowering, LoweringPattern, one};

pub(crate) static PATTERNS: &[LoweringPattern] = &[(tensor::Extract, extract)];

/// Only an array in memory takes an index that is not a constant.
fn extract(cx: &mut Lowering) -> Lowered {
    let ([array], element) = (cx.operands()?, cx.result_type()?);
    if cx.ir.type_of(array) == element {
        return one(array);
    }
    let shape = cx.ir.static_shape(cx.source_type(0)).unwrap_or_default();
    let strides = (1..=shape.len()).map(|next| shape[next..].iter().product());
    let variable = cx.variable(cx.ir.type_of(array));
    cx.store(variable, array);
    let (start, indices) = (cx.int(cx.index_type(), 0), cx.inputs[1..].to_vec());
    let index = cx.linear_index(start, &indices, strides);
    let ty = cx.ir.pointer_type(element, StorageClass::Function);
    let pointer = cx.build(op::AccessChain, &[variable, index], ty);
    one(cx.load(pointer)?)
}
