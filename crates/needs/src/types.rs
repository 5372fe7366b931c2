//! What types need, which the grammar does not say: scalars by storage class, vectors, images
//! and atomics. The rules take plain facts, so that binaries and the IR can both ask.

use spirelet_grammar::{AddressingModel, Capability as C, Dim, FPEncoding, Opcode, StorageClass};
use spirelet_reflect::DescriptorKind;

/// Capabilities, any one of which is enough.
pub type AnyOf = &'static [C];

/// A number type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    /// An integer of this many bits.
    Int(u32),
    /// An IEEE 754 float of this many bits.
    Float(u32),
    /// A float of this many bits in another encoding.
    Encoded(u32, FPEncoding),
}

impl NumberType {
    /// The width in bits.
    pub fn width(self) -> u32 {
        let (Self::Int(width) | Self::Float(width) | Self::Encoded(width, _)) = self;
        width
    }

    /// What computing with the type needs.
    pub fn for_arithmetic(self) -> Option<AnyOf> {
        Some(match self {
            Self::Int(4) => &[C::Int4TypeINTEL, C::ArbitraryPrecisionIntegersALTERA],
            Self::Int(8) => &[C::Int8],
            Self::Int(16) => &[C::Int16],
            Self::Int(32) => return None,
            Self::Int(64) => &[C::Int64],
            Self::Int(_) => &[C::ArbitraryPrecisionIntegersALTERA],
            Self::Float(16) => &[C::Float16],
            Self::Float(64) => &[C::Float64],
            Self::Float(_) => return None,
            Self::Encoded(_, encoding) => encoding.enumerant()?.availability.capabilities,
        })
    }

    /// What merely declaring the type needs: for 8 and 16 bits, any capability that can use it.
    pub fn for_declaration(self) -> Option<AnyOf> {
        match self {
            Self::Int(8) => Some(&[
                C::Int8,
                C::StorageBuffer8BitAccess,
                C::StoragePushConstant8,
                C::WorkgroupMemoryExplicitLayout8BitAccessKHR,
            ]),
            Self::Int(16) => Some(&[
                C::Int16,
                C::StorageBuffer16BitAccess,
                C::StoragePushConstant16,
                C::StorageInputOutput16,
                C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
            ]),
            Self::Float(16) => Some(&[
                C::Float16,
                C::Float16Buffer,
                C::StorageBuffer16BitAccess,
                C::StoragePushConstant16,
                C::StorageInputOutput16,
                C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
            ]),
            _ => self.for_arithmetic(),
        }
    }

    /// The capability that lets an 8- or 16-bit type be stored in an interface class.
    pub fn for_interface(self, class: StorageClass) -> Option<AnyOf> {
        use StorageClass as S;
        Some(match (class, self.width()) {
            (S::StorageBuffer | S::PhysicalStorageBuffer, 8) => &[C::StorageBuffer8BitAccess],
            (S::StorageBuffer | S::PhysicalStorageBuffer, 16) => &[C::StorageBuffer16BitAccess],
            (S::Uniform, 8) => &[C::UniformAndStorageBuffer8BitAccess],
            (S::Uniform, 16) => &[C::UniformAndStorageBuffer16BitAccess],
            (S::PushConstant, 8) => &[C::StoragePushConstant8],
            (S::PushConstant, 16) => &[C::StoragePushConstant16],
            (S::Input | S::Output, 16) => &[C::StorageInputOutput16],
            _ => return None,
        })
    }

    /// What the type needs in a storage class, or as a value when there is none.
    pub fn for_storage(self, class: Option<StorageClass>) -> impl Iterator<Item = AnyOf> {
        let interface = class.and_then(|class| self.for_interface(class));
        let needs_own = interface.is_none() || matches!(self, Self::Encoded(..));
        interface.into_iter().chain(self.for_arithmetic().filter(|_| needs_own))
    }

    /// What a cooperative matrix of the type needs, beyond the type itself.
    pub fn for_cooperative_matrix(self) -> Option<AnyOf> {
        match self {
            Self::Int(4) => Some(&[C::Int4CooperativeMatrixINTEL]),
            Self::Encoded(8, _) => Some(&[C::Float8CooperativeMatrixEXT]),
            Self::Encoded(16, _) => Some(&[C::BFloat16CooperativeMatrixKHR]),
            _ => None,
        }
    }

    /// What an atomic instruction on the type needs, beyond the type itself.
    pub fn for_atomic(self, opcode: Opcode) -> Option<AnyOf> {
        Some(match (opcode, self) {
            (_, Self::Int(64)) => &[C::Int64Atomics],
            (Opcode::AtomicFAddEXT, Self::Float(16)) => &[C::AtomicFloat16AddEXT],
            (Opcode::AtomicFAddEXT, Self::Float(32)) => &[C::AtomicFloat32AddEXT],
            (Opcode::AtomicFAddEXT, Self::Float(64)) => &[C::AtomicFloat64AddEXT],
            (Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT, Self::Float(width)) => match width {
                16 => &[C::AtomicFloat16MinMaxEXT],
                32 => &[C::AtomicFloat32MinMaxEXT],
                _ => &[C::AtomicFloat64MinMaxEXT],
            },
            _ => return None,
        })
    }
}

/// What a vector of `count` components needs.
pub fn for_vector(count: u32) -> Option<AnyOf> {
    match count {
        2..=4 => None,
        8 | 16 => Some(&[C::Vector16, C::LongVectorEXT, C::VectorAnyINTEL]),
        _ => Some(&[C::LongVectorEXT, C::VectorAnyINTEL]),
    }
}

/// What an integer dot product needs for its inputs: these vectors, or else packed integers.
pub fn for_integer_dot(vector: Option<(u32, NumberType)>) -> AnyOf {
    match vector {
        Some((4, NumberType::Int(8))) => &[C::DotProductInput4x8Bit, C::DotProductInputAll],
        Some(_) => &[C::DotProductInputAll],
        None => &[C::DotProductInput4x8BitPacked],
    }
}

/// Whether pointers to ordinary memory are logical: they have no bits, and their uses are limited.
pub(crate) fn is_logical(addressing: AddressingModel) -> bool {
    matches!(addressing, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
}

/// What choosing a logical pointer at run time needs: by `OpSelect`, `OpPhi` and the like.
pub(crate) fn for_variable_pointer(class: StorageClass) -> Option<AnyOf> {
    match class {
        StorageClass::StorageBuffer => Some(&[C::VariablePointersStorageBuffer]),
        StorageClass::Workgroup => Some(&[C::VariablePointers]),
        _ => None,
    }
}

/// How far back to follow a pointer in search of its variable. Loops make the way endless.
pub(crate) const POINTER_STEPS: usize = 64;

/// Whether an array in this class is an array of descriptors, one for each element.
pub fn holds_descriptors(class: StorageClass) -> bool {
    use StorageClass as S;
    matches!(class, S::UniformConstant | S::Uniform | S::StorageBuffer)
}

/// What an index that is not constant needs, in an array of this kind of descriptor.
pub(crate) fn for_descriptor_index(kind: DescriptorKind, is_non_uniform: bool) -> Option<AnyOf> {
    use DescriptorKind as K;
    let [dynamic, non_uniform]: [AnyOf; 2] = match kind {
        K::Sampler | K::CombinedImageSampler | K::SampledImage => {
            [&[C::SampledImageArrayDynamicIndexing], &[C::SampledImageArrayNonUniformIndexing]]
        }
        K::StorageImage => {
            [&[C::StorageImageArrayDynamicIndexing], &[C::StorageImageArrayNonUniformIndexing]]
        }
        K::UniformTexelBuffer => [
            &[C::UniformTexelBufferArrayDynamicIndexing],
            &[C::UniformTexelBufferArrayNonUniformIndexing],
        ],
        K::StorageTexelBuffer => [
            &[C::StorageTexelBufferArrayDynamicIndexing],
            &[C::StorageTexelBufferArrayNonUniformIndexing],
        ],
        K::UniformBuffer => {
            [&[C::UniformBufferArrayDynamicIndexing], &[C::UniformBufferArrayNonUniformIndexing]]
        }
        K::StorageBuffer => {
            [&[C::StorageBufferArrayDynamicIndexing], &[C::StorageBufferArrayNonUniformIndexing]]
        }
        K::InputAttachment => [
            &[C::InputAttachmentArrayDynamicIndexing],
            &[C::InputAttachmentArrayNonUniformIndexing],
        ],
        _ => return None,
    };
    Some(if is_non_uniform { non_uniform } else { dynamic })
}

/// The parts of an image type that decide what it needs beyond its `Dim` and format enumerants.
#[derive(Clone, Copy, Debug)]
pub struct ImageShape {
    /// The dimensionality.
    pub dim: Dim,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples to a texel.
    pub multisampled: bool,
    /// Whether it is known to be used without a sampler.
    pub storage: bool,
}

impl ImageShape {
    /// What the image's shape needs.
    pub fn for_shape(self) -> Option<AnyOf> {
        Some(match (self.dim, self.storage) {
            (Dim::Dim1D, true) => &[C::Image1D],
            (Dim::Rect, true) => &[C::ImageRect],
            (Dim::Buffer, true) => &[C::ImageBuffer],
            (Dim::Cube, true) if self.arrayed => &[C::ImageCubeArray],
            (Dim::Cube, false) if self.arrayed => &[C::SampledCubeArray],
            _ => return None,
        })
    }

    /// What the image's samples need.
    pub fn for_samples(self) -> impl Iterator<Item = AnyOf> {
        let applies = self.storage && self.multisampled && !self.is_attachment();
        let all: [(bool, AnyOf); 2] = [
            (applies, &[C::StorageImageMultisample]),
            (applies && self.arrayed, &[C::ImageMSArray]),
        ];
        all.into_iter().filter_map(|(applies, any)| applies.then_some(any))
    }

    /// What reading or writing the image needs in a shader when its format is `Unknown`.
    pub fn for_unknown_format(self, opcode: Opcode) -> Option<AnyOf> {
        match opcode {
            _ if self.is_attachment() => None,
            Opcode::ImageRead | Opcode::ImageSparseRead => {
                Some(&[C::StorageImageReadWithoutFormat])
            }
            Opcode::ImageWrite => Some(&[C::StorageImageWriteWithoutFormat]),
            _ => None,
        }
    }

    fn is_attachment(self) -> bool {
        matches!(self.dim, Dim::SubpassData | Dim::TileImageDataEXT)
    }
}
