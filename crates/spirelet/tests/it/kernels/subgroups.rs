//! Kernels whose results depend on how their threads fall into subgroups.

use super::kernel;
use crate::command::{Run, spirelet};
use crate::devices::{on_each_device, run_on};

on_each_device!(
    a_binary_keeps_the_subgroups_that_each_kernel_needs,
    a_shuffle_by_number_reads_one_lane_for_its_whole_width,
    a_workgroup_sum_counts_a_last_subgroup_that_is_partly_filled,
);

/// A kernel in which each thread computes `%r` from its number `%v`, and the last one stores it.
fn storing_last(threads: u32, code: &str) -> String {
    let body = format!(
        "%v = arith.index_cast %t : index to i32
         {code}
         %last = arith.constant {} : index
         %is_last = arith.cmpi eq, %t, %last : index
         scf.if %is_last {{ memref.store %r, %out[%c0] : memref<1xi32> }}",
        threads - 1
    );
    kernel("%out: memref<1xi32>", &format!("%c0 = arith.constant 0 : index\n{body}"))
        .replace("i32: 4, 1, 1", &format!("i32: {threads}, 1, 1"))
}

/// Only a Vulkan device may lack subgroups of a size.
fn gives_or_lacks(run: Run, device: &str, size: u32, expected: u32) {
    if device == "cpu" || !run.stderr.contains(&format!("subgroups of {size}")) {
        let text = run.text();
        assert!(text.ends_with(&format!("[{expected}]\n")), "{expected}: {text}");
    }
}

fn a_binary_keeps_the_subgroups_that_each_kernel_needs(device: &str) {
    let sum = |module: &str, cluster: &str| {
        let code = format!("%r = gpu.subgroup_reduce add %v {cluster} : (i32) -> i32");
        storing_last(64, &code).replace("@kernels", module)
    };
    let stated = sum("@stated", "").replace(
        "known_block_size = array<i32: 64, 1, 1>",
        "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1], subgroup_size = 16>",
    );
    let text = sum("@wide", "cluster(size = 64)") + &stated + &sum("@narrow", "cluster(size = 2)");
    let binary = spirelet(["compile", "--strip-debug"], text).bytes();
    let binary = spirelet(["opt", "-Os", "--strip-debug"], binary).bytes();
    let run = |name: &str| run_on(device, ["--arg=zeros:1", "--kernel", name], &binary);
    gives_or_lacks(run("wide::k"), device, 64, (0..64).sum());
    gives_or_lacks(run("stated::k"), device, 16, (48..64).sum());
    assert!(run("narrow::k").text().ends_with("[125]\n"));
}

fn a_shuffle_by_number_reads_one_lane_for_its_whole_width(device: &str) {
    let code = "%lane = arith.constant 1 : i32
        %width = arith.constant 64 : i32
        %r, %is_valid = gpu.shuffle idx %v, %lane, %width : i32";
    gives_or_lacks(run_on(device, ["--arg=zeros:1"], storing_last(64, code)), device, 64, 1);
}

fn a_workgroup_sum_counts_a_last_subgroup_that_is_partly_filled(device: &str) {
    for threads in [7, 12, 40, 100] {
        let text = storing_last(threads, "%r = gpu.all_reduce add %v uniform {} : (i32) -> i32");
        let printed = run_on(device, ["--arg=zeros:1"], text).text();
        assert!(printed.ends_with(&format!("[{}]\n", (0..threads).sum::<u32>())), "{printed}");
    }
}

#[test]
fn linking_does_not_part_a_kernel_from_the_subgroups_that_it_needs() {
    let code = "%r = gpu.subgroup_reduce add %v cluster(size = 64) : (i32) -> i32";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("k.spv").display().to_string();
    spirelet(["compile", "-o", &path], storing_last(64, code)).bytes();
    let error = spirelet(["link", &path, &path], "").error();
    assert!(error.contains("two kernels are named \"k\""), "{error}");
}
