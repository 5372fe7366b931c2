//! `gpu.all_reduce`, which Vulkan lacks, through workgroup memory.
//!
//! Each subgroup reduces its own lanes and stores the result, and after one barrier every thread
//! joins those results. Without subgroup arithmetic, or for an op with a body, the threads form a
//! tree instead, with a barrier at each level.

use spirelet_dialect::op;
use spirelet_grammar::Capability;
use spirelet_ir::{Cursor, Ir, Op, OpKind, Result, Type};
use spirelet_sources::gpu::{self, AddressSpace, Dimension};
use spirelet_sources::{Reduction, scf};

use super::{Groups, instruction, kernel, reduced, widened};
use crate::emit::{Emitter, Term, Terms, state};
use crate::expand::OpSite;

impl Groups<'_> {
    pub(super) fn in_workgroup<'e>(
        &mut self,
        site: &OpSite<'e>,
        value: Term<'e>,
    ) -> Result<Term<'e>> {
        let (emit, how) = (site.emit, site.read(Reduction::of));
        let no_size = || site.read(|ir, op| ir.error(op, "is in no kernel of a known block size"));
        let (kernel, size) = kernel(site).ok_or_else(no_size)?;
        let part = how.map_or(value, |how| widened(how, value));
        let join = |a: Term<'e>, b| match how {
            Some(how) => a.binary(how.op(a.is_float()), b),
            None => emit.body_of(site.op, &[a, b])[0],
        };
        let threads: i64 = size.iter().product();
        let [free, busy] = self.scratch.entry((kernel, part.ty)).or_default();
        let allocate = || emit.hoisted(|| emit.base(part.ty, emit.index(threads), true)).value;
        let scratch = emit.term(*free.get_or_insert_with(allocate));
        // Lavapipe ends a subgroup with each row of the block, but numbers them as if it did not.
        // Nor does it count a last subgroup that is partly filled.
        let has_whole_rows = size[0] % 8 == 0 || threads == size[0] && threads < 8;
        let has_subgroups = has_whole_rows
            && self.abilities.has(Capability::GroupNonUniformArithmetic)
            && !self.abilities.pairs(&emit.ir(), part.ty);
        let total = match how.filter(|_| has_subgroups) {
            Some(how) => {
                share(scratch, reduced(self.abilities, how, part, None))?;
                let total = || joined(scratch, how.op(part.is_float()), part);
                if let Some(start) = site.read(|ir, op| only_branch(ir, op, kernel)) {
                    return emit.at(Cursor::Before(start), || Ok(total()?.resized(value.ty)));
                }
                total()?
            }
            None => by_tree(scratch, size, part, join)?,
        };
        // A reduction that always runs once needs no barrier at its end: the next one uses the
        // other memory, and its own barrier frees this.
        if site.read(Ir::parent_op) == Some(kernel) && threads <= 256 {
            std::mem::swap(free, busy);
        } else {
            barrier(emit);
        }
        Ok(total.resized(value.ty))
    }
}

fn barrier(emit: &Emitter) {
    let workgroup = AddressSpace::Workgroup.attr(&mut emit.ir());
    let spaces = emit.ir().array_attr([workgroup]);
    emit.add(state(gpu::Barrier, &[]).attr("address_spaces", spaces));
}

/// The first op of the branch that alone uses the last reduction of a kernel, as when one thread stores
/// it. Only the threads that go there need to join the subgroups' results, and no later op overwrites those.
fn only_branch(ir: &Ir, reduction: Op, kernel: Op) -> Option<Op> {
    let mut blocks = ir.uses(ir.result(reduction)?).map(|(user, _)| ir.parent_block(user));
    let block = blocks.next()??;
    let branch = ir.block_op(block).filter(|&it| ir.kind(it) == scf::If)?;
    let later = std::iter::successors(ir.next_op(reduction), |&it| ir.next_op(it));
    let is_alone = blocks.all(|it| it == Some(block))
        && [reduction, branch].iter().all(|&it| ir.parent_op(it) == Some(kernel))
        && later.flat_map(|it| ir.walk(it)).all(|it| ir.kind(it) != gpu::AllReduce);
    ir.ops(block).next().filter(|_| is_alone)
}

/// Stores a subgroup's result where all threads can read it.
fn share<'e>(scratch: Term<'e>, part: Term<'e>) -> Result<()> {
    let emit = part.emitter;
    let is_elected = instruction(emit, op::GroupNonUniformElect, &[], Type::I1);
    emit.when(is_elected, || scratch.store(emit.op(gpu::SubgroupId, &[], Type::INDEX), part))?;
    barrier(emit);
    Ok(())
}

/// The results of all subgroups, which have the type of `part`, as one.
fn joined<'e>(scratch: Term<'e>, join: OpKind, part: Term<'e>) -> Result<Term<'e>> {
    let emit = part.emitter;
    let count = emit.op(gpu::NumSubgroups, &[], Type::INDEX);
    let add = |carried: Terms<'e>| {
        let (next, total) = (carried[0] + 1, carried[1].binary(join, scratch.load(carried[0], 1)));
        Ok((next.below(count), vec![next, total]))
    };
    Ok(emit.repeat(&[emit.index(0), part.identity(join)], add, Ok)?[1])
}

fn by_tree<'e>(
    scratch: Term<'e>,
    size: [i64; 3],
    value: Term<'e>,
    join: impl Fn(Term<'e>, Term<'e>) -> Term<'e>,
) -> Result<Term<'e>> {
    let emit = value.emitter;
    let axes = [Dimension::X, Dimension::Y, Dimension::Z].into_iter().zip(size);
    let thread = axes.filter(|axis| axis.1 > 1).rfold(emit.index(0), |outer, (axis, size)| {
        let axis = axis.attr(&mut emit.ir());
        outer * size + emit.value(state(gpu::ThreadId, &[]).attr("dimension", axis), Type::INDEX)
    });
    scratch.store(thread, value);
    barrier(emit);
    let mut live: i64 = size.iter().product();
    while live > 1 {
        let half = (live + 1) / 2;
        let pair = || join(scratch.load(thread, 1), scratch.load(thread + half, 1));
        emit.when(thread.below(live - half), || scratch.store(thread, pair()))?;
        barrier(emit);
        live = half;
    }
    Ok(scratch.load(emit.index(0), 1))
}
