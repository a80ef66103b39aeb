//! Ends a draw from another thread.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Duration;

/// How long the loops of one depth have to come round before those inside them are stopped too.
const PATIENCE: Duration = Duration::from_millis(2);
const DEPTHS: u32 = 12;

#[derive(Clone, Default)]
pub struct Stopper(pub(crate) Arc<Shared>);

#[derive(Default)]
pub(crate) struct Shared {
    /// A loop stops if no more than this many lie round it, itself included.
    pub depth: AtomicU32,
    /// Counts the tiles of the draw that is running.
    pub next_tile: AtomicU32,
    pub earlier_tiles: AtomicU64,
}

impl Stopper {
    /// Ends the draw that is running or, failing that, the next. It returns within 25 ms.
    ///
    /// Outer loops are asked first, so the one that is named is the outermost that still turns: the one that does not end.
    pub fn stop(&self) {
        for depth in 0..=DEPTHS {
            let next = if depth == DEPTHS { u32::MAX } else { depth + 1 };
            if self.0.depth.compare_exchange(depth, next, Relaxed, Relaxed).is_err() {
                return;
            }
            std::thread::sleep(PATIENCE);
        }
    }

    /// Takes back a request that no draw has met.
    pub fn reset(&self) {
        self.0.depth.store(0, Relaxed);
    }

    /// A number that changes whenever a tile is begun.
    pub fn progress(&self) -> u64 {
        self.0.earlier_tiles.load(Relaxed) + u64::from(self.0.next_tile.load(Relaxed))
    }
}
