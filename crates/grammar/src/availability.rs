//! Versions, extensions, and what the grammar says an instruction or enumerant needs.

use std::fmt;

use crate::Capability;
use crate::generated::extensions::EXTENSIONS;

/// A version of SPIR-V. It displays as `1.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version {
    /// The number before the dot.
    pub major: u8,
    /// The number after the dot.
    pub minor: u8,
}

#[expect(missing_docs, reason = "the constants name themselves")]
impl Version {
    pub const V1_0: Self = Self::new(1, 0);
    pub const V1_1: Self = Self::new(1, 1);
    pub const V1_2: Self = Self::new(1, 2);
    pub const V1_3: Self = Self::new(1, 3);
    pub const V1_4: Self = Self::new(1, 4);
    pub const V1_5: Self = Self::new(1, 5);
    pub const V1_6: Self = Self::new(1, 6);
}

impl Version {
    /// The newest version that the tables describe.
    pub const LATEST: Self = Self::V1_6;

    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }

    /// Every known version, oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..=Self::LATEST.minor).map(|minor| Self::new(1, minor))
    }

    /// Reads a module header's version word, if it names a known version.
    pub fn from_word(word: u32) -> Option<Self> {
        Self::all().find(|version| version.word() == word)
    }

    /// Reads a known version spelled like `1.3`.
    pub fn from_name(name: &str) -> Option<Self> {
        let &[b'1', b'.', digit] = name.as_bytes() else { return None };
        Self::all().find(|version| b'0' + version.minor == digit)
    }

    /// The version word of a module header.
    pub const fn word(self) -> u32 {
        u32::from_be_bytes([0, self.major, self.minor, 0])
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A SPIR-V extension that the grammar or the Vulkan registry names. Ordered by name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Extension(pub(crate) u16);

impl Extension {
    /// How many extensions there are.
    #[doc(hidden)]
    pub const COUNT: usize = EXTENSIONS.len();

    /// Every extension.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u16).map(Self)
    }

    /// The extension called `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        EXTENSIONS.binary_search(&name).ok().map(|index| Self(index as u16))
    }

    /// The name, such as `SPV_KHR_8bit_storage`.
    pub fn name(self) -> &'static str {
        EXTENSIONS[self.index()]
    }

    /// A dense index, below [`Self::COUNT`].
    #[doc(hidden)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Extension {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// When an instruction or enumerant may be used, as the grammar states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Availability {
    /// The first version whose core has it, or `None` if only an extension does.
    pub min: Option<Version>,
    /// The last version that has it, if it was removed.
    pub max: Option<Version>,
    /// Any one of these enables it. A capability instead implies all of these.
    pub capabilities: &'static [Capability],
    /// Any one of these stands in for `min`.
    pub extensions: &'static [Extension],
}

impl Availability {
    /// In every version, with no capability.
    pub const ALWAYS: Self = Self::new(Some(Version::V1_0), None, &[], &[]);

    pub(crate) const fn new(
        min: Option<Version>,
        max: Option<Version>,
        capabilities: &'static [Capability],
        extensions: &'static [Extension],
    ) -> Self {
        Self { min, max, capabilities, extensions }
    }
}
