//! SPIR-V binaries to IR and back.
