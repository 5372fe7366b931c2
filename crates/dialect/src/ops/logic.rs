//! Comparisons, boolean logic and operations on bits.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    COMPARISON.of(&[
        op::FOrdEqual, op::FOrdNotEqual, op::FOrdLessThan, op::FOrdLessThanEqual,
        op::FOrdGreaterThan, op::FOrdGreaterThanEqual, op::FUnordEqual, op::FUnordNotEqual,
        op::FUnordLessThan, op::FUnordLessThanEqual, op::FUnordGreaterThan,
        op::FUnordGreaterThanEqual, op::Ordered, op::Unordered,
    ])
        .takes(&[one("left operand", FLOATS), one("right operand", FLOATS).tied(Same(0))]),
    COMPARISON.of(&[
        op::IEqual, op::INotEqual, op::SLessThan, op::SLessThanEqual, op::SGreaterThan,
        op::SGreaterThanEqual, op::ULessThan, op::ULessThanEqual, op::UGreaterThan,
        op::UGreaterThanEqual,
    ])
        .takes(&[one("left operand", INTS), one("right operand", INTS).tied(Resigned(0))]),
    COMPARISON.of(&[op::LogicalAnd, op::LogicalOr, op::LogicalEqual, op::LogicalNotEqual])
        .takes(&[one("left operand", BOOLS), one("right operand", BOOLS).tied(Same(0))]),
    TEST.of(&[op::IsFinite, op::IsInf, op::IsNan]).takes(&[one("operand", FLOATS)]),
    TEST.of(&[op::LogicalNot]).takes(&[one("operand", BOOLS)]),
    family(&[op::Select])
        .takes(&[
            one("condition", BOOLS),
            one("true value", VALUE),
            one("false value", VALUE).tied(Same(1)),
        ])
        .gives(VALUE, Same(1))
        .written(&[
            SPACE, Operand(0), COMMA, Operand(1), COMMA, Operand(2), Dict, COLON, TypeOf(0), COMMA,
            TypeOf(1),
        ])
        .rule(|it| {
            let count = lanes(it.ir, it.ty(0));
            let holds = count == 1 || count == lanes(it.ir, it.result());
            it.needs(holds, format_args!("vectors of {count}, like its condition"), it.result())
        }),
    family(&[op::AssumeTrueKHR])
        .takes(&[one("condition", BOOL).tied(Bool)])
        .written(&[SPACE, Operand(0), Dict]),

    BITWISE.of(&[op::Not]).gives(INTS, Resigned(0)),
    BITWISE.of(&[op::BitReverse]).gives(INTS, Same(0)),
    BITWISE.of(&[op::BitCount]).gives(INTS, Shaped(0)),
    family(&[op::ShiftLeftLogical, op::ShiftRightArithmetic, op::ShiftRightLogical])
        .takes(&[one("base", INTS), one("shift", INTS).tied(Shaped(0))])
        .gives(INTS, Resigned(0))
        .written(BINARY_TYPED),
    family(&[op::BitFieldInsert])
        .takes(&[
            one("base", INTS),
            one("insert", INTS).tied(Same(0)),
            one("offset", INT),
            one("count", INT),
        ])
        .gives(INTS, Same(0))
        .written(&[
            SPACE, Operand(0), COMMA, Operand(1), COMMA, Operand(2), COMMA, Operand(3), Dict, COLON,
            TypeOf(0), COMMA, TypeOf(2), COMMA, TypeOf(3),
        ]),
    family(&[op::BitFieldSExtract, op::BitFieldUExtract])
        .takes(&[one("base", INTS), one("offset", INT), one("count", INT)])
        .gives(INTS, Same(0))
        .written(&[
            SPACE, Operand(0), COMMA, Operand(1), COMMA, Operand(2), Dict, COLON, TypeOf(0), COMMA,
            TypeOf(1), COMMA, TypeOf(2),
        ]),
];

const TEST: Family = family(&[]).gives(BOOLS, Bools(0)).written(UNARY_DICT_LAST);
const COMPARISON: Family =
    TEST.written(&[SPACE, Operand(0), COMMA, Operand(1), COLON, TypeOf(0), Dict]);
const BITWISE: Family = family(&[]).takes(&[one("operand", INTS)]).written(UNARY_DICT_LAST);
