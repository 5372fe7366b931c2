//! Times Spirelet's commands beside their peers. Real modules come first: generated code repeats
//! itself far more than they do, which flatters a tool that remembers what it has seen.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::timing::{self, MedianTimes};
use super::{Options, module, shell};

/// How many of the largest shaders are timed with a process each.
const LARGE_SHADERS: usize = 20;

/// A command of Spirelet, and the one of SPIRV-Tools that does the same.
struct Pairing {
    job: &'static str,
    /// The folder and the extension of Spirelet's inputs, and then of the peer's.
    inputs: [&'static str; 2],
    writes: bool,
    peer: &'static str,
}

const PAIRINGS: [Pairing; 4] = [
    Pairing { job: "import", inputs: ["spv", "spv"], writes: true, peer: "spirv-dis" },
    Pairing { job: "export", inputs: ["mlir", "spvasm"], writes: true, peer: "spirv-as" },
    Pairing {
        job: "check",
        inputs: ["spv", "spv"],
        writes: false,
        peer: "spirv-val --scalar-block-layout",
    },
    Pairing {
        job: "opt -O",
        inputs: ["spv", "spv"],
        writes: true,
        // Spirelet always keeps what a host program binds, so its peer is told to.
        peer: "spirv-opt -O --scalar-block-layout --preserve-bindings --preserve-interface \
            --preserve-spec-constants",
    },
];

const MLIR_EXPORT: &str = "mlir-translate-22 --no-implicit-module --serialize-spirv";

/// MLIR's way from a `gpu.module` to a binary, which takes two processes with `sed` between them.
const MLIR_COMPILE: &str = "mlir-opt-22 kernel.mlir --convert-gpu-to-spirv \
    --spirv-lower-abi-attrs --spirv-update-vce | sed -n '/spirv.module/,/^  }/p' \
    | mlir-translate-22 --no-implicit-module --serialize-spirv -o out";

/// One job on one input.
pub struct TimedJob {
    pub job: &'static str,
    pub input: String,
    pub peer: &'static str,
    pub times: MedianTimes,
}

struct Comparisons<'a> {
    folder: &'a Path,
    spirelet: &'a str,
    runs: usize,
    rows: Vec<TimedJob>,
}

/// Prints the table, and returns its rows.
pub fn run(root: &Path, folder: &Path, spirelet: &str, options: &Options) -> Result<Vec<TimedJob>> {
    let mut table = Comparisons { folder, spirelet, runs: options.runs.get(), rows: Vec::new() };
    let shaders = options.shaders.clone().unwrap_or_else(|| folder.join("test-shaders"));
    if options.shaders.is_none() {
        shell(root, &format!(".ci/shaders '{}'", shaders.display()))?;
    }
    let shaders = valid_by_size(&shaders)?;
    let (all, large) = (shaders.len(), shaders.len().min(LARGE_SHADERS));
    table.prepare("libclc", std::slice::from_ref(&options.libclc))?;
    table.prepare("shaders", &shaders)?;

    println!("| Job | Input | Spirelet | On one core | Peer | Times as fast | On one core |");
    println!("|---|---|---:|---:|---|---:|---:|");
    for pairing in &PAIRINGS {
        table.pair(pairing, "libclc".into(), "libclc", 1, false)?;
    }
    for pairing in &PAIRINGS {
        table.pair(pairing, format!("{large} largest shaders"), "shaders", large, false)?;
    }
    for pairing in &PAIRINGS {
        table.pair(pairing, format!("folder of {all} shaders"), "shaders", all, true)?;
    }
    table.beside_rspirv(root)?;
    table.beside_mlir(root)?;
    Ok(table.rows)
}

/// The binaries under `folder` that Khronos's validator accepts, the largest first.
fn valid_by_size(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(folder) {
        let path = entry?.into_path();
        let validate =
            || Command::new("spirv-val").arg("--scalar-block-layout").arg(&path).output();
        if path.extension().is_some_and(|it| it == "spv") && validate()?.status.success() {
            found.push((Reverse(path.metadata()?.len()), path));
        }
    }
    ensure!(!found.is_empty(), "{} holds no valid .spv file", folder.display());
    found.sort();
    Ok(found.into_iter().map(|(_, path)| path).collect())
}

impl Comparisons<'_> {
    /// Lays out `modules` as `SET/spv/0.spv` and so on, with both tools' texts in folders beside.
    fn prepare(&self, set: &str, modules: &[PathBuf]) -> Result<()> {
        shell(self.folder, &format!("rm -rf {set} && mkdir -p {set}/spv {set}/spvasm"))?;
        let set = self.folder.join(set);
        for (number, module) in modules.iter().enumerate() {
            fs::write(set.join(format!("spv/{number}.spv")), fs::read(module)?)?;
            shell(&set, &format!("spirv-dis spv/{number}.spv -o spvasm/{number}.spvasm"))?;
        }
        shell(&set, &format!("{} import spv --out-dir mlir 2>&1", self.spirelet))
    }

    /// The peer takes a process for each of `count` files. So does Spirelet, unless `as_folder`.
    fn pair(
        &mut self,
        &Pairing { job, inputs: [own, other], writes, peer }: &Pairing,
        input: String,
        set: &str,
        count: usize,
        as_folder: bool,
    ) -> Result<()> {
        let [to_file, to_folder] = if writes { [" -o out", " --out-dir outs"] } else { [""; 2] };
        let each = |command: &str, kind: &str| {
            Vec::from_iter(
                (0..count).map(|at| format!("{command} {set}/{kind}/{at}.{kind}{to_file}")),
            )
        };
        let command = format!("{} {job}", self.spirelet);
        let ours = match as_folder {
            true => vec![format!("{command} {set}/{own}{to_folder}")],
            false => each(&command, own),
        };
        let name = peer.split(' ').next().unwrap_or(peer);
        self.add(job, input, &ours, name, &each(peer, other))
    }

    fn beside_rspirv(&mut self, root: &Path) -> Result<()> {
        let manifest = "--manifest-path xtask/rspirv-peer/Cargo.toml";
        shell(root, &format!("cargo build --quiet --release --target-dir target {manifest}"))?;
        let ours = format!("{} import libclc/spv/0.spv -o out", self.spirelet);
        let peer = format!("{}/target/release/rspirv-peer libclc/spv/0.spv out", root.display());
        self.add("import", "libclc".into(), &[ours], "rspirv", &[peer])
    }

    /// MLIR refuses the real modules, so it gets a kernel and a generated module.
    fn beside_mlir(&mut self, root: &Path) -> Result<()> {
        let spirelet = self.spirelet;
        fs::copy(root.join("xtask/src/bench/kernel.mlir"), self.folder.join("kernel.mlir"))?;
        let ours = format!("{spirelet} compile kernel.mlir -o out");
        self.add("compile", "one kernel".into(), &[ours], "MLIR 22", &[MLIR_COMPILE.into()])?;

        fs::write(self.folder.join("in.mlir"), module::text(200_000 / module::OPS_PER_FUNCTION)?)?;
        shell(self.folder, &format!("{MLIR_EXPORT} in.mlir -o in.spv"))?;
        let ours = [
            format!("{spirelet} export in.mlir -o out"),
            format!("{spirelet} import in.spv -o out"),
        ];
        let peer = [
            format!("{MLIR_EXPORT} in.mlir -o out"),
            "mlir-translate-22 --deserialize-spirv in.spv -o out".into(),
        ];
        self.add("export + import", "generated: 200,000 ops".into(), &ours, "MLIR 22", &peer)
    }

    fn add(
        &mut self,
        job: &'static str,
        input: String,
        ours: &[String],
        peer: &'static str,
        theirs: &[String],
    ) -> Result<()> {
        let times = timing::compare(self.folder, ours, theirs, self.runs)?;
        let show = |time: f64| format!("{time:.*} ms", usize::from(time < 100.0));
        println!(
            "| `{job}` | {input} | {} | {} | {peer} {} | **{:.1}×** | **{:.1}×** |",
            show(times.all_cores),
            show(times.one_core),
            show(times.peer),
            times.peer / times.all_cores,
            times.peer / times.one_core,
        );
        self.rows.push(TimedJob { job, input, peer, times });
        Ok(())
    }
}
