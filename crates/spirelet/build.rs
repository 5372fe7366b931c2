//! Links the binary at a fixed address on Linux, since relocating its tables would take a third of
//! a run on a shader.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let holds = |name, test: fn(&str) -> bool| std::env::var(name).is_ok_and(|it| test(&it));
    // A static build has its own way of linking.
    let is_static = holds("CARGO_CFG_TARGET_FEATURE", |all| all.contains("crt-static"));
    if holds("TARGET", |target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
