//! What the build knows about this CUDA line.

pub struct Library {
    pub name: &'static str,
    pub soname: &'static str,
    pub wheel: Option<&'static str>,
    pub needs: &'static [usize],
    pub opens: &'static [usize],
}

pub struct Module {
    pub name: &'static str,
    pub libraries: &'static [usize],
}

pub const LINE: &str = "13.3";
pub const CUDA_CLASSES: &str = "13.3-9.25-1.5.14";
pub const JAVACPP_CLASSES: &str = "1.5.14";
pub static LIBRARIES: &[Library] = &[];
pub static MODULES: &[Module] = &[];
