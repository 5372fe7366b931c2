//! The `memref` dialect: allocating, reading and writing buffers, and views of them.

mod atomics;
mod globals;
mod hints;
mod layout;
mod scope;
mod view_rules;
mod views;

use spirelet_form::SlotType::Same;
use spirelet_form::{Content, Form, Notation, Property, many, one, optional};
use spirelet_ir::{Attr, Dialect, DialectId, Ir, Op, OpState, Result, Type};

pub use atomics::AtomicKind;
use atomics::{ATOMIC_RMW, ATOMIC_YIELD, GENERIC_ATOMIC_RMW};
use globals::{GET_GLOBAL, GLOBAL};
use hints::{DISTINCT_OBJECTS, PREFETCH};
pub(crate) use hints::{HINTS, parse_hints, print_hints};
pub(crate) use layout::has_dense_rows;
use layout::symbol_count;
pub use layout::{memory_space, shape, strides_and_offset};
use scope::{ALLOCA_SCOPE, ALLOCA_SCOPE_RETURN};
pub use view_rules::{dropped_dimensions, reassociation};
use views::*;
pub(crate) use views::{BYTES, CAST};

use crate::classes::{ANY_MEMREF, INDEX, MEMREF, element_of};
use crate::operands;
use crate::shapes::{
    agree, check_cast, check_dynamic_sizes, check_indices, operand_type, rank, result_type,
};
use crate::table::{name_by_op, name_by_slot};

ops! {
    MemRef "memref":
    Alloc "alloc" ALLOC,
    Alloca "alloca" ALLOC,
    AllocaScope "alloca_scope" ALLOCA_SCOPE,
    AllocaScopeReturn "alloca_scope.return" ALLOCA_SCOPE_RETURN,
    AssumeAlignment "assume_alignment" ASSUME_ALIGNMENT,
    AtomicRMW "atomic_rmw" ATOMIC_RMW,
    AtomicYield "atomic_yield" ATOMIC_YIELD,
    Cast "cast" CAST,
    CollapseShape "collapse_shape" COLLAPSE_SHAPE,
    Copy "copy" COPY,
    Dealloc "dealloc" DEALLOC,
    Dim "dim" DIM,
    DistinctObjects "distinct_objects" DISTINCT_OBJECTS,
    ExpandShape "expand_shape" EXPAND_SHAPE,
    ExtractAlignedPointerAsIndex "extract_aligned_pointer_as_index" POINTER,
    ExtractStridedMetadata "extract_strided_metadata" METADATA,
    GenericAtomicRMW "generic_atomic_rmw" GENERIC_ATOMIC_RMW,
    GetGlobal "get_global" GET_GLOBAL,
    Global "global" GLOBAL,
    Load "load" LOAD + READS,
    MemorySpaceCast "memory_space_cast" MEMORY_SPACE_CAST,
    Prefetch "prefetch" PREFETCH,
    Rank "rank" RANK,
    Realloc "realloc" REALLOC,
    ReinterpretCast "reinterpret_cast" REINTERPRET_CAST,
    Reshape "reshape" RESHAPE,
    Store "store" STORE,
    SubView "subview" SUBVIEW,
    Transpose "transpose" TRANSPOSE,
    View "view" VIEW,
}

pub(crate) static DIALECT: Dialect = Dialect {
    respell_generic: Some(respell_generic),
    ..Dialect::new(DialectId::MemRef, "memref", &OPS)
};

const NONTEMPORAL: Property = Property::optional("nontemporal", Content::Int(Type::I1));
const ALIGNMENT: Property = Property::optional(
    "alignment",
    Content::Other("a power of two of type `i64`", |ir, attr| {
        ir.attr_type(attr) == Some(Type::I64) && ir.as_int(attr).is_some_and(is_power_of_two)
    }),
);

pub(crate) fn is_power_of_two(number: i64) -> bool {
    number > 0 && number.count_ones() == 1
}

const ALLOC: Form = Form {
    operands: &[many("dynamicSizes", INDEX), many("symbolOperands", INDEX)],
    results: &[one("memref", MEMREF)],
    properties: &[ALIGNMENT],
    text: Notation::Template("($dynamicSizes){[$symbolOperands]}# : &memref"),
    rule: Some(check_allocation),
    name_result: Some(name_by_op),
    ..Form::EMPTY
};

const REALLOC: Form = Form {
    operands: &[one("source", DENSE), optional("size", INDEX)],
    results: &[one("result", DENSE)],
    text: Notation::Template(" $source{($size)}# : &source to &result"),
    rule: Some(|ir, op| {
        let are_rows =
            [operand_type(ir, op, 0), result_type(ir, op)].map(|it| rank(ir, it)) == [1; 2];
        check_cast(ir, op, are_rows, "both need one dimension")?;
        view_rules::check_same_memory(ir, op)?;
        check_dynamic_sizes(ir, op, "size")
    }),
    name_result: None,
    ..ALLOC
};

const DEALLOC: Form = Form {
    operands: &[one("memref", ANY_MEMREF)],
    text: Notation::Template(" $memref# : &memref"),
    ..Form::EMPTY
};

pub(crate) const STORE: Form = Form {
    operands: &[one("value", element_of("memref")), one("memref", MEMREF), many("indices", INDEX)],
    properties: &[NONTEMPORAL, ALIGNMENT],
    text: Notation::Template(" $value, $memref[$indices]# : &memref"),
    rule: Some(check_indices),
    ..Form::EMPTY
};

const LOAD: Form = Form {
    operands: &[one("memref", MEMREF), many("indices", INDEX)],
    results: &[one("result", element_of("memref"))],
    properties: &[NONTEMPORAL, ALIGNMENT, Property::optional("invariant", NONTEMPORAL.content)],
    text: Notation::Template(" $memref[$indices]# : &memref"),
    ..STORE
};

const COPY: Form = Form {
    operands: &[one("source", ANY_MEMREF), one("target", ANY_MEMREF)],
    text: Notation::Template(" $source, $target# : &source to &target"),
    rule: Some(check_copy),
    ..Form::EMPTY
};

pub(crate) const DIM: Form = Form {
    operands: &[one("source", ANY_MEMREF), one("index", INDEX)],
    results: &[one("result", INDEX)],
    text: Notation::Template("# $source, $index : &source"),
    name_result: Some(name_by_op),
    ..Form::PURE
};

const RANK: Form = Form { traits: DIM.traits, results: DIM.results, ..DEALLOC };

const ASSUME_ALIGNMENT: Form = Form {
    operands: &[one("memref", MEMREF)],
    results: &[one("assume_align", Same("memref"))],
    properties: &[Property::required("alignment", Content::Int(Type::I32))],
    text: Notation::Template(" $memref, $alignment# : &memref"),
    rule: Some(|ir, op| {
        let bytes = ir.attr(op, "alignment").and_then(|attr| ir.as_int(attr));
        require!(bytes.is_some_and(is_power_of_two), ir, op, "needs a power of two");
        Ok(())
    }),
    name_result: Some(name_by_slot),
    ..Form::PURE
};

const POINTER: Form = Form {
    operands: &[one("source", ANY_MEMREF)],
    results: &[one("intptr", INDEX)],
    text: Notation::Template(" $source : &source -> &intptr#"),
    name_result: Some(name_by_slot),
    ..Form::PURE
};

/// The rule for an op that allocates its first result.
pub(crate) fn check_allocation(ir: &Ir, op: Op) -> Result<()> {
    check_dynamic_sizes(ir, op, "dynamicSizes")?;
    let given = operands(ir, op, "symbolOperands").len();
    let wanted = symbol_count(ir, result_type(ir, op));
    require!(given == wanted, ir, op, "has {given} symbols, but the layout needs {wanted}");
    Ok(())
}

/// The rule for an op that copies between its last two operands.
pub(crate) fn check_copy(ir: &Ir, op: Op) -> Result<()> {
    let [a, b] = [2, 1].map(|back| operand_type(ir, op, ir.operands(op).len() - back));
    let fits = ir.element_type(a) == ir.element_type(b) && agree(ir, a, b);
    let (a, b) = (|| ir.type_text(a), || ir.type_text(b));
    require!(fits, ir, op, "needs one shape and element, but has `{}` and `{}`", a(), b());
    Ok(())
}

/// MLIR 23 spells out a flag that MLIR 22 leaves out. Both are read, and 22's form is kept.
fn respell_generic(ir: &mut Ir, state: &mut OpState) {
    if state.kind == Load && state.get_attr(ir, "invariant") == Some(Attr::FALSE) {
        state.remove_attr(ir, "invariant");
    }
}
