//! `--convert-parallel-loops-to-gpu`: deals the iterations of mapped loops out to blocks and threads.
//!
//! A mapped `scf.forall` or `scf.parallel` on the host is first wrapped in a `gpu.launch`. Then, in
//! all device code, the counters that are mapped to blocks become one counter that starts at the
//! block's number and steps by the number of blocks, and likewise for threads. So a launch of any size
//! runs each iteration once, and sizes are chosen only for speed.
//!
//! The body of a loop over blocks means what it would if one thread ran it. Every thread computes its
//! values, but only thread 0 runs an op that writes, and barriers keep those ops and the loops over
//! threads in order. Where that is not enough, as for a private allocation, thread 0 runs all of it.

use std::cmp::Reverse;

use spirelet_form::set_segments;
use spirelet_ir::{
    Block, Builder, Cursor, DialectId, Ir, Op, OpKind, OpState, Result, Traits, Type, Value,
};
use spirelet_passes::Pass;
use spirelet_sources::arith::{self, IntPredicate};
use spirelet_sources::gpu::{self, AddressSpace, COORDINATES, Dimension, Processor};
use spirelet_sources::{Mixed, affine, memref, operands, scf};

use crate::indices::BuildIndices;

pub(crate) const PASS: Pass = Pass::simple(
    "convert-parallel-loops-to-gpu",
    "Launch the loops that have a GPU mapping",
    |ir, root, _| distribute(ir, root),
);

/// What every Vulkan device allows along the first axis of a grid, and in a block.
const MOST_BLOCKS: i64 = 65535;
const MOST_THREADS: i64 = 128;
/// The threads for a counter whose range is not known.
const USUAL_THREADS: i64 = 64;

/// One counter of a parallel loop.
#[derive(Clone, Copy)]
struct LoopCounter {
    /// Its start, end and step.
    range: [Mixed; 3],
    value: Value,
    processor: Processor,
}

impl LoopCounter {
    fn is_on_blocks(&self) -> bool {
        matches!(self.processor, Processor::Block(_))
    }

    fn is_on_threads(&self) -> bool {
        matches!(self.processor, Processor::Thread(_) | Processor::Subgroup)
    }
}

/// The counters of a loop that has a mapping and no results, slowest first.
fn counters(ir: &Ir, op: Op) -> Option<Vec<LoopCounter>> {
    let bounds = |slot| Vec::from_iter(operands(ir, op, slot).iter().copied().map(Mixed::Dynamic));
    let mapping = ir.as_array(ir.attr(op, "mapping")?).filter(|_| ir.results(op).len() == 0)?;
    let [starts, ends, steps] = match ir.kind(op) {
        scf::Forall => scf::forall_bounds(ir, op),
        scf::Parallel => ["lowerBound", "upperBound", "step"].map(bounds),
        _ => return None,
    };
    let counter = |(at, &value): (usize, &Value)| {
        let processor = mapping.get(at).and_then(|&it| Processor::from_attr(ir, it));
        let processor = processor.unwrap_or(Processor::Sequential);
        LoopCounter { range: [starts[at], ends[at], steps[at]], value, processor }
    };
    let mut all = Vec::from_iter(ir.arguments(ir.body(op)?).iter().enumerate().map(counter));
    all.sort_by_key(|counter| match counter.processor {
        Processor::Block(axis) | Processor::Thread(axis) => Reverse(axis),
        _ => Reverse(u32::MAX),
    });
    all.iter().any(|it| it.processor != Processor::Sequential).then_some(all)
}

pub(crate) fn is_mapped(ir: &Ir, op: Op) -> bool {
    counters(ir, op).is_some()
}

fn is_over_threads(ir: &Ir, op: Op) -> bool {
    counters(ir, op).is_some_and(|all| all.iter().any(LoopCounter::is_on_threads))
}

pub(crate) fn distribute(ir: &mut Ir, root: Op) -> Result<()> {
    let is_outermost =
        |op| is_mapped(ir, op) && !ir.ancestors(op).skip(1).any(|it| is_mapped(ir, it));
    for op in crate::find(ir, root, is_outermost) {
        let steps = match ir.body(op).filter(|_| !is_over_threads(ir, op)) {
            Some(body) => block_steps(ir, body),
            None => Some(Vec::new()),
        };
        let on_threads =
            steps.iter().flatten().copied().chain([op]).filter(|&it| is_over_threads(ir, it));
        let on_threads = Vec::from_iter(on_threads);
        on_threads.iter().try_for_each(|&it| check_independent(ir, it))?;
        if !ir.ancestors(op).any(|outer| matches!(ir.kind(outer), gpu::Launch | gpu::Module)) {
            let threads = on_threads.iter().map(|&it| likely_threads(ir, it)).max();
            launch(ir, op, threads.unwrap_or(1));
        }
        let is_last = |op| {
            ir.next_op(op).is_some_and(|it| matches!(ir.kind(it), gpu::Return | gpu::Terminator))
        };
        let needs_barrier = !is_last(op) && on_threads.contains(&op);
        if needs_barrier {
            Builder { origin: ir.origin(op), cursor: Cursor::After(op), ir }
                .add(OpState::new(gpu::Barrier));
        }
        order_steps(ir, op, steps.as_deref().unwrap_or_default());
        spread(ir, op, true, steps.is_none());
    }
    // The loops further in are run by whoever reaches them.
    crate::find(ir, root, |op| is_mapped(ir, op))
        .into_iter()
        .for_each(|op| ir.set_attr(op, "mapping", None));
    Ok(())
}

fn may_write(ir: &Ir, op: Op) -> bool {
    let harmless = Traits::PURE.and(Traits::READS).and(Traits::RECURSIVE_EFFECTS);
    ir.walk(op).any(|inner| !ir.has_trait(inner, harmless))
}

/// The ops that not every thread may run in the body of a loop over blocks: loops over threads, and
/// ops that write. `None` if other threads would need the result of one.
fn block_steps(ir: &Ir, body: Block) -> Option<Vec<Op>> {
    let is_shared = |op| {
        let space = ir.result_type(op).and_then(|ty| memref::memory_space(ir, ty));
        space.is_some_and(|it| {
            AddressSpace::from_attr(ir, it) == Some(AddressSpace::Workgroup)
                || ir.as_int(it) == Some(3)
        })
    };
    let mut steps = Vec::new();
    for op in ir.ops(body) {
        match ir.kind(op) {
            _ if is_over_threads(ir, op) => steps.push(op),
            gpu::Barrier => {}
            memref::Alloc | memref::Alloca if is_shared(op) => {}
            _ if ir.walk(op).any(|it| is_over_threads(ir, it) || ir.kind(it) == gpu::Barrier) => {
                for &block in ir.regions(op).iter().flat_map(|&region| ir.blocks(region)) {
                    steps.extend(block_steps(ir, block)?);
                }
            }
            _ if !may_write(ir, op) => {}
            _ if ir.results(op).len() == 0 => steps.push(op),
            _ => return None,
        }
    }
    Some(steps)
}

/// Checks that the iterations of a loop over threads do not count on which thread runs them.
fn check_independent(ir: &Ir, op: Op) -> Result<()> {
    let is_bound = |&it: &Op| ir.kind(it).dialect == DialectId::Gpu && ir.kind(it) != gpu::Printf;
    ir.walk(op).find(is_bound).map_or(Ok(()), |bound| {
        let error = ir.error(bound, "cannot stand in a loop that is mapped to threads");
        Err(error
            .with_help("write the loop as a `gpu.launch`, which fixes the work of each thread"))
    })
}

/// How many threads a loop can keep busy.
fn likely_threads(ir: &Ir, op: Op) -> i64 {
    let at_most = |entry| match entry {
        Mixed::Static(number) => Some(number),
        Mixed::Dynamic(value) => ir.constant_int(value).or_else(|| {
            let least = ir.defining_op(value).filter(|&it| ir.kind(it) == affine::Min)?;
            affine::applied(ir, least)?.map.results.iter().find_map(|result| match *result {
                spirelet_ir::AffineExpr::Constant(number) => Some(number),
                _ => None,
            })
        }),
    };
    let trips = |counter: &LoopCounter| match counter.range.map(at_most) {
        [Some(start), Some(end), Some(step @ 1..)] => {
            end.saturating_sub(start).saturating_add(step - 1) / step
        }
        _ => USUAL_THREADS,
    };
    let all = counters(ir, op).unwrap_or_default();
    all.iter()
        .filter(|it| it.is_on_threads())
        .fold(1, |count: i64, it| count.saturating_mul(trips(it)).clamp(1, MOST_THREADS))
}

/// The start, the step and the number of trips of each counter, and the trips of all together.
fn measure(b: &mut Builder<'_>, counters: &[LoopCounter]) -> (Vec<[Value; 3]>, Value) {
    let (zero, mut total) = (b.index(0), b.index(1));
    let measure = |counter: &LoopCounter| {
        let [start, end, step] = counter.range.map(|entry| b.entry(entry));
        let length = b.binary(arith::SubI, end, start);
        let length = b.binary(arith::MaxSI, length, zero);
        let trips = b.binary(arith::CeilDivUI, length, step);
        total = b.binary(arith::MulI, total, trips);
        [start, step, trips]
    };
    (counters.iter().map(measure).collect(), total)
}

/// Wraps a loop in a `gpu.launch`.
fn launch(ir: &mut Ir, op: Op, threads: i64) {
    let on_blocks =
        Vec::from_iter(counters(ir, op).into_iter().flatten().filter(LoopCounter::is_on_blocks));
    let mut b = Builder::before(ir, op);
    let (total, [one, most, threads]) =
        (measure(&mut b, &on_blocks).1, [1, MOST_BLOCKS, threads].map(|it| b.index(it)));
    let blocks = b.binary(arith::MaxSI, total, one);
    let blocks = b.binary(arith::MinSI, blocks, most);
    let (region, body) = b.empty_region(&[Type::INDEX; COORDINATES], gpu::Terminator);
    let mut state =
        OpState::new(gpu::Launch).operands([blocks, one, one, threads, one, one]).region(region);
    state.set_attr(gpu::WORKGROUP_COUNT, b.int_attr(Type::I64, 0));
    set_segments(&mut b, &mut state, &[0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0]);
    b.add(state);
    ir.insert(op, Cursor::Start(body));
}

/// The number of this block or thread, and how many there are, from the ops that give them by axis.
fn linear_id(b: &mut Builder<'_>, [id, size]: [OpKind; 2]) -> [Value; 2] {
    let [z, y, x] = [Dimension::Z, Dimension::Y, Dimension::X]
        .map(|axis| [id, size].map(|kind| gpu::coordinate(b, kind, axis)));
    [y, x].into_iter().fold(z, |[outer, count], [id, size]| {
        let scaled = b.binary(arith::MulI, outer, size);
        [b.binary(arith::AddI, scaled, id), b.binary(arith::MulI, count, size)]
    })
}

const BLOCKS: [OpKind; 2] = [gpu::BlockId, gpu::GridDim];
const THREADS: [OpKind; 2] = [gpu::ThreadId, gpu::BlockDim];

/// Moves into code that only thread 0 runs.
fn enter_first_thread(b: &mut Builder<'_>) {
    let ([thread, _], zero) = (linear_id(b, THREADS), b.index(0));
    let is_first = b.compare(IntPredicate::Eq, thread, zero);
    b.enter_if(is_first);
}

/// Hands each step in the body of a loop over blocks to its threads, between barriers.
fn order_steps(ir: &mut Ir, outer: Op, steps: &[Op]) {
    let is_step = |op: Op| ir.ancestors(op).any(|it| steps.contains(&it));
    let touches_memory = |op: Op| !ir.has_trait(op, Traits::PURE.and(Traits::RECURSIVE_EFFECTS));
    // A step that is alone, and runs once in each iteration, has nothing to wait for.
    let is_alone = matches!(*steps, [only] if ir.parent_op(only) == Some(outer))
        && !ir.walk(outer).any(|op| touches_memory(op) && !is_step(op));
    let has_threads = ir.walk(outer).any(|op| is_over_threads(ir, op));
    for &step in steps {
        let mut b = Builder::before(ir, step);
        if has_threads && !is_alone {
            b.add(OpState::new(gpu::Barrier));
            let after = b.add(OpState::new(gpu::Barrier));
            b.insert(step, Cursor::Before(after));
        }
        if is_over_threads(&b, step) {
            spread(ir, step, false, false);
        } else {
            enter_first_thread(&mut b);
            b.ir.insert(step, b.cursor);
        }
    }
}

/// Replaces a mapped loop with the loops that give each block and thread its iterations.
fn spread(ir: &mut Ir, op: Op, uses_blocks: bool, is_for_one_thread: bool) {
    let (Some(all), Some(body)) = (counters(ir, op), ir.body(op)) else { return };
    let mut b = Builder::before(ir, op);
    let (on_blocks, rest): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| uses_blocks && it.is_on_blocks());
    let (on_threads, in_order): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(LoopCounter::is_on_threads);
    if is_for_one_thread {
        crate::find(&b, op, |it| b.kind(it) == gpu::Barrier).into_iter().for_each(|it| b.erase(it));
        enter_first_thread(&mut b);
    }
    for (counters, processors) in [(on_blocks, BLOCKS), (on_threads, THREADS)] {
        if counters.is_empty() {
            continue;
        }
        let ((ranges, total), [id, count]) =
            (measure(&mut b, &counters), linear_id(&mut b, processors));
        let mut rest = b.enter_loop([id, total, count]);
        for (at, (counter, [start, step, trips])) in counters.iter().zip(ranges).enumerate().rev() {
            let mut trip = rest;
            if at > 0 {
                (trip, rest) =
                    (b.binary(arith::RemUI, rest, trips), b.binary(arith::DivUI, rest, trips));
            }
            let distance = b.binary(arith::MulI, trip, step);
            let value = b.binary(arith::AddI, start, distance);
            b.replace_uses(counter.value, value);
        }
    }
    for counter in in_order {
        let range = counter.range.map(|entry| b.entry(entry));
        let value = b.enter_loop(range);
        b.replace_uses(counter.value, value);
    }
    let mut cursor = b.cursor;
    for inner in Vec::from_iter(ir.ops(body).filter(|&it| !ir.has_trait(it, Traits::TERMINATOR))) {
        ir.insert(inner, cursor);
        cursor = Cursor::After(inner);
    }
    ir.erase(op);
}
