//! The `cf` dialect: branches between blocks.

use hashbrown::HashSet;
use spirelet_ir::{
    AttrData, Dialect, DialectId, Ir, Op, OpState, Parser, Printer, Result, Syntax, Traits, Type,
};

use crate::form::classes::{BOOL, classes};
use crate::form::{Form, Kind, Property, Text, one};
use crate::shapes::operand_type;

ops! {
    Cf "cf":
    Assert "assert" ASSERT,
    Br "br" BRANCH,
    CondBr "cond_br" CONDITIONAL + TWO_WAY_BRANCH,
    Switch "switch" SWITCH + SWITCH,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Cf, "cf", OPS);

classes! {
    INTEGER "an integer of up to 64 bits"
        |ir, ty| ir.as_int_type(ty).is_some_and(|(width, _)| width <= 64),
}

const ASSERT: Form = Form {
    operands: &[one("arg", BOOL)],
    properties: &[Property::required("msg", Kind::String)],
    text: Text::Template(" $arg, $msg#"),
    ..Form::EMPTY
};

const BRANCH: Form = Form {
    traits: Traits::PURE.and(Traits::TERMINATOR),
    edges: (1, 1),
    text: Text::Template(" ^#"),
    ..Form::EMPTY
};

const CONDITIONAL: Form = Form {
    operands: &[one("condition", BOOL)],
    properties: &[Property::optional("branch_weights", Kind::Ints(Type::I32))],
    edges: (2, 2),
    text: Text::Template(" $condition{ weights($branch_weights)}, ^, ^#"),
    ..BRANCH
};

const CASE_VALUES: Property = Property::optional(
    "case_values",
    Kind::Other("a dense constant", |ir, attr| {
        matches!(ir.attr_data(attr), AttrData::Dense { .. })
    }),
);

const SWITCH: Form = Form {
    operands: &[one("flag", INTEGER)],
    properties: &[CASE_VALUES],
    edges: (1, usize::MAX),
    text: Text::Custom(&Syntax { parse: parse_switch, print: print_switch }),
    rule: Some(check_switch),
    ..BRANCH
};

/// The zero-extended value of each case of a `cf.switch`. Edge 0 is the default, then the cases.
pub fn case_values(ir: &Ir, switch: Op) -> Vec<u64> {
    let values = ir.attr(switch, CASE_VALUES.name).and_then(|values| ir.dense_bits(values));
    values.into_iter().flatten().take(ir.successors(switch).len()).collect()
}

fn parse_switch(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (flag, ty) = (p.operand()?, p.colon_type()?);
    state.operands.push(p.resolve(flag, ty)?);
    [",", "[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    p.edge(state)?;
    let mut values = Vec::new();
    while p.eat(",") {
        values.push(p.integer::<i128>()? as u64);
        p.expect(":")?;
        p.edge(state)?;
    }
    p.expect("]")?;
    if !values.is_empty() {
        let vector = p.ir.vector_type(values.len() as u32, ty);
        state.set_attr(CASE_VALUES.name, p.ir.dense_attr(vector, &values));
    }
    p.attr_dict(state)
}

fn print_switch(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, values) = (p.ir, case_values(p.ir, op));
    let mut edges = ir.edges(op);
    p.text(" ").typed_values(ir.own_operands(op)).text(", [");
    p.newline().text("  default: ").edge(edges.next()?);
    for (&value, edge) in values.iter().zip(edges) {
        p.text(",").newline().text("  ").int(value).text(": ").edge(edge);
    }
    if !values.is_empty() {
        p.newline();
    }
    p.text("]").attr_dict(op, &[CASE_VALUES.name]);
    Some(())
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
