//! `run` on the shaders in `tests/compute`: names, images, descriptor arrays, addresses and prints.

use std::fs;

use spirelet::{Argument, Device, Kernel, Module};

use super::{Files, kernel, npy};
use crate::command::{Run, spirelet};
use crate::devices::{on_each_device, run_on};

on_each_device!(
    arguments_go_by_name,
    an_archive_holds_all_the_arguments,
    images_come_from_pictures_and_go_to_them,
    a_list_fills_an_array_of_descriptors,
    arrays_stand_for_addresses,
    a_buffer_is_reached_through_its_address,
    buffers_of_any_size_stay_between_launches,
    an_image_that_is_only_read_is_not_rounded,
    a_stray_index_does_not_end_the_process,
    prints_and_assertions_are_shown,
    repeats_start_from_the_same_inputs,
    a_stated_subgroup_size_is_kept_or_refused,
    the_clock_and_variable_pointers_are_enabled,
);

fn shader(name: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/compute/{name}.spv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Each word of `flags` that starts with no dash is an `--arg`.
fn run(device: &str, name: &str, flags: &str) -> Run {
    let flag = |it: &str| if it.starts_with('-') { it.into() } else { format!("--arg={it}") };
    run_on(device, flags.split_whitespace().map(flag), shader(name))
}

const NAMED: &str = "scale=1,2 bias=0.5f push.base=0x10 count=1e2 add[0]=0,0 add[1]=1e-1,-1";

fn arguments_go_by_name(device: &str) {
    let printed = run(device, "names", &format!("{NAMED} values=zeros:2")).text();
    assert_eq!(printed, "argument 2 (Out: buffer of f32) =\n[216.6, 231.5]\n");
    let printed = run(device, "names", &format!("{NAMED} 9.65534=zeros:1x3 --spec=WIDTH=3")).text();
    assert!(printed.ends_with("[[316.6, 331.5, 316.6]]\n"), "{printed}");
}

#[test]
fn what_is_missing_or_does_not_fit_is_named() {
    let cases = [
        ("bias=1 base=1", "is missing `Out` (buffer of f32), `count` (u32), `add[0]` (2 of f32)"),
        ("bais=1", "`main` has no parameter `bais`"),
        (&format!("{NAMED} Out=zeros:2 base=1"), "(`base: i32`) is given twice"),
        (&format!("{NAMED} Out=zeros"), "needs a shape"),
        (&format!("{NAMED} Out=zeros:2xi32"), "needs elements of type f32, but got i32"),
        (&format!("{NAMED} Out=zeros:99999x99999"), "over 4 GiB"),
        (&format!("{} Out=zeros:2", NAMED.replace("1e2", "-1")), "cannot hold -1"),
        (&format!("{} Out=zeros:2", NAMED.replace("0x10", "3e9")), "cannot hold 3000000000"),
        (&format!("{} Out=zeros:2", NAMED.replace("0.5f", "1e-50")), "cannot hold 1e-50"),
        (&format!("{} Out=zeros:2", NAMED.replace("0.5f", "1e999")), "cannot hold 1e999"),
        (&format!("{} Out=zeros:2", NAMED.replace("1,2", "1")), "starts 2 numbers"),
    ];
    for (flags, expected) in cases {
        let error = run("cpu", "names", flags).error();
        assert!(error.contains(expected), "{flags}: {error}");
    }
}

fn an_archive_holds_all_the_arguments(device: &str) {
    let files = Files::new();
    let (first, second) = (files.path("first.npz"), files.path("second.npy"));
    run(device, "names", &format!("{NAMED} values=zeros:2 --save={first}")).bytes();
    run(device, "names", &format!("{NAMED} {first} --save=Out={second}")).bytes();
    let expected = [433.2_f32, 463.0].map(f32::to_le_bytes);
    assert!(fs::read(second).unwrap().ends_with(expected.as_flattened()));
}

fn images_come_from_pictures_and_go_to_them(device: &str) {
    let files = Files::new();
    let (photo, mask, result) = (files.path("a.npy"), files.path("b.npy"), files.path("c.png"));
    fs::write(&photo, npy("|u1", false, "1,2,3", &[0, 40, 255, 200, 80, 255])).unwrap();
    fs::write(&mask, npy("<f8", false, "1,2", [0.2, 1.0].map(f64::to_le_bytes).as_flattened()))
        .unwrap();
    let others = format!("mask={mask} result=zeros:1x4 counts=zeros:2");
    let printed = run(device, "images", &format!("photo={photo} {others}")).text();
    let texels = "[[[0, 40, 255, 255],\n  [50, 50, 255, 255],\n  [150, 70, 255, 255],\n  [200, 80, 255, 255]]]";
    assert!(printed.contains(texels) && printed.ends_with("=\n[2, 4]\n"), "{printed}");

    let flags = "--sampler=photo=nearest --sampler=edges=nearest,repeat";
    run(device, "images", &format!("photo={photo} {others} {flags} --save=result={result}"))
        .bytes();
    let printed = run(device, "images", &format!("photo={result} {others}")).text();
    let texels =
        "[[[0, 40, 255, 51],\n  [0, 40, 255, 51],\n  [200, 80, 255, 51],\n  [200, 80, 255, 51]]]";
    assert!(printed.contains(texels), "{printed}");
}

fn a_list_fills_an_array_of_descriptors(device: &str) {
    let files = Files::new();
    let saved = files.path("last.npy");
    let flags = "parts[0]=7, parts[1]=0,3 parts[2]=zeros:1 source=0";
    run(device, "arrays", &format!("{flags} --save=parts[2]={saved}")).bytes();
    let printed = run(device, "arrays", &format!("parts=zeros:1,zeros:2,{saved} source=2")).text();
    assert!(printed.ends_with("=\n[37]\n"), "{printed}");
    assert!(run(device, "arrays", "parts[0]=zeros:1 source=0").error().contains("missing `parts`"));
}

fn arrays_stand_for_addresses(device: &str) {
    let printed = run(device, "addresses", "source=1,2 factor=3 target=zeros:2xf32").text();
    assert!(printed.contains("(target: u64) =\n[3.0, 6.0]\n"), "{printed}");
    let stray = run(device, "addresses", "source=1,2 factor=3 target=0x1000");
    assert!(
        stray.status.is_some() && stray.stderr.contains("addresses.comp:10"),
        "{}",
        stray.stderr
    );
}

fn a_buffer_is_reached_through_its_address(device: &str) {
    let device = Device::named(device).unwrap();
    let kernel = Kernel::from_binary(&shader("addresses"), None).unwrap();
    let buffer = device.buffer(&[1.0_f32, 2.0]).unwrap();
    for _ in 0..3 {
        let arguments = [
            Argument::buffer(&buffer).named("source"),
            Argument::scalar(2).named("factor"),
            Argument::scalar(buffer.address().unwrap()),
        ];
        device.run(&kernel, [1; 3], arguments).unwrap();
    }
    assert_eq!(buffer.read::<f32>().unwrap(), [8.0, 16.0]);
}

/// A Vulkan device maps the small one, and stages the large one.
fn buffers_of_any_size_stay_between_launches(device: &str) {
    let device = Device::named(device).unwrap();
    let saxpy = Module::from_text(include_str!("../../../../../examples/saxpy.mlir")).unwrap();
    let saxpy = device.compile(&saxpy, None).unwrap();
    for len in [64, 20_000] {
        let numbers = Vec::from_iter((0..len).map(|it| it as f32));
        let (x, y) = (device.buffer(&numbers).unwrap(), device.zeros::<f32>(len).unwrap());
        for a in [3, -2] {
            let arguments = [Argument::scalar(a), Argument::buffer(&x), Argument::buffer(&y)];
            device.run(&saxpy, [len.div_ceil(64) as u32, 1, 1], arguments).unwrap();
        }
        assert_eq!(y.read::<f32>().unwrap(), numbers);
    }
}

fn an_image_that_is_only_read_is_not_rounded(device: &str) {
    let kernel = Kernel::from_binary(&shader("images"), None).unwrap();
    let (mut mask, mut counts) = ([0.1_f64, 0.7], [0_u32; 2]);
    let arguments = [
        Argument::input(&[0_u8; 2]).with_shape(&[1, 2]).named("photo"),
        Argument::in_out(&mut mask).with_shape(&[1, 2]).named("mask"),
        Argument::input(&[0_u8; 16]).with_shape(&[1, 4, 4]).named("result"),
        Argument::in_out(&mut counts).named("counts"),
    ];
    Device::named(device).unwrap().run(&kernel, [1; 3], arguments).unwrap();
    assert_eq!((mask, counts), ([0.1, 0.7], [2, 4]));
}

fn a_stray_index_does_not_end_the_process(device: &str) {
    let with = |at: &str| run(device, "stray", &format!("zeros:1 {at} 0 100"));
    assert!(with("3 5 1").text().ends_with("[113]\n"));
    for (at, line) in [("2e8 5 1", 8), ("3 4e9 1", 9), ("3 5 2e8", 11)] {
        let Run { status, stderr, .. } = with(at);
        let is_named = stderr.contains(&format!("stray.comp:{line}:"));
        assert!(status.is_some() && (is_named || device != "cpu"), "{at}: {stderr}");
    }
    assert!(run(device, "arrays", "zeros:1 zeros:2 zeros:1 2e8").status.is_some());
}

fn prints_and_assertions_are_shown(device: &str) {
    assert_eq!(run(device, "prints", "number=-3").text(), "-3 10000000000 -3.0, 0.5\n\\u{1b}[2J\n");
    let text =
        kernel("%n: index", "%ok = arith.cmpi ult, %t, %n : index\ncf.assert %ok, \"too many\"");
    run_on(device, ["--arg=4"], &text).bytes();
    assert!(run_on(device, ["--arg=3"], &text).error().contains("assertion failed: too many"));
}

fn repeats_start_from_the_same_inputs(device: &str) {
    let repeated = run(device, "names", &format!("{NAMED} values=zeros:2 --repeat=3"));
    assert!(repeated.stderr.contains("best ") && repeated.stderr.contains(" of 3 runs"));
    assert!(repeated.text().ends_with("[216.6, 231.5]\n"));
}

fn a_stated_subgroup_size_is_kept_or_refused(device: &str) {
    let text = |size| {
        let body = "%one = arith.constant 1 : i32
            %sum = gpu.subgroup_reduce add %one : (i32) -> i32
            memref.store %sum, %out[] : memref<i32>";
        let abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]";
        kernel("%out: memref<i32>", body).replace(
            "known_block_size = array<i32: 4, 1, 1>",
            &format!("{abi}, subgroup_size = {size}>"),
        )
    };
    for size in [4, 8, 16, 32, 64] {
        let run = run_on(device, ["--arg=zeros"], text(size));
        let is_refused = device != "cpu" && run.stderr.contains(&format!("subgroups of {size}"));
        assert!(is_refused || run.text().ends_with(&format!("=\n{size}\n")), "{size}");
    }
    let error = run_on(device, ["--arg=zeros", "--subgroup-size=8"], text(4)).error();
    assert!(error.contains("subgroups of 4"), "{error}");
}

#[test]
fn a_check_names_both_sides_of_a_race_and_a_timeout_the_loop() {
    run("cpu", "race", "zeros:2").bytes();
    let error = run("cpu", "race", "zeros:2 --check").error();
    assert_eq!(error.matches("race.comp:5:").count(), 2, "{error}");
    let error = run("cpu", "race", "1,0 --timeout=0.01").error();
    assert!(error.contains("race.comp:6:"), "{error}");
}

#[test]
fn a_fault_in_text_names_its_op() {
    let body = "%tile = memref.alloc() : memref<2xindex, 3>
        memref.store %t, %tile[%t] : memref<2xindex, 3>
        gpu.barrier
        %v = memref.load %tile[%t] : memref<2xindex, 3>
        memref.store %v, %out[%t] : memref<4xindex>";
    let text = kernel("%out: memref<4xindex>", body);
    let error = run_on("cpu", ["--arg=zeros"], &text).error();
    assert!(error.starts_with("<stdin>:5:") && error.contains("memref.store %t, %tile"), "{error}");
    let spirv = spirelet(["import", "--strip-debug"], spirelet(["compile"], text).bytes()).bytes();
    let error = run_on("cpu", ["--arg=zeros:4"], spirv).error();
    assert!(error.starts_with("<stdin>:") && error.contains("spirv."), "{error}");
}

#[test]
#[ignore = "needs lavapipe"]
fn lavapipe_runs_only_when_named_and_warns_of_its_cap() {
    let listed = spirelet(["run", "--list-devices"], "").text();
    assert!(listed.contains("llvmpipe") && listed.lines().last().unwrap().contains(" cpu"));
    assert!(!Device::new().unwrap().name().contains("llvmpipe"));
    assert!(run("llvmpipe", "race", "zeros:2").stderr.contains("65,535"));
    assert_eq!(run("llvmpipe", "race", "zeros:2 --check").status, Some(2));
}

fn the_clock_and_variable_pointers_are_enabled(device: &str) {
    let printed = run_on(device, ["--arg=0,0"], include_str!("../../compute/features.mlir")).text();
    assert_eq!(printed, "argument 0 (out: buffer of i32) =\n[0, 1]\n");
}
