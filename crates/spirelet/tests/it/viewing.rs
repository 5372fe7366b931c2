//! `diff`, `graph` and colour.

use std::process::Command;

use crate::command::{run, spirelet};

const SHADER: &str = r#"!Data = !spirv.struct<Data, (i32 [0], i32 [4]), Block>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @data bind(0, 1) : !spirv.ptr<!Data, StorageBuffer>
  spirv.func @"a<b>&\"\\l\1B"() "None" {
    spirv.Return
  }
  spirv.func @main() "None" {
    %data = spirv.mlir.addressof @data : !spirv.ptr<!Data, StorageBuffer>
    %zero = spirv.Constant 0 : i32
    %p = spirv.AccessChain %data[%zero] : !spirv.ptr<!Data, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      %old = spirv.Load "StorageBuffer" %p : i32
      %more = spirv.INotEqual %old, %zero : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      spirv.mlir.selection {
        spirv.BranchConditional %more, ^then, ^merge
      ^then:
        spirv.FunctionCall @"a<b>&\"\\l\1B"() : () -> ()
        spirv.Branch ^merge
      ^merge:
        spirv.mlir.merge
      }
      spirv.Branch ^continue
    ^continue:
      %new = spirv.ISub %old, %old : i32
      spirv.Store "StorageBuffer" %p, %new : i32
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
}
"#;

/// The exit status and the output of comparing the binary of [`SHADER`] with a text.
fn diff(new: &str, flags: &[&str]) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old.spv");
    std::fs::write(&old, spirelet(["export"], SHADER).bytes()).unwrap();
    let run = spirelet([&["diff", old.to_str().unwrap(), "-"], flags].concat(), new);
    assert_eq!(run.stderr, "");
    (run.status, String::from_utf8(run.stdout).unwrap())
}

fn changed_lines(report: &str) -> Vec<String> {
    let lines = report.lines().skip_while(|line| !line.starts_with("@@"));
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    lines.filter(|line| line.starts_with(['+', '-'])).map(words).collect()
}

#[test]
fn the_order_of_declarations_is_no_difference() {
    let variable = SHADER.lines().nth(2).unwrap();
    let moved = SHADER
        .replace(variable, "")
        .replace("  spirv.EntryPoint", &format!("{variable}\nspirv.EntryPoint"));
    assert_eq!(diff(&moved, &[]), (Some(0), "same\n".into()));
    let renamed = SHADER.replace("%old", "%before");
    assert_eq!((diff(&renamed, &[]).0, diff(&renamed, &["--strip-debug"]).0), (Some(1), Some(0)));
}

#[test]
fn one_instruction_is_one_line() {
    let (status, report) =
        diff(&SHADER.replace("    %p =", "    %0 = spirv.Not %zero : i32\n    %p ="), &[]);
    assert_eq!(
        (status, changed_lines(&report)),
        (Some(1), vec!["+ %0' = spirv.Not 0 : i32".into()])
    );
    assert!(report.starts_with("No change for the host.\n"), "{report}");
}

#[test]
fn what_changed_for_the_host_comes_first() {
    let new = SHADER.replace("i32 [4]", "f64 [8]").replace("8, 1, 1", "16, 1, 1");
    let (_, report) = diff(&new, &[]);
    let (host, _) = report.split_once("\n--- ").unwrap();
    for fact in [
        "- set 0, binding 1, offset 4",
        "+ set 0, binding 1, offset 8",
        "workgroup 16 x 1 x 1",
        "Float64",
    ] {
        assert!(host.contains(fact), "{fact} is not in {report}");
    }
    assert_eq!(changed_lines(&report).len(), 6, "{report}");
}

#[test]
fn nothing_is_said_of_the_host_of_a_text_that_has_no_binary() {
    let (status, report) = diff("func.func private @f()", &[]);
    assert!(status == Some(1) && report.starts_with("--- "), "{report}");
}

#[test]
fn constructs_are_nested_boxes() {
    let dot = spirelet(["graph", "--dot"], SHADER).text();
    let [outer, inner] = ["label=loop", "label=selection"].map(|it| dot.find(it).unwrap());
    assert!(outer < inner && !dot[outer..inner].contains('}'), "{dot}");
    assert_eq!((dot.matches(" -> ").count(), dot.matches("constraint=false").count()), (8, 1));
    assert!(dot.contains(r"%more = INotEqual %old, 0\l"), "{dot}");

    let svg = spirelet(["graph"], spirelet(["export"], SHADER).bytes()).text();
    let rectangle = |line: &str| {
        ["x", "y", "width", "height"].map(|name| {
            let rest = line.split_once(&format!(" {name}=\"")).unwrap().1;
            rest.split('"').next().unwrap().parse::<i32>().unwrap()
        })
    };
    let boxes =
        Vec::from_iter(svg.lines().filter(|it| it.contains("class=\"block\"")).map(rectangle));
    assert_eq!(boxes.len(), 7);
    for (at, [x, y, width, height]) in boxes.iter().enumerate() {
        let is_apart =
            |[a, b, w, h]: &[i32; 4]| a + w < *x || x + width < *a || b + h < *y || y + height < *b;
        assert!(boxes[..at].iter().all(is_apart), "{svg}");
    }
}

#[test]
fn names_stay_text_in_pictures() {
    let svg = spirelet(["graph"], SHADER).text();
    assert!(
        svg.contains("a&lt;b&gt;&amp;") && !svg.contains("<b>") && !svg.contains('\x1B'),
        "{svg}"
    );
    let dot = spirelet(["graph", "--dot"], SHADER).text();
    assert!(dot.contains(r#"@\"a<b>&amp;\\\"\\\\l\\1B\""#), "{dot}");
    let error = spirelet(["graph", "--function", "mian"], SHADER).error();
    assert!(error.contains("`main`") && !error.contains('\x1B'), "{error}");
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let coloured = |arguments: &[&str], variable: &str, input: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spirelet"));
        let run = run(
            command.args(arguments).env_remove("NO_COLOR").env(variable, "1"),
            input.as_bytes(),
        );
        String::from_utf8(run.stdout).unwrap() + &run.stderr
    };
    for input in [SHADER, "spirv.nothing"] {
        let plain = coloured(&["opt"], "UNRELATED", input);
        for forced in [
            coloured(&["opt", "--color=always"], "NO_COLOR", input),
            coloured(&["opt"], "CLICOLOR_FORCE", input),
        ] {
            let pieces = forced.split('\x1B').enumerate();
            let bare = pieces
                .map(|(at, piece)| if at == 0 { piece } else { piece.split_once('m').unwrap().1 });
            assert!(forced != plain && String::from_iter(bare) == plain, "{forced}");
        }
        assert_eq!(coloured(&["--color", "never", "opt"], "CLICOLOR_FORCE", input), plain);
    }
}

#[test]
fn a_kernel_is_drawn_rather_than_its_helper() {
    let text =
        "gpu.module @m { func.func @helper() { return } gpu.func @k() kernel { gpu.return } }";
    assert!(spirelet(["graph", "--dot"], text).text().contains("label=\"@k\""));
}
