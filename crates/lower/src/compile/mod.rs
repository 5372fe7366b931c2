//! Compiles `gpu` kernels to a `spirv.module` in one step.
//!
//! 1. `flatten` inlines calls, structures branches, and splits vectors and memrefs into scalars.
//! 2. `legalize` lays out memory and the ABI, and emulates the types that the target lacks.
//! 3. The patterns of the `--convert-*` passes lower the arithmetic and control flow that is left.

mod abi;
mod emit;
mod flatten;
mod kernels;
mod legalize;
mod term;

use spirelet_dialect::op;
use spirelet_dialect::target_env::TargetEnv;
use spirelet_environment::{Target, Vce};
use spirelet_grammar::{Capability, Version};
use spirelet_ir::{Attr, AttrData, Ir, Op, Result, SymbolTables};
use spirelet_passes::cse;

pub use abi::{Buffer, Launch, Layout, Parameter, Scalar, Signature};
pub use kernels::{kernels, requested_launch, select};

use crate::conversion::{Conversion, Demand};
use emit::Emitter;

/// Kernels as a `spirv.module`, which `export` completes.
pub struct Compiled {
    /// A copy of the source's IR that also holds the result.
    pub ir: Ir,
    /// The `spirv.module`, with one entry point for each kernel.
    pub module: Op,
    /// The target that it was compiled for.
    pub target: Target,
}

/// Compiles kernels of a verified module for `target`, or else for the target that they state.
pub fn compile(ir: &Ir, signatures: &[Signature], target: Option<&Target>) -> Result<Compiled> {
    let target = kernels::target(ir, signatures, target)?;
    let emit = Emitter::new(ir);
    let root = signatures.first().and_then(|kernel| ir.ancestors(kernel.op).last());
    let symbols = root.map(|root| SymbolTables::new(ir, root)).unwrap_or_default();
    let functions = signatures.iter().map(|kernel| flatten::kernel(ir, &emit, &symbols, kernel));
    let functions = functions.collect::<Result<Vec<Op>>>()?;
    let mut flat = emit.finish();
    functions.iter().for_each(|&function| cse(&mut flat, function));

    let emit = Emitter::new(&flat);
    let module = legalize::module(&flat, &emit, &target, signatures.iter().zip(functions))?;
    let mut ir = emit.finish();
    cse(&mut ir, module);
    convert(&mut ir, module)?;
    Ok(Compiled { ir, module, target })
}

/// A host function with no arguments as scalar code for the interpreter, in a copy of `ir`.
pub fn scalar_host_code(ir: &Ir, symbols: &SymbolTables, function: Op) -> Result<(Ir, Op)> {
    let emit = Emitter::new(ir);
    let function = flatten::host(ir, &emit, symbols, function)?;
    Ok((emit.finish(), function))
}

/// Lowers the `arith`, `math` and `scf` ops, all of whose types the target has.
fn convert(ir: &mut Ir, module: Op) -> Result<()> {
    use Capability as C;
    let vce = Vce::new(
        Version::V1_0,
        [C::Shader, C::Int8, C::Int16, C::Int64, C::Float16, C::Float64],
        [],
    );
    let conversion = Conversion {
        tables: &[crate::arith::PATTERNS, crate::scf::PATTERNS],
        demand: Demand::Everything,
        options: Default::default(),
        env: TargetEnv::new(vce),
        exact: true,
    };
    let first_converted = ir.op_count();
    conversion.run(ir, module)?;
    // Drivers fuse and reorder float ops unless told not to. The ops that may be fused were
    // already SPIR-V.
    for op in (first_converted..ir.op_count()).map(Op::from_index) {
        if matches!(ir.kind(op), op::FAdd | op::FSub | op::FMul | op::FDiv) {
            ir.set_attr(op, "no_contraction", Attr::UNIT);
        }
    }
    Ok(())
}

/// An attribute that is an integer or an enumerant.
fn number(ir: &Ir, op: Op, name: &str) -> Option<i64> {
    let attr = ir.attr(op, name)?;
    match *ir.attr_data(attr) {
        AttrData::Enum { value, .. } => Some(value.into()),
        _ => ir.as_int(attr),
    }
}
