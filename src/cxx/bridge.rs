//! Opens `libferrule_cxx.so` when it is first needed, so that the core loads without libstdc++.

use std::error::Error as _;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use ferrule_descriptors::Bridge;
use jni::objects::JString;
use jni::{JValue, jni_sig, jni_str};
use libloading::Library;

use crate::error::{Error, Kind, Result};
use crate::jvm::{Env, Lookup, classes, threads};
use crate::libraries::Shared;

const FILE: &str = "libferrule_cxx.so";

#[inline(always)]
pub fn get() -> Result<&'static Bridge> {
    static BRIDGE: Lookup<&Bridge> = Lookup::new();
    BRIDGE.get(open).copied()
}

fn open() -> Result<&'static Bridge> {
    let file = threads::env().and_then(from_jar).unwrap_or_else(beside_core);
    log::debug!("opening {}", file.display());
    // SAFETY: the file is Ferrule's own, its export has this type, and it is never unloaded.
    let bridge = unsafe {
        Library::new(&file).and_then(|library| {
            let library = ManuallyDrop::new(library);
            Ok(library.get::<extern "C" fn() -> &'static Bridge>(c"ferrule_bridge")?())
        })
    };
    bridge.map_err(|error| {
        let reason = error.source().unwrap_or(&error);
        let message =
            format!("calls into C++ need {FILE} beside libferrule.so, and libstdc++: {reason}");
        Error::new(Kind::UnsatisfiedLink, message)
    })
}

/// Nothing, where the core was loaded by hand or JavaCPP has no cache to unpack into.
fn from_jar(env: Env) -> Option<PathBuf> {
    let unpacked = env.checked(|env| {
        let (core, name) = (classes::load(env, "dev.ferrule.Core")?, env.new_string(FILE)?);
        let signature = jni_sig!("(Ljava/lang/String;)Ljava/lang/String;");
        let path =
            env.call_static_method(core, jni_str!("unpack"), signature, &[JValue::Object(&name)])?;
        Ok(env.cast_local::<JString>(path.l()?)?.try_to_string(env)?)
    });
    if let Some(thrown) = env.take_exception() {
        thrown.discard(env);
    }
    unpacked.ok().map(PathBuf::from)
}

fn beside_core() -> PathBuf {
    Shared::core().expect("the core is a loaded file").file().with_file_name(FILE)
}
