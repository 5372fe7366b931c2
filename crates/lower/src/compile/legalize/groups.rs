//! What threads know about each other and do together: ids, barriers, shuffles and reductions.

use spirelet_dialect::op;
use spirelet_grammar::{BuiltIn, Capability, GroupOperation, MemorySemantics, Scope};
use spirelet_ir::{Op, OpKind, OpState, Result, Type};
use spirelet_sources::gpu::{self, ShuffleMode};
use spirelet_sources::{Reduction, arith};

use super::{Legalizer, Number, Rule, series};
use crate::compile::emit::{Terms, state};
use crate::compile::number;
use crate::compile::term::Term;

pub(super) static RULES: &[Rule] = &[
    (gpu::ThreadId, |l, op| match number(l.ir, op, "dimension") {
        Some(_) => axis(l, op, BuiltIn::LocalInvocationId),
        None => Ok(vec![l.built_in(BuiltIn::LocalInvocationIndex, Type::I32)]),
    }),
    (gpu::BlockId, |l, op| axis(l, op, BuiltIn::WorkgroupId)),
    (gpu::GlobalId, |l, op| axis(l, op, BuiltIn::GlobalInvocationId)),
    (gpu::GridDim, |l, op| axis(l, op, BuiltIn::NumWorkgroups)),
    (gpu::LaneId, |l, _| Ok(vec![l.lane()])),
    (gpu::SubgroupId, |l, _| Ok(vec![l.built_in(BuiltIn::SubgroupId, Type::I32)])),
    (gpu::SubgroupSize, |l, _| Ok(vec![l.built_in(BuiltIn::SubgroupSize, Type::I32)])),
    (gpu::NumSubgroups, |l, _| Ok(vec![l.built_in(BuiltIn::NumSubgroups, Type::I32)])),
    (gpu::Barrier, barrier),
    (gpu::Shuffle, shuffle),
    (gpu::Rotate, rotate),
    (gpu::SubgroupBroadcast, broadcast),
    (gpu::SubgroupReduce, reduce),
];

/// The instruction that reduces with each op, and whether it reads integers as signed.
const REDUCTIONS: &[(OpKind, OpKind, bool)] = &[
    (arith::AddI, op::GroupNonUniformIAdd, false),
    (arith::MulI, op::GroupNonUniformIMul, false),
    (arith::MinUI, op::GroupNonUniformUMin, false),
    (arith::MaxUI, op::GroupNonUniformUMax, false),
    (arith::MinSI, op::GroupNonUniformSMin, true),
    (arith::MaxSI, op::GroupNonUniformSMax, true),
    (arith::AndI, op::GroupNonUniformBitwiseAnd, false),
    (arith::OrI, op::GroupNonUniformBitwiseOr, false),
    (arith::XOrI, op::GroupNonUniformBitwiseXor, false),
    (arith::AddF, op::GroupNonUniformFAdd, false),
    (arith::MulF, op::GroupNonUniformFMul, false),
    (arith::MinNumF, op::GroupNonUniformFMin, false),
    (arith::MaxNumF, op::GroupNonUniformFMax, false),
    (arith::MinimumF, op::GroupNonUniformFMin, false),
    (arith::MaximumF, op::GroupNonUniformFMax, false),
];

impl<'e> Legalizer<'e> {
    fn lane(&self) -> Term<'e> {
        self.built_in(BuiltIn::SubgroupLocalInvocationId, Type::I32)
    }

    fn in_subgroup(&self, kind: OpKind, operands: &[Term<'e>]) -> OpState {
        state(kind, operands)
            .attr("execution_scope", self.enumerant(Scope::KIND, Scope::Subgroup.0))
    }

    /// Moves a number between lanes. A narrow one travels as a word, which needs no feature.
    fn exchange(&self, kind: OpKind, value: Number<'e>, lane: &[Term<'e>]) -> Result<Term<'e>> {
        let is_narrow = value.term.ty != self.pair && value.term.width() < 32;
        let sent = if is_narrow { self.bits(value) } else { value.term };
        let got = self.emit.value(self.in_subgroup(kind, &[&[sent], lane].concat()), sent.ty);
        if is_narrow { self.with_bits(got, value.ty) } else { Ok(got) }
    }
}

fn axis<'e>(l: &Legalizer<'e>, op: Op, built_in: BuiltIn) -> Result<Terms<'e>> {
    let ty = l.emit.ir().vector_type(3, Type::I32);
    let axis = number(l.ir, op, "dimension").unwrap_or(0);
    Ok(vec![l.component(l.built_in(built_in, ty), axis, Type::I32)])
}

/// `gpu.barrier` orders buffers as well as workgroup memory.
fn barrier<'e>(l: &Legalizer<'e>, _: Op) -> Result<Terms<'e>> {
    use MemorySemantics as M;
    let semantics = M::AcquireRelease.0 | M::WorkgroupMemory.0 | M::UniformMemory.0;
    let workgroup = l.enumerant(Scope::KIND, Scope::Workgroup.0);
    let state = state(op::ControlBarrier, &[])
        .attr("execution_scope", workgroup)
        .attr("memory_scope", workgroup)
        .attr("memory_semantics", l.enumerant(M::KIND, semantics));
    l.emit.add(state);
    l.has_barrier.set(true);
    Ok(Vec::new())
}

/// A lane whose source is out of range keeps its own value.
fn shuffle<'e>(l: &Legalizer<'e>, op: Op) -> Result<Terms<'e>> {
    let (value, offset, width, lane) =
        (l.number(op, 0), l.operand(op, 1), l.operand(op, 2), l.lane());
    let (kind, source) = match ShuffleMode::of(l.ir, op) {
        Some(ShuffleMode::Xor) => (op::GroupNonUniformShuffleXor, lane ^ offset),
        Some(ShuffleMode::Down) => (op::GroupNonUniformShuffleDown, lane + offset),
        Some(ShuffleMode::Up) => (op::GroupNonUniformShuffleUp, lane - offset),
        _ => (op::GroupNonUniformShuffle, offset),
    };
    let is_valid = source.below(width) & source.below(l.built_in(BuiltIn::SubgroupSize, Type::I32));
    let got = match l.may_use(Capability::GroupNonUniformShuffle) {
        true => l.exchange(op::GroupNonUniformShuffle, value, &[is_valid.select(source, lane)])?,
        false => {
            l.refuse_pairs(value.ty)?;
            is_valid.select(l.exchange(kind, value, &[offset])?, value.term)
        }
    };
    Ok(vec![got, is_valid])
}

fn rotate<'e>(l: &Legalizer<'e>, op: Op) -> Result<Terms<'e>> {
    let [offset, width] = ["offset", "width"].map(|name| number(l.ir, op, name).unwrap_or(1));
    let lane = l.lane();
    let source = lane & -width | (lane + offset) & (width - 1);
    Ok(vec![l.exchange(op::GroupNonUniformShuffle, l.number(op, 0), &[source])?, lane.below(width)])
}

fn broadcast<'e>(l: &Legalizer<'e>, op: Op) -> Result<Terms<'e>> {
    let lane = &l.operands(op)[1..];
    let kind = match lane {
        [] => op::GroupNonUniformBroadcastFirst,
        [it] if it.known().is_some() && !l.may_use(Capability::GroupNonUniformShuffle) => {
            op::GroupNonUniformBroadcast
        }
        _ => op::GroupNonUniformShuffle,
    };
    Ok(vec![l.exchange(kind, l.number(op, 0), lane)?])
}

fn reduce<'e>(l: &Legalizer<'e>, op: Op) -> Result<Terms<'e>> {
    let value = l.number(op, 0);
    let is_float = l.ir.as_float_type(value.ty).is_some();
    let kind = Reduction::of(l.ir, op).unwrap_or(Reduction::Add).op(is_float);
    let cluster = number(l.ir, op, "cluster_size");
    let stride = number(l.ir, op, "cluster_stride").unwrap_or(1);
    if let Some(size) =
        cluster.filter(|_| stride > 1 || l.may_use(Capability::GroupNonUniformShuffle))
    {
        return Ok(vec![butterfly(l, kind, value, size, stride)?]);
    }
    l.refuse_pairs(value.ty)?;
    let across = |instruction, term: Term<'e>| {
        let operation = cluster.map_or(GroupOperation::Reduce, |_| GroupOperation::ClusteredReduce);
        let operands = Vec::from_iter([term].into_iter().chain(cluster.map(|it| l.emit.word(it))));
        let operation = l.enumerant(GroupOperation::KIND, operation.0);
        l.emit.value(
            l.in_subgroup(instruction, &operands).attr("group_operation", operation),
            term.ty,
        )
    };
    let row = REDUCTIONS.iter().find(|row| row.0 == kind);
    let &(_, instruction, is_signed) = row.ok_or_else(|| l.ir.error(op, "has an unknown kind"))?;
    if !is_float {
        let wide = if is_signed { l.signed(value) } else { l.bits(value) };
        return Ok(vec![l.with_bits(across(instruction, wide), value.ty)?]);
    }
    let wide = l.widened(value);
    let mut total = across(instruction, wide);
    // The instructions pass over a NaN, and are undefined if there is nothing else.
    let with_nans = match kind {
        arith::MinimumF | arith::MaximumF => Some(op::GroupNonUniformBitwiseOr),
        arith::MinNumF | arith::MaxNumF => Some(op::GroupNonUniformBitwiseAnd),
        _ => None,
    };
    if let Some(instruction) = with_nans {
        let is_nan = across(instruction, series::is_nan(wide).resized(Type::I32));
        total = total.unless(is_nan.differs(0), f64::NAN);
    }
    Ok(vec![l.rounded(total, value.ty)?])
}

/// Reduces clusters by exchanging with lanes ever further away.
fn butterfly<'e>(
    l: &Legalizer<'e>,
    kind: OpKind,
    mut value: Number<'e>,
    size: i64,
    stride: i64,
) -> Result<Term<'e>> {
    for step in 0..size.max(1).ilog2() {
        let other =
            l.exchange(op::GroupNonUniformShuffleXor, value, &[l.emit.word(stride << step)])?;
        value.term = l.combine(kind, value, other)?;
    }
    Ok(value.term)
}
