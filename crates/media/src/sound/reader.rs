//! A sound file as a Shadertoy channel.

use fragloom_base::Result;

use super::samples::Samples;
use super::{Analyser, SAMPLE_RATE};
use crate::Clip;

type Analysis = fn(&mut Analyser, i64, &mut dyn FnMut(i64, &mut [f32])) -> Vec<u8>;

/// Sound that starts at time 0 and loops.
pub struct SoundReader {
    samples: Samples,
    analyser: Analyser,
}

impl SoundReader {
    pub fn new(clip: &Clip) -> Result<Self> {
        Ok(Self { samples: Samples::of(clip, 1)?, analyser: Analyser::default() })
    }

    /// Where in the file the sound is at `time`, in seconds.
    pub fn position(&self, time: f64) -> f64 {
        time.max(0.0) % (self.samples.count as f64 / f64::from(SAMPLE_RATE))
    }

    /// See [`Analyser::texture`].
    pub fn texture(&mut self, time: f64) -> Result<Vec<u8>> {
        self.analyse(time, |analyser, now, read| analyser.texture(now, read))
    }

    /// See [`Analyser::spectrum`].
    pub fn spectrum(&mut self, time: f64) -> Result<Vec<u8>> {
        self.analyse(time, |_, now, read| Analyser::spectrum(now, read))
    }

    fn analyse(&mut self, time: f64, analysis: Analysis) -> Result<Vec<u8>> {
        let now = (time.clamp(0.0, 1e12) * f64::from(SAMPLE_RATE)).round() as i64;
        let mut outcome = Ok(());
        let texture = analysis(&mut self.analyser, now, &mut |first, samples| {
            if outcome.is_ok() {
                outcome = self.samples.read(first, samples, true);
            }
        });
        outcome.map(|()| texture)
    }
}
