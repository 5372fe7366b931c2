//! Kernels to the SPIR-V dialect.
