//! Keeps the sounds that a frame uses playing aloud, in step with the clock.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Instant, SystemTime};

use fragloom_base::{Diagnostic, Result, Severity};
use fragloom_media::live::Speaker;
use fragloom_media::{Clip, sample_at};
use fragloom_nodes::SoundShader;

use crate::Engine;

const MAX_SOUNDS: usize = 8;
/// A sound is started again if the clock has jumped by more than this many seconds.
const TOLERANCE: f64 = 0.05;
/// The seconds of `mainSound` that are made before they are due, so that a slow frame is not heard.
const AHEAD: f64 = 1.0;

pub struct Speakers {
    is_muted: bool,
    playing: Vec<Playing>,
    synthesised: Option<Synthesised>,
}

struct Synthesised {
    shader: u64,
    speaker: Speaker,
    samples: Sender<Vec<[f32; 2]>>,
    next_sample: u64,
    since: (Instant, f64),
}

struct Playing {
    clip: Arc<Clip>,
    speaker: Speaker,
    /// When it was started, and the clock's time then.
    since: (Instant, f64),
}

impl Speakers {
    pub fn new(is_muted: bool) -> Self {
        Self { is_muted, playing: Vec::new(), synthesised: None }
    }

    pub fn silence(&mut self) {
        *self = Self::new(self.is_muted);
    }

    /// `time` is the clock's at `now`. After a failure, which is given as a warning, the run is silent.
    pub fn follow(
        &mut self,
        clips: &[Arc<Clip>],
        shader: Option<&SoundShader>,
        engine: &mut Engine,
        time: f64,
        now: Instant,
    ) -> Result<()> {
        if self.is_muted {
            return Ok(());
        }
        self.start_and_stop(clips, time, now).and_then(|()| self.synthesise(shader, engine, time, now)).map_err(
            |failure| {
                *self = Self::new(true);
                Diagnostic { severity: Severity::Warning, ..failure }.hint("`--mute` leaves the sound out")
            },
        )
    }

    fn synthesise(&mut self, shader: Option<&SoundShader>, engine: &mut Engine, time: f64, now: Instant) -> Result<()> {
        if let Some(stopped) = self.synthesised.take_if(|playing| playing.speaker.has_stopped()) {
            return Err(stopped.speaker.failure());
        }
        let is_current =
            |it: &Synthesised| Some(it.shader) == shader.map(SoundShader::id) && is_in_step(it.since, time, now);
        let (current, Some(shader)) = (self.synthesised.take().filter(is_current), shader) else { return Ok(()) };
        let playing = self.synthesised.insert(match current {
            Some(playing) => playing,
            None => {
                let (speaker, samples) = Speaker::of_samples(SystemTime::now() - now.elapsed())?;
                Synthesised { shader: shader.id(), speaker, samples, next_sample: sample_at(time), since: (now, time) }
            }
        });
        let count = sample_at(time + AHEAD).saturating_sub(playing.next_sample).min(sample_at(2.0 * AHEAD));
        playing.samples.send(engine.synthesise(shader, playing.next_sample, count as usize)).ok();
        playing.next_sample += count;
        Ok(())
    }

    fn start_and_stop(&mut self, clips: &[Arc<Clip>], time: f64, now: Instant) -> Result<()> {
        if let Some(stopped) = self.playing.extract_if(.., |playing| playing.speaker.has_stopped()).next() {
            return Err(stopped.speaker.failure());
        }
        self.playing.retain(|Playing { clip, since, .. }| {
            is_in_step(*since, time, now) && clips.iter().any(|used| Arc::ptr_eq(used, clip))
        });
        for clip in clips.iter().filter(|clip| clip.has_sound()) {
            if self.playing.len() < MAX_SOUNDS && !self.playing.iter().any(|playing| Arc::ptr_eq(&playing.clip, clip)) {
                self.playing.push(Playing {
                    clip: Arc::clone(clip),
                    speaker: Speaker::play(clip, time)?,
                    since: (now, time),
                });
            }
        }
        Ok(())
    }
}

fn is_in_step((instant, then): (Instant, f64), time: f64, now: Instant) -> bool {
    (then + (now - instant).as_secs_f64() - time).abs() <= TOLERANCE
}
