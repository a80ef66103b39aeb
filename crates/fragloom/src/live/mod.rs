//! Running in real time while files are edited. Nothing here needs a window.

mod clock;
mod mouse;
mod watcher;
mod wire;
mod worker;

pub use clock::LiveClock;
pub use mouse::Mouse;
pub use watcher::Watcher;
pub use wire::{SentDiagnostic, SentPath, SentSeen};
pub use worker::{Lost, Parent, Worker};
