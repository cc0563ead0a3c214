//! Addresses that Java has stored in a block. Each such *slot* holds what it points to: that stays
//! alive until the slot is set again or its block is freed, unless the program closes it.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use super::{Block, BlockId, Life, Locked, in_use_at, quarantine};

/// A block's slots, by their offsets. They are given to [`let_go`], never just dropped.
pub type Slots = BTreeMap<u64, Slot>;

/// Something other than a block that a slot keeps alive.
pub trait Keepsake: Send + Sync {
    /// C may have copied the slot to a place that Ferrule does not know.
    fn escape(&self) {}
}

#[derive(Clone)]
pub enum Slot {
    Block(Stored),
    Other(Arc<dyn Keepsake>),
}

/// An address in a block of the heap, as it was stored.
#[derive(Clone, Copy)]
pub struct Stored {
    pub value: u64,
    pub block: BlockId,
    /// Whether it surely came from that block, and not from C after an unseen free.
    pub is_certain: bool,
}

impl Block {
    /// Its slot at `at` now has `value`, which was reached from the address `base`.
    #[inline]
    pub fn hold(
        &'static self,
        at: u64,
        value: u64,
        (base, target): (u64, &'static Block),
        is_certain: bool,
    ) {
        let stored = Stored { value, block: target.id(), is_certain };
        if !self.update(at, stored) {
            let is_held = add_holder(stored.block, base);
            self.set_slot(at, is_held.then_some(Slot::Block(stored)));
        }
    }

    /// Its slot at `at` now points to nothing that can be held.
    #[inline]
    pub fn hold_nothing(&'static self, at: u64) {
        if self.has_slots.load(Relaxed) {
            self.set_slot(at, None);
        }
    }

    /// Gives it the slots that [`take`](super::take) returned, as far as it has room for them.
    pub fn put_slots(block: Option<&'static Self>, slots: Slots) {
        let Some(block) = block else { return let_go(Some(slots)) };
        for (offset, slot) in slots {
            block.set_slot(block.extent.start() + offset, Some(slot));
        }
    }

    /// Returns false unless the slot already holds that block.
    #[inline]
    fn update(&'static self, at: u64, new: Stored) -> bool {
        if !self.has_slots.load(Relaxed) {
            return false;
        }
        match self.lock().slot(at) {
            Some(Slot::Block(stored)) if stored.block == new.block => *stored = new,
            _ => return false,
        }
        true
    }

    fn set_slot(&'static self, at: u64, slot: Option<Slot>) {
        let mut locked = self.lock();
        let offset = at.wrapping_sub(self.extent.start());
        let unneeded = match slot {
            _ if !self.extent.contains(at, 1) => slot,
            Some(slot) => {
                self.has_slots.store(true, Relaxed);
                locked.contents().slots.insert(offset, slot)
            }
            None => locked.contents().slots.remove(&offset),
        };
        drop(locked);
        if let Some(Slot::Block(stored)) = unneeded {
            let_go(remove_holder(stored.block));
        }
    }
}

impl Locked {
    fn slot(&mut self, at: u64) -> Option<&mut Slot> {
        let offset = at.wrapping_sub(self.block.extent.start());
        self.state.contents.as_mut()?.slots.get_mut(&offset)
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.state.contents.iter().flat_map(|contents| contents.slots.values())
    }

    pub(super) fn add_holder(&mut self) {
        self.state.holders += 1;
        self.state.has_new_holder = true;
    }
}

/// Returns false unless the block is of the heap, is in use, and has `address`.
fn add_holder(id: BlockId, address: u64) -> bool {
    let locked = id.lock().filter(|it| it.state.kind.is_heap() && it.is_usable_at(address));
    locked.map(|mut locked| locked.add_holder()).is_some()
}

/// Frees the block if only this holder kept it. Returns its slots, for the caller to let go.
#[must_use]
pub(super) fn remove_holder(id: BlockId) -> Option<Slots> {
    let mut locked = id.lock()?;
    locked.state.holders -= 1;
    if locked.state.life == Life::Lingering && !locked.is_needed() {
        return locked.end();
    }
    if locked.waits_for_holders() && locked.state.holders == 0 {
        let size = locked.state.size;
        drop(locked);
        quarantine::add(id, Some(size));
    }
    None
}

/// Ends the holds of `slots`. A loop follows a chain of blocks, which may be of any length.
#[inline]
pub(super) fn let_go(mut slots: Option<Slots>) {
    let mut later = Vec::new();
    while let Some(next) = slots {
        for slot in next.into_values() {
            if let Slot::Block(stored) = slot {
                later.extend(remove_holder(stored.block));
            }
        }
        slots = later.pop();
    }
}

#[inline]
fn with_slots_at(address: u64) -> Option<&'static Block> {
    in_use_at(address).filter(|block| block.has_slots.load(Relaxed))
}

/// Has the slot at `at` keep `keepsake`.
pub fn hold_keepsake(at: u64, keepsake: Arc<dyn Keepsake>) {
    match in_use_at(at) {
        Some(block) => block.set_slot(at, Some(Slot::Other(keepsake))),
        None => keepsake.escape(),
    }
}

/// What Java stored in the slot at `at`, if nothing has written another value there since.
#[inline]
pub fn stored_at(at: u64) -> Option<Stored> {
    let mut locked = with_slots_at(at)?.lock();
    let Slot::Block(stored) = *locked.slot(at)? else { return None };
    // SAFETY: only a block in use has slots, the lock keeps it so, and Java wrote a word there.
    (unsafe { (at as *const u64).read_unaligned() } == stored.value).then_some(stored)
}

/// `bytes` were copied, so the slots among them now hold the same things twice.
#[inline]
pub fn copy_holds(from: u64, to: u64, bytes: u64) {
    #[inline(never)]
    fn copy(source: &'static Block, from: u64, to: u64, bytes: u64) {
        let mut locked = source.lock();
        let first = from.wrapping_sub(source.extent.start());
        let slots = locked.contents().slots.range(first..first.saturating_add(bytes));
        let copies: Vec<_> =
            slots.map(|(offset, slot)| (to + offset - first, slot.clone())).collect();
        drop(locked);

        // All the new holds are taken first, since a copy may replace the slot that it came from.
        let is_held = |slot: &Slot| match slot {
            Slot::Block(stored) => add_holder(stored.block, stored.block.block.extent.start()),
            Slot::Other(_) => true,
        };
        let target = in_use_at(to);
        let copies = copies.into_iter().filter(|(_, slot)| is_held(slot)).collect::<Vec<_>>();
        for (at, slot) in copies {
            match (target, slot) {
                (Some(target), slot) => target.set_slot(at, Some(slot)),
                (None, Slot::Block(stored)) => let_go(remove_holder(stored.block)),
                (None, Slot::Other(keepsake)) => keepsake.escape(),
            }
        }
    }
    if bytes >= size_of::<u64>() as u64
        && let Some(source) = with_slots_at(from)
    {
        copy(source, from, to, bytes);
    }
}

/// C is given the struct at `address`, and may copy anything that it leads to.
#[inline(never)]
pub fn give_to_c(address: u64) {
    let mut pending = Vec::from_iter(with_slots_at(address).map(Block::id));
    let mut seen = FxHashSet::default();
    while let Some(id) = pending.pop() {
        let is_new = seen.insert(ptr::from_ref(id.block));
        let Some(locked) = is_new.then(|| id.lock()).flatten() else { continue };
        for slot in locked.slots() {
            match slot {
                Slot::Block(stored) => pending.push(stored.block),
                Slot::Other(keepsake) => keepsake.escape(),
            }
        }
    }
}
