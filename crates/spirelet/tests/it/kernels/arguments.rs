//! What `run` and `Device::run` take, give back and refuse.

use std::fs;

use spirelet::{Argument, Device, Kernel, Module, Scalar};

use super::{Files, kernel, npy};
use crate::command::{run, spirelet};
use crate::devices::{on_each_device, run_on};

const MATMUL: &str = include_str!("../../../../../examples/matmul.mlir");
const SAXPY: &str = include_str!("../../../../../examples/saxpy.mlir");

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

#[test]
fn wrong_arguments_are_refused() {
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
fn a_driver_is_missed_only_when_it_is_named() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_spirelet"));
    let files = Files::new();
    command
        .envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, files.path("none.json"))));
    run(command.arg("run"), kernel("", "").as_bytes()).bytes();
    let error = run(command.arg("--device=llvmpipe"), kernel("", "").as_bytes()).error();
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

on_each_device!(the_api_multiplies_ragged_matrices);

fn the_api_multiplies_ragged_matrices(device: &str) {
    let matmul = Kernel::new(&Module::from_text(MATMUL).unwrap()).unwrap();
    let (m, k, n) = (19, 35, 17);
    let [a, b] = [m * k, k * n].map(|count| Vec::from_iter((0..count).map(|it| (it % 11) as f32)));
    let dot = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
    let (device, mut c) = (Device::named(device).unwrap(), vec![0.0_f32; m * n]);
    let inputs =
        || [Argument::input(&a).with_shape(&[m, k]), Argument::input(&b).with_shape(&[k, n])];
    let error =
        device.run(&matmul, [2, 2, 1], inputs().into_iter().chain([Argument::in_out(&mut c)]));
    assert!(error.unwrap_err().message().contains("needs a shape"));
    let output = Argument::in_out(&mut c).with_shape(&[m, n]);
    device.run(&matmul, [2, 2, 1], inputs().into_iter().chain([output])).unwrap();
    assert_eq!(c, (0..m * n).map(dot).collect::<Vec<f32>>());
}

on_each_device!(byte_order_and_fortran_order_are_converted_both_ways);

fn byte_order_and_fortran_order_are_converted_both_ways(device: &str) {
    let files = Files::new();
    let file =
        |values: [f32; 6]| npy(">f4", true, "2,3", values.map(f32::to_be_bytes).as_flattened());
    let flags = [
        files.arg("a", &npy("<f4", true, "2,2", &floats(&[1.0, 0.0, 10.0, 1.0]))),
        files.arg("b", &file([1.0, 4.0, 2.0, 5.0, 3.0, 6.0])),
        files.arg("c", &file([0.0; 6])),
    ];
    let printed = run_on(device, &flags, MATMUL).text();
    assert!(
        printed.ends_with("(c: memref<?x?xf32>) =\n[[41.0, 52.0, 63.0],\n [4.0, 5.0, 6.0]]\n"),
        "{printed}"
    );
    let save = format!("--save=2={}", files.path("out"));
    assert_eq!(run_on(device, flags.iter().chain([&save]), MATMUL).text(), "");
    assert_eq!(fs::read(files.path("out")).unwrap(), file([41.0, 4.0, 52.0, 5.0, 63.0, 6.0]));
}

on_each_device!(binaries_and_their_text_take_buffers_then_push_constants);

fn binaries_and_their_text_take_buffers_then_push_constants(device: &str) {
    let files = Files::new();
    let binary = spirelet(["compile"], SAXPY).bytes();
    let [x, y] =
        ["x", "y"].map(|name| files.arg(name, &npy("<f4", false, "2", &floats(&[1.0, 2.0]))));
    for input in [spirelet(["import"], &binary).bytes(), binary] {
        let run = run_on(device, [&x, &y, "--arg", "-3", "--arg=2", "--arg=2", "--time"], input);
        assert!(
            run.stderr.starts_with("saxpy: ") && run.stderr.contains(" ms on "),
            "{}",
            run.stderr
        );
        let expected = "argument 0 (x: buffer of f32) =\n[1.0, 2.0]\nargument 1 (y: buffer of f32) =\n[-2.0, -4.0]\n";
        assert_eq!(run.text(), expected);
    }
}

on_each_device!(an_index_is_a_signed_word);

fn an_index_is_a_signed_word(device: &str) {
    let (device, text) = (Device::named(device).unwrap(), kernel("%x: memref<2xindex>", ""));
    let kernel = Kernel::new(&Module::from_text(&text).unwrap()).unwrap();
    let mut fits = [i64::from(i32::MIN), i32::MAX.into()];
    device.run(&kernel, [1; 3], [Argument::in_out(&mut fits)]).unwrap();
    assert_eq!(fits, [-1 << 31, (1 << 31) - 1]);
    let error = device.run(&kernel, [1; 3], [Argument::input(&[0, 1_i64 << 31])]).unwrap_err();
    assert!(error.message().contains("cannot hold 2147483648"), "{error}");
}

on_each_device!(buffers_stay_on_their_device);

fn buffers_stay_on_their_device(device: &str) {
    let device = Device::named(device).unwrap();
    let saxpy = device.compile(&Module::from_text(SAXPY).unwrap(), None).unwrap();
    let (x, y) = (device.buffer(&[1.0_f32, 2.0]).unwrap(), device.zeros::<f32>(2).unwrap());
    let arguments = |x, y| [Argument::scalar(2), Argument::buffer(x), Argument::buffer(y)];
    for _ in 0..3 {
        device.run(&saxpy, [1; 3], arguments(&x, &y)).unwrap();
    }
    assert_eq!(y.read::<f32>().unwrap(), [6.0, 12.0]);
    let refusal = |device: &Device, x, y| device.run(&saxpy, [1; 3], arguments(x, y)).unwrap_err();
    assert!(refusal(&Device::cpu(), &x, &y).message().contains("another device"));
    assert!(refusal(&device, &y, &y).message().contains("the same buffer"));
    assert!(y.read::<i32>().is_err() && y.write(&[0.0_f32]).is_err());

    let empty = Files::new();
    let flag = empty.arg("empty", &npy("<f4", false, "0", &[]));
    assert!(run_on(device.name(), ["--arg=1", &flag, &flag], SAXPY).text().ends_with("=\n[]\n"));
}

#[test]
#[ignore = "needs lavapipe and the validation layer"]
fn the_limits_of_a_vulkan_device_are_checked() {
    let shared = "%m = memref.alloc() : memref<1000000xindex, 3>\nmemref.store %t, %m[%t] : memref<1000000xindex, 3>";
    let cases = [
        ("--grid=1,4000000000", kernel("", ""), "the grid's y is 4000000000, but"),
        ("--grid=1", kernel("", "").replace("4, 1, 1", "64, 64, 2"), "8192"),
        ("--target=vulkan1.1", kernel("", shared), "4000000"),
    ];
    for (flag, text, expected) in cases {
        let error = run_on("llvmpipe", [flag], text).error();
        assert!(error.contains(expected), "{error}");
    }
    assert!(run_on("no such thing", ["-"], kernel("", "")).error().contains("no device matches"));
}
