//! The `u32` handles that stand for everything an [`Ir`](crate::Ir) owns.

use std::fmt;
use std::num::NonZeroU32;

/// A dense index that the interner can hand out.
pub(crate) trait Handle: Copy {
    fn at(index: usize) -> Self;
    fn position(self) -> usize;
}

impl Handle for u32 {
    fn at(index: usize) -> Self {
        index as Self
    }

    #[inline]
    fn position(self) -> usize {
        self as usize
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// The handle's position in its arena, for dense side tables.
            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }

            /// The handle at a position in its arena.
            #[inline]
            pub const fn from_index(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl Handle for $name {
            #[inline]
            fn at(index: usize) -> Self {
                Self::from_index(index)
            }

            #[inline]
            fn position(self) -> usize {
                self.index()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

handles! {
    /// An operation.
    Op,
    /// A list of ops, with arguments in place of phis.
    Block,
    /// A list of blocks inside an op.
    Region,
    /// The result of an op, or the argument of a block.
    Value,
    /// An interned type: equal types have equal handles.
    Type,
    /// An interned attribute: equal attributes have equal handles.
    Attr,
    /// An interned dictionary of attributes, sorted by name.
    Dict,
    /// An interned string of bytes, which need not be UTF-8.
    Ident,
}
