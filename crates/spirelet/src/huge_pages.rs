//! The binary's allocator: the system's, with a request for huge pages on large blocks.
//!
//! A run is short and touches its memory once, so page faults would take a seventh of its time.

#![expect(unsafe_code, reason = "there is no safe way to write an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};

const PAGE: usize = 4 << 10;
/// A block this large shows that the run is no small one, which huge pages would only slow down.
const LARGE: usize = 128 << 10;
/// How far past such a block the advice reaches, since small ones will follow it.
const SPARE: usize = 4 << 20;
/// How far past a request a heap grows.
const STEP: i32 = 32 << 20;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

/// Has each heap grow in steps that hold whole huge pages, and serve all but the largest blocks.
pub fn grow_heaps_in_steps() {
    // SAFETY: these settings only tune the allocator, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, STEP);
        libc::mallopt(libc::M_MMAP_THRESHOLD, SPARE as i32);
    }
}

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE && !block.is_null() {
        let slack = block.addr() % PAGE;
        let length = slack + size + if size < SPARE { SPARE } else { 0 };
        // SAFETY: this advice changes no byte and no access right, and a refusal is harmless.
        unsafe { libc::madvise(block.wrapping_sub(slack).cast(), length, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: each call goes to the system's allocator unchanged, and so does its result.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
