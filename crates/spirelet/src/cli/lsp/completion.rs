//! Completing op names and enumerants from the grammar, and names from the document.
//!
//! The line is half typed, so it is not parsed. The nearest open bracket and the op's name decide
//! which enums can stand at the cursor. The editor narrows the list down by what has been typed.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use spirelet_dialect::signature::{Appearance, slots};
use spirelet_dialect::{enums, instruction_of};
use spirelet_grammar::{Extension, OperandKind as Kind};
use spirelet_tokens::{Lexed, TokenKind};

use super::document::TextSpot;
use crate::module::new_ir;

/// The protocol's kinds of item.
const FUNCTION: u8 = 3;
const VARIABLE: u8 = 6;
const ENUM_MEMBER: u8 = 20;

pub fn at(spot: &TextSpot<'_>) -> Value {
    let (lexed, before) = (&spot.lexed, &spot.lexed.text[..spot.offset]);
    let head = before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "_$.".contains(it));
    let sigil = head.ends_with(['%', '@', '^']).then(|| &head[head.len() - 1..]);
    let start = head.len() - sigil.map_or(0, str::len);
    let line = Lexed::new(head.rsplit('\n').next().unwrap_or(head));
    // An op earlier on the line is over once the results of another begin.
    let is_op = |&at: &usize| line.kind(at) == Some(TokenKind::OpName);
    let is_result = |&at: &usize| line.definition(at) == Some(at) && line.spelled(at + 1) == "=";
    let op = (0..line.tokens.len()).rfind(|at| is_op(at) || is_result(at)).filter(is_op);
    let (kind, choices): (u8, BTreeSet<(&str, &str)>) = match (sigil, enums_at(&line, op)) {
        _ if line.tokens.last().is_some_and(|it| it.kind == TokenKind::Comment) => return json!([]),
        (Some(sigil), _) => {
            let defined = (0..lexed.tokens.len()).filter(|&it| lexed.definition(it) == Some(it));
            let names = defined.map(|it| lexed.spelled(it)).filter(|it| it.starts_with(sigil));
            (VARIABLE, names.map(|name| (name, "")).collect())
        }
        (None, Some(enumerants)) => (ENUM_MEMBER, enumerants),
        (None, None) => {
            let dialects = Vec::from_iter(new_ir().dialects());
            (FUNCTION, dialects.iter().flat_map(|it| it.ops).map(|def| (def.name, "")).collect())
        }
    };
    let range = spot.document.range(spot.part.start + start..spot.part.start + spot.offset);
    let item = |(label, detail): (&str, &str)| {
        let edit = json!({ "range": range, "newText": label });
        json!({ "label": label, "kind": kind, "detail": detail, "textEdit": edit })
    };
    json!({ "isIncomplete": false, "items": Value::from_iter(choices.into_iter().map(item)) })
}

/// The enumerants that can follow `line`, each with the name of its enum. `None` means an op can.
fn enums_at(line: &Lexed<'_>, op: Option<usize>) -> Option<BTreeSet<(&'static str, &'static str)>> {
    let partners = line.partners();
    // The token before each `<`, `(` or `{` that is still open, and how many lists have ended in it.
    let mut open = Vec::new();
    for at in 0..line.tokens.len() {
        match line.spelled(at) {
            "<" => open.push((line.spelled(at.wrapping_sub(1)), 0)),
            "(" if !partners.contains_key(&at) => open.push((line.spelled(at.wrapping_sub(1)), 0)),
            ">" if line.spelled(at.wrapping_sub(1)) != "-" => _ = open.pop(),
            "]" => open.last_mut().into_iter().for_each(|(_, lists)| *lists += 1),
            _ => {}
        }
    }
    let owner = open.last().map_or("", |&(owner, _)| owner);
    let kinds = match (owner, owner.strip_prefix("#spirv.").and_then(enums::kind_with_mnemonic)) {
        (_, Some(kind)) => vec![kind],
        ("#spirv.vce", _) if open.last().is_some_and(|&(_, lists)| lists > 0) => {
            return Some(Extension::all().map(|it| (it.name(), "Extension")).collect());
        }
        ("#spirv.vce", _) => vec![Kind::Capability],
        ("built_in", _) => vec![Kind::BuiltIn],
        ("control", _) if line.bare(op?) == "spirv.mlir.loop" => vec![Kind::LoopControl],
        ("control", _) => vec![Kind::SelectionControl],
        ("!spirv.ptr", _) => vec![Kind::StorageClass],
        ("!spirv.image", _) => vec![Kind::ImageFormat],
        ("!spirv.coopmatrix", _) => vec![Kind::Scope],
        _ => enums_of_op(line.bare(op?)),
    };
    let enumerants = |kind: Kind| {
        kind.enumerants()
            .iter()
            .filter_map(move |it| Some((enums::name(kind, it.value)?, kind.name())))
    };
    Some(kinds.into_iter().flat_map(enumerants).collect())
}

fn enums_of_op(name: &str) -> Vec<Kind> {
    let mut kinds = match name {
        "spirv.module" => vec![Kind::AddressingModel, Kind::MemoryModel],
        "spirv.func" => vec![Kind::FunctionControl],
        "spirv.Load" | "spirv.Store" | "spirv.CopyMemory" => vec![Kind::StorageClass],
        _ => Vec::new(),
    };
    let instruction = spirelet_dialect::DIALECT.find(name).and_then(instruction_of);
    kinds.extend(instruction.into_iter().flat_map(slots).map(|slot| match slot.form {
        Appearance::Enumerant(kind) => kind,
        _ => slot.kind,
    }));
    kinds
}
