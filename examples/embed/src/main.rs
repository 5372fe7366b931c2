//! A program that holds a kernel's binary, and does not depend on Spirelet when it runs.

static DOUBLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/double.spv"));

fn main() {
    println!("the kernel is {} words of SPIR-V", DOUBLE.len() / 4);
}

#[test]
fn the_binary_is_the_kernel() {
    assert_eq!(DOUBLE[..4], 0x0723_0203_u32.to_le_bytes());
    assert!(DOUBLE.windows(7).any(|name| name == b"double\0"));
}
