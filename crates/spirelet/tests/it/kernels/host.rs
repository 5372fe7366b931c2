//! Host programs.

use crate::command::spirelet;
use crate::devices::{on_each_device, run_on};

fn main_with(body: &str) -> String {
    format!(
        "func.func @main() {{
           %c0 = arith.constant 0 : index
           %c2 = arith.constant 2 : index
           %m = memref.alloc(%c2) : memref<?x2xf32>
           {body}
           return
         }}
         func.func private @fillResource2DFloat(memref<?x2xf32>, f32)
         func.func private @printMemrefF32(memref<*xf32>)
         func.func private @mystery()"
    )
}

#[test]
fn a_program_with_no_launch_needs_no_device() {
    let body = "
        %third = arith.constant 0.33333333 : f32
        call @fillResource2DFloat(%m, %third) : (memref<?x2xf32>, f32) -> ()
        %pair = arith.constant dense<[1.0e6, -2.0]> : vector<2xf32>
        vector.store %pair, %m[%c0, %c0] : memref<?x2xf32>, vector<2xf32>
        %u = memref.cast %m : memref<?x2xf32> to memref<*xf32>
        call @printMemrefF32(%u) : (memref<*xf32>) -> ()
        vector.print %pair : vector<2xf32>";
    let expected = "Unranked Memref base@ = 0x0 rank = 2 offset = 0 sizes = [2, 2] strides = [2, 1] \
                    data = \n[[1e+06,   -2], \n [0.333333,   0.333333]]\n( 1e+06, -2 )\n";
    assert_eq!(spirelet(["run"], main_with(body)).text(), expected);
}

#[test]
fn older_spellings_of_vector_ops_run() {
    let body = "
        %one = arith.constant 1 : i32
        %lanes = arith.constant dense<[4, 5, 6]> : vector<3xi32>
        %five = vector.extractelement %lanes[%one : i32] : vector<3xi32>
        %changed = vector.insertelement %five, %lanes[%c2 : index] : vector<3xi32>
        vector.print %changed : vector<3xi32>";
    assert_eq!(spirelet(["run"], main_with(body)).text(), "( 4, 5, 5 )\n");
}

#[test]
fn faults_are_reported_at_their_op() {
    let load =
        |row| format!("%v = memref.load %m[{row}, %c0] : memref<?x2xf32> vector.print %v : f32");
    let cases = [
        (load("%c2"), "element 4 is outside an allocation of 4"),
        (format!("memref.dealloc %m : memref<?x2xf32> {}", load("%c0")), "already freed"),
        ("%q = arith.divui %c2, %c0 : index".into(), "`arith.divui` has no defined result"),
        ("call @mystery() : () -> ()".into(), "`@mystery` has no body"),
        ("%f = arith.constant false cf.assert %f, \"oh\"".into(), "`cf.assert` failed: oh"),
        ("%big = memref.alloc() : memref<100000x100000xf32>".into(), "cannot allocate 10000000000"),
    ];
    for (body, expected) in cases {
        let error = spirelet(["run"], main_with(&body)).error();
        assert!(error.starts_with("<stdin>:5:") && error.contains(expected), "{error}");
    }
}

on_each_device!(the_example_passes_one_buffer_twice);

fn the_example_passes_one_buffer_twice(device: &str) {
    let printed = run_on(device, ["-"], include_str!("../../../../../examples/host.mlir")).text();
    let expected = "Unranked Memref base@ = 0x0 rank = 2 offset = 0 sizes = [2, 4] strides = [4, 1] \
                    data = \n[[0,   1,   4,   9], \n [16,   25,   36,   49]]\n";
    assert_eq!(printed, expected);
}

on_each_device!(launches_in_a_loop_pass_views_scalars_and_block_sizes);

fn launches_in_a_loop_pass_views_scalars_and_block_sizes(device: &str) {
    let program = "
        !row = memref<?xindex, strided<[1], offset: ?>>
        module attributes {gpu.container_module} {
          gpu.module @kernels {
            gpu.func @mark(%row: !row, %by: index) kernel {
              %t = gpu.thread_id x
              %n = gpu.block_dim x
              %v = arith.muli %n, %by : index
              memref.store %v, %row[%t] : !row
              gpu.return
            }
          }
          func.func @main() {
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %by = arith.constant -10 : index
            %m = gpu.alloc () : memref<3x3xindex>
            affine.for %i = 0 to 3 {
              %n = arith.addi %i, %c1 : index
              %row = memref.subview %m[%i, 0] [1, %n] [1, 1] : memref<3x3xindex> to !row
              gpu.launch_func @kernels::@mark blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
                  args(%row : !row, %by : index)
            }
            %all = vector.load %m[%c0, %c0] : memref<3x3xindex>, vector<3x3xindex>
            %signed = arith.index_cast %all : vector<3x3xindex> to vector<3x3xi64>
            vector.print %signed : vector<3x3xi64>
            return
          }
        }";
    let expected = "( ( -10, 0, 0 ), ( -20, -20, 0 ), ( -30, -30, -30 ) )\n";
    assert_eq!(run_on(device, ["-"], program).text(), expected);
}

/// A launch of one thread, of a kernel that counts its threads and has this attribute.
fn launch_of_one_thread(attribute: &str) -> String {
    format!(
        "module attributes {{gpu.container_module}} {{
           gpu.module @kernels {{
             gpu.func @count(%n: memref<i32>) kernel attributes {{{attribute}}} {{
               %one = arith.constant 1 : i32
               %old = memref.atomic_rmw addi %one, %n[] : (i32, memref<i32>) -> i32
               gpu.return
             }}
           }}
           func.func @main() {{
             %c1 = arith.constant 1 : index
             %n = memref.alloc() : memref<i32>
             gpu.launch_func @kernels::@count blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
                 args(%n : memref<i32>)
             %count = memref.load %n[] : memref<i32>
             vector.print %count : i32
             return
           }}
         }}"
    )
}

on_each_device!(the_block_size_in_the_abi_overrides_that_of_the_launch);

fn the_block_size_in_the_abi_overrides_that_of_the_launch(device: &str) {
    let abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 2, 1]>";
    assert_eq!(run_on(device, ["-"], launch_of_one_thread(abi)).text(), "8\n");
}

#[test]
fn a_launch_must_keep_the_promise_of_a_known_block_size() {
    let program = launch_of_one_thread("known_block_size = array<i32: 4, 2, 1>");
    let error = spirelet(["run"], program).error();
    assert!(error.contains("blocks of [1, 1, 1], but the kernel states [4, 2, 1]"), "{error}");
}
