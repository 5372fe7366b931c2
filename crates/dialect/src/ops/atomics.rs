//! Atomics and barriers.

use spirelet_grammar::{MemorySemantics, OperandKind};

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[
        op::AtomicAnd, op::AtomicOr, op::AtomicXor, op::AtomicIAdd, op::AtomicISub, op::AtomicSMax,
        op::AtomicSMin, op::AtomicUMax, op::AtomicUMin, op::AtomicExchange, op::AtomicFAddEXT,
    ], UPDATE),
    family(&[op::AtomicIIncrement, op::AtomicIDecrement, op::AtomicLoad], Form {
        operands: &[TARGET],
        text: Template(" $memory_scope $semantics $pointer# : &pointer"),
        ..UPDATE
    }),
    family(&[op::AtomicStore], Form { results: &[], ..UPDATE }),
    family(&[op::AtomicCompareExchange, op::AtomicCompareExchangeWeak], Form {
        operands: &[TARGET, pointee("value"), pointee("comparator")],
        properties: &[
            SCOPE,
            Property::required("equal_semantics", SEMANTICS.content),
            Property::required("unequal_semantics", SEMANTICS.content),
        ],
        text: Template(
            " $memory_scope $equal_semantics $unequal_semantics $pointer, $value, $comparator# : &pointer",
        ),
        ..UPDATE
    }),
    family(&[op::MemoryBarrier], BARRIER),
    family(&[op::ControlBarrier], Form {
        properties: &[EXECUTION_SCOPE, SCOPE, FENCE],
        text: Template(" $execution_scope, $memory_scope, $memory_semantics#"),
        ..BARRIER
    }),
    family(&[op::NamedBarrierInitialize], UNARY_ARROW),
    family(&[op::MemoryNamedBarrier], Form {
        operands: &[one("barrier", VALUE)],
        text: Template(" $barrier, $memory_scope, $memory_semantics# : &barrier"),
        ..BARRIER
    }),
    family(&[op::ControlBarrierArriveINTEL, op::ControlBarrierWaitINTEL], Form {
        properties: &[EXECUTION_SCOPE, SCOPE, FENCE],
        text: Template(" $execution_scope $memory_scope $memory_semantics#"),
        ..Form::EMPTY
    }),
];

const TARGET: ValueSlot = one("pointer", POINTER);
const SCOPE: Property = Property::required("memory_scope", SCOPES);
const SEMANTICS: Property =
    Property::required("semantics", Keyword(&Angled(OperandKind::MemorySemantics)));
const FENCE: Property = Property::required("memory_semantics", SEMANTICS.content);

const fn pointee(name: &'static str) -> ValueSlot {
    one(name, PartOf(POINTEE, "pointer")).usually()
}

const UPDATE: Form = Form {
    operands: &[TARGET, pointee("value")],
    results: &[pointee("result")],
    properties: &[SCOPE, SEMANTICS],
    text: Template(" $memory_scope $semantics $pointer, $value# : &pointer"),
    rule: rule!(|it| check_order(it, &SEMANTICS)),
    ..Form::EMPTY
};

const BARRIER: Form = Form {
    properties: &[SCOPE, FENCE],
    text: Template(" $memory_scope, $memory_semantics#"),
    rule: rule!(|it| check_order(it, &FENCE)),
    ..Form::EMPTY
};

fn check_order(it: CheckedOp<'_>, semantics: &Property) -> Result<()> {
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
