//! Lowers the `index` dialect, whose ops mostly mean what an `arith` op means.

use spirelet_ir::{OpKind, Type};
use spirelet_sources::{arith, index};

use crate::arith::lower_as;
use crate::conversion::{Lowered, Lowering, LoweringPattern, one};

/// Lists the ops that are an `arith` op under another name, and makes their patterns.
macro_rules! synonyms {
    ($($index:ident $arith:ident,)*) => {
        /// The `arith` op that takes the same operands and attributes to the same result.
        pub(crate) fn in_arith(kind: OpKind) -> Option<OpKind> {
            match kind {
                $(index::$index => Some(arith::$arith),)*
                _ => None,
            }
        }

        pub(crate) static PATTERNS: &[LoweringPattern] = &[
            $((index::$index, |cx| lower_as(cx, arith::$arith)),)*
            (index::Cmp, |cx| lower_as(cx, arith::CmpI)),
            (index::BoolConstant, constant),
            (index::Constant, constant),
            (index::SizeOf, size),
        ];
    };
}

synonyms! {
    Add AddI,
    Sub SubI,
    Mul MulI,
    DivS DivSI,
    DivU DivUI,
    CeilDivS CeilDivSI,
    CeilDivU CeilDivUI,
    FloorDivS FloorDivSI,
    RemS RemSI,
    RemU RemUI,
    MaxS MaxSI,
    MaxU MaxUI,
    MinS MinSI,
    MinU MinUI,
    Shl ShLI,
    ShrS ShRSI,
    ShrU ShRUI,
    And AndI,
    Or OrI,
    XOr XOrI,
    CastS IndexCast,
    CastU IndexCastUI,
}

fn size(cx: &mut Lowering) -> Lowered {
    let ty = cx.index_type();
    one(cx.int(ty, if ty == Type::I64 { 64 } else { 32 }))
}

/// Unlike an `arith.constant`, this is defined to wrap to the width of the target's index.
fn constant(cx: &mut Lowering) -> Lowered {
    let ty = cx.result_type()?;
    one(cx.int(ty, cx.number("value").unwrap_or_default()))
}
