//! Times Spirelet beside its peers, and prints the tables of the manual.

mod authoring;
mod chart;
mod commands;
mod devices;
mod kernels;
mod module;
mod timing;

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

#[derive(clap::Args)]
pub struct Options {
    /// Print only these tables
    tables: Vec<BenchTable>,
    /// A folder of application shaders as .spv files, in place of the project's test shaders
    #[arg(long, value_name = "FOLDER")]
    shaders: Option<PathBuf>,
    /// libclc's 64-bit module, which `.ci/install` unpacks
    #[arg(
        long,
        value_name = "FILE",
        default_value = "/opt/spirv-tools/libclc/spirv64-mesa3d-.spv"
    )]
    libclc: PathBuf,
    /// Time this binary, and build none
    #[arg(long, value_name = "FILE")]
    spirelet: Option<PathBuf>,
    /// How often to run each command. A slow comparison gets fewer runs
    #[arg(long, default_value = "7")]
    runs: NonZero<usize>,
    /// Also draw the ratios of the commands as an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum BenchTable {
    /// The commands, beside SPIRV-Tools, rspirv and MLIR
    Commands,
    /// Compiled kernels, beside GLSL
    Kernels,
    /// The CPU device, beside lavapipe
    Devices,
    /// A pass that rewrites every op, and an edit in the language server
    Authoring,
}

pub fn run(options: &Options) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize()?;
    let spirelet = match &options.spirelet {
        Some(path) => path.canonicalize()?,
        None => {
            shell(&root, "cargo build --quiet --release --target-dir target -p spirelet")?;
            root.join("target/release/spirelet")
        }
    };
    let spirelet = spirelet.display().to_string();
    let (folder, runs) = (root.join("target/bench"), options.runs.get());
    fs::create_dir_all(&folder)?;
    let wants = |table| options.tables.is_empty() || options.tables.contains(&table);
    if wants(BenchTable::Commands) {
        let rows = commands::run(&root, &folder, &spirelet, options)?;
        if let Some(path) = &options.chart {
            fs::write(path, chart::draw(&rows)?)?;
        }
    }
    if wants(BenchTable::Kernels) {
        kernels::run(&folder, &spirelet, runs)?;
    }
    if wants(BenchTable::Devices) {
        devices::run(&folder, &spirelet, runs)?;
    }
    if wants(BenchTable::Authoring) {
        authoring::run(&root, &spirelet, runs)?;
    }
    Ok(())
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn shell(folder: &Path, command: &str) -> Result<()> {
    let status = Command::new("sh")
        .args(["-c", command])
        .current_dir(folder)
        .stdout(Stdio::null())
        .status()?;
    ensure!(status.success(), "`{command}` failed");
    Ok(())
}
