//! NumPy's `.npz` files, which are zip archives of `.npy` files.

use std::io::{Cursor, Read, Write};

use spirelet_ir::limits::INPUT_BYTES;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::npy::Npy;
use crate::kernel::array::Array;

/// Each array, with its name.
pub fn read(bytes: &[u8]) -> Result<Vec<(String, Npy, Array)>, String> {
    let damaged = |cause: &dyn std::fmt::Display| {
        format!("expected a .npz file, as `numpy.savez` writes: {cause}")
    };
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|it| damaged(&it))?;
    let (mut members, mut room) = (Vec::new(), INPUT_BYTES);
    for index in 0..archive.len() {
        let (member, mut bytes) = (archive.by_index(index).map_err(|it| damaged(&it))?, Vec::new());
        let name = member.name().strip_suffix(".npy").unwrap_or(member.name()).to_owned();
        let too_large = || format!("it unpacks to over the limit of {} MiB", INPUT_BYTES >> 20);
        if member.size() > room as u64 {
            return Err(too_large());
        }
        member.take(room as u64 + 1).read_to_end(&mut bytes).map_err(|it| damaged(&it))?;
        room = room.checked_sub(bytes.len()).ok_or_else(too_large)?;
        let (file, array) = Npy::read(&bytes).map_err(|why| format!("in `{name}`: {why}"))?;
        members.push((name, file, array));
    }
    Ok(members)
}

/// An archive of `.npy` files, by their names without the extension.
pub fn write(members: impl Iterator<Item = (String, Vec<u8>)>) -> Result<Vec<u8>, String> {
    let pack = || {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (name, bytes) in members {
            archive.start_file(name + ".npy", options.large_file(true))?;
            archive.write_all(&bytes)?;
        }
        archive.finish()
    };
    pack().map(Cursor::into_inner).map_err(|cause| format!("cannot pack it: {cause}"))
}
