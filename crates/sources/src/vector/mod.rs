//! The `vector` dialect: building, rearranging, reducing, loading and storing vectors.

mod mask;
mod products;
mod rules;
mod transfer;

use spirelet_form::SlotType::{BoolsOf, Same};
use spirelet_form::{
    ANY, Content, Enumeration, Form, Notation, Property, ValueSlot, classes, many, one, optional,
};
use spirelet_ir::{Dialect, DialectId, Error, Ir, Op, OpState, Parser, Result, Type, TypeData};

use mask::{MASKED, YIELD};
use products::{CONTRACT, ITERATORS, MULTI_REDUCTION, OUTER_PRODUCT};
pub use products::{IteratorType, iterator_types};
use transfer::{TRANSFER_READ, TRANSFER_WRITE};

use crate::arith::FAST_MATH;
use crate::classes::{INDEX, MEMREF, VECTOR, element_of, is_float, is_vector};
use crate::keywords::{Keywords, Style, parse_attr, print_attr};
use crate::shapes::{check_element_count, dense_list, int_list, operand_type};
use crate::table::name_by_slot;
use crate::{Reduction as Combining, memref};

ops! {
    Vector "vector":
    BitCast "bitcast" BITCAST,
    Broadcast "broadcast" BROADCAST,
    CompressStore "compressstore" MASKED_STORE,
    ConstantMask "constant_mask" CONSTANT_MASK,
    Contract "contract" CONTRACT,
    CreateMask "create_mask" CREATE_MASK,
    Deinterleave "deinterleave" DEINTERLEAVE,
    ExpandLoad "expandload" MASKED_LOAD + READS,
    Extract "extract" EXTRACT,
    ExtractStridedSlice "extract_strided_slice" EXTRACT_SLICE,
    Fma "fma" FMA,
    FromElements "from_elements" FROM_ELEMENTS,
    Gather "gather" GATHER + READS,
    Insert "insert" INSERT,
    InsertStridedSlice "insert_strided_slice" INSERT_SLICE,
    Interleave "interleave" INTERLEAVE,
    Load "load" LOAD + READS,
    Mask "mask" MASKED,
    MaskedLoad "maskedload" MASKED_LOAD + READS,
    MaskedStore "maskedstore" MASKED_STORE,
    MultiReduction "multi_reduction" MULTI_REDUCTION,
    OuterProduct "outerproduct" OUTER_PRODUCT,
    Print "print" PRINT,
    Reduction "reduction" REDUCTION,
    Scan "scan" SCAN,
    Scatter "scatter" SCATTER,
    ShapeCast "shape_cast" SHAPE_CAST,
    Shuffle "shuffle" SHUFFLE,
    Step "step" STEP,
    Store "store" STORE,
    ToElements "to_elements" TO_ELEMENTS,
    TransferRead "transfer_read" TRANSFER_READ + READS,
    TransferWrite "transfer_write" TRANSFER_WRITE,
    Transpose "transpose" TRANSPOSE,
    TypeCast "type_cast" TYPE_CAST,
    Yield "yield" YIELD,
}

pub(crate) static DIALECT: Dialect = Dialect {
    parse_attr: Some(|p, name| parse_attr(p, name, ATTRIBUTES)),
    print_attr: Some(|p, attr| print_attr(p, attr, ATTRIBUTES)),
    respell_generic: Some(|ir, state| {
        // MLIR 23 gives a contraction these flags even when it has none.
        let flags = state.get_attr(ir, "fastmath").filter(|_| state.kind == Contract);
        if flags.and_then(|it| crate::keywords::number(ir, it)) == Some(0) {
            state.remove_attr(ir, "fastmath");
        }
    }),
    ..Dialect::new(DialectId::Vector, "vector", &OPS)
};

keyword_enum! {
    /// What `vector.print` writes after its value.
    Punctuation in ["punctuation"] {
        None "no_punctuation" = 0,
        NewLine "newline" = 1,
        Comma "comma" = 2,
        Open "open" = 3,
        Close "close" = 4,
    }
}

const KINDS: Keywords = Keywords {
    dialect: DialectId::Vector,
    name: "kind",
    style: Style::Angled,
    cases: Combining::CASES,
};
const PUNCTUATIONS: Keywords = Keywords { name: "punctuation", cases: Punctuation::CASES, ..KINDS };

const ATTRIBUTES: &[&Keywords] = &[&KINDS, &PUNCTUATIONS, &ITERATORS];

classes! {
    POSITIONS "a vector of integers or indices" |ir, ty| is_vector(ir, ty) && !is_float(ir, ir.element_type(ty)),
    FLOAT_VECTOR "a vector of floats" |ir, ty| is_vector(ir, ty) && is_float(ir, ir.element_type(ty)),
    MASK "a vector of `i1`" |ir, ty| is_vector(ir, ty) && ir.element_type(ty) == Type::I1,
    ROW "a vector with at most one dimension" |ir, ty| is_vector(ir, ty) && shape(ir, ty).len() < 2,
    INDEX_ROW "a vector of integers or indices with one dimension"
        |ir, ty| shape(ir, ty).len() == 1 && !is_float(ir, ir.element_type(ty)),
}

const SHAPE_CAST: Form = Form {
    operands: &[one("source", VECTOR)],
    results: &[one("result", VECTOR)],
    text: Notation::Template(" $source# : &source to &result"),
    rule: Some(rules::shape_cast),
    ..Form::PURE
};

const BITCAST: Form = Form { rule: Some(rules::bitcast), ..SHAPE_CAST };

const BROADCAST: Form =
    Form { operands: &[one("source", ANY)], rule: Some(rules::broadcast), ..SHAPE_CAST };

const TRANSPOSE: Form = Form {
    properties: &[Property::required("permutation", Content::Ints(Type::I64))],
    text: Notation::Template(" $source, $permutation# : &source to &result"),
    rule: Some(rules::transpose),
    ..SHAPE_CAST
};

const OFFSETS: Property = Property::required("offsets", Content::INT_LIST);
const STRIDES: Property = Property::required("strides", Content::INT_LIST);

const EXTRACT_SLICE: Form = Form {
    properties: &[OFFSETS, Property::required("sizes", Content::INT_LIST), STRIDES],
    rule: Some(rules::extract_slice),
    ..SHAPE_CAST
};

const INSERT_SLICE: Form = Form {
    operands: &[one("valueToStore", VECTOR), one("dest", VECTOR)],
    results: &[one("result", Same("dest"))],
    properties: &[OFFSETS, STRIDES],
    text: Notation::Template(" $valueToStore, $dest# : &valueToStore into &dest"),
    rule: Some(rules::insert_slice),
    ..Form::PURE
};

const DYNAMIC_POSITION: ValueSlot = many("dynamic_position", INDEX);

const EXTRACT: Form = Form {
    operands: &[one("source", VECTOR), DYNAMIC_POSITION],
    results: &[one("result", ANY)],
    properties: &[Property::required("static_position", Content::Mixed("dynamic_position"))],
    text: Notation::Template(" $source$static_position# : &result from &source"),
    rule: Some(rules::extract),
    ..Form::PURE
};

const INSERT: Form = Form {
    operands: &[one("valueToStore", ANY), one("dest", VECTOR), DYNAMIC_POSITION],
    results: INSERT_SLICE.results,
    text: Notation::Template(" $valueToStore, $dest $static_position# : &valueToStore into &dest"),
    rule: Some(rules::insert),
    ..EXTRACT
};

const INTERLEAVE: Form = Form {
    operands: &[one("lhs", VECTOR), one("rhs", Same("lhs"))],
    text: Notation::Template(" $lhs, $rhs# : &lhs -> &result"),
    rule: Some(rules::interleave),
    ..SHAPE_CAST
};

const DEINTERLEAVE: Form = Form {
    results: &[one("res1", VECTOR), one("res2", Same("res1"))],
    text: Notation::Template(" $source# : &source -> &res1"),
    rule: Some(rules::deinterleave),
    name_result: Some(name_by_slot),
    ..SHAPE_CAST
};

const SHUFFLE: Form = Form {
    operands: &[one("v1", VECTOR), one("v2", VECTOR)],
    properties: &[Property::required("mask", Content::Ints(Type::I64))],
    text: Notation::Template(" $v1, $v2 $mask# : &v1, &v2"),
    complete: Some(complete_shuffle),
    rule: Some(rules::shuffle),
    ..SHAPE_CAST
};

const FMA: Form = Form {
    operands: &[one("lhs", FLOAT_VECTOR), one("rhs", Same("lhs")), one("acc", Same("lhs"))],
    results: &[one("result", Same("lhs"))],
    text: Notation::Template(" $lhs, $rhs, $acc# : &lhs"),
    ..Form::PURE
};

const FROM_ELEMENTS: Form = Form {
    operands: &[many("elements", element_of("result"))],
    text: Notation::Template(" $elements# : &result"),
    rule: Some(check_element_count),
    ..SHAPE_CAST
};

const TO_ELEMENTS: Form = Form {
    results: &[many("elements", element_of("source"))],
    text: Notation::Template(" $source# : &source"),
    complete: Some(complete_to_elements),
    rule: Some(|ir, op| {
        let fits = ir.element_count(operand_type(ir, op, 0)) == Some(ir.results(op).len());
        require!(fits, ir, op, "needs one result for each element");
        Ok(())
    }),
    ..SHAPE_CAST
};

const STEP: Form = Form {
    results: &[one("result", INDEX_ROW)],
    text: Notation::Template("# : &result"),
    ..Form::PURE
};

const REDUCTION: Form = Form {
    operands: &[one("vector", ROW), optional("acc", Same("dest"))],
    results: &[one("dest", element_of("vector"))],
    properties: &[Property::required("kind", Content::Keyword(&KINDS)), FAST_MATH],
    text: Notation::Template(" $kind, $vector{, $acc}{ fastmath$fastmath}# : &vector into &dest"),
    rule: Some(|ir, op| Combining::check(ir, op, operand_type(ir, op, 0))),
    ..Form::PURE
};

const SCAN: Form = Form {
    operands: &[one("source", VECTOR), one("initial_value", VECTOR)],
    results: &[one("dest", Same("source")), one("accumulated_value", Same("initial_value"))],
    properties: &[
        Property::required("kind", Content::Keyword(&KINDS)),
        Property::required("reduction_dim", Content::Int(Type::I64)),
        Property::required("inclusive", Content::Int(Type::I1)),
    ],
    text: Notation::Template(" $kind, $source, $initial_value# : &source, &initial_value"),
    rule: Some(rules::scan),
    name_result: Some(name_by_slot),
    ..Form::PURE
};

const TYPE_CAST: Form = Form {
    operands: &[one("source", MEMREF)],
    results: &[one("result", MEMREF)],
    rule: Some(rules::type_cast),
    ..SHAPE_CAST
};

const CREATE_MASK: Form = Form {
    operands: &[many("operands", INDEX)],
    results: &[one("result", MASK)],
    text: Notation::Template(" $operands# : &result"),
    rule: Some(|ir, op| rules::mask_bounds(ir, op, ir.operands(op).len())),
    ..Form::PURE
};

const CONSTANT_MASK: Form = Form {
    operands: &[],
    properties: &[Property::required("mask_dim_sizes", Content::Ints(Type::I64))],
    text: Notation::Template(" $mask_dim_sizes# : &result"),
    rule: Some(|ir, op| rules::mask_bounds(ir, op, dense_list(ir, op, "mask_dim_sizes").len())),
    ..CREATE_MASK
};

const BASE: ValueSlot = one("base", MEMREF);
const INDICES: ValueSlot = many("indices", INDEX);

const STORE: Form = Form {
    operands: &[one("valueToStore", VECTOR), BASE, INDICES],
    text: Notation::Template(" $valueToStore, $base[$indices]# : &base, &valueToStore"),
    rule: Some(rules::access),
    ..memref::STORE
};

const LOAD: Form = Form {
    operands: &[BASE, INDICES],
    results: SHAPE_CAST.results,
    text: Notation::Template(" $base[$indices]# : &base, &result"),
    ..STORE
};

const MASKED_STORE: Form = Form {
    operands: &[BASE, INDICES, one("mask", BoolsOf("valueToStore")), one("valueToStore", VECTOR)],
    text: Notation::Template(
        " $base[$indices], $mask, $valueToStore# : &base, &mask, &valueToStore",
    ),
    ..STORE
};

const MASKED_LOAD: Form = Form {
    operands: &[BASE, INDICES, one("mask", BoolsOf("result")), one("pass_thru", Same("result"))],
    text: Notation::Template(
        " $base[$indices], $mask, $pass_thru# : &base, &mask, &pass_thru into &result",
    ),
    ..LOAD
};

const SCATTER: Form = Form {
    operands: &[
        BASE,
        many("offsets", INDEX),
        one("indices", POSITIONS),
        one("mask", BoolsOf("indices")),
        one("valueToStore", VECTOR),
    ],
    text: Notation::Template(
        " $base[$offsets] [$indices], $mask, $valueToStore# : &base, &indices, &mask, &valueToStore",
    ),
    rule: Some(rules::indexed_access),
    ..STORE
};

const GATHER: Form = Form {
    operands: &[
        BASE,
        many("offsets", INDEX),
        one("indices", POSITIONS),
        one("mask", BoolsOf("indices")),
        one("pass_thru", Same("result")),
    ],
    results: LOAD.results,
    text: Notation::Template(
        " $base[$offsets] [$indices], $mask, $pass_thru\
         # : &base, &indices, &mask, &pass_thru into &result",
    ),
    ..SCATTER
};

const PRINT: Form = Form {
    operands: &[optional("source", ANY)],
    properties: &[
        Property::with_default("punctuation", Content::Keyword(&PUNCTUATIONS), 1),
        Property::optional("stringLiteral", Content::String),
    ],
    text: Notation::Template(
        "{ $source : &source}{ str $stringLiteral}{ punctuation $punctuation}#",
    ),
    ..Form::EMPTY
};

/// The position, or the entry of a mask, that picks no lane and gives poison.
pub const NO_LANE: i64 = -1;

/// `#vector.kind<…>`.
pub fn kind_attr(ir: &mut Ir, how: Combining) -> spirelet_ir::Attr {
    KINDS.attr(ir, how as u32)
}

/// The dimensions of a vector. Any other type has none.
pub fn shape(ir: &Ir, ty: Type) -> &[i64] {
    match ir.type_data(ty) {
        TypeData::Vector { shape, .. } => shape,
        _ => &[],
    }
}

/// Where the slice of an `extract_strided_slice` or `insert_strided_slice` starts.
pub fn slice_offsets(ir: &Ir, op: Op) -> Vec<i64> {
    int_list(ir, op, OFFSETS.name)
}

/// The lane of the joined operands that each lane of a `vector.shuffle` takes, or [`NO_LANE`].
pub fn shuffle_mask(ir: &Ir, op: Op) -> &[i64] {
    dense_list(ir, op, "mask")
}

fn complete_shuffle(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let mask = state.get_attr(p.ir, "mask").and_then(|mask| p.ir.as_dense_array(mask));
    let rows = mask.map_or(0, |mask| mask.len() as i64);
    if rows == 0 {
        return Err(Error::new("`vector.shuffle` needs at least one entry in its mask"));
    }
    let ty = p.ir.type_of(state.operands[0]);
    let shape = [rows].into_iter().chain(shape(p.ir, ty).iter().copied().skip(1)).collect();
    let element = p.ir.element_type(ty);
    state.results.push(p.ir.intern_type(TypeData::Vector { shape, scalable: 0, element }));
    Ok(())
}

fn complete_to_elements(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    /// A few bytes of text must not ask for gigabytes of results.
    const MOST: usize = 1 << 16;
    let ty = p.ir.type_of(state.operands[0]);
    let count = p.ir.element_count(ty).filter(|&count| count <= MOST);
    let count = count.ok_or_else(|| Error::new(format!("the vector has over {MOST} elements")))?;
    state.results.extend(std::iter::repeat_n(p.ir.element_type(ty), count));
    Ok(())
}
