//! A sound file as a Shadertoy channel.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use fragloom_base::{Diagnostic, Result};

use super::{Analyser, SAMPLE_RATE};
use crate::Clip;
use crate::clip::reading;
use crate::ffmpeg::Call;

type Analysis = fn(&mut Analyser, i64, &mut dyn FnMut(i64, &mut [f32])) -> Vec<u8>;

/// Sound that starts at time 0 and loops. It is decoded once into a temporary file, so its length costs no memory.
pub struct SoundReader {
    samples: File,
    length: i64,
    analyser: Analyser,
    context: String,
}

impl SoundReader {
    pub fn new(clip: &Clip) -> Result<Self> {
        let context = reading(clip.name());
        if !clip.has_sound() {
            return Err(Diagnostic::error(format!("{context}: it has no sound")));
        }
        let (mut process, mut pipe) = Call::ffmpeg(context.clone())
            .input(&clip.location)
            .args(["-map", "0:a:0", "-ac", "1", "-ar", &SAMPLE_RATE.to_string(), "-f", "s16le", "pipe:1"])
            .read(|_| false)?;
        let stored = tempfile::tempfile().and_then(|mut file| Ok((io::copy(&mut pipe, &mut file)?, file)));
        let (bytes, samples) = stored
            .map_err(|cause| Diagnostic::error(format!("{context}: no temporary file for its sound: {cause}")))?;
        process.finish()?;
        Ok(Self { samples, length: (bytes as i64 / 2).max(1), analyser: Analyser::default(), context })
    }

    /// Where in the file the sound is at `time`, in seconds.
    pub fn position(&self, time: f64) -> f64 {
        time.max(0.0) % (self.length as f64 / f64::from(SAMPLE_RATE))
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
                outcome = read_looped(&self.samples, self.length, first, samples);
            }
        });
        outcome.map(|()| texture).map_err(|cause| Diagnostic::error(format!("{}: {cause}", self.context)))
    }
}

fn read_looped(mut file: &File, length: i64, first: i64, samples: &mut [f32]) -> io::Result<()> {
    samples.fill(0.0);
    let mut done = (-first).clamp(0, samples.len() as i64);
    while done < samples.len() as i64 {
        let at = (first + done) % length;
        let count = (samples.len() as i64 - done).min(length - at);
        let mut bytes = Vec::with_capacity(count as usize * 2);
        file.seek(SeekFrom::Start(at as u64 * 2))?;
        file.take(count as u64 * 2).read_to_end(&mut bytes)?;
        for (sample, pair) in samples[done as usize..].iter_mut().zip(bytes.as_chunks().0) {
            *sample = f32::from(i16::from_le_bytes(*pair)) / 32768.0;
        }
        done += count;
    }
    Ok(())
}
