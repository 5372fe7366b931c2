//! `--expand-gpu-collectives`: what the threads of a workgroup or a subgroup do together.
//!
//! Each op becomes subgroup instructions on lanes of 32 or 64 bits, workgroup memory and
//! barriers. No result depends on the size of a subgroup or on which of its lanes are active, but
//! an op that names lanes needs that many, and each such need is reported.

mod workgroup;

use hashbrown::HashMap;
use spirelet_dialect::op;
use spirelet_grammar::{Capability, Scope};
use spirelet_ir::{Ir, Op, OpKind, Result, Type, Value};
use spirelet_sources::Reduction;
use spirelet_sources::arith::FastMath;
use spirelet_sources::gpu::{self, ShuffleMode};

use super::{Expanded, OpSite, becomes};
use crate::abilities::Abilities;
use crate::emit::{Emitter, Term, state};

/// Expands the flat kernels in `root`, and gives the lanes that each op names, with its kernel.
pub(crate) fn run(ir: &mut Ir, root: Op, abilities: &Abilities) -> Result<Vec<(Op, u32)>> {
    let mut groups = Groups { abilities, lanes: Vec::new(), scratch: HashMap::new() };
    super::functions(ir, root, |site| groups.expand(site))?;
    Ok(groups.lanes)
}

struct Groups<'a> {
    abilities: &'a Abilities,
    lanes: Vec<(Op, u32)>,
    /// For each kernel and type, the workgroup memory that the next reduction may use, and the one
    /// that threads may still be reading.
    scratch: HashMap<(Op, Type), [Option<Value>; 2]>,
}

/// The lanes that are reduced together: how many, and how far apart.
#[derive(Clone, Copy)]
struct Cluster {
    size: i64,
    stride: i64,
}

impl Groups<'_> {
    fn needs(&mut self, site: &OpSite<'_>, lanes: i64) {
        let lanes = lanes.clamp(1, u32::MAX.into()) as u32;
        self.lanes.extend(kernel(site).map(|(kernel, _)| (kernel, lanes)));
    }

    fn expand<'e>(&mut self, site: &OpSite<'e>) -> Expanded<'e> {
        match (site.kind, &site.operands[..]) {
            _ if site.is_new => Ok(None),
            (gpu::Shuffle, &[value, offset, width]) => self.shuffle(site, value, offset, width),
            (gpu::Rotate, &[value]) => {
                let [offset, width] = ["offset", "width"].map(|it| site.number(it).unwrap_or(1));
                self.needs(site, width);
                let lane = id(site.emit, gpu::LaneId);
                let source = lane & -width | (lane + offset) & (width - 1);
                Ok(Some(vec![
                    exchange(op::GroupNonUniformShuffle, value, &[source]),
                    lane.below(width),
                ]))
            }
            (gpu::SubgroupBroadcast, &[value]) => {
                becomes(exchange(op::GroupNonUniformBroadcastFirst, value, &[]))
            }
            (gpu::SubgroupBroadcast, &[value, lane]) => {
                self.needs(site, lane.known().unwrap_or(0) + 1);
                let shuffles = self.abilities.may_use(Capability::GroupNonUniformShuffle);
                let is_shuffle = shuffles || lane.known().is_none();
                let kind = if is_shuffle {
                    op::GroupNonUniformShuffle
                } else {
                    op::GroupNonUniformBroadcast
                };
                becomes(exchange(kind, value, &[lane]))
            }
            (gpu::SubgroupReduce, &[value]) => {
                let stride = site.number("cluster_stride").unwrap_or(1);
                let cluster = site.number("cluster_size").map(|size| Cluster { size, stride });
                self.needs(site, cluster.map_or(1, |it| it.size * it.stride));
                let how = site.read(Reduction::of).unwrap_or(Reduction::Add);
                let total = self.in_subgroup(site, how, widened(how, value), cluster)?;
                becomes(total.resized(value.element()))
            }
            (gpu::Ballot, &[vote]) => {
                let (emit, ty) = (site.emit, site.element());
                let words = instruction(
                    emit,
                    op::GroupNonUniformBallot,
                    &[vote],
                    emit.lanes_type(4, Type::I32),
                );
                let word = |at: usize| words.lane(at).scalar().resized(ty) << (32 * at as i64);
                becomes(if emit.width(ty) > 32 { word(0) | word(1) } else { word(0) })
            }
            (gpu::AllReduce, &[value]) => becomes(self.in_workgroup(site, value)?),
            _ => Ok(None),
        }
    }

    /// A lane within the width whose source is out of range keeps its own value.
    fn shuffle<'e>(
        &mut self,
        site: &OpSite<'e>,
        value: Term<'e>,
        offset: Term<'e>,
        width: Term<'e>,
    ) -> Expanded<'e> {
        let lane = id(site.emit, gpu::LaneId);
        let named = offset.known().map(|offset| offset + 1);
        let (kind, source, reach) = match site.read(ShuffleMode::of) {
            Some(ShuffleMode::Xor) => (op::GroupNonUniformShuffleXor, lane ^ offset, named),
            Some(ShuffleMode::Down) => (op::GroupNonUniformShuffleDown, lane + offset, None),
            Some(ShuffleMode::Up) => (op::GroupNonUniformShuffleUp, lane - offset, None),
            _ => (op::GroupNonUniformShuffle, offset, named),
        };
        let threads = kernel(site).map(|(_, size)| size.iter().product());
        // A near partner is the same lane in a narrower subgroup, but a numbered lane is another.
        let partner = reach.filter(|_| kind == op::GroupNonUniformShuffleXor);
        let limits = partner.into_iter().chain(threads);
        self.needs(site, width.known().map_or(1, |width| limits.fold(width, i64::min)));
        let is_valid = source.below(width) & source.below(id(site.emit, gpu::SubgroupSize));
        // The lanes within the width have their partners there, if the width is a power of two.
        let stays_within = reach
            .zip(width.known())
            .is_some_and(|(reach, width)| (1..=width).contains(&reach) && width.count_ones() == 1);
        let got = match self.abilities.may_use(Capability::GroupNonUniformShuffle) {
            _ if stays_within => exchange(kind, value, &[offset]),
            true => exchange(op::GroupNonUniformShuffle, value, &[is_valid.select(source, lane)]),
            false => is_valid.select(exchange(kind, value, &[offset]), value),
        };
        Ok(Some(vec![got, is_valid]))
    }

    fn in_subgroup<'e>(
        &self,
        site: &OpSite<'e>,
        how: Reduction,
        value: Term<'e>,
        cluster: Option<Cluster>,
    ) -> Result<Term<'e>> {
        let (emit, abilities, join) = (site.emit, self.abilities, how.op(value.is_float()));
        let clusters = abilities.has(Capability::GroupNonUniformClustered);
        // A butterfly reads every lane of a cluster, so they must all exist and be active.
        let is_full = |it: Cluster| {
            let threads = kernel(site).map_or(1, |(_, size)| size.iter().product());
            site.read(|ir, op| ir.attr(op, "uniform")).is_some()
                && threads % (it.size * it.stride) == 0
        };
        let shuffles = abilities.may_use(Capability::GroupNonUniformShuffle);
        if let Some(it) =
            cluster.filter(|&it| shuffles && is_full(it) && !(clusters && it.stride == 1))
        {
            let step = |sum: Term<'e>, step| {
                let distance = emit.word(it.stride << step);
                sum.binary(join, exchange(op::GroupNonUniformShuffleXor, sum, &[distance]))
            };
            return Ok((0..it.size.ilog2()).fold(value, step));
        }
        abilities.require(&emit.ir(), value.ty)?;
        let Some(Cluster { size, stride }) = cluster.filter(|it| it.stride > 1 || !clusters) else {
            return Ok(reduced(abilities, how, value, cluster.map(|it| it.size)));
        };
        // The clusters take turns to be the only lanes that count.
        let lane = id(emit, gpu::LaneId);
        let own = lane / (size * stride) * stride + lane % stride;
        let turns = [emit.word(0), id(emit, gpu::SubgroupSize) / size, emit.word(1)];
        let turn = |turn: Term<'e>, total: &[Term<'e>]| {
            let is_own = own.equals(turn);
            let reduced = reduced(abilities, how, is_own.select(value, value.identity(join)), None);
            Ok(vec![total[0].unless(is_own, reduced)])
        };
        Ok(emit.count(turns, Term::below, &[value], turn)?[0])
    }
}

/// The kernel around an op, and its block size.
fn kernel(site: &OpSite<'_>) -> Option<(Op, [i64; 3])> {
    site.read(|ir, op| ir.ancestors(op).find_map(|it| Some((it, gpu::known_block_size(ir, it)?))))
}

fn id(emit: &Emitter, kind: OpKind) -> Term<'_> {
    emit.op(kind, &[], Type::INDEX).resized(Type::I32)
}

fn instruction<'e>(emit: &'e Emitter, kind: OpKind, operands: &[Term<'e>], ty: Type) -> Term<'e> {
    let scope = emit.ir().spirv_enum_attr(Scope::KIND, Scope::Subgroup.0);
    emit.value(state(kind, operands).attr("execution_scope", scope), ty)
}

/// Moves a value between lanes. It travels in words, since other widths need a feature.
fn exchange<'e>(kind: OpKind, value: Term<'e>, lane: &[Term<'e>]) -> Term<'e> {
    let send = |it: Term<'e>| instruction(it.emitter, kind, &[&[it], lane].concat(), it.ty);
    if matches!(value.element(), Type::F32 | Type::F64) {
        return send(value);
    }
    let bits = value.bits();
    let word = |at: i64| send((bits >> at).resized(Type::I32)).resized(bits.element()) << at;
    if bits.width() > 32 { word(0) | word(32) } else { word(0) }.spelling(value.element())
}

/// A value with lanes of 32 or 64 bits that reduces to the same result.
fn widened(how: Reduction, value: Term<'_>) -> Term<'_> {
    let integer = if value.width() > 32 { Type::I64 } else { Type::I32 };
    match how {
        _ if value.width() % 32 == 0 => value,
        _ if value.is_float() => value.resized(Type::F32),
        Reduction::MinSI | Reduction::MaxSI => value.extended(integer),
        _ => value.resized(integer),
    }
}

/// One subgroup reduction. Keeping the sign of a zero costs another, which is not worth it for a
/// target on which no addition at all need keep that sign.
fn reduced<'e>(
    abilities: &Abilities,
    how: Reduction,
    value: Term<'e>,
    cluster: Option<i64>,
) -> Term<'e> {
    let emit = value.emitter;
    let loses_zeros =
        how == Reduction::Add && !abilities.may_use(Capability::SignedZeroInfNanPreserve);
    let flags = loses_zeros.then(|| FastMath::NSZ.attr(&mut emit.ir()));
    let how = gpu::reduction_attr(&mut emit.ir(), how);
    let [size, stride] = [cluster, Some(1)].map(|it| Some(emit.ir().int_attr(Type::I32, it?)));
    let state = state(gpu::SubgroupReduce, &[value]).attr("op", how).attr("fastmath", flags);
    emit.value(state.attr("cluster_size", size).attr("cluster_stride", stride), value.ty)
}
