//! Loads a binary with rspirv and writes its disassembly: `rspirv-peer IN.spv OUT`.

use std::error::Error;
use std::{env, fs};

use rspirv::binary::Disassemble;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: rspirv-peer IN.spv OUT".into());
    };
    let module = rspirv::dr::load_bytes(fs::read(input)?).map_err(|error| error.to_string())?;
    Ok(fs::write(output, module.disassemble())?)
}
