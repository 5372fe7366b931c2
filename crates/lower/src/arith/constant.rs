//! Lowers `arith.constant`, with each number changed to its converted type.

use spirelet_ir::{AttrData, Ir, Type, TypeData};

use crate::conversion::{Lowered, Lowering, one};

pub(super) fn lower(cx: &mut Lowering) -> Lowered {
    let (value, source) = (cx.attr("value")?, cx.source_result_type());
    let from = cx.ir.element_type(source);
    let to = cx.convert(from)?;
    let bits = match cx.ir.attr_data(value) {
        AttrData::Dense { bits, .. } if cx.ir.bit_width(from).is_some() => bits.to_vec(),
        _ => vec![cx.ir.scalar_bits(value).ok_or("its value is not made of plain numbers")?],
    };
    let bits = bits.into_iter().map(|bits| convert_bits(cx.ir, bits, from, to));
    let bits = bits.collect::<Lowered<Vec<u64>>>()?;

    let count = cx.ir.element_count(source);
    if let (None | Some(1), &[bits]) = (count, &bits[..]) {
        let value = cx.ir.scalar_attr(to, bits);
        return one(cx.constant(value, to));
    }
    let ty = cx.result_type()?;
    let flat = match cx.ir.type_data(source) {
        TypeData::Vector { .. } => ty,
        _ => {
            let shape = Some([count.map(|count| count as i64)].into());
            cx.ir.intern_type(TypeData::Tensor { shape, element: to, encoding: None })
        }
    };
    let value = cx.ir.dense_attr(flat, &bits);
    one(cx.constant(value, ty))
}

fn convert_bits(ir: &Ir, bits: u64, from: Type, to: Type) -> Lowered<u64> {
    match (ir.as_float_type(from), ir.as_float_type(to)) {
        _ if from == to => Ok(bits),
        (Some(from), Some(to)) => {
            let wider = from.decode(bits).and_then(|value| to.encode(value));
            Ok(wider.ok_or("its value has no exact form in a wider float")?)
        }
        (Some(_), None) => Ok(bits),
        _ => {
            let value = ir.wrap_int(from, bits.into());
            let width = ir.bit_width(to).unwrap_or(64);
            // The type does not say whether the number is signed, so it may fit either way.
            if !(-1 << (width - 1)..1 << width).contains(&value) {
                return Err(format!("{value} does not fit in {width} bits").into());
            }
            Ok(value as u64)
        }
    }
}
