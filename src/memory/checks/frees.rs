//! Whether a free by hand is certainly wrong.

use super::{Mistake, Source, User, inspect, witnesses};
use crate::cuda::driver;
use crate::jvm::Env;
use crate::jvm::error::{Kind, Result};
use crate::memory::blocks;

/// Why the C runtime cannot free `at`, as a clause that follows the name of a pointer.
pub fn why_unfreeable(env: Env, source: Source, at: u64) -> Result<Option<(Kind, String)>> {
    let wrong = |clause: &str| Ok(Some((Kind::IllegalArgument, clause.to_owned())));
    let from_cuda = "is memory from CUDA; free it with the function that matches its allocator";
    match blocks::facts_at(at).filter(|facts| facts.life.is_usable()) {
        Some(facts) if facts.kind.is_heap() && facts.start == at => return Ok(None),
        Some(facts) if !facts.kind.is_heap() && driver::knows_memory_at(at) => {
            return wrong(from_cuda);
        }
        Some(facts) if witnesses::comes_from(env, source, facts)? => {
            return wrong(&format!("points {} bytes into its allocation", at - facts.start));
        }
        _ => {}
    }
    match inspect(User::Host, env, source, at, 1)? {
        None | Some(Mistake::TooShort { .. }) => Ok(None),
        Some(Mistake::Device) => wrong(from_cuda),
        Some(mistake) => Ok(Some((mistake.kind(), mistake.to_string()))),
    }
}
