//! The one way out of a native: errors and panics leave as Java exceptions.

use std::any::Any;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use jni::strings::JNIString;

use super::Env;
use crate::error::{Error, Kind, Result};

/// Runs a native's `body`. If it fails, throws an exception that names `method`, and returns a
/// value that the JVM ignores.
#[inline(always)]
pub fn doorway<T: Default, M: Display>(
    env: Env,
    method: impl FnOnce() -> M,
    body: impl FnOnce() -> Result<T>,
) -> T {
    contain(body).unwrap_or_else(|error| {
        throw(env, method(), error);
        T::default()
    })
}

/// Turns a panic into an error.
#[inline(always)]
fn contain<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(from_panic(panic)))
}

#[cold]
fn from_panic(panic: Box<dyn Any + Send>) -> Error {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Error::new(Kind::IllegalState, format!("internal error in Ferrule: {message}"))
}

/// An exception that is already pending is the earlier failure, so it stays.
#[cold]
#[inline(never)]
fn throw(env: Env, method: impl Display, error: Error) {
    let (Some(kind), Ok(())) = (error.kind(), env.check()) else { return };
    let message = JNIString::from(format!("{method}: {error}"));
    // SAFETY: no exception is pending, both strings are modified UTF-8 with a NUL, and the class
    // is a `Throwable` with a `String` constructor. If FindClass fails, it has thrown.
    unsafe {
        let class = raw_jni!(env, FindClass, kind.class_name().as_ptr());
        if !class.is_null() {
            raw_jni!(env, ThrowNew, class, message.as_ptr());
            raw_jni!(env, DeleteLocalRef, class);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        let literal = contain::<()>(|| panic!("forced")).unwrap_err();
        assert_eq!(literal.kind(), Some(Kind::IllegalState));
        assert_eq!(literal.to_string(), "internal error in Ferrule: forced");

        let formatted = contain::<()>(|| panic!("forced {}", std::hint::black_box(2))).unwrap_err();
        assert_eq!(formatted.to_string(), "internal error in Ferrule: forced 2");
    }
}
