//! An op that repeats an earlier one is read and printed as if it were the first.

use spirelet_ir::{Place, PrintOptions, print};

use crate::ops::EVERY_OP;
use crate::read;

fn function(lines: &[&str]) -> String {
    let head = r#"spirv.func @f(%a: i32, %b: i32, %x: f32, %c: i1) "None" {"#;
    // A line is only looked up if some text follows it.
    format!("{head}\n{}\nspirv.Return\n}}\n// The end of the function.\n", lines.join("\n"))
}

/// The lines of the function as they are printed.
fn printed(lines: &[&str]) -> Vec<String> {
    let (ir, root) = read(&function(lines)).unwrap();
    let text = print(&ir, root, PrintOptions::readable());
    text.lines().skip(1).map(|line| line.trim().to_owned()).collect()
}

/// The message of the error, and the text from its place to the end of that line.
fn error(lines: &[&str]) -> (String, String) {
    let text = function(lines);
    let error = read(&text).err().unwrap();
    let Place::Text(at) = error.place() else { panic!("{error} has no place") };
    (error.to_string(), text[at as usize..].lines().next().unwrap().into())
}

#[test]
fn every_op_gives_the_same_the_second_time() {
    let (ir, root) = read(&format!("module {{\n{EVERY_OP}{EVERY_OP}}}")).unwrap();
    let text = print(&ir, root, PrintOptions::default());
    let unindented = |text: &str| Vec::from_iter(text.lines().map(|it| it.trim().to_owned()));
    let expected = format!("module {{\n{0}\n{0}\n}}", EVERY_OP.trim_end());
    assert_eq!(unindented(&text), unindented(&expected));
}

#[test]
fn operands_keep_their_order() {
    let lines = [
        "%0 = spirv.ISub %a, %a : i32",
        "%1 = spirv.ISub %a, %b : i32",
        "%2 = spirv.ISub %b, %a : i32",
        "%named = spirv.ISub %2, %2 : i32",
        "%3 = spirv.ISub %named, %0 : i32",
    ];
    assert_eq!(printed(&lines)[..5], lines);
}

#[test]
fn branches_keep_their_targets() {
    let lines = [
        "spirv.BranchConditional %c, ^bb1, ^bb1",
        "^bb1:  // 2 preds: ^bb0, ^bb0",
        "spirv.BranchConditional %c, ^bb2, ^bb3",
        "^bb2:  // pred: ^bb1",
        "spirv.BranchConditional %c, ^bb4, ^bb3",
        "^bb3:  // 2 preds: ^bb1, ^bb2",
        "spirv.Branch ^bb4",
        "^bb4:  // 2 preds: ^bb2, ^bb3",
    ];
    assert_eq!(printed(&lines)[..8], lines);
}

#[test]
fn each_op_has_its_own_location() {
    let lines = [
        r#"%0 = spirv.IAdd %a, %b : i32 loc("a.glsl":1:2)"#,
        r#"%1 = spirv.IAdd %0, %b : i32 loc("a.glsl":30:4)"#,
        r#"%2 = spirv.IAdd %1, %b : i32"#,
        r#"%3 = spirv.IAdd %2, %b : i32 loc("b (copy).glsl":5:6)"#,
    ];
    assert_eq!(printed(&lines)[..4], lines);
}

#[test]
fn comments_and_strings_hold_no_names_or_locations() {
    let lines = [
        r#"%0 = spirv.SNegate %a : i32 // loc("a":1:1)"#,
        r#"%1 = spirv.SNegate %0 : i32 // loc("a":1:1)"#,
        r#"%2 = spirv.SNegate %a {a.note = "%a"} : i32"#,
        r#"%3 = spirv.SNegate %a {a.note = "%b"} : i32"#,
        r#"%4 = spirv.SNegate %a {a.note = "%0"} : i32"#,
    ];
    let printed = printed(&lines);
    assert_eq!(printed[1], "%1 = spirv.SNegate %0 : i32");
    assert_eq!(printed[2..5], lines[2..]);
}

#[test]
fn an_op_may_go_on_past_a_line_that_was_once_all_of_it() {
    let (whole, start) = ("%0 = spirv.Constant 1", "%1 = spirv.Constant 1");
    let printed = printed(&[whole, start, ": i32", "%2 = spirv.Constant 1", r#"loc("a":1:1)"#]);
    assert_eq!(printed[0], "%cst1_i64 = spirv.Constant 1 : i64");
    assert_eq!(printed[1], "%cst1_i32 = spirv.Constant 1 : i32");
    assert_eq!(printed[2], r#"%cst1_i64_0 = spirv.Constant 1 : i64 loc("a":1:1)"#);
}

#[test]
fn a_repeated_line_has_the_usual_errors() {
    let add = "%0 = spirv.IAdd %a, %b : i32";
    let store = r#"spirv.Store "Function" %p, %a : i32"#;
    let variable = "%p = spirv.Variable : !spirv.ptr<i32, Function>";
    let named_store = format!("%1 = {store}");
    let cases: [(&[&str], &str, &str); 4] = [
        (&[add, "%1 = spirv.IAdd %a, %x : i32"], "`%x` is used as `i32`", "%x : i32"),
        (&[add, "%1 = spirv.IAdd %a, %7 : i32"], "`%7` is not defined", "%7 : i32"),
        (&[add, add], "`%0` is defined twice", add),
        (&[variable, store, store, &named_store], "has 0 results, but 1 are named", store),
    ];
    for (lines, message, rest) in cases {
        let (found, place) = error(lines);
        assert!(found.contains(message), "{found}");
        assert_eq!(place, rest);
    }
}
