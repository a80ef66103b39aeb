//! The sound of an export: a shader's `mainSound`, or an input's.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;
use std::sync::Arc;

use fragloom_base::{Files, Result};
use fragloom_graph::SoundShader;
use fragloom_media::{Clip, PendingFile, SAMPLE_RATE, Soundtrack, WavWriter, unwritable};

use super::schedule::{Schedule, Voice};
use super::{Exported, Progress, Stage, Watcher};
use crate::Engine;
use crate::output::beside_any_earlier;

/// `mainSound` counts its samples in an `int`.
const MAX_SAMPLE: u64 = i32::MAX as u64 - SoundShader::BLOCK;

/// A soundtrack, and the file that holds it for now if a shader made it.
pub(super) struct Score {
    pub soundtrack: Soundtrack,
    _file: Option<PendingFile>,
}

impl Engine {
    pub(super) fn export_sound(&mut self, path: &Path, schedule: &Schedule, watcher: Watcher) -> Result<Exported> {
        let Some(Voice::Shader(shader)) = &schedule.voice else {
            return Err(unwritable(path, "no shader here has a `mainSound` function"));
        };
        let (mut file, seconds, flow) = self.synthesise(path, shader, schedule, watcher)?;
        let path = if flow.is_break() { beside_any_earlier(path) } else { path.to_owned() };
        file.rename(&path);
        file.finish()?;
        let frames = schedule.rate.frames_in(seconds);
        Ok(Exported { path: Some(path), size: None, frames, seconds, stopped: flow.is_break() })
    }

    /// Makes a video's sound. This comes before its frames, so that a fault in it wastes no time.
    pub(super) fn score(
        &mut self,
        video: &Path,
        schedule: &Schedule,
        watcher: Watcher,
    ) -> Result<ControlFlow<(), Option<Score>>> {
        let (clip, start, file) = match &schedule.voice {
            None => return Ok(Continue(None)),
            Some(Voice::Clip(clip)) => (Arc::clone(clip), schedule.rate.time_of(schedule.frames.start), None),
            Some(Voice::Shader(shader)) => match self.synthesise(video, shader, schedule, watcher)? {
                (.., Break(())) => return Ok(Break(())),
                (file, ..) => (Arc::new(Clip::open(&Files::default(), file.scratch())?), 0.0, Some(file)),
            },
        };
        Ok(Continue(Some(Score { soundtrack: Soundtrack { clip, start }, _file: file })))
    }

    /// Gives a WAV file beside `path`, and its length in seconds.
    fn synthesise(
        &mut self,
        path: &Path,
        shader: &SoundShader,
        schedule: &Schedule,
        watcher: Watcher,
    ) -> Result<(PendingFile, f64, ControlFlow<()>)> {
        let Schedule { rate, frames, .. } = schedule;
        let (second, sample_at) = (u64::from(SAMPLE_RATE), |time: f64| (time * f64::from(SAMPLE_RATE)).round() as u64);
        let seconds =
            schedule.seconds.filter(|_| !schedule.is_video).unwrap_or(rate.time_of(frames.end - frames.start));
        let (first, count) = (sample_at(rate.time_of(frames.start)), sample_at(seconds).max(1));
        if first + count > MAX_SAMPLE {
            return Err(unwritable(path, format!("`mainSound` ends at the limit of {} seconds", MAX_SAMPLE / second)));
        }
        let mut writer = WavWriter::create(path, seconds)?;
        let (mut done, mut flow) = (0, Continue(()));
        while done < count && flow.is_continue() {
            let block = shader.block(first + done);
            let (width, wanted) = (block.size().x as usize, SoundShader::BLOCK.min(count - done));
            let texels = self.floats_of(block)?;
            writer
                .write(texels.rchunks(width).flatten().take(wanted as usize).map(|&[left, right, ..]| [left, right]))?;
            done += wanted;
            flow = watcher(Progress { stage: Stage::Sound, done: done / second, total: count.div_ceil(second) });
        }
        Ok((writer.close()?, done as f64 / second as f64, flow))
    }
}
