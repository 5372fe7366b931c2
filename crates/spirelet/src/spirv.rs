//! SPIR-V's enums and masks, with the names that the specification gives them.
//!
//! Each is a number with a constant for every known value, so a new one is no break. Masks
//! combine with `|`.

pub use spirelet_grammar::{Extension, Version};

use spirelet_grammar::OperandKind;

/// Any of the enums and masks here.
pub(crate) trait EnumOperand: Copy {
    fn parts(self) -> (OperandKind, u32);
}

macro_rules! enums {
    ($($name:ident,)*) => {$(
        pub use spirelet_grammar::$name;

        impl EnumOperand for $name {
            fn parts(self) -> (OperandKind, u32) {
                (Self::KIND, self.0)
            }
        }

        impl From<$name> for crate::Attribute {
            fn from(value: $name) -> Self {
                Self::Enum { kind: stringify!($name), value: value.0 }
            }
        }
    )*};
}

include!("generated/enums.rs");
