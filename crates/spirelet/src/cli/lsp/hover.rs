//! What is shown for the token under the pointer: an op's types and requirements, where a name is
//! defined, and the layout of a struct.

use std::sync::Arc;

use serde_json::{Value, json};
use spirelet_ir::Place;
use spirelet_tokens::TokenKind;

use super::document::{TextSpot, only};
use crate::cli::table::table;
use crate::error::Printable;
use crate::module::new_ir;
use crate::spirv::StorageClass;
use crate::{LayoutRule, Module, Op, Requirement, Type, TypeKind};

pub fn at(spot: &TextSpot<'_>) -> Option<Value> {
    let (lexed, token) = (&spot.lexed, spot.token()?);
    let subject =
        if lexed.kind(token)? == TokenKind::OpName { token } else { lexed.definition(token)? };
    let line = lexed.line_around(subject);
    let mut lines = Vec::new();
    if subject != token {
        let [first, last] = [line.start, line.end - 1].map(|it| &lexed.tokens[it].range);
        lines.push(shortened(&lexed.text[first.start..last.end]));
    }
    match lexed.kind(subject)? {
        TokenKind::Alias | TokenKind::StructName => {
            let alias = Some(line.start).filter(|&it| lexed.kind(it) == Some(TokenKind::Alias));
            lines.extend(alias.and_then(|alias| alias_layout(spot, alias)));
        }
        kind => {
            // A result stands before the name of its op, and a symbol after it.
            let is_op = |&it: &usize| lexed.kind(it) == Some(TokenKind::OpName);
            let name = match kind {
                TokenKind::Symbol => (line.start..subject).rfind(is_op),
                _ => (subject..line.end).find(is_op),
            };
            lines.extend(name.and_then(|name| op_facts(spot, name)).into_iter().flatten());
        }
    }
    // Indented, it is all code to Markdown, whatever a name holds.
    let indented =
        lines.iter().flat_map(|it| it.lines()).map(|it| format!("    {}\n", Printable(it)));
    let contents = json!({ "kind": "markdown", "value": String::from_iter(indented) });
    (!lines.is_empty())
        .then(|| json!({ "contents": contents, "range": spot.document.range(spot.bytes(token)) }))
}

fn shortened(text: &str) -> String {
    const MOST_CHARACTERS: usize = 160;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

fn op_facts(spot: &TextSpot<'_>, name: usize) -> Option<Vec<String>> {
    let (ir, root, _) =
        spirelet_upgrade::parse_partly(new_ir, &spot.document.text, &only(spot.part.clone()));
    let place = Place::Text(spot.bytes(name).start as u32);
    let found = ir.walk(root).filter(|&op| ir.place(op) == place).last()?;
    let instruction = spirelet_dialect::instruction_of(ir.kind(found));
    let signature = ir.attr(found, "function_type").and_then(|it| ir.as_type(it));
    let signature = signature.map(|ty| format!("type: {}", shortened(&ir.type_text(ty))));
    let mut module = Module::of(ir, root, Arc::default());
    let op: Op = module.handle(found);
    let mut facts = vec![match instruction {
        Some(instruction) => format!("{}, the instruction {instruction}", module.op_name(op)),
        None => module.op_name(op).to_owned(),
    }];
    facts.extend(signature);
    for (label, values) in [("operands", module.operands(op)), ("results", module.results(op))] {
        let types = values.iter().map(|&value| shortened(&module.type_text(module.type_of(value))));
        facts.extend(
            (!values.is_empty()).then(|| format!("{label}: {}", Vec::from_iter(types).join(", "))),
        );
    }
    facts.extend(
        module.op_requirements(op).iter().map(|it| format!("needs {}", requirement_text(it))),
    );
    let declared = module.symbol_value(op).or(module.results(op).first().copied());
    facts.extend(
        declared.map(|value| module.type_of(value)).and_then(|ty| layout_text(&mut module, ty)),
    );
    Some(facts)
}

fn requirement_text(requirement: &Requirement) -> String {
    let choices: Vec<String> = match *requirement {
        Requirement::AnyCapability(any) => {
            any.iter().map(|it| format!("the capability {it}")).collect()
        }
        Requirement::VersionOrExtension(version, any) => {
            let version = version.map(|it| format!("SPIR-V {it}"));
            version.into_iter().chain(any.iter().map(|it| it.name().into())).collect()
        }
        Requirement::MaxVersion(version) => vec![format!("SPIR-V {version} or earlier")],
    };
    choices.join(" or ")
}

/// The IR keeps no aliases, so the type is taken from an op that is put before the text's first.
/// The rest is read too, since the names of members are in the module.
fn alias_layout(spot: &TextSpot<'_>, alias: usize) -> Option<String> {
    let lexed = &spot.lexed;
    let first_op =
        (alias..lexed.tokens.len()).find(|&it| lexed.kind(it) == Some(TokenKind::OpName));
    let start = first_op.map(|op| lexed.tokens[lexed.line_around(op).start].range.start);
    let (before, after) = lexed.text.split_at(start.unwrap_or(lexed.text.len()));
    let probe =
        format!("\"builtin.unrealized_conversion_cast\"() : () -> {}", lexed.spelled(alias));
    let text = format!("{before}\n{probe}\n{after}");
    let (ir, root, _) = spirelet_upgrade::parse_partly(new_ir, &text, &Default::default());
    let place = Place::Text(before.len() as u32 + 1);
    let ty = ir.walk(root).filter(|&op| ir.place(op) == place).find_map(|op| ir.result_type(op))?;
    let mut module = Module::of(ir, root, Arc::default());
    let ty = module.handle(ty);
    layout_text(&mut module, ty)
}

/// The offsets of a struct, or of one in memory that the host shares. Missing ones are worked out.
fn layout_text(module: &mut Module, ty: Type) -> Option<String> {
    use StorageClass as Class;
    let (ty, rule) = match module.type_kind(ty) {
        TypeKind::Pointer { pointee, class: Class::Uniform } => (pointee?, LayoutRule::Std140),
        TypeKind::Pointer {
            class: Class::Function | Class::Private | Class::Input | Class::Output,
            ..
        } => return None,
        TypeKind::Pointer { pointee, .. } => (pointee?, LayoutRule::Std430),
        _ => (ty, LayoutRule::Std430),
    };
    let rules = [rule, LayoutRule::Std430, LayoutRule::Scalar];
    let (rule, layout) =
        rules.into_iter().find_map(|rule| Some((rule, module.layout(ty, rule).ok()?)))?;
    let TypeKind::Struct { members, .. } = module.type_kind(layout.ty) else { return None };
    let mut rows = vec![["Offset", "Member", "Type"].map(String::from)];
    for (index, member) in members.into_iter().enumerate() {
        let name = member.name.map_or_else(|| format!("#{index}"), |it| Printable(&it).to_string());
        rows.push([member.offset?.to_string(), name, shortened(&module.type_text(member.ty))]);
    }
    let (size, alignment, rule) =
        (layout.size, layout.alignment, format!("{rule:?}").to_lowercase());
    Some(format!("{size} bytes, aligned to {alignment} ({rule})\n{}", table(&rows, 1)))
}
