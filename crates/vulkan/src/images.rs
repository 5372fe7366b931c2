//! Images and samplers, which last for one launch.
//!
//! The texels of an image rest in a buffer. They are copied to a real image before the kernel
//! starts, and back afterwards if the kernel can write them.

use std::sync::Arc;

use ash::Device;
use ash::vk::{self, FormatFeatureFlags as Ability, ImageUsageFlags as Usage};
use spirelet_dispatch::{Error, Filter, Result, Sampler, Texels, Wrap};
use spirelet_grammar::{Channel, Dim, TexelLayout};
use spirelet_words::ImageDeclaration;

use crate::buffers::{GpuBuffer, ON_DEVICE, allocate};
use crate::commands::Commands;
use crate::error::Doing;
use crate::logical::{Logical, Owned};

/// The one layout that serves copying, sampling and storing alike.
pub(crate) const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// An image with a view of all of it.
pub(crate) struct GpuImage {
    view: Owned<vk::ImageView>,
    image: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
    buffer: vk::Buffer,
    texels: Texels,
    view_kind: vk::ImageViewType,
    is_storage: bool,
}

impl GpuImage {
    /// `abilities` are all that the kernel asks of the image, through any descriptor.
    pub fn new(
        buffer: &GpuBuffer,
        texels: Texels,
        ty: ImageDeclaration,
        abilities: Ability,
    ) -> Result<Self> {
        let logical = &buffer.buffer.logical;
        let Logical { device, physical, .. } = &**logical;
        let format = checked_format(buffer, texels, abilities, |it| it.optimal_tiling_features)?;
        let is_storage = abilities.contains(Ability::STORAGE_IMAGE);
        let mut usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        if is_storage {
            usage |= Usage::STORAGE;
        }
        if abilities.contains(Ability::SAMPLED_IMAGE) {
            usage |= Usage::SAMPLED;
        }
        let (kind, view_kind, flags) = kinds(ty);
        let tiling = vk::ImageTiling::OPTIMAL;
        // SAFETY: the query has no precondition.
        let most = unsafe {
            let (instance, handle) = (&physical.driver.instance, physical.handle);
            instance.get_physical_device_image_format_properties(
                handle, format, kind, tiling, usage, flags,
            )
        };
        let most = most.doing(&format!("make a {} image of {}", ty.dim, texels.format))?;
        let ([width, height, depth], layers) = (texels.extent, texels.layers);
        physical.within("an image's width", width.into(), most.max_extent.width)?;
        physical.within("an image's height", height.into(), most.max_extent.height)?;
        physical.within("an image's depth", depth.into(), most.max_extent.depth)?;
        physical.within("an image's number of layers", layers.into(), most.max_array_layers)?;
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the device supports such an image, and the memory is what that asks for.
        unsafe {
            let made = device.create_image(&info, None);
            let image = logical.own("an image", made, Device::destroy_image)?;
            let needs = device.get_image_memory_requirements(image.handle);
            let memory = allocate(logical, needs, ON_DEVICE, false)?;
            device.bind_image_memory(image.handle, memory.handle, 0).doing("bind memory")?;
            let info = vk::ImageViewCreateInfo::default().image(image.handle).view_type(view_kind);
            let info = info.format(format).subresource_range(whole(texels));
            let made = device.create_image_view(&info, None);
            let view = logical.own("an image view", made, Device::destroy_image_view)?;
            Ok(Self {
                view,
                image,
                _memory: memory,
                buffer: buffer.handle(),
                texels,
                view_kind,
                is_storage,
            })
        }
    }

    /// The view, for a descriptor that must agree with the one that the image was made for.
    pub fn view_as(&self, ty: ImageDeclaration, texels: Texels) -> Result<vk::ImageView> {
        let is_same = (kinds(ty).1, texels) == (self.view_kind, self.texels);
        is_same
            .then_some(self.view.handle)
            .ok_or_else(|| Error::new("one buffer is passed as two images of different kinds"))
    }

    pub fn fill(&self, commands: &Commands) {
        let access = vk::AccessFlags::TRANSFER_WRITE;
        commands.barrier(&[vk::ImageMemoryBarrier::default()
            .dst_access_mask(access)
            .new_layout(LAYOUT)
            .image(self.image.handle)
            .subresource_range(whole(self.texels))]);
        let (device, image, region) = (commands.device(), self.image.handle, self.region());
        // SAFETY: the buffer holds all the texels.
        unsafe {
            device.cmd_copy_buffer_to_image(commands.handle, self.buffer, image, LAYOUT, &region)
        }
    }

    pub fn copy_back(&self, commands: &Commands) {
        let (device, image, region) = (commands.device(), self.image.handle, self.region());
        if self.is_storage {
            // SAFETY: the buffer has room for all the texels.
            unsafe {
                device.cmd_copy_image_to_buffer(
                    commands.handle,
                    image,
                    LAYOUT,
                    self.buffer,
                    &region,
                );
            }
        }
    }

    fn region(&self) -> [vk::BufferImageCopy; 1] {
        let Texels { extent: [width, height, depth], layers, .. } = self.texels;
        let all = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        let region = vk::BufferImageCopy::default().image_subresource(all.layer_count(layers));
        [region.image_extent(vk::Extent3D { width, height, depth })]
    }
}

fn whole(texels: Texels) -> vk::ImageSubresourceRange {
    let range = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    range.level_count(1).layer_count(texels.layers)
}

fn kinds(ty: ImageDeclaration) -> (vk::ImageType, vk::ImageViewType, vk::ImageCreateFlags) {
    use vk::{ImageType as Image, ImageViewType as View};
    let (plain, cube) = (vk::ImageCreateFlags::empty(), vk::ImageCreateFlags::CUBE_COMPATIBLE);
    match (ty.dim, ty.arrayed) {
        (Dim::Dim1D, false) => (Image::TYPE_1D, View::TYPE_1D, plain),
        (Dim::Dim1D, true) => (Image::TYPE_1D, View::TYPE_1D_ARRAY, plain),
        (Dim::Dim3D, _) => (Image::TYPE_3D, View::TYPE_3D, plain),
        (Dim::Cube, false) => (Image::TYPE_2D, View::CUBE, cube),
        (Dim::Cube, true) => (Image::TYPE_2D, View::CUBE_ARRAY, cube),
        (_, false) => (Image::TYPE_2D, View::TYPE_2D, plain),
        (_, true) => (Image::TYPE_2D, View::TYPE_2D_ARRAY, plain),
    }
}

/// A view of a buffer as a row of texels.
pub(crate) fn texel_buffer(
    buffer: &GpuBuffer,
    texels: Texels,
    abilities: Ability,
) -> Result<Owned<vk::BufferView>> {
    let (logical, count) = (&buffer.buffer.logical, u64::from(texels.extent[0]));
    let format = checked_format(buffer, texels, abilities, |it| it.buffer_features)?;
    let most = logical.physical.limits.max_texel_buffer_elements;
    logical.physical.within("the length of a texel buffer", count, most)?;
    let range = count * TexelLayout::of(texels.format).map_or(0, TexelLayout::bytes) as u64;
    let info = vk::BufferViewCreateInfo::default().buffer(buffer.handle()).format(format);
    // SAFETY: the buffer holds all the texels, and the device has their format.
    unsafe {
        let made = logical.device.create_buffer_view(&info.range(range), None);
        logical.own("a buffer view", made, Device::destroy_buffer_view)
    }
}

/// The format of texels that the buffer does hold, if the device has these abilities for it.
fn checked_format(
    buffer: &GpuBuffer,
    texels: Texels,
    abilities: Ability,
    offered: fn(vk::FormatProperties) -> Ability,
) -> Result<vk::Format> {
    let physical = &buffer.buffer.logical.physical;
    let lacking =
        |what| Error::new(format!("{} lacks {what} for {}", physical.name, texels.format));
    let layout = TexelLayout::of(texels.format).ok_or_else(|| lacking("images".into()))?;
    let sizes = texels.extent.into_iter().chain([texels.layers]).map(u64::from);
    if !(1..=buffer.size).contains(&sizes.fold(layout.bytes() as u64, u64::saturating_mul)) {
        return Err(Error::new("an image is empty, or larger than its buffer"));
    }
    let format = format(layout);
    // SAFETY: the query has no precondition.
    let properties = unsafe {
        physical.driver.instance.get_physical_device_format_properties(physical.handle, format)
    };
    match abilities & !offered(properties) {
        missing if missing.is_empty() => Ok(format),
        missing => Err(lacking(format!("{missing:?}"))),
    }
}

/// Vulkan numbers the formats of each width in a regular grid: by channels, then by meaning.
fn format(layout: TexelLayout) -> vk::Format {
    use vk::Format as F;
    let [one, two, four] = match layout.channel_bytes {
        1 => [F::R8_UINT, F::R8G8_UINT, F::R8G8B8A8_UINT],
        2 => [F::R16_UINT, F::R16G16_UINT, F::R16G16B16A16_UINT],
        4 => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT],
        _ => [F::R64_UINT, F::R64G64_UINT, F::R64G64B64A64_UINT],
    };
    let unsigned = match layout.channels {
        1 => one,
        2 => two,
        _ => four,
    };
    let wanted = match layout.channel {
        Channel::Unorm => F::R16_UNORM,
        Channel::Snorm => F::R16_SNORM,
        Channel::Unsigned => F::R16_UINT,
        Channel::Signed => F::R16_SINT,
        Channel::Float => F::R16_SFLOAT,
    };
    F::from_raw(unsigned.as_raw() + wanted.as_raw() - F::R16_UINT.as_raw())
}

pub(crate) fn sampler(logical: &Arc<Logical>, sampler: Sampler) -> Result<Owned<vk::Sampler>> {
    let filter = match sampler.filter {
        Filter::Nearest => vk::Filter::NEAREST,
        Filter::Linear => vk::Filter::LINEAR,
    };
    let wrap = match sampler.wrap {
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
    };
    let info = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter);
    let info = info.address_mode_u(wrap).address_mode_v(wrap).address_mode_w(wrap);
    // SAFETY: every device has such a sampler.
    unsafe {
        let made = logical.device.create_sampler(&info, None);
        logical.own("a sampler", made, Device::destroy_sampler)
    }
}

#[cfg(test)]
mod tests {
    use spirelet_grammar::ImageFormat as Spirv;

    use super::*;

    #[test]
    fn formats_are_found_in_the_grid() {
        let pairs = [
            (Spirv::Rgba8, vk::Format::R8G8B8A8_UNORM),
            (Spirv::Rg8Snorm, vk::Format::R8G8_SNORM),
            (Spirv::Rgba16f, vk::Format::R16G16B16A16_SFLOAT),
            (Spirv::R32f, vk::Format::R32_SFLOAT),
            (Spirv::Rg32i, vk::Format::R32G32_SINT),
            (Spirv::R64ui, vk::Format::R64_UINT),
        ];
        for (spirv, vulkan) in pairs {
            assert_eq!(TexelLayout::of(spirv).map(format), Some(vulkan));
        }
    }
}
