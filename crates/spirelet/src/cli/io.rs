//! Reading inputs, replacing outputs whole, and reporting errors.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use clap::builder::styling::AnsiColor;
use spirelet_ir::limits::INPUT_BYTES;

use super::{Failure, Outcome, destination};
use crate::error::Palette;
use crate::source::Source;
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
        Some(path) => File::open(path).and_then(|it| read_limited(it.metadata()?.len(), it)),
        None => read_limited(0, io::stdin().lock()),
    };
    let bytes =
        bytes.map_err(|cause| Error::new(format!("cannot read it: {cause}")).in_file(&name))?;
    Ok(Source { name: Some(name), bytes })
}

fn read_limited(expected: u64, reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= INPUT_BYTES as u64 {
        bytes.reserve_exact(expected as usize);
        if reader.take(INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)? <= INPUT_BYTES {
            return Ok(bytes);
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
            destination::write(path, pieces.iter().map(|it| it.as_ref().len()).sum(), write)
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

/// Bold, and bold in cyan and green.
const PALETTE: Palette = Palette {
    place: ["\x1B[1m", "\x1B[0m"],
    remark: ["\x1B[1;36m", "\x1B[0m"],
    marks: ["\x1B[1;32m", "\x1B[0m"],
};

/// Prints an error's whole report to standard error.
pub fn report(error: &Error) {
    let style = AnsiColor::Red.on_default().bold();
    note(&error.report(&format!("{style}error:{style:#}"), &PALETTE));
}

/// The same for what does not stop the command.
pub fn warn(warning: &Error) {
    let style = AnsiColor::Yellow.on_default().bold();
    note(&warning.report(&format!("{style}warning:{style:#}"), &PALETTE));
}

/// Prints to standard error, without its colour where that is not wanted.
///
/// If that fails, there is nowhere left to say so.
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
