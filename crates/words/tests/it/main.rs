//! Reads small binaries, whole and damaged.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use spirelet_grammar::{Decoration, MAGIC, Opcode, OperandKind};
use spirelet_words::{Header, Module, Type, from_bytes, to_bytes};

type Line<'a> = (Opcode, &'a [u32]);

fn binary(lines: &[Line<'_>]) -> Vec<u32> {
    let mut words = vec![MAGIC, 0x0001_0300, 0, 20, 0];
    for (opcode, operands) in lines {
        words.push((operands.len() as u32 + 1) << 16 | u32::from(opcode.0));
        words.extend(*operands);
    }
    words
}

fn error(lines: &[Line<'_>]) -> String {
    Module::parse(&binary(lines)).unwrap_err().to_string()
}

fn last_operands(lines: &[Line<'_>]) -> Vec<(OperandKind, u64, usize)> {
    let words = binary(lines);
    let module = Module::parse(&words).unwrap();
    module
        .operands(module.insts().last().unwrap())
        .iter()
        .map(|o| (o.kind, o.number(), o.slot))
        .collect()
}

fn with_string(before: &[u32], text: &[u8]) -> Vec<u32> {
    let mut bytes = text.to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    before
        .iter()
        .copied()
        .chain(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)))
        .collect()
}

#[test]
fn both_byte_orders_give_the_same_words() {
    let words = binary(&[(Opcode::TypeVoid, &[1])]);
    let big: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(from_bytes(&big).unwrap(), words);
    assert_eq!(from_bytes(&to_bytes(&words)).unwrap(), words);
}

#[test]
fn other_files_are_named() {
    for (bytes, expected) in [
        (&b""[..], "empty"),
        (b"#version 450", "GLSL"),
        (b"  OpCapability Shader", "spirv-as"),
        (b"spirv.module Logical", "spirelet export"),
        (b"\x7fELF", "0x464c457f"),
        (b"\x03\x02\x23\x07\x00", "cut short"),
    ] {
        let message = from_bytes(bytes).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_cut_inside_an_instruction_is_an_error() {
    let words = binary(&[(Opcode::TypeInt, &[1, 32, 0])]);
    for length in (0..words.len()).filter(|&length| length != Header::WORDS) {
        assert!(Module::parse(&words[..length]).unwrap_err().message.contains("cut short"));
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    assert_eq!(error(&[(Opcode(9), &[])]), "word 5: unknown opcode 9");
    assert_eq!(
        error(&[(Opcode::Capability, &[999])]),
        "word 5 (OpCapability): Capability has no value 999"
    );
    let void: Line<'_> = (Opcode::TypeVoid, &[1]);
    assert_eq!(error(&[void, void]), "word 7 (OpTypeVoid): %1 is defined twice: first at word 5");
    assert!(error(&[(Opcode::TypeVoid, &[20])]).contains("below the bound 20"));
    assert!(error(&[(Opcode::TypeVoid, &[1, 2])]).contains("end after 2 words"));
    assert!(error(&[(Opcode::TypeInt, &[1, 32])]).contains("`signedness`"));
    assert!(error(&[(Opcode::Name, &[1, u32::MAX])]).contains("no zero byte"));
}

#[test]
fn literals_take_their_width_from_their_type() {
    let long: [Line<'_>; 2] = [(Opcode::TypeInt, &[1, 64, 0]), (Opcode::Constant, &[1, 2, 5, 1])];
    assert_eq!(
        last_operands(&long),
        [(OperandKind::LiteralContextDependentNumber, 5 + (1 << 32), 0)]
    );
    let switch = last_operands(&[long[0], long[1], (Opcode::Switch, &[2, 3, 0, 1, 4])]);
    assert_eq!(
        switch[2..],
        [(OperandKind::LiteralInteger, 1 << 32, 2), (OperandKind::IdRef, 4, 2)]
    );
}

#[test]
fn mask_parameters_follow_in_bit_order() {
    let store = last_operands(&[(Opcode::Store, &[1, 2, 0b1010, 16, 3])]);
    assert_eq!(store[3..], [(OperandKind::LiteralInteger, 16, 2), (OperandKind::IdScope, 3, 2)]);
}

#[test]
fn embedded_instructions_use_their_own_grammar() {
    let extract = last_operands(&[(
        Opcode::SpecConstantOp,
        &[1, 2, Opcode::CompositeExtract.0.into(), 3, 0],
    )]);
    assert_eq!(extract[1..], [(OperandKind::IdRef, 3, 1), (OperandKind::LiteralInteger, 0, 2)]);
    let call: Line<'_> = (Opcode::ExtInst, &[2, 3, 1, 500, 4]);
    let unknown =
        last_operands(&[(Opcode::ExtInstImport, &with_string(&[1], b"NonSemantic.Mine")), call]);
    assert_eq!(unknown[2], (OperandKind::IdRef, 4, 2));
    let debug = with_string(&[1], b"NonSemantic.Shader.DebugInfo.102");
    let longer =
        last_operands(&[(Opcode::ExtInstImport, &debug), (Opcode::ExtInst, &[2, 3, 1, 0, 4])]);
    assert_eq!(longer[2], (OperandKind::IdRef, 4, 2));
    let glsl = with_string(&[1], b"GLSL.std.450");
    assert!(
        error(&[(Opcode::ExtInstImport, &glsl), call])
            .contains("GLSL.std.450 has no instruction 500")
    );
}

#[test]
fn queries_see_through_groups_and_escape_names() {
    let words = binary(&[
        (Opcode::Name, &with_string(&[3], b"a\n\xff")),
        (Opcode::Decorate, &[1, Decoration::Offset.0, 8]),
        (Opcode::DecorationGroup, &[1]),
        (Opcode::GroupMemberDecorate, &[1, 3, 1]),
        (Opcode::TypeInt, &[2, 8, 1]),
        (Opcode::TypeStruct, &[3, 2, 2]),
        (Opcode::Constant, &[2, 4, u32::MAX]),
    ]);
    let module = Module::parse(&words).unwrap();
    assert_eq!(module.name(3).unwrap().to_string(), r"a\n\xff");
    assert_eq!(module.member_decoration(3, 1, Decoration::Offset), Some(8));
    assert_eq!(module.member_decoration(3, 0, Decoration::Offset), None);
    assert_eq!(module.ty(3), Type::Struct { members: &[2, 2] });
    assert_eq!((module.ty(4), module.ty(u32::MAX)), (Type::None, Type::None));
    assert_eq!(module.int_constant(4), Some(255));
}
