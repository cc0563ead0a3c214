//! What the callbacks of one class share.

use std::collections::VecDeque;
use std::sync::Mutex;

use ferrule_descriptors::{Arg, Element, Function, Passing, Returns};
use libffi::middle::{Cif, Type};

use super::entry::Entry;
use crate::error::Result;
use crate::jvm::classes::{self, MethodId};
use crate::jvm::{Env, Lookup};
use crate::tables::{self, FUNCTIONS};

pub struct Prototype {
    /// The row of the class's native `call`, which gives the C prototype.
    function: u32,
    descriptor: &'static str,
    linked: Lookup<Linked>,
    /// Entries that nothing can call any more, oldest first.
    pub(super) spare: Mutex<VecDeque<&'static Entry>>,
}

pub(super) struct Linked {
    pub cif: Cif,
    pub call: MethodId,
}

// SAFETY: libffi only reads a prepared `Cif`, from any thread.
unsafe impl Send for Linked {}
// SAFETY: as above.
unsafe impl Sync for Linked {}

impl Prototype {
    pub const fn new(function: u32, descriptor: &'static str) -> Self {
        Self { function, descriptor, linked: Lookup::new(), spare: Mutex::new(VecDeque::new()) }
    }

    #[inline]
    pub(super) fn function(&self) -> &'static Function {
        &FUNCTIONS[self.function as usize]
    }

    #[inline]
    pub(super) fn linked(&self, env: Env) -> Result<&Linked> {
        self.linked.get(|| {
            let function = self.function();
            let mut args = tables::args(function).to_vec();
            args.sort_by_key(|arg| arg.slot);
            Ok(Linked {
                cif: Cif::new(args.iter().map(arg_type), result_type(function)),
                call: classes::get(env, function.class)?.method(env, "call", self.descriptor)?,
            })
        })
    }
}

/// The build admits only callbacks whose arguments are words or 32-bit integers.
fn arg_type(arg: &Arg) -> Type {
    match (arg.passing, arg.size) {
        (Passing::Signed, 4) => Type::i32(),
        (Passing::Unsigned, 4) => Type::u32(),
        _ => Type::u64(),
    }
}

fn result_type(function: &Function) -> Type {
    match (function.returns, function.result_element) {
        (Returns::Void, _) => Type::void(),
        (Returns::Primitive, Element::Int) => Type::i32(),
        _ => Type::u64(),
    }
}
