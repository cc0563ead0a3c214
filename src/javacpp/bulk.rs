//! Copies between a typed pointer and a range of a Java array.

use super::{Returned, process};
use crate::error::{Error, Kind, Result};
use crate::jvm::{Array, Env};
use crate::pointer::{Pointer, Role};

#[inline(always)]
pub unsafe fn get(
    env: Env,
    this: Pointer,
    array: Option<Array>,
    offset: i32,
    length: i32,
) -> Returned {
    if let Some((array, memory)) = locate(env, this, array, offset, length)? {
        // SAFETY: the array's range is checked; the memory's is too, or is the program's duty.
        unsafe { array.write(env, offset, length, memory) }?;
    }
    Ok(Some(this))
}

#[inline(always)]
pub unsafe fn put(
    env: Env,
    this: Pointer,
    array: Option<Array>,
    offset: i32,
    length: i32,
) -> Returned {
    if let Some((array, memory)) = locate(env, this, array, offset, length)? {
        process::note_write(array.bytes(length));
        // SAFETY: as in `get`.
        unsafe { array.read(env, offset, length, memory) }?;
    }
    Ok(Some(this))
}

/// Both ends of the copy, or nothing if it is empty.
#[inline(always)]
fn locate(
    env: Env,
    this: Pointer,
    array: Option<Array>,
    offset: i32,
    length: i32,
) -> Result<Option<(Array, *mut u8)>> {
    if length == 0 {
        return this.reach(env, 0, 0, 1, Role::This).map(|_| None);
    }
    let array =
        array.ok_or_else(|| Error::new(Kind::NullPointer, "argument 0, the array, is null"))?;
    let available = array.length(env);
    if offset < 0 || length < 0 || length > available - offset {
        return Err(bad_range(offset, length, available));
    }
    Ok(Some((array, this.reach(env, 0, length as u64, array.element.size() as u64, Role::This)?)))
}

#[cold]
fn bad_range(offset: i32, length: i32, available: i32) -> Error {
    let message =
        format!("offset {offset} and length {length} do not fit an array of length {available}");
    Error::new(Kind::ArrayIndexOutOfBounds, message)
}
