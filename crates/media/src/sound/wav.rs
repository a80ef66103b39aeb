//! WAV files of 16-bit stereo.

use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;

use fragloom_base::Result;
use fragloom_base::output::{PendingFile, unwritable};
use hound::{SampleFormat, WavSpec};

use super::{SAMPLE_RATE, quantised};

/// The format counts its bytes in 32 bits.
const MAX_SECONDS: u32 = 6 * 3600;

pub struct WavWriter {
    writer: hound::WavWriter<BufWriter<File>>,
    name: PathBuf,
}

impl WavWriter {
    pub fn create(file: &PendingFile, seconds: f64) -> Result<Self> {
        let name = file.place().name();
        if seconds > f64::from(MAX_SECONDS) {
            return Err(unwritable(name, format!("the limit for sound is {} hours", MAX_SECONDS / 3600)));
        }
        let spec =
            WavSpec { channels: 2, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let writer = hound::WavWriter::create(file.scratch(), spec).map_err(|cause| unwritable(name, cause))?;
        Ok(Self { writer, name: name.to_owned() })
    }

    /// Adds pairs of left and right, which are clipped at -1 and 1. After each call, the file is a whole one.
    pub fn write(&mut self, samples: impl IntoIterator<Item = [f32; 2]>) -> Result<()> {
        let mut values = samples.into_iter().flatten().map(quantised);
        let written = values.try_for_each(|value| self.writer.write_sample(value));
        written.and_then(|()| self.writer.flush()).map_err(|cause| unwritable(&self.name, cause))
    }
}
