//! A clip's sound, decoded once into a temporary file, so that its length costs no memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use fragloom_base::{Diagnostic, Result};

use super::SAMPLE_RATE;
use crate::Clip;
use crate::clip::reading;
use crate::ffmpeg::Call;

/// Channels take turns, and each of their values counts as one.
pub(super) struct Samples {
    file: File,
    pub count: i64,
    context: String,
}

impl Samples {
    pub fn of(clip: &Clip, channels: u32) -> Result<Self> {
        let context = reading(clip.name());
        if !clip.has_sound() || clip.is_stream() {
            let cause =
                if clip.has_sound() { "a pipe's sound can only be carried as it is" } else { "it has no sound" };
            return Err(Diagnostic::error(format!("{context}: {cause}")));
        }
        let (mut process, mut pipe) = Call::ffmpeg(context.clone())
            .input(&clip.location)
            .args(["-map", &format!("0:{}", clip.sound_index()), "-ac", &channels.to_string()])
            .args(["-ar", &SAMPLE_RATE.to_string(), "-f", "s16le", "pipe:1"])
            .read(|_| false)?;
        let stored = tempfile::tempfile().and_then(|mut file| Ok((io::copy(&mut pipe, &mut file)?, file)));
        let (bytes, file) = stored
            .map_err(|cause| Diagnostic::error(format!("{context}: no temporary file for its sound: {cause}")))?;
        process.finish()?;
        Ok(Self { file, count: (bytes as i64 / 2).max(1), context })
    }

    /// Before its start there is silence, and after its end too, unless it `loops`.
    pub fn read(&self, first: i64, values: &mut [f32], loops: bool) -> Result<()> {
        values.fill(0.0);
        let (mut done, mut file) = ((-first).clamp(0, values.len() as i64), &self.file);
        while done < values.len() as i64 && (loops || first + done < self.count) {
            let at = (first + done) % self.count;
            let count = (values.len() as i64 - done).min(self.count - at);
            let mut bytes = Vec::with_capacity(count as usize * 2);
            let read = file
                .seek(SeekFrom::Start(at as u64 * 2))
                .and_then(|_| file.take(count as u64 * 2).read_to_end(&mut bytes));
            read.map_err(|cause| Diagnostic::error(format!("{}: {cause}", self.context)))?;
            for (value, pair) in values[done as usize..].iter_mut().zip(bytes.as_chunks().0) {
                *value = f32::from(i16::from_le_bytes(*pair)) / 32768.0;
            }
            done += count;
        }
        Ok(())
    }
}
