//! A call from C into a Java callback.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ferrule_descriptors::{Element, MAX_CALLBACK_ARGS, Passing, Returns};
use jni::sys::jvalue;
use libffi::raw::ffi_cif;

use super::Prototype;
use super::entry::Entry;
use crate::error::Result;
use crate::jvm::{Env, Object, Thrown, doorway, threads};
use crate::pointer::{Pointer, Role};
use crate::tables::{self, Method};

/// Whether any callback has left an exception pending for its Java caller. Until one has, no
/// native needs to ask the JVM.
static HAS_THROWN: AtomicBool = AtomicBool::new(false);

/// Takes the exception that a callback left pending on this thread, so that JNI can be used.
#[inline]
pub fn take_exception(env: Env) -> Option<Thrown> {
    if HAS_THROWN.load(Relaxed) { env.take_exception() } else { None }
}

/// What every entry point runs. C gets 0 unless Java returns something else.
///
/// # Safety
/// libffi calls it for the closure of `entry`, with that prototype's arguments.
pub unsafe extern "C" fn enter(
    _: *mut ffi_cif,
    result: *mut c_void,
    args: *mut *mut c_void,
    entry: *mut c_void,
) {
    // SAFETY: an entry that C may call is never freed.
    let entry = unsafe { &*entry.cast::<Entry>() };
    let prototype = entry.prototype;
    let function = prototype.function();
    let value = threads::env().map_or(0, |env| {
        let earlier = take_exception(env);
        let value = doorway(
            env,
            || Method(function.class, function.name),
            || match entry.called(env) {
                // SAFETY: the object is of the prototype's class, and so are the arguments.
                Some(object) => unsafe { call(env, prototype, object, args) }.map(Some),
                None => {
                    let class = tables::class(function.class).simple_name();
                    log::warn!("C called a {class} that was already closed; the call did nothing");
                    Ok(Some(0))
                }
            },
        );
        if value.is_none() || earlier.is_some() {
            pass_on_exception(env, earlier);
        }
        value.unwrap_or(0)
    });
    if function.returns != Returns::Void {
        // SAFETY: libffi gives a whole word for any integer result.
        unsafe { result.cast::<u64>().write(value) };
    }
}

/// # Safety
/// `object` is a local reference, which this deletes, to an instance of the prototype's class.
/// `args` points to the address of each of the prototype's arguments.
#[inline]
unsafe fn call(
    env: Env,
    prototype: &Prototype,
    object: Object,
    args: *mut *mut c_void,
) -> Result<u64> {
    let function = prototype.function();
    let mut values = [jvalue { j: 0 }; MAX_CALLBACK_ARGS];
    // SAFETY: each argument is read as the type that libffi was told, and the method is called as
    // its descriptor says. A `jvalue`'s narrower fields are the low bytes of `j`.
    let result = (|| unsafe {
        for arg in tables::args(function) {
            let at = *args.add(arg.slot.into());
            values[usize::from(arg.index)].j = match (arg.passing, arg.size) {
                (Passing::Signed, 4) => (*at.cast::<i32>()).into(),
                (Passing::Unsigned, 4) => (*at.cast::<u32>()).into(),
                (Passing::Signed | Passing::Unsigned, _) => *at.cast::<i64>(),
                (Passing::Reference, _) => {
                    Pointer::word(Pointer::view(env, arg.class, at as u64)?) as i64
                }
                _ => Pointer::word(Pointer::view(env, arg.class, *at.cast::<u64>())?) as i64,
            };
        }
        let (this, method, values) = (object.raw(), prototype.linked(env)?.call.0, values.as_ptr());
        let result = match (function.returns, function.result_element) {
            (Returns::Void, _) => {
                raw_jni!(env, CallVoidMethodA, this, method, values);
                0
            }
            (Returns::Primitive, Element::Int) => {
                raw_jni!(env, CallIntMethodA, this, method, values) as u64
            }
            (Returns::Primitive, _) => raw_jni!(env, CallLongMethodA, this, method, values) as u64,
            _ => raw_jni!(env, CallObjectMethodA, this, method, values) as u64,
        };
        env.check()?;
        if function.returns != Returns::View {
            return Ok(result);
        }
        let (returned, size) =
            (Pointer::from_word(result), tables::class(function.result_class).size);
        let address = Pointer::effective(env, returned, size, Role::Result);
        returned.inspect(|returned| env.delete_local(returned.object()));
        address
    })();

    // On a driver's thread no native ever returns to free these.
    // SAFETY: each is a local reference made for this call, or null.
    unsafe {
        for arg in tables::object_args(function) {
            Object::from_raw(values[usize::from(arg.index)].l)
                .inspect(|view| env.delete_local(*view));
        }
        env.delete_local(object);
    }
    result
}

/// Leaves the latest exception pending for the Java code that called C. A thread of C's own has
/// no such code, so there the uncaught-exception handler gets it at once.
#[cold]
fn pass_on_exception(env: Env, earlier: Option<Thrown>) {
    let Some(latest) = env.take_exception() else {
        earlier.map(|earlier| earlier.rethrow(env));
        return;
    };
    if let Some(earlier) = earlier {
        latest.suppress(env, earlier);
    }
    if let Ok(None) = threads::frame(env, 0) {
        return threads::report_uncaught(env, latest);
    }
    // Looking at the stack can itself throw, when the stack is nearly full.
    env.discard_exception();
    HAS_THROWN.store(true, Relaxed);
    latest.rethrow(env);
}
