//! The sound of an export: a shader's `mainSound`, an input's, or those of two that are joined.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;
use std::sync::Arc;

use fragloom_base::output::{Naming, PendingFile, Place, unwritable};
use fragloom_base::{Files, Result};
use fragloom_media::{Clip, SAMPLE_RATE, Soundtrack, WavWriter, cross_fade};
use fragloom_nodes::SoundShader;

use super::schedule::{Schedule, Voice};
use super::{Exported, Exporter, Stage};

/// `mainSound` counts its samples in an `int`.
const MAX_SAMPLE: u64 = i32::MAX as u64 - SoundShader::BLOCK;

/// A soundtrack, and the file that holds it for now if it was made here.
pub(super) struct Score {
    pub soundtrack: Soundtrack,
    _file: Option<PendingFile>,
}

impl Exporter<'_> {
    pub(super) fn write_sound(&mut self, path: &Path) -> Result<Exported> {
        let Some(Voice::Shader(shader)) = &self.schedule.voice else {
            return Err(unwritable(path, "no shader here has a `mainSound` function"));
        };
        let mut file = PendingFile::create(Place::of(path)?, Naming::Replace)?;
        let (seconds, flow) = match self.synthesise(&mut file, shader) {
            Ok(made) => made,
            Err(error) => return Err(file.abandon(error)),
        };
        let path = file.finish_as(if flow.is_break() { Naming::Stopped } else { Naming::Replace })?.name().to_owned();
        let frames = self.schedule.rate.frames_in(seconds);
        Ok(Exported { path: Some(path), size: None, frames, seconds, stopped: flow.is_break() })
    }

    /// Makes a video's sound. This comes before its frames, so that a fault in it wastes no time.
    pub(super) fn score(&mut self, video: &Path) -> Result<ControlFlow<(), Option<Score>>> {
        let Schedule { voice, rate, frames, .. } = self.schedule;
        let (clip, start, file) = match voice {
            None => return Ok(Continue(None)),
            Some(Voice::Clip(clip)) => (Arc::clone(clip), rate.time_of(frames.start), None),
            Some(Voice::Join(join)) => {
                let file = PendingFile::create(Place::of(video)?, Naming::Part)?;
                cross_fade(join.clips(), join.seconds, join.length(), &file)?;
                (Arc::new(Clip::open(&Files::default(), file.scratch())?), rate.time_of(frames.start), Some(file))
            }
            Some(Voice::Shader(shader)) => {
                let mut file = PendingFile::create(Place::of(video)?, Naming::Part)?;
                if self.synthesise(&mut file, shader)?.1.is_break() {
                    return Ok(Break(()));
                }
                (Arc::new(Clip::open(&Files::default(), file.scratch())?), 0.0, Some(file))
            }
        };
        Ok(Continue(Some(Score { soundtrack: Soundtrack { clip, start }, _file: file })))
    }

    /// Writes a WAV file, and gives its length in seconds.
    fn synthesise(&mut self, file: &mut PendingFile, shader: &SoundShader) -> Result<(f64, ControlFlow<()>)> {
        let schedule @ Schedule { rate, frames, .. } = self.schedule;
        let (second, sample_at) = (u64::from(SAMPLE_RATE), |time: f64| (time * f64::from(SAMPLE_RATE)).round() as u64);
        let seconds =
            schedule.seconds.filter(|_| !schedule.is_video).unwrap_or(rate.time_of(frames.end - frames.start));
        let (first, count) = (sample_at(rate.time_of(frames.start)), sample_at(seconds).max(1));
        if first + count > MAX_SAMPLE {
            return Err(unwritable(
                file.place().name(),
                format!("`mainSound` ends at the limit of {} seconds", MAX_SAMPLE / second),
            ));
        }
        let mut writer = WavWriter::create(file, seconds)?;
        let (mut done, mut flow) = (0, Continue(()));
        while done < count && flow.is_continue() {
            let block = shader.block(first + done);
            let (width, wanted) = (block.size().x as usize, SoundShader::BLOCK.min(count - done));
            let texels = self.session.engine.renderer.floats(block.into());
            let Some(texels) = self.session.engine.unless_interrupted(texels)? else {
                flow = Break(());
                break;
            };
            writer
                .write(texels.rchunks(width).flatten().take(wanted as usize).map(|&[left, right, ..]| [left, right]))?;
            if !schedule.is_video {
                file.protect()?;
            }
            done += wanted;
            flow = self.report(Stage::Sound, done / second, count.div_ceil(second));
        }
        Ok((done as f64 / second as f64, flow))
    }
}
