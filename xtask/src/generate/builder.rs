//! Generates the builder's method for each instruction, and the enums that those take.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use heck::ToSnakeCase;

use super::Sources;
use super::result_types::rule;
use crate::grammar::{Grammar, Instruction, Operand, Set};

/// Instructions of these classes are what types, names, decorations and modules export as.
const DECLARATIVE_CLASSES: &str = "Annotation Debug Extension Mode-Setting Type-Declaration";

/// The builder makes these through its declarations, constants and closures.
const STRUCTURAL: &str = "Branch BranchConditional Function FunctionEnd FunctionParameter Label \
    LoopMerge Phi SelectionMerge Switch Variable UntypedVariableKHR Constant ConstantTrue \
    ConstantFalse GraphARM GraphEndARM GraphInputARM GraphSetOutputARM GraphEntryPointARM";

/// The extended sets whose instructions stand in functions, with the prefix of their methods.
const SET_PREFIXES: &[(&str, &str)] = &[
    ("Glsl", "gl_"),
    ("OpenCl", "cl_"),
    ("DebugPrintf", ""),
    ("DebugBreak", ""),
    ("AmdGcnShader", ""),
    ("AmdShaderBallot", ""),
    ("AmdExplicitVertexParameter", ""),
    ("AmdTrinaryMinMax", ""),
    ("Tosa", "tosa_"),
    ("ArmMotionEngine", "arm_"),
];

/// The grammar does not say which ids are types, but those have these names.
const TYPE_OPERANDS: &[&str] =
    &["type", "base_type", "element_type", "message_type", "payload_type", "asm_type"];

const KEYWORDS: &[&str] = &["return", "type", "use", "in", "ref", "mod", "box", "fn", "loop"];

pub fn methods(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    writeln!(
        out,
        "use super::Builder;\nuse super::operand::Supplied as A;\nuse super::infer::Infer as I;"
    )?;
    writeln!(out, "use crate::{{Result, Type, Value, spirv as S}};\n")?;
    writeln!(out, "/// One method for each instruction.\nimpl Builder<'_> {{")?;
    for (index, (set, instruction)) in grammar.instructions().enumerate() {
        let Some(name) = method_name(set, instruction) else { continue };
        let method = Method { grammar, index, set, instruction };
        let required = instruction.operands.iter().take_while(|it| it.quantifier != "?").count();
        method.write(out, &name, &instruction.operands[..required])?;
        if required < instruction.operands.len() {
            method.write(out, &format!("{name}_with"), &instruction.operands)?;
        }
    }
    writeln!(
        out,
        "}}\n\n/// How the method for the instruction at `index` finds its result type, if it does."
    )?;
    writeln!(
        out,
        "pub(super) fn inference(index: usize) -> Option<I> {{\n    Some(match index {{"
    )?;
    let mut by_rule: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (index, (set, instruction)) in grammar.instructions().enumerate() {
        if let Some(rule) = rule(set, instruction).filter(|&rule| rule != "Void") {
            by_rule.entry(rule).or_default().push(index.to_string());
        }
    }
    for (rule, indices) in by_rule {
        writeln!(out, "        {} => I::{rule},", indices.join(" | "))?;
    }
    Ok(writeln!(out, "        _ => return None,\n    }})\n}}")?)
}

pub(super) fn method_name(
    set: Option<&Set>,
    Instruction { name, class, .. }: &Instruction,
) -> Option<String> {
    if let Some(set) = set {
        let (_, prefix) = SET_PREFIXES.iter().find(|row| row.0 == set.ident)?;
        return Some(format!("{prefix}{}", name.to_snake_case()));
    }
    let name = &name["Op".len()..];
    let is_declaration = DECLARATIVE_CLASSES.split(' ').any(|it| it == class)
        || ["Type", "SpecConstant", "Conditional"].iter().any(|it| name.starts_with(it))
        || name.contains("Continued")
        || STRUCTURAL.split_whitespace().any(|it| it == name);
    let name = name.replace("DPd", "Dpd").replace("NDrange", "NdRange");
    (!is_declaration).then(|| identifier(&name.to_snake_case()))
}

pub(super) fn identifier(name: &str) -> String {
    match name {
        _ if KEYWORDS.contains(&name) => format!("{name}_"),
        _ if name.starts_with(char::is_numeric) => format!("_{name}"),
        _ => name.to_owned(),
    }
}

pub(super) struct Method<'a> {
    pub grammar: &'a Grammar,
    pub index: usize,
    pub set: Option<&'a Set>,
    pub instruction: &'a Instruction,
}

impl Method<'_> {
    fn write(&self, out: &mut String, name: &str, operands: &[Operand]) -> Result<()> {
        let Self { index, set, instruction, .. } = *self;
        let (mut parameters, mut arguments) = (vec!["&mut self".to_owned()], Vec::new());
        let inferred = rule(set, instruction);
        let has_type = instruction.has_result_type || set.is_some();
        if has_type && inferred.is_none() {
            parameters.push("result_type: Type".into());
        }
        for operand in operands {
            let (parameter, argument) = self.operand(operand);
            parameters.push(parameter);
            arguments.push(argument);
        }
        let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
        let (returns, call) = match inferred {
            _ if !has_type || inferred == Some("Void") => ("()", format!("statement({index}")),
            Some(rule) => ("Value", format!("expression({index}, I::{rule}")),
            None => ("Value", format!("expression({index}, I::Given(result_type)")),
        };
        let origin = set.map(|set| format!(" of `{}`", set.import_name)).unwrap_or_default();
        let extent = if name.ends_with("_with") { ", with its optional operands" } else { "" };
        writeln!(out, "    /// `{}`{origin}{extent}.", instruction.name)?;
        writeln!(
            out,
            "    pub fn {name}({parameters}) -> Result<{returns}> {{ self.{call}, &[{arguments}]) }}"
        )?;
        Ok(())
    }

    /// The method's parameter for an operand, and the `Supplied` that passes it on.
    fn operand(&self, operand: &Operand) -> (String, String) {
        let name = identifier(&operand.name);
        let name = if name == "result_type" { "result_type_operand".into() } else { name };
        let (ty, wrap) = self.rust_type(operand);
        match (operand.quantifier.as_str(), wrap.as_str()) {
            ("", "A::Value") => {
                (format!("{name}: impl Into<Value>"), format!("A::Value({name}.into())"))
            }
            ("", _) => (format!("{name}: {ty}"), format!("{wrap}({name})")),
            ("?", _) => {
                (format!("{name}: Option<{ty}>"), format!("{name}.map_or(A::Absent, {wrap})"))
            }
            (_, "A::Number") => (format!("{name}: &[u32]"), format!("A::Numbers({name})")),
            _ => (format!("{name}: &[Value]"), format!("A::Values({name})")),
        }
    }

    pub fn rust_type(&self, Operand { kind, name, .. }: &Operand) -> (String, String) {
        let names_a_type = self.set.is_none()
            && (TYPE_OPERANDS.contains(&name.as_str())
                || name == "structure" && self.instruction.name.contains("Untyped"));
        let (ty, wrap) = match kind.as_str() {
            "IdRef" if names_a_type => ("Type", "A::Type"),
            "IdRef" if self.instruction.name == "DebugPrintf" && name == "format" => {
                ("&str", "A::Text")
            }
            "LiteralString" => ("&str", "A::Text"),
            _ if kind.starts_with("Literal") => ("u32", "A::Number"),
            _ => return self.enum_type(kind).unwrap_or(("Value".into(), "A::Value".into())),
        };
        (ty.into(), wrap.into())
    }

    fn enum_type(&self, kind: &str) -> Option<(String, String)> {
        let name = kind.strip_prefix("Id").unwrap_or(kind);
        let kind =
            self.grammar.kinds.iter().find(|it| it.name == name && !it.enumerants.is_empty())?;
        Some(if kind.enumerants.iter().any(|it| !it.parameters.is_empty()) {
            (format!("(S::{name}, &[Value])"), "A::mask".into())
        } else {
            (format!("S::{name}"), "A::enumerant".into())
        })
    }
}

/// The public enums: those of the core grammar.
pub fn enums(Sources { grammar, .. }: &Sources, out: &mut String) -> Result<()> {
    let is_core = |name: &str| !grammar.sets.iter().any(|set| name.starts_with(set.ident));
    writeln!(out, "enums! {{")?;
    for kind in grammar.kinds.iter().filter(|it| !it.enumerants.is_empty() && is_core(&it.name)) {
        writeln!(out, "    {},", kind.name)?;
    }
    Ok(writeln!(out, "}}")?)
}
