//! The arithmetic of Vulkan's three layout rules. It knows nothing of how types are stored, so
//! both assigning offsets and checking them use it. Sizes saturate instead of overflowing.

use std::fmt;

use spirelet_grammar::{Decoration, StorageClass};

/// A set of alignment rules for the members of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayoutRule {
    /// The base alignment, which storage buffers and push constants have by default. A vector
    /// aligns to two or four of its components.
    Std430,
    /// The extended alignment, which uniform buffers have by default. It is `Std430` with arrays,
    /// matrices and structs aligned to 16 bytes.
    Std140,
    /// Everything aligns to its largest scalar.
    Scalar,
}

/// The size and alignment of a type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// From the first byte to the last, with no padding after it.
    pub size: u64,
    /// What its offset must be a multiple of.
    pub alignment: u64,
    /// Whether the padding up to the next multiple of `alignment` must stay empty.
    owns_padding: bool,
}

fn round_up(value: u64, alignment: u64) -> u64 {
    value.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

impl Extent {
    /// A scalar or a physical pointer of this many bytes, under any rule.
    pub fn scalar(bytes: u64) -> Self {
        Self { size: bytes, alignment: bytes.max(1), owns_padding: false }
    }

    /// The same, but the next member may lie in the padding after it.
    pub(crate) fn sharing_padding(self) -> Self {
        Self { owns_padding: false, ..self }
    }

    /// The first offset at which another member may lie, when this one is at `offset`.
    pub fn end(self, offset: u64) -> u64 {
        let end = offset.saturating_add(self.size);
        if self.owns_padding { round_up(end, self.alignment) } else { end }
    }
}

#[doc(hidden)]
impl LayoutRule {
    /// The rule that every Vulkan device accepts in a storage class, if the class has a layout.
    pub fn for_class(class: StorageClass) -> Option<Self> {
        use StorageClass as S;
        match class {
            S::Uniform => Some(Self::Std140),
            S::StorageBuffer
            | S::PhysicalStorageBuffer
            | S::PushConstant
            | S::ShaderRecordBufferKHR => Some(Self::Std430),
            _ => None,
        }
    }

    /// The same for memory that holds a struct, where `has` says which decorations the struct has.
    pub fn for_memory(class: StorageClass, has: impl Fn(Decoration) -> bool) -> Option<Self> {
        match class {
            StorageClass::Uniform if has(Decoration::BufferBlock) => Some(Self::Std430),
            StorageClass::Workgroup if has(Decoration::Block) => Some(Self::Std430),
            _ => Self::for_class(class),
        }
    }

    /// The rule called `base` or `std430`, `extended` or `std140`, or `scalar`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "base" | "std430" => Some(Self::Std430),
            "extended" | "std140" => Some(Self::Std140),
            "scalar" => Some(Self::Scalar),
            _ => None,
        }
    }

    /// A vector of `count` components.
    pub fn vector(self, component: Extent, count: u64) -> Extent {
        let slots = if self == Self::Scalar { 1 } else { count.next_power_of_two().min(4) };
        let size = component.size.saturating_mul(count);
        Extent { size, alignment: component.alignment.saturating_mul(slots), owns_padding: false }
    }

    fn aggregate(self, size: u64, alignment: u64) -> Extent {
        let alignment = if self == Self::Std140 { round_up(alignment, 16) } else { alignment };
        Extent { size, alignment, owns_padding: self != Self::Scalar }
    }

    /// The smallest stride for an array of `element`, or for a matrix of such vectors.
    pub fn stride(self, element: Extent) -> u64 {
        round_up(element.size.max(1), self.aggregate(0, element.alignment).alignment)
    }

    /// An array, or a matrix as an array of vectors. A runtime array has a `length` of 0.
    pub fn array(self, element: Extent, stride: u64, length: u64) -> Extent {
        let last = length.checked_sub(1).map(|last| last.saturating_mul(stride));
        self.aggregate(last.map_or(0, |last| last.saturating_add(element.size)), element.alignment)
    }

    /// Why `stride` will not do for an array of `element`, if it will not.
    pub fn stride_fault(self, element: Extent, stride: u64) -> Option<String> {
        let alignment = self.aggregate(0, element.alignment).alignment;
        if stride == 0 {
            return Some("a stride of 0".to_owned());
        }
        if stride < element.size {
            return Some(format!(
                "a stride of {stride}, less than the {} bytes of an element",
                element.size
            ));
        }
        (!stride.is_multiple_of(alignment)).then(|| {
            format!("a stride of {stride}, where the {self} rules need a multiple of {alignment}")
        })
    }
}

impl fmt::Display for LayoutRule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Std430 => "std430",
            Self::Std140 => "std140",
            Self::Scalar => "scalar",
        })
    }
}

/// Lays out or checks the members of one struct, in order of offset.
#[derive(Clone, Debug)]
pub struct StructLayout {
    rule: LayoutRule,
    size: u64,
    free: u64,
    alignment: u64,
}

impl StructLayout {
    /// A struct with no members yet.
    pub fn new(rule: LayoutRule) -> Self {
        Self { rule, size: 0, free: 0, alignment: 1 }
    }

    /// The lowest offset that `member` may have after those added so far.
    pub fn next_offset(&self, member: Extent) -> u64 {
        round_up(self.free, member.alignment)
    }

    /// Why `offset` will not do for the next member, which must align to `alignment`.
    pub fn offset_fault(&self, offset: u64, alignment: u64) -> Option<String> {
        let Self { rule, size, free, .. } = *self;
        if !offset.is_multiple_of(alignment) {
            Some(format!("offset {offset}, where the {rule} rules need a multiple of {alignment}"))
        } else if offset < size {
            Some(format!("offset {offset}, inside the member before it, which ends at {size}"))
        } else {
            (offset < free).then(|| {
                format!(
                    "offset {offset}, in the padding that the {rule} rules keep empty up to {free}"
                )
            })
        }
    }

    /// Adds a member at `offset`.
    pub fn add(&mut self, member: Extent, offset: u64) {
        self.size = self.size.max(offset.saturating_add(member.size));
        self.free = self.free.max(member.end(offset));
        self.alignment = self.alignment.max(member.alignment);
    }

    /// The struct as a member of something else.
    pub fn finish(&self) -> Extent {
        self.rule.aggregate(self.size, self.alignment)
    }
}

/// Whether a vector at `offset` crosses a 16-byte boundary that the relaxed rules forbid.
pub(crate) fn straddles(offset: u64, size: u64) -> bool {
    if size <= 16 { offset % 16 + size > 16 } else { !offset.is_multiple_of(16) }
}
