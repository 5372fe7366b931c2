//! Matrices that the invocations of a subgroup hold together, and the ops on them.

use spirelet_form::SlotType::Same;
use spirelet_form::{Content, Enumeration, Form, Notation, Property, classes, many, one};
use spirelet_ir::{DialectId, Error, Ir, Op, Parser, Printer, Result, Type, TypeData};

use super::bare;
use crate::classes::{INDEX, MEMREF, element_of, is_number};
use crate::keywords::Keywords;
use crate::matrix::{MmaMatrix, MmaUse};
use crate::memref::has_dense_rows;
use crate::operands;
use crate::shapes::{check_indices, operand_type};

keyword_enum! {
    /// What `gpu.subgroup_mma_elementwise` does.
    MmaOperation in ["opType"] {
        AddF "addf" = 0,
        MulF "mulf" = 1,
        SubF "subf" = 2,
        MaxF "maxf" = 3,
        MinF "minf" = 4,
        DivF "divf" = 5,
        AddI "addi" = 6,
        MulI "muli" = 7,
        SubI "subi" = 8,
        DivS "divs" = 9,
        DivU "divu" = 10,
        NegateF "negatef" = 11,
        NegateS "negates" = 12,
        ExtF "extf" = 13,
        TruncF "truncf" = 14,
    }
}

pub(super) const MMA_OPERATIONS: Keywords = bare("mma_element_wise", MmaOperation::CASES);
const USES: Keywords = bare("mma_use", MmaUse::CASES);

impl MmaMatrix {
    pub(super) fn parse(p: &mut Parser<'_>) -> Result<Type> {
        let (place, shape, element) = (p.place(), p.dimensions()?, p.ty()?);
        p.expect(",")?;
        let usage = if p.at("\"") { USES.parse(p)? } else { return Err(p.expected("a string")) };
        let size = |extent: Option<i64>| u32::try_from(extent?).ok().filter(|&size| size > 0);
        let sizes: Option<Vec<u32>> = shape.into_iter().map(size).collect();
        let (Some(&[rows, columns]), true) = (sizes.as_deref(), is_number(p.ir, element)) else {
            return Err(Error::new("a matrix has rows and columns of integers or floats").at(place));
        };
        let [rows, columns] = [rows, columns].map(|size| p.ir.int_attr(Type::I64, size));
        let params = [rows, columns, p.ir.type_attr(element), usage].into();
        Ok(p.ir.intern_type(TypeData::Dialect {
            dialect: DialectId::Gpu,
            name: "mma_matrix",
            params,
        }))
    }

    pub(super) fn print(self, p: &mut Printer<'_>) {
        p.text("!gpu.mma_matrix<").int(self.rows).text("x").int(self.columns).text("x");
        p.ty(self.element).text(", \"").text(self.usage.word()).text("\">");
    }
}

classes! {
    MATRIX "a `!gpu.mma_matrix`" |ir, ty| MmaMatrix::of(ir, ty).is_some(),
}

pub(super) const MMA_STORE: Form = Form {
    operands: &[one("src", MATRIX), one("memref", MEMREF), many("indices", INDEX)],
    properties: &[
        Property::required("leadDimension", Content::Int(Type::INDEX)),
        Property::flag("transpose"),
    ],
    text: Notation::Template(" $src, $memref[$indices]# : &src, &memref"),
    rule: Some(check_access),
    ..Form::EMPTY
};

pub(super) const MMA_LOAD: Form = Form {
    operands: &[one("memref", MEMREF), many("indices", INDEX)],
    results: &[one("res", MATRIX)],
    text: Notation::Template(" $memref[$indices]# : &memref -> &res"),
    ..MMA_STORE
};

pub(super) const MMA_COMPUTE: Form = Form {
    operands: &[one("opA", MATRIX), one("opB", MATRIX), one("opC", Same("res"))],
    results: MMA_LOAD.results,
    properties: &[Property::flag("a_transpose"), Property::flag("b_transpose")],
    text: Notation::Template(" $opA, $opB, $opC# : &opA, &opB -> &res"),
    rule: Some(check_product),
    ..Form::PURE
};

pub(super) const MMA_CONSTANT: Form = Form {
    operands: &[one("value", element_of("res"))],
    results: MMA_LOAD.results,
    text: Notation::Template(" $value# : &res"),
    ..Form::PURE
};

pub(super) const MMA_ELEMENTWISE: Form = Form {
    operands: &[many("args", MATRIX)],
    properties: &[Property::required("opType", Content::Keyword(&MMA_OPERATIONS))],
    text: Notation::Template("  $opType $args# : ~"),
    rule: Some(|ir, op| {
        use MmaOperation::{ExtF, NegateF, NegateS, TruncF};
        let is_unary = matches!(MmaOperation::of(ir, op), Some(NegateF | NegateS | ExtF | TruncF));
        let (given, wanted) = (ir.operands(op).len(), if is_unary { 1 } else { 2 });
        require!(
            given == wanted,
            ir,
            op,
            "has {given} operands, but this operation takes {wanted}"
        );
        Ok(())
    }),
    ..MMA_CONSTANT
};

pub(super) const MMA_EXTRACT: Form = Form {
    operands: &[one("matrix", MATRIX), many("indices", INDEX)],
    results: &[one("res", element_of("matrix"))],
    text: Notation::Template(" $matrix[$indices]# : &matrix -> &res"),
    ..Form::PURE
};

pub(super) const MMA_INSERT: Form = Form {
    operands: &[one("value", element_of("matrix")), one("matrix", MATRIX), many("indices", INDEX)],
    results: &[one("res", Same("matrix"))],
    text: Notation::Template(" $value, $matrix[$indices]# : &value, &matrix -> &res"),
    ..Form::PURE
};

fn check_access(ir: &Ir, op: Op) -> Result<()> {
    let is_dense = has_dense_rows(ir, ir.type_of(operands(ir, op, "memref")[0]));
    require!(is_dense, ir, op, "needs a memref whose last stride is 1");
    check_indices(ir, op)
}

fn check_product(ir: &Ir, op: Op) -> Result<()> {
    let matrices = [0, 1, 2].map(|number| MmaMatrix::of(ir, operand_type(ir, op, number)));
    let [Some(a), Some(b), Some(c)] = matrices else { return Ok(()) };
    let in_order = [a.usage, b.usage, c.usage] == [MmaUse::A, MmaUse::B, MmaUse::C];
    require!(in_order, ir, op, "needs an `AOp`, a `BOp` and a `COp`, in that order");
    let fits = (a.rows, a.columns, b.columns) == (c.rows, b.rows, c.columns);
    require!(fits, ir, op, "needs matrices of the shapes MxK, KxN and MxN");
    Ok(())
}
