//! The tables of patterns that work together.

use crate::conversion::LoweringPattern;
use crate::{arith, cf, complex, func, gpu, index, math, memref, scf, tensor, ub, vector};

/// All that can stand in a `gpu.module`.
pub(crate) static IN_KERNELS: &[&[LoweringPattern]] = &[
    arith::PATTERNS,
    cf::PATTERNS,
    complex::PATTERNS,
    func::PATTERNS,
    gpu::PATTERNS,
    index::PATTERNS,
    math::PATTERNS,
    memref::PATTERNS,
    scf::PATTERNS,
    tensor::PATTERNS,
    ub::PATTERNS,
    vector::PATTERNS,
];
