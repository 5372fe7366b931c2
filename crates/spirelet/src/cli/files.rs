//! The inputs and outputs of `import`, `export` and `opt`: one file, or many into a folder.

use std::path::{Path, PathBuf};

use super::{Failure, Outcome, batch, io};
use crate::source::Source;

#[derive(clap::Args)]
pub struct Files {
    /// A file, or `-` for standard input. With --out-dir, any number of files and folders
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The file to write, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The folder to write to, under each input's own name
    #[arg(long, value_name = "FOLDER", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
}

impl Files {
    /// In place of an extension for the outputs: each keeps that of its input.
    pub const SAME_EXTENSION: &str = "";

    /// For a command that reads its own flags.
    pub fn new(
        inputs: Vec<PathBuf>,
        output: Option<PathBuf>,
        out_dir: Option<PathBuf>,
    ) -> Outcome<Self> {
        if output.is_some() && out_dir.is_some() {
            return Err(Failure::Usage("`-o` and `--out-dir` cannot be used together".into()));
        }
        Ok(Self { inputs, output, out_dir })
    }

    pub fn is_many(&self) -> bool {
        batch::is_many(&self.inputs)
    }

    /// Drops what a job has made. The end of the process frees that of the only job sooner.
    pub fn discard<T>(&self, made: T) {
        if self.out_dir.is_none() {
            std::mem::forget(made);
        }
    }

    /// Hands `job` each input, with the path of its output. Folders are searched for the extension
    /// `from`, and outputs get the extension `to`.
    pub fn convert(
        &self,
        [from, to]: [&str; 2],
        success: &str,
        job: impl Fn(Source, Option<&Path>) -> Outcome + Sync + Send,
    ) -> Outcome {
        let Some(folder) = &self.out_dir else {
            if self.is_many() {
                return Err(Failure::Usage("several inputs, or a folder, need `--out-dir`".into()));
            }
            return job(
                io::read(self.inputs.first().map(PathBuf::as_path))?,
                self.output.as_deref(),
            );
        };
        if self.inputs.is_empty() || self.inputs.iter().any(|it| io::as_file(Some(it)).is_none()) {
            return Err(Failure::Usage("`--out-dir` needs inputs that have names".into()));
        }
        let entries = batch::collect(&self.inputs, &[from]);
        batch::check_outputs_differ(&entries)?;
        batch::make_folder(folder)?;
        let job = |entry: &batch::Entry| {
            let own = entry.path.extension().unwrap_or_default().to_string_lossy();
            let to = if to == Self::SAME_EXTENSION { &own } else { to };
            job(io::read(Some(&entry.path))?, Some(&entry.output(folder, to)?))
        };
        batch::run(&entries, success, job, |_, ()| Ok(()))
    }
}
