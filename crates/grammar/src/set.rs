//! Fixed-size sets of capabilities and of extensions.

use std::fmt;

use crate::{Capability, Enumerant, Extension};

const CAPABILITIES: &[Enumerant] = Capability::KIND.enumerants();
const VALUE_LIMIT: usize = CAPABILITIES[CAPABILITIES.len() - 1].value as usize + 1;

/// Each capability's position in the grammar, by value; `u16::MAX` in the gaps.
static POSITIONS: [u16; VALUE_LIMIT] = {
    let mut table = [u16::MAX; VALUE_LIMIT];
    let mut index = 0;
    while index < CAPABILITIES.len() {
        table[CAPABILITIES[index].value as usize] = index as u16;
        index += 1;
    }
    table
};

impl Capability {
    /// How many capabilities there are.
    pub const COUNT: usize = CAPABILITIES.len();

    /// Every capability, by value.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::KIND.enumerants().iter().map(|enumerant| Self(enumerant.value))
    }

    /// The capabilities that declaring this one declares too, directly.
    pub fn implies(self) -> &'static [Self] {
        self.enumerant().map_or(&[], |enumerant| enumerant.availability.capabilities)
    }

    #[inline]
    fn bit(self) -> Option<usize> {
        POSITIONS.get(self.0 as usize).filter(|&&bit| bit != u16::MAX).map(|&bit| bit.into())
    }
}

impl Extension {
    #[inline]
    fn bit(self) -> Option<usize> {
        Some(self.index())
    }
}

macro_rules! bit_set {
    ($(#[$doc:meta])* $name:ident of $item:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name([u64; $item::COUNT.div_ceil(64)]);

        impl $name {
            /// The empty set.
            pub const fn new() -> Self {
                Self([0; $item::COUNT.div_ceil(64)])
            }

            /// Whether `item` is in the set.
            #[inline]
            pub fn contains(&self, item: $item) -> bool {
                item.bit().is_some_and(|bit| self.0[bit / 64] >> (bit % 64) & 1 != 0)
            }

            /// Whether any of `items` is in the set.
            #[inline]
            pub fn contains_any(&self, items: &[$item]) -> bool {
                items.iter().any(|&item| self.contains(item))
            }

            /// Adds `item`, and says whether the set grew.
            pub fn insert(&mut self, item: $item) -> bool {
                let Some(bit) = item.bit().filter(|_| !self.contains(item)) else { return false };
                self.0[bit / 64] |= 1 << (bit % 64);
                true
            }

            /// Takes `item` out.
            pub fn remove(&mut self, item: $item) {
                if let Some(bit) = item.bit() {
                    self.0[bit / 64] &= !(1 << (bit % 64));
                }
            }

            /// Whether the set has no members.
            pub fn is_empty(&self) -> bool {
                *self == Self::new()
            }

            /// The members, in order.
            pub fn iter(&self) -> impl Iterator<Item = $item> + use<> {
                let set = *self;
                $item::all().filter(move |&item| set.contains(item))
            }
        }

        impl Extend<$item> for $name {
            fn extend<I: IntoIterator<Item = $item>>(&mut self, items: I) {
                for item in items {
                    self.insert(item);
                }
            }
        }

        impl FromIterator<$item> for $name {
            fn from_iter<I: IntoIterator<Item = $item>>(items: I) -> Self {
                let mut set = Self::new();
                set.extend(items);
                set
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.debug_set().entries(self.iter()).finish()
            }
        }
    };
}

bit_set! {
    /// A set of capabilities. It cannot hold a value that the grammar lacks.
    CapabilitySet of Capability
}

bit_set! {
    /// A set of extensions.
    ExtensionSet of Extension
}

impl CapabilitySet {
    /// Adds `capability` and everything that it implies.
    pub fn insert_with_implied(&mut self, capability: Capability) {
        self.insert(capability);
        capability.implies().iter().for_each(|&implied| self.insert_with_implied(implied));
    }

    /// This set and everything that its members imply.
    pub fn with_implied(mut self) -> Self {
        self.iter().for_each(|capability| self.insert_with_implied(capability));
        self
    }
}
