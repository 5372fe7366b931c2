//! Links the binary for a quick start on Linux: at a fixed address, since relocating its tables
//! would take a sixth of a run on a shader, and with the unwinder built in, which spares a library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let holds = |name, test: fn(&str) -> bool| std::env::var(name).is_ok_and(|it| test(&it));
    // A static build has its own way of linking, and holds the unwinder already.
    let is_static = holds("CARGO_CFG_TARGET_FEATURE", |all| all.contains("crt-static"));
    if holds("TARGET", |target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!(
            "cargo::rustc-link-arg-bins=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"
        );
    }
}
