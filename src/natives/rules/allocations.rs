//! CUDA's allocators and frees, which keep the record of its blocks up to date.

use crate::cuda::driver;
use crate::jvm::error::Result;
use crate::memory::blocks::{self, Kind};
use crate::memory::cuda_blocks::{self, CudaBlock};
use crate::natives::call::{Call, Slot};
use crate::natives::leaks;

/// The call stores the address of a block whose size is the product of `factors`.
pub fn linear(call: &mut Call, kind: Kind, address: Slot, factors: &[Slot]) -> Result<u64> {
    allocate(call, kind, |call, _| {
        let size = product(factors.iter().map(|slot| call.word(*slot)));
        // SAFETY: the function has stored an address there.
        Some((unsafe { call.read(address) }?, size?))
    })
}

/// The call stores the address of `height` rows of device memory, and their pitch.
pub fn pitched(call: &mut Call, address: Slot, pitch: Slot, height: Slot) -> Result<u64> {
    allocate(call, Kind::Device, |call, _| {
        // SAFETY: the function has stored an address and a `size_t` there.
        let (address, pitch) = unsafe { (call.read(address)?, call.read(pitch)?) };
        Some((address, product([pitch, call.word(height)])?))
    })
}

/// The call fills in a pitched pointer for device memory of that extent.
pub fn volume(call: &mut Call, pointer: Slot, extent: Slot) -> Result<u64> {
    allocate(call, Kind::Device, |call, _| {
        // SAFETY: the two structs begin with these fields, each of which is a word.
        let ([address, pitch], [_width, height, depth]): ([u64; 2], [u64; 3]) =
            unsafe { (call.read(pointer)?, call.read(extent)?) };
        Some((address, product([pitch, height, depth])?))
    })
}

/// The call returns `height` rows of device memory, and stores their pitch as an `int`.
pub fn image(call: &mut Call, pitch: Slot, height: Slot) -> Result<u64> {
    allocate(call, Kind::Device, |call, address| {
        // SAFETY: the function has stored an `int` there.
        let pitch: u32 = unsafe { call.read(pitch) }?;
        Some((address, product([pitch.into(), call.word(height)])?))
    })
}

/// The call returns device memory for `count` elements of `bits` each.
pub fn signal(call: &mut Call, count: Slot, bits: u64) -> Result<u64> {
    allocate(call, Kind::Device, |call, address| {
        Some((address, product([call.word(count), bits / 8])?))
    })
}

fn product(factors: impl IntoIterator<Item = u64>) -> Option<u64> {
    factors.into_iter().try_fold(1, u64::checked_mul)
}

/// `block` is given the result of a call that has succeeded, and finds the address and the size.
fn allocate(
    call: &mut Call,
    kind: Kind,
    block: impl FnOnce(&Call, u64) -> Option<(u64, u64)>,
) -> Result<u64> {
    let result = call.proceed()?;
    if call.has_succeeded(result)
        && let Some((address @ 1.., size @ 1..)) = block(call, result)
        && address.checked_add(size).is_some()
    {
        cuda_blocks::add(CudaBlock { address, size, kind, site: leaks::site(call.env) });
    }
    Ok(result)
}

/// The call frees the block at that address.
pub fn free(call: &mut Call, address: Slot) -> Result<u64> {
    // Taken out first, since another thread may get the same address as soon as this one is free.
    let Some(block) = cuda_blocks::remove(call.word(address)) else { return call.proceed() };
    let result = call.proceed();
    if !result.as_ref().is_ok_and(|status| call.has_succeeded(*status)) {
        cuda_blocks::add(block);
    } else if let Some(pointer) = call.pointer(address).filter(|_| block.kind != Kind::Device) {
        blocks::note_freed_through(call.env, block.address, pointer.object())?;
    }
    result
}

/// The call may destroy a context, and with it some blocks. Only the driver knows which: it counts
/// the users of a primary context, and memory from a pool belongs to no context.
pub fn forget_destroyed(call: &mut Call) -> Result<u64> {
    let result = call.proceed();
    for block in cuda_blocks::live() {
        if !driver::knows_memory_at(block.address) {
            cuda_blocks::remove(block.address);
        }
    }
    result
}
