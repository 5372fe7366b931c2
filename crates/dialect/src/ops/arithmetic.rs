//! Arithmetic on scalars, vectors and matrices.

use spirelet_form::TypePart;
use spirelet_grammar::OperandKind;

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[
        op::FAdd, op::FSub, op::FMul, op::FDiv, op::FMod, op::FRem, op::IAdd, op::ISub, op::IMul,
        op::SDiv, op::UDiv, op::SMod, op::SRem, op::UMod,
    ], BINARY),
    family(&[op::FNegate, op::SNegate], UNARY),
    family(&[op::IAddCarry, op::ISubBorrow, op::SMulExtended, op::UMulExtended], Form {
        operands: &[one("lhs", PartOf(MEMBER, "result")).usually(), like("rhs", "lhs")],
        text: Template(" #$lhs, $rhs : &result"),
        ..BINARY_ARROW
    }),
    family(&[op::Dot], DOT),
    family(&[op::SDot, op::UDot, op::SUDot], INTEGER_DOT),
    family(&[op::SDotAccSat, op::UDotAccSat, op::SUDotAccSat], Form {
        operands: &[one("lhs", ANY), like("rhs", "lhs"), like("accumulator", "result")],
        text: Template(" $lhs, $rhs, $accumulator{, $format}# : &lhs -> &result"),
        ..INTEGER_DOT
    }),
    family(&[op::VectorTimesScalar], Form { text: Template(" $lhs, $rhs# : ~"), ..BINARY_ARROW }),
    family(&[op::MatrixTimesScalar], BINARY_TYPED),
    family(
        &[op::MatrixTimesVector, op::VectorTimesMatrix, op::MatrixTimesMatrix, op::OuterProduct],
        BINARY_ARROW,
    ),
    family(&[op::Transpose], UNARY_ARROW),
];

const MEMBER: &TypePart =
    &TypePart { text: "member", of: |ir, ty| Some(ir.struct_body(ty)?.members.first()?.ty) };

const DOT: Form =
    Form { results: RESULT, text: Template(" $lhs, $rhs# : &lhs -> &result"), ..BINARY };

const FORMAT: Property =
    Property::optional("format", Keyword(&Angled(OperandKind::PackedVectorFormat)));

const INTEGER_DOT: Form = Form {
    properties: &[FORMAT],
    text: Template(" $lhs, $rhs{, $format}# : &lhs -> &result"),
    rule: rule!(|it| {
        let holds = it.word(&FORMAT).is_none() || lanes(it.ir, it.ty(0)) == 1;
        it.needs(holds, "scalars to unpack, since it has a packed format", it.ty(0))
    }),
    ..DOT
};
