//! Giving a callback to C, for good or for one call.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ferrule_descriptors::{Arg, Function, Passing};

use super::entry::Entry;
use super::pool;
use crate::error::Result;
use crate::jvm::{Env, Lookup};
use crate::{libraries, tables};

/// Whether any callback has ever been queued on a stream.
static HAS_QUEUED: AtomicBool = AtomicBool::new(false);

/// Lets C call `code` at any later time. An address that is not one of ours needs nothing.
#[inline]
pub fn keep(env: Env, code: u64) {
    if code != 0 {
        pool::with_code(code, |entry| entry.keep(env));
    }
}

/// Keeps a call that Java makes through a box from being counted as one that a stream owes.
#[inline]
pub fn expect_direct_call(env: Env, code: u64) {
    if HAS_QUEUED.load(Relaxed) {
        pool::with_code(code, |entry| entry.is_queued() && entry.queue(env));
    }
}

/// The callbacks that one call gives to C.
pub struct Handover {
    queued: Option<&'static Entry>,
}

impl Handover {
    /// # Safety
    /// `words` are the function's lowered arguments.
    pub unsafe fn begin(env: Env, function: &Function, words: &[u64]) -> Result<Self> {
        let mut queued = None;
        for arg in tables::object_args(function) {
            let code = words[usize::from(arg.slot)];
            match arg.passing {
                // SAFETY: a function that queues a callback takes its stream first.
                Passing::CallbackOnce if !unsafe { may_be_captured(function, arg, words[0]) }? => {
                    if !HAS_QUEUED.load(Relaxed) {
                        HAS_QUEUED.store(true, Relaxed);
                    }
                    queued =
                        pool::with_code(code, |entry| entry.queue(env).then_some(entry)).flatten();
                }
                Passing::CallbackKept | Passing::CallbackOnce if !arg.is_indirect => {
                    keep(env, code)
                }
                _ => {}
            }
        }
        Ok(Self { queued })
    }

    /// A callback that C refused will not be called.
    pub fn end(self, env: Env, was_accepted: bool) {
        if !was_accepted && let Some(entry) = self.queued {
            entry.unqueue(env);
        }
    }
}

/// Whether work queued on `stream` goes into a graph, which runs it on every launch.
///
/// # Safety
/// `stream` is what the Java program is passing to the same library as a stream.
unsafe fn may_be_captured(function: &Function, arg: &Arg, stream: u64) -> Result<bool> {
    type IsCapturing = unsafe extern "C" fn(stream: u64, status: *mut i32) -> i32;
    static QUERIES: [Lookup<IsCapturing>; tables::CAPTURE_QUERIES.len()] =
        [const { Lookup::new() }; tables::CAPTURE_QUERIES.len()];

    let row = arg.capture_query as usize;
    let is_capturing = QUERIES[row].get(|| {
        let code = libraries::symbol(
            tables::class(function.class).module(),
            tables::CAPTURE_QUERIES[row],
        )?;
        // SAFETY: the model names only functions of this prototype.
        Ok(unsafe { std::mem::transmute::<*mut c_void, IsCapturing>(code.as_ptr()) })
    })?;
    let mut status = 0;
    // SAFETY: the caller's promise, and the status is a live `int`.
    let error = unsafe { is_capturing(stream, &mut status) };
    Ok(error != 0 || status != 0)
}
