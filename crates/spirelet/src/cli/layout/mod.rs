//! `spirelet layout`: where each block is bound, and where its members and holes lie.

mod map;

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use spirelet_layout::{BlockLayout, LayoutRule, MemberLayout};

use super::inspect::{Binary, ReportArgs};
use super::table::table;
use super::{Outcome, io};
use crate::error::Printable;

const EXAMPLES: &str = "\
Examples:
  spirelet layout shader.spv
  spirelet layout shader.mlir --spec COUNT=16 --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A binary or a text file
    input: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let mut binary = Binary::read(io::read(arguments.input.as_deref())?, None)?;
    binary.specialize(arguments.report.spec.settings.clone())?;
    let blocks = spirelet_layout::blocks(&binary.module()?);
    let blocks = blocks.map_err(|error| binary.error([(error.offset, error.message)]))?;
    let report = if arguments.report.json {
        let blocks = Vec::from_iter(blocks.iter().map(block_json));
        io::json_text(&json!({ "file": binary.name(), "blocks": blocks }))
    } else if blocks.is_empty() {
        format!("{} has no blocks.\n", Printable(binary.name()))
    } else {
        Vec::from_iter(blocks.iter().map(block_text)).join("\n")
    };
    io::write_text(arguments.report.output.as_deref(), report.as_bytes())
}

fn block_text(block: &BlockLayout) -> String {
    let mut rows =
        vec![["Offset", "Size", "Stride", "Padding", "Key", "Member", "Type"].map(str::to_owned)];
    add_rows(&mut rows, &block.members, 0, &mut 0);
    format!("{}\n{}\n{}", heading(block), table(&rows, 4), map::byte_map(block))
}

fn heading(block: &BlockLayout) -> String {
    let names = Vec::from_iter(block.type_name.iter().chain(&block.name).map(String::as_str));
    let count = match block.count {
        Some(1) => String::new(),
        Some(count) => format!("[{count}]"),
        None => "[]".to_owned(),
    };
    let rules = match Vec::from_iter(block.rules.iter().map(LayoutRule::to_string)) {
        rules if rules.is_empty() => "none of the layout rules".to_owned(),
        rules => rules.join(", "),
    };
    let mut facts = vec![block.class.to_string()];
    facts.extend(block.set.map(|set| format!("set {set}")));
    facts.extend(block.binding.map(|binding| format!("binding {binding}")));
    let is_open = block.members.last().is_some_and(MemberLayout::is_runtime_array);
    facts.push(format!(
        "{} bytes{}",
        block.size,
        if is_open { " and a runtime array" } else { "" }
    ));
    let name =
        if names.is_empty() { "block".to_owned() } else { Printable(&names.join(" ")).to_string() };
    format!("{name}{count}: {}; fits {rules}", facts.join(", "))
}

/// `leaves` counts the members that hold no others: each has a key in the byte map.
fn add_rows(
    rows: &mut Vec<[String; 7]>,
    members: &[MemberLayout],
    depth: usize,
    leaves: &mut usize,
) {
    for member in members {
        let strides =
            member.arrays.iter().chain(&member.matrix).map(|(_, stride)| stride.to_string());
        let name = member.name.clone().unwrap_or_else(|| format!("#{}", member.index));
        let is_leaf = member.members.is_empty();
        rows.push([
            member.offset.to_string(),
            if member.is_runtime_array() { "?".to_owned() } else { member.size.to_string() },
            Vec::from_iter(strides).join(","),
            if member.padding == 0 { String::new() } else { member.padding.to_string() },
            if is_leaf { map::key(*leaves).to_string() } else { String::new() },
            format!("{}{}", "  ".repeat(depth), Printable(&name)),
            format!(
                "{}{}",
                Printable(&member.type_name),
                if member.row_major { ", row major" } else { "" }
            ),
        ]);
        *leaves += usize::from(is_leaf);
        add_rows(rows, &member.members, depth + 1, leaves);
    }
}

fn block_json(block: &BlockLayout) -> Value {
    json!({
        "name": block.name,
        "type": block.type_name,
        "storage_class": block.class.to_string(),
        "set": block.set,
        "binding": block.binding,
        "count": block.count,
        "size": block.size,
        "rules": Vec::from_iter(block.rules.iter().map(LayoutRule::to_string)),
        "members": Vec::from_iter(block.members.iter().map(member_json)),
    })
}

pub fn member_json(member: &MemberLayout) -> Value {
    let array = |&(length, stride): &(u64, u64)| json!({ "length": (length > 0).then_some(length), "stride": stride });
    json!({
        "index": member.index,
        "name": member.name,
        "type": member.type_name,
        "offset": member.offset,
        "size": (!member.is_runtime_array()).then_some(member.size),
        "padding": member.padding,
        "arrays": Vec::from_iter(member.arrays.iter().map(array)),
        "matrix_stride": member.matrix.map(|(_, stride)| stride),
        "row_major": member.row_major,
        "members": Vec::from_iter(member.members.iter().map(member_json)),
    })
}
