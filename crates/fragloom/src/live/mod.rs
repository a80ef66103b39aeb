//! Running in real time while files are edited. Nothing here needs a window.
//!
//! A [`Player`] plays a [`crate::Session`] from files. The parts that other live shells share with it are public too.

mod desk;
mod devices;
mod equipment;
mod learn;
mod loader;
mod osc;
mod player;
mod sandbox;
mod scale;
mod setup;
mod signals;
mod speaker;
mod state;
mod stats;
mod stored;
mod tempo;
mod watcher;
mod worker;

pub use crate::session::{Event, Key};
pub use equipment::Equipment;
pub use fragloom_media::live::midi::Midi;
pub use fragloom_media::live::outlet::Address;
pub use loader::too_slow;
pub use player::{Action, Notice, Player, Settings};
pub use sandbox::serve_sandbox;
pub use watcher::Watcher;
pub use worker::{Lost, Outcome, Worker, send_note, serve_jobs};
