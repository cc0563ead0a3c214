//! What Ferrule does around particular functions, beyond passing their arguments.
//!
//! A `[[rule]]` in the overrides names one of the functions here, and says which of a CUDA
//! function's arguments it is about. So does a `[[check]]`, which only looks at the arguments and
//! may refuse them. Nothing here names a CUDA function.

mod allocations;
mod descriptors;
mod inspection;
mod kept;
mod launches;
mod lengths;
mod pages;
mod queued;

use kept::Owner::{Handle, HandleAt, Process};
use lengths::Length::*;

use crate::cuda::kernels::Api::{Driver, Runtime};
use crate::memory::blocks::Kind::{Device, Managed, Pinned};
use crate::memory::checks::User::{Any, Host};
use crate::natives::call::{Rule, Slot};

include!(concat!(env!("OUT_DIR"), "/rules.rs"));
