//! The JNI symbols of this CUDA line, and the few pieces that the generated code is made of.
//!
//! The soundness of every generated line rests on the model: it gives each native the Java types
//! of its class file and the C types of its header, and `ferrule-emit` prints nothing else.

use std::ffi::c_void;

use ferrule_records::{ClassId, Element};

use crate::jvm::error::{Error, Kind, Result};
use crate::jvm::string::JavaString;
use crate::jvm::word::{Bool, Word};
use crate::jvm::{Array, Buffer, Env, Object, catch_and_throw};
use crate::memory::pointer::{self, Pointer};
use crate::natives::call::Quick;
use crate::natives::{call, callback, cxx, member};
use crate::tables::{CoreNative, MEMBERS};

/// Exports a static native as a jump to the thunk of its shape, with its row of the function
/// table in place of the class, which no native needs. As plain Rust, the 25,000 of them would
/// take most of the build.
macro_rules! export {
    ($symbol:ident, $thunk:ident, $row:literal) => {
        // By default each would have a section of its own, which is too many for MinGW's linker.
        // SAFETY: the thunk has this native's signature, with a row in place of the class.
        #[unsafe(link_section = ".text")]
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $symbol() {
            jump_with_number!($thunk, $row);
        }
    };
}

/// Argument `slot` of a call, as a scalar or a pointer.
///
/// # Safety
/// `words` has that slot.
#[inline(always)]
unsafe fn arg<T: Word>(words: *const u64, slot: usize) -> T {
    // SAFETY: `words` has that slot.
    T::from_word(unsafe { *words.add(slot) })
}

/// A copy of the struct that argument `slot` points to.
///
/// # Safety
/// The slot holds the address of `SIZE` bytes that are a valid `T`.
#[inline(always)]
unsafe fn by_value<T: Copy, const SIZE: usize>(words: *const u64, slot: usize) -> T {
    const { assert!(size_of::<T>() == SIZE, "the Rust type is not the size of the C type") };
    // SAFETY: the slot holds the address of a `T`, which is read whatever its alignment.
    unsafe { arg::<*mut c_void>(words, slot).cast::<T>().read_unaligned() }
}

/// The address of the struct that argument `slot` points to, which is aligned and not null.
///
/// Java may pass one struct twice, so a caller makes a reference of it only if it has no other.
///
/// # Safety
/// `words` has that slot.
#[inline(always)]
unsafe fn by_reference<T>(words: *const u64, slot: usize) -> Result<*mut T> {
    // SAFETY: `words` has that slot.
    let address = unsafe { arg::<*mut c_void>(words, slot) }.cast::<T>();
    let is_usable = address.is_aligned() && !address.is_null();
    if is_usable { Ok(address) } else { Err(unusable(slot, address.cast())) }
}

#[cold]
fn unusable(slot: usize, address: *const c_void) -> Error {
    if address.is_null() {
        // Only an array or a buffer gets this far, and only in a static native.
        return Error::new(Kind::NullPointer, format!("argument {slot} is null"));
    }
    Error::new(
        Kind::IllegalArgument,
        format!("the address {address:p} is not aligned for its type"),
    )
}

/// Stores a struct result.
///
/// # Safety
/// The slot holds the address of `SIZE` writable bytes.
#[inline(always)]
unsafe fn store<T, const SIZE: usize>(words: *const u64, slot: usize, value: T) -> u64 {
    const { assert!(size_of::<T>() == SIZE, "the Rust type is not the size of the C type") };
    // SAFETY: the slot holds the address of room for a `T`, which is written whatever its
    // alignment.
    unsafe { arg::<*mut c_void>(words, slot).cast::<T>().write_unaligned(value) };
    0
}

/// The address in a reference or pointer that a Rust function returned.
#[inline(always)]
fn address_of<T>(result: *const T) -> u64 {
    result as u64
}

pub use generated::core_natives;

#[allow(
    non_snake_case,
    unsafe_op_in_unsafe_fn,
    unused,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/exports.rs"));
}
