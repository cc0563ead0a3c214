//! The search for a library, and for a function in the libraries found.

use std::ffi::{CStr, c_void};
use std::mem;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;
use std::sync::OnceLock;

use log::debug;

use super::majors;
use super::missing::Missing;
use super::places::{self, Place, Serves, Unpack};
use crate::os::installations::{self, Environment, LIBRARY_PATH};
use crate::os::library::LoadedLibrary;
use crate::os::soname::is_other_major;
use crate::tables::Library;

/// Opens the rows of a library table, and keeps them open.
///
/// No lock is held while the loader runs a library's initialisers. Threads that race for one
/// library get the same object from the loader. A failure is not remembered.
pub struct Finder {
    table: &'static [Library],
    opened: Vec<OnceLock<LoadedLibrary>>,
    places: Vec<(Place, Serves)>,
    /// Whether an empty entry in `LD_LIBRARY_PATH` sends the loader to the current directory.
    loader_strays: bool,
    unpack: Unpack,
    /// Where the dynamic linker looks before a library's own dependencies: the global scope. Then
    /// each library in `LD_PRELOAD`, in case one of another CUDA hides it there.
    scopes: Vec<LoadedLibrary>,
}

impl Finder {
    pub fn new(table: &'static [Library], environment: Environment, unpack: Unpack) -> Self {
        let preloads = installations::preloads(environment);
        let preloaded = preloads.iter().filter_map(|name| LoadedLibrary::loaded(name));
        Self {
            table,
            opened: table.iter().map(|_| OnceLock::new()).collect(),
            places: places::in_order(environment, unpack),
            loader_strays: installations::library_path(environment).contains(&PathBuf::new()),
            unpack,
            scopes: [LoadedLibrary::program()].into_iter().chain(preloaded).collect(),
        }
    }

    /// Opens the library in row `index`.
    pub fn open(&self, index: usize) -> Result<&LoadedLibrary, Missing> {
        let owner = self.table.iter().zip(&self.opened).find_map(|(library, opened)| {
            opened.get().filter(|_| self.is_part(index, library)).map(|it| (it, library))
        });
        match owner {
            Some((opener, library)) => self.open_for(index, library, &self.home(opener, library)),
            None => self.open_from(index, None, &self.places),
        }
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
        let mut global = self.scopes.iter().filter_map(|scope| scope.symbol(name));
        let interposed = global.find(|&it| Some(it) == real || self.adopt(it));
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

    /// Keeps the library that defines `function` loaded for good, unless it is of another CUDA.
    fn adopt(&self, function: NonNull<c_void>) -> bool {
        // SAFETY: the loader has just found the function, and a program does not unload a library
        // while it makes a call that the library serves.
        let Some(shared) = (unsafe { LoadedLibrary::holding(function.as_ptr()) }) else {
            return true;
        };
        let fits = self.table.iter().all(|library| self.mismatch(&shared, library).is_none());
        if fits {
            mem::forget(shared);
        }
        fits
    }

    /// Searches `home`, and then those of `places` that are for the library.
    fn open_from(
        &self,
        index: usize,
        home: Option<&Place>,
        places: &[(Place, Serves)],
    ) -> Result<&LoadedLibrary, Missing> {
        if let Some(shared) = self.opened[index].get() {
            return Ok(shared);
        }
        let library = &self.table[index];
        let loaded = LoadedLibrary::loaded(library.soname.as_ref());
        let shared = match loaded.filter(|it| self.mismatch(it, library).is_none()) {
            Some(shared) => {
                debug!("{}: already loaded, from {}", library.soname, shared.file().display());
                shared
            }
            None => self.search(library, home, places)?,
        };
        self.provide_for(&shared, library);
        Ok(self.opened[index].get_or_init(|| shared))
    }

    fn search(
        &self,
        library: &'static Library,
        home: Option<&Place>,
        places: &[(Place, Serves)],
    ) -> Result<LoadedLibrary, Missing> {
        // The loader takes a needed library by its soname from those in the process. One that is
        // missing here is not fatal yet: the run path of the file that needs it may lead to it.
        let needs = library.needs.iter().filter_map(|&it| self.open_from(it, home, places).err());
        let needs = needs.collect();
        let mut tried = Vec::new();
        let places = places.iter().filter(|(_, serves)| serves(library)).map(|(place, _)| place);
        for place in home.into_iter().chain(places) {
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

    fn open_at(&self, place: &Place, library: &Library) -> Result<LoadedLibrary, String> {
        let soname = Path::new(library.soname);
        match place {
            Place::Unset(_) => Err("not set".into()),
            Place::SystemLoader if self.loader_strays && soname.exists() => Err(format!(
                "not asked, since an empty entry in {LIBRARY_PATH} would have it take the \
                     file in the current directory"
            )),
            Place::SystemLoader => self.open_file(soname, library),
            Place::Jars(_) | Place::Folders(_) => {
                let mut reason = "no such file".to_owned();
                let files = place.files(library.soname);
                let mut outcomes = files.iter().map(|file| self.open_file(file, library));
                outcomes.find_map(|outcome| outcome.map_err(|why| reason = why).ok()).ok_or(reason)
            }
        }
    }

    fn open_file(&self, file: &Path, library: &Library) -> Result<LoadedLibrary, String> {
        let shared = LoadedLibrary::open(file)?;
        match self.mismatch(&shared, library) {
            Some(why) => Err(format!("{} {why}", shared.file().display())),
            None => Ok(shared),
        }
    }

    fn mismatch(&self, shared: &LoadedLibrary, library: &Library) -> Option<String> {
        majors::mismatch(shared, library, self.table)
    }

    /// Opens the libraries that `opener` will ask for by bare name, unless it will find the right
    /// ones itself: they are large, and most programs never make it ask. Versions differ in what
    /// they ask for, so one that is missing is no error.
    fn provide_for(&self, opener: &LoadedLibrary, library: &Library) {
        if library.opens.is_empty() {
            return;
        }
        let mut reach = opener.search_path();
        reach.retain(|folder| folder != Path::new("."));
        let home = self.home(opener, library);
        for &index in library.opens {
            let soname = self.table[index].soname;
            let reached = reach.iter().find_map(|it| it.join(soname).canonicalize().ok());
            let can_be_left = match (&home, home.files(soname).first()) {
                (_, None) => reached.is_some(),
                // What it opens in turn has to be unpacked too.
                (Place::Jars(_), Some(_)) => false,
                (_, Some(own)) => reached == own.canonicalize().ok(),
            };
            if can_be_left {
                debug!("{soname}: left for {} to open", library.soname);
            } else if self.open_for(index, library, &home).is_err() {
                debug!("{soname}: not found, and {} may ask for it", library.soname);
            }
        }
    }

    /// Opens a library that `opener` asks for, from the opener's `home` if it is there. A part of
    /// the opener comes from nowhere else, since its name need not tell which CUDA it is for.
    fn open_for(
        &self,
        index: usize,
        opener: &Library,
        home: &Place,
    ) -> Result<&LoadedLibrary, Missing> {
        let others = if self.is_part(index, opener) { &[] } else { &self.places[..] };
        self.open_from(index, Some(home), others)
    }

    /// Whether `opener` opens the library in row `index`, and is released together with it.
    fn is_part(&self, index: usize, opener: &Library) -> bool {
        opener.opens.contains(&index) && opener.wheel == self.table[index].wheel
    }

    /// The place that `shared` came from.
    fn home(&self, shared: &LoadedLibrary, library: &Library) -> Place {
        if (self.unpack)(library.soname).as_deref() == Some(shared.file()) {
            Place::Jars(self.unpack)
        } else {
            Place::beside(shared.file())
        }
    }

    fn other_majors(&self, library: &Library) -> Vec<PathBuf> {
        let mut system = LoadedLibrary::program().search_path();
        system.retain(|folder| folder.is_absolute());
        let folders = self.places.iter().flat_map(|(place, _)| place.folders()).chain(&system);
        let files = folders
            .flat_map(|it| installations::entries(it, |n| is_other_major(n, library.soname)));
        let mut files: Vec<_> = files.filter_map(|file| dunce::canonicalize(file).ok()).collect();
        files.sort();
        files.dedup();
        files
    }
}

/// One paragraph for each library, less those that another's paragraph names.
fn explain(missing: &[Missing]) -> String {
    let needs = || missing.iter().flat_map(|it| &it.needs).map(|need| need.library.soname);
    let roots = missing.iter().filter(|it| needs().all(|need| need != it.library.soname));
    roots.map(Missing::to_string).collect::<Vec<_>>().join("\n")
}
