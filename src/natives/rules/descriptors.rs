//! Checks of copies that a struct describes.
//!
//! Each struct is read as words, in the header's order. An enum is the low half of its word.

use super::inspection::{Checked, Inspection, Words};
use super::launches;
use super::lengths::Layout;
use crate::cuda::driver;
use crate::cuda::kernels::Api;
use crate::memory::checks::User;
use crate::natives::call::Slot;

/// `CUmemorytype`
const HOST: u32 = 1;
const UNIFIED: u32 = 4;

/// `CUmemcpy3DOperandType`
const POINTER_OPERAND: u32 = 1;
const ARRAY_OPERAND: u32 = 2;

/// `CUgraphNodeType`
const KERNEL_NODE: u32 = 0;
const COPY_NODE: u32 = 1;

const DRIVER_3D_WORDS: u64 = 25;
/// Up to the extent. The direction that follows does not matter.
const RUNTIME_3D_WORDS: u64 = 19;

/// `CUDA_MEMCPY2D`
pub fn driver_2d(call: &Inspection, copy: Slot) -> Checked {
    let copy = call.words(call.address(copy), 16)?;
    let [width, height] = copy.array(14);
    for (first, names) in [(0, ["srcHost", "srcDevice"]), (7, ["dstHost", "dstDevice"])] {
        let [x, y, _kind, _host, _device, _array, pitch] = copy.array(first);
        let bytes = Layout { pitch, rows: 0 }.reach([x, y, 0], [width, height, 1]);
        driver_side(call, copy.part(first + 2, 3), names, bytes)?;
    }
    Ok(())
}

/// `CUDA_MEMCPY3D`, or `CUDA_MEMCPY3D_PEER`, which has contexts in the reserved members.
pub fn driver_3d(call: &Inspection, copy: Slot) -> Checked {
    driver_volume(call, call.words(call.address(copy), DRIVER_3D_WORDS)?)
}

fn driver_volume(call: &Inspection, copy: Words) -> Checked {
    for (first, names) in [(0, ["srcHost", "srcDevice"]), (11, ["dstHost", "dstDevice"])] {
        let [x, y, z, _level, _kind, _host, _device, _array, _, pitch, rows] = copy.array(first);
        let bytes = Layout { pitch, rows }.reach([x, y, z], copy.array(22));
        driver_side(call, copy.part(first + 4, 3), names, bytes)?;
    }
    Ok(())
}

/// `side` is a memory type and then the two addresses, of which C uses at most one.
#[inline(always)]
fn driver_side(
    call: &Inspection,
    side: Words,
    [host, device]: [&'static str; 2],
    bytes: u64,
) -> Checked {
    match side.get(0) as u32 {
        HOST => call.require(User::Any, side.member(1, host), bytes),
        UNIFIED => call.require(User::Any, side.member(2, device), bytes),
        _ => Ok(()),
    }
}

/// `cudaMemcpy3DParms`
pub fn runtime_3d(call: &Inspection, copy: Slot) -> Checked {
    runtime_volume(call, call.words(call.address(copy), RUNTIME_3D_WORDS)?, 8)
}

/// `cudaMemcpy3DPeerParms`, in which each side ends with its device.
pub fn runtime_peer(call: &Inspection, copy: Slot) -> Checked {
    runtime_volume(call, call.words(call.address(copy), RUNTIME_3D_WORDS + 2)?, 9)
}

fn runtime_volume(call: &Inspection, copy: Words, side_words: u64) -> Checked {
    let [width, height, depth] = copy.array(2 * side_words);
    for (first, other, name) in [(0, side_words, "srcPtr"), (side_words, 0, "dstPtr")] {
        let [array, x, y, z, pointer, pitch, _width, rows] = copy.array(first);
        if array == 0 && pointer != 0 {
            let width = width.saturating_mul(element_size(call, copy.get(other))?);
            let bytes = Layout { pitch, rows }.reach([x, y, z], [width, height, depth]);
            call.require(User::Any, copy.member(first + 4, name), bytes)?;
        }
    }
    Ok(())
}

/// `count` of `CUDA_MEMCPY3D_BATCH_OP` or `cudaMemcpy3DBatchOp`, which are alike; else one.
#[allow(dead_code, reason = "CUDA 12.6 has no such copy")]
pub fn batch_3d(call: &Inspection, copies: Slot, count: Option<Slot>) -> Checked {
    const COPY_WORDS: u64 = 14;
    let count = count.map_or(1, |count| call.word(count));
    let copies = call.words(call.address(copies), count.saturating_mul(COPY_WORDS))?;
    for copy in (0..count).map(|index| copies.part(index * COPY_WORDS, COPY_WORDS)) {
        let extent @ [width, height, _] = copy.array(10);
        for (first, other, name) in [(0, 5, "a copy's src"), (5, 0, "a copy's dst")] {
            let [kind, _pointer, pitch, rows] = copy.array(first);
            if kind as u32 != POINTER_OPERAND {
                continue;
            }
            let [other_kind, other] = copy.array(other);
            let array = if other_kind as u32 == ARRAY_OPERAND { other } else { 0 };
            // All of these count elements, and zero stands for no padding.
            let layout = Layout { pitch: pitch.max(width), rows: rows.max(height) };
            let bytes = layout.reach([0; 3], extent).saturating_mul(element_size(call, array)?);
            call.require(User::Any, copy.member(first + 1, name), bytes)?;
        }
    }
    Ok(())
}

/// The unit of a copy's width: an element of the array on its other side, if there is one.
#[inline(always)]
fn element_size(call: &Inspection, array: u64) -> Checked<u64> {
    if array == 0 {
        return Ok(1);
    }
    call.leave_quick_path()?;
    // SAFETY: the program is about to give this array to the driver.
    Ok(unsafe { driver::array_element_size(array) }.unwrap_or(1))
}

/// `CUgraphNodeParams` or `cudaGraphNodeParams`: a type, and two words on, that type's struct.
pub fn node(call: &Inspection, api: Api, node: Slot) -> Checked {
    let node = call.address(node);
    let part = |first, count| Checked::Ok(call.words(node, first + count)?.part(first, count));
    match (call.int(node)? as u32, api) {
        (KERNEL_NODE, _) => launches::described(call, api, part(2, launches::node_words(api))?),
        // The copy follows two words of flags and a context.
        (COPY_NODE, Api::Driver) => driver_volume(call, part(4, DRIVER_3D_WORDS)?),
        (COPY_NODE, Api::Runtime) => runtime_volume(call, part(4, RUNTIME_3D_WORDS)?, 8),
        _ => Ok(()),
    }
}
