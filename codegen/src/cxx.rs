//! The pieces of a caller that only C++ needs. `src/cxx` has what they name.

use anyhow::{Context, Result, ensure};
use ferrule_descriptors::{ClassId, MAX_MAKER_ARGS};
use ferrule_model::{Arg, CType, Call, Callee, Destructor, Made, Native, Passing, Source};

use crate::callers::scalar_type;
use crate::tables::Tables;

/// The callee's code address.
pub fn code(callee: &Callee) -> String {
    match callee {
        Callee::Virtual(slot) => format!("cxx::virtual_method(arg(w, 0), {slot})?"),
        Callee::Zeros => "std::ptr::null_mut()".to_owned(),
        _ => "code".to_owned(),
    }
}

/// The address of a struct that has a default, if the argument is one.
pub fn defaulted(slot: usize, arg: &Arg) -> Option<String> {
    let (Source::Default(bytes) | Source::Param { passing: Passing::ReferenceOr(bytes), .. }) =
        &arg.source
    else {
        return None;
    };
    Some(format!("cxx::or_default(arg(w, {slot}), &cxx::Constant({bytes:?}))"))
}

/// The body of a caller that makes an object with the maker of that number.
pub fn making_body(call: &Call, maker: usize) -> Result<String> {
    let storage = usize::from(matches!(call.made, Some(Made::This(_))));
    ensure!(call.args.len() + storage <= MAX_MAKER_ARGS, "too many arguments");
    let words = call.args.iter().enumerate().map(|(slot, arg)| {
        Ok(match arg.c {
            CType::Scalar(it) if !it.is_float() => {
                format!("arg::<{}>(w, {slot}).word()", scalar_type(it))
            }
            other => {
                ensure!(other == CType::Pointer, "a maker takes only integers and addresses");
                defaulted(slot, arg).map_or(format!("arg(w, {slot})"), |it| it + ".word()")
            }
        })
    });
    let (code, words) = (code(&call.callee), words.collect::<Result<Vec<_>>>()?.join(", "));
    Ok(format!("MAKER_{maker}.run({code}, &[{words}], arg(w, {}))", call.args.len()))
}

/// The `cxx::Maker` of a native of the class `receiver`.
pub fn maker(tables: &Tables, receiver: ClassId, native: &Native, made: &Made) -> Result<String> {
    let class = match made {
        Made::This(_) | Made::Array(_) => receiver,
        _ => tables.class_of(&native.result).context("no module lists the result's class")?,
    };
    let symbol = |name| format!("cxx::Symbol::new(c{name:?})");
    let destructor = |destructor: &Destructor| match destructor {
        Destructor::Symbol(name) => format!("cxx::Destructor::Symbol({})", symbol(name.clone())),
        Destructor::Virtual(slot) => format!("cxx::Destructor::Virtual({slot})"),
    };
    let makes = match made {
        Made::This(it) => format!("This({})", destructor(it)),
        Made::Array(it) => format!("Array({})", destructor(it)),
        Made::Object(it) => format!("Object({})", destructor(it)),
        Made::Values => "Values".to_owned(),
        Made::Objects { mover, destructor: it } => {
            format!(
                "Objects {{ mover: {}, destructor: {} }}",
                symbol(mover.clone()),
                destructor(it)
            )
        }
        Made::Shared => "Shared".to_owned(),
    };
    Ok(format!("cxx::Maker {{ class: {class:?}, makes: cxx::Makes::{makes} }}"))
}
