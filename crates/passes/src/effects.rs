//! What may be done to an op without changing what its module computes.

use spirelet_ir::{DialectId, Ir, Op, OpKind, Traits, Value};

const HARMLESS: Traits = Traits::PURE.and(Traits::READS);

/// Decorations that only permit something, so that an exact result serves as well.
const PERMISSIONS: [&str; 4] =
    ["fp_fast_math_mode", "no_signed_wrap", "no_unsigned_wrap", "relaxed_precision"];

/// Whether the op can go once its results are unused. An op with unknown effects cannot.
pub(crate) fn is_removable(ir: &Ir, op: Op) -> bool {
    let is_quiet = |inner| {
        ir.has_trait(inner, HARMLESS.and(Traits::RECURSIVE_EFFECTS))
            || (ir.has_trait(inner, Traits::TERMINATOR)
                && ir.kind(inner).dialect != DialectId::Spirv)
    };
    !ir.has_trait(op, Traits::TERMINATOR)
        && (ir.has_trait(op, HARMLESS)
            || (ir.has_trait(op, Traits::RECURSIVE_EFFECTS) && ir.walk(op).all(is_quiet)))
        && ir.symbol_name(op).is_none()
}

/// Whether a SPIR-V op carries something, such as `NonUniform`, that a rewrite would lose.
pub(crate) fn is_decorated(ir: &Ir, op: Op) -> bool {
    let is_known = |name: &[u8]| {
        let mut known = ir.def(op).properties.iter().chain(&PERMISSIONS).chain(&["sym_visibility"]);
        known.any(|known| known.as_bytes() == name)
    };
    ir.kind(op).dialect == DialectId::Spirv
        && !ir.entries(ir.attrs(op)).iter().all(|entry| is_known(ir.bytes(entry.0)))
}

/// The op that defines `value`, if it is of this kind and a rewrite may look through it.
pub(crate) fn producer(ir: &Ir, value: Value, kind: OpKind) -> Option<Op> {
    ir.defining_op(value).filter(|&op| ir.kind(op) == kind && !is_decorated(ir, op))
}
