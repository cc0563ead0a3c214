//! The bytes of C++ expressions, from a program that is compiled against the headers and run.
//!
//! libclang evaluates only numbers. Struct constants and constructors need a compiler.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::STANDARD;

const SUPPORT: &str = include_str!("values.hpp");

#[derive(Default)]
pub struct Values(BTreeMap<String, Vec<u8>>);

impl Values {
    pub fn evaluate(
        shell: &Shell,
        folders: &[PathBuf],
        includes: &str,
        expressions: BTreeSet<String>,
    ) -> Result<Self> {
        if expressions.is_empty() {
            return Ok(Self::default());
        }
        let shows: String = expressions.iter().map(|it| format!("probe::show({it});\n")).collect();
        let source = format!("{includes}{SUPPORT}int main() {{\n{shows}}}\n");
        let folders = folders.iter().map(|folder| format!("-I{}", folder.display()));
        cmd!(shell, "c++ {STANDARD} -w {folders...} -x c++ - -o values")
            .stdin(source)
            .quiet()
            .run()?;
        let output = shell.cmd(shell.current_dir().join("values")).read()?;
        let values = output.lines().map(hex::decode).collect::<Result<Vec<_>, _>>()?;
        Ok(Self(expressions.into_iter().zip(values).collect()))
    }

    pub fn bytes(&self, expression: &str) -> Result<&[u8]> {
        self.0
            .get(expression)
            .map(Vec::as_slice)
            .with_context(|| format!("no value for {expression}"))
    }
}

/// The expression for a new value of a type: zeros, on which its constructors have run.
pub fn fresh(type_name: &str) -> String {
    format!("probe::fresh<{type_name}>()")
}
