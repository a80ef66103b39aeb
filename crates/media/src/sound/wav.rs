//! WAV files of 16-bit stereo.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use fragloom_base::Result;
use hound::{SampleFormat, WavSpec};

use super::SAMPLE_RATE;
use crate::pending::{PendingFile, unwritable};

/// The format counts its bytes in 32 bits.
const MAX_SECONDS: u32 = 6 * 3600;

pub struct WavWriter {
    writer: hound::WavWriter<BufWriter<File>>,
    pending: PendingFile,
    name: PathBuf,
}

impl WavWriter {
    pub fn create(path: &Path, seconds: f64) -> Result<Self> {
        if seconds > f64::from(MAX_SECONDS) {
            return Err(unwritable(path, format!("the limit for sound is {} hours", MAX_SECONDS / 3600)));
        }
        let pending = PendingFile::create(path)?;
        let spec =
            WavSpec { channels: 2, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let writer = hound::WavWriter::create(pending.scratch(), spec).map_err(|cause| unwritable(path, cause))?;
        Ok(Self { writer, pending, name: path.to_owned() })
    }

    /// Adds pairs of left and right, which are clipped at -1 and 1.
    pub fn write(&mut self, samples: impl IntoIterator<Item = [f32; 2]>) -> Result<()> {
        let mut values = samples.into_iter().flatten().map(|value| (value.clamp(-1.0, 1.0) * 32767.0).round() as i16);
        values.try_for_each(|value| self.writer.write_sample(value)).map_err(|cause| unwritable(&self.name, cause))
    }

    /// Gives the whole file, which has yet to take its name.
    pub fn close(self) -> Result<PendingFile> {
        self.writer.finalize().map_err(|cause| unwritable(&self.name, cause))?;
        Ok(self.pending)
    }
}
