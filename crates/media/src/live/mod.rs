//! Devices that work in real time: cameras, microphones and loudspeakers.

mod capture;
mod speaker;

pub use capture::{Camera, Microphone};
pub use speaker::Speaker;
