//! Where NVIDIA's libraries are looked for, in order.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::os::installations::{
    DRIVER_FOLDER, Environment, LIBRARY_PATH, TOOLKITS, archive, conda, entries, library_path,
    python_prefixes, toolkit, toolkit_variables, toolkits, wheels,
};
use crate::os::soname::{Soname, is_same_major};
use crate::tables::Library;

/// Gives the file for a soname, if a jar has one.
pub type Unpack = fn(&str) -> Option<PathBuf>;

/// One step of the search.
#[derive(Debug)]
pub enum Place {
    /// The redist jars on the class path.
    Jars(Unpack),
    Folders(Folders),
    /// A variable that would name a place.
    Unset(&'static str),
    /// The dynamic loader's own search.
    SystemLoader,
}

/// An installation, whose folders are listed only when the search gets to it.
#[derive(Debug)]
pub struct Folders {
    origin: &'static str,
    root: PathBuf,
    layout: Layout,
    listed: OnceLock<Vec<PathBuf>>,
}

/// Gives the library folders under a root.
type Layout = fn(&Path) -> Vec<PathBuf>;

/// Tells whether a place is searched for a library.
pub type Serves = fn(&Library) -> bool;

/// The places to search, the first to be preferred, each with the libraries that it is for.
pub fn in_order(environment: Environment, unpack: Unpack) -> Vec<(Place, Serves)> {
    let named = |variable, layout| match environment(variable).filter(|root| !root.is_empty()) {
        Some(root) => Place::new(variable, root.into(), layout),
        None => Place::Unset(variable),
    };
    let chosen = library_path(environment).into_iter().filter(|folder| folder != Path::new(""));
    let mut places: Vec<_> = chosen.map(|it| Place::folder(LIBRARY_PATH, it)).collect();
    if places.is_empty() {
        places.push(Place::Unset(LIBRARY_PATH));
    }
    places.insert(0, Place::Jars(unpack));
    let all: Serves = |_| true;
    let of_wheels: Serves = |library| library.wheel.is_some();
    let mut places: Vec<_> = places.into_iter().map(|place| (place, all)).collect();
    places.extend([
        (named("VIRTUAL_ENV", wheels), all),
        (named("CONDA_PREFIX", conda), all),
        (Place::SystemLoader, all),
        (named("CUDNN_PATH", archive), |library| library.name.starts_with("cudnn")),
        (named("NCCL_HOME", archive), |library| library.name == "nccl"),
    ]);
    places.extend(toolkit_variables(environment).into_iter().map(|it| (named(it, toolkit), all)));
    let (origin, folder) = DRIVER_FOLDER;
    places.extend([
        (Place::new("the toolkits in", TOOLKITS.into(), toolkits), all),
        (Place::folder(origin, folder.into()), |library| library.wheel.is_none()),
    ]);
    let prefixes = python_prefixes(environment).into_iter();
    places.extend(prefixes.map(|root| (Place::new("pip's packages in", root, wheels), of_wheels)));
    places
}

impl Place {
    /// A single folder.
    fn folder(origin: &'static str, folder: PathBuf) -> Self {
        Self::new(origin, folder, |folder| vec![folder.to_owned()])
    }

    /// The folder of `file`, and that of the file which it is a link to.
    pub fn beside(file: &Path) -> Self {
        Self::new("beside", file.into(), |file| {
            let files =
                [Some(file.to_owned()), dunce::canonicalize(file).ok()].into_iter().flatten();
            files.filter_map(|file| file.parent().map(Path::to_owned)).collect()
        })
    }

    fn new(origin: &'static str, root: PathBuf, layout: Layout) -> Self {
        Self::Folders(Folders { origin, root, layout, listed: OnceLock::new() })
    }

    /// The folders that may hold libraries. Those of the system loader are its own business.
    pub fn folders(&self) -> &[PathBuf] {
        match self {
            Self::Folders(it) => it.listed.get_or_init(|| (it.layout)(&it.root)),
            Self::Jars(_) | Self::Unset(_) | Self::SystemLoader => &[],
        }
    }

    /// The files that it has for `soname`.
    pub fn files(&self, soname: &str) -> Vec<PathBuf> {
        match self {
            Self::Jars(unpack) => Vec::from_iter(unpack(soname)),
            _ => self.folders().iter().filter_map(|folder| file_in(folder, soname)).collect(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Folders(it) => write!(f, "{} {}", it.origin, it.root.display()),
            Self::Jars(_) => f.write_str("the class path"),
            Self::Unset(variable) => f.write_str(variable),
            Self::SystemLoader => f.write_str("the system loader"),
        }
    }
}

/// The file in `folder` for `soname`. Where the soname has a minor version, another minor will do.
fn file_in(folder: &Path, soname: &str) -> Option<PathBuf> {
    let file = folder.join(soname);
    // A link that leads nowhere counts, so that the loader gets to say what is wrong with it.
    if file.symlink_metadata().is_ok() {
        return Some(file);
    }
    Soname::parse(soname).filter(|soname| soname.has_minor)?;
    entries(folder, |name| is_same_major(name, soname)).pop()
}
