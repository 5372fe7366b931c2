//! Times the CPU device beside lavapipe, on the same cores and the same unoptimized binaries.
//!
//! The results of the two must agree. A kernel's time is the device's own, without compilation or
//! transfers. A small kernel is timed as a whole process, with lavapipe's shader cache warm.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::kernels::{KERNELS, KernelRow, arguments, require_agreement};
use super::{median, shell};

const DEVICES: [&str; 2] = ["cpu", "llvmpipe"];

/// Kernels that are written in GLSL only.
const FURTHER_KERNELS: [KernelRow; 2] = [
    ("untiled_matmul", "32,32", &[&[512, 512], &[512, 512], &[512, 512]]),
    ("stencil", "128,128", &[&[2048, 2048], &[2048, 2048]]),
];

pub fn run(folder: &Path, spirelet: &str, runs: usize) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let said = |flags: &[String], device: &str| {
        let mut command = Command::new(spirelet);
        command.arg("run").args(flags).args(["--device", device]).current_dir(folder);
        let output = command.output()?;
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        ensure!(output.status.success(), "`run` failed on {device}: {said}");
        Ok(said)
    };
    let row = |name: &str, [ours, theirs]: [f64; 2]| {
        println!("| {name} | {ours:.1} ms | {theirs:.1} ms | **{:.2}×** |", theirs / ours);
        theirs / ours
    };
    println!("\n| Kernel | `cpu` | lavapipe | Speed |\n|---|---:|---:|---:|");
    let mut ratios = Vec::new();
    for (name, grid, shapes) in KERNELS.into_iter().chain(FURTHER_KERNELS) {
        let source = root.join("src/bench/kernels").join(name).display().to_string();
        shell(folder, &format!("glslc --target-env=vulkan1.1 '{source}.comp' -o kernel.spv"))?;
        // Lavapipe finishes compiling in the first run, which the median then passes over.
        let mut flags = vec!["kernel.spv".into(), format!("--repeat={}", runs + 2)];
        flags.extend(arguments(folder, grid, shapes)?);
        let time = |device: &str| {
            let save = format!("--save={}={device}.npy", shapes.len() - 1);
            let said = said(&[&flags[..], &[save]].concat(), device)?;
            let number = said.split_once("median ").and_then(|it| it.1.split(' ').next());
            anyhow::Ok(number.with_context(|| format!("no time in: {said}"))?.parse::<f64>()?)
        };
        ratios.push(row(name, [time(DEVICES[0])?, time(DEVICES[1])?]));
        require_agreement(folder, name, DEVICES)?;
    }
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("| Geometric mean | | | **{mean:.2}×** |");

    let saxpy = root.join("../examples/saxpy.mlir").display().to_string();
    let flags = [&*saxpy, "--arg=2.5", "--arg=1,2,3", "--arg=4,5,6"].map(String::from);
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..=runs {
        for (device, times) in DEVICES.into_iter().zip(&mut times) {
            let start = Instant::now();
            said(&flags, device)?;
            times.extend((round > 0).then(|| start.elapsed().as_secs_f64() * 1e3));
        }
    }
    row("saxpy, as a whole process", times.map(median));
    Ok(())
}
