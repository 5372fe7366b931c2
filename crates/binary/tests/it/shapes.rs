//! What only a binary can say: odd names, twins, groups, and debug info in odd places.

use spirelet_grammar::{
    AddressingModel, Capability, Decoration, LinkageType, MemoryModel, Opcode, StorageClass,
};
use spirelet_words::{Id, Inst, Module};

use crate::assemble::{Assembler, push, with_string};
use crate::trip::{count, round_trip, to_text, to_words};

const PHYSICAL: u32 = StorageClass::PhysicalStorageBuffer.0;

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
    let mut out = with_addresses(&[]);
    let (class, first) = (PHYSICAL, out.id());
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
    use_type(&mut out, second);
    let after = round_trip(&out.words()).1;
    assert_eq!([Opcode::TypeStruct, Opcode::TypePointer].map(|it| count(&after, it)), [2, 2]);
}

#[test]
fn an_unknown_non_semantic_set_keeps_its_places_and_references() {
    let mut out =
        Assembler::new(&[], &["SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction"]);
    let (set, later) = (out.import(b"NonSemantic.Notes"), out.id());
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

/// A library with physical pointers.
fn with_addresses(more: &[Capability]) -> Assembler {
    let capabilities = [&[Capability::PhysicalStorageBufferAddresses], more].concat();
    let mut out = Assembler::new(&capabilities, &["SPV_KHR_physical_storage_buffer"]);
    *out.head.iter_mut().nth_back(1).unwrap() = AddressingModel::PhysicalStorageBuffer64.0;
    out
}

/// Adds a function that returns an undefined `ty`, and so keeps that type in use.
fn use_type(out: &mut Assembler, ty: Id) {
    out.function(ty);
    out.op(Opcode::Label, &[]);
    let result = out.op(Opcode::Undef, &[ty]);
    out.op(Opcode::ReturnValue, &[result]);
    out.op(Opcode::FunctionEnd, &[]);
}

#[test]
fn a_cycle_is_broken_at_a_pointer_to_a_struct() {
    let mut out = with_addresses(&[]);
    let (to_table, length) = (out.id(), out.constant(2));
    out.global(Opcode::TypeForwardPointer, &[to_table, PHYSICAL]);
    let row = out.global(Opcode::TypeStruct, &[to_table]);
    let rows = out.global(Opcode::TypeArray, &[row, length]);
    let to_rows = out.global(Opcode::TypePointer, &[PHYSICAL, rows]);
    let table = out.global(Opcode::TypeStruct, &[to_rows]);
    push(&mut out.globals, Opcode::TypePointer, &[to_table, PHYSICAL, table]);
    use_type(&mut out, row);
    assert_eq!(count(&round_trip(&out.words()).1, Opcode::TypeForwardPointer), 1);
}

#[test]
fn the_address_of_narrow_data_is_a_forward_pointer() {
    let mut out = with_addresses(&[Capability::StorageBuffer16BitAccess]);
    let (address, short) = (out.id(), out.global(Opcode::TypeInt, &[16, 0]));
    out.global(Opcode::TypeForwardPointer, &[address, PHYSICAL]);
    let data = out.global(Opcode::TypeStruct, &[short]);
    push(&mut out.head, Opcode::MemberDecorate, &[data, 0, Decoration::Offset.0, 0]);
    push(&mut out.globals, Opcode::TypePointer, &[address, PHYSICAL, data]);
    use_type(&mut out, address);
    assert_eq!(count(&round_trip(&out.words()).1, Opcode::TypeForwardPointer), 1);
}

#[test]
fn remarks_stay_among_parameters_and_after_a_declaration() {
    let mut out = Assembler::new(&[], &["SPV_KHR_non_semantic_info"]);
    // Only debug info may stand there, and a later revision of it may take any operands.
    let name = b"NonSemantic.Shader.DebugInfo.999";
    let set = out.import(name);
    let ty = out.global(Opcode::TypeFunction, &[out.void, out.uint, out.uint]);
    let declared = out.op(Opcode::Function, &[out.void, 0, ty]);
    let mut linkage = with_string(&[declared, Decoration::LinkageAttributes.0], b"outside");
    linkage.push(LinkageType::Import.0);
    push(&mut out.head, Opcode::Decorate, &linkage);
    out.op(Opcode::FunctionParameter, &[out.uint]);
    out.op(Opcode::FunctionParameter, &[out.uint]);
    out.op(Opcode::FunctionEnd, &[]);
    out.op(Opcode::ExtInst, &[out.void, set, 901, declared]);
    let mut subject = out.op(Opcode::Function, &[out.void, 0, ty]);
    for _ in 0..2 {
        out.op(Opcode::ExtInst, &[out.void, set, 902, subject]);
        subject = out.op(Opcode::FunctionParameter, &[out.uint]);
    }
    out.op(Opcode::ExtInst, &[out.void, set, 903, subject]);
    out.op(Opcode::Label, &[]);
    out.op(Opcode::Return, &[]);
    out.op(Opcode::FunctionEnd, &[]);
    let code = |words: &[u32]| {
        let module = Module::parse(words).unwrap();
        Vec::from_iter(module.insts().map(Inst::opcode).skip_while(|&it| it != Opcode::Function))
    };
    assert_eq!(code(&round_trip(&out.words()).1), code(&out.words()));
}

#[test]
fn a_decorated_undef_in_a_function_gives_the_same_text_twice() {
    let mut out = Assembler::new(&[], &[]);
    out.function(out.uint);
    out.op(Opcode::Label, &[]);
    let undef = out.op(Opcode::Undef, &[out.uint]);
    push(&mut out.head, Opcode::Decorate, &[undef, Decoration::RelaxedPrecision.0]);
    out.op(Opcode::ReturnValue, &[undef]);
    out.op(Opcode::FunctionEnd, &[]);
    assert_eq!(count(&round_trip(&out.words()).1, Opcode::Decorate), 1);
}

#[test]
fn a_kernel_block_follows_its_dominator_whatever_names_it_as_a_merge() {
    let mut out = Assembler::new(&[], &[]);
    out.head[1] = Capability::Kernel.0;
    *out.head.last_mut().unwrap() = MemoryModel::OpenCL.0;
    let condition = out.global(Opcode::ConstantTrue, &[out.bool]);
    let [first, second, exit] = [(); 3].map(|()| out.id());
    out.function(out.void);
    out.op(Opcode::Label, &[]);
    out.op(Opcode::SelectionMerge, &[second, 0]);
    out.op(Opcode::BranchConditional, &[condition, first, first]);
    out.label(first);
    out.op(Opcode::Branch, &[second]);
    out.label(second);
    out.op(Opcode::BranchConditional, &[condition, first, exit]);
    out.label(exit);
    out.op(Opcode::Return, &[]);
    out.op(Opcode::FunctionEnd, &[]);
    round_trip(&out.words());
}
