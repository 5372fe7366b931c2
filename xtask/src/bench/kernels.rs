//! Times compiled kernels beside hand-written GLSL, on one Vulkan device.
//!
//! Both run through `spirelet run --time`, in turns and on the same numbers, and their results must
//! agree. The time is the device's own, without compilation or transfers.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{median, shell};

/// A kernel's name, its grid and the shapes of its buffers, of which the last is its result.
pub type KernelRow = (&'static str, &'static str, &'static [&'static [usize]]);

pub const KERNELS: [KernelRow; 3] = [
    ("matmul", "16,16", &[&[512, 512], &[512, 512], &[512, 512]]),
    ("softmax", "8192", &[&[8192, 256], &[8192, 256]]),
    ("reduction", "1024", &[&[1024, 8192], &[1024]]),
];

/// The size of the header of the `.npy` files here.
const HEADER: usize = 128;

pub fn run(folder: &Path, spirelet: &str, runs: usize) -> Result<()> {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bench/kernels");
    println!("\n| Kernel | Spirelet | GLSL | Ratio | Device |\n|---|---:|---:|---:|---|");
    for (name, grid, shapes) in KERNELS {
        let source = sources.join(name).display().to_string();
        shell(folder, &format!("glslc -O --target-env=vulkan1.1 '{source}.comp' -o peer.spv"))?;
        let mut flags = arguments(folder, grid, shapes)?;
        flags.extend(["--time", "--device=0"].map(String::from));
        let time = |file: &str, result: &str| {
            let mut command = Command::new(spirelet);
            command.args(["run", file]).args(&flags).current_dir(folder);
            let output = command.arg(format!("--save={}={result}", shapes.len() - 1)).output()?;
            let said = String::from_utf8_lossy(&output.stderr);
            let parts = said.trim().split_once(" ms on ").filter(|_| output.status.success());
            let (time, device) = parts.with_context(|| format!("{file} failed: {said}"))?;
            anyhow::Ok((time.rsplit(' ').next().unwrap_or(time).parse::<f64>()?, device.to_owned()))
        };
        let (mut ours, mut theirs, mut device) = (Vec::new(), Vec::new(), String::new());
        for _ in 0..runs {
            ours.push(time(&format!("{source}.mlir"), "ours.npy")?.0);
            let peer;
            (peer, device) = time("peer.spv", "peer.npy")?;
            theirs.push(peer);
        }
        require_agreement(folder, name, ["ours", "peer"])?;
        let (ours, theirs) = (median(ours), median(theirs));
        println!("| {name} | {ours:.2} ms | {theirs:.2} ms | {:.2} | {device} |", ours / theirs);
    }
    Ok(())
}

/// Writes a kernel's buffers, and gives the flags that launch it on them.
pub fn arguments(folder: &Path, grid: &str, shapes: &[&[usize]]) -> Result<Vec<String>> {
    let mut flags = vec![format!("--grid={grid}")];
    for (position, shape) in shapes.iter().enumerate() {
        fs::write(folder.join(format!("{position}.npy")), array(shape))?;
        flags.push(format!("--arg={position}.npy"));
    }
    Ok(flags)
}

/// Fails unless the `.npy` files with these two stems hold nearly the same numbers.
pub fn require_agreement(folder: &Path, kernel: &str, stems: [&str; 2]) -> Result<()> {
    let [found, expected] = stems.map(|stem| numbers(&folder.join(stem).with_extension("npy")));
    let agree = |(a, b): (f32, f32)| (a - b).abs() <= 1e-4 * b.abs();
    ensure!(found?.into_iter().zip(expected?).all(agree), "{kernel}: {stems:?} give other results");
    Ok(())
}

/// A `.npy` file of `f32`s between 0 and 1.
fn array(shape: &[usize]) -> Vec<u8> {
    let sizes = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({sizes},), }}");
    let mut file = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    let number = |at: usize| (at % 1009 * 31 % 1009) as f32 / 1009.0;
    file.extend((0..shape.iter().product()).flat_map(|at| number(at).to_le_bytes()));
    file
}

fn numbers(path: &Path) -> Result<Vec<f32>> {
    Ok(fs::read(path)?[HEADER..].as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}
