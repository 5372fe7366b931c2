//! MLIR's SPIR-V dialect as a Rust library, with no LLVM.
