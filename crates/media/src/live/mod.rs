//! What works in real time: cameras, microphones, loudspeakers, MIDI and live output.

mod capture;
pub mod midi;
pub mod outlet;
mod speaker;

pub use capture::{Camera, Microphone};
pub use speaker::Speaker;
