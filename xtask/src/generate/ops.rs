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
        return format!("{}.{name}", prefix(set));
    }
    let name = &name["Op".len()..];
    let split = VENDORS.iter().find_map(|vendor| Some((vendor, name.strip_suffix(vendor)?)));
    match split {
        Some((vendor, stem)) if !UNMOVED_VENDORS.contains(&name) => format!("{vendor}.{stem}"),
        _ => name.to_owned(),
    }
}

fn prefix(set: &Set) -> &'static str {
    match set.ident {
        "Glsl" => "GL",
        "OpenCl" => "CL",
        other => other,
    }
}

pub fn kinds(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    writeln!(out, "use spirelet_ir::OpKind;\n\nuse crate::table::row;\n")?;
    for (index, Instruction { name, .. }) in grammar.core.iter().enumerate() {
        writeln!(out, "pub const {}: OpKind = row({index});", &name["Op".len()..])?;
    }
    let mut start = grammar.core.len();
    for set in &grammar.sets {
        if matches!(set.ident, "Glsl" | "OpenCl") {
            writeln!(out, "\n/// The instructions of `{}`.", set.import_name)?;
            writeln!(out, "pub mod {} {{", prefix(set).to_lowercase())?;
            writeln!(out, "    use super::{{OpKind, row}};\n")?;
            for (index, Instruction { name, .. }) in (start..).zip(&set.instructions) {
                writeln!(out, "    pub const {name}: OpKind = row({index});")?;
            }
            writeln!(out, "}}")?;
        }
        start += set.instructions.len();
    }
    Ok(())
}
