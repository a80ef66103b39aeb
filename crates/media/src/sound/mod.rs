//! Sound as samples: reading it for analysis, and writing it.

mod analyser;
mod reader;
mod wav;

pub use analyser::Analyser;
pub use reader::SoundReader;
pub use wav::WavWriter;

/// Shadertoy's rate, in samples a second.
pub const SAMPLE_RATE: u32 = 44100;
