//! Input past a limit is refused, and does not overflow the stack or fill the memory.

use std::fmt::Write;

#[track_caller]
fn assert_refused(text: String, cause: &str) {
    let reader = std::thread::Builder::new().stack_size(2 << 20);
    let error = reader.spawn(move || crate::read(&text).err()).unwrap().join().unwrap().unwrap();
    assert!(error.message().contains(cause), "{error}");
}

fn with_attr(attr: &str) -> String {
    format!("\"demo.op\"() {{a = {attr}}} : () -> ()")
}

#[test]
fn deep_nesting() {
    for opener in ["[", "{a = ", "tuple<", "(", "loc(fused[", "dense<["] {
        let inner = opener.strip_prefix("loc(").or(opener.strip_prefix("dense<")).unwrap_or(opener);
        assert_refused(
            with_attr(&format!("{opener}{}", inner.repeat(100_000))),
            "nest over 256 deep",
        );
    }
    for term in ["(", "-", "i + j + ", " mod 2"] {
        let start = if term.starts_with(' ') { "i" } else { "" };
        assert_refused(
            with_attr(&format!("affine_map<(i, j) -> ({start}{}", term.repeat(100_000))),
            "256 deep",
        );
    }
    assert_refused("module {".repeat(100_000), "regions nest over 1100 deep");
}

#[test]
fn aliases_cannot_get_round_the_limits() {
    let chain = |body: fn(usize) -> String| {
        (0..1000).fold(String::from("!t0 = i32\n"), |mut text, at| {
            writeln!(text, "!t{} = {}", at + 1, body(at)).unwrap();
            text
        })
    };
    assert_refused(chain(|at| format!("tuple<!t{at}>")), "nest over 256 deep");
    assert_refused(chain(|at| format!("tuple<!t{at}, !t{at}>")), "over 64 MiB of text");
}

#[test]
fn huge_constants() {
    assert_refused(with_attr("dense<1> : tensor<100000x100000xi32>"), "over 16777216 elements");
    assert_refused(with_attr(&"9".repeat(100)), "more than 128 bits");
}

#[test]
fn the_deepest_input_fits_on_an_ordinary_thread() {
    let nest = |open: &str, inner: &str, close: &str, depth| {
        [open.repeat(depth), inner.into(), close.repeat(depth)].concat()
    };
    let attrs = [
        nest("[", "1", "]", 254),
        nest("{a = ", "1", "}", 254),
        nest("tuple<", "i1", ">", 254),
        format!("loc({})", nest("fused[", "unknown", "]", 250)),
        format!("affine_map<(i, j) -> (i{})>", " mod 3 + j".repeat(120)),
    ];
    let text = nest("module {", &attrs.map(|it| with_attr(&it)).join("\n"), "}", 1100);
    let trip = move || {
        let (ir, root) = crate::read(&text).unwrap();
        spirelet_ir::verify(&ir, root).unwrap();
        spirelet_ir::print(&ir, root, spirelet_ir::PrintOptions::readable())
    };
    let printed =
        std::thread::Builder::new().stack_size(2 << 20).spawn(trip).unwrap().join().unwrap();
    assert_eq!(printed.matches("demo.op").count(), 5);
}
