//! Checks of memory whose length a function takes in other arguments.
//!
//! Where the numbers make no sense, such as a negative stride, no memory is required. C then
//! returns its own error.

use super::inspection::{Checked, Inspection, WORD};
use super::kept;
use crate::memory::checks::User;
use crate::natives::call::Slot;

/// How a function's arguments give a length.
#[derive(Clone, Copy)]
pub enum Length {
    /// A `size_t`.
    Size(Slot),
    /// A signed integer, or an `unsigned int`.
    Int(Slot),
    /// A `size_t` that the argument points to.
    SizeAt(Slot),
    /// An `int` that the argument points to.
    IntAt(Slot),
    /// A count of elements of that many bytes.
    Elements(Slot, u64),
    /// A count, and an enum that selects their size from the list. Other elements have a byte at least.
    Typed(Slot, Slot, &'static [u64]),
    /// A `size_t` of bytes that follow a signed offset.
    #[allow(dead_code, reason = "only cuFile needs it, which Windows and CUDA 12.6 lack")]
    After(Slot, Slot),
    /// The number that [`kept::note`] has for a handle of that kind.
    Noted(&'static str, Slot),
}

impl Length {
    #[inline(always)]
    fn value(self, call: &Inspection) -> Checked<u64> {
        let signed = |slot| (call.word(slot) as i64).max(0) as u64;
        Ok(match self {
            Self::Size(slot) => call.word(slot),
            Self::Int(slot) => signed(slot),
            Self::SizeAt(slot) => call.words(call.address(slot), 1)?.get(0),
            Self::IntAt(slot) => call.int(call.address(slot))?.max(0) as u64,
            Self::Elements(count, size) => signed(count).saturating_mul(size),
            Self::Typed(count, kind, sizes) => {
                signed(count).saturating_mul(*sizes.get(call.word(kind) as usize).unwrap_or(&1))
            }
            Self::After(offset, size) => call.word(size).saturating_add(signed(offset)),
            Self::Noted(kind, handle) => kept::noted(kind, call.word(handle)),
        })
    }
}

/// Each of `pointers` has that many bytes.
#[inline(always)]
pub fn linear(call: &Inspection, user: User, pointers: &[Slot], length: Length) -> Checked {
    for &pointer in pointers {
        // NULL asks such a function for the length, which need not have a value yet.
        if matches!(length, Length::SizeAt(_) | Length::IntAt(_)) && call.word(pointer) == 0 {
            continue;
        }
        call.require(user, call.address(pointer), length.value(call)?)?;
    }
    Ok(())
}

/// As [`linear`], for a function that writes on the host if its handle of that kind has a note.
#[inline(always)]
pub fn on_host_if_noted(
    call: &Inspection,
    (kind, handle): (&'static str, Slot),
    pointer: Slot,
    length: Length,
) -> Checked {
    let is_on_host = kept::noted(kind, call.word(handle)) != 0;
    linear(call, if is_on_host { User::Host } else { User::Any }, &[pointer], length)
}

/// `pointer` has `height` rows of `width` bytes, which are `pitch` bytes apart.
#[inline(always)]
pub fn rows(call: &Inspection, pointer: Slot, pitch: Slot, width: Slot, height: Slot) -> Checked {
    let layout = Layout { pitch: call.word(pitch), rows: 0 };
    let bytes = layout.reach([0; 3], [call.word(width), call.word(height), 1]);
    call.require(User::Any, call.address(pointer), bytes)
}

/// `pointer` has `columns` of `rows` elements of `size` bytes, which are `stride` elements apart.
/// A vector has no `rows`. All the numbers are signed.
#[inline(always)]
pub fn matrix(
    call: &Inspection,
    (pointer, stride): (Slot, Slot),
    rows: Option<Slot>,
    columns: Slot,
    size: Slot,
) -> Checked {
    let signed = |slot| Length::Int(slot).value(call);
    let layout = Layout { pitch: signed(stride)?, rows: 0 };
    let elements = layout.reach([0; 3], [rows.map_or(Ok(1), signed)?, signed(columns)?, 1]);
    call.require(User::Any, call.address(pointer), elements.saturating_mul(signed(size)?))
}

/// Each of `tables` has `count` addresses, and `sizes` says how many bytes each of those has.
pub fn batch(
    call: &Inspection,
    user: User,
    tables: &[Slot],
    sizes: Slot,
    count: Length,
) -> Checked {
    let count = count.value(call)?;
    let sizes = call.words(call.address(sizes), count)?;
    for &table in tables {
        let table = call.words(call.address(table), count)?;
        for index in 0..count {
            call.require(user, table.entry(index), sizes.get(index))?;
        }
    }
    Ok(())
}

/// `table` has `count` addresses.
pub fn table(call: &Inspection, table: Slot, count: Slot) -> Checked {
    linear(call, User::Host, &[table], Length::Elements(count, WORD))
}

/// How rows and layers lie in linear memory.
#[derive(Clone, Copy)]
pub struct Layout {
    /// From the start of a row to that of the next.
    pub pitch: u64,
    /// The rows in a layer.
    pub rows: u64,
}

impl Layout {
    /// How far a box at `corner` reaches from the start of the memory. Its last row has no padding.
    #[inline(always)]
    pub fn reach(self, corner: [u64; 3], extent: [u64; 3]) -> u64 {
        if extent.contains(&0) {
            return 0;
        }
        let [x, y, z] = [0, 1, 2].map(|axis| corner[axis].saturating_add(extent[axis] - 1));
        let last_row = z.saturating_mul(self.rows).saturating_add(y);
        last_row.saturating_mul(self.pitch).saturating_add(x).saturating_add(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_reaches_just_past_its_last_byte() {
        let layout = Layout { pitch: 100, rows: 10 };
        assert_eq!(layout.reach([0; 3], [40, 1, 1]), 40);
        assert_eq!(layout.reach([0; 3], [40, 3, 1]), 240);
        assert_eq!(layout.reach([5, 2, 1], [40, 3, 2]), 2445);
        assert_eq!(layout.reach([5, 2, 1], [40, 0, 2]), 0);
        assert_eq!(layout.reach([0; 3], [1, u64::MAX, 1]), u64::MAX);
    }
}
