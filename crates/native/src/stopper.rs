//! Ends a draw from another thread.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

#[derive(Clone, Default)]
pub struct Stopper(pub(crate) Arc<Shared>);

#[derive(Default)]
pub(crate) struct Shared {
    /// Each turn of each loop tests that this is zero.
    pub request: AtomicU32,
    /// Counts the tiles of the draw that is running.
    pub next_tile: AtomicU32,
    pub earlier_tiles: AtomicU64,
}

impl Stopper {
    /// Ends the draw that is running or, failing that, the next.
    pub fn stop(&self) {
        self.0.request.store(1, Relaxed);
    }

    /// Takes back a request that no draw has met.
    pub fn reset(&self) {
        self.0.request.store(0, Relaxed);
    }

    /// A number that changes whenever a tile is begun.
    pub fn progress(&self) -> u64 {
        self.0.earlier_tiles.load(Relaxed) + u64::from(self.0.next_tile.load(Relaxed))
    }
}
