//! Generates the name and the constant of each op that stands for an instruction.

use std::fmt::Write;

use anyhow::Result;

use super::Sources;
use crate::grammar::{Instruction, Set};

/// MLIR leaves the vendor at the end of these.
const UNMOVED_VENDORS: &[&str] = &["GroupNonUniformRotateKHR"];

const VENDORS: &[&str] =
    &["ALTERA", "AMD", "AMDX", "ARM", "EXT", "GOOGLE", "INTEL", "KHR", "NV", "QCOM", "VALVE"];

pub fn names(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    writeln!(out, "pub(crate) const NAMES: &[&str] = &[")?;
    for (set, instruction) in grammar.instructions() {
        writeln!(out, "    \"spirv.{}\",", mnemonic(set, instruction))?;
    }
    Ok(writeln!(out, "];")?)
}

fn mnemonic(set: Option<&Set>, Instruction { name, .. }: &Instruction) -> String {
    if let Some(set) = set {
        return format!("{}.{}", prefix(set), extended_name(set, name));
    }
    let name = &name["Op".len()..];
    let split = VENDORS.iter().find_map(|vendor| Some((vendor, name.strip_suffix(vendor)?)));
    match split {
        Some((vendor, stem)) if !UNMOVED_VENDORS.contains(&name) => format!("{vendor}.{stem}"),
        _ => name.to_owned(),
    }
}

/// The name of an extended instruction in text. MLIR turns Arm's `AVG_POOL2D` into `AvgPool2D`.
fn extended_name(set: &Set, name: &str) -> String {
    let word = |word: &str| match word {
        "ARGMAX" => "ArgMax".to_owned(),
        "INTDIV" => "IntDiv".to_owned(),
        "MATMUL" => "MatMul".to_owned(),
        "FFT2D" | "RFFT2D" => word.to_owned(),
        _ => {
            let end = word.find(|it: char| it.is_ascii_digit()).unwrap_or(word.len());
            format!("{}{}{}", &word[..1], word[1..end].to_lowercase(), &word[end..])
        }
    };
    match set.ident {
        "Tosa" | "ArmExperimentalMl" => name.split('_').map(word).collect(),
        _ => name.to_owned(),
    }
}

fn prefix(set: &Set) -> &'static str {
    match set.ident {
        "Glsl" => "GL",
        "OpenCl" => "CL",
        "ArmExperimentalMl" => "ExperimentalML",
        other => other,
    }
}

pub fn kinds(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    writeln!(out, "use spirelet_ir::OpKind;\n\nuse crate::numbering::row;\n")?;
    for (index, Instruction { name, .. }) in grammar.core.iter().enumerate() {
        writeln!(out, "pub const {}: OpKind = row({index});", &name["Op".len()..])?;
    }
    let mut start = grammar.core.len();
    for set in &grammar.sets {
        if matches!(set.ident, "Glsl" | "OpenCl" | "Tosa" | "ArmExperimentalMl") {
            writeln!(out, "\n/// The instructions of `{}`.", set.import_name)?;
            writeln!(out, "pub mod {} {{", prefix(set).to_lowercase())?;
            writeln!(out, "    use super::{{OpKind, row}};\n")?;
            for (index, Instruction { name, .. }) in (start..).zip(&set.instructions) {
                let name = extended_name(set, name);
                writeln!(out, "    pub const {name}: OpKind = row({index});")?;
            }
            writeln!(out, "}}")?;
        }
        start += set.instructions.len();
    }
    Ok(())
}
