//! JavaCPP's `Pointer` objects: their fields, their addresses and views of native memory.

mod allocation;
mod bounds;
mod finalizer;
mod ownership;

use std::fmt;

pub use allocation::{Allocation, Deallocator, allocate, allocate_array, copy_of};
use ferrule_descriptors::ClassId;
use jni::sys::{jclass, jvalue};
pub use ownership::Owner;

use crate::error::{Error, Kind, Result};
use crate::jvm::classes::{self, Class, FieldId, MethodId};
use crate::jvm::{Env, Lookup, Object};
use crate::rarely;

/// Linux maps nothing this low. `getPointer(i)` on a null or closed pointer gives such an address.
const LOWEST_ADDRESS: u64 = 1 << 20;

/// A reference to a `Pointer`, as a native receives and returns it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pointer(Object);

/// A `Pointer` together with the means to read it.
#[derive(Clone, Copy)]
pub struct Fields {
    env: Env,
    ids: &'static Ids,
    object: Object,
}

/// What a pointer is to the native that uses it, for error messages.
#[derive(Clone, Copy)]
pub enum Role {
    This,
    Argument(u8),
    /// What a callback returned.
    Result,
}

struct Ids {
    class: Class,
    address: FieldId,
    position: FieldId,
    limit: FieldId,
    capacity: FieldId,
    deallocator: FieldId,
    init: MethodId,
    sizeof: MethodId,
}

static IDS: Lookup<Ids> = Lookup::new();

/// The means to read any `Pointer`.
#[derive(Clone, Copy)]
pub struct Reader {
    env: Env,
    ids: &'static Ids,
}

impl Reader {
    #[inline(always)]
    pub fn look_up(env: Env) -> Result<Self> {
        ids(env).map(|ids| Self { env, ids })
    }

    /// There is none until some native has looked the ids up.
    #[inline(always)]
    pub fn ready(env: Env) -> Option<Self> {
        IDS.peek().map(|ids| Self { env, ids })
    }

    #[inline(always)]
    pub fn fields(self, pointer: Pointer) -> Fields {
        Fields { env: self.env, ids: self.ids, object: pointer.0 }
    }
}

/// Finding the ids initialises `Pointer`, so it waits for the first native: in `JNI_OnLoad` it
/// would deadlock with a thread that is initialising `Pointer` and waiting to load a library.
#[inline(always)]
fn ids(env: Env) -> Result<&'static Ids> {
    IDS.get(move || {
        let class = Class::named(env, "org.bytedeco.javacpp.Pointer")?;
        Ok(Ids {
            class,
            address: class.field(env, "address", "J")?,
            position: class.field(env, "position", "J")?,
            limit: class.field(env, "limit", "J")?,
            capacity: class.field(env, "capacity", "J")?,
            deallocator: class.field(
                env,
                "deallocator",
                "Lorg/bytedeco/javacpp/Pointer$Deallocator;",
            )?,
            init: class.method(env, "init", "(JJJJ)V")?,
            sizeof: class.method(env, "sizeof", "()I")?,
        })
    })
}

impl Pointer {
    /// # Safety
    /// `word` is zero or a live reference to a `Pointer`.
    #[inline(always)]
    pub unsafe fn from_word(word: u64) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Object::from_raw(word as _) }.map(Self)
    }

    #[inline(always)]
    pub fn word(pointer: Option<Self>) -> u64 {
        pointer.map_or(0, |pointer| pointer.0.raw() as u64)
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    pub fn fields(self, env: Env) -> Result<Fields> {
        Ok(Reader::look_up(env)?.fields(self))
    }

    /// A new object with every field zero. No constructor runs.
    #[inline(always)]
    pub fn blank(env: Env, class: ClassId) -> Result<Self> {
        // SAFETY: the build gives results only classes that extend `Pointer`.
        unsafe { Self::blank_of(env, classes::get(env, class)?.raw()) }
    }

    /// # Safety
    /// `class` is `Pointer` or extends it.
    #[inline(always)]
    unsafe fn blank_of(env: Env, class: jclass) -> Result<Self> {
        // SAFETY: the class is live, and AllocObject returns a local reference or throws.
        unsafe { Object::or_pending(raw_jni!(env, AllocObject, class)) }.map(Self)
    }

    /// An object that has only an address and owns nothing; Java's null for NULL.
    #[inline(always)]
    pub fn view(env: Env, class: ClassId, address: u64) -> Result<Option<Self>> {
        if address == 0 {
            return Ok(None);
        }
        let view = Self::blank(env, class)?;
        view.fields(env)?.set_address(address);
        Ok(Some(view))
    }

    /// A view of a class that Java names; of `Pointer` itself if it names none.
    ///
    /// # Safety
    /// `class` is a `java.lang.Class`.
    #[inline(always)]
    pub unsafe fn view_as(env: Env, class: Option<Object>, address: u64) -> Result<Option<Self>> {
        if address == 0 {
            return Ok(None);
        }
        let pointer_class = ids(env)?.class.raw();
        // SAFETY: both are classes, and an object is made only of one that extends `Pointer`.
        let view = unsafe {
            if class
                .is_some_and(|class| !raw_jni!(env, IsAssignableFrom, class.raw(), pointer_class))
            {
                return Err(Error::new(Kind::IllegalArgument, "the class does not extend Pointer"));
            }
            Self::blank_of(env, class.map_or(pointer_class, Object::raw))?
        };
        view.fields(env)?.set_address(address);
        Ok(Some(view))
    }

    /// `address + position * stride`, to hand to C or to store. Java's null is NULL.
    #[inline(always)]
    pub fn effective(env: Env, pointer: Option<Self>, stride: u32, role: Role) -> Result<u64> {
        let Some(pointer) = pointer else { return Ok(0) };
        let fields = pointer.fields(env)?;
        match fields.evident_address(stride) {
            Ok(address) => Ok(address),
            Err(near_null) => pointer.refuse_closed(env, role).map(|()| near_null),
        }
    }

    /// An offset from NULL is a plain value to some programs. But a pointer with a capacity and no
    /// owner had memory once, and the offset would make a wild address.
    #[cold]
    fn refuse_closed(self, env: Env, role: Role) -> Result<()> {
        let fields = self.fields(env)?;
        if fields.capacity() == 0 || fields.owner()?.is_some() {
            return Ok(());
        }
        Err(Error::new(
            Kind::NullPointer,
            format!("{role} is closed but still has a position or an offset"),
        ))
    }

    /// The address of the one value of `size` bytes that a native is about to read or write.
    #[inline(always)]
    pub fn value(env: Env, pointer: Option<Self>, size: u32, role: Role) -> Result<*mut u8> {
        pointer.ok_or_else(|| role.null())?.reach(env, 0, 1, size.into(), role)
    }
}

macro_rules! long_fields {
    ($($field:ident, $setter:ident: $type:ty;)*) => {$(
        #[inline(always)]
        pub fn $field(self) -> $type {
            // SAFETY: the object is a `Pointer`, and the id is one of its `long` fields.
            unsafe { raw_jni!(self.env, GetLongField, self.object.raw(), self.ids.$field.0) as $type }
        }

        #[inline(always)]
        pub fn $setter(self, value: $type) {
            // SAFETY: as for the getter.
            unsafe { raw_jni!(self.env, SetLongField, self.object.raw(), self.ids.$field.0, value as _) }
        }
    )*};
}

impl Fields {
    long_fields! {
        address, set_address: u64;
        position, set_position: i64;
        limit, set_limit: i64;
        capacity, set_capacity: i64;
    }

    /// The effective address; as an error if it is an offset from NULL, which needs a closer look.
    #[inline(always)]
    pub fn evident_address(self, stride: u32) -> std::result::Result<u64, u64> {
        let address = self.address();
        if stride == 0 {
            return Ok(address);
        }
        let effective = address.wrapping_add_signed(self.position().wrapping_mul(stride.into()));
        if address >= LOWEST_ADDRESS {
            return Ok(effective);
        }
        rarely();
        if effective == 0 { Ok(0) } else { Err(effective) }
    }

    /// The element size of the object's own class.
    pub fn sizeof(self) -> Result<i64> {
        // SAFETY: the method belongs to `Pointer`, takes no arguments and returns an `int`.
        let size = unsafe {
            raw_jni!(self.env, CallIntMethodA, self.object.raw(), self.ids.sizeof.0, [].as_ptr())
        };
        self.env.check().map(|()| size.into())
    }

    /// Makes the object own `count` elements at `address`; Java later calls `deallocator(owner)`.
    ///
    /// This runs Java code, which may collect, sleep, or call the deallocator and throw. So hold
    /// no lock, and either return to Java at once or check for an exception.
    ///
    /// # Safety
    /// It is sound to call `deallocator(owner)` once, on any thread.
    #[inline(always)]
    pub unsafe fn own(self, address: u64, count: i64, owner: u64, deallocator: Deallocator) {
        let args = [address as i64, count, owner as i64, deallocator as usize as i64]
            .map(|j| jvalue { j });
        let Self { env, ids, object } = self;
        // SAFETY: `Pointer.init` takes four longs.
        unsafe {
            raw_jni!(
                env,
                CallNonvirtualVoidMethodA,
                object.raw(),
                ids.class.raw(),
                ids.init.0,
                args.as_ptr()
            )
        }
    }
}

impl Role {
    /// The error for Java's null or a NULL address, in upstream's words.
    #[cold]
    pub fn null(self) -> Error {
        let message = match self {
            Self::This => "This pointer address is NULL.".to_owned(),
            other => format!("Pointer address of {other} is NULL."),
        };
        Error::new(Kind::NullPointer, message)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::This => f.write_str("this pointer"),
            Self::Argument(index) => write!(f, "argument {index}"),
            Self::Result => f.write_str("the result"),
        }
    }
}
