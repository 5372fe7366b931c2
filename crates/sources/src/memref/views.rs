//! The ops that show a buffer under another type.

use spirelet_form::{Content, Form, Notation, Property, ValueSlot, classes, many, one};
use spirelet_ir::{AttrData, Op, OpState, Parser, Printer, Result, Syntax, Traits, Type, TypeData};

use super::layout::strides_and_offset;
use super::view_rules::{
    check_reinterpret_cast, check_reshape, check_same_arrangement, check_same_memory,
    check_same_space, check_subview, check_transpose, known,
};
use crate::classes::{ANY_MEMREF, INDEX, MEMREF, is_int_or_index, is_memref};
use crate::shapes::{
    cast_types, check_cast, check_dynamic_sizes, check_same_element, compatible, extents, map_in,
    operand_type, rank,
};
use crate::table::{name_by_op, name_by_slot};

classes! {
    STRIDED "a memref with a strided layout" |ir, ty| strides_and_offset(ir, ty).is_some(),
    DENSE "a memref of known rank with no layout"
        |ir, ty| matches!(ir.type_data(ty), TypeData::MemRef { shape: Some(_), layout: None, .. }),
    SHAPE "a memref of integers or indices with one dimension"
        |ir, ty| is_memref(ir, ty) && rank(ir, ty) == 1 && is_int_or_index(ir, ir.element_type(ty)),
    BYTES "a memref of `i8` with one dimension" |ir, ty| {
        strides_and_offset(ir, ty) == Some((vec![Some(1)], Some(0))) && ir.element_type(ty) == Type::I8
    },
}

pub(crate) const CAST: Form = Form {
    operands: &[one("source", ANY_MEMREF)],
    results: &[one("result", ANY_MEMREF)],
    text: Notation::Template(" $source# : &source to &result"),
    rule: Some(|ir, op| {
        check_same_memory(ir, op)?;
        check_same_arrangement(ir, op)
    }),
    name_result: Some(name_by_op),
    ..Form::PURE
};

pub(super) const MEMORY_SPACE_CAST: Form = Form {
    rule: Some(|ir, op| {
        check_same_element(ir, op)?;
        check_same_arrangement(ir, op)
    }),
    name_result: Some(|_, _, _, name| name.push_str("memspacecast")),
    ..CAST
};

const fn slice_operands(source: ValueSlot) -> [ValueSlot; 4] {
    [source, many("offsets", INDEX), many("sizes", INDEX), many("strides", INDEX)]
}

pub(super) const SUBVIEW: Form = Form {
    operands: &slice_operands(one("source", STRIDED)),
    results: &[one("result", STRIDED)],
    properties: &[
        Property::required("static_offsets", Content::Mixed("offsets")),
        Property::required("static_sizes", Content::Mixed("sizes")),
        Property::required("static_strides", Content::Mixed("strides")),
    ],
    text: Notation::Template(
        " $source$static_offsets $static_sizes $static_strides# : &source to &result",
    ),
    rule: Some(check_subview),
    ..CAST
};

pub(super) const REINTERPRET_CAST: Form = Form {
    operands: &slice_operands(one("source", ANY_MEMREF)),
    text: Notation::Template(
        " $source to offset: $static_offsets, sizes: $static_sizes, strides: $static_strides\
         # : &source to &result",
    ),
    rule: Some(check_reinterpret_cast),
    ..SUBVIEW
};

const REASSOCIATION: Property = Property::required(
    "reassociation",
    Content::Other("a list of lists of dimensions", |ir, attr| {
        ir.as_array(attr)
            .is_some_and(|groups| groups.iter().all(|&it| Content::INT_LIST.holds(ir, it)))
    }),
);

pub(super) const COLLAPSE_SHAPE: Form = Form {
    operands: &[one("source", STRIDED)],
    properties: &[REASSOCIATION],
    text: Notation::Template(" $source $reassociation# : &source into &result"),
    rule: Some(|ir, op| check_reshape(ir, op, cast_types(ir, op))),
    ..SUBVIEW
};

pub(super) const EXPAND_SHAPE: Form = Form {
    operands: &[one("source", STRIDED), many("output_shape", INDEX)],
    properties: &[
        REASSOCIATION,
        Property::required("static_output_shape", Content::Mixed("output_shape")),
    ],
    text: Notation::Template(
        " $source $reassociation output_shape $static_output_shape# : &source into &result",
    ),
    rule: Some(|ir, op| {
        let (narrow, wide) = cast_types(ir, op);
        let sizes = known(ir, op, "static_output_shape");
        let fits = compatible(&sizes, extents(ir, wide).unwrap_or_default());
        check_cast(ir, op, fits, "`output_shape` differs from the result's shape")?;
        check_reshape(ir, op, (wide, narrow))
    }),
    ..SUBVIEW
};

pub(super) const RESHAPE: Form = Form {
    traits: Traits::READS,
    operands: &[one("source", ANY_MEMREF), one("shape", SHAPE)],
    text: Notation::Template(" $source($shape)# : ~"),
    rule: Some(|ir, op| {
        let (from, to) = cast_types(ir, op);
        let has_layout = |ty| matches!(ir.type_data(ty), TypeData::MemRef { layout: Some(_), .. });
        check_cast(ir, op, !has_layout(from) && !has_layout(to), "neither may have a layout")?;
        let length = extents(ir, operand_type(ir, op, 1)).and_then(|it| it[0]);
        let fits = extents(ir, to).is_none_or(|it| length == Some(it.len() as i64));
        check_cast(ir, op, fits, "the shape needs one entry for each dimension")?;
        check_same_element(ir, op)
    }),
    ..CAST
};

pub(super) const VIEW: Form = Form {
    operands: &[one("source", BYTES), one("byte_shift", INDEX), many("sizes", INDEX)],
    results: &[one("result", DENSE)],
    text: Notation::Template(" $source[$byte_shift][$sizes]# : &source to &result"),
    rule: Some(|ir, op| {
        check_same_space(ir, op)?;
        check_dynamic_sizes(ir, op, "sizes")
    }),
    ..CAST
};

pub(super) const TRANSPOSE: Form = Form {
    properties: &[Property::required("permutation", Content::MAP)],
    text: Notation::Custom(&Syntax { parse: parse_transpose, print: print_transpose }),
    rule: Some(check_transpose),
    ..COLLAPSE_SHAPE
};

pub(super) const METADATA: Form = Form {
    operands: COLLAPSE_SHAPE.operands,
    results: &[
        one("base_buffer", MEMREF),
        one("offset", INDEX),
        many("sizes", INDEX),
        many("strides", INDEX),
    ],
    text: Notation::Custom(&Syntax { parse: parse_metadata, print: print_metadata }),
    rule: Some(|ir, op| {
        let (source, base) = cast_types(ir, op);
        let fits = rank(ir, base) == 0 && ir.results(op).len() == 2 + 2 * rank(ir, source);
        require!(fits, ir, op, "returns a buffer of rank 0, an offset, each size and each stride");
        check_same_memory(ir, op)
    }),
    name_result: Some(name_by_slot),
    ..Form::PURE
};

fn parse_transpose(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (source, map) = (p.operand()?, p.affine_map()?);
    state.set_attr("permutation", p.ir.intern_attr(AttrData::AffineMap(map)));
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.operands.push(p.resolve(source, ty)?);
    p.expect_keyword("to")?;
    p.ty().map(|ty| state.results.push(ty))
}

fn print_transpose(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, (from, to)) = (p.ir, cast_types(p.ir, op));
    p.text(" ").values(ir.operands(op)).text(" ").display(map_in(ir, op, "permutation")?);
    p.attr_dict(op, &["permutation"]).text(" : ").ty(from).text(" to ").ty(to);
    Some(())
}

fn parse_metadata(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    state.operands.extend(p.typed_operands()?);
    p.expect("->")?;
    state.results.extend(p.types()?);
    p.attr_dict(state)
}

fn print_metadata(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    p.text(" ").typed_values(ir.operands(op)).text(" -> ").types(ir.result_types(op));
    p.attr_dict(op, &[]);
    Some(())
}
