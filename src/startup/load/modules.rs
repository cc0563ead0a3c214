//! The natives of `dev.ferrule.Core` and `dev.ferrule.Libraries`: loading a module.

use std::ffi::CStr;

use crate::cuda::libraries;
use crate::jvm::error::{Error, Kind, Result};
use crate::jvm::string::{self, JavaString};
use crate::jvm::{Env, Object, catch_and_throw};
use crate::os::installations::loads_without_libraries;
use crate::os::soname;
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

/// `Core.linkModule`: opens a module's NVIDIA libraries, unless that can wait for the first call.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_ferrule_Core_linkModule(env: Env, _: Object, name: JavaString) {
    let link = || {
        let module = named(env, name)?;
        let can_wait =
            settings::get().cuda == Cuda::Optional || loads_without_libraries(module.name);
        if can_wait { Ok(()) } else { libraries::link(module) }
    };
    catch_and_throw(env, || format!("Ferrule, module {}", name.to_string(env)), link);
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
extern "system" fn Java_dev_ferrule_Libraries_nvidiasFile<'a>(
    env: Env<'a>,
    _: Object<'a>,
    name: JavaString<'a>,
) -> Option<Object<'a>> {
    let file = soname::from_javacpp(&name.to_string(env));
    let is_nvidias = LIBRARIES.iter().any(|library| library.soname == file);
    catch_and_throw(
        env,
        || "Libraries.nvidiasFile",
        || is_nvidias.then(|| string::new(env, &file)).transpose(),
    )
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_ferrule_Libraries_open(
    env: Env,
    _: Object,
    soname: JavaString,
) -> bool {
    let open = || Ok(library(env, soname).is_some_and(|row| libraries::open(row).is_ok()));
    catch_and_throw(env, || "Libraries.open", open)
}

/// `Libraries.replaceTable`, which returns `Loader.loadedLibraries`. On the module path,
/// reflection cannot reach either field.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_ferrule_Libraries_replaceTable<'a>(
    env: Env<'a>,
    _: Object<'a>,
    loader: Object<'a>,
    table: Object<'a>,
) -> Option<Object<'a>> {
    let replace = || {
        // SAFETY: Java passes `Loader`, which has both fields and is initialised, and a map of the
        // first field's type. A lookup throws if it returns null.
        unsafe {
            let field = |name: &CStr| {
                let map = c"Ljava/util/Map;".as_ptr();
                let id = raw_jni!(env, GetStaticFieldID, loader.raw(), name.as_ptr(), map);
                env.fail_if_thrown().map(|()| id)
            };
            let (found, loaded) = (field(c"foundLibraries")?, field(c"loadedLibraries")?);
            raw_jni!(env, SetStaticObjectField, loader.raw(), found, table.raw());
            Ok(Object::from_raw(raw_jni!(env, GetStaticObjectField, loader.raw(), loaded)))
        }
    };
    catch_and_throw(env, || "Libraries.replaceTable", replace)
}
