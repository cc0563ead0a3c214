//! The C runtime's `mem*` functions. Their parameters are plain `Pointer`s, so positions count bytes.

use std::ptr;

use super::{Returned, argument_or_view};
use crate::jvm::Env;
use crate::jvm::error::{Error, Kind, Result};
use crate::memory::checks::{self, Mistake, Source, User};
use crate::memory::pointer::{Pointer, PointerIds, Role};
use crate::memory::{blocks, process, transfer};
use crate::os::c_runtime;
use crate::tables::POINTER;

/// The address of the `size` bytes that argument `index` points to. If `size` is 0, the
/// pointer is not looked at.
#[inline(always)]
pub(super) fn bytes(env: Env, pointer: Option<Pointer>, index: u8, size: i64) -> Result<*mut u8> {
    let role = Role::Argument(index);
    match size {
        1.. => pointer.ok_or_else(|| role.null())?.checked_address(env, 0, size as u64, 1, role),
        0 => Ok(ptr::dangling_mut()),
        _ => Err(Error::new(Kind::IllegalArgument, format!("the size {size} is negative"))),
    }
}

/// As [`bytes`], for argument 0 of a function that writes there.
#[inline(always)]
pub(super) fn target(env: Env, pointer: Option<Pointer>, size: i64) -> Result<*mut u8> {
    let at = bytes(env, pointer, 0, size)?;
    pointer.map_or(Ok(at), |pointer| pointer.writable(env, at, Role::Argument(0)))
}

/// How many of `wanted` bytes a function that stops early may look at, and where they are.
pub(super) fn bytes_up_to(
    env: Env,
    pointer: Option<Pointer>,
    index: u8,
    wanted: i64,
) -> Result<(*mut u8, usize)> {
    let (Some(pointer), true) = (pointer, wanted != 0) else {
        return Ok((bytes(env, pointer, index, (wanted != 0).into())?, 0));
    };
    if let Some(start) =
        PointerIds::look_up(env)?.fields(pointer).try_fast_range(0, wanted as u64, 1)
    {
        return Ok((start, wanted as usize));
    }
    let start = bytes(env, Some(pointer), index, 1)?;
    match checks::inspect(User::Host, env, Source::Pointer(pointer), start as u64, wanted as u64)? {
        Some(Mistake::TooShort { room }) => Ok((start, room as usize)),
        _ => Ok((start, wanted as usize)),
    }
}

/// C lets `size` be too large as long as the byte is found.
pub unsafe fn memchr<'a>(
    env: Env<'a>,
    pointer: Option<Pointer<'a>>,
    byte: i32,
    size: i64,
) -> Returned<'a> {
    let (start, length) = bytes_up_to(env, pointer, 0, size)?;
    // SAFETY: the range is checked where it is known, and is the program's duty elsewhere.
    let found = unsafe { c_runtime::memchr(start.cast(), byte, length) };
    if found.is_null() && length != size as usize {
        bytes(env, pointer, 0, size)?;
    }
    argument_or_view(env, POINTER, found as u64, &[pointer])
}

#[inline]
pub unsafe fn memcmp(env: Env, a: Option<Pointer>, b: Option<Pointer>, size: i64) -> Result<i32> {
    let (a, b) = (bytes(env, a, 0, size)?, bytes(env, b, 1, size)?);
    // SAFETY: both ranges are checked where they are known. Elsewhere the program answers for them.
    Ok(unsafe { c_runtime::memcmp(a.cast(), b.cast(), size as usize) })
}

#[inline]
pub unsafe fn memcpy<'a>(
    env: Env<'a>,
    to: Option<Pointer<'a>>,
    from: Option<Pointer<'a>>,
    size: i64,
) -> Returned<'a> {
    // SAFETY: where their sizes are unknown, the program passes two ranges of `size` bytes.
    unsafe { memmove(env, to, from, size) }.inspect_err(|_| unscale(env, &[to, from], size))
}

#[inline]
pub unsafe fn memmove<'a>(
    env: Env<'a>,
    to: Option<Pointer<'a>>,
    from: Option<Pointer<'a>>,
    size: i64,
) -> Returned<'a> {
    let (target, source) = (target(env, to, size)?, bytes(env, from, 1, size)?);
    process::note_write(size as usize);
    // SAFETY: both ranges are checked where they are known, and may overlap. Elsewhere the program
    // answers for them.
    unsafe { transfer::copy(source, target, size as usize) };
    blocks::copy_holds(source as u64, target as u64, size as u64);
    Ok(to)
}

#[inline]
pub unsafe fn memset<'a>(
    env: Env<'a>,
    to: Option<Pointer<'a>>,
    byte: i32,
    size: i64,
) -> Returned<'a> {
    let target = target(env, to, size).inspect_err(|_| unscale(env, &[to], size))?;
    process::note_write(size as usize);
    // SAFETY: the range is checked where it is known. Elsewhere the program answers for it.
    unsafe { transfer::fill(target, byte as u8, size as usize) };
    Ok(to)
}

/// `Pointer.put` and `Pointer.fill` scale positions to bytes around their call, with no `finally`.
/// This scales them back before an exception skips that.
///
/// Such a call is known by its arguments: every position is a whole number of elements, and `size`
/// reaches from the last pointer's position to its limit.
#[cold]
fn unscale(env: Env, pointers: &[Option<Pointer>], size: i64) {
    // A failure in here has thrown, and that exception then stands in for the caller's.
    let _: Result<()> = (|| {
        env.fail_if_thrown()?;
        let mut unscaled = Vec::new();
        let mut size_from_java = None;
        for pointer in pointers {
            let Some(pointer) = pointer else { return Ok(()) };
            let fields = pointer.fields(env)?;
            let (element, limit) = (fields.sizeof()?.max(1), fields.limit());
            if fields.position() % element != 0 {
                return Ok(());
            }
            let position = fields.position() / element;
            let count = if limit <= 0 { 1 } else { limit.wrapping_sub(position) };
            size_from_java = Some(count.wrapping_mul(element));
            unscaled.push((fields, position));
        }
        if size_from_java == Some(size) {
            unscaled.iter().for_each(|&(fields, position)| fields.set_position(position));
        }
        Ok(())
    })();
}
