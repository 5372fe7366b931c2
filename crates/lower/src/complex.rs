//! Lowers the making and splitting of complex numbers, which become vectors of two lanes.

use spirelet_dialect::op;
use spirelet_sources::complex;

use crate::conversion::{Lowered, Lowering, LoweringPattern, one};

pub(crate) static PATTERNS: &[LoweringPattern] = &[
    (complex::Constant, constant),
    (complex::Create, |cx| cx.elementwise(op::CompositeConstruct)),
    (complex::Re, |cx| part(cx, 0)),
    (complex::Im, |cx| part(cx, 1)),
];

fn constant(cx: &mut Lowering) -> Lowered {
    let (ty, parts) = (cx.result_type()?, cx.ir.as_array(cx.attr("value")?).unwrap_or_default());
    let bits: Vec<u64> = parts.iter().filter_map(|&part| cx.ir.scalar_bits(part)).collect();
    let value = cx.ir.dense_attr(ty, &bits);
    one(cx.constant(value, ty))
}

fn part(cx: &mut Lowering, lane: u32) -> Lowered {
    let [whole] = cx.operands()?;
    one(cx.extract(whole, lane))
}
