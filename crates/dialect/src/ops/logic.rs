//! Comparisons, boolean logic and operations on bits.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[
        op::FOrdEqual, op::FOrdNotEqual, op::FOrdLessThan, op::FOrdLessThanEqual,
        op::FOrdGreaterThan, op::FOrdGreaterThanEqual, op::FUnordEqual, op::FUnordNotEqual,
        op::FUnordLessThan, op::FUnordLessThanEqual, op::FUnordGreaterThan,
        op::FUnordGreaterThanEqual, op::Ordered, op::Unordered, op::IEqual, op::INotEqual,
        op::SLessThan, op::SLessThanEqual, op::SGreaterThan, op::SGreaterThanEqual, op::ULessThan,
        op::ULessThanEqual, op::UGreaterThan, op::UGreaterThanEqual, op::LogicalAnd, op::LogicalOr,
        op::LogicalEqual, op::LogicalNotEqual,
    ], Form {
        results: &[one("result", BoolsOf("lhs")).usually()],
        text: Template(" $lhs, $rhs : &lhs#"),
        ..BINARY
    }),
    family(&[op::IsFinite, op::IsInf, op::IsNan, op::IsNormal, op::LogicalNot], Form {
        results: &[one("result", BoolsOf("operand")).usually()],
        ..UNARY_DICT_LAST
    }),
    family(&[op::Any, op::All], Form { results: &[one("result", Is(Type::I1))], ..UNARY }),
    family(&[op::ExpectKHR], BINARY),
    family(&[op::Select], Form {
        operands: &[one("condition", ANY), one("lhs", VALUE), like("rhs", "lhs")],
        text: Template(" $condition, $lhs, $rhs# : &condition, &lhs"),
        ..BINARY
    }),
    family(&[op::AssumeTrueKHR], Form {
        operands: &[one("condition", Is(Type::I1))],
        text: Template(" $condition#"),
        ..Form::EMPTY
    }),

    family(&[op::BitwiseAnd, op::BitwiseOr, op::BitwiseXor], BINARY),
    family(&[op::Not, op::BitReverse, op::BitCount], UNARY_DICT_LAST),
    family(&[op::ShiftLeftLogical, op::ShiftRightArithmetic, op::ShiftRightLogical], BINARY_TYPED),
    family(&[op::BitFieldSExtract, op::BitFieldUExtract], BIT_FIELD),
    family(&[op::BitFieldInsert], Form {
        operands: &[one("base", ANY), like("insert", "base"), one("offset", ANY), one("count", ANY)],
        text: Template(" $base, $insert, $offset, $count# : &base, &offset, &count"),
        ..BIT_FIELD
    }),
];

const BIT_FIELD: Form = Form {
    operands: &[one("base", ANY), one("offset", ANY), one("count", ANY)],
    results: &[like("result", "base")],
    text: Template(" $base, $offset, $count# : &base, &offset, &count"),
    ..Form::EMPTY
};
