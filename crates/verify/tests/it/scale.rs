//! Large modules: nothing recurses on their depth, and threads change nothing.

use spirelet_verify::{Options, Problem, verify};

use crate::reports::library;

fn lines(indices: impl Iterator<Item = usize>, line: impl Fn(usize) -> String) -> String {
    indices.map(|index| line(index) + "\n").collect()
}

fn on_small_stack(words: Vec<u32>, threads: usize) -> Vec<Problem> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(256 << 10).build();
    pool.unwrap().install(|| verify(&words, &Options::default()))
}

fn nested_loops(depth: usize) -> Vec<u32> {
    let open = lines(0..depth, |i| {
        format!(
            "OpBranch %h{i}\n%h{i} = OpLabel\nOpLoopMerge %m{i} %c{i} None\nOpBranchConditional %yes %b{i} %m{i}\n%b{i} = OpLabel"
        )
    });
    let close = lines((0..depth).rev(), |i| {
        format!("OpBranch %c{i}\n%c{i} = OpLabel\nOpBranch %h{i}\n%m{i} = OpLabel")
    });
    library("", "", &(open + &close))
}

#[test]
fn loops_nest_up_to_the_limit() {
    assert_eq!(on_small_stack(nested_loops(1023), 1), []);
    let problems = on_small_stack(nested_loops(1024), 1);
    assert!(
        matches!(&problems[..], [only] if only.message.contains("limit of 1023")),
        "{problems:?}"
    );
}

#[test]
fn a_wide_switch_falls_through_into_a_wide_phi() {
    const CASES: usize = 10_000;
    let list = |item: fn(usize) -> String| lines(0..CASES, item).replace('\n', " ");
    let cases =
        lines(0..CASES, |i| format!("%c{i} = OpLabel\nOpBranchConditional %yes %c{} %end", i + 1));
    let body = format!(
        "OpSelectionMerge %end None\nOpSwitch %one %c{CASES} {}\n{cases}%c{CASES} = OpLabel\nOpReturn\n%end = OpLabel\n%p = OpPhi %int {}",
        list(|i| format!("{i} %c{i}")),
        list(|i| format!("%one %c{i}")),
    );
    assert_eq!(on_small_stack(library("", "", &body), 1), []);
}

#[test]
fn types_nest_up_to_the_limit() {
    let nested = |depth| {
        let arrays = lines(1..depth, |i| format!("%t{i} = OpTypeArray %t{} %one", i - 1));
        on_small_stack(library("", &format!("%t0 = OpTypeStruct %int\n{arrays}"), ""), 1)
    };
    assert_eq!(nested(256), []);
    assert_eq!(nested(20_000).len(), 1);
}

#[test]
fn threads_give_the_same_report() {
    let functions = lines(0..12_000, |i| {
        let operand = if i % 1000 == 0 { "%zero" } else { "%one" };
        format!(
            "OpReturn\nOpFunctionEnd\n%f{i} = OpFunction %void None %fn\n%l{i} = OpLabel\n%v{i} = OpNot %int {operand}"
        )
    });
    let words = library("", "", &functions);
    let alone = on_small_stack(words.clone(), 1);
    assert_eq!(alone.len(), 12);
    assert_eq!(on_small_stack(words, 4), alone);
}
