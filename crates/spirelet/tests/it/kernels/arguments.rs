//! What `run` and `Device::run` take, give back and refuse.

use std::fs;

use spirelet::{Argument, Device, Kernel, Module, Scalar};
use tempfile::TempDir;

use super::{kernel, npy, validated};
use crate::command::{run, spirelet};

const MATMUL: &str = include_str!("../../../../../examples/matmul.mlir");
const SAXPY: &str = include_str!("../../../../../examples/saxpy.mlir");

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

/// Files that live as long as a test.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Writes a file, and gives the flag that passes it.
    fn arg(&self, name: &str, contents: &[u8]) -> String {
        fs::write(self.path(name), contents).unwrap();
        format!("--arg={}", self.path(name))
    }
}

#[test]
fn wrong_arguments_are_refused_before_any_driver_is_needed() {
    let files = Files::new();
    let text = kernel("%n: i8, %x: memref<?x2xf32>", "");
    let good = files.arg("good", &npy("<f4", false, "1,2", &[0; 8]));
    let array = |dtype, shape, bytes| npy(dtype, false, shape, &vec![0; bytes]);
    let cases = [
        ("--arg=1", array("<f8", "1,2", 16), "needs elements of type f32, but got f64"),
        ("--arg=1", array("<i4", "1,2", 8), "needs elements of type f32, but got i32"),
        ("--arg=1", array("<f4", "2", 8), "cannot take an array of shape [2]"),
        ("--arg=1", array("<f4", "2,1", 8), "cannot take an array of shape [2, 1]"),
        ("--arg=1", array("<f4", "1,2", 7), "its 7 bytes of data are not an array of shape [1, 2]"),
        ("--arg=1", array("<U1", "1,2", 8), "cannot take elements of dtype '<U1'"),
        ("--arg=1", b"1.0, 2.0".to_vec(), "expected a .npy file"),
        ("--arg=256", array("<f4", "1,2", 8), "argument 0 (`n: i8`) cannot hold 256"),
        ("--arg=1.5", array("<f4", "1,2", 8), "needs an integer, but got 1.5"),
        ("--arg=one", array("<f4", "1,2", 8), "needs a number, but got `one`"),
        (&good, array("<f4", "1,2", 8), "needs a scalar, but got an array"),
    ];
    for (first, second, expected) in cases {
        let error = spirelet(["run", first, &files.arg("x", &second)], &text).error();
        assert!(error.contains(expected), "{error}");
    }
    let others: [(&[&str], _); 3] = [
        (&["run", "--arg=1"], "`k` takes 2 arguments, but got 1"),
        (&["run", "--arg=1", "--arg=2"], "needs an array, but got a scalar"),
        (&["run", "--arg=1", &good, "--save=0=n.npy"], "cannot save argument 0"),
    ];
    for (flags, expected) in others {
        let error = spirelet(flags, &text).error();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(spirelet(["run", "--grid=1,0"], &text).status, Some(2));
}

#[test]
fn a_missing_driver_is_explained() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_spirelet"));
    let files = Files::new();
    command
        .envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, files.path("none.json"))));
    let error = run(command.arg("run"), kernel("", "").as_bytes()).error();
    assert!(error.contains("no Vulkan driver") && error.contains("mesa-vulkan-drivers"), "{error}");
}

#[test]
fn parameters_describe_the_abi() {
    let arguments = "%a: f16, %x: memref<?x4xvector<2xi8>, strided<[?, 1], offset: ?>>, %b: f64";
    let kernel = Kernel::new(&Module::from_text(&kernel(arguments, "")).unwrap()).unwrap();
    let [a, x, b] = kernel.parameters() else { panic!() };
    assert_eq!((a.scalar(), a.binding(), a.push_offsets()), (Some(Scalar::F16), None, &[0][..]));
    assert_eq!((x.binding(), x.push_offsets()), (Some((0, 1)), &[4, 8, 12][..]));
    assert_eq!(x.shape(), Some(vec![None, Some(4), Some(2)]));
    assert_eq!(
        (b.name(), b.push_offsets(), kernel.block_size()),
        (Some("b"), &[16][..], [4, 1, 1])
    );
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_api_multiplies_ragged_matrices() {
    let matmul = Kernel::new(&Module::from_text(MATMUL).unwrap()).unwrap();
    let (m, k, n) = (19, 35, 17);
    let [a, b] = [m * k, k * n].map(|count| Vec::from_iter((0..count).map(|it| (it % 11) as f32)));
    let dot = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
    let (device, mut c) = (Device::new().unwrap(), vec![0.0_f32; m * n]);
    let inputs =
        || [Argument::input(&a).with_shape(&[m, k]), Argument::input(&b).with_shape(&[k, n])];
    let error =
        device.run(&matmul, [2, 2, 1], inputs().into_iter().chain([Argument::in_out(&mut c)]));
    assert!(error.unwrap_err().message().contains("needs a shape"));
    let output = Argument::in_out(&mut c).with_shape(&[m, n]);
    device.run(&matmul, [2, 2, 1], inputs().into_iter().chain([output])).unwrap();
    assert_eq!(c, (0..m * n).map(dot).collect::<Vec<f32>>());
}

#[test]
#[ignore = "needs a Vulkan driver and the validation layer"]
fn byte_order_and_fortran_order_are_converted_both_ways() {
    let files = Files::new();
    let file =
        |values: [f32; 6]| npy(">f4", true, "2,3", values.map(f32::to_be_bytes).as_flattened());
    let flags = [
        files.arg("a", &npy("<f4", true, "2,2", &floats(&[1.0, 0.0, 10.0, 1.0]))),
        files.arg("b", &file([1.0, 4.0, 2.0, 5.0, 3.0, 6.0])),
        files.arg("c", &file([0.0; 6])),
    ];
    let printed = validated(&flags, MATMUL).text();
    assert!(
        printed.ends_with("(c: memref<?x?xf32>) =\n[[41.0, 52.0, 63.0],\n [4.0, 5.0, 6.0]]\n"),
        "{printed}"
    );
    let save = format!("--save=2={}", files.path("out"));
    assert_eq!(validated(flags.iter().chain([&save]), MATMUL).text(), "");
    assert_eq!(fs::read(files.path("out")).unwrap(), file([41.0, 4.0, 52.0, 5.0, 63.0, 6.0]));
}

#[test]
#[ignore = "needs a Vulkan driver and the validation layer"]
fn binaries_and_their_text_take_buffers_then_push_constants() {
    let files = Files::new();
    let binary = spirelet(["compile"], SAXPY).bytes();
    let [x, y] =
        ["x", "y"].map(|name| files.arg(name, &npy("<f4", false, "2", &floats(&[1.0, 2.0]))));
    for input in [spirelet(["import"], &binary).bytes(), binary] {
        let run = validated([&x, &y, "--arg", "-3", "--arg=2", "--arg=2", "--time"], input);
        assert!(
            run.stderr.starts_with("saxpy: ") && run.stderr.contains(" ms on "),
            "{}",
            run.stderr
        );
        let expected = "argument 0 (x: buffer of f32) =\n[1.0, 2.0]\nargument 1 (y: buffer of f32) =\n[-2.0, -4.0]\n";
        assert_eq!(run.text(), expected);
    }
}

#[test]
#[ignore = "needs glslang, a Vulkan driver and the validation layer"]
fn a_glsl_shader_gets_its_uniforms_across_sets() {
    let files = Files::new();
    let shader = "#version 450
        layout(local_size_x = 2) in;
        layout(set = 2, binding = 5) buffer Out { float values[]; };
        layout(set = 0, binding = 1) uniform Scale { vec2 scale; };
        layout(push_constant) uniform Push { int base; vec2 add[2]; };
        void main() {
            uint i = gl_LocalInvocationID.x;
            values[i] = scale[i] * base + add[1][i];
        }";
    let mut glslang = std::process::Command::new("glslang");
    run(
        glslang.args(["-V", "--stdin", "-S", "comp", "-o", &files.path("a.spv")]),
        shader.as_bytes(),
    )
    .bytes();
    let [scale, out] =
        ["scale", "out"].map(|name| files.arg(name, &npy("<f4", false, "2", &floats(&[1.0, 2.0]))));
    let scalars = ["--arg=10", "--arg=0", "--arg=0", "--arg=0.5", "--arg=0.25"];
    let printed =
        validated([&*files.path("a.spv"), &scale, &out].into_iter().chain(scalars), "").text();
    assert_eq!(
        printed.lines().collect::<Vec<_>>()[1..],
        ["[1.0, 2.0]", "argument 1 (Out: buffer of f32) =", "[10.5, 20.25]"]
    );
}

#[test]
#[ignore = "needs a Vulkan driver and the validation layer"]
fn limits_and_devices_are_checked() {
    let shared = "%m = memref.alloc() : memref<1000000xindex, 3>\nmemref.store %t, %m[%t] : memref<1000000xindex, 3>";
    let cases = [
        ("--grid=1,4000000000", kernel("", ""), "the grid's y is 4000000000, but"),
        ("--grid=1", kernel("", "").replace("4, 1, 1", "64, 64, 2"), "8192"),
        ("--grid=1", kernel("", shared), "the size of workgroup memory is 4000000, but"),
        ("--device=no such thing", kernel("", ""), "no Vulkan device matches"),
    ];
    for (flag, text, expected) in cases {
        let error = validated([flag], text).error();
        assert!(error.contains(expected), "{error}");
    }
    assert!(validated(["--list-devices"], "").text().contains("Vulkan 1."));
    let files = Files::new();
    let empty = files.arg("empty", &npy("<f4", false, "0", &[]));
    assert!(
        validated(["--arg=1", &empty, &empty, "--device=0"], SAXPY).text().ends_with("=\n[]\n")
    );
}
