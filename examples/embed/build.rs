//! Compiles `double.mlir` to a binary in the build's output folder.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use spirelet::{Kernel, Module};

const KERNEL: &str = "double.mlir";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={KERNEL}");
    let compiled = Module::from_text(&fs::read_to_string(KERNEL)?).and_then(|it| Kernel::new(&it));
    let kernel = compiled.map_err(|error| error.in_file(KERNEL))?;
    let binary: Vec<u8> = kernel.words().iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("double.spv"), binary)?)
}
