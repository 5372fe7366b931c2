//! The device on the shaders in `tests/shaders`, most of which check their own results.
//!
//! Their binaries are stored, so that the tests need no compiler. After changing a shader, run
//! `BLESS=1 cargo test -p spirelet-cpu -- --ignored`.
#![cfg(test)]

mod faults;
mod launch;

use std::process::Command;

use launch::{Trial, shaders};

/// Runs a shader with and without the checks, and gives the results that both runs agree on.
fn results_of(trial: Trial) -> Vec<u32> {
    let [plain, checked] = [false, true].map(|check| {
        let ran = Trial { check, ..trial }.run();
        assert_eq!((ran.printed, ran.reports), (vec![], vec![]), "{trial:?}");
        ran.results
    });
    assert_eq!(plain, checked);
    plain
}

#[test]
fn lanes_that_part_keep_their_own_values() {
    let results = results_of(Trial { workgroups: 70, ..Trial::of("flow", [5, 2, 1]) });
    assert_eq!(results[0], (0..700).filter(|id| id % 10 <= 6).sum());
}

#[test]
fn workgroups_that_run_together_keep_their_own_memory() {
    let results = results_of(Trial { workgroups: 200, ..Trial::of("batches", [32, 1, 1]) });
    let bytes = results.iter().flat_map(|it| it.to_le_bytes()).take(4000);
    let expected = |at: u32| match (at / 20, at % 20) {
        (group, lane) if group % 7 == 6 || lane % 9 == 8 => 0,
        (group, lane) => (group + lane) as u8,
    };
    assert!(bytes.eq((0..4000).map(expected)));
}

#[test]
fn memory_follows_its_layout() {
    let results = results_of(Trial::of("memory", [8, 1, 1]));
    assert_eq!(results[..5], [0, 8, 8_f32.to_bits(), 0x0403_0201, 0x0807_0605]);
    assert_eq!(results[10..12], [0x201F_1E1D, 0]);
}

#[test]
fn subgroups_work_at_every_size() {
    for size in [4, 8, 16, 32, 64, 128] {
        let at_size = |trial| Trial { subgroup_size: Some(size), workgroups: 1, ..trial };
        results_of(at_size(Trial::of("subgroups", [132, 1, 1])));
        results_of(at_size(Trial::of("matrices", [128, 1, 1])));
    }
}

#[test]
fn images_are_filtered_and_converted() {
    let results = results_of(Trial { workgroups: 1, ..Trial::of("images", [4, 1, 1]) });
    assert_eq!(results[..5], [0x0033_00FF, 0x0133_00FF, 0x0233_00FF, 0x0333_00FF, 6]);
}

#[test]
#[ignore = "needs glslang and spirv-opt"]
fn stored_binaries_are_those_of_their_sources() {
    let folder = tempfile::tempdir().unwrap();
    for name in
        ["batches", "faults", "flow", "images", "matrices", "memory", "optimized", "subgroups"]
    {
        let (fresh, stored) = (folder.path().join(name), shaders().join(format!("{name}.spv")));
        let mut glslang = Command::new("glslang");
        glslang.args(["-V", "--quiet", "--target-env", "vulkan1.3", "-o"]).arg(&fresh);
        assert!(glslang.arg(stored.with_extension("comp")).status().unwrap().success());
        if name == "optimized" {
            let mut optimizer = Command::new("spirv-opt");
            optimizer.arg("--ssa-rewrite").arg(&fresh).arg("-o").arg(&fresh);
            assert!(optimizer.status().unwrap().success());
        }
        if std::env::var_os("BLESS").is_some() {
            std::fs::copy(&fresh, &stored).unwrap();
        }
        assert!(std::fs::read(fresh).unwrap() == std::fs::read(stored).unwrap(), "{name}");
    }
}
