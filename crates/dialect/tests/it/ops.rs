//! Custom syntax and rules, on a module that has every op with a custom form.

use std::collections::HashSet;
use std::io::Write;
use std::process::{Command, Stdio};

use spirelet_dialect::{DIALECT, op};
use spirelet_ir::{
    Attr, Builder, Cursor, Ir, Op, OpState, PrintOptions, Type, Value, print, verify,
    verify_exhaustively,
};

use crate::read;

/// As `mlir-opt` prints it.
pub const EVERY_OP: &str = include_str!("every_op.mlir");

/// The ops that came with MLIR 23, as its `mlir-opt` prints them.
const EVERY_NEW_OP: &str = include_str!("every_new_op.mlir");

fn generic(ir: &Ir, root: Op) -> String {
    print(ir, root, PrintOptions { generic: true, ..PrintOptions::default() })
}

#[test]
fn the_fixtures_have_all_of_mlirs_ops() {
    let fixtures = [EVERY_OP, EVERY_NEW_OP].map(|text| read(text).unwrap());
    let names = fixtures.iter().flat_map(|(ir, root)| ir.walk(*root).map(|op| ir.name(op)));
    let used: HashSet<&str> = names.filter(|name| name.starts_with("spirv.")).collect();
    let custom = DIALECT.ops.iter().filter(|def| def.syntax.is_some());
    assert_eq!(custom.map(|def| def.name).collect::<HashSet<_>>(), used);
    assert_eq!(used.len(), 413);
}

#[test]
fn every_form_reads_back() {
    for fixture in [EVERY_OP, EVERY_NEW_OP] {
        let (ir, root) = read(fixture).unwrap();
        verify(&ir, root).unwrap();
        for text in
            [fixture.to_owned(), generic(&ir, root), print(&ir, root, PrintOptions::readable())]
        {
            let (ir, root) = read(&text).unwrap();
            assert_eq!(print(&ir, root, PrintOptions::default()), fixture);
        }
    }
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn mlir_prints_the_same_in_both_forms() {
    let mlir_opt = |input: &str, flags: &[&str]| {
        let mut command = Command::new("mlir-opt-22");
        command.arg("--no-implicit-module").args(flags);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
    };
    let (mut ir, root) = read(EVERY_OP).unwrap();
    let readable = print(&ir, root, PrintOptions::readable());
    assert_eq!(mlir_opt(&readable, &[]).trim_end(), EVERY_OP.trim_end());
    let theirs = mlir_opt(&readable, &["--mlir-print-op-generic"]);
    assert_eq!(theirs.trim_end(), generic(&ir, root).trim_end());
    // MLIR cannot read a graph in generic form, not even its own.
    let graph = ir.walk(root).find(|&it| ir.kind(it) == op::GraphARM).unwrap();
    ir.erase(graph);
    let custom = print(&ir, root, PrintOptions::default());
    assert_eq!(mlir_opt(&generic(&ir, root), &[]).trim_end(), custom.trim_end());
}

/// A value of a type that nothing in the fixture has, defined just before `op`.
fn stranger(ir: &mut Ir, op: Op) -> Value {
    let ty = ir.vector_type(3, Type::I8);
    Builder::new(ir, Cursor::Before(op)).value(OpState::new(op::Undef), ty)
}

/// Changes the op's own operand at `at`, if there is one.
fn replace_operand(ir: &mut Ir, op: Op, at: usize) {
    if at < ir.own_operands(op).len() {
        let value = stranger(ir, op);
        ir.set_operand(op, at, value);
    }
}

/// Sets or removes the op's property at `at`, if there is one.
fn set_property(ir: &mut Ir, op: Op, at: usize, value: Option<Attr>) {
    if let Some(name) = ir.def(op).properties.get(at) {
        ir.set_attr(op, name, value);
    }
}

/// Damages every op of the fixture. The verifier must survive, and the text must lose nothing.
fn assert_survives(damage: impl Fn(&mut Ir, Op)) {
    let (mut ir, root) = read(EVERY_OP).unwrap();
    // The verifier does not look inside an op that is wrong, so ops with regions stay whole.
    for op in ir.collect_ops(root) {
        if ir.regions(op).is_empty() {
            damage(&mut ir, op);
        }
    }
    _ = verify_exhaustively(&ir, root);
    let text = print(&ir, root, PrintOptions::readable());
    let (again, root_again) =
        read(&text).unwrap_or_else(|it| panic!("{it}, at {:?} of {text:?}", it.place()));
    for (found, wanted) in generic(&again, root_again).lines().zip(generic(&ir, root).lines()) {
        // A `spec_id` is read as an `i64`, whichever type it had.
        assert!(found == wanted || wanted.contains("spec_id"), "{wanted}\nbecame\n{found}");
    }
}

#[test]
fn ops_with_wrong_operands_lose_nothing() {
    for at in 0..4 {
        assert_survives(|ir, op| replace_operand(ir, op, at));
    }
    assert_survives(|ir, op| {
        let fewer = ir.own_operands(op).iter().skip(1).copied().collect::<Vec<_>>();
        ir.set_own_operands(op, &fewer);
    });
    assert_survives(|ir, op| {
        let mut more = ir.own_operands(op).to_vec();
        more.push(stranger(ir, op));
        ir.set_own_operands(op, &more);
    });
}

#[test]
fn ops_with_wrong_results_lose_nothing() {
    for ty in [Type::I1, Type::INDEX, Type::NONE] {
        assert_survives(|ir, op| ir.results(op).for_each(|result| ir.set_type(result, ty)));
    }
}

#[test]
fn ops_with_wrong_attributes_lose_nothing() {
    assert_survives(|ir, op| ir.set_attr(op, "relaxed_precision", Attr::UNIT));
    for at in 0..8 {
        assert_survives(|ir, op| set_property(ir, op, at, None));
        assert_survives(|ir, op| set_property(ir, op, at, Some(Attr::TRUE)));
        assert_survives(|ir, op| {
            let text = ir.string_attr("text");
            set_property(ir, op, at, Some(text));
        });
    }
}

#[test]
fn ops_with_the_parts_of_other_ops_lose_nothing() {
    let (ir, root) = read(EVERY_OP).unwrap();
    let kinds: Vec<_> = ir.walk(root).map(|op| ir.kind(op)).collect();
    for shift in (1..kinds.len()).step_by(7) {
        assert_survives(|ir, op| {
            if ir.successor(op, 0).is_none() {
                ir.set_kind(op, kinds[(op.index() + shift) % kinds.len()]);
            }
        });
    }
}
