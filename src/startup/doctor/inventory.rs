//! The list of NVIDIA's libraries: a row for each wheel, under the folder that holds it.

use std::collections::BTreeMap;
use std::path::Path;

use crate::cuda::libraries::{self, Missing, versions};
use crate::logging::escape;
use crate::tables::{LIBRARIES, MODULES};

const WIDTH: usize = 100;
const INDENT: usize = 10;

/// The files of one wheel in one installation.
struct Row {
    version: Option<String>,
    files: Vec<String>,
}

/// Opens every library, and lists those found and those missing.
pub fn list() -> Vec<String> {
    let mut found = BTreeMap::<&Path, BTreeMap<_, Row>>::new();
    let mut absent = Vec::new();
    for (index, library) in LIBRARIES.iter().enumerate() {
        match libraries::open(index) {
            Ok(shared) => {
                let (root, folder) = locate(shared.file());
                let row = found.entry(root).or_default().entry(library.wheel);
                let row =
                    row.or_insert_with(|| Row { version: None, files: Vec::from_iter(folder) });
                row.version = row.version.take().or_else(|| versions::of(library.name, shared));
                row.files.push(real_name(shared.file()));
            }
            Err(why) => absent.push((index, why)),
        }
    }
    let mut missing = BTreeMap::<_, Vec<Missing>>::new();
    for (index, why) in absent {
        let is_part = MODULES.iter().all(|module| !module.libraries.contains(&index));
        match found.values_mut().find_map(|rows| rows.get_mut(&why.library.wheel)) {
            // An older version may never have had this part.
            Some(row) if is_part => row.files.push(format!("(no {})", why.library.soname)),
            _ => missing.entry(why.library.wheel).or_default().push(why),
        }
    }
    let mut lines = Vec::new();
    for (folder, rows) in found {
        lines.push(format!("\nIn {}", escape(&folder.to_string_lossy())));
        for row in rows.values() {
            wrap(row.version.as_deref().unwrap_or("?"), &row.files, &mut lines);
        }
    }
    if !missing.is_empty() {
        lines.push("\nMissing (-Dferrule.log=debug shows each place tried)".into());
    }
    lines.extend(missing.values().map(|group| summarise(group)));
    lines
}

/// The heading for `file`, and its folder under that. Wheels share one, to keep the list short.
fn locate(file: &Path) -> (&Path, Option<String>) {
    let folder = file.parent().unwrap_or(file);
    let sites = ["site-packages/nvidia", "dist-packages/nvidia"];
    let wheels = folder.ancestors().find(|root| sites.iter().any(|site| root.ends_with(site)));
    let package = wheels.and_then(|root| folder.strip_prefix(root).ok());
    (wheels.unwrap_or(folder), package.map(|it| format!("{}:", escape(&it.to_string_lossy()))))
}

/// The name that links lead to. A toolkit's and the driver's spell out the whole version.
fn real_name(file: &Path) -> String {
    let real = dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    escape(&real.file_name().unwrap_or_default().to_string_lossy())
}

fn wrap(version: &str, files: &[String], lines: &mut Vec<String>) {
    let mut line = format!("{:INDENT$}", format!("  {version}"));
    for file in files {
        if line.len() + file.len() >= WIDTH {
            lines.push(std::mem::replace(&mut line, " ".repeat(INDENT)));
        }
        line = format!("{line} {file}");
    }
    lines.push(line);
}

/// One line for the missing libraries of one wheel.
fn summarise(group: &[Missing]) -> String {
    let first = &group[0];
    let mut what = first.library.soname.to_owned();
    if group.len() > 1 {
        what += &format!(" and {} more", group.len() - 1);
    }
    if let Some(file) = first.other_majors.first() {
        what += &format!(" (not {})", escape(&file.to_string_lossy()));
    }
    match first.library.wheel {
        Some(wheel) => format!("  {what}: pip install {wheel}"),
        None => format!("  {what}: part of NVIDIA's driver"),
    }
}
