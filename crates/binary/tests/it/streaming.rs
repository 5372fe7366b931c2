//! A large module is converted piece by piece to the usual result, or is left to the usual way.

use std::fmt::Write;
use std::io::Write as _;

use spirelet_binary::{ExportOptions, export_text, import_as_text};
use spirelet_dialect::DIALECT;
use spirelet_ir::Ir;

use crate::trip::{to_text, to_words};

const FUNCTIONS: usize = 1200;

/// Functions with names, lines, phis and yields, of which the last also holds `extra`.
fn module(extra: &str) -> String {
    let mut text = String::from(
        "!block = !spirv.ptr<!spirv.struct<Counts, (i32 [0]), Block>, StorageBuffer>
        !pair = !spirv.struct<Pair, (f32, f32)>
        spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
        spirv.GlobalVariable @counts bind(0, 0) : !block",
    );
    for number in 0..FUNCTIONS {
        let extra = if number == FUNCTIONS - 1 { extra } else { "" };
        write!(
            text,
            r#"
            spirv.func @f{number}(%limit: i32) "None" {{
              {extra}
              %0 = spirv.Constant {number} : i32
              %1 = spirv.Constant 0 : i32
              %last = spirv.mlir.loop -> i32 {{
                spirv.Branch ^header(%0 : i32)
              ^header(%i: i32):
                %next = spirv.IAdd %i, %0 : i32 loc("a.glsl":{number}:1)
                %more = spirv.SLessThan %next, %limit : i32
                spirv.BranchConditional %more, ^latch, ^merge
              ^latch:
                spirv.Branch ^header(%next : i32)
              ^merge:
                spirv.mlir.merge %next : i32
              }}
              %2 = spirv.mlir.addressof @counts : !block
              %3 = spirv.AccessChain %2[%1] : !block, i32 -> !spirv.ptr<i32, StorageBuffer>
              spirv.Store "StorageBuffer" %3, %last : i32
              spirv.Return
            }} loc("a.glsl":{number}:0)"#
        )
        .unwrap();
    }
    text + r#"
            spirv.SpecConstant @late = 3 : i32
            spirv.func @main() "None" { spirv.Return } spirv.EntryPoint "Vertex" @main }"#
}

fn streamed_text(words: &[u32]) -> Option<String> {
    let mut text = Vec::new();
    import_as_text(Ir::new(&[&DIALECT]), words, &mut |piece| text.write_all(piece).ok())?;
    Some(String::from_utf8(text).unwrap())
}

fn streamed_words(text: &str) -> Option<Vec<u32>> {
    export_text(Ir::new(&[&DIALECT]), text, &ExportOptions::default())
}

#[test]
fn the_text_is_the_usual_one() {
    let words = to_words(&module("")).unwrap();
    assert!(streamed_text(&words).unwrap() == to_text(&words).unwrap());
}

#[test]
fn a_struct_that_only_a_function_uses_is_imported_the_usual_way() {
    for ty in ["!spirv.struct<Local, (f32)>", "!spirv.struct<(f32)>"] {
        let text = module(&format!("%local = spirv.Variable : !spirv.ptr<{ty}, Function>"));
        assert!(streamed_text(&to_words(&text).unwrap()).is_none());
    }
}

#[test]
fn the_words_are_the_usual_ones() {
    // Every function, and so every thread, meets a named struct, a late symbol and a later function.
    let shared = r#"%pair = spirv.Variable : !spirv.ptr<!pair, Function>
              %late = spirv.mlir.referenceof @late : i32
              %root = spirv.GL.SAbs %late : i32
              spirv.FunctionCall @leaf() : () -> ()
              %0 = spirv.Constant"#;
    let leaf = r#"spirv.func @leaf() "None" { spirv.Return } spirv.SpecConstant"#;
    let plain = module("%local = spirv.Variable : !spirv.ptr<!spirv.struct<(f32)>, Function>");
    let sharing = module("").replace("%0 = spirv.Constant", shared);
    let sharing = sharing.replace("spirv.SpecConstant", leaf);
    for text in [plain.replace('\n', "\r\n"), plain, sharing] {
        assert!(streamed_words(&text).unwrap() == to_words(&text).unwrap());
    }
}

#[test]
fn what_needs_the_whole_text_is_exported_the_usual_way() {
    let indented_like_the_function = "spirv.mlir.selection {\n            }";
    let without_layout = "!spirv.ptr<!spirv.struct<(f32)>, StorageBuffer>";
    let valid = [
        module("%local = spirv.Variable : !spirv.ptr<!spirv.struct<Local, (f32)>, Function>"),
        module(indented_like_the_function),
        module("%v = spirv.Constant dense_resource<r> : vector<2xi8> // {-# r: \"0x040000000708\"")
            .replace("[Shader]", "[Shader, Int8]")
            + "\n{-# dialect_resources: {builtin: {r: \"0x040000000102\"}} #-}",
        module("").replace("requires #spirv.vce<v1.3, [Shader], []>", ""),
        module("").replace("v1.3", "v1.4").replace(r#"@main() "None" {"#, USES_COUNTS),
        module("").replace(
            "spirv.SpecConstant",
            &format!("spirv.GlobalVariable @more bind(0, 1) : {without_layout} spirv.SpecConstant"),
        ),
    ];
    for text in valid {
        assert!(streamed_words(&text).is_none());
        to_words(&text).unwrap();
    }
}

const USES_COUNTS: &str = r#"@main() "None" { %0 = spirv.mlir.addressof @counts : !block"#;

#[test]
fn no_error_is_missed() {
    let outside = "module {\n            spirv.func @f() \"None\" {\n nonsense\n            }\n}\n";
    let invalid = [
        module("nonsense"),
        module("%sum = spirv.IAdd %limit, %missing : i32"),
        module("%sum = spirv.FAdd %limit, %limit : i32"),
        module("%early = spirv.Undef : !defined_late") + "\n!defined_late = i32",
        format!("{outside}{}", module("")),
    ];
    for text in invalid {
        assert!(streamed_words(&text).is_none());
        to_words(&text).unwrap_err();
    }
}
