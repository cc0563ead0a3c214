//! Where entry points come from.
//!
//! The first few hundred are compiled in, which makes an upcall a third cheaper. libffi makes any
//! number more. Both kinds take [`MAX_CALLBACK_ARGS`] words and return one, whatever the callback's
//! prototype: on x86-64 and AArch64 those are the registers of its integers and pointers, and
//! [`upcall`] reads only the ones, and the bits, that the prototype has.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::sync::{LazyLock, Mutex};

use ferrule_descriptors::MAX_CALLBACK_ARGS;
use libffi::middle::{Cif, Type};
use libffi::{low, raw};
use rustc_hash::FxHashMap;

use super::entry::Entry;
use super::upcall::upcall;
use crate::error::{Error, Kind, Result};
use crate::jvm::Env;
use crate::lock;

pub type Code = unsafe extern "C" fn(u64, u64, u64, u64, u64) -> u64;

/// A spare entry rests until this many are newer. That catches a late call through a code address
/// that was copied out of its box where Ferrule could not see it.
const RESTING: usize = 64;
const COMPILED_COUNT: usize = 256;

static COMPILED: [Entry; COMPILED_COUNT] =
    seq_macro::seq!(N in 0..256 { [#(Entry::new(enter::<N>, None),)*] });

static COMPILED_BY_CODE: LazyLock<FxHashMap<u64, &Entry>> =
    LazyLock::new(|| COMPILED.iter().map(|entry| (entry.code(), entry)).collect());
static MADE_BY_CODE: Mutex<BTreeMap<u64, &Entry>> = Mutex::new(BTreeMap::new());

/// Entries that nothing can call any more, oldest first: the compiled ones, and libffi's.
static SPARE: LazyLock<Mutex<[VecDeque<&Entry>; 2]>> =
    LazyLock::new(|| Mutex::new([COMPILED.iter().collect(), VecDeque::new()]));

unsafe extern "C" fn enter<const N: usize>(a: u64, b: u64, c: u64, d: u64, e: u64) -> u64 {
    // SAFETY: C calls a callback with the arguments of its prototype.
    unsafe { upcall(a, b, c, d, e, &COMPILED[N]) }
}

unsafe extern "C" fn enter_from_libffi(
    _: *mut raw::ffi_cif,
    result: *mut c_void,
    args: *mut *mut c_void,
    entry: *mut c_void,
) {
    // SAFETY: libffi passes what `make` told it of: five words, a word for the result, and an entry,
    // which is not freed while C may call it.
    unsafe {
        let [a, b, c, d, e] =
            args.cast::<[*const u64; MAX_CALLBACK_ARGS]>().read().map(|word| *word);
        result.cast::<u64>().write(upcall(a, b, c, d, e, &*entry.cast()));
    }
}

/// An entry that nothing else has.
#[inline]
pub fn take() -> Result<&'static Entry> {
    let rested =
        lock(&SPARE).iter_mut().find(|spare| spare.len() > RESTING).and_then(VecDeque::pop_front);
    rested.map_or_else(make, Ok)
}

#[cold]
fn make() -> Result<&'static Entry> {
    static INTERFACE: LazyLock<usize> = LazyLock::new(|| {
        let words = Cif::new([(); MAX_CALLBACK_ARGS].map(|()| Type::u64()), Type::u64());
        Box::leak(Box::new(words)).as_raw_ptr() as usize
    });
    let no_memory = || Error::new(Kind::OutOfMemory, "cannot allocate an entry point");
    let (closure, code) = low::try_closure_alloc().ok_or_else(no_memory)?;
    // SAFETY: the closure is new, the interface is that of `Code` and is never freed, and the entry
    // lives until `give_back` frees both.
    let (status, entry) = unsafe {
        let entry = Box::into_raw(Box::new(Entry::new(
            std::mem::transmute::<*const c_void, Code>(code.as_ptr()),
            Some(closure as usize),
        )));
        (
            raw::ffi_prep_closure_loc(
                closure,
                *INTERFACE as _,
                Some(enter_from_libffi),
                entry.cast(),
                code.as_mut_ptr(),
            ),
            &*entry,
        )
    };
    assert_eq!(status, raw::ffi_status_FFI_OK, "the interface has the default ABI");
    lock(&MADE_BY_CODE).insert(entry.code(), entry);
    Ok(entry)
}

/// Takes back an entry that neither C nor a box has. libffi's are freed once there are many.
#[inline]
pub fn give_back(env: Env, entry: &'static Entry) {
    let surplus = {
        let spare = &mut lock(&SPARE)[usize::from(entry.closure.is_some())];
        spare.push_back(entry);
        if spare.len() > COMPILED_COUNT { spare.pop_front() } else { None }
    };
    if let Some(entry) = surplus
        && let Some(closure) = entry.closure
    {
        lock(&MADE_BY_CODE).remove(&entry.code());
        entry.replace_object(env, None);
        // SAFETY: `make` boxed the entry, and nothing can reach it or its closure any more.
        unsafe {
            drop(Box::from_raw(std::ptr::from_ref(entry).cast_mut()));
            low::closure_free(closure as _);
        }
    }
}

/// Runs `work` on the entry whose code address that is, if it is one of ours.
#[inline]
pub fn with_code<T>(code: u64, work: impl FnOnce(&'static Entry) -> T) -> Option<T> {
    match COMPILED_BY_CODE.get(&code) {
        Some(entry) => Some(work(entry)),
        // The lock keeps the entry from being freed in the meantime.
        None => lock(&MADE_BY_CODE).get(&code).copied().map(work),
    }
}
