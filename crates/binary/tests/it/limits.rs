//! Modules that are huge in one way, and things too long for one instruction.

use spirelet_grammar::{Capability, Opcode};
use spirelet_words::Module;

use crate::assemble::{Assembler, push, with_string};
use crate::trip::{count, on_ordinary_stack, round_trip, to_text, to_words};

fn finish(mut out: Assembler, result: u32) -> Vec<u32> {
    out.op(Opcode::ReturnValue, &[result]);
    out.op(Opcode::FunctionEnd, &[]);
    out.words()
}

#[test]
fn a_switch_with_ten_thousand_cases() {
    let mut out = Assembler::new(&[], &[]);
    let (selector, entry, merge) = (out.function(out.uint), out.op(Opcode::Label, &[]), out.id());
    let cases = Vec::from_iter((0..10_000).map(|value| (value, out.id(), out.constant(value))));
    out.op(Opcode::SelectionMerge, &[merge, 0]);
    out.op(
        Opcode::Switch,
        &Vec::from_iter(
            [selector, merge].into_iter().chain(cases.iter().flat_map(|it| [it.0, it.1])),
        ),
    );
    for &(_, label, _) in &cases {
        out.label(label);
        out.op(Opcode::Branch, &[merge]);
    }
    out.label(merge);
    let phi = Vec::from_iter(
        [out.uint, selector, entry].into_iter().chain(cases.iter().flat_map(|it| [it.2, it.1])),
    );
    let result = out.op(Opcode::Phi, &phi);
    assert_eq!(count(&round_trip(&finish(out, result)).1, Opcode::Label), 10_002);
}

#[test]
fn a_thousand_nested_loops() {
    let mut out = Assembler::new(&[], &[]);
    let (mut value, _, truth) = (
        out.function(out.uint),
        out.op(Opcode::Label, &[]),
        out.global(Opcode::ConstantTrue, &[out.bool]),
    );
    let loops = Vec::from_iter((0..1000).map(|_| [(); 4].map(|()| out.id())));
    for &[header, body, latch, merge] in &loops {
        out.op(Opcode::Branch, &[header]);
        out.label(header);
        out.op(Opcode::LoopMerge, &[merge, latch, 0]);
        out.op(Opcode::Branch, &[body]);
        out.label(body);
        value = out.op(Opcode::IAdd, &[out.uint, value, value]);
    }
    for &[header, _, latch, merge] in loops.iter().rev() {
        out.op(Opcode::Branch, &[latch]);
        out.label(latch);
        out.op(Opcode::BranchConditional, &[truth, header, merge]);
        out.label(merge);
    }
    let words = finish(out, value);
    on_ordinary_stack(move || {
        assert_eq!(round_trip(&words).0.matches("spirv.mlir.loop -> i32").count(), 1000)
    });
}

#[test]
fn a_hundred_thousand_globals_of_one_name() {
    let mut out = Assembler::new(&[], &[]);
    for value in 0..100_000 {
        let id = out.global(Opcode::SpecConstant, &[out.uint, value]);
        push(&mut out.head, Opcode::Name, &with_string(&[id], b"same"));
    }
    let (text, after) = round_trip(&out.words());
    assert!(text.contains("@same.99999 = 99999"));
    assert_eq!(count(&after, Opcode::Name), 100_000);
}

#[test]
fn constants_that_share_their_parts_do_not_explode() {
    let mut out = Assembler::new(&[], &[]);
    let (mut ty, mut value, length) = (out.uint, out.constant(1), out.constant(10));
    for _ in 0..30 {
        ty = out.global(Opcode::TypeArray, &[ty, length]);
        value = out.global(Opcode::ConstantComposite, &[&[ty][..], &[value; 10]].concat());
    }
    out.function(ty);
    out.op(Opcode::Label, &[]);
    assert!(round_trip(&finish(out, value)).0.len() < 1 << 20);
}

#[test]
fn types_nested_past_the_limit_are_refused() {
    let mut out = Assembler::new(&[], &[]);
    let mut ty = out.uint;
    for _ in 0..1000 {
        ty = out.global(Opcode::TypeStruct, &[ty]);
        let pointer = out.global(Opcode::TypePointer, &[6, ty]);
        out.global(Opcode::Variable, &[pointer, 6]);
    }
    assert!(to_text(&out.words()).unwrap_err().message().contains("limit of 256"));
}

fn long_constant(requires: &str, value: &str) -> spirelet_ir::Result<Vec<u32>> {
    to_words(&format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, Linkage{requires}> {{
           spirv.func @f() -> !spirv.array<70000 x i32> \"None\" {{
             %0 = spirv.Constant dense<{value}> : tensor<70000xi32> : !spirv.array<70000 x i32>
             spirv.ReturnValue %0 : !spirv.array<70000 x i32>
           }}
         }}"
    ))
}

#[test]
fn a_long_composite_takes_the_form_that_its_module_allows() {
    let counting = format!("{:?}", Vec::from_iter(0..70_000));
    assert_eq!(count(&long_constant("], []", "0").unwrap(), Opcode::ConstantNull), 1);
    let replicated =
        long_constant(", ReplicatedCompositesEXT], [SPV_EXT_replicated_composites]", "7").unwrap();
    assert_eq!(count(&replicated, Opcode::ConstantCompositeReplicateEXT), 1);
    let long =
        long_constant(", LongCompositesINTEL], [SPV_INTEL_long_composites]", &counting).unwrap();
    let (text, after) = round_trip(&long);
    assert_eq!(count(&after, Opcode::ConstantCompositeContinuedINTEL), 1);
    assert!(text.contains("69999 : i32]"));
    for value in ["7", &counting] {
        assert!(long_constant("], []", value).unwrap_err().message().contains("70000 elements"));
    }
}

#[test]
fn a_long_struct_is_continued() {
    let mut out =
        Assembler::new(&[Capability::LongCompositesINTEL], &["SPV_INTEL_long_composites"]);
    let ty = out.global(Opcode::TypeStruct, &[out.uint; 10]);
    out.global(Opcode::TypeStructContinuedINTEL, &[out.bool; 5]);
    let pointer = out.global(Opcode::TypePointer, &[6, ty]);
    out.global(Opcode::Variable, &[pointer, 6]);
    let after = round_trip(&out.words()).1;
    let module = Module::parse(&after).unwrap();
    assert!(
        module.insts().any(|it| it.opcode() == Opcode::TypeStruct && it.words_from(2).len() == 15)
    );
}

#[test]
fn long_source_text_is_cut_between_characters() {
    let source = "é€😀\n".repeat(60_000);
    let text = format!(
        "spirv.module Logical GLSL450 {{
           \"spirv.Source\"() {{source_language = \"GLSL\", version = 450 : i32, file = \"a\", source = \"{}\"}} : () -> ()
         }}",
        source.replace('\n', "\\0A")
    );
    let after = round_trip(&to_words(&text).unwrap()).1;
    let module = Module::parse(&after).unwrap();
    let parts = module.insts().filter_map(|inst| match inst.opcode() {
        Opcode::Source => Some(inst.string(4)),
        Opcode::SourceContinued => Some(inst.string(1)),
        _ => None,
    });
    let parts = Vec::from_iter(parts.map(|part| String::from_utf8(part.to_vec()).unwrap()));
    assert!(parts.len() == 3 && parts.concat() == source);
}

#[test]
fn a_name_too_long_for_an_instruction_is_refused() {
    let name = "a".repeat(300_000);
    let error =
        to_words(&format!("spirv.module Logical GLSL450 {{ spirv.SpecConstant @{name} = true }}"));
    assert!(error.unwrap_err().message().contains("OpName of 75003 words"));
}
