//! Lowers `gpu.printf` to OpenCL's, with the format in a constant global.

use spirelet_dialect::{op, types};
use spirelet_grammar::StorageClass;
use spirelet_ir::{Attr, Length, OpState, Type};

use crate::conversion::{Lowered, Lowering, none};

pub(super) fn lower(cx: &mut Lowering) -> Lowered {
    let format = cx.ir.as_string(cx.attr("format")?).ok_or("its format is not a string")?;
    let bytes = [cx.ir.bytes(format), b"\0"].concat();
    let name = cx.numbered_name("printfMsg", |_| false)?;
    let array = types::array(cx.ir, Type::I8, Length::Literal(bytes.len() as u32), None)?;
    let [array_pointer, byte_pointer] =
        [array, Type::I8].map(|ty| cx.ir.pointer_type(ty, StorageClass::UniformConstant));
    cx.declare(|cx| {
        let text = string_constant(cx, &name, &bytes, array);
        let global = cx.global(&name, array_pointer).attr("initializer", text);
        cx.add(global.attr("Constant", Attr::UNIT))
    })?;
    let address = cx.address_of(&name, array_pointer);
    let format = cx.build(op::Bitcast, &[address], byte_pointer);
    cx.build(op::cl::printf, &[&[format], &cx.inputs[..]].concat(), Type::I32);
    none()
}

/// A global's initializer is a symbol, so each byte is a specialization constant.
fn string_constant(cx: &mut Lowering, name: &str, bytes: &[u8], ty: Type) -> Attr {
    let define = |(index, &byte): (usize, &u8)| {
        let (name, symbol) = cx.symbol(&format!("{name}_sc{index}"));
        let value = cx.ir.int_attr(Type::I8, byte);
        cx.add(OpState::new(op::SpecConstant).attr("sym_name", name).attr("default_value", value));
        symbol
    };
    let constituents: Vec<Attr> = bytes.iter().enumerate().map(define).collect();
    let (name, symbol) = cx.symbol(&format!("{name}_scc"));
    let composite = OpState::new(op::SpecConstantComposite)
        .attr("sym_name", name)
        .attr("type", cx.ir.type_attr(ty))
        .attr("constituents", cx.ir.array_attr(constituents));
    cx.add(composite);
    symbol
}
