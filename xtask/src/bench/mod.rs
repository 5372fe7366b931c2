//! Times Spirelet beside its peers, as whole processes that take turns.

mod authoring;
mod chart;
mod devices;
mod kernels;
mod module;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

const EXPORT: &str = "mlir-translate-22 --no-implicit-module --serialize-spirv";
const IMPORT: &str = "mlir-translate-22 --deserialize-spirv";

/// MLIR's way from a `gpu.module` to a binary, which takes two processes with `sed` between them.
const MLIR_COMPILE: &str = "mlir-opt-22 kernel.mlir --convert-gpu-to-spirv \
    --spirv-lower-abi-attrs --spirv-update-vce | sed -n '/spirv.module/,/^  }/p' \
    | mlir-translate-22 --no-implicit-module --serialize-spirv -o peer.out";

#[derive(clap::Args)]
pub struct Options {
    /// How often to run each command. The largest module gets one run
    #[arg(long, default_value_t = 5)]
    runs: usize,
    /// Also draw the ratios as an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Only time the CPU device beside lavapipe
    #[arg(long, conflicts_with = "chart")]
    devices: bool,
}

/// The median milliseconds of one job on one input.
struct Row {
    job: &'static str,
    input: &'static str,
    ours: f64,
    ours_on_one_core: f64,
    peers: Vec<(&'static str, f64)>,
}

struct Bench {
    folder: PathBuf,
    spirelet: String,
    rspirv: String,
    runs: usize,
    rows: Vec<Row>,
}

pub fn run(options: &Options) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize()?;
    let build = "cargo build --quiet --release --target-dir target";
    shell(&root, &format!("{build} -p spirelet"))?;
    let program = |name| root.join("target/release").join(name).display().to_string();
    let mut bench = Bench {
        folder: root.join("target/bench"),
        spirelet: program("spirelet"),
        rspirv: program("rspirv-peer"),
        runs: options.runs.max(1),
        rows: Vec::new(),
    };
    fs::create_dir_all(&bench.folder)?;
    if options.devices {
        return devices::run(&bench.folder, &bench.spirelet, bench.runs);
    }
    shell(&root, &format!("{build} --manifest-path xtask/rspirv-peer/Cargo.toml"))?;
    println!("| Job | Input | Spirelet | On one core | Peers |\n|---|---|---:|---:|---|");
    bench.kernel(&root)?;
    bench.module("100 ops", 100)?;
    bench.module("200k ops", 200_000)?;
    let runs = std::mem::replace(&mut bench.runs, 1);
    bench.module("2M ops", 2_000_000)?;
    bench.runs = runs;
    bench.shaders(&root)?;
    kernels::run(&bench.folder, &bench.spirelet, bench.runs)?;
    devices::run(&bench.folder, &bench.spirelet, bench.runs)?;
    authoring::run(&root, bench.runs)?;
    if let Some(path) = &options.chart {
        fs::write(path, chart::draw(&bench.rows)?)?;
    }
    Ok(())
}

impl Bench {
    fn module(&mut self, input: &'static str, ops: usize) -> Result<()> {
        fs::write(self.folder.join("in.mlir"), module::text(ops / module::OPS_PER_FUNCTION)?)?;
        shell(
            &self.folder,
            &format!("{EXPORT} in.mlir -o in.spv && spirv-dis in.spv -o in.spvasm"),
        )?;
        let peers = [
            ("MLIR 22", &*format!("{EXPORT} in.mlir -o peer.out")),
            ("spirv-as", "spirv-as in.spvasm -o peer.out"),
        ];
        self.compare("export", input, "in.mlir -o ours.out", &peers)?;
        let peers = [
            ("MLIR 22", &*format!("{IMPORT} in.spv -o peer.out")),
            ("spirv-dis", "spirv-dis in.spv -o peer.out"),
            ("rspirv", &format!("{} in.spv peer.out", self.rspirv)),
        ];
        self.compare("import", input, "in.spv -o ours.out", &peers)?;
        self.compare("check", input, "in.spv", &[("spirv-val", "spirv-val in.spv")])
    }

    /// MLIR refuses most of these shaders, so only SPIRV-Tools takes part, a process for each file.
    fn shaders(&mut self, root: &Path) -> Result<()> {
        let (input, shaders) = ("shader folder", self.folder.join("shaders"));
        shell(root, &format!(".ci/shaders '{}'", shaders.display()))?;
        let each = |command| {
            format!("for file in $(find shaders -name '*.spv'); do {command} $file; done")
        };
        self.compare(
            "import",
            input,
            "shaders --out-dir texts",
            &[("spirv-dis", &each("spirv-dis -o peer.out"))],
        )?;
        self.compare(
            "check",
            input,
            "shaders",
            &[("spirv-val", &each("spirv-val --scalar-block-layout"))],
        )
    }

    fn kernel(&mut self, root: &Path) -> Result<()> {
        fs::copy(root.join("xtask/src/bench/kernel.mlir"), self.folder.join("kernel.mlir"))?;
        self.compare(
            "compile",
            "one kernel",
            "kernel.mlir -o ours.out",
            &[("MLIR 22", MLIR_COMPILE)],
        )
    }

    fn compare(
        &mut self,
        job: &'static str,
        input: &'static str,
        arguments: &str,
        peers: &[(&'static str, &str)],
    ) -> Result<()> {
        let ours = format!("{} {job} {arguments}", self.spirelet);
        let pinned = format!("taskset -c 0 {ours}");
        let commands: Vec<&str> =
            [&*ours, &pinned].into_iter().chain(peers.iter().map(|peer| peer.1)).collect();
        let mut times = vec![Vec::new(); commands.len()];
        // The first round only fills the caches.
        for round in 0..=self.runs {
            for (command, times) in commands.iter().zip(&mut times) {
                let time = self.time(command)?;
                times.extend((round > 0).then_some(time));
            }
        }
        let medians: Vec<f64> = times.into_iter().map(median).collect();
        let peers = peers.iter().map(|peer| peer.0).zip(medians[2..].iter().copied()).collect();
        let row = Row { job, input, ours: medians[0], ours_on_one_core: medians[1], peers };
        println!("{}", row.markdown());
        self.rows.push(row);
        Ok(())
    }

    /// Milliseconds from start to exit. A shell's own start is only paid by what needs one.
    fn time(&self, command: &str) -> Result<f64> {
        let words: Vec<&str> = if command.contains(['|', ';']) {
            vec!["sh", "-c", command]
        } else {
            command.split(' ').collect()
        };
        let mut process = Command::new(words[0]);
        process
            .args(&words[1..])
            .current_dir(&self.folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let start = Instant::now();
        let status = process.status().with_context(|| format!("starting `{}`", words[0]))?;
        ensure!(status.success(), "`{command}` failed");
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }
}

impl Row {
    fn markdown(&self) -> String {
        let show = |time: f64| format!("{time:.*} ms", usize::from(time < 100.0));
        let peer = |&(name, time): &(&str, f64)| {
            format!("{name} {} (**{:.1}×**)", show(time), time / self.ours)
        };
        let peers: Vec<_> = self.peers.iter().map(peer).collect();
        let Self { job, input, .. } = self;
        format!(
            "| `{job}` | {input} | {} | {} | {} |",
            show(self.ours),
            show(self.ours_on_one_core),
            peers.join(", ")
        )
    }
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
