//! What only a binary can say: odd names, twins, groups, and debug info in odd places.

use spirelet_grammar::{Capability, Decoration, Opcode};
use spirelet_words::Module;

use crate::assemble::{Assembler, push, with_string};
use crate::trip::{count, round_trip, to_text, to_words};

fn names(words: &[u32]) -> Vec<(Opcode, Vec<u8>)> {
    let module = Module::parse(words).unwrap();
    let names = module.insts().filter_map(|inst| match inst.opcode() {
        Opcode::Name => Some((module.opcode_of(inst.word(1)), inst.string(2).to_vec())),
        Opcode::MemberName => Some((Opcode::MemberName, inst.string(3).to_vec())),
        _ => None,
    });
    let mut names = Vec::from_iter(names);
    names.sort();
    names
}

#[test]
fn any_name_survives_and_none_is_invented() {
    let odd: [&[u8]; 12] = [
        b"same",
        b"same",
        b"same.1",
        b"var$0",
        b"7",
        b"arg0",
        b"@out.color",
        b"a \"b\"\\\n\t\x1B[0m",
        b"\xFF\xC3",
        "größe".as_bytes(),
        b"// name: x",
        b"",
    ];
    let mut out = Assembler::new(&[], &[]);
    let parameter = out.function(out.void);
    out.op(Opcode::Label, &[]);
    for name in odd {
        let ty = out.global(Opcode::TypeStruct, &[out.uint]);
        let pointer = out.global(Opcode::TypePointer, &[6, ty]);
        let variable = out.global(Opcode::Variable, &[pointer, 6]);
        let load = out.op(Opcode::Load, &[ty, variable]);
        out.op(Opcode::IAdd, &[out.uint, parameter, parameter]);
        if !name.is_empty() {
            [ty, variable, load]
                .into_iter()
                .for_each(|id| push(&mut out.head, Opcode::Name, &with_string(&[id], name)));
            push(&mut out.head, Opcode::MemberName, &with_string(&[ty, 0], name));
        }
    }
    out.op(Opcode::Return, &[]);
    out.op(Opcode::FunctionEnd, &[]);
    let (text, after) = round_trip(&out.words());
    assert_eq!(names(&after), names(&out.words()));
    assert!(!text.contains(|it: char| it.is_control() && it != '\n'));
}

#[test]
fn twins_that_a_logical_copy_converts_stay_apart() {
    let mut out = Assembler::new(&[], &[]);
    let length = out.constant(4);
    out.function(out.void);
    out.op(Opcode::Label, &[]);
    for (opcode, operands) in
        [(Opcode::TypeArray, [out.uint, length]), (Opcode::TypeStruct, [out.uint; 2])]
    {
        let twins = [(); 3].map(|()| out.global(opcode, &operands));
        let value = out.global(Opcode::Undef, &[twins[0]]);
        twins[1..].iter().fold(value, |value, &ty| out.op(Opcode::CopyLogical, &[ty, value]));
    }
    out.op(Opcode::Return, &[]);
    out.op(Opcode::FunctionEnd, &[]);
    let after = round_trip(&out.words()).1;
    let counts = [Opcode::TypeArray, Opcode::TypeStruct, Opcode::DecorateString, Opcode::Name]
        .map(|it| count(&after, it));
    assert_eq!(counts, [3, 3, 0, 0]);
}

#[test]
fn groups_are_expanded() {
    let mut out = Assembler::new(&[], &[]);
    let (group, ty) = (out.id(), out.global(Opcode::TypeStruct, &[out.uint; 2]));
    let pointer = out.global(Opcode::TypePointer, &[6, ty]);
    let variables = [(); 2].map(|()| out.global(Opcode::Variable, &[pointer, 6]));
    push(&mut out.head, Opcode::Decorate, &[group, Decoration::RelaxedPrecision.0]);
    push(&mut out.head, Opcode::DecorationGroup, &[group]);
    push(&mut out.head, Opcode::GroupDecorate, &[group, variables[0], variables[1]]);
    push(&mut out.head, Opcode::GroupMemberDecorate, &[group, ty, 1]);
    let after = round_trip(&out.words()).1;
    assert_eq!(
        [Opcode::Decorate, Opcode::MemberDecorate, Opcode::DecorationGroup]
            .map(|it| count(&after, it)),
        [2, 1, 0]
    );
}

#[test]
fn structs_may_point_to_each_other() {
    let mut out = Assembler::new(
        &[Capability::PhysicalStorageBufferAddresses],
        &["SPV_KHR_physical_storage_buffer"],
    );
    let (class, first) = (spirelet_grammar::StorageClass::PhysicalStorageBuffer.0, out.id());
    *out.head.iter_mut().nth_back(1).unwrap() =
        spirelet_grammar::AddressingModel::PhysicalStorageBuffer64.0;
    out.global(Opcode::TypeForwardPointer, &[first, class]);
    let inner = out.global(Opcode::TypeStruct, &[first]);
    let second = out.global(Opcode::TypePointer, &[class, inner]);
    let outer = out.global(Opcode::TypeStruct, &[second, first]);
    push(&mut out.globals, Opcode::TypePointer, &[first, class, outer]);
    for (ty, member) in [(inner, 0), (outer, 0), (outer, 1)] {
        push(
            &mut out.head,
            Opcode::MemberDecorate,
            &[ty, member, Decoration::Offset.0, 8 * member],
        );
    }
    out.function(second);
    out.op(Opcode::Label, &[]);
    let result = out.op(Opcode::Undef, &[second]);
    out.op(Opcode::ReturnValue, &[result]);
    out.op(Opcode::FunctionEnd, &[]);
    let after = round_trip(&out.words()).1;
    assert_eq!([Opcode::TypeStruct, Opcode::TypePointer].map(|it| count(&after, it)), [2, 2]);
}

#[test]
fn an_unknown_non_semantic_set_keeps_its_places_and_references() {
    let mut out =
        Assembler::new(&[], &["SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction"]);
    let (set, later, model) = (out.id(), out.id(), out.head.split_off(out.head.len() - 3));
    push(&mut out.head, Opcode::ExtInstImport, &with_string(&[set], b"NonSemantic.Notes"));
    out.head.extend(model);
    let early = out.global(Opcode::ExtInstWithForwardRefsKHR, &[out.void, set, 1, later]);
    push(&mut out.globals, Opcode::ExtInst, &[out.void, later, set, 2, early, out.uint]);
    let parameter = out.function(out.void);
    out.op(Opcode::Label, &[]);
    let local = out.op(Opcode::ExtInst, &[out.void, set, 3, later, parameter]);
    out.op(Opcode::ExtInst, &[out.void, set, 4, local]);
    out.op(Opcode::Return, &[]);
    out.op(Opcode::FunctionEnd, &[]);
    out.op(Opcode::ExtInst, &[out.void, set, 5, early]);
    let outline = |words: &[u32]| {
        let module = Module::parse(words).unwrap();
        let kept = module
            .insts()
            .filter(|it| it.name().starts_with("OpExtInst") || it.name().starts_with("OpFunction"));
        Vec::from_iter(kept.map(|it| {
            (it.opcode(), it.words().len(), it.get(4).filter(|_| it.opcode() == Opcode::ExtInst))
        }))
    };
    assert_eq!(outline(&round_trip(&out.words()).1), outline(&out.words()));
}

#[test]
fn a_broken_module_shows_its_fault() {
    let mut out = Assembler::new(&[], &[]);
    let (parameter, missing) = (out.function(out.uint), out.id());
    out.op(Opcode::Label, &[]);
    let sum = out.op(Opcode::FAdd, &[out.bool, parameter, missing]);
    out.op(Opcode::ReturnValue, &[sum]);
    out.op(Opcode::FunctionEnd, &[]);
    let text = to_text(&out.words()).unwrap();
    assert!(text.contains("\"spirv.FAdd\"(%arg0, %0) : (i32, none) -> i1"), "{text}");
    let error = to_words(&text).unwrap_err();
    assert!(error.message().contains("which the module does not define"), "{error}");
}
