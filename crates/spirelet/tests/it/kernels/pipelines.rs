//! Host programs in the forms that MLIR's pipelines hand over.

use crate::command::spirelet;
use crate::devices::{on_each_device, run_on};

/// A `@main` that prints `%out`, six numbers, after `body`. `%in` holds 1 to 6.
fn program(body: &str) -> String {
    format!(
        "memref.global @numbers : memref<6xi32> = dense<[1, 2, 3, 4, 5, 6]>
         func.func @main() {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %c2 = arith.constant 2 : index
           %c3 = arith.constant 3 : index
           %c6 = arith.constant 6 : index
           %in = memref.get_global @numbers : memref<6xi32>
           %out = memref.alloc() : memref<6xi32>
           {body}
           %all = vector.load %out[%c0] : memref<6xi32>, vector<6xi32>
           vector.print %all : vector<6xi32>
           return
         }}"
    )
}

on_each_device!(
    an_inline_launch_shares_the_globals_of_the_host,
    threads_of_a_mapped_loop_meet_in_workgroup_memory,
    a_write_among_the_blocks_happens_once,
    a_mapped_loop_of_any_length_runs_each_iteration_once,
    the_passes_of_a_pipeline_keep_the_result,
);

fn an_inline_launch_shares_the_globals_of_the_host(device: &str) {
    let body = "
        gpu.launch blocks(%b, %b1, %b2) in (%g = %c2, %g1 = %c1, %g2 = %c1)
                   threads(%t, %t1, %t2) in (%s = %c3, %s1 = %c1, %s2 = %c1) {
          %own = memref.get_global @numbers : memref<6xi32>
          %i = affine.linearize_index [%b, %t] by (2, 3) : index
          %v = memref.load %own[%i] : memref<6xi32>
          %square = arith.muli %v, %v : i32
          memref.store %square, %own[%i] : memref<6xi32>
          gpu.terminator
        }
        memref.copy %in, %out : memref<6xi32> to memref<6xi32>";
    assert_eq!(run_on(device, ["-"], program(body)).text(), "( 1, 4, 9, 16, 25, 36 )\n");
}

fn threads_of_a_mapped_loop_meet_in_workgroup_memory(device: &str) {
    let body = "
        scf.forall (%b) = (0) to (6) step (3) {
          %tile = memref.alloc() : memref<3xi32, 3>
          scf.forall (%t) in (3) {
            %i = arith.addi %b, %t : index
            %v = memref.load %in[%i] : memref<6xi32>
            memref.store %v, %tile[%t] : memref<3xi32, 3>
          } {mapping = [#gpu.thread<x>]}
          scf.forall (%t) in (3) {
            %i = arith.addi %b, %t : index
            %mirror = arith.subi %c2, %t : index
            %v = memref.load %tile[%mirror] : memref<3xi32, 3>
            memref.store %v, %out[%i] : memref<6xi32>
          } {mapping = [#gpu.thread<x>]}
        } {mapping = [#gpu.block<x>]}";
    assert_eq!(run_on(device, ["-"], program(body)).text(), "( 3, 2, 1, 6, 5, 4 )\n");
}

fn a_write_among_the_blocks_happens_once(device: &str) {
    let body = "
        scf.forall (%b) in (6) {
          %v = memref.load %in[%b] : memref<6xi32>
          %old = memref.load %out[%b] : memref<6xi32>
          %sum = arith.addi %old, %v : i32
          memref.store %sum, %out[%b] : memref<6xi32>
          scf.forall (%t) in (10) {
            %before = memref.atomic_rmw addi %v, %out[%b] : (i32, memref<6xi32>) -> i32
          } {mapping = [#gpu.thread<x>]}
        } {mapping = [#gpu.block<x>]}";
    assert_eq!(run_on(device, ["-"], program(body)).text(), "( 11, 22, 33, 44, 55, 66 )\n");
}

fn a_mapped_loop_of_any_length_runs_each_iteration_once(device: &str) {
    let body = "
        %one = arith.constant 1 : i32
        affine.for %i = 0 to 6 {
          %end = affine.apply affine_map<(i) -> (i * 100 - 100)>(%i)
          scf.forall (%t, %u) in (%end, 2) {
            %before = memref.atomic_rmw addi %one, %out[%i] : (i32, memref<6xi32>) -> i32
          } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
        }";
    assert_eq!(run_on(device, ["-"], program(body)).text(), "( 0, 0, 200, 400, 600, 800 )\n");
}

fn the_passes_of_a_pipeline_keep_the_result(device: &str) {
    let mut text = program(
        "%rows = memref.expand_shape %in [[0, 1]] output_shape [2, 3] : memref<6xi32> into memref<2x3xi32>
         affine.parallel (%i) = (0) to (2) {
           affine.parallel (%j) = (0) to (3) {
             %v = affine.load %rows[%i, %j] : memref<2x3xi32>
             affine.store %v, %out[%j * 2 + %i] : memref<6xi32>
           }
         }",
    );
    for pass in [
        "--lower-affine",
        "--gpu-map-parallel-loops",
        "--fold-memref-alias-ops",
        "--convert-parallel-loops-to-gpu",
        "--gpu-kernel-outlining",
    ] {
        text = spirelet(["opt", pass], text).text();
        assert_eq!(run_on(device, ["-"], &text).text(), "( 1, 4, 2, 5, 3, 6 )\n", "after {pass}");
    }
    assert!(text.contains("gpu.launch_func"), "{text}");
}

#[test]
fn buffers_are_cloned_grown_and_reshaped() {
    let body = "
        %copy = bufferization.clone %in : memref<6xi32> to memref<6xi32>
        %short = memref.realloc %copy : memref<6xi32> to memref<4xi32>
        %long = memref.realloc %short(%c6) : memref<4xi32> to memref<?xi32>
        %shape = memref.alloca() : memref<2xindex>
        memref.store %c2, %shape[%c0] : memref<2xindex>
        memref.store %c3, %shape[%c1] : memref<2xindex>
        %rows = memref.reshape %long(%shape) : (memref<?xi32>, memref<2xindex>) -> memref<?x?xi32>
        %from, %to = memref.distinct_objects %rows, %out : memref<?x?xi32>, memref<6xi32>
        affine.for %i = 0 to 6 {
          affine.prefetch %to[%i], write, locality<3>, data : memref<6xi32>
          %v = affine.load %from[%i mod 2, %i floordiv 2] : memref<?x?xi32>
          affine.store %v, %to[%i] : memref<6xi32>
        }";
    assert_eq!(spirelet(["run"], program(body)).text(), "( 1, 4, 2, 0, 3, 0 )\n");
}

#[test]
fn a_buffer_is_freed_once_unless_it_is_retained() {
    let body = "
        %yes = arith.constant true
        %spare = memref.alloc() : memref<6xi32>
        %owned:2 = bufferization.dealloc (%out, %spare, %spare : memref<6xi32>, memref<6xi32>, memref<6xi32>)
            if (%yes, %yes, %yes) retain (%out, %in : memref<6xi32>, memref<6xi32>)
        %a = memref.extract_aligned_pointer_as_index %out : memref<6xi32> -> index
        %b = memref.extract_aligned_pointer_as_index %in : memref<6xi32> -> index
        %same = arith.cmpi eq, %a, %b : index
        %facts = vector.from_elements %owned#0, %owned#1, %same : vector<3xi1>
        vector.print %facts : vector<3xi1>";
    assert_eq!(spirelet(["run"], program(body)).text(), "( 1, 0, 0 )\n( 0, 0, 0, 0, 0, 0 )\n");
    let again = format!("{body} memref.dealloc %spare : memref<6xi32>");
    assert!(spirelet(["run"], program(&again)).error().contains("already freed"));
}
