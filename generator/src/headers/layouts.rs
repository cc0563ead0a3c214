//! Checks the model's layouts against C++'s own `sizeof`, `alignof` and `offsetof`, read by bindgen.
//!
//! The binder works offsets out by walking records and their anonymous members. Upstream's natives
//! can confirm those only on a machine that runs them; this does so for any line and target.

use std::fmt::Write;

use anyhow::Result;
use ferrule_model::Layout;
use regex::Regex;

use super::Target;

/// What differs, among structs that are given by their C++ names.
pub fn problems(
    includes: &str,
    target: &Target,
    structs: &[(String, &Layout)],
) -> Result<Vec<String>> {
    let mut claims = vec![];
    for (name, layout) in structs {
        claims.push((format!("sizeof({name})"), layout.size));
        claims.push((format!("alignof({name})"), layout.align));
        let offsets = layout.offsets.iter();
        claims.extend(
            offsets.map(|(path, offset)| (format!("__builtin_offsetof({name}, {path})"), *offset)),
        );
    }
    if claims.is_empty() {
        return Ok(vec![]);
    }
    let values = evaluate(includes, target, claims.iter().map(|(expression, _)| expression))?;
    let wrong = claims.iter().zip(values).filter(|((_, claimed), value)| Some(*claimed) != *value);
    Ok(wrong
        .map(|((expression, claimed), value)| {
            format!("{expression} is {value:?}, and {claimed} in the model")
        })
        .collect())
}

fn evaluate<'a>(
    includes: &str,
    target: &Target,
    expressions: impl Iterator<Item = &'a String>,
) -> Result<Vec<Option<u32>>> {
    let (mut source, mut values) = (includes.to_owned(), vec![]);
    for expression in expressions {
        writeln!(source, "const unsigned layout_{} = {expression};", values.len())?;
        values.push(None);
    }
    let bindings = bindgen::builder()
        .header_contents("layouts.hpp", &source)
        .clang_args(&target.0)
        .detect_include_paths(false)
        .allowlist_var(r"layout_\d+")
        .formatter(bindgen::Formatter::None)
        .generate()?;
    for constant in
        Regex::new(r"const layout_(\d+) :[^=]+= (\d+)")?.captures_iter(&bindings.to_string())
    {
        values[constant[1].parse::<usize>()?] = Some(constant[2].parse()?);
    }
    Ok(values)
}
