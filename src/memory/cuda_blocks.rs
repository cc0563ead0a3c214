//! The memory that the program has from CUDA's allocators, and has not freed.

use std::sync::Arc;

use super::blocks::{self, Block, Facts, Kind};

/// No allocator gives an address from here on.
const END_OF_MEMORY: u64 = 1 << 48;

#[derive(Clone)]
pub struct CudaBlock {
    pub address: u64,
    pub size: u64,
    /// Never one of the heap's.
    pub kind: Kind,
    /// Where the program allocated it, if that was noted.
    pub site: Option<Arc<str>>,
}

/// Records a block, in place of any that had its address and was freed unseen.
pub fn add(CudaBlock { address, size, kind, site }: CudaBlock) {
    assert!(!kind.is_heap());
    if address.saturating_add(size) < END_OF_MEMORY {
        // SAFETY: the block is not of the heap.
        let block = unsafe { blocks::add(address, size, kind) };
        site.into_iter().for_each(|site| block.set_site(site));
    }
}

pub fn remove(address: u64) -> Option<CudaBlock> {
    blocks::note_freed_by_cuda(address).map(describe)
}

/// In the order of their addresses.
pub fn live() -> Vec<CudaBlock> {
    let mut live: Vec<_> =
        blocks::all().filter_map(Block::in_use_from_cuda).map(describe).collect();
    live.sort_by_key(|block| block.address);
    live
}

fn describe((facts, site): (Facts, Option<Arc<str>>)) -> CudaBlock {
    CudaBlock { address: facts.start, size: facts.size, kind: facts.kind, site }
}
