//! The system's allocator gives a freed frame's pages back at once, and then faults them in again for the next.

use libmimalloc_sys::{mi_option_arena_purge_immediate_size, mi_option_set};

/// Enough for an 8K frame of 16 bits.
const LARGEST_KEPT_KIB: std::ffi::c_long = 512 << 10;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// mimalloc, too, would give back a 4K frame at once. Any block is still given back when it has been idle for a while.
#[allow(unsafe_code)]
pub fn keep_large_blocks() {
    // No other thread has started.
    unsafe { mi_option_set(mi_option_arena_purge_immediate_size, LARGEST_KEPT_KIB) }
}
