//! Builds `y = a * x + y` as a kernel, and runs it: `cargo run --example saxpy`.

use spirelet::spirv::BuiltIn;
use spirelet::{Argument, Device, Kernel, Module, Result, Type};

fn saxpy() -> Result<Module> {
    let mut module = Module::new();
    let mut b = module.builder();
    let floats = b.runtime_array_type(Type::F32, None)?;
    let x = b.storage_buffer("x", (0, 0), [floats])?;
    let y = b.storage_buffer("y", (0, 1), [floats])?;
    let scalars = b.push_constants("scalars", [Type::F32])?;
    b.compute_kernel("saxpy", [64, 1, 1], |b| {
        let [i, _, _] = b.load_ids(BuiltIn::GlobalInvocationId)?;
        let length = b.array_length(y, 0)?;
        let is_inside = b.u_less_than(i, length)?;
        b.if_then(is_inside, |b| {
            let element = [0.into(), i];
            let a = b.load_at(scalars, &[0.into()])?;
            let (xi, yi) = (b.load_at(x, &element)?, b.load_at(y, &element)?);
            let sum = b.gl_fma(a, xi, yi)?;
            b.store_at(y, &element, sum)
        })
    })?;
    Ok(module)
}

fn run(a: f32, x: &[f32], y: &mut [f32]) -> Result<()> {
    let kernel = Kernel::new(&saxpy()?)?;
    let grid = [y.len().div_ceil(64) as u32, 1, 1];
    let arguments = [Argument::input(x), Argument::in_out(y), Argument::scalar(a)];
    Device::new()?.run(&kernel, grid, arguments)?;
    Ok(())
}

fn main() -> Result<()> {
    let mut y = [10.0, 20.0, 30.0];
    run(2.0, &[1.0, 2.0, 3.0], &mut y)?;
    println!("{y:?}");
    Ok(())
}

#[test]
fn is_valid_for_vulkan() -> Result<()> {
    spirelet::check_binary(&saxpy()?.to_binary()?, Some(&"vulkan1.1".parse()?))
}

#[test]
fn computes_the_sum() -> Result<()> {
    let (x, mut y) = (Vec::from_iter((0..100u8).map(f32::from)), [1.0; 100]);
    run(3.0, &x, &mut y)?;
    assert!(x.iter().zip(y).all(|(x, y)| y == 3.0 * x + 1.0), "{y:?}");
    Ok(())
}
