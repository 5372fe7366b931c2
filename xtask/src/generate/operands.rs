//! Generates the operand kinds, their enumerants and the list of extensions.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;

use super::{Sources, availability, operand_list, slice};
use crate::grammar::{Enumerant, Kind};

pub fn kinds(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    writeln!(out, "use super::*;\n")?;
    writeln!(
        out,
        "/// What an operand is. An extended set's own kinds start with the set's name."
    )?;
    writeln!(out, "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]")?;
    writeln!(out, "pub enum OperandKind {{")?;
    for kind in &grammar.kinds {
        writeln!(out, "    {},", kind.name)?;
    }
    writeln!(out, "}}\n\npub(crate) static KINDS: [KindRow; {}] = [", grammar.kinds.len())?;
    for Kind { name, category, enumerants, bases } in &grammar.kinds {
        let bases = slice(bases, |base| format!("K::{base}"));
        let aliases = enumerants.iter().flat_map(|e| e.aliases.iter().map(|name| (name, e.value)));
        let aliases = slice(aliases, |alias| format!("{alias:?}"));
        writeln!(out, "    kind(K::{name}, {name:?}, Category::{category}, {bases}, &[")?;
        for enumerant in enumerants {
            let Enumerant { name, value, parameters, .. } = enumerant;
            let (parameters, needs) =
                (operand_list(parameters), availability(&enumerant.availability));
            writeln!(out, "        enumerant({name:?}, {value}, {parameters}, {needs}),")?;
        }
        writeln!(out, "    ], {aliases}),")?;
    }
    Ok(writeln!(out, "];")?)
}

pub fn enums(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    writeln!(out, "use crate::operand::{{bit_enum, value_enum}};")?;
    for Kind { name: kind, category, enumerants, .. } in &grammar.kinds {
        match category.as_str() {
            "ValueEnum" => writeln!(out, "\nvalue_enum!({kind});\nimpl {kind} {{")?,
            "BitEnum" => writeln!(out, "\nbit_enum!({kind});\nimpl {kind} {{")?,
            _ => continue,
        }
        for Enumerant { name, aliases, value, .. } in enumerants {
            for name in [name].into_iter().chain(aliases) {
                let prefix = if name.starts_with(char::is_numeric) { kind.as_str() } else { "" };
                writeln!(
                    out,
                    "    /** `{name}`. */ pub const {prefix}{name}: Self = Self({value});"
                )?;
            }
        }
        writeln!(out, "}}")?;
    }
    Ok(())
}

/// Some extensions add no instruction or enumerant, so only the Vulkan registry names them.
pub fn extensions(Sources { grammar, registry }: &Sources, out: &mut String) -> Result<()> {
    let enumerants = grammar.kinds.iter().flat_map(|kind| &kind.enumerants);
    let all = grammar.instructions().map(|(_, instruction)| &instruction.availability);
    let all = all.chain(enumerants.map(|enumerant| &enumerant.availability));
    let mut names: BTreeSet<&str> = all.flat_map(|a| &a.extensions).map(String::as_str).collect();
    let in_registry = registry.descendants().filter(|node| node.has_tag_name("spirvextension"));
    names.extend(in_registry.filter_map(|node| node.attribute("name")));

    writeln!(out, "use crate::Extension;\n\nimpl Extension {{")?;
    for (index, name) in names.iter().enumerate() {
        writeln!(out, "    /** `{name}`. */ pub const {name}: Self = Self({index});")?;
    }
    writeln!(out, "}}\n\npub(crate) static EXTENSIONS: [&str; {}] = [", names.len())?;
    for name in names {
        writeln!(out, "    {name:?},")?;
    }
    Ok(writeln!(out, "];")?)
}
