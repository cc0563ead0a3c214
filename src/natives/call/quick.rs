//! The short way through a call whose objects only give an address, apart from at most one output.
//!
//! A thunk inlines these with constant strides, so it is little more than the JVM's field reads
//! and a jump. Before the call none of them throws: at anything unusual they give up, with nothing
//! changed, and the thunk starts again on the full path.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::Ordering;

use ferrule_records::Element;

use super::guarded::{ArrayCopy, JavaSide, OutPointer, Output, SLACK};
use super::lift::Destination;
use super::{CODE, Caller, exceptions, method_of};
use crate::cold_path;
use crate::jvm::error::Error;
use crate::jvm::{Array, Buffer, Env, Object, catch_and_throw};
use crate::memory::pointer::{Pointer, PointerIds};
use crate::natives::{callback, hints};
use crate::tables::FUNCTIONS;

/// The most bytes of an array that are copied to the stack.
const SMALL_ARRAY: usize = 2032;

/// Room on the stack for one temporary.
type Block = MaybeUninit<[u128; (SMALL_ARRAY + SLACK) / size_of::<u128>()]>;

#[derive(Clone, Copy)]
pub struct Quick<'a> {
    env: Env<'a>,
    ids: PointerIds<'a>,
    id: u32,
    code: *mut c_void,
}

impl<'a> Quick<'a> {
    /// There is none until the full path has called the function once.
    ///
    /// # Safety
    /// `id` is a row of the function out.
    #[inline(always)]
    pub unsafe fn of(env: Env<'a>, id: u32) -> Option<Self> {
        // SAFETY: `id` is a row of the function table, which is as long as `CODE`.
        let code = unsafe { CODE.get_unchecked(id as usize) }.load(Ordering::Acquire);
        if code.is_null() {
            cold_path();
            return None;
        }
        // SAFETY: the full path looks the ids up before it stores any code.
        let ids = unsafe { PointerIds::assume_ready(env) };
        Some(Self { env, ids, id, code })
    }

    /// For the native `call` of a callback class. Nothing may give up after this.
    ///
    /// # Safety
    /// `this` is a `FunctionPointer`.
    #[inline(always)]
    pub unsafe fn through_box(self, this: Pointer<'a>) -> Option<Self> {
        // SAFETY: a `FunctionPointer`'s address is NULL or that of a box.
        let code = unsafe { callback::code_in(self.ids.fields(this).address()) };
        (code != 0).then(|| {
            callback::expect_direct_call(self.env, code);
            Self { code: code as _, ..self }
        })
    }

    /// A `Pointer`'s effective address.
    ///
    /// # Safety
    /// `word` is zero or a live reference to a `Pointer`.
    #[inline(always)]
    pub unsafe fn address(self, word: u64, stride: u32) -> Option<u64> {
        // SAFETY: `word` is zero or a live reference to a `Pointer`.
        let Some(pointer) = (unsafe { Pointer::from_word(word) }) else {
            cold_path();
            return Some(0);
        };
        self.ids.fields(pointer).try_fast_address(stride).ok()
    }

    /// The address at a direct buffer's position.
    ///
    /// # Safety
    /// `word` is zero or a live reference to a buffer whose elements have that size.
    #[inline(always)]
    pub unsafe fn buffer(self, word: u64, size: u32) -> Option<u64> {
        // SAFETY: `word` is zero or a live reference to a buffer.
        match unsafe { Object::from_raw(word as _).map(|object| Buffer::new(object)) } {
            Some(buffer) => buffer.try_fast_address(self.env, size),
            None => Some(0),
        }
    }

    /// The address of a struct that is read.
    ///
    /// # Safety
    /// As for [`Quick::address`].
    #[inline(always)]
    pub unsafe fn reference(self, word: u64, size: u32) -> Option<u64> {
        // SAFETY: `word` is zero or a live reference to a `Pointer`.
        let pointer = unsafe { Pointer::from_word(word) }?;
        self.ids.fields(pointer).try_fast_value(size).map(|at| at.as_ptr() as u64)
    }

    /// Calls a C function, which can neither fail nor panic, for a primitive.
    ///
    /// # Safety
    /// `words` and `caller` are the function's, and the words are lowered.
    #[inline(always)]
    pub unsafe fn call<const N: usize>(self, words: &[u64; N], caller: Caller) -> u64 {
        // SAFETY: the caller's promise is all that either way needs.
        unsafe {
            if exceptions::may_be_on() {
                // With a copy here, the other way keeps the words in registers and ends in a jump.
                return self.call_watched(&{ *words }, caller);
            }
            self.call_plainly(words, caller)
        }
    }

    /// # Safety
    /// As for [`Quick::call`].
    #[inline(always)]
    unsafe fn call_plainly(self, words: &[u64], caller: Caller) -> u64 {
        // SAFETY: `words` are lowered, and `caller` has the prototype of this function's code.
        unsafe { caller(self.code, words.as_ptr()) }.unwrap_or(0)
    }

    /// Calls anything for a primitive, and throws a failing status if that is wanted.
    ///
    /// # Safety
    /// As for [`Quick::call`].
    #[inline(never)]
    pub unsafe fn call_watched(self, words: &[u64], caller: Caller) -> u64 {
        // SAFETY: `words` and `caller` are this function's, and it then has returned `result`.
        unsafe {
            let result = self.call_guarded(words, caller);
            self.watch(words, result);
            result
        }
    }

    /// # Safety
    /// The function has just returned `result` for `words`.
    #[inline(always)]
    unsafe fn watch(self, words: &[u64], result: u64) {
        // Zero is success in every status.
        let needs_a_look =
            || result != 0 || hints::reading(&FUNCTIONS[self.id as usize]).takes_notes;
        if exceptions::may_be_on() && needs_a_look() {
            // SAFETY: the caller's promise.
            unsafe { throw_if_failed(self.env, self.id, words, result) }
        }
    }

    /// As [`Quick::call`], but word `slot` is Java parameter `index`, a small array. It gives up
    /// unless `allows` accepts the words and the array's copy.
    ///
    /// # Safety
    /// As for [`Quick::call`], and that word is zero or a live reference to an array of `element`.
    #[inline(always)]
    pub unsafe fn call_with_array(
        self,
        (slot, index): (usize, u8),
        element: Element,
        is_written: bool,
        allows: impl FnOnce(&[u64], Option<*const [u8]>) -> bool,
        words: &mut [u64],
        caller: Caller,
    ) -> Option<u64> {
        let mut block = Block::uninit();
        // SAFETY: the word is an array of `element`, the others are lowered, and the block has room
        // for a small array and the slack.
        unsafe {
            let array = Array::new(Object::from_raw(words[slot] as _)?, element);
            let count = array.length(self.env);
            if array.bytes(count) > SMALL_ARRAY {
                return None;
            }
            let copy = ArrayCopy::new(self.env, index, array, 0, count, block.as_mut_ptr().cast());
            words[slot] = copy.data as u64;
            if !allows(words, Some(ptr::slice_from_raw_parts(copy.data, array.bytes(count)))) {
                return None;
            }
            let result = self.call_plainly(words, caller);
            if is_written {
                self.write_back(&copy);
            }
            self.watch(words, result);
            Some(result)
        }
    }

    /// As [`Quick::call`], but word `slot` is Java parameter `index`, a `@ByPtrPtr` pointer.
    ///
    /// # Safety
    /// As for [`Quick::call`], and that word is zero or a live reference to a `Pointer`.
    #[inline(always)]
    pub unsafe fn call_with_table(
        self,
        (slot, index): (usize, u8),
        stride: u32,
        words: &mut [u64],
        caller: Caller,
    ) -> Option<u64> {
        let mut block = Block::uninit();
        // SAFETY: the word is a `Pointer`, the others are lowered, and the block is aligned and has
        // room for the slack.
        unsafe {
            let fields = self.ids.fields(Pointer::from_word(words[slot])?);
            let (java, before) =
                (JavaSide::Pointer(fields, stride), fields.try_fast_address(stride).ok()?);
            words[slot] = block.as_mut_ptr() as u64;
            let table = OutPointer::new(index, java, before, words[slot] as _);
            let result = self.call_plainly(words, caller);
            self.write_back(&table);
            self.watch(words, result);
            Some(result)
        }
    }

    /// Nothing here can panic, so there is no panic to catch.
    #[inline(always)]
    fn write_back(self, output: &impl Output) {
        let written = callback::with_exception_aside(
            self.env,
            #[inline(always)]
            || output.verify().map(|()| output.write_back(self.env)),
        );
        if let Err(error) = written {
            throw(self.env, self.id, error);
        }
    }

    /// Calls Rust or C++ for a primitive.
    ///
    /// # Safety
    /// As for [`Quick::call`].
    #[inline(always)]
    pub unsafe fn call_guarded(self, words: &[u64], caller: Caller) -> u64 {
        // SAFETY: `words` are lowered, and `caller` is this function's.
        catch_and_throw(
            self.env,
            move || method_of(self.id),
            || unsafe { caller(self.code, words.as_ptr()) },
        )
    }

    /// Calls an assignment operator, which returns its first argument, the receiver.
    ///
    /// # Safety
    /// As for [`Quick::call`].
    #[inline(always)]
    pub unsafe fn call_for_receiver(self, this: Pointer, words: &[u64], caller: Caller) -> u64 {
        // SAFETY: `words` are lowered, and `caller` is this function's.
        match unsafe { self.call_guarded(words, caller) } {
            0 => 0,
            result if result == words[0] => Pointer::word(Some(this)),
            // SAFETY: this caller only hands back its one word.
            result => unsafe { self.call_and_lift(Some(this), &mut [result], |_, word| Ok(*word)) },
        }
    }

    /// Calls anything for an object.
    ///
    /// # Safety
    /// As for [`Quick::call`], and `this` is the receiver of an instance method.
    #[inline(never)]
    pub unsafe fn call_and_lift(
        self,
        this: Option<Pointer>,
        words: &mut [u64],
        caller: Caller,
    ) -> u64 {
        let Self { env, id, code, .. } = self;
        catch_and_throw(
            env,
            move || method_of(id),
            || {
                let function = &FUNCTIONS[id as usize];
                let destination = Destination::prepare(function, words)?;
                // SAFETY: `words` are lowered, the last is where a struct goes, and `caller` is
                // this function's.
                let result = unsafe { caller(code, words.as_ptr()) };
                callback::with_exception_aside(env, || Ok(()))?;
                let result = result?;
                if exceptions::may_be_on() {
                    // SAFETY: the function has just returned `result`.
                    unsafe { exceptions::throw_if_failed(env, function, words, result) }?;
                }
                destination.lift(env, function, this, result)
            },
        )
    }
}

#[cold]
#[inline(never)]
fn throw(env: Env, id: u32, error: Error) {
    catch_and_throw(env, || method_of(id), || Err(error))
}

/// # Safety
/// Row `id` has just returned `result` for `words`.
#[cold]
#[inline(never)]
unsafe fn throw_if_failed(env: Env, id: u32, words: &[u64], result: u64) {
    // SAFETY: the caller's promise.
    let throw =
        || unsafe { exceptions::throw_if_failed(env, &FUNCTIONS[id as usize], words, result) };
    catch_and_throw(env, || method_of(id), throw);
}
