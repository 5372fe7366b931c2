//! Lists a shader's bindings: `cargo run --example bindings examples/lit.frag.spv`.

use std::error::Error;

use spirelet::{Module, TypeKind};

fn describe(module: &Module) -> Vec<String> {
    let line = |it: spirelet::Binding| {
        let what = match module.type_kind(it.ty) {
            TypeKind::Struct { members, .. } => {
                format!("{} block of {} members", it.class, members.len())
            }
            TypeKind::Image(_) | TypeKind::SampledImage(_) => "image".into(),
            TypeKind::Sampler => "sampler".into(),
            _ => module.type_text(it.ty),
        };
        format!("set {} binding {}: {} ({what})", it.set, it.binding, it.name)
    };
    module.bindings().into_iter().map(line).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: bindings SHADER.spv")?;
    let module = Module::from_binary(&std::fs::read(path)?)?;
    println!("{}", describe(&module).join("\n"));
    Ok(())
}

#[test]
fn lists_bindings_in_order() -> spirelet::Result<()> {
    let module = Module::from_text(
        "spirv.module Logical GLSL450 {
          spirv.GlobalVariable @linear bind(1, 0) : !spirv.ptr<!spirv.sampler, UniformConstant>
          spirv.GlobalVariable @camera bind(0, 2) : !spirv.ptr<!spirv.struct<(f32, f32)>, Uniform>
        }",
    )?;
    let expected = [
        "set 0 binding 2: camera (Uniform block of 2 members)",
        "set 1 binding 0: linear (sampler)",
    ];
    assert_eq!(describe(&Module::from_words(&module.to_words()?)?), expected);
    Ok(())
}
