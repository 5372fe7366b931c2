//! A large binary goes straight to the usual text, or is left to the usual way.

use std::fmt::Write;

use spirelet_binary::{ExportOptions, ImportOptions, export, import, import_as_text};
use spirelet_dialect::DIALECT;
use spirelet_ir::{Ir, ParseOptions, PrintOptions, parse, print};

const FUNCTIONS: usize = 1200;

/// Functions with names, lines, phis and yields, of which the last also holds `extra`.
fn binary(extra: &str) -> Vec<u32> {
    let mut text = String::from(
        "!block = !spirv.ptr<!spirv.struct<Counts, (i32 [0]), Block>, StorageBuffer>
        spirv.module Logical GLSL450 { spirv.GlobalVariable @counts bind(0, 0) : !block",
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
    text += r#" spirv.func @main() "None" { spirv.Return } spirv.EntryPoint "Vertex" @main }"#;
    let mut ir = Ir::new(&[&DIALECT]);
    let root = parse(&mut ir, &text, &ParseOptions::default()).unwrap();
    export(&mut ir, root, &ExportOptions::default()).unwrap()
}

fn streamed(words: &[u32]) -> Option<String> {
    let mut text = String::new();
    import_as_text(Ir::new(&[&DIALECT]), words, &mut |piece| text.write_str(piece).ok())?;
    Some(text)
}

#[test]
fn the_text_is_the_usual_one() {
    let (words, mut ir) = (binary(""), Ir::new(&[&DIALECT]));
    let root = import(&mut ir, &words, &ImportOptions::default()).unwrap();
    assert!(streamed(&words).unwrap() == print(&ir, root, PrintOptions::readable()));
}

#[test]
fn a_struct_that_only_a_function_uses_takes_the_usual_way() {
    for ty in ["!spirv.struct<Local, (f32)>", "!spirv.struct<(f32)>"] {
        let words = binary(&format!("%local = spirv.Variable : !spirv.ptr<{ty}, Function>"));
        assert!(streamed(&words).is_none());
    }
}
