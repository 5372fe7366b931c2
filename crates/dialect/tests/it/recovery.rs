//! One run reports each mistake in a text, and nothing that only follows from one.

use spirelet_ir::{Error, ParseOptions, parse_partly};

use crate::new_ir;

const SOUND: &str = r#"!cell = !spirv.ptr<i32, Function>
!pair = !spirv.struct<Pair, (
  i32,
  f32
)>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @pair : !spirv.ptr<!pair, Private>
  spirv.func @twice(%x: i32) -> i32 "None" attributes {a.note = "}"} {
    %sum = spirv.IAdd %x, %x {a.flag} : i32
    spirv.ReturnValue %sum : i32
  }
  spirv.func @main(%n: i32, %f: f32) "None" {
    %cell = spirv.Variable : !cell
    %one = spirv.Constant 1 : i32
    %pair = spirv.mlir.addressof @pair : !spirv.ptr<!pair, Private>
    %part = spirv.AccessChain %pair[%one] : !spirv.ptr<!pair, Private>, i32 -> !spirv.ptr<f32, Private>
    %square = spirv.FMul %f, %f : f32
    spirv.Store "Private" %part, %square : f32
    %last = spirv.mlir.loop -> i32 {
      spirv.Branch ^header(%one : i32)
    ^header(%i: i32):
      %more = spirv.SLessThan %i, %n : i32
      spirv.BranchConditional %more, ^latch, ^merge
    ^latch:
      %next = spirv.FunctionCall @twice(%i) : (i32) -> i32
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge %i : i32
    }
    spirv.Store "Function" %cell, %last : i32
    spirv.Return
  }
}
"#;

/// Each replaces its first text with its second, and gives an error that spans its third.
const MISTAKES: [(&str, &str, &str); 16] = [
    ("i32, Function>", "i32, Functon>", "Functon"),
    ("  f32\n", "  f33\n", "f33"),
    ("(%x: i32) ->", "(%x i32) ->", "i32"),
    ("{a.flag}", "{a.flag", ":"),
    ("ReturnValue %sum", "ReturnValue %sun", "%sun"),
    ("spirv.func @main", "spirv.fnuc @main", "spirv.fnuc"),
    ("spirv.Constant 1", "spirv.Konstant 1", "spirv.Konstant"),
    ("%f, %f : f32", "%f, %n : f32", "%n"),
    ("\"Private\" %part,", "\"Private\" %part", "%square"),
    ("loop -> i32", "loop -> i3x", "i3x"),
    ("^header(%i: i32)", "^header(%i: !undefined)", "!undefined"),
    ("^latch, ^merge", "^latch, ^marge", "^marge"),
    ("@twice(%i) :", "@twice(%i :", ":"),
    ("\"Function\" %cell", "\"Function %cell", "\"Function %cell, %last : i32"),
    ("    spirv.Return\n", "    %one = spirv.Undef : f32\n    spirv.Return\n", "%one"),
    ("Constant 1 : i32", "Constant 1 i32", "i32"),
];

fn errors(text: &str) -> Vec<Error> {
    let (_, outcome) = parse_partly(&mut new_ir(), text, &ParseOptions::default());
    outcome.err().map_or(Vec::new(), |all| all.iter().cloned().collect())
}

fn with_mistakes(mistakes: &[(&str, &str, &str)]) -> String {
    mistakes.iter().fold(SOUND.into(), |text, (right, wrong, _)| {
        assert!(text.contains(right), "{right}");
        text.replacen(right, wrong, 1)
    })
}

fn subjects(text: &str) -> Vec<&str> {
    errors(text).iter().map(|error| &text[error.span(text).unwrap()]).collect()
}

#[test]
fn each_mistake_is_one_error() {
    assert!(errors(SOUND).is_empty());
    for mistake in MISTAKES {
        let text = with_mistakes(&[mistake]);
        let found = errors(&text);
        assert_eq!(found.len(), 1, "{mistake:?}: {found:?}");
        let span = found[0].span(&text).unwrap();
        assert!(
            mistake.2.starts_with(&text[span.clone()]) && !span.is_empty(),
            "{mistake:?}: {found:?}"
        );
    }
}

#[test]
fn three_mistakes_are_three_errors() {
    // No two of these are in one op, and none hides the op of another.
    let apart = [2, 4, 5, 6, 7, 8, 9, 11, 12].map(|at| MISTAKES[at]);
    for (a, first) in apart.iter().enumerate() {
        for (b, second) in apart.iter().enumerate().skip(a + 1) {
            for third in &apart[b + 1..] {
                let has_typed_arguments = [first, second].iter().all(|it| it.2 != "spirv.fnuc");
                if has_typed_arguments || [second, third].iter().all(|it| it.2 != "%n") {
                    let found = errors(&with_mistakes(&[*first, *second, *third]));
                    assert_eq!(found.len(), 3, "{:?}: {found:?}", [first, second, third]);
                }
            }
        }
    }
}

#[test]
fn broken_rules_are_reported_beside_syntax_errors() {
    let text = with_mistakes(&[
        ("spirv.IAdd", "spirv.FAdd", ""),
        ("spirv.FMul", "spirv.FMull", ""),
        ("Call @twice", "Call @thrice", ""),
    ]);
    assert_eq!(subjects(&text), ["spirv.FMull", "spirv.FAdd", "spirv.FunctionCall"]);
}

#[test]
fn a_type_mismatch_points_at_the_definition_and_is_reported_once() {
    let text = with_mistakes(&[("Constant 1 : i32", "Constant 1 : i64", "")]);
    let [error] = &errors(&text)[..] else { panic!("{:?}", errors(&text)) };
    let definition = text.find("%one =").unwrap();
    assert_eq!(error.notes()[0].span(&text), Some(definition..definition + 4));
}

#[test]
fn a_cut_or_a_missing_byte_gives_no_flood_of_errors() {
    let mut floods = Vec::new();
    for end in 0..SOUND.len() {
        let without_a_byte = [&SOUND[..end], &SOUND[end + 1..]].concat();
        for (text, most) in [(&SOUND[..end], 1), (&without_a_byte, 3)] {
            let messages = Vec::from_iter(errors(text).iter().map(Error::to_string));
            floods.extend(
                (messages.len() > most).then_some((&SOUND[end.max(20) - 20..=end], messages)),
            );
        }
    }
    assert!(floods.is_empty(), "{floods:#?}");
    assert_eq!(errors(&"spirv.Nonsense\n".repeat(1000)).len(), 100);
}
