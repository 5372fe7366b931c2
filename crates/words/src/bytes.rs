//! Converts between files and words, and says what a file is when it is not SPIR-V.

use std::borrow::Cow;

use spirelet_grammar::MAGIC;
use spirelet_grammar::limits::INPUT_BYTES;

use crate::Error;

const LITTLE_ENDIAN: [u8; 4] = MAGIC.to_le_bytes();
const BIG_ENDIAN: [u8; 4] = MAGIC.to_be_bytes();

/// Whether `bytes` start with SPIR-V's magic number, in either byte order.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&LITTLE_ENDIAN) || bytes.starts_with(&BIG_ENDIAN)
}

/// Reads a binary of either byte order as words.
pub fn from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    view_bytes(bytes).map(Cow::into_owned)
}

/// The same without a copy, if the bytes are aligned and in the machine's own order.
pub fn view_bytes(bytes: &[u8]) -> Result<Cow<'_, [u32]>, Error> {
    if bytes.len() > INPUT_BYTES {
        return Err(Error::at(
            0,
            format!("the input is over the limit of {} MiB", INPUT_BYTES >> 20),
        ));
    }
    if !is_binary(bytes) {
        return Err(Error::at(0, what_it_is_instead(bytes)));
    }
    let (words, rest) = bytes.as_chunks::<4>();
    if !rest.is_empty() {
        let message = format!(
            "the binary is cut short: {} bytes is not a whole number of words",
            bytes.len()
        );
        return Err(Error::at(words.len(), message));
    }
    Ok(if let Ok(words @ &[MAGIC, ..]) = bytemuck::try_cast_slice::<u8, u32>(bytes) {
        words.into()
    } else if bytes.starts_with(&LITTLE_ENDIAN) {
        words.iter().map(|&word| u32::from_le_bytes(word)).collect()
    } else {
        words.iter().map(|&word| u32::from_be_bytes(word)).collect()
    })
}

/// Writes words as a little-endian binary.
pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

const MLIR: &str = "MLIR text";

/// Text that people mistake for a binary: its telltale strings, its name, and the fix.
const MISTAKES: [(&[&str], &str, &str); 4] = [
    (
        &["spirv.module", "spv.module", "gpu.module", "func.func", "spirv.func"],
        MLIR,
        "`spirelet export` turns it into one",
    ),
    (
        &["OpCapability", "OpMemoryModel", "; SPIR-V"],
        "SPIR-V assembly",
        "assemble it with `spirv-as`",
    ),
    (
        &["#version", "gl_Position", "void main("],
        "GLSL source",
        "compile it with `glslang -V` or `glslc`",
    ),
    (&["SV_", "[numthreads", "cbuffer "], "HLSL source", "compile it with `dxc -spirv`"),
];

/// The name of the language that a text seems to be in, and how to get a binary from it.
fn language(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1 << 16)]);
    let code = start.lines().filter_map(|line| line.split("//").next());
    let shows = |sign: &&str| code.clone().any(|line| line.contains(sign));
    MISTAKES.iter().find(|(signs, ..)| signs.iter().any(shows)).map(|&(_, name, fix)| (name, fix))
}

/// For assembly or a shader's source: the name of its language, and how to get a binary from it.
pub fn language_other_than_mlir(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    language(bytes).filter(|&(name, _)| name != MLIR)
}

/// How to get text from `bytes`, if they are MLIR's bytecode.
pub fn bytecode_fix(bytes: &[u8]) -> Option<&'static str> {
    bytes.starts_with(b"ML\xEFR").then_some("`mlir-opt FILE -o FILE.mlir` turns it into text")
}

fn what_it_is_instead(bytes: &[u8]) -> String {
    if let Some(fix) = bytecode_fix(bytes) {
        return format!("expected a SPIR-V binary, found MLIR bytecode; {fix}");
    }
    match (language(bytes), bytes.first_chunk::<4>()) {
        (Some((name, fix)), _) => format!("expected a SPIR-V binary, found {name}; {fix}"),
        (None, Some(&first)) => format!(
            "expected a SPIR-V binary, which starts with {:#010x}, found {:#010x}",
            MAGIC,
            u32::from_le_bytes(first)
        ),
        (None, None) if bytes.is_empty() => {
            "expected a SPIR-V binary, but the input is empty".into()
        }
        (None, None) => "expected a SPIR-V binary, but the input is shorter than one word".into(),
    }
}
