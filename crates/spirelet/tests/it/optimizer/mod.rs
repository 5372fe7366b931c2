//! `opt -O` and the library's `optimize`, as their users call them.

mod shaders;

use spirelet::{Module, OptimizeOptions, optimize_binary};

use crate::command::spirelet;

const LIT: &[u8] = include_bytes!("../../../../../examples/lit.frag.spv");

const SWITCHED: &str = r#"spirv.module Logical GLSL450 {
  spirv.SpecConstant @steps spec_id(3) = 2 : i32
  spirv.GlobalVariable @out {location = 0 : i32} : !spirv.ptr<i32, Output>
  spirv.func @main() "None" {
    %steps = spirv.mlir.referenceof @steps : i32
    %square = spirv.IMul %steps, %steps : i32
    %out = spirv.mlir.addressof @out : !spirv.ptr<i32, Output>
    spirv.Store "Output" %out, %square : i32
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @out
}"#;

#[test]
fn a_binary_gives_a_shorter_binary_that_the_library_gives_too() {
    let optimized = spirelet(["opt", "-O"], LIT).bytes();
    assert!(optimized.len() < LIT.len());
    assert_eq!(optimize_binary(LIT, &OptimizeOptions::speed()).unwrap(), optimized);
    let text = spirelet(["import"], &optimized).text();
    assert!(!text.contains("spirv.Variable") && text.contains("@worldNormal"), "{text}");
    let stripped = spirelet(["opt", "-Os", "--strip-debug"], LIT).bytes();
    assert!(!spirelet(["import"], stripped).text().contains("worldNormal"));
}

#[test]
fn the_extension_of_the_output_chooses_its_form() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name).display().to_string();
    spirelet(["opt", "--mem2reg", "--cse", "-o", &path("a.mlir")], LIT).bytes();
    spirelet(["opt", "--canonicalize", &path("a.mlir"), "-o", &path("a.spv")], "").bytes();
    assert!(std::fs::read_to_string(path("a.mlir")).unwrap().contains("@worldNormal"));
    spirelet::check_binary(&std::fs::read(path("a.spv")).unwrap(), None).unwrap();
}

#[test]
fn a_folder_is_done_file_by_file_with_the_constants_that_each_has() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name).display().to_string();
    std::fs::create_dir(path("in")).unwrap();
    std::fs::write(path("in/lit.spv"), LIT).unwrap();
    std::fs::write(path("in/switched.spv"), spirelet(["export"], SWITCHED).bytes()).unwrap();
    let run =
        |spec| spirelet(["opt", "-O", "--spec", spec, &path("in"), "--out-dir", &path("out")], "");
    run("steps=7").bytes();
    assert!(spirelet(["import", &path("out/switched.spv")], "").text().contains("Constant 49"));
    assert_eq!(std::fs::read(path("out/lit.spv")).unwrap(), spirelet(["opt", "-O"], LIT).bytes());
    assert!(run("stepz=7").error().contains("3 (steps)"));
}

#[test]
fn constants_stay_open_until_they_are_set_or_frozen() {
    let text = |flags: &[&str]| spirelet([&["opt", "-O"], flags].concat(), SWITCHED).text();
    assert!(text(&[]).contains("spec_id(3) = 2"));
    assert!(text(&["--spec", "3=5"]).contains("Constant 25"));
    assert!(text(&["--freeze"]).contains("Constant 4"));
    assert!(text(&["--set-spec-const-default-value", "3:6"]).contains("spec_id(3) = 6"));
    let flags =
        ["--target-env=vulkan1.1", "--set-spec-const-default-value=3:6", "--freeze-spec-const"];
    assert!(text(&flags).contains("Constant 36"));
    for wrong in ["4=1", "steps=1e20"] {
        assert!(spirelet(["opt", "--spec", wrong], SWITCHED).error().contains("steps"));
    }
}

#[test]
fn a_module_is_optimized_in_place_and_by_the_name_of_a_pass() {
    let mut module = Module::from_text(SWITCHED).unwrap();
    module.optimize(&OptimizeOptions::size().spec("steps", 9)).unwrap();
    assert!(module.to_text().contains("Constant 81"));
    let mut module = Module::from_binary(LIT).unwrap();
    module.run_passes("canonicalize{top-down=false}, inline-all, sroa, mem2reg").unwrap();
    assert!(!module.ops_named("spirv.Load").is_empty());
    assert!(module.ops_named("spirv.FunctionCall").is_empty());
}

#[test]
fn an_invalid_input_is_refused_with_its_place() {
    let mut words = Module::from_binary(LIT).unwrap().to_words().unwrap();
    let float_multiply = words.iter().position(|&word| word == 5 << 16 | 133).unwrap();
    words[float_multiply] -= 1;
    let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    assert!(spirelet(["opt", "-O"], bytes).error().contains("OpIMul"));
}

#[test]
fn stats_name_the_sizes_and_the_passes() {
    let report = spirelet(["opt", "-O", "--stats"], LIT).stderr;
    assert!(report.contains(&format!(" {} ", LIT.len())) && report.contains("mem2reg"), "{report}");
}

#[test]
fn a_kernel_may_mark_a_parameter_through_a_decoration_group() {
    const KERNEL: &str = r#"spirv.module Physical64 OpenCL {
      spirv.func @k(%p: !spirv.ptr<i32, CrossWorkgroup> {decoration.constant}) "None" {
        spirv.Return
      }
      spirv.EntryPoint "Kernel" @k
    }"#;
    let binary = spirelet(["export"], KERNEL).bytes();
    assert!(spirelet(["import"], &binary).text().contains("constant"));
    spirelet(["check"], spirelet(["opt", "-O"], binary).bytes()).bytes();
}
