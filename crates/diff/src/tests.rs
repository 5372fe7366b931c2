use crate::{DiffLine, diff};

const OLD: &str = r#"spirv.module Logical GLSL450 {
  spirv.GlobalVariable @var$0 : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @var$1 : !spirv.ptr<i32, Private>
  spirv.func @main() "None" {
    %a = spirv.mlir.addressof @var$0 : !spirv.ptr<i32, Private>
    %b = spirv.mlir.addressof @var$1 : !spirv.ptr<i32, Private>
    %0 = spirv.Load "Private" %a : i32
    %1 = spirv.Load "Private" %b : i32
    %cst2_i32 = spirv.Constant 2 : i32
    %2 = spirv.ISub %0, %1 : i32
    %3 = spirv.IMul %2, %cst2_i32 : i32
    spirv.Store "Private" %a, %3 : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @var$0, @var$1
}
"#;

/// The changed lines, each after its sign.
fn changes(new: &str) -> Vec<String> {
    let lines = diff(OLD, new).into_iter().flat_map(|hunk| hunk.lines);
    let signed = |line| match line {
        DiffLine::Kept(_) => None,
        DiffLine::Removed(text) => Some(format!("-{}", text.trim())),
        DiffLine::Added(text) => Some(format!("+{}", text.trim())),
    };
    lines.filter_map(signed).collect()
}

#[test]
fn numbers_and_the_order_of_twins_are_no_change() {
    let swapped = OLD.replace("of @var$0", "of @var$9").replace("of @var$1", "of @var$0");
    let new = swapped.replace("of @var$9", "of @var$1").replace("%0", "%17");
    assert_eq!(changes(&new), [""; 0]);
}

#[test]
fn swapped_operands_are_a_change() {
    let found = changes(&OLD.replace("ISub %0, %1", "ISub %1, %0"));
    assert_eq!(found, ["-%2 = spirv.ISub %0, %1 : i32", "+%2 = spirv.ISub %1, %0 : i32"]);
}

#[test]
fn a_constant_changes_where_it_is_used() {
    let found = changes(&OLD.replace("Constant 2", "Constant 3"));
    assert_eq!(found, ["-%3 = spirv.IMul %2, 2 : i32", "+%3 = spirv.IMul %2, 3 : i32"]);
}

#[test]
fn another_op_keeps_the_uses_of_its_result() {
    let found = changes(&OLD.replace("ISub", "IAdd"));
    assert_eq!(found, ["-%2 = spirv.ISub %0, %1 : i32", "+%2 = spirv.IAdd %0, %1 : i32"]);
}

#[test]
fn a_repeated_instruction_is_one_line_on_either_side_of_its_twin() {
    let (twin, added) = (
        "    %0 = spirv.Load \"Private\" %a : i32\n",
        "    %9 = spirv.Load \"Private\" %a : i32\n",
    );
    for pair in [[twin, added], [added, twin]] {
        let found = changes(&OLD.replace(twin, &pair.concat()));
        assert_eq!(found, ["+%9' = spirv.Load \"Private\" @var$0 : i32"]);
    }
}

#[test]
fn a_new_name_changes_only_its_definition() {
    let found = changes(&OLD.replace("%2", "%gap"));
    assert_eq!(found, ["-%2 = spirv.ISub %0, %1 : i32", "+%gap = spirv.ISub %0, %1 : i32"]);
}

#[test]
fn the_type_of_a_constant_counts() {
    assert_eq!(changes(&OLD.replace("Constant 2 : i32", "Constant 2 : si32")).len(), 2);
}

#[test]
fn the_number_in_an_entry_points_name_counts() {
    let [first, second] = ["@k.1", "@k.2"].map(|name| OLD.replace("@main", name));
    assert_ne!(diff(&first, &second), []);
    assert_eq!(diff(&OLD.replace("@main", "@main$3"), OLD), []);
}

#[test]
fn a_renamed_entry_point_keeps_its_body() {
    let found = changes(&OLD.replace("@main", "@start"));
    assert!(
        found.len() == 4 && found.iter().all(|it| it.contains("@main") || it.contains("@start"))
    );
}

#[test]
fn a_local_variable_is_said_to_be_in_its_function() {
    let variable = "    %v = spirv.Variable : !spirv.ptr<i32, Function>\n    %a =";
    let hunks = diff(OLD, &OLD.replace("    %a =", variable));
    assert_eq!((hunks.len(), hunks[0].within.as_deref()), (1, Some("@main")));
}
