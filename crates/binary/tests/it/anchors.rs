//! What has no op of its own still keeps its decorations and its mentions, and dead code its values.

use spirelet_binary::{ExportOptions, export};
use spirelet_grammar::{Decoration, Opcode};
use spirelet_words::{Inst, Module};

use crate::assemble::{Assembler, push, with_string};
use crate::trip::{count, read, round_trip, to_words};

fn decorate(out: &mut Assembler, target: u32, text: &str) {
    let words = with_string(&[target, Decoration::UserTypeGOOGLE.0], text.as_bytes());
    push(&mut out.head, Opcode::DecorateString, &words);
}

fn end(out: &mut Assembler) {
    out.op(Opcode::Return, &[]);
    out.op(Opcode::FunctionEnd, &[]);
}

/// The string of each decoration, with the opcode that defines its target.
fn decorations(words: &[u32]) -> Vec<(String, Opcode)> {
    let module = Module::parse(words).unwrap();
    let all = module.all_decorations().iter();
    let mut all =
        Vec::from_iter(all.map(|it| (it.inst.string(3).to_text(), module.opcode_of(it.target))));
    all.sort_by_key(|it| it.0.clone());
    all
}

fn all<'a>(module: &Module<'a>, opcode: Opcode) -> Vec<Inst<'a>> {
    module.insts().filter(|inst| inst.opcode() == opcode).collect()
}

#[test]
fn anything_with_an_id_keeps_its_decorations() {
    let mut out = Assembler::new(&[], &["SPV_GOOGLE_user_type"]);
    let (import, string) = (out.import(b"GLSL.std.450"), out.id());
    push(&mut out.head, Opcode::String, &with_string(&[string], b"text"));
    let two = out.constant(2);
    let array = out.global(Opcode::TypeArray, &[out.uint, two]);
    let signature = out.global(Opcode::TypeFunction, &[out.void, out.uint, array]);
    out.op(Opcode::Function, &[out.void, 0, signature]);
    let selector = out.op(Opcode::FunctionParameter, &[out.uint]);
    out.op(Opcode::FunctionParameter, &[array]);
    let [entry, case, merge] = [(); 3].map(|()| out.id());
    out.label(entry);
    out.op(Opcode::SelectionMerge, &[merge, 0]);
    out.op(Opcode::Switch, &[selector, merge, 1, case]);
    out.label(case);
    out.op(Opcode::Branch, &[merge]);
    out.label(merge);
    end(&mut out);
    for (index, target) in
        [import, string, signature, out.uint, entry, case, merge].iter().enumerate()
    {
        decorate(&mut out, *target, &index.to_string());
    }
    decorate(&mut out, array, "twin$0");
    let (_, after) = round_trip(&out.words());
    assert_eq!(decorations(&after), decorations(&out.words()));
}

#[test]
fn a_non_semantic_instruction_names_labels_and_values_from_anywhere() {
    let mut out = Assembler::new(&[], &["SPV_KHR_non_semantic_info"]);
    let set = out.import(b"NonSemantic.Remarks");
    let parameter = out.function(out.void);
    let [entry, next] = [(); 2].map(|()| out.id());
    out.label(entry);
    out.op(Opcode::Branch, &[next]);
    out.label(next);
    let sum = out.op(Opcode::IAdd, &[out.uint, parameter, parameter]);
    out.op(Opcode::ExtInst, &[out.void, set, 1, entry, next]);
    end(&mut out);
    out.op(Opcode::ExtInst, &[out.void, set, 2, sum, next]);
    let (_, after) = round_trip(&out.words());
    let module = Module::parse(&after).unwrap();
    let (labels, remarks) = (all(&module, Opcode::Label), all(&module, Opcode::ExtInst));
    let sum = all(&module, Opcode::IAdd)[0].word(2);
    assert_eq!(remarks[0].words_from(5), [labels[0].word(1), labels[1].word(1)]);
    assert_eq!(remarks[1].words_from(5), [sum, labels[1].word(1)]);
}

#[test]
fn dead_code_uses_a_value_from_after_its_loop() {
    let mut out = Assembler::new(&[], &[]);
    let parameter = out.function(out.void);
    let [entry, header, body, merge, latch] = [(); 5].map(|()| out.id());
    out.label(entry);
    out.op(Opcode::Branch, &[header]);
    out.label(header);
    out.op(Opcode::LoopMerge, &[merge, latch, 0]);
    out.op(Opcode::Branch, &[body]);
    out.label(body);
    out.op(Opcode::Branch, &[merge]);
    out.label(merge);
    let sum = out.op(Opcode::IAdd, &[out.uint, parameter, parameter]);
    out.op(Opcode::Return, &[]);
    out.label(latch);
    out.op(Opcode::IMul, &[out.uint, sum, sum]);
    out.op(Opcode::Branch, &[header]);
    out.op(Opcode::FunctionEnd, &[]);
    let (_, after) = round_trip(&out.words());
    let module = Module::parse(&after).unwrap();
    assert_eq!(all(&module, Opcode::IMul)[0].word(3), all(&module, Opcode::IAdd)[0].word(2));
}

const HEAD: &str = "spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []>";

#[test]
fn stripping_debug_info_takes_its_constants_along() {
    let text = format!(
        r#"{HEAD} {{
          "spirv.ShaderDebugInfo100.DebugTypeBasic"() {{sym_name = "basic$0", name = "uint",
              size = 32 : i32, encoding = 6 : i32, flags = 0 : i32}} : () -> ()
          spirv.func @f() -> i32 "None" {{
            %0 = spirv.Constant 6 : i32
            spirv.ReturnValue %0 : i32
          }}
        }}"#
    );
    assert_eq!(count(&to_words(&text).unwrap(), Opcode::Constant), 3);
    let (mut ir, root) = read(&text).unwrap();
    let options = ExportOptions { strip_debug: true, ..ExportOptions::default() };
    let stripped = export(&mut ir, root, &options).unwrap();
    assert_eq!([Opcode::Constant, Opcode::String].map(|it| count(&stripped, it)), [1, 0]);
    assert_eq!(spirelet_verify::verify(&stripped, &Default::default()), []);
}

#[test]
fn the_kernel_mark_of_a_lowered_function_is_not_exported() {
    let text = |mark| format!(r#"{HEAD} {{ spirv.func @f() "None" {mark} {{ spirv.Return }} }}"#);
    assert_eq!(to_words(&text("attributes {kernel}")).unwrap(), to_words(&text("")).unwrap());
}
