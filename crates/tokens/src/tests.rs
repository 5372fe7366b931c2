use crate::{Lexed, Shorthands, TokenKind};

/// For each mention of `name`, the line of its definition.
fn defining_lines(text: &str, name: &str) -> Vec<Option<usize>> {
    let lexed = Lexed::new(text);
    let mentions = (0..lexed.tokens.len()).filter(|&at| lexed.spelled(at) == name);
    mentions.map(|at| lexed.definition(at).map(|it| lexed.tokens[it].line)).collect()
}

#[test]
fn each_function_and_region_has_its_own_names() {
    let text = r#"spirv.func @f(%x: i32) "None" {
        spirv.Branch ^next(%x : i32)
      ^next(%y: i32):
        spirv.mlir.selection {
          spirv.Branch ^next
        ^next:
          spirv.mlir.merge %y : i32
        }
      }
      spirv.func @g(%x: i32) "None" {
        %y, %z:2 = "demo.op"(%x) : (i32) -> (i32, i32, i32)
        spirv.FunctionCall @f(%z#1, %y, %lost) : (i32) -> ()
      }"#;
    assert_eq!(defining_lines(text, "%x"), [0, 0, 9, 9].map(Some));
    assert_eq!(defining_lines(text, "%y"), [2, 2, 10, 10].map(Some));
    assert_eq!(defining_lines(text, "%z"), [10, 10].map(Some));
    assert_eq!(defining_lines(text, "^next"), [2, 2, 5, 5].map(Some));
    assert_eq!(defining_lines(text, "@f"), [0, 0].map(Some));
    assert_eq!(defining_lines(text, "%lost"), [None]);
}

#[test]
fn loops_define_their_counters_and_carried_values() {
    let text = "%z = arith.constant 0 : index
        %r:2 = scf.for %i = %z to %z step %z iter_args(%a = %z, %b = %z) -> (index, index) {
          scf.yield %a, %i : index, index }
        scf.parallel (%i, %j) = (%z, %z) to (%z, %z) step (%z, %z) {
          demo.use %i }";
    assert!(defining_lines(text, "%z").iter().all(|&line| line == Some(0)));
    assert_eq!(defining_lines(text, "%i"), [1, 1, 3, 3].map(Some));
    assert_eq!(defining_lines(text, "%a"), [1, 1].map(Some));
}

#[test]
fn symbols_are_found_in_other_tables_and_in_the_generic_form() {
    let text = r#"!Row = !spirv.array<@n x f32>
        gpu.module @kernels {
          "demo.constant"() {sym_name = "n"} : () -> ()
          gpu.func @main() kernel { gpu.return } }
        func.func @main() { gpu.launch_func @kernels::@main }"#;
    assert_eq!(defining_lines(text, "@n"), [Some(2)]);
    assert_eq!(defining_lines(text, "@main"), [3, 4, 3].map(Some));
}

#[test]
fn every_beginning_of_a_text_is_covered_by_its_tokens() {
    let text =
        "%é = \"a.b\\\"é\"(@\"x\", 1.5e+3, 0xFF) ) } {!a<#1>} // ü\r\n%c = spirv.Constant [1] ^";
    for (end, _) in text.char_indices() {
        let lexed = Lexed::new(&text[..end]);
        let all = 0..lexed.tokens.len();
        let joined: String =
            all.clone().flat_map(|at| [lexed.space_before(at), lexed.spelled(at)]).collect();
        assert_eq!(joined.trim_end(), text[..end].trim_end());
        let short = Shorthands::compute(&lexed);
        assert!(
            all.filter_map(|at| short.get(&lexed, at)).all(|it| it.op.end <= lexed.tokens.len())
        );
    }
    assert_eq!(Lexed::new(text).kind(3), Some(TokenKind::OpName));
}

#[test]
fn short_constants_and_symbols_stand_where_they_are_used() {
    let lexed = Lexed::new(
        r#""spirv.mlir.decorate"() {member_names = ["radius"]} : () -> ()
        %a = spirv.mlir.addressof @light : !Pointer
        %radius.1 = spirv.Constant 2 : i32
        %b = spirv.Constant dense<[5.000000e-01, -1.000000e+20]> : vector<2xf32> loc("a":1:1)
        %c = spirv.Constant dense<[100000000, 200000000, 300000000, 400000000]> : vector<4xi32>
        demo.use %a %radius.1 %b %c"#,
    );
    let (short, end) = (Shorthands::compute(&lexed), lexed.tokens.len());
    let found = [4, 3, 2, 1].map(|back| short.get(&lexed, end - back).map(|it| it.text.as_str()));
    assert_eq!(found, [Some("@light"), Some("radius=2"), Some("dense<[0.5, -1e20]>"), None]);
}
