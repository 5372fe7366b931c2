//! Lowers the `ub` dialect.

use spirelet_dialect::op;
use spirelet_ir::OpState;
use spirelet_sources::ub;

use crate::conversion::{LoweringPattern, none, one};

pub(crate) static PATTERNS: &[LoweringPattern] = &[
    (ub::Poison, |cx| cx.result_type().and_then(|ty| one(cx.build(op::Undef, &[], ty)))),
    (ub::Unreachable, |cx| {
        cx.add(OpState::new(op::Unreachable));
        none()
    }),
];
