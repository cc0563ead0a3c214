//! The search for a library, and for a function in the libraries found.

use std::ffi::{CStr, c_void};
use std::path::{Path, PathBuf};
use std::ptr::NonNull;
use std::sync::OnceLock;

use log::debug;

use super::missing::Missing;
use super::places::{self, Environment, Place};
use super::shared::Shared;
use super::soname::is_other_major;
use crate::tables::Library;

/// Opens the rows of a library table, and keeps them open.
///
/// No lock is held while the loader runs a library's initialisers. Threads that race for one
/// library get the same object from the loader. A failure is not remembered.
pub struct Finder {
    table: &'static [Library],
    opened: Vec<OnceLock<Shared>>,
    places: Vec<Place>,
    /// Whether an empty entry in `LD_LIBRARY_PATH` sends the loader to the current directory.
    loader_strays: bool,
    /// The libraries in `LD_PRELOAD`, whose functions go before NVIDIA's.
    interposers: Vec<Shared>,
}

impl Finder {
    pub fn new(table: &'static [Library], environment: Environment) -> Self {
        let preloads = places::preloads(environment);
        let interposers = preloads.iter().filter_map(|name| Shared::loaded(name));
        let fits = |it: &Shared| table.iter().all(|library| other_major(it, library).is_none());
        Self {
            table,
            opened: table.iter().map(|_| OnceLock::new()).collect(),
            places: places::in_order(environment),
            loader_strays: places::library_path(environment).contains(&PathBuf::new()),
            interposers: interposers.filter(fits).collect(),
        }
    }

    /// Opens the library in row `index`.
    pub fn open(&self, index: usize) -> Result<&Shared, Missing> {
        self.open_preferring(index, None)
    }

    /// Opens all of `libraries`, or explains each that is missing.
    pub fn open_all(&self, libraries: &[usize]) -> Result<(), String> {
        let missing: Vec<_> = libraries.iter().filter_map(|&it| self.open(it).err()).collect();
        if missing.is_empty() { Ok(()) } else { Err(explain(&missing)) }
    }

    /// The function `name`, from whichever of `libraries` has it.
    pub fn symbol(&self, libraries: &[usize], name: &CStr) -> Result<NonNull<c_void>, String> {
        let opened = || libraries.iter().filter_map(|&index| self.opened[index].get());
        let find = || opened().find_map(|library| library.symbol(name));
        let mut outcome = Ok(());
        let real = find().or_else(|| {
            outcome = self.open_all(libraries);
            find()
        });
        let interposed = self.interposers.iter().find_map(|library| library.own_symbol(name));
        interposed.or(real).ok_or_else(|| {
            let name = name.to_string_lossy();
            let files: Vec<_> = opened().map(|it| it.file().to_string_lossy()).collect();
            match outcome {
                Ok(()) => format!(
                    "the function {name} is not in {}; it may need a newer version",
                    files.join(" or ")
                ),
                Err(why) => format!("the function {name} is not available.\n{why}"),
            }
        })
    }

    fn open_preferring(&self, index: usize, first: Option<&Place>) -> Result<&Shared, Missing> {
        if let Some(shared) = self.opened[index].get() {
            return Ok(shared);
        }
        let library = &self.table[index];
        let loaded = Shared::loaded(library.soname.as_ref());
        let shared = match loaded.filter(|it| other_major(it, library).is_none()) {
            Some(shared) => {
                debug!("{}: already loaded, from {}", library.soname, shared.file().display());
                shared
            }
            None => self.search(library, first)?,
        };
        self.provide_for(&shared, library);
        Ok(self.opened[index].get_or_init(|| shared))
    }

    fn search(&self, library: &'static Library, first: Option<&Place>) -> Result<Shared, Missing> {
        // The loader takes a needed library by its soname from those in the process. One that is
        // missing here is not fatal yet: the run path of the file that needs it may lead to it.
        let needs = library.needs.iter().filter_map(|&it| self.open_preferring(it, first).err());
        let needs = needs.collect();
        let mut tried = Vec::new();
        for place in first.into_iter().chain(&self.places) {
            match self.open_at(place, library) {
                Ok(shared) => {
                    debug!("{}: {place}: loaded {}", library.soname, shared.file().display());
                    return Ok(shared);
                }
                Err(reason) => {
                    debug!("{}: {place}: {reason}", library.soname);
                    tried.push((place.to_string(), reason));
                }
            }
        }
        Err(Missing { library, tried, other_majors: self.other_majors(library), needs })
    }

    fn open_at(&self, place: &Place, library: &Library) -> Result<Shared, String> {
        let soname = Path::new(library.soname);
        match place {
            Place::Unset(_) => Err("not set".into()),
            Place::SystemLoader if self.loader_strays && soname.exists() => {
                Err("not asked, since an empty entry in LD_LIBRARY_PATH would have it take the \
                     file in the current directory"
                    .into())
            }
            Place::SystemLoader => open_file(soname, library),
            Place::Folders(_) => {
                let mut reason = "no such file".to_owned();
                let files = place.folders().iter().map(|it| places::file_in(it, library.soname));
                let mut outcomes = files.flatten().map(|file| open_file(&file, library));
                outcomes.find_map(|outcome| outcome.map_err(|why| reason = why).ok()).ok_or(reason)
            }
        }
    }

    /// Opens the libraries that `opener` will ask for by bare name, unless it will find them
    /// itself: they are large, and most programs never make it ask. Versions differ in what they
    /// ask for, so one that is missing is no error.
    fn provide_for(&self, opener: &Shared, library: &Library) {
        if library.opens.is_empty() {
            return;
        }
        let mut reach = opener.search_path();
        reach.retain(|folder| folder != Path::new("."));
        let beside = opener.file().parent().map(|it| Place::folder("the same folder", it.into()));
        for &index in library.opens {
            let soname = self.table[index].soname;
            if reach.iter().any(|folder| folder.join(soname).exists()) {
                debug!("{soname}: left for {} to open", library.soname);
            } else if self.open_preferring(index, beside.as_ref()).is_err() {
                debug!("{soname}: not found, and {} may ask for it", library.soname);
            }
        }
    }

    fn other_majors(&self, library: &Library) -> Vec<PathBuf> {
        let mut system = Shared::program().search_path();
        system.retain(|folder| folder.is_absolute());
        let folders = self.places.iter().flat_map(Place::folders).chain(&system);
        let files =
            folders.flat_map(|it| places::entries(it, |n| is_other_major(n, library.soname)));
        let mut files: Vec<_> = files.filter_map(|file| file.canonicalize().ok()).collect();
        files.sort();
        files.dedup();
        files
    }
}

fn open_file(file: &Path, library: &Library) -> Result<Shared, String> {
    let shared = Shared::open(file)?;
    match other_major(&shared, library) {
        Some(soname) => Err(format!("{} is really {soname}", shared.file().display())),
        None => Ok(shared),
    }
}

/// The soname of `shared`, if that makes it another major version of `library`.
fn other_major<'a>(shared: &'a Shared, library: &Library) -> Option<&'a str> {
    shared.soname().filter(|soname| is_other_major(soname, library.soname))
}

/// One paragraph for each library, less those that another's paragraph names.
fn explain(missing: &[Missing]) -> String {
    let needs = || missing.iter().flat_map(|it| &it.needs).map(|need| need.library.soname);
    let roots = missing.iter().filter(|it| needs().all(|need| need != it.library.soname));
    roots.map(Missing::to_string).collect::<Vec<_>>().join("\n")
}
