//! Sets of lanes.

use std::ops::Range;

use multiversion::multiversion;

use crate::limits::INVOCATIONS;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct LaneSet([u64; INVOCATIONS / 64]);

impl LaneSet {
    /// The first `count` lanes.
    pub fn first(count: usize) -> Self {
        let word = |at: usize| u64::MAX.unbounded_shr((64 * (at + 1)).saturating_sub(count) as u32);
        Self(std::array::from_fn(word))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    pub fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 != 0
    }

    /// A bit for each lane of the vector with this number.
    #[inline(always)]
    pub fn of_vector(&self, vector: usize) -> u32 {
        let lane = vector * VECTOR_LANES;
        (self.0[lane / 64] >> (lane % 64)) as u32 & ((1 << VECTOR_LANES) - 1)
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word |= other);
    }

    /// Takes out the lanes whose boolean in `row` is `wanted`, and gives them.
    pub fn split_off(&mut self, row: &[u32], wanted: bool) -> Self {
        let mut taken = Self::default();
        for ((word, taken), booleans) in self.0.iter_mut().zip(&mut taken.0).zip(row.chunks(64)) {
            if *word != 0 {
                *taken = *word & (packed(booleans) ^ if wanted { 0 } else { u64::MAX });
                *word &= !*taken;
            }
        }
        taken
    }

    /// Each stretch of neighbouring lanes, in order.
    pub fn for_each_run(&self, mut visit: impl FnMut(Range<usize>)) {
        let (mut start, mut carry) = (None, 0);
        for (at, &word) in self.0.iter().enumerate() {
            // A bit is set where a run starts or ends.
            let mut edges = word ^ (word << 1 | carry);
            carry = word >> 63;
            while edges != 0 {
                let lane = at * 64 + edges.trailing_zeros() as usize;
                edges &= edges - 1;
                match start.take() {
                    Some(start) => visit(start..lane),
                    None => start = Some(lane),
                }
            }
        }
        start.into_iter().for_each(|start| visit(start..INVOCATIONS));
    }
}

/// The lowest bit of each of up to 64 words.
#[multiversion(targets("x86_64+avx2"))]
fn packed(booleans: &[u32]) -> u64 {
    let mut bits = 0;
    for (at, vector) in booleans.as_chunks::<VECTOR_LANES>().0.iter().enumerate() {
        let mut part = 0;
        for (lane, &word) in vector.iter().enumerate() {
            part |= (word & 1) << lane;
        }
        bits |= u64::from(part) << (at * VECTOR_LANES);
    }
    bits
}

/// The lanes that run the current block, in each form that steps want.
#[derive(Default)]
pub(super) struct ActiveLanes {
    pub set: LaneSet,
    pub runs: Vec<Range<usize>>,
    /// All of them, and as many others as make it whole vectors.
    pub span: Range<usize>,
}

/// Rows are a multiple of this many lanes long.
pub(super) const VECTOR_LANES: usize = 16;

impl ActiveLanes {
    pub fn change_to(&mut self, set: &LaneSet) {
        if self.set == *set {
            return;
        }
        self.set = *set;
        self.runs.clear();
        set.for_each_run(|run| self.runs.push(run));
        let (start, end) = (self.first(), self.runs.last().map_or(0, |run| run.end));
        self.span = start - start % VECTOR_LANES..end.next_multiple_of(VECTOR_LANES);
    }

    pub fn includes(&self, lanes: &Range<usize>) -> bool {
        let run = self.runs.get(self.runs.partition_point(|run| run.end < lanes.end));
        run.is_some_and(|run| run.start <= lanes.start)
    }

    pub fn first(&self) -> usize {
        self.runs.first().map_or(0, |run| run.start)
    }

    pub fn last(&self) -> usize {
        self.runs.last().map_or(0, |run| run.end - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().cloned().flatten()
    }

    /// The lanes, one at a time, with no borrow of their worker.
    pub fn detached(&self) -> impl Iterator<Item = usize> + use<> {
        let set = self.set;
        self.span.clone().filter(move |&lane| set.contains(lane))
    }
}
