//! A callback's C entry point, and how long it lives.
//!
//! An entry that C may still call is never given to another object. C has it for good once it is
//! *kept*, and for one call each time it is *queued*. In either case the entry holds its Java
//! object strongly; otherwise the collector may take the object, and that closes the entry.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Mutex, MutexGuard};

use jni::sys::{_jobject, jobject, jweak};

use super::pool::{self, Code};
use super::prototype::Linked;
use crate::error::Result;
use crate::jvm::{Env, Object};
use crate::lock;
use crate::pointer::Pointer;

/// The atomics are written under the lock, or while the entry is spare, and read without it.
pub struct Entry {
    code: Code,
    /// libffi's closure, unless the entry is compiled in.
    pub closure: Option<usize>,
    linked: AtomicPtr<Linked>,
    /// A weak reference to the object. It is deleted only when a rested entry is reused or freed,
    /// so a call that races with a close never finds it dangling.
    object: AtomicPtr<_jobject>,
    is_callable: AtomicBool,
    is_kept: AtomicBool,
    queued: AtomicUsize,
    state: Mutex<State>,
}

struct State {
    strong: jobject,
    /// Whether the object was closed. It is false again once the entry is spare.
    is_closed: bool,
}

// SAFETY: JNI lets any thread use a global reference.
unsafe impl Send for State {}

impl Entry {
    pub const fn new(code: Code, closure: Option<usize>) -> Self {
        Self {
            code,
            closure,
            linked: AtomicPtr::new(ptr::null_mut()),
            object: AtomicPtr::new(ptr::null_mut()),
            is_callable: AtomicBool::new(false),
            is_kept: AtomicBool::new(false),
            queued: AtomicUsize::new(0),
            state: Mutex::new(State { strong: ptr::null_mut(), is_closed: false }),
        }
    }

    /// An entry that calls `object`, and a weak reference to that object.
    #[inline]
    pub fn open(
        env: Env,
        linked: &'static Linked,
        object: Pointer,
    ) -> Result<(&'static Self, jweak)> {
        let entry = pool::take()?;
        // SAFETY: the reference is live. If the JVM has no room for another, it throws.
        let weak =
            unsafe { Object::or_pending(raw_jni!(env, NewWeakGlobalRef, object.object().raw())) };
        let weak = weak.inspect_err(|_| pool::give_back(env, entry))?;
        entry.replace_object(env, Some(weak));
        entry.linked.store(ptr::from_ref(linked).cast_mut(), Release);
        entry.is_callable.store(true, Release);
        Ok((entry, weak.raw()))
    }

    /// Gives a spare entry another weak reference, or none.
    #[inline]
    pub fn replace_object(&self, env: Env, weak: Option<Object>) {
        let old = self.object.load(Relaxed);
        self.object.store(Object::raw_or_null(weak), Relaxed);
        if !old.is_null() {
            // SAFETY: the reference is the entry's own, and nothing calls a spare entry.
            unsafe { raw_jni!(env, DeleteWeakGlobalRef, old) };
        }
    }

    #[inline]
    pub fn code(&self) -> u64 {
        self.code as usize as u64
    }

    /// The class of the entry's latest object, if it has had one.
    #[inline]
    pub fn linked(&self) -> Option<&'static Linked> {
        // SAFETY: the pointer is null or was a static reference.
        unsafe { self.linked.load(Acquire).as_ref() }
    }

    /// The object to call, unless it was let go.
    #[inline]
    pub fn object(&self) -> Option<Object> {
        let object = self.is_callable.load(Acquire).then(|| self.object.load(Relaxed))?;
        // SAFETY: the reference of a callable entry is live; see the field.
        unsafe { Object::from_raw(object) }
    }

    #[inline]
    pub fn is_queued(&self) -> bool {
        self.queued.load(Relaxed) != 0
    }

    /// C may call the entry at any time from now on.
    #[inline]
    pub fn keep(&self, env: Env) {
        if !self.is_kept.load(Acquire)
            && let Some(_state) = self.hold(env)
        {
            self.is_kept.store(true, Release);
        }
    }

    /// C will call the entry once more. Returns false if it has no object to call.
    pub fn queue(&self, env: Env) -> bool {
        self.hold(env)
            .map(|_state| self.queued.store(self.queued.load(Relaxed) + 1, Relaxed))
            .is_some()
    }

    /// Takes back one [`Entry::queue`], because the call has run or never will.
    pub fn unqueue(&'static self, env: Env) {
        let state = lock(&self.state);
        if let Some(left) = self.queued.load(Relaxed).checked_sub(1) {
            self.queued.store(left, Relaxed);
            self.let_go(env, state);
        }
    }

    /// The object was closed or collected. Calls that are already queued still reach it.
    #[inline]
    pub fn close(&'static self, env: Env) {
        let mut state = lock(&self.state);
        state.is_closed = true;
        self.let_go(env, state);
    }

    /// Keeps the object from the collector, if the entry still has one.
    fn hold(&self, env: Env) -> Option<MutexGuard<'_, State>> {
        let mut state = lock(&self.state);
        let object = self.object()?;
        if state.strong.is_null() {
            // SAFETY: the weak reference is live; the result is null if its object is not.
            state.strong = unsafe { raw_jni!(env, NewGlobalRef, object.raw()) };
        }
        (!state.strong.is_null()).then_some(state)
    }

    /// Releases whatever the entry no longer needs. A kept one stays for good, to report late calls.
    #[inline]
    fn let_go(&'static self, env: Env, mut state: MutexGuard<State>) {
        let is_kept = self.is_kept.load(Relaxed);
        if self.is_queued() || (is_kept && !state.is_closed) {
            return;
        }
        let (is_closed, strong) = (state.is_closed, std::mem::take(&mut state.strong));
        self.is_callable.store(!is_closed, Release);
        state.is_closed &= is_kept;
        drop(state);
        if !strong.is_null() {
            // SAFETY: the reference was the entry's own, and it has it no longer.
            unsafe { raw_jni!(env, DeleteGlobalRef, strong) };
        }
        if is_closed && !is_kept {
            pool::give_back(env, self);
        }
    }
}
