//! Whether an access to memory is certainly wrong.
//!
//! The record of a block can only raise a suspicion. To refuse takes a second witness: the Java
//! object that the address came from, the driver, or the kernel. Without one, the access goes ahead.

mod frees;
mod refusal;
mod witnesses;

use std::ops::Range;

pub use frees::why_unfreeable;
pub use refusal::{Mistake, refuse, refuse_access};

use super::blocks::{self, Facts, Kind, Life};
use super::pointer::{Fields, LOWEST_ADDRESS, Origin, Pointer};
use super::recent::{Extent, FOR_ANY, FOR_HOST, Recent, UNBOUNDED};
use crate::cuda::driver;
use crate::jvm::error::Result;
use crate::jvm::{Buffer, Env};

/// Where an address came from. Only that makes an answer certain.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Pointer(Pointer<'a>),
    /// A direct buffer.
    Buffer(Buffer<'a>),
    /// The struct's field or the table's entry that it was read from.
    StoredAt(u64),
    Unknown,
}

/// Who is to touch the memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    Host,
    /// The host, the device or nobody. With unified addressing, that is so on either side of any copy.
    Any,
}

pub struct Finding {
    pub mistake: Mistake,
    /// The block that was missed; empty if none is known.
    pub block: Range<u64>,
}

/// Whether `user` may surely touch the bytes. It takes no lock and no call into the JVM, and false
/// means "look closer".
#[inline(always)]
pub fn is_surely_fine(user: User, at: u64, bytes: u64) -> bool {
    user.recent().allows(at, at, bytes) || is_on_record(user, at, at, bytes)
}

/// What is certainly wrong with `user` touching the bytes, if anything.
pub fn inspect(
    user: User,
    env: Env,
    source: Source,
    at: u64,
    bytes: u64,
) -> Result<Option<Mistake>> {
    let access = Access::new(user, env, source, at, bytes)?;
    let finding = access.examine()?;
    // The quick answer above is asked about `at`, which may differ from the source's own address.
    if let (None, Some(extent)) = (&finding, user.recent().extent(access.address))
        && extent.contains(at, bytes)
    {
        user.recent().remember(at, extent);
    }
    Ok(finding.map(|finding| finding.mistake))
}

#[inline(never)]
fn is_on_record(user: User, address: u64, at: u64, bytes: u64) -> bool {
    let block = blocks::containing(address, at, bytes);
    let block = block.filter(|block| user == User::Any || !block.is_device());
    block.map(|block| user.recent().remember(address, &block.extent)).is_some()
}

impl User {
    #[inline(always)]
    pub fn recent(self) -> &'static Recent {
        match self {
            Self::Host => &FOR_HOST,
            Self::Any => &FOR_ANY,
        }
    }
}

/// The `bytes` at `at`, reached from `address`.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    user: User,
    env: Env<'a>,
    source: Source<'a>,
    address: u64,
    at: u64,
    bytes: u64,
}

impl<'a> Access<'a> {
    pub fn new(user: User, env: Env<'a>, source: Source<'a>, at: u64, bytes: u64) -> Result<Self> {
        let address = match source {
            Source::Pointer(pointer) => pointer.fields(env)?.address(),
            Source::Buffer(buffer) => buffer.direct_address(env)? as u64,
            Source::StoredAt(slot) => blocks::stored_at(slot).map_or(at, |stored| stored.value),
            Source::Unknown => at,
        };
        let address = if address < LOWEST_ADDRESS { at } else { address };
        Ok(Self { user, env, source, address, at, bytes })
    }

    pub fn examine(self) -> Result<Option<Finding>> {
        let Self { user, address, at, bytes, .. } = self;
        if bytes == 0 || user.recent().allows(address, at, bytes) {
            return Ok(None);
        }
        if let Some(finding) = self.offset_from_block()? {
            return Ok(Some(finding));
        }
        if is_on_record(user, address, at, bytes) {
            return Ok(None);
        }
        let facts = blocks::facts_at(address);
        if let Some(facts) = facts
            && let Some(finding) = self.against_record(facts)?
        {
            return Ok(Some(finding));
        }
        let extent = match self.unrecorded_extent()? {
            Ok(extent) => extent,
            Err(buffer) => return Ok(Some(self.outside(buffer))),
        };
        if user == User::Host && !witnesses::is_readable(at, bytes, facts.is_some()) {
            return Ok(Some(Finding { mistake: self.why_unreadable(facts), block: 0..0 }));
        }
        // Another pointer to the same address may have the witness that this one lacks.
        if facts.is_none_or(|facts| facts.life == Life::Gone || facts.kind == Kind::Device) {
            user.recent().remember(address, extent);
        }
        Ok(None)
    }

    fn fields(self) -> Result<Option<Fields<'a>>> {
        let Source::Pointer(pointer) = self.source else { return Ok(None) };
        pointer.fields(self.env).map(Some)
    }

    /// `getPointer` can take an address out of its block, and even into the next one. So such a
    /// pointer is judged by the one that it came from.
    fn offset_from_block(self) -> Result<Option<Finding>> {
        let Some(parent) = self.fields()?.map(Fields::offset_parent).transpose()?.flatten() else {
            return Ok(None);
        };
        let address = parent.fields(self.env)?.address();
        if blocks::containing(address, self.at, self.bytes).is_some() {
            return Ok(None);
        }
        let facts = blocks::facts_at(address).filter(|facts| facts.kind.is_heap());
        let access = Self { source: Source::Pointer(parent), address, ..self };
        facts.map_or(Ok(None), |facts| access.against_record(facts))
    }

    /// The block on record at the address does not allow the access. This asks the second witness.
    fn against_record(self, facts: Facts) -> Result<Option<Finding>> {
        let Self { env, source, at, bytes, .. } = self;
        let (block, end) = (facts.range(), at.saturating_add(bytes));
        let is_certain = match (facts.kind, facts.life) {
            (Kind::Device, _) => false,
            (Kind::Pinned | Kind::Managed, Life::Gone) => {
                matches!(source, Source::Pointer(it) if facts.id.was_freed_through(env, it.object()))
                    && !driver::knows_memory_at(self.address)
            }
            // CUDA's blocks lie end to end, so an access before the start may be a neighbour's.
            (Kind::Pinned | Kind::Managed, _) => {
                end > block.end && driver::range_at(self.address) == Some(block.clone())
            }
            (_, Life::Held) if at < block.end && end > block.start => true,
            _ => witnesses::comes_from(env, source, facts)?,
        };
        Ok(is_certain.then(|| match facts.life.is_usable() {
            true => self.outside(block),
            false => Finding { mistake: Mistake::Freed, block },
        }))
    }

    /// What may be reached where no record helps: the direct buffer behind the address, or else
    /// anything. The error is a buffer that the access leaves.
    fn unrecorded_extent(self) -> Result<std::result::Result<&'static Extent, Range<u64>>> {
        let Self { user, env, address, at, bytes, .. } = self;
        let mut inherited = None;
        let origin = match self.source {
            // A program that walks with `p = p.getPointer(1)` makes a chain as long as its data.
            Source::Pointer(pointer) => pointer.fields(env)?.origin_unless(|ancestor| {
                inherited = user.recent().extent(ancestor).filter(|it| it.contains(at, bytes));
                inherited.is_some()
            })?,
            Source::Buffer(buffer) => Origin::Buffer(buffer),
            Source::StoredAt(_) | Source::Unknown => Origin::Unknown,
        };
        let Origin::Buffer(buffer) = origin else { return Ok(Ok(inherited.unwrap_or(&UNBOUNDED))) };
        Ok(match buffer.whole_range(env)? {
            Some(whole) if whole.start <= at && at.saturating_add(bytes) <= whole.end => {
                Ok(Extent::of_buffer(whole))
            }
            Some(whole) if (whole.start..=whole.end).contains(&address) => Err(whole),
            _ => Ok(&UNBOUNDED),
        })
    }

    fn outside(self, block: Range<u64>) -> Finding {
        let room = if block.contains(&self.at) { block.end - self.at } else { 0 };
        Finding { mistake: Mistake::TooShort { room }, block }
    }

    fn why_unreadable(self, facts: Option<Facts>) -> Mistake {
        match facts.map(|facts| (facts.kind, facts.life)) {
            Some((Kind::Device, Life::Live)) => Mistake::Device,
            _ if driver::has_device_memory_at(self.address) => Mistake::Device,
            Some((_, Life::Gone)) => Mistake::Freed,
            _ => Mistake::Unreadable,
        }
    }
}
