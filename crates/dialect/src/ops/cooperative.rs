//! Cooperative matrices.

use spirelet_grammar::{
    CooperativeMatrixOperands, CooperativeMatrixUse, MemoryAccess, OperandKind,
};
use spirelet_ir::SpirvType;

use super::memory::check_alignment;
use super::vocabulary::*;
use crate::enums;
use crate::types::{as_cooperative_matrix, is_scalar, pointee};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::CooperativeMatrixLengthKHR], Form {
        results: &[one("result", Is(Type::I32)).usually()],
        properties: &[MEASURED],
        text: Template("# : $cooperative_matrix_type"),
        ..Form::EMPTY
    }),
    family(&[op::CooperativeMatrixLoadKHR], LOAD),
    family(&[op::CooperativeMatrixStoreKHR], Form {
        operands: &[one("pointer", POINTER), one("matrix", COOPERATIVE), one("stride", INT)],
        results: &[],
        text: Template(
            " $pointer, $matrix, $stride, $matrix_layout{, $memory_operand}{, $alignment}# \
             : &pointer, &matrix, &stride",
        ),
        rule: rule!(|it| check_transfer(it, MemoryAccess::MakePointerVisible)),
        ..LOAD
    }),
    family(&[op::CooperativeMatrixMulAddKHR], Form {
        operands: &[one("a", COOPERATIVE), one("b", COOPERATIVE), one("c", COOPERATIVE)],
        results: &[like("result", "c")],
        properties: &[SIGNS],
        text: Template(" $a, $b, $c{, $matrix_operands}# : &a, &b -> &c"),
        rule: rule!(check_multiply_add),
        ..Form::EMPTY
    }),
];

const LAYOUT: Property =
    Property::required("matrix_layout", Keyword(&Angled(OperandKind::CooperativeMatrixLayout)));
const ACCESS: Property = Property::optional("memory_operand", Keyword(&Angled(MemoryAccess::KIND)));
const SIGNS: Property =
    Property::optional("matrix_operands", Keyword(&Angled(CooperativeMatrixOperands::KIND)));
const MEASURED: Property = Property::required(
    "cooperative_matrix_type",
    Content::Other("a cooperative matrix type", |ir, it| {
        ir.as_type(it).is_some_and(|ty| as_cooperative_matrix(ir, ty).is_some())
    }),
);

const LOAD: Form = Form {
    operands: &[one("pointer", POINTER), one("stride", INT)],
    results: &[one("result", COOPERATIVE)],
    properties: &[LAYOUT, ACCESS, ALIGNMENT],
    text: Template(
        " $pointer, $stride, $matrix_layout{, $memory_operand}{, $alignment}# \
         : &pointer, &stride -> &result",
    ),
    rule: rule!(|it| check_transfer(it, MemoryAccess::MakePointerAvailable)),
    ..Form::EMPTY
};

fn check_transfer(it: CheckedOp<'_>, forbidden: MemoryAccess) -> Result<()> {
    let ir = it.ir;
    let holds = pointee(ir, it.ty(0)).is_some_and(|ty| match ir.as_spirv_type(ty) {
        Some(data) => matches!(data, SpirvType::Array { .. } | SpirvType::RuntimeArray { .. }),
        None => is_scalar(ir, lane(ir, ty)),
    });
    it.needs(holds, "a pointer to scalars or vectors", it.ty(0))?;
    if it.word(&ACCESS).is_some_and(|access| MemoryAccess(access).contains(forbidden)) {
        return Err(it.error(format!("cannot have the memory operand `{forbidden}`")));
    }
    check_alignment(it, &ACCESS, &ALIGNMENT)
}

fn check_multiply_add(it: CheckedOp<'_>) -> Result<()> {
    use CooperativeMatrixOperands as Bit;
    let ir = it.ir;
    let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(|at| as_cooperative_matrix(ir, it.ty(at)))
    else {
        return Ok(());
    };
    // The uses `MatrixA`, `MatrixB` and `MatrixAcc` are numbered like the operands.
    for (at, matrix) in [a, b, c].iter().enumerate() {
        let usage = enums::name(CooperativeMatrixUse::KIND, at as u32).unwrap_or_default();
        let holds = ir.as_int(matrix.usage).is_none_or(|usage| usage == at as i64);
        it.needs(holds, format_args!("a `{usage}` as operand {at}"), it.ty(at))?;
        it.needs(may_equal(ir, a.scope, matrix.scope), "matrices of one scope", it.ty(at))?;
    }
    it.needs(may_equal(ir, a.rows, c.rows), "as many rows in C as in A", it.ty(2))?;
    it.needs(may_equal(ir, b.columns, c.columns), "as many columns in C as in B", it.ty(2))?;
    it.needs(may_equal(ir, a.columns, b.rows), "a row in B for each column of A", it.ty(1))?;
    let mask = Bit(it.word(&SIGNS).unwrap_or_default());
    let of_sum = Bit::MatrixCSignedComponentsKHR | Bit::SaturatingAccumulationKHR;
    [(Bit::MatrixASignedComponentsKHR, a), (Bit::MatrixBSignedComponentsKHR, b), (of_sum, c)]
        .into_iter()
        .try_for_each(|(bits, matrix)| {
            let holds = mask.0 & bits.0 == 0 || is_int(ir, matrix.element);
            it.needs(holds, "integer components for its matrix operands", matrix.element)
        })
}
