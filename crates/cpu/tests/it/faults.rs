//! What the device says about each case of `faults.comp`.

use std::time::Duration;

use crate::launch::Trial;

fn case(which: u32) -> Trial {
    Trial { which, ..Trial::of("faults", [8, 1, 1]) }
}

/// The reports, with invocations named briefly as `x@workgroup`.
fn reports(trial: Trial) -> String {
    let brief = |it: &String| {
        it.replace(", 0, 0) of workgroup (", "@").replace("invocation (", "").replace(", 0, 0)", "")
    };
    Vec::from_iter(trial.run().reports.iter().map(brief)).join("\n")
}

fn checked(which: u32) -> String {
    reports(Trial { check: true, ..case(which) })
}

#[test]
fn an_index_must_stay_within_its_own_array() {
    assert_eq!(
        reports(case(0)),
        "error at OpStore: index 4 is out of bounds of the 4 elements in `tile`, in 4@0"
    );
    assert_eq!(
        reports(case(1)),
        "error at OpLoad: index -1 is out of bounds of the 4 elements in `own`, in 0@0"
    );
}

#[test]
fn every_invocation_must_reach_a_barrier() {
    let start = "error at OpControlBarrier: only";
    let middle = "of the 8 invocations of a workgroup reach this barrier: 0@0 does, but";
    assert_eq!(reports(case(2)), format!("{start} 7 {middle} 3@0 took another branch"));
    assert_eq!(reports(case(3)), format!("{start} 6 {middle} 6@0 has returned"));
}

#[test]
fn a_read_beyond_a_buffer_gives_zero_and_is_an_error_only_when_checked() {
    let what = "at OpLoad: the kernel reads out of bounds of `data`: bytes 4096 to 4099, where it has 4096, in 0@3";
    assert_eq!(
        [reports(case(4)), checked(4)],
        ["warning", "error"].map(|it| format!("{it} {what}"))
    );
    assert_eq!(case(4).run().results[22..26], [1023, 1024, 1, 1]);
    assert!(reports(case(6)).contains("is in no buffer of this launch"));
}

#[test]
fn an_endless_kernel_is_stopped() {
    let report = reports(Trial { timeout: Some(Duration::ZERO), ..case(5) });
    assert!(report.ends_with("still running here after its timeout of 0ns, in 0@0"), "{report}");
}

#[test]
fn a_race_names_both_accesses() {
    assert_eq!(
        checked(7),
        "error at OpLoad: data race at byte 16 of `tile`: 0@0 reads it, and 4@0 writes it with no barrier between them\n\
         note at OpStore: 4@0 writes it here"
    );
    assert!(checked(8).starts_with(
        "error at OpStore: data race at byte 0 of `results`: 0@1 writes it, and 0@0 writes"
    ));
    assert!(checked(9).starts_with("warning at OpStore: data race at byte 0 of `results`: 1@0 writes it, and 0@0 writes the same"));
    assert_eq!(checked(14), "");
}

#[test]
fn an_atomic_does_not_hide_the_plain_write_before_it() {
    assert!(checked(15).contains("`counter`: 1@0 atomically writes it, and 0@0 writes it with no"));
}

#[test]
fn workgroups_can_share_a_lock() {
    let trial = Trial { workgroups: 100, ..case(16) };
    assert_eq!(trial.run().results[..2], [0, 100]);
    assert_eq!(checked(16), "");
}

#[test]
fn a_fetch_from_a_missing_level_gives_zero() {
    assert!(reports(case(17)).contains("mip level 2 is out of bounds of `picture`"));
    assert_eq!(case(17).run().results[0], 0);
}

#[test]
fn a_fault_in_one_of_several_workgroups_that_run_together_names_it() {
    let of = |which| reports(Trial { which, workgroups: 200, ..Trial::of("batches", [32, 1, 1]) });
    assert!(
        of(1).contains("only 30 of the 32 invocations") && of(1).contains("0@37 does, but 30@37")
    );
    assert!(of(2).ends_with("index 32 is out of bounds of the 32 elements in `tile`, in 31@37"));
}

#[test]
fn uninitialized_memory_is_an_error_only_where_it_matters() {
    assert_eq!(
        checked(10),
        "error at OpStore: the stored value depends on uninitialized memory in `tile`, in 0@0\n\
         note at OpLoad: `tile` is read here before it is written"
    );
    assert!(checked(11).starts_with(
        "error at OpBranchConditional: the branch depends on uninitialized memory in `own`, in 1@0"
    ));
    assert_eq!(checked(13), "");
}

#[test]
fn what_an_optimizer_left_undefined_counts_as_uninitialized() {
    let of = |which| reports(Trial { which, check: true, ..Trial::of("optimized", [8, 1, 1]) });
    assert_eq!(of(0), "");
    assert_eq!(of(1), "error at OpStore: the stored value depends on an undefined value, in 7@0");
}

#[test]
fn the_outcome_is_the_same_on_any_number_of_threads() {
    let on = |threads, which| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Trial { workgroups: 100, ..case(which) }.run())
    };
    for which in [0, 4, 10, 12] {
        assert_eq!(on(1, which), on(5, which));
    }
    assert_eq!(on(5, 12).printed[8..10], ["8 0.0, 0.5", "9 1.0, 0.5"]);
}

#[test]
fn sizes_that_the_device_lacks_are_refused() {
    assert!(reports(Trial { subgroup_size: Some(24), ..case(0) }).contains("no subgroups of 24"));
    assert!(reports(Trial { block_size: [64, 32, 1], ..case(0) }).contains("limit of 1024"));
}
