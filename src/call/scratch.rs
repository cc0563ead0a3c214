//! Per-thread memory for the copies that one call needs.

use std::cell::Cell;
use std::ptr;

use super::guarded::SLACK;
use crate::error::{Error, Kind, Result};

/// Untouched pages cost nothing, and a thread that passes no array never allocates its arena.
const ARENA_SIZE: usize = 96 * 1024;
const ALIGN: usize = 16;

struct Arena {
    start: Cell<*mut u8>,
    used: Cell<usize>,
}

thread_local! {
    static ARENA: Arena = const { Arena { start: Cell::new(ptr::null_mut()), used: Cell::new(0) } };
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: the pointer is null or from `malloc`, and the thread is making no more calls.
        unsafe { libc::free(self.start.get().cast()) }
    }
}

/// One call's blocks. A callback may make calls of its own, which end first, so the arena is a stack.
pub struct Scratch {
    /// Null until the first block, and on a thread whose arena is already gone.
    arena: *const Arena,
    mark: usize,
    /// The latest block that did not fit the arena. Each starts with the address of the one before.
    spilled: *mut *mut u8,
}

impl Scratch {
    #[inline(always)]
    pub const fn new() -> Self {
        Self { arena: ptr::null(), mark: 0, spilled: ptr::null_mut() }
    }

    /// `bytes` of memory, then [`SLACK`] more, until `self` is dropped.
    #[inline(always)]
    pub fn block(&mut self, bytes: usize) -> Result<*mut u8> {
        let size = bytes.next_multiple_of(ALIGN) + SLACK;
        if self.arena.is_null() {
            (self.arena, self.mark) = this_threads_arena();
        }
        // SAFETY: the arena lives until its thread ends, and `self` cannot leave the thread.
        if let Some(arena) = unsafe { self.arena.as_ref() } {
            let used = arena.used.get();
            if used + size <= ARENA_SIZE {
                if arena.start.get().is_null() {
                    arena.start.set(allocate(ARENA_SIZE)?);
                }
                arena.used.set(used + size);
                return Ok(arena.start.get().wrapping_add(used));
            }
        }
        self.spill(size)
    }

    #[inline(never)]
    fn spill(&mut self, size: usize) -> Result<*mut u8> {
        let block = allocate(ALIGN + size)?;
        // SAFETY: the block begins with `ALIGN` spare bytes, aligned for a pointer.
        unsafe { block.cast::<*mut u8>().write(self.spilled.cast()) };
        self.spilled = block.cast();
        Ok(block.wrapping_add(ALIGN))
    }
}

impl Drop for Scratch {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the arena is as in `block`; each spilled block is from `malloc` and freed once.
        unsafe {
            if let Some(arena) = self.arena.as_ref() {
                arena.used.set(self.mark);
            }
            while let Some(&mut earlier) = self.spilled.as_mut() {
                libc::free(self.spilled.cast());
                self.spilled = earlier.cast();
            }
        }
    }
}

/// Out of line, or the compiler finds the thread's storage ahead of every call that might need it.
#[inline(never)]
fn this_threads_arena() -> (*const Arena, usize) {
    ARENA.try_with(|arena| (&raw const *arena, arena.used.get())).unwrap_or((ptr::null(), 0))
}

#[cold]
fn allocate(bytes: usize) -> Result<*mut u8> {
    // SAFETY: `malloc` has no preconditions.
    let block = unsafe { libc::malloc(bytes) };
    if block.is_null() {
        return Err(Error::new(
            Kind::OutOfMemory,
            format!("cannot allocate {bytes} bytes to copy an argument"),
        ));
    }
    Ok(block.cast())
}
