//! Running one job on many files: in parallel, reported in a fixed order.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::{Failure, Outcome, io, threads};
use crate::Error;

/// One file to work on.
pub struct Entry {
    /// Where it is, or `-` for standard input.
    pub path: PathBuf,
    /// Its path below the folder that was named, or its own name if it was named itself.
    /// What cannot be worked on has the error that says so.
    relative: crate::Result<PathBuf>,
}

impl Entry {
    /// Fails for what was found but cannot be worked on.
    pub fn expect_usable(&self) -> crate::Result<()> {
        self.relative.as_ref().map(drop).map_err(Error::clone)
    }

    /// Where this file's result goes under `--out-dir`. The folders on the way are made.
    pub fn output(&self, folder: &Path, extension: &str) -> Outcome<PathBuf> {
        let path = folder.join(self.relative.clone()?).with_extension(extension);
        make_folder(path.parent().unwrap_or(folder))?;
        Ok(path)
    }
}

/// Makes a folder and those above it, unless they are there.
pub fn make_folder(path: &Path) -> Outcome {
    std::fs::create_dir_all(path).map_err(|cause| {
        Error::new(format!("cannot make this folder: {cause}")).in_file(path.display()).into()
    })
}

/// Whether `paths` may stand for more than one file.
pub fn is_many(paths: &[PathBuf]) -> bool {
    paths.len() > 1 || paths.iter().any(|path| path.is_dir())
}

/// The files that `paths` name, and those with one of `extensions` in the folders that they name.
pub fn collect(paths: &[PathBuf], extensions: &[&str]) -> Vec<Entry> {
    let standard_input = [PathBuf::from("-")];
    let mut entries = Vec::new();
    for root in if paths.is_empty() { &standard_input } else { paths } {
        if !root.is_dir() {
            entries.push(Entry {
                path: root.clone(),
                relative: Ok(root.file_name().unwrap_or_default().into()),
            });
            continue;
        }
        let before = entries.len();
        for found in WalkDir::new(root).sort_by_file_name() {
            // What cannot be listed stays in, so that its job fails with the cause.
            let (path, wanted) = match found {
                Ok(found) => {
                    let extension = found.path().extension().unwrap_or_default();
                    let matches = extensions.iter().any(|it| extension.eq_ignore_ascii_case(it));
                    (found.path().to_owned(), matches && !found.file_type().is_dir())
                }
                Err(error) => (error.path().unwrap_or(root).to_owned(), true),
            };
            if wanted {
                // Reading a pipe or a device that nobody named could wait for ever.
                let relative = match path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
                    true => Err(Error::new("this is not a regular file").in_file(path.display())),
                    false => Ok(path.strip_prefix(root).unwrap_or(&path).into()),
                };
                entries.push(Entry { path, relative });
            }
        }
        if entries.len() == before {
            let message = format!("this folder holds no .{} file", extensions.join(" or ."));
            let error = Error::new(message).in_file(root.display());
            entries.push(Entry { path: root.clone(), relative: Err(error) });
        }
    }
    entries
}

/// Fails if two entries would write the same file under `--out-dir`.
pub fn check_outputs_differ(entries: &[Entry]) -> Outcome {
    let mut writers = HashMap::new();
    for entry in entries {
        if let Ok(relative) = &entry.relative
            && let Some(other) = writers.insert(relative.with_extension(""), &entry.path)
        {
            let (first, second) = (other.display(), entry.path.display());
            return Err(Failure::Usage(format!(
                "{first} and {second} would be written to the same file"
            )));
        }
    }
    Ok(())
}

/// Runs `job` on each entry, and hands each result to `show` in order. A failure is reported in
/// its turn and stops nothing. Several files end with a summary such as "3 files: 2 valid, 1 failed".
pub fn run<T: Send>(
    entries: &[Entry],
    success: &str,
    job: impl Fn(&Entry) -> Outcome<T> + Sync + Send,
    show: impl FnMut(&Entry, T) -> Outcome,
) -> Outcome {
    run_together(entries, success, job, show, || Ok(0))
}

/// As [`run`]. If each file passes by itself, `together` then reports what is wrong with them as a
/// whole, and says how many of them that fails.
pub fn run_together<T: Send>(
    entries: &[Entry],
    success: &str,
    job: impl Fn(&Entry) -> Outcome<T> + Sync + Send,
    mut show: impl FnMut(&Entry, T) -> Outcome,
    together: impl FnOnce() -> Outcome<usize>,
) -> Outcome {
    let verdict = |failed| if failed == 0 { Ok(()) } else { Err(Failure::Reported) };
    let job =
        |entry: &Entry| entry.expect_usable().map_err(Failure::from).and_then(|()| job(entry));
    if let [only] = entries {
        show(only, job(only)?)?;
        return verdict(together()?);
    }
    threads::start(entries.len())?;
    let progress = ProgressBar::new(entries.len() as u64);
    let outcomes: Vec<_> = entries.par_iter().map(job).inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();
    let mut failed = 0;
    for (entry, outcome) in entries.iter().zip(outcomes) {
        match outcome.and_then(|result| show(entry, result)) {
            Ok(()) => {}
            Err(stop @ (Failure::ClosedPipe | Failure::Usage(_))) => return Err(stop),
            Err(failure) => failed += usize::from(failure.report()),
        }
    }
    let (total, failed) = (entries.len(), if failed == 0 { together()? } else { failed });
    io::note(&format!("{total} files: {} {success}, {failed} failed\n", total - failed));
    verdict(failed)
}
