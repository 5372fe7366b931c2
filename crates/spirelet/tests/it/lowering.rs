//! Runs what the conversion passes produce, on a target that emulates every narrow integer.

use spirelet::{Argument, Device, Kernel};

use crate::command::spirelet;
use crate::devices::on_each_device;

/// The operands of an op, read as signed and as unsigned.
#[derive(Clone, Copy)]
struct Operands {
    signed: [i64; 2],
    unsigned: [i64; 2],
    width: u32,
}

/// The text that defines `%r` from `%a` and `%b`, all of type `!t`, and the value that `%r` must
/// have wherever it is defined.
type Case = (&'static str, fn(Operands) -> Option<i64>);

fn divide(Operands { signed: [a, b], width, .. }: Operands, round: fn(f64) -> f64) -> Option<i64> {
    let overflows = a == -1 << (width - 1) && b == -1;
    (b != 0 && !overflows).then(|| round(a as f64 / b as f64) as i64)
}

fn distance(it: Operands) -> Option<i64> {
    Some(it.unsigned[1]).filter(|&distance| distance < it.width.into())
}

fn choose(it: Operands, first: bool) -> Option<i64> {
    Some(it.signed[usize::from(!first)])
}

const CASES: &[Case] = &[
    ("%r = arith.subi %a, %b : !t", |it| Some(it.signed[0] - it.signed[1])),
    ("%r = arith.muli %a, %b : !t", |it| Some(it.signed[0] * it.signed[1])),
    ("%r = arith.divsi %a, %b : !t", |it| divide(it, f64::trunc)),
    ("%r = arith.floordivsi %a, %b : !t", |it| divide(it, f64::floor)),
    ("%r = arith.ceildivsi %a, %b : !t", |it| divide(it, f64::ceil)),
    ("%r = arith.remsi %a, %b : !t", |it| it.signed[0].checked_rem(it.signed[1])),
    ("%r = arith.ceildivui %a, %b : !t", |Operands { unsigned: [a, b], .. }| {
        (a + b - 1).checked_div(b)
    }),
    ("%r = arith.maxsi %a, %b : !t", |it| it.signed.into_iter().max()),
    ("%r = arith.minui %a, %b : !t", |it| it.unsigned.into_iter().min()),
    ("%r = arith.shli %a, %b : !t", |it| Some(it.signed[0] << distance(it)?)),
    ("%r = arith.shrsi %a, %b : !t", |it| Some(it.signed[0] >> distance(it)?)),
    ("%r = arith.shrui %b, %a : !t", |it| {
        let swapped = Operands { unsigned: [it.unsigned[1], it.unsigned[0]], ..it };
        Some(it.unsigned[1] >> distance(swapped)?)
    }),
    ("%low, %r = arith.mulsi_extended %a, %b : !t", |it| {
        Some((it.signed[0] * it.signed[1]) >> it.width)
    }),
    ("%low, %r = arith.mului_extended %a, %b : !t", |it| {
        Some(it.unsigned[0].wrapping_mul(it.unsigned[1]) >> it.width)
    }),
    ("%sum, %c = arith.addui_extended %a, %b : !t, i1  %r = arith.select %c, %a, %b : !t", |it| {
        choose(it, (it.unsigned[0] + it.unsigned[1]) >> it.width != 0)
    }),
    ("%c = arith.cmpi slt, %a, %b : !t  %r = arith.select %c, %a, %b : !t", |it| {
        choose(it, it.signed[0] < it.signed[1])
    }),
    (
        "%c = arith.cmpi eq, %a, %b : !t  %x = arith.addi %a, %b : !t
         %r = arith.select %c, %a, %x : !t",
        |Operands { signed: [a, b], .. }| Some(if a == b { a } else { a + b }),
    ),
    (
        "%x = arith.sitofp %a : !t to f32  %y = arith.uitofp %b : !t to f32
         %one = arith.constant 200.5 : f32  %sum = arith.addf %x, %one : f32
         %c = arith.cmpf olt, %sum, %y : f32  %r = arith.select %c, %a, %b : !t",
        |it| choose(it, it.signed[0] as f32 + 200.5 < it.unsigned[1] as f32),
    ),
    (
        "%from = arith.constant 0 : index  %step = arith.constant 1 : index
         %three = arith.constant 3 : index  %wide = arith.index_castui %b : !t to index
         %to = arith.andi %wide, %three : index
         %r = scf.for %n = %from to %to step %step iter_args(%x = %a) -> !t {
           %twice = arith.addi %x, %x : !t
           scf.yield %twice : !t
         }",
        |it| Some(it.signed[0] << (it.unsigned[1] & 3)),
    ),
    (
        "%x = index.casts %a : !t to index  %y = index.casts %b : !t to index
         %z = index.floordivs %x, %y  %r = index.casts %z : index to !t",
        |it| divide(it, f64::floor),
    ),
    (
        "%x = index.casts %a : !t to index  %y = index.casts %b : !t to index
         %z = index.ceildivs %x, %y  %r = index.casts %z : index to !t",
        |it| divide(it, f64::ceil),
    ),
    (
        "%x = index.casts %a : !t to index  %y = index.casts %b : !t to index
         %z = index.rems %x, %y  %r = index.casts %z : index to !t",
        |it| it.signed[0].checked_rem(it.signed[1]),
    ),
    ("%r = math.absi %a : !t", |it| Some(it.signed[0].abs())),
    (
        "%v = vector.from_elements %a, %b : vector<2x!t>
         %w = vector.shuffle %v, %v [3, 0, 0] : vector<2x!t>, vector<2x!t>
         %r = vector.reduction <minsi>, %w : vector<3x!t> into !t",
        |it| it.signed.into_iter().min(),
    ),
    (
        "%v = vector.broadcast %a : !t to vector<4x!t>  %at = index.castu %b : !t to index
         %three = index.constant 3  %lane = index.and %at, %three
         %w = vector.insert %b, %v[%lane] : !t into vector<4x!t>
         %even, %odd = vector.deinterleave %w : vector<4x!t> -> vector<2x!t>
         %r = vector.extract %odd[1] : !t from vector<2x!t>",
        |it| choose(it, it.unsigned[1] & 3 != 3),
    ),
];

const EDGES: [i32; 16] =
    [0, 1, 2, 3, 7, -1, -2, -7, 127, 128, 200, 256, 32767, 32768, i32::MAX, i32::MIN];

/// A kernel with a row of results for each case. `%a` has clear high bits, and `%b` has been
/// through packed memory, which fills them with its sign.
fn kernel(width: u32) -> String {
    let (narrow, widen) = if width == 32 { ("bitcast", "bitcast") } else { ("trunci", "extui") };
    let row = |(row, (text, _)): (usize, &Case)| {
        format!(
            "scf.if %always {{
               {text}
               %word = arith.{widen} %r : !t to i32
               %row = arith.constant {row} : index
               memref.store %word, %results[%row, %i, %j] : memref<?x16x16xi32>
             }}\n"
        )
    };
    let rows: String = CASES.iter().enumerate().map(row).collect();
    format!(
        "!t = i{width}
         gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {{
           gpu.func @k(%edges: memref<16xi32>, %results: memref<?x16x16xi32>) kernel attributes {{
             spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>
           }} {{
             %always = arith.constant true
             %i = gpu.block_id x
             %j = gpu.thread_id x
             %left = memref.load %edges[%i] : memref<16xi32>
             %right = memref.load %edges[%j] : memref<16xi32>
             %a = arith.{narrow} %left : i32 to !t
             %stored = arith.{narrow} %right : i32 to !t
             %memory = memref.alloca() : memref<17x!t, 6>
             %last = arith.constant 1 : index
             %next = arith.addi %j, %last : index
             memref.store %stored, %memory[%j] : memref<17x!t, 6>
             memref.store %a, %memory[%next] : memref<17x!t, 6>
             %b = memref.load %memory[%j] : memref<17x!t, 6>
             {rows}
             gpu.return
           }}
         }}"
    )
}

fn run(device: &str, text: &str) -> Vec<u32> {
    let passes = ["opt", "--convert-gpu-to-spirv", "--spirv-lower-abi-attrs", "--spirv-update-vce"];
    let binary = spirelet(["export"], spirelet(passes, text).bytes()).bytes();
    let mut results = vec![0; CASES.len() * EDGES.len() * EDGES.len()];
    let arguments = [Argument::input(&EDGES), Argument::in_out(&mut results)];
    let (kernel, grid) = (Kernel::from_binary(&binary, None).unwrap(), [EDGES.len() as u32, 1, 1]);
    Device::named(device).unwrap().run(&kernel, grid, arguments).unwrap();
    results
}

on_each_device!(integers_of_every_width_keep_their_meaning_on_edge_values);

fn integers_of_every_width_keep_their_meaning_on_edge_values(device: &str) {
    for width in [1, 4, 8, 16, 32] {
        let mask = (1i64 << width) - 1;
        let mut results = run(device, &kernel(width)).into_iter();
        for (text, reference) in CASES {
            for pair in EDGES.into_iter().flat_map(|a| EDGES.map(|b| [a, b].map(i64::from))) {
                let signed = pair.map(|value| value << (64 - width) >> (64 - width));
                let operands = Operands { signed, unsigned: pair.map(|it| it & mask), width };
                let found = i64::from(results.next().unwrap());
                let expected = reference(operands).map_or(found, |value| value & mask);
                assert_eq!(found, expected, "i{width} {signed:?}: {text}");
            }
        }
    }
}

/// The results of a kernel that takes each pair of `f32`s in `rows` from `%a` and `%b` to `%r`,
/// when the passes `first` run before `--convert-gpu-to-spirv`.
fn on_floats(device: &str, first: &[&str], body: &str, rows: [[f32; 2]; 3]) -> [f32; 3] {
    let text = format!(
        "gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>] {{
           gpu.func @k(%x: memref<3xf32>, %y: memref<3xf32>) kernel attributes {{
             spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [3, 1, 1]>
           }} {{
             %i = gpu.thread_id x
             %a = memref.load %x[%i] : memref<3xf32>
             %b = memref.load %y[%i] : memref<3xf32>
             {body}
             memref.store %r, %x[%i] : memref<3xf32>
             gpu.return
           }}
         }}"
    );
    let passes = ["opt", "--convert-gpu-to-spirv", "--spirv-lower-abi-attrs", "--spirv-update-vce"];
    let text = spirelet([&["opt"], first].concat(), text).bytes();
    let binary = spirelet(["export"], spirelet(passes, text).bytes()).bytes();
    let kernel = Kernel::from_binary(&binary, None).unwrap();
    let (mut x, y) = (rows.map(|row| row[0]), rows.map(|row| row[1]));
    let arguments = [Argument::in_out(&mut x), Argument::input(&y)];
    Device::named(device).unwrap().run(&kernel, [1, 1, 1], arguments).unwrap();
    x
}

on_each_device!(floats_keep_their_meaning_through_any_passes);

fn floats_keep_their_meaning_through_any_passes(device: &str) {
    let [arith, math] = ["--convert-arith-to-spirv", "--convert-math-to-spirv"];
    for first in [&[][..], &[arith, math], &[math, arith]] {
        floats_keep_their_meaning(&|body, rows| on_floats(device, first, body, rows));
    }
}

type OnFloats<'a> = &'a dyn Fn(&str, [[f32; 2]; 3]) -> [f32; 3];

/// Each of these is wrong in MLIR's output.
fn floats_keep_their_meaning(on_floats: OnFloats<'_>) {
    let tiny = [[1e-10, 0.0]; 3];
    assert_eq!(on_floats("%r = math.expm1 %a : f32", tiny)[0], 1e-10);
    assert!((on_floats("%r = math.log1p %a : f32", tiny)[0] - 1e-10).abs() < 1e-16);
    let reduce = |how| format!("%r = gpu.subgroup_reduce {how} %a : (f32) -> f32");
    assert!(on_floats(&reduce("add"), [[-0.0, 0.0]; 3])[0].is_sign_negative());
    assert!(on_floats(&reduce("maxnumf"), [[f32::NAN, 0.0]; 3])[0].is_nan());
    let [odd, fraction, zero] =
        on_floats("%r = math.powf %a, %b : f32", [[-2.0, 3.0], [-2.0, 0.5], [0.0, 0.0]]);
    assert!((odd + 8.0).abs() < 1e-4 && fraction.is_nan() && zero == 1.0);
    assert_eq!(
        on_floats("%r = arith.remf %a, %b : f32", [[1e10, 3.0], [-7.0, 2.0], [1.0, 4.0]]),
        [1.0, -1.0, 1.0]
    );
    let least =
        on_floats("%r = arith.minimumf %a, %b : f32", [[0.0, -0.0], [-0.0, 0.0], [0.0, 0.0]]);
    assert_eq!(least.map(f32::is_sign_negative), [true, true, false]);
    let in_halves = "%c = arith.truncf %a : f32 to f16  %d = arith.truncf %b : f32 to f16
        %sum = arith.addf %c, %d : f16  %r = arith.extf %sum : f16 to f32";
    assert_eq!(
        on_floats(in_halves, [[2048.0, 1.0], [2048.0, 3.0], [6e4, 6e4]]),
        [2048.0, 2052.0, f32::INFINITY]
    );
}

#[test]
fn brain_floats_are_computed_as_singles() {
    let text = "gpu.module @m attributes {spirv.target_env = #spirv.target_env<
            #spirv.vce<v1.6, [Shader, BFloat16TypeKHR], [SPV_KHR_bfloat16]>, #spirv.resource_limits<>>} {
          func.func @twice(%x: bf16) -> bf16 {
            %r = arith.addf %x, %x : bf16
            return %r : bf16
          }
        }";
    for pass in ["convert-gpu-to-spirv", "gpu.module(convert-arith-to-spirv)"] {
        let pipeline = format!("--pass-pipeline=builtin.module({pass})");
        let lowered = spirelet(["opt", &pipeline], text).text();
        let sum = lowered.lines().find(|line| line.contains("spirv.FAdd")).unwrap();
        assert!(sum.ends_with(": f32"), "{lowered}");
    }
}

#[test]
fn a_barrier_orders_the_buffers_that_a_kernel_uses() {
    let lowered = |body: &str| {
        let text = format!(
            "gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {{
               gpu.func @k(%x: memref<f32>) kernel attributes {{
                 spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [2, 1, 1]>
               }} {{ gpu.barrier {body} gpu.return }}
             }}"
        );
        spirelet(["opt", "--convert-gpu-to-spirv", "--spirv-lower-abi-attrs"], text).text()
    };
    let reading = lowered("%v = memref.load %x[] : memref<f32>");
    assert!(reading.contains("UniformMemory") && reading.contains("coherent"), "{reading}");
    assert!(!lowered("").contains("UniformMemory"));
}
