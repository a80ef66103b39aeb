//! The sound of a run, from one frame to the next.

use fragloom_base::Result;

use super::{Mixer, SAMPLE_RATE, Voice};

/// It is mixed by whoever needs it, on their own thread, as a clip must first be decoded.
#[derive(Clone, Default)]
pub struct Passage {
    /// The clips at its start and at its end.
    pub voices: [Vec<Voice>; 2],
    pub seconds: f64,
    /// Its length in samples.
    pub count: usize,
    /// What a shader made and a microphone heard: that many samples, or none.
    pub made: Vec<[f32; 2]>,
}

impl Passage {
    /// What would follow for `seconds` if no frame changed it.
    pub fn sequel(&self, seconds: f64) -> Self {
        let count = super::sample_at(seconds) as usize;
        Self { voices: [self.voices[1].clone(), Vec::new()], seconds, count, made: Vec::new() }
    }

    pub fn is_silent(&self) -> bool {
        self.made.is_empty() && self.voices.iter().flatten().all(|voice| voice.volume == 0.0)
    }

    pub(crate) fn mixed(&self, mixer: &mut Mixer) -> Result<Vec<[f32; 2]>> {
        let mut sum = mixer.mix([&self.voices[0], &self.voices[1]], self.seconds, self.count)?;
        sum.as_flattened_mut().iter_mut().zip(self.made.as_flattened()).for_each(|(sum, made)| *sum += made);
        Ok(sum)
    }
}

/// The start of a Sun audio stream of [`pcm`]. Unlike a WAV's, it need not give a length, and sets no limit on it.
pub(crate) fn au_header() -> Vec<u8> {
    let (header_bytes, unknown_length, sixteen_bits, channels) = (32, u32::MAX, 3, 2);
    let words = [u32::from_be_bytes(*b".snd"), header_bytes, unknown_length, sixteen_bits, SAMPLE_RATE, channels, 0, 0];
    words.map(u32::to_be_bytes).concat()
}

/// Big-endian stereo of 16 bits.
pub(crate) fn pcm(samples: &[[f32; 2]]) -> Vec<u8> {
    samples.as_flattened().iter().flat_map(|&value| super::quantised(value).to_be_bytes()).collect()
}
