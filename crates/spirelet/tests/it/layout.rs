//! Generated structs get the same offsets and strides from us as from glslang.

use std::fmt::Write;
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::command::{run, spirelet};

/// Each scalar in MLIR, in GLSL, and as the prefix of GLSL's vectors and matrices.
const SCALARS: [[&str; 3]; 7] = [
    ["f16", "float16_t", "f16"],
    ["f32", "float", "f32"],
    ["f64", "double", "f64"],
    ["i8", "uint8_t", "u8"],
    ["i16", "uint16_t", "u16"],
    ["i32", "uint", "u32"],
    ["i64", "uint64_t", "u64"],
];

#[derive(Clone, Debug)]
enum Shape {
    Scalar(usize),
    Vector(usize, u32),
    Matrix { scalar: usize, columns: u32, rows: u32 },
    Pointer,
    Array(Box<Shape>, u32),
    Struct(Vec<Shape>),
}

fn shapes() -> impl Strategy<Value = Shape> {
    let leaf = prop_oneof![
        3 => (0..SCALARS.len()).prop_map(Shape::Scalar),
        3 => (0..SCALARS.len(), 2..5_u32).prop_map(|(scalar, count)| Shape::Vector(scalar, count)),
        2 => (0..3_usize, 2..5_u32, 2..5_u32).prop_map(|(scalar, columns, rows)| Shape::Matrix { scalar, columns, rows }),
        1 => Just(Shape::Pointer),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            (inner.clone(), 1..4_u32)
                .prop_map(|(element, length)| Shape::Array(element.into(), length)),
            prop::collection::vec(inner, 1..5).prop_map(Shape::Struct),
        ]
    })
}

impl Shape {
    fn holds_matrices(&self) -> bool {
        match self {
            Self::Array(element, _) => element.holds_matrices(),
            _ => matches!(self, Self::Matrix { .. }),
        }
    }

    fn mlir(&self, row_major: bool) -> String {
        match self {
            Self::Scalar(scalar) => SCALARS[*scalar][0].into(),
            Self::Vector(scalar, count) => format!("vector<{count}x{}>", SCALARS[*scalar][0]),
            Self::Matrix { scalar, columns, rows } => {
                format!("!spirv.matrix<{columns} x vector<{rows}x{}>>", SCALARS[*scalar][0])
            }
            Self::Pointer => "!spirv.ptr<f32, PhysicalStorageBuffer>".into(),
            Self::Array(element, length) => {
                format!("!spirv.array<{length} x {}>", element.mlir(row_major))
            }
            Self::Struct(members) => {
                let member = |it: &Shape| {
                    it.mlir(row_major)
                        + if row_major && it.holds_matrices() { " [RowMajor]" } else { "" }
                };
                format!(
                    "!spirv.struct<({})>",
                    Vec::from_iter(members.iter().map(member)).join(", ")
                )
            }
        }
    }

    /// The type's name and its array dimensions. Structs are declared in `text` on the way.
    fn glsl(&self, text: &mut String) -> (String, String) {
        let name = match self {
            Self::Scalar(scalar) => SCALARS[*scalar][1].into(),
            Self::Vector(scalar, count) => format!("{}vec{count}", SCALARS[*scalar][2]),
            Self::Matrix { scalar, columns, rows } => {
                format!("{}mat{columns}x{rows}", SCALARS[*scalar][2])
            }
            Self::Pointer => "Pointer".into(),
            Self::Array(element, length) => {
                let (name, inner) = element.glsl(text);
                return (name, format!("[{length}]{inner}"));
            }
            Self::Struct(members) => {
                let body = glsl_members(members, text);
                let name = format!("S{}", text.len());
                writeln!(text, "struct {name} {{ {body}}};").unwrap();
                name
            }
        };
        (name, String::new())
    }
}

fn glsl_members(members: &[Shape], text: &mut String) -> String {
    let member = |(index, member): (usize, &Shape)| {
        let (name, dimensions) = member.glsl(text);
        format!("{name} m{index}{dimensions}; ")
    };
    members.iter().enumerate().map(member).collect()
}

/// The offsets and strides of each bound block, in order of binding.
fn placements(input: &[u8]) -> Vec<Value> {
    fn members(parent: &Value) -> Value {
        let member =
            |it: &Value| json!([it["offset"], it["arrays"], it["matrix_stride"], members(it)]);
        parent["members"].as_array().unwrap().iter().map(member).collect()
    }
    let report: Value =
        serde_json::from_slice(&spirelet(["layout", "--json"], input).bytes()).unwrap();
    let mut blocks = report["blocks"].as_array().unwrap().clone();
    blocks.retain(|block| !block["binding"].is_null());
    blocks.sort_by_key(|block| block["binding"].as_u64());
    blocks.iter().map(members).collect()
}

fn by_glslang(blocks: &[(Vec<Shape>, bool)], rule: &str) -> Vec<u8> {
    let mut text = "#version 460\n".to_owned();
    for extension in ["shader_explicit_arithmetic_types", "scalar_block_layout", "buffer_reference"]
    {
        writeln!(text, "#extension GL_EXT_{extension} : require").unwrap();
    }
    text += "layout(buffer_reference) buffer Pointer { float value; };\n";
    for (binding, (members, row_major)) in blocks.iter().enumerate() {
        let (body, order) =
            (glsl_members(members, &mut text), if *row_major { "row" } else { "column" });
        writeln!(text, "layout(binding = {binding}, {rule}, {order}_major) buffer B{binding} {{ {body}}} b{binding};").unwrap();
    }
    text += "void main() {}\n";
    let output = tempfile::NamedTempFile::new().unwrap();
    let arguments = ["--stdin", "-S", "comp", "--target-env", "vulkan1.2", "-o"];
    let compiled = run(Command::new("glslang").args(arguments).arg(output.path()), text.as_bytes());
    assert_eq!(compiled.status, Some(0), "{}", String::from_utf8_lossy(&compiled.stdout));
    std::fs::read(output).unwrap()
}

fn by_us(blocks: &[(Vec<Shape>, bool)], rule: &str) -> Vec<u8> {
    let mut text = "spirv.module PhysicalStorageBuffer64 GLSL450 {\n".to_owned();
    for (binding, (members, row_major)) in blocks.iter().enumerate() {
        let ty = Shape::Struct(members.clone()).mlir(*row_major);
        writeln!(
            text,
            "spirv.GlobalVariable @b{binding} bind(0, {binding}) : !spirv.ptr<{ty}, StorageBuffer>"
        )
        .unwrap();
    }
    spirelet(["opt", &format!("--decorate-spirv-composite-type-layout=rules={rule}")], text + "}")
        .bytes()
}

#[test]
#[ignore = "needs glslang"]
fn generated_structs_match_glslang_under_every_rule() {
    let strategy =
        prop::collection::vec((prop::collection::vec(shapes(), 1..6), any::<bool>()), 300);
    let blocks = strategy.new_tree(&mut TestRunner::deterministic()).unwrap().current();
    for rule in ["std140", "std430", "scalar"] {
        let (ours, theirs) =
            (placements(&by_us(&blocks, rule)), placements(&by_glslang(&blocks, rule)));
        assert_eq!((ours.len(), theirs.len()), (blocks.len(), blocks.len()));
        for ((ours, theirs), block) in ours.iter().zip(&theirs).zip(&blocks) {
            assert_eq!(ours.to_string(), theirs.to_string(), "{rule}: {block:?}");
        }
    }
}
