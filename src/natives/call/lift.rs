//! Results, from C's form to Java's.

use ferrule_records::{Function, Passing, Returns};

use crate::jvm::error::{Error, Kind, Result};
use crate::jvm::{Buffer, Env};
use crate::memory::pointer::{Allocation, Pointer, Role};
use crate::natives::callback;
use crate::tables;

/// The memory for a struct result, if the function has one.
pub struct Destination(Option<Allocation>);

impl Destination {
    /// Allocates before the call, so that a failure cannot lose what the callee made.
    #[inline(always)]
    pub fn prepare(function: &Function, words: &mut [u64]) -> Result<Self> {
        match (function.returns, words.last_mut()) {
            (Returns::Owned | Returns::Constructed, Some(address)) => {
                let allocation = Allocation::new(tables::class(function.result_class), 1)?;
                *address = allocation.as_ptr() as u64;
                Ok(Self(Some(allocation)))
            }
            (Returns::Array, _) => Err(array_result(function)),
            _ => Ok(Self(None)),
        }
    }

    #[inline(always)]
    pub fn lift(
        self,
        env: Env,
        function: &Function,
        this: Option<Pointer>,
        result: u64,
    ) -> Result<u64> {
        let class = function.result_class;
        let object = match (function.returns, self.0, this) {
            (Returns::Void | Returns::Primitive, ..) => return Ok(result),
            (Returns::Constructed, Some(value), Some(this)) => {
                value.give_to(env, this).map(|()| None)?
            }
            (_, Some(value), _) => Some(value.into_object(env, class)?),
            (Returns::Callback, ..) => callback::wrap(env, class, result)?,
            (Returns::Buffer, ..) if result != 0 => {
                return Ok(
                    Buffer::over_element(env, result as _, function.result_element)?.raw() as u64
                );
            }
            (Returns::ReceiverOrView, ..)
                if result
                    == Pointer::effective(env, this, tables::class(class).size, Role::This)? =>
            {
                this
            }
            _ => Pointer::view(env, class, result)?,
        };
        Ok(Pointer::word(object))
    }
}

/// Treats each address that the new struct has from an argument as if a setter had stored it. That
/// keeps its memory alive, and lets a length be checked against it.
///
/// # Safety
/// The words are the call's, before and after lowering, and the last is the struct's address.
pub unsafe fn note_stored_arguments(
    env: Env,
    function: &Function,
    java_words: &[u64],
    words: &[u64],
) -> Result<()> {
    let Some(&start) = words.last() else { return Ok(()) };
    let count = tables::class(function.result_class).size as usize / size_of::<u64>();
    for arg in tables::object_args(function).iter().filter(|arg| arg.passing == Passing::Address) {
        // Java frees the struct, and throws, if it is over the memory limit.
        env.fail_if_thrown()?;
        let slot = usize::from(arg.slot);
        // SAFETY: the Java word is a `Pointer`, and the struct has `count` words.
        let (pointer, at) = unsafe {
            let mut members = (0..count).map(|index| (start as *const u64).add(index));
            (Pointer::from_word(java_words[slot]), members.find(|at| at.read() == words[slot]))
        };
        if let Some(at) = at {
            Pointer::note_stored(env, pointer, at as u64, words[slot])?;
        }
    }
    Ok(())
}

#[cold]
fn array_result(function: &Function) -> Error {
    let title = function.result_element.title();
    let message = format!(
        "an array cannot hold the address that this function returns; use the overload that takes an IntPointer and returns a {title}Pointer"
    );
    Error::new(Kind::Unsupported, message)
}
