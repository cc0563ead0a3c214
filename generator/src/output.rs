//! Checks a line's model as a whole, then writes it or compares it with what is committed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use ferrule_model::{JavaType, Line, Module};

use crate::overrides::Overrides;

/// What is wrong with the model as a whole.
pub fn problems(line: &Line, modules: &[Module]) -> Result<Vec<String>> {
    let mut problems: Vec<_> =
        unlisted(modules).map(|class| format!("no module lists {class}")).collect();
    for module in modules {
        let absent =
            module.libraries.iter().filter(|it| line.libraries.iter().all(|row| row.name != **it));
        problems.extend(
            absent.map(|library| format!("{}: the line has no library {library}", module.name)),
        );
        if Module::parse(&module.name, &module.to_string())? != *module {
            problems.push(format!("{}: the notation cannot hold this module", module.name));
        }
    }
    Ok(problems)
}

/// The overrides that no committed model of any line has a use for.
pub fn unused(lines: &Path, overrides: &BTreeMap<String, Overrides>) -> Result<Vec<String>> {
    let (modules, mut problems) = (every_line(lines)?, vec![]);
    for (name, overrides) in overrides {
        let served: Vec<_> = modules.iter().filter(|it| it.name == *name).collect();
        if served.is_empty() {
            problems.push(format!("{name}.toml: no line has this module"));
        }
        let unused = overrides.unused(&served).into_iter();
        problems.extend(
            unused.map(|pattern| format!("{name}.toml: nothing on any line needs {pattern}")),
        );
    }
    Ok(problems)
}

/// The classes that natives name and the model lacks, the JDK's apart.
fn unlisted(modules: &[Module]) -> impl Iterator<Item = &String> {
    let classes = || modules.iter().flat_map(|module| &module.classes);
    let natives = classes().flat_map(|class| &class.natives);
    let types = natives.flat_map(|native| native.params.iter().chain([&native.result]));
    let named = types.filter_map(|java| match java {
        JavaType::Class(name) if !name.starts_with("java/") => Some(name),
        _ => None,
    });
    let listed: BTreeSet<_> = classes().map(|class| &class.name).collect();
    named.collect::<BTreeSet<_>>().into_iter().filter(move |name| !listed.contains(name))
}

fn every_line(lines: &Path) -> Result<Vec<Module>> {
    let mut modules = vec![];
    for entry in fs::read_dir(lines)? {
        let entry = entry?;
        if entry.path().join("model").is_dir() {
            modules
                .extend(Line::read(lines, &entry.file_name().to_string_lossy())?.modules(lines)?);
        }
    }
    Ok(modules)
}

/// Replaces the committed model. A file that is already right keeps its time, which spares a build.
pub fn write(lines: &Path, line: &Line, modules: &[Module]) -> Result<()> {
    let folder = line.model_folder(lines);
    fs::create_dir_all(&folder)?;
    for (file, wanted, _) in stale(lines, line, modules)? {
        match wanted.as_str() {
            "" => fs::remove_file(folder.join(file))?,
            text => fs::write(folder.join(file), text)?,
        }
    }
    Ok(())
}

pub fn check(lines: &Path, line: &Line, modules: &[Module]) -> Result<()> {
    let stale = stale(lines, line, modules)?.into_iter();
    let stale: Vec<_> = stale.map(|(file, _, how)| format!("{file}: {how}")).collect();
    ensure!(stale.is_empty(), "the model is stale; run `{}`\n{}", command(line), stale.join("\n"));
    Ok(())
}

/// Each file that is not as it should be, with its right text and the first difference.
fn stale(lines: &Path, line: &Line, modules: &[Module]) -> Result<Vec<(String, String, String)>> {
    let Line { cuda, javacpp, .. } = line;
    let banner = format!(
        "# Generated from org.bytedeco:cuda:{cuda} and javacpp:{javacpp}. Do not edit: run\n\
         # `{}`. The notation is described in model/src/notation/mod.rs.\n",
        command(line)
    );
    let mut texts = BTreeMap::<String, (String, String)>::new();
    for module in modules {
        texts.entry(format!("{}.txt", module.name)).or_default().0 = format!("{banner}{module}");
    }
    // A new line has no folder yet.
    for entry in fs::read_dir(line.model_folder(lines)).into_iter().flatten() {
        let entry = entry?;
        let file = entry.file_name().to_string_lossy().into_owned();
        texts.entry(file).or_default().1 = fs::read_to_string(entry.path())?;
    }
    let stale = texts.into_iter().filter_map(|(file, (wanted, found))| {
        difference(&wanted, &found).map(|how| (file, wanted, how))
    });
    Ok(stale.collect())
}

fn command(line: &Line) -> String {
    format!("cargo run -p ferrule-generator -- {}", line.name)
}

/// The first line at which two texts part.
pub fn difference(wanted: &str, found: &str) -> Option<String> {
    let ended = |text| str::lines(text).chain(["the end of the file"]);
    let (wanted, found) = ended(wanted).zip(ended(found)).find(|(a, b)| a != b)?;
    Some(format!("expected\n  {wanted}\nbut found\n  {found}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_the_first_line_that_changed_or_is_missing() {
        assert_eq!(difference("a\nb\n", "a\nb\n"), None);
        assert_eq!(difference("a\nb\n", "a\nc\n").unwrap(), "expected\n  b\nbut found\n  c");
        assert!(difference("a\nb\n", "a\n").unwrap().ends_with("the end of the file"));
    }

    #[test]
    fn a_class_that_a_native_names_must_be_listed() {
        let text = "class p/A opaque\nstatic f | jni f | p/A p/B java/lang/Class";
        let modules = [Module::parse("m", text).unwrap()];
        assert_eq!(unlisted(&modules).collect::<Vec<_>>(), ["p/B"]);
    }
}
