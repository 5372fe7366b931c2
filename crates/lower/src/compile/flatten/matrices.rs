//! The `gpu.subgroup_mma` ops, as cooperative matrices or as vectors.
//!
//! Where the target has cooperative matrices of every shape that a module uses, a matrix is one part
//! and its ops stay. Elsewhere each of a few lanes holds every few rows of a left factor or a sum, and
//! the whole of a right factor. A lane can then compute its rows of a product by itself.

use spirelet_environment::{MatrixElement, MatrixProduct};
use spirelet_grammar::Capability;
use spirelet_ir::{DialectId, Ir, Op, OpKind, Result, Signedness, Type};
use spirelet_sources::arith;
use spirelet_sources::gpu::{self, MmaMatrix, MmaOperation, MmaUse};

use super::parts::positions;
use super::products::combine;
use super::scalars::per_part;
use super::transfers::{AccessList, ScalarAccess};
use super::{Flattener, Flattening, Matrices};
use crate::abilities::Abilities;
use crate::emit::{Bounds, Term, Terms};

pub(super) static OPS: &[Flattening] = &[
    (gpu::MmaLoad, |f, op| match f.kernel(op)?.matrices {
        Matrices::Cooperative => cooperative_access(f, op, 0),
        Matrices::InLanes(_) => tile(f, op, 0, f.result_type(op))?.read(f, f.result_type(op), &[]),
    }),
    (gpu::MmaStore, |f, op| match f.kernel(op)?.matrices {
        Matrices::Cooperative => cooperative_access(f, op, 1),
        Matrices::InLanes(_) => store(f, op),
    }),
    (gpu::MmaCompute, |f, op| {
        either(f, op, || combine(f, op, &[vec![0, 2], vec![2, 1], vec![0, 1]]))
    }),
    (gpu::MmaConstant, |f, op| {
        either(f, op, || Ok(f.result_cut(op)?.packed(|_| f.operand(op, 0)[0].lane(0))))
    }),
    (gpu::MmaElementwise, |f, op| either(f, op, || elementwise(f, op))),
    (gpu::MmaExtract, thread_local),
    (gpu::MmaInsert, thread_local),
];

/// The lanes that every subgroup is taken to have, unless the kernel states more.
const LEAST_LANES: i64 = 4;

/// How the matrices in `root` are held, in a kernel with blocks of this width.
pub(super) fn choose(
    ir: &Ir,
    root: Op,
    abilities: &Abilities,
    lanes: Option<u32>,
    width: u32,
) -> Matrices {
    let device = abilities.target.device();
    let listed = device.and_then(|it| it.matrix_products.as_deref());
    let is_cooperative = |op| {
        let matrices = Vec::from_iter(
            ir.operand_types(op).chain(ir.result_types(op)).filter_map(|ty| MmaMatrix::of(ir, ty)),
        );
        let together = if ir.kind(op) == gpu::MmaCompute { matrices.len() } else { 1 };
        if listed
            .is_some_and(|listed| !matrices.chunks(together).all(|it| is_listed(ir, listed, it)))
        {
            return false;
        }
        let is_extreme =
            matches!(MmaOperation::of(ir, op), Some(MmaOperation::MinF | MmaOperation::MaxF));
        let can_hold = matches!(
            ir.kind(op).dialect,
            DialectId::Gpu | DialectId::Scf | DialectId::Affine | DialectId::Func
        ) && ir.kind(op) != spirelet_sources::scf::IndexSwitch;
        matrices.iter().all(|it| {
            let is_byte =
                ir.bit_width(it.element) == Some(8) && ir.as_int_type(it.element).is_some();
            can_hold
                && !is_extreme
                && abilities.computes(if is_byte { Type::I8 } else { it.element })
        })
    };
    // Vulkan wants each row of the block to be whole subgroups.
    let subgroup = lanes.map(u64::from).or(device.and_then(|it| it.limits.get("subgroupSize")));
    let has_whole_subgroups =
        subgroup.is_none_or(|size| u64::from(width).checked_rem(size) == Some(0));
    if abilities.has(Capability::CooperativeMatrixKHR)
        && has_whole_subgroups
        && ir.walk(root).all(is_cooperative)
    {
        return Matrices::Cooperative;
    }
    let lanes = lanes.map_or(LEAST_LANES, i64::from) | i64::from(width);
    Matrices::InLanes(if abilities.may_use(Capability::GroupNonUniform) {
        lanes & -lanes
    } else {
        1
    })
}

/// Whether one of a device's products has all these matrices. A sum takes the sign of its factors.
fn is_listed(ir: &Ir, listed: &[MatrixProduct], matrices: &[MmaMatrix]) -> bool {
    let has = |&MatrixProduct { sizes: [m, n, k], elements: [a, b, c] }: &MatrixProduct,
               it: &MmaMatrix| {
        let (shape, element) = match it.usage {
            MmaUse::A => ([m, k], a),
            MmaUse::B => ([k, n], b),
            MmaUse::C => ([m, n], c),
        };
        let holds = match (element, ir.as_int_type(it.element)) {
            (MatrixElement::Float(width), None) => ir.bit_width(it.element) == Some(width),
            (MatrixElement::Signed(width) | MatrixElement::Unsigned(width), Some((bits, sign))) => {
                let is_signed = element == MatrixElement::Signed(width);
                bits == width
                    && (it.usage == MmaUse::C || is_signed == (sign == Signedness::Signed))
            }
            _ => false,
        };
        holds && shape == [it.rows, it.columns]
    };
    listed.iter().any(|product| matrices.iter().all(|matrix| has(product, matrix)))
}

fn either<'e>(
    f: &Flattener<'e>,
    op: Op,
    in_lanes: impl FnOnce() -> Result<Terms<'e>>,
) -> Result<Terms<'e>> {
    match f.kernel(op)?.matrices {
        Matrices::Cooperative => per_part(f, op, f.ir.kind(op)),
        Matrices::InLanes(_) => in_lanes(),
    }
}

/// Which elements a lane holds is the device's choice, and a kernel can only guess how many.
fn thread_local<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    either(f, op, || Err(f.ir.error(op, "needs a target with the capability CooperativeMatrixKHR")))
}

/// The memref that is operand `at`: its base, where the tile starts, and how far apart its rows are.
fn place<'e>(f: &Flattener<'e>, op: Op, at: usize) -> Result<(Term<'e>, Term<'e>, i64)> {
    let view = f.view(op, at)?;
    let lead = f.ir.attr(op, "leadDimension").and_then(|it| f.ir.as_int(it)).unwrap_or(0);
    Ok((view.base, view.address(&f.operands_from(op, at + 1)), lead.wrapping_mul(view.lanes)))
}

fn cooperative_access<'e>(f: &Flattener<'e>, op: Op, at: usize) -> Result<Terms<'e>> {
    let (base, start, lead) = place(f, op, at)?;
    let operands = [&f.operands_from(op, 0)[..at], &[base, start]].concat();
    let lead = f.emit.ir().int_attr(Type::INDEX, lead);
    let attrs = f.emit.ir().dict_with(f.ir.attrs(op), "leadDimension", Some(lead));
    Ok(f.emit.op_with(f.ir.kind(op), &operands, &Vec::from_iter(f.ir.result_types(op)), attrs))
}

/// This thread's lane, or 0 on a target that has no lanes.
fn lane<'e>(f: &Flattener<'e>, op: Op) -> Result<Term<'e>> {
    Ok(match f.kernel(op)?.abilities.may_use(Capability::GroupNonUniform) {
        true => f.emit.op(gpu::LaneId, &[], Type::INDEX).within(Bounds::NATURAL),
        false => f.emit.index(0),
    })
}

/// The scalars in memory that this lane holds of a matrix.
fn tile<'e>(f: &Flattener<'e>, op: Op, at: usize, ty: Type) -> Result<AccessList<'e>> {
    let ((base, start, lead), sharers) = (place(f, op, at)?, f.sharers(ty));
    let (down, across) = if f.ir.attr(op, "transpose").is_some() { (1, lead) } else { (lead, 1) };
    let (origin, condition) = (start + (lane(f, op)? & (sharers - 1)) * down, f.emit.boolean(true));
    let touch = |at: Vec<i64>| {
        let offset = (at[0] * sharers).wrapping_mul(down).wrapping_add(at[1].wrapping_mul(across));
        ScalarAccess { origin, offset, condition }
    };
    f.lanes_used.set(f.lanes_used.get().max(sharers));
    Ok(AccessList {
        base,
        touches: positions(&f.cut(ty)?.shape).map(touch).collect(),
        alignment: 1,
    })
}

/// The further lanes of a subgroup hold copies, which they need not store.
fn store<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let ty = f.operand_type(op, 0);
    let write = || tile(f, op, 1, ty)?.write(&f.operand(op, 0));
    f.emit.guarded(lane(f, op)?.below(f.sharers(ty)), &[], write)
}

fn elementwise<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    use MmaOperation as M;
    let (left, right, cut) = (f.split(op, 0)?, f.operand(op, 1), f.result_cut(op)?);
    if f.ir.operand_types(op).any(|ty| f.cut(ty).is_ok_and(|it| it.shape != cut.shape)) {
        return Err(f.ir.error(op, "needs matrices of one shape and use"));
    }
    let binary =
        |kind: OpKind| left.parts.iter().zip(&right).map(|(a, &b)| a.binary(kind, b)).collect();
    Ok(match MmaOperation::of(f.ir, op).ok_or_else(|| f.unsupported(op))? {
        M::AddF => binary(arith::AddF),
        M::SubF => binary(arith::SubF),
        M::MulF => binary(arith::MulF),
        M::DivF => binary(arith::DivF),
        M::MinF => binary(arith::MinimumF),
        M::MaxF => binary(arith::MaximumF),
        M::AddI => binary(arith::AddI),
        M::SubI => binary(arith::SubI),
        M::MulI => binary(arith::MulI),
        M::DivS => binary(arith::DivSI),
        M::DivU => binary(arith::DivUI),
        M::NegateF | M::NegateS => left.parts.iter().map(|&part| -part).collect(),
        M::ExtF | M::TruncF => left.parts.iter().map(|part| part.resized(cut.scalar)).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_must_be_listed_with_its_shapes_and_types() {
        let [half, single] = [16, 32].map(MatrixElement::Float);
        let listed = [MatrixProduct { sizes: [16, 8, 32], elements: [half, half, single] }];
        let matrix =
            |usage, [rows, columns]: [u32; 2], element| MmaMatrix { rows, columns, element, usage };
        let (ir, a, b) = (
            Ir::new(&[]),
            matrix(MmaUse::A, [16, 32], Type::F16),
            matrix(MmaUse::B, [32, 8], Type::F16),
        );
        assert!(is_listed(&ir, &listed, &[a, b, matrix(MmaUse::C, [16, 8], Type::F32)]));
        assert!(!is_listed(&ir, &listed, &[a, b, matrix(MmaUse::C, [16, 8], Type::F16)]));
        assert!(!is_listed(&ir, &listed, &[matrix(MmaUse::B, [8, 32], Type::F16)]));
    }
}
