//! The binary's allocator, which keeps the heap in huge pages.
//!
//! A run is short and touches its memory once, so page faults and the bookkeeping of a general heap
//! would take a third of its time. The first few megabytes, which are all that a shader needs, are
//! therefore cut one after another from an arena, and never reused. All later blocks come from the
//! system's heap, which grows in steps that hold whole huge pages.

#![expect(unsafe_code, reason = "there is no safe way to write an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Once;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// The most that a long run loses by never reusing the arena.
const ARENA_BYTES: usize = 2 * HUGE_PAGE;
/// A new block of this size shows that the run will outgrow the arena, so it goes to the heap.
const ARENA_BLOCK: usize = 1 << 20;
/// From this size on, a block of the heap comes with a request for huge pages.
const LARGE: usize = 32 << 10;
/// How far past such a block the advice reaches, since small ones will follow it.
const SPARE: usize = 4 << 20;
/// How far past a request a heap grows. Only a larger block gets a mapping of its own.
const STEP: i32 = 32 << 20;

/// Holds the arena, which starts at the first huge page in it.
static mut SPACE: [u8; ARENA_BYTES + HUGE_PAGE] = [0; ARENA_BYTES + HUGE_PAGE];
/// How much of the arena is given out. It never shrinks, so the rest still holds zeros.
static USED: AtomicUsize = AtomicUsize::new(0);

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

#[inline]
fn arena() -> *mut u8 {
    (&raw mut SPACE).cast::<u8>().map_addr(|it| it.next_multiple_of(HUGE_PAGE))
}

/// Where in the arena `block` is, if it is there.
#[inline]
fn offset_in_arena(block: *mut u8) -> Option<usize> {
    Some(block.addr().wrapping_sub(arena().addr())).filter(|&offset| offset < ARENA_BYTES)
}

/// The next `size` bytes of the arena, unless the block belongs in the heap.
#[inline]
fn cut(size: usize, align: usize) -> Option<*mut u8> {
    let start = |used: usize| (used + align - 1) & !(align - 1);
    let end = |used| Some(start(used) + size).filter(|&end| end <= ARENA_BYTES);
    let used = (size.max(align) < ARENA_BLOCK).then(|| USED.fetch_update(Relaxed, Relaxed, end))?;
    if used == Ok(0) {
        advise(arena(), ARENA_BYTES);
    }
    Some(arena().wrapping_add(start(used.ok()?)))
}

/// Asks for huge pages in a range that is not touched yet.
#[cold]
fn advise(start: *mut u8, length: usize) {
    let slack = start.addr() % PAGE;
    // SAFETY: this advice changes no byte and no access right, and a refusal is harmless.
    unsafe { libc::madvise(start.wrapping_sub(slack).cast(), slack + length, libc::MADV_HUGEPAGE) };
}

/// Has each heap grow in steps, and makes the blocks to come start in a huge page. The one that the
/// heap ends in so far has small pages already, so the rest of it is left unused.
#[cold]
fn prepare_heap() {
    /// No free block is this large yet, so it is cut from the end of the heap.
    const PROBE: usize = 256 << 10;
    /// Room for the header of the next block, which is written before the advice is given.
    const SLACK: usize = 64;
    // SAFETY: neither block is ever used. The settings only tune the allocator, which takes its lock
    // to change them. On another thread than the first, they pad that thread's heap, to no harm.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, STEP);
        libc::mallopt(libc::M_MMAP_THRESHOLD, STEP);
        let end = std::hint::black_box(libc::malloc(PROBE)).cast::<u8>().wrapping_add(PROBE);
        let rest = HUGE_PAGE - end.addr() % HUGE_PAGE;
        std::hint::black_box(libc::malloc(rest.saturating_sub(SLACK)));
        advise(end.wrapping_add(rest), STEP as usize - HUGE_PAGE);
    }
}

/// The block of `size` bytes that `allocate` takes from the heap, with advice if it is large.
#[inline(never)]
fn advised(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(prepare_heap);
    let block = allocate();
    if size >= LARGE && !block.is_null() {
        advise(block, size + if size < STEP as usize { SPARE } else { 0 });
    }
    block
}

// SAFETY: each byte of the arena is given out once, aligned as asked. A call about any other block
// goes to the system's allocator unchanged, and so does its result.
unsafe impl GlobalAlloc for HugePages {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let from_heap = move || advised(layout.size(), move || unsafe { System.alloc(layout) });
        cut(layout.size(), layout.align()).unwrap_or_else(from_heap)
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let from_heap = || advised(layout.size(), || unsafe { System.alloc_zeroed(layout) });
        cut(layout.size(), layout.align()).unwrap_or_else(from_heap)
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let Some(start) = offset_in_arena(block) else {
            return advised(size, || unsafe { System.realloc(block, layout, size) });
        };
        // The latest block grows where it is.
        let (old_end, end) = (start + layout.size(), start + size);
        if end <= old_end
            || end <= ARENA_BYTES && USED.compare_exchange(old_end, end, Relaxed, Relaxed).is_ok()
        {
            return block;
        }
        let moved = unsafe { self.alloc(Layout::from_size_align_unchecked(size, layout.align())) };
        if !moved.is_null() {
            unsafe { moved.copy_from_nonoverlapping(block, layout.size()) };
        }
        moved
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if offset_in_arena(block).is_none() {
            unsafe { System.dealloc(block, layout) }
        }
    }
}

#[cfg(test)]
mod tests {
    /// The tests of the binary run on this allocator, and these outgrow the arena on the way.
    #[test]
    fn blocks_keep_their_bytes_as_they_grow_on_several_threads() {
        let fill = |seed: u8| {
            let mut lists: Vec<Vec<u8>> = Vec::new();
            for round in 0..400 {
                let zeros = vec![0u128; round + 1];
                assert!(zeros.as_ptr().is_aligned() && zeros.iter().all(|&it| it == 0));
                lists.push(Vec::new());
                for (number, list) in lists.iter_mut().enumerate() {
                    list.extend([seed ^ number as u8; 40]);
                }
                lists[round / 2].shrink_to_fit();
            }
            for (number, list) in lists.iter().enumerate() {
                assert_eq!(*list, vec![seed ^ number as u8; 40 * (400 - number)]);
            }
        };
        std::thread::scope(|scope| (1..4).for_each(|seed| _ = scope.spawn(move || fill(seed))));
        assert!(super::offset_in_arena(Vec::with_capacity(1 << 19).as_mut_ptr()).is_none());
    }
}
