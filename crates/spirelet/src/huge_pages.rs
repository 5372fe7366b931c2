//! The binary's allocator: the system's, with a request for huge pages on large blocks.
//!
//! A run is short and touches its memory once, so page faults would take a quarter of its time.
//! Nearly all blocks come from one heap, which grows in steps that hold whole huge pages.

#![expect(unsafe_code, reason = "there is no safe way to write an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// A block this large shows that the run is no small one, which huge pages would only slow down.
const LARGE: usize = 32 << 10;
/// How far past such a block the advice reaches, since small ones will follow it.
const SPARE: usize = 4 << 20;
/// How far past a request a heap grows. Only a larger block gets a mapping of its own.
const STEP: i32 = 32 << 20;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

/// Has each heap grow in steps that hold whole huge pages, and serve all but the largest blocks.
pub fn grow_heaps_in_steps() {
    // SAFETY: these settings only tune the allocator, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, STEP);
        libc::mallopt(libc::M_MMAP_THRESHOLD, STEP);
    }
}

/// Makes the first large block, and all that follows it, start in a huge page. The one that the
/// heap ends in so far has small pages already, so the rest of it is left unused.
#[cold]
fn skip_to_huge_page() {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    /// No free block is this large yet, so it is cut from the end of the heap.
    const PROBE: usize = 128 << 10;
    /// Room for the header of the next block, which is written before the advice is given.
    const SLACK: usize = 64;
    if IS_DONE.swap(true, Ordering::Relaxed) {
        return;
    }
    // SAFETY: neither block is ever used, and the advice changes no byte and no access right.
    unsafe {
        let end = std::hint::black_box(libc::malloc(PROBE)).wrapping_byte_add(PROBE);
        let rest = HUGE_PAGE - end.addr() % HUGE_PAGE;
        std::hint::black_box(libc::malloc(rest.saturating_sub(SLACK)));
        libc::madvise(end.wrapping_byte_add(rest), STEP as usize - HUGE_PAGE, libc::MADV_HUGEPAGE);
    }
}

/// The block of `size` bytes that `allocate` makes, with advice if it is large.
#[inline]
fn advised(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    if size < LARGE {
        return allocate();
    }
    skip_to_huge_page();
    let block = allocate();
    if !block.is_null() {
        let slack = block.addr() % PAGE;
        let length = slack + size + if size < STEP as usize { SPARE } else { 0 };
        // SAFETY: this advice changes no byte and no access right, and a refusal is harmless.
        unsafe { libc::madvise(block.wrapping_sub(slack).cast(), length, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: each call goes to the system's allocator unchanged, and so does its result.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
