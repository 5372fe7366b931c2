//! The `cf` dialect: branches between blocks.

use hashbrown::HashSet;
use spirelet_form::{Content, Form, Notation, Property, classes, one, parse_switch, print_switch};
use spirelet_ir::{Dialect, DialectId, Ir, Op, Result, Syntax, Traits, Type};

use crate::classes::BOOL;
use crate::shapes::operand_type;

ops! {
    Cf "cf":
    Assert "assert" ASSERT,
    Br "br" BRANCH,
    CondBr "cond_br" CONDITIONAL + TWO_WAY_BRANCH,
    Switch "switch" SWITCH + SWITCH,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Cf, "cf", &OPS);

classes! {
    INTEGER "an integer of up to 64 bits"
        |ir, ty| ir.as_int_type(ty).is_some_and(|(width, _)| width <= 64),
}

const ASSERT: Form = Form {
    operands: &[one("arg", BOOL)],
    properties: &[Property::required("msg", Content::String)],
    text: Notation::Template(" $arg, $msg#"),
    ..Form::EMPTY
};

const BRANCH: Form = Form {
    traits: Traits::PURE.and(Traits::TERMINATOR),
    edges: (1, 1),
    text: Notation::Template(" ^#"),
    ..Form::EMPTY
};

const CONDITIONAL: Form = Form {
    operands: &[one("condition", BOOL)],
    properties: &[Property::optional("branch_weights", Content::Ints(Type::I32))],
    edges: (2, 2),
    text: Notation::Template(" $condition{ weights($branch_weights)}, ^, ^#"),
    ..BRANCH
};

const CASE_VALUES: Property = Property::optional("case_values", Content::DENSE);

const SWITCH: Form = Form {
    operands: &[one("flag", INTEGER)],
    properties: &[CASE_VALUES],
    edges: (1, usize::MAX),
    text: Notation::Custom(&Syntax {
        parse: |p, state| parse_switch(p, state, &CASE_VALUES),
        print: |p, op| print_switch(p, op, &CASE_VALUES),
    }),
    rule: Some(check_switch),
    ..BRANCH
};

/// The zero-extended value of each case of a `cf.switch`. Edge 0 is the default, then the cases.
pub fn case_values(ir: &Ir, switch: Op) -> Vec<u64> {
    let values = ir.attr(switch, CASE_VALUES.name).and_then(|values| ir.dense_bits(values));
    values.into_iter().flatten().take(ir.successors(switch).len()).collect()
}

fn check_switch(ir: &Ir, op: Op) -> Result<()> {
    let listed = ir.attr(op, CASE_VALUES.name).and_then(|values| ir.attr_type(values));
    let agrees = listed.is_none_or(|ty| ir.element_type(ty) == operand_type(ir, op, 0));
    require!(agrees, ir, op, "needs case values of the type of its flag");
    check_cases(ir, op, case_values(ir, op), ir.successors(op).len() - 1)
}

/// Checks that a switch has one value for each of its cases, and none twice.
pub(crate) fn check_cases<T>(ir: &Ir, op: Op, values: Vec<T>, cases: usize) -> Result<()>
where
    T: Copy + Eq + std::hash::Hash + std::fmt::Display,
{
    require!(values.len() == cases, ir, op, "needs one value for each of its {cases} cases");
    let mut seen = HashSet::new();
    for value in values {
        require!(seen.insert(value), ir, op, "has two cases for {value}");
    }
    Ok(())
}
