//! The sound of an export: a shader's `mainSound`, an input's, those of two that are joined, or a scene's mix.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;
use std::sync::Arc;

use fragloom_base::output::{Naming, PendingFile, Place, unwritable};
use fragloom_base::{Files, Result};
use fragloom_media::{Clip, Excerpt, SAMPLE_RATE, WavWriter, cross_fade, sample_at};
use fragloom_nodes::SoundShader;

use super::mix::Heard;
use super::schedule::{Schedule, SoundSource};
use super::{Exported, Exporter, Stage};
use crate::engine::MAX_SAMPLE;

/// A soundtrack, and the file that holds it for now if it was made here.
pub(super) struct Score {
    pub sound: Excerpt,
    _file: Option<PendingFile>,
}

impl Score {
    fn made(file: PendingFile, start: f64) -> Result<Self> {
        let clip = Arc::new(Clip::open(&Files::default(), file.scratch())?);
        Ok(Self { sound: Excerpt { clip, start }, _file: Some(file) })
    }
}

impl Exporter<'_> {
    pub(super) fn write_sound(&mut self, path: &Path) -> Result<Exported> {
        let silent = || unwritable(path, "no shader here has a `mainSound` function, and no scene has a sound");
        if self.schedule.sound.is_none() && !self.schedule.mixes {
            return Err(silent());
        }
        let mut file = PendingFile::create(Place::of(path)?, Naming::Replace)?;
        let made = match &self.schedule.sound {
            Some(SoundSource::Shader(shader)) => self.synthesise(&mut file, shader),
            _ => self.listen_through().and_then(|flow| match self.what_was_heard() {
                Heard::Nothing => Err(silent()),
                _ => Ok((self.mix(&file, None)?, flow)),
            }),
        };
        let (seconds, flow) = match made {
            Ok(made) => made,
            Err(error) => return Err(file.abandon(error)),
        };
        let path = file.finish_as(if flow.is_break() { Naming::Stopped } else { Naming::Replace })?.name().to_owned();
        let frames = self.schedule.rate.frames_in(seconds);
        Ok(Exported { path: Some(path), size: None, frames, seconds, stopped: flow.is_break() })
    }

    fn listen_through(&mut self) -> Result<ControlFlow<()>> {
        let Schedule { frames, mixes, .. } = self.schedule;
        for frame in frames.clone().filter(|_| *mixes) {
            let Continue(()) = self.pass_unseen(frame)? else { return Ok(Break(())) };
        }
        Ok(Continue(()))
    }

    /// Makes a video's sound. This comes before its frames, so that a fault in it wastes no time.
    pub(super) fn score(&mut self, video: &Path) -> Result<ControlFlow<(), Option<Score>>> {
        let part = || PendingFile::create(Place::of(video)?, Naming::Part);
        Ok(Continue(match &self.schedule.sound {
            None => None,
            Some(SoundSource::Clip(clip)) => Some(self.score_of(clip)),
            Some(SoundSource::Join(join)) => {
                let file = part()?;
                cross_fade(join.clips(), join.seconds, join.length(), &file)?;
                Some(Score::made(file, self.schedule.rate.time_of(self.schedule.frames.start))?)
            }
            Some(SoundSource::Shader(shader)) => {
                let mut file = part()?;
                if self.synthesise(&mut file, shader)?.1.is_break() {
                    return Ok(Break(()));
                }
                Some(Score::made(file, 0.0)?)
            }
        }))
    }

    /// Adds what a scene's frames had to be heard.
    pub(super) fn with_mix(&self, score: Option<Score>, video: &Path) -> Result<Option<Score>> {
        match (self.what_was_heard(), score) {
            (Heard::Nothing, score) => Ok(score),
            (Heard::OneClip(clip), None) => Ok(Some(self.score_of(&clip))),
            (_, score) => {
                let file = PendingFile::create(Place::of(video)?, Naming::Part)?;
                self.mix(&file, score.as_ref().map(|score| &score.sound.clip))?;
                Score::made(file, 0.0).map(Some)
            }
        }
    }

    fn score_of(&self, clip: &Arc<Clip>) -> Score {
        let start = self.schedule.rate.time_of(self.schedule.frames.start);
        Score { sound: Excerpt { clip: Arc::clone(clip), start }, _file: None }
    }

    /// Writes a WAV file, and gives its length in seconds.
    fn synthesise(&mut self, file: &mut PendingFile, shader: &SoundShader) -> Result<(f64, ControlFlow<()>)> {
        let schedule @ Schedule { rate, frames, .. } = self.schedule;
        let second = u64::from(SAMPLE_RATE);
        let seconds = schedule
            .seconds
            .filter(|_| !schedule.is_video)
            .unwrap_or(rate.time_of(frames.end - frames.start + schedule.overlap));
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
            let wanted = SoundShader::BLOCK.min(count - done);
            let block = self.session.engine.renderer.sound_block(shader, first + done);
            let Some(block) = self.session.engine.unless_interrupted(block)? else {
                flow = Break(());
                break;
            };
            writer.write(block.into_iter().take(wanted as usize))?;
            if !schedule.is_video {
                file.protect()?;
            }
            done += wanted;
            flow = self.report(Stage::Sound, done / second, count.div_ceil(second));
        }
        Ok((done as f64 / second as f64, flow))
    }
}
