//! Reading inputs, replacing outputs whole, and reporting errors.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::path::Path;

use clap::builder::styling::AnsiColor;
use spirelet_ir::limits::INPUT_BYTES;

use super::{Failure, Outcome};
use crate::source::{Bytes, Source};
use crate::{Error, Result};

/// The path, unless it stands for standard input or output.
pub fn as_file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|&path| path != Path::new("-"))
}

/// Reads a file, or standard input given no path or `-`.
pub fn read(path: Option<&Path>) -> Result<Source> {
    let path = as_file(path);
    let name = path.map_or("<stdin>".into(), |path| path.display().to_string());
    let bytes = match path {
        Some(path) => File::open(path).and_then(read_file),
        None => read_limited(0, io::stdin().lock()),
    };
    let bytes =
        bytes.map_err(|cause| Error::new(format!("cannot read it: {cause}")).in_file(&name))?;
    Ok(Source { name: Some(name), bytes })
}

/// Copying a large file would take a tenth of an export, so it is mapped.
#[expect(unsafe_code, reason = "there is no safe way to map a file")]
fn read_file(file: File) -> io::Result<Bytes> {
    let length = file.metadata()?.len();
    // SAFETY: the file must not change while it is read, as for any compiler's input. Spirelet's
    // own outputs replace files by renaming, which leaves a mapping as it is.
    let map = || unsafe { memmap2::MmapOptions::new().populate().map(&file) }.ok();
    match (1 << 20..=INPUT_BYTES as u64).contains(&length).then(map).flatten() {
        Some(mapped) => Ok(Bytes::new(mapped)),
        None => read_limited(length, file),
    }
}

fn read_limited(expected: u64, reader: impl Read) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    if expected <= INPUT_BYTES as u64 {
        bytes.reserve_exact(expected as usize);
        if reader.take(INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)? <= INPUT_BYTES {
            return Ok(Bytes::new(bytes));
        }
    }
    Err(io::Error::other(format!("it is over the limit of {} MiB", INPUT_BYTES >> 20)))
}

/// Writes a binary as [`write_text`] does, but never to a terminal.
pub fn write_binary(path: Option<&Path>, bytes: &[u8]) -> Outcome {
    if as_file(path).is_none() && io::stdout().is_terminal() {
        return Err(Failure::Usage(
            "a binary cannot go to a terminal: name a file with `-o`".into(),
        ));
    }
    write_text(path, bytes)
}

/// Replaces a file whole or not at all, or writes to standard output given no path or `-`.
pub fn write_text(path: Option<&Path>, bytes: &[u8]) -> Outcome {
    write_pieces(path, &[bytes])
}

/// The same for an output in several pieces.
pub fn write_pieces(path: Option<&Path>, pieces: &[impl AsRef<[u8]>]) -> Outcome {
    let write = |to: &mut dyn Write| {
        pieces.iter().try_for_each(|piece| to.write_all(piece.as_ref())).and_then(|()| to.flush())
    };
    let path = as_file(path);
    let written = match path {
        Some(path) => {
            replace(path, pieces.iter().map(|it| it.as_ref().len()).sum(), |file| write(file))
        }
        None => write(&mut io::stdout().lock()),
    };
    written.map_err(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => {
            let name = path.unwrap_or(Path::new("<stdout>")).display();
            Error::new(format!("cannot write it: {cause}")).in_file(name).into()
        }
    })
}

fn replace(
    path: &Path,
    size: usize,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe is written to, and a link keeps pointing at its file.
    let path = match &existing {
        Some(metadata) if !metadata.is_file() => return write(&mut File::create(path)?),
        Some(_) => fs::canonicalize(path)?,
        None => std::path::absolute(path)?,
    };
    let create = |temporary: &Path| File::create_new(temporary);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    // Without its blocks allotted, ext4 makes the rename wait for the data. Failure is harmless.
    #[cfg(target_os = "linux")]
    let _ =
        rustix::fs::fallocate(file.as_file(), rustix::fs::FallocateFlags::empty(), 0, size as u64);
    write(file.as_file_mut())?;
    let length = file.stream_position()?;
    if length < size as u64 {
        file.as_file().set_len(length)?;
    }
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(&path)?;
    Ok(())
}

/// Prints an error's whole report to standard error.
pub fn report(error: &Error) {
    let style = AnsiColor::Red.on_default().bold();
    note(&error.report(&format!("{style}error:{style:#}")));
}

/// Prints to standard error. If that fails, there is nowhere left to say so.
pub fn note(text: &str) {
    _ = anstream::stderr().write_all(text.as_bytes());
}

/// A JSON document for a terminal too: JSON itself lets some control characters stand unescaped.
pub fn json_text(value: &serde_json::Value) -> String {
    let mut text = String::new();
    for character in format!("{value:#}\n").chars() {
        if character.is_control() && character != '\n' {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}
