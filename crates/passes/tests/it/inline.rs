//! Inlining a long chain of calls.

use spirelet_dialect::op;

const LINKS: usize = 600;

/// A program in which each function calls the next, and multiplies what that returns.
fn chain() -> String {
    let link = |number: usize| {
        format!(
            r#"spirv.func @f{number}(%x: i32) -> i32 "None" {{
                 %y = spirv.FunctionCall @f{}(%x) : (i32) -> i32
                 %z = spirv.IMul %y, %x : i32
                 spirv.ReturnValue %z : i32
               }}"#,
            number + 1
        )
    };
    format!(
        r#"spirv.module Logical GLSL450 {{
             {}
             spirv.func @f{LINKS}(%x: i32) -> i32 "None" {{ spirv.ReturnValue %x : i32 }}
             spirv.func @main() "None" {{
               %x = spirv.Undef : i32
               %y = spirv.FunctionCall @f0(%x) : (i32) -> i32
               spirv.Return
             }}
             spirv.EntryPoint "Vertex" @main
           }}"#,
        String::from_iter((0..LINKS).map(link))
    )
}

#[test]
fn a_long_chain_is_inlined_whole_with_few_copies() {
    let (mut ir, root) = crate::parse(&chain());
    let mut pipeline = spirelet_passes::PassManager::new(Default::default());
    pipeline.add("inline", "default-pipeline=").unwrap();
    pipeline.run(&mut ir, root, &mut ()).unwrap();
    spirelet_ir::verify(&ir, root).unwrap();
    let main = ir.symbol_definitions(ir.find_ident("main").unwrap()).next().unwrap();
    let count = |inside, kind| ir.walk(inside).filter(|&op| ir.kind(op) == kind).count();
    assert_eq!((count(root, op::FunctionCall), count(main, op::IMul)), (0, LINKS));
    // A copy of each function in every link above it would be 300 for each.
    assert!(ir.op_count() < 40 * LINKS, "{} ops were made", ir.op_count());
}
