//! Formats values as MLIR's runner libraries do, so that their CHECK lines hold.

use spirelet_eval::{PrintedValue, printf};
use spirelet_ir::{AttrData, Ir, Op, Type};

use super::View;

/// By the number of `#vector.punctuation`: the function that prints it, and its text.
const PUNCTUATION: [(&str, &str); 5] = [
    ("", ""),
    ("printNewline", "\n"),
    ("printComma", ", "),
    ("printOpen", "( "),
    ("printClose", " )"),
];

pub(super) fn scalar(ir: &Ir, ty: Type, bits: u64) -> String {
    match ir.as_float_type(ty).and_then(|kind| kind.decode(bits)) {
        Some(value) => six_digits(value),
        None => ir.wrap_int(ty, bits.into()).to_string(),
    }
}

fn six_digits(value: f64) -> String {
    printf("%g", &[PrintedValue::Float(value)])
}

/// Elements in nested brackets. `between` gives what parts the items at each depth.
fn nested(
    sizes: &[i64],
    elements: &[String],
    depth: usize,
    [open, close]: [&str; 2],
    between: &impl Fn(usize) -> String,
) -> String {
    let Some(&size) = sizes.get(depth) else { return elements.concat() };
    let items = elements.chunks((elements.len() / size.max(1) as usize).max(1));
    let items = items.map(|item| nested(sizes, item, depth + 1, [open, close], between));
    format!("{open}{}{close}", Vec::from_iter(items).join(&between(depth)))
}

pub(super) fn memref(view: &View, elements: &[String]) -> String {
    let View { base, offset, sizes, strides } = view;
    let rank = sizes.len();
    let between = |depth: usize| {
        format!(", {}{}", if depth + 1 < rank { "\n" } else { "" }, " ".repeat(depth + 1))
    };
    let data = nested(if rank == 0 { &[1] } else { sizes }, elements, 0, ["[", "]"], &between);
    let layout = format!("rank = {rank} offset = {offset} sizes = {sizes:?} strides = {strides:?}");
    format!("Unranked Memref base@ = {base:#x} {layout} data = \n{data}\n")
}

/// A flat `vector.print`.
pub(super) fn vector(ir: &Ir, op: Op, lanes: &[u64]) -> String {
    if let Some(text) = ir.attr(op, "stringLiteral").and_then(|it| ir.as_string(it)) {
        return ir.text(text).into_owned();
    }
    let lane = |(ty, &bits): (Type, &u64)| match ty {
        Type::INDEX => bits.to_string(),
        _ => scalar(ir, ty, bits),
    };
    let lanes: Vec<String> = ir.operand_types(op).zip(lanes).map(lane).collect();
    let shape = ir.attr(op, "shape").and_then(|it| ir.as_dense_array(it)).unwrap_or_default();
    let end = match ir.attr(op, "punctuation").map(|it| ir.attr_data(it)) {
        Some(&AttrData::Enum { value, .. }) => PUNCTUATION[value as usize % PUNCTUATION.len()].1,
        _ => "\n",
    };
    nested(shape, &lanes, 0, ["( ", " )"], &|_| ", ".into()) + end
}

/// What the function called `name` prints, if it is one that prints a scalar or a mark.
pub(super) fn function(ir: &Ir, name: &str, types: &[Type], operands: &[u64]) -> Option<String> {
    match (name, types, operands) {
        ("printF32" | "printF64" | "printI64", &[ty], &[bits]) => Some(scalar(ir, ty, bits)),
        ("printU64", _, &[bits]) => Some(bits.to_string()),
        (_, [], _) => PUNCTUATION.iter().find(|row| row.0 == name).map(|row| row.1.to_owned()),
        _ => None,
    }
}

#[test]
fn floats_print_as_in_c() {
    let values = [1.5, 1e5, 1e6, 1e-5, 0.000_123_456_7, -0.0, 999_999.5, f64::NAN, -f64::INFINITY];
    let texts = ["1.5", "100000", "1e+06", "1e-05", "0.000123457", "-0", "1e+06", "nan", "-inf"];
    assert_eq!(values.map(six_digits), texts);
}
