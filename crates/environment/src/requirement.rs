//! Requirements as an AND of ORs, and those that the grammar states.

use std::fmt;
use std::ops::Deref;

use smallvec::SmallVec;
use spirelet_grammar::{Availability, Capability, Extension, Instruction, OperandKind, Version};

/// One condition on a module's version, capabilities and extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Requirement {
    /// Any one of these capabilities.
    Capability(&'static [Capability]),
    /// This version or a later one, or else any one of these extensions.
    Since(Option<Version>, &'static [Extension]),
    /// This version or an earlier one.
    Until(Version),
}

impl Requirement {
    /// This version or a later one, with no extension to stand in for it.
    pub const fn version(version: Version) -> Self {
        Self::Since(Some(version), &[])
    }

    /// What declaring `capability` itself needs, if anything.
    pub fn to_declare(capability: Capability) -> Option<Self> {
        Self::since(capability.enumerant()?.availability)
    }

    /// With neither a version nor an extension, the grammar leaves both to the capability.
    fn since(&Availability { min, extensions, .. }: &Availability) -> Option<Self> {
        let is_free = min.map_or(extensions.is_empty(), |min| min == Version::V1_0);
        (!is_free).then_some(Self::Since(min, extensions))
    }

    /// The conditions that a grammar entry states. Not for a capability's own entry.
    pub fn stated(availability: &Availability) -> impl Iterator<Item = Self> + use<> {
        let capabilities = Some(availability.capabilities).filter(|list| !list.is_empty());
        // A promoted entry may list only its version, and leave the extension to its capability.
        let promoted =
            availability.capabilities.iter().filter_map(|&c| Some(c.enumerant()?.availability));
        let mut promoted = promoted.filter(|own| own.min.is_some() && own.min == availability.min);
        let since =
            promoted.next().filter(|_| availability.extensions.is_empty()).unwrap_or(availability);
        let all = [
            capabilities.map(Self::Capability),
            Self::since(since),
            availability.max.map(Self::Until),
        ];
        all.into_iter().flatten()
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Capability(any) => write!(f, "the capability {}", either(any)),
            Self::Since(Some(version), []) => write!(f, "SPIR-V {version}"),
            Self::Since(Some(version), any) => {
                write!(f, "SPIR-V {version} or the extension {}", either(any))
            }
            Self::Since(None, any) => write!(f, "the extension {}", either(any)),
            Self::Until(version) => write!(f, "SPIR-V {version} or earlier"),
        }
    }
}

/// Joins alternatives with `or`.
pub fn either<T: ToString>(items: &[T]) -> String {
    let mut names: Vec<String> = items.iter().map(T::to_string).collect();
    names.dedup();
    names.join(" or ")
}

/// Conditions that must all hold, each listed once, in the order found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirements(SmallVec<[Requirement; 4]>);

impl Requirements {
    /// What an instruction needs, whatever its operands.
    pub fn of_instruction(instruction: Instruction) -> Self {
        Requirement::stated(instruction.availability()).collect()
    }

    /// What an enum operand needs: for a mask, all its bits.
    pub fn of_enumerant(kind: OperandKind, word: u32) -> Self {
        if kind == OperandKind::Capability {
            return Requirement::to_declare(Capability(word)).into_iter().collect();
        }
        kind.selected(word).flat_map(|found| Requirement::stated(found.availability)).collect()
    }

    /// Adds a condition unless it is already there.
    pub fn push(&mut self, requirement: Requirement) {
        if !self.0.contains(&requirement) {
            self.0.push(requirement);
        }
    }
}

impl Deref for Requirements {
    type Target = [Requirement];

    fn deref(&self) -> &[Requirement] {
        &self.0
    }
}

impl Extend<Requirement> for Requirements {
    fn extend<I: IntoIterator<Item = Requirement>>(&mut self, all: I) {
        all.into_iter().for_each(|requirement| self.push(requirement));
    }
}

impl FromIterator<Requirement> for Requirements {
    fn from_iter<I: IntoIterator<Item = Requirement>>(all: I) -> Self {
        let mut requirements = Self::default();
        requirements.extend(all);
        requirements
    }
}

impl IntoIterator for Requirements {
    type Item = Requirement;
    type IntoIter = smallvec::IntoIter<[Requirement; 4]>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
