//! The parser, the printer, import and export each remember the ops that they have met. Here each
//! gives the same result as when it can remember none.

use std::fmt::Write;

use spirelet_binary::{ExportOptions, ImportOptions, export, import};
use spirelet_dialect::DIALECT;
use spirelet_grammar::{Decoration, Opcode};
use spirelet_ir::{Attr, Dialect, Ir, Op, ParseOptions, PrintOptions, Type, parse, print};
use spirelet_words::{Header, Module};

use crate::assemble::push;
use crate::trip::{read, to_text, to_words};

/// The dialect without the promise that lets the parser and the printer remember its ops.
static FORGETFUL: Dialect = Dialect { ops_stand_alone: false, ..DIALECT };

/// A compiled shader, and a function whose ops are each nearly the same as an earlier one.
fn texts() -> [String; 2] {
    let shader = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/lit.frag.spv"));
    let mut body = String::new();
    let types = ["i32", "si32", "vector<2xi32>"];
    for round in 0..12 {
        let (ty, alignment) = (types[round % 3], 4 << (round / 3 % 2));
        let mark = ["", "{no_signed_wrap}", "{relaxed_precision}", ""][round % 4];
        let place = if round % 5 == 0 { format!(" loc(\"a.c\":{round}:1)") } else { String::new() };
        let value = if round % 3 == 2 { format!("dense<{}>", round % 2) } else { "7".into() };
        let [p, k, x, a, b] = [0, 1, 2, 3, 4].map(|at| format!("%{}", 5 * round + at));
        let (yes, no) = (round + round % 2, round + 1 - round % 2);
        write!(
            body,
            "{p} = spirv.Variable : !spirv.ptr<{ty}, Function>
            {k} = spirv.Constant {value} : {ty}
            {x} = spirv.Load \"Function\" {p} [\"Aligned\", {alignment}] : {ty}
            {a} = spirv.ISub {x}, {x} {mark} : {ty}
            {b} = spirv.ISub {k}, {a} {mark} : {ty}{place}
            %named{round} = spirv.ISub {b}, {k} {mark} : {ty}  // a comment
            spirv.Store \"Function\" {p}, %named{round} [\"Aligned\", {alignment}] : {ty}
            spirv.mlir.selection {{
              spirv.BranchConditional %c, ^bb{yes}, ^bb{no}
            ^bb{round}:
              spirv.Branch ^bb{next}
            ^bb{next}:
              spirv.mlir.merge
            }}\n",
            next = round + 1
        )
        .unwrap();
    }
    let written = format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, Linkage], []> {{
        spirv.func @f(%c: i1) \"None\" {{\n{body}spirv.Return\n}}\n}}"
    );
    [to_text(&spirelet_words::from_bytes(&shader.unwrap()).unwrap()).unwrap(), written]
}

/// The ops in functions that have no region.
fn instructions(ir: &Ir, root: Op) -> Vec<Op> {
    let in_function = |&op: &Op| ir.enclosing(op, spirelet_dialect::op::mlir::Func).is_some();
    ir.walk(root).filter(in_function).filter(|&op| ir.regions(op).is_empty()).collect()
}

#[test]
fn parsing_and_printing() {
    for text in texts() {
        let trip = |dialect, generic| {
            let mut ir = Ir::new(&[dialect]);
            let root = parse(&mut ir, &text, &ParseOptions::default()).unwrap();
            let places = Vec::from_iter(ir.walk(root).map(|op| ir.place(op)));
            (print(&ir, root, PrintOptions { generic, ..PrintOptions::readable() }), places)
        };
        for generic in [false, true] {
            assert_eq!(trip(&DIALECT, generic), trip(&FORGETFUL, generic));
        }
    }
}

#[test]
fn export_by_stencils() {
    for text in texts() {
        let (mut ir, root) = read(&text).unwrap();
        // Export ignores an attribute of another dialect, but it makes each op a sort of its own.
        for (op, number) in instructions(&ir, root).into_iter().zip(0..) {
            let number = ir.int_attr(Type::I32, number);
            ir.set_attr(op, "test.number", number);
        }
        let words = export(&mut ir, root, &ExportOptions::default()).unwrap();
        assert_eq!(words, to_words(&text).unwrap());
    }
}

#[test]
fn import_by_tails() {
    for text in texts() {
        let words = to_words(&text).unwrap();
        let module = Module::parse(&words).unwrap();
        // A decoration with a number of its own makes the tail of each result unlike any other.
        let mut marked = words[..Header::WORDS].to_vec();
        let code = module.functions().iter().flat_map(|it| module.insts_in(it.clone()));
        let is_op =
            |opcode| ![Opcode::Function, Opcode::FunctionParameter, Opcode::Phi].contains(&opcode);
        for inst in code.filter(|it| it.result_type().is_some() && is_op(it.opcode())) {
            let id = inst.word(2);
            push(&mut marked, Opcode::Decorate, &[id, Decoration::MaxByteOffset.0, id]);
        }
        marked.extend(&words[Header::WORDS..]);
        let mut ir = Ir::new(&[&DIALECT]);
        let root = import(&mut ir, &marked, &ImportOptions::default()).unwrap();
        let ops = instructions(&ir, root);
        assert!(ops.iter().filter(|&&op| ir.attr(op, "max_byte_offset").is_some()).count() > 30);
        ops.into_iter().for_each(|op| ir.set_attr(op, "max_byte_offset", None::<Attr>));
        assert_eq!(print(&ir, root, PrintOptions::readable()), to_text(&words).unwrap());
    }
}
