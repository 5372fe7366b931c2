//! The pass manager, the rewrite engine and the SPIR-V passes.
