//! Folding, on binaries written word by word. Settings are tested through the command line.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use spirelet_grammar::{Decoration, MAGIC, Opcode as Op, Version};
use spirelet_specialize::{ConstantValues, Freeze, specialize};
use spirelet_words::{Id, Module};

const UINT: Id = 1;
const PAIR: Id = 2;
const SHORT: Id = 3;
const BOOL: Id = 4;
const NESTED: Id = 5;
/// Specialization constants 0 and 1, which are 6 and 0 by default.
const A: Id = 6;
const B: Id = 7;
/// The vector of `A` and `B`.
const AB: Id = 8;
const NULL: Id = 9;

/// A binary with the declarations above, and then `operations` with ids from 10.
fn binary(second_id: u32, operations: &[(Id, Op, &[u32])]) -> Vec<u32> {
    let mut words = vec![MAGIC, Version::V1_4.word(), 0, 10 + operations.len() as u32, 0];
    let mut add = |opcode: Op, operands: &[u32]| {
        words.push((operands.len() as u32 + 1) << 16 | u32::from(opcode.0));
        words.extend(operands);
    };
    add(Op::Decorate, &[A, Decoration::SpecId.0, 0]);
    add(Op::Decorate, &[B, Decoration::SpecId.0, second_id]);
    add(Op::TypeInt, &[UINT, 32, 0]);
    add(Op::TypeVector, &[PAIR, UINT, 2]);
    add(Op::TypeInt, &[SHORT, 16, 1]);
    add(Op::TypeBool, &[BOOL]);
    add(Op::TypeStruct, &[NESTED, UINT, PAIR]);
    add(Op::SpecConstant, &[UINT, A, 6]);
    add(Op::SpecConstant, &[UINT, B, 0]);
    add(Op::SpecConstantComposite, &[PAIR, AB, A, B]);
    add(Op::ConstantNull, &[NESTED, NULL]);
    for (id, &(ty, opcode, operands)) in (10..).zip(operations) {
        add(Op::SpecConstantOp, &[&[ty, id, opcode.0.into()], operands].concat());
    }
    words
}

fn specialized(words: &[u32], settings: &[&str], freeze: Freeze) -> Result<Vec<u32>, String> {
    let settings = Vec::from_iter(settings.iter().map(|it| it.parse().unwrap()));
    let outcome = specialize(&Module::parse(words).unwrap(), &settings, freeze);
    outcome.map(|it| it.words).map_err(|it| it.message)
}

fn lanes(words: &[u32], id: Id) -> Vec<u64> {
    ConstantValues::new(&Module::parse(words).unwrap()).lanes(id).unwrap()
}

fn still_special(words: &[u32]) -> Vec<Id> {
    let module = Module::parse(words).unwrap();
    module.insts().filter(|it| it.name().starts_with("OpSpec")).map(|it| it.word(2)).collect()
}

#[test]
fn composites_are_built_and_taken_apart() {
    let words = binary(
        1,
        &[
            (PAIR, Op::IMul, &[AB, AB]),
            (PAIR, Op::VectorShuffle, &[AB, 10, 2, 1]),
            (NESTED, Op::CompositeInsert, &[A, NULL, 1, 1]),
            (PAIR, Op::CompositeExtract, &[12, 1]),
            (BOOL, Op::ULessThan, &[A, B]),
            (PAIR, Op::Select, &[14, 11, 13]),
        ],
    );
    assert_eq!([11, 13, 15].map(|id| lanes(&words, id)), [[36, 0], [0, 6], [0, 6]]);
    let frozen = specialized(&words, &["1=7"], Freeze::All).unwrap();
    assert_eq!(still_special(&frozen), []);
    assert_eq!(lanes(&frozen, 15), [36, 7]);
    assert!(Module::parse(&frozen).unwrap().all_decorations().is_empty());
}

#[test]
fn only_what_depends_on_given_constants_alone_is_folded() {
    let words = binary(1, &[(UINT, Op::IAdd, &[A, A]), (UINT, Op::IAdd, &[10, B])]);
    let given = specialized(&words, &["0=4"], Freeze::Given).unwrap();
    assert_eq!((still_special(&given), lanes(&given, 10)), (vec![B, AB, 11], vec![8]));
    let defaults = specialized(&words, &["0=4"], Freeze::Nothing).unwrap();
    assert_eq!((still_special(&defaults), lanes(&defaults, 10)), (still_special(&words), vec![8]));
}

#[test]
fn a_narrow_signed_result_fills_its_word() {
    let words = binary(1, &[(UINT, Op::SNegate, &[A]), (SHORT, Op::SConvert, &[10])]);
    let frozen = specialized(&words, &[], Freeze::All).unwrap();
    assert_eq!(Module::parse(&frozen).unwrap().def(11).unwrap().word(3), -6_i32 as u32);
}

#[test]
fn a_division_by_zero_stops_nothing_else_from_folding() {
    let words = binary(
        1,
        &[(UINT, Op::UDiv, &[A, B]), (BOOL, Op::IEqual, &[B, B]), (UINT, Op::Select, &[11, A, 10])],
    );
    assert_eq!(lanes(&words, 12), [6]);
}

#[test]
fn one_id_with_two_defaults_needs_a_value_to_be_frozen() {
    let words = binary(0, &[]);
    assert!(specialized(&words, &[], Freeze::All).unwrap_err().contains("the defaults 6 and 0"));
    assert_eq!(lanes(&specialized(&words, &["0=3"], Freeze::All).unwrap(), AB), [3, 3]);
}
