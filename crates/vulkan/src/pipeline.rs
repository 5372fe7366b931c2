//! A shader that has been checked for a device, and the Vulkan pipelines that are made from it.
//!
//! A pipeline fixes how many descriptors each binding has, and for a runtime array only the launch
//! knows that. So a pipeline is compiled by the first launch of each [`LaunchShape`], and kept.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError};

use ash::{Device, vk};
use spirelet_dispatch::{BindingPoint, Error, Holds, Program, Result, binding_points};
use spirelet_environment::{Target, Vce};
use spirelet_grammar::{Capability, Decoration, ExecutionModel, ExtSet, Opcode};
use spirelet_verify::{Options, verify};
use spirelet_words::Module;

use crate::descriptors::{self, COMPUTE, SetBinding};
use crate::guard::{self, Guards, Prints};
use crate::logical::{Logical, Owned};
use crate::physical::Physical;

/// A shader that is ready to launch on a Vulkan device.
pub struct GpuPipeline {
    physical: Arc<Physical>,
    /// The binary, with its sets and bindings numbered afresh.
    words: Vec<u32>,
    entry: CString,
    /// The bindings that it uses, under their own numbers.
    pub(crate) points: Vec<BindingPoint>,
    numbers: Numbers,
    subgroup_size: Option<u32>,
    has_full_subgroups: bool,
    push_bytes: u64,
    pub(crate) prints: bool,
    pub(crate) guards_addresses: bool,
    pub(crate) has_loops: bool,
    compiled: Mutex<Vec<(LaunchShape, Arc<CompiledPipeline>)>>,
}

/// All about a launch that a Vulkan pipeline depends on.
#[derive(PartialEq)]
pub(crate) struct LaunchShape {
    /// The number of descriptors at each binding.
    pub counts: Vec<usize>,
    /// The number of buffers, where addresses are checked against them.
    pub addressed: Option<usize>,
    pub push_bytes: usize,
}

pub(crate) struct CompiledPipeline {
    pub pipeline: Owned<vk::Pipeline>,
    pub layout: Owned<vk::PipelineLayout>,
    pub set_layouts: Vec<Owned<vk::DescriptorSetLayout>>,
    /// The set and layout of each binding, and then of the mailbox if there is one.
    pub bindings: Vec<SetBinding>,
    pub prints: Prints,
}

/// The set and binding numbers in use, each sorted. The driver sees a number's position here,
/// since drivers size their tables by the highest number, and some cut it to 16 bits.
struct Numbers {
    sets: Vec<u32>,
    bindings: Vec<u32>,
}

impl Numbers {
    fn of(points: &[BindingPoint]) -> Self {
        let sorted = |number: fn(&BindingPoint) -> u32| {
            Vec::from_iter(BTreeSet::from_iter(points.iter().map(number)))
        };
        Self { sets: sorted(|it| it.set), bindings: sorted(|it| it.binding) }
    }

    fn position(numbers: &[u32], number: u32) -> u32 {
        numbers.binary_search(&number).unwrap_or(0) as u32
    }

    fn place(&self, point: &BindingPoint) -> (u32, u32) {
        (Self::position(&self.sets, point.set), Self::position(&self.bindings, point.binding))
    }

    fn applied_to(&self, module: &Module<'_>) -> Vec<u32> {
        let mut words = module.words().to_vec();
        for it in module.all_decorations() {
            let numbers = match it.decoration {
                Decoration::DescriptorSet => &self.sets,
                Decoration::Binding => &self.bindings,
                _ => continue,
            };
            words[it.inst.end() - 1] = Self::position(numbers, it.value());
        }
        words
    }
}

impl GpuPipeline {
    pub(crate) fn new(physical: &Arc<Physical>, program: &Program<'_>) -> Result<Self> {
        if program.check {
            return Err(Error::new("only the `cpu` device can check a kernel"));
        }
        let module = Module::parse(program.words)?;
        let reflection = spirelet_reflect::outline(&module);
        let is_called = |offset| {
            module.inst_at(offset).is_some_and(|it| it.string(3).to_vec() == program.entry)
        };
        let entry = reflection
            .entry_points
            .iter()
            .position(|it| it.stage == ExecutionModel::GLCompute && is_called(it.offset));
        let entry = entry.ok_or_else(|| Error::new("the module has no such entry point"))?;
        let points = binding_points(&module, &reflection, entry)?;
        let numbers = Numbers::of(&points);
        let words = numbers.applied_to(&module);
        verify_for(physical, &words)?;
        refuse_depth_comparison(&module, &points)?;

        let capabilities = Vce::declared(&module).capabilities.with_implied();
        let uses_subgroups = [Capability::GroupNonUniform, Capability::CooperativeMatrixKHR]
            .into_iter()
            .any(|it| capabilities.contains(it));
        let subgroup_size = subgroup_size(physical, program, uses_subgroups)?;
        let row = subgroup_size.unwrap_or(physical.subgroups.sizes.usual);
        let has_addresses = capabilities.contains(Capability::PhysicalStorageBufferAddresses);
        Ok(Self {
            entry: CString::new(program.entry).unwrap_or_default(),
            has_full_subgroups: uses_subgroups
                && physical.profile.features.contains("computeFullSubgroups")
                && program.block_size[0].checked_rem(row) == Some(0),
            push_bytes: spirelet_dispatch::push_block(&reflection, entry).map_or(0, |it| it.end()),
            prints: module
                .insts()
                .any(|it| module.extended(it).and_then(|it| it.set()) == Some(ExtSet::DebugPrintf)),
            guards_addresses: has_addresses && physical.is_software(),
            has_loops: module.insts().any(|it| it.opcode() == Opcode::LoopMerge),
            compiled: Mutex::default(),
            physical: Arc::clone(physical),
            words,
            points,
            numbers,
            subgroup_size,
        })
    }

    /// The Vulkan pipeline for launches of a shape.
    pub(crate) fn compiled(
        &self,
        logical: &Arc<Logical>,
        shape: LaunchShape,
    ) -> Result<Arc<CompiledPipeline>> {
        if !Arc::ptr_eq(&logical.physical, &self.physical) {
            return Err(Error::new("the kernel was prepared for another device"));
        }
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        compiled.retain(|it| Arc::ptr_eq(&it.1.pipeline.logical, logical));
        if let Some((_, known)) = compiled.iter().find(|it| it.0 == shape) {
            return Ok(Arc::clone(known));
        }
        let new = Arc::new(self.compile(logical, &shape)?);
        compiled.push((shape, Arc::clone(&new)));
        Ok(new)
    }

    fn compile(&self, logical: &Arc<Logical>, shape: &LaunchShape) -> Result<CompiledPipeline> {
        let (physical, push_bytes) = (&self.physical, shape.push_bytes as u64);
        let most = physical.limits.max_push_constants_size;
        physical.within("the size of the push constants", push_bytes, most)?;
        if push_bytes < self.push_bytes || push_bytes % 4 != 0 {
            return Err(Error::new(format!("{push_bytes} bytes do not fit the push constants")));
        }
        let described = self.points.iter().zip(&shape.counts).map(|(point, &count)| {
            descriptors::layout(self.numbers.place(point), point.holds, count)
        });
        let mut bindings = Vec::from_iter(described);
        let mailbox =
            (self.prints || self.guards_addresses).then_some(self.numbers.bindings.len() as u32);
        let storage = Holds::Buffer { is_uniform: false };
        bindings.extend(mailbox.map(|it| descriptors::layout((0, it), storage, 1)));
        let set_layouts = descriptors::set_layouts(logical, &bindings)?;

        let (mut words, mut prints) = (self.words.clone(), Prints::default());
        if physical.is_software() || self.prints {
            let descriptor_count = &|set, binding| {
                let found = bindings.iter().find(|it| (it.0, it.1.binding) == (set, binding));
                found.map_or(1, |it| it.1.descriptor_count as usize)
            };
            let (indices, addressed) = (physical.is_software(), shape.addressed);
            let guards = Guards { indices, descriptor_count, addressed, mailbox };
            (words, prints) = guard::apply(&words, &guards)?;
            verify_for(physical, &words)
                .map_err(|it| Error::new(format!("the kernel cannot be guarded: {it}")))?;
        }

        let (device, handles) = (&logical.device, set_layouts.iter().map(|it| it.handle));
        let handles = Vec::from_iter(handles);
        let ranges =
            [vk::PushConstantRange::default().stage_flags(COMPUTE).size(push_bytes as u32)];
        let layout = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&handles)
            .push_constant_ranges(if push_bytes == 0 { &[] } else { &ranges });
        let mut size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE);
        if let Some(required) = self.subgroup_size {
            size.required_subgroup_size = required;
            stage = stage.push_next(&mut size);
        }
        if self.has_full_subgroups {
            stage = stage.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
        }
        let code = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the binary is valid for this device, and the layout covers all that it uses.
        unsafe {
            let made = device.create_pipeline_layout(&layout, None);
            let layout = logical.own("a pipeline layout", made, Device::destroy_pipeline_layout)?;
            let made = device.create_shader_module(&code, None);
            let module = logical.own("a shader module", made, Device::destroy_shader_module)?;
            let stage = stage.module(module.handle).name(&self.entry);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.handle);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let made = made.map(|pipelines| pipelines[0]).map_err(|(_, code)| code);
            let pipeline = logical.own("the pipeline", made, Device::destroy_pipeline)?;
            Ok(CompiledPipeline { pipeline, layout, set_layouts, bindings, prints })
        }
    }
}

/// The driver checks nothing: not the binary, nor its needs, nor the limits.
fn verify_for(physical: &Physical, words: &[u32]) -> Result<()> {
    // Another entry point may need wider subgroups. Those of this one are asked for by size.
    let mut profile = physical.profile.clone();
    profile.limits.0.remove("maxSubgroupSize");
    let target = Target::from_device(physical.name.clone(), profile);
    let problems = verify(words, &Options { target: Some(&target), ..Options::default() });
    problems.into_iter().next().map_or(Ok(()), |it| Err(Error::new(it.message).at(it.offset)))
}

/// Comparing takes a depth image and a sampler of its own kind.
fn refuse_depth_comparison(module: &Module<'_>, points: &[BindingPoint]) -> Result<()> {
    let has_images = points.iter().any(|it| it.holds.image().is_some());
    match module.insts().find(|it| has_images && it.name().contains("Dref")) {
        Some(it) => Err(it.error("depth images cannot be passed to a Vulkan device").into()),
        None => Ok(()),
    }
}

/// The size to ask the driver for. Left to itself, it may pick another than the one it reports.
fn subgroup_size(
    physical: &Physical,
    program: &Program<'_>,
    uses_subgroups: bool,
) -> Result<Option<u32>> {
    let sizes = physical.subgroups.sizes;
    let size = program.subgroup_size.unwrap_or(sizes.usual).max(1);
    sizes.admit(size, &physical.name)?;
    let threads = program.block_size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    let count = threads.div_ceil(size.into());
    match physical.subgroups.most_when_asked {
        Some(most) if uses_subgroups && count <= most.into() => Ok(Some(size)),
        Some(most) if uses_subgroups && size != sizes.usual => {
            physical.within("the number of subgroups in a workgroup", count, most).map(|()| None)
        }
        _ => Ok(None),
    }
}
