//! The predicates, rounding modes and flags that `arith` ops carry.

use spirelet_form::{Content, Enumeration, Property};
use spirelet_ir::{DialectId, Ir, Op, Type};

use crate::keywords::{Keywords, Style, number};

keyword_enum! {
    /// What `arith.cmpi` and `index.cmp` test.
    IntPredicate in ["predicate", "pred"] {
        Eq "eq" = 0,
        Ne "ne" = 1,
        Slt "slt" = 2,
        Sle "sle" = 3,
        Sgt "sgt" = 4,
        Sge "sge" = 5,
        Ult "ult" = 6,
        Ule "ule" = 7,
        Ugt "ugt" = 8,
        Uge "uge" = 9,
    }
}

keyword_enum! {
    /// What `arith.cmpf` tests. With a NaN, the `o` tests fail and the `u` tests hold.
    FloatPredicate in ["predicate"] {
        False "false" = 0,
        Oeq "oeq" = 1,
        Ogt "ogt" = 2,
        Oge "oge" = 3,
        Olt "olt" = 4,
        Ole "ole" = 5,
        One "one" = 6,
        Ord "ord" = 7,
        Ueq "ueq" = 8,
        Ugt "ugt" = 9,
        Uge "uge" = 10,
        Ult "ult" = 11,
        Ule "ule" = 12,
        Une "une" = 13,
        Uno "uno" = 14,
        True "true" = 15,
    }
}

keyword_enum! {
    /// How an op rounds, where that is not always to the nearest.
    RoundingMode in ["roundingmode"] {
        ToNearestEven "to_nearest_even" = 0,
        Downward "downward" = 1,
        Upward "upward" = 2,
        TowardZero "toward_zero" = 3,
        ToNearestAway "to_nearest_away" = 4,
    }
}

/// Defines a set of flags that ops hold in one property.
macro_rules! flags {
    ($(#[$doc:meta])* $name:ident in $property:literal { $($flag:ident $word:literal = $bits:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(u32);

        impl $name {
            const CASES: &[(&str, u32)] = &[("none", 0), $(($word, $bits),)*];
            $(#[doc = concat!("`", $word, "`.")] pub const $flag: Self = Self($bits);)*

            /// The flags of an op.
            pub fn of(ir: &Ir, op: Op) -> Self {
                Self(ir.attr(op, $property).and_then(|attr| number(ir, attr)).unwrap_or(0))
            }

            /// Whether all of `flags` are set.
            pub fn has(self, flags: Self) -> bool {
                self.0 & flags.0 == flags.0
            }
        }
    };
}

flags! {
    /// What a float op may assume or approximate.
    FastMath in "fastmath" {
        REASSOC "reassoc" = 1,
        NNAN "nnan" = 2,
        NINF "ninf" = 4,
        NSZ "nsz" = 8,
        ARCP "arcp" = 16,
        CONTRACT "contract" = 32,
        AFN "afn" = 64,
        FAST "fast" = 127,
    }
}

flags! {
    /// The kinds of wrapping that an integer op promises not to do.
    Overflow in "overflowFlags" {
        NSW "nsw" = 1,
        NUW "nuw" = 2,
    }
}

impl Overflow {
    /// `#arith.overflow<…>`.
    pub fn attr(self, ir: &mut Ir) -> spirelet_ir::Attr {
        OVERFLOWS.attr(ir, self.0)
    }
}

impl FastMath {
    /// `#arith.fastmath<…>`.
    pub fn attr(self, ir: &mut Ir) -> spirelet_ir::Attr {
        FAST_MATHS.attr(ir, self.0)
    }
}

const fn keywords(name: &'static str, style: Style, cases: &'static [(&str, u32)]) -> Keywords {
    Keywords { dialect: DialectId::Arith, name, style, cases }
}

const FAST_MATHS: Keywords = keywords("fastmath", Style::Mask(","), FastMath::CASES);
const OVERFLOWS: Keywords = keywords("overflow", Style::Mask(", "), Overflow::CASES);
pub(super) const ATTRIBUTES: &[&Keywords] = &[&FAST_MATHS, &OVERFLOWS];

pub(crate) const FAST_MATH: Property =
    Property::with_default("fastmath", Content::Keyword(&FAST_MATHS), 0);
pub(super) const OPTIONAL_FAST_MATH: Property = Property::optional("fastmath", FAST_MATH.content);
pub(super) const OVERFLOW: Property =
    Property::with_default("overflowFlags", Content::Keyword(&OVERFLOWS), 0);
pub(super) const INT_PREDICATE: Property = Property::required(
    "predicate",
    Content::Keyword(&keywords("", Style::Number(Type::I64), IntPredicate::CASES)),
);
pub(super) const FLOAT_PREDICATE: Property = Property::required(
    "predicate",
    Content::Keyword(&keywords("", Style::Number(Type::I64), FloatPredicate::CASES)),
);
pub(crate) const ROUNDING_MODE: Property = Property::optional(
    "roundingmode",
    Content::Keyword(&keywords("", Style::Number(Type::I32), RoundingMode::CASES)),
);
