//! A callback's C entry point, and how long it lives.
//!
//! An entry that C may still call is never given to another object. C has it for good once it is
//! *kept*, and for one call each time it is *queued*. In either case the entry holds its Java
//! object strongly; otherwise the collector may take the object, and that closes the entry.

use std::collections::HashMap;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use jni::sys::{jobject, jweak};
use libffi::{low, raw};

use super::{Prototype, upcall};
use crate::error::{Error, Kind, Result};
use crate::jvm::{Env, Object};
use crate::pointer::Pointer;

/// A spare entry rests until this many of its class are newer. That catches a late call through a
/// code address that was copied out of its box where Ferrule could not see it.
const RESTING: usize = 64;
/// Spare entries beyond this many of a class go back to libffi.
const MAX_SPARE: usize = 256;

/// Every entry that may be open, by its code address.
static BY_CODE: LazyLock<Mutex<HashMap<u64, &'static Entry>>> = LazyLock::new(Mutex::default);
/// The calls that all entries together are waiting for.
static QUEUED: AtomicUsize = AtomicUsize::new(0);

pub struct Entry {
    pub prototype: &'static Prototype,
    closure: *mut low::ffi_closure,
    code: u64,
    state: Mutex<State>,
}

struct State {
    /// Null once the object is let go.
    weak: jweak,
    strong: jobject,
    queued: usize,
    is_kept: bool,
    is_open: bool,
}

// SAFETY: global references may be used on any thread, and the closure is only ever freed.
unsafe impl Sync for Entry {}

/// No critical section here can panic halfway through an update.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn any_is_queued() -> bool {
    QUEUED.load(Relaxed) != 0
}

impl Entry {
    /// An entry that calls `object`, and a weak reference to that object.
    pub fn open(
        env: Env,
        prototype: &'static Prototype,
        object: Pointer,
    ) -> Result<(&'static Self, jweak)> {
        let rested = {
            let mut spare = lock(&prototype.spare);
            if spare.len() > RESTING { spare.pop_front() } else { None }
        };
        let entry = rested.map_or_else(|| Self::create(env, prototype), Ok)?;
        // SAFETY: the reference is live. If the JVM has no room for another, it throws.
        let weak =
            unsafe { Object::or_pending(raw_jni!(env, NewWeakGlobalRef, object.object().raw())) }?
                .raw();
        *lock(&entry.state) = State { weak, is_open: true, ..State::UNUSED };
        Ok((entry, weak))
    }

    #[cold]
    fn create(env: Env, prototype: &'static Prototype) -> Result<&'static Self> {
        let cif = prototype.linked(env)?.cif.as_raw_ptr();
        let no_memory = || Error::new(Kind::OutOfMemory, "cannot allocate an entry point");
        let (closure, code) = low::try_closure_alloc().ok_or_else(no_memory)?;
        let entry = Self {
            prototype,
            closure,
            code: code.as_ptr() as u64,
            state: Mutex::new(State::UNUSED),
        };
        let entry = Box::into_raw(Box::new(entry));
        // SAFETY: the closure is new, the interface is static, and the entry lives until `destroy`.
        let (status, entry) = unsafe {
            (
                raw::ffi_prep_closure_loc(
                    closure,
                    cif,
                    Some(upcall::enter),
                    entry.cast(),
                    code.as_mut_ptr(),
                ),
                &*entry,
            )
        };
        assert_eq!(status, raw::ffi_status_FFI_OK, "the interface has the default ABI");
        lock(&BY_CODE).insert(entry.code, entry);
        Ok(entry)
    }

    /// Runs `work` on the entry whose code address that is, if it is one of ours.
    pub fn with_code(code: u64, work: impl FnOnce(&'static Self)) {
        // The lock keeps `destroy` away in the meantime.
        if let Some(entry) = lock(&BY_CODE).get(&code) {
            work(entry);
        }
    }

    pub fn code(&self) -> u64 {
        self.code
    }

    /// C may call the entry at any time from now on. Returns false if it has no object to call.
    pub fn keep(&self, env: Env) -> bool {
        let mut state = lock(&self.state);
        state.is_kept |= state.hold(env);
        state.is_kept
    }

    /// C will call the entry once more. Returns false if it has no object to call.
    pub fn queue(&self, env: Env) -> bool {
        let mut state = lock(&self.state);
        let is_held = state.hold(env);
        if is_held {
            state.queued += 1;
            QUEUED.fetch_add(1, Relaxed);
        }
        is_held
    }

    /// Takes back one [`Entry::queue`].
    pub fn unqueue(&'static self, env: Env) {
        self.count_call(env, lock(&self.state));
    }

    /// Counts a call from C, and returns a local reference to the object unless it is gone.
    #[inline]
    pub fn called(&'static self, env: Env) -> Option<Object> {
        let state = lock(&self.state);
        // SAFETY: the reference is null or a weak one that the lock keeps live.
        let object = unsafe { Object::from_raw(raw_jni!(env, NewLocalRef, state.weak)) };
        self.count_call(env, state);
        object
    }

    /// The object was closed or collected. Calls that are already queued still reach it.
    pub fn close(&'static self, env: Env) {
        let mut state = lock(&self.state);
        state.is_open = false;
        self.let_go(env, state);
    }

    #[inline]
    fn count_call(&'static self, env: Env, mut state: MutexGuard<State>) {
        if state.queued > 0 {
            state.queued -= 1;
            QUEUED.fetch_sub(1, Relaxed);
            self.let_go(env, state);
        }
    }

    /// Releases whatever the entry no longer needs.
    fn let_go(&'static self, env: Env, mut state: MutexGuard<State>) {
        if state.queued > 0 || (state.is_open && state.is_kept) {
            return;
        }
        // SAFETY: each reference is the entry's own, and is nulled under the lock as it is deleted.
        unsafe {
            if !state.strong.is_null() {
                raw_jni!(env, DeleteGlobalRef, std::mem::take(&mut state.strong));
            }
            if state.is_open {
                return;
            }
            raw_jni!(env, DeleteWeakGlobalRef, std::mem::take(&mut state.weak));
        }
        let is_kept = state.is_kept;
        drop(state);
        if is_kept {
            // The entry stays for good, to report a late call.
            lock(&BY_CODE).remove(&self.code);
            return;
        }
        let mut spare = lock(&self.prototype.spare);
        spare.push_back(self);
        if spare.len() > MAX_SPARE
            && let Some(oldest) = spare.pop_front()
        {
            drop(spare);
            // SAFETY: it was spare, and is now out of the list.
            unsafe { Self::destroy(oldest) };
        }
    }

    /// # Safety
    /// Neither C nor a box nor the spare list has the entry.
    unsafe fn destroy(entry: *const Self) {
        // SAFETY: `create` boxed the entry; once out of the map, nothing can reach it.
        unsafe {
            lock(&BY_CODE).remove(&(*entry).code);
            low::closure_free(Box::from_raw(entry.cast_mut()).closure);
        }
    }
}

impl State {
    const UNUSED: Self = Self {
        weak: ptr::null_mut(),
        strong: ptr::null_mut(),
        queued: 0,
        is_kept: false,
        is_open: false,
    };

    /// Keeps the object from the collector. Returns false if the entry has none.
    fn hold(&mut self, env: Env) -> bool {
        if self.strong.is_null() && !self.weak.is_null() {
            // SAFETY: the weak reference is live; the result is null if its object is not.
            self.strong = unsafe { raw_jni!(env, NewGlobalRef, self.weak) };
        }
        !self.weak.is_null()
    }
}
