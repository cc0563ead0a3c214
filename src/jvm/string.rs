//! Java strings as C strings, always in UTF-8.

use std::ffi::CString;
use std::slice;

use jni::strings::JNIString;

use super::{Env, Object};
use crate::error::Result;

/// A `java.lang.String`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct JavaString(Object);

/// The bytes that [`JavaString::encode`] needs for a string of `length` UTF-16 units: the units
/// themselves, up to three bytes for each, and a NUL.
pub const fn room(length: usize) -> usize {
    5 * length + 1
}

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

    #[inline]
    pub fn length(self, env: Env) -> usize {
        // SAFETY: the object is a `String`.
        unsafe { raw_jni!(env, GetStringLength, self.0.raw()) as usize }
    }

    /// Writes the string and a NUL somewhere in `space`, and returns the bytes before the NUL.
    ///
    /// # Safety
    /// `length` is the string's, and `space` is [`room`] bytes, aligned for `u16`, that live for `'a`.
    #[inline]
    pub unsafe fn encode<'a>(self, env: Env, length: usize, space: *mut u8) -> &'a [u8] {
        // SAFETY: the units fill the first two fifths of the space and their encoding the rest.
        unsafe {
            raw_jni!(env, GetStringRegion, self.0.raw(), 0, length as i32, space.cast());
            let bytes = space.add(2 * length);
            let count = to_utf8(slice::from_raw_parts(space.cast(), length), bytes);
            bytes.add(count).write(0);
            slice::from_raw_parts(bytes, count)
        }
    }

    /// A name, which has no NUL in it.
    pub fn to_string(self, env: Env) -> String {
        self.to_c_string(env).to_string_lossy().into_owned()
    }

    /// The string as C reads it: up to its first NUL.
    pub fn to_c_string(self, env: Env) -> CString {
        let length = self.length(env);
        let mut space = vec![0u16; room(length).div_ceil(2)];
        // SAFETY: the vector is large enough, is aligned for `u16` and outlives `bytes`.
        let bytes = unsafe { self.encode(env, length, space.as_mut_ptr().cast()) };
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        CString::new(text).expect("cut at the first NUL")
    }
}

/// Encodes as `String.getBytes(UTF_8)` does, with `?` for half a surrogate pair, and returns the
/// number of bytes.
///
/// # Safety
/// `to` has room for three bytes a unit.
#[inline]
unsafe fn to_utf8(units: &[u16], to: *mut u8) -> usize {
    // One pass, which the compiler vectorises, finishes an ASCII string.
    let mut all_bits = 0;
    for (index, &unit) in units.iter().enumerate() {
        all_bits |= unit;
        // SAFETY: one byte a unit is within the room.
        unsafe { to.add(index).write(unit as u8) };
    }
    if all_bits < 0x80 {
        return units.len();
    }
    char::decode_utf16(units.iter().copied()).fold(0, |count, character| {
        let mut encoded = [0; 4];
        let encoded = character.unwrap_or('?').encode_utf8(&mut encoded);
        // SAFETY: one unit encodes to at most three bytes, and a pair to four.
        unsafe { to.add(count).copy_from_nonoverlapping(encoded.as_ptr(), encoded.len()) };
        count + encoded.len()
    })
}

#[cfg(test)]
mod tests {
    fn encoded(units: &[u16]) -> Vec<u8> {
        let mut bytes = vec![0; 3 * units.len()];
        // SAFETY: the vector has three bytes a unit.
        let count = unsafe { super::to_utf8(units, bytes.as_mut_ptr()) };
        bytes[..count].to_vec()
    }

    #[test]
    fn encodes_as_java_does() {
        for text in ["", "kernel", "a\0b", "größe", "核函数", "🚀x"] {
            assert_eq!(encoded(&text.encode_utf16().collect::<Vec<_>>()), text.as_bytes());
        }
        assert_eq!(encoded(&[0x61, 0xd800, 0x62]), b"a?b");
    }
}
