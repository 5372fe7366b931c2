//! The conversion passes: which patterns each one applies, and its options.

use spirelet_ir::{DialectId, Ir, Op, Result};
use spirelet_passes::{OptionKind, OptionValues, Pass, PassContext, PassOption};
use spirelet_transforms::fold_subviews;

use crate::conversion::{Demand, LoweringPattern};
use crate::memref::{Client, map_storage_classes};
use crate::patterns::IN_KERNELS;
use crate::types::TypeOptions;
use crate::{apply, arith, cf, complex, func, index, math, memref, scf, tensor, ub, vector};

/// The conversion passes.
pub static PASSES: &[Pass] = &[
    Pass {
        options: EMULATION,
        ..Pass::simple("convert-arith-to-spirv", "Lower the arith dialect", |ir, op, cx| {
            convert(ir, op, cx, &[arith::PATTERNS], Demand::Dialect(DialectId::Arith))
        })
    },
    Pass {
        options: EMULATION,
        ..Pass::simple("convert-cf-to-spirv", "Lower branches", |ir, op, cx| {
            convert(ir, op, cx, &[cf::PATTERNS], Demand::Nothing)
        })
    },
    Pass::simple("convert-complex-to-spirv", "Lower complex numbers", |ir, op, cx| {
        convert(ir, op, cx, &[complex::PATTERNS], Demand::Nothing)
    }),
    Pass {
        options: EMULATION,
        ..Pass::simple("convert-func-to-spirv", "Lower functions and calls", |ir, op, cx| {
            convert(ir, op, cx, &[func::PATTERNS], Demand::Nothing)
        })
    },
    Pass {
        options: &[WIDE_INDEX],
        ..Pass::simple("convert-gpu-to-spirv", "Lower each gpu.module whole", convert_gpu_modules)
            .on("builtin.module")
    },
    Pass {
        options: &[WIDE_INDEX],
        ..Pass::simple("convert-index-to-spirv", "Lower the index dialect", |ir, op, cx| {
            convert(ir, op, cx, &[index::PATTERNS], Demand::Dialect(DialectId::Index))
        })
    },
    Pass::simple("convert-math-to-spirv", "Lower the math dialect", |ir, op, cx| {
        convert(ir, op, cx, &[math::PATTERNS], Demand::Nothing)
    }),
    Pass {
        options: &[BOOL_BITS, WIDE_INDEX],
        ..Pass::simple("convert-memref-to-spirv", "Lower the memref dialect", |ir, op, cx| {
            // A subview has no SPIR-V of its own: it becomes arithmetic on each access's indices.
            let indices: &[&[LoweringPattern]] =
                if fold_subviews(ir, op) { &[arith::PATTERNS] } else { &[] };
            convert(ir, op, cx, &[&[memref::PATTERNS], indices].concat(), Demand::Nothing)
        })
    },
    Pass::simple(
        "convert-std-to-spirv",
        "Lower arith, math, memref, cf and func at once",
        |ir, op, cx| {
            fold_subviews(ir, op);
            map_storage_classes(ir, op, Client::stated(ir, op).unwrap_or(Client::Vulkan))?;
            let tables = [
                arith::PATTERNS,
                math::PATTERNS,
                memref::PATTERNS,
                cf::PATTERNS,
                func::PATTERNS,
                tensor::PATTERNS,
            ];
            convert(ir, op, cx, &tables, Demand::Nothing)
        },
    ),
    Pass::simple("convert-scf-to-spirv", "Lower loops and conditionals", |ir, op, cx| {
        let tables =
            [scf::PATTERNS, arith::PATTERNS, func::PATTERNS, index::PATTERNS, memref::PATTERNS];
        convert(ir, op, cx, &tables, Demand::Nothing)
    }),
    Pass {
        options: EMULATION,
        ..Pass::simple("convert-tensor-to-spirv", "Lower reads of tensors", |ir, op, cx| {
            let tables = [tensor::PATTERNS, arith::PATTERNS, func::PATTERNS];
            convert(ir, op, cx, &tables, Demand::Nothing)
        })
    },
    Pass::simple("convert-ub-to-spirv", "Lower poison and dead ends", |ir, op, cx| {
        convert(ir, op, cx, &[ub::PATTERNS], Demand::Nothing)
    }),
    Pass::simple("convert-vector-to-spirv", "Lower the vector dialect", |ir, op, cx| {
        convert(ir, op, cx, &[vector::PATTERNS], Demand::Nothing)
    }),
    Pass {
        options: &[
            KERNELS_ONLY,
            NESTED,
            PassOption::new("run-signature-conversion", OptionKind::Flag, "true", KEEPS_VECTORS),
            PassOption::new("run-vector-unrolling", OptionKind::Flag, "true", KEEPS_VECTORS),
        ],
        ..Pass::simple("test-convert-to-spirv", "Lower every source dialect", |ir, op, cx| {
            if cx.options.flag(KERNELS_ONLY.name) {
                return convert_gpu_modules(ir, op, cx);
            }
            fold_subviews(ir, op);
            map_storage_classes(ir, op, Client::stated(ir, op).unwrap_or(Client::Vulkan))?;
            let is_gpu = |table: &[LoweringPattern]| table[0].0.dialect == DialectId::Gpu;
            let tables = Vec::from_iter(IN_KERNELS.iter().copied().filter(|it| !is_gpu(it)));
            convert(ir, op, cx, &tables, Demand::Nothing)
        })
    },
    Pass {
        options: &[CLIENT_API],
        ..Pass::simple("map-memref-spirv-storage-class", "Give memrefs storage classes", map_spaces)
    },
];

const NARROW_SCALARS: PassOption = PassOption::new(
    "emulate-lt-32-bit-scalar-types",
    OptionKind::Flag,
    "true",
    "Use 32 bits for narrower scalars that the target lacks",
);
const BYTE_FLOATS: PassOption = PassOption::new(
    "emulate-unsupported-float-types",
    OptionKind::Flag,
    "true",
    "Keep 8-bit floats as integers",
);
const EMULATION: &[PassOption] = &[NARROW_SCALARS, BYTE_FLOATS];
const WIDE_INDEX: PassOption =
    PassOption::new("use-64bit-index", OptionKind::Flag, "false", "Give `index` 64 bits");
const BOOL_BITS: PassOption =
    PassOption::new("bool-num-bits", OptionKind::Int, "8", "The size of a boolean in memory");
const KERNELS_ONLY: PassOption = PassOption::new(
    "convert-gpu-modules",
    OptionKind::Flag,
    "false",
    "Lower a copy of each gpu.module",
);
const NESTED: PassOption =
    PassOption::new("nest-in-gpu-module", OptionKind::Flag, "false", "Put it inside the original");
const KEEPS_VECTORS: &str = "Accepted. Only `compile` splits long vectors";
const CLIENT_API: PassOption = PassOption::new(
    "client-api",
    OptionKind::Choice(&["vulkan", "opencl"]),
    "vulkan",
    "Whose numbering applies where no target is stated",
);

/// The options that the running pass has, and the defaults for the rest.
fn type_options(given: &OptionValues) -> TypeOptions {
    let flag = |option: PassOption| given.has(option.name).then(|| given.flag(option.name));
    let bool_bits = given.has(BOOL_BITS.name).then(|| given.int(BOOL_BITS.name));
    let default = TypeOptions::default();
    TypeOptions {
        emulate_narrow_scalars: flag(NARROW_SCALARS).unwrap_or(default.emulate_narrow_scalars),
        emulate_byte_floats: flag(BYTE_FLOATS).unwrap_or(default.emulate_byte_floats),
        bool_bits: bool_bits.unwrap_or(default.bool_bits),
        wide_index: flag(WIDE_INDEX).unwrap_or(default.wide_index),
        ..default
    }
}

fn convert(
    ir: &mut Ir,
    root: Op,
    cx: &PassContext,
    tables: &[&[LoweringPattern]],
    demand: Demand,
) -> Result<()> {
    apply::to_dialects(ir, root, tables, demand, type_options(cx.options))
}

fn convert_gpu_modules(ir: &mut Ir, root: Op, cx: &PassContext) -> Result<()> {
    let nests = cx.options.has(NESTED.name) && cx.options.flag(NESTED.name);
    apply::to_gpu_modules(ir, root, type_options(cx.options), nests)
}

fn map_spaces(ir: &mut Ir, root: Op, cx: &PassContext) -> Result<()> {
    let is_opencl = cx.options.text(CLIENT_API.name) == "opencl";
    let asked = if is_opencl { Client::OpenCl } else { Client::Vulkan };
    map_storage_classes(ir, root, Client::stated(ir, root).unwrap_or(asked))
}
