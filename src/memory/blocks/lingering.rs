//! Blocks whose owners were collected while a view or a slot still led to them.
//!
//! The JVM gives no sign when a token dies, and blocks may hold each other in a ring. So from time
//! to time a sweep frees those that only other such blocks lead to.

use std::mem;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::holds::{self, Slot};
use super::{BlockId, Life, Locked};
use crate::lock;
use crate::os::clock;

/// The pause between two sweeps, and what each block and slot that stays adds to it. That keeps
/// sweeping to a few percent of one thread. What is freed adds nothing: a longer pause would leave
/// more to free next time, and so on without end.
const PAUSE_NANOS: i64 = 10_000_000;
const PAUSE_NANOS_EACH: i64 = 5_000;

const NEVER: i64 = i64::MAX;

static LINGERING: Mutex<Vec<BlockId>> = Mutex::new(Vec::new());
static NEXT_SWEEP: AtomicI64 = AtomicI64::new(NEVER);

struct Candidate {
    id: BlockId,
    /// Its holders, less those that are candidates too.
    outside_holders: i64,
    has_live_token: bool,
    holds: Vec<BlockId>,
}

pub fn add(mut locked: Locked) {
    locked.state.life = Life::Lingering;
    let id = locked.block.id();
    drop(locked);
    keep(vec![id], 0);
}

fn keep(ids: Vec<BlockId>, work: usize) {
    let mut lingering = lock(&LINGERING);
    lingering.extend(ids);
    if !lingering.is_empty() && (work != 0 || NEXT_SWEEP.load(Relaxed) == NEVER) {
        NEXT_SWEEP.store(clock::coarse() + PAUSE_NANOS + PAUSE_NANOS_EACH * work as i64, Relaxed);
    }
}

#[inline]
pub fn sweep_if_due() {
    let due = NEXT_SWEEP.load(Relaxed);
    if due != NEVER && clock::coarse() >= due {
        sweep();
    }
}

/// Frees the lingering blocks that nothing in use leads to.
#[cold]
pub fn sweep() {
    let ids = {
        let mut lingering = lock(&LINGERING);
        NEXT_SWEEP.store(NEVER, Relaxed);
        mem::take(&mut *lingering)
    };
    let mut candidates: FxHashMap<_, Candidate> =
        ids.into_iter().filter_map(look_at).map(|it| (it.id.key(), it)).collect();
    let held: Vec<BlockId> = candidates.values().flat_map(|it| it.holds.iter().copied()).collect();
    for id in &held {
        candidates.entry(id.key()).and_modify(|it| it.outside_holders -= 1);
    }

    // Other threads went on meanwhile. But to reach a block anew they must add a holder to it.
    let has_new_holder = |id: BlockId| id.lock().is_some_and(|it| it.state.has_new_holder);
    let is_reached =
        |it: &&Candidate| it.outside_holders != 0 || it.has_live_token || has_new_holder(it.id);
    let mut pending: Vec<BlockId> =
        candidates.values().filter(is_reached).map(|it| it.id).collect();
    let (mut staying, mut work) = (Vec::new(), 0);
    while let Some(id) = pending.pop() {
        if let Some(reached) = candidates.remove(&id.key()) {
            staying.push(id);
            work += 1 + reached.holds.len();
            pending.extend(reached.holds);
        }
    }
    keep(staying, work);
    for unreached in candidates.into_values() {
        holds::let_go(unreached.id.lock().filter(Locked::is_usable).and_then(Locked::end));
    }
}

fn look_at(id: BlockId) -> Option<Candidate> {
    let mut locked = id.lock().filter(Locked::is_usable)?;
    locked.state.has_new_holder = false;
    let held = |slot: &Slot| match slot {
        Slot::Block(stored) => Some(stored.block),
        Slot::Other(_) => None,
    };
    Some(Candidate {
        id,
        outside_holders: locked.state.holders.into(),
        has_live_token: locked.has_live_token(),
        holds: locked.slots().filter_map(held).collect(),
    })
}
