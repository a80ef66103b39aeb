//! Sound as samples: reading it for analysis, mixing it, and writing it.

mod analyser;
mod mixer;
mod reader;
mod samples;
mod wav;

pub use analyser::Analyser;
pub use mixer::{Mixer, Voice};
pub use reader::SoundReader;
pub use wav::WavWriter;

/// Shadertoy's rate, in samples a second.
pub const SAMPLE_RATE: u32 = 44100;
