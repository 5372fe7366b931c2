//! Atomics and barriers.

use spirelet_grammar::{MemorySemantics, OperandKind};

use super::vocabulary::*;
use property::EXECUTION_SCOPE;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    UPDATE,
    UPDATE.of(&[op::AtomicExchange])
        .takes(&[TARGET, one("value", NUMBERS).tied(Pointee(0))])
        .gives(NUMBERS, Pointee(0)),
    UPDATE.of(&[op::AtomicFAddEXT])
        .takes(&[TARGET, one("value", FLOATS).tied(Pointee(0))])
        .gives(FLOATS, Pointee(0)),
    UPDATE.of(&[op::AtomicIIncrement, op::AtomicIDecrement]).takes(&[TARGET]).written(&[
        SPACE, Attr(&SCOPE), SPACE, Attr(&SEMANTICS), SPACE, Operand(0), Dict, COLON, TypeOf(0),
    ]),
    family(&[op::AtomicCompareExchange, op::AtomicCompareExchangeWeak])
        .takes(&[TARGET, OPERAND, one("comparator", INT).tied(Pointee(0))])
        .gives(INT, Pointee(0))
        .with(&[SCOPE, IF_EQUAL, IF_UNEQUAL])
        .written(&[
            SPACE, Attr(&SCOPE), SPACE, Attr(&IF_EQUAL), SPACE, Attr(&IF_UNEQUAL), SPACE,
            Operand(0), COMMA, Operand(1), COMMA, Operand(2), Dict, COLON, TypeOf(0),
        ]),
    family(&[op::MemoryBarrier])
        .with(&[SCOPE, FENCE])
        .written(&[SPACE, Attr(&SCOPE), COMMA, Attr(&FENCE), Dict])
        .rule(|it| check_order(it, &FENCE)),
    family(&[op::ControlBarrier])
        .with(&[EXECUTION_SCOPE, SCOPE, FENCE])
        .written(&[SPACE, Attr(&EXECUTION_SCOPE), COMMA, Attr(&SCOPE), COMMA, Attr(&FENCE), Dict])
        .rule(|it| check_order(it, &FENCE)),
    family(&[op::ControlBarrierArriveINTEL, op::ControlBarrierWaitINTEL])
        .with(&[EXECUTION_SCOPE, SCOPE, FENCE])
        .written(&[SPACE, Attr(&EXECUTION_SCOPE), SPACE, Attr(&SCOPE), SPACE, Attr(&FENCE), Dict]),
];

const TARGET: Slot = one("pointer", POINTER);
const OPERAND: Slot = one("value", INT).tied(Pointee(0));
const SCOPE: Property = enumerated("memory_scope", OperandKind::Scope);
const SEMANTICS: Property = enumerated("semantics", OperandKind::MemorySemantics);
const IF_EQUAL: Property = SEMANTICS.named("equal_semantics");
const IF_UNEQUAL: Property = SEMANTICS.named("unequal_semantics");
const FENCE: Property = SEMANTICS.named("memory_semantics");

#[rustfmt::skip]
const UPDATE: Family = family(&[
    op::AtomicAnd, op::AtomicOr, op::AtomicXor, op::AtomicIAdd, op::AtomicISub, op::AtomicSMax,
    op::AtomicSMin, op::AtomicUMax, op::AtomicUMin,
])
    .takes(&[TARGET, OPERAND])
    .gives(INT, Pointee(0))
    .with(&[SCOPE, SEMANTICS])
    .written(&[
        SPACE, Attr(&SCOPE), SPACE, Attr(&SEMANTICS), SPACE, Operand(0), COMMA, Operand(1), Dict,
        COLON, TypeOf(0),
    ])
    .rule(|it| check_order(it, &SEMANTICS));

fn check_order(it: Subject<'_>, semantics: &Property) -> Result<()> {
    use MemorySemantics as Bit;
    let orders = Bit::Acquire | Bit::Release | Bit::AcquireRelease | Bit::SequentiallyConsistent;
    let given = MemorySemantics(it.word(semantics).unwrap_or_default() & orders.0);
    if given.0.count_ones() <= 1 {
        return Ok(());
    }
    Err(it
        .error(format!("takes at most one memory order, found `{given}`"))
        .with_help("`AcquireRelease` both acquires and releases"))
}
