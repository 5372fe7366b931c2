//! Generates the Python builder's method for each instruction. They mirror those of Rust, but
//! optional operands are keywords, so no method ends in `_with`.

use std::fmt::Write;

use anyhow::Result;

use super::Sources;
use super::builder::{Method, identifier, method_name};
use super::result_types::rule;

const PRELUDE: &str = r#""""The builder's method for each instruction."""

from collections.abc import Sequence
from typing import TypeAlias, cast

from ._native import NativeBuilder, Type, Value

Operand: TypeAlias = Value | bool | int | float
# An enumerant's name, or those of a mask's bits with `|` between them, and then any parameters.
Mask: TypeAlias = str | tuple[str, Sequence[Operand]]


class Instructions(NativeBuilder):"#;

/// The keywords that Python has and Rust has not.
const KEYWORDS: &[&str] =
    &["and", "class", "from", "global", "is", "lambda", "not", "or", "pass", "with"];

fn python_name(name: &str) -> String {
    if KEYWORDS.contains(&name) { format!("{name}_") } else { name.into() }
}

pub fn methods(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    write!(out, "{PRELUDE}")?;
    for (index, (set, instruction)) in grammar.instructions().enumerate() {
        let Some(name) = method_name(set, instruction) else { continue };
        let (method, inferred) =
            (Method { grammar, index, set, instruction }, rule(set, instruction));
        let has_type = instruction.has_result_type || set.is_some();
        let takes_type = has_type && inferred.is_none();
        let mut parameters = String::from(if takes_type { ", result_type: Type" } else { "" });
        let mut operands = Vec::new();
        for operand in &instruction.operands {
            let name = python_name(&identifier(&operand.name));
            let name = if name == "result_type" { "result_type_operand".into() } else { name };
            let (rust, _) = method.rust_type(operand);
            let (ty, form) = match (&*rust, operand.quantifier == "*") {
                ("u32", true) => ("Sequence[int]", "numbers"),
                (_, true) => ("Sequence[Operand]", "values"),
                ("Value", _) => ("Operand", "value"),
                ("u32", _) => ("int", "number"),
                ("&str", _) => ("str", "text"),
                ("Type", _) => ("Type", "type"),
                _ => (
                    if rust.starts_with('(') { "Mask" } else { "str" },
                    operand.kind.strip_prefix("Id").unwrap_or(&operand.kind),
                ),
            };
            let is_last =
                std::ptr::eq(operand, &instruction.operands[instruction.operands.len() - 1]);
            let default = match &*operand.quantifier {
                "?" => " | None = None",
                "*" if is_last => " = ()",
                _ => "",
            };
            write!(parameters, ", {name}: {ty}{default}")?;
            operands.push(format!("(\"{form}\", {name})"));
        }
        let given = if takes_type { "result_type" } else { "None" };
        let call = format!("self._add({index}, {given}, [{}])", operands.join(", "));
        let (returns, body) = match has_type && inferred != Some("Void") {
            true => ("Value", format!("return cast(Value, {call})")),
            false => ("None", call),
        };
        write!(out, "\n    def {}(self{parameters}) -> {returns}: {body}", python_name(&name))?;
    }
    Ok(writeln!(out)?)
}
