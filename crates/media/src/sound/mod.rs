//! Sound as samples: reading it for analysis, mixing it, and writing it.

mod analyser;
mod dub;
mod meter;
mod mixer;
mod passage;
mod reader;
mod samples;
mod tempo;
mod wav;

pub use analyser::Analyser;
pub use dub::Dub;
pub use meter::{Meter, Reading};
pub use mixer::{Mixer, Voice};
pub use passage::Passage;
pub(crate) use passage::{au_header, pcm};
pub use reader::SoundReader;
pub use wav::WavWriter;

/// Shadertoy's rate, in samples a second.
pub const SAMPLE_RATE: u32 = 44100;

pub fn sample_at(seconds: f64) -> u64 {
    (seconds * f64::from(SAMPLE_RATE)).round() as u64
}

fn quantised(value: f32) -> i16 {
    (value.clamp(-1.0, 1.0) * 32767.0).round() as i16
}
