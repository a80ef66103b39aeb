//! A sound file as a Shadertoy channel, or as levels.

use fragloom_base::Result;

use super::samples::Samples;
use super::{Analyser, Meter, Reading, SAMPLE_RATE};
use crate::Clip;

type Read<'a> = &'a mut dyn FnMut(i64, &mut [f32]);

/// Sound that starts at time 0 and loops.
pub struct SoundReader {
    samples: Samples,
    analyser: Analyser,
    meter: Meter,
}

impl SoundReader {
    pub fn new(clip: &Clip) -> Result<Self> {
        Ok(Self { samples: Samples::of(clip, 1)?, analyser: Analyser::default(), meter: Meter::default() })
    }

    /// Where in the file the sound is at `time`, in seconds.
    pub fn position(&self, time: f64) -> f64 {
        time.max(0.0) % (self.samples.count as f64 / f64::from(SAMPLE_RATE))
    }

    /// See [`Analyser::texture`].
    pub fn texture(&mut self, time: f64) -> Result<Vec<u8>> {
        analyse(&self.samples, time, |now, read| self.analyser.texture(now, read))
    }

    /// See [`Analyser::spectrum`].
    pub fn spectrum(&mut self, time: f64) -> Result<Vec<u8>> {
        analyse(&self.samples, time, |now, read| Analyser::spectrum(now, read))
    }

    /// A file can be read ahead, so a drum shows on the frame in which it is heard.
    pub fn reading(&mut self, time: f64) -> Result<Reading> {
        analyse(&self.samples, time, |now, read| self.meter.read(now + Meter::DELAY, read))
    }
}

fn analyse<T>(source: &Samples, time: f64, analysis: impl FnOnce(i64, Read<'_>) -> T) -> Result<T> {
    let now = (time.clamp(0.0, 1e12) * f64::from(SAMPLE_RATE)).round() as i64;
    let mut outcome = Ok(());
    let found = analysis(now, &mut |first, samples| {
        if outcome.is_ok() {
            outcome = source.read(first, samples, true);
        }
    });
    outcome.map(|()| found)
}
