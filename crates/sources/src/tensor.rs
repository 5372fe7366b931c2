//! The `tensor` dialect: arrays that are values.

use spirelet_form::SlotType::Same;
use spirelet_form::{Form, Notation, many, one};
use spirelet_ir::{Dialect, DialectId};

use crate::classes::{ANY_TENSOR, INDEX, TENSOR, element_of};
use crate::memref;
use crate::shapes::{
    agree, cast_types, check_cast, check_dynamic_sizes, check_element_count, check_indices,
    check_same_element,
};
use crate::table::{name_by_op, name_by_slot};

ops! {
    Tensor "tensor":
    Cast "cast" CAST,
    Dim "dim" DIM,
    Empty "empty" EMPTY,
    Extract "extract" EXTRACT,
    FromElements "from_elements" FROM_ELEMENTS,
    Insert "insert" INSERT,
    Splat "splat" SPLAT,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Tensor, "tensor", &OPS);

const CAST: Form = Form {
    operands: &[one("source", ANY_TENSOR)],
    results: &[one("result", ANY_TENSOR)],
    rule: Some(|ir, op| {
        let (from, to) = cast_types(ir, op);
        check_same_element(ir, op)?;
        check_cast(ir, op, agree(ir, from, to), "their shapes differ")
    }),
    ..memref::CAST
};

const DIM: Form =
    Form { operands: &[one("source", ANY_TENSOR), one("index", INDEX)], ..memref::DIM };

const EMPTY: Form = Form {
    operands: &[many("dynamicSizes", INDEX)],
    results: &[one("result", TENSOR)],
    text: Notation::Template("($dynamicSizes)# : &result"),
    rule: Some(|ir, op| check_dynamic_sizes(ir, op, "dynamicSizes")),
    ..Form::PURE
};

const SPLAT: Form = Form {
    operands: &[one("input", element_of("result")), many("dynamicSizes", INDEX)],
    text: Notation::Template(" $input{[$dynamicSizes]}# : &result"),
    name_result: Some(name_by_op),
    ..EMPTY
};

const FROM_ELEMENTS: Form = Form {
    operands: &[many("elements", element_of("result"))],
    text: Notation::Template("{ $elements}# : &result"),
    rule: Some(check_element_count),
    ..SPLAT
};

const EXTRACT: Form = Form {
    operands: &[one("tensor", TENSOR), many("indices", INDEX)],
    results: &[one("extracted", element_of("tensor"))],
    text: Notation::Template(" $tensor[$indices]# : &tensor"),
    rule: Some(check_indices),
    name_result: Some(name_by_slot),
    ..Form::PURE
};

const INSERT: Form = Form {
    operands: &[one("scalar", element_of("dest")), one("dest", TENSOR), many("indices", INDEX)],
    results: &[one("inserted", Same("dest"))],
    text: Notation::Template(" $scalar into $dest[$indices]# : &dest"),
    ..EXTRACT
};
