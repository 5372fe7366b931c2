//! The tables, gathered at compile time into one array by instruction.

mod arithmetic;
mod atomic;
mod conversion;
mod glsl;
mod group;
mod logic;
mod opencl;

use spirelet_grammar::Instruction;

use crate::rule::TypeRule;

const TABLES: &[&[TypeRule]] = &[
    arithmetic::ROWS,
    atomic::ROWS,
    conversion::ROWS,
    glsl::ROWS,
    group::ROWS,
    logic::ROWS,
    opencl::ROWS,
];

const BY_INSTRUCTION: &[Option<&TypeRule>; Instruction::COUNT] = &{
    let mut rules = [None; Instruction::COUNT];
    let mut tables = TABLES;
    while let [mut rows, ref later @ ..] = *tables {
        while let [row, rest @ ..] = rows {
            let mut index = 0;
            while let Some(member) = row.members.get(index) {
                assert!(rules[member.index()].is_none(), "an instruction has two rows");
                rules[member.index()] = Some(row);
                index += 1;
            }
            rows = rest;
        }
        tables = later;
    }
    rules
};

/// The rule of an instruction that computes with numbers or booleans.
pub const fn type_rule(instruction: Instruction) -> Option<&'static TypeRule> {
    BY_INSTRUCTION[instruction.index()]
}
