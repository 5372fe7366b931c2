//! A shader's pipeline, with descriptor sets that point at its buffers.

use ash::{Device, vk};
use spirelet_needs::{Binding, Shader};

use crate::Result;
use crate::error::Doing;
use crate::scope::Scope;

pub(crate) const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

pub(crate) struct Pipeline {
    pub(crate) handle: vk::Pipeline,
    pub(crate) layout: vk::PipelineLayout,
    pub(crate) sets: Vec<vk::DescriptorSet>,
}

impl Pipeline {
    /// `buffers` has one entry for each binding of the shader, which has passed its checks.
    pub(crate) fn new(
        scope: &mut Scope<'_>,
        shader: &Shader,
        buffers: &[vk::Buffer],
    ) -> Result<Self> {
        let device = scope.device;
        let set_layouts = (0..shader.set_count()).map(|set| set_layout(scope, shader, set));
        let set_layouts = set_layouts.collect::<Result<Vec<_>>>()?;
        let range = vk::PushConstantRange::default().stage_flags(COMPUTE);
        let ranges = [range.size(shader.push_bytes() as u32)];
        let layout = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(if shader.push_bytes() == 0 { &[] } else { &ranges });
        let name = std::ffi::CString::new(shader.name()).unwrap_or_default();
        let code = vk::ShaderModuleCreateInfo::default().code(shader.words());
        // SAFETY: the binary is valid for this device, and the layout covers all that it uses.
        let (layout, handle) = unsafe {
            let made = device.create_pipeline_layout(&layout, None);
            let layout = scope.own("a pipeline layout", made, Device::destroy_pipeline_layout)?;
            let made = device.create_shader_module(&code, None);
            let module = scope.own("a shader module", made, Device::destroy_shader_module)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(module);
            let info =
                vk::ComputePipelineCreateInfo::default().stage(stage.name(&name)).layout(layout);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let made = made.map(|pipelines| pipelines[0]).map_err(|(_, code)| code);
            (layout, scope.own("the pipeline", made, Device::destroy_pipeline)?)
        };
        Ok(Self { handle, layout, sets: descriptor_sets(scope, shader, &set_layouts, buffers)? })
    }
}

fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    match binding.is_uniform() {
        true => vk::DescriptorType::UNIFORM_BUFFER,
        false => vk::DescriptorType::STORAGE_BUFFER,
    }
}

fn set_layout(scope: &mut Scope<'_>, shader: &Shader, set: u64) -> Result<vk::DescriptorSetLayout> {
    let describe = |binding: &Binding| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(binding.binding)
            .descriptor_type(descriptor_type(binding))
            .descriptor_count(1)
            .stage_flags(COMPUTE)
    };
    let bindings = shader.bindings().iter().filter(|binding| u64::from(binding.set) == set);
    let bindings: Vec<_> = bindings.map(describe).collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: a shader's bindings are distinct.
    unsafe {
        let made = scope.device.create_descriptor_set_layout(&info, None);
        scope.own("a descriptor set layout", made, Device::destroy_descriptor_set_layout)
    }
}

fn descriptor_sets(
    scope: &mut Scope<'_>,
    shader: &Shader,
    layouts: &[vk::DescriptorSetLayout],
    buffers: &[vk::Buffer],
) -> Result<Vec<vk::DescriptorSet>> {
    if layouts.is_empty() {
        return Ok(Vec::new());
    }
    let device = scope.device;
    let room =
        |binding| vk::DescriptorPoolSize { ty: descriptor_type(binding), descriptor_count: 1 };
    let sizes: Vec<_> = shader.bindings().iter().map(room).collect();
    let pool = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32);
    // SAFETY: the pool has room for every binding, and frees its sets along with itself.
    let sets = unsafe {
        let made = device.create_descriptor_pool(&pool.pool_sizes(&sizes), None);
        let pool = scope.own("a descriptor pool", made, Device::destroy_descriptor_pool)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
        device.allocate_descriptor_sets(&info.set_layouts(layouts)).doing("allocate descriptors")?
    };
    for (binding, &buffer) in shader.bindings().iter().zip(buffers) {
        let whole = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(sets[binding.set as usize])
            .dst_binding(binding.binding)
            .descriptor_type(descriptor_type(binding))
            .buffer_info(&whole);
        // SAFETY: the set has this binding, and the buffer is within the device's limits.
        unsafe { device.update_descriptor_sets(&[write], &[]) };
    }
    Ok(sets)
}
