//! Runs each file in `tests/kernels`, whose first comments give its arguments and NumPy's results.
//!
//! ```text
//! // grid: 2,1
//! // scalar: 2.5
//! // array: f4 [2,3] 1 2 3 4 5 6     a dtype, a shape, and the elements or one to repeat
//! // becomes: 2 4 6 8 10 12          without this, the array must not change
//! ```

use std::fs;
use std::path::Path;

use half::f16;

use super::{ALL_TYPES, npy, targeting};
use crate::command::{run, spirelet};
use crate::devices::{on_each_device, run_on};

/// The text of each fixture for each kind of target, with a name for messages.
fn cases() -> Vec<(String, String)> {
    let groups = "GroupNonUniformArithmetic, GroupNonUniformShuffle, GroupNonUniformBallot";
    let storage = "StorageBuffer8BitAccess, StorageBuffer16BitAccess";
    let targets = [
        ("native", format!("{ALL_TYPES}, {storage}, AtomicFloat32AddEXT")),
        ("storage alone", format!("Int64, Float64, {storage}")),
        ("arithmetic alone", ALL_TYPES.to_owned()),
    ];
    let extensions = "SPV_KHR_8bit_storage, SPV_EXT_shader_atomic_float_add";
    let mut cases = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernels")).unwrap()
    {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let is_sensitive =
            ["i1>", "i8", "i16", "f16", "addf %v, %y"].iter().any(|it| text.contains(it));
        for (name, capabilities) in targets.iter().filter(|_| is_sensitive) {
            let capabilities = format!("{capabilities}, Int64Atomics, {groups}");
            cases.push((
                format!("{} ({name})", path.display()),
                targeting(&capabilities, extensions, &text),
            ));
        }
        cases.push((path.display().to_string(), text));
    }
    assert!(cases.len() > 20);
    cases
}

fn compiled(name: &str, text: &str) -> Vec<u8> {
    let run = spirelet(["compile"], text);
    assert_eq!(run.status, Some(0), "{name}: {}", run.stderr);
    run.stdout
}

#[test]
fn each_compiles_to_the_same_bytes_twice() {
    for (name, text) in cases() {
        assert!(compiled(&name, &text) == compiled(&name, &text), "{name}");
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn each_is_valid_for_vulkan() {
    for (name, text) in cases() {
        let mut command = std::process::Command::new("spirv-val");
        let run = run(command.args(["--target-env", "vulkan1.1", "-"]), &compiled(&name, &text));
        assert_eq!(run.status, Some(0), "{name}: {}", run.stderr);
    }
}

/// An array argument, and what it must become.
struct Array {
    file: String,
    dtype: String,
    expected: Vec<f64>,
}

/// The bytes of one scalar of a dtype such as `f4`. A `c8` is two of `f4`.
fn scalar_bytes(dtype: &str) -> usize {
    dtype[1..].parse::<usize>().unwrap() / if dtype.starts_with('c') { 2 } else { 1 }
}

fn encode(dtype: &str, value: f64) -> Vec<u8> {
    match (&dtype[..1], scalar_bytes(dtype)) {
        ("f", 2) => f16::from_f64(value).to_le_bytes().into(),
        ("f" | "c", 4) => (value as f32).to_le_bytes().into(),
        ("f", _) => value.to_le_bytes().into(),
        (_, bytes) => (value as i64).to_le_bytes()[..bytes].into(),
    }
}

fn matches(dtype: &str, found: &[u8], expected: f64) -> bool {
    let found: f64 = match (&dtype[..1], found.len()) {
        ("f", 2) => f16::from_le_bytes(found.try_into().unwrap()).into(),
        ("f" | "c", 4) => f32::from_le_bytes(found.try_into().unwrap()).into(),
        _ => return found == encode(dtype, expected),
    };
    (found - expected).abs() <= 1e-5 * expected.abs() || (f64::is_nan(found) && expected.is_nan())
}

fn numbers(text: &str, count: usize) -> Vec<f64> {
    text.split(' ').map(|it| it.parse().unwrap()).cycle().take(count).collect()
}

on_each_device!(each_gives_numpys_answer_with_no_validation_message);

fn each_gives_numpys_answer_with_no_validation_message(device: &str) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in cases() {
        let (mut flags, mut arrays, mut position) = (Vec::new(), Vec::<Array>::new(), 0);
        let joined = text.replace("\n//   ", " ");
        for (key, value) in joined.lines().filter_map(|it| it.strip_prefix("// ")?.split_once(": "))
        {
            match key {
                "grid" => flags.push(format!("--grid={value}")),
                "scalar" => flags.push(format!("--arg={value}")),
                "array" => {
                    let (dtype, rest) = value.split_once(" [").unwrap();
                    let (shape, values) = rest.split_once("] ").unwrap();
                    let count: usize =
                        shape.split(',').filter_map(|it| it.parse::<usize>().ok()).product();
                    let expected = numbers(values, count * if dtype == "c8" { 2 } else { 1 });
                    let data: Vec<u8> = expected.iter().flat_map(|&it| encode(dtype, it)).collect();
                    let file = folder.path().join(format!("{position}.npy")).display().to_string();
                    fs::write(&file, npy(&format!("<{dtype}"), false, shape, &data)).unwrap();
                    flags.extend([format!("--arg={file}"), format!("--save={position}={file}")]);
                    arrays.push(Array { file, dtype: dtype.into(), expected });
                }
                "becomes" => {
                    let array = arrays.last_mut().unwrap();
                    array.expected = numbers(value, array.expected.len());
                }
                _ => {}
            }
            position += usize::from(matches!(key, "scalar" | "array"));
        }
        let run = run_on(device, &flags, &text);
        let said = String::from_utf8_lossy(&run.stdout);
        assert_eq!((run.status, &*said), (Some(0), ""), "{name}: {}", run.stderr);
        for Array { file, dtype, expected } in arrays {
            let saved = fs::read(&file).unwrap();
            let found: Vec<&[u8]> = saved[128..].chunks(scalar_bytes(&dtype)).collect();
            assert_eq!(found.len(), expected.len());
            for (at, (found, expected)) in found.into_iter().zip(expected).enumerate() {
                assert!(
                    matches(&dtype, found, expected),
                    "{name}: {file}[{at}] is {found:?}, not {expected}"
                );
            }
        }
    }
}
