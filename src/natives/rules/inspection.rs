//! What a check sees of a call, and how it asks whether some memory is there.
//!
//! A `[[check]]` runs before C does, and changes nothing. The quick path runs it on the lowered
//! words alone, where it can allow the call but not refuse it. At the first doubt the full path
//! runs it again, with the Java objects that make an answer certain.

use ferrule_records::{Arg, Function, Passing};

use crate::jvm::error::{Error, Kind, Result};
use crate::jvm::{Array, Buffer, Contents, Env, Object};
use crate::memory::checks::{self, Mistake, Source, User};
use crate::memory::pointer::{Pointer, Role};
use crate::natives::call::{Call, Slot};
use crate::os::peek;
use crate::tables;

pub const WORD: u64 = size_of::<u64>() as u64;

/// No system has smaller pages.
const PAGE: u64 = 4096;

/// Why a check ends early.
pub enum Stop {
    /// It cannot go on. The quick path leaves the call to the full path, which leaves it to C.
    GaveUp,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Checked<T = ()> = std::result::Result<T, Stop>;

/// An address that C is going to use.
#[derive(Clone, Copy)]
pub struct Address {
    pub value: u64,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    Argument(Slot),
    /// The member of that name, which is stored `at` that address.
    Member {
        name: &'static str,
        at: u64,
    },
    /// An entry of the table that is in that argument or member.
    Entry {
        table: Table,
        index: u64,
        at: u64,
    },
}

#[derive(Clone, Copy)]
enum Table {
    Argument(Slot),
    Member(&'static str),
}

/// A struct or a table that was found to be on the host. Each pointer and size in one is a word.
#[derive(Clone, Copy)]
pub struct Words {
    start: Address,
    count: u64,
}

#[derive(Clone, Copy)]
pub struct Inspection<'a> {
    words: &'a [u64],
    /// On the quick path, the copy of the call's one array.
    array: Option<*const [u8]>,
    /// The quick path has none.
    java: Option<JavaCall<'a>>,
}

#[derive(Clone, Copy)]
struct JavaCall<'a> {
    env: Env<'a>,
    function: &'static Function,
    /// The words before they were lowered.
    objects: &'a [u64],
}

/// Whether `check` allows a call on the quick path.
#[inline(always)]
pub fn allows(
    words: &[u64],
    array: Option<*const [u8]>,
    check: impl FnOnce(&Inspection) -> Checked,
) -> bool {
    check(&Inspection { words, array, java: None }).is_ok()
}

/// The rule that runs `check` on the full path.
pub fn enforce(call: &mut Call, check: fn(&Inspection) -> Checked) -> Result<u64> {
    let java = JavaCall { env: call.env, function: call.function, objects: call.java_words };
    match check(&Inspection { words: call.words, array: None, java: Some(java) }) {
        Ok(()) | Err(Stop::GaveUp) => call.proceed(),
        Err(Stop::Failed(error)) => Err(error),
    }
}

impl<'a> Inspection<'a> {
    #[inline(always)]
    pub fn word(&self, slot: Slot) -> u64 {
        self.words[slot.0]
    }

    #[inline(always)]
    pub fn address(&self, slot: Slot) -> Address {
        Address { value: self.word(slot), origin: Origin::Argument(slot) }
    }

    /// Gives up on the quick path. Asking the driver needs the full one, since finding one of its
    /// functions may run Java code.
    #[inline(always)]
    pub fn leave_quick_path(&self) -> Checked {
        self.java().map(drop)
    }

    #[inline(always)]
    fn java(&self) -> Checked<JavaCall<'a>> {
        self.java.ok_or(Stop::GaveUp)
    }

    /// Refuses the call if those bytes are certainly not there. NULL is left to C.
    #[inline(always)]
    pub fn require(&self, user: User, address: Address, bytes: u64) -> Checked {
        match self.mistake(user, address, bytes)? {
            None => Ok(()),
            Some(mistake) => Err(self.refuse_memory(address, bytes, mistake)),
        }
    }

    /// The first `count` words at an address that C reads on the host. Gives up at NULL.
    #[inline(always)]
    pub fn words(&self, start: Address, count: u64) -> Checked<Words> {
        let bytes = count.saturating_mul(WORD);
        self.require(User::Host, start, bytes)?;
        if start.value == 0 {
            return Err(Stop::GaveUp);
        }
        if bytes > PAGE {
            self.require_each_page(start, bytes)?;
        }
        Ok(Words { start, count })
    }

    /// Memory of unknown size passes with any length, so a wild count could lead a check astray.
    #[cold]
    fn require_each_page(&self, start: Address, bytes: u64) -> Checked {
        self.leave_quick_path()?;
        let last = start.value.saturating_add(bytes - 1);
        let mut pages = start.value / PAGE..=last / PAGE;
        if pages.all(|page| peek::is_readable(page * PAGE)) {
            return Ok(());
        }
        Err(self.refuse_memory(start, bytes, Mistake::Unreadable))
    }

    /// The `int` at an address that C reads on the host. Gives up at NULL.
    pub fn int(&self, address: Address) -> Checked<i32> {
        self.require(User::Host, address, size_of::<i32>() as u64)?;
        let at = address.value as *const i32;
        // SAFETY: nothing was found wrong with these bytes, and C is about to read them too.
        (!at.is_null()).then(|| unsafe { at.read_unaligned() }).ok_or(Stop::GaveUp)
    }

    /// What is certainly wrong with those bytes, if anything.
    #[inline(always)]
    pub fn mistake(&self, user: User, address: Address, bytes: u64) -> Checked<Option<Mistake>> {
        if bytes == 0 {
            return Ok(None);
        }
        match self.java {
            None if self.is_surely_there(user, address.value, bytes) => Ok(None),
            None => Err(Stop::GaveUp),
            Some(java) => java.mistake(user, address, bytes),
        }
    }

    #[inline(always)]
    fn is_surely_there(&self, user: User, at: u64, bytes: u64) -> bool {
        match self.array {
            Some(array) if array.cast::<u8>() as u64 == at => bytes <= array.len() as u64,
            _ => at != 0 && checks::is_surely_fine(user, at, bytes),
        }
    }

    #[cold]
    fn refuse_memory(&self, address: Address, bytes: u64, mistake: Mistake) -> Stop {
        let Ok(java) = self.java() else { return Stop::GaveUp };
        let subject = java.describe(address.origin);
        let Mistake::TooShort { room } = mistake else {
            return java.refuse(mistake.kind(), format!("{subject} {mistake}"));
        };
        let is_array = java.object_behind(address.origin).is_some_and(|(arg, _)| {
            arg.passing == Passing::Array || arg.passing == Passing::Buffer
        });
        let message = format!("{subject} has {room} bytes, but the call's lengths need {bytes}");
        java.refuse(if is_array { Kind::ArrayIndexOutOfBounds } else { mistake.kind() }, message)
    }

    /// Refuses the call, unless the user wants only a warning.
    #[cold]
    pub fn refuse(&self, kind: Kind, message: String) -> Stop {
        self.java.map_or(Stop::GaveUp, |java| java.refuse(kind, message))
    }
}

impl<'a> JavaCall<'a> {
    fn arg(self, slot: Slot) -> &'static Arg {
        let mut args = tables::args(self.function).iter();
        args.find(|arg| usize::from(arg.slot) == slot.0).expect("the model checks each slot")
    }

    /// The argument whose object gave this address, with that object as a word. A `@ByPtrPtr`
    /// object gives the one entry of its table.
    fn object_behind(self, origin: Origin) -> Option<(&'static Arg, u64)> {
        let (slot, is_entry) = match origin {
            Origin::Argument(slot) => (slot, false),
            Origin::Entry { table: Table::Argument(slot), .. } => (slot, true),
            _ => return None,
        };
        let arg = self.arg(slot);
        (arg.is_indirect == is_entry).then(|| (arg, self.objects[slot.0]))
    }

    fn mistake(self, user: User, address: Address, bytes: u64) -> Checked<Option<Mistake>> {
        let Address { value: at, origin } = address;
        let within = |room| Ok((bytes > room).then_some(Mistake::TooShort { room }));
        let source = match (self.object_behind(origin), origin) {
            // SAFETY: the word is the Java argument that `arg` describes.
            (Some((arg, word)), _) => match unsafe { self.extent(arg, word) }? {
                Extent::Copy { bytes } => return within(bytes),
                Extent::Native(source) => source,
            },
            // Only a `@ByPtrPtr` argument's table has no object behind it.
            (None, Origin::Argument(_)) if at != 0 => return within(WORD),
            (None, Origin::Argument(_)) => Source::Unknown,
            (None, Origin::Member { at, .. } | Origin::Entry { at, .. }) => Source::StoredAt(at),
        };
        Ok(match source {
            Source::Pointer(pointer) if at == 0 => {
                // Closing takes the address away, and leaves the capacity.
                (pointer.fields(self.env)?.capacity() != 0).then_some(Mistake::Freed)
            }
            _ if at == 0 => None,
            Source::Pointer(_) | Source::StoredAt(_) if checks::is_surely_fine(user, at, bytes) => {
                None
            }
            _ => checks::inspect(user, self.env, source, at, bytes)?,
        })
    }

    /// # Safety
    /// `word` is the Java argument that `arg` describes.
    unsafe fn extent(self, arg: &Arg, word: u64) -> Result<Extent<'a>> {
        let copy = |count: i32| Extent::Copy { bytes: count as u64 * arg.element.size() as u64 };
        // SAFETY: each arm takes the word for what `arg` says that it is.
        unsafe {
            Ok(match (arg.passing, Object::from_raw(word as _)) {
                (Passing::Array, Some(array)) => {
                    copy(Array::new(array, arg.element).length(self.env))
                }
                (Passing::Buffer, Some(object)) => {
                    let buffer = Buffer::new(object);
                    match buffer.contents(self.env, arg.element)? {
                        Contents::Direct(_) => Extent::Native(Source::Buffer(buffer)),
                        Contents::Heap { capacity, .. } => {
                            copy(capacity - buffer.position(self.env)?)
                        }
                    }
                }
                (Passing::Address | Passing::Handle, _) => Extent::Native(
                    Pointer::from_word(word).map_or(Source::Unknown, Source::Pointer),
                ),
                _ => Extent::Native(Source::Unknown),
            })
        }
    }

    fn describe(self, origin: Origin) -> String {
        let argument = |slot| {
            let arg = self.arg(slot);
            format!("{} ({})", Role::Argument(arg.index), tables::text(arg.name).to_string_lossy())
        };
        match origin {
            Origin::Argument(slot) => argument(slot),
            Origin::Member { name, .. } => name.to_owned(),
            Origin::Entry { table: Table::Argument(slot), index, .. } => {
                format!("entry {index} of {}", argument(slot))
            }
            Origin::Entry { table: Table::Member(name), index, .. } => {
                format!("entry {index} of {name}")
            }
        }
    }

    fn refuse(self, kind: Kind, message: String) -> Stop {
        checks::refuse(self.env, kind, message).map_or_else(Stop::Failed, |()| Stop::GaveUp)
    }
}

/// Where the memory of a Java object ends.
enum Extent<'a> {
    /// C gets a copy of this many bytes.
    Copy { bytes: u64 },
    /// Only the record of blocks can tell.
    Native(Source<'a>),
}

impl Words {
    /// The words at an address for which [`Inspection::mistake`] has found nothing wrong.
    ///
    /// # Safety
    /// The address is not NULL, and C is about to read `count` words there.
    #[inline(always)]
    pub unsafe fn new(start: Address, count: u64) -> Self {
        Self { start, count }
    }

    #[inline(always)]
    fn place(self, index: u64) -> u64 {
        assert!(index < self.count);
        self.start.value + index * WORD
    }

    #[inline(always)]
    pub fn get(self, index: u64) -> u64 {
        // SAFETY: nothing was found wrong with these words, and C is about to read them too.
        unsafe { (self.place(index) as *const u64).read_unaligned() }
    }

    /// The `N` words from `first` on.
    #[inline(always)]
    pub fn array<const N: usize>(self, first: u64) -> [u64; N] {
        std::array::from_fn(|index| self.get(first + index as u64))
    }

    /// The address in a struct's member.
    #[inline(always)]
    pub fn member(self, index: u64, name: &'static str) -> Address {
        Address { value: self.get(index), origin: Origin::Member { name, at: self.place(index) } }
    }

    /// The address in a table's entry.
    #[inline(always)]
    pub fn entry(self, index: u64) -> Address {
        let table = match self.start.origin {
            Origin::Argument(slot) => Table::Argument(slot),
            Origin::Member { name, .. } => Table::Member(name),
            Origin::Entry { .. } => Table::Member("a table"),
        };
        let origin = Origin::Entry { table, index, at: self.place(index) };
        Address { value: self.get(index), origin }
    }

    /// The struct of `count` words that begins at word `first`.
    #[inline(always)]
    pub fn part(self, first: u64, count: u64) -> Self {
        assert!(first + count <= self.count);
        Self { start: Address { value: self.place(first), ..self.start }, count }
    }
}
