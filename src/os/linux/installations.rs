//! Where this system keeps libraries: the loader's variables, and the folders of each kind of
//! installation.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub use crate::os::folders::{Environment, entries};
use crate::tables::LINE;

/// The variable that lists folders for the loader to search.
pub const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
/// The folder in which toolkits are installed side by side.
pub const TOOLKITS: &str = "/usr/local";
/// Where WSL 2 puts the Windows driver's libraries. Not every distribution tells its loader.
pub const DRIVER_FOLDER: (&str, &str) = ("WSL's driver in", "/usr/lib/wsl/lib");

/// The variables that may name a toolkit, the first to be preferred.
pub fn toolkit_variables(_: Environment) -> Vec<&'static str> {
    vec!["CUDA_HOME", "CUDA_PATH"]
}

/// The entries of `LD_LIBRARY_PATH`. To the loader, an empty one means the current directory.
pub fn library_path(environment: Environment) -> Vec<PathBuf> {
    list(environment(LIBRARY_PATH), b":;")
}

/// The entries of `LD_PRELOAD`.
pub fn preloads(environment: Environment) -> Vec<PathBuf> {
    let mut entries = list(environment("LD_PRELOAD"), b": ");
    entries.retain(|entry| entry != Path::new(""));
    entries
}

fn list(value: Option<OsString>, separators: &[u8]) -> Vec<PathBuf> {
    let Some(value) = value.filter(|value| !value.is_empty()) else { return Vec::new() };
    let entries = value.as_bytes().split(|byte| separators.contains(byte));
    entries.map(|entry| OsStr::from_bytes(entry).into()).collect()
}

/// A Python environment: each wheel is a package under `nvidia`.
pub fn wheels(root: &Path) -> Vec<PathBuf> {
    let pythons = ["lib", "lib64"]
        .map(|folder| entries(&root.join(folder), |name| name.starts_with("python")));
    // Debian's Python has the second name outside an environment.
    let sites = pythons.iter().flatten().flat_map(|python| {
        ["site-packages/nvidia", "dist-packages/nvidia"].map(|site| python.join(site))
    });
    let packages = sites.flat_map(|site| entries(&site, |name| !name.starts_with("__")));
    packages.flat_map(|package| [package.join("lib"), package.join("lib64"), package]).collect()
}

/// Where pip installs outside an environment: for the user, then beside the Python on the `PATH`,
/// then for the system.
pub fn python_prefixes(environment: Environment) -> Vec<PathBuf> {
    let named = |variable| environment(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    let user = named("PYTHONUSERBASE").or_else(|| Some(named("HOME")?.join(".local")));
    let mut path = list(environment("PATH"), b":").into_iter();
    let python = path.find(|folder| folder.is_absolute() && folder.join("python3").exists());
    let python = python.and_then(|folder| Some(folder.parent()?.to_owned()));
    let system = ["/usr/local", "/usr"].map(PathBuf::from);
    let python = python.filter(|prefix| !system.contains(prefix));
    user.into_iter().chain(python).chain(system).collect()
}

/// One of NVIDIA's archives of a single library, unpacked, or a build of NCCL from its source.
pub fn archive(root: &Path) -> Vec<PathBuf> {
    ["lib", "lib64", "build/lib"].map(|folder| root.join(folder)).into()
}

/// The folder of this line's `cuda-compat` package, if that is installed.
pub fn compatibility_driver() -> Option<PathBuf> {
    Some(Path::new(TOOLKITS).join(format!("cuda-{LINE}/compat"))).filter(|it| it.is_dir())
}

/// A conda environment: the wheels that pip has put into it, then conda's own packages.
pub fn conda(root: &Path) -> Vec<PathBuf> {
    let mut folders = wheels(root);
    folders.push(root.join("lib"));
    folders
}

pub fn toolkit(root: &Path) -> Vec<PathBuf> {
    ["lib64", "lib", "extras/CUPTI/lib64"].map(|folder| root.join(folder)).into()
}

/// Toolkits side by side: this line's, the default one, then the others from the newest down.
pub fn toolkits(root: &Path) -> Vec<PathBuf> {
    let ours = format!("cuda-{LINE}");
    let others = entries(root, |name| name.starts_with("cuda-") && name != ours);
    let roots = [root.join(ours), root.join("cuda")].into_iter().chain(others.into_iter().rev());
    roots.flat_map(|root| toolkit(&root)).collect()
}

/// Whether programs expect a module to load on a machine that lacks its libraries.
pub fn loads_without_libraries(_: &str) -> bool {
    false
}
