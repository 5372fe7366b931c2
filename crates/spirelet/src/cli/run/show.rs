//! Prints buffers as nested lists.

use spirelet_ir::FloatKind;
use spirelet_lower::compile::Scalar;

use crate::Kernel;
use crate::error::Printable;
use crate::kernel::array::{Format, Number, Value};

/// Each buffer in full, under its number and parameter.
pub fn buffers(kernel: &Kernel, values: &[Value]) -> String {
    let mut text = String::new();
    for (position, (parameter, value)) in kernel.parameters.iter().zip(values).enumerate() {
        let Value::Array(array) = value else { continue };
        let format = match parameter.abi.scalar {
            Scalar::Float(kind) => Format::Float(kind),
            _ => array.format,
        };
        let scalars: Vec<String> =
            array.bytes.chunks(format.bytes()).map(|it| scalar(format, it)).collect();
        let rows = nested(&scalars, array.shape.as_deref().unwrap_or_default(), 1);
        text += &format!("argument {position} ({}) =\n{rows}\n", Printable(&parameter.to_string()));
    }
    text
}

/// Floats get the fewest digits that tell them from other `f32`s, or `f64`s.
fn scalar(format: Format, bytes: &[u8]) -> String {
    match (format.read(bytes), format) {
        (Number::Int(value), Format::Bool) => (value != 0).to_string(),
        (Number::Int(value), _) => value.to_string(),
        (Number::Float(value), Format::Float(FloatKind::F64)) => format!("{value:?}"),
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
