//! Generates the instruction table and the constants for opcodes.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;
use heck::ToUpperCamelCase;

use super::{Sources, availability, operand_list};
use crate::grammar::Instruction;

pub fn table(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    writeln!(out, "use super::*;\n")?;
    writeln!(out, "/// The section of the specification that describes an instruction.")?;
    writeln!(out, "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub enum Class {{")?;
    for class in grammar.instructions().map(|(_, i)| class(i)).collect::<BTreeSet<_>>() {
        writeln!(out, "    {class},")?;
    }
    writeln!(out, "}}\n\n/// An extended instruction set.")?;
    writeln!(out, "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]")?;
    writeln!(out, "pub enum ExtSet {{")?;
    for set in &grammar.sets {
        writeln!(out, "    {},", set.ident)?;
    }
    writeln!(out, "}}\n\npub(crate) const CORE_COUNT: usize = {};\n", grammar.core.len())?;
    writeln!(out, "pub(crate) static SETS: [SetRow; {}] = [", grammar.sets.len())?;
    let mut start = grammar.core.len();
    for set in &grammar.sets {
        let (ident, end) = (set.ident, start + set.instructions.len());
        let (name, stem) = match set.import_name {
            stem if stem.ends_with('.') => (format!("{stem}{}", set.revision), Some(stem)),
            name => (name.to_owned(), None),
        };
        writeln!(
            out,
            "    SetRow {{ set: ExtSet::{ident}, name: {name:?}, stem: {stem:?}, rows: {start}..{end} }},"
        )?;
        start = end;
    }
    writeln!(out, "];\n\npub(crate) static INSTRUCTIONS: [InstructionRow; {start}] = [")?;
    for (set, instruction) in grammar.instructions() {
        let Instruction { name, number, .. } = instruction;
        let set = set.map_or("None".to_owned(), |set| format!("Some(ExtSet::{})", set.ident));
        let results = u8::from(instruction.has_result) + u8::from(instruction.has_result_type);
        writeln!(
            out,
            "    row({name:?}, {set}, {number}, Class::{}, {results}, {}, {}),",
            class(instruction),
            operand_list(&instruction.operands),
            availability(&instruction.availability),
        )?;
    }
    writeln!(out, "];\n\npub(crate) static ALIASES: &[(&str, Opcode)] = &[")?;
    for instruction in &grammar.core {
        for alias in &instruction.aliases {
            writeln!(out, "    ({alias:?}, Opcode({})),", instruction.number)?;
        }
    }
    Ok(writeln!(out, "];")?)
}

fn class(instruction: &Instruction) -> String {
    match instruction.class.as_str() {
        "" => "Extended".to_owned(),
        tag => tag.to_upper_camel_case(),
    }
}

pub fn opcodes(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    writeln!(out, "use crate::Opcode;\n\nimpl Opcode {{")?;
    for Instruction { name, aliases, number, .. } in &grammar.core {
        for name in [name].into_iter().chain(aliases) {
            writeln!(out, "    pub const {}: Self = Self({number});", &name["Op".len()..])?;
        }
    }
    writeln!(out, "}}")?;
    for set in &grammar.sets {
        let module = match set.ident {
            "Glsl" => "glsl",
            "OpenCl" => "opencl",
            // The sets of debug information agree on their numbers, and this one has the most.
            "ShaderDebugInfo" => "debug",
            _ => continue,
        };
        writeln!(out, "\n/// The instruction numbers of `{}`.", set.import_name)?;
        writeln!(out, "pub mod {module} {{")?;
        for Instruction { name, number, .. } in &set.instructions {
            writeln!(out, "    pub const {name}: u32 = {number};")?;
        }
        writeln!(out, "}}")?;
    }
    Ok(())
}
