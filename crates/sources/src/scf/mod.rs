//! The `scf` dialect: loops and conditionals that hold their bodies as regions.

mod forall;
mod parallel;
mod syntax;

use spirelet_form::SlotType::Same;
use spirelet_form::{ANY, Content, Form, Habitat, Notation, Property, many, one};
use spirelet_ir::{Dialect, DialectId, Ir, Op, Result, Traits, Type, Types};

pub use forall::forall_bounds;
use forall::{FORALL, IN_PARALLEL};
use parallel::{PARALLEL, REDUCE, REDUCE_RETURN};

use crate::cf::check_cases;
use crate::classes::{BOOL, INDEX, INT_OR_INDEX};
use crate::regions::{
    check_arguments, check_block, check_body, check_branches, check_loop, check_types, check_yield,
};
use crate::shapes::{dense_list, operand_type};

ops! {
    Scf "scf":
    Condition "condition" CONDITION,
    ExecuteRegion "execute_region" EXECUTE_REGION,
    For "for" FOR,
    Forall "forall" FORALL,
    If "if" IF,
    IndexSwitch "index_switch" INDEX_SWITCH,
    InParallel "forall.in_parallel" IN_PARALLEL + NO_TERMINATOR,
    Parallel "parallel" PARALLEL,
    Reduce "reduce" REDUCE,
    ReduceReturn "reduce.return" REDUCE_RETURN,
    While "while" WHILE,
    Yield "yield" YIELD,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Scf, "scf", &OPS);

/// An op that has the effects of its one region, and returns what that yields.
pub(crate) const STRUCTURED: Form = Form {
    traits: Traits::RECURSIVE_EFFECTS,
    results: &[many("results", ANY)],
    regions: (1, 1),
    ..Form::EMPTY
};

const FOR: Form = Form {
    operands: &[
        one("lowerBound", INT_OR_INDEX),
        one("upperBound", Same("lowerBound")),
        one("step", Same("lowerBound")),
        many("initArgs", ANY),
    ],
    properties: &[Property::flag("unsignedCmp")],
    text: Notation::Custom(&syntax::FOR),
    rule: Some(|ir, op| check_loop(ir, op, operand_type(ir, op, 0), &ir.operands(op)[3..], Yield)),
    ..STRUCTURED
};

const IF: Form = Form {
    operands: &[one("condition", BOOL)],
    regions: (2, 2),
    text: Notation::Custom(&syntax::IF),
    rule: Some(|ir, op| check_branches(ir, op, Yield)),
    ..STRUCTURED
};

const WHILE: Form = Form {
    operands: &[many("inits", ANY)],
    regions: (2, 2),
    text: Notation::Custom(&syntax::WHILE),
    rule: Some(check_while),
    ..STRUCTURED
};

const INDEX_SWITCH: Form = Form {
    operands: &[one("arg", INDEX)],
    properties: &[Property::required("cases", Content::Ints(Type::I64))],
    regions: (1, usize::MAX),
    text: Notation::Custom(&syntax::INDEX_SWITCH),
    rule: Some(|ir, op| {
        check_cases(ir, op, case_values(ir, op).to_vec(), ir.regions(op).len() - 1)?;
        ir.regions(op).iter().try_for_each(|&region| check_body(ir, op, region, &[], Yield))
    }),
    ..STRUCTURED
};

const EXECUTE_REGION: Form = Form {
    properties: &[Property::flag("no_inline")],
    text: Notation::Custom(&syntax::EXECUTE_REGION),
    rule: Some(check_execute_region),
    ..STRUCTURED
};

const YIELD: Form =
    Form { home: Habitat::Parent(&[For, If, While, IndexSwitch, ExecuteRegion]), ..Form::YIELD };

const CONDITION: Form = Form {
    operands: &[one("condition", BOOL), many("args", ANY)],
    text: Notation::Template("($condition)#{ $args : &args}"),
    home: Habitat::Parent(&[While]),
    ..Form::YIELD
};

/// The value of each case of an `scf.index_switch`. Region 0 is the default, then the cases.
pub fn case_values(ir: &Ir, switch: Op) -> &[i64] {
    dense_list(ir, switch, "cases")
}

fn check_while(ir: &Ir, op: Op) -> Result<()> {
    let (initial, results): (Types, Types) =
        (ir.operand_types(op).collect(), ir.result_types(op).collect());
    let condition = check_block(ir, op, ir.regions(op)[0], &initial, Condition)?;
    let passed = ir.operands(condition).get(1..).unwrap_or_default();
    check_types(ir, condition, ("passes", passed), ("the loop returns", &results))?;
    let end = check_block(ir, op, ir.regions(op)[1], &results, Yield)?;
    check_types(ir, end, ("yields", ir.operands(end)), ("the loop starts with", &initial))
}

fn check_execute_region(ir: &Ir, op: Op) -> Result<()> {
    let entry = ir.body(op).ok_or_else(|| ir.error(op, "needs at least one block"))?;
    check_arguments(ir, op, entry, &[])?;
    let ends = ir.blocks(ir.regions(op)[0]).iter().filter_map(|&block| ir.terminator(block));
    ends.filter(|&end| ir.kind(end) == Yield).try_for_each(|end| check_yield(ir, end, op))
}
