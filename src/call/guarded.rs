//! Temporaries that C may write. Each has a canary behind it, so an overrun becomes an exception.

use ferrule_descriptors::Arg;

use super::scratch::Scratch;
use crate::error::{Error, Kind, Result};
use crate::jvm::Array;
use crate::pointer::Fields;

const CANARY: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;

/// A copy of `count` elements of an array, from index `start` on, that C may write.
pub struct Copy {
    pub arg: &'static Arg,
    pub array: Array,
    pub start: i32,
    pub count: i32,
    pub data: *mut u8,
}

/// A table of one address, which C may replace.
pub struct Table {
    pub arg: &'static Arg,
    pub entry: *mut u64,
    pub before: u64,
    /// The `Pointer` that takes the new address. An array or buffer cannot.
    pub pointer: Option<Fields>,
}

/// A block of `bytes` bytes, with the canary behind it.
#[inline(always)]
pub fn block(scratch: &mut Scratch, bytes: usize) -> Result<*mut u8> {
    let block = scratch.block(bytes)?;
    // SAFETY: the canary goes at the start of the block's slack.
    unsafe { block.add(bytes).cast::<u128>().write_unaligned(CANARY) };
    Ok(block)
}

impl Copy {
    pub fn bytes(&self) -> usize {
        self.array.bytes(self.count)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.array.element == other.array.element
            && self.start < other.start + other.count
            && other.start < self.start + self.count
    }

    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        // SAFETY: the data is a guarded block of that size.
        if unsafe { is_intact(self.data, self.bytes()) } {
            return Ok(());
        }
        Err(overrun(self.arg, self.count, "pass a longer one"))
    }
}

impl Table {
    #[inline(always)]
    fn after(&self) -> u64 {
        // SAFETY: the entry is a block of the call's scratch memory, which outlives `self`.
        unsafe { self.entry.read() }
    }

    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        // SAFETY: the entry is a guarded block of one word.
        if !unsafe { is_intact(self.entry.cast(), size_of::<u64>()) } {
            return Err(overrun(
                self.arg,
                1,
                "pass a PointerPointer that has room for every address",
            ));
        }
        if self.pointer.is_none() && self.after() != self.before {
            return Err(lost_address(self.arg));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn write_back(&self) {
        if let Some(pointer) = self.pointer
            && self.after() != self.before
        {
            let skipped = pointer.position().wrapping_mul(self.arg.size.into());
            pointer.set_address(self.after().wrapping_sub_signed(skipped));
        }
    }
}

/// # Safety
/// `block` is a guarded block of `bytes` bytes.
#[inline(always)]
unsafe fn is_intact(block: *const u8, bytes: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { block.add(bytes).cast::<u128>().read_unaligned() == CANARY }
}

#[cold]
fn overrun(arg: &Arg, length: i32, advice: &str) -> Error {
    let message = format!(
        "the function wrote past the end of argument {}, whose length is {length}; {advice}",
        arg.index
    );
    Error::new(Kind::ArrayIndexOutOfBounds, message)
}

#[cold]
fn lost_address(arg: &Arg) -> Error {
    let (index, title) = (arg.index, arg.element.title());
    let message = format!(
        "the function returned an address in argument {index}, which an array or buffer cannot hold; use the overload that takes a {title}Pointer or a PointerPointer"
    );
    Error::new(Kind::Unsupported, message)
}
