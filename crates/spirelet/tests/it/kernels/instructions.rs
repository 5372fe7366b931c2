//! Which instructions `compile` picks for a target, and that its passes can be run one by one.

use std::fs;
use std::path::Path;

use super::{kernel, targeting};
use crate::command::spirelet;

const PASSES: [&str; 8] = [
    "--flatten-kernels",
    "--expand-gpu-collectives",
    "--expand-gpu-printf",
    "--lower-kernel-interface",
    "--emulate-narrow-types",
    "--expand-math",
    "--emulate-long-integers",
    "--convert-kernels-to-spirv",
];

fn compiled(text: &str) -> String {
    spirelet(["import"], spirelet(["compile"], text).bytes()).text()
}

/// Holds the code of a kernel against how often each piece of text must be in it.
#[track_caller]
fn check(capabilities: &str, text: &str, counts: &[(&str, usize)]) {
    let code = compiled(&targeting(capabilities, "", text));
    for &(piece, count) in counts {
        assert_eq!(code.matches(piece).count(), count, "`{piece}` in {code}");
    }
}

#[test]
fn the_passes_take_each_fixture_through_text_to_a_valid_binary() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernels");
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let through = |text: Vec<u8>, pass| {
            let run = spirelet(["opt", pass], text);
            assert_eq!(run.status, Some(0), "{} {pass}: {}", path.display(), run.stderr);
            run.stdout
        };
        let run = spirelet(["export"], PASSES.into_iter().fold(fs::read(&path).unwrap(), through));
        assert_eq!(run.status, Some(0), "{}: {}", path.display(), run.stderr);
    }
}

#[test]
fn a_vector_is_one_access_where_its_address_is_aligned() {
    let copy = |step: u32| {
        let body = format!(
            "%step = arith.constant {step} : index
             %at = arith.muli %t, %step : index
             %v = vector.load %x[%at] : memref<?xf32>, vector<8xf32>
             %w = arith.mulf %v, %v : vector<8xf32>
             vector.store %w, %y[%at] : memref<?xf32>, vector<8xf32>"
        );
        kernel("%x: memref<?xf32>, %y: memref<?xf32>", &body)
    };
    check("Int64", &copy(8), &[("spirv.Store", 2), ("spirv.FMul", 2)]);
    check("Int64", &copy(9), &[("spirv.Store", 8), ("spirv.FMul", 2)]);
}

#[test]
fn an_aligned_transfer_checks_its_bounds_once() {
    let text = kernel(
        "%row: index, %x: memref<?x8xf32>, %y: memref<vector<4xf32>>",
        "%four = arith.constant 4 : index
         %at = arith.muli %t, %four : index
         %pad = arith.constant 0.0 : f32
         %v = vector.transfer_read %x[%row, %at], %pad : memref<?x8xf32>, vector<4xf32>
         memref.store %v, %y[] : memref<vector<4xf32>>",
    );
    check("Int64", &text, &[("spirv.ULessThan", 1), ("spirv.Load \"StorageBuffer\"", 1)]);
}

#[test]
fn bytes_are_multiplied_by_a_dot_product_where_the_target_has_one() {
    let text = kernel(
        "%x: memref<4xvector<4xi8>>, %y: memref<4xi32>",
        "%v = memref.load %x[%t] : memref<4xvector<4xi8>>
         %a = arith.extui %v : vector<4xi8> to vector<4xi32>
         %b = arith.extsi %v : vector<4xi8> to vector<4xi32>
         %products = arith.muli %a, %b : vector<4xi32>
         %sum = vector.reduction <add>, %products : vector<4xi32> into i32
         memref.store %sum, %y[%t] : memref<4xi32>",
    );
    check(
        "DotProduct, DotProductInput4x8BitPacked",
        &text,
        &[("spirv.SUDot", 1), ("spirv.Shift", 0)],
    );
    check("Int64", &text, &[("spirv.SUDot", 0)]);
}

#[test]
fn fast_math_allows_the_devices_own_function() {
    let tanh = |flags| {
        kernel(
            "%x: f32, %y: memref<f32>",
            &format!("%r = math.tanh %x {flags} : f32 memref.store %r, %y[] : memref<f32>"),
        )
    };
    check("Int64", &tanh("fastmath<afn>"), &[("spirv.GL.Tanh", 1)]);
    check("Int64", &tanh(""), &[("spirv.GL.Tanh", 0)]);
}

#[test]
fn a_workgroup_reduces_with_one_barrier_where_subgroups_can_add() {
    let text = kernel(
        "%x: i32, %y: memref<4xi32>",
        "%r = gpu.all_reduce add %x {} : (i32) -> i32 memref.store %r, %y[%t] : memref<4xi32>",
    );
    check(
        "GroupNonUniformArithmetic",
        &text,
        &[("spirv.GroupNonUniformIAdd", 1), ("spirv.ControlBarrier", 1)],
    );
}

#[test]
fn matrices_are_cooperative_where_the_target_has_them() {
    let text = include_str!("../../kernels/matrices.mlir");
    let half = "Float16, StorageBuffer16BitAccess, GroupNonUniform";
    let product = "spirv.KHR.CooperativeMatrixMulAdd";
    check(&format!("{half}, CooperativeMatrixKHR"), text, &[(product, 1), ("Logical Vulkan", 1)]);
    check(half, text, &[(product, 0), ("Logical GLSL450", 1)]);
}

#[test]
fn prints_and_assertions_become_debug_printf() {
    let text = kernel(
        "%x: i8, %holds: i1",
        r#"gpu.printf "%d of 100%%", %x : i8  cf.assert %holds, "at 5%""#,
    );
    check(
        "Int64",
        &text,
        &[
            ("\"%d of 100%%\"", 1),
            ("\"assertion failed: at 5%%\"", 1),
            ("spirv.ShiftRightArithmetic", 1),
        ],
    );
}

#[test]
fn a_kernel_keeps_its_specialization_constants_and_its_hints() {
    let text = kernel(
        "%y: memref<4xi32>",
        "%trips = spirv.mlir.referenceof @trips : i32
         %zero = arith.constant 0 : i32
         %one = arith.constant 1 : i32
         scf.for %i = %zero to %trips step %one : i32 {
           %old = memref.atomic_rmw addi %i, %y[%t] : (i32, memref<4xi32>) -> i32
         } {spirv.loop_control = #spirv.loop_control<DontUnroll>}",
    );
    let text = text.replace("gpu.func", "spirv.SpecConstant @trips spec_id(7) = 3 : i32 gpu.func");
    check("Int64", &text, &[("@trips spec_id(7) = 3", 1), ("DontUnroll", 1)]);
}

#[test]
fn narrow_workgroup_memory_is_packed_where_words_would_not_fit() {
    let tile = |count: u32| {
        let body = format!(
            "%tile = memref.alloc() : memref<{count}xi8, 3>
             %v = memref.load %tile[%t] : memref<{count}xi8, 3>
             memref.store %v, %y[%t] : memref<4xi8>"
        );
        kernel("%y: memref<4xi8>", &body)
    };
    check("Int64", &tile(16000), &[("array<16000", 0)]);
    assert!(compiled(&tile(16000)).contains("array<4000 x i32>"));
}

#[test]
fn a_long_chain_of_inserts_costs_only_the_lanes_that_it_sets() {
    let insert = |n| {
        format!(
            "%v{} = vector.insert %x, %v{n}[{}, {}] : f32 into vector<64x64xf32>\n",
            n + 1,
            n / 64,
            n % 64
        )
    };
    let body = format!(
        "%v0 = arith.constant dense<0.0> : vector<64x64xf32>
         {}
         memref.store %v4096, %y[] : memref<vector<64x64xf32>>",
        (0..4096).map(insert).collect::<String>()
    );
    check(
        "Int64",
        &kernel("%x: f32, %y: memref<vector<64x64xf32>>", &body),
        &[("spirv.Store", 1024)],
    );
}

#[test]
fn a_block_size_is_worked_out_from_its_launch() {
    let launch = "func.func @host(%m: memref<6x20xf32>) {
          %one = arith.constant 1 : index
          %columns = memref.dim %m, %one : memref<6x20xf32>
          %threads = affine.apply affine_map<(n) -> (n ceildiv 3)>(%columns)
          gpu.launch_func @kernels::@k blocks in (%one, %one, %one) threads in (%threads, %one, %one)
          return
        }";
    let text = kernel("", "").replace("known_block_size = array<i32: 4, 1, 1>", "") + launch;
    check("Int64", &text, &[("\"LocalSize\", 7, 1, 1", 1)]);
}

#[test]
fn halves_that_are_only_converted_need_no_arithmetic() {
    let text = include_str!("../../kernels/stored_halves.mlir");
    check("StorageBuffer16BitAccess", text, &[("spirv.FConvert", 3), ("Float16", 0), ("RTE", 1)]);
}

#[test]
fn a_subgroup_reduces_a_vector_at_once() {
    let text = kernel(
        "%x: memref<4xvector<4xf32>>",
        "%v = memref.load %x[%t] : memref<4xvector<4xf32>>
         %r = gpu.subgroup_reduce add %v : (vector<4xf32>) -> vector<4xf32>
         memref.store %r, %x[%t] : memref<4xvector<4xf32>>",
    );
    let (sum, mode) = ("spirv.GroupNonUniformFAdd", "\"SignedZeroInfNanPreserve\", 32");
    check("GroupNonUniformArithmetic", &text, &[(sum, 1), ("spirv.Select", 0), (mode, 0)]);
    let keeping = "GroupNonUniformArithmetic, SignedZeroInfNanPreserve";
    check(keeping, &text, &[(sum, 1), ("spirv.Select", 1), (mode, 1)]);
}

#[test]
fn a_rounding_mode_makes_truncation_one_instruction() {
    let text = kernel(
        "%x: f32, %y: memref<f16>",
        "%half = arith.truncf %x : f32 to f16
         %r = arith.mulf %half, %half : f16
         memref.store %r, %y[] : memref<f16>",
    );
    let halves = "Float16, StorageBuffer16BitAccess";
    check(&format!("{halves}, RoundingModeRTE"), &text, &[("spirv.FConvert", 1), ("RoundEven", 0)]);
    check(halves, &text, &[("spirv.FConvert", 0), ("RoundEven", 1)]);
}
