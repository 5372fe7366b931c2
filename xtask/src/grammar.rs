//! Reads the Khronos JSON grammars into one model that every generator shares.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use heck::ToSnakeCase;
use serde_json::Value;

/// The grammars do not say what a set is imported as: (file stem, Rust name, import name).
/// An import name that ends in a dot is followed by a revision number.
const SETS: &[(&str, &str, &str)] = &[
    ("glsl.std.450", "Glsl", "GLSL.std.450"),
    ("opencl.std.100", "OpenCl", "OpenCL.std"),
    ("debuginfo", "DebugInfo", "DebugInfo"),
    ("opencl.debuginfo.100", "OpenClDebugInfo", "OpenCL.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo.100", "ShaderDebugInfo100", "NonSemantic.Shader.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo", "ShaderDebugInfo", "NonSemantic.Shader.DebugInfo."),
    ("nonsemantic.debugprintf", "DebugPrintf", "NonSemantic.DebugPrintf"),
    ("nonsemantic.debugbreak", "DebugBreak", "NonSemantic.DebugBreak"),
    ("nonsemantic.clspvreflection", "ClspvReflection", "NonSemantic.ClspvReflection."),
    ("nonsemantic.vkspreflection", "VkspReflection", "NonSemantic.VkspReflection."),
    ("spv-amd-gcn-shader", "AmdGcnShader", "SPV_AMD_gcn_shader"),
    ("spv-amd-shader-ballot", "AmdShaderBallot", "SPV_AMD_shader_ballot"),
    (
        "spv-amd-shader-explicit-vertex-parameter",
        "AmdExplicitVertexParameter",
        "SPV_AMD_shader_explicit_vertex_parameter",
    ),
    ("spv-amd-shader-trinary-minmax", "AmdTrinaryMinMax", "SPV_AMD_shader_trinary_minmax"),
    ("tosa.001000.1", "Tosa", "TOSA.001000.1"),
    ("arm.motion-engine.100", "ArmMotionEngine", "Arm.MotionEngine.100"),
    ("arm.experimental-ml-operations", "ArmExperimentalMl", "Arm.ExperimentalMLOperations.1"),
    ("nonsemantic.graph.debuginfo", "GraphDebugInfo", "NonSemantic.Graph.DebugInfo."),
];

/// The core grammar and every extended instruction set.
pub struct Grammar {
    /// Core instructions, by opcode.
    pub core: Vec<Instruction>,
    pub sets: Vec<Set>,
    /// Core operand kinds, then those of each set, prefixed with the set's name.
    pub kinds: Vec<Kind>,
}

pub struct Set {
    pub ident: &'static str,
    pub import_name: &'static str,
    pub revision: u64,
    /// By number.
    pub instructions: Vec<Instruction>,
}

pub struct Instruction {
    /// As the grammar spells it: `OpIAdd`, `FAbs`, `fabs`.
    pub name: String,
    pub aliases: Vec<String>,
    pub number: u32,
    /// Empty for an extended instruction.
    pub class: String,
    pub has_result_type: bool,
    pub has_result: bool,
    /// Without the result type and the result.
    pub operands: Vec<Operand>,
    pub availability: Availability,
}

pub struct Operand {
    pub kind: String,
    /// Empty, `?` or `*`.
    pub quantifier: String,
    /// In snake case, and unique in its instruction.
    pub name: String,
}

pub struct Kind {
    pub name: String,
    pub category: String,
    /// By value.
    pub enumerants: Vec<Enumerant>,
    pub bases: Vec<String>,
}

pub struct Enumerant {
    pub name: String,
    pub aliases: Vec<String>,
    pub value: u32,
    pub parameters: Vec<Operand>,
    pub availability: Availability,
}

pub struct Availability {
    pub min: Option<String>,
    pub max: Option<String>,
    pub capabilities: Vec<String>,
    pub extensions: Vec<String>,
}

impl Grammar {
    pub fn read(folder: &Path) -> Result<Self> {
        note_unknown_sets(folder)?;
        let core = read_json(&folder.join("spirv.core.grammar.json"))?;
        let file = File { json: &core, prefix: "" };
        let mut grammar = Self { core: file.instructions()?, sets: vec![], kinds: file.kinds()? };
        for &(stem, ident, import_name) in SETS {
            let json = read_json(&folder.join(format!("extinst.{stem}.grammar.json")))?;
            let file = File { json: &json, prefix: ident };
            let revision = json["version"].as_u64().or(json["revision"].as_u64()).unwrap_or(1);
            grammar.kinds.extend(file.kinds()?);
            grammar.sets.push(Set {
                ident,
                import_name,
                revision,
                instructions: file.instructions()?,
            });
        }
        Ok(grammar)
    }

    /// Undoes Khronos's renamings. When an extension moves from one vendor to all, its instructions
    /// and enumerants get new names and keep the old ones as aliases. Ours are in stored text and in
    /// the builder's methods, so the name that `tables` (the last generated code) has stays first.
    pub fn keep_names_in(&mut self, tables: &str) {
        let keep = |name: &mut String, aliases: &mut [String], row: &dyn Fn(&str) -> String| {
            if let Some(older) = aliases.iter_mut().find(|alias| tables.contains(&row(alias))) {
                std::mem::swap(name, older);
            }
        };
        for Instruction { name, aliases, .. } in &mut self.core {
            keep(name, aliases, &|name| format!("row({name:?}, "));
        }
        for enumerant in self.kinds.iter_mut().flat_map(|kind| &mut kind.enumerants) {
            let Enumerant { name, aliases, value, .. } = enumerant;
            keep(name, aliases, &|name| format!("enumerant({name:?}, {value}, "));
        }
    }

    /// Core instructions, then each set's: the order of `Instruction::index`.
    pub fn instructions(&self) -> impl Iterator<Item = (Option<&Set>, &Instruction)> {
        let extended =
            self.sets.iter().flat_map(|set| set.instructions.iter().map(move |i| (Some(set), i)));
        self.core.iter().map(|instruction| (None, instruction)).chain(extended)
    }
}

/// A set without a row is left out of the tables, so that the rest of a new revision still comes in.
fn note_unknown_sets(folder: &Path) -> Result<()> {
    let entries = fs::read_dir(folder).with_context(|| format!("reading {}", folder.display()))?;
    for entry in entries {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let stem = name.strip_prefix("extinst.").and_then(|s| s.strip_suffix(".grammar.json"));
        if stem.is_some_and(|stem| SETS.iter().all(|set| set.0 != stem)) {
            eprintln!("note: {name} is left out until SETS in {} has its import name", file!());
        }
    }
    Ok(())
}

fn read_json(path: &Path) -> Result<Value> {
    let text = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
    serde_json::from_str(&text).with_context(|| format!("parsing {}", path.display()))
}

/// One grammar file, and the prefix of the operand kinds that it defines.
struct File<'a> {
    json: &'a Value,
    prefix: &'a str,
}

impl File<'_> {
    fn instructions(&self) -> Result<Vec<Instruction>> {
        let is_extended = !self.prefix.is_empty();
        let mut instructions = Vec::new();
        for json in list(&self.json["instructions"]) {
            let has = |kind| list(&json["operands"]).iter().any(|operand| operand["kind"] == kind);
            instructions.push(Instruction {
                name: text(&json["opname"]),
                aliases: texts(&json["aliases"]),
                number: number(&json["opcode"])?,
                class: text(&json["class"]),
                has_result_type: is_extended || has("IdResultType"),
                has_result: is_extended || has("IdResult"),
                operands: self.operands(&json["operands"]),
                availability: availability(json),
            });
        }
        instructions.sort_by_key(|instruction| instruction.number);
        Ok(instructions)
    }

    fn kinds(&self) -> Result<Vec<Kind>> {
        let kind = |json: &Value| {
            let enumerants = list(&json["enumerants"]).iter().map(|json| self.enumerant(json));
            let mut enumerants = enumerants.collect::<Result<Vec<_>>>()?;
            enumerants.sort_by_key(|enumerant| enumerant.value);
            Ok(Kind {
                name: self.kind_name(&json["kind"]),
                category: text(&json["category"]),
                enumerants,
                bases: texts(&json["bases"]),
            })
        };
        list(&self.json["operand_kinds"]).iter().map(kind).collect()
    }

    fn enumerant(&self, json: &Value) -> Result<Enumerant> {
        Ok(Enumerant {
            name: text(&json["enumerant"]),
            aliases: texts(&json["aliases"]),
            value: number(&json["value"])?,
            parameters: self.operands(&json["parameters"]),
            availability: availability(json),
        })
    }

    fn kind_name(&self, kind: &Value) -> String {
        let is_own = list(&self.json["operand_kinds"]).iter().any(|own| own["kind"] == *kind);
        format!("{}{}", if is_own { self.prefix } else { "" }, text(kind))
    }

    fn operands(&self, json: &Value) -> Vec<Operand> {
        let mut operands: Vec<Operand> = Vec::new();
        for json in list(json).iter().filter(|o| !text(&o["kind"]).starts_with("IdResult")) {
            let mut name = operand_name(json);
            if operands.iter().any(|earlier| earlier.name == name) {
                name = format!("{name}_{}", operands.len());
            }
            let (kind, quantifier) = (self.kind_name(&json["kind"]), text(&json["quantifier"]));
            operands.push(Operand { kind, quantifier, name });
        }
        operands
    }
}

/// Turns prose such as `Argument 0, Argument 1, ...` into an identifier such as `arguments`.
fn operand_name(operand: &Value) -> String {
    let prose = text(&operand["name"]).replace('~', "");
    let name = match prose.split_once(',') {
        Some((first, _)) => first.replace(|c: char| c.is_ascii_digit(), "").to_snake_case() + "s",
        None => prose.to_snake_case(),
    };
    if name.is_empty() { text(&operand["kind"]).to_snake_case() } else { name }
}

fn availability(json: &Value) -> Availability {
    let extensions = texts(&json["extensions"]);
    let min = match json["version"].as_str() {
        Some("None") => None,
        Some(version) => Some(version.to_owned()),
        None => extensions.is_empty().then(|| "1.0".to_owned()),
    };
    let mut capabilities = texts(&json["capabilities"]);
    capabilities.extend(json["capability"].as_str().map(str::to_owned));
    let max = json["lastVersion"].as_str().map(str::to_owned);
    Availability { min, max, capabilities, extensions }
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn text(json: &Value) -> String {
    json.as_str().unwrap_or_default().to_owned()
}

fn texts(json: &Value) -> Vec<String> {
    list(json).iter().map(text).collect()
}

fn number(json: &Value) -> Result<u32> {
    let spelling = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
    let parsed = match spelling.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => spelling.parse(),
    };
    parsed.with_context(|| format!("expected a number, found {json}"))
}
