//! A CUDA line's pins: the upstream classes that it serves and the NVIDIA libraries behind them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Target;

/// The pins in `cuda/<name>`.
#[derive(Clone, Debug)]
pub struct Line {
    pub name: String,
    /// The version of `org.bytedeco:cuda`.
    pub cuda: String,
    /// The version of `org.bytedeco:javacpp`.
    pub javacpp: String,
    pub libraries: Vec<Library>,
}

/// One of NVIDIA's shared libraries, as a line has it.
#[derive(Clone, Debug)]
pub struct Library {
    pub name: String,
    pub soname: String,
    /// Its file on Windows, if NVIDIA has it there.
    pub dll: Option<String>,
    /// The pip requirement that installs it. The driver's libraries have none.
    pub wheel: Option<String>,
    /// Libraries that it is linked against.
    pub needs: Vec<String>,
    /// Libraries that it opens by bare name while it runs.
    pub opens: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pins {
    sonames: BTreeMap<String, String>,
    dlls: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    wheel: Option<String>,
    #[serde(default)]
    needs: Vec<String>,
    #[serde(default)]
    opens: Vec<String>,
}

impl Line {
    /// Reads the line `name` from the folder `cuda`.
    pub fn read(lines: &Path, name: &str) -> Result<Self> {
        let pins: Pins = parse(&lines.join(name).join("line.toml"))?;
        let rows: BTreeMap<String, Row> = parse(&lines.join("libraries.toml"))?;
        let wheels = read(&lines.join(name).join("wheels.txt"))?;
        let pin = |wheel: &String| {
            let found = wheels.lines().find(|pin| pin.contains(wheel.as_str()));
            found.map(str::to_owned).with_context(|| format!("line {name} pins no {wheel} wheel"))
        };
        let in_line = |names: &[String]| {
            names.iter().filter(|name| pins.sonames.contains_key(*name)).cloned().collect()
        };
        let libraries = pins.sonames.iter().map(|(library, version)| {
            let row = rows.get(library).with_context(|| format!("no library row {library}"))?;
            let dot = if version.is_empty() { "" } else { "." };
            Ok(Library {
                name: library.clone(),
                soname: format!("lib{library}.so{dot}{version}"),
                dll: pins.dlls.get(library).cloned(),
                wheel: row.wheel.as_ref().map(pin).transpose()?,
                needs: in_line(&row.needs),
                opens: in_line(&row.opens),
            })
        });
        let libraries = libraries.collect::<Result<_>>()?;
        let maven = read(&lines.join(name).join("maven.properties"))?;
        let version = |jar: &str| {
            let key = format!("{jar}.version=");
            let found = maven.lines().find_map(|property| property.strip_prefix(&key));
            found.map(str::to_owned).with_context(|| format!("line {name} pins no {jar}.version"))
        };
        let (cuda, javacpp) = (version("cuda")?, version("javacpp")?);
        Ok(Self { name: name.to_owned(), cuda, javacpp, libraries })
    }

    /// The line with the libraries that `target` has, each under its name there.
    pub fn on(&self, target: Target) -> Self {
        let mut line = self.clone();
        if target.is_windows() {
            let renamed = |it: &Library| Some(Library { soname: it.dll.clone()?, ..it.clone() });
            line.libraries = self.libraries.iter().filter_map(renamed).collect();
        }
        line
    }

    /// Whether a module of these libraries exists on `target`.
    pub fn has(&self, libraries: &[String], target: Target) -> bool {
        let mut wanted = self.libraries.iter().filter(|it| libraries.contains(&it.name));
        !target.is_windows() || wanted.all(|library| library.dll.is_some())
    }
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read(path)?).with_context(|| format!("cannot parse {}", path.display()))
}
