//! Threads that the JVM did not start, and what is on a thread's Java stack.

use std::cell::Cell;
use std::ffi::CString;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use jni::objects::{JObject, JObjectArray, JString};
use jni::sys::{JNI_OK, JNI_VERSION_1_6, JavaVM, JavaVMAttachArgs};
use jni::{JValue, jni_sig, jni_str};

use super::{Env, Thrown};
use crate::error::Result;

static VM: AtomicPtr<JavaVM> = AtomicPtr::new(ptr::null_mut());

/// Detaches a thread that [`env`] attached, when the thread ends.
struct Attachment(Cell<bool>);

thread_local! {
    static ATTACHMENT: Attachment = const { Attachment(Cell::new(false)) };
}

impl Drop for Attachment {
    fn drop(&mut self) {
        if self.0.get() {
            // SAFETY: this thread was attached here and, as it is ending, has no Java frames.
            unsafe { ((**vm()).v1_4.DetachCurrentThread)(vm()) };
        }
    }
}

/// # Safety
/// `vm` is the JVM that is loading this library.
pub unsafe fn set_vm(vm: *mut JavaVM) {
    VM.store(vm, Ordering::Release);
}

#[inline]
pub fn vm() -> *mut JavaVM {
    VM.load(Ordering::Acquire)
}

/// This thread's environment. A native thread is attached as a daemon, for as long as it lives.
/// There is none once the JVM has shut down.
#[inline]
pub fn env() -> Option<Env> {
    let mut env = ptr::null_mut();
    // SAFETY: `JNI_OnLoad` stored the JVM before any other code of this library could run.
    let status = unsafe { ((**vm()).v1_4.GetEnv)(vm(), &mut env, JNI_VERSION_1_6) };
    if status == JNI_OK { Some(Env(env.cast())) } else { attach() }
}

#[cold]
fn attach() -> Option<Env> {
    // SAFETY: gettid takes no arguments and cannot fail.
    let id = unsafe { libc::syscall(libc::SYS_gettid) };
    let name = CString::new(format!("JavaCPP Thread ID {id}")).ok()?;
    let mut args = JavaVMAttachArgs {
        version: JNI_VERSION_1_6,
        name: name.as_ptr().cast_mut(),
        group: ptr::null_mut(),
    };
    let mut env = ptr::null_mut();
    // SAFETY: the JVM is the stored one, and the arguments outlive the call.
    let status = unsafe {
        ((**vm()).v1_4.AttachCurrentThreadAsDaemon)(vm(), &mut env, (&raw mut args).cast())
    };
    (status == JNI_OK).then(|| {
        // A thread that is already running its destructors stays attached, as a daemon may.
        let _ = ATTACHMENT.try_with(|attachment| attachment.0.set(true));
        Env(env.cast())
    })
}

/// The Java method `depth` frames from the top of this thread's stack, as `package.Class.method`.
/// The native that is running has depth 0.
pub fn frame(env: Env, depth: usize) -> Result<Option<String>> {
    env.checked(|env| {
        let here = env.new_object(jni_str!("java/lang/Throwable"), jni_sig!("()V"), &[])?;
        let signature = jni_sig!("()[Ljava/lang/StackTraceElement;");
        let frames = env.call_method(here, jni_str!("getStackTrace"), signature, &[])?.l()?;
        let frames = env.cast_local::<JObjectArray<JObject>>(frames)?;
        if depth >= frames.len(env)? {
            return Ok(None);
        }
        let frame = frames.get_element(env, depth)?;
        let mut part = |getter| -> Result<String> {
            let text =
                env.call_method(&frame, getter, jni_sig!("()Ljava/lang/String;"), &[])?.l()?;
            Ok(env.cast_local::<JString>(text)?.try_to_string(env)?)
        };
        Ok(Some(format!(
            "{}.{}",
            part(jni_str!("getClassName"))?,
            part(jni_str!("getMethodName"))?
        )))
    })
}

/// Gives an exception to this thread's uncaught-exception handler. As in the JVM, whatever the
/// handler throws is dropped.
pub fn report_uncaught(env: Env, thrown: Thrown) {
    let reported = env.checked(|env| {
        let class = jni_str!("java/lang/Thread");
        let thread = env
            .call_static_method(
                class,
                jni_str!("currentThread"),
                jni_sig!("()Ljava/lang/Thread;"),
                &[],
            )?
            .l()?;
        let signature = jni_sig!("()Ljava/lang/Thread$UncaughtExceptionHandler;");
        let handler = env
            .call_method(&thread, jni_str!("getUncaughtExceptionHandler"), signature, &[])?
            .l()?;
        let signature = jni_sig!("(Ljava/lang/Thread;Ljava/lang/Throwable;)V");
        let args = [JValue::Object(&thread), JValue::Object(&thrown.0.checked(env))];
        env.call_method(handler, jni_str!("uncaughtException"), signature, &args)?;
        Ok(())
    });
    if reported.is_err() {
        env.discard_exception();
    }
    thrown.discard(env);
}
