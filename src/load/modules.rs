//! The natives of `dev.ferrule.Core` and `dev.ferrule.Libraries`: loading a module.

use jni::objects::JClass;
use jni::{JValue, jni_sig, jni_str};

use crate::error::{Error, Kind, Result};
use crate::jvm::string::JavaString;
use crate::jvm::{Env, Object, doorway};
use crate::libraries;
use crate::settings::{self, Cuda};
use crate::tables::{self, LIBRARIES, Module};

/// The module that Java names.
pub fn named(env: Env, name: JavaString) -> Result<&'static Module> {
    tables::find_module(&name.to_string(env)).ok_or_else(|| {
        Error::new(Kind::UnsatisfiedLink, format!("CUDA {} has no such module", tables::LINE))
    })
}

fn library(env: Env, soname: JavaString) -> Option<usize> {
    let soname = soname.to_string(env);
    LIBRARIES.iter().position(|library| library.soname == soname)
}

/// `Core.linkModule`: opens a module's NVIDIA libraries.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_ferrule_Core_linkModule(env: Env, _: Object, name: JavaString) {
    let link = || match (named(env, name)?, settings::get().cuda) {
        (module, Cuda::Required) => libraries::link(module),
        (_, Cuda::Optional) => Ok(()),
    };
    doorway(env, || format!("Ferrule, module {}", name.to_string(env)), link);
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_ferrule_Libraries_isModule(
    env: Env,
    _: Object,
    name: JavaString,
) -> bool {
    named(env, name).is_ok()
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_ferrule_Libraries_isNvidias(
    env: Env,
    _: Object,
    soname: JavaString,
) -> bool {
    library(env, soname).is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_ferrule_Libraries_open(
    env: Env,
    _: Object,
    soname: JavaString,
) -> bool {
    let open = || Ok(library(env, soname).is_some_and(|row| libraries::open(row).is_ok()));
    doorway(env, || "Libraries.open", open)
}

/// `Libraries.replaceTable`. On the module path, reflection cannot reach the field.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_ferrule_Libraries_replaceTable(
    env: Env,
    _: Object,
    loader: Object,
    table: Object,
) {
    let replace = |env: &mut jni::Env| {
        let loader = env.cast_local::<JClass>(loader.checked(env))?;
        let (field, signature) = (jni_str!("foundLibraries"), jni_sig!("Ljava/util/Map;"));
        Ok(env.set_static_field(loader, field, signature, JValue::Object(&table.checked(env)))?)
    };
    doorway(env, || "Libraries.replaceTable", || env.checked(replace));
}
