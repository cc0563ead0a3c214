//! Where this system keeps libraries: the loader's variable, and the folders of each kind of
//! installation.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use crate::os::folders::{Environment, entries};
use crate::tables::LINE;

/// The variable that lists folders for the loader to search.
pub const LIBRARY_PATH: &str = "PATH";
/// The folder in which toolkits are installed side by side.
pub const TOOLKITS: &str = r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA";
/// Where some drivers put NVML, out of the loader's sight.
pub const DRIVER_FOLDER: (&str, &str) =
    ("the driver's tools in", r"C:\Program Files\NVIDIA Corporation\NVSMI");

/// The variables that may name a toolkit, the first to be preferred. Each toolkit's installer sets
/// one of its own, such as `CUDA_PATH_V13_3`, and points `CUDA_PATH` at the one installed last.
pub fn toolkit_variables(environment: Environment) -> Vec<&'static str> {
    static OURS: LazyLock<String> =
        LazyLock::new(|| format!("CUDA_PATH_V{}", LINE.replace('.', "_")));
    static SAME_MAJOR: LazyLock<Vec<String>> = LazyLock::new(|| {
        let major = OURS.trim_end_matches(|it: char| it.is_ascii_digit());
        (0..20).rev().map(|minor| format!("{major}{minor}")).collect()
    });
    let others = SAME_MAJOR.iter().filter(|it| **it != *OURS && environment(it).is_some());
    [&OURS, "CUDA_HOME", "CUDA_PATH"].into_iter().chain(others.map(String::as_str)).collect()
}

/// Whether programs expect a module to load on a machine that lacks its libraries. Upstream's
/// natives for CUDA 13 have NVIDIA's loaders of the driver and the runtime linked in.
pub fn loads_without_libraries(module: &str) -> bool {
    module == "cudart" && !LINE.starts_with("12.")
}

/// The entries of `PATH`, less those that depend on the current directory.
pub fn library_path(environment: Environment) -> Vec<PathBuf> {
    let list = environment(LIBRARY_PATH).unwrap_or_default();
    env::split_paths(&list).filter(|folder| folder.is_absolute()).collect()
}

/// Windows has no variable that loads a library into every program.
pub fn preloads(_: Environment) -> Vec<PathBuf> {
    Vec::new()
}

/// A Python environment: each wheel is a package under `nvidia`.
pub fn wheels(root: &Path) -> Vec<PathBuf> {
    // A user's own packages have no `Lib` above them.
    let sites = [r"Lib\site-packages\nvidia", r"site-packages\nvidia"].map(|site| root.join(site));
    let packages = sites.iter().flat_map(|site| entries(site, |name| !name.starts_with("__")));
    packages.flat_map(|package| binaries(&package).into_iter().chain([package])).collect()
}

/// Where pip installs outside an environment: for the user, then beside the Python on the `PATH`.
pub fn python_prefixes(environment: Environment) -> Vec<PathBuf> {
    let named = |variable| environment(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    let user = named("PYTHONUSERBASE").or_else(|| Some(named("APPDATA")?.join("Python")));
    let users = user.iter().flat_map(|base| entries(base, |name| name.starts_with("Python")));
    let python = library_path(environment).into_iter().find(|it| it.join("python.exe").exists());
    users.chain(python).collect()
}

/// One of NVIDIA's archives of a single library, unpacked.
pub fn archive(root: &Path) -> Vec<PathBuf> {
    binaries(root)
}

/// NVIDIA has no `cuda-compat` package for Windows.
pub fn compatibility_driver() -> Option<PathBuf> {
    None
}

/// A conda environment: the wheels that pip has put into it, then conda's own packages.
pub fn conda(root: &Path) -> Vec<PathBuf> {
    [wheels(root), binaries(&root.join("Library")), binaries(root)].concat()
}

pub fn toolkit(root: &Path) -> Vec<PathBuf> {
    [binaries(root), vec![root.join(r"extras\CUPTI\lib64")]].concat()
}

/// Toolkits side by side: this line's, then the others from the newest down.
pub fn toolkits(root: &Path) -> Vec<PathBuf> {
    let ours = format!("v{LINE}");
    let others = entries(root, |name| name.starts_with('v') && name != ours);
    let roots = [root.join(ours)].into_iter().chain(others.into_iter().rev());
    roots.flat_map(|root| toolkit(&root)).collect()
}

/// CUDA 12 has its DLLs in `bin`, and CUDA 13 in a folder there for the processor.
fn binaries(root: &Path) -> Vec<PathBuf> {
    [r"bin\x64", r"bin\x86_64", "bin"].map(|folder| root.join(folder)).into()
}
