//! Keeps the sounds that a frame uses playing aloud, in step with the clock.

use std::sync::Arc;
use std::time::Instant;

use fragloom_base::{Diagnostic, Result, Severity};
use fragloom_media::Clip;
use fragloom_media::live::Speaker;

const MAX_SOUNDS: usize = 8;
/// A sound is started again if the clock has jumped by more than this many seconds.
const TOLERANCE: f64 = 0.05;

pub struct Speakers {
    is_muted: bool,
    playing: Vec<Playing>,
}

struct Playing {
    clip: Arc<Clip>,
    speaker: Speaker,
    /// When it was started, and the clock's time then.
    since: (Instant, f64),
}

impl Speakers {
    pub fn new(is_muted: bool) -> Self {
        Self { is_muted, playing: Vec::new() }
    }

    pub fn silence(&mut self) {
        self.playing.clear();
    }

    /// `time` is the clock's at `now`. After a failure, which is given as a warning, the run is silent.
    pub fn follow(&mut self, clips: &[Arc<Clip>], time: f64, now: Instant) -> Result<()> {
        if self.is_muted {
            return Ok(());
        }
        self.start_and_stop(clips, time, now).map_err(|failure| {
            *self = Self::new(true);
            Diagnostic { severity: Severity::Warning, ..failure }.hint("`--mute` leaves the sound out")
        })
    }

    fn start_and_stop(&mut self, clips: &[Arc<Clip>], time: f64, now: Instant) -> Result<()> {
        if let Some(stopped) = self.playing.extract_if(.., |playing| playing.speaker.has_stopped()).next() {
            return Err(stopped.speaker.failure());
        }
        self.playing.retain(|Playing { clip, since: (instant, then), .. }| {
            let is_in_step = (then + (now - *instant).as_secs_f64() - time).abs() <= TOLERANCE;
            is_in_step && clips.iter().any(|used| Arc::ptr_eq(used, clip))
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
