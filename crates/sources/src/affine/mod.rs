//! The `affine` dialect: indices, loop bounds and accesses that are given by affine maps.

mod basis;
mod parallel;
mod syntax;

use spirelet_form::{ANY, Content, Form, Habitat, Notation, Property, many, one};
use spirelet_ir::{AffineMap, AttrData, Dialect, DialectId, Ir, Op, Result, Traits, Type, Value};

use basis::{DELINEARIZE, LINEARIZE};
use parallel::PARALLEL;
pub use parallel::{Axis, axes, reductions};

use crate::classes::{INDEX, MEMREF, VECTOR, element_of};
use crate::memref::HINTS;
use crate::regions::{check_branches, check_loop};
use crate::shapes::{check_rank, map_in, operand_type, rank};
use crate::{operands, scf};

ops! {
    Affine "affine":
    Apply "apply" APPLY,
    DelinearizeIndex "delinearize_index" DELINEARIZE,
    For "for" FOR,
    If "if" IF,
    LinearizeIndex "linearize_index" LINEARIZE,
    Load "load" LOAD + READS,
    Max "max" EXTREME,
    Min "min" EXTREME,
    Parallel "parallel" PARALLEL,
    Prefetch "prefetch" PREFETCH,
    Store "store" STORE,
    VectorLoad "vector_load" VECTOR_LOAD + READS,
    VectorStore "vector_store" VECTOR_STORE,
    Yield "yield" YIELD,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Affine, "affine", &OPS);

const EXTREME: Form = Form {
    traits: Traits::PURE,
    operands: &[many("indices", INDEX)],
    results: &[one("result", INDEX)],
    properties: &[Property::required("map", Content::MAP)],
    text: Notation::Custom(&syntax::APPLY),
    rule: Some(|ir, op| check_choice(ir, op, applied(ir, op))),
    ..Form::EMPTY
};

const APPLY: Form = Form {
    rule: Some(|ir, op| {
        let found = check_inputs(ir, op, applied(ir, op))?;
        require!(found == 1, ir, op, "needs a map with one result, but it has {found}");
        Ok(())
    }),
    ..EXTREME
};

const STORE: Form = Form {
    operands: &[one("value", element_of("memref")), one("memref", MEMREF), many("indices", INDEX)],
    properties: EXTREME.properties,
    text: Notation::Custom(&syntax::ACCESS),
    rule: Some(check_access),
    ..Form::EMPTY
};

const LOAD: Form = Form {
    operands: &[one("memref", MEMREF), many("indices", INDEX)],
    results: &[one("result", element_of("memref"))],
    ..STORE
};

const PREFETCH: Form = Form {
    operands: LOAD.operands,
    properties: &[HINTS[0], HINTS[1], HINTS[2], EXTREME.properties[0]],
    ..STORE
};

const VECTOR_STORE: Form = Form {
    operands: &[one("value", VECTOR), one("memref", MEMREF), many("indices", INDEX)],
    rule: Some(check_vector_access),
    ..STORE
};

const VECTOR_LOAD: Form =
    Form { operands: LOAD.operands, results: &[one("result", VECTOR)], ..VECTOR_STORE };

const FOR: Form = Form {
    operands: &[
        many("lowerBoundOperands", INDEX),
        many("upperBoundOperands", INDEX),
        many("inits", ANY),
    ],
    properties: &[
        Property::required("lowerBoundMap", Content::MAP),
        Property::required("upperBoundMap", Content::MAP),
        Property::required("step", Content::Int(Type::INDEX)),
    ],
    text: Notation::Custom(&syntax::FOR),
    rule: Some(check_for),
    ..scf::STRUCTURED
};

const SET: Content = Content::Other("an affine set", |ir, attr| {
    matches!(ir.attr_data(attr), AttrData::AffineSet(_))
});

const IF: Form = Form {
    operands: EXTREME.operands,
    properties: &[Property::required("condition", SET)],
    regions: (2, 2),
    text: Notation::Custom(&syntax::IF),
    rule: Some(|ir, op| {
        check_inputs(ir, op, condition(ir, op).map(|condition| condition.0))?;
        check_branches(ir, op, Yield)
    }),
    ..scf::STRUCTURED
};

const YIELD: Form = Form { home: Habitat::Parent(&[For, If, Parallel]), ..Form::YIELD };

/// An affine map with the values that it is applied to.
#[derive(Clone, Copy, Debug)]
pub struct Applied<'a> {
    /// The map.
    pub map: &'a AffineMap,
    /// A value for each of its dimensions, then for each of its symbols.
    pub inputs: &'a [Value],
}

/// The range of an `affine.for`.
#[derive(Clone, Copy, Debug)]
pub struct LoopBounds<'a> {
    /// The loop starts at the greatest of these results.
    pub lower: Applied<'a>,
    /// The loop ends before the least of these results.
    pub upper: Applied<'a>,
    /// The distance between two values of the counter, which is positive.
    pub step: i64,
}

/// The map and the indices of an `affine` op that has no region and is no yield.
pub fn applied(ir: &Ir, op: Op) -> Option<Applied<'_>> {
    map_over(ir, op, "map", "indices")
}

/// What an `affine.apply`, `affine.min` or `affine.max` gives for these values of its operands.
pub fn evaluate(ir: &Ir, op: Op, inputs: &[i64]) -> Option<i64> {
    let map = applied(ir, op)?.map;
    let (dims, symbols) = inputs.split_at_checked(map.dims as usize)?;
    let results = map.results.iter().map(|it| it.evaluate(dims, symbols));
    let results = results.collect::<Option<Vec<i64>>>()?.into_iter();
    if ir.kind(op) == Max { results.max() } else { results.min() }
}

/// The range of an `affine.for`. Its initial values are the operand group `inits`.
pub fn loop_bounds(ir: &Ir, op: Op) -> Option<LoopBounds<'_>> {
    Some(LoopBounds {
        lower: map_over(ir, op, "lowerBoundMap", "lowerBoundOperands")?,
        upper: map_over(ir, op, "upperBoundMap", "upperBoundOperands")?,
        step: ir.as_int(ir.attr(op, "step")?)?,
    })
}

/// The constraints of an `affine.if`, and for each whether it must be zero, or else at least zero.
pub fn condition(ir: &Ir, op: Op) -> Option<(Applied<'_>, &[bool])> {
    let AttrData::AffineSet(set) = ir.attr_data(ir.attr(op, "condition")?) else { return None };
    Some((Applied { map: &set.constraints, inputs: ir.operands(op) }, &set.equalities))
}

fn map_over<'a>(ir: &'a Ir, op: Op, property: &str, slot: &str) -> Option<Applied<'a>> {
    Some(Applied { map: map_in(ir, op, property)?, inputs: operands(ir, op, slot) })
}

/// Checks that a map has a value for each input, and returns how many results it has.
fn check_inputs(ir: &Ir, op: Op, applied: Option<Applied<'_>>) -> Result<usize> {
    let Some(Applied { map, inputs }) = applied else { return Ok(0) };
    let (given, wanted) = (inputs.len(), (map.dims + map.symbols) as usize);
    require!(given == wanted, ir, op, "gives {given} values to a map that takes {wanted}");
    Ok(map.results.len())
}

/// Checks a map whose least or greatest result is taken.
fn check_choice(ir: &Ir, op: Op, applied: Option<Applied<'_>>) -> Result<()> {
    require!(check_inputs(ir, op, applied)? > 0, ir, op, "needs a map with at least one result");
    Ok(())
}

fn check_access(ir: &Ir, op: Op) -> Result<()> {
    let count = check_inputs(ir, op, applied(ir, op))?;
    check_rank(ir, op, ir.type_of(operands(ir, op, "memref")[0]), count)
}

fn check_vector_access(ir: &Ir, op: Op) -> Result<()> {
    let (memref, vector) = (ir.type_of(operands(ir, op, "memref")[0]), moved_type(ir, op));
    let fits = ir.element_type(memref) == ir.element_type(vector);
    require!(fits, ir, op, "needs a vector of the memref's elements");
    require!(rank(ir, vector) <= rank(ir, memref), ir, op, "has more axes than its memref");
    check_access(ir, op)
}

/// The type of what is loaded or stored.
fn moved_type(ir: &Ir, op: Op) -> Type {
    ir.result_type(op).unwrap_or_else(|| operand_type(ir, op, 0))
}

fn check_for(ir: &Ir, op: Op) -> Result<()> {
    if let Some(LoopBounds { lower, upper, step }) = loop_bounds(ir, op) {
        check_choice(ir, op, Some(lower))?;
        check_choice(ir, op, Some(upper))?;
        require!(step > 0, ir, op, "needs a positive step, but has {step}");
    }
    check_loop(ir, op, Type::INDEX, operands(ir, op, "inits"), Yield)
}
