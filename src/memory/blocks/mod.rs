//! The record of every block of memory that Ferrule has seen allocated: where it is, what kind it
//! is, and whether it is still in use.
//!
//! Other libraries free memory unseen, so a record may be out of date. That is why a record alone
//! can allow an access, and [`checks`](super::checks) looks for a second witness before it refuses.
//!
//! Lookups take no lock. Each record has a lock of its own, and no thread holds two.

mod holds;
mod index;
mod lingering;
mod quarantine;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{mem, ptr};

pub use holds::{Keepsake, Slots, copy_holds, give_to_c, hold_keepsake, stored_at};
pub use lingering::sweep;
pub use quarantine::all;
pub use tokens::note_freed_through;

use super::large;
use super::recent::{self, Extent};
use crate::jvm::references::WeakRef;
use crate::lock;

/// A freed block of up to this size is held back from the C runtime for a while.
const MOST_HELD_BYTES: u64 = 32 << 10;

/// One of up to this size is also held for as long as its address is stored anywhere.
const TINY_BYTES: u64 = 256;

/// What is asked of the C runtime is a multiple of this, so that a block suits several sizes.
const SIZE_STEP: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// From the C runtime, for a `Pointer` to own.
    #[default]
    Owned,
    /// From `Pointer.malloc` and its kin.
    Malloc,
    Pinned,
    Managed,
    Device,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Life {
    #[default]
    Live,
    /// Its owner was collected, but a view or a stored address still leads to it.
    Lingering,
    /// The program has freed it. Ferrule still has the memory, so nothing else can be there.
    Held,
    /// The program has freed it, and anything may be there by now.
    Gone,
}

/// Records are never freed, only used for other blocks. So any thread may read one at any time.
/// The atomics are written under the lock, and are no more than hints to those who read without it.
#[derive(Default)]
pub struct Block {
    /// The bytes that may be used: none, once the block is freed.
    pub extent: Extent,
    /// The bytes that the index finds it by; 0 in a spare record.
    span: AtomicU64,
    /// Counts the blocks that the record has stood for.
    generation: AtomicU32,
    is_from_cuda: AtomicBool,
    is_device: AtomicBool,
    has_slots: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    size: u64,
    kind: Kind,
    life: Life,
    /// How many slots hold it.
    holders: u32,
    /// Whether it has gained a holder since a sweep last looked.
    has_new_holder: bool,
    /// The Java object that stands for the block. See [`tokens`].
    token: Option<WeakRef>,
    /// Whether anything refers to the token for this block's sake.
    is_token_lent: bool,
    contents: Option<Box<Contents>>,
}

/// What few blocks have.
#[derive(Default)]
struct Contents {
    slots: Slots,
    /// C++ objects, to destroy before their memory is freed.
    objects: Option<Box<dyn Send>>,
    site: Option<Arc<str>>,
}

/// One block, as opposed to its record, which outlives it.
#[derive(Clone, Copy)]
pub struct BlockId {
    block: &'static Block,
    generation: u32,
}

/// What a record said at one moment.
#[derive(Clone, Copy)]
pub struct Facts {
    pub id: BlockId,
    pub start: u64,
    pub size: u64,
    pub kind: Kind,
    pub life: Life,
}

/// A record under its lock.
struct Locked {
    block: &'static Block,
    state: MutexGuard<'static, State>,
}

impl Kind {
    pub fn is_heap(self) -> bool {
        matches!(self, Self::Owned | Self::Malloc)
    }
}

impl Life {
    pub fn is_usable(self) -> bool {
        matches!(self, Self::Live | Self::Lingering)
    }
}

impl Facts {
    pub fn range(&self) -> Range<u64> {
        self.start..self.start + self.size
    }
}

/// How many bytes to ask the C runtime for. The one after the last is a NUL that ends any text, and
/// makes an address one past the end belong to this block alone.
#[inline(always)]
pub fn heap_bytes(size: usize) -> usize {
    (size.saturating_add(SIZE_STEP) / SIZE_STEP * SIZE_STEP).max(index::SMALLEST as usize)
}

/// Records a new block, in place of any that were there and must have been freed unseen.
///
/// # Safety
/// A block of the heap is the C runtime's, has [`heap_bytes`], and is freed only by this module.
pub unsafe fn add(start: u64, size: u64, kind: Kind) -> &'static Block {
    let span = match kind.is_heap() {
        true => heap_bytes(size as usize) as u64,
        false => size.max(index::SMALLEST),
    };
    let displace = |other: &'static Block| {
        if other.overlaps(start, span) {
            let other = other.lock();
            if other.block.overlaps(start, span) {
                other.forget();
            }
        }
    };
    if let Some(stale) = index::find(start, |_| true) {
        displace(stale);
    }
    let mut new = quarantine::spare_record().lock();
    let block = new.block;
    (new.state.size, new.state.kind) = (size, kind);
    block.extent.set(start, size);
    block.span.store(span, Relaxed);
    block.is_from_cuda.store(!kind.is_heap(), Relaxed);
    block.is_device.store(kind == Kind::Device, Relaxed);
    drop(new);
    index::insert(block, start, span, displace);
    recent::note_new(start, (kind != Kind::Device).then_some(&block.extent));
    block
}

/// A new block for an owner, made from a small one that has waited out its quarantine. That saves
/// both the C runtime's work and the index's.
#[inline]
pub fn reuse(size: usize, align: usize) -> Option<&'static Block> {
    let id = quarantine::take_ripe(heap_bytes(size), align)?;
    let mut locked = id.lock()?;
    let (block, start) = (id.block, id.block.extent.start());
    locked.start_afresh();
    locked.state.size = size as u64;
    block.extent.set(start, size as u64);
    drop(locked);
    recent::note_new(start, Some(&block.extent));
    Some(block)
}

/// A block in use that `address` points into, and that has the `bytes` at `at`.
#[inline]
pub fn containing(address: u64, at: u64, bytes: u64) -> Option<&'static Block> {
    index::find(address, |block| block.extent.contains(at, bytes))
}

/// A block in use that `address` points into or just past.
#[inline]
pub fn in_use_at(address: u64) -> Option<&'static Block> {
    index::find(address, |block| !block.extent.is_empty())
}

/// What is on record about `address`. A block in use goes before one that was freed.
pub fn facts_at(address: u64) -> Option<Facts> {
    let locked = in_use_at(address).or_else(|| index::find(address, |_| true))?.lock();
    locked.block.overlaps(address, 1).then(|| locked.facts())
}

/// The block that begins at `start`, if `is_wanted` accepts its kind.
#[inline]
fn starting_at(start: u64, is_wanted: impl Fn(Kind) -> bool) -> Option<Locked> {
    let locked = index::find(start, |block| block.extent.start() == start)?.lock();
    let is_it = locked.block.extent.start() == start && locked.block.overlaps(start, 1);
    (is_it && is_wanted(locked.state.kind)).then_some(locked)
}

/// The owner of the heap block at `start` is done with it. If that is only because the owner was
/// collected, the block stays for as long as anything else leads to it.
#[inline]
pub fn disown(start: u64, is_collected: impl FnOnce() -> bool) {
    if let Some(locked) = starting_at(start, Kind::is_heap).filter(Locked::is_usable) {
        let may_be_needed = locked.state.holders != 0 || locked.state.is_token_lent;
        if may_be_needed && is_collected() && locked.is_needed() {
            lingering::add(locked);
        } else {
            holds::let_go(locked.end());
        }
    }
    lingering::sweep_if_due();
}

/// The program frees the heap block at `start` by hand. Returns false if none is in use there.
pub fn free(start: u64) -> bool {
    let Some(locked) = starting_at(start, Kind::is_heap).filter(Locked::is_usable) else {
        return false;
    };
    holds::let_go(locked.end_without_destructors());
    true
}

/// Takes the heap block at `start` off the record without freeing it. Returns what it was, and the
/// holds of its slots, which the caller must [put back](Block::put_slots).
pub fn take(start: u64) -> Option<(Facts, Slots)> {
    let mut locked = starting_at(start, Kind::is_heap).filter(Locked::is_usable)?;
    let taken = (locked.facts(), mem::take(&mut locked.contents().slots));
    locked.forget();
    Some(taken)
}

/// CUDA frees its block at `start`. Returns what that was, and where it was allocated.
pub fn note_freed_by_cuda(start: u64) -> Option<(Facts, Option<Arc<str>>)> {
    let locked = starting_at(start, |kind| !kind.is_heap()).filter(Locked::is_usable)?;
    let freed = (locked.facts(), locked.site());
    holds::let_go(locked.end());
    Some(freed)
}

impl Block {
    #[inline]
    pub fn is_device(&self) -> bool {
        self.is_device.load(Relaxed)
    }

    /// What it is and where it was allocated, if it is one of CUDA's and is in use.
    pub fn in_use_from_cuda(&'static self) -> Option<(Facts, Option<Arc<str>>)> {
        let is_wanted = || self.is_from_cuda.load(Relaxed) && !self.extent.is_empty();
        let locked = is_wanted().then(|| self.lock())?;
        is_wanted().then(|| (locked.facts(), locked.site()))
    }

    pub fn set_site(&'static self, site: Arc<str>) {
        self.lock().contents().site = Some(site);
    }

    /// Has `objects` dropped just before the block is freed.
    pub fn set_objects(&'static self, objects: impl Send + 'static) {
        self.lock().contents().objects = Some(Box::new(objects));
    }

    #[inline]
    fn overlaps(&self, start: u64, bytes: u64) -> bool {
        let (own_start, span) = (self.extent.start(), self.span.load(Relaxed));
        start.wrapping_sub(own_start) < span || (span != 0 && own_start.wrapping_sub(start) < bytes)
    }

    #[inline]
    fn id(&'static self) -> BlockId {
        BlockId { block: self, generation: self.generation.load(Relaxed) }
    }

    #[inline]
    fn lock(&'static self) -> Locked {
        Locked { block: self, state: lock(&self.state) }
    }
}

impl BlockId {
    pub fn record(self) -> &'static Block {
        self.block
    }

    /// A negative number that stands for its record, as a token has it.
    pub fn number(self) -> i64 {
        ptr::from_ref(self.block).addr() as i64 | i64::MIN
    }

    /// Tells it from every other block.
    fn key(self) -> (i64, u32) {
        (self.number(), self.generation)
    }

    /// There is none once the record has moved on to another block.
    #[inline]
    fn lock(self) -> Option<Locked> {
        Some(self.block.lock()).filter(|_| self.block.id() == self)
    }
}

impl PartialEq for BlockId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.block, other.block) && self.generation == other.generation
    }
}

impl Locked {
    fn facts(&self) -> Facts {
        let State { size, kind, life, .. } = *self.state;
        Facts { id: self.block.id(), start: self.block.extent.start(), size, kind, life }
    }

    fn is_usable(&self) -> bool {
        self.state.life.is_usable()
    }

    fn is_usable_at(&self, address: u64) -> bool {
        self.is_usable() && self.block.overlaps(address, 1)
    }

    fn has_live_token(&self) -> bool {
        self.state.is_token_lent && self.state.token.as_ref().is_some_and(WeakRef::is_alive)
    }

    fn is_needed(&self) -> bool {
        self.state.holders != 0 || self.has_live_token()
    }

    /// Whether a held block waits for its holders before it goes into quarantine.
    fn waits_for_holders(&self) -> bool {
        self.state.life == Life::Held && self.state.size <= TINY_BYTES
    }

    fn site(&self) -> Option<Arc<str>> {
        self.state.contents.as_ref()?.site.clone()
    }

    fn contents(&mut self) -> &mut Contents {
        self.state.contents.get_or_insert_default()
    }

    /// Frees a block that is in use. Returns the holds of its slots, for the caller to let go.
    #[must_use]
    #[inline]
    fn end(mut self) -> Option<Slots> {
        let Facts { id, start, size, kind, .. } = self.facts();
        let is_held = kind.is_heap() && size <= MOST_HELD_BYTES;
        self.state.life = if is_held { Life::Held } else { Life::Gone };
        self.block.extent.set(start, 0);
        self.block.has_slots.store(false, Relaxed);
        let contents = self.state.contents.take();
        let is_waiting = self.waits_for_holders() && self.state.holders != 0;
        // One more holder keeps the memory while the destructors run.
        self.state.holders += u32::from(is_waiting);
        drop(self);

        let slots = contents.map(|contents| {
            drop(contents.objects);
            contents.slots
        });
        if kind.is_heap() && !is_held {
            // SAFETY: the block is the C runtime's, and only the thread that ends it gets here.
            unsafe { large::free(start as _, heap_bytes(size as usize)) };
        }
        match is_waiting {
            true => drop(holds::remove_holder(id)),
            false => quarantine::add(id, is_held.then_some(size)),
        }
        slots
    }

    /// As in C, freeing by hand destroys nothing.
    #[must_use]
    fn end_without_destructors(mut self) -> Option<Slots> {
        mem::forget(self.state.contents.as_mut().map(|contents| contents.objects.take()));
        self.end()
    }

    /// Has the record stand for a new block. A token is costly to make, so that stays.
    #[inline]
    fn start_afresh(&mut self) {
        let generation = &self.block.generation;
        generation.store(generation.load(Relaxed).wrapping_add(1), Relaxed);
        let token = self.state.token.take().filter(|_| self.state.kind.is_heap());
        *self.state = State { token, ..State::default() };
    }

    /// Makes the record a spare one. Its memory is neither freed nor touched.
    #[inline]
    fn forget(mut self) {
        let block = self.block;
        block.extent.set(0, 0);
        block.span.store(0, Relaxed);
        block.has_slots.store(false, Relaxed);
        let contents = self.state.contents.take();
        self.start_afresh();
        drop(self);
        quarantine::return_record(block);
        if let Some(contents) = contents {
            mem::forget(contents.objects);
            holds::let_go(Some(contents.slots));
        }
    }
}
