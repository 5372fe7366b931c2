//! `spirelet link`. It verifies what it writes, so a success is a valid module.

use crate::command::{Run, spirelet};

const SHADER: &str = r#"
!light = !spirv.struct<Light, (f32, f32)>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.GlobalVariable @color {location = 0 : i32} : !spirv.ptr<f32, Output>
  spirv.GlobalVariable @scratch : !spirv.ptr<f32, Private>
  spirv.func @shade(!light) -> f32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "shade", linkage_type = <Import>>}
  spirv.func @square(%x: f32) -> f32 "None" {
    %0 = spirv.FMul %x, %x : f32
    spirv.ReturnValue %0 : f32
  }
  spirv.func @main() "None" {
    %light = spirv.Undef : !light
    %0 = spirv.FunctionCall @shade(%light) : (!light) -> f32
    %1 = spirv.FunctionCall @square(%0) : (f32) -> f32
    %color = spirv.mlir.addressof @color : !spirv.ptr<f32, Output>
    spirv.Store "Output" %color, %1 : f32
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main, @color
  spirv.ExecutionMode @main "OriginUpperLeft"
}"#;

const LIBRARY: &str = r#"
!lamp = !spirv.struct<Lamp, (f32, f32)>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, Float64], []> {
  spirv.GlobalVariable @scratch : !spirv.ptr<f32, Private>
  spirv.GlobalVariable @ambient {location = 1 : i32} : !spirv.ptr<f32, Input>
  spirv.func @squared(%y: f32) -> f32 "None" {
    %0 = spirv.FMul %y, %y : f32
    spirv.ReturnValue %0 : f32
  }
  spirv.func @shade(%lamp: !lamp) -> f32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "shade", linkage_type = <Export>>} {
    %ambient = spirv.mlir.addressof @ambient : !spirv.ptr<f32, Input>
    %0 = spirv.Load "Input" %ambient : f32
    %1 = spirv.FunctionCall @squared(%0) : (f32) -> f32
    spirv.ReturnValue %1 : f32
  }
}"#;

/// A compute shader whose size comes from a `WorkgroupSize` constant, as glslang writes it.
fn kernel(size: u32) -> String {
    format!(
        r#"spirv.module Logical GLSL450 {{
  "spirv.mlir.GlobalConstant"() {{sym_name = "size", result_type = vector<3xi32>, instruction = "ConstantComposite",
    constituents = [{size} : i32, 1 : i32, 1 : i32], built_in = "WorkgroupSize"}} : () -> ()
  spirv.func @main() "None" {{ spirv.Return }}
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}}"#
    )
}

fn link(flags: &[&str], inputs: &[&[u8]]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let paths = inputs.iter().zip('a'..).map(|(input, name)| {
        let path = folder.path().join(name.to_string());
        std::fs::write(&path, input).unwrap();
        path.display().to_string()
    });
    let mut run = spirelet(["link"].iter().chain(flags).map(|it| it.to_string()).chain(paths), "");
    run.stderr = run.stderr.replace(&format!("{}/", folder.path().display()), "");
    run
}

fn link_text(flags: &[&str], inputs: &[&str]) -> Run {
    link(&[flags, &["--text"]].concat(), &Vec::from_iter(inputs.iter().map(|it| it.as_bytes())))
}

#[test]
fn a_program_is_whole_and_exports_nothing() {
    let text = link_text(&[], &[SHADER, LIBRARY]).text();
    assert!(text.contains("#spirv.vce<v1.3, [Shader, Float64], []>"), "{text}");
    assert!(!text.contains("linkage") && !text.contains("Light"), "{text}");
    assert!(text.contains(r#"spirv.EntryPoint "Fragment" @main, @color, @ambient"#), "{text}");
    assert_eq!(text.matches("spirv.func @shade(").count(), 1, "{text}");
    assert_eq!(text.matches("spirv.FunctionCall @square(").count(), 2, "{text}");
    assert!(text.contains("@scratch :") && text.contains("@scratch.1 :"), "{text}");
}

#[test]
fn binaries_and_text_link_alike() {
    let library = spirelet(["export"], LIBRARY).bytes();
    let from_text = link(&[], &[SHADER.as_bytes(), LIBRARY.as_bytes()]).bytes();
    assert_eq!(link(&[], &[SHADER.as_bytes(), &library]).bytes(), from_text);
    assert_eq!(from_text[..4], library[..4]);
}

#[test]
fn a_later_version_lists_every_variable() {
    let library = LIBRARY.replace("v1.3", "v1.4").replace("Input", "Private");
    let text = link_text(&[], &[SHADER, &library.replace("{location = 1 : i32}", "")]).text();
    assert!(text.contains("@main, @color, @ambient"), "{text}");
}

#[test]
fn a_library_keeps_its_linkage_and_merges_equal_exports() {
    let text = link_text(&["--library"], &[LIBRARY, LIBRARY]);
    // Each copy reads an input variable of its own.
    assert!(text.error().contains(r#"a and b export different definitions of "shade""#));

    let shared = LIBRARY.replace("{location = 1 : i32}", r#"built_in("HelperInvocation")"#);
    assert_eq!(
        link_text(&["--library"], &[&shared, &shared]).text().matches("<Export>").count(),
        1
    );
    assert_eq!(link_text(&["--library"], &[SHADER, SHADER]).text().matches("<Import>").count(), 1);
}

#[test]
fn entry_points_keep_their_sizes_and_get_distinct_names() {
    let run = link_text(&[], &[&kernel(8), &kernel(64)]);
    assert_eq!(run.stderr, "note: the entry point \"main\" of b is now \"main_1\"\n");
    let text = run.text();
    assert!(text.contains(r#"@main "LocalSize", 8, 1, 1"#), "{text}");
    assert!(text.contains(r#"@main.1 "LocalSize", 64, 1, 1"#), "{text}");
    assert!(!text.contains("WorkgroupSize"), "{text}");
}

#[test]
fn errors_name_the_inputs() {
    let misspelled = LIBRARY.replace(r#""shade""#, r#""shader""#);
    let error = link_text(&[], &[SHADER, &misspelled]).error();
    assert!(error.contains(r#"a imports "shade", which no input exports"#), "{error}");
    assert!(error.contains("did you mean `shader`?"), "{error}");

    let error = link_text(&[], &[SHADER, &LIBRARY.replace("(f32, f32)", "(f32, i32)")]).error();
    assert!(error.contains(r#""shade" has the type"#) && error.contains("in b"), "{error}");

    let error = link_text(&[], &[SHADER, &LIBRARY.replace("GLSL450", "Simple")]).error();
    assert!(
        error.contains("b has the memory model Simple, but an earlier input has GLSL450"),
        "{error}"
    );

    let error = link_text(&[], &[SHADER, "spirv.module"]).error();
    assert!(error.starts_with("b:1:"), "{error}");
}

#[test]
fn a_pointer_type_is_the_same_whether_or_not_a_module_steps_along_it() {
    let module = |linkage: &str, body: &str| {
        format!(
            r#"!p = !spirv.ptr<f64, PhysicalStorageBuffer>
            spirv.module PhysicalStorageBuffer64 GLSL450 {{
              spirv.func @next(%p: !p, %n: i32) -> !p "None" attributes {{linkage_attributes =
                #spirv.linkage_attributes<linkage_name = "next", linkage_type = <{linkage}>>}} {body}
            }}"#
        )
    };
    let step = r#"{ %q = "spirv.PtrAccessChain"(%p, %n) : (!p, i32) -> !p
      spirv.ReturnValue %q : !p }"#;
    let (import, export) = (module("Import", ""), module("Export", step));
    for inputs in [[&*import, &export], [&export, &import]] {
        let text = link_text(&[], &inputs).text();
        assert_eq!(text.matches("spirv.func").count(), 1, "{text}");
    }
}

#[test]
fn a_struct_that_points_to_itself_stays_one_type() {
    let module = r#"!node = !spirv.struct<Node, (i32 [0], !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [8])>
        !p = !spirv.ptr<!node, PhysicalStorageBuffer>
        spirv.module PhysicalStorageBuffer64 GLSL450 {
          spirv.func @same(%p: !p) -> !p "None" attributes {linkage_attributes =
            #spirv.linkage_attributes<linkage_name = "same", linkage_type = <Export>>} {
            spirv.ReturnValue %p : !p
          }
        }"#;
    let once = link(&[], &[module.as_bytes()]).bytes();
    assert_eq!(link(&[], &[module.as_bytes(); 2]).bytes().len(), once.len());
}

#[test]
fn a_variable_can_start_out_pointing_to_one_of_a_later_input() {
    let module = |linkage: &str, rest: &str| {
        format!(
            r#"spirv.module Physical64 OpenCL {{
              spirv.GlobalVariable @count {{linkage_attributes = #spirv.linkage_attributes<
                linkage_name = "count", linkage_type = <{linkage}>>}} : !spirv.ptr<i32, CrossWorkgroup>
              {rest}
            }}"#
        )
    };
    let pointer = "spirv.GlobalVariable @place initializer(@count)
        : !spirv.ptr<!spirv.ptr<i32, CrossWorkgroup>, CrossWorkgroup>";
    let text = link_text(&[], &[&module("Import", pointer), &module("Export", "")]).text();
    assert!(text.contains("initial_value = @count") && !text.contains("<Import>"), "{text}");
}
