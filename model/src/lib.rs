//! What every native of a CUDA line does.
//!
//! The generator settles each type, layout and symbol and writes them to `lines/<line>/model`.
//! The build reads them back and only prints.

mod binding;
mod class;
mod cxx;
mod line;
mod notation;
mod types;

pub use binding::*;
pub use class::*;
pub use cxx::*;
pub use line::*;
pub use notation::simple_name;
pub use types::*;
