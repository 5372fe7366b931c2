//! Prints buffers as nested lists.

use spirelet_ir::FloatKind;
use spirelet_lower::compile::StoredScalar;

use super::results::array;
use super::values::Inputs;
use crate::Kernel;
use crate::error::Printable;
use crate::kernel::number::{Dtype, Number};

/// Each buffer in full, under its number and parameter.
pub fn buffers(kernel: &Kernel, inputs: &Inputs) -> String {
    let mut order = Vec::from_iter(inputs.recipients.iter().enumerate());
    order.sort_by_key(|(_, to)| (to.first(), to.element));
    let mut text = String::new();
    for (index, to) in order.into_iter().filter(|it| inputs.arguments[it.0].is_result) {
        let Some(array) = array(inputs, index) else { continue };
        let (position, parameter) = (to.first(), &kernel.list.parameters[to.first()]);
        let format = match (parameter.element, array.ty.dtype) {
            (Some(StoredScalar::Float(kind @ FloatKind::BF16)), Dtype::Unsigned(2)) => {
                Dtype::Float(kind)
            }
            (_, own) => own,
        };
        let scalars: Vec<String> =
            array.bytes.chunks(format.bytes()).map(|it| scalar(format, it)).collect();
        let rows = nested(&scalars, array.ty.shape.as_deref().unwrap_or(&[array.ty.len]), 1);
        let element = (parameter.count() != Some(1)).then(|| format!("[{}]", to.element));
        let (element, parameter) = (element.unwrap_or_default(), parameter.to_string());
        text += &format!("argument {position}{element} ({}) =\n{rows}\n", Printable(&parameter));
    }
    text
}

/// Floats get the fewest digits that tell them from other `f32`s, or `f64`s.
fn scalar(format: Dtype, bytes: &[u8]) -> String {
    match (format.read(bytes), format) {
        (Number::Int(value), Dtype::Bool) => (value != 0).to_string(),
        (Number::Int(value), _) => value.to_string(),
        (Number::Float(value), Dtype::Float(FloatKind::F64)) => format!("{value:?}"),
        (Number::Float(value), _) => format!("{:?}", value as f32),
    }
}

fn nested(scalars: &[String], shape: &[usize], depth: usize) -> String {
    match shape {
        [] => scalars.concat(),
        [size, inner @ ..] if !inner.is_empty() && !scalars.is_empty() => {
            let rows = scalars.chunks(scalars.len() / size).map(|it| nested(it, inner, depth + 1));
            format!("[{}]", Vec::from_iter(rows).join(&format!(",\n{}", " ".repeat(depth))))
        }
        _ => format!("[{}]", scalars.join(", ")),
    }
}
