//! Java strings as C strings, always in UTF-8.

use std::ffi::CString;
use std::mem::{self, MaybeUninit};
use std::slice;

use jni::strings::JNIString;

use super::{Env, Object};
use crate::error::Result;

/// A `java.lang.String`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct JavaString(Object);

/// A string is read this many UTF-16 units at a time, so only its encoding needs memory.
const CHUNK: usize = 1024;

/// A new `String`, as a local reference that a native can return.
pub fn new(env: Env, text: &str) -> Result<Object> {
    let text = JNIString::from(text);
    // SAFETY: the text is modified UTF-8 with a NUL, and NewStringUTF throws if it returns null.
    unsafe { Object::or_pending(raw_jni!(env, NewStringUTF, text.as_ptr())) }
}

impl JavaString {
    /// # Safety
    /// `object` is a `String`.
    #[inline]
    pub unsafe fn new(object: Object) -> Self {
        Self(object)
    }

    /// Writes the string and a NUL to memory from `allocate`, and returns the bytes before the NUL.
    ///
    /// # Safety
    /// `allocate(n)` gives `n` writable bytes that live for `'a`.
    #[inline]
    pub unsafe fn encode<'a>(
        self,
        env: Env,
        allocate: impl FnMut(usize) -> Result<*mut u8>,
    ) -> Result<&'a [u8]> {
        // SAFETY: the caller's promise; the object is a `String`, and `encode` reads within it.
        unsafe {
            let string = self.0.raw();
            let read = |start, count, to| {
                raw_jni!(env, GetStringRegion, string, start as i32, count as i32, to)
            };
            encode(raw_jni!(env, GetStringLength, string) as usize, read, allocate)
        }
    }

    /// A name, which has no NUL in it.
    pub fn to_string(self, env: Env) -> String {
        self.to_c_string(env).to_string_lossy().into_owned()
    }

    /// The string as C reads it: up to its first NUL.
    pub fn to_c_string(self, env: Env) -> CString {
        let mut blocks = vec![];
        // SAFETY: each block is kept until `bytes` has been copied.
        let bytes = unsafe { self.encode(env, |size| Ok(new_block(&mut blocks, size))) };
        let bytes = bytes.expect("making a block cannot fail");
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        CString::new(text).expect("cut at the first NUL")
    }
}

fn new_block(blocks: &mut Vec<Vec<u8>>, size: usize) -> *mut u8 {
    let mut block = vec![0; size];
    let start = block.as_mut_ptr();
    blocks.push(block);
    start
}

/// Encodes as `String.getBytes(UTF_8)` does, with `?` for half a surrogate pair. The first block
/// is as long as an ASCII string; any other string moves to a second one.
///
/// # Safety
/// `read(start, count, to)` writes that range of `length` units; `allocate` is as for the method.
#[inline]
unsafe fn encode<'a>(
    length: usize,
    read: impl Fn(usize, usize, *mut u16),
    mut allocate: impl FnMut(usize) -> Result<*mut u8>,
) -> Result<&'a [u8]> {
    let mut chunk = MaybeUninit::<[u16; CHUNK]>::uninit();
    let (mut bytes, mut written, mut start, mut is_ascii) = (allocate(length + 1)?, 0, 0, true);
    // SAFETY: the block has a byte for each unit left, or three once `is_ascii` is false, and a NUL.
    unsafe {
        while start < length {
            let count = CHUNK.min(length - start);
            read(start, count, chunk.as_mut_ptr().cast());
            let units = match slice::from_raw_parts(chunk.as_ptr().cast::<u16>(), count) {
                // The first half of a pair waits for the next chunk.
                [before @ .., 0xd800..0xdc00] if start + count < length => before,
                units => units,
            };
            if narrow(units, bytes.add(written)) {
                written += units.len();
            } else {
                if mem::take(&mut is_ascii) {
                    let larger = allocate(written + 3 * (length - start) + 1)?;
                    larger.copy_from_nonoverlapping(bytes, written);
                    bytes = larger;
                }
                for character in char::decode_utf16(units.iter().copied()) {
                    let character = character.unwrap_or('?');
                    let room = slice::from_raw_parts_mut(bytes.add(written), character.len_utf8());
                    written += character.encode_utf8(room).len();
                }
            }
            start += units.len();
        }
        bytes.add(written).write(0);
        Ok(slice::from_raw_parts(bytes, written))
    }
}

/// Writes each unit's low byte, in one pass that the compiler vectorises, and tells if all were ASCII.
///
/// # Safety
/// `to` has room for a byte a unit.
#[inline]
unsafe fn narrow(units: &[u16], to: *mut u8) -> bool {
    let mut all_bits = 0;
    for (index, &unit) in units.iter().enumerate() {
        all_bits |= unit;
        // SAFETY: the caller's promise.
        unsafe { to.add(index).write(unit as u8) };
    }
    all_bits < 0x80
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(units: &[u16]) -> Vec<u8> {
        let mut blocks = vec![];
        // SAFETY: the ranges lie within the units, and the blocks outlive the result.
        unsafe {
            let read = |start, count, to: *mut u16| to.copy_from(units[start..].as_ptr(), count);
            encode(units.len(), read, |size| Ok(new_block(&mut blocks, size))).unwrap().to_vec()
        }
    }

    #[test]
    fn encodes_as_java_does_wherever_a_chunk_ends() {
        for before in [0, CHUNK - 2, CHUNK - 1, CHUNK, 2 * CHUNK + 1] {
            for middle in ["", "kernel", "a\0b", "größe", "核函数", "🚀x"] {
                for after in [0, CHUNK] {
                    let text = "k".repeat(before) + middle + &"k".repeat(after);
                    assert_eq!(encoded(&text.encode_utf16().collect::<Vec<_>>()), text.as_bytes());
                }
            }
        }
    }

    #[test]
    fn half_a_pair_is_a_question_mark() {
        assert_eq!(encoded(&[0x61, 0xd800, 0x62, 0xdc00, 0xd800]), b"a?b??");
        assert_eq!(encoded(&[0xd800; CHUNK + 1]), [b'?'; CHUNK + 1]);
    }
}
