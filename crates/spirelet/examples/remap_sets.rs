//! A pass of one's own, which moves every descriptor set up by one:
//! `cargo run --example remap_sets examples/lit.frag.spv moved.spv`.

use std::error::Error;

use spirelet::{Module, Pipeline};

fn remap_sets(module: &mut Module) -> spirelet::Result<()> {
    for op in module.ops_named("spirv.GlobalVariable") {
        if let Some(set) = module.attribute(op, "descriptor_set").and_then(|set| set.as_int()) {
            module.set_attribute(op, "descriptor_set", set + 1)?;
        }
    }
    Ok(())
}

fn process(binary: &[u8]) -> spirelet::Result<Vec<u8>> {
    let mut module = Module::from_binary(binary)?;
    Pipeline::new()
        .then_fn("remap-sets", remap_sets)
        .then("canonicalize, cse")?
        .run(&mut module)?;
    module.to_binary()
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: remap_sets IN.spv OUT.spv".into());
    };
    Ok(std::fs::write(output, process(&std::fs::read(input)?)?)?)
}

#[test]
fn moves_sets_and_keeps_bindings() -> spirelet::Result<()> {
    let module = Module::from_text(
        "spirv.module Logical GLSL450 {
          spirv.GlobalVariable @a bind(0, 5) : !spirv.ptr<!spirv.struct<(f32)>, Uniform>
          spirv.GlobalVariable @b bind(2, 1) : !spirv.ptr<!spirv.struct<(i32)>, Uniform>
        }",
    )?;
    let moved = Module::from_binary(&process(&module.to_binary()?)?)?;
    let places: Vec<_> = moved.bindings().iter().map(|it| (it.set, it.binding)).collect();
    assert_eq!(places, [(1, 5), (3, 1)]);
    Ok(())
}
