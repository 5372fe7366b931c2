//! Writes a compute shader of any size that MLIR 22 and SPIRV-Tools both accept.

use std::fmt::Write;

/// The ops in each function, not counting the regions' own.
pub const OPS_PER_FUNCTION: usize = 100;

const BUFFER: &str = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0]), Block>, StorageBuffer>";
const VECTOR: &str = "vector<4xf32>";
const BINARY: [&str; 6] = ["FAdd", "FMul", "FSub", "GL.FMin", "FDiv", "GL.Pow"];

/// The text of a module whose `functions` each call the one before.
pub fn text(functions: usize) -> Result<String, std::fmt::Error> {
    let mut out = String::new();
    writeln!(out, "spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {{")?;
    writeln!(out, "  spirv.GlobalVariable @points bind(0, 0) : {BUFFER}")?;
    for number in 0..functions {
        function(&mut out, number)?;
    }
    write!(
        out,
        r#"  spirv.func @main() "None" {{
    %0 = spirv.Constant 0 : i32
    spirv.FunctionCall @step{}(%0) : (i32) -> ()
    spirv.Return
  }}
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 32, 1, 1
}}
"#,
        functions - 1
    )?;
    Ok(out)
}

/// Loads a point, works on it in a loop with a selection inside, and stores it.
fn function(out: &mut String, number: usize) -> std::fmt::Result {
    write!(
        out,
        r#"  spirv.func @step{number}(%arg0: i32) "None" {{
    %0 = spirv.mlir.addressof @points : {BUFFER}
    %1 = spirv.Constant 0 : i32
    %2 = spirv.Constant {} : i32
    %3 = spirv.AccessChain %0[%1, %arg0] : {BUFFER}, i32, i32 -> !spirv.ptr<{VECTOR}, StorageBuffer>
    spirv.mlir.loop {{
      spirv.Branch ^header(%1 : i32)
    ^header(%4: i32):
      %5 = spirv.SLessThan %4, %2 : i32
      spirv.BranchConditional %5, ^body, ^merge
    ^body:
      %6 = spirv.Load "StorageBuffer" %3 : {VECTOR}
"#,
        number % 13 + 2
    )?;
    let last = 6 + OPS_PER_FUNCTION - 22;
    for value in 7..=last {
        let (seed, previous) = (number * 31 + value * 17, value - 1);
        write!(out, "      %{value} = ")?;
        match value % 6 {
            0 => writeln!(out, "spirv.Constant dense<{}.25> : {VECTOR}", seed % 997)?,
            3 => writeln!(out, "spirv.GL.FAbs %{previous} : {VECTOR}")?,
            _ => writeln!(
                out,
                "spirv.{} %{previous}, %{} : {VECTOR}",
                BINARY[seed % 6],
                6 + seed % (value - 6)
            )?,
        }
    }
    let call = number
        .checked_sub(1)
        .map(|it| format!("    spirv.FunctionCall @step{it}(%2) : (i32) -> ()\n"));
    write!(
        out,
        r#"      %100 = spirv.INotEqual %4, %arg0 : i32
      spirv.mlir.selection {{
        spirv.BranchConditional %100, ^then, ^end
      ^then:
        spirv.Store "StorageBuffer" %3, %{last} : {VECTOR}
        spirv.Branch ^end
      ^end:
        spirv.mlir.merge
      }}
      spirv.Branch ^next
    ^next:
      %101 = spirv.Constant 1 : i32
      %102 = spirv.IAdd %4, %101 : i32
      spirv.Branch ^header(%102 : i32)
    ^merge:
      spirv.mlir.merge
    }}
{}    spirv.Return
  }}
"#,
        call.unwrap_or_default()
    )
}
