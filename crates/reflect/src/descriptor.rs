//! What a host binds: descriptors and push constants.

use spirelet_grammar::{Decoration, Dim, ImageFormat, Opcode, StorageClass};
use spirelet_layout::{BlockLayout, TypeTable};
use spirelet_words::{Id, ImageDeclaration, Module, Type};

use crate::usage::{GlobalVariable, Reflector};

/// A variable that takes one descriptor, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Descriptor {
    /// The variable's name, or for a block with no instance name, its struct's.
    pub name: Option<String>,
    /// For a buffer, the name of its struct.
    pub type_name: Option<String>,
    /// Its descriptor set.
    pub set: u32,
    /// Its binding. Vulkan refuses a module that uses a variable with none.
    pub binding: Option<u32>,
    /// Its type.
    pub kind: DescriptorKind,
    /// How many descriptors it takes, or `None` for a runtime array.
    pub count: Option<u64>,
    /// For a buffer, the end of its last member, with a runtime array as empty.
    pub size: Option<u64>,
    /// What its declaration lets the shader do.
    pub access: DescriptorAccess,
    /// For an image or a texel buffer, its shape and format.
    pub image: Option<DescriptorImage>,
    /// For an input attachment, its index.
    pub input_attachment_index: Option<u32>,
    /// For a buffer, its members.
    pub block: Option<BlockLayout>,
    /// The entry points that use it, as indices into the reflection's.
    pub entry_points: Vec<usize>,
    /// The variable's id.
    #[doc(hidden)]
    pub variable: Id,
}

/// A `VkDescriptorType`. Whether a buffer is dynamic is the host's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are Vulkan's")]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
    Tensor,
}

/// What a shader may do with a descriptor's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DescriptorAccess {
    /// Whether it may read.
    pub reads: bool,
    /// Whether it may write.
    pub writes: bool,
}

/// The image behind a descriptor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DescriptorImage {
    /// Its dimensionality.
    pub dim: Dim,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples to a texel.
    pub multisampled: bool,
    /// Whether it is declared for depth comparison.
    pub depth: bool,
    /// The type of a texel's components in the shader, such as `f32`.
    pub sampled_type: String,
    /// Its format, which may be `Unknown`.
    pub format: ImageFormat,
}

/// A block of push constants, as a `VkPushConstantRange`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PushConstants {
    /// The variable's name, or for a block with no instance name, its struct's.
    pub name: Option<String>,
    /// The offset of its first member, rounded down to 4.
    pub offset: u64,
    /// The bytes from there to the end of its last member, rounded up to 4.
    pub size: u64,
    /// Its members.
    pub block: Option<BlockLayout>,
    /// The entry points that use it, as indices into the reflection's.
    pub entry_points: Vec<usize>,
    /// The variable's id.
    #[doc(hidden)]
    pub variable: Id,
}

impl DescriptorKind {
    /// The `VK_DESCRIPTOR_TYPE_…` name.
    pub fn vulkan_name(self) -> &'static str {
        match self {
            Self::Sampler => "VK_DESCRIPTOR_TYPE_SAMPLER",
            Self::CombinedImageSampler => "VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER",
            Self::SampledImage => "VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE",
            Self::StorageImage => "VK_DESCRIPTOR_TYPE_STORAGE_IMAGE",
            Self::UniformTexelBuffer => "VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER",
            Self::StorageTexelBuffer => "VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER",
            Self::UniformBuffer => "VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER",
            Self::StorageBuffer => "VK_DESCRIPTOR_TYPE_STORAGE_BUFFER",
            Self::InputAttachment => "VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT",
            Self::AccelerationStructure => "VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR",
            Self::Tensor => "VK_DESCRIPTOR_TYPE_TENSOR_ARM",
        }
    }

    /// The descriptor that a variable takes, if it holds `ty` in this class.
    #[doc(hidden)]
    pub fn of(module: &Module<'_>, class: StorageClass, ty: Id) -> Option<Self> {
        let ty = module.without_arrays(ty);
        let is_old_buffer = || module.has_decoration(ty, Decoration::BufferBlock);
        match class {
            StorageClass::StorageBuffer => return Some(Self::StorageBuffer),
            StorageClass::Uniform if is_old_buffer() => return Some(Self::StorageBuffer),
            StorageClass::Uniform => return Some(Self::UniformBuffer),
            StorageClass::UniformConstant => {}
            _ => return None,
        }
        Some(match (module.opcode_of(ty), image_of(module, ty).map(|it| (it.dim, it.sampled))) {
            (_, Some((Dim::Buffer, 2))) => Self::StorageTexelBuffer,
            (_, Some((Dim::Buffer, _))) => Self::UniformTexelBuffer,
            (_, Some((Dim::SubpassData, _))) => Self::InputAttachment,
            (Opcode::TypeImage, Some((_, 2))) => Self::StorageImage,
            (Opcode::TypeImage, _) => Self::SampledImage,
            (Opcode::TypeSampledImage, _) => Self::CombinedImageSampler,
            (Opcode::TypeSampler, _) => Self::Sampler,
            (Opcode::TypeAccelerationStructureKHR, _) => Self::AccelerationStructure,
            (Opcode::TypeTensorARM, _) => Self::Tensor,
            _ => return None,
        })
    }

    fn is_writable(self) -> bool {
        matches!(
            self,
            Self::StorageImage | Self::StorageTexelBuffer | Self::StorageBuffer | Self::Tensor
        )
    }
}

impl std::fmt::Display for DescriptorKind {
    /// Such as `storage buffer`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = self.vulkan_name().trim_start_matches("VK_DESCRIPTOR_TYPE_");
        f.write_str(
            &name
                .trim_end_matches("_KHR")
                .trim_end_matches("_ARM")
                .replace('_', " ")
                .to_lowercase(),
        )
    }
}

impl DescriptorImage {
    /// The `VK_FORMAT_…` name of its format, unless that is unknown.
    pub fn vulkan_format(&self) -> Option<String> {
        crate::formats::image_format(self.format)
    }
}

fn image_of(module: &Module<'_>, ty: Id) -> Option<ImageDeclaration> {
    let ty = if let Type::SampledImage { image } = module.ty(ty) { image } else { ty };
    if let Type::Image(image) = module.ty(ty) { Some(image) } else { None }
}

impl Descriptor {
    pub(crate) fn of(
        reflector: &mut Reflector<'_>,
        GlobalVariable { id, class, ty }: GlobalVariable,
        entry_points: Vec<usize>,
    ) -> Option<Self> {
        let (module, element) = (reflector.module, reflector.module.without_arrays(ty));
        // A descriptor heap is a built-in, and has no binding.
        let kind = DescriptorKind::of(module, class, ty)
            .filter(|_| !module.has_decoration(id, Decoration::BuiltIn))?;
        let members = if let Type::Struct { members } = module.ty(element) {
            members.len() as u32
        } else {
            0
        };
        let is_declared = |decoration| {
            let is_on = |member| module.member_decoration(element, member, decoration).is_some();
            module.has_decoration(id, decoration) || members > 0 && (0..members).all(is_on)
        };
        let is_buffer = class != StorageClass::UniformConstant;
        let type_name = module.given_name(element).filter(|_| is_buffer);
        Some(Self {
            name: module.given_name(id).or_else(|| type_name.clone()),
            type_name,
            set: module.decoration(id, Decoration::DescriptorSet).unwrap_or(0),
            binding: module.decoration(id, Decoration::Binding),
            kind,
            count: reflector.types.element_count(ty),
            size: is_buffer.then(|| reflector.extent(element).size),
            access: DescriptorAccess {
                reads: !is_declared(Decoration::NonReadable),
                writes: kind.is_writable() && !is_declared(Decoration::NonWritable),
            },
            image: image_of(module, element).map(|it| DescriptorImage {
                dim: it.dim,
                arrayed: it.arrayed,
                multisampled: it.multisampled,
                depth: it.depth == 1,
                sampled_type: module.type_name(it.sampled_type),
                format: it.format,
            }),
            input_attachment_index: module.decoration(id, Decoration::InputAttachmentIndex),
            block: None,
            entry_points,
            variable: id,
        })
    }
}

impl PushConstants {
    pub(crate) fn of(
        reflector: &mut Reflector<'_>,
        GlobalVariable { id, ty, .. }: GlobalVariable,
        entry_points: Vec<usize>,
    ) -> Self {
        let offsets = reflector.types.members(ty).into_iter().map(|it| it.offset.unwrap_or(0));
        let offset = offsets.min().unwrap_or(0) & !3;
        Self {
            name: reflector.module.given_name(id).or_else(|| reflector.module.given_name(ty)),
            offset,
            size: (reflector.extent(ty).size.saturating_add(3) & !3).saturating_sub(offset),
            block: None,
            entry_points,
            variable: id,
        }
    }

    /// One past its last byte.
    pub fn end(&self) -> u64 {
        self.offset + self.size
    }
}
