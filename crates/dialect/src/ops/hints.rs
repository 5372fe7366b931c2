//! The op that was likely meant, when an operand is of the wrong kind.

use spirelet_ir::{Error, OpKind, Type};

use super::CheckedOp;
use super::classes::{is_float, is_int};
use crate::op::{self, cl, gl};
use crate::types::component;

/// Ops for integers, then the op that does the same for floats. The first of each list is the hint.
const FOR_FLOATS: &[(&[OpKind], OpKind)] = &[
    (&[op::IAdd], op::FAdd),
    (&[op::ISub], op::FSub),
    (&[op::IMul], op::FMul),
    (&[op::SDiv, op::UDiv], op::FDiv),
    (&[op::SMod, op::UMod], op::FMod),
    (&[op::SRem], op::FRem),
    (&[op::SNegate], op::FNegate),
    (&[op::SConvert, op::UConvert], op::FConvert),
    (&[op::SDot, op::UDot], op::Dot),
    (&[op::IEqual], op::FOrdEqual),
    (&[op::INotEqual], op::FOrdNotEqual),
    (&[op::SLessThan, op::ULessThan], op::FOrdLessThan),
    (&[op::SLessThanEqual, op::ULessThanEqual], op::FOrdLessThanEqual),
    (&[op::SGreaterThan, op::UGreaterThan], op::FOrdGreaterThan),
    (&[op::SGreaterThanEqual, op::UGreaterThanEqual], op::FOrdGreaterThanEqual),
    (&[op::AtomicIAdd], op::AtomicFAddEXT),
    (&[op::GroupIAdd], op::GroupFAdd),
    (&[op::GroupNonUniformIAdd], op::GroupNonUniformFAdd),
    (&[op::GroupNonUniformIMul], op::GroupNonUniformFMul),
    (&[gl::SAbs], gl::FAbs),
    (&[gl::SSign], gl::FSign),
    (&[gl::SMax, gl::UMax], gl::FMax),
    (&[gl::SMin, gl::UMin], gl::FMin),
    (&[gl::SClamp, gl::UClamp], gl::FClamp),
    (&[cl::s_abs], cl::fabs),
    (&[cl::s_max, cl::u_max], cl::fmax),
    (&[cl::s_min, cl::u_min], cl::fmin),
];

/// The same for booleans.
const FOR_BOOLS: &[(&[OpKind], OpKind)] = &[
    (&[op::BitwiseAnd], op::LogicalAnd),
    (&[op::BitwiseOr], op::LogicalOr),
    (&[op::Not], op::LogicalNot),
    (&[op::IEqual], op::LogicalEqual),
    (&[op::INotEqual, op::BitwiseXor], op::LogicalNotEqual),
];

/// Adds "did you mean …" to an error about an operand of type `found`.
#[cold]
pub(super) fn suggest_sibling(it: CheckedOp<'_>, found: Type, error: Error) -> Error {
    let (kind, scalar) = (it.ir.kind(it.op), component(it.ir, found));
    let among = |rows: &[(&[OpKind], OpKind)]| Some(rows.iter().find(|it| it.0.contains(&kind))?.1);
    let meant = match scalar {
        Type::I1 => among(FOR_BOOLS),
        _ if is_float(it.ir, scalar) => among(FOR_FLOATS),
        _ if is_int(it.ir, scalar) => {
            FOR_FLOATS.iter().chain(FOR_BOOLS).find(|row| row.1 == kind).map(|row| row.0[0])
        }
        _ => None,
    };
    match meant {
        Some(meant) => error.with_help(format!("did you mean `{}`?", it.ir.kind_name(meant))),
        None => error,
    }
}
