//! What must hold before a shader reaches the driver, which checks none of it.

use spirelet_environment::Target;
use spirelet_needs::Shader;
use spirelet_verify::{Options, verify};

use crate::{Dispatch, Error, Gpu, Result};

/// The binary is valid for this device.
pub(crate) fn validity(gpu: &Gpu, shader: &Shader) -> Result<()> {
    let target = Target::from_device(gpu.name().to_owned(), gpu.facts.clone());
    let problems = verify(shader.words(), &Options { target: Some(&target), ..Options::default() });
    problems.into_iter().next().map_or(Ok(()), |problem| Err(problem.into()))
}

/// Each binding has a buffer that holds its block, and the push constants are all there.
pub(crate) fn arguments(shader: &Shader, dispatch: &Dispatch<'_>) -> Result<()> {
    for (position, binding) in shader.bindings().iter().enumerate() {
        let place = format!("set {}, binding {}", binding.set, binding.binding);
        let buffer = dispatch.bound.get(position).and_then(|&index| dispatch.buffers.get(index));
        let found = buffer.ok_or_else(|| Error::new(format!("{place} has no buffer")))?.len();
        let needed = binding.block.size;
        if (found as u64).next_multiple_of(4) < needed {
            let message = format!("{place} needs {needed} bytes, but its buffer has {found}");
            return Err(Error::new(message));
        }
    }
    let (needed, found) = (shader.push_bytes(), dispatch.push_constants.len() as u64);
    if found != needed {
        let message = format!("the kernel has {needed} bytes of push constants, but got {found}");
        return Err(Error::new(message));
    }
    Ok(())
}

/// Nothing is beyond the device's limits.
pub(crate) fn limits(gpu: &Gpu, shader: &Shader, dispatch: &Dispatch<'_>) -> Result<()> {
    let within = |what: &str, found: u64, most: u32| {
        if found <= most.into() {
            return Ok(());
        }
        Err(Error::new(format!("{what} is {found}, but {} allows at most {most}", gpu.name())))
    };
    let limits = &gpu.limits;
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let (grid, block) = (dispatch.grid[axis].into(), shader.block_size()[axis].into());
        within(&format!("the grid's {name}"), grid, limits.max_compute_work_group_count[axis])?;
        within(&format!("the block's {name}"), block, limits.max_compute_work_group_size[axis])?;
    }
    let threads = shader.block_size().iter().map(|&size| u64::from(size)).product();
    within("the number of threads in a block", threads, limits.max_compute_work_group_invocations)?;
    let shared = limits.max_compute_shared_memory_size;
    within("the size of workgroup memory", shader.workgroup_bytes(), shared)?;
    within("the size of the push constants", shader.push_bytes(), limits.max_push_constants_size)?;
    within("the number of descriptor sets", shader.set_count(), limits.max_bound_descriptor_sets)?;

    let uniforms = shader.bindings().iter().filter(|binding| binding.is_uniform()).count() as u64;
    let storage = shader.bindings().len() as u64 - uniforms;
    let most = limits.max_per_stage_descriptor_uniform_buffers;
    within("the number of uniform buffers", uniforms, most)?;
    let most = limits.max_per_stage_descriptor_storage_buffers;
    within("the number of storage buffers", storage, most)?;
    for (binding, &index) in shader.bindings().iter().zip(dispatch.bound) {
        let what = format!("the size of the buffer at binding {}", binding.binding);
        let most = match binding.is_uniform() {
            true => limits.max_uniform_buffer_range,
            false => limits.max_storage_buffer_range,
        };
        within(&what, dispatch.buffers[index].len().next_multiple_of(4) as u64, most)?;
    }
    Ok(())
}
