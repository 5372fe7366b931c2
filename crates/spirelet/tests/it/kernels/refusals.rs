//! What `compile` refuses rather than compute wrongly, and how it picks kernels and targets.

use spirelet::{Kernel, Module};

use super::{kernel, targeting};
use crate::command::spirelet;

#[test]
fn each_refusal_has_a_place_and_a_cause() {
    let before = |text: String, symbol| text.replacen("gpu.func", &format!("{symbol} gpu.func"), 1);
    let store = |index| format!("{index}\nmemref.store %i, %m[%t] : memref<4xindex>");
    let calls = kernel("", "func.call @f() : () -> ()");
    let table = kernel(
        "",
        &store("%m = memref.get_global @g : memref<4xindex> %i = arith.addi %t, %t : index"),
    );
    let cases = [
        (
            targeting(
                "Float64",
                "",
                &kernel(
                    "%x: memref<i64>, %v: i64",
                    "%r = memref.atomic_rmw addi %v, %x[] : (i64, memref<i64>) -> i64",
                ),
            ),
            "`i64` needs the capability Int64",
        ),
        (targeting("Int64", "", &kernel("%x: f64", "")), "`f64` needs the capability Float64"),
        (
            targeting("Int64", "", &kernel("%m: memref<4xindex>", &store("%i = gpu.lane_id"))),
            "GroupNonUniform",
        ),
        (
            kernel("%m: memref<4xindex>", &store("%i = arith.constant 5000000000 : index")),
            "does not fit in 32 bits",
        ),
        (
            kernel("%m: memref<4xindex>", &store("%i = arith.constant 3000000000 : index")),
            "does not fit in 32 bits",
        ),
        (kernel("", "gpu.printf \"%d%% %s\", %t, %t : index, index"), "cannot print `%s`"),
        (kernel("", "gpu.printf \"%*d\", %t, %t : index, index"), "cannot print `%*d`"),
        (kernel("", "gpu.printf \"%d %d\", %t : index"), "has 1 of the 2 values"),
        (kernel("%x: memref<4xi3>", ""), "cannot be passed to a kernel"),
        (kernel("%x: memref<*xf32>", ""), "has no rank"),
        (kernel("%x: memref<4xf32, 3>", ""), "must be in device memory"),
        (kernel("", "%m = memref.alloca(%t) : memref<?xf32>"), "must be a constant"),
        (kernel("", "vector.print %t : index"), "`vector.print` cannot be used in a kernel"),
        (
            before(calls.clone(), "func.func @f() { func.call @f() : () -> () return }"),
            "`@f` calls itself",
        ),
        (before(calls, "func.func private @f()"), "has no body"),
        (
            before(table, "memref.global @g : memref<4xindex> = dense<1>"),
            "cannot write to a `memref.global`",
        ),
        (kernel("", "").replace("known_block_size = array<i32: 4, 1, 1>", ""), "has no block size"),
        (kernel("%c: i1", &("scf.if %c {".repeat(200) + &"}".repeat(200))), "nest past the limit"),
    ];
    for (text, expected) in cases {
        let error = spirelet(["compile"], &text).error();
        assert!(error.contains(expected) && error.starts_with("<stdin>:"), "{error}");
        assert!(error["<stdin>:".len()..].starts_with(char::is_numeric), "{error}");
    }
}

#[test]
fn calls_that_multiply_meet_a_limit() {
    let helper = |n| {
        format!(
            "func.func @f{n}() {{ call @f{0}() : () -> () call @f{0}() : () -> () return }}\n",
            n + 1
        )
    };
    let helpers = (0..40).map(helper).collect::<String>()
        + "func.func @f40() { %v = ub.poison : vector<4096xf32> return } gpu.func";
    let text = kernel("", "func.call @f0() : () -> ()").replacen("gpu.func", &helpers, 1);
    assert!(spirelet(["compile"], text).error().contains("grows past the limit"));
}

#[test]
fn the_deepest_nesting_fits_on_a_threads_stack() {
    let store = "memref.store %t, %m[%t] : memref<4xindex>";
    let loops =
        (0..126).map(|n| format!("scf.for %i{n} = %t to %t step %t {{")).collect::<String>();
    let text = kernel("%m: memref<4xindex>", &(loops + store + &"}".repeat(126)));
    assert_eq!(Kernel::new(&Module::from_text(&text).unwrap()).unwrap().name(), "k");
}

#[test]
fn several_kernels_share_a_binary_or_are_picked_by_name() {
    let first = kernel("%x: memref<4xindex>", "memref.store %t, %x[%t] : memref<4xindex>");
    let text = first.clone() + &first.replace("@kernels", "@others").replace("4, 1, 1", "2, 1, 1");
    let binary = spirelet(["compile"], &text).bytes();
    let other = Kernel::from_binary(&binary, Some("others::k")).unwrap();
    assert_eq!((other.block_size(), other.parameters().len()), ([2, 1, 1], 1));
    let error = Kernel::new(&Module::from_text(&text).unwrap()).unwrap_err();
    assert_eq!(error.help(), Some("name one of `kernels::k`, `others::k`"));
    assert!(spirelet(["compile", "--kernel=j"], &text).error().contains("no kernel is called `j`"));
}

#[test]
fn a_launch_gives_the_block_size_and_a_flag_the_target() {
    let text = include_str!("../../../../../examples/host.mlir");
    let imported =
        spirelet(["import"], spirelet(["compile", "--target=vulkan1.0"], text).bytes()).text();
    assert!(
        imported.contains("\"LocalSize\", 4, 1, 1") && imported.contains("vce<v1.0"),
        "{imported}"
    );
    assert!(spirelet(["compile", "--target=opencl2.0"], text).error().contains("lacks `Shader`"));
}
