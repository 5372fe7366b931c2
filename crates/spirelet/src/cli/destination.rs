//! Puts an output where its path leads.
//!
//! A regular file is replaced whole or not at all: the output goes to a temporary file beside it,
//! which is then renamed. Links are followed first, so they stay links. Anything else, such as a
//! device, a pipe or a descriptor that the shell opened, is written to as it is.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// As many links as Linux follows. The system reports a longer chain when the file is opened.
const MOST_LINKS: usize = 40;

/// Lets `produce` write the `size` bytes of an output.
pub fn write(
    path: &Path,
    size: usize,
    produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        // Opening these by name would start at the top of whatever file they lead to.
        match open_descriptor(&path) {
            Some((1, true)) => return produce(&mut io::stdout().lock()),
            Some((2, true)) => return produce(&mut io::stderr().lock()),
            Some(_) => return produce(&mut File::options().append(true).open(path)?),
            None => {}
        }
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    match fs::metadata(&path) {
        Ok(existing) if !existing.is_file() => produce(&mut File::create(path)?),
        Ok(existing) if existing.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"))
        }
        Ok(existing) => {
            // A rename asks only for leave to write to the folder.
            File::options().write(true).open(&path)?;
            replace(path, Some(existing), size, produce)
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => replace(path, None, size, produce),
        Err(cause) => Err(cause),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The number of the descriptor that a path such as `/dev/fd/3` stands for, and whether it is
/// in this process's own list. Linux also lists those of each thread and of other processes.
fn open_descriptor(path: &Path) -> Option<(u32, bool)> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let folder = fs::canonicalize(folder_of(path)).ok()?;
    let is_own = fs::canonicalize("/dev/fd").is_ok_and(|it| it == folder);
    (is_own || folder.starts_with("/proc") && folder.ends_with("fd")).then_some((number, is_own))
}

fn replace(
    path: PathBuf,
    existing: Option<Metadata>,
    size: usize,
    produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    #[cfg(unix)]
    let _interrupts = super::interrupt::hold();
    let mut file = tempfile::Builder::new().make_in(folder_of(&path), |it| File::create_new(it))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    allot(file.as_file(), size);
    produce(file.as_file_mut())?;
    file.persist(&path)?;
    Ok(())
}

/// Without its blocks allotted, ext4 makes a rename wait for the data. Failure is harmless.
#[cfg(target_os = "linux")]
fn allot(file: &File, size: usize) {
    _ = rustix::fs::fallocate(file, rustix::fs::FallocateFlags::KEEP_SIZE, 0, size as u64);
}

#[cfg(not(target_os = "linux"))]
fn allot(_: &File, _: usize) {}
