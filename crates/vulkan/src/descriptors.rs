//! Descriptor sets: their layouts, and the objects that one launch puts in them.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use ash::Device;
use ash::vk::{self, DescriptorType as Kind, FormatFeatureFlags as Ability};
use spirelet_dispatch::{BindingPoint, Dispatch, Error, Filter, Holds, Resource, Result, Texels};
use spirelet_grammar::Dim;

use crate::GpuBuffer;
use crate::error::Doing;
use crate::images::{self, GpuImage, LAYOUT};
use crate::logical::{Logical, Owned};

pub(crate) const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// A binding's set, and its layout there.
pub(crate) type SetBinding = (u32, vk::DescriptorSetLayoutBinding<'static>);

fn kind(holds: Holds) -> Kind {
    match holds {
        Holds::Buffer { is_uniform: true } => Kind::UNIFORM_BUFFER,
        Holds::Buffer { is_uniform: false } => Kind::STORAGE_BUFFER,
        Holds::Sampler => Kind::SAMPLER,
        Holds::SampledImage(_) => Kind::COMBINED_IMAGE_SAMPLER,
        Holds::Image(ty) => match (ty.dim == Dim::Buffer, ty.sampled == 2) {
            (true, true) => Kind::STORAGE_TEXEL_BUFFER,
            (true, false) => Kind::UNIFORM_TEXEL_BUFFER,
            (false, true) => Kind::STORAGE_IMAGE,
            (false, false) => Kind::SAMPLED_IMAGE,
        },
    }
}

pub(crate) fn layout((set, binding): (u32, u32), holds: Holds, count: usize) -> SetBinding {
    let layout = vk::DescriptorSetLayoutBinding::default().binding(binding).stage_flags(COMPUTE);
    (set, layout.descriptor_type(kind(holds)).descriptor_count(count as u32))
}

pub(crate) fn set_layouts(
    logical: &Arc<Logical>,
    bindings: &[SetBinding],
) -> Result<Vec<Owned<vk::DescriptorSetLayout>>> {
    let (physical, limits) = (&logical.physical, &logical.physical.limits);
    let within = |what: &str, kinds: &[Kind], most| {
        let counted = bindings.iter().filter(|it| kinds.contains(&it.1.descriptor_type));
        let count = counted.map(|it| u64::from(it.1.descriptor_count)).sum();
        physical.within(&format!("the number of {what}"), count, most)
    };
    let most = limits.max_per_stage_descriptor_uniform_buffers;
    within("uniform buffers", &[Kind::UNIFORM_BUFFER], most)?;
    let most = limits.max_per_stage_descriptor_storage_buffers;
    within("storage buffers", &[Kind::STORAGE_BUFFER], most)?;
    let most = limits.max_per_stage_descriptor_storage_images;
    within("storage images", &[Kind::STORAGE_IMAGE, Kind::STORAGE_TEXEL_BUFFER], most)?;
    let most = limits.max_per_stage_descriptor_samplers;
    within("samplers", &[Kind::SAMPLER, Kind::COMBINED_IMAGE_SAMPLER], most)?;
    let sampled = [Kind::SAMPLED_IMAGE, Kind::COMBINED_IMAGE_SAMPLER, Kind::UNIFORM_TEXEL_BUFFER];
    within("sampled images", &sampled, limits.max_per_stage_descriptor_sampled_images)?;
    let sets = bindings.iter().map(|it| it.0 + 1).max().unwrap_or(0);
    physical.within(
        "the number of descriptor sets",
        sets.into(),
        limits.max_bound_descriptor_sets,
    )?;

    let of_set = |set| {
        let own = Vec::from_iter(bindings.iter().filter(|it| it.0 == set).map(|it| it.1));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&own);
        // SAFETY: the bindings are distinct, and within the device's limits.
        unsafe {
            let made = logical.device.create_descriptor_set_layout(&info, None);
            logical.own("a descriptor set layout", made, Device::destroy_descriptor_set_layout)
        }
    };
    (0..sets).map(of_set).collect()
}

/// The descriptor sets of one launch, with all that was made to fill them.
pub(crate) struct DescriptorSets<'a> {
    pub handles: Vec<vk::DescriptorSet>,
    /// By the index of the buffer that holds the texels, so that two descriptors share an image.
    pub images: HashMap<usize, GpuImage>,
    logical: &'a Arc<Logical>,
    _pool: Option<Owned<vk::DescriptorPool>>,
    samplers: Vec<Owned<vk::Sampler>>,
    texel_buffers: Vec<Owned<vk::BufferView>>,
}

impl<'a> DescriptorSets<'a> {
    pub fn new(
        logical: &'a Arc<Logical>,
        layouts: &[Owned<vk::DescriptorSetLayout>],
        bindings: &[SetBinding],
    ) -> Result<Self> {
        let (mut handles, mut pool) = (Vec::new(), None);
        if !layouts.is_empty() {
            let room = |(_, it): &SetBinding| vk::DescriptorPoolSize {
                ty: it.descriptor_type,
                descriptor_count: it.descriptor_count,
            };
            let sizes = Vec::from_iter(bindings.iter().map(room));
            let layouts = Vec::from_iter(layouts.iter().map(|it| it.handle));
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32);
            // SAFETY: the pool has room for every binding, and frees its sets along with itself.
            unsafe {
                let made = logical.device.create_descriptor_pool(&info.pool_sizes(&sizes), None);
                let made =
                    logical.own("a descriptor pool", made, Device::destroy_descriptor_pool)?;
                let info = vk::DescriptorSetAllocateInfo::default().set_layouts(&layouts);
                let info = info.descriptor_pool(pool.insert(made).handle);
                handles =
                    logical.device.allocate_descriptor_sets(&info).doing("allocate descriptors")?;
            }
        }
        let (images, samplers, texel_buffers) = Default::default();
        Ok(Self { handles, images, logical, _pool: pool, samplers, texel_buffers })
    }

    /// Fills in every descriptor of a launch, whose bindings match `points` and `bindings`.
    pub fn fill(
        &mut self,
        points: &[BindingPoint],
        bindings: &[SetBinding],
        dispatch: &Dispatch<'_, GpuBuffer>,
    ) -> Result<()> {
        let all = || {
            let lists = points.iter().zip(bindings).zip(dispatch.bindings);
            lists.flat_map(|((point, binding), bound)| {
                (0..).zip(&bound.resources).map(move |(at, &it)| (point.holds, binding, at, it))
            })
        };
        let mut abilities: HashMap<usize, Ability> = HashMap::new();
        for (holds, _, _, resource) in all() {
            if let Resource::Image(texels) | Resource::SampledImage(texels, _) = resource {
                *abilities.entry(texels.buffer).or_default() |= ability(holds, resource);
            }
        }
        let buffer = |index: usize| {
            dispatch.buffers.get(index).copied().ok_or_else(|| Error::new("a buffer is missing"))
        };
        for (holds, binding, element, resource) in all() {
            let write = self.write_to(binding).dst_array_element(element);
            let (image, sampler) = match (holds, resource) {
                (Holds::Buffer { .. }, Resource::Buffer(index)) => {
                    self.put_buffer(binding, element, buffer(index)?)?;
                    continue;
                }
                (Holds::Image(ty), Resource::Image(texels)) if ty.dim == Dim::Buffer => {
                    let abilities = ability(holds, resource);
                    let view = images::texel_buffer(buffer(texels.buffer)?, texels, abilities)?;
                    self.update(write.texel_buffer_view(&[view.handle]));
                    self.texel_buffers.push(view);
                    continue;
                }
                (Holds::Image(ty), Resource::Image(texels)) => (Some((ty, texels)), None),
                (Holds::Sampler, Resource::Sampler(sampler)) => (None, Some(sampler)),
                (Holds::SampledImage(ty), Resource::SampledImage(texels, sampler)) => {
                    (Some((ty, texels)), Some(sampler))
                }
                _ => return Err(Error::new("a binding got the wrong kind of resource")),
            };
            let mut info = vk::DescriptorImageInfo::default().image_layout(LAYOUT);
            if let Some((ty, texels @ Texels { buffer: index, .. })) = image {
                let image = match self.images.entry(index) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => {
                        place.insert(GpuImage::new(buffer(index)?, texels, ty, abilities[&index])?)
                    }
                };
                info.image_view = image.view_as(ty, texels)?;
            }
            if let Some(sampler) = sampler {
                let sampler = images::sampler(self.logical, sampler)?;
                info.sampler = sampler.handle;
                self.samplers.push(sampler);
            }
            self.update(write.image_info(&[info]));
        }
        Ok(())
    }

    pub fn put_buffer(&self, binding: &SetBinding, element: u32, buffer: &GpuBuffer) -> Result<()> {
        let physical = &self.logical.physical;
        let (what, most) = match binding.1.descriptor_type {
            Kind::UNIFORM_BUFFER => ("uniform", physical.limits.max_uniform_buffer_range),
            _ => ("storage", physical.limits.max_storage_buffer_range),
        };
        physical.within(&format!("the size of a {what} buffer"), buffer.size, most)?;
        let whole =
            [vk::DescriptorBufferInfo::default().buffer(buffer.handle()).range(buffer.size)];
        self.update(self.write_to(binding).dst_array_element(element).buffer_info(&whole));
        Ok(())
    }

    fn write_to(&self, (set, layout): &SetBinding) -> vk::WriteDescriptorSet<'static> {
        let write = vk::WriteDescriptorSet::default().dst_set(self.handles[*set as usize]);
        write.dst_binding(layout.binding).descriptor_type(layout.descriptor_type)
    }

    fn update(&self, write: vk::WriteDescriptorSet<'_>) {
        // SAFETY: the set has this descriptor, and what goes in it is of its kind and device.
        unsafe { self.logical.device.update_descriptor_sets(&[write], &[]) }
    }
}

/// What a format must offer to be used through one descriptor.
fn ability(holds: Holds, resource: Resource) -> Ability {
    match (kind(holds), resource) {
        (Kind::STORAGE_TEXEL_BUFFER, _) => Ability::STORAGE_TEXEL_BUFFER,
        (Kind::UNIFORM_TEXEL_BUFFER, _) => Ability::UNIFORM_TEXEL_BUFFER,
        (Kind::STORAGE_IMAGE, _) => Ability::STORAGE_IMAGE,
        (_, Resource::SampledImage(_, sampler)) if sampler.filter == Filter::Linear => {
            Ability::SAMPLED_IMAGE | Ability::SAMPLED_IMAGE_FILTER_LINEAR
        }
        _ => Ability::SAMPLED_IMAGE,
    }
}
