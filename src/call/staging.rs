//! Arguments that C gets a copy of: arrays, heap buffers, strings and `@ByPtrPtr` temporaries.
//!
//! JNI's critical sections cannot stand in for the copies, since CUDA's functions block and call
//! back.

use std::slice;

use arrayvec::ArrayVec;
use ferrule_descriptors::{Arg, MAX_ARGS};

use super::guarded::{Copy, Output, Source, Table};
use super::scratch::Scratch;
use crate::error::Result;
use crate::jvm::string::JavaString;
use crate::jvm::{Array, Buffer, Contents, Env, Object};
use crate::pointer::{Pointer, Role};

pub struct Staging {
    env: Env,
    scratch: Scratch,
    copies: ArrayVec<Copy, MAX_ARGS>,
    tables: ArrayVec<Table, MAX_ARGS>,
}

impl Staging {
    #[inline(always)]
    pub fn new(env: Env) -> Self {
        Self { env, scratch: Scratch::new(), copies: ArrayVec::new(), tables: ArrayVec::new() }
    }

    /// # Safety
    /// `word` is zero or a live reference to an array of `arg`'s element.
    #[inline(always)]
    pub unsafe fn array(&mut self, arg: &Arg, word: u64) -> Result<u64> {
        // SAFETY: the caller's promise, and the range is the whole array.
        let data = unsafe {
            let Some(object) = Object::from_raw(word as _) else { return Ok(0) };
            let array = Array::new(object, arg.element);
            self.copy(arg, array, 0, array.length(self.env))?
        };
        self.directly_or_in_table(arg, data)
    }

    /// # Safety
    /// `word` is zero or a live reference to the buffer of `arg`'s element.
    #[inline(always)]
    pub unsafe fn buffer(&mut self, arg: &Arg, word: u64) -> Result<u64> {
        // SAFETY: the caller's promise, and a heap buffer lies within its array.
        let (start, position) = unsafe {
            let Some(object) = Object::from_raw(word as _) else { return Ok(0) };
            let buffer = Buffer::new(object);
            let start = match buffer.contents(self.env, arg.element)? {
                Contents::Direct(start) => start,
                Contents::Heap { array, offset, capacity } => {
                    self.copy(arg, array, offset, capacity)?
                }
            };
            (start, buffer.position(self.env)?)
        };
        self.directly_or_in_table(arg, start.wrapping_add(position as usize * arg.element.size()))
    }

    /// # Safety
    /// `word` is zero or a live reference to a `String`.
    #[inline(always)]
    pub unsafe fn string(&mut self, word: u64) -> Result<u64> {
        // SAFETY: the caller's promise, and a block lasts as long as `self`.
        unsafe {
            let Some(object) = Object::from_raw(word as _) else { return Ok(0) };
            let text = JavaString::new(object).encode(self.env, |size| self.scratch.block(size))?;
            Ok(text as u64)
        }
    }

    /// # Safety
    /// `word` is zero or a live reference to a `Pointer`.
    #[inline(always)]
    pub unsafe fn pointer_table(&mut self, arg: &Arg, word: u64) -> Result<u64> {
        // SAFETY: the caller's promise.
        let Some(pointer) = (unsafe { Pointer::from_word(word) }) else { return Ok(0) };
        let fields = pointer.fields(self.env)?;
        // A closed pointer may serve as an output, so it is NULL here and not an error.
        let address =
            Pointer::effective(self.env, Some(pointer), arg.size, Role::Argument(arg.index));
        self.table(arg, address.unwrap_or(0), Source::Pointer(fields, arg.size))
    }

    /// The address of a copy of `words` that lasts for the call.
    pub fn temporary<const W: usize>(&mut self, words: [u64; W]) -> Result<u64> {
        let block = self.scratch.block(size_of_val(&words))?.cast::<[u64; W]>();
        // SAFETY: the block is aligned and holds the words.
        unsafe { block.write(words) };
        Ok(block as u64)
    }

    #[inline(always)]
    fn directly_or_in_table(&mut self, arg: &Arg, data: *mut u8) -> Result<u64> {
        if arg.is_indirect {
            self.table(arg, data as u64, Source::Elements(arg.element))
        } else {
            Ok(data as u64)
        }
    }

    #[inline(always)]
    fn table(&mut self, arg: &Arg, before: u64, source: Source) -> Result<u64> {
        let block = self.scratch.block(size_of::<u64>())?;
        // SAFETY: a block is aligned, has its slack, and lasts as long as `self`.
        self.tables.push(unsafe { Table::new(arg.index, source, before, block) });
        Ok(block as u64)
    }

    /// # Safety
    /// The range lies within the array.
    #[inline(always)]
    unsafe fn copy(&mut self, arg: &Arg, array: Array, start: i32, count: i32) -> Result<*mut u8> {
        let data = self.scratch.block(array.bytes(count))?;
        // SAFETY: the caller's promise, and a block has its slack and lasts as long as `self`.
        let copy = unsafe { Copy::new(self.env, arg.index, array, start, count, data) }?;
        if arg.is_written {
            self.copies.push(copy);
        }
        Ok(data)
    }

    /// Gives Java what C wrote, or nothing at all if any of it cannot be given.
    #[inline(always)]
    pub fn write_back(&mut self) -> Result<()> {
        for table in &self.tables {
            table.check()?;
        }
        for copy in &self.copies {
            copy.check()?;
        }
        for table in &self.tables {
            table.write_back(self.env)?;
        }
        if self.copies.len() > 1 && self.shares_an_array() {
            return self.write_back_changes();
        }
        for copy in &self.copies {
            copy.write_back(self.env)?;
        }
        Ok(())
    }

    fn shares_an_array(&self) -> bool {
        self.copies.iter().enumerate().any(|(index, copy)| {
            self.copies[..index].iter().any(|earlier| {
                earlier.overlaps(copy) && self.env.is_same(earlier.array.object, copy.array.object)
            })
        })
    }

    /// Writes only the elements that C changed, so that one copy does not undo another's result.
    #[cold]
    fn write_back_changes(&mut self) -> Result<()> {
        let mut originals = Vec::new();
        for copy in &self.copies {
            let original = self.scratch.block(copy.bytes())?;
            // SAFETY: the block holds the range, which nothing has written yet.
            unsafe { copy.array.read(self.env, copy.start, copy.count, original) }?;
            originals.push(original);
        }
        for (copy, original) in self.copies.iter().zip(originals) {
            let size = copy.array.element.size();
            // SAFETY: both blocks hold the range and are not written again.
            let [new, old] = [copy.data, original]
                .map(|data| unsafe { slice::from_raw_parts(data, copy.bytes()) });
            let changed: Vec<bool> =
                new.chunks(size).zip(old.chunks(size)).map(|(new, old)| new != old).collect();
            let mut index = 0;
            for run in changed.chunk_by(bool::eq) {
                if run[0] {
                    // SAFETY: the run is part of the copy's range.
                    unsafe {
                        copy.array.write(
                            self.env,
                            copy.start + index as i32,
                            run.len() as i32,
                            copy.data.add(index * size),
                        )
                    }?;
                }
                index += run.len();
            }
        }
        Ok(())
    }
}
